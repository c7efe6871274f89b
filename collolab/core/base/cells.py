"""A text table or a workbook, split into cells within the limits of size."""

import csv
import io
import re
import zipfile
from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from collolab.core.base.arrays import TEXT, distinct, numpy
from collolab.core.base.errors import InputError
from collolab.core.base.export import ESCAPED_FORMULA
from collolab.core.base.files import MAX_TABLE_BYTES, File

MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 60_000_000
MAX_UNPACKED_WORKBOOK = 2**30
# Pandas pays for each column of a frame in every step, so a wider table is held as one block of Python's strings.
WIDE = 300
_SEPARATORS = "\t;,|"
_QUOTED_CELL = re.compile(r'(?<![^\r\n\t;,| ])"[^"]*+(?:""[^"]*+)*+"(?![^\r\n\t;,|])')

# A cell may hold a whole document.
csv.field_size_limit(MAX_TABLE_BYTES)

# Each with the line where it starts.
Rows = Iterable[tuple[int, list[str]]]


def workbook_cells(file: File) -> pd.DataFrame:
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


def text_cells(file: File) -> pd.DataFrame:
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
        cells += max(np.count_nonzero(stretch == sign) for sign in _SEPARATORS.encode())
        lines += max(np.count_nonzero(stretch == sign) for sign in b"\r\n")
        _check_size(lines // 2, cells // lines, cells)  # a cell may have line breaks in it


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
