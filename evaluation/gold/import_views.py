"""The pages of a file of ratings: its preview as a draft, and what was imported."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from collocations.access import project_view
from collocations.models import Project, Role
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress
from collolab.core.judgements.gold.combining import MATCHED, TAKEN
from collolab.core.matching.entries import STATUSES
from collolab.jobs import running
from collolab.web.forms import bound
from collolab.web.pages import confirm, page
from collolab.web.tables import Column, Table
from evaluation.gold.imports import confirm_import, match_import, read_draft, save_layout
from evaluation.gold.layout_form import LayoutForm
from evaluation.models import RatingsImport

PREVIEW_ROWS = 6
STATUS_LABELS = STATUSES | {TAKEN: "Same words as another item"}


@project_view()
def detail(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    imported = get_object_or_404(project.rating_imports, pk=pk)
    return _preview(request, imported) if imported.is_draft else _imported(request, imported)


@project_view(read=Role.EDITOR)
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    imported = get_object_or_404(project.rating_imports.defer(*RatingsImport.FRAMES), pk=pk)
    if imported.gold_sources.exists():
        messages.error(request, "A gold standard rests on these ratings. Delete that first.")
        return redirect(imported)
    if request.method == "POST":
        imported.delete()
        return redirect("evaluation:gold", project.pk)
    consequence = "Collolab keeps no copy of the file, so you would need your own to import it again."
    return confirm(request, f"Delete “{imported}”?", consequence, "Delete the ratings", imported.get_absolute_url())


def match_job(progress: Progress, imported: RatingsImport) -> RatingsImport:
    match_import(imported, progress)
    return imported


def _preview(request: HttpRequest, draft: RatingsImport) -> HttpResponse:
    form = bound(LayoutForm, request, draft=draft)
    if form.is_valid():
        is_guessed_anew = save_layout(draft, form.layout, form.settled)
        if "import" not in request.POST:
            return redirect(draft)
        # What was guessed anew must be seen first. A fault or a question shows in the preview too.
        if not is_guessed_anew and not LayoutForm(draft).unsure:
            with suppress(InputError):
                confirm_import(draft)
        if draft.is_draft:
            messages.warning(request, "Nothing is imported yet. See the preview below.")
        else:
            running.result(draft.project, match_job, "Matching phrases", imported=draft)
        return redirect(draft)
    context: dict[str, Any] = {"draft": draft, "form": form}
    try:
        # The questions stand beside their fields, and the preview shows what the present guess would give.
        read = read_draft(draft, replace(draft.layout, doubts={}, scale_known=True))
    except InputError as error:
        context["problem"] = error
    else:
        rated = read.table.dropna(subset="rating")
        context["counts"] = {"ratings": len(rated), **read.table[["rater", "item"]].nunique().to_dict()}
        context["rows"] = rated.head(PREVIEW_ROWS).to_dict("records")
        context["simulated"] = any(rated.get("simulated", []))
        context["notes"] = read.notes
    return page(request, "evaluation/gold/preview.html", context)


def _imported(request: HttpRequest, imported: RatingsImport) -> HttpResponse:
    items = match_import(imported)
    is_matched, phrase = items["status"].eq(MATCHED), Column("item", "Phrase", kind="phrase")
    missed = items.assign(status=items["status"].map(STATUS_LABELS))[~is_matched]
    context = {
        "imported": imported,
        "simulated": imported.simulated,
        "items": len(items),
        "raters": imported.ratings["rater"].nunique(),
        "controls": items["role"].ne("candidate").sum(),
        "nothing_to_match": items["status"].eq("").all(),
        "matched": Table(
            "matched", items[is_matched], [phrase, "node", "collocate", "pattern"], "Matched", page_size=15
        ),
        "missed": Table(
            "unmatched",
            missed,
            [phrase, Column("status", "Why")],
            "Not matched",
            page_size=15,
            empty="Every phrase matched.",
        ),
        "ratings": Table("ratings", imported.ratings, [], "Ratings"),
    }
    return page(request, "evaluation/gold/imported.html", context)
