"""Fisher's exact test in logarithms, since the p-values of collocations are far below the smallest float."""

import numpy as np

from collolab.core.association.contingency import Cells

_MAX_TERMS = 5000


def log_p(cells: Cells) -> np.ndarray:
    """The natural logarithm of the chance of a first cell at least this large, given the margins."""
    o11, o12, o21, o22 = cells
    above = cells.surplus > 0
    # The tail is summed away from the mean, where its terms fall. Below the mean that is the other tail.
    tail = _log_tail(Cells(*np.where(above, cells, (o12 + 1, o11 - 1, o22 - 1, o21 + 1))))
    certain = (o11 == 0) | (o22 == 0)
    return np.where(above, tail, np.where(certain, 0, np.log1p(-np.exp(tail))))


def _log_tail(cells: Cells) -> np.ndarray:
    from scipy.special import gammaln, log_ndtr

    margins = cells.r1, cells.r2, cells.c1, cells.c2
    n = cells.r1 + cells.r2
    first = sum(gammaln(m + 1) for m in margins) - gammaln(n + 1) - sum(gammaln(cell + 1) for cell in cells)
    total, term = np.ones(len(n)), np.ones(len(n))
    rows = np.flatnonzero(np.min(cells, axis=0) >= 0)
    for step in range(_MAX_TERMS):
        if not len(rows):
            break
        o11, o12, o21, o22 = (cell[rows] for cell in cells)
        term[rows] *= (o12 - step) * (o21 - step) / ((o11 + step + 1) * (o22 + step + 1))
        total[rows] += term[rows]
        rows = rows[term[rows] > 1e-17 * total[rows]]
    tail = first + np.log(total)
    # Only cells of several hundred thousand converge this slowly, and their distribution is normal.
    deviation = np.sqrt(np.prod(margins, axis=0) / (n * n * (n - 1)))
    tail[rows] = log_ndtr((0.5 - cells.surplus) / deviation)[rows]
    return tail
