"""The step's own page, and what a researcher does to a gold standard."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from collocations.access import project_view
from collocations.models import Extraction, Project, Role
from collolab.core.base.work import Progress
from collolab.core.judgements.gold.table import yes_no_columns
from collolab.core.judgements.importing.codes import CodedAnswers
from collolab.core.linguistics.keys import word_key
from collolab.core.study.options import Decoding
from collolab.jobs import running
from collolab.web.forms import bound, input_errors, uploaded
from collolab.web.options import form_field
from collolab.web.pages import confirm, page, reporting
from evaluation.gold import services
from evaluation.gold.erasing import erase_imported_rater
from evaluation.gold.imports import import_labels, start_import, uploaded_list
from evaluation.gold.results import GoldSettingsForm, headline
from evaluation.models import GoldStandard
from survey.platforms.uploads import survey_with_code, take_answers

_MAKING = "Making a gold standard"
editors_view = project_view(read=Role.EDITOR, rows="gold_standards")


class RatingsUploadForm(forms.Form):
    file = forms.FileField(
        label="File of ratings",
        help_text="Your own table, or an export of Qualtrics, LimeSurvey, Google or Microsoft Forms, MTurk, PCIbex or "
        "jsPsych.",
    )
    encoding = form_field(Decoding.options()["encoding"])


class SourcesForm(forms.Form):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        field = partial(forms.ModelMultipleChoiceField, required=False, widget=forms.CheckboxSelectMultiple)
        imports = project.rating_imports.filter(is_draft=False)
        self.fields = {
            "surveys": field(project.surveys.exclude(state="draft")),
            "imports": field(imports, label="Files"),
        }


class OverrideForm(forms.Form):
    decision = forms.ChoiceField(
        choices={"keep": "Count this rater", "exclude": "Leave this rater out", "reset": "Let the controls decide"},
        widget=forms.RadioSelect,
    )
    reason = forms.CharField(
        max_length=500, required=False, help_text="It stands beside the rater in the table and its downloads."
    )


def _take_ratings(request: HttpRequest, project: Project, file: Any, encoding: str) -> HttpResponse:
    """The answers to an exported survey go back into that survey, wherever they are uploaded."""
    file = uploaded(file, encoding)
    try:
        return redirect(start_import(project, file))
    except CodedAnswers as coded:
        if not (survey := survey_with_code(project, coded.code)):
            raise
    messages.success(request, str(take_answers(survey, file)))
    return redirect(survey)


@project_view()
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    upload = bound(RatingsUploadForm, request)
    if upload.is_valid():
        with input_errors(upload, "file"):
            return _take_ratings(request, project, **upload.cleaned_data)
    rated = Q(raters__answers__position__gt=0, raters__answers__rating__isnull=False)
    surveys = project.surveys.exclude(state="draft").annotate(size=Count("raters__answers", filter=rated))
    imports = project.rating_imports.all()
    golds = list(project.gold_standards.all())
    sources = [("surveys", survey) for survey in surveys.order_by("-pk")] + [("imports", file) for file in imports]
    others = sorted(golds[1:], key=lambda gold: -gold.pk)
    context = {"upload": upload, "sources": sources, "several": SourcesForm(project), "others": others}
    if listed := uploaded_list(project):
        context |= {"listed": listed, "label_columns": yes_no_columns(listed.table)}
    if golds:
        context |= {"gold": golds[0], "simulated": golds[0].simulated, **headline(golds[0])}
    return page(request, "evaluation/gold/overview.html", context)


@require_POST
@project_view()
def make(request: HttpRequest, project: Project) -> HttpResponse:
    if (column := request.POST.get("labels")) and (listed := uploaded_list(project)):
        return _run(request, project, labels_job, extraction=listed, column=column)
    form = SourcesForm(project, request.POST)
    if not form.is_valid():
        raise Http404
    chosen = {name: list(sources) for name, sources in form.cleaned_data.items()}
    return _run(request, project, services.make_gold, project=project, **chosen)


@require_POST
@editors_view
def refresh(request: HttpRequest, gold: GoldStandard) -> HttpResponse:
    return _run(request, gold.project, services.refresh_gold, gold=gold)


@require_POST
@editors_view
def revise(request: HttpRequest, gold: GoldStandard) -> HttpResponse:
    form = GoldSettingsForm(request.POST)
    if not form.is_valid():
        messages.error(request, "A gold standard needs a name and one of the listed methods.")
        return redirect("evaluation:gold_method", gold.project_id, gold.pk)
    return _run(request, gold.project, revise_job, gold=gold, **form.cleaned_data)


@editors_view
def override(request: HttpRequest, gold: GoldStandard) -> HttpResponse:
    label = request.GET.get("rater")
    rater = gold.table("raters").set_index("rater").to_dict("index").get(label)
    if rater is None:
        raise Http404
    form = bound(OverrideForm, request, initial={"decision": "keep" if rater["excluded"] else "exclude"})
    if form.is_valid():
        exclude = {"keep": False, "exclude": True}.get(form.cleaned_data["decision"])
        decision = {"rater": label, "exclude": exclude, "reason": form.cleaned_data["reason"]}
        with input_errors(form, "reason"):
            return redirect(running.result(gold.project, override_job, _MAKING, gold=gold, **decision))
    context = {"gold": gold, "simulated": gold.simulated, "rater": rater, "form": form}
    return page(request, "evaluation/gold/override.html", context)


@editors_view
def delete(request: HttpRequest, gold: GoldStandard) -> HttpResponse:
    reports = gold.evaluations.defer("report").select_related("link")
    if request.method == "POST":
        # Only the reports that the page named. One that was saved since stops the deletion.
        named = [report.pk for report in reports if str(report.pk) in request.POST.getlist("report")]
        if len(named) == len(reports):
            with transaction.atomic():
                gold.evaluations.filter(pk__in=named).delete()
                gold.delete()
            return redirect("evaluation:gold", gold.project_id)
        messages.error(request, "Nothing was deleted. These reports rest on the gold standard.")
    successor = gold.in_use and gold.project.gold_standards.exclude(pk=gold.pk).first()
    context = {"gold": gold, "reports": reports, "successor": successor}
    return page(request, "evaluation/gold/delete.html", context)


@require_POST
@editors_view
def use(request: HttpRequest, gold: GoldStandard) -> HttpResponse:
    services.use_gold(gold)
    messages.success(request, f"The project's results now use “{gold}”.")
    return redirect(gold)


@project_view(read=Role.EDITOR)
def erase_imported(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    imported = get_object_or_404(project.rating_imports, pk=pk, is_draft=False)
    raters = sorted(imported.ratings["rater"].unique(), key=word_key)
    form = bound(forms.Form, request)
    form.fields["rater"] = forms.ChoiceField(choices={"": "Choose a rater"} | {rater: rater for rater in raters})
    if form.is_valid():
        with input_errors(form, "rater"):
            erase_imported_rater(imported, form.cleaned_data["rater"])
            messages.success(request, "The rater is erased. Remove them from your own copy of the file too.")
            return redirect(imported)
    consequence = (
        "Their ratings go for good, from this file, its copies and every gold standard made of them. "
        "Saved reports are redone. If another file has them under another label, erase them there as well."
    )
    title = f"Erase a rater from “{imported}”"
    return confirm(request, title, consequence, "Erase the rater", imported.get_absolute_url(), form)


def labels_job(progress: Progress, extraction: Extraction, column: str) -> GoldStandard:
    return services.make_gold(extraction.project, [], [import_labels(extraction, column)], progress)


def revise_job(progress: Progress, gold: GoldStandard, **changes: Any) -> GoldStandard:
    return services.revise_gold(gold, **changes)


def override_job(progress: Progress, gold: GoldStandard, **decision: Any) -> str:
    return gold.project.url("evaluation:gold_raters", services.override_rater(gold, **decision).pk)


def _run(request: HttpRequest, project: Project, job: Callable[..., Any], /, **given: Any) -> HttpResponse:
    with reporting(request):
        return redirect(running.result(project, job, _MAKING, **given))
    return redirect("evaluation:gold", project.pk)
