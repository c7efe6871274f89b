"""A choice of documents, with the size and the frequencies that hold within it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from collolab.core.base.errors import InputError
from collolab.core.base.work import Recent
from collolab.core.corpus.index import shards
from collolab.core.corpus.index.store import Index
from collolab.core.linguistics.keys import word_key, word_keys

Selection = Mapping[str, Sequence[str] | str]
_AT_ONCE = 2**16


class Frequencies(NamedTuple):
    tokens: np.ndarray
    documents: np.ndarray
    # A lemma's documents are the sum of this over its words: a document counts at the first of them that it has.
    lemma_documents: np.ndarray


_RECENT = Recent[Frequencies](most=4, seconds=600)


def fields(index: Index, most_values: int = 200) -> dict[str, dict[str, int]]:
    """The metadata that can pick a subcorpus from a list: each field's values, with their numbers of tokens."""
    documents, found = index.documents, {}
    for field in documents.columns.drop("tokens"):
        if 1 < documents[field].nunique() <= most_values:
            sizes = documents.groupby(field)["tokens"].sum()
            found[field] = {str(value): int(size) for value, size in sizes.items() if value}
    return found


def described(selection: Selection) -> str:
    """`author: Chekhov, Gogol; year: 1890`, and blank for the whole corpus."""
    return "; ".join(f"{field}: {', '.join(map(str, np.atleast_1d(values)))}" for field, values in selection.items())


def with_part(name: str, selection: Selection) -> str:
    """`Russian prose (author: Chekhov)`. A name that has the part already stays as it is."""
    part = described(selection)
    return name if part in name else f"{name} ({part})"


def as_choices(selection: Selection) -> list[str]:
    """`field=value` for each value, as options and addresses give them."""
    return [f"{field}={value}" for field, values in selection.items() for value in np.atleast_1d(values)]


def _select(index: Index, selection: Selection) -> np.ndarray:
    """Documents that have one of the values in every field. Letter case does not matter."""
    documents = index.documents.drop(columns="tokens")
    chosen, by_key = np.ones(len(documents), bool), {word_key(field): field for field in documents.columns}
    for typed, values in selection.items():
        field = typed if typed in documents else by_key.get(word_key(typed))
        if field is None:
            raise InputError(f"The documents have no field '{typed}'. They have {', '.join(documents.columns)}.")
        codes, present = documents[field].factorize()
        keys = word_keys(present)
        wanted = {word_key(str(value).strip()): value for value in np.atleast_1d(values)}
        if absent := sorted(wanted.keys() - set(keys)):
            examples = ", ".join(value[:40] for value in present[:8])
            raise InputError(f"No document has the {field} '{wanted[absent[0]]}'. Some that occur: {examples}.")
        chosen &= np.array([key in wanted for key in keys])[codes]
    return chosen


class Subcorpus:
    def __init__(self, index: Index, selection: Selection, documents: Sequence[int] | None = None) -> None:
        self.index, sizes = index, np.diff(index.document_starts)
        self.chosen: np.ndarray | None = None  # for each document, unless the corpus is whole
        if selection or documents is not None:
            self.chosen = _select(index, selection)
            if documents is not None:
                self.chosen &= np.isin(np.arange(len(sizes)), documents)
            sizes = sizes[self.chosen]
        self.n, self.documents = int(sizes.sum()), int(np.count_nonzero(sizes))  # of those that have tokens
        if not self.n:
            raise InputError("The subcorpus is empty: no document with tokens has all of these values.")

    def within(self, positions: np.ndarray) -> np.ndarray:
        """Those of some ordered positions that lie in the subcorpus."""
        if self.chosen is None:
            return positions
        return positions[np.repeat(self.chosen, np.diff(np.searchsorted(positions, self.index.document_starts)))]

    @cached_property
    def words(self) -> Frequencies:
        table, chosen = self.index.word_table, self.chosen
        if chosen is None:
            return Frequencies(table["frequency"], table["documents"], table["lemma_documents"])
        return _RECENT.get((self.index.id, chosen.tobytes()), lambda: self._count_words(chosen))

    def _count_words(self, chosen: np.ndarray) -> Frequencies:
        """Add up the documents' bags of words."""
        words, counts, firsts, starts = map(self.index.column, ("bag_words", "bag_counts", "bag_firsts", "bag_starts"))
        found = np.zeros((3, len(self.index.word_table)), np.int64)
        # Where each run of wanted documents starts and stops.
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        for first, last in starts[edges].reshape(-1, 2):
            for start in range(first, last, _AT_ONCE):
                part = slice(start, min(start + _AT_ONCE, last))
                items = words[part].astype(np.intp)
                np.add.at(found[0], items, counts[part].astype(np.int64))
                np.add.at(found[1], items, 1)
                np.add.at(found[2], items, firsts[part].astype(np.int64))
        return Frequencies(*found)

    @cached_property
    def forms(self) -> tuple[np.ndarray, np.ndarray]:
        """The tokens and the documents of each form. Within a subcorpus this takes a pass over its tokens."""
        table = self.index.spelling_table
        tokens = np.zeros(len(table), np.int64)
        if self.chosen is None:
            np.add.at(tokens, table["form"], table["frequency"])
            return tokens, table["documents"]
        documents = np.zeros(len(table), np.int64)
        for bag in shards.whole_documents(self._form_bags(self.chosen)):
            np.add.at(tokens, bag.items, bag.counts)
            np.add.at(documents, bag.items, 1)
        return tokens, documents

    def _form_bags(self, chosen: np.ndarray) -> Iterator[shards.Bag]:
        index = self.index
        for start, stop in pairwise(index.shards):
            first, lengths = shards.documents_in(index.document_starts, start, stop)
            wanted = chosen[first : first + len(lengths)]
            if (wanted & (lengths > 0)).any():
                spellings = index.column("tokens")[start:stop][np.repeat(wanted, lengths)]
                yield shards.Bag.of(index.spelling_table["form"].take(spellings), first, lengths * wanted)
