"""From the tokens of some nodes to their distinct matches, and from those to the rows of the Candidates table."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from collolab.core.base.arrays import TEXT, group, ranges, sums, tally
from collolab.core.corpus.search.matches import ABSENT, find_matches, in_windows
from collolab.core.corpus.search.units import Level, Units
from collolab.core.corpus.wording.phrases import phrases
from collolab.core.corpus.wording.variants import Surroundings, Variants, marks_of, spaced
from collolab.core.linguistics.patterns import Pattern


@dataclass
class MatchCounts:
    """Distinct matches, sorted: the node's spelling, those of the other slots, and then the pattern's marks."""

    columns: list[np.ndarray]
    counts: np.ndarray
    windows: "MatchCounts | None" = None  # each spelling of a node, and the number of tokens in its windows

    def __len__(self) -> int:
        return len(self.counts)

    def of_nodes(self, spellings: tuple[int, int]) -> "MatchCounts":
        """The rows whose node is in this range of spellings."""
        rows = slice(*np.searchsorted(self.columns[0], np.array(spellings, np.int32)))
        return MatchCounts([column[rows] for column in self.columns], self.counts[rows])

    @classmethod
    def merged(cls, parts: list["MatchCounts"]) -> "MatchCounts":
        if len(parts) == 1:
            return parts[0]
        columns = list(map(np.concatenate, zip(*(part.columns for part in parts), strict=True)))
        merged = cls(*tally(columns, np.concatenate([part.counts for part in parts])))
        if windows := [part.windows for part in parts if part.windows is not None]:
            merged.windows = cls.merged(windows)
        return merged


def count_matches(units: Units, pattern: Pattern, at: np.ndarray) -> MatchCounts:
    """The matches whose node is at one of these ordered positions."""
    if not pattern.is_phrase:
        places, found, sizes = in_windows(units, at)
        nodes, follows = units.index.spellings_at(at), found >= units.query.sides[0] * len(at)
        columns = [
            np.tile(nodes, len(places)).take(found),
            units.index.spellings_at(places.take(found)),
            follows.view(np.int8),
        ]
        del places, found  # they take more memory than the tally
        return MatchCounts(*tally(columns), MatchCounts(*tally([nodes], sizes)))
    words = find_matches(units, pattern, at)
    columns = [units.index.spellings_at(positions) for positions in words]
    for slot, spellings, positions in zip(pattern.slots, columns, words, strict=True):
        if slot.optional:
            spellings[positions == ABSENT] = ABSENT
    columns.insert(0, columns.pop(pattern.node))
    around = Surroundings(units.index, words)
    return MatchCounts(*tally(columns + list(map(around.mark, marks_of(pattern, units.index)))))


def candidate_table(units: Units, pattern: Pattern, matches: MatchCounts) -> pa.Table:
    """The table with its `lemma_columns`. `matches` holds every match of its nodes."""
    # A slot counts words where it has one class, and otherwise lemmas.
    named = [Level.WORD if slot.tag else Level.LEMMA for slot in pattern.slots]
    counted = [Level.FORM] * len(named) if units.query.unit == "form" else named
    variants = _frequent(units, pattern, matches, counted)
    firsts = [column.take(variants.starts) for column in variants.slots]
    size, n = len(variants.starts), units.subcorpus.n

    f_node, df_node = _frequencies(units, pattern, variants, pattern.node, counted)
    # Each has a row for each word of the collocate.
    f_words, df_words = np.stack([_frequencies(units, pattern, variants, slot, counted) for slot in pattern.scored], 1)
    table = {
        "node": units.names(firsts[pattern.node], named[pattern.node]),
        "pattern": pa.repeat(pa.scalar(pattern.name, TEXT), size),
        "collocate": spaced(*(units.names(firsts[slot], named[slot]) for slot in pattern.collocates)),
        "phrase": phrases(variants),
        "f": variants.f,
        "f_node": f_node,
        "f_collocate": f_words.min(axis=0),
        "n": np.full(size, n),
        "df_node": df_node,
        # Up to the largest whole number that every table format keeps exactly.
        "df_collocate": np.minimum(df_words.prod(axis=0, dtype=float), 2**53 - 1).astype(np.int64),
    }
    if matches.windows is not None:
        level = counted[pattern.node]
        (nodes,), sizes = tally([units.of(matches.windows.columns[0], level)], matches.windows.counts)
        table["expected"] = sizes[np.searchsorted(nodes, units.of(firsts[pattern.node], level))] * (f_words[0] / n)
    elif len(f_words) > 1:
        table["expected"] = f_node * (f_words / n).prod(axis=0)
    for number, slot in enumerate(pattern.named):
        table[f"lemma_{number}"] = _items(units, pattern, slot, firsts[slot], Level.LEMMA)
    return pa.table(table)


def lemma_columns(table: pa.Table) -> list[str]:
    """The columns with the number of each word's lemma, or ABSENT, the node's first."""
    return [name for name in table.column_names if name.startswith("lemma_")]


def _items(units: Units, pattern: Pattern, slot: int, spellings: np.ndarray, level: Level) -> np.ndarray:
    items = units.of(spellings, level)
    return np.where(spellings == ABSENT, ABSENT, items) if pattern.slots[slot].optional else items


def _frequent(units: Units, pattern: Pattern, matches: MatchCounts, levels: list[Level]) -> Variants:
    """The variants of the pairs that pass the cut-off."""
    columns, size = matches.columns[1:], len(pattern.slots)
    columns.insert(pattern.node, matches.columns[0])
    order, starts = group([_items(units, pattern, slot, columns[slot], levels[slot]) for slot in pattern.named])
    kept = np.flatnonzero(sums(matches.counts.take(order), starts) >= units.query.min_freq)
    lengths = np.diff(starts, append=len(order))[kept]
    rows = order.take(ranges(starts[kept], lengths))
    columns = [column.take(rows) for column in columns]
    marks = dict(zip(marks_of(pattern, units.index), columns[size:], strict=True))
    return Variants(units, pattern, columns[:size], marks, matches.counts.take(rows), lengths)


def _frequencies(units: Units, pattern: Pattern, variants: Variants, slot: int, levels: list[Level]) -> np.ndarray:
    """The tokens and the documents of each pair's word in a slot."""
    spellings, level = variants.slots[slot], levels[slot]
    found = units.frequencies(units.of(spellings.take(variants.starts), level), level)
    if level is not Level.LEMMA or not pattern.slots[slot].tags:
        return found
    # The slot takes several classes. Where a pair shows only one, that word's counts are used, and not the lemma's.
    words = units.of(spellings, Level.WORD)
    lowest = np.minimum.reduceat(words, variants.starts)
    has_one_class = lowest == np.maximum.reduceat(words, variants.starts)
    return np.where(has_one_class, units.frequencies(lowest, Level.WORD), found)
