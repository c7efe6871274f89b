"""Changing a draft's items. Once a survey has opened, they are frozen."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from django.db import transaction

from collocations.models import Expression
from collolab.core.errors import InputError
from collolab.core.judgements.design import Material, refuse_too_many
from collolab.core.keys import pair_keys, word_key
from survey.models import MAX_PHRASE, Item, ItemRole, Survey
from survey.ratings import items_frame
from survey.wording import fill, practice_items

MAX_UNSCORED = 6
# Never the midpoint, and never the same twice running, so that no fixed answer passes.
_CHECK_ANSWERS = [2, 4, 1, 5]


@contextmanager
def changing(survey: Survey) -> Iterator[None]:
    """A transaction in which the survey stays a draft."""
    with transaction.atomic():
        survey.lock()
        if not survey.is_draft:
            raise InputError("Items and questions froze when the survey opened. To change them, make a copy.")
        yield


def material(survey: Survey) -> Material:
    if not (extraction := survey.extraction):
        raise InputError("The survey has no table of candidates to draw from. Type the item instead.")
    index = extraction.corpus.index() if extraction.corpus else None
    dictionary = survey.dictionary.pairs if survey.dictionary else None
    return Material(extraction.table, survey.project.language, index, dictionary)


def add_items(survey: Survey, table: pd.DataFrame) -> list[Item]:
    """Add the rows that the survey lacks. They have role, node, pattern, collocate and phrase, and may have example."""
    table = table.reindex(columns=["role", "node", "pattern", "collocate", "phrase", "example"], fill_value="").fillna(
        ""
    )
    if too_long := [phrase for phrase in table["phrase"] if len(phrase) > MAX_PHRASE]:
        raise InputError(f"A phrase can have {MAX_PHRASE} characters, and '{too_long[0][:40]}…' has more.")
    with changing(survey):
        present = list(survey.items.values_list("expression", flat=True))
        refuse_too_many(len(present) + len(table))
        table["expression_id"] = Expression.ids_for(survey.project, table)
        new = table[~table["expression_id"].isin(present)].drop_duplicates("expression_id")
        rows = new[["role", "phrase", "example", "expression_id"]].itertuples(index=False)
        return Item.objects.bulk_create(Item(survey=survey, **row._asdict()) for row in rows)  # type: ignore[operator]


def add_practice(survey: Survey) -> None:
    """The language's usual practice items, unless the survey asks about them in earnest."""
    asked = {word_key(phrase) for phrase in survey.items.values_list("phrase", flat=True)}
    for phrase, example in practice_items(survey.project.language):
        if word_key(phrase) not in asked:
            add_unscored(survey, ItemRole.PRACTICE, phrase, example)


def add_attention_check(survey: Survey) -> Item:
    expected = _CHECK_ANSWERS[survey.items.filter(role=ItemRole.ATTENTION).count() % len(_CHECK_ANSWERS)]
    return add_unscored(survey, ItemRole.ATTENTION, attention_phrase(survey, expected), expected=expected)


def attention_phrase(survey: Survey, expected: int | None) -> str:
    return fill(survey.texts["attention"], answer=expected)[:MAX_PHRASE]


def add_unscored(survey: Survey, role: str, phrase: str, example: str = "", expected: int | None = None) -> Item:
    with changing(survey):
        if survey.items.filter(role=role).count() >= MAX_UNSCORED:
            raise InputError(f"Every rater gets all {role} items, so there can be {MAX_UNSCORED} at most.")
        return survey.items.create(role=role, phrase=phrase, example=example, expected=expected)


def drop_items(survey: Survey, ids: list[int]) -> None:
    with changing(survey):
        survey.items.filter(pk__in=ids).delete()


def reword(item: Item, **texts: str) -> None:
    """Set an item's `phrase` or `example`."""
    with changing(item.survey):
        Item.objects.filter(pk=item.pk).update(**texts)
    vars(item).update(texts)


def redraw(item: Item) -> Item:
    """Replace a distractor by another for the same noun and pattern, or an anchor by another anchor."""
    survey = item.survey
    if not item.expression or item.role == ItemRole.CANDIDATE:
        raise InputError("Only distractors and anchors can be redrawn.")
    items = items_frame(survey)
    pooled = items[items["role"] == ItemRole.CANDIDATE]
    if item.role == ItemRole.DISTRACTOR:
        pooled = pooled[(pooled["node"] == item.expression.node) & (pooled["pattern"] == item.expression.pattern)]
    taken = {*pair_keys(items), *survey.redrawn}
    drawn = pooled if pooled.empty else material(survey).draw(item.role, pooled, 1, len(survey.redrawn) + 1, taken)
    if drawn.empty:
        raise InputError(f"No other {item.role} could be found. Drop this one and type your own.")
    with changing(survey):
        added = add_items(survey, drawn.head(1))
        survey.redrawn.append(item.expression.key)
        survey.save(update_fields=["redrawn"])
        if not added or not item.delete()[0]:
            raise InputError("The items have changed meanwhile. Reload the page and try again.")
    return added[0]
