"""Simulated raters, for demonstrations and for testing methods against a truth that is known."""

import numpy as np
import pandas as pd

CARELESS = ["random", "constant", "reversed"]
CONTROLS_PER_RATER = {"anchor": 4, "distractor": 4}


def simulate_ratings(
    items: pd.DataFrame,
    raters: int,
    per_rater: int | None = None,
    *,
    careless: float = 0.2,
    leniency: float = 0.5,
    noise: float = 0.7,
    seed: int = 0,
) -> pd.DataFrame:
    """Ratings from 1 to 5 of `items`, which has `item`, its true `level`, and optionally `role` and other columns.

    Each rater gets `per_rater` candidates (by default all), four anchors and four distractors, in random order.
    Attentive raters differ in `leniency`, by that standard deviation, and in their own noise, whose median is `noise`.
    The share `careless` are random, constant or reversed.
    The result has the items' columns but `level`, and rater, rating, position, seconds, kind and simulated.
    """
    random = np.random.default_rng(seed)
    roles = items.get("role", np.full(len(items), "candidate"))
    wanted = {"candidate": per_rater or len(items)} | CONTROLS_PER_RATER
    hands = [_deal(np.flatnonzero(roles == role), raters, size, random) for role, size in wanted.items()]
    # From here on, an array has a row for each rater.
    seen = random.permuted(np.hstack(hands), axis=1)

    kind = np.full((raters, 1), "attentive")
    chosen = random.choice(raters, round(careless * raters), replace=False)
    kind[chosen, 0] = np.resize(random.permutation(CARELESS), len(chosen))
    level = items["level"].to_numpy(float)[seen]
    felt = np.where(kind == "reversed", 6 - level, level) + random.normal(0, leniency, kind.shape)
    felt += random.normal(size=seen.shape) * random.lognormal(0, 0.35, kind.shape) * noise
    guesses = random.integers(1, 6, seen.shape)
    rating = np.select([kind == "random", kind == "constant"], [guesses, guesses[:, :1]], np.rint(felt).clip(1, 5))
    pace = np.where(np.isin(kind, ["random", "constant"]), 0.9, 3.5) * random.lognormal(0, 0.25, kind.shape)

    rater, place = np.indices(seen.shape).reshape(2, -1)
    labels = pd.array([f"simulated-{number + 1:0{len(str(raters))}}" for number in range(raters)], "str")
    table = items.drop(columns="level").iloc[seen.ravel()].reset_index(drop=True)
    table.insert(0, "rater", pd.Series(labels[rater]))
    return table.assign(
        rating=rating.ravel().astype(int),
        position=place + 1,
        seconds=(pace * random.lognormal(0, 0.4, seen.shape)).round(2).ravel(),
        kind=pd.array(kind.ravel(), "str")[rater],
        simulated=True,
    )


def _deal(rows: np.ndarray, raters: int, size: int, random: np.random.Generator) -> np.ndarray:
    """A hand of distinct rows per rater, dealt from shuffled packs so that all rows are used about equally often."""
    size = min(size, len(rows))
    hands, pack = np.empty((raters, size), dtype=np.int64), rows[:0]
    for hand in hands:
        if len(pack) < size:
            fresh = random.permutation(rows)
            pack = np.concatenate([pack, fresh[np.argsort(np.isin(fresh, pack), kind="stable")]])
        hand[:], pack = pack[:size], pack[size:]
    return hands
