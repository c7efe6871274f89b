"""The grammar of an index's spellings, and their other forms: from the language's generator, or from the corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, distinct, distinct_numbers, numpy, sums
from collolab.core.corpus.index.store import Index
from collolab.core.linguistics.keys import shared_start
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.morphology.cells import ANY, NOMINATIVE, PLURAL, SINGULAR, can_be
from collolab.core.linguistics.tagsets import COARSE, CODE

# How adjectives inflect is learned from so many of the commonest, by the last letters of their lemmas.
_MODELS, _ENDING = 3000, 2
_LONGEST_ENDING = 4
# Fewer capitals than this, or more small letters, and a word may owe them to sentences' starts and to headings.
_LEAST_CAPITALS, _MOST_SMALL = 3, 0.1
# Which spellings of an open index have been looked up, and their grammar. Only the part in use takes memory.
_LOOKED_UP: WeakKeyDictionary[Index, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


class Grammar(NamedTuple):
    """`cells.Readings`, as columns."""

    noun: np.ndarray
    adjective: np.ndarray
    verb: np.ndarray


class WordForm(NamedTuple):
    form: str
    lemma: str
    spelling: int


class Inflector:
    def __init__(self, index: Index) -> None:
        self.index, self.language = index, language(index.lang)
        self.morphology = self.language.grammar
        self._spellings, self._words = index.spelling_table, index.word_table

    def _of_word(self, column: str, spellings: np.ndarray) -> pa.Array:
        return self._words.text(column).take(self._spellings["word"].take(spellings))

    def grammar(self, spellings: np.ndarray) -> Grammar:
        if self.index not in _LOOKED_UP:
            _LOOKED_UP[self.index] = np.zeros(len(self._spellings), bool), np.zeros((len(self._spellings), 3), np.int64)
        known, found = _LOOKED_UP[self.index]
        new, _ = distinct_numbers(spellings[~known.take(spellings)])
        forms, features = self._spellings.text("key").take(new).tolist(), self.index.features(new).tolist()
        tags = [COARSE[tag] for tag in self._of_word("tag", new).tolist()]
        readings = chain.from_iterable(map(self.morphology.readings, forms, tags, features))
        found[new] = np.fromiter(readings, np.int64).reshape(-1, 3)
        known[new] = True  # only now, since other threads read these too
        return Grammar(*found.take(spellings, axis=0).T)

    def is_lemma(self, spellings: np.ndarray) -> np.ndarray:
        """Whether each form is its word's dictionary form."""
        return self._spellings["is_lemma"].take(spellings).view(bool)

    def written(self, spellings: np.ndarray) -> pa.Array:
        """Forms as they stand inside a sentence, also where the match itself began one or was a heading.

        A word that is absent, whose number is negative, gets null.
        """
        if (spellings < 0).all():
            return pa.nulls(len(spellings), TEXT)
        present, which = distinct_numbers(np.maximum(spellings, 0))
        texts, usual = self.index.texts(present), self.index.texts(self._spellings["usual"].take(present))
        has_capitals = ~numpy(pc.utf8_is_lower(usual))
        has_capitals[has_capitals] = self._keeps_capitals(self._spellings["word"].take(present[has_capitals]))
        return pc.if_else(has_capitals, usual, pc.utf8_lower(texts)).take(pa.array(which, mask=spellings < 0))

    def _keeps_capitals(self, words: np.ndarray) -> np.ndarray:
        """Some taggers write every lemma in small letters, so a word's tag and its tokens count too: Korean, DNA."""
        named = [CODE["PROPN"], CODE["X"]]
        if self.language.capitalised_nouns:
            named.append(CODE["NOUN"])
        spellings, total = self.index.spellings_of(words), self._words["frequency"][words]
        starts = np.flatnonzero(np.isin(spellings, self._words["first_spelling"][words]))
        in_small_letters = numpy(pc.utf8_is_lower(self.index.texts(spellings)))
        small = sums(self._spellings["frequency"][spellings] * in_small_letters, starts)
        nearly_always = (total >= _LEAST_CAPITALS) & (small <= _MOST_SMALL * total)
        in_its_lemma = ~numpy(pc.utf8_is_lower(self._words.text("lemma").take(words)))
        return in_its_lemma | nearly_always | np.isin(self._words["tag"][words], named)

    def words(self, spellings: np.ndarray) -> list[WordForm]:
        forms, lemmas = self.written(spellings), self._of_word("lemma", spellings)
        return list(map(WordForm, forms.tolist(), lemmas.tolist(), spellings.tolist()))

    def _each(self, make: Callable, spellings: np.ndarray, wanted: np.ndarray | int = 0) -> pa.Array:
        """`make` for each row, called once for a word form and its wanted cells."""
        targets, kinds = np.unique(wanted, return_inverse=True)
        asked, which = np.unique(spellings.astype(np.int64) * len(targets) + kinds, return_inverse=True)
        spellings, kinds = np.divmod(asked, len(targets))
        return pa.array(map(make, self.words(spellings), targets[kinds].tolist()), TEXT).take(which)

    def infinitives(self, verbs: np.ndarray) -> pa.Array:
        return self._each(lambda verb, _: self.morphology.infinitive(verb.form, verb.lemma), verbs)

    def cited(self, adjectives: np.ndarray) -> pa.Array:
        """As a dictionary gives them, or as they are where that form cannot be made."""
        made = self._each(self._adjective, adjectives, NOMINATIVE & SINGULAR & cells.MASCULINE)
        return pc.coalesce(made, self.written(adjectives))

    def nouns(self, nouns: np.ndarray, wanted: np.ndarray) -> pa.Array:
        """In the wanted cells, or as their lemmas where that form cannot be made."""
        return pc.coalesce(self._each(self._noun, nouns, wanted), self._of_word("lemma", nouns))

    def noun_phrases(self, adjectives: np.ndarray, nouns: np.ndarray, wanted: np.ndarray) -> tuple[pa.Array, pa.Array]:
        """Adjectives and their nouns in the wanted cells. Either is null where it cannot be made."""
        made = self._each(self._noun, nouns, wanted)
        if self.morphology.generates:
            # The adjective follows the noun that was made. Поле may be neuter, or a case of пол.
            forms, which = distinct(made.fill_null(""))
            found = [self.morphology.readings(form, "NOUN", "").noun for form in forms.tolist()]
            wanted = wanted & np.array(found, np.int64).take(which)
        return self._each(self._adjective, adjectives, wanted), made

    def _noun(self, word: WordForm, wanted: int) -> str | None:
        if self.morphology.generates:
            return self.morphology.inflect(word.form, word.lemma, "NOUN", wanted)
        if found := self._attested(word, wanted):
            return found[0]
        # The lemma is the nominative singular, unless the corpus shows it to be a plural such as dvere.
        is_plural = word.lemma in self._attested(word, PLURAL) and not self._attested(word, SINGULAR)
        return word.lemma if wanted & (PLURAL if is_plural else SINGULAR) else None

    def _adjective(self, word: WordForm, wanted: int) -> str | None:
        if self.morphology.generates:
            return self.morphology.inflect(word.form, word.lemma, "ADJ", wanted)
        for form in chain(self._attested(word, wanted), self._by_analogy(word.lemma, wanted)):
            # A comparative or a negated form shares the lemma, but not the stem.
            if max(len(form), len(word.form)) - shared_start(form.lower(), word.form.lower()) < _LONGEST_ENDING:
                return form
        return None

    def _attested(self, word: WordForm, wanted: int) -> list[str]:
        """The word's forms in these cells, the commonest first."""
        spellings = self.index.spellings_of(self._spellings["word"][[word.spelling]])
        spellings = spellings[np.argsort(-self._spellings["frequency"][spellings], kind="stable")]
        rows = zip(self.index.texts(spellings).tolist(), self.index.features(spellings).tolist(), strict=True)
        found = [text for text, features in rows if "Case=" in features and cells.from_features(features) & wanted]
        return [text.lower() if word.form.islower() else text for text in found]

    def _by_analogy(self, lemma: str, wanted: int) -> list[str]:
        """As nový gives nová, so posledný gives posledná."""
        for ending in (lemma[-_ENDING:], lemma[-1:]):
            changes = Counter(change for found, change in self._changes[ending] if found & wanted)
            for (dropped, added), _ in changes.most_common(1):
                return [lemma.removesuffix(dropped) + added]
        return []

    @cached_property
    def _changes(self) -> dict[str, list[tuple[int, tuple[str, str]]]]:
        """By a lemma's last letters: the cells of a nominative, and what that drops from the lemma and adds."""
        spellings = self.index.spellings_of(np.flatnonzero(self._words["tag"] == CODE["ADJ"])[:_MODELS])
        found = self.grammar(spellings).adjective & ANY
        is_model = can_be(found, NOMINATIVE) & ~can_be(found, cells.OBLIQUE)
        changes = defaultdict(list)
        for word, nominative in zip(self.words(spellings[is_model]), found[is_model].tolist(), strict=True):
            form, lemma = word.form.lower(), word.lemma.lower()
            stem = shared_start(form, lemma)
            for size in range(max(len(lemma) - stem, 1), _ENDING + 1):
                changes[lemma[-size:]].append((nominative, (lemma[stem:], form[stem:])))
        return changes
