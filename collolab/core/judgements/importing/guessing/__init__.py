"""Which column holds what. What the user names wins, then what the platform says, then the table's structure.

A reading is taken without asking only if it explains every column, and no other shape explains the table as well.
Otherwise it is a proposal, and its layout has doubts.
"""

from collections.abc import Mapping
from statistics import median_low
from typing import Any

from collolab.core.base.errors import InputError
from collolab.core.judgements.importing.guessing.clues import Clues, Columns, distinct
from collolab.core.judgements.importing.guessing.long import read_long
from collolab.core.judgements.importing.guessing.wide import read_raters_in_columns, read_raters_in_rows
from collolab.core.judgements.importing.headings import hint, is_code
from collolab.core.judgements.importing.layout import COLUMNS, LONG, ROWS, Layout, Sheet
from collolab.core.judgements.importing.profile import MOST_LABELS

_BY_SHAPE = {LONG: read_long, ROWS: read_raters_in_rows, COLUMNS: read_raters_in_columns}
# What a label can be, from the surest rater to the surest item.
_NUMBERED_RATER, _NAME, _CODE, _WORD, _PHRASE = range(5)


def guess_layout(sheet: Sheet, named: Mapping[int, str], shape: str = "", **chosen: Any) -> Layout:
    """`named` has the uses that the user gave to columns, and `chosen` any other fields of the layout."""
    layout = Layout(shape or sheet.shape, [], has_headings=sheet.has_headings, is_log=sheet.is_log, **chosen)
    table = Clues(sheet, layout, named)
    if not named and {"l1", "l2", "f1", "f2"} <= table.names:
        raise InputError("is a UCS table of counts. Use it as the candidates, and its labels as their gold standard.")
    if sheet.may_lack_headings:
        layout.doubts["headings"] = "starts with rising numbers, which could be headings or ratings."
    layout.shape = layout.shape or _shape(table)
    _BY_SHAPE[layout.shape](table)
    has_lists = table.matching(r"^\D?(?:\d[,;| ]+){2,}\d\D?$") > 0.5
    if any(has_lists) and sum(~has_lists[table.having("rating")]) < 2 and not (table.raters or named):
        raise InputError("has lists of ratings in its cells. Give each rating a cell, and each rater a column.")
    layout.uses = [column.use or "ignore" for column in table.columns]
    layout.unsure = [int(column) for column in table.columns if column.is_unsure]
    return layout


def _shape(table: Clues) -> str:
    raters = table.raters or [column for column in table.having("") if column.hint == "rater"]
    has_items = table.having("item", "node") or table.free("item") or {"node", "collocate"} <= table.names
    answers = [column for column in table.free() if column.like_answers and column.hint not in ("rater", "item")]
    answers = [column for column in answers if not column.is_incidental] or answers
    above = [column.title for column in answers if column.title]
    headings = _kind(above)
    if "rating" in table.names or (has_items and raters):
        return LONG
    if headings not in (_PHRASE, _NUMBERED_RATER) and _are_crossed(table, raters, answers):
        return LONG
    if raters:
        return ROWS
    if has_items and len(table.free("rating")) == 1 and len(answers) < 2:
        return LONG
    if has_items or headings == _NUMBERED_RATER:
        return COLUMNS

    # The table or its transpose? The items are the side that looks more like phrases.
    words = [
        column for column in table.full() if column.worded and column not in answers and not column.asks_background
    ]
    labels = [column for column in words if not column.recurs or column.variety > MOST_LABELS]
    if not labels and len(words) > 1 and distinct(*words) > 0.9 * table.rows and above and not table.sheet.personal:
        labels = words[:1]  # two columns name the rows, as a verb and its object do
    if not labels:
        return ROWS
    beside = max(labels, key=lambda column: column.spaced).cells.tolist()
    rows, first = _kind(beside), "".join(above[:1])
    if headings == _CODE and rows != _PHRASE and first.lower().startswith(("q", "item")):
        return ROWS
    if rows == headings or (rows, headings) in [(_CODE, _NAME), (_WORD, _CODE)]:
        table.layout.doubts["shape"] = (
            f"could have a rater or an item in each row, such as '{beside[0][:80]}', "
            f"and in each column, such as '{first[:80]}'."
        )
    return COLUMNS if rows > headings or rows == headings == _WORD else ROWS


def _are_crossed(table: Clues, raters: Columns, answers: Columns) -> bool:
    """Whether raters and items both recur, but no rater with the same item."""
    if raters:
        is_headed = len(answers) == 1 and any(table.spaced[table.free()]) and bool(table.free("rating"))
        return len(table.columns) > 2 and (is_headed or raters[0].distinct <= table.rows / 2)
    recurring = [column for column in table.columns[:60] if column.recurs]
    for rater in set(recurring) - set(answers[-1:]):
        items = [column for column in recurring if column.worded and not column.follows([rater])]
        if items and distinct(*items) <= 0.7 * table.rows and distinct(rater, *items) >= 0.95 * table.rows:
            # A verb and its object are crossed too, but have several columns of ratings.
            varying = sum(not (column.follows([rater]) or column.follows(items)) for column in answers)
            if varying == 1 or len(table.free("rating")) == 1 or any(table.spaced[items]):
                return True
    return False


def _kind(labels: list[str]) -> int:
    """What most of these labels are."""

    def kind(label: str) -> int:
        if hint(label) == "numbered":
            return _NUMBERED_RATER
        if is_code(label):
            return _CODE
        if label.istitle():
            return _NAME
        return _PHRASE if " " in label else _WORD

    return median_low(map(kind, labels[:: len(labels) // 200 + 1])) if labels else _CODE
