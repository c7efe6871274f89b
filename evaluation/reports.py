"""Saving an evaluation as a report, and redoing it when a rater withdraws."""

import io
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
from django.db import transaction
from django.utils import timezone

import collolab
from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, part
from collolab.core.judgements.panel import PAIR, item_codes
from collolab.core.metrics.references import rated_items
from collolab.core.study.export import export_study
from collolab.core.study.files import OpenedStudy
from collolab.core.study.gold_methods import gold_facts
from collolab.core.study.modelling import Modelling
from collolab.core.study.report import build_report
from collolab.core.study.results import Results, evaluate
from collolab.core.study.sections import to_json
from collolab.core.study.study import Facts, Study
from collolab.jobs import running
from collolab.jobs.models import Job
from collolab.web.fields import encoded
from evaluation.analysis import Analysis
from evaluation.gold.collection import against_plans, how_collected
from evaluation.models import GoldStandard, SavedEvaluation

State = SavedEvaluation.State
_NO_FIGURES = {"answers": [], "report": "", "metrics": b""}


def start_saving(analysis: Analysis, name: str = "") -> Job:
    analysis.check_complete()
    project = analysis.project
    given: dict[str, Any] = {"options": analysis.pinned, "name": name, "request": str(uuid4())}
    return running.start(project, save_report, "Saving the evaluation and its report", project_id=project.pk, **given)


def save_report(progress: Progress, project_id: int, options: dict[str, Any], name: str, request: str) -> str:
    project = Project.objects.get(pk=project_id)
    analysis = Analysis(project, options)
    study, gold = analysis.results.study, analysis.gold
    facts = study.facts
    if study.open_index:
        summary = study.open_index().summary
        facts = replace(facts, documents=summary["documents"], tagger=summary["tagger"])
    if gold:
        collection = " ".join([how_collected(gold), *against_plans(analysis)])
        facts = _with_facts_of(gold, replace(facts, collection=collection))
    study = replace(study, title=name or project.name, facts=facts)
    results = replace(analysis.results, study=study)
    if "by" in options and analysis.by:
        analysis.modelled("sections")  # a comparison that was asked for must not be left out in silence
    settings = asdict(study.options.filled()) | {"raters": analysis.raters, "by": analysis.by, "goal": analysis.goal}
    fields = _figures(results, analysis.table("fillers"), gold, settings, part(progress, 0.1, 1)) | {
        "project": project,
        "name": study.title,
        "gold": gold,
        "inputs": {
            kind: {"id": row.pk, "name": row.name, "created": row.created.isoformat()}
            for kind, row in analysis.inputs.items()
            if row
        },
        "settings": settings,
        "seed": study.options.seed,
        "simulated": results.simulated,
    }
    with transaction.atomic():
        if gold is None or _nobody_withdrew_from(gold):
            return SavedEvaluation.objects.get_or_create(request=request, defaults=fields)[0].get_absolute_url()
    return save_report(progress, project_id, options, name, request)


def redo_reports(gold: GoldStandard) -> None:
    """Take the figures off its reports at once, and have a job compute them again."""
    reports = gold.evaluations.exclude(state=State.EMPTIED)
    reports.update(state=State.REDOING, **_NO_FIGURES)
    for pk in list(reports.exclude(job__state=Job.State.WAITING).values_list("pk", flat=True)):
        _start_redoing(gold.project, pk)


def empty_orphans(project: Project, came: datetime, simulated: bool) -> None:
    """Reports without their gold standard cannot be redone. Any that was saved after a rater came may count them."""
    orphans = project.evaluations.filter(gold=None, inputs__has_key="gold", simulated=simulated, created__gt=came)
    orphans.update(state=State.EMPTIED, folder=b"", **_NO_FIGURES)


def resumed(saved: SavedEvaluation) -> SavedEvaluation:
    """The report, with a job if it waits to be redone and has none, as after an upgrade."""
    if saved.state == State.REDOING and saved.job_id is None:
        _start_redoing(saved.project, saved.pk)
        saved.refresh_from_db()
    return saved


def redo_report(progress: Progress, report_id: int) -> str | None:
    """It is made from its own folder, so its candidates and dictionary may have been deleted."""
    row = SavedEvaluation.objects.filter(pk=report_id, state=State.REDOING)
    saved = row.defer(None).select_related("gold").first()
    if saved is None or saved.gold is None:
        return None
    gold, now = saved.counted_gold, timezone.now()
    try:
        with tempfile.TemporaryDirectory(prefix="collolab-") as scratch:
            zipfile.ZipFile(io.BytesIO(saved.folder)).extractall(scratch)
            opened = OpenedStudy(Path(scratch, "study", "study.toml"))
            study = _with_gold(opened.study, gold)
        study = replace(study, facts=replace(study.facts, redone=f"{now.day} {now:%B %Y}"))
        assert opened.fillers is not None
        fields = _figures(evaluate(study), opened.fillers, gold, saved.settings, progress)
        fields |= {"state": State.READY, "redone": now}
    except InputError:
        # Too few ratings are left, as for a learned combination.
        fields = {"state": State.EMPTIED, "folder": b""}
    with transaction.atomic():
        # Otherwise the later withdrawal has started a job of its own.
        if _nobody_withdrew_from(gold):
            row.update(**fields)
    return saved.get_absolute_url()


def _start_redoing(project: Project, pk: int) -> None:
    job = running.start(project, redo_report, "Redoing a report without a rater who withdrew", report_id=pk)
    SavedEvaluation.objects.filter(pk=pk).update(job=job)


def _nobody_withdrew_from(gold: GoldStandard) -> bool:
    """Since it was read. The lock holds a withdrawal back until the transaction ends, when it will see the report."""
    present = GoldStandard.objects.select_for_update(no_key=True).filter(pk=gold.pk)
    return list(present.values_list("withdrawals", flat=True)) == [gold.withdrawals]


def _figures(
    results: Results, fillers: pd.DataFrame, gold: GoldStandard | None, settings: dict[str, Any], progress: Progress
) -> dict[str, Any]:
    modelling = None
    # Not all ratings allow a model, such as one judge's. The model's own page says why.
    with suppress(InputError):
        if gold:
            modelling = Modelling(gold.computed, results.study, settings.get("by", ()), part(progress, 0, 0.3))
    goal = settings.get("goal", "")
    report = build_report(results, fillers, progress=part(progress, 0.3, 1), modelling=modelling, goal=goal)
    return {
        "version": collolab.__version__,
        "answers": results.answers(),
        "report": to_json(report.sections),
        "metrics": encoded(report.tables["metrics"]),
        "folder": export_study(results, fillers, report),
    }


def _with_facts_of(gold: GoldStandard, facts: Facts) -> Facts:
    collection = facts.collection or how_collected(gold)
    return gold_facts(gold.computed, replace(facts, collection=collection, withdrawn=gold.withdrawals or None))


def _with_gold(study: Study, gold: GoldStandard) -> Study:
    """The study with the gold standard's present items, each matched to the lemmas that it had."""
    assert study.gold is not None
    assert study.gold_matches is not None
    items = gold.for_study
    old, new = (rated_items(table).reindex(columns=["item", *PAIR]) for table in (study.gold, items))
    codes = item_codes(pd.concat([old, new], ignore_index=True))
    old_codes, new_codes = codes[: len(old)], codes[len(old) :]
    new_rows = pd.Index(new_codes).get_indexer(pd.Index(old_codes))  # -1 where an item has lost its score
    matches = study.gold_matches.assign(entry=new_rows[study.gold_matches["entry"]]).query("entry >= 0")
    # An item that has a score only now, since the screening came out otherwise, has yet to be matched.
    all_known = set(new_codes) <= set(old_codes)
    return replace(
        study,
        gold=items,
        gold_matches=matches.sort_values("entry", kind="stable", ignore_index=True) if all_known else None,
        # The folder's figures on the raters' tastes still count whoever withdrew.
        facts=_with_facts_of(gold, replace(study.facts, tastes={})),
    )
