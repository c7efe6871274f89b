"""A survey's life: building, opening, pausing, closing and copying it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.controls import draw_controls
from collolab.core.judgements.design.costs import Plan, plan
from collolab.core.judgements.design.phrase_list import PASTED, read_phrases
from collolab.core.judgements.gold.screening import MISSES_TO_EXCLUDE
from collolab.core.judgements.options import LEAST_ANCHORS, LEAST_DISTRACTORS, Design
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.languages import language
from survey.design import SurveyDesign
from survey.items import add_attention_check, add_items, material
from survey.models import PANELS, RETURN_LINKS, UNSCORED, Answer, Entry, Item, ItemRole, Stage, State, Survey
from survey.ratings import items_frame
from survey.wording import fill, native_question, practice_items, wording_language

# A follow-up takes these from the latest survey.
_KEPT = ["lang", "wording", "questions", "show_examples", "items_per_rater", "ratings_per_item", "timeout_minutes"]
# A copy starts without these. Completion links belong to one study on the platform.
_AFRESH = ["id", "secret", "state", "simulated", "for_lists", "opened", "preregistration", "earlier_links"]


def survey_from_items(
    project: Project,
    items: pd.DataFrame,
    *,
    design: Design | None = None,
    distractors: int | None = None,
    attention_checks: int = 0,
    seed: int = 0,
    compare_groups: bool = False,
    **fields: Any,
) -> Survey:
    """A draft of `items`, which has `phrase` and may have what else `add_items` takes. `fields` are the survey's.

    If the items are all candidates, controls are drawn from its `extraction`, by default as `design` has it.
    """
    lang = fields.setdefault("lang", wording_language(project.language))
    native = native_question(lang, project.language)
    if compare_groups:
        native |= {"accept": [], "groups": True}
    fields.setdefault("questions", [native])
    survey = Survey(project=project, **fields)
    if design:
        survey.stored_design = vars(design) | {"seed": seed}
    survey.name = survey.name or f"Questionnaire {project.surveys.count() + 1}"
    survey.wording = survey.texts
    if "role" not in items:
        items = items.assign(role=ItemRole.CANDIDATE.value)
    roles = set(items["role"])
    if survey.extraction and roles <= {ItemRole.CANDIDATE}:
        if distractors is None:
            distractors = (design or Design()).distractors(items.groupby(["node", "pattern"]).ngroups)
        items = pd.concat([items, draw_controls(material(survey), items, distractors, seed)], ignore_index=True)
    with transaction.atomic():
        if survey.extraction and not survey.extraction.pk:
            survey.extraction.save()
        survey.save()
        add_items(survey, items)
        # The language's usual practice items, unless the survey has its own or asks about them in earnest.
        asked = word_keys(items["phrase"])
        for phrase, example in practice_items(project.language):
            if ItemRole.PRACTICE not in roles and word_key(phrase) not in asked:
                survey.items.create(role=ItemRole.PRACTICE, phrase=phrase, example=example)
        for _ in range(attention_checks):
            add_attention_check(survey)
    return survey


def survey_from_phrases(project: Project, phrases: str = "", file: File | None = None, **options: Any) -> Survey:
    """A draft of the pasted `phrases` or of the `file`. `options` are those of `survey_from_items`."""
    if bool(phrases.strip()) == bool(file):
        raise InputError("Either paste the phrases or choose a file.")
    file = file or File(PASTED, phrases.encode(), "utf-8")
    items = read_phrases(File.open(file, code_pages=language(project.language).code_pages))
    return survey_from_items(project, items, show_examples=any(items["example"]), **options)


def follow_up_fields(earlier: Sequence[Survey], scale: Sequence[int]) -> dict[str, Any]:
    """Options of `survey_from_items` for ratings that can join a gold standard on `scale`, made from `earlier`."""
    fields: dict[str, Any] = {"scale": scale}
    if model := max(earlier, key=lambda survey: survey.pk, default=None):
        fields |= {name: getattr(model, name) for name in _KEPT}
        fields["attention_checks"] = role_counts(model)[ItemRole.ATTENTION]
    return fields


def role_counts(survey: Survey) -> Counter[str]:
    return Counter(survey.items.values_list("role", flat=True))


def survey_plan(survey: Survey) -> Plan:
    sets = Counter(survey.items.exclude(item_set="").values_list("role", "item_set"))
    sizes = [(role, size) for (role, _), size in sets.items()]
    # A planned study's further raters give it overlap.
    design = survey.design or SurveyDesign()
    return plan(
        role_counts(survey), survey.items_per_rater, survey.ratings_per_item, sizes, design.raters, design.hourly_rate
    )


def consent_text(survey: Survey) -> str:
    return fill(survey.texts["consent"], minutes=survey_plan(survey).minutes_each)


def remains(survey: Survey, has_id: bool) -> str:
    """Tells what erasing does not reach."""
    text = fill(survey.texts["remains"], days=settings.SAFETY_COPY_DAYS)
    return f"{text}\n\n{survey.texts['remains_id']}" if has_id else text


def refuse_simulated(survey: Survey) -> None:
    if survey.simulated:
        raise InputError("A survey with simulated ratings never takes people's answers. Open a copy of it.")


@dataclass(frozen=True)
class Review:
    """`items` counts each role, and `obstacles` say why the survey cannot open.

    `missing_controls` are how many more of each kind it takes to screen raters. `missing_checks` are the attention
    checks without which Prolific lets a researcher refuse nobody.
    """

    items: dict[str, int]
    obstacles: list[str]
    missing_controls: dict[str, int]
    missing_checks: int


def review(survey: Survey) -> Review:
    counts, obstacles = role_counts(survey), []
    if not counts[ItemRole.CANDIDATE]:
        obstacles.append("The questionnaire has no candidates to rate.")
    if survey.show_examples and (bare := survey.items.filter(example="").exclude(role__in=UNSCORED).count()):
        obstacles.append(f"Items without an example sentence would stand out, and there are {bare} of them.")
    if survey.entry in PANELS and not survey.finished_url:
        obstacles.append(f"Raters need the completion link from {survey.get_entry_display()}.")
    missing = Counter(anchor=LEAST_ANCHORS, distractor=LEAST_DISTRACTORS) - counts
    checks = MISSES_TO_EXCLUDE if survey.entry == Entry.PROLIFIC else 0
    return Review(dict(counts), obstacles, dict(missing), max(checks - counts[ItemRole.ATTENTION], 0))


@transaction.atomic
def open_survey(survey: Survey, without_controls: bool = False) -> Survey:
    """Take raters. The first opening freezes the items and the background questions."""
    survey.lock()
    refuse_simulated(survey)
    found = review(survey)
    problems = found.obstacles
    if survey.is_draft and not without_controls:
        problems += [f"Add {count} more {role}(s) to screen raters." for role, count in found.missing_controls.items()]
    if problems:
        raise InputError(" ".join(problems))
    survey.state, survey.opened = State.OPEN, survey.opened or timezone.now()
    survey.save()
    return survey


def stop_survey(survey: Survey, state: State) -> Survey:
    """A paused survey lets raters at work finish. A closed one takes no more answers, though raters can withdraw."""
    stoppable = Survey.objects.filter(pk=survey.pk, state__in=[State.OPEN, State.PAUSED, state])
    if not stoppable.exclude(entry=Entry.MEMBER).update(state=state):
        raise InputError(f"Only a survey that is open to raters can be {state}.")
    survey.state = state
    return survey


@transaction.atomic
def copy_survey(survey: Survey) -> Survey:
    """A draft with the same items, wording and settings, a link of its own and no raters."""
    afresh = _AFRESH + RETURN_LINKS
    if survey.is_for_members:
        afresh.append("entry")
    kept = {name: value for name, value in Survey.objects.values().get(pk=survey.pk).items() if name not in afresh}
    copy = Survey.objects.create(**kept | {"name": f"Copy of {survey}"[:200]})
    Item.objects.bulk_create(Item(**row | {"id": None, "survey_id": copy.pk}) for row in survey.items.values())
    return copy


@transaction.atomic
def record_simulated(survey: Survey, frame: pd.DataFrame) -> None:
    """Store simulated ratings, and close the survey for good.

    `frame` is that of `simulate_ratings`, and each `item` is one of `items_frame`.
    """
    survey.lock()
    if survey.raters.filter(name="").exists():
        raise InputError("People have taken this survey, and simulated ratings must not mix with theirs.")
    survey.simulated, survey.state, survey.opened = True, State.CLOSED, survey.opened or timezone.now()
    survey.save()
    ids = items_frame(survey).set_index("item")["id"].to_dict()
    raters = {
        name: survey.raters.create(name=name, stage=Stage.FINISHED, changes=1) for name in frame["rater"].unique()
    }
    rows: Any = frame.itertuples()
    Answer.objects.bulk_create(
        Answer(
            rater=raters[row.rater],
            item_id=ids[row.item],
            rating=row.rating,
            position=row.position,
            seconds=row.seconds,
            version=1,
        )
        for row in rows
    )
