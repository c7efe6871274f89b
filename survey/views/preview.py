"""The questionnaire as the researcher checks it: on screen as a rater, and on paper. Neither makes any data."""

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt

from collocations.models import Role
from survey import services
from survey.models import ItemRole, Rater, Survey
from survey.runs import draw_order, passes_screening
from survey.views import screens
from survey.views.shared import survey_view

STAGES = [("consent", "Start"), ("rating", "Items"), ("finished", "Finished"), ("screened_out", "Screened out")]
_NEXT = {"consent": "questions", "decline": "declined", "start": "rating", "withdraw": "withdrawn"}
_CLOSINGS = {"finished": "After the last item:", "screened_out": "If screened out:", "declined": "Without consent:"}
_GROUPS = {
    ItemRole.PRACTICE: "Practice items, which are not scored",
    ItemRole.CANDIDATE: "Phrases under study",
    ItemRole.DISTRACTOR: "Distractors: made-up pairs",
    ItemRole.ANCHOR: "Anchors: obvious collocations",
    ItemRole.ATTENTION: "Attention checks",
}


@csrf_exempt
@survey_view(write=Role.VIEWER)
def preview(request: HttpRequest, survey: Survey) -> HttpResponse:
    vars(request)["preview"] = STAGES
    rater = Rater(survey=survey, token="", withdrawal_code="X" * 12)
    if request.method == "POST":
        return _step(request, rater)
    match stage := request.GET.get("stage"):
        case "questions" if survey.questions:
            return screens.questions(request, rater)
        case "questions" | "instructions":
            return screens.instructions(request, rater)
        case "rating" if places := _places(survey, request.GET.get("item", "")):
            return screens.rating(request, rater, places, "?stage=finished")
        case "withdraw":
            return screens.screen(request, survey, "withdraw")
        case "rating" | "finished":
            return screens.farewell(request, survey, "finished", "PREVIEW", code=rater.printed_code)
        case "screened_out" | "declined" | "withdrawn":
            return screens.farewell(request, survey, str(stage), "PREVIEW")
    return screens.consent(request, survey, "")


def _step(request: HttpRequest, rater: Rater) -> HttpResponse:
    step = request.POST.get("step", "")
    if step == "answer":
        return redirect(f"{request.path}?stage=rating&item={screens.next_position(request.POST)}")
    if step != "questions":
        return redirect(f"{request.path}?stage={_NEXT.get(step, 'consent')}")
    answers, missing = screens.background(rater.survey, request.POST)
    if missing:
        return screens.questions(request, rater)
    return redirect(
        f"{request.path}?stage=instructions"
        if passes_screening(rater.survey, answers)
        else f"{request.path}?stage=screened_out"
    )


def _places(survey: Survey, reached: str) -> list[screens.Place]:
    """A sample order, answered up to the position `reached`. It is empty once that lies past the end."""
    order = draw_order(survey, np.random.default_rng(survey.pk))
    items = {item["id"]: item for item in survey.items.values("id", "phrase", "example")}
    done = int(reached) if reached.removeprefix("-").isdecimal() and len(reached) < 6 else -100
    places = [
        {"position": at, "phrase": items[pk]["phrase"], "example": items[pk]["example"], "version": int(at < done)}
        for at, pk, _ in order
    ]
    return places if places and not places[-1]["version"] else []


@survey_view()
def printable(request: HttpRequest, survey: Survey) -> HttpResponse:
    return render(request, "survey/print.html", print_context(survey))


def print_context(survey: Survey) -> dict[str, object]:
    items, texts = (
        list(survey.items.order_by("expression__node", "phrase").values_list("role", "phrase", "example")),
        survey.texts,
    )
    return {
        "survey": survey,
        "project": survey.project,
        "texts": texts,
        "consent": screens.consent_text(survey),
        "scale": screens.scale(survey),
        "plan": services.survey_plan(survey),
        "closings": [(when, texts[f"{name}_title"], texts[name]) for name, when in _CLOSINGS.items()],
        "groups": [(heading, [item[1:] for item in items if item[0] == role]) for role, heading in _GROUPS.items()],
    }
