"""A file of any size as chunks of UTF-8 with plain line feeds."""

import codecs
from collections.abc import Iterator
from itertools import chain

from collolab.core.corpus.archives import Member
from collolab.core.errors import InputError
from collolab.core.text import detect_encoding

CHUNK_BYTES = 8 * 2**20
SAMPLE_BYTES = 2**16
NOT_UTF8 = "is not valid UTF-8. Name the file's encoding (--encoding), or save it as UTF-8."


def check_encoding(name: str | None) -> None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no text encoding '{name}'. Usual ones are utf-8, cp1251 and cp1252.") from error


def chunks(member: Member, encoding: str | None) -> Iterator[bytes]:
    """UTF-8 passes through unchecked, since parsers check it for less and can name the line."""
    raw = chain([member.read(len(member.head))], iter(lambda: member.read(CHUNK_BYTES), b""))
    held = b""
    for number, chunk in enumerate(_as_utf8(raw, encoding, member.name)):
        chunk = held + (chunk if number else chunk.removeprefix(codecs.BOM_UTF8))
        held = b"\r" if chunk.endswith(b"\r") else b""
        if b"\r" in chunk:
            chunk = chunk.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield chunk
    if held:
        yield b"\n"


def _as_utf8(raw: Iterator[bytes], encoding: str | None, name: str) -> Iterator[bytes]:
    lines = 1
    for chunk in raw:
        # ASCII reads the same in every code page, so the choice waits for the first bytes that are not.
        if encoding or not chunk.isascii() or b"\0" in chunk:
            encoding = encoding or _encoding_of(chunk, name)
            rest = chain([chunk], raw)
            yield from rest if codecs.lookup(encoding).name == "utf-8" else _recoded(rest, encoding, name, lines)
            return
        lines += chunk.count(b"\n")
        yield chunk


def _encoding_of(chunk: bytes, name: str) -> str:
    # Valid UTF-8 is UTF-8. The detector takes 5 s over 35,000 files, and misjudges one that ends in mid-letter.
    try:
        codecs.utf_8_decode(chunk, "strict", False)
    except UnicodeDecodeError as error:
        start = max(error.start - 1000, 0) // 2 * 2 if error.start > SAMPLE_BYTES else 0
        return detect_encoding(chunk[start : start + 2 * SAMPLE_BYTES], name)
    return detect_encoding(chunk[:SAMPLE_BYTES], name) if b"\0" in chunk[:SAMPLE_BYTES] else "utf-8"


def _recoded(raw: Iterator[bytes], encoding: str, name: str, lines: int) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in raw:
        try:
            data = decoder.decode(chunk).encode()
        except UnicodeError as error:
            lines += chunk.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(f"is not valid {encoding}. Name the file's encoding (--encoding).", name, lines) from error
        lines += data.count(b"\n")
        yield data
