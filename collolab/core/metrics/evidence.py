"""What a verdict rests on: the gaps between measures node by node, in each scenario, and how much raters differ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from collolab.core.judgements.panel import Panel
from collolab.core.metrics.outcome import AS_RATED, Outcome, Scenario
from collolab.core.metrics.references import Reference
from collolab.core.metrics.significance import known_mean

# With fewer, their tastes cannot be told from noise, and the answer is about these judges alone.
FEWEST_RATERS = 5
_RATER_GROUPS = 30
# A pooled list's first hits lie in one batch or two, so leaving batches out says little about them.
_NOT_RESAMPLED = ("mrr", "mrr_all")


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row for each node, or for each batch of a pooled list's nodes, and a column for each measure."""

    values: np.ndarray
    # For each scenario, by row, measure m and measure j: how far j is ahead of m at the least.
    gaps: list[np.ndarray]
    nodes: int
    # What other raters would add to the covariances of the measures' means, beyond the noise that the nodes show.
    tastes: np.ndarray
    raters: float = 0  # how many there were in effect, or 0 if they are not taken as a sample

    @classmethod
    def of(cls, values: np.ndarray) -> "Evidence":
        return cls(values, [_gaps(values)], len(values), np.zeros((values.shape[1],) * 2))

    @property
    def allows_test(self) -> bool:
        return min(self.values.shape) > 1


def gather(outcome: Outcome, metric: str) -> Evidence:
    values = _observations(outcome, metric, AS_RATED)
    scorable = ~np.isnan(values[:, 0])
    evidence = Evidence.of(values[scorable])
    if not evidence.allows_test:
        return evidence

    def observed(scenario: Scenario) -> np.ndarray:
        return np.nan_to_num(_observations(outcome, metric, scenario)[scorable])

    scenarios = [Scenario(outcome.correction(metric))]
    if outcome.has_bottom(metric):
        scenarios.append(replace(scenarios[0], at_bottom=True))
    evidence = replace(evidence, gaps=[_gaps(observed(scenario)) for scenario in scenarios])
    if outcome.has_unasked(metric):
        for scenario in scenarios:
            each = [_gaps(observed(replace(scenario, favoured=m)))[:, m] for m in range(values.shape[1])]
            evidence.gaps.append(np.stack(each, axis=1))
    if outcome.comparison.pooled:
        evidence = replace(evidence, nodes=outcome.comparison.n_nodes)
    return _with_raters(evidence, outcome.reference, observed)


def _with_raters(evidence: Evidence, reference: Reference, observed: Callable[[Scenario], np.ndarray]) -> Evidence:
    """Their tastes are kept under a digest of the values, so that a report's folder needs no single ratings."""
    key = f"{crc32(np.rint(evidence.values * 10**6).astype('int64').tobytes()):08x}"
    if panel := reference.panel:
        group = panel.rater % _RATER_GROUPS
        loads = np.bincount(group)
        raters = float(loads.sum() ** 2 / (loads @ loads))
        if round(raters) >= FEWEST_RATERS:
            without = [observed(Scenario(_shift_without(panel, group == one))) for one in np.flatnonzero(loads)]
            evidence = replace(evidence, raters=raters, tastes=_tastes(np.stack(without)))
        reference.tastes[key] = [float(evidence.raters), *evidence.tastes.ravel().tolist()]
    elif kept := reference.tastes.get(key):
        evidence = replace(evidence, raters=kept[0], tastes=np.reshape(kept[1:], evidence.tastes.shape))
    return evidence


def _gaps(values: np.ndarray) -> np.ndarray:
    return values[:, None, :] - values[:, :, None]


def _observations(outcome: Outcome, metric: str, scenario: Scenario) -> np.ndarray:
    comparison = outcome.comparison
    values, telling = outcome.scores(metric, scenario), outcome.telling(metric)[:, None]
    if not comparison.pooled:
        # A list that cannot tell measures apart adds 0 to each gap, so it must not count in their mean either.
        shares = outcome.by_node(np.where(np.isnan(values[:, :1]), np.nan, telling))
        shares[shares == 0] = np.nan
        return np.where(np.isnan(shares), np.nan, outcome.by_node(values) / known_mean(shares))
    if metric in _NOT_RESAMPLED or np.isnan(values).any() or not telling.all():
        return values
    # The jackknife: a batch's pseudo-value says how much the list owes to it.
    batches = range(comparison.batch.max() + 1)
    without = np.nan_to_num(np.vstack([outcome.scores(metric, replace(scenario, without=batch)) for batch in batches]))
    return values + (len(batches) - 1) * (without.mean(axis=0) - without)


def _shift_without(panel: Panel, ratings: np.ndarray) -> np.ndarray:
    """How each item's mean moves without these ratings. One that is left with none becomes average."""
    rest = panel.where(~ratings)
    return np.nan_to_num(rest.item_means(rest.value), nan=panel.value.mean()) - panel.item_means(panel.value)


def _tastes(without: np.ndarray) -> np.ndarray:
    """A jackknife over raters, from the values without each: by rater, node and measure.

    Only what a rater does alike at different nodes is taste. The rest is noise, which the nodes' spread holds.
    """
    raters, nodes, _ = without.shape
    changes = without - without.mean(axis=0)
    totals, cells = changes.sum(axis=1), changes.reshape(raters * nodes, -1)
    return (totals.T @ totals - cells.T @ cells) * (raters - 1) / raters / nodes**2
