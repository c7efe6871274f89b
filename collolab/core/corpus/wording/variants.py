"""The ways in which a corpus writes its pairs: their words, and what stands around those."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, best_of_runs, group, numpy, sums
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.reading.blocks import SENTENCE_START
from collolab.core.corpus.search.matches import LEFT, Gap, fits, neighbours, pass_over, spellings_of
from collolab.core.corpus.search.units import Level, Units
from collolab.core.corpus.wording.inflecting import Inflector
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import Kind, Pattern, Search
from collolab.core.linguistics.tagsets import RELATIONS

# A mark that is a word is its spelling, or one of these.
NONE, UNCLEAR = -2, -1
_BEFORE_A_NOUN = Gap(("ADJ", "NOUN", "ADV"), 50)
_BEFORE_AN_OBJECT = Gap(("ADJ", "ADV", "DET", "NUM"), 50)
# Between a negation and its verb: не мог долго найти.
_BEFORE_A_VERB = Gap(("VERB", "AUX", "ADV"), 2)
# How far from its verb a particle is looked for, with a parse and without.
_REACH = {True: 4, False: 2}
# One for each row, or the same for all.
Weights = np.ndarray | int
# Each is found by the method of `Surroundings` that has its name.
Mark = Literal["negated", "particle", "attributive", "subject", "passive", "determiner", "object_marker", "reversed"]


def marks_of(pattern: Pattern, index: Index) -> list[Mark]:
    grammar, kind = language(index.lang), pattern.kind
    has_verb = kind in (Kind.OBJECT, Kind.SUBJECT, Kind.OBLIQUE)
    is_unparsed_object = kind is Kind.OBJECT and pattern.search is Search.PHRASE
    needed: dict[Mark, object] = {
        "negated": has_verb and grammar.negation,
        "particle": has_verb and grammar.particles,
        "attributive": is_unparsed_object and not grammar.cases,
        "subject": is_unparsed_object and grammar.intransitives and index.summary["parsed"],
        "passive": kind is Kind.OBLIQUE and not grammar.cases,
        "determiner": (has_verb or kind is Kind.ATTRIBUTE) and grammar.articles,
        "object_marker": kind is Kind.OBJECT and grammar.object_markers,
    }
    if pattern.search is Search.SEQUENCE:  # which has it all in its slots
        needed.clear()
    needed["reversed"] = not pattern.ordered
    return [mark for mark in needed if needed[mark]]


class Surroundings:
    """What stands around some matches. A verb is in the first slot, and the noun that it governs in the last."""

    def __init__(self, index: Index, words: list[np.ndarray]) -> None:
        self.index, self.language, self.tags = index, language(index.lang), index.tags
        self.words, self.verbs, self.nouns = words, words[0], words[-1]

    def mark(self, mark: Mark) -> np.ndarray:
        return getattr(self, mark)().astype(np.int32, copy=False)

    def _are(self, at: np.ndarray, forms: Iterable[str]) -> np.ndarray:
        return np.isin(self.index.spellings_at(at), self.index.spelling_table.rows(forms))

    def _have(self, at: np.ndarray, feature: str) -> np.ndarray:
        return numpy(pc.match_substring(self.index.features(self.index.spellings_at(at)), feature))

    def _follow(self, at: np.ndarray, *tags: str) -> np.ndarray:
        return neighbours(self.tags, at, LEFT, tags)

    def reversed(self) -> np.ndarray:
        return self.verbs > self.nouns

    def negated(self) -> np.ndarray:
        edges = pass_over(self.tags, self.verbs, LEFT, _BEFORE_A_VERB)
        return self._are(edges - 1, [self.language.negation]) & (self.tags.take(edges) < SENTENCE_START)

    def attributive(self) -> np.ndarray:
        """Whether each verb stands between a determiner and its noun: the following year."""
        is_possessed = self._follow(self.verbs, "PRON") & self._are(self.verbs - 1, self.language.stop_words)
        return (self._follow(self.verbs, "DET", "ADJ") | is_possessed) & (self.nouns == self.verbs + 1)

    def subject(self) -> np.ndarray:
        """Whether a parse has each noun as a subject: dijo el padre."""
        return self.index.column("relations").take(self.nouns) == RELATIONS.index("nsubj")

    def passive(self) -> np.ndarray:
        """Whether each verb is a participle, by its features or by a copula before it: is based on."""
        before = pass_over(self.tags, self.verbs, LEFT, Gap(("ADV",), 2)) - 1
        follows_copula = np.isin(self.index.spellings_at(before), spellings_of(self.index, *self.language.copulas))
        return follows_copula | self._have(self.verbs, "VerbForm=Part")

    def particle(self) -> np.ndarray:
        parsed, found = self.index.summary["parsed"], np.full(len(self.verbs), NONE)
        # Where cases free the order of words, a particle can precede its verb.
        for step in range(-_REACH[parsed] if self.language.cases else 1, _REACH[parsed] + 1):
            rows = np.flatnonzero(self._are(self.verbs + step, self.language.particles))
            verbs = self.verbs[rows]
            at = np.clip(verbs + step, 0, self.index.n - 1)
            if parsed:
                belongs = at + self.index.column("heads").take(at) == verbs
            else:
                passed = np.minimum(at, verbs)[:, None] + np.arange(1, abs(step) + 1)
                belongs = (self.tags.take(passed, mode="clip") < SENTENCE_START).all(axis=1)
            found[rows[belongs]] = self.index.spellings_at(at[belongs])
        return found

    def determiner(self) -> np.ndarray:
        """What stands before the noun and its modifiers. After Smith's or five, it is unclear whether it needs any."""
        edges = pass_over(self.tags, self.nouns, LEFT, _BEFORE_A_NOUN)
        before = edges - 1
        is_possessive = self._are(before, self.language.stop_words) | self._have(before, "Poss=Yes")
        has_one = self._follow(edges, "DET") | (self._follow(edges, "PRON") & is_possessive)
        is_bare = (before == self.words[-2]) | (self.tags.take(edges) >= SENTENCE_START)
        is_bare |= fits(self.tags.take(before), ("PRON", "AUX", "SCONJ"))
        return np.select([has_one, is_bare], [self.index.spellings_at(before), NONE], UNCLEAR)

    def object_marker(self) -> np.ndarray:
        """The preposition that an object needs, as a person does in Spanish: visitar a sus amigos."""
        edges = pass_over(self.tags, self.nouns, LEFT, _BEFORE_AN_OBJECT)
        has_one = self._follow(edges, "ADP") & self._are(edges - 1, self.language.object_marker_forms)
        return np.where(has_one, self.index.spellings_at(edges - 1), NONE)


@dataclass
class Variants:
    """A row for each way in which a pair is written. Each pair has `lengths` rows, side by side."""

    units: Units
    pattern: Pattern
    slots: list[np.ndarray]  # the spellings of the pattern's words
    marks: dict[Mark, np.ndarray]
    counts: np.ndarray
    lengths: np.ndarray

    def __post_init__(self) -> None:
        self.inflector = inflector = Inflector(self.units.index)
        self.language, self.written, self.grammar = inflector.language, inflector.written, inflector.grammar
        self.generates = inflector.morphology.generates
        self.first, *self.between, self.last = self.slots
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.f = sums(self.counts, self.starts)

    def word(self, mark: Mark) -> np.ndarray:
        """The spelling of a mark that is a word, in each row."""
        return self.marks.get(mark, np.full(len(self.counts), NONE, np.int32))

    def has(self, mark: Mark) -> np.ndarray:
        """Whether a mark that is true or false holds, in each row."""
        return self.word(mark) > 0

    def by_row(self, by_pair: np.ndarray) -> np.ndarray:
        return np.repeat(by_pair, self.lengths)

    def total(self, rows: Weights) -> np.ndarray:
        """How often each pair is written as in the marked rows."""
        return sums(self.counts * rows, self.starts)

    def share(self, rows: np.ndarray) -> np.ndarray:
        return self.total(rows) / self.f

    def best(self, preference: Weights = 0) -> np.ndarray:
        """Each pair's commonest row among those with the highest preference."""
        return best_of_runs(self.counts + preference * np.int64(self.counts.max() + 1), self.starts)

    def commonest(self, columns: list[np.ndarray], weights: Weights = 1) -> np.ndarray:
        """For each pair, a row with the commonest values in these columns, whatever the others hold."""
        order, starts = group([self.by_row(np.arange(len(self.starts))), *columns])
        totals = sums((self.counts * weights).take(order), starts)
        return order[starts[best_of_runs(totals, np.searchsorted(starts, self.starts))]]

    def forms(self, spellings: np.ndarray) -> np.ndarray:
        return self.units.of(np.maximum(spellings, 0), Level.FORM)

    def like(self, rows: np.ndarray, column: np.ndarray) -> np.ndarray:
        """The rows that have the same form in this column as their pair's chosen row."""
        forms = self.forms(column)
        return forms == self.by_row(forms[rows])

    def in_order(self, rows: np.ndarray, made: dict[int, pa.Array]) -> pa.Array:
        """These rows as they are written, except for the words that were made for some of the slots."""
        words = [made.get(slot) or self.written(column[rows]) for slot, column in enumerate(self.slots)]
        if self.pattern.ordered:
            return spaced(*words)
        return pc.if_else(self.has("reversed")[rows], spaced(*words[::-1]), spaced(*words))

    def reworded(self, phrases: pa.Array, chosen: np.ndarray, word: Callable[["Variants"], pa.Array]) -> pa.Array:
        """The phrases, with what `word` makes of the variants of the chosen pairs in their places."""
        if not chosen.any():
            return phrases
        rows = np.flatnonzero(self.by_row(chosen))
        slots, marks = [column[rows] for column in self.slots], {mark: self.marks[mark][rows] for mark in self.marks}
        variants = replace(self, slots=slots, marks=marks, counts=self.counts[rows], lengths=self.lengths[chosen])
        return pc.replace_with_mask(phrases, chosen, word(variants))


def spaced(*words: pa.Array) -> pa.Array:
    """Words with spaces between them. A null is a word that is not there."""
    if len(words) == 1:
        return words[0]
    return pc.binary_join_element_wise(*words, pa.scalar(" ", TEXT), null_handling="skip")
