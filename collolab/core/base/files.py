"""Users' files as bytes and as text."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from collolab.core.base.errors import InputError

MAX_TABLE_BYTES = 256 * 2**20
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What editors and spreadsheets save, for a file of no known language. Among all code pages, short files are misjudged.
USUAL_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("koi8-r", "cp866", "iso8859-2", "iso8859-5", "mac-roman"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)


@dataclass(frozen=True)
class File:
    """A file small enough to hold, from a path or an upload. Messages call it by `name`."""

    name: str
    data: bytes
    named_encoding: str | None = None  # by the user, which always wins
    code_pages: tuple[str, ...] = ()  # of the file's language, where that is known

    @classmethod
    def open(cls, source: "Source", encoding: str | None = None, code_pages: Sequence[str] = ()) -> "File":
        """What a File was told of its encoding stays, unless it is told anew."""
        if not isinstance(source, File):
            try:
                with Path(source).open("rb") as stream:
                    source = cls(str(source), stream.read(MAX_TABLE_BYTES + 1))
            except OSError as error:
                raise InputError(f"cannot be read ({error.strerror}).", str(source)) from error
        if encoding:
            source = replace(source, named_encoding=encoding)
        if code_pages:
            source = replace(source, code_pages=tuple(code_pages))
        return source

    def __post_init__(self) -> None:
        if len(self.data) > MAX_TABLE_BYTES:
            raise InputError(
                f"is larger than {MAX_TABLE_BYTES // 2**20} MB, the limit for a table or a document.", self.name
            )
        check_encoding(self.named_encoding)

    @cached_property
    def encoding(self) -> str:
        """The encoding in which `text` reads it, to be told to the user."""
        return self.named_encoding or detect_encoding(self.data, self.name, self.code_pages)

    def text(self) -> str:
        try:
            return self.data.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise undecodable(self.encoding, self.name, line) from error


Source = File | Path | str


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the name once it is complete, so that a part never passes for it or destroys an earlier one."""
    may_replace = path.is_file() and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    if path.is_symlink() or (path.exists() and not may_replace):  # such as /dev/stdout, or a pipe
        with path.open("wb") as file:
            yield file
        return
    unfinished = path.with_name(f".{path.name[:50]}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            if may_replace:
                shutil.copymode(path, unfinished)
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def check_encoding(name: str | None) -> None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        cause = f"There is no text encoding '{name}'. Usual ones are utf-8, cp1251 and cp1252."
        raise InputError(cause, setting="encoding") from error


def undecodable(encoding: str, name: str, line: int) -> InputError:
    cause = f"is not valid {encoding.upper()}. Name the file's encoding, or save it as UTF-8."
    return InputError(cause, name, line, setting="encoding")


def detect_encoding(data: bytes, name: str, code_pages: Sequence[str] = ()) -> str:
    """Which of the Unicode encodings and `code_pages` the bytes are in."""
    import chardet  # slow to import, and many commands read no text

    encoding = chardet.detect(
        data,
        max_bytes=max(len(data), 1),  # the first letter outside ASCII may come late
        include_encodings=(*_UNICODE, *(code_pages or USUAL_CODE_PAGES)),
        no_match_encoding="utf-8",
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError("is not a text file.", name)
    if encoding in ("ascii", "utf-8", "utf-8-sig") or _is_damaged_utf8(data):
        return "utf-8"
    return encoding


def _is_damaged_utf8(data: bytes) -> bool:
    """A stray byte among good letters is a fault to be named. Read as a code page, they would all be garbled."""
    valid = data.decode(errors="ignore")
    letters = len(valid) - len(valid.encode("ascii", "ignore"))
    stray_bytes = len(data) - len(valid.encode())
    return letters > 2 * stray_bytes
