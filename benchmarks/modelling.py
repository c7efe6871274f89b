"""The mixed models with simulated raters: their time beside lme4's, false differences, and the intervals' coverage.

python benchmarks/modelling.py speed
python benchmarks/modelling.py errors [STUDIES]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.verdicts import LIST_LENGTH, PAIR, Case, counts
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.association.scoring import score
from collolab.core.base.export import to_csv
from collolab.core.judgements.gold.standard import Gold, build_gold
from collolab.core.study.modelling import Modelling
from collolab.core.study.options import Options
from collolab.core.study.study import Study

EACH, RATINGS_PER_ITEM = 60, 3


def rated_study(raters: int, seed: int = 0) -> tuple[pd.DataFrame, Gold]:
    """Ratings rise by 0.45 with one standard deviation of MI, before they are rounded and cut to the scale."""
    random, size = np.random.default_rng(seed), raters * EACH // RATINGS_PER_ITEM
    table = score(counts(Case(nodes=-(-size // LIST_LENGTH))), ["mi"]).head(size)
    z = ((table["mi"] - table["mi"].mean()) / table["mi"].std()).to_numpy()
    item = np.concatenate([random.permutation(size) for _ in range(RATINGS_PER_ITEM)])
    rater = np.arange(raters).repeat(EACH)
    felt = 3 + random.normal(0.45, 0.1, raters)[rater] * z[item] + random.normal(0, 0.4, raters)[rater]
    felt += random.normal(0, 0.6, size)[item] + random.normal(0, 0.2, size)[item // LIST_LENGTH]
    ratings = table[PAIR].iloc[item].assign(item=table["phrase"].array[item], rater=[f"r{at}" for at in rater])
    ratings["rating"] = np.rint(felt + random.normal(0, 0.8, len(item))).clip(1, 5)
    ratings["background_group"] = np.where(rater % 2, "natives", "learners")
    return table, build_gold(ratings.reset_index(drop=True))


def analysed(candidates: pd.DataFrame, gold: Gold, measures: Sequence[str], by: Sequence[str] = ()) -> Modelling:
    return Modelling(gold, Study(candidates, gold.items, options=Options(measures)), by)


def experiment(seed: int, raters: int, items: int, within: bool, effect: float = 0) -> pd.DataFrame:
    """Two conditions, of different items that all raters see, or of the same items with half of the raters each.

    A tenth of the raters answer at random, and a tenth of the ratings are missing.
    """
    random = np.random.default_rng(seed)
    rater, item = np.arange(raters).repeat(items), np.tile(np.arange(items), raters)
    sign = (item if within else rater) % 2 - 0.5
    slopes = random.normal(0, 0.4, raters)[rater] if within else random.normal(0, 0.4, items)[item]
    felt = 3 + (effect + slopes) * sign + random.normal(0, 0.4, raters)[rater] + random.normal(0, 0.5, items)[item]
    rating = np.rint(felt + random.normal(0, 0.7, len(rater))).clip(1, 5)
    rating = np.where((random.random(raters) < 0.1)[rater], random.integers(1, 6, len(rater)), rating)
    table = pd.DataFrame(
        {"rater": [f"r{at}" for at in rater], "item": [f"phrase {at}" for at in item], "rating": rating}
    )
    table["label_condition" if within else "background_condition"] = np.where(sign > 0, "b", "a")
    return table[random.random(len(table)) > 0.1]


def run_in_r(found: Modelling, folder: Path, *arguments: str) -> pd.DataFrame:
    (folder / "ratings.csv").write_bytes(to_csv(found.table))
    (folder / "model.R").write_text(found.script, "utf-8")
    subprocess.run(["Rscript", "model.R", *arguments], cwd=folder, check=True, capture_output=True)
    return pd.read_csv(folder / "linear-effects.csv")


def speed() -> None:
    analysed(*rated_study(6), ["mi"])  # imports
    for raters in (30, 300):
        candidates, gold = rated_study(raters, seed=1)
        start = time.perf_counter()
        found = analysed(candidates, gold, DEFAULT_MEASURES)
        effects, _ = found.effects, found.correlations
        middle = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            theirs = run_in_r(found, Path(folder), "linear")
        apart = (effects["se"] / theirs["se"] - 1).abs().max()
        print(
            f"{len(found.table):,} ratings, {len(found.fits)} models: {middle - start:.1f} s, and the script "
            f"{time.perf_counter() - middle:.1f} s. Standard errors differ by at most {apart:.2%}."
        )


def errors(studies: int) -> None:
    for within in (True, False):
        for raters, items in ((12, 12), (30, 24)):
            golds = (build_gold(experiment(seed, raters, items, within), method="mean") for seed in range(studies))
            false = np.mean([Modelling(gold, by=["condition"]).effects["p"][0] < 0.05 for gold in golds])
            seen = "both conditions" if within else "one condition"
            print(f"{raters} raters see {seen}, {items} items: {false:.1%} differ, so intervals cover {1 - false:.1%}")


if __name__ == "__main__":
    speed() if sys.argv[1] == "speed" else errors(int(sys.argv[2]) if len(sys.argv) > 2 else 500)
