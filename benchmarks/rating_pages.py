"""The survey's pages at the paper's size and at ten times that: python -m benchmarks.rating_pages"""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

import django
import numpy as np
import pandas as pd
from django.core.management import call_command

from benchmarks.rating import new_survey
from collolab.core.judgements.simulation import simulate_ratings


def milliseconds(action: Callable[[], object]) -> int:
    """The median of three."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        assert getattr(action(), "status_code", 200) == 200
        times.append(time.perf_counter() - started)
    return round(sorted(times)[1] * 1000)


def timings(times: int) -> dict[str, int]:
    from django.test import Client

    from survey import runs, services
    from survey.ratings import items_frame

    survey = new_survey(times=times)
    draft, items = services.copy_survey(survey), items_frame(survey).query("role != 'practice'")
    levels = items["phrase"].str[-1].astype(float)
    services.record_simulated(survey, simulate_ratings(items[["item", "role"]].assign(level=levels), 84 * times, 54))
    client = Client(headers={"Host": "localhost"})
    client.force_login(survey.project.memberships.get().user, "django.contrib.auth.backends.ModelBackend")
    pages = {
        "Review of a draft": draft.url("detail"),
        "Items of a draft": draft.url("items"),
        "Live page": survey.url("detail"),
        "Items with coverage": survey.url("items"),
        "Raters": survey.url("raters"),
        "Printable questionnaire": survey.url("print"),
        "Ratings as CSV": survey.url("detail") + "?download=ratings.csv",
        "Ratings through the API": f"/api{survey.get_absolute_url()}ratings/",
    }
    found = {name: milliseconds(partial(client.get, address)) for name, address in pages.items()}
    return found | {"Choosing a rater's items": milliseconds(partial(runs.draw_order, survey, np.random.default_rng()))}


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"COLLOLAB_HOME": home, "DJANGO_SETTINGS_MODULE": "collolab.site.settings"}
        django.setup()
        call_command("migrate", verbosity=0)
        print(pd.DataFrame({"ms at 5,000 ratings": timings(1), "ms at 50,000": timings(10)}).to_string())


if __name__ == "__main__":
    main()
