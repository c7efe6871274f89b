"""The page and the endpoint that mark the collocations of a pasted text."""

from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponse
from rest_framework import exceptions, serializers, viewsets

from collocations.access import ProjectScoped, chosen_corpus, no_corpus, project_view
from collocations.api import InProject
from collocations.models import Corpus, Project, Role
from collocations.pairs import pair_link
from collolab.core.association.annotation import MOST_CHARACTERS, TEXT_MEASURES, TEXT_PATTERNS, annotate, stretches
from collolab.core.association.measures import label
from collolab.core.association.options import Marking
from collolab.core.base.errors import InputError
from collolab.core.judgements.panel import PAIR
from collolab.core.linguistics.patterns import PATTERNS
from collolab.web.api import endpoint
from collolab.web.forms import bound, input_errors
from collolab.web.options import OptionSetSerializer, form_field
from collolab.web.pages import download, page
from evaluation.models import GoldStandard

_MARKING = Marking.options()


class TextForm(forms.Form):
    # No max_length, since the browser would then cut a long text short without a word.
    text = forms.CharField(
        widget=forms.Textarea({"rows": 7}), help_text=f"Up to {MOST_CHARACTERS:,} characters. It is not stored."
    )
    patterns = form_field(
        _MARKING["patterns"],
        choices={name: PATTERNS[name] for name in TEXT_PATTERNS},
        help_text="With none ticked: the first three, or two words in a corpus without tags.",
    )
    measure = form_field(_MARKING["measure"], choices={name: label(name) for name in TEXT_MEASURES})
    threshold = form_field(_MARKING["threshold"], label="Least score")

    def __init__(self, corpus: Corpus, **sent: Any) -> None:
        project = corpus.project
        golds = project.gold_standards.all()
        super().__init__(**sent, initial={"corpus": corpus, "gold": golds.first()})
        self.fields["text"].widget.attrs["lang"] = project.language
        self.fields["corpus"] = forms.ModelChoiceField(
            project.ready_corpora, empty_label=None, label="Score it against"
        )
        self.fields["gold"] = forms.ModelChoiceField(golds, required=False, empty_label="None", label="Verdicts from")

    def clean_text(self) -> str:
        # A browser sends every line break as two characters.
        return self.cleaned_data["text"].replace("\r\n", "\n")


@project_view(write=Role.VIEWER)
def text(request: HttpRequest, project: Project) -> HttpResponse:
    _check_size(request, InputError)
    if not (corpus := chosen_corpus(request, project)):
        return no_corpus(request, "Mark a text")
    form = bound(TextForm, request, corpus=corpus)
    context = {"form": form, "place": dict(request.GET.lists())}
    if form.is_valid():
        given = form.cleaned_data
        with input_errors(form, "text"):
            found = _collocations(**given)
            if "download" in request.POST:
                return download(found, "collocations", request.POST["download"])
            context |= _shown(given["text"], found, given["corpus"])
            context["measure"] = label(Marking.read(given).measure)
            context["resent"] = bound(TextForm, request, corpus=corpus, auto_id=False)
    return page(request, "evaluation/text.html", context)


def _check_size(request: HttpRequest, error: type[Exception]) -> None:
    """Before the request is read. In JSON or in a form, a character can take twelve bytes."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > 12 * MOST_CHARACTERS + 10_000:
        raise error(f"That text is too long. It can have up to {MOST_CHARACTERS:,} characters.")


def _collocations(corpus: Corpus, gold: GoldStandard | None, text: str, **given: Any) -> pd.DataFrame:
    items = gold.items.assign(simulated=gold.simulated) if gold else None
    return annotate(corpus.index(), text, gold=items, **vars(Marking.read(given)))


def _shown(text: str, found: pd.DataFrame, corpus: Corpus) -> dict[str, Any]:
    link = pair_link(corpus.project, corpus=corpus.pk)
    found = found.assign(times=found.groupby(PAIR)["f"].transform("size"), verdict=found["verdict"].fillna(""))
    rows = [row | {"url": link(row)} for row in found.to_dict("records")]
    distinct = found.drop_duplicates(PAIR).sort_values("score", ascending=False, kind="stable")
    is_rejected = distinct["verdict"].eq("not")
    return {
        "pieces": [
            (piece, sorted((rows[at] for at in of), key=_rated_then_strongest)) for piece, of in stretches(text, found)
        ],
        "pairs": [rows[at] for at in distinct.index[~is_rejected]],
        "rejected": sum(is_rejected),
        "rated": any(found["verdict"]),
        "simulated": "simulated" in found,
    }


def _rated_then_strongest(row: dict) -> tuple[bool, float]:
    """A word in several collocations shows the one that speakers rated, or else the strongest."""
    return not row["verdict"], -row["score"]


class TooLarge(exceptions.APIException):
    status_code = 413


class TextSerializer(OptionSetSerializer):
    sets = [Marking]
    # Trimming would shift the offsets.
    text = serializers.CharField(max_length=MOST_CHARACTERS, trim_whitespace=False, allow_blank=True)
    gold = InProject(
        queryset=GoldStandard.objects.all(),
        required=False,
        allow_null=True,
        help_text="The gold standard whose verdicts are given. By default the newest, and none if null.",
    )


class AnnotationViewSet(ProjectScoped, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    # The text is sent by POST for its length alone. Nothing of it is stored.
    write_role = Role.VIEWER

    def get_object(self) -> Corpus:
        _check_size(self.request, TooLarge)
        return super().get_object()

    @endpoint("post", TextSerializer, "Annotation")
    def annotate(self, corpus: Corpus, **given: Any) -> dict[str, Any]:
        """The collocations of a text."""
        given.setdefault("gold", self.project.gold_standards.first())
        found = _collocations(corpus, **given)
        return {
            "measure": Marking.read(given).measure,
            "simulated": "simulated" in found,
            "collocations": found.drop(columns="simulated", errors="ignore"),
        }
