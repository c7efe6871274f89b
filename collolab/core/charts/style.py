"""A figure is Plotly's JSON as a plain dict, which is much faster to build. Its looks are in looks.toml."""

import tomllib
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from textwrap import wrap
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

Figure = dict[str, Any]

# A line of an axis title that fits under a phone's chart.
_TITLE_LETTERS = 28
_LOOKS = tomllib.loads((files(__package__) / "looks.toml").read_text("utf-8"))


def look(path: str, /, *more: dict[str, Any], **data: Any) -> Any:
    """An entry of looks.toml, with the settings in `more` and `data` merged into it."""
    entry = _LOOKS
    for name in path.split("."):
        entry = entry[name]
    for changes in filter(None, [*more, data]):
        entry = _merged(entry, changes)
    return entry


def figure(name: str, traces: list[Any], **settings: Any) -> Figure:
    """A figure with the layout of that name in looks.toml, and with further `settings` of a layout."""
    layout = look("layout", look(f"{name}.layout"), settings)
    for axis, letters in {"x": _TITLE_LETTERS, "y": layout["height"] // 11}.items():
        title = "<br>".join(wrap(layout.pop(axis), letters, break_long_words=False))
        layout[f"{axis}axis"] = look("parts.axis", layout[f"{axis}axis"], title={"text": title})
    layout["meta"] = {"least_width": layout.pop("least_width")}
    return {"data": traces, "layout": layout}


def measure_colour(name: str) -> str:
    """The same colour for a measure in every chart, whichever others stand beside it."""
    further = look("colours.further")
    return look("colours.measures").get(name) or further[crc32(name.encode()) % len(further)]


def plain(text: object) -> str:
    """Users' text for a label or a tooltip, where Plotly would read tags, templates and TeX."""
    return escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def text_width(texts: Iterable[object]) -> int:
    """About how many pixels the longest takes as a label."""
    return 8 * max((len(str(text)) for text in texts), default=0)


def _merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(settings)
    for name, value in changes.items():
        if isinstance(value, dict):
            value = _merged(merged.get(name, {}), value)
        elif isinstance(value, np.ndarray | pd.Series) and value.dtype.kind == "f":
            value = value.round(4)  # further digits only make the page heavy
        merged[name] = value
    return merged
