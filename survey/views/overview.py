"""The pages that show a survey: its review or live figures, its raters, and its form on paper."""

from typing import Any

import pandas as pd
import segno
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from collocations.access import deletion_view, project_view
from collocations.models import Role
from collolab.core.base.columns import Column, Row, column, glossary
from collolab.core.charts.ratings import coverage_chart, dropout_chart, time_chart
from collolab.web.pages import confirm, page, reporting
from collolab.web.tables import Table
from survey import judging, runs, services
from survey.items import doubtful
from survey.models import DRAWN, ELSEWHERE, ERASED, Entry, Stage, State, Status, Survey
from survey.ratings import Monitor, items_frame, ratings_frame
from survey.recruitment import entry_link

# In the order of the printed questionnaire.
_PRINTED = {
    "practice": "Practice items, which are not scored",
    "candidate": "Phrases under study",
    "distractor": "Distractors: made-up pairs",
    "anchor": "Anchors: obvious collocations",
    "attention": "Attention checks",
}
survey_view = project_view(rows="surveys")
editors_view = project_view(read=Role.EDITOR, rows="surveys")


def survey_page(request: HttpRequest, survey: Survey, name: str, **context: Any) -> HttpResponse:
    return page(request, f"survey/{name}.html", {"survey": survey, "simulated": survey.simulated} | context)


def columns(*names: str) -> list[Column]:
    """From the glossary, in the sense that they have in a survey."""
    return [glossary().get(f"survey.{name}") or column(name) for name in names]


def item_table(survey: Survey, name: str, frame: pd.DataFrame, shown: list[Column]) -> Table:
    def buttons(row: Row) -> str:
        return render_to_string("survey/item_buttons.html", row | {"survey": survey, "drawn": DRAWN})

    if survey.is_draft and survey.project.can_edit:
        shown.append(Column("change", "Change", render=buttons))
    export = frame.drop(columns="id")
    return Table(name, frame, shown, name.capitalize(), page_size=60, empty="There are none.", export=export)


@survey_view
def detail(request: HttpRequest, survey: Survey) -> HttpResponse:
    context: dict[str, Any] = {"plan": services.survey_plan(survey), "review": services.review(survey)}
    if survey.is_draft:
        items = items_frame(survey).sort_values(["pattern", "node", "id"])
        context["doubtful"] = item_table(survey, "doubtful", doubtful(survey, items), columns("phrase", "reason"))
        for role in DRAWN:
            context[role] = item_table(survey, f"{role}s", items[items["role"] == role], columns("phrase"))
        return survey_page(request, survey, "review", **context)
    if survey.is_for_members:
        return survey_page(request, survey, "members", **context, **_judges(survey))
    return survey_page(request, survey, "live", **context, **_figures(survey), link=entry_link(request, survey))


def _figures(survey: Survey) -> dict[str, Any]:
    monitor = Monitor(survey)
    raters = monitor.raters.drop(columns="id")
    suspects, shown = raters[raters["screening"] != ""], columns("rater", "answers", "screening", "suspect")
    context = {
        "summary": monitor.summary(),
        "suspects": Table("suspects", suspects, shown, "Suspect raters", page_size=10, empty="None so far."),
        "ratings": Table("ratings", monitor.ratings, [], "Ratings"),
    }
    if len(monitor.ratings):
        stopped = raters[raters["status"].isin([Status.LEFT, Status.FINISHED])]
        context["coverage"] = coverage_chart(monitor.candidates_ratings.tolist(), survey.ratings_per_item)
        context["dropout"] = dropout_chart(stopped["answers"].tolist())
        context["times"] = time_chart(raters["minutes"].dropna().tolist())
    return context


def _judges(survey: Survey) -> dict[str, Any]:
    names = {str(pk): name for pk, name in survey.project.memberships.values_list("user", "user__username")}
    judges = pd.DataFrame(
        {"member": names.get(judge.participant, ""), "rater": judge.label}
        | {verdict: judge.answers.filter(rating=rating).count() for verdict, rating in judging.RATINGS.items()}
        for judge in survey.raters.exclude(stage=Stage.WITHDRAWN)
    )
    return {
        "judges": Table("judges", judges, columns(*judges), "Judges", empty="Nobody has begun."),
        "ratings": Table("ratings", ratings_frame(survey), [], "Judgements"),
        "corpus": survey.project.corpora.filter(ready=True).first(),
    }


@require_POST
@survey_view
def change_state(request: HttpRequest, survey: Survey) -> HttpResponse:
    with reporting(request):
        match request.POST.get("do"):
            case "open":
                services.open_survey(survey, "without_controls" in request.POST)
            case "pause":
                services.stop_survey(survey, State.PAUSED)
            case "close":
                services.stop_survey(survey, State.CLOSED)
            case "copy":
                survey = services.copy_survey(survey)
            case "judge":
                return redirect(judging.copy_for_members(survey).url("judge"))
    return redirect(survey)


delete = deletion_view(
    "surveys",
    "survey",
    "Its items, wording and link go for good. A survey that holds people's ratings cannot be deleted.",
    "survey:list",
)


def qr_code(request: HttpRequest, survey: Survey) -> HttpResponse:
    if survey.entry != Entry.LINK:
        raise Http404
    picture: Any = HttpResponse(content_type="image/svg+xml")
    segno.make_qr(entry_link(request, survey)).save(picture, kind="svg", light="white", omitsize=True)
    return picture


def printable(request: HttpRequest, survey: Survey) -> HttpResponse:
    """The whole questionnaire, for an ethics board."""
    items = survey.items.order_by("expression__node", "phrase")
    return survey_page(
        request,
        survey,
        "print",
        project=survey.project,
        consent=services.consent_text(survey),
        remains=services.remains(survey, has_id=survey.entry != Entry.LINK),
        plan=services.survey_plan(survey),
        lists=[(heading, items.filter(role=role)) for role, heading in _PRINTED.items()],
    )


@survey_view
def raters(request: HttpRequest, survey: Survey) -> HttpResponse:
    def erase_link(row: Row) -> str:
        link = '<a href="{}" aria-label="Erase the answers of {}">Erase</a>'
        return "" if row["status"] in ERASED else format_html(link, survey.url("erase", row["id"]), row["rater"])

    monitor, participants = Monitor(survey), None
    progress = ["status", "answers", "unknown", "minutes", "missed_checks"]
    shown = columns("rater", "consented", *progress, "seconds", "screening", "suspect")
    if survey.project.can_edit and not survey.simulated:
        shown.append(Column("erase", "Request", render=erase_link))
        if len(paid := monitor.participants):
            origin = [name for name in ("route", "response") if any(paid[name])]
            about = columns("participant", *origin, "rater", *progress)
            participants = Table("participants", paid, about, "Participants")
    export = monitor.raters.drop(columns="id")
    table = Table("raters", monitor.raters, shown, "Raters", empty="Nobody has consented yet.", export=export)
    return survey_page(request, survey, "raters", raters=table, participants=participants)


@editors_view
def erase(request: HttpRequest, survey: Survey, rater_id: int) -> HttpResponse:
    rater, back = get_object_or_404(survey.raters, pk=rater_id), survey.url("raters")
    if request.method != "POST":
        consequence = "Do this for a rater who asks for it. It cannot be undone, and puts results out of date."
        return confirm(request, f"Erase the answers of {rater}?", consequence, "Erase answers", back)
    runs.withdraw(rater)
    messages.success(request, f"The answers of {rater} are erased.")
    if name := ELSEWHERE.get(rater.entry):
        advice = f"Delete the response {rater.response_number} there, and in your exports."
        messages.warning(request, f"{name} still has them. {advice}")
    return redirect(back)
