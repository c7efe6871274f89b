"""A file of ratings with one row of headings at most, and what its platform says about its columns."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from collolab.core.base.errors import Note

LONG, ROWS, COLUMNS = "long", "raters-in-rows", "raters-in-columns"


@dataclass
class Sheet:
    """`cells` is indexed by line, and starts with the headings if it `has_headings`.

    In the `personal` columns `read_sheet` replaces each distinct value by a number, which still tells raters apart.
    """

    cells: pd.DataFrame
    platform: str = ""
    shape: str = ""
    uses: dict[int, str] = field(default_factory=dict)
    """What the platform's own columns are."""
    notes: list[Note] = field(default_factory=list)
    personal: Sequence[int] = ()
    codes: Sequence[str] = ()
    """The platform's own names for the columns, where it has a row of them."""
    has_headings: bool = True
    answered: Sequence[int] = ()
    """The columns that raters filled, where the platform tells them from what raters were shown."""
    is_log: bool = False
    """It has a row for every trial, so rows without an item are no fault."""
    from_zero: bool = False
    """Answers are positions, counted from 0."""
    seed: int | None = None
    """The column of LimeSurvey's random number for each response."""
    time_zone: str = ""
    """That of its times, such as America/Denver, where the export names one."""
    may_lack_headings: bool = False

    @property
    def body(self) -> pd.DataFrame:
        return self.cells.iloc[int(self.has_headings) :]

    @property
    def titles(self) -> list[str]:
        return self.cells.iloc[0].tolist() if self.has_headings else [""] * self.cells.shape[1]


def plain(markup: str) -> str:
    """The text that a rater saw. Values that a script left unset are empty."""
    text = re.sub(r"</?[a-zA-Z][^<>]*>", " ", re.sub(r"(?i)</?(span|b|i|u|em|strong|font)\b[^<>]*>", "", markup))
    text = " ".join(html.unescape(text).split())
    return "" if text in ("NULL", "undefined", "null") else text


def listed(names: Sequence[object], most: int = 20) -> str:
    shown = ", ".join(" ".join(str(name).split())[:122] for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def left_out(kind: str, lines: "pd.Index | Sequence[int]") -> list[Note]:
    """A note on rows that were left out, if there are any."""
    if not len(lines):
        return []
    return [Note("left out", f"Left out {len(lines):,} as {kind}: line {listed(list(dict.fromkeys(lines)))}.")]
