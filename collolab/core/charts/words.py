"""Charts of a word's collocates."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.charts.labels import label_sides, labelled
from collolab.core.charts.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Figure,
    figure,
    plain,
    text_width,
)

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, GREY)
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star")
_LEGEND_ROW = 20
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}

# Lists by their title, each with the strongest collocate first.
Lists = Mapping[str, pd.DataFrame]


def mi_against_t(lists: Lists) -> Figure:
    """Exclusive pairs lie high, frequent ones to the right, and those that the rank combinations favour in between."""
    points = np.concatenate([table[["t", "mi"]].to_numpy() for table in lists.values()])
    places = np.concatenate([np.arange(len(table)) for table in lists.values()])
    words = [word for table in lists.values() for word in table["collocate"]]
    width, height = 500, 520
    sides = label_sides(points, places, words, (width, height))
    by_list = np.split(sides, np.cumsum([len(table) for table in lists.values()]))
    traces = []
    for (title, table), marker, own in zip(lists.items(), _markers(), by_list, strict=False):
        trace = _points(title, table, table[["t", "mi"]].to_numpy(), own.tolist())
        trace["hovertemplate"] = "%{hovertext}; MI %{y:.2f}, t %{x:.2f}<extra></extra>"
        traces.append(trace | {"marker": marker | {"size": 8, "opacity": 0.6}})
    x, y = "t-score (higher for frequent pairs)", "MI (higher for exclusive pairs)"
    return figure(traces, x, y, width, height=height + _LEGEND_ROW * len(lists), legend={"y": 1.05})


def collocation_graph(word: str, lists: Lists) -> Figure:
    """The word among its collocates. A thicker line is a stronger pair, and a larger mark a commoner one."""
    sizes = [len(table) for table in lists.values()]
    commonest = max(table["f"].max() for table in lists.values())
    rings = np.split(_ring(sum(sizes)), np.cumsum(sizes))
    edges, marks = [], []
    for (title, table), marker, ring in zip(lists.items(), _markers(), rings, strict=False):
        for (x, y), width in zip(ring.tolist(), np.linspace(4, 0.7, len(table)).round(1).tolist(), strict=True):
            line = {"mode": "lines", "x": [0, x], "y": [0, y], "line": {"color": marker["color"], "width": width}}
            edges.append(line | {"type": "scatter", "opacity": 0.35, "hoverinfo": "skip", "showlegend": False})
        diameters = (7 + 15 * np.sqrt(table["f"] / commonest)).round(1).tolist()
        trace = _points(title, table, ring, ["middle right" if x > 0 else "middle left" for x in ring[:, 0]])
        marks.append(trace | {"marker": marker | {"size": diameters, "opacity": 1}})
    centre = {"x": 0, "y": 0, "text": plain(word), "showarrow": False, "bgcolor": "white", "borderpad": 6}
    return figure(
        edges + marks,
        # The ring takes the middle 45%, and each side holds a label.
        least_width=round(3.6 * text_width(word for table in lists.values() for word in table["collocate"])) + 60,
        height=460,
        xaxis=_HIDDEN_AXIS | {"range": [-2.3, 2.3]},
        yaxis=_HIDDEN_AXIS | {"range": [-1.05, 1.05]},
        annotations=[centre | {"font": {"size": 18, "color": INK, "weight": 600}}],
        legend={"itemsizing": "constant"},
    )


def comparison_bars(rows: pd.DataFrame, first: str, second: str, unit: str) -> Figure:
    """Each collocate's rate with the two words, for rows of `comparison.compare`."""
    words = [plain(word) for word in rows["collocate"]]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": plain(name),
            "y": words,
            "x": rows[f"rate_{side}"].round(2).tolist(),
            "customdata": rows[f"f_{side}"].tolist(),
            "hovertemplate": "%{y}: %{x}, f = %{customdata}<extra></extra>",
            "marker": {"color": colour},
        }
        for name, side, colour in ((first, "a", BLUE), (second, "b", ORANGE))
    ]
    yaxis = {"autorange": "reversed", "type": "category", "dtick": 1}
    return figure(
        traces, unit, least_width=text_width(words) + 190, height=130 + 26 * len(rows), yaxis=yaxis, bargap=0.25
    )


def _markers() -> "cycle[dict[str, Any]]":
    return cycle({"color": colour, "symbol": symbol} for colour, symbol in zip(_COLOURS, _SYMBOLS, strict=True))


def _points(title: str, table: pd.DataFrame, places: np.ndarray, sides: list[str]) -> dict[str, Any]:
    x, y = places.round(3).T.tolist()
    tips = [f"{plain(phrase)}, f = {f:,}" for phrase, f in zip(table["phrase"], table["f"], strict=True)]
    trace = {"type": "scatter", "mode": "markers+text", "name": plain(title), "x": x, "y": y, "cliponaxis": False}
    return trace | labelled(table["collocate"].tolist(), sides) | {"hovertext": tips, "hoverinfo": "text"}


def _ring(count: int) -> np.ndarray:
    """Points clockwise around the centre, at even heights so that no two labels meet."""
    right, left = (1 - (2 * np.arange(size) + 1) / max(size, 1) for size in (count - count // 2, count // 2))
    heights = np.concatenate([right, -left])
    sides = np.repeat([1, -1], [len(right), len(left)])
    return np.column_stack([sides * np.sqrt(1 - 0.9 * heights**2), heights]).round(3)
