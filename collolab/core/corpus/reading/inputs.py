"""A corpus's file of any size, as chunks of UTF-8 with plain line feeds."""

import codecs
import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat, takewhile

from collolab.core.base.archives import OFFICE_FILE, Member
from collolab.core.base.errors import InputError
from collolab.core.base.files import detect_encoding, undecodable
from collolab.core.corpus.reading.blocks import PDF, SAMPLE_BYTES, Input

CHUNK_BYTES = 16 * 2**20
_PARQUET = b"PAR1\x15"
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


@dataclass
class Encodings:
    """What is known of the files' encodings, and what was found."""

    named: str | None
    code_pages: tuple[str, ...]
    used: Counter[str] = field(default_factory=Counter)  # files by encoding. Those of ASCII alone are left out

    def __str__(self) -> str:
        if len(self.used) > 1:
            return ", ".join(f"{name} ({count:,} of the files)" for name, count in self.used.most_common())
        return next(iter(self.used), "utf-8")

    def open(self, member: Member) -> Input:
        raw = takewhile(bool, map(member.read, chain([len(member.head)], repeat(CHUNK_BYTES))))
        if member.head.startswith(_PARQUET):
            return Input(member.name, member.head, raw, member)
        if member.head.startswith((*OFFICE_FILE, PDF)):
            return Input(member.name, member.head, raw)
        chunks = _with_line_feeds(self._as_utf8(raw, member.name))
        head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        if b"\0" in head:
            raise InputError("is not a text file.", member.name)
        return Input(member.name, head, chain([head], chunks))

    def _as_utf8(self, raw: Iterator[bytes], name: str) -> Iterator[bytes]:
        """UTF-8 passes through unchecked, since parsers check it for less."""
        line = 1
        # ASCII reads the same in every code page, so the choice waits for the first bytes that are not.
        for chunk in raw:
            if encoding := self.named or self._detected(chunk, name):
                self.used[encoding] += 1
                rest: Iterator[bytes] = chain([chunk], raw)
                if codecs.lookup(encoding).name != "utf-8":
                    rest = (text.encode(errors="replace") for text in decoded(rest, encoding, name, line))
                yield from rest
                return
            line += chunk.count(b"\n")
            yield chunk

    def _detected(self, chunk: bytes, name: str) -> str | None:
        if b"\0" in chunk or chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return detect_encoding(chunk[:SAMPLE_BYTES], name, self.code_pages)
        if chunk.isascii() or not (first := _BEYOND_ASCII.search(chunk)):
            return None
        sample = chunk[max(first.start() - 100, 0) : first.start() + SAMPLE_BYTES]
        try:
            # The detector would take seconds over a folder of many small files.
            codecs.utf_8_decode(sample[:1000], "strict", False)
        except UnicodeDecodeError:
            # Tags would drown the few words that tell code pages apart.
            telling = b"\n".join(line for line in sample.split(b"\n") if not line.isascii())
            return detect_encoding(telling.replace(b"\t", b" "), name, self.code_pages)
        return "utf-8"


def decoded(chunks: Iterator[bytes], encoding: str, name: str, line: int = 1) -> Generator[str, None, bytes]:
    """Returns the bytes of a last letter that was cut short."""
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chunks:
        try:
            text = decoder.decode(chunk)
        except UnicodeError as error:
            raise undecodable(encoding, name, line + chunk.count(b"\n", 0, getattr(error, "start", 0))) from error
        line += text.count("\n")
        yield text
    return decoder.getstate()[0]


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        data = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
