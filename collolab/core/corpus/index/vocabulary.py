"""Merging the blocks' spellings into one numbering, and sorting them into forms, words and lemmas."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import (
    TEXT,
    best_of_runs,
    changes,
    contents,
    distinct,
    group,
    hashes,
    lookup_column,
    numpy,
    stable_order,
    sums,
)
from collolab.core.corpus.reading import spellings
from collolab.core.corpus.reading.blocks import Tokens
from collolab.core.linguistics.keys import keys_of
from collolab.core.linguistics.languages import Language
from collolab.core.linguistics.tagsets import CODE

# Arrow's hash table cannot be kept between calls. Merging only when as many strings wait as are known keeps it linear.
_LEAST_MERGE = 2_500_000
# Spellings are spread over so many tables, which then fit the processor's cache and can be merged side by side.
_TABLES = 32
Table = dict[str, Any]


class _Waiting(NamedTuple):
    tables: list[pa.Array]  # the block's spellings, by table
    order: np.ndarray  # the block's own numbers for them
    ids: np.ndarray


class Vocabulary:
    """A spelling's number is its place in its table × _TABLES + the table's number."""

    def __init__(self, threads: Executor) -> None:
        self._threads = threads
        self._known = [pa.array([], TEXT)] * _TABLES
        self._counts = np.zeros(0, np.int64)
        self._waiting: list[_Waiting] = []

    def add(self, tokens: Tokens) -> Iterator[np.ndarray]:
        """The tokens of any blocks that have now been merged, in order, as numbers of spellings."""
        tables = (hashes(tokens.spellings) % _TABLES).astype(np.uint8)
        order = np.argsort(tables, kind="stable")
        spread, bounds = tokens.spellings.take(order), np.searchsorted(tables[order], range(_TABLES + 1))
        parts = [spread[start:stop] for start, stop in pairwise(bounds)]
        self._waiting.append(_Waiting(parts, order, tokens.ids))
        if sum(len(block.order) for block in self._waiting) >= max(sum(map(len, self._known)), _LEAST_MERGE):
            yield from self.merge()

    def merge(self) -> Iterator[np.ndarray]:
        by_table = list(self._threads.map(self._merge_table, range(_TABLES)))
        self._counts = np.pad(self._counts, (0, max(map(len, self._known)) * _TABLES - len(self._counts)))
        waiting, self._waiting = self._waiting, []
        for block, parts in zip(waiting, zip(*by_table, strict=True), strict=True):
            numbers = np.empty(len(block.order), np.int32)
            numbers[block.order] = np.concatenate(parts)
            np.add.at(self._counts, numbers, np.bincount(block.ids, minlength=len(numbers)))
            yield numbers.take(block.ids)

    def _merge_table(self, table: int) -> list[np.ndarray]:
        parts = [self._known[table], *(block.tables[table] for block in self._waiting)]
        self._known[table], places = distinct(pa.concat_arrays(parts))
        return np.split(places * _TABLES + table, np.cumsum([len(part) for part in parts]))[1:-1]

    def sorted(self, language: Language) -> tuple[np.ndarray, Table, Table]:
        """The final number of each spelling that `merge` numbered, and the tables of spellings and of words.

        Each lemma's words, each word's forms and each form's spellings are put side by side.
        """
        known = np.concatenate([np.arange(len(own)) * _TABLES + at for at, own in enumerate(self._known)])
        tables, numeric = zip(*self._threads.map(partial(self._unpacked, language), range(_TABLES)), strict=True)
        tags, form_hashes, lemma_hashes = map(np.concatenate, zip(*numeric, strict=True))
        # This is where a build needs most memory, so each column frees its parts.
        names = list(tables[0])
        joined = self._threads.map(lambda name: _released(pa.concat_arrays([own.pop(name) for own in tables])), names)
        texts = dict(zip(names, joined, strict=True))
        counts = self._counts.take(known)
        keys = texts["key"], texts["lemma_key"]
        form_ids, lemma_ids = self._threads.map(_numbered, keys, (form_hashes, lemma_hashes))
        # Common lemmas come first, so that what most tokens refer to lies close together.
        rarity = counts.sum() - np.bincount(lemma_ids, counts).take(lemma_ids)
        order = stable_order([rarity.astype(np.int64), lemma_ids, tags, form_ids])
        # Spellings that stood only in skipped sentences are dropped.
        order = order[counts[order] > 0]

        counts, tags, new_lemma = counts[order], tags[order], changes(lemma_ids[order])
        new_word = new_lemma | changes(tags)
        word_starts, form_starts = np.flatnonzero(new_word), np.flatnonzero(new_word | changes(form_ids[order]))
        first_words, spelled = np.flatnonzero(new_lemma[word_starts]), order[best_of_runs(counts, word_starts)]
        del keys, form_ids, lemma_ids, rarity, numeric
        rows = {"text": order, "key": order, "lemma": spelled, "lemma_key": spelled}
        forms, form_keys, lemmas, lemma_keys = self._threads.map(
            lambda name: _released(texts.pop(name).take(rows[name])), rows
        )
        numbers = np.zeros(len(self._counts), np.int32)
        numbers[known[order]] = np.arange(len(order))
        spelling_table = {
            "text": forms,
            "key": form_keys,
            "lookup": lookup_column(form_hashes.take(order)),
            "frequency": counts,
            "form": _over_runs(form_starts, form_starts, len(order)),
            "word": np.cumsum(new_word, dtype=np.int32) - 1,
            "is_lemma": numpy(texts["is_lemma"]).take(order).view(np.uint8),
        }
        word_table = {
            "lemma": lemmas,
            "key": lemma_keys,
            "lookup": lookup_column(lemma_hashes.take(spelled)),
            "tag": tags[word_starts],
            "frequency": sums(counts, word_starts),
            "first_spelling": word_starts.astype(np.int32),
            "first_word": _over_runs(first_words, first_words, len(word_starts)),
        }
        if len(contents(texts["features"])[0]):
            spelling_table["features"] = texts["features"].take(order)
            # Features part one text into several spellings, whose counts have to be added up.
            counts = pd.Series(counts).groupby([spelling_table["form"], distinct(forms)[1]]).transform("sum").to_numpy()
        spelling_table["usual"] = _over_runs(best_of_runs(counts, form_starts), form_starts, len(order))
        return numbers, spelling_table, word_table

    def _unpacked(self, language: Language, table: int) -> tuple[Table, list[np.ndarray]]:
        tags, forms, lemmas, features = spellings.unpack(self._known[table])
        self._known[table] = pa.array([], TEXT)
        if language.dotless_i:
            lemmas = _with_dotless_i(lemmas, tags)
        form_keys, lemma_keys = keys_of(_with_dotless_i(forms, tags) if language.dotless_i else forms), keys_of(lemmas)
        texts = {"text": forms, "key": form_keys, "lemma": lemmas, "lemma_key": lemma_keys, "features": features}
        texts["is_lemma"] = pc.equal(form_keys, lemma_keys)
        return texts, [tags, hashes(form_keys).astype(np.int32), hashes(lemma_keys).astype(np.int32)]


def _with_dotless_i(words: pa.Array, tags: np.ndarray) -> pa.Array:
    """IRMAK is ırmak, which its key alone would not tell. A name keeps its capital, since it is typed with it."""
    changed = numpy(pc.match_substring(words, "I")) & (tags != CODE["PROPN"])
    small = pc.utf8_lower(pc.replace_substring(words.filter(changed), "I", "ı"))
    return pc.replace_with_mask(words, changed, small)


def _released(result: pa.Array) -> pa.Array:
    """Arrow would keep the memory that making `result` has freed, where NumPy cannot use it."""
    if result.nbytes > 2**25:
        pa.default_memory_pool().release_unused()
    return result


def _numbered(keys: pa.Array, hashed: np.ndarray) -> np.ndarray:
    """Equal numbers for equal keys. Sorting by hash and comparing neighbours is quicker than one large table."""
    order, starts = group([hashed])
    numbers = np.empty(len(keys), np.int32)
    numbers[order] = _over_runs(order[starts], starts, len(keys))
    shared = np.flatnonzero(numbers != np.arange(len(keys)))
    clashing = shared[numpy(pc.not_equal(keys.take(shared), keys.take(numbers[shared])))]
    numbers[clashing] = len(keys) + distinct(keys.take(clashing))[1]
    return numbers


def _over_runs(values: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    return np.repeat(values.astype(np.int32), np.diff(starts, append=size))
