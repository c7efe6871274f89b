"""Charts whose points and bars are words."""

from collections.abc import Iterator, Mapping
from itertools import cycle

import numpy as np
import pandas as pd

from collolab.core.charts.style import Figure, figure, look, plain, text_width

_LEGEND_ROW, _HEIGHT, _NARROW, _WIDE = 20, 520, 500, 640
# In pixels: what axes and margins take of a plot's width and height, and half of a point and of a line of text.
_AROUND, _POINT, _HALF_LINE = np.array([120, 190]), 6, 8
_SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}
_MOST_LABELS = 200

# Lists by their title, each with the strongest collocate first.
Lists = Mapping[str, pd.DataFrame]


def mi_against_t(lists: Lists) -> Figure:
    """Exclusive pairs lie high, frequent ones to the right, and those that the rank combinations favour in between."""
    points = _as_points(lists).sort_values("place", kind="stable")
    points[["x", "y"]] = points[["t", "mi"]]
    points["side"] = _label_sides(points[["x", "y"]].to_numpy(), points["word"], _NARROW)
    traces = [_labelled(rows, "mi_against_t.dots", marker) for rows, marker in _by_list(points)]
    return figure("mi_against_t", traces, least_width=_NARROW, height=_HEIGHT + _LEGEND_ROW * len(lists))


def collocation_graph(word: str, lists: Lists) -> Figure:
    """The word among its collocates. A thicker line is a stronger pair, and a larger mark a commoner one."""
    points = _as_points(lists)
    points[["x", "y"]] = _ring(len(points))
    points["side"] = np.where(points["x"] > 0, "middle right", "middle left")
    edges, marks = [], []
    for rows, marker in _by_list(points):
        for x, y, width in zip(rows["x"], rows["y"], np.linspace(4, 0.7, len(rows)), strict=True):
            edges.append(look("graph.edge", x=[0, x], y=[0, y], line={"color": marker["color"], "width": width}))
        diameters = 7 + 15 * np.sqrt(rows["f"] / points["f"].max())
        marks.append(_labelled(rows, "graph.dots", marker | {"size": diameters}))
    # The ring takes the middle 45%, and each side holds a label.
    least_width = round(3.6 * text_width(points["word"])) + 60
    return figure("graph", edges + marks, least_width=least_width, annotations=[look("graph.centre", text=plain(word))])


def preference_chart(table: pd.DataFrame, title: str) -> Figure:
    """Each list's KLD against the measures' `success` on it, with a tail back to the KLD of random samples."""
    points = table.sort_values("kld", ascending=False, kind="stable")
    points[["x", "y", "word", "list"]] = points[["kld", "success", "node", "pattern"]]
    # The axis starts at 0, so that point sets the scale too.
    with_origin = np.vstack([points[["x", "y"]], [0, points["y"].mean() if len(points) else 0]])
    points = points.assign(tip=points["word"], side=_label_sides(with_origin, points["word"], _WIDE))
    traces = []
    for rows, marker in _by_list(points):
        tails = look("preference.tails", array=rows["random"] - rows["x"], color=marker["color"])
        traces.append(_labelled(rows, "preference.dots", marker) | {"error_x": tails})
    return figure("preference", traces, y=title, least_width=_WIDE)


def comparison_bars(rows: pd.DataFrame, first: str, second: str, unit: str) -> Figure:
    """Each collocate's rate with the two words, for rows of `comparison.compare`."""
    words = rows["collocate"].map(plain)
    traces = [
        look("comparison.bars", name=plain(name), y=words, x=rows[f"rate_{side}"], customdata=rows[f"f_{side}"])
        for name, side in ((first, "a"), (second, "b"))
    ]
    return figure("comparison", traces, x=unit, least_width=text_width(words) + 190, height=130 + 26 * len(rows))


def _as_points(lists: Lists) -> pd.DataFrame:
    parts = [table.assign(list=title, place=range(len(table))) for title, table in lists.items()]
    points = pd.concat(parts, ignore_index=True)
    return points.assign(word=points["collocate"], tip=points["phrase"] + points["f"].map(", f = {:,}".format))


def _by_list(points: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict]]:
    """Each list's points, with its colour and shape."""
    return zip((rows for _, rows in points.groupby("list", sort=False)), cycle(look("parts.markers")))


def _labelled(rows: pd.DataFrame, style: str, marker: dict) -> dict:
    """A point without a `side` has no label."""
    name = plain(rows["list"].iloc[0])
    return look(
        "parts.labelled",
        look(style, name=name, legendgroup=name, x=rows["x"], y=rows["y"], marker=marker),
        text=rows["word"].map(plain).where(rows["side"].ne(""), ""),
        textposition=rows["side"].replace("", "top center"),
        hovertext=rows["tip"].map(plain),
    )


def _label_sides(points: np.ndarray, words: pd.Series, width: int) -> list[str]:
    """The side of each point on which its label meets no other label or point, or "". Earlier words choose first."""
    span, shifted = (width, _HEIGHT) - _AROUND, points - np.nanmin(points, axis=0)
    # The boxes that are taken: at first the points, and then each label that is placed.
    centres = shifted / np.maximum(np.nanmax(shifted, axis=0), 1e-9) * span
    halves, sides = np.full(centres.shape, _POINT), [""] * len(words)
    for at, word in enumerate(words.head(_MOST_LABELS)):
        half = np.array([text_width([word]) / 2, _HALF_LINE])
        for side, direction in _SIDES.items():
            centre = centres[at] + (half + _POINT) * direction
            meets = (abs(centres - centre) < halves + half).all(axis=1)
            meets[at] = False
            leaves_plot = direction[0] and not half[0] <= centre[0] <= span[0] - half[0]
            if not (meets.any() or leaves_plot):
                sides[at] = side
                centres, halves = np.vstack([centres, centre]), np.vstack([halves, half])
                break
    return sides


def _ring(count: int) -> np.ndarray:
    """Points clockwise around the centre, at even heights so that no two labels meet."""
    right, left = (1 - (2 * np.arange(size) + 1) / max(size, 1) for size in (count - count // 2, count // 2))
    heights = np.concatenate([right, -left])
    sides = np.repeat([1, -1], [len(right), len(left)])
    return np.column_stack([sides * np.sqrt(1 - 0.9 * heights**2), heights]).round(3)
