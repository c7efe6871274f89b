"""One rater's way through a survey. Every step can be repeated safely, as browsers and people do repeat them.

The browser that consented holds the run's token. Any other needs only the participant's ID, which can be guessed. So it
gets a token of its own, each device sees and changes only the answers that it gave, and only the first sees the code.
"""

import re
import secrets
from collections.abc import Sequence

import numpy as np
from django.core.signing import BadSignature, Signer
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from pydantic import BaseModel, Field

from collolab.core.base.errors import InputError
from collolab.core.judgements.design.assignment import Stock, assign, fails_controls
from collolab.core.judgements.gold.screening import FAILED, SCREENING
from collolab.core.judgements.scale import Scale
from survey import tallies
from survey.models import GIVEN, Answer, ItemRole, Rater, Stage, State, Survey
from survey.signals import rater_withdrew
from survey.turns import in_turn

MAX_RATERS, MAX_SECONDS = 20_000, 86_400
FIRST_DEVICE = 0
FIRST_TOKEN = re.compile(r"[A-Za-z0-9_-]{22}")
REFUSED = "refused"
NO_ANSWER = "That is not an answer to this questionnaire."
_signer = Signer(salt="survey.devices", sep=".")
# Plain SQL, since having the ORM build these took most of a rating's CPU time.
_FIND_RUN = """SELECT rater.id, stage, changes, tallied, state, low, high FROM survey_rater rater
    JOIN survey_survey survey ON survey.id = rater.survey_id
    WHERE rater.{field} = %s AND secret = %s AND stage IN ('rating', 'finished')"""
_SAVE = """UPDATE survey_answer
    SET rating = %(rating)s, seconds = %(seconds)s, version = %(version)s, device = %(device)s
    WHERE rater_id = %(rater)s AND position = %(position)s
    AND version < %(version)s AND (version = 0 OR device = %(device)s)"""
# This matches no row once every item is answered.
_NOTE_PROGRESS = """UPDATE survey_rater SET changes = %s, last_seen = %s
    WHERE id = %s AND EXISTS (SELECT 1 FROM survey_answer WHERE rater_id = %s AND version = 0)"""


def further_token(rater: Rater) -> str:
    device = 1 + secrets.randbelow(2**31 - 1)
    return _signer.sign(f"{rater.pk}-{device}")


def read_token(token: str) -> tuple[str, str | int, int]:
    """The field and the value that find the token's rater, and the device's number."""
    if FIRST_TOKEN.fullmatch(token):
        return "token", token, FIRST_DEVICE
    try:
        rater, device = _signer.unsign(token if token.isascii() else "").split("-")
    except BadSignature:
        return "id", 0, FIRST_DEVICE
    return "id", int(rater), int(device)


def find(survey: Survey, token: str) -> Rater | None:
    field, value, _ = read_token(token)
    return survey.raters.filter(**{field: value}).first()


@in_turn
def consent(newcomer: Rater) -> bool:
    """Begin their run. False if the survey takes nobody new."""
    survey = newcomer.survey
    survey.lock()
    if survey.state != State.OPEN:
        return False
    # The limit guards the disk. At it, a run that was left without any answer gives way to the newcomer.
    if survey.raters.count() >= MAX_RATERS:
        if not (idle := survey.raters.filter(changes=0, last_seen__lt=survey.presence_cutoff()).first()):
            return False
        idle.delete()
    newcomer.stage = Stage.QUESTIONS if survey.questions else Stage.INSTRUCTIONS
    # Tokens and participants' IDs are unique, so consenting twice makes one run.
    Rater.objects.bulk_create([newcomer], ignore_conflicts=True)
    return True


def after_questions(rater: Rater, answers: dict[str, str]) -> dict[str, object]:
    """The rater's new fields. They go on, or are screened out, in which case the answers are not kept.

    Someone who may not be sent away goes on too, and their ratings stay out of the gold standard.
    """
    if not rater.survey.rules_out(answers):
        return {"stage": Stage.INSTRUCTIONS, "background": answers}
    if rater.survey.screens_out(rater.entry):
        return {"stage": Stage.SCREENED_OUT}
    return {"stage": Stage.INSTRUCTIONS, "background": answers | {SCREENING: FAILED}, "failed_controls": True}


@in_turn
def give_background(rater: Rater, answers: dict[str, str]) -> None:
    row = Rater.objects.filter(pk=rater.pk, stage=Stage.QUESTIONS)
    row.update(last_seen=timezone.now(), **after_questions(rater, answers))


@in_turn
def start(rater: Rater) -> None:
    """Reserve the rater's items. Raters take turns here, so each sees what those before them were given."""
    survey = rater.survey
    survey.lock()
    if Rater.objects.filter(pk=rater.pk, stage=Stage.INSTRUCTIONS).update(stage=Stage.RATING, last_seen=timezone.now()):
        tallies.settle(survey)
        Answer.objects.bulk_create(
            Answer(rater=rater, item_id=item, position=position, reason=reason)
            for position, item, reason in draw_order(survey, np.random.default_rng())
        )


def draw_order(survey: Survey, rng: np.random.Generator) -> list[tuple[int, int, str]]:
    """The position, item and reason of each place in the next rater's order."""
    ids, stock = stock_of(survey, tallies.loads(survey))
    practice = [(at, "uniform") for at in np.flatnonzero(stock.role == ItemRole.PRACTICE)]
    order = practice + assign(stock, survey.items_per_rater, survey.ratings_per_item, survey.adaptive, rng)
    return [(position, ids[at], reason) for position, (at, reason) in enumerate(order, 1 - len(practice))]


def stock_of(survey: Survey, loads: dict[int, list[int]]) -> tuple[tuple[int, ...], Stock]:
    items = survey.items.values_list("pk", "role", "expression__node", "phrase", "item_set")
    ids, roles, nodes, phrases, sets = zip(*items, strict=True)
    ratings, unknown, adaptive, total, reserved = np.array([loads.get(pk, tallies.UNTOUCHED) for pk in ids], float).T
    return ids, Stock(
        role=np.array(roles),
        node=np.array([node or "" for node in nodes]),
        phrase=np.array(phrases),
        # An unknown word is no rating, but one that nobody knows must not go to every rater for ever.
        answered=np.maximum(ratings, unknown),
        reserved=reserved,
        adaptive=adaptive,
        lean=(total - ratings * survey.scale.midpoint) * Scale().range / survey.scale.range,
        item_set=np.array(sets),
        labels=() if survey.design else list(survey.items.values_list("labels", flat=True)),
        keeps_overlap=survey.is_planned and survey.ratings_per_item == 1,
    )


class SentAnswer(BaseModel, strict=True, extra="forbid"):
    """An answer as a browser sends it. No rating means "I don't know this word"."""

    position: int = Field(ge=-100, le=10_000)
    rating: int | None
    seconds: float = Field(allow_inf_nan=False)
    version: int = Field(ge=1, le=2**53)


class Batch(BaseModel):
    token: str
    answers: list[SentAnswer]


@in_turn
def save_answers(secret: str, token: str, answers: Sequence[SentAnswer]) -> str:
    """The rater's stage once these answers, or later ones to the same items, are committed. Otherwise REFUSED.

    This runs for every rating, so it is one short transaction on rows that exist already.
    """
    field, value, device = read_token(token)
    locking = " FOR UPDATE OF rater" if connection.features.has_select_for_update else ""
    with connection.cursor() as cursor:
        cursor.execute(_FIND_RUN.format(field=field) + locking, [value, secret])
        if not (run := cursor.fetchone()):
            return REFUSED
        rater, stage, changes, tallied, state, low, high = run
        if any(given.rating is not None and not low <= given.rating <= high for given in answers):
            raise InputError(NO_ANSWER)
        if state == State.CLOSED:
            # The last answer is sent again when its acknowledgement was lost.
            is_repeat = stage == Stage.FINISHED and all(_is_stored(rater, device, given) for given in answers)
            return stage if is_repeat else REFUSED
        if tallied:
            tallies.reopen(rater)
        all_stored = True
        for given in answers:
            seconds = min(max(given.seconds, 0), MAX_SECONDS)  # a device's clock can jump
            cursor.execute(_SAVE, vars(given) | {"seconds": seconds, "rater": rater, "device": device})
            if cursor.rowcount:
                changes += given.position > 0
            elif not _is_stored(rater, device, given):
                all_stored = False
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        cursor.execute(_NOTE_PROGRESS, [changes, now, rater, rater])
        stage = Stage.RATING if cursor.rowcount else _finish(rater, changes)
    return stage if all_stored else REFUSED


def _is_stored(rater: int, device: int, given: SentAnswer) -> bool:
    """False also if another device answered the item first."""
    if not (stored := Answer.objects.filter(rater=rater, position=given.position).first()):
        raise InputError("That is not an item of this questionnaire.")
    return stored.device == device and stored.version >= given.version


def _finish(pk: int, changes: int) -> str:
    rater = Rater.objects.select_related("survey").get(pk=pk)
    # A later correction does not add to the time that they took.
    if rater.stage == Stage.RATING:
        rater.last_seen = timezone.now()
    rater.stage, rater.changes = Stage.FINISHED, changes
    # Whether the gold standard will leave them out, as far as their own answers tell.
    given = list(rater.answers.filter(GIVEN).values_list("item__role", "rating", "item__expected"))
    rater.failed_controls = rater.background.get(SCREENING) == FAILED or fails_controls(given, rater.survey.scale)
    rater.save(update_fields=["stage", "changes", "failed_controls", "last_seen"])
    return rater.stage


@transaction.atomic
def withdraw(rater: Rater) -> None:
    """Erase the rater's answers. A platform's ID stays, with nothing attached, so that it cannot be used again."""
    tallies.reopen(rater.pk)
    changes = F("changes") + int(rater.answers.filter(GIVEN).exists())
    row = Rater.objects.filter(pk=rater.pk).exclude(stage=Stage.WITHDRAWN)
    if row.update(
        stage=Stage.WITHDRAWN, withdrew_from=F("stage"), background={}, failed_controls=False, changes=changes
    ):
        rater_withdrew.send(Rater, rater=rater)
        rater.answers.all().delete()
