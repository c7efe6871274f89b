"""The one reader of users' tables: nouns, counts, ratings, gold standards and dictionaries.

Cells come back as text, and the index holds each row's line in the file, so that any later check can name it.
Those checks run inside `open_table`, which adds the file's name to their errors.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base.archives import OFFICE_FILE, Files
from collolab.core.base.cells import text_cells, workbook_cells
from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.files import MAX_TABLE_BYTES, File, Source

HEADER_WITHIN = 30
MAX_ZIPPED_FILES = 5_000
_GAP = re.compile(r"[\s-]+")


@dataclass
class TableFile:
    """`cells` has no empty row or column, and numbers for column names. A workbook has no `encoding`."""

    name: str
    cells: pd.DataFrame
    encoding: str | None

    @property
    def note(self) -> Note:
        return encoding_note(self.encoding) if self.encoding else Note("encoding", "Read as a workbook.")


def encoding_note(encoding: str) -> Note:
    """UTF-8 is never a doubtful guess, so only other encodings point to the setting."""
    return Note("encoding", f"Read as {encoding.upper()} text.", None if encoding == "utf-8" else "encoding")


def members(file: File) -> list[File]:
    """The files in a zip, as survey platforms hand out their exports, or else the file itself."""
    files, room = [], MAX_TABLE_BYTES
    for member in Files([file]):
        files.append(replace(file, data=member.read(room + 1)))
        room -= len(files[-1].data)
        if room < 0 or len(files) > MAX_ZIPPED_FILES:
            limits = f"{MAX_ZIPPED_FILES:,} files or {MAX_TABLE_BYTES // 2**20} MB"
            raise InputError(f"unpacks to more than {limits}, the limit for a table.", file.name)
    if not files:
        raise InputError("is a zip with no file in it.", file.name)
    return files


def unzipped(source: Source) -> File:
    file, *others = members(File.open(source))
    if others:
        raise InputError(f"is a zip of {len(others) + 1:,} files. Unpack it, and choose one.", file.name)
    return file


@contextmanager
def open_table(source: Source) -> Iterator[TableFile]:
    """A text table or a workbook's first filled sheet, zipped or not. An InputError inside gets the file's name."""
    file = unzipped(source)
    with in_file(file.name):
        if file.data.startswith(OFFICE_FILE):
            table = TableFile(file.name, workbook_cells(file), None)
        else:
            table = TableFile(file.name, text_cells(file), file.encoding)
        if table.cells.empty:
            raise InputError("is empty.")
        yield table


def read_table(source: Source, required: Collection[str] = ()) -> pd.DataFrame:
    """Read a table whose header holds the `required` columns. Names come back as `column_name` spells them."""
    with open_table(source) as table:
        return with_header(table.cells, required)


def column_name(heading: str) -> str:
    return _GAP.sub("_", heading.strip().casefold())


def find_header(cells: pd.DataFrame, *headers: Collection[str]) -> int | None:
    """Where the first of these headers stands that the table has. Given none, the first row that is no title."""
    rows = cells.head(HEADER_WITHIN).to_numpy()
    if not any(headers):
        filled = (rows != "").sum(axis=1)
        return int(np.argmax(filled > filled.max() / 2))
    names = [set(map(column_name, row)) for row in rows]
    return next((at for header in headers for at, row in enumerate(names) if row.issuperset(header)), None)


def with_header(cells: pd.DataFrame, required: Collection[str] = ()) -> pd.DataFrame:
    """Name the columns of a table's cells from their header row, and drop whatever stands above it."""
    at = find_header(cells, required)
    if at is None:
        rows = [set(map(column_name, row)) for row in cells.head(HEADER_WITHIN).to_numpy().tolist()]
        nearest = int(np.argmax([len(row.intersection(required)) for row in rows]))
        missing = [name for name in required if name not in rows[nearest]]
        cause = f"the header lacks {', '.join(missing)}. It needs the columns {', '.join(required)}."
        raise InputError(cause, line=int(cells.index[nearest]))
    names = [column_name(heading) for heading in cells.iloc[at]]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"two columns are called '{repeated[0]}'.", line=int(cells.index[at]))
    table = cells.iloc[at + 1 :].set_axis(names, axis="columns")
    # Left of the names an unnamed column is a saved row number. Right of them it is a separator inside a cell.
    surplus = table.iloc[:, max(i for i, name in enumerate(names) if name) + 1 :].ne("").any(axis="columns")
    refuse_rows(table, surplus, "has more cells than the header has names. Put quotes around a cell with a separator.")
    return table.loc[:, table.columns != ""]


def refuse_rows(table: pd.DataFrame, faulty: "pd.Series | np.ndarray", cause: str, **question: Any) -> None:
    """Raise for the first faulty row, if any. `cause` may name that row's cells, as in 'f is {f}'.

    `question` holds the error's `setting` and `proposal`, where it has them.
    """
    if faulty.any():
        at = int(np.argmax(faulty))
        cause = cause.format_map(table.iloc[at].to_dict())
        if table.index.name == "line":
            raise InputError(cause, line=int(table.index[at]), **question)
        raise InputError(f"Row {at + 1}: {cause}")


def parse_numbers(cells: pd.Series, whole: bool = False) -> pd.Series:
    """Numbers as any locale's spreadsheet writes them, and NaN for anything else.

    `1.234` and `1,234` are thousands in a column of `whole` numbers, and decimals in any other.
    """
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype("float64")
    if not whole:
        with suppress(pa.ArrowException):
            return _as_floats(cells)
    # Counts and ratings repeat, so each spelling is parsed once.
    codes, spellings = pd.factorize(cells.astype("str").fillna(""))
    text = pd.Series(spellings, dtype="str").str.replace("−", "-")
    comma_groups, point_groups = r"[+-]?[1-9]\d{0,2}(,\d{3})+", r"[+-]?[1-9]\d{0,2}(\.\d{3})+"
    spaces = "[ '’\u00a0\u202f]"
    text = text.mask(
        text.str.fullmatch(rf"[+-]?\d+({spaces}\d{{3}})+([.,]\d+)?"), text.str.replace(spaces, "", regex=True)
    )
    fraction = "?" if whole else ""
    text = text.mask(text.str.fullmatch(rf"{comma_groups}(\.\d+){fraction}"), text.str.replace(",", ""))
    text = text.mask(text.str.fullmatch(rf"{point_groups}(,\d+){fraction}"), text.str.replace(".", ""))
    text = text.str.replace(",", ".")
    readable = text.str.fullmatch(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|inf)")
    return pd.Series(_as_floats(text.where(readable)).to_numpy()[codes], index=cells.index, name=cells.name)


def _as_floats(text: pd.Series) -> pd.Series:
    """Arrow's cast rounds correctly, so what one command writes the next reads to the last digit."""
    values = pa.array(text.astype("str")).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(values, index=text.index, name=text.name)


def numbers(table: pd.DataFrame, column: str, whole: bool = False, blank: bool = False) -> pd.Series:
    """A column as numbers, or an error that names the line. With `blank`, empty cells become NaN."""
    values = parse_numbers(table[column], whole)
    faulty = values.isna() | (whole & ((values % 1 != 0) | (values.abs() > 2**53)))
    if blank:
        faulty &= table[column].notna() & table[column].ne("")
    kind = "a whole number" if whole else "a number"
    if faulty.any():
        refuse_rows(table.assign(cell=table[column], heading=column), faulty, f"{{heading}} is '{{cell}}', not {kind}.")
    return values.astype("int64") if whole and not blank else values
