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
from collolab.core.base.arrays import numpy
from collolab.core.base.cells import text_cells, workbook_cells
from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.files import MAX_TABLE_BYTES, File, Source

HEADER_WITHIN = 30
MAX_ZIPPED_FILES = 5_000
# How people, spreadsheets, R and pandas write a missing value, and yes and no, in lower case.
BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null"}
_YES = "yes|y|true|да|истина|áno|ano|pravda|ja|wahr|oui|vrai|sí|verdadero|tak"
_NO = "no|n|false|нет|ложь|nie|ne|nepravda|nein|falsch|nee|non|faux|falso"
YES_NO = dict.fromkeys(_YES.split("|"), 1) | dict.fromkeys(_NO.split("|"), 0)
LABELS = YES_NO | {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "+": 1, "-": 0}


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
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())


def find_header(cells: pd.DataFrame, *headers: Collection[str]) -> int | None:
    """Where the first of these headers stands that the table has. Given none, the first row that is no title."""
    rows = cells.head(HEADER_WITHIN).to_numpy()
    if not any(headers):
        filled = (rows != "").sum(axis=1)
        return int(np.argmax(filled > filled.max() / 2))
    names = [set(map(column_name, row)) for row in rows]
    return next((at for header in headers for at, row in enumerate(names) if row.issuperset(header)), None)


def with_header(cells: pd.DataFrame, required: Collection[str] = (), *others: Collection[str]) -> pd.DataFrame:
    """Name the columns from the row with the `required` names, or else with `others`, and drop what stands above."""
    at = find_header(cells, required, *others)
    if at is None:
        lacking = {
            line: [name for name in required if name not in map(column_name, row)]
            for line, *row in cells.head(HEADER_WITHIN).itertuples()
        }
        line, missing = min(lacking.items(), key=lambda row: len(row[1]))
        raise InputError(
            f"the header lacks {', '.join(missing)}. It needs the columns {', '.join(required)}.", line=line
        )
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
            return pd.Series(_as_floats(cells), cells.index, name=cells.name)
    # Counts and ratings repeat, so each spelling is parsed once.
    codes, spellings = pd.factorize(cells.astype("str").fillna(""))
    text = pd.Series(spellings, dtype="str").str.replace("−", "-")
    fraction, spaces = "?" if whole else "", "[ '’\u00a0\u202f]"
    with_thousands = {
        spaces: rf"[+-]?\d+({spaces}\d{{3}})+([.,]\d+)?",
        ",": rf"[+-]?[1-9]\d{{0,2}}(,\d{{3}})+(\.\d+){fraction}",
        r"\.": rf"[+-]?[1-9]\d{{0,2}}(\.\d{{3}})+(,\d+){fraction}",
    }
    for separator, number in with_thousands.items():
        text = text.mask(text.str.fullmatch(number), text.str.replace(separator, "", regex=True))
    text = text.str.replace(",", ".")
    readable = text.str.fullmatch(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|inf)")
    return pd.Series(_as_floats(text.where(readable))[codes], cells.index, name=cells.name)


def _as_floats(text: pd.Series) -> np.ndarray:
    """Arrow's cast rounds correctly, so what one command writes the next reads to the last digit."""
    return numpy(pa.array(text.astype("str")).cast("float64"))


def numbers(table: pd.DataFrame, column: str, whole: bool = False, blank: bool = False) -> pd.Series:
    """A column as numbers, or an error that names the line. With `blank`, missing values become NaN."""
    cells = table[column]
    if blank and cells.dtype.kind == "O":
        cells = cells.mask(cells.astype("str").str.lower().isin(BLANKS))
    values = parse_numbers(cells, whole)
    faulty = values.isna() | (whole & ((values % 1 != 0) | (abs(values) > 2**53)))
    if blank:
        faulty &= cells.notna()
    kind = "a whole number" if whole else "a number"
    if faulty.any():
        refuse_rows(cells.to_frame("cell").assign(name=column), faulty, f"{{name}} is '{{cell}}', not {kind}.")
    return values.astype("int64") if whole and not blank else values
