"""Charts of a word's collocates."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.charts.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, VERMILION, Figure, figure, plain

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, GREY)
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star")
_HIDDEN_AXIS = {"visible": False, "fixedrange": True}
# A label's share of the plot's width and height, to keep labels off each other.
_LABEL_ROOM = np.array([0.16, 0.06])

# Lists by their title, each with the strongest collocate first.
Lists = Mapping[str, pd.DataFrame]


def mi_against_t(lists: Lists) -> Figure:
    """Exclusive pairs lie high, frequent ones to the right, and those that the rank combinations favour in between."""
    points = np.concatenate([table[["t", "mi"]].to_numpy() for table in lists.values()])
    places = np.concatenate([np.arange(len(table)) for table in lists.values()])
    labelled = np.split(_spaced(points, places), np.cumsum([len(table) for table in lists.values()]))
    traces = [
        {
            "type": "scatter",
            "mode": "markers+text",
            "name": plain(title),
            "x": table["t"].round(3).tolist(),
            "y": table["mi"].round(3).tolist(),
            "text": [plain(word) if shown else "" for word, shown in zip(table["collocate"], chosen, strict=True)],
            "textposition": "top center",
            "cliponaxis": False,
            "hovertext": _tips(table),
            "hovertemplate": "%{hovertext}<br>MI %{y:.2f}, t %{x:.2f}<extra></extra>",
            "marker": marker | {"size": 8, "opacity": 0.7},
        }
        for (title, table), marker, chosen in zip(lists.items(), _markers(), labelled, strict=False)
    ]
    return figure(traces, "t-score (higher for frequent pairs)", "MI (higher for exclusive pairs)", height=460)


def collocation_graph(word: str, lists: Lists) -> Figure:
    """The word among its collocates. Stronger ones stand nearer, and commoner ones are larger."""
    count = sum(map(len, lists.values()))
    commonest = max(table["f"].max() for table in lists.values())
    angles = np.split(2 * np.pi * (np.arange(count) + 0.5) / count, np.cumsum([len(table) for table in lists.values()]))
    edges, traces = [], []
    for (title, table), marker, angle in zip(lists.items(), _markers(), angles, strict=False):
        radius = np.linspace(0.6, 1, len(table))
        x, y = (radius * np.sin(angle)).round(3), (radius * np.cos(angle)).round(3)
        edges += list(zip(x.tolist(), y.tolist(), strict=True))
        sizes = (8 + 20 * np.sqrt(table["f"] / commonest)).round(1).tolist()
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "name": plain(title),
                "x": x.tolist(),
                "y": y.tolist(),
                "text": [plain(collocate) for collocate in table["collocate"]],
                "textposition": [_outward(*point) for point in zip(x, y, strict=True)],
                "cliponaxis": False,
                "hovertext": _tips(table),
                "hoverinfo": "text",
                "marker": marker | {"size": sizes, "opacity": 1},
            }
        )
    spokes = {axis: [end for edge in edges for end in (0, edge[at], None)] for at, axis in enumerate("xy")}
    lines = {"type": "scatter", "mode": "lines", "line": {"color": "#cfcabd", "width": 1}, "hoverinfo": "skip"}
    centre = {"x": 0, "y": 0, "text": f"<b>{plain(word)}</b>", "showarrow": False, "bgcolor": "white", "borderpad": 6}
    return figure(
        [lines | spokes | {"showlegend": False}, *traces],
        height=460,
        xaxis=_HIDDEN_AXIS | {"range": [-1.7, 1.7]},
        yaxis=_HIDDEN_AXIS | {"range": [-1.15, 1.15]},
        annotations=[centre | {"font": {"size": 18, "color": INK}}],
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
    return figure(traces, unit, height=130 + 26 * len(rows), yaxis=yaxis, bargap=0.25)


def _markers() -> "cycle[dict[str, Any]]":
    return cycle({"color": colour, "symbol": symbol} for colour, symbol in zip(_COLOURS, _SYMBOLS, strict=True))


def _tips(table: pd.DataFrame) -> list[str]:
    return [f"{plain(phrase)}, f = {f:,}" for phrase, f in zip(table["phrase"], table["f"], strict=True)]


def _outward(x: float, y: float) -> str:
    vertical = "top" if y > 2 * abs(x) else "bottom" if -y > 2 * abs(x) else "middle"
    return f"{vertical} {'right' if x > 0 else 'left'}"


def _spaced(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which points get a label: the strongest first, and then any that has room."""
    scaled = points / np.maximum(np.nanmax(points, axis=0) - np.nanmin(points, axis=0), 1e-9) / _LABEL_ROOM
    chosen, free = np.zeros(len(points), bool), np.ones(len(points), bool)
    for at in np.argsort(places, kind="stable")[:60]:
        if free[at]:
            chosen[at] = True
            free &= (np.abs(scaled - scaled[at]) > 1).any(axis=1)
    return chosen
