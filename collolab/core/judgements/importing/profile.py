"""What a table's columns hold, worked out for all of them at once, since there may be thousands."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from collolab.core.base.tables import YES_NO
from collolab.core.judgements.importing.answers import FIVE_POINTS, LIKERT_REACH, SLIDER_REACH, Answers, Labels
from collolab.core.judgements.scale import Scale

DATE = r"^(?:\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{2,4}|\d{4}[-/.] ?\d{1,2}[-/.] ?\d|\w{3} \w{3} \d\d \d\d:)"
# A scale in words has no more points than this.
MOST_LABELS = 11


def sample(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows from all over the table: at most 2,000, or 400,000 cells."""
    return rows.iloc[:: len(rows) // min(2000, 400_000 // rows.shape[1]) + 1]


class Profile:
    """Arrays have one entry per column, and describe its filled cells in a sample of the rows."""

    def __init__(self, body: pd.DataFrame, scale: Scale = FIVE_POINTS, labels: Labels | None = None) -> None:
        cells = sample(body).to_numpy(object).T
        codes, spellings = pd.factorize(cells.ravel())
        self._codes = codes = codes.reshape(cells.shape)
        answers = Answers(pd.Series(spellings, dtype="str"), scale, labels)
        # These have one entry per spelling. Yes and no are one answer, so that a column of either is like the other.
        self.text = text = answers.key.index
        self._number = number = answers.number.to_numpy()
        self._is_given = answers.is_given.to_numpy()
        self._key = np.where(answers.key.isin(YES_NO), "yes", answers.key)
        self._reach = max(map(abs, scale))

        self.count = self._is_given[codes].sum(axis=1)
        self.filled = self.count / max(cells.shape[1], 1)
        self.numbers = number[codes]
        self.highest = np.fmax.reduce(self.numbers, axis=1, initial=0)
        self.numeric = self.share(~np.isnan(number)) > 0.5
        # Half points are ratings. Finer fractions are mostly means and measures.
        self.fractional = self.share(np.floor(2 * number) < 2 * number) > 0.25
        self.dated = self.matching(DATE) > 0.8
        # Words, as opposed to numbers, codes, dates and addresses. In Indic scripts a vowel is a mark (M).
        is_words = text.str.contains(r"\pL[\pL\pM]") & ~text.str.fullmatch(r"\S*[\d_/@]\S*")
        self.worded = (self.share(is_words) > 0.5) & ~self.dated & ~self.numeric
        self.spaced = self.worded & (self.matching(r"\pL\S* .*\pL") > 0.5)
        self.single_words = self.worded & ~self.spaced
        self.like_names = self.worded & (self.share(text.str.istitle()) > 0.7)

        self._keys = [set(keys) - {""} for keys in np.where(self._is_given, self._key, "")[codes].tolist()]
        self.variety = np.array(list(map(len, self._keys)))
        # Small numbers, or a few labels that another column has too. `12 Main Street` is neither.
        is_number = ~text.str.match(r"\d+ +\pL") & (abs(number) <= max(SLIDER_REACH, self._reach))
        has_labels = (self.variety <= MOST_LABELS) & ~self.dated
        is_label = text.str.contains(r"\pL") & (self._columns_with(np.flatnonzero(has_labels)) > 1)
        self.like_answers = (self.share(is_number) > 0.25) | (has_labels & (self.share(is_label) > 0.25))

    def share(self, chosen: np.ndarray) -> np.ndarray:
        """Of each column's filled cells, with one of the `chosen` spellings."""
        return (chosen & self._is_given)[self._codes].sum(axis=1) / np.maximum(self.count, 1)

    def matching(self, pattern: str) -> np.ndarray:
        return self.share(self.text.str.contains(pattern))

    def _columns_with(self, columns: Iterable[int]) -> np.ndarray:
        """For each spelling, how many of these columns have it."""
        counts = Counter(key for at in columns for key in self._keys[at])
        return np.array([counts[key] for key in self._key])

    def on_scale_of(self, block: Sequence[int]) -> np.ndarray:
        """Which columns draw on the same answers as a block of ratings."""
        if not self.numeric[block[0]]:
            return self.share(self._columns_with(block) > 0) > 0.25
        is_slider = np.median(self.highest[block]) > max(LIKERT_REACH, self._reach)
        reach = max(SLIDER_REACH if is_slider else LIKERT_REACH, self._reach)
        # Many different answers out of reach are counts or ages. One or two are codes.
        strays = set(self._key[abs(self._number) > reach])
        is_near = (self.share(abs(self._number) <= reach) > 0.25) & [len(keys & strays) < 3 for keys in self._keys]
        return is_near & (self.fractional <= self.fractional[block[0]])
