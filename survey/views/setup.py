"""The pages that build a survey, and that edit its items, settings, wording and questions."""

import re
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collocations.access import named, project_view
from collocations.models import Project, Role
from collolab.core.base.errors import InputError
from collolab.core.judgements.gold.labels import LABEL, label_columns
from collolab.core.linguistics.languages import LANGUAGES
from collolab.web.forms import bound, input_errors, uploaded
from collolab.web.pages import back, reporting
from collolab.web.tables import Column, Table
from survey import forms, items, planning, recruitment, services
from survey.configuring import configure
from survey.models import Item, Stage, Survey
from survey.platforms import exports
from survey.platforms.uploads import take_answers
from survey.ratings import Monitor, items_frame
from survey.views.overview import columns, editors_view, item_table, survey_page, survey_view
from survey.wording import WORDINGS


@project_view()
def survey_list(request: HttpRequest, project: Project) -> HttpResponse:
    """With the form that plans a new one."""
    extractions = list(project.extractions.all())
    surveys = project.surveys.annotate(finished=Count("raters", filter=Q(raters__stage=Stage.FINISHED))).order_by("-pk")
    context: dict[str, Any] = {"surveys": surveys, "extractions": extractions}
    if extractions and project.can_edit:
        extraction = named(request, "extraction", project.extractions) or extractions[0]
        form = context["form"] = bound(forms.PlanForm, request, extraction=extraction)
        if form.is_valid() and "estimate" not in request.POST:
            with input_errors(form):
                return redirect(planning.start_building(extraction, **form.values()))
        if not form.errors:
            try:
                allocation = context["allocation"] = planning.estimate(extraction, **form.values())
                context["outlook"] = allocation.outlook().pivot_table("detectable", "nodes", "raters").to_dict("index")
            except InputError as error:
                context["problem"] = error
    return render(request, "survey/list.html", context)


@project_view(read=Role.EDITOR)
def own_phrases(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(forms.OwnPhrasesForm, request)
    if form.is_valid():
        upload = form.cleaned_data.pop("file")
        with input_errors(form, "file" if upload else "phrases"):
            return redirect(
                services.survey_from_phrases(project, file=upload and uploaded(upload), **form.cleaned_data)
            )
    return render(request, "survey/phrases.html", {"form": form})


@survey_view
def preregistration(request: HttpRequest, survey: Survey) -> HttpResponse:
    if request.method != "POST":
        return planning.download_preregistration(survey)
    with reporting(request):
        planning.preregister(survey)
        return redirect(request.path)
    return redirect(survey)


@survey_view
def item_list(request: HttpRequest, survey: Survey) -> HttpResponse:
    frame = items_frame(survey) if survey.is_draft else Monitor(survey).coverage
    context: dict[str, Any] = {"roles": frame["role"].value_counts().to_dict(), "total": len(frame)}
    role = request.GET.get("role", "")
    rows = frame[frame["role"] == role] if role else frame
    words = ["node", "pattern"] if any(rows["node"]) else []
    example = ["example"] if survey.show_examples else []
    shown = columns(*rows.filter(["phrase", "role", *words, "set", *example, "ratings", "unknown"]))
    shown += [Column(name, name.removeprefix(LABEL).capitalize()) for name in label_columns(rows)]
    # Before any change, which reads the survey afresh and so forgets the member's role.
    table = item_table(survey, "items", rows, shown)
    if survey.is_draft and survey.project.can_edit:
        form = context["form"] = bound(forms.NewItemForm, request, items=frame)
        if form.is_valid():
            with input_errors(form):
                added = items.add_typed(survey, **form.cleaned_data)
                return _after_adding(request, added, f"Added {added}.")
        context["entries"] = items.unasked_entries(survey).to_dict("records")
    return survey_page(request, survey, "items", role=role, items=table, **context)


def _after_adding(request: HttpRequest, added: Item, news: str) -> HttpResponse:
    if added.lacks_example:
        messages.warning(request, f"{news} It needs a sentence, as the other items have. Please type one.")
        return redirect(added.survey.url("item", added.pk))
    messages.success(request, news)
    return back(request, added.survey.url("items"))


@editors_view
def item(request: HttpRequest, survey: Survey, item_id: int) -> HttpResponse:
    found = get_object_or_404(survey.items, pk=item_id)
    form = bound(forms.ItemTextForm, request, initial=vars(found))
    if form.is_valid():
        with input_errors(form):
            items.reword(found, **form.cleaned_data)
            return _saved(request, survey, f"{survey.url('items')}?role={found.role}", f"Saved {found}.")
    return survey_page(request, survey, "item", under="survey:items", form=form, item=found)


@require_POST
@survey_view
def change_items(request: HttpRequest, survey: Survey) -> HttpResponse:
    sent = request.POST
    with reporting(request):
        if pk := sent.get("drop") or sent.get("redraw"):
            old = get_object_or_404(survey.items, pk=pk if pk.isdecimal() else 0)
            if "redraw" in sent:
                new = items.redraw(old)
                return _after_adding(request, new, f"Replaced {old} by {new}.")
            items.drop_item(old)
            messages.success(request, f"Dropped {old}.")
        elif "check" in sent:
            messages.success(request, f"Added: {items.add_attention_check(survey)}")
        elif "examples" in sent:
            return redirect(items.start_finding_examples(survey))
        elif "entries" in sent:
            added = items.add_entries(survey, None if sent["entries"] == "all" else sent.getlist("entry"))
            messages.success(request, f"Dictionary entries added: {len(added)}.")
    return back(request, survey.url("items"))


def _saved(request: HttpRequest, survey: Survey, then: str, news: str, *notes: str) -> HttpResponse:
    messages.success(request, news)
    for note in notes:
        messages.warning(request, note)
    # The button that opens a draft saves the page's form, and then goes on to ask.
    return redirect(survey.url("open") if "then" in request.POST else then)


@editors_view
def opening(request: HttpRequest, survey: Survey) -> HttpResponse:
    """Ask before a draft freezes."""
    if not survey.is_draft:
        return redirect(survey)
    # Texts that were written for the default scale may name its ends, in any language.
    names_ends = re.search(r"\b1\D{1,6}5\b", survey.texts["consent"] + survey.texts["instructions"])
    return survey_page(
        request,
        survey,
        "opening",
        under="survey:detail",
        review=services.review(survey),
        names_old_scale=names_ends and survey.scale != (1, 5),
        lets_through=any(question["accept"] for question in survey.questions) and not survey.screens_out(),
    )


@editors_view
def settings(request: HttpRequest, survey: Survey) -> HttpResponse:
    # On a copy, since a model form changes its instance even when it is invalid.
    form = bound(forms.SettingsForm, request, instance=Survey.objects.get(pk=survey.pk))
    if form.is_valid():
        with input_errors(form):
            notes = configure(form.instance, **form.cleaned_data)
            return _saved(request, survey, survey.url("detail"), "Saved.", *notes)
    return survey_page(request, survey, "settings", form=form)


@editors_view
def wording(request: HttpRequest, survey: Survey) -> HttpResponse:
    form = bound(forms.WordingForm, request, survey=survey)
    if form.is_valid():
        with input_errors(form):
            lang = form.cleaned_data.pop("lang") or survey.lang
            texts = {name: text for name, text in form.cleaned_data.items() if name in request.POST}
            return _saved(request, survey, request.path, "Saved.", *configure(survey, wording=texts, lang=lang))
    return survey_page(request, survey, "wording", form=form, supplied=sorted(LANGUAGES[lang] for lang in WORDINGS))


@editors_view
def questions(request: HttpRequest, survey: Survey) -> HttpResponse:
    formset = forms.QuestionForms(request.POST or None, initial=survey.questions)
    if formset.is_valid():
        kept = [form.cleaned_data for form in formset if form.cleaned_data and not form.cleaned_data.get("DELETE")]
        with reporting(request):
            return _saved(request, survey, request.path, "Saved.", *configure(survey, questions=kept))
    return survey_page(request, survey, "questions", forms=formset)


@editors_view
def invitations(request: HttpRequest, survey: Survey) -> HttpResponse:
    form = bound(forms.InvitationsForm, request)
    if form.is_valid():
        with input_errors(form, "names"):
            recruitment.invite(survey, **form.cleaned_data)
            return redirect(request.path)
    frame = recruitment.invitations_frame(survey, request).drop(columns="id")
    table = Table("invitations", frame, columns(*frame), "Invitations", empty="Nobody is invited yet.")
    link = recruitment.entry_link(request, survey)
    return survey_page(request, survey, "invitations", form=form, invitations=table, link=link)


@editors_view
def platform(request: HttpRequest, survey: Survey) -> HttpResponse:
    try:
        exported = exports.Questionnaire(survey)
    except InputError as error:
        return survey_page(request, survey, "platform", obstacle=error)
    if (extension := request.GET.get("file", "")) in exports.WRITERS:
        return exports.download(survey, extension)
    form = bound(forms.AnswersForm, request)
    if form.is_valid():
        with input_errors(form, "file"):
            messages.success(request, str(take_answers(survey, uploaded(form.cleaned_data["file"]))))
            return redirect(survey)
    consent, query = services.consent_text(survey), recruitment.PANEL_QUERIES.get(survey.entry)
    return survey_page(request, survey, "platform", form=form, exported=exported, consent=consent, query=query)
