"""From a file to a sheet, with nothing left in it that identifies a person."""

import re

import pandas as pd

from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.files import File
from collolab.core.base.tables import BLANKS, HEADER_WITHIN, find_header, members, open_table, parse_numbers, unzipped
from collolab.core.judgements.importing.codes import refuse_coded
from collolab.core.judgements.importing.headings import hint, is_summary, mentions
from collolab.core.judgements.importing.layout import Sheet, left_out
from collolab.core.judgements.importing.platforms import experiments, surveys
from collolab.core.judgements.importing.profile import Profile

MAX_COLUMNS = 10_000
_PLATFORMS = [
    surveys.qualtrics,
    experiments.mechanical_turk,
    experiments.jspsych,
    surveys.limesurvey,
    surveys.microsoft_forms,
    surveys.google_forms,
]
# An e-mail address, an IP address of either kind, or a telephone number.
_CONTACT = r"\S@[^\s@]+\.\w|^(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{0,4}|\+\d[\d ()-]{8,})$"


def read_sheet(file: File, headings: bool | None = None) -> Sheet:
    sheet = read_export(file, headings)
    refuse_coded(sheet, file.name)
    if sheet.platform:
        sheet.notes.insert(0, Note("platform", f"Recognised as an export of {sheet.platform}."))
    sheet.personal = _personal_columns(sheet)
    for at in sheet.personal:
        people = sheet.body[at].str.casefold()
        numbers = people.mask(people == "").factorize()[0] + 1
        sheet.cells.iloc[int(sheet.has_headings) :, at] = [f"person {number}" if number else "" for number in numbers]
    addressed = [at for at, title in enumerate(sheet.titles) if re.fullmatch(r"\S+@\S+\.\w+", title)]
    for number, at in enumerate(addressed, 1):
        sheet.cells.iat[0, at] = f"rater {number}"
    return sheet


def read_export(file: File, headings: bool | None = None) -> Sheet:
    """The sheet with its personal columns still in it. `headings` says whether a plain table starts with some."""
    with in_file(file.name):
        sheet = (
            experiments.jspsych_files(members(file))
            or experiments.pcibex(unzipped(file))
            or _read_table(file, headings)
        )
        if sheet.body.empty:
            raise InputError(" ".join(["has headings and no ratings.", *map(str, sheet.notes[1:])]))
        return sheet


def _read_table(file: File, headings: bool | None) -> Sheet:
    with open_table(file) as table:
        if table.cells.shape[1] > MAX_COLUMNS:
            raise InputError(f"has more than {MAX_COLUMNS:,} columns, the limit. Put one rating in each row.")
    cells = table.cells.iloc[_first_row(table.cells) :]
    recognised = (read(cells) for read in _PLATFORMS if headings is not False)
    if not (sheet := next(filter(None, recognised), None)):
        if headings is None:
            headings = _starts_with_headings(cells)
        sheet = Sheet(cells, has_headings=headings is not False, may_lack_headings=headings is None)
    if sheet.has_headings and (totals := _totals(sheet.body)):
        sheet.cells = sheet.cells.drop(totals)
        sheet.notes += left_out("totals", totals)
    sheet.notes.insert(0, table.note)
    return sheet


def _first_row(cells: pd.DataFrame) -> int:
    """Below any title. A title of two cells would pass for a row of a narrow table, so known names come first."""
    for at, row in enumerate(cells.head(HEADER_WITHIN).to_numpy().tolist()):
        if len(row) < 50 and {"rater", "rating"} <= set(map(hint, row)):
            return min(at, find_header(cells) or 0) if len(row) > 4 else at
        # A sparse first row of a table with no headings is no title.
        if at == 0 and all(cell in BLANKS or cell.isdigit() for cell in row[1:]) and any(row[1:]):
            return 0
    return find_header(cells) or 0


def _starts_with_headings(cells: pd.DataFrame) -> bool | None:
    """Whether the first row is unlike the rows below. None if it could be either."""
    first = cells.iloc[0].astype("str")
    if hint(first[0]) in ("rater", "item") or first[0].lower() == "id":
        return True
    if len(cells) == 1:
        return not first.iloc[-1].isdigit()
    # Columns can be numbered, with an empty corner above the labels of the rows.
    if not first[0] and cells[0].iloc[1:].ne("").all() and first.is_unique:
        return True
    below, numbers = Profile(cells.iloc[1:]), parse_numbers(first).dropna()
    if len(numbers) > 1 and numbers.diff().min() > 0:  # they may number the columns
        is_run = numbers.iloc[0] == numbers.diff().max() == 1
        is_unlike_rows = any(below.spaced & ~first.str.contains(" "))
        is_beyond_answers = numbers.max() > below.highest[numbers.index].max()
        if sum([is_run, is_unlike_rows, is_beyond_answers]) > 1 or numbers.min() > 100:
            return True
        if (is_run and len(numbers) > 3) or (is_unlike_rows and len(numbers) > 2):
            return None
    is_answer = first.str.casefold().isin(BLANKS) | first.isin(below.text) | first.index.isin(numbers.index)
    # `4 - often` is an answer too if the rows below have such, and `1. thick beard` is none.
    if below.matching(r"^\d+\W+\pL")[below.like_answers].any():
        is_answer |= first.str.match(r"\d+\W+\pL")
    return bool(is_answer.iloc[1:].mean() < 0.5 or (len(first) < 5 and not is_answer.iloc[-1]))


def _totals(body: pd.DataFrame) -> list:
    """The last lines, if they are labelled so, or if their fractions are the means of the whole numbers above."""
    labels = body[0]
    lines = [line for line, label in labels.tail(3).items() if is_summary(label) and sum(labels == label) == 1]
    if lines or len(body) < 3:
        return lines
    last = parse_numbers(body.iloc[-1])
    fractions = last[last % 1 > 0].head(10)
    above = body[fractions.index].iloc[:-1].apply(parse_numbers)
    if len(fractions) > 1 and not (above % 1 > 0).any(axis=None) and all(abs(above.mean() - fractions) < 0.051):
        return [body.index[-1]]
    return []


def _personal_columns(sheet: Sheet) -> list[int]:
    """By the platform's word, by their cells, or by a heading above cells that are no ratings."""
    cells, titles = Profile(sheet.body), sheet.titles
    holds_contacts = cells.matching(_CONTACT) > 0.3
    columns_are_raters = list(map(hint, titles)).count("numbered") > 1

    def is_personal(at: int, name: str) -> bool:
        if hint(name) == "identifying":
            return True
        if cells.like_answers[at] or columns_are_raters or at in sheet.uses or name.lower().startswith("item"):
            return False
        return mentions(name, "personal")

    return [
        at
        for at, names in enumerate(zip(titles, sheet.codes or titles, strict=True))
        if at in sheet.personal or holds_contacts[at] or any(is_personal(at, name) for name in names)
    ]
