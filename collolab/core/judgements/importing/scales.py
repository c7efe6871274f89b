"""Which scale a file's answers were given on. Its midpoint decides the sign of every score."""

import re
from collections import Counter
from collections.abc import Sequence

from collolab.core.base.errors import InputError, Note
from collolab.core.judgements.importing.answers import YES_NO, Answers
from collolab.core.judgements.scale import Scale

# Answers that reach both ends of one of these need no confirming.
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


def scale_in_file(questions: Sequence[str], answers: Answers, from_zero: bool) -> tuple[Scale | None, str]:
    """The scale that the file itself gives, if it does, and any doubt about that. Each column has a question."""
    numbers = answers.numbers
    lowest, highest = numbers.min(), numbers.max()
    if from_zero:  # on two, five, seven or eleven points, or a slider
        top = next((top for top in (1, 4, 6, 10) if highest <= top), 100)
        return Scale(0, top), "" if highest == top else "counts answers from 0, and does not say how far."
    if set(answers.key[answers.is_given].isin(YES_NO)) == {True}:
        return Scale(0, 1), ""
    columns = Counter(question[:2000].replace("−", "-") for question in questions)
    stated = {_scale_in(question, count) for question, count in columns.items()}
    if len(stated) == 1 and (only := stated.pop()) and answers.fit(only):
        return only, ""
    labelled = numbers[answers.key.str.contains(r"\d.*\pL\pL|\pL\pL.*\d")]
    if set(labelled) == {lowest, highest} and numbers.nunique() > 2 and lowest <= 1:
        return Scale(int(lowest), int(highest)), ""
    for question, count in columns.items():
        scale = Scale(1, count)
        if 1 < count <= 7 and scale in _ranges(question) and answers.fit(scale):
            if scale in _USUAL and highest == count:
                return scale, ""
            return likeliest_scale(answers), f"says {scale} above {count} items, which may be the scale or count them."
    return None, ""


def _ranges(text: str) -> list[Scale]:
    return [Scale(int(low), int(high)) for low, high in _RANGE.findall(text)]


def _scale_in(question: str, columns: int) -> Scale | None:
    points = set(map(int, _EXPLAINED.findall(question)))
    ranges = _ranges(_NUMBERING.sub("", question))
    if ranges and ranges[0] != (1, columns):
        points = set(ranges[0])
    if len(points) < 2 or min(points) > 1 or 11 < max(points) != 100:
        return None
    return Scale(min(points), max(points))


def likeliest_scale(answers: Answers) -> Scale:
    """The shortest known scale whose two ends the answers reach, or else the first that holds them."""
    if answers.numbers.empty:
        return Scale()
    known = _USUAL + _RARER
    # Until words have their numbers, or with few answers, an unchosen top is no sign of a shorter scale.
    if (answers.unknown_words or _are_few(answers)) and answers.fit(Scale()):
        known = _USUAL
    holding = list(filter(answers.fit, known)) or [Scale()]
    return min(filter(answers.reach, holding), key=lambda scale: scale.range, default=holding[0])


def is_settled(scale: Scale, answers: Answers) -> bool:
    return scale in _USUAL and answers.reach(scale)


def check_scale(scale: Scale, answers: Answers) -> list[Note]:
    """For a scale that neither the file nor the user gave: a question, or a note where the doubt is slight."""
    if is_settled(scale, answers):
        return []
    low, high = answers.numbers.min(), answers.numbers.max()
    if (scale == Scale() and _are_few(answers)) or (scale in _USUAL and high == scale.high):
        return [Note("scale", f"The answers run from {low:g} to {high:g}, and the scale is taken as {scale}.", "scale")]
    raise InputError(
        f"has answers from {low:g} to {high:g}, and does not say which were on offer. "
        "The scale's midpoint decides what counts as a collocation, so give the scale.",
        setting="scale",
    )


def _are_few(answers: Answers) -> bool:
    """Among 30 ratings, a top answer that one in ten should give is missed less than once in twenty times."""
    return answers.count[answers.numbers.index].sum() < 30
