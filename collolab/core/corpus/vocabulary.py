"""Merging the blocks' spellings into one numbering, and sorting them into forms, words and lemmas."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.corpus import spellings
from collolab.core.corpus.arrays import TEXT, best_of_runs, changes, group, keys_of, lookup_column, numpy
from collolab.core.corpus.blocks import Tokens

# Arrow's hash table cannot be kept between calls. Merging only when as many strings wait as are known keeps it linear.
_LEAST_MERGE = 3_000_000


class Vocabulary:
    def __init__(self) -> None:
        self._known = pa.array([], TEXT)
        self._counts = np.zeros(0, np.int64)
        self._waiting: list[tuple[pa.Array, np.ndarray, np.ndarray]] = []

    def add(self, tokens: Tokens) -> Iterator[np.ndarray]:
        """The tokens of any blocks that have now been merged, in order, as numbers of spellings."""
        self._waiting.append((tokens.spellings, tokens.counts, tokens.ids))
        if sum(len(counts) for _, counts, _ in self._waiting) >= max(len(self._known), _LEAST_MERGE):
            yield from self.merge()

    def merge(self) -> Iterator[np.ndarray]:
        waiting, self._waiting = [block for block in self._waiting if len(block[0])], []
        if not waiting:
            return
        known = [self._known] if len(self._known) else []
        encoded = pc.dictionary_encode(pa.chunked_array(known + [own for own, _, _ in waiting])).chunks
        self._known = encoded[0].dictionary
        self._counts = np.pad(self._counts, (0, len(self._known) - len(self._counts)))
        for chunk, (_, counts, ids) in zip(encoded[len(known) :], waiting, strict=True):
            numbers = numpy(chunk.indices)
            np.add.at(self._counts, numbers, counts)
            yield numbers.take(ids)

    def sorted(self) -> "Sorted":
        """Put each lemma's words, each word's forms and each form's spellings side by side."""
        forms, lemmas, tags = spellings.unpack(self._known)
        self._known = pa.array([], TEXT)
        with ThreadPoolExecutor(2) as both:
            (form_keys, form_ids), (lemma_keys, lemma_ids) = both.map(_keyed, (forms, lemmas))
        # Spellings that stood only in skipped sentences are dropped.
        used = np.flatnonzero(self._counts)
        order, form_starts = group([lemma_ids[used], tags[used], form_ids[used]])
        order = used[order]
        counts, lemma_ids, tags = self._counts[order], lemma_ids[order], tags[order]
        new_lemma = changes(lemma_ids)
        new_word = new_lemma | changes(tags)
        word_starts = np.flatnonzero(new_word)
        numbers = np.zeros(len(self._counts), np.int32)
        numbers[order] = np.arange(len(order))
        usual = best_of_runs(counts, form_starts)
        spelling_table = {
            "text": forms.take(order),
            "key": form_keys.take(form_ids[order]),
            "frequency": counts,
            "form": np.repeat(form_starts, np.diff(form_starts, append=len(order))).astype(np.int32),
            "usual": np.repeat(usual, np.diff(form_starts, append=len(order))).astype(np.int32),
            "word": np.cumsum(new_word, dtype=np.int32) - 1,
        }
        first_words = np.flatnonzero(new_lemma[word_starts])
        word_table = {
            "lemma": lemmas.take(order[best_of_runs(counts, word_starts)]),
            "key": lemma_keys.take(lemma_ids[word_starts]),
            "tag": tags[word_starts],
            "first_spelling": word_starts.astype(np.int32),
            "first_word": np.repeat(first_words, np.diff(first_words, append=len(word_starts))).astype(np.int32),
        }
        spelling_table["is_lemma"] = numpy(pc.equal(spelling_table["key"], lemma_keys.take(lemma_ids))).view(np.uint8)
        for table in (spelling_table, word_table):
            table["lookup"] = lookup_column(table["key"])
        return Sorted(numbers, spelling_table, word_table)


@dataclass
class Sorted:
    numbers: np.ndarray  # the final number of each spelling that `merge` numbered
    spellings: dict[str, pa.Array | np.ndarray]
    words: dict[str, pa.Array | np.ndarray]


def _keyed(words: pa.Array) -> tuple[pa.Array, np.ndarray]:
    encoded = pc.dictionary_encode(keys_of(words))
    return encoded.dictionary, numpy(encoded.indices)
