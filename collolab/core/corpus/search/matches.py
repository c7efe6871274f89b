"""Finding a pattern around the tokens of its node: by walking along the tags, in the parse, or in a window."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from collolab.core.base.arrays import changes, group, ranges
from collolab.core.base.errors import InputError
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.reading.blocks import SENTENCE_START, TAG_BITS
from collolab.core.corpus.search.units import Level, Units
from collolab.core.corpus.taggers import advice
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import PATTERNS, Kind, Pattern, Search, parse_pattern
from collolab.core.linguistics.tagsets import CODE, RELATIONS

# The position, and the spelling, of an optional word that is not there.
ABSENT = -1
LEFT, RIGHT = -1, 1
_ENDLESS = 2**31
# All that an index of release 0.1.0 holds.
_FIRST_RELATIONS = RELATIONS[:4]
# Positions further apart than this, on average, are looked up sentence by sentence.
_SPARSE = 100


def fits(tags: np.ndarray, wanted: tuple[str, ...]) -> np.ndarray:
    """Which bytes of the tags column have one of the wanted tags. None at all stands for any but punctuation."""
    if len(wanted) > 1:
        return _table(wanted).take(tags)
    return (tags & TAG_BITS) == CODE[wanted[0]] if wanted else (tags & TAG_BITS) != CODE["PUNCT"]


@cache
def _table(wanted: tuple[str, ...]) -> np.ndarray:
    return np.isin(np.arange(256) & TAG_BITS, [CODE[tag] for tag in wanted])


class Gap(NamedTuple):
    """As many tokens with these tags as there are, up to `most`."""

    tags: tuple[str, ...]
    most: int


class Unless(NamedTuple):
    """No token with one of these tags stands here, at the match's edge."""

    tags: tuple[str, ...]


# A number stands for the word in that slot.
Shape = list[int | Gap | Unless]
_MODIFIERS = Gap(("DET", "PRON", "ADJ", "NUM"), 3)
_NOUN_CHAIN = Gap(("NOUN",), _ENDLESS)
# Between an object and the verb that follows it: eine Frage nicht zu stellen.
_PARTICLES = Gap(("PART", "ADV"), 2)


def shapes(pattern: Pattern, lang: str) -> Iterator[Shape]:
    """Each way in which the pattern can stand in a text, from left to right, and longer ones first."""
    if pattern.search is Search.PHRASE:
        for side in pattern.sides:
            yield _phrase(len(pattern.slots), side == "before", language(lang).noun_chains)
        return
    choices = ((True, False) if slot.optional else (True,) for slot in pattern.slots)
    for side, present in product(pattern.sides, product(*choices)):
        shape: Shape = [slot for slot, there in enumerate(present) if there]
        if side == "after":
            shape.reverse()
        if side == "after" and pattern.kind is Kind.ADVERB:
            # In "seems very good", the adverb is not the verb's.
            shape.append(Unless(("ADJ", "ADV")))
        yield shape


def _phrase(size: int, head_first: bool, noun_chains: bool) -> Shape:
    """A head, a preposition if there are three slots, and a noun after its modifiers."""
    head, *preposition, noun = range(size)
    if not head_first:
        # A noun with a preposition is no object.
        start = preposition[0] if preposition else Unless(("ADP",))
        return [start, _MODIFIERS, noun, _PARTICLES, head]
    if noun_chains:
        return [head, *preposition, _MODIFIERS, _NOUN_CHAIN, noun, Unless(("NOUN",))]
    return [head, *preposition, _MODIFIERS, noun]


def walk(tags: np.ndarray, pattern: Pattern, at: np.ndarray, index: Index) -> list[np.ndarray]:
    """For each slot, its position in every match whose node is at one of these positions.

    `index` gives the language, and a pattern's literal words. Without those, the tags can be any text's.
    """
    found = [_along(tags, pattern, at, index, shape) for shape in shapes(pattern, index.lang)]
    if len(found) == 1:
        return found[0]
    words = [np.concatenate(column) for column in zip(*found, strict=True)]
    required = [column for column, slot in zip(words, pattern.slots, strict=True) if not slot.optional]
    if len(required) == len(words):
        return words
    # "The old man" matches DET? ADJ NOUN with its determiner and without. Only the first, longer match counts.
    order, starts = group(required)
    return [column.take(order.take(starts)) for column in words]


def neighbours(tags: np.ndarray, at: np.ndarray, direction: int, wanted: tuple[str, ...]) -> np.ndarray:
    """Whether the token beside each position is in the same sentence, and has a wanted tag."""
    beside = tags.take(at + direction)
    later = beside if direction == RIGHT else tags.take(at)
    return fits(beside, wanted) & (later < SENTENCE_START)


def pass_over(tags: np.ndarray, at: np.ndarray, direction: int, gap: Gap) -> np.ndarray:
    """From each position, the last token of the gap beside it, or the position itself if there is no such gap."""
    edges, going = at.copy(), np.arange(len(at))
    for _ in range(gap.most):
        going = going.compress(neighbours(tags, edges.take(going), direction, gap.tags))
        if not len(going):
            break
        edges[going] += direction
    return edges


def bounds(index: Index, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the sentence of each position starts and stops."""
    starts = index.column("sentences")
    following = np.searchsorted(starts, at, "right")
    return starts.take(following - 1), starts.take(following)


def spellings_of(index: Index, *keys: str) -> np.ndarray:
    """The spellings that have one of these keys as their form or their lemma."""
    return np.union1d(index.spelling_table.rows(keys), index.spellings_of(index.word_table.rows(keys)))


def _along(tags: np.ndarray, pattern: Pattern, at: np.ndarray, index: Index, shape: Shape) -> list[np.ndarray]:
    """Step outwards from the node, keeping the matches that are still possible and the edge that each has reached."""
    words, start = {pattern.node: at}, shape.index(pattern.node)
    for direction, steps in ((LEFT, shape[:start][::-1]), (RIGHT, shape[start + 1 :])):
        edge = words[pattern.node]
        for step in steps:
            if isinstance(step, Gap):
                passed = pass_over(tags, edge, direction, step)
                # Going right, a chain has passed its last noun too, which the next step needs.
                edge = np.maximum(passed - 1, edge) if step == _NOUN_CHAIN and direction == RIGHT else passed
                continue
            if isinstance(step, Unless):
                kept = ~neighbours(tags, edge, direction, step.tags)
            else:
                kept = neighbours(tags, edge, direction, pattern.slots[step].tags)
                edge = words[step] = edge + direction
                if literal := pattern.slots[step].word:
                    kept &= np.isin(index.spellings_at(edge), spellings_of(index, literal))
            rows = np.flatnonzero(kept)
            words, edge = {slot: positions.take(rows) for slot, positions in words.items()}, edge.take(rows)
    absent = np.full(len(edge), ABSENT)
    return [words.get(slot, absent) for slot in range(len(pattern.slots))]


def find_matches(units: Units, pattern: Pattern, at: np.ndarray) -> list[np.ndarray]:
    """For each slot, its position in every match, or ABSENT.

    The node is at one of the ordered positions `at`, which all fit its slot.
    """
    if pattern.search is Search.WINDOW:
        places, found, _ = in_windows(units, at)
        return [places.take(found), at.take(found % max(len(at), 1))]
    if pattern.search is Search.RELATION:
        return _in_parse(units.index, pattern, at)
    return walk(units.index.tags, pattern, at, units.index)


def matches_of(units: Units, pattern: Pattern, words: np.ndarray, most: int | None = None) -> np.ndarray:
    """`find_matches` for the first tokens of some words as the node, with a row for each slot."""
    at = units.positions(words)[:most]
    return np.array(find_matches(units, pattern, at[fits(units.index.tags.take(at), pattern.node_slot.tags)]))


def _lack(index: Index, pattern: Pattern) -> str | None:
    """What the corpus lacks for this pattern."""
    if pattern.search is Search.RELATION:
        if not index.summary["parsed"]:
            return "dependency relations, which this corpus lacks"
        if pattern.name not in index.summary.get("relations", _FIRST_RELATIONS):
            return "a relation that was not kept when this corpus was read. Add the corpus again"
    if pattern.needs_tags and not index.summary["tagged"]:
        return "part-of-speech tags, which this corpus lacks"
    for slot in pattern.slots:
        if slot.word and not len(spellings_of(index, slot.word)):
            return f"the word '{slot.word}', which this corpus lacks"
    return None


def available(index: Index) -> list[str]:
    """The names of the patterns that a corpus has the annotation for."""
    return [name for name, pattern in PATTERNS.items() if not _lack(index, pattern)]


def patterns_for(index: Index, names: Iterable[str]) -> list[Pattern]:
    patterns = list(dict.fromkeys(parse_pattern(name, index.lang) for name in names))
    for pattern in patterns:
        if lack := _lack(index, pattern):
            raise InputError(f"The pattern {pattern.name} needs {lack}. {_instead(index, pattern)}")
    return patterns


def _instead(index: Index, pattern: Pattern) -> str:
    """What the corpus allows, and how it would get a parse."""
    text = f"It allows {', '.join(available(index))}."
    if pattern.stand_ins and index.summary["tagged"]:
        text = f"The pattern {parse_pattern(pattern.stand_ins[0]).name_and_label} comes nearest without."
    if index.summary["tagger"] and not index.summary["parsed"] and (how := advice(index.lang)):
        return f"{text} {how}"
    return text


def _in_parse(index: Index, pattern: Pattern, at: np.ndarray) -> list[np.ndarray]:
    """For each slot, its position in every match whose node is at one of these ordered positions."""
    tags, labels = index.tags, (pattern.name, *pattern.synonyms)
    if pattern.node == pattern.dependent:
        dependents = at[_labelled(index.column("relations").take(at), labels)]
    else:
        dependents = _dependents(index, at, labels)
    words = {pattern.dependent: dependents, pattern.head: _heads(index, dependents)}
    (other,) = pattern.scored
    kept = (words[pattern.head] != dependents) & fits(tags.take(words[other]), pattern.slots[other].tags)
    first, last = (words[slot][kept] for slot in sorted(words))
    if len(pattern.slots) == 2:
        return [first, last]
    markers = _case_markers(index, last)
    # A possessive 's is no preposition, and "because" alone is not "because of".
    whole = fits(tags.take(markers), ("ADP",)) & ~fits(tags.take(markers + 1), ("ADP",))
    usable = (markers == ABSENT) | whole
    return [first[usable], markers[usable], last[usable]]


def _labelled(relations: np.ndarray, labels: tuple[str, ...]) -> np.ndarray:
    return np.logical_or.reduce([relations == RELATIONS.index(label) for label in labels])


def _heads(index: Index, at: np.ndarray) -> np.ndarray:
    return at + index.column("heads").take(at)


def _dependents(index: Index, heads: np.ndarray, labels: tuple[str, ...]) -> np.ndarray:
    """The tokens with these labels whose heads are at these ordered positions. The index has no links downwards."""
    if not len(heads):
        return heads
    relations = index.column("relations")
    if heads[-1] - heads[0] > _SPARSE * len(heads):
        starts, stops = bounds(index, heads)
        near = ranges(starts, (stops - starts) * changes(starts))
        found = near[_labelled(relations.take(near), labels)]
    else:
        (start, _), (_, stop) = bounds(index, heads[[0, -1]])
        found = start + np.flatnonzero(_labelled(relations[start:stop], labels))
    above = _heads(index, found)
    return found[heads.take(np.searchsorted(heads, above), mode="clip") == above]


def _case_markers(index: Index, nouns: np.ndarray) -> np.ndarray:
    """The position of each noun's last `case` dependent: in "out of time", that of "of"."""
    markers, found = np.full(len(nouns), ABSENT), _dependents(index, nouns, ("case",))
    heads = _heads(index, found)
    np.maximum.at(markers, np.searchsorted(nouns, heads[heads != found]), found[heads != found])
    return markers


def in_windows(units: Units, at: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Evert's surface co-occurrence: a token counts once for a node, however many of its windows cover it.

    The windows are a grid of positions, with a column for each of `at` and a row for each step from it. With the grid
    come the numbers of its cells that hold collocates, and each window's size.
    """
    left, right = units.query.sides
    steps = np.arange(-left, right + 1, dtype=np.int8)[:, None]
    places = at + steps
    tags = units.index.tags.take(places, mode="wrap")
    inside = tags < SENTENCE_START
    lefts, rights = _leading(inside[left:0:-1]), _leading(inside[left + 1 :])
    # Shorten windows so that none holds its own node, or a token of that node's previous window.
    order, firsts = group([units.at(at, Level(units.query.unit))])
    gaps = np.diff(at.take(order)) - 1
    gaps[firsts[1:] - 1] = _ENDLESS
    close = np.flatnonzero(gaps < left + right)
    earlier, later, gaps = order[close], order[close + 1], gaps[close]
    rights[earlier] = np.minimum(rights[earlier], gaps)
    lefts[later] = np.minimum(lefts[later], gaps - rights[earlier])
    found = np.flatnonzero((steps >= -lefts) & (steps <= rights) & (steps != 0) & fits(tags, ()))
    return places, found, lefts + rights


def _leading(rows: np.ndarray) -> np.ndarray:
    """For each column, how many rows from the top are true."""
    return sum(accumulate(rows, np.logical_and), np.zeros(rows.shape[1], np.int8))
