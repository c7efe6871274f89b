"""How far a gold standard can be trusted: agreement in detail, stability, and the effect of who rated."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.judgements.gold.agreement import agreement
from collolab.core.judgements.gold.labels import means_by_label
from collolab.core.judgements.gold.scores import METHODS, RATINGS_FOR_VERDICT
from collolab.core.judgements.gold.standard import BACKGROUND, Gold
from collolab.core.judgements.panel import Panel, ratio
from collolab.core.linguistics.keys import key_column

CAMPS = "camps"
MAX_GROUPS = 12
MAX_BARS = 11
# Draws of raters are repeated until about this many ratings have been looked at.
_EFFORT = 300_000
_FIGURES = ["alpha", "low", "high", "raw", "nominal", "interval", "before"]


def overall_agreement(gold: Gold) -> pd.DataFrame:
    """A row for all raters, before screening, and one for those retained."""
    rows = []
    for stage, panel in [("before", gold.panel), ("after", gold.kept)]:
        uniform = gold.uniform.of_raters(panel.present)
        counts = {"screening": stage, "raters": panel.present.sum(), "ratings": len(uniform)}
        others = {"interval": agreement(uniform, "interval").alpha, "split_half": split_half(gold, panel)}
        rows.append(counts | _figures(gold, uniform) | others)
    return _table(
        rows, "screening raters ratings alpha low high raw items note level reading nominal interval split_half"
    )


def agreement_by_list(gold: Gold) -> pd.DataFrame:
    """Alpha of each pattern, and of each node and pattern. The node `(all)` holds a pattern's."""
    lists = gold.items.reindex(columns=["node", "pattern"], fill_value="").query("node != ''")
    if lists["pattern"].nunique() > 1:
        lists = pd.concat([lists.assign(node="(all)"), lists])
    ratings_of = np.split(np.argsort(gold.uniform.item), np.cumsum(gold.uniform.per_item))
    rows, retained = [], gold.retained
    for (node, pattern), items in lists.groupby(["node", "pattern"]):
        panel = gold.uniform.where(np.concatenate([ratings_of[at] for at in items.index]))
        panel = replace(panel, item=pd.factorize(panel.item)[0], items=len(items))
        row = {"node": node, "pattern": pattern, "before": agreement(panel, gold.level).alpha}
        rows.append(row | _figures(gold, panel.of_raters(retained)))
    return _table(rows, "node pattern items alpha low high raw before note reading")


def _figures(gold: Gold, panel: Panel) -> dict[str, object]:
    found = agreement(panel, gold.level, gold.seed)
    return vars(found) | {"note": found.note}


def split_half(gold: Gold, panel: Panel) -> float:
    """The correlation of the scores from two random halves of the raters, raised to full size by Spearman-Brown."""
    random, correlations = np.random.default_rng(gold.seed), []
    whole = gold.estimate if panel is gold.kept else gold.estimate_from(panel)
    for _ in range(_draws(len(panel), 20)):
        half = _some_raters(panel, random, round(panel.present.sum() / 2))
        one, other = (gold.estimate_from(panel.of_raters(chosen), whole).score for chosen in (half, ~half))
        correlations.append(_correlation(one, other))
    r = pd.Series(correlations).mean()
    return 2 * r / (1 + r) if r > 0 else np.nan


def settling(gold: Gold) -> pd.DataFrame:
    """What smaller panels, drawn from the retained raters, would have found."""
    random, present, rows = np.random.default_rng(gold.seed), gold.kept.present.sum(), []
    for size in sorted({ceil(share * present) for share in np.linspace(0.1, 1, 10)} - {0}):
        for _ in range(_draws(5 * len(gold.kept), 10) if size < present else 1):
            part = gold.kept.of_raters(_some_raters(gold.kept, random, size))
            found = gold.estimate_from(part, gold.estimate)
            distance = np.nanmean(abs(found.score - gold.estimate.score))
            rows.append((size, len(part) / part.items, np.mean(found.verdict != "undecided"), distance))
    return _table(rows, "raters ratings_per_item decided distance").groupby("raters", as_index=False).mean()


def raters_needed(gold: Gold) -> pd.DataFrame:
    """How many more raters would decide a share of the undecided items, if their scores stayed where they are.

    An interval narrows with the root of the number of ratings. Raters to come are screened like those so far.
    """
    items = gold.items.query("verdict == 'undecided' and ratings > 0")
    half_width = np.maximum(items.high - items.score, items.score - items.low)
    growth = np.maximum(ratio(half_width**2, items.score**2), RATINGS_FOR_VERDICT / items.ratings)
    more = np.sort(np.ceil((growth - 1) * gold.panel.present.sum()).clip(1))
    counts = sorted({ceil(share * len(more)) for share in (0.25, 0.5, 0.75)} - {0})
    table = _table([(count, count / len(more), more[count - 1]) for count in counts], "decided share more_raters")
    return table.dropna().astype({"more_raters": "int64"}).drop_duplicates("more_raters", keep="last")


def effect_of_exclusions(gold: Gold) -> pd.DataFrame:
    """Each item's score and verdict with every rater counted, beside the gold's. Changed verdicts come first."""
    before, after = gold.estimate_from(gold.panel), gold.estimate
    table = gold.items[["item", "score", "verdict"]].assign(
        score_before=before.score,
        verdict_before=before.verdict,
        change=after.score - before.score,
        changed=after.verdict != before.verdict,
    )
    return table.sort_values(["changed", "change"], ascending=False, key=abs, ignore_index=True)


def alternatives(gold: Gold) -> pd.DataFrame:
    """Each item's score by every method, from the same raters."""
    scores = {name: method.estimate(gold.kept, gold.scale).score for name, method in METHODS.items()}
    return gold.items[["item", "ratings"]].assign(**scores)


def spread(gold: Gold) -> pd.DataFrame:
    """How often each item got each answer from the retained raters. A long scale is cut into ranges."""
    step = gold.scale.step(gold.kept.value)
    points = np.linspace(*gold.scale, round(gold.scale.range / step) + 1)
    width = ceil(len(points) / MAX_BARS)
    bar = np.rint((gold.kept.value - gold.scale.low) / step) // width
    table = gold.items[["item"]]
    for at in range(0, len(points), width):
        ends = " to ".join(f"{end:g}" for end in np.unique(points[at : at + width][[0, -1]]))
        table[f"gave {ends}"] = gold.kept.where(bar == at // width).per_item
    return table


def groupings(raters: pd.DataFrame) -> dict[str, pd.Series]:
    """Each way to group the raters: by their camps, and by the answers to each background question."""
    ways = {CAMPS: ("Camp " + raters["camp"].astype("str")).fillna("")} if "camp" in raters else {}
    return ways | {
        name.removeprefix(BACKGROUND): raters[name] for name in raters.columns if name.startswith(BACKGROUND)
    }


def _groups(answers: pd.Series, counted: Any) -> dict[str, pd.Series]:
    """For each of the commonest answers of the counted raters, who gave it."""
    keys = key_column(answers)
    commonest = keys[keys.ne("") & counted].value_counts().index[:MAX_GROUPS]
    return {answers[keys == key].iloc[0]: keys == key for key in commonest}


def rater_groups(raters: pd.DataFrame) -> dict[str, pd.Series]:
    """The raters of each group, under a name such as "native language: German". A group has two who count, or more."""
    found, counted = {}, ~raters["excluded"]
    for question, answers in groupings(raters).items():
        groups = _groups(answers, counted)
        for answer, gave in groups.items():
            if len(groups) > 1 and counted[gave].sum() > 1:
                found[f"{question}: {answer}"] = raters.loc[gave, "rater"]
    return found


def by_background(gold: Gold, question: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per group of one of the `groupings`, and each item's score in each of those groups of raters."""
    if (answers := groupings(gold.raters).get(question)) is None:
        raise InputError(f"The raters were not asked '{question}'.")
    groups, scores, lows, highs = [], {}, [], []
    for answer, gave in _groups(answers, gold.kept.present).items():
        panel = gold.kept.of_raters(gave.to_numpy())
        group = gold.estimate_from(panel, gold.estimate)
        rest = gold.estimate_from(gold.kept.of_raters(~panel.present), gold.estimate)
        alpha = agreement(gold.uniform.of_raters(panel.present), gold.level).alpha
        correlation = _correlation(group.score, rest.score)
        groups.append((answer, panel.present.sum(), len(panel), panel.value.mean(), alpha, correlation))
        enough = panel.per_item >= RATINGS_FOR_VERDICT
        scores[f"score: {answer}"] = group.score
        lows.append(np.where(enough, group.low, -1))
        highs.append(np.where(enough, group.high, 1))
    items = pd.DataFrame(scores, gold.items.index, dtype="float64")
    apart = np.max(lows, axis=0, initial=-1) > np.min(highs, axis=0, initial=1)
    gap = (items.max(axis="columns") - items.min(axis="columns")).where(items.count(axis="columns") > 1)
    items = gold.items[["item"]].join(items).assign(gap=gap, apart=apart)
    summary = _table(groups, "answer raters ratings mean alpha correlation")
    return summary, items.sort_values(["apart", "gap"], ascending=False, ignore_index=True)


def _draws(ratings: int, most: int) -> int:
    return np.clip(_EFFORT // max(ratings, 1), 2, most)


def _some_raters(panel: Panel, random: np.random.Generator, count: int) -> np.ndarray:
    return np.isin(np.arange(panel.raters), random.permutation(np.flatnonzero(panel.present))[:count])


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Over the items that both have scored. It is NaN for under three, or where one side is constant."""
    return pd.DataFrame({0: one, 1: other}).corr(min_periods=3).to_numpy()[0, 1]


def _table(rows: list[Any], columns: str) -> pd.DataFrame:
    """A figure of agreement is a number even where it is None in every row."""
    table = pd.DataFrame(rows, columns=columns.split())
    return table.astype(dict.fromkeys(table.columns.intersection(_FIGURES), float))


# The tables that a gold standard offers, by the names that downloads and the API use.
TABLES: dict[str, Callable[[Gold], pd.DataFrame]] = {
    "items": lambda gold: gold.items.drop(columns="rated_by"),
    "rated_by": lambda gold: gold.items[["rated_by"]],
    "raters": lambda gold: gold.raters,
    "controls": lambda gold: gold.controls,
    "spread": spread,
    "labels": lambda gold: means_by_label(gold.items),
    "exclusions": effect_of_exclusions,
    "alternatives": alternatives,
    "agreement": overall_agreement,
    "lists": agreement_by_list,
    "settling": settling,
    "needed": raters_needed,
}
