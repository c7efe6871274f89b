"""The units of reading: an Input is cut into Pieces, a block of them goes to a worker, and its Tokens come back."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base.archives import Member
from collolab.core.base.errors import InputError
from collolab.core.base.files import MAX_TABLE_BYTES, File
from collolab.core.corpus.taggers.segmentation import batched

# The most that a corpus may ask of the reader. docs/corpora.md states these.
MAX_LINE_BYTES = 2**20
MAX_SENTENCE_TOKENS = 100_000
MAX_SENTENCE_BYTES = 32 * 2**20
MAX_METADATA_FIELDS = 200
BLOCK_BYTES = 16 * 2**20
SAMPLE_BYTES = 2**16
PDF = b"%PDF-"
_ENDINGS = re.compile(r"(\.[A-Za-z][A-Za-z\d]{0,7})?(\.(gz|bz2|xz|zip))?$")
# In a byte of the tags column, the low bits hold the coarse tag and the top bit marks a sentence's first token.
TAG_BITS, SENTENCE_START = 0x1F, 0x80
Metadata = dict[str, str]
Bytes = bytes | bytearray


def without_endings(file: str) -> str:
    return _ENDINGS.sub("", file, count=1)


@dataclass
class Input:
    """The chunks of a workbook, a Word file, a PDF and Parquet are their bytes as they stand."""

    name: str
    head: bytes
    chunks: Iterator[bytes]
    member: Member | None = None  # of Parquet, which is not read from start to end

    def ends_with(self, *endings: str) -> bool:
        return self.name.lower().removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz").endswith(endings)

    def peek(self, size: int) -> bytes:
        """At least so many of the first bytes, or else all. They are still to be read."""
        read = next(batched(self.chunks, size, len), [])
        self.chunks = chain(read, self.chunks)
        return b"".join(read)

    def whole(self) -> File:
        return File(self.name, self.peek(MAX_TABLE_BYTES + 1), "utf-8")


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
        self.columns = {name: values[:end] for name, values in self.columns.items()}
        self.documents = [document for document in self.documents if document.start < end]
        self.multiwords = self.multiwords[self.multiwords["position"] < end]


def places_of(data: "Bytes | pa.Buffer", character: str) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))


def pieces(file: Input, last_boundary: Callable[[Bytes], int], longest: int = MAX_SENTENCE_BYTES) -> Iterator[Piece]:
    """Cut a file where `last_boundary` says that the last whole sentence of some bytes ends."""
    rest, line = bytearray(), 1
    for chunk in file.chunks:
        if len(rest) > longest:
            cause = f"has a line or sentence longer than {longest // 2**20} MB, the limit."
            raise InputError(cause, file.name)
        rest += chunk
        if len(rest) >= BLOCK_BYTES // 4 and (end := last_boundary(rest)):
            whole, rest = rest, rest[end:]
            del whole[end:]  # in place, where a slice would copy it
            yield Piece(file.name, whole, line == 1, line=line)
            # This is several times as fast as bytearray.count.
            line += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == ord("\n")))
    yield Piece(file.name, rest if rest.endswith(b"\n") else rest + b"\n", line == 1, line=line)
