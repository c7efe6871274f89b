"""How many ratings adaptive assignment saves, with simulated raters: python -m benchmarks.assignment"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collolab.core.judgements.design.assignment import Stock, assign, fails_controls
from collolab.core.judgements.design.costs import plan
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.scale import Scale
from collolab.core.judgements.simulation import simulate_ratings

COUNTS = {"candidate": 260, "distractor": 26, "anchor": 4}
SIZE, STUDIES, TOGETHER = 46, 40, 5
BUDGETS = [4, 5, 6, 7, 8, 10, 12, 15, 20]


def untouched(roles: Sequence[str], nodes: Sequence[str]) -> Stock:
    """Items that nobody has been given yet, each with a phrase of its own and in no set."""
    size = len(roles)
    return Stock(np.array(roles), np.array(nodes), np.arange(size), *np.zeros((4, size)), np.full(size, ""))


def study(seed: int, adaptive: bool) -> list[dict[str, float]]:
    """One study's quality at each budget of ratings per item. Both ways of assigning meet the same raters."""
    rng = np.random.default_rng(seed)
    roles = np.repeat(list(COUNTS), list(COUNTS.values()))
    level = np.select([roles == "anchor", roles == "distractor"], [4.8, 1.3], rng.uniform(1, 5, len(roles)))
    stops = {plan(COUNTS, SIZE, budget).raters: budget for budget in BUDGETS}
    # What every rater would say to every item. The assignment decides which of it is heard.
    opinions = simulate_ratings(pd.DataFrame({"item": range(len(roles)), "level": level}), max(stops), seed=seed)
    opinions = opinions.pivot(index="rater", columns="item", values="rating").to_numpy()
    stock, rows, results = untouched(roles, rng.integers(13, size=len(roles)).astype(str)), [], []
    waiting = []
    for rater, opinion in enumerate(opinions):
        items, reasons = map(np.array, zip(*assign(stock, SIZE, 10, adaptive, rng), strict=True))
        stock.reserved[items] += 1
        stock.adaptive[items] += reasons == "adaptive"
        given = {"rater": f"r{rater}", "item": items.astype(str), "rating": opinion[items], "role": roles[items]}
        rows.append(pd.DataFrame(given | {"reason": reasons}))
        waiting.append((items, opinion[items], reasons == "adaptive"))
        # Several raters are at work at any time, so the latest answers are not known yet.
        if len(waiting) == TOGETHER:
            done, ratings, adaptively = waiting.pop(0)
            stock.reserved[done] -= 1
            if fails_controls(
                [(role, rating, None) for role, rating in zip(roles[done], ratings, strict=True)], Scale()
            ):
                stock.adaptive[done] -= adaptively
            else:
                stock.answered[done] += 1
                stock.lean[done] += ratings - 3
        if rater + 1 in stops:
            results.append({"budget": stops[rater + 1], "adaptive": adaptive} | quality(pd.concat(rows), level))
    return results


def quality(ratings: pd.DataFrame, level: np.ndarray) -> dict[str, float]:
    gold = build_gold(ratings.reset_index(drop=True))
    items = gold.items
    is_collocation = level[items["item"].astype(int)] > 3
    return {
        "right_side": (items["score"].gt(0) == is_collocation).mean(),
        "right_verdict": (items["verdict"] == np.where(is_collocation, "collocation", "not")).mean(),
        "margin": (items["high"] - items["low"]).median() / 2,
        "alpha": gold.alpha or np.nan,
    }


def main() -> None:
    results = pd.DataFrame([row for seed in range(STUDIES) for way in (False, True) for row in study(seed, way)])
    means = results.groupby(["adaptive", "budget"]).mean()
    balanced, adaptive = means.loc[False], means.loc[True]
    balanced["planned_margin"] = [plan(COUNTS, SIZE, budget).margin for budget in BUDGETS]
    print(f"Means of {STUDIES} simulated studies of {COUNTS['candidate']} items, a fifth of the raters careless\n")
    print(pd.concat({"balanced": balanced, "adaptive": adaptive}, axis=1).round(3).to_string(), end="\n\n")
    for name in ("right_side", "right_verdict"):
        for budget in (10, 15, 20):
            needed = np.interp(balanced.at[budget, name], adaptive[name].cummax(), BUDGETS, right=np.nan)
            print(f"{name}: {needed:.1f} adaptive ratings match {budget} balanced, saving {1 - needed / budget:.0%}")


if __name__ == "__main__":
    main()
