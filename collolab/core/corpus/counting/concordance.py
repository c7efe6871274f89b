"""The places where a pair occurs, in context."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.base.notes import Note
from collolab.core.corpus.counting.lines import Line, read_line
from collolab.core.corpus.counting.matches import available, find_matches, patterns_for
from collolab.core.corpus.counting.nodes import lemma_first, missing_notes, readings_of
from collolab.core.corpus.counting.query import Query
from collolab.core.corpus.counting.sentences import awkwardness, sentence
from collolab.core.corpus.counting.units import Level, Reading, Units
from collolab.core.corpus.counting.walking import ABSENT, fits
from collolab.core.corpus.index.store import Index
from collolab.core.linguistics.patterns import Pattern

CONTEXT = 12
# Of a very frequent pair, so many sentences are enough to find good ones among.
_MOST_WEIGHED = 3000


@dataclass
class Concordance:
    lines: list[Line] = field(default_factory=list)
    total: int = 0
    pattern: str | None = None
    notes: list[Note] = field(default_factory=list)

    def table(self) -> pd.DataFrame:
        rows = [(line.document, line.left.strip(), line.match, line.right.strip()) for line in self.lines]
        return pd.DataFrame(rows, columns=["document", "left", "match", "right"], dtype="str")


def concordance(
    index: Index,
    node: str,
    collocate: str,
    pattern: str | None = None,
    limit: int | None = 20,
    offset: int = 0,
    query: Query | None = None,
    role: str = "",
    as_examples: bool = False,
) -> Concordance:
    """A pair's lines in corpus order. Without `pattern`, the first pattern that joins the two words is used.

    `query` gives the merges, the span and the subcorpus, so that `total` equals the pair's f. `role` is the
    node's, where a candidate gives it. Otherwise the pattern's usual node is tried first. `as_examples` gives whole
    sentences, the best first.
    """
    if offset < 0 or (limit or 0) < 0:
        raise InputError("The limit and the offset cannot be negative.")
    query = query or Query()
    units = Units(index, query)
    name, matches = occurrences(units, node, collocate, pattern, query, role)
    if len(matches):
        shown = (best_first(index, matches) if as_examples else matches)[offset:][:limit]
        lines = [sentence(index, match) for match in shown.tolist()] if as_examples else _lines(index, shown)
        return Concordance(lines, len(matches), name)
    readings = readings_of(units, [node, collocate, *collocate.split()])
    typed = [node.strip(), *([collocate.strip()] if readings.get(collocate.strip()) else collocate.split())]
    absent = [word for word in typed if not readings.get(word)]
    notes = missing_notes(units, absent) or [Note("rare", "The pair does not occur.")]
    return Concordance(pattern=pattern, notes=notes)


def occurrences(
    units: Units, node: str, collocate: str, pattern: str | None, query: Query, role: str = ""
) -> tuple[str | None, np.ndarray]:
    """The name of the pattern that joins the words, and a row of ordered positions for each match."""
    readings = readings_of(units, [node, collocate, *collocate.split()])
    for one in patterns_for(units.index, [pattern] if pattern else available(units.index)):
        for turned, words in _ways(units, one, readings, node.strip(), collocate.strip(), role):
            if len(matches := _matches(units, turned, query, words)):
                return one.name, matches
    return pattern, np.zeros((0, 2), np.int64)


def best_first(index: Index, matches: np.ndarray) -> np.ndarray:
    weighed = matches[:_MOST_WEIGHED]
    order = np.argsort(awkwardness(index, weighed), kind="stable")
    return np.concatenate([weighed[order], matches[_MOST_WEIGHED:]])


def _ways(
    units: Units, pattern: Pattern, readings: dict[str, list[Reading]], node: str, collocate: str, role: str
) -> Iterator[tuple[Pattern, dict[int, np.ndarray]]]:
    """Each way to fill the slots with the typed words: the pattern turned to the node, and each slot's words."""
    roles = {turned.node_role for reading in readings.get(node, []) for turned in pattern.around(reading.tag)}
    for own in sorted(roles & {role} if role else roles, key=lambda own: own != pattern.node_role):
        turned = pattern.with_role(own)
        # A word can hold a space, as in New York, so only a pattern of more than two words splits its collocate.
        typed = collocate.split() if len(turned.collocates) > 1 else [collocate]
        if len(typed) not in turned.sizes:
            continue
        slots = [turned.node, *(turned.collocates if len(typed) == len(turned.collocates) else turned.scored)]
        choices = [
            _lemmas(readings.get(word, []), word, turned.slots[slot].tags)
            for slot, word in zip(slots, [node, *typed], strict=True)
        ]
        for lemmas in product(*choices):
            yield turned, {slot: units.words_of(np.array([lemma])) for slot, lemma in zip(slots, lemmas, strict=True)}


def _lemmas(readings: list[Reading], word: str, tags: tuple[str, ...]) -> list[int]:
    """The word as a lemma, which is how a candidate gives it, and then its commonest other reading."""
    fitting = [reading for reading in lemma_first(readings, word) if reading.tag in tags or not tags]
    return list(dict.fromkeys(reading.lemma for reading in fitting))[:2]


def _matches(units: Units, pattern: Pattern, query: Query, words: dict[int, np.ndarray]) -> np.ndarray:
    """A row of ordered positions for each match."""
    index = units.index
    at = units.subcorpus.within(index.positions(words[pattern.node]))
    matches = find_matches(units, pattern, at[fits(index.column("tags").take(at), pattern.node_slot.tags)], query)
    for slot in pattern.collocates:
        own = matches[slot] == ABSENT
        if slot in words:
            own = ~own & np.isin(
                units.of(index.column("tokens").take(matches[slot], mode="clip"), Level.WORD), words[slot]
            )
        matches = [positions[own] for positions in matches]
    rows = np.sort(np.column_stack([matches[slot] for slot in words]), axis=1)
    return rows[np.lexsort(rows.T[::-1])]


def _lines(index: Index, matches: np.ndarray) -> list[Line]:
    documents = index.document_of(matches[:, 0])
    starts = np.maximum(matches[:, 0] - CONTEXT, index.document_starts[documents])
    stops = np.minimum(matches[:, -1] + 1 + CONTEXT, index.document_starts[documents + 1])
    return [read_line(index, *line) for line in zip(starts.tolist(), stops.tolist(), matches.tolist(), strict=True)]
