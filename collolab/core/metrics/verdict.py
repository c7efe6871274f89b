"""Which measures may be the best. Every design, metric and interface gets its answer from `standings`.

It makes two promises: a measure that is as good as the best is ruled out in at most 5% of studies, and a sole winner
is named falsely in at most 5%.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from collolab.core.judgements.design.forecast import level_at
from collolab.core.metrics.evidence import Evidence
from collolab.core.metrics.significance import flipped_sums, holm

# Enough that this many draws lie beyond the critical value.
_RARE_DRAWS, _MOST_DRAWS = 200, 40_000
_PAIRED_DRAWS = 20_000
_EQUAL = 1e-9
TEST_COLUMNS = ["measure", "other", "difference", "low", "high", "nodes", "p", "p_holm"]


@dataclass(frozen=True, eq=False)
class Standings:
    """One element a measure. `low` and `high` each bound its difference from the true best."""

    difference: np.ndarray  # from the highest mean, so 0 or less
    low: np.ndarray
    high: np.ndarray
    may_be_best: np.ndarray

    @property
    def spread(self) -> float:
        """The most by which a measure that may be the best can be behind it."""
        return float(-self.low[self.may_be_best].min())


def standings(evidence: Evidence, look: int = 1, seed: int = 0) -> Standings:
    """Hsu's multiple comparison with the best. A measure is ruled out only if it is so in every scenario."""
    level = level_at(look)
    scenarios = _scenarios(evidence)
    high = np.max([gaps.shortfall(level, seed) for gaps in scenarios], axis=0)
    may_be_best = high == 0

    # Whichever of the leaders is the best, m is at most this far behind it. Flipping would give too small a t here,
    # since it takes large true gaps for noise that all comparisons share. So this is Bonferroni's.
    rivals = len(high) - 1
    behind = np.max([gaps.margin(1 - level / max(rivals, 2)).T - gaps.mean.T for gaps in scenarios], axis=0)
    means = evidence.values.mean(axis=0)
    difference = (means - means.max()).round(12)
    low = np.minimum(-behind[:, may_be_best].max(axis=1), difference)
    return Standings(difference, low, np.maximum(high, difference), may_be_best)


def margins(evidence: Evidence) -> np.ndarray:
    """Half the 95% interval of each measure's mean, for other nodes and raters."""
    return _Gaps(evidence.values, np.diag(evidence.tastes).clip(0), evidence.raters).margin(0.975)


def paired_tests(evidence: Evidence, names: list[str], seed: int = 0) -> pd.DataFrame:
    """Every two measures, the higher mean first: the difference with its interval, a two-sided p, and p after Holm.

    The evidence must allow a test.
    """
    means = evidence.values.mean(axis=0)
    order = np.argsort(-means.round(12), kind="stable")
    first, second = np.transpose(list(combinations(order, 2)))
    scenarios = _scenarios(evidence)
    lows = np.min([gaps.mean - gaps.margin(0.975) for gaps in scenarios], axis=0)
    p = np.max([gaps.p(second, first, seed) for gaps in scenarios], axis=0)
    table = {"measure": np.array(names)[first], "other": np.array(names)[second]}
    table |= {"difference": means[first] - means[second], "low": lows[second, first], "high": -lows[first, second]}
    return pd.DataFrame(table | {"nodes": evidence.nodes, "p": p, "p_holm": holm(p)})


class _Gaps:
    """One scenario. In each matrix, row m and column j say how far j is ahead of m."""

    def __init__(self, gaps: np.ndarray, of_raters: np.ndarray, raters: float) -> None:
        self.gaps, self.n = gaps.round(12), len(gaps)
        self.mean = self.gaps.mean(axis=0)
        of_nodes = self.gaps.var(axis=0, ddof=1) / self.n
        self.error = np.sqrt(of_nodes + of_raters)
        self.has_raters = raters > 0
        # Satterthwaite's degrees of freedom.
        doubt = of_nodes**2 / (self.n - 1) + of_raters**2 / max(raters - 1, 1)
        self.degrees = np.divide(self.error**4, doubt, out=np.full(doubt.shape, self.n - 1.0), where=doubt > 0)
        if self.has_raters:
            # A few raters may happen to be alike, and the formula would then trust the nodes alone.
            self.degrees = self.degrees.clip(max=2 * (raters - 1))

    def margin(self, quantile: float | np.ndarray) -> np.ndarray:
        from scipy.special import stdtrit

        return stdtrit(self.degrees, quantile) * self.error

    def shortfall(self, level: float, seed: int) -> np.ndarray:
        """By how much at least each measure is behind the best, as a negative number, or 0 if it may be the best."""
        from scipy.special import stdtr

        # Flipping signs leaves the sum of squares as it is, so the sum over its root grows with t and stands in for it.
        lengths = np.sqrt((self.gaps**2).sum(axis=0))
        lengths[lengths == 0] = np.inf
        draws = min(round(_RARE_DRAWS / level), _MOST_DRAWS)
        flipped = self._flipped_sums(draws, seed) / lengths
        # Against its strongest rival at the full level, and against each at half: of two equals either could win.
        critical = np.maximum(_exceeded(flipped.max(axis=2), level)[:, None], _exceeded(flipped, level / 2))
        t = critical * np.sqrt((self.n - 1) / (self.n - critical**2).clip(_EQUAL))
        margin = self.margin(stdtr(self.n - 1, t).clip(max=1 - _EQUAL))
        is_beaten = (flipped[0] > critical + _EQUAL) & (self.mean > margin)
        return np.where(is_beaten, margin - self.mean, 0).min(axis=1)

    def _flipped_sums(self, draws: int, seed: int) -> np.ndarray:
        if np.array_equal(self.gaps, -self.gaps.swapaxes(1, 2)):
            # These gaps are plain differences, so those from one measure give them all.
            sums = flipped_sums(self.gaps[:, 0], draws, seed)
            return sums[:, None, :] - sums[:, :, None]
        return flipped_sums(self.gaps.reshape(self.n, -1), draws, seed).reshape(-1, *self.mean.shape)

    def p(self, behind: np.ndarray, ahead: np.ndarray, seed: int) -> np.ndarray:
        from scipy.special import stdtr

        # The least p is 1 / draws, which must stay well under 0.05 when Holm multiplies it by the number of pairs.
        sums = flipped_sums(self.gaps[:, behind, ahead], max(_PAIRED_DRAWS, 100 * len(behind)), seed)
        of_nodes = (np.abs(sums) >= sums[0] - _EQUAL).mean(axis=0)
        with_raters = 2 * stdtr(self.degrees, -self.mean / self.error.clip(_EQUAL)) * self.has_raters
        return np.maximum(of_nodes, with_raters[behind, ahead]).clip(max=1)


def _scenarios(evidence: Evidence) -> list[_Gaps]:
    # The variance that raters add to a gap: var(a − b) = var(a) + var(b) − 2 cov(a, b).
    variances = np.diag(evidence.tastes)
    of_raters = (variances[:, None] + variances - 2 * evidence.tastes).round(15).clip(0)
    return [_Gaps(gaps, of_raters, evidence.raters) for gaps in evidence.gaps]


def _exceeded(draws: np.ndarray, share: float) -> np.ndarray:
    """The value that at most this share of the draws lie above."""
    place = len(draws) - 1 - int(share * len(draws))
    return np.partition(draws, place, axis=0)[place]
