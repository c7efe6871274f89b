"""Every step of a planned study through every interface, at the usual size and at ten times that, slowest first.

    COLLOLAB_TEST_DATA=folder python -m benchmarks.whole_study

The corpus is the Wikipedia leads and the dictionary WordNet. The ratings are simulated. The usual size is 130 nodes,
30 raters, 30 Word files and a tenth of the dictionary. The site is a real `collolab serve`, and a step's time includes
any job that it starts. Pages are timed at their first view.
"""

import io
import os
import re
import tarfile
import tempfile
import time
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import docx
import numpy as np
import pandas as pd
import requests

import collolab
from benchmarks.rating_clients import temporary_site
from benchmarks.timing import python
from collolab.core.association.sketch import commonest_nodes
from collolab.core.judgements.simulation import simulate_ratings

DATA = Path(os.environ.get("COLLOLAB_TEST_DATA", "data"))
LEADS, WORDNET = DATA / "corpora/wikipedia-leads-text.tar.xz", DATA / "dictionaries/en-wordnet-multiword.tsv"
NODES, RATERS, WORD_FILES, LEADS_A_FILE = 130, 30, 30, 50
PATTERNS = ["adj-noun", "verb-noun", "noun-prep-noun"]
SECONDS: dict[str, dict[int, float]] = defaultdict(dict)


@contextmanager
def timed(step: str, times: int) -> Iterator[None]:
    start = time.perf_counter()
    yield
    SECONDS[step][times] = time.perf_counter() - start


def word_files(count: int) -> bytes:
    with tarfile.open(LEADS) as archive:
        members = (member for member in archive if member.isfile())
        leads = [archive.extractfile(member).read().decode(errors="ignore") for member in members]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as folder:
        for number in range(count):
            document = docx.Document()
            for lead in leads[number * LEADS_A_FILE :][:LEADS_A_FILE]:
                document.add_paragraph(re.sub(r"[\x00-\x1f]", " ", lead))
            with folder.open(f"{number}.docx", "w") as file:
                document.save(saved := io.BytesIO())
                file.write(saved.getvalue())
    return packed.getvalue()


def simulated(items: pd.DataFrame, raters: int) -> pd.DataFrame:
    levels = items["role"].map({"anchor": 4.7, "distractor": 1.3})
    levels = levels.fillna(pd.Series(np.random.default_rng(0).uniform(1, 5, len(items)), items.index))
    return simulate_ratings(items.assign(level=levels), raters, 54).drop(columns="kind")


class Site:
    def __init__(self, port: int, times: int) -> None:
        from django.test import Client

        from collocations.models import Project
        from collolab.site.accounts import first_user
        from collolab.site.models import ApiToken

        user, client = first_user(), Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.project, self.times = Project.start(user, name="Timing", language="en"), times
        self.root, self.http = f"http://127.0.0.1:{port}", requests.Session()
        self.http.headers["Authorization"] = f"Bearer {ApiToken(user=user, name='Timing').issue()}"
        self.http.cookies.update({name: morsel.value for name, morsel in client.cookies.items()})

    def wait(self) -> bool:
        """Until the project's jobs are done. Gives whether there were any."""
        active, waited = self.project.jobs.filter(state__in=self.project.jobs.model.ACTIVE), False
        while active.exists():
            waited = True
            time.sleep(0.05)
        assert not self.project.jobs.filter(state="failed"), self.project.jobs.filter(state="failed")[0].error
        return waited

    def post(self, step: str, path: str, **sent: Any) -> Any:
        with timed(f"API: {step}", self.times):
            answer = self.http.post(f"{self.root}/api/projects/{self.project.pk}/{path}", **sent)
            assert answer.ok, answer.text
            self.wait()
        return answer.json()

    def get(self, step: str, address: str) -> None:
        with timed(step, self.times):
            answer = self.http.get(self.root + address)
            while self.wait():
                answer = self.http.get(self.root + address)
        assert answer.status_code < 500, address
        if not answer.ok:  # some analyses do not apply to a planned study
            del SECONDS[step]


def on_the_site(site: Site, folder: Path, nodes: list[str]) -> None:
    from survey.ratings import items_frame
    from survey.services import record_simulated
    from tests.whole.routes import VIEWABLE, address

    def upload(step: str, path: str, file: Path, field: str = "file") -> Any:
        return site.post(step, path, files={field: (file.name, file.read_bytes())})

    project, raters = site.project, RATERS * site.times
    upload("import Word files", "corpora/", folder / "word.zip", "files")
    corpus = project.corpora.create(name="Leads", ready=True, summary=collolab.index(folder.parent / "leads").summary)
    corpus.folder.mkdir(parents=True)
    (corpus.folder / "index").symlink_to(folder.parent / "leads")
    query = {"corpus": corpus.pk, "patterns": PATTERNS, "min_freq": 2}
    site.post("extract every verb", "extractions/", json=query | {"node_class": "verb"})
    site.post("extract", "extractions/", json=query | {"nodes": nodes})
    design = {"extraction": project.extractions.first().pk, "raters": raters}
    site.post("estimate a plan", "surveys/estimate/", json=design)
    site.post("plan a survey", "surveys/", json=design)
    survey = project.surveys.get()
    items = items_frame(survey).query("role != 'practice'")
    site.post("survey of one's own phrases", "surveys/phrases/", json={"phrases": "\n".join(items["item"])})
    ratings = simulated(items[["item", "role"]], raters)
    record_simulated(survey, ratings)
    ratings.to_csv(folder / "ratings.csv", index=False)
    imported = upload("upload ratings", "rating-imports/", folder / "ratings.csv")["id"]
    site.post("confirm ratings", f"rating-imports/{imported}/confirm/")
    site.post("gold standard", "gold-standards/", json={"surveys": [survey.pk]})
    upload("upload a dictionary", "dictionaries/", folder / "dictionary.tsv")
    site.get("Page: the first answer, with matching", address("evaluation:dashboard", {"project": project.pk}))
    site.post("save a report", "evaluations/", json={})

    ids = {"project": project.pk, "corpus": corpus.pk, "survey": survey.pk, "import": imported}
    ids |= {"item": survey.items.first().pk, "member": project.memberships.get().pk}
    latest = {"extraction": project.extractions, "gold": project.gold_standards, "dictionary": project.dictionaries}
    latest |= {"job": project.jobs, "report": project.evaluations}
    ids |= {kind: rows.first().pk for kind, rows in latest.items()}
    for name in sorted(VIEWABLE):
        found = address(name, ids).replace("beard", nodes[0]).replace("voice", nodes[1]).replace("thick", "first")
        site.get(f"API: {name.removeprefix('api:')}" if name.startswith("api:") else f"Page: {name}", found)


def by_command_and_import(folder: Path, nodes: list[str], times: int) -> None:
    def both(step: str, arguments: list[Any], function: Any, *given: Any, **options: Any) -> Any:
        with timed(f"Command: {step}", times):
            python("-m", "collolab", step, *arguments)
        with timed(f"Python: {step}", times):
            return function(*given, **options)

    leads, raters = folder.parent / "leads", RATERS * times
    counts, plan, gold, dictionary = (folder / name for name in ("c.csv", "p.csv", "g.csv", "dictionary.tsv"))
    both("index", [folder / "word.zip", "--out", folder / "index"], collolab.index, folder / "word.zip")
    options = ["--nodes", ",".join(nodes), "--pattern", ",".join(PATTERNS), "--min-freq", 2, "--out", counts]
    both("extract", [leads, *options], collolab.extract, leads, nodes, PATTERNS, min_freq=2)
    planned = both("plan", [counts, "--raters", raters, "--out", plan], collolab.plan, counts, raters=raters)
    items = planned.assign(item=planned["phrase"]).drop_duplicates("item")
    simulated(items[["item", "role", "node", "pattern", "collocate"]], raters).to_csv(folder / "r.csv", index=False)
    both("gold", [folder / "r.csv", "--out", gold], collolab.gold, folder / "r.csv")
    options = ["--gold", gold, "--plan", plan, "--dictionary", dictionary, "--summary"]
    both("evaluate", [counts, *options], lambda: collolab.evaluate(counts, gold, dictionary, plan=plan).summary)


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as scratch, temporary_site() as (server, _):
        leads, entries = collolab.index(LEADS, Path(scratch, "leads"), lang="en"), WORDNET.read_text().splitlines()
        for times in (1, 10):
            (folder := Path(scratch, str(times))).mkdir()
            (folder / "word.zip").write_bytes(word_files(WORD_FILES * times))
            (folder / "dictionary.tsv").write_text("\n".join(entries[:: 10 // times]))
            nodes = commonest_nodes(leads, NODES * times)
            on_the_site(Site(server.port, times), folder, nodes)
            by_command_and_import(folder, nodes, times)
    table = pd.DataFrame.from_dict(SECONDS, "index").set_axis(["usual", "ten times"], axis="columns")
    print(table.sort_values("ten times", ascending=False).round(2).to_string())


if __name__ == "__main__":
    main()
