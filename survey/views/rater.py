"""The raters' pages. A run lives at the survey's own address, so passing that on gives nobody's answers away.

A cookie says whose page to show. Every form carries the run's token, which also serves against forgery.
"""

import logging
import re
import time
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

import numpy as np
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from collocations.access import project_view
from collocations.models import Role
from collolab.core.base.errors import InputError
from collolab.core.judgements.design.costs import SECONDS_PER_ITEM
from collolab.web.outages import outage
from survey import recruitment, runs, services
from survey.models import GIVEN, UNDER_WAY, Entry, Rater, Stage, State, Survey, new_secret
from survey.wording import default_texts, fill, wording_language

logger = logging.getLogger(__name__)
COOKIE, COOKIE_SECONDS = "collolab_run", 180 * 86_400
MAX_BATCH_BYTES, LONG_PHRASE, MAX_TYPED = 64 * 1024, 32, 200
# An answer that comes sooner than this is the second half of a double tap. static/survey/rater.css has it too.
READING_MS = 500
# The stages of someone who has not consented, and so is never saved.
NEW, DECLINED = "", "declined"


class Visit:
    """What one device is shown of a rater's run."""

    is_preview = False

    def __init__(self, request: HttpRequest, rater: Rater, token: str) -> None:
        self.request, self.rater, self.token, self.survey = request, rater, token, rater.survey
        self.texts, self.lang = self.survey.texts, self.survey.lang
        *_, self.device = runs.read_token(token)
        # It erases the answers.
        self.code = ""
        if self.device == runs.FIRST_DEVICE and rater.stage not in (NEW, Stage.WITHDRAWN):
            self.code = rater.printed_code

    def places(self) -> list[Any]:
        """The device's own answers, and those still to be given. Nothing in them tells a control from a candidate."""
        answers = self.rater.answers.filter(Q(version=0) | Q(device=self.device)).order_by("position")
        shown = {"phrase": F("item__phrase"), "example": F("item__example")}
        return list(answers.values("position", "rating", "seconds", "version", **shown))

    def total(self) -> int:
        return self.rater.answers.filter(position__gt=0).count()

    def screen(self, name: str, status: int = 200, **context: Any) -> HttpResponse:
        """The texts of that name are its title and message. Many screens have no more, and so no template."""
        shared = {
            "title": self.texts.get(f"{name}_title", self.texts["title"]),
            "message": self.texts.get(name, ""),
            "is_preview": self.is_preview,
            "is_in_run": self.rater.stage in (*UNDER_WAY, Stage.FINISHED),
            # To the next person at a shared computer.
            "may_hand_over": self.rater.pk and self.survey.entry == Entry.LINK and self.survey.state == State.OPEN,
        }
        templates = [f"survey/rater/{name}.html", "survey/rater/message.html"]
        return render(self.request, templates, vars(self) | shared | context, status=status)

    def page(self) -> HttpResponse:
        """That of the rater's stage."""
        stage = self.rater.stage
        if stage == NEW:
            return self.screen("consent", message=services.consent_text(self.survey))
        if stage == Stage.QUESTIONS:
            asked = [(question, self.background.get(question["name"], "")) for question in self.survey.questions]
            return self.screen(stage, questions=asked, longest=MAX_TYPED)
        if stage == Stage.INSTRUCTIONS:
            return self.screen(stage)
        if stage == Stage.RATING:
            return self.rating()
        return self.ending()

    @cached_property
    def background(self) -> dict[str, str]:
        """The answers that were sent to the background questions."""
        answers = {}
        for question in self.survey.questions:
            answer = " ".join(self.request.POST.get(f"q_{question['name']}", "").replace("\0", "").split())[:MAX_TYPED]
            if answer and answer in (question["options"] or [answer]):
                answers[question["name"]] = answer
        return answers

    def lacks_background(self) -> bool:
        return any(asked["required"] and asked["name"] not in self.background for asked in self.survey.questions)

    def rating(self) -> HttpResponse:
        """The first unanswered item, or the earlier one that `?item=` names, and all places for the script."""
        places, total = self.places(), self.total()
        if not self.survey.show_examples:
            places = [place | {"example": ""} for place in places]
        for place in places:
            if not place["version"] or str(place["position"]) == self.request.GET.get("item"):
                break
        run = {
            "token": self.token,
            "items": places,
            "total": total,
            "correcting": place["position"] if place["version"] else None,
            "texts": {name: self.texts[name] for name in ("progress", "practice", "time_left")},
            "preview": self.is_preview,
            "secondsPerItem": SECONDS_PER_ITEM,
            "longPhrase": LONG_PHRASE,
            "readingMs": READING_MS,
        }
        standing = fill(self.texts["progress"], number=place["position"], total=total)
        done = total - sum(one["position"] > 0 and not one["version"] for one in places)
        return self.screen("rating", run=run, place=place, standing=standing, done=done, shown=str(time.time()))

    def next_position(self) -> int | None:
        """Where the rating form leads without the script. None is past the end."""
        position = _position(self.request.POST.get("position", ""), 0)
        positions = [place["position"] for place in self.places()]
        if "back" in self.request.POST:
            return max((one for one in positions if one < position), default=position)
        return min((one for one in positions if one > position), default=None)

    def correctable(self) -> int | None:
        """The position of the last answer, for a rater who has only just finished."""
        is_recent = self.rater.pk and self.rater.last_seen >= self.survey.presence_cutoff()
        if is_recent and self.rater.stage == Stage.FINISHED and self.survey.state != State.CLOSED:
            return max((place["position"] for place in self.places()), default=None)
        return None

    def ending(self) -> HttpResponse:
        """The last page of a run. Withdrawing takes away nothing that the rater had earned."""
        rater, project, outcome = self.rater, self.survey.project, self.rater.stage
        context: dict[str, Any] = {"forget": self.token, "last": self.correctable()}
        if rater.stage == Stage.WITHDRAWN:
            outcome = rater.withdrew_from if rater.withdrew_from in (Stage.FINISHED, Stage.SCREENED_OUT) else DECLINED
            context["remains"] = services.remains(self.survey, has_id=bool(rater.participant))
        elif rater.stage == Stage.FINISHED and project.example and rater.pk:
            # A guest of the demo has no account, so the page itself shows their answers.
            context["given"] = [place for place in self.places() if place["position"] > 0]
            is_member = project.memberships.filter(user=self.request.user.pk).exists()
            context["sees_results"] = is_member and not hasattr(self.request, "is_on_raters_port")
        # A completion link earns its holder a payment.
        if not self.is_preview or project.can_edit:
            context["way_back"] = recruitment.way_back(rater, outcome)
        return self.screen(rater.stage, **context)

    def refusal(self) -> str:
        """The text that turns a newcomer away, if any does."""
        if self.survey.state == State.CLOSED:
            return "closed"
        if self.survey.state != State.OPEN:
            return "paused"
        return "personal_link" if self.survey.entry != Entry.LINK and not self.rater.participant else ""

    def unavailable(self, why: str, status: int = 200, **values: object) -> HttpResponse:
        return self.screen("unavailable", status, message=fill(self.texts[why], **values))

    def remember(self, response: HttpResponse, token: str) -> HttpResponse:
        path, secure = self.survey.path, bool(self.request.is_secure())
        response.set_cookie(COOKIE, token, COOKIE_SECONDS, path=path, secure=secure, httponly=True, samesite="Lax")
        return response


def _position(text: str, default: int) -> int:
    return int(text) if re.fullmatch(r"-?[0-9]{1,5}", text) else default


def rater_page(view: Callable[[Visit], HttpResponse]) -> Callable[..., HttpResponse]:
    """Hand a view the visit in place of the survey's secret. If the disk or the database fails, offer to send again."""

    @wraps(view)
    def page(request: HttpRequest, secret: str) -> HttpResponse:
        try:
            return view(_visit(request, get_object_or_404(Survey.objects.select_related("project"), secret=secret)))
        except Exception as error:
            if not (cause := outage(error)):
                raise
            logger.error("%s (%s)", cause, error)
            connection.close()
            # The survey's own wording is in the database.
            lang = wording_language(request.POST.get("lang") or request.headers.get("Accept-Language", "")[:2])
            texts = default_texts(lang)
            context = {"texts": texts, "title": texts["title"], "lang": lang}
            return render(request, "survey/rater/unsaved.html", context, status=503)

    return login_not_required(csrf_exempt(never_cache(page)))


def _visit(request: HttpRequest, survey: Survey) -> Visit:
    """The run that this browser is in. An ID in the link overrules the cookie."""
    cookie = request.COOKIES.get(COOKIE, "")
    named, remembered = recruitment.arrival(survey, request), runs.find(survey, cookie)
    if remembered and (remembered == named or not named.participant):
        return Visit(request, remembered, cookie)
    if named.pk:
        return Visit(request, named, runs.further_token(named))
    if runs.FIRST_TOKEN.fullmatch(cookie) and not remembered:
        named.token = cookie
    return Visit(request, named, named.token)


@rater_page
def run(visit: Visit) -> HttpResponse:
    query, stage = visit.request.GET, visit.rater.stage
    if visit.request.method == "POST":
        return _step(visit)
    if stage == NEW and (why := visit.refusal()):
        return visit.unavailable(why)
    if stage == NEW and "declined" in query:
        visit.rater.stage = DECLINED
        return visit.ending()
    is_late_correction = "refused" in query and stage == Stage.FINISHED
    if visit.survey.state == State.CLOSED and (stage in UNDER_WAY or is_late_correction):
        return visit.unavailable("closed_midway", number=visit.rater.answers.filter(GIVEN).count())
    if stage in (NEW, *UNDER_WAY):
        return visit.remember(visit.page(), visit.token)
    if "item" in query and visit.correctable():
        return visit.rating()
    return visit.ending()


def _step(visit: Visit) -> HttpResponse:
    request, survey = visit.request, visit.survey
    step, token = request.POST.get("step"), request.POST.get("token", "")
    if step == "decline":
        return redirect(f"{survey.path}?declined&{request.GET.urlencode()}")
    if step == "consent":
        return _consent(visit, token)
    # From here on the form's token says whose step this is, whatever another tab has made of the cookie.
    if not (rater := runs.find(survey, token)):
        return redirect(survey.path)
    visit = Visit(request, rater, token)
    if survey.state == State.CLOSED:
        return redirect(f"{survey.path}?refused" if "rating" in request.POST else survey.path)
    if step == "questions" and rater.stage == Stage.QUESTIONS:
        if visit.lacks_background():
            return visit.page()
        runs.give_background(rater, visit.background)
    elif step == "start":
        runs.start(rater)
    elif step == "answer":
        if "rating" in request.POST:
            runs.save_answers(survey.secret, token, [_answer_without_script(request.POST.dict())])
        if (following := visit.next_position()) is not None:
            return redirect(f"{survey.path}?item={following}")
    elif step == "another":
        return visit.screen(step, may_hand_over=False)
    elif step == "afresh" and token == request.COOKIES.get(COOKIE):
        return visit.remember(redirect(survey.path), new_secret())
    return redirect(survey.path)


def _consent(visit: Visit, token: str) -> HttpResponse:
    if not visit.request.COOKIES.get(COOKIE):
        return visit.unavailable("cookies")
    if visit.rater.stage == NEW and token == visit.token and not visit.refusal():
        if not recruitment.may_start(visit.survey, visit.request):
            return visit.unavailable("busy", 429)
        if not runs.consent(visit.rater):
            return visit.unavailable("paused")
        if runs.find(visit.survey, token):
            return redirect(visit.survey.path)
    # If another browser consented under this ID first, the link makes this one a further device.
    return redirect(visit.request.get_full_path())


def _answer_without_script(form: dict[str, Any]) -> runs.SentAnswer:
    now = time.time()
    try:
        return runs.SentAnswer(
            position=int(form["position"]),
            rating=int(form["rating"]) if form["rating"] else None,
            seconds=round(now - float(form["shown"]), 3),
            version=max(int(form["version"]) + 1, int(now * 1000)),
        )
    except (KeyError, ValueError) as error:
        raise InputError(runs.NO_ANSWER) from error


@login_not_required
@csrf_exempt
@require_POST
def answers(request: HttpRequest, secret: str) -> HttpResponse:
    """The script's one request a rating. It answers with the run's `state` only after the commit."""
    try:
        batch = runs.Batch.model_validate_json(request.read(MAX_BATCH_BYTES))
        state = runs.save_answers(secret, batch.token, batch.answers)
    except ValueError:
        return JsonResponse({"error": "These are not answers to this questionnaire."}, status=400)
    return JsonResponse({"state": state}, status=409 if state == runs.REFUSED else 200)


@rater_page
def withdraw(visit: Visit) -> HttpResponse:
    code = re.sub(r"[^A-Z0-9]", "", visit.request.POST.get("code", "").upper())
    if not (rater := visit.survey.raters.filter(withdrawal_code=code).first()):
        return visit.screen("withdraw")
    runs.withdraw(rater)
    rater.refresh_from_db()
    return Visit(visit.request, rater, rater.token).ending()


@login_not_required
@require_safe
def worker(request: HttpRequest, secret: str) -> HttpResponse:
    """A service worker can only look after the folder that it is served from."""
    return render(request, "survey/rater/worker.js", content_type="text/javascript")


class Preview(Visit):
    """The researcher's run, which makes no data. Its stage and position are in its address."""

    is_preview = True

    def places(self) -> list[Any]:
        """A sample order, answered up to the item that the address names."""
        if not (items := self.survey.items.in_bulk()):
            raise InputError("The questionnaire has no items to show.")
        reached = _position(self.request.GET.get("item", ""), -100)
        return [
            {"position": at, "version": int(at < reached), "phrase": items[pk].phrase, "example": items[pk].example}
            for at, pk, _ in runs.draw_order(self.survey, np.random.default_rng(self.survey.pk))
        ]

    def total(self) -> int:
        return self.places()[-1]["position"]

    def next_stage(self) -> object:
        step = self.request.POST.get("step", "")
        if step == "answer":
            following = self.next_position()
            return Stage.FINISHED if following is None else f"rating&item={following}"
        if step == "questions":
            return runs.after_questions(self.rater, self.background)["stage"]
        return {"consent": "questions", "decline": DECLINED, "start": "rating", "withdraw": "withdrawn"}.get(step, NEW)


@csrf_exempt
@project_view(write=Role.VIEWER, rows="surveys")
def preview(request: HttpRequest, survey: Survey) -> HttpResponse:
    rater = survey.newcomer("" if survey.entry == Entry.LINK else "PREVIEW")
    rater.withdrawal_code, stage = "X" * 12, request.GET.get("stage", NEW)
    if stage in (*Stage, DECLINED, "withdraw"):
        rater.stage = Stage.INSTRUCTIONS if stage == Stage.QUESTIONS and not survey.questions else stage
    visit = Preview(request, rater, "")
    if request.method != "POST":
        return visit.screen(stage) if stage == "withdraw" else visit.page()
    if request.POST.get("step") == "questions" and visit.lacks_background():
        return visit.page()
    return redirect(f"{request.path}?stage={visit.next_stage()}")
