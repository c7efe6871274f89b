"""The items that tell measures apart: those on which top lists differ, or a sample across the measures' range.

An item in every measure's top list cancels from every difference between measures.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.association.ranking import Ranking, key_order
from collolab.core.association.scoring import score
from collolab.core.base.errors import InputError

SHORTEST_LIST, USUAL_SAMPLE = 4, 10
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def contrasts(shares: np.ndarray, k: int) -> np.ndarray:
    """What one point of an item's rating adds to each measure's mean, beyond what it adds to the measures' average.

    With k = 10, an item that only the first of two measures has gives [0.05, -0.05]. One that both have gives [0, 0].
    """
    return (shares - shares.mean(axis=1, keepdims=True)) / k


@dataclass(frozen=True, eq=False)
class TopItems:
    """The candidates in some measure's top list, in an order that a file's rows have no bearing on.

    A tie at the cut is there whole, since spelling would otherwise choose among its members.
    """

    items: pd.DataFrame
    shares: np.ndarray  # by item and measure: 1 in the top list, 0 outside, and between them in a tie at the cut
    node: np.ndarray  # of each item, numbered from 0
    lists: np.ndarray  # how many lists each node has
    long_lists: np.ndarray  # and how many of those are longer than k, so that measures can differ on them
    k: int

    @classmethod
    def of(cls, candidates: pd.DataFrame, measures: Sequence[str], k: int) -> "TopItems":
        ranking = Ranking(candidates)
        shares = np.zeros((len(candidates), len(measures)))
        for at, name in enumerate(measures):
            top = ranking.places(name).top(k)
            shares[top.rows, at] = top.share
        rows = np.flatnonzero(shares.any(axis=1))
        rows = rows[np.lexsort((ranking.tie_order[rows], ranking.lists[rows]))]
        items = candidates.iloc[rows].reset_index(drop=True)
        node = key_order(items["node"])
        node_of_list = node[np.unique(ranking.lists[rows], return_index=True)[1]]
        is_long = np.bincount(ranking.lists) > k
        return cls(items, shares[rows], node, np.bincount(node_of_list), np.bincount(node_of_list, is_long), k)

    @cached_property
    def differs(self) -> np.ndarray:
        return np.ptp(self.shares, axis=1) > 0

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """`node` and `f_node`, by the nodes' numbers."""
        return self.items.groupby(self.node).agg(node=("node", "first"), f_node=("f_node", "max"))

    def weights(self, nodes: np.ndarray) -> np.ndarray:
        """The items' contrasts in their node's figure, the mean of its lists. Only these nodes' long lists count."""
        long_share = np.mean(self.long_lists[nodes] / self.lists[nodes]) or 1
        return contrasts(self.shares, self.k) / self.lists[self.node, None] / long_share


def across_the_range(
    candidates: pd.DataFrame, measures: Sequence[str], items: int, random: np.random.Generator
) -> pd.DataFrame:
    """A sample of each list, with its scores. It is larger than usual where the lists cannot fill `items` otherwise.

    Rare pairs are the great majority, so the bands of frequency, each twice the last, take turns. Within a band, steps
    of the golden ratio along the measures' mean rank spread any number of items evenly.
    """
    table = score(candidates, measures)
    ranking = Ranking(table)
    table = table.assign(list=ranking.lists, strength=np.mean([ranking.ranks(name) for name in measures], axis=0))
    table = table.iloc[np.lexsort((ranking.tie_order, ranking.lists))]
    table = table[table.groupby("list")["f"].transform("size") >= SHORTEST_LIST]
    if table.empty:
        raise InputError(f"No node has {SHORTEST_LIST} candidates in a pattern. Lower the minimum frequency.")
    table = table.sample(frac=1, random_state=random)
    bands = [table["list"], np.log2(table["f"].clip(1)).astype(int)]
    rank = table["strength"].groupby(bands).rank(method="first") - 1
    start = pd.Series(random.random(len(table)), table.index).groupby(bands).transform("first")
    table["turn"] = ((start + rank * _GOLDEN_RATIO) % 1).groupby(bands).rank()
    place = table.groupby("list")["turn"].rank(method="first").astype(int)
    affordable = int(np.searchsorted(np.bincount(place).cumsum(), items, side="right")) - 1
    return table[place <= max(affordable, USUAL_SAMPLE)].drop(columns=["list", "strength", "turn"])
