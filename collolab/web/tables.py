"""Data frames as tables on a page: sortable, paged and downloadable, with no script."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from html import unescape
from typing import Any

import pandas as pd
from django.core.paginator import Paginator
from django.template import Context
from django.template.defaulttags import querystring
from django.utils.html import strip_tags

from collolab.core.base.columns import Column, Row, column, legend, table_html
from collolab.core.base.export import FORMATS
from collolab.core.linguistics.keys import key_column
from collolab.core.study.sections import shown_column

__all__ = ["Column", "Row", "Table", "column", "sorted_by"]


@dataclass(eq=False)
class Table:
    """Shown by `{% table … %}`. `name` is unique on its page, and names the URL's parameters."""

    name: str
    frame: pd.DataFrame
    columns: Sequence[Any]  # each a Column, or its key in the glossary
    caption: str
    _: KW_ONLY
    page_size: int = 50
    empty: str = "Nothing to show."
    # Names the download, if the caption says too little away from its page.
    about: str = ""
    # What the download holds, if not the columns of `frame`. It has the same rows.
    export: pd.DataFrame | None = None
    # Whether a paper might print it, and so wants it as LaTeX.
    for_paper: bool = False
    # Whether it has links to download it, where its page does not offer one download for all.
    offered: bool = True

    @property
    def shown(self) -> list[Column]:
        return list(map(shown_column, self.columns))

    def html(self, context: Context, lang: str) -> str:
        controls = _Controls(self, context)
        rows = sorted_by(self.frame, controls.order).iloc[list(controls.page)]
        return table_html(self.name, self.caption, rows, self.shown, lang, controls)

    def printed(self, order: str, simulated: bool) -> pd.DataFrame:
        """The columns on show, as they read on the page. All of the frame's would not fit a paper."""
        frame = sorted_by(self.frame, order)
        rows = frame.to_dict("records")
        cells = {one.label: [_words(one.html(row, "")) for row in rows] for one in self.shown if one.name in frame}
        printed = pd.DataFrame(cells)
        printed.attrs["numeric"] = [one.label for one in self.shown if one.is_numeric(frame)]
        printed.attrs["notes"] = [" ".join(map(": ".join, legend(frame, self.shown).items()))]
        if simulated:
            printed.attrs["notes"].append("The ratings are simulated.")
        return printed


class _Controls:
    """The links around a table, for the request that shows it."""

    def __init__(self, table: Table, context: Context) -> None:
        self.table, self.context, query = table, context, context["request"].GET
        self.order = query.get(f"{table.name}-sort", "")
        self.page = Paginator(range(len(table.frame)), table.page_size).get_page(query.get(f"{table.name}-page"))

    def sorting(self, column: Column) -> tuple[str | None, str | None]:
        """How the column is sorted now, and the link that sorts it the next way."""
        if column.name not in self.table.frame:
            return None, None
        first, second = column.name, f"-{column.name}"
        direction = {first: "ascending", second: "descending"}.get(self.order)
        if column.is_numeric(self.table.frame) and not column.lowest_first:
            first, second = second, first
        return direction, self.url(sort=second if self.order == first else first, page=None)

    def url(self, **changes: Any) -> str:
        name = self.table.name
        return querystring(self.context, **{f"{name}-{key}": value for key, value in changes.items()}) + f"#{name}"

    def downloads(self) -> Iterator[tuple[str, str]]:
        for ending, kind in FORMATS.items():
            if ending != "tex" or self.table.for_paper:
                yield kind.label, querystring(self.context, download=f"{self.table.name}.{ending}")


def sorted_by(frame: pd.DataFrame, order: str) -> pd.DataFrame:
    """Sort by `column` or `-column`, and leave the order alone if there is no such column."""
    name = order.removeprefix("-")
    if name not in frame or frame.empty:
        return frame
    return frame.sort_values(name, ascending=name == order, kind="stable", key=comparable)


def comparable(cells: pd.Series) -> pd.Series:
    """Text sorts and matches by its key."""
    return key_column(cells.astype(object).map(str)) if cells.dtype.kind == "O" else cells


def _words(html: str) -> str:
    return " ".join(unescape(strip_tags(html)).split())
