"""The table of a corpus's documents, with what tables beside the texts, such as metadata.csv, say of them."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError, Note
from collolab.core.base.tables import column_name, read_table
from collolab.core.corpus.reading.blocks import MAX_METADATA_FIELDS, SAMPLE_BYTES, Document, Input, without_endings
from collolab.core.corpus.reading.formats.text_tables import TEXT_HEADINGS, is_table
from collolab.core.linguistics.keys import key_column, word_key

_NAMING = ("id", "xml:id", "name", "title", "filename", "url")
_CODE = re.compile(r"\d+|<urn:.*")
_OWN_COLUMNS = ("name", "tokens", "file", "folder")
# A file has to be read before the next is opened, so tables wait in memory until the other files are known.
_MOST_HELD_BYTES = 32 * 2**20
_METADATA_NAME = re.compile(r"meta(data[^/]*|[^a-z/][^/]*|)\.(csv|tsv|xlsx?|ods)$", re.I)
_FILE_NAME = r"(?i).*\.(txt|docx|pdf|html?|xml|srt|md|vert|vrt|conllu)"


def document_table(documents: list[Document], n: int) -> pd.DataFrame:
    """Each document's name, size, file, folder where there are several, and metadata."""
    sizes = np.diff([*(document.start for document in documents), n]).tolist()
    rows, fields = [], {*_OWN_COLUMNS}
    for file, of_file in groupby(zip(documents, sizes, strict=True), lambda pair: pair[0].file):
        # The gaps around a file's marked documents count only if they hold tokens, or are all that it has.
        kept = [(one.metadata or {}, size) for one, size in of_file if size or one.metadata is not None]
        for number, (metadata, size) in enumerate(kept or [({}, 0)], 1):
            rows.append(_row(file, number, size, metadata))
            fields.update(rows[-1])
        if len(fields) > len(_OWN_COLUMNS) + MAX_METADATA_FIELDS:
            raise InputError(f"has more than {MAX_METADATA_FIELDS} kinds of document metadata, the limit.", file)
    table = pd.DataFrame(rows).fillna("")
    folders = set(table["folder"])
    if len(folders) == 1:
        return table.drop(columns="folder")
    return table.assign(folder=table["folder"].str[len(posixpath.commonpath(folders)) :].str.lstrip("/"))


def _row(file: str, number: int, size: int, metadata: dict[str, str]) -> dict[str, Any]:
    folder, _, base = file.rpartition("/")
    by_file = without_endings(base) + (f" #{number}" if number > 1 else "")
    # Beside an example, a title or an address says more than a number or a code for machines.
    name = min(filter(None, map(metadata.get, _NAMING)), key=lambda name: bool(_CODE.fullmatch(name)), default=by_file)
    row = {"name": name, "tokens": size, "file": file, "folder": folder}
    for field, value in metadata.items():
        if not (field in _NAMING[:3] and value == name):
            row[f"own_{field}" if field in _OWN_COLUMNS else field] = value
    return row


class SideTables:
    def __init__(self, text_heading: str | None) -> None:
        self._headings = [column_name(text_heading)] if text_heading else TEXT_HEADINGS
        self._held: dict[str, tuple[bytes, pd.DataFrame]] = {}
        self._room = _MOST_HELD_BYTES

    def without_them(self, files: Iterator[Input]) -> Iterator[Input]:
        """Where there is nothing else to read, such tables are the corpus after all."""
        others = False
        for file in files:
            if not self._holds(file):
                others = True
                yield file
        if not others:
            for name in [name for name in self._held if not _METADATA_NAME.search(name)] or list(self._held):
                data, _ = self._held.pop(name)
                yield Input(name, data[:SAMPLE_BYTES], iter([data]))

    def _holds(self, file: Input) -> bool:
        # A table of single words between tabs looks like a vertical file, unless its name says otherwise.
        is_named_so = _METADATA_NAME.search(file.name)
        if not (is_named_so or is_table(file)) or len(data := file.peek(self._room)) >= self._room:
            return False
        table = pd.DataFrame()
        # A table that cannot be read describes nothing, and is left out unless it is all that there is.
        with suppress(InputError):
            table = read_table(file.whole())
        texts = table.filter(self._headings).head(100)
        if not is_named_so and any(not texts[heading].str.fullmatch(_FILE_NAME).all() for heading in texts):
            return False
        self._held[file.name] = data, table
        self._room -= len(data)
        return True

    def describe(self, documents: pd.DataFrame, whole: bool = True) -> list[Note]:
        """Add the columns of each table that names the documents. `whole` is false for a corpus's first few."""
        notes = []
        for name, (_, table) in self._held.items():
            ways = documents["file"].combine(documents["name"], _ways_to_name).explode()
            rows = pd.DataFrame({heading: _rows_named(ways, table[heading]) for heading in table})
            found = max(rows.count(), default=0)
            if not found or found < min(len(documents), len(table)) / 2:
                text = f"Left out {name}, which has no column of text and does not name the files."
                notes.append(Note("left_out", text))
                continue
            heading = str(rows.count().idxmax())
            for field in table.columns.drop(heading)[:MAX_METADATA_FIELDS]:
                cells = table[field].str.normalize("NFC").str.replace("\u00a0", " ")
                documents[f"own_{field}" if field in documents else field] = rows[heading].map(cells).fillna("")
            share = f" for {found:,} of {len(documents):,} documents" if whole else ""
            notes.append(Note("metadata", f"Took metadata{share} from {name}, by its column {heading}."))
        return notes


def _ways_to_name(file: str, name: str) -> list[str]:
    """a/b.txt, a/b, b.txt, b, and the document's own name."""
    steps = word_key(file).split("/")
    paths = ["/".join(steps[at:]) for at in range(len(steps))]
    return [*(way for path in paths for way in (path, without_endings(path))), word_key(name)]


def _rows_named(ways: pd.Series, column: pd.Series) -> pd.Series:
    """Each document's row. A value that several rows have names no one document."""
    names = key_column(column).str.replace("\\", "/").str.removeprefix("./").drop_duplicates(keep=False)
    return ways.map(pd.Series(names.index, names)).groupby(level=0).first()
