"""The two ways to count a pattern: look its nodes up, or scan the whole corpus.

Over every node a scan takes half the time, except for windows, whose shards would leave too much to add up.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from collolab.core.base import work
from collolab.core.base.arrays import distinct_numbers, numpy, rows_of, stable_order, tally
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, in_turn, part, reported
from collolab.core.corpus.counting import pair_store
from collolab.core.corpus.counting.pairs import MatchCounts, candidate_table, count_matches
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.reading.blocks import MAX_SENTENCE_TOKENS, SENTENCE_START
from collolab.core.corpus.search.matches import fits
from collolab.core.corpus.search.nodes import Tasks
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Units
from collolab.core.linguistics.patterns import WINDOW, Pattern

# With fewer tokens of the nodes than this, looking them up is quicker than a scan.
_MOST_LOOKED_UP = 3_000_000
# Nodes are counted in batches of about this many tokens, whose arrays are small and can be worked on side by side.
_BATCH_LOOKED_UP, _BATCH_SCANNED = 100_000, 1_000_000
# A pass over the shards holds about this many matches. A huge corpus holds more, so that the passes stay few.
_MATCHES_A_PASS, _MOST_PASSES = 20_000_000, 16
# Matches are found and tallied so many at a time, however common the node.
_MATCHES_AT_ONCE = 1_000_000
# More passes over the tokens hold fewer positions at a time, and take longer.
_SIFTINGS = 16
# A part of a long table has about this many rows. Several are at work at once, at some 500 bytes a row.
_PART_ROWS = 50_000

Tables = dict[Pattern, pa.Table]
Range = tuple[int, int]


class PairCounter:
    def __init__(self, index: Index, query: Query) -> None:
        self.index, self.query = index, query

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers open the index for themselves."""
        return PairCounter, (self.index, self.query)

    @cached_property
    def units(self) -> Units:
        return Units(self.index, self.query)

    def parts(self, tasks: Tasks, progress: Progress, scheduler: str | None, short: bool) -> Iterator[Tables]:
        """A window's table can outgrow memory, so it is counted in batches, which the other tables are cut to match."""
        others = tasks.copy()
        share, streams = 1.0, {}
        if WINDOW in others:
            words = self._nodes(WINDOW, others.pop(WINDOW))
            # A batch ends after the node that fills it, so it leaves room for one.
            batches = self.units.alphabetical_batches(words, self._tokens(words), self._at_once(WINDOW) * 7 // 8)
            share = len(others) / (len(others) + sum(self.query.sides))
            streams[WINDOW] = self._windows(batches, part(progress, share, 1), scheduler)
        tables = self._whole(others, part(progress, 0, share), scheduler)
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

    def _whole(self, tasks: Tasks, progress: Progress, scheduler: str | None) -> Tables:
        """Each pattern's table, by the quickest way."""
        tables, looked_up, scanned = {}, {}, []
        for pattern, words in tasks.items():
            if (stored := pair_store.answer(self.units, pattern, words)) is not None:
                tables[pattern] = stored
            elif words is not None and self._tokens(words).sum() <= _MOST_LOOKED_UP:
                looked_up[pattern] = self._nodes(pattern, words)
            else:
                scanned.append(pattern)
        share = len(looked_up) / max(len(looked_up) + len(scanned), 1)
        tables |= self._look_up(looked_up, part(progress, 0, share))
        if scanned:
            with work.workers(scheduler) as workers:
                for pattern, step in in_turn(part(progress, share, 1), scanned):
                    tables[pattern] = pa.concat_tables(self.scan(pattern, tasks[pattern], workers, step))
        return tables

    def _tokens(self, words: np.ndarray) -> np.ndarray:
        return self.index.word_table["frequency"].take(words)

    def _at_once(self, pattern: Pattern) -> int:
        """So many tokens of nodes have as many matches as are found at a time."""
        return _MATCHES_AT_ONCE if pattern.is_phrase else _MATCHES_AT_ONCE // sum(self.query.sides)

    def _nodes(self, pattern: Pattern, words: np.ndarray | None) -> np.ndarray:
        """Those of the words that the node's slot takes."""
        tags, wanted = self.index.word_table["tag"], pattern.node_slot.tags
        return np.flatnonzero(fits(tags, wanted)) if words is None else words[fits(tags[words], wanted)]

    def _table(self, pattern: Pattern, parts: list[MatchCounts]) -> pa.Table:
        return candidate_table(self.units, pattern, MatchCounts.merged(parts))

    def _look_up(self, tasks: dict[Pattern, np.ndarray], progress: Progress) -> Tables:
        positions: dict[bytes, list[np.ndarray]] = {}  # by their words, since most patterns have the same nodes
        started = {}
        with work.threads() as workers:
            for pattern, words in tasks.items():
                if (key := words.tobytes()) not in positions:
                    batches = self.units.batches(words, _BATCH_LOOKED_UP)
                    positions[key] = list(workers.executor.map(self.index.positions, batches))
                started[pattern] = workers.executor.map(partial(self._count_at, pattern), positions[key])
            tables = reported(map(pa.concat_tables, started.values()), len(tasks), progress, "Counting")
            return dict(zip(tasks, tables, strict=True))

    def _count_at(self, pattern: Pattern, at: np.ndarray) -> pa.Table:
        """The table of the nodes that have all their tokens at these ordered positions."""
        self._check_visible()
        at, size = self.units.subcorpus.within(at), self._at_once(pattern)
        count = partial(count_matches, self.units, pattern)
        if len(at) <= size:
            return self._table(pattern, [count(at)])
        # Cut where sentences start, since the windows of one sentence share their tokens.
        tags, half = self.index.tags, size // 2 + 1
        cuts = [near + np.argmax(tags[near:][: MAX_SENTENCE_TOKENS + 1] >= SENTENCE_START) for near in at[half::half]]
        # Side by side, or one very common node would keep all that follow it waiting.
        parts: list[MatchCounts] = []
        with work.threads() as workers:
            for found in workers.map(count, np.split(at, np.searchsorted(at, cuts))):
                parts.append(found)
                if sum(map(len, parts[1:])) > max(len(parts[0]) // 2, size):
                    parts = [MatchCounts.merged(parts)]
        parts = [MatchCounts.merged(parts)]  # the pieces go before the table is made
        return self._table(pattern, parts)

    def _windows(self, batches: list[np.ndarray], progress: Progress, scheduler: str | None) -> Iterator[pa.Table]:
        tokens = self._tokens(np.concatenate(batches)).sum()
        places = self._sifted(batches) if tokens > self.index.n / 2 else map(self.index.positions, batches)
        with work.workers(scheduler) if tokens > _MOST_LOOKED_UP or not self.query.nodes else work.threads() as workers:
            tables = workers.map(partial(self._count_at, WINDOW), places)
            yield from reported(tables, len(batches), progress, "Counting window")

    def _sifted(self, batches: list[np.ndarray]) -> Iterator[np.ndarray]:
        """`Index.positions` of each batch. It is no quicker, but spares mapping the index's positions."""
        batch_of = np.full(len(self.index.word_table), -1, np.int32)
        for number, words in enumerate(batches):
            batch_of[words] = number
        batch_of, at_once = batch_of.take(self.index.spelling_table["word"]), len(batches) // _SIFTINGS + 1
        for numbers in np.array_split(np.arange(len(batches)), range(at_once, len(batches), at_once)):
            is_wanted, parts = (batch_of >= numbers[0]) & (batch_of <= numbers[-1]), []
            for start, stop in pairwise(self.index.shards):
                at = start + np.flatnonzero(is_wanted.take(self.index.column("tokens")[start:stop]))
                # A token's batch stands above its position in one integer, so that one sort orders both.
                packed = np.sort(batch_of.take(self.index.spellings_at(at)).astype(np.int64) << 40 | at)
                at = (packed & (2**40 - 1)).astype(np.min_scalar_type(self.index.n))
                parts.append(np.split(at, packed.searchsorted(numbers[1:] << 40)))
            yield from map(partial(np.concatenate, dtype=np.int64), zip(*parts, strict=True))

    def scan(
        self, pattern: Pattern, words: np.ndarray | None, workers: work.Workers, progress: Progress
    ) -> Iterator[pa.Table]:
        """The table in parts. It takes a pass over the shards for each stretch of nodes that fits into memory."""
        shards, stage = list(pairwise(self.index.shards.tolist())), f"Counting {pattern.name}"
        passes = self.units.batches(self._nodes(pattern, words), max(_MATCHES_A_PASS, self.index.n // _MOST_PASSES))
        for (nodes, step), spellings in zip(in_turn(progress, passes), self._spellings(passes), strict=True):
            counted = workers.map(partial(self._count_shard, pattern, words, spellings), shards)
            by_shard = list(reported(counted, len(shards), part(step, 0, 0.5), stage))
            batches = self._spellings(self.units.batches(nodes, _BATCH_SCANNED))
            with work.threads() as local:
                tables = local.map(partial(self._add_up, pattern, by_shard), batches)
                yield from reported(tables, len(batches), part(step, 0.5, 1), stage)

    def _spellings(self, batches: list[np.ndarray]) -> list[Range]:
        """A range of spellings for each batch of ordered words, which holds those of no other batch."""
        starts = [int(self.index.word_table["first_spelling"][words[0]]) for words in batches[1:]]
        return list(pairwise([0, *starts, len(self.index.spelling_table)]))

    def _count_shard(self, pattern: Pattern, words: np.ndarray | None, spellings: Range, shard: Range) -> MatchCounts:
        self._check_visible()
        tokens = self.index.column("tokens")[slice(*shard)]
        possible = fits(self.index.tags[slice(*shard)], pattern.node_slot.tags)
        at = np.flatnonzero(possible & (tokens >= spellings[0]) & (tokens < spellings[1]))
        if words is not None:
            at = at[np.isin(self.index.spelling_table["word"].take(tokens.take(at)), words, kind="table")]
        return count_matches(self.units, pattern, self.units.subcorpus.within(shard[0] + at))

    def _add_up(self, pattern: Pattern, by_shard: list[MatchCounts], spellings: Range) -> pa.Table:
        return self._table(pattern, [counts.of_nodes(spellings) for counts in by_shard])

    def _check_visible(self) -> None:
        if not self.index.folder.is_dir():
            raise InputError(f"The cluster's workers cannot see {self.index.folder}. Keep the index on a shared disk.")
