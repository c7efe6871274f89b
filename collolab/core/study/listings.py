"""The dashboard's tables, each for one reference, and how those of two references become one."""

import numpy as np
import pandas as pd

from collolab.core.association.measures import label
from collolab.core.base.columns import MARGIN
from collolab.core.metrics.comparison import ALL
from collolab.core.metrics.conclusion import in_top
from collolab.core.metrics.definitions import ADVANTAGE, COVERAGE, DESCRIBED
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.significance import known_mean, t_interval
from collolab.core.metrics.table import reported_patterns
from collolab.core.study.results import Results
from collolab.core.study.sections import Listing

_POOL_RECALL = "Recall in the pool"


def axis(outcome: Outcome, metric: str) -> str:
    words = f"{DESCRIBED[metric].label}{in_top(outcome.comparison, metric)}"
    if metric == ADVANTAGE.name:
        return f"{words}, above the measures' average"
    if metric == "recall" and outcome.reference.is_gold:
        return f"{words}, within the rated pool"
    return words


def heading(metric: str) -> str:
    return "Rating above average" if metric == ADVANTAGE.name else DESCRIBED[metric].label


def pattern_name(pattern: str) -> str:
    return {ALL: "all", "": "not given"}.get(pattern, pattern)


def together(listings: dict[Outcome, Listing]) -> Listing:
    """One table with a column for the reference, unless there is only one."""
    first, *others = listings.values()
    if not others:
        return first
    one_recall = {_POOL_RECALL: "Recall", _POOL_RECALL + MARGIN: "Recall" + MARGIN}
    frames = {outcome.reference.label: one.frame.rename(columns=one_recall) for outcome, one in listings.items()}
    frame = pd.concat(frames, names=["Judged by"]).reset_index(0).reset_index(drop=True)
    return Listing(first.name.partition("-")[2], first.caption, frame, help=first.help | others[0].help)


def means(outcome: Outcome) -> Listing:
    columns: dict[str, object] = {"Measure": map(label, outcome.comparison.measures)}
    explained = {}
    for metric in outcome.metrics:
        name = _POOL_RECALL if metric == "recall" and outcome.reference.is_gold else heading(metric)
        columns[name], columns[name + MARGIN], _ = t_interval(outcome.by_node(outcome.values[metric]))
        explained[name] = DESCRIBED[metric].description
    if outcome.is_planned:
        explained[DESCRIBED["judged"].label] = "Of the items that the measure has and some other lacks."
    return Listing(f"{outcome.reference.name}-summary", "", pd.DataFrame(columns), help=explained)


def ranges(outcome: Outcome) -> Listing:
    columns: dict[str, object] = {"Measure": map(label, outcome.comparison.measures)}
    for metric in outcome.metrics:
        if metric not in COVERAGE:
            least, most = (known_mean(outcome.by_node(end)) for end in outcome.ranges[metric])
            ends = zip(least, most, strict=True)
            columns[DESCRIBED[metric].label] = [f"{low:z.2f}…{high:z.2f}".replace("-", "−") for low, high in ends]
    caption = "What the speakers' figures could become once the rest is rated"
    return Listing(f"{outcome.reference.name}-ranges", caption, pd.DataFrame(columns))


def by_pattern(outcome: Outcome, metric: str) -> Listing:
    comparison = outcome.comparison
    patterns = reported_patterns(comparison)
    values = [outcome.by_node(outcome.values[metric], pattern) for pattern in patterns]
    frame = pd.DataFrame([known_mean(rows) for rows in values], columns=list(map(label, comparison.measures)))
    frame.insert(0, "Pattern", list(map(pattern_name, patterns)))
    frame["Nodes"] = [(~np.isnan(rows[:, 0])).sum() for rows in values]
    return Listing(f"{outcome.reference.name}-{metric}-by-pattern", axis(outcome, metric), frame)


def pattern_metrics(outcome: Outcome) -> list[str]:
    """The two tables of the 2017 paper, or what else the study has."""
    return ["precision", "mrr_all"] if "precision" in outcome.metrics else outcome.metrics[:1]


def scored_nodes(outcome: Outcome, metric: str | None = None) -> int:
    return int((~np.isnan(outcome.by_node(outcome.values[metric or outcome.metrics[0]])[:, 0])).sum())


def separately(results: Results) -> list[Listing]:
    """Every table by every reference, to be written as files."""
    found = []
    for outcome in results.outcomes:
        if outcome.covered.any():
            found.append(means(outcome))
            if not outcome.is_fully_rated:
                found.append(ranges(outcome))
            if not results.options.pooled:
                found += [by_pattern(outcome, metric) for metric in pattern_metrics(outcome)]
    return found
