"""Where the points of a scatter plot get their labels, so that none meets another label or a point."""

from collections.abc import Sequence

import numpy as np

from collolab.core.charts.style import plain, text_width

# In pixels: what axes and margins take of a plot's width and height, and half of a point and of a line of text.
_AROUND, _POINT, _HALF_LINE = np.array([120, 190]), 6, 8
_SIDES = {"top center": (0, 1), "bottom center": (0, -1), "middle right": (1, 0), "middle left": (-1, 0)}
_MOST_TRIED = 200


def label_sides(points: np.ndarray, places: np.ndarray, texts: Sequence[str], size: tuple[int, int]) -> np.ndarray:
    """The side of each label in a plot of at least this size, or "" where it has no room. Low `places` choose first."""
    span, low = size - _AROUND, np.nanmin(points, axis=0)
    pixels = (points - low) / np.maximum(np.nanmax(points, axis=0) - low, 1e-9) * span
    centres, halves = pixels, np.full(pixels.shape, _POINT)
    sides = np.full(len(points), "", object)
    for at in np.argsort(places, kind="stable")[:_MOST_TRIED]:
        half = np.array([text_width([texts[at]]) / 2, _HALF_LINE])
        for side, direction in _SIDES.items():
            centre = pixels[at] + (half + _POINT) * direction
            meets = (np.abs(centres - centre) < halves + half).all(axis=1)
            meets[at] = False
            leaves_plot = direction[0] and not half[0] <= centre[0] <= span[0] - half[0]
            if not (meets.any() or leaves_plot):
                sides[at] = side
                centres, halves = np.vstack([centres, centre]), np.vstack([halves, half])
                break
    return sides


def labelled(texts: Sequence[str], sides: Sequence[str]) -> dict[str, list[str]]:
    """A trace's labels, for the sides of `label_sides`."""
    return {
        "text": [plain(text) if side else "" for text, side in zip(texts, sides, strict=True)],
        "textposition": [side or "top center" for side in sides],
    }
