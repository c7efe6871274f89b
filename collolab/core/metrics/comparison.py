"""A study's lists of candidates, ranked by each measure."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd

from collolab.core.association.measures import label
from collolab.core.association.places import Places
from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import measure_names, rank_combinations
from collolab.core.base import work
from collolab.core.base.errors import InputError
from collolab.core.linguistics.keys import word_keys
from collolab.core.metrics.references import GOLD, LIST, Reference, rows_in

ALL = "(all)"
_BATCHES = 30


@dataclass(eq=False)
class Comparison:
    """A study's lists, one for each node and pattern, or a single one if pooled."""

    table: pd.DataFrame  # the candidates, of which it keeps those in the lists
    references: dict[str, Reference]
    nodes: list[str]
    measures: list[str]
    depth: int  # of the top lists, where 0 leaves them uncut
    pooled: bool = False
    rated_only: bool = False  # whether unrated candidates are taken out of every list
    pattern: str = ""

    def __post_init__(self) -> None:
        self.patterns = [self.pattern] if self.pattern else sorted(self.table["pattern"].unique()) or [""]
        self.nodes_by_key = dict(zip(word_keys(self.nodes), self.nodes, strict=True))
        self.nodes = [self.nodes_by_key[key] for key in sorted(self.nodes_by_key)]
        self.lists = pd.MultiIndex.from_product([self.nodes, self.patterns], names=LIST).to_frame(False)
        self.n_lists = 1 if self.pooled else len(self.lists)
        lists = self.lists_for(self.table)
        self.table, self.list_of = self.table[lists >= 0].reset_index(drop=True), lists[lists >= 0]
        self.ranking = Ranking(self.table, self.pooled)
        self.measures = measure_names(self.table, self.measures)
        self.labels = list(map(label, self.measures))
        self.kept = self._kept()
        self.sizes = np.bincount(self.list_of[self.kept], minlength=self.n_lists)
        self._whole: dict[str, Places] = {}

    @property
    def k(self) -> int:
        """How many places count."""
        return self.depth or len(self.table) or 1

    @property
    def simulated(self) -> bool:
        return any(reference.simulated for reference in self.references.values())

    @cached_property
    def n_nodes(self) -> int:
        """Those that have candidates."""
        return self.table["node"][self.kept].nunique()

    def lists_for(self, table: pd.DataFrame) -> np.ndarray:
        """The list that each row belongs to, or -1 outside the study."""
        lists = rows_in(self.lists, table, LIST)
        return np.minimum(lists, 0) if self.pooled else lists

    def whole(self, measure: str) -> Places:
        """The uncut lists."""
        if measure not in self._whole:
            places = self.ranking.places(measure)
            places = replace(places, lists=self.list_of.take(places.rows))
            self._whole[measure] = places if self.kept.all() else places.where(self.kept.take(places.rows))
        return self._whole[measure]

    def positions(self, measure: str) -> np.ndarray:
        """Each candidate's place in its list, which tied ones share, and 0 if it is left out."""
        places, found = self.whole(measure), np.zeros(len(self.table), "int64")
        found[places.rows] = places.positions()
        return found

    def tops(self, depth: int) -> Places:
        """All measures' lists, one measure after another."""
        with work.threads() as workers:
            tops = list(workers.map(lambda name: self.whole(name).top(depth), self.measures))
        return Places.joined(tops, self.n_lists)

    @cached_property
    def top_lists(self) -> Places:
        return self.tops(self.k)

    @cached_property
    def other_depths(self) -> list["Comparison"]:
        """The same rankings, cut higher and lower."""
        others = []
        for depth in sorted({ceil(0.3 * self.depth), 2 * self.depth} - {self.depth}):
            other = copy(self)
            other.depth = depth
            other.top_lists = self.tops(depth)
            others.append(other)
        return others

    @cached_property
    def higher_minimums(self) -> list["Comparison"]:
        """Of the candidates with twice and thrice the least frequency, among which ranks are combined afresh."""
        if "n" not in self.table:
            return []
        table = self.table.drop(columns=rank_combinations(self.table))
        frequent = [table[table["f"] >= times * table["f"].min()] for times in (2, 3)]
        return [replace(self, table=rows) for rows in frequent if len(rows)]

    def batches_of(self, table: pd.DataFrame) -> np.ndarray:
        """The batch of each row's node. A pooled list is resampled by leaving out one batch after another."""
        return np.append(self._batches["batch"], -1)[rows_in(self._batches, table, ["node"])]

    @cached_property
    def batch(self) -> np.ndarray:
        return self.batches_of(self.table)

    @cached_property
    def _batches(self) -> pd.DataFrame:
        """Dealt in order of size and then of rank, so that batches are alike and spelling has no say."""
        rows = self.table[["node"]].assign(rank=self.ranking.ranks(self.measures[0]))[self.kept]
        nodes = rows.groupby("node")["rank"].agg(["size", "sum"]).sort_values(["size", "sum"]).reset_index()
        return nodes.assign(batch=nodes.index % _BATCHES)

    def _kept(self) -> np.ndarray:
        if not self.rated_only:
            return np.ones(len(self.table), bool)
        if GOLD not in self.references:
            raise InputError("Keeping only the rated candidates needs a gold standard.")
        return self.references[GOLD].rows_of(self.table) >= 0
