"""Krippendorff's alpha with a bootstrap interval over items, and how to read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, SupportsFloat

import krippendorff
import numpy as np
import pandas as pd

from collolab.core.base.arrays import tally
from collolab.core.base.wording import sentence
from collolab.core.judgements.panel import Panel, ratio

Level = Literal["ordinal", "interval"]
# What a value of alpha means, or why there is none.
Reading = Literal["too_few", "constant", "one_item", "good", "tentative", "skewed", "chance", "noisy"]
RESAMPLES = 1000
# Fewer items with two ratings cannot speak for the others, unless they are half of all.
ITEMS_FOR_ALPHA = 20
# Krippendorff's own thresholds.
GOOD, TENTATIVE = 0.8, 0.667
# `krippendorff` holds three arrays of items × values × values, and is slow beyond this many cells.
PACKAGE_CELLS = 1_000_000
_CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Profiles:
    """All that alpha sees of the items. Those with one profile are one of the `rows`, and `items` counts them.

    An ordinal profile says how often each value was given. A slider gives too many values for that, and an interval
    profile has the number of ratings, their sum and their sum of squares. The rows are sorted, so that the order of a
    file cannot change the resamples.
    """

    level: Level
    rows: np.ndarray
    items: np.ndarray

    @classmethod
    def of(cls, shared: Panel, level: Level) -> "Profiles":
        is_rated = shared.per_item > 0
        if level == "interval":
            x = shared.value - shared.value.min()
            moments = np.column_stack([shared.per_item, shared.item_sums(x), shared.item_sums(x**2)])
            return cls(level, *np.unique(moments[is_rated].round(12), axis=0, return_counts=True))
        columns, items = tally([shared.where(shared.value == x).per_item[is_rated] for x in np.unique(shared.value)])
        return cls(level, np.column_stack(columns), items)

    def alphas(self, samples: np.ndarray) -> np.ndarray:
        """Alpha of each sample, which is a row that says how many items of each profile it holds.

        A sum of squared distances over pairs is a variance, so no matrix of coincidences is needed.
        """
        samples, rows = samples.astype(float), self.rows.astype(float)
        if self.level == "interval":
            m, sums, squares = rows.T
        else:
            # The ordinal distance of two values is the interval distance of their mid-ranks.
            margins = samples @ rows
            ranks = np.cumsum(margins, axis=1) - (margins + margins.sum(axis=1, keepdims=True)) / 2
            m, sums, squares = rows.sum(axis=1), ranks @ rows.T, ranks**2 @ rows.T
        n = samples @ m
        observed = np.vecdot(samples, (m * squares - sums**2) / (m - 1))
        expected = (n * np.vecdot(samples, squares) - np.vecdot(samples, sums) ** 2) / (n - 1)
        return 1 - ratio(observed, expected.round(9))

    def alpha(self) -> float:
        """By `krippendorff`. Where that would be slow, the bootstrap's formula gives the same number."""
        if self.level == "interval" or self.items.sum() * self.rows.shape[1] ** 2 > PACKAGE_CELLS:
            return self.alphas(self.items[None])[0]
        return krippendorff.alpha(value_counts=self.rows.repeat(self.items, axis=0), level_of_measurement="ordinal")


def resamples(items: np.ndarray, seed: int, count: int = RESAMPLES) -> Iterator[np.ndarray]:
    """Items drawn with replacement, a block of samples at a time. `items` counts those of each kind."""
    random, total, kinds = np.random.default_rng(seed), items.sum(), len(items)
    block = max(_CELLS_AT_ONCE // kinds, 1)
    for done in range(0, count, block):
        size = min(block, count - done)
        # A multinomial draw costs as much per kind as ten plain draws of an item.
        if total > 10 * kinds:
            yield random.multinomial(total, items / total, size)
        else:
            drawn = np.arange(kinds).repeat(items)[random.integers(total, size=(size, total))]
            # Each sample gets a range of numbers of its own, so that one bincount counts them all.
            drawn += kinds * np.arange(size)[:, None]
            yield np.bincount(drawn.ravel(), minlength=size * kinds).reshape(size, kinds)


@dataclass(frozen=True)
class Agreement:
    level: Level
    reading: Reading
    items: int  # those with two ratings or more, on which it rests
    alpha: float | None = None
    low: float | None = None
    high: float | None = None
    # The share of pairs of one item's ratings that are equal, each rating counting once as in alpha.
    raw: float | None = None
    nominal: float | None = None
    commonest: float | None = None
    commonest_share: float | None = None

    @property
    def note(self) -> str:
        return sentence("gold.txt", "reading", self)

    def __str__(self) -> str:
        return sentence("gold.txt", "agreement", self)


def agreement(panel: Panel, level: Level = "ordinal", seed: int | None = None) -> Agreement:
    """With a `seed` it has an interval."""
    shared = panel.shared()
    items = int(np.count_nonzero(shared.per_item))
    if not items or items < min(ITEMS_FOR_ALPHA, np.count_nonzero(panel.per_item) / 2):
        return Agreement(level, "too_few", items)
    value, values = pd.factorize(shared.value, sort=True)
    shares = np.bincount(value) / len(value)
    commonest = values[shares.argmax()]
    if len(values) == 1:
        return Agreement(level, "constant", items, raw=1.0, commonest=commonest)

    profiles = Profiles.of(shared, level)
    alpha, low, high = _tidy(profiles.alpha()), None, None
    if seed is not None and items > 1:
        alphas = np.concatenate([profiles.alphas(block) for block in resamples(profiles.items, seed)])
        low, high = map(_tidy, np.nanpercentile(alphas, [2.5, 97.5]))
    answer = pd.factorize(shared.item * len(values) + value)[0]
    raw = _tidy(np.mean((np.bincount(answer)[answer] - 1) / (shared.per_item[shared.item] - 1)))
    nominal = _tidy(1 - (1 - raw) * (1 - 1 / len(value)) / (1 - shares @ shares))
    reading = _reading(alpha, items, shares)
    return Agreement(level, reading, items, alpha, low, high, raw, nominal, commonest, shares.max())


def _tidy(figure: SupportsFloat) -> float:
    """So that no agreement is 0, and not −1e-16."""
    return round(float(figure), 12) + 0.0


def _reading(alpha: float, items: int, shares: np.ndarray) -> Reading:
    if items == 1:
        return "one_item"
    if alpha >= GOOD:
        return "good"
    if alpha >= TENTATIVE:
        return "tentative"
    if shares.max() >= max(1.5 / len(shares), 0.7):
        return "skewed"
    return "noisy" if alpha > 0 else "chance"
