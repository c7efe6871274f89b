"""The pages of a file of ratings: its preview as a draft, where its layout is corrected, and what was imported."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from collocations.access import project_view
from collocations.models import Project, Role
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress
from collolab.core.judgements.gold.combining import MATCHED, TAKEN
from collolab.core.judgements.importing.answers import Answers
from collolab.core.judgements.importing.layout import COLUMNS, RATED, REPEATS, ROWS, SETTINGS, SHAPES, USES
from collolab.core.judgements.importing.profile import sample
from collolab.core.judgements.importing.ratings import SheetReading
from collolab.core.judgements.scale import Scale
from collolab.core.matching.entries import STATUSES
from collolab.jobs import running
from collolab.web.forms import bound
from collolab.web.pages import confirm, page
from collolab.web.tables import Column, Table
from evaluation.gold.imports import confirm_import, match_import, read_draft, save_layout
from evaluation.models import RatingsImport

MAX_LABELS = 30
# Beyond this many, columns of ratings get no menu.
MAX_MENUS = 900
NO_ANSWER = "none"
CONTROL_FIELDS = {"anchors": "anchor", "distractors": "distractor", "omit": "omit"}
_CONFIRMATIONS = {
    "scale": "These were the lowest and the highest answer on offer",
    "headings": "The first row is read rightly",
    "shape": "This is what each row holds",
    "columns": "The columns are read rightly",
}
_USES_BY_SHAPE = {
    ROWS: "ignore rating anchor distractor rater background",
    COLUMNS: "ignore rating item node collocate pattern role label",
}


@project_view()
def detail(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    imported = get_object_or_404(project.rating_imports.defer(None), pk=pk)
    return _preview(request, imported) if imported.is_draft else _imported(request, imported)


@project_view(read=Role.EDITOR, rows="rating_imports")
def delete(request: HttpRequest, imported: RatingsImport) -> HttpResponse:
    if imported.gold_sources.exists():
        messages.error(request, "A gold standard rests on these ratings. Delete that first.")
        return redirect(imported)
    if request.method == "POST":
        imported.delete()
        return redirect("evaluation:gold", imported.project_id)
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
        context["rows"] = rated.head(6).to_dict("records")
        context["simulated"] = any(rated.get("simulated", []))
        context["notes"] = read.notes
    return page(request, "evaluation/gold/preview.html", context)


def _imported(request: HttpRequest, imported: RatingsImport) -> HttpResponse:
    items = match_import(imported)
    is_matched, phrase = items["status"].eq(MATCHED), Column("item", "Phrase", kind="phrase")
    missed = items[~is_matched].replace({"status": STATUSES | {TAKEN: "Same words as another item"}})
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


def _items_field(label: str, help_text: str) -> forms.Field:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 3}))


class LayoutForm(forms.Form):
    """Its fields follow the draft's saved layout, so a changed scale or column shows in the next preview.

    Once it is valid it has the new `layout`, and in `settled` the settings that the researcher changed or confirmed.
    """

    shape = forms.ChoiceField(label="The table has", choices=SHAPES)
    has_headings = forms.BooleanField(label="Its first row holds headings", required=False)
    low = forms.IntegerField(label="Lowest answer")
    high = forms.IntegerField(label="Highest answer")
    anchors = _items_field("Anchors", "Obvious collocations among the items, one a line.")
    distractors = _items_field("Distractors", "Items that are surely none, one a line.")
    omit = _items_field("Items to leave out", "Such as questions about the rater, one a line.")
    repeats = forms.ChoiceField(label="If a rater answered an item twice", choices=REPEATS)
    number_raters = forms.BooleanField(label="Replace the raters' labels with numbers", required=False)

    def __init__(self, draft: RatingsImport, **sent: Any) -> None:
        self.personal = draft.personal
        self.saved = layout = draft.layout
        self.reading = reading = SheetReading(draft.cells, layout)
        scale = layout.scale
        super().__init__(**sent, initial=draft.settings | scale._asdict())
        for field, role in CONTROL_FIELDS.items():
            self.initial[field] = "\n".join(item for item in layout.controls if layout.controls[item] == role)

        # A tick for each guess that is in doubt, and a choice among the questions.
        self.unsure = set(layout.doubts)
        answers = reading.answers
        if not (answers.numbers.empty or answers.unknown_words or layout.scale_known or answers.settle(scale)):
            self.unsure.add("scale")
        for setting in self.unsure:
            self.fields[f"confirm_{setting}"] = forms.BooleanField(label=_CONFIRMATIONS[setting], required=False)
        if len(questions := layout.frames or reading.questions[:MAX_MENUS]) > 1:
            self.fields["question"] = forms.MultipleChoiceField(
                label="Which questions count?",
                choices={question: question[:200] for question in questions if question},
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

        # A menu for each of the commonest answers that need a label. Only sending the form makes its proposal count.
        answers = Answers(reading.table["rating"], scale)
        commonest = answers.unclear(scale).sort_values(ascending=False, kind="stable").index
        self.spellings = sorted(answers.key[commonest].drop_duplicates().index[:MAX_LABELS])
        points = [("", "Choose…"), *((n, n) for n in range(scale.low, scale.high + 1)), (NO_ANSWER, "No answer")]
        numbers = dict.fromkeys(answers.missing_codes) | layout.labels
        self.labels = []
        for at, text in enumerate(self.spellings):
            # LimeSurvey's answer codes, A1 or AO01, count up from the first answer.
            if code := re.fullmatch(r"AO?0*(\d{1,2})", text):
                numbers.setdefault(text, scale.low + int(code[1]) - 1)
            number = numbers.get(text, "")
            self.fields[f"label_{at}"] = forms.ChoiceField(
                label=f"“{text[:80]}”", choices=points, required=False, initial=NO_ANSWER if number is None else number
            )
            self.labels.append(self[f"label_{at}"])

    def _uses(self, at: int) -> dict[str, str]:
        if at in self.personal:
            return {"ignore": "Dropped as personal", "rater": "Rater, by number only"}
        offered = _USES_BY_SHAPE.get(self.saved.shape, "").split() or [use for use in USES if use not in RATED[1:]]
        return {use: USES[use] for use in [*offered, self.saved.uses[at]]}

    def columns(self) -> list[dict[str, Any]]:
        """For the table of columns, whose hundreds of menus are quicker written by hand than by widgets."""
        reading = self.reading
        cells = sample(reading.body).head(200).to_numpy()
        has_one_question = self.saved.shape == ROWS and "question" not in self.fields
        return [
            {
                "name": f"use_{at}",
                "title": reading.asked[at].phrase if has_one_question and use in RATED else reading.titles[at],
                "examples": [*filter(None, dict.fromkeys(cells[:, at]))][:4],
                "is_personal": at in self.personal,
                "is_unsure": "columns" in self.unsure and at in self.saved.unsure,
                "choices": self._uses(at),
                "use": self.data.get(f"use_{at}", use),
            }
            for at, use in enumerate(self.saved.uses)
            if at < MAX_MENUS or use not in RATED
        ]

    def clean(self) -> None:
        given, old = self.cleaned_data, self.saved
        # The uses are no fields, since thousands of those are slow. One that was not sent stays as it is.
        uses = [self.data.get(f"use_{at}", use) for at, use in enumerate(old.uses)]
        if any(use != old.uses[at] and use not in self._uses(at) for at, use in enumerate(uses)):
            self.add_error(None, "A column has a use that is not on offer.")
        if self.errors:
            return
        chosen = {text: given[f"label_{at}"] for at, text in enumerate(self.spellings)}
        try:
            self.layout = new = replace(
                old,
                uses=uses,
                question=given.get("question", []),
                scale=Scale(given["low"], given["high"]),
                labels={text: None if value == NO_ANSWER else int(value) for text, value in chosen.items() if value},
                controls={
                    item: role
                    for field, role in CONTROL_FIELDS.items()
                    for item in map(str.strip, given[field].splitlines())
                    if item
                },
                **{name: given[name] for name in ("shape", "has_headings", "repeats", "number_raters")},
            )
        except InputError as error:
            raise forms.ValidationError({"high": str(error)}) from error
        self.settled = [SETTINGS.get(name, name) for name, value in vars(new).items() if value != vars(old)[name]]
        self.settled += [setting for setting in self.unsure if given[f"confirm_{setting}"]]
