"""The codes by which the answers to an exported questionnaire find their way back."""

import re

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
    if codes := coded_columns(sheet):
        error = CodedAnswers("holds answers to a survey that Collolab exported. Add them on its Platform page.", file)
        error.code = codes[min(codes)]
        raise error


def coded_columns(sheet: Sheet) -> dict[int, str]:
    """The code of each column that has one."""
    names = sheet.codes or sheet.titles
    return {at: code[1] for at, name in enumerate(names) if (code := _CODE.match(name.lower()))}
