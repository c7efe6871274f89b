"""Members who judge candidates themselves. They are the raters of a yes-or-no survey that no link leads to.

A project has one such survey for whatever is judged from its lists, which gains an item with each new judgement. Any
other survey can be copied into one of its own.
"""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collocations.models import Expression, Project
from collolab.core.base.errors import InputError
from collolab.core.linguistics.keys import word_key
from survey import services
from survey.models import Answer, Entry, Item, ItemRole, Rater, Stage, State, Survey
from survey.ratings import WORDS, as_frame
from survey.turns import in_turn

RATINGS = {"accepted": 1, "rejected": 0, "skipped": None}
PAIR = ["node", "pattern", "collocate"]
_VERDICTS = {rating: verdict for verdict, rating in RATINGS.items() if rating is not None}


def _for_members(name: str) -> dict[str, Any]:
    fields = {"entry": Entry.MEMBER, "state": State.OPEN, "low": 0, "high": 1, "ratings_per_item": 1}
    return fields | {"name": name[:200], "opened": timezone.now(), "wording": {}, "questions": []}


@transaction.atomic
def copy_for_members(survey: Survey) -> Survey:
    """A survey of the same candidates, which members judge in place of a panel."""
    copy = services.copy_survey(survey)
    copy.items.exclude(role=ItemRole.CANDIDATE).delete()
    vars(copy).update(_for_members(f"{survey.name}, judged by members"))
    if copy.design:
        copy.stored_design.update(forecast="", ratings=0, raters=0)  # those were a panel's
    copy.save()
    return copy


@in_turn
def record(project: Project, member: Any, judgements: Iterable[dict[str, Any]]) -> None:
    """Save what a member did. It can be repeated, and of two verdicts on one item the higher `version` stands."""
    for judgement in judgements:
        item = _item(project, judgement)
        rater = _rater(item.survey, member)
        item.phrase, item.example = judgement.get("wording", item.phrase), judgement.get("example", item.example)
        item.save()
        if "verdict" in judgement:
            version = judgement.get("version") or time.time_ns() // 10**6
            answer, _ = rater.answers.get_or_create(item=item, defaults={"position": rater.changes + 1})
            rater.answers.filter(pk=answer.pk, version__lt=version).update(
                rating=RATINGS[judgement["verdict"]], version=version
            )
        rater.changes, rater.last_seen = rater.changes + 1, timezone.now()
        rater.save(update_fields=["changes", "last_seen"])


def _item(project: Project, judgement: dict[str, Any]) -> Item:
    """Its survey is locked, so that members who judge at once take turns."""
    if "item" in judgement:
        items = Item.objects.filter(survey__project=project, survey__entry=Entry.MEMBER)
        if not (item := items.filter(pk=judgement["item"]).first()):
            raise InputError("That is no item of a survey that members judge.")
        item.survey.lock()
        item.refresh_from_db()
        return item
    if not judgement.keys() >= {"node", "collocate", "phrase"}:
        raise InputError("A judgement names its item, or else the node, collocate and phrase.")
    survey, _ = project.surveys.get_or_create(for_lists=True, defaults=_for_members("Judged from the lists"))
    survey.lock()
    words = {name: judgement[name] for name in ("node", "collocate", "phrase")}
    key = word_key("{node}\t{collocate}".format_map(words))
    expression, _ = Expression.objects.get_or_create(
        defaults=words, project=project, pattern=judgement["pattern"], key=key
    )
    defaults = {"role": ItemRole.CANDIDATE, "phrase": words["phrase"]}
    return survey.items.get_or_create(expression=expression, defaults=defaults)[0]


def _rater(survey: Survey, member: Any) -> Rater:
    # A member whose judgements were erased starts afresh.
    survey.raters.filter(participant=member, stage=Stage.WITHDRAWN).update(participant="")
    return survey.raters.get_or_create(entry=Entry.MEMBER, participant=member, defaults={"stage": Stage.FINISHED})[0]


def judged_by(member: Any, items: QuerySet[Item]) -> pd.DataFrame:
    """The items with this member's verdicts. Nobody sees another's, or agreement would mean nothing."""
    given = as_frame(Answer.objects.filter(item__in=items, rater__participant=member), ["item", "rating", "version"])
    given["verdict"] = given.pop("rating").map(_VERDICTS).fillna("skipped")
    rows = as_frame(items, ["id", *WORDS]).rename(columns={"id": "item", "phrase": "wording"})
    return rows.fillna("").astype(dict.fromkeys(PAIR, "str")).join(given.set_index("item"), on="item")


def verdicts(project: Project) -> pd.DataFrame:
    """Each pair that members have judged or reworded: its wording, its picked example, and how many `accepted` and
    `rejected` it. The `verdict` is the majority's, or `undecided`. A member's latest judgement is the one that counts.
    """
    items = Item.objects.filter(survey__project=project, survey__entry=Entry.MEMBER).exclude(expression=None)
    given = Answer.objects.filter(item__in=items).exclude(rating=None).order_by("version")
    given_by = given.values_list("item__expression", "rater__participant", "rating")
    latest = {(pair, member): rating for pair, member, rating in given_by}
    votes = Counter((pair, rating) for (pair, _), rating in latest.items())
    items = items.exclude(survey__for_lists=False, answers=None).order_by("survey__for_lists", "pk")
    pairs = as_frame(items, ["expression", *WORDS]).drop_duplicates("expression", keep="last", ignore_index=True)
    ids = pairs.pop("expression")
    accepted, rejected = (np.array([votes[pair, rating] for pair in ids], int) for rating in (1, 0))
    verdict = np.select([accepted > rejected, accepted < rejected], ["accepted", "rejected"], "undecided")
    return pairs.astype("str").assign(accepted=accepted, rejected=rejected, verdict=verdict)
