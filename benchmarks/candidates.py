"""Ranking beside pandas, and the pages of steps 1 and 2 on a corpus of the paper's size.

python -m benchmarks.candidates [--tokens 156000000] [--folder DIR]
"""

import os
import tempfile
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.corpus import arguments
from benchmarks.corpus_data import NOUNS
from benchmarks.corpus_queries import large_index
from benchmarks.timing import show
from collolab.core.association.measures import MEASURES
from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import score
from collolab.core.association.sketch import commonest_nodes
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search import subcorpus
from collolab.core.corpus.search.query import Query

TWENTY = [name for name, measure in MEASURES.items() if not measure.needs][:20]


def ranking() -> None:
    random, size = np.random.default_rng(0), 100_000
    f = 2 + np.minimum(random.zipf(2, size), 1000)
    table = pd.DataFrame({"node": [f"noun{at // 100}" for at in range(size)], "pattern": "adj-noun"})
    table["collocate"] = [f"word{at % 4999}" for at in range(size)]
    table = table.assign(f=f, f_node=20_000, f_collocate=f + random.integers(0, 50_000, size), n=156_000_000)
    scored = show("score 1,000 nouns × 100 candidates by 20 measures", lambda: score(table, TWENTY))

    def by_pandas(name: str) -> pd.Series:
        order = [True, True, MEASURES[name].lower_is_stronger, False, True]
        rows = scored.sort_values(["node", "pattern", name, "f", "collocate"], ascending=order)
        return rows.groupby(["node", "pattern"]).cumcount()

    show("order every list by each of them", lambda: list(map(Ranking(scored).positions, TWENTY)))
    show("  the same with pandas' sort_values and groupby", lambda: list(map(by_pandas, TWENTY)), 3)


def site(index: Index, home: str) -> tuple[Any, Any]:
    """A signed-in client, and the index as a corpus of its project."""
    import django
    from django.core.management import call_command
    from django.test import Client

    os.environ.pop("DATABASE_URL", None)
    os.environ.update(COLLOLAB_HOME=home, DJANGO_SETTINGS_MODULE="collolab.site.settings")
    django.setup()
    from collocations.models import Project
    from collolab.site.accounts import first_user

    call_command("migrate", verbosity=0)
    project = Project.start(first_user(), name="Benchmark", language="ru")
    summary = index.summary | {"fields": subcorpus.fields(index)}
    stored = project.corpora.create(name="Large", ready=True, summary=summary)
    stored.folder.mkdir(parents=True)
    (stored.folder / "index").symlink_to(index.folder)
    client = Client(headers={"host": "localhost"})
    client.force_login(first_user(), "django.contrib.auth.backends.ModelBackend")
    return client, stored


def pages(client: Any, stored: Any) -> None:
    from collocations import services

    root = f"/projects/{stored.project_id}/"

    def get(name: str, path: str, times: int = 5, **query: Any) -> None:
        answer = show(name, partial(client.get, path, query), times)
        assert answer.status_code == 200 and b'class="notice error"' not in answer.content, name

    get("the corpus's page", stored.get_absolute_url())
    get("the form that finds candidates", root + "candidates/new/")
    for nodes in (list(NOUNS.values()), commonest_nodes(stored.index(), 130), []):
        name = f"{len(nodes) or 'all'} nouns"
        made = show(f"extract and save {name}, two patterns", partial(services.extract, stored, Query(nodes=nodes)), 1)
        row = made.rows(["рука"] if len(nodes) != 130 else nodes[:1]).nlargest(1, "f").iloc[0]
        get(f"  a noun's lists, among {made.size:,} candidates", made.get_absolute_url(), node=row["node"])
        get("  a pair's scores and concordance", root + "pair/", **row[["node", "collocate", "pattern"]])
        get("  download all as CSV", made.get_absolute_url(), 1, download="candidates.csv")
    for word in ("борода", "рука"):
        get(f"the page of {word}", root + "word/", word=word)
        get("  in one author's documents", root + "word/", word=word, subcorpus="author=author1")
        get("  its collocates from the API", f"/api{root}corpora/{stored.pk}/collocates/", word=word)
    get("рука compared with нога", root + "compare/", word="рука", other="нога")


def main() -> None:
    given = arguments(__doc__, 156_000_000)
    index = large_index(given.folder, given.tokens)
    ranking()
    with tempfile.TemporaryDirectory() as home:
        pages(*site(index, home))


if __name__ == "__main__":
    main()
