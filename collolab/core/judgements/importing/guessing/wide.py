"""The columns of a wide table. Its ratings are one block: columns that are headed alike and share their answers.

Any other column with such answers must be explained as a fact about the rater or the item, or else it is asked about.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd

from collolab.core.judgements.importing.guessing.clues import Clues, Columns, SheetColumn, give
from collolab.core.judgements.importing.headings import Asked, is_code, mentions, split_questions, wider_frames
from collolab.core.judgements.importing.profile import MOST_LABELS

_DOUBT = "has answers on the scale under {}, which may or may not be ratings."


def _block(table: Clues, columns: Columns, weight: Callable[[SheetColumn], int]) -> Columns:
    """The weightiest set of them with one form of heading and one kind of answer."""
    groups = defaultdict(list)
    for column in columns:
        if column.like_answers and weight(column):
            groups[column.form, column.numeric, column.fractional].append(column)
    if not groups:
        return []
    # Fractions are seldom ratings, and questions about the rater tend to come first.
    block = max(groups.values(), key=lambda group: (sum(map(weight, group)) / (1 + 9 * group[0].fractional), group[-1]))
    on_scale = table.on_scale_of(block)
    for column in columns:
        column.on_scale = on_scale[column]
    return [column for column in block if column.on_scale] or block


def _has_odd_answers(column: SheetColumn, block: Columns) -> bool:
    """A column that is headed like the block may be empty or off the scale. It counts, and is then asked about."""
    if column.form != block[0].form:
        return False
    if block[0] <= column <= block[-1] or not (column.numeric or block[0].numeric):
        return column.variety <= MOST_LABELS or column.like_answers
    is_sparse = column.count < 3 and not column.spaced
    has_codes = column.like_answers and column.numeric and column.variety < 3
    return column > block[0] and not column.fractional and (is_sparse or has_codes)


def read_raters_in_columns(table: Clues) -> None:
    table.give_by_name("node", "collocate", "pattern", "role", "simulated", "label")
    facts = [column for column in table.full() if not column.like_answers or column.hint == "item"]
    table.give_items(facts)
    if not table.items:
        give(facts[:1], "item")
    table.check_items([column for column in facts if not column.use])
    numbered = {column for column in table.free() if column.hint == "numbered" or column.title.isdigit()}
    first_item = min(table.items, default=0)
    columns = table.free()
    for column in columns:
        column.form = column in numbered or (column.hint, column.title[:1].isupper(), column < first_item)
    if not (block := _block(table, columns, lambda column: column in numbered or not column.is_incidental)):
        return
    # What was worked out from the ratings stands at their end, and a list's number at either.
    for end in (-1, -1, 0):
        column = block[end]
        is_narrow = table.rows > 5 and column.highest <= np.median(table.highest[block]) - 2
        if len(block) > 2 and column not in numbered and (is_narrow or _is_statistic(column, block)):
            block.remove(column)
    unsure = []
    for column in columns:
        if column.is_incidental and column not in block:
            continue
        if column in numbered:
            is_rater = column.like_answers or not column.count
        elif column.on_scale:
            is_rater = block[0] <= column <= block[-1]
        else:
            is_rater = _has_odd_answers(column, block)
        if is_rater:
            column.use = "rating"
        elif column.on_scale and not (column.is_numbering or column.name in ("n", "score")):
            is_mean = any(column.numbers % 1 > 0) and _is_statistic(column, block)
            if not is_mean:
                unsure.append(column)
    table.ask(_DOUBT, unsure)
    rated = [column for column in table.having("rating") if column not in table.named and column not in numbered]
    if all(table.fractional[rated]):
        table.ask("has fractions under {}, which may be means and not one rater's answers.", rated)


def _is_statistic(column: SheetColumn, block: Columns) -> bool:
    """It follows from the others in every row, and it has fractions or they differ too often for that to be chance."""
    values = column.numbers
    others = pd.DataFrame(np.array([other.numbers for other in block if other != column]).reshape(-1, len(values)))
    if not any(values % 1 > 0) and (sum(others.min() < others.max()) < 4 or others.eq(values).T.all().any()):
        return False
    statistics = [others.mean(), others.mean().round(), others.median(), others.min(), others.max(), others.sum()]
    return any(abs(statistic - values).max() < 0.051 for statistic in statistics)


def read_raters_in_rows(table: Clues) -> None:
    table.give_by_name("simulated", "background")
    if not table.raters:
        give(_row_labels(table)[:1], "rater")
    # LimeSurvey's boxes for text, which keep these names when its own columns have been removed.
    give([column for column in table.free() if column.title.lower().endswith(("[other]", "comment]"))], "ignore")
    asked = split_questions(tuple(table.sheet.titles))
    columns = [column for column in table.free() if not column.dated]
    spaces = Counter((asked[column].question, " " in asked[column].phrase) for column in columns)
    for column in columns:
        question, phrase, is_inferred = asked[column]
        is_grid = spaces[question, True] >= spaces[question, False] and not is_inferred
        column.form = _form(question, phrase, is_grid)

    def weight(column: SheetColumn) -> int:
        """Phrases are what is rated, and a phrase can hold any word."""
        if column.form in ("word", "code", "question"):
            return not (column.asks_background or column.is_incidental)
        return 3 if column.form == "grid" or " " in asked[column].phrase else 1

    if block := _block(table, columns, weight):
        has_question = asked[block[0]].question and block[0].form != "code"
        give_ratings = _give_questions if has_question else _give_bare_phrases
        give_ratings(table, columns, block, asked)
        table.ask(_DOUBT, [column for column in columns if column.is_unsure])
    for column in table.free():
        if mentions(column.title, "background") or column.asks_background:
            column.use = "background"


def _row_labels(table: Clues) -> Columns:
    """The columns that could name the raters. Two people can share a name, so one serves only if it has no repeats."""
    columns = [
        column
        for column in table.rater_columns()
        if not column.is_personal or "mail" in column.name or column.cells.is_unique
    ]
    first = table.columns[0]
    if first.numeric:
        is_label = (table.sheet.has_headings and not first.title) or (table.rows > 5 and first.counts_up)
    else:
        is_label = not first.like_answers and not first.recurs
    if is_label and first in table.full() and not first.asks_background:
        columns.append(first)
    return columns


def _form(question: str, phrase: str, is_grid: bool) -> str:
    """All grids of phrases are alike, and any other question is like itself."""
    if is_code(phrase) or not phrase:
        return "code"
    if question:
        return "grid" if is_grid and not mentions(question, "background", "level") else re.sub(r"\d", "", question)
    if "?" in phrase or phrase.endswith(":"):
        return "question"
    if " " not in phrase:
        return "word"
    return "sentence" if phrase.endswith((".", "!")) else "phrase"


def _is_about_rater(column: SheetColumn) -> bool:
    """For a column outside the block."""
    is_addressed = column.form in ("phrase", "sentence") and mentions(column.title, "background", "you")
    return is_addressed or column.asks_background or column.is_incidental or column.is_numbering


def _give_questions(table: Clues, columns: Columns, block: Columns, asked: list[Asked]) -> None:
    """Beside a question that is asked of many phrases, the other questions are about the rater."""
    first = asked[block[0]]
    phrases = {asked[column].phrase.casefold() for column in block}
    if first.is_inferred and " " not in "".join(phrases):
        table.layout.frames = wider_frames(first.question)
    words = set(re.findall(r"\w+", first.question))
    for column in columns:
        question, phrase, _ = asked[column]
        # The same phrases under another question are a rival, which the user must hear of.
        is_rival = question and phrase.casefold() in phrases and (column.on_scale or column.variety <= MOST_LABELS)
        is_reworded = len(words & set(re.findall(r"\w+", column.title))) > max(0.6 * len(words), 1)
        is_phrase = column.form not in ("question", "sentence") and 0 < phrase.count(" ") < 4
        if column.form == block[0].form or is_rival:
            column.use = "rating"
        elif column.on_scale and (is_reworded or (is_phrase and not _is_about_rater(column))):
            column.is_unsure = True
            column.use = "rating" if is_reworded else "ignore"


def _give_bare_phrases(table: Clues, columns: Columns, block: Columns, asked: list[Asked]) -> None:
    """With no question above them, only their place, form and capitals set phrases apart from facts about the rater."""
    usual = block[0].form
    lower = [column for column in block if len(asked[column].phrase) > 2 and asked[column].phrase[0].islower()]
    if in_lower_case := 2 * len(lower) > len(block):
        block = lower
    for column in columns:
        title, form, is_inside = column.title, column.form, block[0] <= column <= block[-1]
        is_rating = False
        if not (column.on_scale or column in block):
            may_be_item = not _is_about_rater(column) or (is_inside and usual == "phrase")
            is_rating = may_be_item and _has_odd_answers(column, block)
        elif not is_inside:
            # Consent or gender as 1 and 2, beside ratings that go higher.
            is_coded = column.highest <= 2 < np.median(table.highest[block]) - 1 and form not in (usual, "phrase")
            is_question = usual != "sentence" and "?" in title and form != "grid"
            column.is_unsure = not (_is_about_rater(column) or is_question or is_coded)
        elif form == "phrase":
            stands_out = title[:1].isupper() and (in_lower_case or column in (block[0], block[-1]))
            column.is_unsure = mentions(title, "background", "level") and (stands_out or mentions(title, "you"))
            is_rating = not column.is_unsure
        elif form != "sentence" and (column.asks_background or column.is_incidental):
            column.is_unsure = form == usual == "word"
        else:
            is_rating = True
            column.is_unsure = form == "question" and usual != "question"
        if is_rating:
            column.use = "rating"
