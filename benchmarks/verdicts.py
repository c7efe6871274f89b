"""How often a verdict is false, in simulated studies whose truth is known. Both errors must stay within 5%.

    python benchmarks/verdicts.py [STUDIES] [CASE]...

Counts are made up. An item's true rating is 3 plus noise of 0.9, unless a case says otherwise, so all measures are
equally good. Raters have a leniency of 0.4 and noise of 0.8, and one in ten answers at random.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from collolab.core.association.counts import read_counts
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.judgements.design.contrasts import TopItems
from collolab.core.judgements.design.forecast import LEVEL
from collolab.core.judgements.design.plans import StudyPlan
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.conclusion import Conclusion
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.planned import PlannedOutcome
from collolab.core.metrics.references import Reference, gold_reference, rated_items
from collolab.core.metrics.tuning import tune

PAIR, LIST_LENGTH, K = ["node", "pattern", "collocate"], 24, 8


@dataclass(frozen=True)
class Case:
    measures: tuple[str, ...] = tuple(DEFAULT_MEASURES)
    nodes: int = 40  # at each look
    planned: bool = False
    raters: int = 20
    ratings: int = 3  # of each item
    metric: str = "precision"
    alphabet: float = 0  # how far ratings fall along the alphabet, where all pairs occur once
    cut_by_alphabet: bool = False  # ties were asked as 0.2.0 asked them
    unasked: float = 0  # the share of the last measure's items that nobody was asked
    unknown: bool = False  # half of the rare collocates, which are worth 1.5
    unfit: float = 0  # the share of the first measure's items, which are worth 1
    lost: float = 0
    taste: float = 0  # how raters' slopes on the collocate's frequency spread
    looks: int = 1
    pooled: bool = False
    tuning: bool = False
    corpus: int = 0  # the seed of the counts


PLANNED = {"planned": True, "ratings": 1, "metric": "advantage"}
CASES = {
    "complete": Case(),
    "two-measures": Case(("mi", "t")),
    "ties": Case(alphabet=2),
    "ties-planned": Case(alphabet=2, **PLANNED),
    "ties-of-0.2.0": Case(alphabet=2, cut_by_alphabet=True),
    "ties-of-0.2.0-reversed": Case(alphabet=-2, cut_by_alphabet=True, **PLANNED),
    "unrated": Case(unasked=0.09),
    "unknown": Case(unknown=True, **PLANNED),
    "unfit": Case(unfit=0.1, **PLANNED),
    "follow-ups": Case(looks=5, nodes=20, **PLANNED),
    "follow-ups-of-two": Case(("mi", "t"), looks=5, nodes=20, **PLANNED),
    "five-raters": Case(raters=5, ratings=5, taste=0.2, metric="gold_score"),
    "five-raters-precision": Case(raters=5, ratings=5, taste=0.2),
    "five-raters-planned": Case(raters=5, taste=0.2, nodes=80, **PLANNED),
    "thirty-raters": Case(raters=30, taste=0.2, nodes=80, **PLANNED),
    "all-at-once": Case(looks=3, raters=5, taste=0.2, unknown=True, unfit=0.05, lost=0.15, **PLANNED),
    "correlation": Case(raters=5, taste=0.2, ratings=1, metric="spearman"),
    "pooled": Case(pooled=True, raters=3),
    "pooled-ap": Case(pooled=True, raters=5, taste=0.2, metric="ap"),
    "tuning": Case(nodes=13, tuning=True, raters=3),
}


@lru_cache(64)
def counts(case: Case) -> pd.DataFrame:
    random, size = np.random.default_rng(case.corpus), case.nodes * case.looks * LIST_LENGTH
    f = np.ones(size, int) if case.alphabet else random.zipf(1.7, size).clip(max=400) + 2
    table = {"node": [f"n{at // LIST_LENGTH:03}" for at in range(size)], "pattern": "adj-noun", "f": f}
    table |= {"collocate": [f"c{at % LIST_LENGTH:02}" for at in range(size)], "f_node": 20_000, "n": 10**7}
    return read_counts(pd.DataFrame(table).assign(f_collocate=f * np.rint(random.lognormal(4, 1.3, size) + 1)))


@lru_cache(64)
def compared(case: Case, nodes: int, measures: tuple[str, ...]) -> Comparison:
    table = counts(case).head(nodes * LIST_LENGTH)
    return Comparison(
        table, {}, table["node"].unique().tolist(), list(measures), 100 if case.pooled else K, case.pooled
    )


@lru_cache(64)
def shares(case: Case) -> np.ndarray:
    """Of each candidate in each measure's top list."""
    table = counts(case)
    tops = TopItems.of(table.assign(row=table.index), case.measures, K)
    found = np.zeros((len(table), len(case.measures)))
    found[tops.items["row"]] = tops.shares
    return found


def simulate(case: Case, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """A gold standard's items, which candidates were asked, and which measures are truly the best."""
    table, share = counts(case), shares(case)
    size, frequency = len(table), np.log(table["f_collocate"].to_numpy())
    frequency = (frequency - frequency.mean()) / frequency.std()
    is_rare, is_first = frequency < -0.7, (share[:, 0] == 1) & (share[:, 1] == 0)
    unknown = is_rare & case.unknown & (random.random(size) < 0.5)
    unfit = is_first & (random.random(size) < case.unfit)
    level = 3 - case.alphabet * (np.arange(size) % LIST_LENGTH / (LIST_LENGTH - 1) - 0.5) + random.normal(0, 0.9, size)
    truth = (-0.75 * is_rare * case.unknown - 2 * is_first * case.unfit) @ share

    asked = np.ptp(share, axis=1) > 0 if case.planned else np.ones(size, bool)
    if case.cut_by_alphabet:
        ranking = compared(case, case.nodes, case.measures).ranking
        asked &= np.any([ranking.positions(name) <= K for name in case.measures], axis=0)
    asked &= ~unfit & ~((share[:, -1] > 0) & (share[:, 1] < 1) & (random.random(size) < 3 * case.unasked))
    rater = (random.integers(case.raters, size=(size, 1)) + np.arange(case.ratings)) % case.raters
    felt = level[:, None] + random.normal(0, 0.4, case.raters)[rater] + random.normal(0, 0.8, rater.shape)
    felt += random.normal(0, case.taste, case.raters)[rater] * frequency[:, None]
    is_careless = (random.random(case.raters) < 0.1)[rater]
    rating = np.where(is_careless, random.integers(1, 6, rater.shape), np.rint(felt).clip(1, 5).astype(int))
    items = table[[*PAIR, "phrase"]].assign(mean=rating.mean(axis=1), ratings=case.ratings * ~unknown, verdict="")
    items["score"] = ((items["mean"] - 3) / 2).mask(unknown)
    items["unknown"] = case.ratings * unknown
    items["rated_by"] = [
        " ".join(map("{}:{}".format, *both)) for both in zip(rater.tolist(), rating.tolist(), strict=True)
    ]
    return items[asked & (random.random(size) >= case.lost)], asked, truth >= truth.max() - 1e-9


def reference_of(items: pd.DataFrame) -> Reference:
    rated = rated_items(items, (1, 5))
    return gold_reference(items, rated, rated[[*PAIR, "phrase"]].assign(entry=rated.index, status="matched"))


def looks(case: Case, items: pd.DataFrame, asked: np.ndarray) -> Iterator[Conclusion]:
    """The follow-up is taken for as long as the answer is open."""
    reference, measures, earlier = reference_of(items), case.measures, []
    for look in range(1, case.looks + 1):
        comparison = compared(case, look * case.nodes, measures)
        plan = StudyPlan(comparison.table[asked[: len(comparison.table)]], measures=measures)
        outcome = PlannedOutcome(comparison, reference, plan) if case.planned else Outcome(comparison, reference, True)
        earlier = [*earlier, Conclusion(outcome, case.metric, earlier=earlier, look=len(earlier) + 1)]
        yield earlier[-1]
        measures = tuple(name for name in measures if name in earlier[-1].leaders)
        if len(measures) < 2:
            return


def errors(case: Case, studies: int) -> tuple[np.ndarray, float]:
    """How often each of the best measures is ruled out, and how often a sole winner is named falsely."""
    ruled_out, false_winner = [], []
    for seed in range(studies):
        # In any one corpus some measure's top lists lie earlier in the alphabet, and it is then truly better.
        case = replace(case, corpus=seed) if case.alphabet else case
        items, asked, is_best = simulate(case, np.random.default_rng(seed))
        if case.tuning:
            tuned = tune(Outcome(compared(case, case.nodes, case.measures), reference_of(items)))
            ruled_out.append([False])
            false_winner.append(tuned.summary["p_against_paper"][0] < LEVEL)
            continue
        *_, last = looks(case, items, asked)
        best = [name for name, is_so in zip(case.measures, is_best, strict=True) if is_so]
        ruled_out.append([name in last.ruled_out for name in best])
        false_winner.append(len(last.leaders) == 1 and last.leaders != best)
    return np.mean(ruled_out, axis=0), float(np.mean(false_winner))


if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        out, winner = errors(CASES[name], int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
        print(f"{name:24} ruled out {out.mean():.1%} (worst {out.max():.1%}), false winner {winner:.1%}", flush=True)
