"""Tables as CSV, XLSX and LaTeX, in which users' text stays text."""

import io
import json
import math
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from collolab.core.base import work
from collolab.core.base.arrays import TEXT, as_array, contents
from collolab.core.base.errors import InputError

# A spreadsheet would run such a cell, so CSV gets an apostrophe before it, which our reader takes off again.
_FORMULA = r"'*[=+\-@]."
ESCAPED_FORMULA = rf"^'({_FORMULA})"
_ROWS_AT_ONCE = 25_000
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_LATEX = tomllib.loads(files(__package__).joinpath("latex.toml").read_text("utf-8"))
# Statistics' own letters, as in χ², are set as formulas. In a Greek word they stay letters.
_SIGN = re.compile(r"(?<![Ά-ώ])[Ά-ώ](?![Ά-ώ])|[^Ά-ώ0-9A-Za-z ]")


def to_csv(table: pd.DataFrame) -> bytes:
    return b"".join(csv_parts(table))


def csv_parts(table: pd.DataFrame, *, more: Iterable[pd.DataFrame] = ()) -> Iterator[bytes]:
    """UTF-8, with numbers at full precision. Arrow writes it, since pandas' own writer is many times slower.

    `more` holds the further rows of a table that is too long to hold at once.
    """
    yield _csv_lines(pd.DataFrame([list(map(str, table.columns))]))
    with work.threads() as workers:
        for rows in chain([table], more):
            yield from workers.map(_csv_lines, _in_parts(rows))


def joined(table: pd.DataFrame, more: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A table's parts as one, for the formats that are not written in parts."""
    parts, rows = [table], len(table)
    for part in more:
        parts.append(part)
        if (rows := rows + len(part)) >= _SHEET_ROWS:
            raise InputError(f"This format holds {_SHEET_ROWS:,} rows, and the table has more. Use CSV.")
    return pd.concat(parts, ignore_index=True) if parts[1:] else table


def _in_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (table.iloc[at : at + _ROWS_AT_ONCE] for at in range(0, len(table), _ROWS_AT_ONCE))


def _csv_lines(table: pd.DataFrame) -> bytes:
    cells = pa.table({str(at): _csv_cells(column) for at, (_, column) in enumerate(table.items())})
    # Arrow quotes all text or none, and refuses the latter if a cell holds a comma, a quote or a line break.
    try:
        write_csv(cells, lines := io.BytesIO(), WriteOptions(include_header=False, quoting_style="none"))
    except pa.ArrowInvalid:
        write_csv(cells, lines := io.BytesIO(), WriteOptions(include_header=False))
    return lines.getvalue()


def _csv_cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iu":
        return as_array(column)
    if column.dtype.kind == "f":
        return _decimals(as_array(column))
    if not isinstance(column.dtype, pd.StringDtype):
        return as_array(column.astype(object).map(_as_text, na_action="ignore").astype("str"), TEXT)
    cells = as_array(column, TEXT)
    # A look at all of the bytes is far quicker than an expression on each cell, and mostly finds nothing.
    data = bytes(contents(cells)[0])
    if any(sign in data for sign in b"=+-@"):
        return pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1")
    return cells


def _decimals(numbers: pa.Array) -> pa.Array:
    """Arrow writes 2.0 as 2, which would read back as a whole number."""
    cells = numbers.cast(TEXT)
    if not pc.any(pc.equal(pc.floor(numbers), numbers)).as_py():
        return cells
    whole = pc.ascii_is_decimal(pc.ascii_ltrim(cells, "-"))
    return pc.if_else(whole, pc.binary_replace_slice(cells, 99, 99, ".0"), cells)


def to_xlsx(table: pd.DataFrame) -> bytes:
    """Each row goes to a temporary file as it is written, so memory does not grow with the number of cells."""
    from xlsxwriter import Workbook

    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        size = f"{len(table):,} rows and {table.shape[1]:,} columns"
        raise InputError(f"A workbook holds {_SHEET_ROWS:,} by {_SHEET_COLUMNS:,}, and this table has {size}. Use CSV.")
    buffer = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(buffer, options) as book:
        # A fixed date, so that the same data gives the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("Table")
        sheet.freeze_panes(1, 0)
        rows = (row for part in _in_parts(table) for row in part.astype(object).fillna("").to_numpy().tolist())
        for row, cells in enumerate(chain([map(str, table.columns)], rows)):
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell)
    return buffer.getvalue()


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, bool | date) or cell == "":
        sheet.write(row, column, cell)
    elif isinstance(cell, float | int | np.number) and math.isfinite(cell):
        sheet.write_number(row, column, cell)
    elif str(cell).startswith("<r>"):
        # The library would take this for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, "<", "r", cell[2:])
    else:
        sheet.write_string(row, column, str(cell))


class Bold(str):
    """A cell that LaTeX sets in bold."""


def to_latex(table: pd.DataFrame) -> bytes:
    """A `tabular` for the booktabs package, with three decimals. Other scripts than Latin need XeLaTeX or a font."""
    # The table's attributes name the columns of figures that are already written out, and hold any notes.
    numeric = [*table.select_dtypes("number"), *table.attrs.get("numeric", [])]
    alignment = "".join("r" if name in numeric else "l" for name in table)
    cells = [tuple(table.columns), *table.itertuples(index=False, name=None)]
    header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in cells)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    notes = [rf"\par{{\footnotesize {_latex_cell(note)}\par}}" for note in table.attrs.get("notes", [])]
    return "\n".join([*lines, r"\end{tabular}", *notes, ""]).encode()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell


def _latex_cell(cell: Any) -> str:
    if pd.isna(cell):
        return "--"
    if isinstance(cell, Bold):
        return rf"\textbf{{{_latex_cell(cell[:])}}}"
    if isinstance(cell, float):
        return f"{cell:.3f}".replace("-", "$-$")
    return _SIGN.sub(lambda sign: _LATEX.get(sign[0], sign[0]), str(cell))


@dataclass(frozen=True)
class TableFormat:
    label: str
    media_type: str
    write: Callable[[pd.DataFrame], bytes]


FORMATS = {
    "csv": TableFormat("CSV", "text/csv; charset=utf-8", to_csv),
    "xlsx": TableFormat("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", to_xlsx),
    "tex": TableFormat("LaTeX", "application/x-tex; charset=utf-8", to_latex),
}


def jsonable(value: Any, frames: Literal["records", "list"] = "records") -> Any:
    """Frames become lists of rows or of columns, and arrays lists. What is missing or infinite becomes null."""

    def plain(part: Any) -> Any:
        if isinstance(part, pd.DataFrame):
            return part.to_dict(frames)
        if part is pd.NA or part is pd.NaT:
            return None
        if isinstance(part, date):
            return part.isoformat().replace("+00:00", "Z")
        return part.tolist() if hasattr(part, "tolist") else vars(part)

    return json.loads(json.dumps(value, default=plain), parse_constant=lambda _: None)
