"""Findings as data, so that the dashboard, a saved evaluation and the HTML report show the same thing."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.charts.style import Figure

# A column whose name ends so holds the half-widths of the 95% intervals of the column without it.
MARGIN = " ±"
# What the columns are called for people, and what they mean.
HEADINGS = {
    "phrase": ("Phrase", ""),
    "node": ("Node", ""),
    "pattern": ("Pattern", ""),
    "collocate": ("Collocate", ""),
    "score": ("Speakers' score", "From −1 (certainly no collocation) to 1 (certainly one)."),
    "verdict": ("Verdict", "Whether the score's interval lies above 0, below it, or around it."),
    "listed": ("In the dictionary", ""),
    "f": ("Count", "How often the pair occurs in the corpus."),
    "rank": ("Best rank", "Its highest place in any measure's list."),
    "difference": ("Difference", "By how much the first measure is ahead, on average."),
    "low": ("From", "The lower end of the 95% interval."),
    "high": ("To", "The upper end of the 95% interval."),
    "p": ("p", "How often chance alone would give a gap this large."),
    "p_holm": ("p, corrected", "The same, allowing for the number of pairs compared (Holm). Under 0.05 counts."),
    "judged": ("Share rated", "The share of the top lists that was rated."),
    "lambda": ("λ", "MI's share of the two weights: kMI / (kMI + kT)."),
    "kld": ("KLD", "How far the node's collocates depart from those of all nodes."),
    "random": ("Random samples", "The mean KLD of samples of the same size from a node with no preference."),
    "random_high": ("Random, at most", "95% of those samples stay below this."),
    "tokens": ("Matches", ""),
    "types": ("Collocates", ""),
    "learned": ("Learned", "Each point doubles the odds of being accepted. 0 is average."),
}


@dataclass(frozen=True, eq=False)
class Listing:
    """A table. `columns` are those on show. `help` explains any that HEADINGS lacks, whose name is their heading."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: list[str] = field(default_factory=list)
    help: dict[str, str] = field(default_factory=dict)
    digits: int = 2

    def headings(self) -> list[tuple[str, str, str]]:
        """The name, heading and explanation of each column on show."""
        shown = [
            name for name in self.columns or map(str, self.frame) if name in self.frame and not name.endswith(MARGIN)
        ]
        return [(name, *HEADINGS.get(name, (name, self.help.get(name, "")))) for name in shown]


@dataclass(frozen=True, eq=False)
class Plot:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True, eq=False)
class Card:
    title: str
    plots: list[Plot] = field(default_factory=list)
    sheets: list[Listing] = field(default_factory=list)
    headline: str = ""
    text: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    source: str = ""


@dataclass(frozen=True, eq=False)
class Section:
    """Its panels stand side by side."""

    title: str
    intro: str
    panels: list[Card]


def to_json(value: Any) -> str:
    """Sections or a figure as strict JSON."""
    return json.dumps(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None), ensure_ascii=False)


def sections_from(text: str) -> list[Section]:
    def panel(part: dict[str, Any]) -> Card:
        sheets = [Listing(**sheet | {"frame": _frame(sheet["frame"])}) for sheet in part["sheets"]]
        return replace(Card(**part), plots=[Plot(**plot) for plot in part["plots"]], sheets=sheets)

    return [Section(**part | {"panels": [panel(each) for each in part["panels"]]}) for part in json.loads(text)]


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {name: [None if pd.isna(cell) else cell for cell in column.tolist()] for name, column in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)


def _frame(columns: dict[str, list]) -> pd.DataFrame:
    # Unlike a plain list, an array keeps whole numbers whole where some are missing.
    return pd.DataFrame({name: pd.array(cells) for name, cells in columns.items()})
