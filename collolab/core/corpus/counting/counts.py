"""Counting the pairs of an index."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base import work
from collolab.core.base.arrays import TEXT, numpy
from collolab.core.base.errors import InputError, Note
from collolab.core.base.work import Progress, silent
from collolab.core.corpus.counting.counter import PairCounter, Tables
from collolab.core.corpus.counting.pairs import lemma_columns
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.nodes import Nodes
from collolab.core.corpus.search.query import CANDIDATE_COLUMNS, NODE_ROLE, Query
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.patterns import Kind, Pattern

_MOST_NAMED = 20


class Counted(NamedTuple):
    table: pd.DataFrame
    nodes: Nodes
    notes: list[Note]


def count_pairs(index: Index, query: Query, progress: Progress = silent, scheduler: str | None = None) -> Counted:
    """The Candidates table without measures. The cut-off applies only after the shards' counts are added up."""
    counting = Counting(index, query)
    return counting.whole(counting.parts(progress, scheduler))


def whole_pattern(index: Index, pattern: Pattern, progress: Progress = silent) -> Iterator[pa.Table]:
    """The parts of a table for `pair_store`. They are counted on this machine, as a cluster may not see the index."""
    with work.threads() as workers:
        yield from PairCounter(index, Query()).scan(pattern, None, workers, progress)


class Counting:
    """A query's nodes, and its table in parts. `notes` is complete once the last part has been taken."""

    def __init__(self, index: Index, query: Query) -> None:
        self.counter = PairCounter(index, query)
        self.index, self.query, self.units = index, query, self.counter.units
        self.nodes = nodes = Nodes(self.units)
        self.patterns, self.notes = nodes.patterns, nodes.notes
        self._reversed: list[str] = []

    def require_nodes(self) -> None:
        if self.query.nodes and not self.nodes.readings:
            raise InputError(" ".join(map(str, self.notes)) or "Type a word.")

    @property
    def suited(self) -> list[str]:
        """The names of the patterns that take some of the nodes."""
        names = {pattern.name for pattern, words in self.nodes.tasks.items() if words is None or len(words)}
        return [pattern.name for pattern in self.patterns if pattern.name in names]

    def whole(self, parts: Iterator[pd.DataFrame]) -> Counted:
        return Counted(pd.concat(parts, ignore_index=True), self.nodes, self.notes)

    def parts(
        self, progress: Progress = silent, scheduler: str | None = None, short: bool = False
    ) -> Iterator[pd.DataFrame]:
        """At least one table. Each holds all rows of its nodes, and the nodes of later ones sort later.

        Only windows come in several, unless they are to be `short`.
        """
        nodes, least = self.nodes, self.query.min_freq
        stopped, filled = nodes.stopped(), set[str]()
        for tables in self.counter.parts(nodes.tasks, progress, scheduler, short):
            frame = self._frame({pattern: self._kept(tables[pattern], stopped) for pattern in nodes.tasks})
            # Of every node, it is enough to know that there was one.
            filled.update(word_keys(frame["node"].unique() if nodes.are_typed else frame["node"].head(1)))
            yield frame
        if self._reversed:
            nodes.note(
                "order", f"Left out, as the same words are commoner the other way round: {_some(self._reversed)}."
            )
        often = f"{least} times or more" if least > 1 else "in these patterns"
        if bare := [lemma for lemma in nodes.lemmas if word_key(lemma) not in filled]:
            nodes.note("rare", f"In the corpus, but with no pair that occurs {often}: {_some(bare)}.")
        elif not filled and not nodes.are_typed:
            nodes.note("rare", f"No pair occurs {often}.")

    def _kept(self, table: pa.Table, stopped: np.ndarray) -> pa.Table:
        """The rows that pass the cut-off, which may be above a stored table's, and the stop list."""
        kept = numpy(table["f"]) >= self.query.min_freq
        for name in lemma_columns(table):
            kept &= ~np.isin(table[name], stopped)
        return table if kept.all() else table.filter(kept)

    def _frame(self, tables: Tables) -> pd.DataFrame:
        usual = {pattern.name: pattern.node for pattern in self.patterns}
        is_turned = any(pattern.node != usual[pattern.name] for pattern in tables)
        if is_turned:
            for pattern, table in tables.items():
                role = pa.scalar("" if pattern.kind is Kind.WORDS else pattern.node_role, TEXT)
                tables[pattern] = table.append_column(NODE_ROLE, pa.repeat(role, len(table)))
        table = pa.concat_tables(tables.values(), promote_options="permissive")
        frame = table.select([name for name in CANDIDATE_COLUMNS if name in table.column_names]).to_pandas()
        return self._in_one_order(frame) if is_turned else frame

    def _in_one_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """*Boat house* and *house boat* are one pair of lemmas, and a list has one row for each pair."""
        pair = ["node", "pattern", "collocate"]
        rows = table[table.duplicated(pair, keep=False)]
        rows = rows.assign(total=rows.groupby([*pair, NODE_ROLE])["f"].transform("sum"))
        rows = rows.sort_values(["total", NODE_ROLE], ascending=False)
        rarer = rows[rows[NODE_ROLE] != rows.groupby(pair)[NODE_ROLE].transform("first")]
        self._reversed += rarer.loc[rarer["node"] != rarer["collocate"], "phrase"].tolist()
        return table.drop(index=rarer.index).reset_index(drop=True)


def _some(words: list[str]) -> str:
    named = ", ".join(words[:_MOST_NAMED])
    return named if len(words) <= _MOST_NAMED else f"{named} and {len(words) - _MOST_NAMED:,} more"
