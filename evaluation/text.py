"""The page and the endpoint that mark the collocations of a pasted text."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from collocations.access import ProjectScoped, named, project_view
from collocations.api import InProject
from collocations.models import Corpus, Project, Role
from collolab.core.association.annotation import MOST_CHARACTERS, TEXT_MEASURES, TEXT_PATTERNS, annotate, stretches
from collolab.core.association.measures import label
from collolab.core.association.options import Marking
from collolab.core.base.errors import InputError
from collolab.core.base.export import jsonable
from collolab.core.judgements.panel import PAIR
from collolab.core.linguistics.patterns import PATTERNS
from collolab.web.api import validated
from collolab.web.forms import bound, input_errors
from collolab.web.options import OptionSetSerializer, form_field
from collolab.web.pages import download, page
from evaluation.models import GoldStandard

_TOO_LONG = f"That text is too long. It can have up to {MOST_CHARACTERS:,} characters."


class TextForm(forms.Form):
    # No max_length, since the browser would then cut a long text short without a word.
    text = forms.CharField(
        widget=forms.Textarea({"rows": 7}), help_text=f"Up to {MOST_CHARACTERS:,} characters. It is not stored."
    )
    corpus = forms.ModelChoiceField(Corpus.objects.none(), empty_label=None, label="Score it against")
    gold = forms.ModelChoiceField(
        GoldStandard.objects.none(), required=False, empty_label="None", label="Verdicts from"
    )
    patterns = form_field(
        Marking.options()["patterns"],
        choices={name: PATTERNS[name].label for name in TEXT_PATTERNS},
        help_text="With none ticked: the first three, or two words in a corpus without tags.",
    )
    measure = form_field(Marking.options()["measure"], choices={name: label(name) for name in TEXT_MEASURES})
    threshold = forms.FloatField(required=False, label="Least score", help_text=Marking.options()["threshold"].help)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text"].widget.attrs["lang"] = project.language
        choices = {"corpus": project.corpora.filter(ready=True), "gold": project.gold_standards.defer("rows")}
        for name, rows in choices.items():
            field: Any = self.fields[name]
            field.queryset, field.initial = rows, rows.first()

    def clean_text(self) -> str:
        # A browser sends every line break as two characters.
        return self.cleaned_data["text"].replace("\r\n", "\n")


@project_view(write=Role.VIEWER)
def text(request: HttpRequest, project: Project) -> HttpResponse:
    if _is_too_large(request):
        raise InputError(_TOO_LONG)
    form = bound(TextForm, request, project=project)
    if corpus := named(request, "corpus", project.corpora.all()):
        form.initial["corpus"] = corpus
    if not form.fields["corpus"].initial:
        return page(request, "collocations/no_corpus.html", {"title": "Mark a text"})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        given = form.cleaned_data
        with input_errors(form, "text"):
            found = _collocations(given["corpus"], given["gold"], given)
            if "download" in request.POST:
                return download(found, "collocations", request.POST["download"])
            context |= _shown(given["text"], found, given["corpus"])
            context["measure"] = label(Marking.read(given).measure)
            context["resent"] = bound(TextForm, request, project=project, auto_id=False)
    return page(request, "evaluation/text.html", context)


def _is_too_large(request: HttpRequest) -> bool:
    """In JSON or in a form, a character can take twelve bytes."""
    return int(request.META.get("CONTENT_LENGTH") or 0) > 12 * MOST_CHARACTERS + 10_000


def _collocations(corpus: Corpus, gold: GoldStandard | None, given: dict[str, Any]) -> pd.DataFrame:
    items = gold.items.assign(simulated=gold.simulated) if gold else None
    return annotate(corpus.index(), given["text"], gold=items, **vars(Marking.read(given)))


def _shown(text: str, found: pd.DataFrame, corpus: Corpus) -> dict[str, Any]:
    address = reverse("collocations:pair", args=[corpus.project_id])
    found = found.assign(times=found.groupby(PAIR)["f"].transform("size"), verdict=found["verdict"].fillna(""))
    rows = found.to_dict("records")
    for row in rows:
        row["url"] = f"{address}?{urlencode({name: row[name] for name in PAIR} | {'corpus': corpus.pk})}"
    distinct = found.drop_duplicates(PAIR).sort_values("score", ascending=False, kind="stable")
    is_rejected = distinct["verdict"].eq("not")
    return {
        "pieces": [(piece, sorted((rows[at] for at in of), key=_telling)) for piece, of in stretches(text, found)],
        "pairs": [rows[at] for at in distinct.index[~is_rejected]],
        "rejected": int(is_rejected.sum()),
        "rated": found["verdict"].ne("").any(),
        "simulated": "simulated" in found,
    }


def _telling(row: dict) -> tuple[bool, float]:
    """A word in several collocations shows the one that speakers rated, or else the strongest."""
    return not row["verdict"], -row["score"]


class TooLarge(exceptions.APIException):
    status_code = 413


class TextSerializer(OptionSetSerializer):
    sets = [Marking]
    # Trimming would shift the offsets.
    text = serializers.CharField(max_length=MOST_CHARACTERS, trim_whitespace=False, allow_blank=True)
    gold = InProject(
        queryset=GoldStandard.objects.defer("rows"),
        required=False,
        allow_null=True,
        help_text="The gold standard whose verdicts are given. By default the newest, and none if null.",
    )


class AnnotationSerializer(serializers.Serializer):
    measure = serializers.CharField()
    simulated = serializers.BooleanField(help_text="Whether the verdicts rest on simulated ratings.")
    collocations = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each has `text`, `node`, `pattern`, `collocate`, its usual wording `phrase`, its count `f` in the "
        "corpus and its `score`. `verdict` is collocation, undecided or not, if speakers rated it. `start`, `end`, "
        "`node_start`, `node_end`, `collocate_start` and `collocate_end` count Unicode code points from 0.",
    )


class AnnotationViewSet(ProjectScoped, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    filter_backends = ()
    # The text is sent by POST for its length alone. Nothing of it is stored.
    write_role = Role.VIEWER

    @extend_schema(request=TextSerializer, responses=AnnotationSerializer)
    @action(["post"], detail=True)
    def annotate(self, request: Request, **kwargs: Any) -> Response:
        """The collocations of a text."""
        if _is_too_large(request):
            raise TooLarge(_TOO_LONG)
        corpus, given = self.get_object(), validated(TextSerializer, request.data, self)
        found = _collocations(corpus, given.get("gold", self.project.gold_standards.defer("rows").first()), given)
        answer = {"measure": Marking.read(given).measure, "simulated": "simulated" in found}
        return Response(answer | {"collocations": jsonable(found.drop(columns="simulated", errors="ignore"))})
