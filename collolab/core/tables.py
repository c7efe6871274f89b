"""The one reader of users' tables: nouns, counts, ratings, gold standards and dictionaries.

Cells come back as text, and the index holds each row's line in the file, so that any later check can name it.
"""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from collolab.core.errors import InputError
from collolab.core.export import ESCAPED_FORMULA
from collolab.core.text import MAX_TABLE_BYTES, File, Source

MAX_ROWS = 5_000_000
MAX_CELLS = 60_000_000
MAX_UNPACKED_WORKBOOK = 2**30
HEADER_WITHIN = 30
_BLOCK_ROWS = 50_000
_SEPARATORS = "\t;,|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# A cell may hold a whole document.
csv.field_size_limit(MAX_TABLE_BYTES)

Rows = Iterable[tuple[int, tuple[str, ...]]]


def read_table(source: Source, required: Collection[str] = ()) -> pd.DataFrame:
    """Read a table whose header holds the `required` columns. Names come back as `column_name` spells them."""
    return with_header(read_cells(source), required)


def read_cells(source: Source) -> pd.DataFrame:
    """Read a text table or a workbook's first filled sheet, without its empty rows and columns."""
    file = File.open(source)
    is_workbook = file.data.startswith(_WORKBOOKS)
    table = _as_frame(_workbook_rows(file), file.name) if is_workbook else _text_frame(file)
    if not is_workbook:
        for at in [at for at in table if table[at].str.startswith("'").any()]:
            table[at] = table[at].str.replace(ESCAPED_FORMULA, r"\1", regex=True)
    filled = table.ne("")
    table = table.loc[filled.any(axis="columns"), filled.any()]
    if table.empty:
        raise InputError("is empty.", file.name)
    table.columns = pd.RangeIndex(table.shape[1])
    table.attrs["file"] = file.name
    return table


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())


def find_header(cells: pd.DataFrame, required: Collection[str] = ()) -> int | None:
    """The position of the first row with all `required` names or, given none, of the first that is no title."""
    head = cells.head(HEADER_WITHIN)
    if not required:
        filled = head.ne("").sum(axis="columns").to_numpy()
        return int(np.argmax(filled > filled.max() / 2))
    rows = enumerate(head.to_numpy().tolist())
    return next((at for at, row in rows if set(required) <= set(map(column_name, row))), None)


def with_header(cells: pd.DataFrame, required: Collection[str] = ()) -> pd.DataFrame:
    """Name the columns of `read_cells` from their header row, and drop whatever stands above it."""
    file = cells.attrs.get("file")
    at = find_header(cells, required)
    if at is None:
        rows = cells.head(HEADER_WITHIN).map(column_name)
        nearest = int(rows.isin(list(required)).sum(axis="columns").argmax())
        missing = [name for name in required if name not in set(rows.iloc[nearest])]
        cause = f"the header lacks {', '.join(missing)}. It needs the columns {', '.join(required)}."
        raise InputError(cause, file, int(rows.index[nearest]))
    names = [column_name(heading) for heading in cells.iloc[at]]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"two columns are called '{repeated[0]}'.", file, int(cells.index[at]))
    table = cells.iloc[at + 1 :].set_axis(names, axis="columns")
    # Left of the names an unnamed column is a saved row number. Right of them it is a separator inside a cell.
    surplus = table.iloc[:, max(i for i, name in enumerate(names) if name) + 1 :].ne("").any(axis="columns")
    refuse_rows(table, surplus, "has more cells than the header has names. Put quotes around a cell with a separator.")
    return table.loc[:, table.columns != ""]


def refuse_rows(table: pd.DataFrame, faulty: "pd.Series | np.ndarray", cause: str) -> None:
    """Raise for the first faulty row, if any. `cause` may name that row's cells, as in 'f is {f}'."""
    if faulty.any():
        at = int(np.argmax(faulty))
        cause = cause.format_map(table.iloc[at].to_dict())
        if table.index.name == "line":
            raise InputError(cause, table.attrs.get("file"), int(table.index[at]))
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


def _as_frame(rows: Rows, name: str) -> pd.DataFrame:
    """Rows turn into Arrow's strings a block at a time, since Python's take ten times the memory."""
    filled = (row for row in rows if any(row[1]))
    blocks: list[pd.DataFrame] = []
    height = width = 0
    while block := list(islice(filled, _BLOCK_ROWS)):
        height, width = height + len(block), max(width, *(len(row) for _, row in block))
        _check_size(height, width, name)
        padded = chain.from_iterable(row + ("",) * (width - len(row)) for _, row in block)
        cells = pc.utf8_trim_whitespace(pa.array(list(padded), pa.large_string()))
        columns = {at: pd.array(cells.take(np.arange(at, len(cells), width)), dtype="str") for at in range(width)}
        blocks.append(pd.DataFrame(columns, pd.Index([line for line, _ in block], name="line")))
    return pd.concat(blocks).fillna("") if blocks else pd.DataFrame()


def _check_size(height: int, width: int, name: str) -> None:
    if height > MAX_ROWS or height * width > MAX_CELLS:
        raise InputError(f"has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, the limit.", name)


def _text_frame(file: File) -> pd.DataFrame:
    text = file.text()
    if "\0" in text:
        raise InputError("is not a text file.", file.name)
    # Excel's own hint on the first line. The line stays, empty, so that line numbers hold.
    hint = re.match(r'"?sep=(.)"?(?=[\r\n])', text)
    separator, text = (hint[1], text[hint.end() :]) if hint else (_separator(text[:200_000]), text)
    try:
        return _as_frame(_split(text, separator), file.name)
    except _Unquoted as error:
        if separator != "\t":
            raise InputError("a quoted cell is not closed properly.", file.name, error.args[0]) from error
    # Tab-separated corpus tools do not quote, and a quotation mark is an ordinary token to them.
    return _as_frame(enumerate((tuple(line.split("\t")) for line in _lines(text)), 1), file.name)


class _Unquoted(Exception):
    """The text breaks CSV's rules of quoting, on the line that is its argument."""


def _lines(text: str) -> Iterator[str]:
    # StringIO would hold a second copy, at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def _split(text: str, separator: str) -> Rows:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            # The garbage collector leaves a tuple of strings alone, and would walk each list again and again.
            yield line, tuple(row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Unquoted(line) from error


def _separator(sample: str) -> str:
    """The separator that gives the most rows the same number of cells. A plain list of phrases gets a tab."""

    def evenness(separator: str) -> float:
        reader = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
        try:
            widths = Counter(len(row) for row in islice(reader, 500) if "".join(row).strip())
        except csv.Error:
            return 0
        return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 1)

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) > 0.25 else "\t"


def _workbook_rows(file: File) -> Rows:
    try:
        if zipfile.is_zipfile(io.BytesIO(file.data)):
            members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_WORKBOOK:
                raise InputError("unpacks to more than 1 GB, the limit for a workbook.", file.name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        sheet = next((sheet for sheet in sheets if sheet.height), None)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"is not a workbook that can be read ({error}).", file.name) from error
    if not (sheet and sheet.start):
        return []
    _check_size(sheet.height, sheet.width, file.name)
    return enumerate((tuple(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=True)), sheet.start[0] + 1)


def _cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
