"""What each item has had so far, found in a time that does not grow with the ratings.

The answers of raters who have finished or left are added to the survey's tally once. Only the others' are counted anew.
Careless raters count for nothing here, and neither does what a dropout left unanswered.
"""

from django.db.models import Count, Q, Sum

from survey.models import Answer, Rater, Stage, Survey, Tally

# An item's load has these figures, in this order.
_FIGURES = {
    "ratings": Count("rating"),
    "unknown": Count("pk", filter=Q(version__gt=0, rating=None)),
    "adaptive": Count("pk", filter=Q(reason="adaptive")),
    "total": Sum("rating", default=0),
    "reserved": Count("pk", filter=Q(version=0)),
}
UNTOUCHED = [0] * len(_FIGURES)
# SQLite limits the values in one statement. Any further raters are tallied the next time.
_RATERS_AT_ONCE = 500


def loads(survey: Survey) -> dict[int, list[int]]:
    """By item. One that nobody has had may be missing."""
    sums = Tally.objects.filter(survey=survey).values_list("sums", flat=True).first() or {}
    raters = survey.raters.filter(tallied=False)
    present = raters.filter(last_seen__gte=survey.presence_cutoff())
    _add(sums, Q(rater__in=raters) & (Q(version__gt=0) | Q(rater__in=present)))
    return {int(item): load for item, load in sums.items()}


def settle(survey: Survey) -> None:
    """Tally those who have finished or left since the last time. It needs a transaction."""
    done = Q(stage=Stage.FINISHED) | Q(stage=Stage.RATING, last_seen__lt=survey.presence_cutoff())
    # A locked rater is saving an answer, and waiting for them could be a deadlock.
    unlocked = survey.raters.select_for_update(no_key=True, skip_locked=True)
    if raters := list(unlocked.filter(done, tallied=False).order_by().values_list("pk", flat=True)[:_RATERS_AT_ONCE]):
        _move(survey.pk, raters, into_tally=True)


def reopen(rater_id: int) -> None:
    """Take a rater out of the tally. This must come before any change to their answers, in the same transaction."""
    rater = Rater.objects.select_for_update(no_key=True).get(pk=rater_id)
    if rater.tallied:
        _move(rater.survey_id, [rater_id], into_tally=False)


def _move(survey_id: int, raters: list[int], into_tally: bool) -> None:
    tally, _ = Tally.objects.select_for_update().get_or_create(survey_id=survey_id)
    _add(tally.sums, Q(rater__in=raters, version__gt=0), 1 if into_tally else -1)
    tally.save()
    Rater.objects.filter(pk__in=raters).update(tallied=into_tally)


def _add(sums: dict[str, list[int]], which: Q, sign: int = 1) -> None:
    answers = Answer.objects.filter(which, position__gt=0, rater__failed_controls=False)
    for item, *figures in answers.values_list("item").annotate(**_FIGURES):
        sums[str(item)] = [old + sign * new for old, new in zip(sums.get(str(item), UNTOUCHED), figures, strict=True)]
