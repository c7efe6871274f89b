"""The gold standard's pages at the paper's size and at ten times that, on SQLite, without a network."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable

import django
import numpy as np
import pandas as pd

from collolab.core.judgements.simulation import simulate_ratings


def milliseconds(request: Callable[[], object]) -> float:
    start = time.perf_counter()
    assert request().status_code in (200, 302)
    return 1000 * (time.perf_counter() - start)


def study(nouns: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """About 500 items and 5,000 ratings for every 13 nouns."""
    count = nouns * 38
    items = pd.DataFrame(
        {
            "node": [f"noun{at % nouns}" for at in range(count + 6)],
            "pattern": np.resize(np.repeat(["adj-noun", "verb-noun"], nouns), count + 6),
            "collocate": [f"word{at}" for at in range(count + 6)],
            "role": ["candidate"] * count + ["anchor"] * 2 + ["distractor"] * 4,
            "level": [*np.random.default_rng(0).uniform(1, 5, count), 4.7, 4.7, 1.3, 1.3, 1.3, 1.3],
        }
    )
    items["item"] = items["phrase"] = items["collocate"] + " " + items["node"]
    return items, simulate_ratings(items, nouns * 7, 54)


def time_pages(nouns: int) -> None:
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client
    from django.urls import reverse

    from collocations.models import Project
    from evaluation.gold.results import TABS
    from evaluation.gold.services import make_gold
    from survey.services import record_simulated, survey_from_items

    user, client = User.objects.create(username=f"researcher{nouns}"), Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    project, (items, ratings) = Project.start(user, name="Timing", language="en"), study(nouns)
    survey = survey_from_items(project, items, questions=[{"name": "region", "text": "Region", "choices": []}])
    record_simulated(survey, ratings)
    for digit in range(10):
        survey.raters.filter(name__endswith=digit).update(background={"region": f"region {digit % 3}"})
    start = time.perf_counter()
    gold = make_gold(project, [survey])
    print(f"\n{nouns} nouns, {len(ratings):,} ratings. make_gold: {1000 * (time.perf_counter() - start):.0f} ms")

    overview = reverse("evaluation:gold", args=[project.pk])
    wide = ratings.pivot(index="rater", columns="item", values="rating").to_csv(float_format="%.0f")
    file = SimpleUploadedFile("ratings.csv", (wide if nouns < 50 else ratings.to_csv(index=False)).encode())
    print(f"  {'Upload':16}{milliseconds(lambda: client.post(overview, {'file': file})):6.0f} ms")
    pages = {name: reverse(f"evaluation:gold_{name}", args=[project.pk, gold.pk]) for name in TABS}
    pages |= {"Overview": overview, "Import preview": project.rating_imports.get().get_absolute_url()}
    for label, address in pages.items():
        first, *later = (milliseconds(lambda address=address: client.get(address)) for _ in range(4))
        print(f"  {label:16}{first:6.0f} ms at first, then {statistics.median(later):.0f} ms", flush=True)


def main() -> None:
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(COLLOLAB_HOME=home, DJANGO_SETTINGS_MODULE="collolab.site.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        call_command("migrate", verbosity=0)
        # The smallest study is there to load the templates.
        for nouns in (1, 13, 130):
            time_pages(nouns)


if __name__ == "__main__":
    main()
