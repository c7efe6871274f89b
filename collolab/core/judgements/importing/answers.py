"""From what stands in a cell to a number, and which scale the numbers were given on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError, Note
from collolab.core.base.tables import BLANKS, YES_NO, parse_numbers
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import key_column, word_key

# Text to number. None makes the text count as no answer.
Labels = Mapping[str, int | None]

FIVE_POINTS = Scale(1, 5)
# Answers go no further from 0 than this, unless they come from a slider.
LIKERT_REACH, SLIDER_REACH = 10, 100
# "1 - never" and "never (1)". With a second number, as in "2 or 3", or with no word, a cell is not that clear.
_NUMBERED = r"^([+\-−]?\d+)[\s\-–—=:.)(]+\pL\D*$|^\D*\pL\D*\(([+\-−]?\d+)\)$"
_USUAL = list(map(Scale.of, ["0-1", "1-5", "0-5", "1-7", "-2-2", "-3-3", "1-10", "0-10", "0-100"]))
# These are also what a usual scale looks like when nobody chose its top.
_RARER = list(map(Scale.of, ["1-4", "1-6", "1-9", "0-2", "0-3", "0-4", "0-6", "-1-1", "1-100"]))
_NUMBER = r"(?<![\w.,/])([-+]?\d{1,3})"
_RANGE = re.compile(rf"(?i){_NUMBER}\s*(?:[-–—]|\.\.\.?|(?:to|bis|tot|до|do|až|[aà]|al|ile)\b)\s*\+?(\d{{1,3}})\b")
_EXPLAINED = re.compile(rf"{_NUMBER}\s*(?:[=(–—-]|\bmeans\b|\bbeing\b|\bis\b)\s*[\"“„«]?[^\W\d]")
# `Fragen 1-6` numbers the questions. In `Rate these items 1-7` the range is the scale.
_NUMBERING = re.compile(
    r"(?i)(\b(questions|fragen|preguntas|perguntas|domande|pytania|otázky|вопрос[ыа][хм]?|nos?|nr)"
    r"|(^|[.,:(] ?)(items|phrases|ítems|aufgaben|задания))\.?\s*\d+\s*(\W|to|bis)\s*\d+"
)


class Answers:
    """What stands in some cells. Its series have an entry for each spelling, and `numbers` for those that have one."""

    def __init__(self, cells: pd.Series, scale: Scale = FIVE_POINTS, labels: Labels | None = None) -> None:
        self.count = cells.value_counts(sort=False)
        text = self.count.index.to_series().astype("str")
        self.key = key = key_column(text)
        text = text.str.normalize("NFKC")  # East Asian keyboards type wide digits
        number = parse_numbers(text.str.replace(_NUMBERED, r"\1\2", regex=True))
        if scale.range == 1:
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

    def fitting(self, *scales: Scale) -> list[Scale]:
        """Those that hold nearly all numbers, so that neither a code for no answer nor a slip stretches the scale."""
        kept = self.numbers.drop(self.missing_codes)
        numbers, counts = kept.to_numpy(), self.count[kept.index].to_numpy()
        least = 0.98 * counts.sum()
        return [scale for scale in scales if counts[(scale.low <= numbers) & (numbers <= scale.high)].sum() >= least]

    def reach(self, scale: Scale) -> bool:
        """Whether both its ends were chosen."""
        return set(scale) <= set(self.numbers)

    def settle(self, scale: Scale) -> bool:
        """Whether it is a usual scale, and needs no confirming."""
        return scale in _USUAL and self.reach(scale)

    def _are_few(self) -> bool:
        """Among 30 ratings, a top answer that one in ten should give is missed less than once in twenty times."""
        return self.count[self.numbers.index].sum() < 30

    def scale_in_file(self, questions: Sequence[str], from_zero: bool) -> tuple[Scale | None, str]:
        """The scale that the file itself gives, if it does, and any doubt about that. Each column has a question."""
        numbers = self.numbers
        lowest, highest = numbers.min(), numbers.max()
        if from_zero:  # on two, five, seven or eleven points, or a slider
            top = next((top for top in (1, 4, 6, 10) if highest <= top), 100)
            return Scale(0, top), "" if highest == top else "counts answers from 0, and does not say how far."
        if set(self.key[self.is_given].isin(YES_NO)) == {True}:
            return Scale(0, 1), ""
        columns = Counter(question[:2000].replace("−", "-") for question in questions)
        stated = {_scale_in(question, count) for question, count in columns.items()}
        if len(stated) == 1 and (only := stated.pop()) and self.fitting(only):
            return only, ""
        labelled = numbers[self.key.str.contains(r"\d.*\pL[\pL\pM]|\pL[\pL\pM].*\d")]
        if set(labelled) == {lowest, highest} and numbers.nunique() > 2 and lowest <= 1:
            return Scale(int(lowest), int(highest)), ""
        for question, count in columns.items():
            scale = Scale(1, count)
            if 1 < count <= 7 and scale in _ranges(question) and self.fitting(scale):
                if scale in _USUAL and highest == count:
                    return scale, ""
                return (
                    self.likeliest_scale(),
                    f"says {scale} above {count} items, which may be the scale or count them.",
                )
        return None, ""

    def likeliest_scale(self) -> Scale:
        """The shortest known scale whose two ends the answers reach, or else the first that holds them."""
        if self.numbers.empty:
            return FIVE_POINTS
        known = _USUAL + _RARER
        # Until words have their numbers, or with few answers, an unchosen top is no sign of a shorter scale.
        if (self.unknown_words or self._are_few()) and self.fitting(FIVE_POINTS):
            known = _USUAL
        holding = self.fitting(*known) or [FIVE_POINTS]
        return min(filter(self.reach, holding), key=lambda scale: scale.range, default=holding[0])

    def check_scale(self, scale: Scale) -> list[Note]:
        """For a scale that neither the file nor the user gave: a question, or a note where the doubt is slight."""
        if self.settle(scale):
            return []
        low, high = self.numbers.min(), self.numbers.max()
        if (scale == FIVE_POINTS and self._are_few()) or (scale in _USUAL and high == scale.high):
            return [
                Note("scale", f"The answers run from {low:g} to {high:g}, and the scale is taken as {scale}.", "scale")
            ]
        raise InputError(
            f"has answers from {low:g} to {high:g}, and does not say which were on offer. "
            "The scale's midpoint decides what counts as a collocation, so give the scale.",
            setting="scale",
        )


def _ranges(text: str) -> list[Scale]:
    return [Scale(int(low), int(high)) for low, high in _RANGE.findall(text)]


def _scale_in(question: str, columns: int) -> Scale | None:
    points = set(map(int, _EXPLAINED.findall(question)))
    ranges = _ranges(_NUMBERING.sub("", question))
    if ranges and ranges[0] != (1, columns):
        points = set(ranges[0])
    if len(points) < 2 or min(points) > 1 or (max(points) > 11 and max(points) != SLIDER_REACH):
        return None
    return Scale(min(points), max(points))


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
