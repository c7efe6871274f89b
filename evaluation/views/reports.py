"""Saved evaluations: their pages and endpoints, their downloads, and the links that share them."""

from typing import Any

import pandas as pd
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from collocations.access import StoredViewSet, deletion_view, project_view
from collocations.models import Project, Role
from collolab.core.base.errors import InputError
from collolab.core.study.export import with_ratings
from collolab.core.study.report import to_html
from collolab.core.study.sections import sections_from
from collolab.jobs.running import Pending
from collolab.jobs.serializers import JobSerializer
from collolab.web.addresses import public_url
from collolab.web.api import endpoint, table
from collolab.web.pages import attachment, page
from collolab.web.tables import Table
from evaluation.models import SavedEvaluation, SharedLink
from evaluation.options import OptionsSerializer, chosen_analysis
from evaluation.reports import resumed, start_saving
from evaluation.views.findings import with_tables


@project_view()
def reports(request: HttpRequest, project: Project) -> HttpResponse:
    analysis = chosen_analysis(project, request.GET)
    if request.method == "POST":
        name = " ".join(request.POST.get("name", "").replace("\0", "").split())[:200]
        return redirect(start_saving(analysis, name))
    saved = project.evaluations.defer("report").select_related("link")
    return page(request, "evaluation/reports.html", {"analysis": analysis, "query": analysis.given, "saved": saved})


@project_view(rows="evaluations")
def report(request: HttpRequest, saved: SavedEvaluation) -> HttpResponse:
    saved = resumed(saved)
    wanted = request.GET.get("download")
    if saved.is_ready and wanted in ("study.zip", "study-with-ratings.zip"):
        return _folder_download(saved, saved.project, ratings=wanted != "study.zip")
    link = hasattr(saved, "link") and public_url(request, saved.link.get_absolute_url())
    return _report_page(request, saved, link=link, under="evaluation:reports")


@require_POST
@project_view(write=Role.OWNER, rows="evaluations")
def share(request: HttpRequest, saved: SavedEvaluation) -> HttpResponse:
    if "revoke" in request.POST:
        SharedLink.objects.filter(evaluation=saved).delete()
    else:
        SharedLink.objects.get_or_create(evaluation=saved)
    return redirect(saved)


delete_report = deletion_view(
    "evaluations",
    "evaluation",
    "Its report goes for good, and a shared link to it stops working.",
    "evaluation:reports",
)


@login_not_required
@require_safe
@never_cache
def shared_report(request: HttpRequest, secret: str) -> HttpResponse:
    saved = get_object_or_404(SavedEvaluation, link__secret=secret)
    response = _report_page(request, resumed(saved))
    response["X-Robots-Tag"] = "noindex"
    return response


def _html_download(saved: SavedEvaluation) -> HttpResponse:
    html = to_html(saved.name, saved.project.language, sections_from(saved.report), saved.simulated)
    return attachment(html, "report.html", "text/html; charset=utf-8")


def _folder_download(saved: SavedEvaluation, project: Project, ratings: bool) -> HttpResponse:
    """The ratings are added at each download, so there is no further copy for a withdrawal to reach."""
    if not ratings:
        return attachment(bytes(saved.folder), "study.zip", "application/zip")
    if not project.can_manage:
        raise PermissionDenied("Only an owner can put the ratings in the folder.")
    gold = saved.counted_gold
    if gold is None:
        raise Http404("This report has no ratings.")
    folder = with_ratings(bytes(saved.folder), gold.ratings(), gold.computed)
    return attachment(folder, "study-with-ratings.zip", "application/zip")


def _report_page(request: HttpRequest, saved: SavedEvaluation, **context: Any) -> HttpResponse:
    wanted = request.GET.get("download", "")
    context["saved"] = saved
    if not saved.is_ready:
        # A download that is asked for gets this page too, so the status must say that it is none.
        status = 503 if saved.state == SavedEvaluation.State.REDOING else 410
        return render(request, "evaluation/report.html", context, status=status if wanted else 200)
    if wanted == "report.html":
        return _html_download(saved)
    if wanted.startswith("metrics."):
        context["metrics"] = Table("metrics", saved.metrics, [], "")
    context |= with_tables(sections_from(saved.report))
    return page(request, "evaluation/report.html", context | {"simulated": saved.simulated})


class EvaluationSerializer(serializers.ModelSerializer):
    class Meta:
        model = SavedEvaluation
        fields = ["id", "name", "inputs", "settings", "seed", "version", "simulated", "answers", "created"]
        fields += ["state", "redone"]


class EvaluationDetailSerializer(EvaluationSerializer):
    out_of_date = serializers.BooleanField(help_text="Whether the ratings have changed since.")

    class Meta(EvaluationSerializer.Meta):
        fields = [*EvaluationSerializer.Meta.fields, "out_of_date"]


class SavingSerializer(OptionsSerializer):
    name = serializers.CharField(max_length=200, required=False, help_text="The report's title.")


class FolderSerializer(serializers.Serializer):
    ratings = serializers.BooleanField(default=False, help_text="With the pseudonymous ratings. For owners.")


class EvaluationViewSet(StoredViewSet):
    """Results as they stood when saved, the newest first. Only a rater's withdrawal changes one."""

    queryset = SavedEvaluation.objects.defer("report")
    filterset_fields = ["simulated"]
    serializer_class = EvaluationDetailSerializer
    brief_serializer_class = EvaluationSerializer

    @endpoint("post", SavingSerializer, {202: JobSerializer})
    def create(self, name: str = "", **options: Any) -> Any:
        """Start the job that saves an evaluation. Its `result_url` ends in the evaluation's id."""
        return start_saving(chosen_analysis(self.project, options), name)

    @table()
    def metrics(self, saved: SavedEvaluation) -> pd.DataFrame:
        return _ready(saved).metrics

    @endpoint("get", gives={(200, "text/html"): bytes})
    def report(self, saved: SavedEvaluation) -> HttpResponse:
        """The report as one HTML file."""
        return _html_download(_ready(saved))

    @endpoint("get", FolderSerializer, {(200, "application/zip"): bytes})
    def folder(self, saved: SavedEvaluation, ratings: bool) -> HttpResponse:
        """A study file with its inputs, for `collolab run`."""
        return _folder_download(_ready(saved), self.project, ratings)

    @endpoint("post", gives="SharedLink", write_role=Role.OWNER)
    def link(self, saved: SavedEvaluation) -> dict[str, str]:
        """The link by which anyone can read this evaluation, made if there is none."""
        link, _ = SharedLink.objects.get_or_create(evaluation=saved)
        return {"url": public_url(self.request, link.get_absolute_url())}

    @endpoint("delete", gives={204: None}, beside=link)
    def revoke(self, saved: SavedEvaluation) -> None:
        """Revoke the link. A new one has another address."""
        SharedLink.objects.filter(evaluation=saved).delete()

    def get_object(self) -> SavedEvaluation:
        return resumed(super().get_object())


def _ready(saved: SavedEvaluation) -> SavedEvaluation:
    if saved.state == SavedEvaluation.State.EMPTIED:
        raise InputError("A rater withdrew, and this evaluation could not be redone without them.")
    if not saved.is_ready and saved.job:
        raise Pending(saved.job)
    return saved
