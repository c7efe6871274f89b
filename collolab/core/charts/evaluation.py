"""Charts that compare measures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collolab.core.association.measures import FUSION, label
from collolab.core.charts.style import ACCENT, GREY, INK, MUTED, Figure, figure, measure_colour, plain, text_width
from collolab.core.metrics.best import Standings
from collolab.core.metrics.conclusion import ENOUGH_RATED

_ROW, _CELL, _BARS = 30, 36, 200
# Light enough throughout for the figures in the cells to be read.
_PALE = [[0, "#faf8f2"], [1, "#58a9b2"]]
_SIGNED = [[0, "#eba06a"], [0.5, "#faf8f2"], [1, "#58a9b2"]]


def chart_label(measure: str) -> str:
    """A fusion's full label lists its parts, which no axis has room for."""
    full = label(measure)
    return "RRF" if measure.startswith(FUSION) and len(full) > 24 else full


def leaderboard(averages: pd.DataFrame, title: str) -> Figure:
    """One metric's averages: a dot and its 95% interval per measure, the highest on top."""
    rows = averages.sort_values("value", ascending=False, kind="stable")
    baseline = rows.loc[rows["measure"].eq("freq"), "value"].tolist()
    return _intervals(rows.assign(colour=rows["measure"].map(measure_colour)), title, baseline)


def differences(measures: Sequence[str], standings: Standings) -> Figure:
    """How far each measure is behind the best. Those that are ruled out have hollow dots."""
    rows = pd.DataFrame(
        {"measure": measures, "value": standings.difference, "low": standings.low, "high": standings.high}
    )
    rows = rows.assign(colour=np.where(standings.may_be_best, ACCENT, GREY), hollow=~standings.may_be_best)
    chart = _intervals(rows.sort_values("value", ascending=False, kind="stable"), "Difference from the best", [0])
    for name, colour, symbol in [("May be the best", ACCENT, "circle"), ("Ruled out", GREY, "circle-open")]:
        marker = {"color": colour, "size": 11, "symbol": symbol, "line": {"width": 2, "color": colour}}
        chart["data"].append({"x": [None], "y": [None], "mode": "markers", "name": name, "marker": marker})
    layout = chart["layout"]
    layout |= {"showlegend": True, "height": layout["height"] + _ROW}
    layout["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return chart


def _intervals(rows: pd.DataFrame, title: str, lines: list[float]) -> Figure:
    """A row for each measure, with its value, low, high and colour. Dotted `lines` run through all rows."""
    traces, figures = [], []
    for at, row in enumerate(rows.to_dict("records")):
        colour, name = row["colour"], plain(chart_label(row["measure"]))
        bar = {"x": [row["low"], row["high"]], "y": [at, at], "line": {"color": colour, "width": 7}, "opacity": 0.35}
        inner, outer = ("white", colour) if row.get("hollow") else (colour, "white")
        marker = {"color": inner, "size": 12 if row.get("hollow") else 15, "line": {"color": outer, "width": 2}}
        interval = "" if pd.isna(row["low"]) else f" ({row['low']:z.2f} to {row['high']:z.2f})"
        dot = {"x": [row["value"]], "y": [at], "marker": marker}
        dot["hovertemplate"] = f"{name}: %{{x:.3f}}{interval}<extra></extra>"
        traces.append(bar | {"mode": "lines", "hoverinfo": "skip", "showlegend": False})
        traces.append(dot | {"mode": "markers", "showlegend": False})
        place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 8, "y": at, "showarrow": False}
        figures.append(place | {"text": f"{row['value']:z.2f}".replace("-", "−"), "font": {"weight": 600, "size": 14}})
    dotted = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    dotted["line"] = {"color": MUTED, "width": 1, "dash": "dot"}
    return figure(
        traces,
        x=title,
        height=80 + (_ROW + 6) * len(rows),
        least_width=text_width(map(chart_label, rows["measure"])) + _BARS,
        showlegend=False,
        margin={"r": 56, "t": 6},
        yaxis=_named_axis([chart_label(name) for name in rows["measure"]]) | {"range": [len(rows) - 0.5, -0.5]},
        xaxis={"zeroline": False, "fixedrange": True, "nticks": 5},
        annotations=figures,
        shapes=[dotted | {"x0": x, "x1": x} for x in lines],
    )


def heat_map(
    values: np.ndarray, rows: Sequence[str], measures: Sequence[str], signed: bool = False, links: Sequence[str] = ()
) -> Figure:
    """A figure for each row and measure. A click on a row follows its link."""
    names = [chart_label(name) for name in measures]
    trace = {"type": "heatmap", "z": values.round(3), "xgap": 2, "ygap": 2, "showscale": False, "hoverongaps": False}
    trace |= {"colorscale": _SIGNED, "zmid": 0} if signed else {"colorscale": _PALE}
    trace |= {"text": [[f"{plain(row)}, {plain(name)}" for name in names] for row in rows]}
    trace |= {"texttemplate": "%{z:.2f}", "textfont": {"size": 12, "color": INK}}
    trace["hovertemplate"] = "%{text}: %{z:.3f}<extra></extra>"
    if links:
        trace["customdata"] = [[link] * len(names) for link in links]
    return figure(
        [trace],
        least_width=text_width(rows) + _CELL * len(names),
        height=20 + text_width(names) + _ROW * len(rows),  # in a narrow page the names stand upright
        margin={"t": 6, "r": 0},
        xaxis=_named_axis(names) | {"side": "top"},
        yaxis=_named_axis(rows) | {"autorange": "reversed"},
    )


def curve_chart(curves: pd.DataFrame, x: str, x_title: str) -> Figure:
    """Precision against `x`, dotted where too little of the lists was rated."""
    traces = []
    for measure, rows in curves.groupby("measure", sort=False):
        name, colour = plain(chart_label(str(measure))), measure_colour(str(measure))
        line = {"x": rows[x].to_numpy().round(4), "mode": "lines", "name": name, "legendgroup": name}
        line |= {"text": rows["k"].to_numpy(), "hovertemplate": f"{name}, top %{{text}}: %{{y:.3f}}<extra></extra>"}
        precision, doubtful = rows["precision"].to_numpy().round(4), rows["judged"].to_numpy() < ENOUGH_RATED
        if doubtful.any():
            traces.append(
                line | {"y": precision, "line": {"color": colour, "width": 1.5, "dash": "dot"}, "showlegend": False}
            )
        traces.append(line | {"y": np.where(doubtful, np.nan, precision), "line": {"color": colour, "width": 2.5}})
    return figure(
        traces,
        x=x_title,
        y="Precision",
        height=290 + 10 * curves["measure"].nunique(),
        legend={"font": {"size": 11}, "tracegroupgap": 0},
    )


def _named_axis(names: Sequence[str]) -> dict:
    # Places and not categories, since two rows may bear one name.
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name) for name in names], "ticklabelstandoff": 6}
    return ticks | {"ticks": "", "showgrid": False, "zeroline": False, "fixedrange": True, "tickfont": {"color": INK}}
