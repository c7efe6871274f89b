"""The one reader of users' tables: nouns, counts, ratings, gold standards and dictionaries.

Cells come back as text, and the index holds each row's line in the file, so that any later check can name it.
Those checks run inside `open_table`, which adds the file's name to their errors.
"""

import csv
import io
import re
import zipfile
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from collolab.core.base.archives import OFFICE_FILE, Files
from collolab.core.base.arrays import TEXT, distinct, numpy
from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.export import ESCAPED_FORMULA
from collolab.core.base.files import MAX_TABLE_BYTES, File, Source

HEADER_WITHIN = 30
MAX_ZIPPED_FILES = 5_000
# How people, spreadsheets, R and pandas write a missing value, and yes and no, in lower case.
BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null"}
_YES = "yes|y|true|да|истина|áno|ano|pravda|ja|wahr|oui|vrai|sí|verdadero|tak"
_NO = "no|n|false|нет|ложь|nie|ne|nepravda|nein|falsch|nee|non|faux|falso"
YES_NO = dict.fromkeys(_YES.split("|"), 1) | dict.fromkeys(_NO.split("|"), 0)
LABELS = YES_NO | {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "+": 1, "-": 0}
MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 60_000_000
MAX_UNPACKED_WORKBOOK = 2**30
# Pandas pays for each column of a frame in every step, so a wider table is held as one block of Python's strings.
WIDE = 300
_GAP = re.compile(r"[\s-]+")
_SEPARATORS = "\t;,|"
_QUOTED_CELL = re.compile(r'(?<![^\r\n\t;,| ])"[^"]*+(?:""[^"]*+)*+"(?![^\r\n\t;,|])')

# A cell may hold a whole document.
csv.field_size_limit(MAX_TABLE_BYTES)

# Each with the line where it starts.
Rows = Iterable[tuple[int, list[str]]]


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
            table = TableFile(file.name, _workbook_cells(file), None)
        else:
            table = TableFile(file.name, _text_cells(file), file.encoding)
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


def _workbook_cells(file: File) -> pd.DataFrame:
    """The first sheet that is not empty."""
    data = io.BytesIO(file.data)
    try:
        members = zipfile.ZipFile(data).filelist if zipfile.is_zipfile(data) else []
        if sum(member.file_size for member in members) > MAX_UNPACKED_WORKBOOK:
            raise InputError("unpacks to more than 1 GB, the limit for a workbook.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start:
                _check_size(sheet.height, sheet.width)
                rows = (list(map(_cell_text, row)) for row in sheet.to_python())
                return _as_frame(enumerate(rows, sheet.start[0] + 1))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"is not a workbook that can be read ({error}).") from error
    return pd.DataFrame()


def _cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _text_cells(file: File) -> pd.DataFrame:
    _refuse_by_separators(file.data)
    text = file.text()
    if "\0" in text:
        raise InputError("is not a text file.")
    # Excel's own hint on the first line. The line stays, empty, so that line numbers hold.
    hint = re.match(r'"?sep=([^"\r\n])"?(?=[\r\n])', text)
    separator, text = (hint[1], text[hint.end() :]) if hint else (_separator(text[:200_000]), text)
    try:
        return _as_frame(_split(text, separator, csv.QUOTE_MINIMAL), escaped=True)
    except InputError as error:
        if separator != "\t" or not error.line:
            raise
    # Tab-separated corpus tools do not quote, and a quotation mark is an ordinary token to them.
    return _as_frame(_split(text, separator, csv.QUOTE_NONE), escaped=True)


def _refuse_by_separators(data: bytes) -> None:
    """Counting bytes is far cheaper than splitting cells. No prose in a cell has separators as densely as this."""
    cells = lines = 1
    for stretch in np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**19 + 1):
        cells += _most_of(_SEPARATORS.encode(), stretch)
        lines += _most_of(b"\r\n", stretch)
        _check_size(lines // 2, cells // lines, cells)  # a cell may have line breaks in it


def _most_of(signs: bytes, data: np.ndarray) -> int:
    return max(int(np.count_nonzero(data == sign)) for sign in signs)


def _separator(sample: str) -> str:
    """The separator that gives the most rows the same number of cells. A plain list of phrases gets a tab."""
    # A separator inside a quoted cell separates nothing.
    lines = list(filter(str.strip, _QUOTED_CELL.sub("cell", sample).splitlines()))[:500]

    def evenness(separator: str) -> float:
        counts = Counter(line.count(separator) for line in lines if line.strip(separator))
        return max((counts[count] for count in counts if count), default=0) / max(counts.total(), 1)

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) > 0.25 else "\t"


def _split(text: str, separator: str, quoting: Any) -> Rows:
    # StringIO would hold a second copy, at four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError("a quoted cell is not closed properly.", line=line) from error


def _as_frame(rows: Rows, escaped: bool = False) -> pd.DataFrame:
    """The filled rows and columns. All cells are cleaned as one array, since a table may have thousands of columns."""
    lines, widths, blocks, waiting = array("q"), array("q"), [], []
    for line, row in rows:
        if any(row):
            lines.append(line)
            widths.append(len(row))
            waiting += row
        # Cells turn into Arrow's strings a block at a time, since Python's take ten times the memory.
        if len(waiting) > 50_000:
            _check_size(len(lines), len(row))
            blocks.append(pa.array(waiting, TEXT))
            waiting.clear()
    width = max(widths, default=1)
    _check_size(len(lines), width)
    # An empty cell at the end stands for all that short rows lack.
    cells = pa.concat_arrays([*blocks, pa.array([*waiting, ""], TEXT)])
    blocks.clear()
    cells = pc.utf8_trim_whitespace(cells)
    if escaped and pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, ESCAPED_FORMULA, r"\1")
    places = np.full((len(lines), width), len(cells) - 1, np.int32)
    places[np.arange(width) < np.c_[widths]] = np.arange(len(cells) - 1, dtype=np.int32)
    is_filled = numpy(pc.not_equal(cells, ""))[places]
    kept = is_filled.any(axis=1)
    places = places[kept][:, is_filled.any(axis=0)]
    index = pd.Index(np.array(lines), name="line")[kept]
    if width > WIDE:
        strings, which = distinct(cells)
        return pd.DataFrame(numpy(strings)[which[places]], index, dtype=object, copy=False)
    columns = {at: pd.array(cells.take(column), "str") for at, column in enumerate(places.T)}
    return pd.DataFrame(columns, index, copy=False)


def _check_size(height: int, width: int, cells: int = 0) -> None:
    if height > MAX_ROWS or width > MAX_COLUMNS or max(cells, height * width) > MAX_CELLS:
        raise InputError(f"has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells, the limit.")
