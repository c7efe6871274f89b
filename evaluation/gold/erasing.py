"""Erasing a rater from every copy and figure, since an old mean beside a new one would give their answer away.

An `Erasure` stays behind, so that no later import and no backup brings the rater back.
"""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver

from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.core.base.wording import counted
from collolab.core.judgements.gold.standard import source_of
from evaluation.models import Computed, GoldSource, GoldStandard, RatingsImport
from evaluation.reports import empty_orphans, redo_reports
from survey.erasures import Answers, Erasure, digest, item_digests, run_digest
from survey.models import Rater, Stage, Survey
from survey.ratings import items_frame
from survey.runs import withdraw
from survey.signals import rater_withdrew

_MOST_COMPANIONS = 20
# Two people can agree on fewer items than this by chance.
_DISTINCTIVE_ANSWERS = 10


@receiver(rater_withdrew)
@transaction.atomic
def erase_survey_rater(rater: Rater, **_: Any) -> None:
    survey = rater.survey
    _erase_from_results(survey, rater.label, rater.consented)
    key, names = survey.project.folder_name, items_frame(survey).set_index("id")["item"]
    given = dict(rater.answers.filter(position__gt=0).order_by("position").values_list("item", "rating"))
    order = item_digests(key, names[list(given)])
    answers = {item: float(rating) for item, rating in zip(order, given.values(), strict=True) if rating is not None}
    _remember(key, run_digest(rater), rater.label, answers, order=order)
    if not survey.simulated:
        _erase_from_copies(survey.project.rating_imports.filter(created__gt=rater.consented), rater.label, answers)


@transaction.atomic
def erase_imported_rater(imported: RatingsImport, rater: str) -> None:
    answers = _erase_from_import(imported.pk, rater)
    _erase_from_copies(imported.project.rating_imports.all(), _bare(rater), answers)


def leave_out_erased(imported: RatingsImport) -> None:
    """Take those who were erased before out of ratings that are about to be saved, and say so in the notes."""
    erased = _recognised(imported, Erasure.objects.filter(project_key=imported.project.folder_name))
    for rater in erased:
        _leave_out(imported, rater)
    if erased and not imported.size:
        raise InputError("Everyone in this file was erased from the project earlier, so there is nothing to import.")
    if erased:
        imported.notes.append(f"Erased from this project earlier, and left out: {counted(len(erased), 'rater')}.")


@transaction.atomic
def erase_again(project: Project, erasures: list[Erasure]) -> int:
    """Repeat erasures that a backup has undone. Gives how many raters it had brought back."""
    sources = {erasure.source for erasure in erasures}
    people = Rater.objects.filter(survey__project=project).exclude(stage=Stage.WITHDRAWN)
    count = 0
    for person in people.select_related("survey__project"):
        if run_digest(person) in sources:
            withdraw(person)
            count += 1
    for imported in project.rating_imports.filter(is_draft=False).iterator(1):
        raters = [label for label in imported.ratings["rater"].unique() if _row_digest(imported, label) in sources]
        for rater in raters or _recognised(imported, erasures):
            _erase_from_import(imported.pk, rater)
            count += 1
    # A draft holds cells, in which nobody can be recognised.
    project.rating_imports.filter(is_draft=True).delete()
    return count


@transaction.atomic
def erase_the_gone(source: GoldSource, raters: set[str]) -> None:
    """Erase from a new gold standard those of its `raters` who have left this source since it was read.

    The locks wait for an erasure that is under way.
    """
    if source.survey:
        people = source.survey.raters.select_for_update(no_key=True).only("survey", "name", "stage")
        gone = {source.prefix + person.label for person in people if person.stage == Stage.WITHDRAWN}
    else:
        imported = RatingsImport.objects.select_for_update(no_key=True).get(pk=source.origin.pk)
        present = {source.prefix + rater for rater in imported.ratings["rater"].unique()}
        gone = {rater for rater in raters if rater.startswith(source.prefix)} - present
    if gone:
        _erase_from_gold(source.gold_id, gone)


def _erase_from_results(origin: Survey | RatingsImport, rater: str, came: datetime) -> None:
    project = origin.project
    for gold_id, prefix in origin.gold_sources.order_by("gold_id").values_list("gold", "prefix"):
        _erase_from_gold(gold_id, {prefix + rater})
    # The job that made an override holds the reason for it, even once its gold standard is deleted.
    project.jobs.filter(Q(arguments__rater=rater) | Q(arguments__rater__endswith=f": {rater}")).delete()
    empty_orphans(project, came, origin.simulated)
    _forget_drafts_naming(project, rater)


def _erase_from_gold(gold_id: int, raters: set[str]) -> None:
    for gold in GoldStandard.objects.select_for_update(no_key=True).filter(pk=gold_id):
        gold.overrides = {label: decision for label, decision in gold.overrides.items() if label not in raters}
        theirs = gold.rows["rater"].isin(raters)
        if not theirs.any():
            gold.save(update_fields=["overrides"])
            return
        gold.withdrawals += gold.rows["rater"][theirs].nunique()
        gold.rows = gold.rows[~theirs]
        gold.size = gold.rows["rating"].count()
        gold.save()
        Computed.objects.filter(gold=gold).delete()
        redo_reports(gold)


def _forget_drafts_naming(project: Project, rater: str) -> None:
    """A draft lasts a day and is made again by one upload. A number as a label would match any file's answers."""
    if rater.isdecimal():
        return
    for draft in project.rating_imports.filter(is_draft=True).defer(None):
        cells = draft.draft.select_dtypes("str")
        if any(_bare(cell) == rater for column in cells for cell in cells[column].dropna().unique()):
            draft.delete()


def _erase_from_import(pk: int, rater: str) -> Answers:
    """Gives the answers that are gone."""
    imported = RatingsImport.objects.select_for_update(no_key=True).get(pk=pk)
    if imported.is_draft:
        raise InputError("This file is not imported yet. Delete the draft, and upload the file without the rater.")
    if not imported.ratings["rater"].eq(rater).any():
        raise InputError(f"There is no rater '{rater}' in these ratings.")
    key, others = imported.project.folder_name, _answers_by_rater(imported)
    answers = others.pop(rater, {})
    is_varied = len(answers) >= _DISTINCTIVE_ANSWERS and len(set(answers.values())) > 1
    _remember(
        key,
        _row_digest(imported, rater),
        _bare(rater),
        answers,
        is_distinctive=is_varied and answers not in others.values(),
        companions=_companions(key, others)[:_MOST_COMPANIONS],
    )
    _leave_out(imported, rater)
    imported.withdrawals += 1
    imported.matches, imported.matched_with = b"", ""
    imported.save()
    _erase_from_results(imported, rater, imported.created)
    # Raters may have been numbered on import, so a draft of the same file need not hold the label.
    imported.project.rating_imports.filter(is_draft=True, name=imported.name).delete()
    return answers


def _erase_from_copies(imports: QuerySet[RatingsImport], rater: str, answers: Answers) -> None:
    """From other exports and downloads. A copy must have the rater's answers as well as their label."""
    for imported in imports.filter(is_draft=False).defer(None).iterator(1):
        for label, theirs in _answers_by_rater(imported).items():
            same = len(theirs.items() & answers.items())
            # Most, not all: they may have corrected an answer in between.
            if _bare(label) == rater and same and same >= 0.9 * min(len(theirs), len(answers)):
                _erase_from_import(imported.pk, label)


def _leave_out(imported: RatingsImport, rater: str) -> None:
    imported.ratings = imported.ratings[imported.ratings["rater"].ne(rater)]
    imported.size = imported.ratings["rating"].count()
    if not rater.isdecimal():
        imported.notes = [note for note in imported.notes if not re.search(rf"(?<!\w){re.escape(rater)}(?!\w)", note)]


def _remember(key: UUID, source: str, rater: str, answers: Answers, **clues: Any) -> None:
    erasure = Erasure(project_key=key, source=source, label=digest(key, rater), **clues)
    erasure.items = sorted(answers)
    erasure.answers = erasure.digest_of(answers)
    erasure.save()


def _row_digest(imported: RatingsImport, rater: str) -> str:
    return digest(imported.project.folder_name, imported.created.isoformat(), rater)


def _recognised(imported: RatingsImport, erasures: Collection[Erasure]) -> list[str]:
    if not erasures:
        return []
    raters = _answers_by_rater(imported)
    companions = set(_companions(imported.project.folder_name, raters))
    return [
        label
        for label, answers in raters.items()
        if any(erasure.is_of(_bare(label), answers, companions) for erasure in erasures)
    ]


def _answers_by_rater(imported: RatingsImport) -> dict[str, Answers]:
    ratings = imported.ratings.dropna(subset="rating")
    codes, names = ratings["item"].factorize()
    items = item_digests(imported.project.folder_name, names)
    raters: dict[str, Answers] = {}
    for rater, code, rating in zip(ratings["rater"], codes, ratings["rating"], strict=True):
        raters.setdefault(rater, {})[items[code]] = float(rating)
    return raters


def _companions(key: UUID, raters: dict[str, Answers]) -> list[str]:
    return [digest(key, label, sorted(answers.items())) for label, answers in raters.items()]


def _bare(label: str) -> str:
    return label.removeprefix(source_of(label))
