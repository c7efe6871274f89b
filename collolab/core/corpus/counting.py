"""Counting the pairs of an index."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.corpus import parallel
from collolab.core.corpus.arrays import tally
from collolab.core.corpus.index import Index
from collolab.core.corpus.lexicon import Lexicon
from collolab.core.corpus.pairs import candidate_table
from collolab.core.corpus.patterns import Pattern, fits, patterns_for
from collolab.core.corpus.query import Query
from collolab.core.corpus.wording import Tally
from collolab.core.errors import InputError
from collolab.core.progress import Progress, silent

__all__ = ["Counted", "Query", "count_pairs"]

# With fewer tokens of the nodes than this, looking them up is quicker than a pass over the shards.
_MOST_LOOKED_UP = 3_000_000
# Nodes are counted in batches of about this many tokens, whose arrays are small and can be worked on side by side.
_BATCH_LOOKED_UP, _BATCH_SCANNED = 100_000, 1_500_000
# A pass over the shards holds at most about this many matches. More take several passes.
_MATCHES_A_PASS = 160_000_000


@dataclass
class Counted:
    table: pd.DataFrame
    nodes: list[str] = field(default_factory=list)  # the lemmas that were asked for and found
    resolved: dict[str, str] = field(default_factory=dict)  # a typed word that is no lemma, and its lemma
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Found(NamedTuple):
    matches: Tally  # by the node's spelling first
    windows: Tally | None  # each spelling of a node, and the tokens in its windows

    def of_nodes(self, first: int, stop: int) -> "Found":
        return Found(self.matches.between(first, stop), self.windows and self.windows.between(first, stop))

    @classmethod
    def merged(cls, parts: list["Found"]) -> "Found":
        windows = [part.windows for part in parts if part.windows]
        return cls(Tally.merged([part.matches for part in parts]), Tally.merged(windows) if windows else None)


def count_pairs(index: Index, query: Query, progress: Progress = silent, scheduler: str | None = None) -> Counted:
    """The Candidates table without measures. The cut-off applies only after the shards' counts are added up."""
    patterns, lexicon = patterns_for(index, query.patterns), Lexicon(index, query)
    tags = {pattern.node_tag for pattern in patterns}
    nodes = lexicon.resolve(query.nodes, {tag for tag in tags if tag is not None}, any_tag=None in tags)
    words = np.unique(np.array(nodes.words, np.int64)) if nodes.lemmas or nodes.missing else None
    stopped = lexicon.stopped(query.stop_words) if query.stop_words else None
    if stopped is not None and words is not None:
        stopped[words] = False

    counter = _Counter(lexicon, query, stopped)
    if words is not None and index.word_table["frequency"][words].sum() <= _MOST_LOOKED_UP:
        tables = counter.look_up(patterns, words, progress)
    else:
        tables = []
        for number, pattern in enumerate(patterns):
            for share, done in counter.scan(pattern, words, scheduler):
                progress((number + share) / len(patterns), f"Counting {pattern.name}")
                tables += done
    notes = [f"Read {typed} as a form of {lemma}." for typed, lemma in nodes.resolved.items()]
    if nodes.missing:
        notes.append(f"Not found in the {'sub' * bool(query.subcorpus)}corpus: {', '.join(nodes.missing)}.")
    table = pa.concat_tables(tables, promote_options="default").to_pandas()
    return Counted(table, nodes.lemmas, nodes.resolved, nodes.missing, notes + lexicon.notes)


@dataclass
class _Counter:
    lexicon: Lexicon
    query: Query
    stopped: np.ndarray | None

    def _table(self, pattern: Pattern, parts: list[Found]) -> pa.Table:
        return candidate_table(self.lexicon, pattern, self.query, *Found.merged(parts), self.stopped)

    def look_up(self, patterns: list[Pattern], words: np.ndarray, progress: Progress) -> list[pa.Table]:
        lexicon, tags = self.lexicon, self.lexicon.index.column("tags")

        def count(pattern: Pattern, at: np.ndarray) -> pa.Table:
            return self._table(
                pattern, [_find(lexicon, pattern, self.query, at[fits(tags.take(at), pattern.node_tag)])]
            )

        tables = []
        with parallel.threads() as workers:
            batches = lexicon.batches(words, _BATCH_LOOKED_UP)
            places = [lexicon.subcorpus.within(at) for at in workers.executor.map(lexicon.index.positions, batches)]
            # The longest work starts first.
            order = sorted(patterns, key=lambda pattern: -pattern.matches_a_token(self.query))
            started = {pattern: [workers.executor.submit(count, pattern, at) for at in places] for pattern in order}
            for future in (future for pattern in patterns for future in started[pattern]):
                tables.append(future.result())
                progress(len(tables) / len(patterns) / len(places), "Counting")
        return tables

    def scan(
        self, pattern: Pattern, words: np.ndarray | None, scheduler: str | None
    ) -> Iterator[tuple[float, list[pa.Table]]]:
        """Go through the shards. Gives the share done, and any tables that are ready."""
        lexicon, index = self.lexicon, self.lexicon.index
        nodes = np.flatnonzero(fits(index.word_table["tag"], pattern.node_tag)) if words is None else words
        passes = lexicon.batches(nodes, _MATCHES_A_PASS // pattern.matches_a_token(self.query))
        bounds = list(pairwise(index.shards.tolist()))
        with parallel.workers(scheduler) as workers, parallel.threads() as local:
            for number, own in enumerate(passes):
                wanted = None if words is None and len(passes) == 1 else own
                count = partial(count_shard, index if workers.remote else lexicon, pattern, self.query, wanted)
                parts = []
                for found in workers.map(count, bounds):
                    parts.append(found)
                    yield (number + 0.5 * len(parts) / len(bounds)) / len(passes), []
                batches = lexicon.batches(own, _BATCH_SCANNED // pattern.matches_a_token(self.query))
                cuts = [0, *(index.word_table["first_spelling"][batch[0]] for batch in batches[1:]), 2**31 - 1]
                split = ([part.of_nodes(*between) for part in parts] for between in pairwise(cuts))
                for done, table in enumerate(local.map(partial(self._table, pattern), split), 1):
                    yield (number + 0.5 + 0.5 * done / len(batches)) / len(passes), [table]


def _find(lexicon: Lexicon, pattern: Pattern, query: Query, at: np.ndarray) -> Found:
    tokens, matches = lexicon.index.column("tokens"), pattern.find(lexicon, at, query)
    columns = [tokens.take(matches.words[slot]) for slot in pattern.slots]
    if matches.wording is not None:
        columns.append(matches.wording)
    if matches.covered is None:
        return Found(Tally(*tally(columns)), None)
    nodes, sizes = matches.covered
    return Found(Tally(*tally(columns)), Tally(*tally([tokens.take(nodes)], sizes)))


def count_shard(
    source: Lexicon | Index, pattern: Pattern, query: Query, words: np.ndarray | None, bounds: tuple[int, int]
) -> Found:
    """Count in one shard. This runs on a worker, which on a cluster opens the index for itself."""
    if isinstance(source, Index) and not source.folder.is_dir():
        raise InputError(f"The cluster's workers cannot see {source.folder}. Keep the index on a shared disk.")
    lexicon = source if isinstance(source, Lexicon) else Lexicon(source, query)
    index, (start, stop) = lexicon.index, bounds
    at = start + np.flatnonzero(pattern.may_be_node(index.column("tags")[start:stop]))
    if words is not None:
        at = at[np.isin(index.spelling_table["word"].take(index.column("tokens").take(at)), words, kind="table")]
    return _find(lexicon, pattern, query, lexicon.subcorpus.within(at))
