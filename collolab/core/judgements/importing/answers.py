"""From what stands in a cell to a number on the scale."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.base.tables import parse_numbers
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import key_column, word_key

# Text to number. None makes the text count as no answer.
Labels = Mapping[str, int | None]

BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null"}
YES_NO = dict.fromkeys(["yes", "y", "true", "да", "истина", "áno", "ano", "ja", "wahr", "oui", "sí", "tak"], 1)
YES_NO |= dict.fromkeys(["no", "n", "false", "нет", "ложь", "nie", "ne", "nein", "falsch", "nee", "non"], 0)
LABELS = YES_NO | {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "+": 1, "-": 0}
# Answers go no further from 0 than this, unless they come from a slider.
LIKERT_REACH, SLIDER_REACH = 10, 100
# "1 - never" and "never (1)". With a second number, as in "2 or 3", or with no word, a cell is not that clear.
_NUMBERED = r"^([+\-−]?\d+)[\s\-–—=:.)(]+\pL\D*$|^\D*\pL\D*\(([+\-−]?\d+)\)$"


class Answers:
    """What stands in some cells. Its series have an entry for each spelling, and `numbers` for those that have one."""

    def __init__(self, cells: pd.Series, scale: Scale | None = None, labels: Labels | None = None) -> None:
        self.count = cells.value_counts(sort=False)
        text = self.count.index.to_series().astype("str")
        self.key = key = key_column(text)
        text = text.str.normalize("NFKC")  # East Asian keyboards type wide digits
        number = parse_numbers(text.str.replace(_NUMBERED, r"\1\2", regex=True))
        if scale and scale.range == 1:
            number = number.fillna(key.map(YES_NO) + scale.low)
        given = {word_key(label.strip()): value for label, value in (labels or {}).items()}
        self.number = number = number.mask(key.isin(given), key.map(given).astype(float))
        self.numbers = number.dropna()
        self.is_given = number.notna() | ~key.isin([*BLANKS, *given])
        self.unknown_words = key.index[self.is_given & number.isna()].tolist()

    def unclear(self, scale: Scale) -> pd.Series:
        """The counts of those that are neither blank nor on the scale."""
        return self.count[self.is_given & ~self.number.between(*scale)]

    @cached_property
    def missing_codes(self) -> list[str]:
        """Numbers such as 99 or -1 that lie well apart from all other answers. They stand for no answer."""
        numbers = self.numbers
        may_be_code = (abs(numbers) > LIKERT_REACH) | numbers.isin([9, -9, -1])
        rest = numbers[~may_be_code]
        codes = numbers.index[may_be_code & ~numbers.between(rest.min() - 1, rest.max() + 1)].tolist()
        # A slider's answers lie far apart too.
        return codes if len(codes) <= 3 and len(rest) > 1 else []

    def fit(self, scale: Scale) -> bool:
        """Whether it holds nearly all numbers, so that neither a code for no answer nor a slip stretches a scale."""
        numbers = self.numbers.drop(self.missing_codes)
        count = self.count[numbers.index]
        return count[numbers.between(*scale)].sum() >= 0.98 * count.sum()

    def reach(self, scale: Scale) -> bool:
        """Whether both its ends were chosen."""
        return set(scale) <= set(self.numbers)


def other_questions(groups: pd.Series, cells: pd.Series, least: float = 0.2) -> list[str]:
    """The groups of rows that hold words or large numbers, such as a sex or an age, where the rest hold ratings."""
    answers = Answers(cells)
    size = cells.map(abs(answers.number).where(answers.is_given, 0))
    is_foreign = size.isna()
    if np.mean(size > LIKERT_REACH) < 0.5:
        is_foreign |= size > LIKERT_REACH
    is_other = is_foreign.groupby(groups.array).transform("mean") >= least
    if is_other.all() or is_foreign[~is_other].mean() > 0.02:
        return []
    return groups[is_other].unique().tolist()
