"""The codes by which the answers to an exported questionnaire find their way back."""

import re
from collections import defaultdict

from collolab.core.base.errors import InputError
from collolab.core.judgements.importing.layout import Sheet

# A survey's tag, then `i` for an item, `q` for a question or `o` for the consent, and a number: k3fa9i12.
# Qualtrics adds the list (k3fa9i12_2), and LimeSurvey's full headings start with [k3fa9i12].
_CODE = re.compile(r"\[?(k[0-9a-f]{4}[iqo]\d+)(?:_\d+)?(?:\]|\.|$)")
TAG_LENGTH = 5


class CodedAnswers(InputError):
    """Only the survey that gave out the `code` knows its items' roles and words."""

    code: str


def refuse_coded(sheet: Sheet, file: str) -> None:
    if code := next(iter(coded_columns(sheet)), None):
        error = CodedAnswers("holds answers to a survey that Collolab exported. Add them on its Platform page.", file)
        error.code = code
        raise error


def coded_columns(sheet: Sheet) -> dict[str, list[int]]:
    """The columns of each code."""
    found = defaultdict(list)
    for at, name in enumerate(sheet.codes or sheet.titles):
        if code := _CODE.match(name.lower()):
            found[code[1]].append(at)
    return dict(found)
