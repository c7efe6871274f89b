"""Charts of RRsum's weights, and of nodes' preferences."""

from typing import Any

import numpy as np
import pandas as pd

from collolab.core.charts.labels import label_sides, labelled
from collolab.core.charts.style import (
    ACCENT,
    BLUE,
    GREY,
    INK,
    ORANGE,
    SEQUENTIAL,
    VERMILION,
    Figure,
    figure,
    plain,
)
from collolab.core.metrics.conclusion import ENOUGH_RATED
from collolab.core.metrics.tuning import PAPER, Tuning

_LAMBDA = "λ, from t-score alone (0) to MI alone (1)"
_VEIL = "rgba(214, 208, 194, 0.8)"


def lambda_curve(tuning: Tuning, title: str) -> Figure:
    curve = tuning.curve.round(4)
    x, doubtful = curve["lambda"].to_numpy(), curve["judged"].to_numpy() < ENOUGH_RATED
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    line = {"x": x, "mode": "lines", "hovertemplate": "λ = %{x}: %{y:.3f}<extra></extra>"}
    best = round(tuning.best * 100)
    band = {"fill": "tonexty", "fillcolor": "rgba(0, 114, 178, 0.13)", "name": "95% interval"}
    dotted = {"line": {"color": BLUE, "dash": "dot", "width": 1.5}, "name": "Under 90% rated"}
    solid = {"line": {"color": BLUE, "width": 2.5}, "showlegend": False}
    traces = [
        edge | {"y": curve["low"].to_numpy(), "showlegend": False},
        edge | band | {"y": curve["high"].to_numpy()},
        line | dotted | {"y": curve["value"].to_numpy(), "showlegend": bool(doubtful.any())},
        line | solid | {"y": np.where(doubtful, np.nan, curve["value"])},
        _mark(x[PAPER], curve["value"][PAPER], "Published [1.5, 1]", ORANGE, "diamond"),
        _mark(x[best], curve["value"][best], "Best here", VERMILION, "circle"),
    ]
    return figure(traces, x=_LAMBDA, y=title, height=440, xaxis={"zeroline": False})


def grid_map(grid: pd.DataFrame) -> Figure:
    side = round(len(grid) ** 0.5)
    value, judged = (grid[name].to_numpy().reshape(side, side) for name in ("value", "judged"))
    # Plotly gives a colour bar and an unsmoothed picture inline styles, which the content security policy refuses.
    cells = {"type": "heatmap", "x0": -10, "dx": 0.1, "y0": -10, "dy": 0.1, "zsmooth": "fast", "showscale": False}
    hover = "kMI %{x:.1f}, kT %{y:.1f}: %{z:.3f}<extra></extra>"
    traces = [cells | {"z": value.round(3), "colorscale": SEQUENTIAL, "hovertemplate": hover}]
    low, high = np.nanmin(value), np.nanmax(value)
    traces += [_mark(np.nan, np.nan, f"{low + at * (high - low):z.2f}", colour, "square") for at, colour in SEQUENTIAL]
    if (doubtful := judged < ENOUGH_RATED).any():
        veil = {"z": doubtful * 1, "colorscale": [[0, "rgba(0, 0, 0, 0)"], [1, _VEIL]], "zmin": 0, "zmax": 1}
        traces.append(cells | veil | {"hoverinfo": "skip"})
        traces.append(_mark(np.nan, np.nan, "Under 90% rated", _VEIL, "square"))
    traces.append(_mark(1.5, 1, "Published [1.5, 1]", ORANGE, "diamond"))
    axis = {"range": [-10, 10], "showgrid": False, "zeroline": False, "constrain": "domain"}
    return figure(
        traces,
        "kMI, the weight of MI",
        "kT, the weight of t-score",
        height=440,
        showlegend=True,
        xaxis=axis,
        yaxis=axis,
    )


def stability_chart(draws: pd.DataFrame) -> Figure:
    look = {"type": "box", "orientation": "h", "boxpoints": "all", "jitter": 0.7, "pointpos": 0, "hoveron": "boxes"}
    look |= {"marker": {"color": ACCENT, "size": 4, "opacity": 0.3}, "line": {"color": ACCENT, "width": 1.5}}
    look |= {"fillcolor": "rgba(23, 97, 110, 0.1)"}
    traces = [
        look | {"x": rows.to_numpy(), "name": f"{share:.0%} deleted"}
        for share, rows in draws.groupby("share")["lambda"]
    ]
    line = {"type": "line", "x0": PAPER / 100, "x1": PAPER / 100, "yref": "paper", "y0": 0, "y1": 1}
    note = {"x": PAPER / 100, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return figure(
        traces,
        x=f"Best {_LAMBDA}",
        height=300,
        showlegend=False,
        xaxis={"range": [-0.03, 1.03], "zeroline": False},
        yaxis={"autorange": "reversed"},
        shapes=[line | {"line": {"color": ORANGE, "width": 2}}],
        annotations=[note | {"text": "Published [1.5, 1]"}],
    )


def preference_chart(table: pd.DataFrame, title: str) -> Figure:
    """Each list's KLD against the measures' `success` on it, with a tail back to the KLD of random samples."""
    traces: list[dict[str, Any]] = []
    points = table[["kld", "success"]].to_numpy()
    # The axis starts at 0, so that point sets the scale too.
    with_origin = np.vstack([points, [0, points[0, 1] if len(points) else 0]])
    width, height = 640, 520
    table = table.assign(side=label_sides(with_origin, -with_origin[:, 0], [*table["node"], ""], (width, height))[:-1])
    for at, (pattern, rows) in enumerate(table.groupby("pattern")):
        colour, y = [BLUE, ORANGE, VERMILION, GREY][at % 4], rows["success"].to_numpy()
        gaps = np.full(len(rows), np.nan)
        tails: dict[str, Any] = {
            "x": np.column_stack([rows["random"], rows["kld"], gaps]).ravel(),
            "y": np.column_stack([y, y, gaps]).ravel(),
        }
        tails |= {"mode": "lines", "line": {"color": colour, "width": 1}, "opacity": 0.45, "hoverinfo": "skip"}
        dots = {
            "x": rows["kld"].to_numpy(),
            "y": y,
            "hovertext": [plain(node) for node in rows["node"]],
            "name": plain(pattern),
        }
        dots |= {"mode": "markers+text"} | labelled(rows["node"].tolist(), rows["side"].tolist())
        dots |= {"textfont": {"size": 11, "color": INK}, "marker": {"color": colour, "size": 10, "symbol": at % 4}}
        dots |= {"cliponaxis": False, "hovertemplate": "%{hovertext}: KLD %{x:.2f}, %{y:.2f}<extra></extra>"}
        traces += [tails | {"showlegend": False, "legendgroup": at}, dots | {"legendgroup": at}]
    return figure(traces, "KLD", title, width, height=height, xaxis={"rangemode": "tozero"}, margin={"r": 36})


def _mark(x: float, y: float, name: str, colour: str, symbol: str) -> dict[str, Any]:
    marker = {"color": colour, "size": 12, "symbol": symbol, "line": {"color": "white", "width": 1.5}}
    return {"x": [x], "y": [y], "mode": "markers", "name": name, "marker": marker, "hoverinfo": "name"}
