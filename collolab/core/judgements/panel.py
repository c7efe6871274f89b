"""Ratings as three integer-coded arrays, so that memory follows the ratings and never raters × items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, distinct
from collolab.core.linguistics.keys import distinct_keys

PAIR = ["node", "pattern", "collocate"]
ITEM_COLUMNS = [*PAIR, "phrase"]


@dataclass(frozen=True)
class Panel:
    """Sums and means are of the ratings, or of other `values` that have one entry for each rating."""

    rater: np.ndarray
    item: np.ndarray
    value: np.ndarray
    raters: int
    items: int
    # Where several surveys or files were combined, which raters came from each.
    sources: Sequence[np.ndarray] = ()

    def __len__(self) -> int:
        return len(self.value)

    def where(self, kept: np.ndarray) -> "Panel":
        """Some of the ratings. Raters and items keep their numbers."""
        if kept.dtype == bool:
            if kept.all():
                return self
            kept = np.flatnonzero(kept)
        return replace(self, rater=self.rater[kept], item=self.item[kept], value=self.value[kept])

    def of_raters(self, chosen: np.ndarray) -> "Panel":
        return self.where(chosen[self.rater])

    def of_items(self, chosen: np.ndarray) -> "Panel":
        return self.where(chosen[self.item])

    def rated(self) -> "Panel":
        """Without the blanks, which stand for "I don't know this word"."""
        return self.where(~np.isnan(self.value))

    def shared(self) -> "Panel":
        """The ratings of items that have two or more."""
        return self.of_items(self.per_item > 1)

    @cached_property
    def per_item(self) -> np.ndarray:
        """How many ratings each item has."""
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def per_rater(self) -> np.ndarray:
        return np.bincount(self.rater, minlength=self.raters)

    @property
    def present(self) -> np.ndarray:
        """Whether each rater has a rating here."""
        return self.per_rater > 0

    def item_sums(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.item, self.value if values is None else values, self.items)

    def rater_sums(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.rater, self.value if values is None else values, self.raters)

    def item_means(self, values: np.ndarray | None = None) -> np.ndarray:
        return ratio(self.item_sums(values), self.per_item)

    def rater_means(self, values: np.ndarray | None = None) -> np.ndarray:
        return ratio(self.rater_sums(values), self.per_rater)

    def centred(self, values: np.ndarray) -> np.ndarray:
        """Each value less the mean of its rater's."""
        return values - self.rater_means(values)[self.rater]

    def standardised(self, least_sd: float = 1e-9) -> "Panel":
        """The ratings as each rater's z-scores."""
        deviations = self.centred(self.value)
        sd = np.sqrt(self.rater_means(deviations**2))
        return replace(self, value=deviations / np.maximum(sd, least_sd)[self.rater])

    def predicted_by(self, chosen: np.ndarray) -> np.ndarray:
        """For each z-score, the mean of the other chosen raters on its item, drawn towards 0 by one rating's worth."""
        counts = chosen[self.rater].astype(float)
        values = counts * self.value
        return (self.item_sums(values)[self.item] - values) / (self.item_sums(counts)[self.item] - counts + 1)

    def matrix(self, values: np.ndarray) -> Any:
        """A sparse matrix of items by raters. Its products are faster than repeated sums."""
        from scipy.sparse import csr_array

        return csr_array((values, (self.item, self.rater)), shape=(self.items, self.raters))

    def item_quantiles(self, ranks: np.ndarray) -> np.ndarray:
        """Each item's rating of the given 0-based rank, or NaN where it has none such."""
        counts = self.per_item
        ordered = np.append(self.value[np.lexsort((self.value, self.item))], np.nan)
        return ordered[np.where((ranks >= 0) & (ranks < counts), np.cumsum(counts) - counts + ranks, -1)]

    def item_medians(self) -> np.ndarray:
        return self.item_quantiles(np.array([self.per_item - 1, self.per_item]) // 2).mean(axis=0)


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """A quotient that is NaN where the denominator is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def item_codes(ratings: pd.DataFrame) -> np.ndarray:
    """Number the items in order of appearance. Spellings with one key are one item, unless their lemmas differ."""
    codes = np.zeros(len(ratings), dtype=np.int64)
    for name in ratings.columns.intersection(["item", *PAIR]):
        spellings, spelt = distinct_keys(ratings[name])
        words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spellings))
        keys, keyed = distinct(pc.binary_join(words, pa.scalar(" ", TEXT)))
        codes = pd.factorize(codes * len(keys) + keyed[spelt])[0]
    return codes


def first_cells(table: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """As text, the first row that has each code, in the order of the codes."""
    rows = pd.Series(codes).drop_duplicates().sort_values().index
    return table.iloc[rows].astype("str").fillna("").reset_index(drop=True)
