"""Changing a draft's items. Once a survey has opened, they are frozen."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
from django.db import transaction

from collocations.models import Expression
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.core.judgements.controls import Material
from collolab.core.judgements.design.phrase_list import COLUMNS
from collolab.core.judgements.fitness import PhraseChecker
from collolab.core.judgements.gold.labels import LABEL, label_columns
from collolab.core.judgements.options import refuse_too_many
from collolab.core.judgements.panel import ITEM_COLUMNS
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import pair_keys, word_key, word_keys
from collolab.jobs import running
from collolab.jobs.models import Job
from survey.models import DRAWN, MAX_EXAMPLE, MAX_PHRASE, UNSCORED, Item, ItemRole, Survey
from survey.ratings import items_frame
from survey.wording import fill

MAX_UNSCORED = 6
FROZEN = "Items, examples and questions froze when the survey opened. To change them, make a copy."


@contextmanager
def changing(survey: Survey) -> Iterator[None]:
    """A transaction in which the survey stays a draft, and after which it has few enough unscored items."""
    with transaction.atomic():
        survey.lock()
        if not survey.is_draft:
            raise InputError(FROZEN)
        yield
        for role in UNSCORED:
            if survey.items.filter(role=role).count() > MAX_UNSCORED:
                raise InputError(f"Every rater gets all {role} items, so there can be {MAX_UNSCORED} at most.")


def material(survey: Survey) -> Material:
    if not (extraction := survey.extraction):
        raise InputError("The survey has no table of candidates to draw from. Type the item instead.")
    index = extraction.corpus.index() if extraction.corpus else None
    with_model = survey.design is None or survey.design.with_model
    # What any survey of the project asks about must not become a control, which has no score.
    asked = Expression.objects.filter(project=survey.project, items__role=ItemRole.CANDIDATE)
    barred = {*asked.values_list("key", flat=True), *survey.redrawn}
    return Material(extraction.table, survey.project.language, index, _dictionary(survey), with_model, barred)


def _dictionary(survey: Survey) -> pd.DataFrame | None:
    """The entries of all the project's dictionaries, since no distractor may be in any of them."""
    dictionaries = survey.project.dictionaries.defer(None).defer("entries")
    pairs = [dictionary.pairs[ITEM_COLUMNS] for dictionary in dictionaries]
    return pd.concat(pairs, ignore_index=True) if pairs else None


def add_items(survey: Survey, table: pd.DataFrame) -> list[Item]:
    """The rows have role and phrase, and may have labels and the rest of COLUMNS."""
    labels = label_columns(table)
    table = table.reindex(columns=[*COLUMNS, *labels], fill_value="").fillna("")
    if too_long := [phrase for phrase in table["phrase"] if len(phrase) > MAX_PHRASE]:
        raise InputError(f"A phrase can have {MAX_PHRASE} characters, and '{too_long[0][:40]}…' has more.")
    with changing(survey):
        refuse_too_many(survey.items.count() + len(table))
        expressions = iter(Expression.ids_for(survey.project, table[table["node"] != ""]))
        new: dict[object, Item] = {}
        for row in table.to_dict("records"):
            item = Item(
                survey=survey, role=row["role"], phrase=row["phrase"], example=row["example"], item_set=row["set"]
            )
            item.expression_id = next(expressions) if row["node"] else None
            item.labels = {name.removeprefix(LABEL): row[name] for name in labels if row[name]}
            # One pair may come in several wordings or contexts.
            new.setdefault((item.expression_id, item.phrase, item.example), item)
        return Item.objects.bulk_create(new.values())


def add_typed(survey: Survey, role: str, phrase: str, node: str = "", collocate: str = "", **texts: str) -> Item:
    """Add one item, which may have a `pattern`, an `example`, a `set` and labels. A control needs no lemmas."""
    if role == ItemRole.ATTENTION:
        return add_attention_check(survey)
    if not phrase:
        raise InputError("An item needs a phrase.")
    # A survey of bare phrases needs no lemmas for its further items either.
    if role != ItemRole.PRACTICE and (node or collocate or survey.items.exclude(expression=None).exists()):
        if role != ItemRole.CANDIDATE and not (node or collocate):
            collocate, _, node = " ".join(phrase.split()).rpartition(" ")
        if not (node and collocate):
            raise InputError("An item needs two words or more, and a candidate the lemmas of its node and collocate.")
    row = {"role": role, "node": node, "collocate": collocate, "phrase": phrase, **texts}
    with changing(survey):
        (item,) = add_items(survey, pd.DataFrame([row]))
        _refuse_misfit(item, by_lemmas=True)
    return _with_example(item)


def _refuse_misfit(item: Item, by_lemmas: bool = False) -> None:
    """An item must differ from the others in what raters see, and its set must have one role."""
    others = item.survey.items.exclude(pk=item.pk)
    for phrase, expression, example in others.values_list("phrase", "expression", "example"):
        same_lemmas = by_lemmas and expression and expression == item.expression_id
        has_other_context = item.survey.show_examples and word_key(example) != word_key(item.example)
        if (same_lemmas or word_key(phrase) == word_key(item.phrase)) and not has_other_context:
            advice = "To ask about it twice, show example sentences and give it two."
            raise InputError(f"The questionnaire has '{item}' already. {advice}", setting="phrase")
    if item.item_set and (
        item.role == ItemRole.PRACTICE or others.filter(item_set=item.item_set).exclude(role=item.role)
    ):
        raise InputError("The items of a set have one role, which is not practice.", setting="set")


def unasked_entries(survey: Survey) -> pd.DataFrame:
    """The dictionary's entries for the survey's nouns and patterns that are no items yet, each with a `key`."""
    dictionary, items = _dictionary(survey), items_frame(survey)
    candidates = items[items["role"] == ItemRole.CANDIDATE]
    entries = (candidates.head(0) if dictionary is None else dictionary)[ITEM_COLUMNS]
    entries = entries[pd.Index(word_keys(entries["node"])).isin(word_keys(candidates["node"]))]
    patterns = set(candidates["pattern"])
    entries = entries[entries["pattern"].isin([*patterns, ""]) | ("" in patterns)]
    # A dictionary's capitals would make its entries stand out.
    is_common = (entries["collocate"] + entries["node"]).str.islower()
    entries = entries.assign(phrase=entries["phrase"].mask(is_common, entries["phrase"].str.lower()))
    entries.insert(0, "key", pair_keys(entries))
    return entries[~entries["key"].isin(pair_keys(items))].drop_duplicates("key").sort_values(["node", "phrase"])


def add_entries(survey: Survey, keys: list[str] | None = None) -> list[Item]:
    """Add these of `unasked_entries` as candidates, or else all."""
    entries = unasked_entries(survey)
    if keys is not None:
        entries = entries[entries["key"].isin(keys)]
    return add_items(survey, entries.assign(role=ItemRole.CANDIDATE.value))


def add_attention_check(survey: Survey) -> Item:
    with changing(survey):
        expected = _expected_answer(survey.scale, survey.items.filter(role=ItemRole.ATTENTION).count())
        return survey.items.create(role=ItemRole.ATTENTION, phrase=check_phrases(survey)[expected], expected=expected)


def drop_item(item: Item) -> None:
    with changing(item.survey):
        _turn_down(item)
        item.delete()


def _turn_down(item: Item) -> None:
    """Keep its words from being drawn as a control again."""
    if item.expression:
        item.survey.redrawn.append(item.expression.key)
        item.survey.save(update_fields=["redrawn"])


def reword(item: Item, **texts: str) -> None:
    """Set an item's `phrase` or `example`."""
    texts = {name: " ".join(text.split()) for name, text in texts.items()}
    with changing(item.survey):
        item.survey.items.filter(pk=item.pk).update(**texts)
        changed = item.survey.items.get(pk=item.pk)
        if item.expected is not None:
            _refuse_other_answer(item.survey, changed.phrase, item.expected)
        elif word_keys([changed.phrase, changed.example]) != word_keys([item.phrase, item.example]):
            _refuse_misfit(changed)
    vars(item).update(texts)


def redraw(item: Item) -> Item:
    """Replace a distractor by another for the same noun and pattern, or an anchor by another anchor."""
    survey = item.survey
    if not item.expression or item.role not in DRAWN:
        raise InputError("Only distractors and anchors can be redrawn.")
    items = items_frame(survey)
    pooled = items[items["role"] == ItemRole.CANDIDATE]
    if item.role == ItemRole.DISTRACTOR:
        pooled = pooled[pooled["pattern"] == item.expression.pattern]
        same_node = pooled["node"] == item.expression.node
        # Where the nodes are verbs or adjectives, a distractor is built on one of their nouns.
        pooled = pooled[same_node if same_node.any() else pooled["collocate"] == item.expression.node]
    taken = set(pair_keys(items))
    drawn = pooled if pooled.empty else material(survey).draw(item.role, pooled, 1, len(survey.redrawn) + 1, taken)
    if drawn.empty:
        raise InputError(f"No other {item.role} could be found. Drop this one and type your own.")
    with changing(survey):
        _turn_down(item)
        (expression,) = Expression.ids_for(survey.project, drawn.head(1))
        # The new control takes the old one's row, and so its place in every list.
        row = survey.items.filter(pk=item.pk, expression=item.expression)
        is_taken = survey.items.filter(expression=expression).exists()
        if is_taken or not row.update(expression=expression, phrase=drawn["phrase"].iloc[0], example=""):
            raise InputError("The items have changed meanwhile. Reload the page and try again.")
    return _with_example(survey.items.get(pk=item.pk))


def _with_example(item: Item) -> Item:
    """Where raters see sentences, a new item gets one from the corpus if that has any."""
    if item.lacks_example and item.expression and item.survey.corpus:
        fill_examples(silent, item.survey, [item.expression.node])
        item.refresh_from_db()
    return item


def start_finding_examples(survey: Survey) -> Job:
    with changing(survey):
        if not survey.corpus:
            raise InputError("Example sentences come from the corpus, and this survey has none. Type them instead.")
    nodes = items_frame(survey).query("example == '' and node != ''")["node"].unique().tolist()
    return running.start(survey.project, fill_examples, "Finding example sentences", survey=survey, nodes=nodes)


def fill_examples(progress: Progress, survey: Survey, nodes: Any) -> Survey:
    """Only items without one change. The nodes' others take part, so that no distractor gets one of their sentences."""
    from collolab.core.judgements.design.examples import find_examples

    if not (survey.extraction and survey.corpus):
        raise InputError("The survey's corpus has been deleted.")
    items = items_frame(survey)
    items = items[items["node"].isin(nodes)]
    found = find_examples(
        items, survey.extraction.rows(nodes), survey.corpus.index(), survey.extraction.counting, progress
    )
    filled = [
        Item(pk=pk, example=text) for pk, text in zip(items["id"], found, strict=True) if len(text) <= MAX_EXAMPLE
    ]
    with changing(survey):
        survey.items.filter(example="").bulk_update(filled, ["example"], batch_size=200)
    return survey


def doubtful(survey: Survey, items: pd.DataFrame) -> pd.DataFrame:
    """Those of `items_frame` that may be a tagger's errors, with their `reason`. A prepared list is taken as it is."""
    items = items[items["node"] != ""]
    if not survey.extraction or items.empty:
        return items.head(0).assign(reason="")
    index = survey.corpus.index() if survey.corpus else None
    flaws = PhraseChecker.of(items, survey.project.language, index).flaws(items)
    return items.assign(reason=[flaw.reason if flaw else "" for flaw in flaws]).query("reason != ''")


def _expected_answer(scale: Scale, number: int) -> int:
    """Never the midpoint, and never the same twice running, so that no fixed answer passes: 2, 4, 1, 5, 2..."""
    answers = dict.fromkeys([scale.low + 1, scale.high - 1, scale.low, scale.high])
    turns = [answer for answer in answers if answer != scale.midpoint]
    return turns[number % len(turns)]


def check_phrases(survey: Survey) -> dict[int, str]:
    """By the answer that they ask for."""
    phrases = {rating: fill(survey.texts["attention"], answer=_as_shown(survey, rating)) for rating, _ in survey.points}
    if max(map(len, phrases.values())) > MAX_PHRASE:
        raise InputError(f"An attention check can have {MAX_PHRASE} characters.")
    return phrases


def _as_shown(survey: Survey, rating: int) -> str:
    """The buttons of a yes-or-no question show no numbers."""
    label = dict(survey.points)[rating]
    return f"“{label}”" if label and survey.scale.range == 1 else str(rating)


def _refuse_other_answer(survey: Survey, phrase: str, expected: int) -> None:
    answer = _as_shown(survey, expected).strip("“”")
    rest, found = re.subn(rf"(?<![\w-]){re.escape(answer)}(?!\w)", "", phrase)
    if not found or re.search(r"\d", rest):
        raise InputError(f"This check expects the answer {answer}, so it must ask for that and name no other number.")


def reword_checks(survey: Survey, new_scale: bool = False) -> None:
    """Make the checks follow the survey's wording."""
    for number, check in enumerate(survey.items.filter(role=ItemRole.ATTENTION)):
        if new_scale or check.expected is None:
            check.expected = _expected_answer(survey.scale, number)
        check.phrase = check_phrases(survey)[check.expected]
        check.save()
