"""Findings as data, so that the dashboard, a saved evaluation and the HTML report show the same thing."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from markupsafe import Markup

from collolab.core.base.columns import MARGIN, Column, Row, column
from collolab.core.base.export import jsonable
from collolab.core.base.wording import render
from collolab.core.charts.style import Figure
from collolab.core.linguistics.patterns import pattern_named


@dataclass(eq=False)
class Listing:
    """A table. `columns` are those on show, by their keys in the glossary. `help` explains any that it lacks."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: Sequence[str] = ()
    help: dict[str, str] = field(default_factory=dict)
    digits: int = 2

    @property
    def title(self) -> str:
        return self.caption or self.name.replace("-", " ")

    def shown(self) -> list[Column]:
        columns = []
        for one in map(shown_column, self.columns or map(str, self.frame)):
            # The table's number of digits is for the columns that have none of their own.
            if one.digits == Column.digits:
                one = replace(one, digits=self.digits)
            if one.name in self.frame and not one.name.endswith(MARGIN):
                columns.append(replace(one, help=self.help.get(one.name, one.help)))
        return columns


def shown_column(given: Column | str) -> Column:
    """The column, or the glossary's of that key. Readers get a pattern in words, and downloads keep its code."""
    one = column(given) if isinstance(given, str) else given
    return replace(one, render=_plain_pattern) if one.name.lower() == "pattern" else one


def _plain_pattern(row: Row) -> str:
    name = row.get("pattern", row.get("Pattern"))
    return pattern_named(name).label if isinstance(name, str) and name else "–"


@dataclass
class Plot:
    name: str
    caption: str
    figure: Figure

    def html(self, simulated: bool, plotly: str = "") -> Markup:
        """`plotly` is the library's address, for a page that loads it when it is needed."""
        return Markup(render("chart.html", **jsonable(self), simulated=simulated, plotly=plotly))


@dataclass(eq=False)
class Card:
    title: str
    plots: Sequence[Plot] = ()
    sheets: list[Listing] = field(default_factory=list)
    headline: str = ""
    text: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    source: str = ""


@dataclass
class Section:
    """Its panels stand side by side. One that is `folded` shows only its title until it is opened."""

    title: str
    intro: str
    panels: list[Card]
    folded: bool = False

    @property
    def sheets(self) -> list[Listing]:
        return [sheet for panel in self.panels for sheet in panel.sheets]

    def html(self, table: Callable[[Listing], str], chart: Callable[[Plot], str], is_open: bool = False) -> Markup:
        return Markup(render("section.html", section=self, table=table, chart=chart, is_open=is_open))


def to_json(sections: list[Section]) -> str:
    return json.dumps(jsonable(sections, frames="list"), ensure_ascii=False)


def sections_from(text: str) -> list[Section]:
    return [Section(**part | {"panels": [_card(**one) for one in part["panels"]]}) for part in json.loads(text)]


def _card(title: str, plots: list[dict], sheets: list[dict], **words: Any) -> Card:
    for sheet in sheets:
        # Unlike a plain list, an array keeps whole numbers whole where some are missing.
        sheet["frame"] = pd.DataFrame({name: pd.array(cells) for name, cells in sheet["frame"].items()})
    return Card(title, [Plot(**plot) for plot in plots], [Listing(**sheet) for sheet in sheets], **words)
