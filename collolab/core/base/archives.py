"""The files in paths, folders and archives, as streams. Nothing is unpacked under its name, so no path can escape."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from collolab.core.base.errors import InputError
from collolab.core.base.files import USUAL_CODE_PAGES, File, Source, detect_encoding

MAX_FILES = 5_000_000
MAX_DEPTH = 4
# Text shrinks 3 to 30 times. Anything may unpack to the allowance, and beyond it to this many times its size.
MAX_UNPACK_RATIO = 200
UNPACK_ALLOWANCE = 256 * 2**20
HEAD_BYTES = 2**16
# How a Word file or a workbook starts, new or old.
OFFICE_FILE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b\x08": gzip.open, b"\xfd7z": lzma.open, b"BZh": bz2.open}
# Workbooks and other office documents are zips too, with one of these files inside.
_IN_OFFICE_FILES = {"[Content_Types].xml", "mimetype"}
# Encyclopaedias have an article called .NET, so this is narrow.
_SYSTEM_FILE = re.compile(r"/(\.[^/]+/|\.[_~]|\.\w+$|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
# Windows writes the names in a zip file in these.
_DOS_CODE_PAGES = ("cp850", "cp852", "cp866", "cp737", "cp775", "cp857", "cp862", "cp720")
_UTF8_NAME, _LINK = 0x800, 0o12
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, UnicodeError)


@contextmanager
def _naming(name: str, *also: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (*_DAMAGED, *also)
    try:
        yield
    except InputError:
        raise  # a file inside has named its own fault
    except faults as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"cannot be read ({reason}).", name) from error
        raise InputError(f"is damaged or locked ({error}).", name) from error


class Member(io.RawIOBase):
    """One file. Its first bytes can be looked at in `head`, and `read` still starts from the beginning."""

    def __init__(self, name: str, stream: IO[bytes], given: bool, count: Callable[[int, str], None] | None = None):
        self.name = name  # below the path that the user gave, so it never shows where a server keeps its files
        self.given = given  # named by the user, rather than found in a folder or an archive
        self._stream, self._count = stream, count  # only what is being unpacked is counted
        self.head = self._unread = self._more(HEAD_BYTES)

    def _more(self, size: int) -> bytes:
        with _naming(self.name):
            data = self._stream.read(size)
        if self._count:
            self._count(len(data), self.name)
        return data

    def read(self, size: int = -1) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        if len(data) == size or len(self.head) < HEAD_BYTES:
            return data
        return data + self._more(size - len(data))

    @contextmanager
    def rewindable(self) -> Iterator[IO[bytes]]:
        """For formats whose directory is at their end. A file inside an archive has to be copied out."""
        if not self._count and self._stream.seekable():
            yield self._stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self, copy)
            yield copy


class Files:
    """Walks what the user gave, keeps to the limits, and knows how far it has come."""

    def __init__(self, sources: Sequence[Source], code_pages: Sequence[str] = (), not_beside: str = "") -> None:
        """A folder that holds a file called `not_beside` is passed over."""
        # Macs write names as UTF-8, and their old code page is easily mistaken for that of DOS.
        pages = [*(code_pages or USUAL_CODE_PAGES), *_DOS_CODE_PAGES]
        self._code_pages = [page for page in pages if not page.startswith("mac")]
        self._files = [found for source in sources for found in self._listed(source, not_beside)]
        self._total = sum(size for *_, size in self._files)
        self._done = self._unpacked = self._members = 0
        self._open: IO[bytes] = io.BytesIO()

    def _listed(self, source: Source, not_beside: str) -> Iterator[tuple[Source, str, bool, int]]:
        """Each file with its name, whether it was given by name, and its size."""
        if isinstance(source, File):
            yield source, source.name, True, len(source.data)
            return
        path = Path(source)
        top = self._readable(path.name or path.resolve().name)
        with _naming(top):
            if not path.is_dir():
                yield path, top, True, path.stat().st_size
                return
            for folder, folders, names in os.walk(path, onerror=_raise):
                folders.sort()
                below = Path(folder).relative_to(path).parts
                for name in [] if not_beside in names else sorted(names):
                    inner = self._readable("/".join(["", *below, name]))
                    # pathlib takes four times as long, which shows with tens of thousands of files.
                    if os.path.isfile(file := folder + os.sep + name) and not _SYSTEM_FILE.search(inner):  # noqa: PTH113
                        yield file, top + inner, False, os.path.getsize(file)  # noqa: PTH202

    def __iter__(self) -> Iterator[Member]:
        for source, name, given, size in self._files:
            with _naming(name):
                stream = io.BytesIO(source.data) if isinstance(source, File) else open(source, "rb", HEAD_BYTES)  # noqa: PTH123, SIM115
            with stream as self._open:
                yield from self._unpack(Member(name, stream, given), 0)
            self._done += size

    def _packed(self) -> int:
        if not self._open.closed and self._open.seekable():
            return self._done + self._open.tell()
        return self._done

    def share(self) -> float:
        return min(self._packed() / max(self._total, 1), 1)

    def _count(self, size: int, name: str) -> None:
        self._unpacked += size
        beyond = self._unpacked - UNPACK_ALLOWANCE
        if beyond > 0 and beyond > MAX_UNPACK_RATIO * self._packed():
            raise InputError(
                f"unpacks to more than {MAX_UNPACK_RATIO} times its size, the limit. Unpack it first.", name
            )

    def _unpack(self, member: Member, depth: int) -> Iterator[Member]:
        self._members += 1
        if self._members > MAX_FILES:
            raise InputError(f"There are more than {MAX_FILES:,} files, the limit.")
        if depth > MAX_DEPTH:
            raise InputError(f"is packed more than {MAX_DEPTH} times over, the limit.", member.name)
        if decompressed := _DECOMPRESSORS.get(member.head[:3]):
            yield from self._unpack(Member(member.name, decompressed(member), member.given, self._count), depth + 1)
        elif member.head[257:262] == b"ustar" and b"\0" in member.head[:257]:
            yield from self._in_tar(member, depth)
        elif member.head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not member.name.lower().endswith(".docx"):
            yield from self._in_zip(member, depth)
        else:
            yield member

    def _in_tar(self, archive: Member, depth: int) -> Iterator[Member]:
        with _naming(archive.name), tarfile.open(fileobj=archive, mode="r|", bufsize=HEAD_BYTES) as tar:
            for entry in tar:
                # Links and devices are passed over.
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    yield from self._inside(archive, self._readable(entry.name), stream, depth)

    def _in_zip(self, archive: Member, depth: int) -> Iterator[Member]:
        # A password and an unknown method of compression are both a RuntimeError.
        with _naming(archive.name, RuntimeError, ValueError), archive.rewindable() as file:
            entries = zipfile.ZipFile(file).infolist()
            if any(entry.filename in _IN_OFFICE_FILES for entry in entries):
                file.seek(0)
                yield Member(archive.name, file, archive.given)
                return
            # Few programs mark their names as UTF-8. Python reads all others as cp437, which gives their bytes back.
            unmarked = [entry.orig_filename for entry in entries if not entry.flag_bits & _UTF8_NAME]
            zipped = zipfile.ZipFile(file, metadata_encoding=self._encoding_of("\n".join(unmarked).encode("cp437")))
            for entry in zipped.infolist():
                if not entry.is_dir() and entry.external_attr >> 28 != _LINK:
                    yield from self._inside(archive, self._readable(entry.filename), zipped.open(entry), depth)

    def _inside(self, archive: Member, path: str, stream: IO[bytes], depth: int) -> Iterator[Member]:
        inner = "".join(f"/{step}" for step in re.split(r"[/\\]", path) if step not in ("", ".", ".."))
        if not _SYSTEM_FILE.search(inner):
            yield from self._unpack(Member(archive.name + inner, stream, False, self._count), depth + 1)

    def _readable(self, name: str) -> str:
        """Python has kept the bytes of a name that are not UTF-8, and macOS decomposes й."""
        if re.search("[\udc80-\udcff]", name):
            data = name.encode(errors="surrogateescape")
            name = data.decode(self._encoding_of(data), "replace")
        return unicodedata.normalize("NFC", name)

    def _encoding_of(self, names: bytes) -> str:
        telling = b"\n".join(name for name in names.split(b"\n") if not name.isascii())
        return detect_encoding(telling, "A file's name", self._code_pages) if telling else "ascii"


def _raise(error: OSError) -> None:
    raise error
