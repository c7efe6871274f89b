"""The columns of a table with one rating in each row."""

from collections.abc import Callable

from collolab.core.judgements.importing.answers import other_questions
from collolab.core.judgements.importing.guessing.clues import Clues, Columns, SheetColumn, distinct, give
from collolab.core.judgements.importing.profile import MOST_LABELS

# Our own export has these. In other people's tables the same names can mean something else.
_DETAILS = {"seconds": r"[\d.,]*", "position": r"[\d.]*", "expected": r"[\d.]*", "reason": "uniform|adaptive|"}


def read_long(table: Clues) -> None:
    for column in table.free():
        if column.name in _DETAILS and not table.share(~table.text.str.fullmatch(_DETAILS[column.name]))[column]:
            table.give_by_name(column.name)
    table.give_by_name("rater", "rating", "node", "collocate", "pattern", "role", "simulated", "background", "label")
    background = [column for column in table.free() if column.asks_background]
    give(background, "background")
    is_rating_named = table.having("rating")
    _choose(table, "rater", [column for column in table.rater_columns() if column.name != "id" or column.recurs][:1])
    answers = [column for column in table.free() if column in table.sheet.answered or not table.sheet.answered]
    headed = [column for column in answers if column.hint == "rating"]
    answers = list(filter(_may_hold_ratings, answers[:100]))
    _choose(table, "rating", _best(headed, lambda column: (column in answers, column.numeric)))

    raters = table.raters
    table.give_items([column for column in table.full() if not (raters and column.follows(raters))])
    if not raters:
        _give_rater(table, answers)
    elif not table.items:
        # Nothing but codes is left, and an item's is one that each rater meets once.
        codes = [column for column in table.full() if column.recurs and distinct(column, *raters) == table.rows]
        _choose(table, "item", _best(codes, lambda column: (not column.numeric, column not in answers[-1:])))

    raters, items = table.raters, table.items

    def signs(column: SheetColumn) -> tuple:
        """A rating changes with both the rater and the item, and a rater gives it again and again."""
        return (
            column.filled > 0.5,
            column.numeric,
            not column.fractional,
            not column.is_incidental,
            not column.follows(raters),
            not column.follows(items),
            distinct(column, *raters) < table.rows,  # or else it is the order of the trials
        )

    answers = [column for column in answers if not column.use]
    if not (rating := table.having("rating")):
        _choose(table, "rating", sorted(_best(answers, signs), key=lambda column: -column.variety))
    elif not is_rating_named and "columns" not in table.layout.doubts:
        rivals = [column for column in answers if column.highest == rating[0].highest and all(signs(column))]
        table.ask("could also have its ratings under {}.", rivals)
    _give_question(table)

    # A `gender` that changes from one of a rater's rows to the next is the noun's.
    give([column for column in background if distinct(column, *raters) > 1.5 * distinct(*raters)], "")
    # Fillers may leave a condition blank.
    others = table.full() + [column for column in table.free()[:100] if column.filled > 0.25 and column.recurs]
    table.check_items(sorted({column for column in others if not column.is_unsure} - set(table.sheet.answered)))


def _may_hold_ratings(column: SheetColumn) -> bool:
    if column.numeric:
        return column.like_answers and not column.counts_up
    return 0 < column.variety <= MOST_LABELS


def _best(columns: Columns, signs: Callable[[SheetColumn], tuple]) -> Columns:
    """Each sign in turn narrows the columns down, unless none of them has it."""
    best = max(map(signs, columns), default=None)
    return [column for column in columns if signs(column) == best]


def _choose(table: Clues, use: str, columns: Columns) -> None:
    if not table.having(use):
        give(columns[:1], use)
        if len(columns) > 1:
            table.ask(f"has several columns that could hold the {use}s: {{}}.", columns)


def _give_rater(table: Clues, answers: Columns) -> None:
    """A rater recurs, but hardly ever with the same item."""
    items = table.items
    # The last column of small numbers is kept for the ratings.
    kept = table.having("rating") or answers[-1:]
    crossed = [column for column in table.full() if distinct(column, *items) >= 0.9 * table.rows and column not in kept]
    crossed = _best(crossed, lambda column: (column.recurs, not column.numeric))
    if not (crossed := [column for column in crossed if not column.counts_up]):
        return
    rater, *rivals = crossed
    _choose(table, "rater", [rater, *(column for column in rivals if not column.follows([rater]))])
    # Raters and items recur alike, so with no heading to go by only their spelling tells them apart.
    for item in items[:1]:
        is_alike = all(sign[rater] == sign[item] for sign in (table.worded, table.spaced, table.like_names))
        if is_alike and item.hint != "item" and item not in table.named:
            table.ask("could have its raters or its items under {}.", [rater, item])


def _give_question(table: Clues) -> None:
    """A column such as `item_type` may set the answers to other questions apart from the ratings."""
    rating = table.having("rating")
    if rating and rating[0].numeric and not table.having("question"):
        kinds = [column for column in table.full() if 1 < column.variety <= MOST_LABELS]
        give([column for column in kinds if other_questions(column.cells, rating[0].cells)][:1], "question")
