"""A sheet of ratings, and how to read it: which column holds what, and on which scale."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from collolab.core.base.errors import InputError, Note
from collolab.core.judgements.importing.answers import FIVE_POINTS
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import word_key

LONG, ROWS, COLUMNS = "long", "raters-in-rows", "raters-in-columns"
SHAPES = {
    LONG: "One rating in each row",
    ROWS: "One rater in each row, one item in each column",
    COLUMNS: "One item in each row, one rater in each column",
}
USES = {
    "ignore": "Leave out",
    "rating": "Ratings",
    "anchor": "Ratings of an anchor",
    "distractor": "Ratings of a distractor",
    "rater": "Rater",
    "item": "Item",
    "background": "Background answer",
    "label": "Label of the item",
    "question": "Question asked",
    "node": "Node",
    "collocate": "Collocate",
    "pattern": "Pattern",
    "role": "Role of the item",
    "seconds": "Seconds taken",
    "position": "Position shown",
    "reason": "Why it was assigned",
    "expected": "Expected answer",
    "simulated": "Simulated or not",
}
RATED = ("rating", "anchor", "distractor")
REPEATS = {"refuse": "Stop and tell me", "first": "Keep the first answer", "last": "Keep the last answer"}
# The setting by which questions know a layout's field, where the two names differ.
SETTINGS = {"uses": "columns", "has_headings": "headings"}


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


@dataclass
class Layout:
    """`uses` has a key of USES per column, and `controls` gives roles by the item's text, or `omit`."""

    shape: str
    uses: list[str]
    has_headings: bool = True
    scale: Scale = FIVE_POINTS
    labels: dict[str, int | None] = field(default_factory=dict)
    controls: dict[str, str] = field(default_factory=dict)
    repeats: str = "refuse"
    number_raters: bool = False
    scale_known: bool = False
    """The user or the file gave the scale, so it is no guess."""
    question: Sequence[str] = ()
    """Where an item was rated under several questions, the one that counts, or a part of its text."""
    doubts: dict[str, str] = field(default_factory=dict)
    """What must be asked first, by the setting that answers it: headings, shape, columns or scale."""
    unsure: Sequence[int] = ()
    """The columns whose uses are in doubt."""
    frames: Sequence[str] = ()
    """Where the headings do not show where the phrase starts, the questions that they could be."""
    checks: dict[str, int | None] = field(default_factory=dict)
    """The answer that an attention check asks for, by its text. None marks a practice item, which is left out."""
    is_log: bool = False

    def __post_init__(self) -> None:
        self.scale = Scale.of(self.scale)  # it may come as a pair of numbers

    def columns(self, *uses: str) -> list[int]:
        return [at for at, use in enumerate(self.uses) if use in uses]

    def titles(self, cells: pd.DataFrame) -> list[str]:
        first = cells.iloc[0].tolist() if self.has_headings else [""] * cells.shape[1]
        return [title or f"column {at}" for at, title in enumerate(first, 1)]

    def refuse_missing_uses(self) -> None:
        uses, rated = set(self.uses), self.columns(*RATED)
        if not rated:
            cause = "has no column of ratings that can be recognised. Say which columns hold them."
        elif self.shape != ROWS and not ("item" in uses or {"node", "collocate"} <= uses):
            cause = "has no column of items. Say which column holds them."
        elif self.shape == LONG and "rater" not in uses:
            cause = "has no column of raters. Say which column holds them."
        elif self.shape == LONG and len(rated) > 1:
            cause = "has one rating in each row, so only one column can hold ratings."
        elif self.shape != ROWS and uses & {"anchor", "distractor"}:
            cause = "can have anchor and distractor columns only if each row is a rater."
        else:
            return
        raise InputError(cause, setting="columns")

    def proposal(self, titles: list[str]) -> list[str]:
        """The options that give this layout, with nothing left to ask."""
        named = {*self.unsure, *self.columns("rater", "item", "rating" if self.shape == LONG else "")}
        keys, columns = list(map(word_key, titles)), []
        for at in sorted(named):
            is_plain = keys.count(keys[at]) == 1 and re.fullmatch(r"\w[^\n]{0,39}", titles[at])
            name = titles[at] if is_plain else f"column {at + 1}"
            columns.append(f"{name}={self.uses[at]}")
        options = {
            "headings": ["--headings" if self.has_headings else "--no-headings"],
            "shape": ["--shape", self.shape],
            "columns": each_option("--column", columns),
            "scale": ["--scale", f"{self.scale.low}-{self.scale.high}"],
        }
        return [word for setting in self.doubts for word in options[setting]]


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


def each_option(option: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (option, value)]
