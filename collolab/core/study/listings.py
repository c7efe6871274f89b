"""The dashboard's tables, each for one reference, and how those of two references become one."""

from dataclasses import replace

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

REFERENCE = "Judged by"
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
    frame = pd.concat(
        [
            one.frame.rename(columns=one_recall).assign(**{REFERENCE: key.reference.label})
            for key, one in listings.items()
        ]
    )
    columns = first.columns or frame.columns.drop(REFERENCE)
    explained = {name: text for one in listings.values() for name, text in one.help.items()}
    frame = frame[[REFERENCE, *frame.columns.drop(REFERENCE)]].reset_index(drop=True)
    return replace(first, name=first.name.partition("-")[2], frame=frame, columns=[REFERENCE, *columns], help=explained)


def means(outcome: Outcome) -> Listing:
    columns: dict[str, object] = {"Measure": [label(name) for name in outcome.comparison.measures]}
    explained = {}
    for metric in outcome.metrics:
        name = _POOL_RECALL if metric == "recall" and outcome.reference.is_gold else heading(metric)
        columns[name], columns[name + MARGIN], _ = t_interval(outcome.by_node(outcome.values[metric]))
        explained[name] = DESCRIBED[metric].description
    if outcome.is_planned:
        explained[DESCRIBED["judged"].label] = "Of the items that the measure has and some other lacks."
    return Listing(f"{outcome.reference.name}-summary", "", pd.DataFrame(columns), help=explained)


def ranges(outcome: Outcome) -> Listing:
    columns = {"Measure": [label(name) for name in outcome.comparison.measures]}
    for metric in outcome.metrics:
        if metric not in COVERAGE:
            least, most = (known_mean(outcome.by_node(end)) for end in outcome.ranges[metric])
            spans = [f"{low:z.2f}…{high:z.2f}" for low, high in zip(least, most, strict=True)]
            columns[DESCRIBED[metric].label] = [span.replace("-", "−") for span in spans]
    caption = "What the speakers' figures could become once the rest is rated"
    return Listing(f"{outcome.reference.name}-ranges", caption, pd.DataFrame(columns))


def by_pattern(outcome: Outcome, metric: str) -> Listing:
    comparison = outcome.comparison
    patterns = reported_patterns(comparison)
    values = [outcome.by_node(outcome.values[metric], pattern) for pattern in patterns]
    frame = pd.DataFrame([known_mean(rows) for rows in values], columns=list(map(label, comparison.measures)))
    frame.insert(0, "Pattern", [pattern_name(pattern) for pattern in patterns])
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
