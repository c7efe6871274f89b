"""A million ratings to a gold standard with a bootstrapped alpha, and the bootstrap beside `krippendorff`."""

import tempfile
import time
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd

from benchmarks.timing import python
from collolab.core.judgements.gold.agreement import RESAMPLES, Profiles, agreement, resamples
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.simulation import simulate_ratings

DESIGNS = [(5_000, 50_000), (50_000, 500_000)]
FROM_FRAME = """
import sys, time, pandas as pd
from collolab.core.judgements.gold.standard import build_gold
ratings, start = pd.read_parquet(sys.argv[1]), time.perf_counter()
assert build_gold(ratings).agreement.low is not None
print(time.perf_counter() - start)
"""


def ratings_of(raters: int, candidates: int, per_rater: int) -> pd.DataFrame:
    roles = ["candidate"] * candidates + ["anchor"] * 2 + ["distractor"] * 4
    levels = [*np.random.default_rng(0).uniform(1, 5, candidates), 4.7, 4.7, 1.3, 1.3, 1.3, 1.3]
    items = pd.DataFrame({"item": [f"фраза номер {at}" for at in range(len(roles))], "role": roles, "level": levels})
    return simulate_ratings(items, raters, per_rater)[["rater", "item", "rating", "role"]]


def write_inputs(folder: str) -> None:
    for raters, items in DESIGNS:
        ratings = ratings_of(raters, items, 1_000_000 // raters)
        ratings.to_parquet(Path(folder, f"{raters}.parquet"))
        ratings.to_csv(Path(folder, f"{raters}.csv"), index=False)


def million() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        python("-c", f"from benchmarks.gold_speed import write_inputs; write_inputs({folder!r})")
        for raters, items in DESIGNS:
            print(f"1,000,000 ratings and their controls, {raters:,} raters by {items:,} items")
            _, memory, seconds, _ = python("-c", FROM_FRAME, Path(folder, f"{raters}.parquet"))
            print(f"  build_gold with the bootstrap  {float(seconds):5.2f} s  {memory:.2f} GiB")
            seconds, memory, *_ = python("-m", "collolab", "gold", Path(folder, f"{raters}.csv"))
            print(f"  collolab gold, CSV to CSV      {seconds:5.2f} s  {memory:.2f} GiB", flush=True)


def bootstrap(raters: int, items: int, per_rater: int) -> None:
    """Both get the very same resamples, so the intervals must be equal."""
    panel = build_gold(ratings_of(raters, items, per_rater)).panel
    start = time.process_time()
    found = agreement(panel, seed=0)
    ours = time.process_time() - start

    # The package's fastest form: it is handed each resample's counts ready-made.
    profiles = Profiles.of(panel.shared(), "ordinal")
    samples = np.vstack(list(resamples(profiles.items, seed=0)))
    counts = [profiles.rows.repeat(sample, axis=0) for sample in samples]
    start = time.process_time()
    alphas = [krippendorff.alpha(value_counts=sample, level_of_measurement="ordinal") for sample in counts]
    theirs = time.process_time() - start
    difference = abs(np.percentile(alphas, [2.5, 97.5]) - [found.low, found.high]).max()
    print(
        f"{RESAMPLES:,} resamples, {raters} raters by {items:,} items: {ours:.3f} s, krippendorff(value_counts=) "
        f"{theirs:.2f} s, {theirs / ours:.1f} times; the intervals differ by {difference:.0e}"
    )


if __name__ == "__main__":
    million()
    bootstrap(90, 500, 54)
    bootstrap(250, 2000, 80)
