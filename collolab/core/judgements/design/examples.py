"""Example sentences for a questionnaire's items.

No corpus holds a distractor, so it borrows the sentence of a real phrase that shares one of its words.
"""

from collections.abc import Iterator
from dataclasses import replace
from heapq import merge
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from collolab.core.base.work import Progress, silent
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import LEFT, RIGHT, matches_of, neighbours
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Units
from collolab.core.corpus.wording.concordance import (
    awkwardness,
    best_first,
    bounds,
    extent,
    occurrences,
    read_line,
    read_words,
    sentence,
    without_dash,
)
from collolab.core.corpus.wording.inflecting import Inflector, WordForm
from collolab.core.judgements.controls.evidence import PatternUse, node_patterns
from collolab.core.linguistics.keys import locate, shared_start, word_key, word_spans, words_of
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.patterns import BIGRAM, PATTERNS, Kind, Pattern

_MOST_TOKENS, _WIDEST, _MOST_LENDERS = 2000, 5, 100
# The commonest short words are irregular.
_SHORTEST_STEM = 3
_CONSIDERED = 8
# A sentence that words the phrase as the item does is worth this much awkwardness.
_SAME_WORDING = 6


class Example(NamedTuple):
    text: str
    start: int  # of its sentence
    awkwardness: float


class _Borrower:
    """Sentences of a distractor's node or collocate, with its other words swapped in."""

    def __init__(self, units: Units, pattern: Pattern, phrase: str, lemmas: list[str], places: list[int]) -> None:
        """The phrase has the `lemmas`, of which the node is the first, as its words at `places`."""
        self.units, self.index, self.inflector = units, units.index, Inflector(units.index)
        self.pattern, self.phrase = pattern, phrase
        # These three are by slot.
        slots = pattern.slots_of(len(lemmas) - 1)
        self.lemmas = dict(zip(slots, lemmas, strict=True))
        self.places = dict(zip(slots, places, strict=True))
        self.forms = {slot: words_of(phrase)[at] for slot, at in self.places.items()}

    def keeping(self, kept: int) -> Iterator[Example]:
        """The sentences in which the word of this slot stays."""
        words = self._matches(kept)
        ordered = np.sort(words[list(self.lemmas)].T)
        costs = awkwardness(self.index, ordered)
        for row in np.argsort(costs, kind="stable").tolist():
            match = {slot: int(words[slot][row]) for slot in self.lemmas}
            if swaps := self._after_verb(match, kept) or self._word_for_word(match, kept):
                yield swapped(self.index, swaps, ordered[row, 0], ordered[row, -1], costs[row])

    def _matches(self, kept: int) -> np.ndarray:
        """Those that have the distractor's words in its order, and close together."""
        nodes = self.index.word_table.rows([word_key(self.lemmas[kept])])
        words = matches_of(self.units, replace(self.pattern, node=kept), nodes, _MOST_TOKENS)
        in_order = words[sorted(self.places, key=self.places.__getitem__)]
        usable = (np.diff(in_order, axis=0) > 0).all(axis=0) & (in_order[0] >= 0)
        usable &= in_order[-1] - in_order[0] <= _WIDEST
        for slot in set(self.pattern.collocates) - set(self.lemmas):
            usable &= words[slot] < 0
        return words[:, usable]

    def _word(self, at: int) -> WordForm:
        return self.inflector.words(self.index.column("tokens")[[at]])[0]

    def _after_verb(self, match: dict[int, int], kept: int) -> dict[int, str] | None:
        """A verb governs alike in all its forms, so all that follows it in the phrase can take its object's place."""
        verb, noun = match[self.pattern.head], match[self.pattern.dependent]
        if self.pattern.kind not in (Kind.OBJECT, Kind.OBLIQUE) or kept != self.pattern.head or noun < verb:
            return None
        # An adjective after the old noun would no longer agree.
        if neighbours(self.index.tags, np.array([noun]), RIGHT, ("ADJ", "NOUN"))[0]:
            return None
        governed = self.phrase[word_spans(self.phrase)[self.places[kept]][1] :].split()
        nearby = [word_key(self._word(at).form) for at in range(max(verb - 3, 0), verb)]
        governed = [word for word in governed if word not in self.inflector.language.particles or word not in nearby]
        return dict.fromkeys(range(verb + 1, noun), "") | {noun: " ".join(governed)}

    def _word_for_word(self, match: dict[int, int], kept: int) -> dict[int, str] | None:
        old = {slot: self._word(at) for slot, at in match.items()}
        others = [slot for slot in match if slot != kept]
        is_same_form = word_key(old[kept].form) == word_key(self.forms[kept])
        if is_same_form and all(self._is_alike(old[slot], slot) for slot in others):
            return {match[slot]: self.forms[slot] for slot in others}
        return self._inflected(match, old, kept)

    def _is_alike(self, old: WordForm, slot: int) -> bool:
        """Whether the distractor's word is in the same form as the one that it would replace."""
        form, lemma = word_key(self.forms[slot]), word_key(self.lemmas[slot])
        old_form, old_lemma = word_key(old.form), word_key(old.lemma)
        if self.pattern.slots[slot].link:
            return form == old_form
        # Another noun may have another gender, which the words around it show.
        if self.inflector.language.agreement and form[-1] != old_form[-1]:
            return False
        return form[shared_start(form, lemma) :][-1:] == old_form[shared_start(old_form, old_lemma) :][-1:]

    def _inflected(self, match: dict[int, int], old: dict[int, WordForm], kept: int) -> dict[int, str] | None:
        """The distractor's adjective or verb, in the form that the sentence asks for."""
        pattern, morphology = self.pattern, self.inflector.morphology
        if len(match) != 2 or pattern.kind not in (Kind.MODIFIER, Kind.OBJECT):
            return None
        (slot,) = set(match) - {kept}
        lemma, made = self.lemmas[slot], None
        if pattern.kind is Kind.MODIFIER and kept == pattern.head:
            made = self._adjective(slot, old[slot], old[kept])
        elif pattern.kind is Kind.OBJECT and kept == pattern.dependent and old[kept].form == self.forms[kept]:
            made = (
                morphology.conjugate_like(lemma, old[slot].form) if morphology.generates else _like(lemma, old[slot], 2)
            )
        return {match[slot]: made} if made else None

    def _adjective(self, slot: int, old: WordForm, noun: WordForm) -> str | None:
        if not self.inflector.language.agreement:
            return self.forms[slot]
        if not self.inflector.morphology.generates:
            return _like(self.lemmas[slot], old, 1)
        found = self.inflector.grammar(np.array([old.spelling, noun.spelling]))
        shared = int(found.adjective[0] & found.noun[1] & cells.ANY)
        # The accusative of an adjective depends on whether its noun is alive, which cells do not tell.
        wanted = shared & ~cells.ACCUSATIVE or shared & cells.cells(("Acc",), ("Sing",), ("Fem",))
        return self.inflector.morphology.inflect(self.forms[slot], self.lemmas[slot], "ADJ", wanted) if wanted else None


def _like(lemma: str, model: WordForm, ending: int) -> str | None:
    """The lemma inflected as a regular word that ends in the same letters is: pasar to pasó, so lijar to lijó."""
    form, regular = model.form.lower(), model.lemma.lower()
    stem = len(regular) - ending
    if lemma[-ending:] != regular[-ending:] or shared_start(form, regular) < max(stem, _SHORTEST_STEM):
        return None
    return lemma[:-ending] + form[stem:]


def swapped(index: Index, swaps: dict[int, str], first: int, last: int, cost: float) -> Example:
    """The sentence of a match, with other words or none at some of its positions."""
    start, stop, before, after = extent(index, first, last)
    words, gaps = read_words(index, start, stop)
    for position, new in swaps.items():
        at = position - start
        opens = not any(map(str.isalpha, "".join(words[:at])))
        words[at] = new[:1].upper() + new[1:] if opens and not before else new
        gaps[at] = (gaps[at] if position == first else " ") if new else ""
    text = without_dash("".join(gap + word for gap, word in zip(gaps, words, strict=True)))
    # The article before the new word may change with it, and may be the sentence's first word.
    respelt = language(index.lang).respelt(text[0].lower() + text[1:])
    return Example(before + text[0] + respelt[1:] + after, int(bounds(index, np.array([first]))[0][0]), cost)


def in_place_of(units: Units, lenders: pd.DataFrame, phrase: str) -> Iterator[Example]:
    """The last resort: sentences that hold another pair just as it is worded, with the whole phrase swapped in."""
    index, agreement = units.index, language(units.index.lang).agreement
    # The same ending is a sign of the same gender and number, which the rest of the sentence may show.
    lenders = lenders.assign(is_unlike=lenders["phrase"].str[-1] != phrase[-1])
    for lender in lenders.sort_values("is_unlike", kind="stable").head(_MOST_LENDERS).to_dict("records"):
        matches = occurrences(units, lender["node"], lender["collocate"], lender["pattern"])[1]
        may_differ = agreement and lender["is_unlike"]
        for first, *_, last in best_first(index, matches)[:_MOST_LENDERS].tolist():
            is_modified = may_differ and neighbours(index.tags, np.array([first]), LEFT, ("DET", "ADJ"))[0]
            if not is_modified and word_key(read_line(index, first, last + 1, ()).left) == word_key(lender["phrase"]):
                yield swapped(index, dict.fromkeys(range(first + 1, last + 1), "") | {first: phrase}, first, last, 0)


def find_examples(
    items: pd.DataFrame, candidates: pd.DataFrame, index: Index, query: Query | None = None, progress: Progress = silent
) -> list[str]:
    """A sentence for each item, or "" where none fits. A distractor never shares one, which would give it away."""
    units, examples = Units(index, query or Query()), [""] * len(items)
    patterns = node_patterns(items, candidates, index.lang)
    used: set[int] = set()
    rows: list[tuple[int, Any]] = sorted(enumerate(items.itertuples()), key=lambda row: row[1].role == "distractor")
    for done, (place, item) in enumerate(rows):
        progress(done / len(rows), "Finding example sentences")
        if item.role == "distractor":
            offers = _borrowed(units, patterns[place], item, candidates)
            example = next((offer for offer in offers if offer.start not in used), None)
        else:
            offers = _attested(units, item)
            example = min(offers, key=lambda offer: offer.awkwardness + 20 * (offer.start in used), default=None)
        if example:
            used.add(example.start)
            examples[place] = example.text
    return examples


def _borrowed(units: Units, pattern: Pattern, item: Any, candidates: pd.DataFrame) -> Iterator[Example]:
    """The sentences that a distractor could borrow, the best first."""
    # Words from a window, or of another tool's pattern, are set side by side.
    if not pattern.is_phrase or not (pattern.needs_tags or pattern.name in PATTERNS):
        pattern = BIGRAM
    lemmas = [item.node, *item.collocate.split()]
    places = locate(lemmas, words_of(item.phrase))
    if places and len(pattern.slots_of(len(lemmas) - 1)) == len(lemmas):
        borrower = _Borrower(units, pattern, item.phrase, lemmas, places)
        kept = dict.fromkeys([pattern.node, pattern.scored[-1]])
        yield from merge(*map(borrower.keeping, kept), key=lambda example: example.awkwardness)
    lenders = PatternUse(pattern, candidates, units.index, pd.Series([word_key(item.node)])).pairs
    yield from in_place_of(units, lenders, item.phrase)


def _attested(units: Units, item: Any) -> Iterator[Example]:
    index = units.index
    matches = occurrences(units, item.node, item.collocate, item.pattern)[1]
    best = best_first(index, matches)[:_CONSIDERED]
    for match, start, cost in zip(best, bounds(index, best[:, 0])[0], awkwardness(index, best), strict=True):
        line = sentence(index, match.tolist())
        is_same = word_key(line.match) == word_key(item.phrase)
        yield Example(line.text, int(start), cost - _SAME_WORDING * is_same)
