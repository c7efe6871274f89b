"""Counting the pairs of an index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.corpus import parallel
from collolab.core.corpus.arrays import group, join, ranges, tally
from collolab.core.corpus.index import Index
from collolab.core.corpus.lexicon import Level, Lexicon
from collolab.core.corpus.patterns import Dependency, Pattern, fits, patterns_for
from collolab.core.corpus.phrases import phrases
from collolab.core.corpus.query import Query
from collolab.core.corpus.wording import Pairs, Tally
from collolab.core.errors import InputError
from collolab.core.progress import Progress, silent

__all__ = ["Counted", "Query", "count_pairs"]

# With fewer tokens of the nodes than this, looking them up is quicker than a pass over the shards.
_MOST_LOOKED_UP = 3_000_000
_LEAST_MERGE = 8_000_000


@dataclass
class Counted:
    table: pd.DataFrame
    nodes: list[str] = field(default_factory=list)  # the lemmas that were asked for and found
    resolved: dict[str, str] = field(default_factory=dict)  # a typed word that is no lemma, and its lemma
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Found(NamedTuple):
    matches: Tally
    windows: Tally | None  # each spelling of a node, and the tokens in its windows


def count_pairs(index: Index, query: Query, progress: Progress = silent, scheduler: str | None = None) -> Counted:
    """The Candidates table without measures. The cut-off applies only after the shards' counts are added up."""
    patterns, lexicon = patterns_for(index, query.patterns), Lexicon(index, query)
    tags = {pattern.node_tag for pattern in patterns}
    nodes = lexicon.resolve(query.nodes, {tag for tag in tags if tag is not None}, any_tag=None in tags)
    words = np.array(nodes.words, np.int64) if nodes.lemmas or nodes.missing else None
    stopped = lexicon.stopped(query.stop_words) if query.stop_words else None
    if stopped is not None and words is not None:
        stopped[words] = False

    def table_of(pattern: Pattern, found: Found) -> pd.DataFrame:
        return _table(lexicon, pattern, query, found, stopped)

    tables = []
    if words is not None and index.word_table["frequency"][words].sum() <= _MOST_LOOKED_UP:
        at = lexicon.subcorpus.within(index.positions(words))
        with parallel.threads() as workers:
            for table in workers.map(lambda pattern: table_of(pattern, _find(lexicon, pattern, query, at)), patterns):
                tables.append(table)
                progress(len(tables) / len(patterns), "Counting")
    else:
        for number, pattern in enumerate(patterns):
            step = partial(_report, progress, number, len(patterns), pattern)
            tables.append(table_of(pattern, _scan(lexicon, pattern, query, words, step, scheduler)))
    notes = [f"Read {typed} as a form of {lemma}." for typed, lemma in nodes.resolved.items()]
    if nodes.missing:
        where = "subcorpus" if query.subcorpus else "corpus"
        notes.append(f"Not found in the {where}: {', '.join(nodes.missing)}.")
    table = pd.concat(tables, ignore_index=True)
    return Counted(table, nodes.lemmas, nodes.resolved, nodes.missing, notes + lexicon.notes)


def _report(progress: Progress, number: int, total: int, pattern: Pattern, share: float) -> None:
    progress((number + 0.9 * share) / total, f"Counting {pattern.name}")


def _find(lexicon: Lexicon, pattern: Pattern, query: Query, at: np.ndarray, checked: bool = False) -> Found:
    tokens = lexicon.index.column("tokens")
    at = at if checked else at[fits(lexicon.index.column("tags").take(at), pattern.node_tag)]
    matches = pattern.find(lexicon, at, query)
    columns = [tokens.take(positions) for positions in matches.words]
    if matches.wording is not None:
        columns.append(matches.wording.astype(np.int32))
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
    at = np.flatnonzero(fits(index.column("tags")[start:stop], pattern.node_tag))
    at += start
    if words is not None:
        at = at[np.isin(index.spelling_table["word"].take(index.column("tokens").take(at)), words, kind="table")]
    return _find(lexicon, pattern, query, lexicon.subcorpus.within(at), checked=True)


def _scan(
    lexicon: Lexicon,
    pattern: Pattern,
    query: Query,
    words: np.ndarray | None,
    progress: Callable[[float], None],
    scheduler: str | None,
) -> Found:
    bounds = lexicon.index.shards.tolist()
    matches: list[Tally] = []
    windows = []
    with parallel.workers(scheduler) as workers:
        count = partial(count_shard, lexicon.index if workers.remote else lexicon, pattern, query, words)
        for number, found in enumerate(workers.map(count, pairwise(bounds)), 1):
            progress(number / len(bounds))
            matches.append(found.matches)
            windows += [found.windows] if found.windows else []
            if sum(len(part.counts) for part in matches[1:]) > max(len(matches[0].counts), _LEAST_MERGE):
                matches = [Tally.merged(matches)]
    return Found(Tally.merged(matches), Tally.merged(windows) if windows else None)


def _table(lexicon: Lexicon, pattern: Pattern, query: Query, found: Found, stopped: np.ndarray | None) -> pd.DataFrame:
    (columns, counts), named = found.matches, pattern.levels()
    levels = [Level.FORM] * len(named) if query.unit == "form" else named
    slots = [pattern.node % len(named), *pattern.collocates]
    order, starts = group([lexicon.of(columns[slot], levels[slot]) for slot in slots])
    lengths, f = np.diff(starts, append=len(order)), np.add.reduceat(counts.take(order), starts)
    kept = f >= query.min_freq
    if stopped is not None:
        for slot in slots:
            kept &= ~stopped[lexicon.of(columns[slot].take(order.take(starts)), Level.WORD)]
    rows, lengths = order.take(ranges(starts[kept], lengths[kept])), lengths[kept]
    pairs = Pairs([column.take(rows) for column in columns], counts.take(rows), np.cumsum(lengths) - lengths)
    firsts = [column.take(pairs.starts) for column in pairs.columns]

    names = [lexicon.names(firsts[slot], named[slot]) for slot in slots]
    (f_node, df_node), *others = [
        lexicon.frequencies(lexicon.of(firsts[slot], levels[slot]), levels[slot]) for slot in slots
    ]
    if isinstance(pattern, Dependency) and query.unit == "lemma":
        others = [_as_words(lexicon, pairs, *others[0])]
    table = {
        "node": _text(names[0]),
        "pattern": _text(pa.repeat(pa.scalar(pattern.name, pa.large_string()), len(f_node))),
        "collocate": _text(join(*names[1:], between=" ")),
        "phrase": _text(phrases(lexicon, pattern, pairs, found.matches, as_written=query.unit == "form")),
        "f": f[kept],
        "f_node": f_node,
        "f_collocate": np.min([tokens for tokens, _ in others], axis=0),
        "n": np.full(len(f_node), lexicon.subcorpus.n),
        "df_node": df_node,
        "df_collocate": _product(documents for _, documents in others),
    }
    shares = [tokens / lexicon.subcorpus.n for tokens, _ in others]
    if found.windows:
        (spellings,), sizes = found.windows
        (nodes,), sizes = tally([lexicon.of(spellings, levels[slots[0]])], sizes)
        table["expected"] = sizes[np.searchsorted(nodes, lexicon.of(firsts[slots[0]], levels[slots[0]]))] * shares[0]
    elif len(others) > 1:
        table["expected"] = f_node * np.prod(shares, axis=0)
    return pd.DataFrame(table, copy=False)


def _as_words(
    lexicon: Lexicon, pairs: Pairs, tokens: np.ndarray, documents: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A relation does not fix its collocate's tag. Where a pair shows one tag only, that word's counts are used."""
    words = lexicon.of(pairs.columns[0], Level.WORD)
    lowest = np.minimum.reduceat(words, pairs.starts)
    single = lowest == np.maximum.reduceat(words, pairs.starts)
    own_tokens, own_documents = lexicon.frequencies(lowest, Level.WORD)
    return np.where(single, own_tokens, tokens), np.where(single, own_documents, documents)


def _product(columns: Iterable[np.ndarray]) -> np.ndarray:
    """In whole numbers, up to the largest that every table format keeps exactly."""
    return np.minimum(np.prod(list(columns), axis=0, dtype=float), 2**53 - 1).astype(np.int64)


def _text(strings: pa.Array) -> pd.api.extensions.ExtensionArray:
    return pd.array(strings, "str")
