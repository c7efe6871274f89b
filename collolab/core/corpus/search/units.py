"""The things that a query counts (forms, words or lemmas), with the researcher's merges applied."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, best_of_runs, changes, distinct_numbers, numpy, ranges, sums
from collolab.core.base.errors import InputError, Note
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import Subcorpus
from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.tagsets import COARSE, CODE


class Level(Enum):
    FORM = "form"
    WORD = "word"  # a lemma with one tag
    LEMMA = "lemma"  # a lemma with any tag


class Reading(NamedTuple):
    """One thing that a typed word can be."""

    lemma: int
    name: str
    tag: str
    tokens: int  # of the word if it was typed as its lemma, and otherwise of the typed form


def _key(typed: str) -> str:
    return word_key(typed.strip())


class Units:
    def __init__(self, index: Index, query: Query) -> None:
        self.index, self.query = index, query
        self.subcorpus = Subcorpus(index, query.subcorpus, query.documents)
        self.notes: list[Note] = []
        self._words = index.word_table
        self._names: dict[int, str] = {}  # each merged word's new name
        # What each word counts as. Without merges, a word is itself.
        self._counts_as = {Level.LEMMA: self._words["first_word"]}
        if query.merges:
            self._merge(query.merges)
        self._merged = np.array(list(self._names), np.int64)

    def _merge(self, merges: Mapping[str, str]) -> None:
        targets, spelled = _final_targets(merges), dict[str, str]()
        words = self._words.with_keys({*targets, *map(_key, targets.values())})
        for source in merges:
            if (key := _key(source)) in targets and key in words:
                target = _key(targets[key])
                name = spelled.setdefault(target, targets[key])
                self._names |= dict.fromkeys([*words.get(target, []), *words[key]], name)
                self.notes.append(Note("merge", f"Counted {source.strip()} as {targets[key]}."))
            elif key in targets:
                self.notes.append(Note("merge", f"Nothing to merge: the corpus has no lemma {source.strip()}."))
        lemma_of, word_of = self._words["first_word"].copy(), np.arange(len(self._words), dtype=np.int32)
        firsts: dict[object, int] = {}
        for word, name in self._names.items():
            lemma_of[word] = firsts.setdefault(name, word)
            word_of[word] = firsts.setdefault((name, self._words["tag"][word]), word)
        self._counts_as = {Level.LEMMA: lemma_of, Level.WORD: word_of}

    def of(self, spellings: np.ndarray, level: Level) -> np.ndarray:
        """The form, word or lemma of each spelling."""
        if level is Level.FORM:
            return self.index.spelling_table["form"].take(spellings)
        words = self.index.spelling_table["word"].take(spellings)
        return self._counts_as[level].take(words) if level in self._counts_as else words

    def at(self, positions: np.ndarray, level: Level) -> np.ndarray:
        """The form, word or lemma of each token."""
        return self.of(self.index.spellings_at(positions), level)

    def positions(self, words: np.ndarray) -> np.ndarray:
        """Every token of these words in the subcorpus, in order."""
        return self.subcorpus.within(self.index.positions(words))

    def _words_of(self, lemmas: np.ndarray) -> tuple[np.ndarray, ...]:
        """The words of the distinct lemmas end to end, where each lemma's start, and which of them each given is."""
        firsts, (lemmas, which) = self._words["first_word"], distinct_numbers(lemmas)
        lengths = np.searchsorted(firsts, lemmas.astype(firsts.dtype), "right") - lemmas
        return ranges(lemmas, lengths), np.cumsum(lengths) - lengths, which

    def frequencies(self, items: np.ndarray, level: Level) -> np.ndarray:
        """Two rows: how many tokens, and how many documents, have each of these forms, words or lemmas."""
        if level is Level.FORM:
            return np.array([column.take(items) for column in self.subcorpus.forms], np.int64)
        tokens, documents, lemma_documents = self.subcorpus.words
        found = np.array([tokens.take(items), documents.take(items)], np.int64)
        if level is Level.LEMMA:
            words, starts, which = self._words_of(items)
            found[:] = [sums(column.take(words), starts).take(which) for column in (tokens, lemma_documents)]
        merged = self.of(self._words["first_spelling"][self._merged], level)
        for item in np.unique(merged[np.isin(merged, items)]):
            documents = self.index.document_of(self.positions(self._merged[merged == item]))
            found[:, items == item] = [[len(documents)], [changes(documents).sum()]]
        return found

    def names(self, spellings: np.ndarray, level: Level) -> pa.Array:
        """The lemma of each spelling, as the corpus mostly writes it for that word, or for the whole lemma.

        A word that is absent, whose number is negative, gets null.
        """
        shown = items = self.of(spellings, level)
        if level is Level.LEMMA:
            words, starts, which = self._words_of(items)
            shown = words[best_of_runs(self._words["frequency"][words], starts)][which]
        names = self._renamed(self._words.text("lemma").take(shown), items, self._names.values())
        return pc.if_else(spellings < 0, None, names) if (spellings < 0).any() else names

    def keys(self, lemmas: np.ndarray) -> pa.Array:
        """Of the lemmas' names."""
        return self._renamed(self._words.text("key").take(lemmas), lemmas, map(word_key, self._names.values()))

    def _renamed(self, names: pa.Array, words: np.ndarray, merged: Iterable[str]) -> pa.Array:
        if not self._names:
            return names
        renamed = pc.index_in(words, pa.array(self._merged))
        return pc.coalesce(pa.array(merged, TEXT).take(renamed), names)

    def readings(self, keys: Iterable[str]) -> dict[str, list[Reading]]:
        """What each key can be in the subcorpus, as a lemma or as a form, the commonest first."""
        keys, frequency = set(keys), self.subcorpus.words.tokens
        counts, lemmas = self.index.words_with_form(keys), self._words.with_keys(keys)
        for word, name in self._names.items():
            lemmas.setdefault(_key(name), []).append(word)
        for key in keys & lemmas.keys():
            for word in lemmas[key]:
                counts[key][word] = int(frequency[word])
        rows = [(key, word) for key in keys for word in counts[key] if frequency[word]]
        spellings = self._words["first_spelling"][[word for _, word in rows]]
        named = zip(self.of(spellings, Level.LEMMA).tolist(), self.names(spellings, Level.WORD).tolist(), strict=True)
        # Merged words are one reading.
        found: dict[str, Counter[tuple[int, str, str]]] = {key: Counter() for key in keys}
        for (key, word), (lemma, name) in zip(rows, named, strict=True):
            found[key][lemma, name, COARSE[self._words["tag"][word]]] += counts[key][word]
        return {key: [Reading(*reading, count) for reading, count in found[key].most_common()] for key in keys}

    def lemmas_of(self, words: np.ndarray) -> np.ndarray:
        return self._counts_as[Level.LEMMA].take(words)

    def words_of(self, lemmas: np.ndarray) -> np.ndarray:
        """All words of these lemmas, merged ones included, in order."""
        return np.union1d(self._words_of(lemmas)[0], self._merged[np.isin(self.lemmas_of(self._merged), lemmas)])

    def words_mostly(self, tag: str) -> np.ndarray:
        """All words of the lemmas whose commonest class is this one."""
        lemmas = np.flatnonzero(changes(self._words["first_word"]))
        commonest = best_of_runs(self._words["frequency"], lemmas)
        return self.words_of(self.lemmas_of(lemmas[self._words["tag"].take(commonest) == CODE[tag]]))

    def batches(self, words: np.ndarray, size: int) -> list[np.ndarray]:
        """Ordered words in stretches of about `size` tokens that part no lemma, merged or not."""
        tokens = np.cumsum(self._words["frequency"].take(words))
        cuts = self._words["first_word"][words[np.searchsorted(tokens, np.arange(size, tokens[-1:].sum(), size))]]
        for low, high in np.sort([self._merged, self.lemmas_of(self._merged)], axis=0).T:
            cuts = cuts[(cuts <= low) | (cuts > high)]
        places = np.unique(np.searchsorted(words, cuts))
        return np.split(words, places[places > 0])

    def alphabetical_batches(self, words: np.ndarray, weights: np.ndarray, size: int) -> list[np.ndarray]:
        """Words in the order of their lemmas' keys, in stretches that weigh about `size` and part no lemma."""
        lemmas = self.lemmas_of(words)
        order = numpy(pc.sort_indices(self.keys(lemmas)))
        starts = np.flatnonzero(changes(lemmas[order]))
        before = np.cumsum(weights[order]) - weights[order]
        return np.split(words[order], starts[changes(before[starts] // max(size, 1))][1:])


def _final_targets(merges: Mapping[str, str]) -> dict[str, str]:
    """Each merged key with the lemma at the end of its chain of merges."""
    steps = {_key(source): target.strip() for source, target in merges.items() if _key(source) != _key(target)}
    targets = {}
    for source, target in steps.items():
        for _ in steps:
            target = steps.get(_key(target), target)
        if not target or _key(target) in steps:
            raise InputError(f"The merge of '{source}' leads to no lemma, or in a circle.")
        targets[source] = target
    return targets
