"""Saving answers. This runs for every rating, so it is one short transaction on rows that exist already."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from collolab.core.errors import InputError
from collolab.core.judgements.assignment import fails_controls
from survey.models import HIGHEST, LOWEST, Answer, Rater, Stage, State

REFUSED = "refused"
MAX_SECONDS = 86_400


class Given(NamedTuple):
    """An answer as a browser sends it. No rating means "I don't know this word"."""

    position: int
    rating: int | None
    seconds: float
    version: int

    @classmethod
    def checked(cls, position: Any, rating: Any, seconds: Any, version: Any) -> "Given":
        if not (
            _whole(position, -100, 10_000)
            and (rating is None or _whole(rating, LOWEST, HIGHEST))
            and _whole(version, 1, 2**53)
            and type(seconds) in (int, float)
            and abs(seconds) < 2**53
        ):
            raise InputError("That is not an answer to this questionnaire.")
        return cls(position, rating, min(max(seconds, 0), MAX_SECONDS), version)


def _whole(value: object, low: int, high: int) -> bool:
    return type(value) is int and low <= value <= high


@transaction.atomic
def save_answers(secret: str, token: str, answers: Sequence[Given]) -> str:
    """The rater's stage once these answers, or later ones to the same items, are committed. Otherwise REFUSED."""
    row = Rater.objects.filter(token=token, survey__secret=secret).select_for_update(of=["self"])
    rater, stage, changes, state = row.values_list("pk", "stage", "changes", "survey__state").first() or [None] * 4
    if stage != Stage.RATING or state == State.CLOSED:
        # The last answer is sent again when its acknowledgement was lost.
        return stage if stage == Stage.FINISHED and all(_is_stored(rater, given) for given in answers) else REFUSED
    for given in answers:
        older = Answer.objects.filter(rater=rater, position=given.position, version__lt=given.version)
        if older.update(rating=given.rating, seconds=given.seconds, version=given.version):
            changes += given.position > 0
        elif not _is_stored(rater, given):
            raise InputError("That is not an item of this questionnaire.")
    step: dict[str, Any] = {"stage": Stage.RATING}
    if not Answer.objects.filter(rater=rater, version=0).exists():
        step = {"stage": Stage.FINISHED, "failed_controls": _fails_controls(rater)}
    Rater.objects.filter(pk=rater).update(changes=changes, last_seen=timezone.now(), **step)
    return step["stage"]


def _is_stored(rater: int, given: Given) -> bool:
    return Answer.objects.filter(rater=rater, position=given.position, version__gte=given.version).exists()


def _fails_controls(rater: int) -> bool:
    rated = Answer.objects.filter(rater=rater, rating__isnull=False)
    return fails_controls(list(rated.values_list("item__role", "rating", "item__expected")))
