"""A table's counts in the notation of the literature: observed, expected, and the four cells."""

from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.corpus.search.query import COUNTS, EXPECTED
from collolab.core.linguistics.patterns import pattern_named

_MAX_TERMS = 5000


class Cells:
    """A 2 × 2 table for every candidate. Rows are with and without the node, columns with and without the collocate."""

    def __init__(self, *observed: np.ndarray) -> None:
        self.observed = self.o11, self.o12, self.o21, self.o22 = o11, o12, o21, o22 = observed
        self.r1, self.r2, self.c1, self.c2 = o11 + o12, o21 + o22, o11 + o21, o12 + o22
        self.n = self.r1 + self.r2
        # By how much the first cell exceeds what the margins predict. The other three are off by as much.
        self.surplus = (o11 * o22 - o12 * o21) / self.n

    @property
    def expected(self) -> list[np.ndarray]:
        return [row * column / self.n for row in (self.r1, self.r2) for column in (self.c1, self.c2)]


def is_one_document(table: pd.DataFrame, documents: int | None = None) -> bool:
    """A corpus knows its number of `documents`. A file shows it only through its document frequencies."""
    if documents:
        return documents == 1
    return len(table) > 0 and bool(table[["df_node", "df_collocate"]].le(1).all(axis=None))


def require_counts(table: pd.DataFrame) -> None:
    if "n" not in table:
        raise InputError("This needs the counts f, f_node, f_collocate and n, and these candidates have only scores.")


class Counts:
    """The columns of a table as floats, in which no product overflows."""

    def __init__(self, table: pd.DataFrame, documents: int | None = None) -> None:
        require_counts(table)
        self.table, self.documents = table, documents
        self.f, self.f_node, self.f_collocate, self.n = f, f_node, f_collocate, n = list(map(self.column, COUNTS))
        # Windows and trigrams bring their own E.
        given = self.column(EXPECTED) if EXPECTED in table else np.full(len(f), np.nan)
        self._is_given = ~np.isnan(given)
        self.expected = np.where(self._is_given, given, f_node * f_collocate / n)
        # f / E, in the order of operations that gives equal fractions the same float.
        self.ratio = np.where(self._is_given, f / given, f / (f_node * f_collocate) * n)

    def column(self, name: str) -> np.ndarray:
        return self.table[name].to_numpy("float64", na_value=np.nan)

    @cached_property
    def cells(self) -> Cells:
        # A collocate could stand in one place for each node, or at any token in its windows.
        in_windows = np.rint(self.expected * self.n / self.f_collocate)
        places = np.where(self._is_given & ~self.longer, in_windows, self.f_node)
        # A word that pairs with itself can overdraw a margin, hence the floor of 0.
        o12, o21 = np.maximum([places - self.f, self.f_collocate - self.f], 0)
        return Cells(self.f, o12, o21, np.maximum(self.n - self.f - o12 - o21, 0))

    @cached_property
    def longer(self) -> np.ndarray | np.bool:
        """Candidates of three words or more, whose E no 2 × 2 table gives."""
        if "pattern" not in self.table or not self._is_given.any():
            return np.False_
        names = [name for name in self.table["pattern"].unique() if len(pattern_named(name).scored) > 1]
        return self._is_given & self.table["pattern"].isin(names).to_numpy()


def fisher_log_p(cells: Cells) -> np.ndarray:
    """The natural logarithm of the chance of a first cell at least this large, given the margins.

    It is summed in logarithms, since the p-values of collocations are far below the smallest float.
    """
    o11, o12, o21, o22 = cells.observed
    above = cells.surplus > 0
    # The tail is summed away from the mean, where its terms fall. Below the mean that is the other tail.
    tail = _log_tail(Cells(*np.where(above, cells.observed, (o12 + 1, o11 - 1, o22 - 1, o21 + 1))))
    certain = (o11 == 0) | (o22 == 0)
    return np.where(above, tail, np.where(certain, 0, np.log1p(-np.exp(tail))))


def _log_tail(cells: Cells) -> np.ndarray:
    from scipy.special import gammaln, log_ndtr

    margins, observed, n = np.array([cells.r1, cells.r2, cells.c1, cells.c2]), np.array(cells.observed), cells.n
    first = sum(gammaln(margins + 1)) - gammaln(n + 1) - sum(gammaln(observed + 1))
    total, term = np.ones((2, len(n)))
    rows = np.flatnonzero(observed.min(axis=0) >= 0)
    for step in range(_MAX_TERMS):
        if not len(rows):
            break
        o11, o12, o21, o22 = observed[:, rows]
        term[rows] *= (o12 - step) * (o21 - step) / ((o11 + step + 1) * (o22 + step + 1))
        total[rows] += term[rows]
        rows = rows[term[rows] > 1e-17 * total[rows]]
    tail = first + np.log(total)
    # Only cells of several hundred thousand converge this slowly, and their distribution is normal.
    deviation = np.sqrt(margins.prod(axis=0) / (n * n * (n - 1)))
    tail[rows] = log_ndtr((0.5 - cells.surplus) / deviation)[rows]
    return tail
