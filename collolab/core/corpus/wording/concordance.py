"""The places where a pair occurs, as lines in context or as example sentences."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.base.arrays import distinct_numbers, numpy, ranges, sums
from collolab.core.base.errors import InputError, Note
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.reading.blocks import SENTENCE_START
from collolab.core.corpus.search.matches import ABSENT, available, bounds, fits, matches_of, patterns_for
from collolab.core.corpus.search.nodes import lemma_first, missing_notes, readings_of
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Level, Reading, Units
from collolab.core.linguistics.patterns import Pattern

# For a corpus that does not say where its spaces were.
_CLOSES = re.compile(r"[.,:;!?…)\]}»”%]+|['’](s|re|m|ve|ll|d)|n['’]t", re.I)
_OPENS = re.compile(r"[(\[{«„¿¡$£]|(\w|qu|\w{1,3}ll)['’]", re.I)
# In tokens. A sentence over the longest is shown in part.
_IDEAL, LONGEST, _KEPT_AROUND = (7, 16), 50, 12
_LONGEST_WHOLE = 150  # in a concordance, whose reader has time. Beyond it, the full stops were probably missed
_RARE = 3
_OPENING_DASH = " –—-"
CONTEXT = 12
# Of a very frequent pair, so many sentences are enough to find good ones among.
_MOST_WEIGHED = 3000


class Segment(NamedTuple):
    text: str
    marked: bool


@dataclass(frozen=True)
class Line:
    """`left`, `match` and `right` read as the text when they are joined as they are."""

    document: str
    left: str
    segments: list[Segment]  # from the pair's first word to its last, with the pair's own words marked
    right: str
    is_whole: bool = False  # a sentence, and not cut

    @property
    def match(self) -> str:
        return "".join(segment.text for segment in self.segments)

    @property
    def text(self) -> str:
        return self.left + self.match + self.right


def read_line(index: Index, start: int, stop: int, marked: Collection[int]) -> Line:
    words, gaps = read_words(index, start, stop)
    pieces = [""]  # every second one is a marked word
    for at, (gap, word) in enumerate(zip(gaps, words, strict=True), start):
        pieces[-1] += gap
        if at in marked:
            pieces += [word, ""]
        else:
            pieces[-1] += word
    document = index.documents["name"].iloc[int(index.document_of(np.array(start)))]
    return Line(document, pieces[0], list(map(Segment, pieces[1:-1], cycle([True, False]))), pieces[-1])


def read_words(index: Index, start: int, stop: int) -> tuple[list[str], list[str]]:
    """Each token, and the space or nothing before it. A contraction such as del stands in its first token's place."""
    words = index.texts(index.column("tokens")[start:stop]).to_pylist()
    known = index.glued(np.arange(start, stop - 1))
    glued = _likely_glued(words, index.tags[start:stop] >= SENTENCE_START) if known is None else known
    gaps = ["", *("" if one else " " for one in glued)]
    multiwords = index.multiwords
    first, last = multiwords["position"].searchsorted([start, stop])
    for position, length, text in multiwords.iloc[first:last].to_numpy() if last > first else ():
        at = position - start
        if at + length <= len(words):
            parts = words[at : at + length]
            words[at : at + length] = parts if "".join(parts) == text else [text, *[""] * (length - 1)]
            gaps[at + 1 : at + length] = [""] * (length - 1)
    return words, gaps


def _likely_glued(words: list[str], opens_sentence: np.ndarray) -> list[bool]:
    """For each word but the last. Straight quotation marks open and close in turn, anew in each sentence."""
    glued, is_quoting = [], words[0] == '"'
    for at in range(1, len(words)):
        opened = words[at - 1] == "“" or (words[at - 1] == '"' and is_quoting)
        is_quoting = is_quoting and not opens_sentence[at]
        closes = _CLOSES.fullmatch(words[at]) or (words[at] == '"' and is_quoting)
        glued.append(bool(opened or _OPENS.fullmatch(words[at - 1]) or closes) and not opens_sentence[at])
        is_quoting ^= words[at] == '"'
    return glued


def awkwardness(index: Index, matches: np.ndarray) -> np.ndarray:
    """How poor an example each match's sentence is, in about the units of a word too many. Rows are ordered."""
    starts, stops = bounds(index, matches[:, 0])
    lengths = stops - starts
    seen = np.minimum(lengths, LONGEST)
    at, count = ranges(starts, seen), partial(sums, starts=np.cumsum(seen) - seen)

    def matching(positions: np.ndarray, pattern: str) -> np.ndarray:
        spellings, which = distinct_numbers(index.spellings_at(positions))
        return numpy(pc.match_substring_regex(index.texts(spellings), pattern)).take(which)

    def tagged(positions: np.ndarray, *tags: str) -> np.ndarray:
        return fits(index.tags.take(positions), tags)

    opening = np.minimum(starts + matching(starts, f"^[{_OPENING_DASH}]$"), stops - 1)
    is_rare = index.word_table["frequency"].take(index.spelling_table["word"].take(index.spellings_at(at))) < _RARE
    marks = count(matching(at, r'["«»“”„()\[\]]'))
    faults = [
        np.maximum(lengths - _IDEAL[1], 0) + 3 * np.maximum(_IDEAL[0] - lengths, 0),
        100 * (lengths > LONGEST),
        25 * ~matching(opening, r"^[\p{Lu}\p{Lo}¿¡]"),
        25 * ~matching(stops - 1, r"^[.!?…]+$"),
        10 * matching(stops - 1, r"^(…|\.\.+)$"),
        4 * marks + 15 * (marks % 2),
        4 * count(matching(at, r"^[–—;:-]+$|[/=<>|_*#@]|^\pL\pL+\p{Lu}$")),
        12 * (count(tagged(at, "VERB", "AUX")) == 0),  # a heading or a caption
        4 * tagged(opening, "CCONJ") + 2 * tagged(opening, "PRON"),  # it leans on another
        1.5 * count(is_rare | tagged(at, "PROPN", "NUM", "X", "SYM")),
        2 * (matches[:, -1] - matches[:, 0]),  # the pair's words are far apart
    ]
    return np.sum(faults, axis=0)


def extent(index: Index, first: int, last: int, longest: int = LONGEST) -> tuple[int, int, str, str]:
    """What to show of a match's sentence: its start and stop, and dots for each end at which it is cut."""
    (start,), (stop,) = bounds(index, np.array([first]))
    if stop - start <= longest:
        return int(start), int(stop), "", ""
    kept = int(max(start, first - _KEPT_AROUND)), int(min(stop, last + 1 + _KEPT_AROUND))
    return *kept, "…" if kept[0] > start else "", "…" if kept[1] < stop else ""


def sentence(index: Index, match: list[int], longest: int = LONGEST) -> Line:
    start, stop, before, after = extent(index, match[0], match[-1], longest)
    line = read_line(index, start, stop, match)
    return Line(line.document, before + without_dash(line.left), line.segments, line.right + after, not before + after)


def without_dash(text: str) -> str:
    """A dash that opens a line of dialogue means nothing out of context."""
    return text.lstrip(_OPENING_DASH)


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
    units = Units(index, query or Query())
    name, matches = occurrences(units, node, collocate, pattern, role)
    if len(matches):
        ordered, read = matches, partial(_in_context, index)
        if as_examples:
            ordered, read = best_first(index, matches), partial(sentence, index, longest=_LONGEST_WHOLE)
        return Concordance(list(map(read, ordered[offset:][:limit].tolist())), len(matches), name)
    is_one_word = any(readings_of(units, [collocate]).values())
    typed = readings_of(units, [node] if is_one_word else [node, *collocate.split()])
    notes = missing_notes(units, [word for word in typed if not typed[word]])
    return Concordance(pattern=pattern, notes=notes or [Note("rare", "The pair does not occur.")])


def occurrences(
    units: Units, node: str, collocate: str, pattern: str | None, role: str = ""
) -> tuple[str | None, np.ndarray]:
    """The name of the pattern that joins the words, and a row of ordered positions for each match."""
    readings = readings_of(units, [node, collocate, *collocate.split()])
    for one in patterns_for(units.index, [pattern] if pattern else available(units.index)):
        for turned, lemmas in _ways(units, one, readings, node.strip(), collocate.strip(), role):
            if len(matches := _matches(units, turned, lemmas)):
                return one.name, matches
    return pattern, np.zeros((0, 2), np.int64)


def best_first(index: Index, matches: np.ndarray) -> np.ndarray:
    weighed = matches[:_MOST_WEIGHED]
    order = np.argsort(awkwardness(index, weighed), kind="stable")
    return np.concatenate([weighed[order], matches[_MOST_WEIGHED:]])


def _ways(
    units: Units, pattern: Pattern, readings: dict[str, list[Reading]], node: str, collocate: str, role: str
) -> Iterator[tuple[Pattern, dict[int, int]]]:
    """Each way to fill the slots with the typed words: the pattern turned to the node, and each slot's lemma."""
    roles = {turned.node_role for reading in readings.get(node, []) for turned in pattern.around(reading.tag)}
    if role:
        roles &= {role}
    for turned in map(pattern.with_role, sorted(roles, key=lambda one: one != pattern.node_role)):
        # A word can hold a space, as in New York, so only a pattern of more than two words splits its collocate.
        typed = collocate.split() if len(turned.collocates) > 1 else [collocate]
        if len(typed) not in turned.sizes:
            continue
        slots = turned.slots_of(len(typed))
        choices = [
            _lemmas(readings.get(word, []), word, turned.slots[slot].tags)
            for slot, word in zip(slots, [node, *typed], strict=True)
        ]
        for lemmas in product(*choices):
            yield turned, dict(zip(slots, lemmas, strict=True))


def _lemmas(readings: list[Reading], word: str, tags: tuple[str, ...]) -> list[int]:
    """The word as a lemma, which is how a candidate gives it, and then its commonest other reading."""
    fitting = [reading for reading in lemma_first(readings, word) if reading.tag in tags or not tags]
    return list(dict.fromkeys(reading.lemma for reading in fitting))[:2]


def _matches(units: Units, pattern: Pattern, lemmas: dict[int, int]) -> np.ndarray:
    """A row of ordered positions for each match."""
    matches = matches_of(units, pattern, units.words_of(np.array([lemmas[pattern.node]])))
    for slot in pattern.collocates:
        kept = matches[slot] == ABSENT
        if slot in lemmas:
            kept = ~kept & (units.at(matches[slot], Level.LEMMA) == lemmas[slot])
        matches = matches.compress(kept, axis=1)
    rows = np.sort(matches[list(lemmas)], axis=0)
    return rows.T[np.lexsort(rows[::-1])]


def _in_context(index: Index, match: list[int]) -> Line:
    start, stop = index.document_starts[index.document_of(np.array(match[0])) :][:2]
    return read_line(index, max(match[0] - CONTEXT, start), min(match[-1] + 1 + CONTEXT, stop), match)
