"""The units of reading: a block of a few Pieces goes to a worker, and its Tokens come back."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base.errors import InputError
from collolab.core.corpus.reading.inputs import Input

# The most that a corpus may ask of the reader. docs/corpora.md states these.
MAX_LINE_BYTES = 2**20
MAX_SENTENCE_TOKENS = 100_000
MAX_SENTENCE_BYTES = 32 * 2**20
MAX_METADATA_FIELDS = 200
BLOCK_BYTES = 16 * 2**20
# In a byte of the tags column, the low bits hold the coarse tag and the top bit marks a sentence's first token.
TAG_BITS, SENTENCE_START = 0x1F, 0x80
Metadata = dict[str, str]
Bytes = bytes | bytearray


class Piece(NamedTuple):
    """Whole sentences of one file, ending with a line feed."""

    file: str
    data: Bytes
    opens: bool  # whether a file, or a document with `metadata`, starts here
    metadata: Metadata | None = None
    line: int = 0  # the number of its first line, if its lines are the file's


Block = list[Piece]


class Document(NamedTuple):
    start: int
    file: str
    metadata: Metadata | None  # None where only the start of a file or the end of a document implies one


@dataclass
class Tokens:
    spellings: pa.Array  # the distinct ones, packed
    counts: np.ndarray  # of each spelling
    ids: np.ndarray  # each token's spelling
    columns: dict[str, np.ndarray]  # the index's tags, and those of heads, relations and glued that the block gives
    documents: list[Document]
    multiwords: pd.DataFrame  # position, length and text
    faults: list[InputError]  # the first of each kind, in the order of their lines
    skipped: int
    unknown_tags: Counter[str]

    def keep_first(self, most: int) -> None:
        """Keep only the whole sentences among so many tokens."""
        end = np.flatnonzero(self.columns["tags"][: most + 1] >= SENTENCE_START)[-1]
        self.ids = self.ids[:end]
        self.counts = np.bincount(self.ids, minlength=len(self.spellings))
        self.columns = {name: values[:end] for name, values in self.columns.items()}
        self.documents = [document for document in self.documents if document.start < end]
        self.multiwords = self.multiwords[self.multiwords["position"] < end]


def places_of(data: "Bytes | pa.Buffer", character: str) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))


def pieces(file: Input, last_boundary: Callable[[Bytes], int]) -> Iterator[Piece]:
    """Cut a file where `last_boundary` says that the last whole sentence of some bytes ends."""
    rest, line = bytearray(), 1
    for chunk in file.chunks:
        if len(rest) > MAX_SENTENCE_BYTES:
            cause = f"has a line or sentence longer than {MAX_SENTENCE_BYTES // 2**20} MB, the limit."
            raise InputError(cause, file.name)
        rest += chunk
        if len(rest) >= BLOCK_BYTES // 4 and (end := last_boundary(rest)):
            whole, rest = rest, rest[end:]
            del whole[end:]  # in place, where a slice would copy it
            yield Piece(file.name, whole, line == 1, line=line)
            # This is several times as fast as bytearray.count.
            line += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
    yield Piece(file.name, rest if rest.endswith(b"\n") else rest + b"\n", line == 1, line=line)
