"""The scale on which people answered."""

import re
from typing import NamedTuple

import numpy as np

from collolab.core.base.errors import InputError

MAX_POINTS = 1001
MAX_END = 10_000


class Scale(NamedTuple):
    low: int = 1
    high: int = 5

    @classmethod
    def of(cls, ends: "tuple[int, int] | str") -> "Scale":
        """A checked scale, from its two ends or from text such as `1-5` or `-3 to 3`."""
        if isinstance(ends, str):
            typed = re.fullmatch(
                r"([+-]?\d{1,9})\s*(?:[-–—:]|\.\.|to)\s*([+-]?\d{1,9})", ends.strip().replace("−", "-")
            )
            if not typed:
                raise InputError(f"The scale '{ends}' is not two whole numbers, such as 1-5.")
            ends = int(typed[1]), int(typed[2])
        low, high = map(int, ends)
        if low >= high:
            raise InputError(f"The scale's first end, {low}, must be below its second, {high}.")
        if high - low >= MAX_POINTS or max(-low, high) > MAX_END:
            raise InputError(f"A scale has at most {MAX_POINTS:,} points, between −{MAX_END:,} and {MAX_END:,}.")
        return cls(low, high)

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"

    @property
    def midpoint(self) -> float:
        return (self.low + self.high) / 2

    @property
    def range(self) -> int:
        return self.high - self.low

    def step(self, values: np.ndarray) -> float:
        """How finely people answered: in whole points, in half points, or on a slider."""
        for step in (1, 0.5):
            if (values % step == 0).all():
                return step
        return self.range / 100

    def signed(self, values: np.ndarray) -> np.ndarray:
        """Points of the scale as scores from −1 to 1. Rounding keeps a tie at the midpoint from taking a side."""
        return np.round((np.clip(values, self.low, self.high) - self.midpoint) / (self.range / 2), 12) + 0.0
