import re
from functools import partial
from typing import Any

import pandas as pd
from django import forms

from collocations.models import Extraction
from collolab.core.association.measures import MEASURES, label
from collolab.core.association.scoring import available_measures
from collolab.core.base.options import names_in
from collolab.core.judgements.gold.labels import LABEL, label_columns
from collolab.core.judgements.options import PHRASES, Design, PlanOptions
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.languages import language_choices
from collolab.web.options import form_field
from survey.configuring import MAX_QUESTIONS, MAX_TEXT
from survey.items import MAX_UNSCORED
from survey.models import MAX_PHRASE, MAX_POINTS, RETURN_LINKS, Entry, Item, ItemRole, Survey
from survey.planning import compared_measures, has_more_nodes

# Reviewers ask for these two, so they are ticked from the start.
_EXPECTED = ("log_dice", "log_likelihood")
_USUAL_RATERS = 30
_DESIGN = Design.options()
_optional_text = partial(forms.CharField, max_length=MAX_PHRASE, required=False)


class LinesField(forms.CharField):
    """A list, typed one entry a line."""

    widget = forms.Textarea({"rows": 3, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return names_in(super().clean(value).splitlines())


def scale_field(present: Scale) -> forms.Field:
    scales = [Scale(0, 1), *(Scale(1, high) for high in range(3, MAX_POINTS + 1)), present]
    return forms.TypedChoiceField(
        choices={str(scale): str(scale) for scale in scales} | {"0 to 1": "Yes or no"},
        coerce=Scale.of,
        initial=str(present),
        required=False,
        empty_value=present,  # type: ignore[arg-type]
        help_text="You can label its points under Wording.",
    )


class DraftForm(forms.ModelForm):
    """What any new survey asks for."""

    name = _optional_text(help_text="Only researchers see it.")
    scale = scale_field(Scale())
    attention_checks = forms.IntegerField(
        min_value=0, max_value=MAX_UNSCORED, initial=0, help_text="Items that ask for a certain answer."
    )
    compare_groups = forms.BooleanField(
        label="Compare native speakers with learners, so send neither away", required=False
    )

    class Meta:
        model = Survey
        fields = ["items_per_rater", "ratings_per_item", "adaptive"]


class OwnPhrasesForm(DraftForm):
    phrases = forms.CharField(
        label="Paste your phrases",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8, "dir": "auto"}),
        help_text="One a line, or cells copied from a spreadsheet with their headings.",
    )
    file = forms.FileField(label="Or choose a spreadsheet", required=False, help_text="Excel, CSV or plain text.")


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Survey
        fields = ["name", "items_per_rater", "ratings_per_item", "timeout_minutes", "adaptive", "show_examples"]
        fields += ["entry", *RETURN_LINKS]
        field_classes = dict.fromkeys(RETURN_LINKS, partial(forms.URLField, assume_scheme="https"))
        widgets = {"entry": forms.RadioSelect}

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.fields["scale"] = scale_field(self.instance.scale)
        self.fields["entry"].choices = Entry.choices[:-1]  # type: ignore[attr-defined]  # members get a copy of their own
        for name in ("show_examples", "scale"):
            self.fields[name].disabled = not self.instance.is_draft


class WordingForm(forms.Form):
    MAIN = "title consent instructions question finished"
    lang = forms.ChoiceField(label="Language of the wording", choices=language_choices, required=False)

    def __init__(self, survey: Survey, **sent: Any) -> None:
        super().__init__(initial=survey.texts | {"lang": survey.lang}, **sent)
        labels = {name: f"Label of {rating}" for rating, name in enumerate(survey.labels, survey.low)}
        self.others = " ".join(name for name in survey.texts if name not in [*self.MAIN.split(), *labels])
        for name, text in survey.texts.items():
            attrs = {"dir": "auto", "lang": survey.lang}
            rows = min(len(text) // 90 + text.count("\n") + 2, 18)
            is_long = name in ("consent", "instructions", "finished", "screened_out") or len(text) > 90
            blanks = " and ".join(dict.fromkeys(re.findall(r"\{\w+\}", text)))
            self.fields[name] = forms.CharField(
                label=labels.get(name),
                required=False,
                max_length=MAX_TEXT,
                widget=forms.Textarea(attrs | {"rows": rows}) if is_long else forms.TextInput(attrs),
                help_text=blanks and f"Collolab fills in {blanks}.",
            )


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=500, widget=forms.TextInput({"dir": "auto"}))
    name = forms.CharField(label="Short name", max_length=40, help_text="Names the column, such as region.")
    options = LinesField(label="Answers", required=False, help_text="One a line. With none, raters type their own.")
    accept = LinesField(
        label="Answers that let a rater go on", required=False, help_text="With none, everyone goes on."
    )
    required = forms.BooleanField(label="Must be answered", required=False)
    groups = forms.BooleanField(label="I will compare raters by their answer, so send no group away", required=False)


QuestionForms = forms.formset_factory(
    QuestionForm, can_delete=True, can_delete_extra=False, max_num=MAX_QUESTIONS, absolute_max=MAX_QUESTIONS
)


class ItemTextForm(forms.ModelForm):
    class Meta:
        model = Item
        fields = ["phrase", "example"]
        labels = {"example": "Example sentence"}
        help_texts = {"phrase": "As raters see it."}
        widgets = dict.fromkeys(fields, forms.TextInput({"dir": "auto"}))


class NewItemForm(ItemTextForm):
    role = forms.ChoiceField(label="Kind", choices=[pair for pair in ItemRole.choices if pair[0] != ItemRole.ATTENTION])
    node = _optional_text(help_text="Its lemma. Candidates need it.")
    collocate = _optional_text(help_text="Its lemma. Candidates need it.")
    pattern = forms.ChoiceField(required=False)
    set = _optional_text(help_text="No rater sees two items of one set.")
    field_order = ["role", "phrase", "node", "collocate", "pattern", "example"]

    def __init__(self, items: pd.DataFrame, **sent: Any) -> None:
        """It asks for what the survey's other `items` have."""
        super().__init__(**sent)
        patterns = sorted(set(items.query("role == 'candidate'")["pattern"]))
        self.fields["pattern"].choices = [(name, name or "any") for name in patterns or [""]]  # type: ignore[attr-defined]
        for name in label_columns(items):
            self.fields[name] = _optional_text(label=name.removeprefix(LABEL).capitalize())
        if "set" not in items:
            del self.fields["set"]
        if not any(items["node"]):
            del self.fields["node"], self.fields["collocate"], self.fields["pattern"]


class InvitationsForm(forms.Form):
    names = LinesField(label="People to invite", help_text="One name or label a line. Collolab sends no mail.")


class AnswersForm(forms.Form):
    file = forms.FileField(label="The platform's export", help_text="CSV or Excel, zipped or not, with all columns.")


class PlanForm(DraftForm):
    goal = form_field(_DESIGN["goal"], widget=forms.RadioSelect)
    # Its limit is that of raters, who stand for many ratings each.
    budget = form_field(PlanOptions.options()["raters"], help_text="", initial=_USUAL_RATERS)
    unit = forms.ChoiceField(
        label="Counted in", choices={"raters": "raters", "ratings": "ratings"}, initial="raters", required=False
    )
    more_nodes = form_field(_DESIGN["more_nodes"])
    hourly_rate = form_field(_DESIGN["hourly_rate"])
    measures = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    depth = form_field(_DESIGN["depth"], required=True)
    distractors_per_noun = form_field(_DESIGN["distractors_per_noun"], required=True)
    nodes = forms.CharField(widget=LinesField.widget, required=False, help_text="Leave it empty to take them all.")

    def __init__(self, extraction: Extraction, **sent: Any) -> None:
        available = available_measures(extraction.rows(extraction.nodes[:1]))
        chosen = [name for name in dict.fromkeys([*compared_measures(extraction), *_EXPECTED]) if name in available]
        # Of a whole vocabulary the richest nouns are a start. Otherwise no nodes, which means all.
        is_vocabulary = not extraction.asked and extraction.node_count > 130 and extraction.size > 2000
        nodes = extraction.nodes[:13] if is_vocabulary else []
        super().__init__(initial={"nodes": ", ".join(nodes), "measures": chosen}, **sent)
        names = dict.fromkeys([*chosen, *available])
        self.fields["measures"].choices = [(name, label(name)) for name in names]  # type: ignore[attr-defined]
        self.folded = (names.keys() & MEASURES) - {*chosen, *self["measures"].value()}
        self.extraction = extraction
        self.has_more_nodes = has_more_nodes(extraction, len(nodes) or extraction.node_count)

    def values(self) -> dict[str, Any]:
        """The design and the survey's options, as sent or else as first shown."""
        values = dict(self.cleaned_data) if self.is_bound else {field.name: field.initial for field in self}
        unit, values["goal"] = values.pop("unit"), values["goal"] or PHRASES
        values["nodes"] = names_in(re.split("[\n,;]", values["nodes"]))
        if values["goal"] == PHRASES:
            values["budget"] = None
        elif values["budget"] and unit != "ratings":
            values["budget"] *= values["items_per_rater"]
        return values
