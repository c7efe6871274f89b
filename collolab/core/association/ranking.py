"""Scores, ranks and places of candidates within each node and pattern's list."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.association.contingency import Counts
from collolab.core.association.measures import MEASURES, lookup, lower_is_stronger, meant
from collolab.core.association.places import Places
from collolab.core.base.arrays import changes, distinct_numbers, numpy, stable_order
from collolab.core.base.errors import InputError
from collolab.core.base.tables import column_name, numbers
from collolab.core.linguistics.keys import distinct_keys

# Scores that are equal on paper can differ in their last digits.
_TIE = 1e-14


class Ranking:
    """One table's lists. Keep it to rank by several measures, as it sorts the words only once.

    A column of the table is taken as it stands, and a missing measure is computed. `pooled` makes one list of
    all rows, so there the combinations of ranks are always computed afresh. A missing score ranks last.
    """

    def __init__(self, table: pd.DataFrame, pooled: bool = False, documents: int | None = None) -> None:
        self.table, self.pooled, self.documents = table, pooled, documents
        self._values: dict[str, np.ndarray] = {}
        self._ranks: dict[str, np.ndarray] = {}
        self._known_levels: dict[str, np.ndarray] = {}

    def values(self, measure: str) -> np.ndarray:
        if measure not in self._values:
            self._values[measure] = self._score(measure_name(self.table, measure))
        return self._values[measure]

    def ranks(self, measure: str) -> np.ndarray:
        """1 is best, and ties share the average rank."""
        if measure not in self._ranks:
            levels = self._levels(measure)
            sizes = np.bincount(levels)
            self._ranks[measure] = (np.cumsum(sizes) - (sizes - 1) / 2).take(levels) - self._starts
        return self._ranks[measure]

    def positions(self, measure: str) -> np.ndarray:
        """Each row's place in its list, from 1, with ties broken."""
        return _by_row(self.order(measure)) - self._starts + 1

    def order(self, measure: str) -> np.ndarray:
        """The rows list by list, the strongest first. Equal scores go by `f`, and ties are shown by their keys."""
        return stable_order(self._criteria(measure), self.when_tied)

    def places(self, measure: str) -> Places:
        """The whole lists, with their ties."""
        order = self.order(measure)
        criteria = [*self._criteria(measure), self._by_frequency]
        starts = np.any([changes(criterion.take(order)) for criterion in criteria], axis=0)
        return Places(order, self.lists.take(order), np.cumsum(starts), len(order))

    @cached_property
    def lists(self) -> np.ndarray:
        """The number of each row's list, counted in the order of nodes and patterns."""
        return np.zeros(len(self.table), "int64") if self.pooled else self._unpooled_lists

    @cached_property
    def tie_order(self) -> np.ndarray:
        """Each row's place if all scores were equal. Row order in a file never matters."""
        return _by_row(self.when_tied)

    @cached_property
    def when_tied(self) -> np.ndarray:
        """The rows in that order."""
        return stable_order([self._by_frequency, key_order(self.table["collocate"]), self._unpooled_lists])

    @cached_property
    def _by_frequency(self) -> np.ndarray:
        if "f" not in self.table:
            return np.zeros(len(self.table), "int64")
        return pd.factorize(-self.table["f"].to_numpy("float64"), sort=True, use_na_sentinel=False)[0]

    def _criteria(self, measure: str) -> list[np.ndarray]:
        found = lookup(measure_name(self.table, measure))
        if found and found.ties_by and ("n" in self.table or set(found.ranks_of) <= set(self.table)):
            return [self._levels(measure), self._levels(found.ties_by)]
        return [self._levels(measure)]

    @cached_property
    def _unpooled_lists(self) -> np.ndarray:
        patterns = key_order(self.table["pattern"]) if "pattern" in self.table else 0
        lists = key_order(self.table["node"]) * (np.max(patterns, initial=0) + 1) + patterns
        return distinct_numbers(lists)[1].astype("int64")

    @cached_property
    def _starts(self) -> np.ndarray:
        sizes = np.bincount(self.lists)
        return (np.cumsum(sizes) - sizes)[self.lists]

    @cached_property
    def _counts(self) -> Counts:
        return Counts(self.table, self.documents)

    def _levels(self, measure: str) -> np.ndarray:
        """Rows numbered by list and then by score. Tied rows share a number, whatever other lists hold."""
        if measure not in self._known_levels:
            costs = self.values(measure) * (1.0 if lower_is_stronger(measure_name(self.table, measure)) else -1.0)
            order = stable_order([self.lists], np.argsort(costs))
            apart, costs = changes(self.lists.take(order)), costs.take(order)
            apart[1:] |= ~np.isclose(costs[1:], costs[:-1], rtol=_TIE, atol=0, equal_nan=True)
            self._known_levels[measure] = _by_row(order, np.cumsum(apart) - 1)
        return self._known_levels[measure]

    def _score(self, name: str) -> np.ndarray:
        found = lookup(name)
        if found is None or (name in self.table and not (self.pooled and found.ranks_of)):
            column = self.table[name]
            return (column if column.dtype.kind in "if" else numbers(self.table, name, blank=True)).to_numpy()
        if found.ranks_of:
            return found.compute(*map(self.ranks, found.ranks_of))
        if lacking := [column for column in found.needs if column not in self.table]:
            raise InputError(f"{found.label} needs the columns {', '.join(lacking)}, which these counts lack.")
        with np.errstate(all="ignore"):
            scores = found.compute(self._counts)
        return scores if np.isfinite(scores).all() else np.where(np.isfinite(scores), scores, np.nan)


def measure_name(table: pd.DataFrame, typed: str) -> str:
    """The measure or column that a user means, by its name in any letter case or by its label."""
    for name in (typed, column_name(typed)):
        if name in table or lookup(name):
            return name
    if found := meant(typed):
        return found.name
    raise InputError(f"There is no measure or column '{typed}'. The measures are {', '.join(MEASURES)}.")


def key_order(words: pd.Series) -> np.ndarray:
    """Numbers that sort as the words' keys do, equal where the keys are."""
    keys, which = distinct_keys(words)
    return (numpy(pc.rank(keys, tiebreaker="dense")).astype("int64") - 1).take(which)


def _by_row(order: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Values that stand in this order, by default the places in it, put back into the order of the rows."""
    found = np.empty(len(order), "int64")
    found[order] = np.arange(len(order)) if values is None else values
    return found
