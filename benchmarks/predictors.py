"""A plan's forecast of the mixed model's intervals, beside those of simulated studies.

    COLLOLAB_TEST_DATA=... python -m benchmarks.predictors [STUDIES]

Ratings spread as on real panels. A tenth of the raters are careless, and a quarter leave early.
"""

import sys
from math import ceil

import numpy as np
import pandas as pd

from benchmarks.planning import CONTROLS, PAIR, REAL_NOISE, truths
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.design.forecast import NODE_SD, SLOPE_SD
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.options import Design
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.modelling import Modelling
from collolab.core.study.options import Options
from collolab.core.study.study import Study

MEASURES = ["mi", "t", "log_dice"]


def margins(candidates: pd.DataFrame, budget: int, seed: int) -> pd.DataFrame:
    """By measure and kind of effect, half the interval's width as `forecast` and as `found`. Ratings follow logDice."""
    random = np.random.default_rng(seed)
    allocation = allocate(candidates, Design(MEASURES, goal="predictors", budget=budget), seed=seed)
    items = allocation.items
    z = (items["log_dice"] - items["log_dice"].mean()) / items["log_dice"].std()
    of_node = random.normal(0, NODE_SD, len(items))[pd.factorize(items["node"])[0]]
    level = 3 + 0.3 * z + of_node + random.normal(0, 0.9, len(items))
    rated = items[PAIR].assign(item=items[PAIR].agg(" ".join, axis=1), role="candidate", level=level, z=z)
    each = ceil(items["ratings"].sum() / allocation.raters)
    panel = {"careless": 0.1, "leniency": 0.4, "noise": REAL_NOISE, "seed": seed}
    ratings = simulate_ratings(pd.concat([rated, CONTROLS], ignore_index=True), allocation.raters, each, **panel)
    rater = pd.factorize(ratings["rater"])[0]
    taste = random.normal(0, SLOPE_SD, allocation.raters)[rater] * ratings["z"].fillna(0)
    ratings["rating"] = (ratings["rating"] + np.floor(taste + random.random(len(ratings)))).clip(1, 5)
    gold = build_gold(ratings[ratings["position"] <= random.integers(10, 200, allocation.raters)[rater]])

    study = Study(candidates, gold.items, options=Options(MEASURES))
    effects = Modelling(gold, study).effects.query("term in @MEASURES").set_index(["term", "kind"])
    forecast = allocation.forecast.margins.stack().rename_axis(["term", "kind"])
    return pd.DataFrame({"forecast": forecast, "found": (effects["high"] - effects["low"]) / 2})


if __name__ == "__main__":
    prose, studies = truths()[0].candidates, int(sys.argv[1]) if len(sys.argv) > 1 else 20
    for budget in (600, 1800):
        table = pd.concat(margins(prose, budget, seed) for seed in range(studies)).groupby(level=[0, 1]).mean()
        print(f"\n{budget:,} ratings, mean of {studies} studies\n{table.round(3)}")
