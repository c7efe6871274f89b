"""The dashboard's tables, each for one reference, and how those of two references become one."""

import numpy as np
import pandas as pd

from collolab.core.base.columns import MARGIN
from collolab.core.metrics.comparison import ALL
from collolab.core.metrics.conclusion import in_top
from collolab.core.metrics.definitions import ADVANTAGE, COVERAGE, DESCRIBED
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.significance import known_mean, t_interval
from collolab.core.metrics.table import reported_patterns
from collolab.core.study.sections import Listing

_POOL_RECALL = "Recall in the pool"


def axis(outcome: Outcome, metric: str) -> str:
    words = f"{DESCRIBED[metric].label}{in_top(outcome.comparison, metric)}"
    if metric == ADVANTAGE:
        return f"{words}, above the measures' average"
    if metric == "recall" and outcome.reference.is_gold:
        return f"{words}, within the rated pool"
    return words


def heading(metric: str) -> str:
    return "Rating above average" if metric == ADVANTAGE else DESCRIBED[metric].label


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


def of_reference(outcome: Outcome) -> dict[str, Listing]:
    """Its `means`, their `ranges`, and under a metric's name its table by pattern."""
    found = {"means": _means(outcome)}
    if outcome.ranges:
        found["ranges"] = _ranges(outcome)
    if not outcome.comparison.pooled:
        # The two tables of the 2017 paper, or what else the study has.
        for metric in ["precision", "mrr_all"] if "precision" in outcome.metrics else outcome.metrics[:1]:
            found[metric] = _by_pattern(outcome, metric)
    return found


def _means(outcome: Outcome) -> Listing:
    columns: dict[str, object] = {"Measure": outcome.comparison.labels}
    explained = {}
    for metric in outcome.metrics:
        name = _POOL_RECALL if metric == "recall" and outcome.reference.is_gold else heading(metric)
        columns[name], columns[name + MARGIN], _ = t_interval(outcome.of_nodes(metric))
        explained[name] = DESCRIBED[metric].description
    if outcome.is_planned:
        explained[DESCRIBED["judged"].label] = "Of the items that the measure has and some other lacks."
    return Listing(f"{outcome.reference.name}-summary", "", pd.DataFrame(columns), help=explained)


def _ranges(outcome: Outcome) -> Listing:
    columns: dict[str, object] = {"Measure": outcome.comparison.labels}
    for metric in outcome.metrics:
        if metric not in COVERAGE:
            least, most = (known_mean(outcome.by_node(end[metric])) for end in outcome.ranges.values())
            ends = zip(least, most, strict=True)
            columns[DESCRIBED[metric].label] = [f"{low:z.2f}…{high:z.2f}".replace("-", "−") for low, high in ends]
    caption = "What the speakers' figures could become once the rest is rated"
    return Listing(f"{outcome.reference.name}-ranges", caption, pd.DataFrame(columns))


def _by_pattern(outcome: Outcome, metric: str) -> Listing:
    patterns = reported_patterns(outcome.comparison)
    frame = pd.DataFrame([outcome.means(metric, pattern) for pattern in patterns], columns=outcome.comparison.labels)
    frame.insert(0, "Pattern", list(map(pattern_name, patterns)))
    frame["Nodes"] = [scored_nodes(outcome, metric, pattern) for pattern in patterns]
    return Listing(f"{outcome.reference.name}-{metric}-by-pattern", axis(outcome, metric), frame)


def scored_nodes(outcome: Outcome, metric: str | None = None, pattern: str = ALL) -> int:
    return np.isfinite(outcome.of_nodes(metric or outcome.metrics[0], pattern)[:, 0]).sum()
