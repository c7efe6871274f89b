"""Charts of a questionnaire under way, and of a gold standard."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collolab.core.charts.style import Figure, figure, look, plain
from collolab.core.judgements.scale import Scale

# More points than this hide each other, and make the page heavy.
MAX_POINTS = 3000


def coverage_chart(ratings: Sequence[int], wanted: int) -> Figure:
    """How many items have each number of ratings."""
    items = np.bincount(ratings, minlength=wanted + 1)
    colours = np.repeat(look("survey.too_few_and_enough"), [wanted, len(items) - wanted])
    bars = look("survey.coverage", y=items, marker={"color": colours})
    target = look("parts.rule", x0=wanted - 0.5, x1=wanted - 0.5)
    return figure(
        "survey", [bars], x="Ratings", y="Items", shapes=[target], xaxis=_whole(len(items)), yaxis=_whole(items.max())
    )


def dropout_chart(answered: Sequence[int]) -> Figure:
    """How many raters gave at least each number of answers."""
    remaining = np.bincount(answered, minlength=1)[::-1].cumsum()[::-1]
    line = look("survey.dropout", y=remaining)
    return figure("survey", [line], x="Answers", xaxis=_whole(len(remaining)), yaxis=_whole(len(answered)))


def time_chart(minutes: Sequence[float]) -> Figure:
    return figure("survey", [look("survey.minutes", x=minutes)], x="Minutes", yaxis=_whole(len(minutes)))


def deviation_against_mean(items: pd.DataFrame, controls: pd.DataFrame, scale: Scale) -> Figure:
    """Raters agree at both ends of the scale and differ in the middle, so the points form an arch."""
    items = items.iloc[:: len(items) // MAX_POINTS + 1]
    points = pd.concat([items.assign(role=items["verdict"]), controls]).dropna(subset="sd")
    traces = []
    for role, style in look("deviation.kinds").items():
        rows = points[points["role"].eq(role)]
        if len(rows):
            traces.append(look("deviation.points", style, x=rows["mean"], y=rows["sd"], text=rows["item"].map(plain)))
    margin = scale.range / 25
    return figure("deviation", traces, xaxis={"range": [scale.low - margin, scale.high + margin]})


def settling_curve(settling: pd.DataFrame, column: str) -> Figure:
    """`decided` or `distance` of `reliability.settling`, against the number of raters."""
    line = look(f"settling.{column}.line", x=settling["raters"], y=settling[column])
    return figure(f"settling.{column}", [line], xaxis=_whole(len(settling)))


def _whole(highest: float) -> dict:
    """For an axis of counts. Plotly would put ticks between small ones."""
    return {"dtick": 1} if highest < 8 else {}
