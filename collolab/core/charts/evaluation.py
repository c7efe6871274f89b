"""Charts that compare measures, and the weights of RRsum."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from collolab.core.association.measures import FUSION, label, lower_is_stronger
from collolab.core.base.wording import number
from collolab.core.charts.style import Figure, figure, look, measure_colour, plain, text_width
from collolab.core.metrics.conclusion import ENOUGH_RATED
from collolab.core.metrics.tuning import PAPER, Tuning
from collolab.core.metrics.verdict import Standings

_ROW, _CELL, _BARS = 30, 36, 200
_BANDS, _MOST_DOTS = 10, 2000
_ACCENT, _GREY = "#17616e", "#7f7f7f"


def chart_label(measure: str) -> str:
    """A fusion's full label lists its parts, which no axis has room for."""
    full = label(measure)
    return "RRF" if measure.startswith(FUSION) and len(full) > 24 else full


def leaderboard(averages: pd.DataFrame, title: str) -> Figure:
    """One metric's averages: a dot and its 95% interval per measure, the highest on top."""
    baseline = averages.loc[averages["measure"].eq("freq"), "value"]
    rows = averages.assign(colour=averages["measure"].map(measure_colour), is_hollow=False)
    return _intervals(rows, title, baseline)


def differences(measures: Sequence[str], standings: Standings) -> Figure:
    """How far each measure is behind the best. Those that are ruled out have hollow dots."""
    rows = pd.DataFrame(
        {"measure": measures, "value": standings.difference, "low": standings.low, "high": standings.high}
    )
    rows = rows.assign(colour=np.where(standings.may_be_best, _ACCENT, _GREY), is_hollow=~standings.may_be_best)
    return _intervals(rows, "Difference from the best", [0], look("intervals.key"))


def _intervals(rows: pd.DataFrame, title: str, rules: Iterable[float], key: Sequence[dict] = ()) -> Figure:
    """A row for each measure. Dotted `rules` run through all rows, and `key` holds the traces of a legend."""
    rows = rows.sort_values("value", ascending=False, kind="stable")
    names, traces, figures = list(map(chart_label, rows["measure"])), [*key], []
    for at, row in enumerate(rows.to_dict("records")):
        outline, tip = {"color": row["colour"]}, f"{plain(names[at])}: {number(row['value'], 3)}"
        if pd.notna(row["low"]):
            tip += f" ({number(row['low'], 2)} to {number(row['high'], 2)})"
        marker = {"color": "white" if row["is_hollow"] else row["colour"], "line": outline}
        traces.append(look("intervals.bar", x=[row["low"], row["high"]], y=[at, at], line=outline))
        traces.append(look("intervals.dot", x=[row["value"]], y=[at], marker=marker, hovertext=tip))
        figures.append(look("intervals.figure", y=at, text=number(row["value"], 2)))
    return figure(
        "intervals",
        traces,
        x=title,
        least_width=text_width(names) + _BARS,
        height=80 + (_ROW + 6) * len(rows) + _ROW * bool(key),
        showlegend=bool(key),
        yaxis=_named_axis(names) | {"range": [len(rows) - 0.5, -0.5]},
        annotations=figures,
        shapes=[look("parts.rule", x0=x, x1=x) for x in rules],
    )


def heat_map(
    values: np.ndarray, rows: Sequence[str], measures: Sequence[str], signed: bool = False, links: Sequence[str] = ()
) -> Figure:
    """A figure for each row and measure. A click on a row follows its link."""
    names = list(map(chart_label, measures))
    tips = [[plain(f"{row}, {name}") for name in names] for row in rows]
    cells = look("heat_map.cells", z=values, text=tips, customdata=[[link] * len(names) for link in links])
    if signed:
        cells |= look("heat_map.signed")
    height = 20 + text_width(names) + _ROW * len(rows)  # in a narrow page the names stand upright
    width = text_width(rows) + _CELL * len(names)
    return figure(
        "heat_map", [cells], height=height, least_width=width, xaxis=_named_axis(names), yaxis=_named_axis(rows)
    )


def curve_chart(curves: pd.DataFrame, x: str, x_title: str) -> Figure:
    """Precision against `x`, dotted where too little of the lists was rated."""
    traces = []
    for measure, rows in curves.groupby("measure", sort=False):
        name, colour = plain(chart_label(str(measure))), measure_colour(str(measure))
        line = {"x": rows[x], "text": rows["k"], "name": name, "legendgroup": name, "line": {"color": colour}}
        doubtful = rows["judged"] < ENOUGH_RATED
        if doubtful.any():
            traces.append(look("curves.dotted", line, y=rows["precision"]))
        traces.append(look("curves.solid", line, y=rows["precision"].mask(doubtful)))
    return figure("curves", traces, x=x_title, height=290 + 10 * curves["measure"].nunique())


def rating_against_measure(items: pd.DataFrame, measure: str) -> Figure:
    """`items` has each item's `score` by the measure and its mean `rating`, under its wording."""
    items = items.sort_values("score")
    bands = items.groupby(np.arange(len(items)) * _BANDS // len(items)).agg({"score": "median", "rating": "mean"})
    dots = items.iloc[:: len(items) // _MOST_DOTS + 1]
    marker = {"color": measure_colour(measure)}
    traces = [
        look("rating.items", x=dots["score"], y=dots["rating"], text=dots.index.map(plain), marker=marker),
        look("rating.bands", x=bands["score"], y=bands["rating"]),
    ]
    title, axis = plain(chart_label(measure)), {}
    if lower_is_stronger(measure):
        title += ", where lower is stronger"
    # Counts and their kin would crowd at one end.
    if items["score"].min() > 0 and items["score"].max() > 20 * items["score"].median():
        axis = look("rating.logarithmic")
    return figure("rating", traces, x=title, xaxis=axis)


def lambda_curve(tuning: Tuning, title: str) -> Figure:
    curve, best = tuning.curve, round(tuning.best * 100)
    x, y, doubtful = curve["lambda"], curve["value"], curve["judged"] < ENOUGH_RATED
    traces = [
        look("lambda.low", x=x, y=curve["low"]),
        look("lambda.high", x=x, y=curve["high"]),
        look("lambda.dotted", x=x, y=y, showlegend=bool(doubtful.any())),
        look("lambda.solid", x=x, y=y.mask(doubtful)),
        look("parts.published", x=[x[PAPER]], y=[y[PAPER]]),
        look("lambda.best", x=[x[best]], y=[y[best]]),
    ]
    return figure("lambda", traces, y=title)


def grid_map(grid: pd.DataFrame) -> Figure:
    side = round(len(grid) ** 0.5)
    value, judged = grid[["value", "judged"]].to_numpy().T.reshape(2, side, side)
    scale, ends = look("colours.sequential"), grid["value"].agg(["min", "max"])
    traces = [look("grid.cells", z=value.round(3), colorscale=scale)]
    for share, colour in scale:
        name = number(ends.quantile(share), 2)
        traces.append(look("parts.mark", x=[None], y=[None], name=name, marker={"color": colour}))
    if (doubtful := judged < ENOUGH_RATED).any():
        traces += [look("grid.veil", z=doubtful.astype(int)), look("grid.veil_key")]
    traces.append(look("parts.published", x=[1.5], y=[1]))
    return figure("grid", traces)


def stability_chart(draws: pd.DataFrame) -> Figure:
    traces = [
        look("stability.box", x=rows["lambda"], name=f"{share:.0%} deleted") for share, rows in draws.groupby("share")
    ]
    return figure("stability", traces)


def _named_axis(names: Sequence[str]) -> dict:
    # Places and not categories, since two rows may bear one name.
    return look("parts.named_axis", tickvals=list(range(len(names))), ticktext=list(map(plain, names)))
