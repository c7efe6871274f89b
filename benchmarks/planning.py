"""A planned study beside the paper's design, with simulated raters: its power, its errors and its forecast.

    COLLOLAB_TEST_DATA=... python benchmarks/planning.py [STUDIES]

The simulated truths use the nouns of russian-prose.vert.xz. An item's true rating is 3 + 0.45 × a standardised
score + noise of 0.9, drawn anew for each study. Krenn's labels are real, and stand for ratings of 4.5 and 2.
Raters give 60 ratings each, with leniency 0.4 and noise 0.8, and one in ten is careless. The forecast is set
against a harder panel, whose ratings spread by 1.44 as real ones do, and of whom a quarter leave on the way.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

import collolab
from collolab.core.association.counts import read_counts
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.association.ranking import Ranking
from collolab.core.judgements.design.allocation import Allocation, allocate
from collolab.core.judgements.design.plans import StudyPlan
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.options import Design
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.results import Results, evaluate
from collolab.core.study.study import Options, Study

DATA = Path(os.environ.get("COLLOLAB_TEST_DATA", "data"))
PAIR, MEASURES = ["node", "pattern", "collocate"], list(DEFAULT_MEASURES)
SMALL, LARGE = 1_650, 33_000
REAL_NOISE = 1.45
CONTROLS = pd.DataFrame({"role": ["anchor"] * 4 + ["distractor"] * 16, "level": [4.8] * 4 + [1.2] * 16})
CONTROLS["item"] = CONTROLS["role"] + CONTROLS.index.astype(str)


@dataclass
class Truth:
    name: str
    candidates: pd.DataFrame
    levels: Callable[[np.random.Generator], np.ndarray]

    def by_node(self, noise: float = 0.85) -> pd.DataFrame:
        """Each measure's expected rating, as attentive raters give it, and the node's share of `long` lists."""
        random, ranking = np.random.default_rng(0), Ranking(self.candidates)
        size = len(self.candidates)
        felt = (self.levels(random) + random.normal(0, np.hypot(0.4, noise), size) for _ in range(400))
        expected = np.mean([np.rint(one).clip(1, 5) for one in felt], axis=0)
        rows = self.candidates[["node", "pattern"]].assign(long=1 / np.bincount(ranking.lists)[ranking.lists])
        rows["long"] *= rows["long"] < 1 / 10
        for name in MEASURES:
            top = ranking.places(name).top(10)
            rows[name] = np.bincount(top.rows, expected[top.rows] * top.share / 10, size)
        return rows.groupby(["node", "pattern"]).sum().groupby("node").mean()


def means(nodes: pd.DataFrame) -> pd.Series:
    """Averaged as an evaluation does."""
    return nodes[MEASURES].mean() / nodes["long"].mean()


def with_long_lists(table: pd.DataFrame, shortest: int) -> pd.DataFrame:
    sizes = table.groupby([name for name in ("node", "pattern") if name in table])["f"].transform("size")
    long = table.loc[sizes >= shortest, "node"]
    return collolab.score(table[table["node"].isin(long)], [*MEASURES, "log_dice"])


def truths() -> list[Truth]:
    kept = Path(tempfile.gettempdir()) / f"collolab-planning-{collolab.__version__}.csv"
    if not kept.exists():
        collolab.extract(DATA / "corpora/russian-prose.vert.xz").to_csv(kept, index=False)
    # Without their wording fewer phrases are unfit. Words such as "to be" still are.
    prose = with_long_lists(read_counts(kept).drop(columns="phrase"), 13)

    def following(score: pd.Series, weight: float = 0.45) -> Callable:
        signal = 3 + weight * ((score - score.mean()) / score.std()).to_numpy()
        return lambda random: signal + random.normal(0, 0.9, len(signal))

    krenn = pd.read_csv(DATA / "judgements/krenn_pp_verb.ds", sep="\t", comment="#")
    names = {"l2": "node", "l1": "collocate", "f2": "f_node", "f1": "f_collocate", "N": "n", "b.TP": "label"}
    krenn = with_long_lists(krenn.rename(columns=names)[["f", *names.values()]], 11)
    return [
        Truth("logDice", prose, following(prose["log_dice"])),
        Truth("MI", prose, following(prose["mi"])),
        Truth("frequency", prose, following(np.log(prose["f"]))),
        Truth("logDice, half as strong", prose, following(prose["log_dice"], 0.22)),
        Truth("no difference", prose, following(prose["mi"], 0)),
        Truth("Krenn's labels", krenn, lambda random: np.where(krenn["label"] == 1, 4.5, 2)),
    ]


def study(truth: Truth, design: Design, seed: int, real: bool = False) -> tuple[Allocation, Results]:
    """Plan, have simulated raters rate, screen them, build the default gold standard and evaluate."""
    candidates = truth.candidates.assign(level=truth.levels(np.random.default_rng(seed)))
    allocation = allocate(candidates, design, seed=seed)
    items = allocation.items[[*PAIR, "level"]].assign(role="candidate")
    items["item"] = items["collocate"] + " " + items["node"]
    each = ceil(allocation.items["ratings"].sum() / allocation.raters)
    panel = {"careless": 0.1, "leniency": 0.4, "noise": REAL_NOISE if real else 0.8, "seed": seed}
    ratings = simulate_ratings(pd.concat([items, CONTROLS], ignore_index=True), allocation.raters, each, **panel)
    if real:
        leaves_at = np.random.default_rng(seed).integers(10, 200, allocation.raters)
        ratings = ratings[ratings["position"] <= leaves_at[pd.factorize(ratings["rater"])[0]]]
    plan = StudyPlan(allocation.items[PAIR], design.goal, MEASURES, 10)
    options = Options(MEASURES, seed=seed)
    return allocation, evaluate(Study(truth.candidates, build_gold(ratings).items, plan=plan, options=options))


def ruled_out(results: Results, measure: str) -> bool:
    return measure in results.conclusions[results.outcomes[0]].ruled_out


def report(truth: Truth, studies: int, parts: str, budget: int) -> None:
    overall, design = means(truth.by_node()), Design(goal="measures", budget=budget)
    best, worst = overall.idxmax(), overall.idxmin()
    print(f"{truth.name}: over all nodes, {worst} is {np.ptp(overall):.2f} behind {best}. It is ruled out")
    for part, noise in {"plan": 0.85, "forecast": REAL_NOISE}.items():
        if part not in parts:
            continue
        done, nodes = [study(truth, design, seed, part == "forecast") for seed in range(studies)], truth.by_node(noise)
        rates = [np.mean([ruled_out(results, name) for _, results in done]) for name in (worst, best)]
        gap = np.ptp(sum(means(nodes.loc[allocation.nodes]) for allocation, _ in done) / studies)
        forecast = np.mean([np.mean(allocation.forecast.least_gaps <= gap) for allocation, _ in done])
        detectable = np.mean([allocation.forecast.detectable for allocation, _ in done])
        spread = np.mean([results.rated["mean"].std() for _, results in done])
        print(
            f"  where ratings spread by {spread:.2f}: in {rates[0]:.0%}, and the best in {rates[1]:.1%}. On the nodes"
            f" drawn the gap is {gap:.2f}, with a forecast of {forecast:.0%} ({detectable:.2f} is detectable)",
            flush=True,
        )
    if "paper" in parts:
        rate = np.mean([ruled_out(study(truth, Design(budget=LARGE), seed)[1], worst) for seed in range(50)])
        print(f"  by the paper's design with up to {LARGE:,} ratings in {rate:.0%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("studies", type=int, nargs="?", default=20)
    parser.add_argument("--truths", type=int, nargs="*", help="only these, numbered from 0")
    parser.add_argument("--parts", default="plan,forecast,paper")
    parser.add_argument("--budget", type=int, default=SMALL)
    given = parser.parse_args()
    for at, one in enumerate(truths()):
        if at in (given.truths or [at]):
            report(one, given.studies, given.parts, given.budget)
