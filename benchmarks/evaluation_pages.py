"""Time the evaluation's pages and endpoints in turn, at the size of a 156M-token study and with ten times the nouns."""

import os
import tempfile
import time
from functools import partial

import django
import pandas as pd

from benchmarks.evaluation import seconds, study_tables
from collolab.cli.main import reuse_memory
from collolab.core.base.files import File

PAGES = ["", "nouns/", "disagreements/", "tuning/", "learning/", "preference/"]


def main() -> None:
    from django.contrib.auth import get_user_model
    from django.core.management import call_command
    from django.test import Client

    from collocations.models import Project
    from collocations.services import save_counts
    from collolab.core.judgements.simulation import simulate_ratings
    from evaluation.analysis import Analysis
    from evaluation.dictionaries import add_dictionary
    from evaluation.gold.imports import confirm_import, start_import
    from evaluation.gold.services import make_gold

    call_command("migrate", verbosity=0)
    user, client = get_user_model().objects.create_user("benchmark"), Client(SERVER_NAME="127.0.0.1")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    for nouns in (13, 130):
        project = Project.start(user, name="Benchmark", language="und")
        table, gold, dictionary = study_tables(nouns, 1500)
        save_counts(project, table, "Counts")
        level = 3 + 2 * gold.pop("score")
        items = gold.assign(item=gold["collocate"] + " " + gold["node"], level=level)
        ratings = simulate_ratings(items, round(6.5 * nouns), 60).drop(columns="kind")
        draft = start_import(project, _file(ratings))
        confirm_import(draft)
        make_gold(project, imports=[draft])
        add_dictionary(project, _file(dictionary))
        print(f"{nouns} nouns, {len(table):,} candidates, {len(ratings):,} ratings")
        analysis = Analysis(project).learning()
        # The stability experiment would take most of the run with 130 nouns.
        steps = {name: partial(analysis.matches, name) for name in ("gold", "dictionary")}
        steps["learned and listed"] = analysis.opinions
        steps["grid"] = partial(analysis.table, "grid")
        if nouns == 13:
            steps["draws-candidates"] = partial(analysis.table, "draws-candidates")
        for kind, step in steps.items():
            start = time.perf_counter()
            step()
            print(f"  made once: {kind:24} {time.perf_counter() - start:6.3f} s")
        Analysis(project).table("preferences")
        client.get(project.get_absolute_url())  # as a researcher does on the way, which loads the site's code
        paths = [f"/projects/{project.pk}/evaluation/{page}" for page in PAGES]
        for path in [*paths, *(f"/api/projects/{project.pk}/results/{name}" for name in ("", "metrics/"))]:
            start = time.perf_counter()
            response = client.get(path)
            first = time.perf_counter() - start  # the dashboard is kept after its first view
            assert response.status_code == 200 and "notice error" not in response.text, path
            later = seconds(lambda path=path: client.get(path), 3)
            print(f"  {path:40} {later:6.3f} s (first {first:.3f})")


def _file(table: pd.DataFrame) -> File:
    return File("table.csv", table.to_csv(index=False).encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"COLLOLAB_HOME": home, "DJANGO_SETTINGS_MODULE": "collolab.site.settings"}
        os.environ.pop("DATABASE_URL", None)
        reuse_memory()  # as the server does
        django.setup()
        main()
