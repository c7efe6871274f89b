"""Ratings from anyone's file: a platform's export, or a long or wide table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import File, Source
from collolab.core.base.tables import column_name
from collolab.core.judgements.importing.answers import Labels
from collolab.core.judgements.importing.guessing import guess_layout
from collolab.core.judgements.importing.layout import USES, Layout
from collolab.core.judgements.importing.questions import split_questions
from collolab.core.judgements.importing.reading import read_sheet
from collolab.core.judgements.importing.sheet import ROWS, Sheet, listed
from collolab.core.judgements.importing.unpacking import Ratings, SheetReading
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import word_key


def read_ratings(
    source: Source,
    scale: tuple[int, int] | None = None,
    labels: Labels | None = None,
    *,
    shape: str = "",
    columns: Mapping[str, str] | None = None,
    controls: Mapping[str, str] | None = None,
    repeats: str = "refuse",
    question: str | Sequence[str] = (),
    headings: bool | None = None,
    by: Sequence[str] = (),
) -> Ratings:
    """Where no reading explains the whole table, an InputError proposes the best and names the setting that decides.

    The scale is 1 to 5 unless it is given or the file tells. `labels` gives numbers to answers in words.
    `shape`, `headings` and `columns`, which maps a heading or a column's number to its use, win over what is guessed.
    `controls` maps items to `anchor`, `distractor` or `omit`. `question` picks among several that were asked.
    Columns that are headed as in `by` are kept for comparing, as labels of the items or as the raters' background.
    """
    file = File.open(source)
    with in_file(file.name):
        sheet = read_sheet(file, headings)
        named = _by_position(sheet, columns) if columns else {}
        wanted = set(map(column_name, by)) - USES.keys()
        compared = [at for at, title in enumerate(sheet.titles) if column_name(title) in wanted and at not in named]
        layout = guess_layout(sheet, scale and Scale.of(scale), labels, shape, dict.fromkeys(compared, "label") | named)
        layout.controls, layout.repeats = dict(controls or {}), repeats
        layout.question = [question] if isinstance(question, str) else question
        reading = SheetReading(_for_comparing(sheet, layout, compared), layout)
        reading.guess_scale(sheet.from_zero, default=Scale())
        ratings = reading.ratings(sheet.personal)
    ratings.notes[:0] = sheet.notes
    return ratings


def _for_comparing(sheet: Sheet, layout: Layout, compared: list[int]) -> pd.DataFrame:
    """A column that the item fixes stays a label, and one that the rater fixes is background.

    Any other holds conditions, in each of which a phrase makes an item. The cells get a copy of it as a part of that.
    """
    items = layout.columns("item") or layout.columns("collocate") + layout.columns("node")

    def is_fixed(at: int, by: list[int]) -> bool:
        return bool(by) and sheet.body.groupby(by)[at].nunique().max() == 1

    copied = []
    for at in compared:
        if is_fixed(at, items):
            continue
        if layout.shape == ROWS or is_fixed(at, layout.columns("rater")):
            layout.uses[at] = "background"
        else:
            copied.append(at)
    if copied and "item" not in layout.uses:
        copied = items + copied
    layout.uses += ["item"] * len(copied)
    return pd.concat([sheet.cells, sheet.cells[copied]], axis=1, ignore_index=True)


def _by_position(sheet: Sheet, columns: Mapping[str, str]) -> dict[int, str]:
    """A column is named by its heading, its phrase, its platform's code or its number, in that order."""
    numbers = range(1, len(sheet.titles) + 1)
    phrases = [asked.phrase for asked in split_questions(tuple(sheet.titles))]
    rows = map(str, numbers), map("column {}".format, numbers), sheet.codes, phrases, sheet.titles
    places = {word_key(name): at for row in rows for at, name in enumerate(row)}
    for name in columns:
        if word_key(name) not in places:
            raise InputError(f"has no column '{name}'. It has {listed(sheet.titles)}.", setting="columns")
    return {places[word_key(name)]: use for name, use in columns.items()}
