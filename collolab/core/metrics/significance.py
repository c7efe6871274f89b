"""Intervals and sign flips over nodes, which are the study's independent observations."""

import numpy as np

from collolab.core.metrics.definitions import ADVANTAGE, SPEARMAN

_EXACT_UP_TO, _NORMAL_FROM = 14, 200
# The other metrics are shares.
_BOUNDS = {ADVANTAGE: (-np.inf, np.inf), SPEARMAN: (-1, 1), "gold_score": (-1, 1)}


def known_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """The mean of the values that are not missing, without NumPy's warning where all are."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / (~np.isnan(values)).sum(axis)


def t_interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, the half-width of its 95% interval, and its number of values."""
    from scipy.special import stdtrit

    n, mean = (~np.isnan(values)).sum(axis=0), known_mean(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (n - 1) / n)
    return mean, np.where(n > 1, stdtrit(np.maximum(n - 1, 1), 0.975) * error, np.nan), n


def interval_ends(mean: np.ndarray, half: np.ndarray, metric: str) -> dict[str, np.ndarray]:
    """`low` and `high`, within what the metric can be."""
    least, most = _BOUNDS.get(metric, (0, 1))
    return {"low": np.maximum(mean - half, least), "high": np.minimum(mean + half, most)}


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def in_order(values: np.ndarray) -> np.ndarray:
    """The rows that are not all 0, sorted, so that the nodes' spelling has no bearing on what is drawn for them."""
    values = values[values.any(axis=1)]
    return values[np.lexsort(values.T)]


def sign_flips(rows: int, draws: int, seed: int) -> np.ndarray:
    """Rows of 1 and -1, the first all 1: every such row if they are short, or else so many drawn ones."""
    if rows <= _EXACT_UP_TO:
        # The bits of 0, 1, 2 and so on spell every choice of rows: 5 is 101, the first and the third.
        flipped = np.arange(2**rows)[:, None] >> np.arange(rows) & 1
    else:
        flipped = np.random.default_rng(seed).integers(2, size=(draws, rows), dtype="int8")
        flipped[0] = 0
    return 1.0 - 2 * flipped


def flipped_sums(values: np.ndarray, draws: int, seed: int) -> np.ndarray:
    """The columns' sums as they are, and then when rows change sign."""
    values = in_order(values)
    if len(values) < _NORMAL_FROM:
        return sign_flips(len(values), draws, seed) @ values
    # Sums of so many are normal, and R has the same cross-products as the rows in far fewer.
    root = np.linalg.qr(values, "r")
    sums = np.random.default_rng(seed).standard_normal((draws, len(root))) @ root
    return np.vstack([values.sum(axis=0), sums])
