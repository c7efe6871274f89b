"""A shard is a stretch of a few million tokens: the unit in which an index is finished and searched."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from collolab.core.base.arrays import changes, lookup_column, sums, tally

SHARD_TOKENS = 2**21


def boundaries(documents: np.ndarray, sentences: np.ndarray) -> list[int]:
    """Shards split at documents, and a longer document at a sentence. Each array has their starts, and then n."""
    found = [0]
    while found[-1] < sentences[-1]:
        limit = min(found[-1] + SHARD_TOKENS, sentences[-1])
        start = documents[documents.searchsorted(limit, "right") - 1]
        if start <= found[-1]:
            start = sentences[sentences.searchsorted(limit)]
        found.append(int(start))
    return found


class Bag(NamedTuple):
    """How often each form or word occurs in each document, sorted by document."""

    documents: np.ndarray
    items: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, items: np.ndarray, first_document: int, lengths: np.ndarray) -> "Bag":
        """`lengths` says how many of the items each document has."""
        documents = np.arange(first_document, first_document + len(lengths), dtype=np.int32)
        return cls.tallied(documents.repeat(lengths), items)

    @classmethod
    def tallied(cls, documents: np.ndarray, items: np.ndarray, counts: np.ndarray | None = None) -> "Bag":
        (documents, items), counts = tally([documents, items], counts)
        return cls(documents, items, counts.astype(np.int64))

    def coarser(self, mapping: np.ndarray) -> "Bag":
        """The bag of words from the bag of forms. `mapping` keeps the order of the items."""
        items = mapping.take(self.items)
        starts = np.flatnonzero(changes(items) | changes(self.documents))
        return Bag(self.documents.take(starts), items.take(starts), sums(self.counts, starts))


def bag_of_shard(task: tuple[np.ndarray, int, np.ndarray]) -> Bag:
    """A shard's forms by document. This runs on a worker."""
    return Bag.of(*task)


def whole_documents(bags: Iterable[Bag]) -> Iterator[Bag]:
    """The shards' bags, with the parts of a document that spans several shards joined."""
    held = None
    for bag in bags:
        if held and held.documents[-1] == bag.documents[0]:
            bag = Bag.tallied(*map(np.concatenate, zip(held, bag, strict=True)))
        elif held:
            yield held
        held = bag
    if held:
        yield held


def documents_in(document_starts: np.ndarray, start: int, stop: int) -> tuple[int, np.ndarray]:
    """The first document of a stretch, and how many of the stretch's tokens each document from there has."""
    first = int(np.searchsorted(document_starts, start, "right")) - 1
    inner = document_starts[first + 1 : np.searchsorted(document_starts, stop)]
    return first, np.diff(inner, prepend=start, append=stop)


def invert(spellings: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A shard's positions sorted by spelling, the spellings that occur, and where each one's positions start."""
    packed = lookup_column(spellings)
    starts = np.flatnonzero(changes(packed >> 32))
    return packed.astype(np.int32), packed[starts] >> 32, starts
