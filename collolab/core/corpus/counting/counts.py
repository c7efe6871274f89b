"""Counting the pairs of an index."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base import work
from collolab.core.base.arrays import TEXT, distinct_numbers, numpy, rows_of, stable_order, tally
from collolab.core.base.errors import InputError, Note
from collolab.core.base.work import Progress, part, silent
from collolab.core.corpus.counting.counter import PairCounter, Tasks
from collolab.core.corpus.counting.pairs import lemma_columns
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import patterns_for
from collolab.core.corpus.search.nodes import CLASS_NAMES, Nodes, is_usual, lemma_first, pinned, readings_of, words_of
from collolab.core.corpus.search.query import CANDIDATE_COLUMNS, NODE_ROLE, Query
from collolab.core.corpus.search.units import Reading
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.patterns import NODE_CLASSES, WINDOW, Kind, Pattern

# A part of a long table has about this many rows. Several are at work at once, at some 500 bytes a row.
_PART_ROWS = 50_000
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
        self.patterns = patterns_for(index, query.patterns)
        if query.node_class and not index.summary["tagged"]:
            raise InputError("This corpus has no parts of speech to choose nodes by.", setting="node_class")
        self.is_typed = any(word.strip() for word in query.nodes)
        self.nodes = Nodes(self.units, self.patterns)
        self.notes = [*self.nodes.notes, *self.units.notes]
        self.tasks = self._typed_tasks() if self.is_typed else self._every_node()
        self._reversed: list[str] = []

    def require_nodes(self) -> None:
        if self.query.nodes and not self.nodes.readings:
            raise InputError(" ".join(map(str, self.notes)) or "Type a word.")

    def _typed_tasks(self) -> Tasks:
        readings: dict[Pattern, list[Reading]] = {}
        for pattern in self.patterns:
            around = cache(pattern.around)
            # A pattern without nodes still gives the table its columns.
            readings[pattern] = []
            for reading in self.nodes.readings:
                for turned in around(reading.tag):
                    readings.setdefault(turned, []).append(reading)
        return {pattern: words_of(self.units, readings[pattern]) for pattern in readings}

    def _every_node(self) -> Tasks:
        if not self.query.node_class:
            return dict.fromkeys(self.patterns)
        tag = NODE_CLASSES[self.query.node_class]
        tasks: Tasks = {}
        for pattern in self.patterns:
            if turned := pattern.around(tag):
                tasks[turned[0]] = None if pattern.node_slot.tags else self.units.words_mostly(tag)
            else:
                self.notes.append(
                    Note("class", f"The pattern {pattern.name} has no {self.query.node_class} as a node.")
                )
        if not tasks:
            raise InputError(f"None of these patterns has any {self.query.node_class} as a node.", setting="pattern")
        return tasks

    @property
    def suited(self) -> list[str]:
        """The names of the patterns that take some of the nodes."""
        return list(dict.fromkeys(one.name for one, words in self.tasks.items() if words is None or len(words)))

    def whole(self, parts: Iterator[pd.DataFrame]) -> Counted:
        return Counted(pd.concat(parts, ignore_index=True), self.nodes, self.notes)

    def parts(
        self, progress: Progress = silent, scheduler: str | None = None, short: bool = False
    ) -> Iterator[pd.DataFrame]:
        """At least one table. Each holds all rows of its nodes, and the nodes of later ones sort later.

        Only windows come in several, unless they are to be `short`.
        """
        stopped, filled = self._stopped(), set[str]()
        for tables in self._counted(progress, scheduler, short):
            frame = self._frame({pattern: self._kept(table, stopped) for pattern, table in tables.items()})
            # Of every node, it is enough to know that there was one.
            filled.update(word_keys(frame["node"].unique() if self.is_typed else frame["node"].head(1)))
            yield frame
        if self._reversed:
            text = f"Left out, as the same words are commoner the other way round: {_some(self._reversed)}."
            self.notes.append(Note("order", text))
        often = f"{self.query.min_freq} times or more" if self.query.min_freq > 1 else "in these patterns"
        if bare := [lemma for lemma in self.nodes.lemmas if word_key(lemma) not in filled]:
            self.notes.append(Note("rare", f"In the corpus, but with no pair that occurs {often}: {_some(bare)}."))
        elif not filled and not self.is_typed:
            self.notes.append(Note("rare", f"No pair occurs {often}."))

    def _counted(self, progress: Progress, scheduler: str | None, short: bool) -> Iterator[dict[Pattern, pa.Table]]:
        """A window's table can outgrow memory, so it is counted in batches, which the other tables are cut to match."""
        others = self.tasks.copy()
        share, streams = 1.0, {}
        if WINDOW in others:
            batches = self.counter.batches(WINDOW, others.pop(WINDOW))
            share = len(others) / (len(others) + sum(self.query.sides))
            streams[WINDOW] = self.counter.in_batches(WINDOW, batches, part(progress, share, 1), scheduler)
        tables = self.counter.count(others, part(progress, 0, share), scheduler)
        if not streams:
            if not short or sum(map(len, tables.values())) <= _PART_ROWS:
                yield tables
                return
            (nodes,), rows = tally([np.concatenate([numpy(table["lemma_0"]) for table in tables.values()])])
            batches = self.units.alphabetical_batches(nodes, rows, _PART_ROWS)
        streams |= {pattern: self._split(table, batches) for pattern, table in tables.items()}
        waiting, size = [], 0
        for number, batch in enumerate(zip(*streams.values(), strict=True), 1):
            waiting.append(batch)
            size += sum(map(len, batch))
            if size >= _PART_ROWS * 3 / 4 or number == len(batches):
                yield dict(zip(streams, map(pa.concat_tables, zip(*waiting, strict=True)), strict=True))
                waiting, size = [], 0

    def _split(self, table: pa.Table, batches: list[np.ndarray]) -> Iterator[pa.Table]:
        """The rows of each batch of nodes. They are told by key, since the batches may be another pattern's."""
        nodes, which = distinct_numbers(numpy(table["lemma_0"]))
        firsts = self.units.lemmas_of(np.array([words[0] for words in batches[1:]], np.int64))
        numbers = np.searchsorted(numpy(self.units.keys(firsts)), numpy(self.units.keys(nodes)), "right").take(which)
        ends = np.cumsum(np.bincount(numbers, minlength=len(batches)))
        return (rows_of(table, rows) for rows in np.split(stable_order([numbers]), ends[:-1]))

    def _stopped(self) -> np.ndarray:
        """The words of the stop list's lemmas, unless they are nodes."""
        meant = []
        for word, readings in readings_of(self.units, self.query.stop_words).items():
            # A stop list holds lemmas, so "left" spares "leave", unless that lemma is only a tagger's slip.
            usual = [reading for reading in readings if is_usual(reading, readings[0])]
            meant += [*lemma_first(readings, word)[:1], *lemma_first(usual, word)[:1]]
        return np.setdiff1d(words_of(self.units, meant), words_of(self.units, self.nodes.readings))

    def _kept(self, table: pa.Table, stopped: np.ndarray) -> pa.Table:
        """The rows that pass the cut-off, which may be above a stored table's, and the stop list."""
        kept = numpy(table["f"]) >= self.query.min_freq
        for name in lemma_columns(table):
            kept &= ~np.isin(table[name], stopped)
        return table if kept.all() else table.filter(kept)

    def _frame(self, tables: dict[Pattern, pa.Table]) -> pd.DataFrame:
        usual = {pattern.name: pattern.node for pattern in self.patterns}
        is_turned = any(pattern.node != usual[pattern.name] for pattern in self.tasks)
        if is_turned:
            for pattern, table in tables.items():
                role = pa.scalar("" if pattern.kind is Kind.WORDS else pattern.node_role, TEXT)
                tables[pattern] = table.append_column(NODE_ROLE, pa.repeat(role, len(table)))
        table = pa.concat_tables(map(tables.get, self.tasks), promote_options="permissive")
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


def only_nodes(index: Index, query: Query, lemmas: Collection[str]) -> Query:
    """The query for some of its nodes, which keep their classes whatever documents are then left out."""
    counting, keys = Counting(index, query), set(word_keys(lemmas))
    readings = [reading for reading in counting.nodes.readings if word_key(reading.name) in keys]
    if not counting.is_typed:
        tags = {tag for pattern in counting.tasks for tag in pattern.node_slot.tags}
        for lemma, found in readings_of(counting.units, lemmas).items():
            readings += lemma_first(sorted(found, key=lambda reading: reading.tag not in tags), lemma)[:1]
    return replace(query, nodes=list(map(pinned, readings)))


def all_nodes(index: Index, query: Query) -> tuple[Query, set[str]]:
    """The query for every node of the class that most of its nodes have, and its nodes of other classes."""
    counting = Counting(index, query)
    readings = counting.nodes.readings
    tags = [reading.tag for reading in readings if reading.tag in NODE_CLASSES.values()]
    if not tags or not all(pattern.needs_tags for pattern in counting.patterns):
        return replace(query, nodes=()), set()
    usual = mode(tags)
    others = {reading.name for reading in readings if reading.tag != usual}
    return replace(query, nodes=(), node_class=CLASS_NAMES[usual]), others
