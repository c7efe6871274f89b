"""Every pair of one pattern, counted once with the default settings and kept in the index's folder.

A table is the Candidates table with the number of each word's lemma added, and is sorted by those, the node's first.
It can always be counted again, so an index without one is whole.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from collolab.core.base.arrays import numpy, ranges, rows_of
from collolab.core.base.files import written_whole
from collolab.core.corpus.counting.pairs import lemma_columns
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Units
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import PATTERNS, Kind, Pattern, Search, parse_pattern

# Raise this when counts or phrases change, or the `revision` of the one language. Older tables are then passed over.
_VERSION = 4
# Few ask for every node of these, so nobody should wait for them while a corpus is read.
_SELDOM_WHOLE = (Kind.ATTRIBUTE, Kind.OBLIQUE, Kind.ADVERB)


def can_hold(pattern: Pattern) -> bool:
    """A window's span varies, and its table would be as large as the rest of the index."""
    return pattern.name in PATTERNS and pattern.search is not Search.WINDOW and pattern.kind not in _SELDOM_WHOLE


def answer(units: Units, pattern: Pattern, words: np.ndarray | None) -> pa.Table | None:
    """The stored rows of these words, or of every node, if they hold all that the query asks for."""
    query = units.query
    is_usual = not query.merges and query.unit == Query.unit and query.min_freq >= Query.min_freq
    if not is_usual or units.subcorpus.chosen is not None or (table := read(units.index, pattern)) is None:
        return None
    return table if words is None else find(table, np.unique(units.lemmas_of(words))[None])[1]


def read(index: Index, pattern: Pattern) -> pa.Table | None:
    # A table has the pattern's usual node.
    if can_hold(pattern) and pattern == parse_pattern(pattern.name, index.lang):
        with suppress(OSError, pa.ArrowInvalid):
            return pa.ipc.open_file(pa.memory_map(str(_path(index, pattern)))).read_all()
    return None


def write(index: Index, pattern: Pattern, tables: Iterator[pa.Table]) -> None:
    """A part at a time, since a large corpus's bigrams take more memory than building its index."""
    first = next(tables)
    with written_whole(_path(index, pattern)) as file:
        with pa.ipc.new_file(file, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
        file.flush()
        os.fsync(file.fileno())


def _path(index: Index, pattern: Pattern) -> Path:
    # With the id, since the folder may have been given to another corpus while `index` was open.
    version = _VERSION + language(index.lang).revision
    return index.folder / f"pairs-{pattern.name}-{index.lang}-{version}-{index.id}.arrow"


def find(table: pa.Table, lemmas: np.ndarray) -> tuple[np.ndarray, pa.Table]:
    """The rows of some nodes or pairs, and which of those each is. `lemmas` has a row for each word, the node first."""
    columns = [numpy(table[name]) for name in lemma_columns(table)[: len(lemmas)]]
    starts, stops = columns[0].searchsorted(lemmas[0]), columns[0].searchsorted(lemmas[0], "right")
    # The rows are sorted, so each word narrows the stretch that the words before it have left.
    for column, wanted in zip(columns[1:], lemmas[1:], strict=True):
        for at, lemma in enumerate(wanted):
            stretch = column[starts[at] : stops[at]]
            starts[at], stops[at] = starts[at] + stretch.searchsorted(np.array([lemma, lemma + 1]))
    order = np.argsort(starts, kind="stable")
    lengths = (stops - starts)[order]
    return np.repeat(order, lengths), rows_of(table, ranges(starts[order], lengths))
