"""Downloading the entry of a word, those of all headwords, or the lost collocations."""

from dataclasses import replace
from typing import Any

import pandas as pd
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request

from collocations.access import ProjectScoped, project_view
from collocations.forms import measure_choices, selection
from collocations.models import Corpus, Project
from collolab.core.association.measures import LM, label
from collolab.core.association.sketch import commonest_nodes
from collolab.core.base.errors import InputError
from collolab.core.base.export import FORMATS, jsonable, to_xlsx
from collolab.core.base.wording import paragraphs, render
from collolab.core.base.work import Progress, part, reported, silent
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import as_choices, with_part
from collolab.core.linguistics.languages import language
from collolab.core.matching.entries import listed_in
from collolab.core.metrics.disagreement import opinions
from collolab.core.study import entries
from collolab.web.api import flat_message
from collolab.web.options import api_field
from collolab.web.pages import attachment, back, reporting
from evaluation import store
from evaluation.analysis import Analysis
from evaluation.options import OptionsSerializer, read_options
from survey.judging import verdicts

_COMMONEST = 100
# Each document's ending and media type.
_DOCUMENTS = {
    "html": ("html", "text/html; charset=utf-8"),
    "tei": ("tei.xml", "application/tei+xml; charset=utf-8"),
    "xlsx": ("xlsx", FORMATS["xlsx"].media_type),
}


class EntrySerializer(serializers.Serializer):
    node = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="Without it, the lost collocations or all headwords."
    )
    document = serializers.ChoiceField(
        list(_DOCUMENTS),
        default="html",
        help_text="HTML to read, TEI Lex-0, or a spreadsheet.",
        error_messages={"invalid_choice": f"It is one of {', '.join(_DOCUMENTS)}."},
    )
    corpus = serializers.IntegerField(
        min_value=1, max_value=2**62, default=None, help_text="Take the collocations from this corpus, not the study."
    )
    subcorpus = serializers.ListField(child=serializers.CharField(), default=list, help_text="As in author=Chekhov.")
    measure = serializers.ChoiceField(measure_choices(without=LM), default="log_dice")
    min_freq = api_field(Query.options()["min_freq"], default=Query.min_freq)


def _source(study: Analysis, given: dict[str, Any]) -> tuple[Corpus | None, Query]:
    """The corpus that a word's page names, or else that of the study."""
    ready = study.project.corpora.filter(ready=True)
    if given["corpus"]:
        query = Query(min_freq=given["min_freq"], subcorpus=selection(given["subcorpus"]))
        return get_object_or_404(ready, pk=given["corpus"]), query
    if study.extraction:
        return study.extraction.example_corpus, Query(**study.extraction.query)
    return ready.first(), Query()


def _table(progress: Progress, project: Project, options: dict, given: dict[str, Any]) -> pd.DataFrame:
    study, judged, node = Analysis(project, options), verdicts(project), given["node"]
    corpus, query = _source(study, given)
    index = corpus.index() if corpus else None
    if not (index and given["corpus"]):
        rows = entries.of_study(study.opinions(), node, judged)
        return entries.completed(rows, project.language, index, query, progress)
    headwords = judged.loc[judged["verdict"] == "accepted", "node"].unique().tolist()
    headwords = [node] if node else headwords or (study.extraction and study.extraction.asked)
    headwords, found = headwords or commonest_nodes(index, _COMMONEST), []
    for word in reported(headwords, len(headwords), part(progress, 0, 0.3), "Counting"):
        try:
            found.append(entries.of_word(index, replace(query, nodes=[word]), given["measure"], judged))
        except InputError:
            if node:  # of many headwords, a subcorpus may lack some
                raise
    if not found:
        raise InputError("None of the headwords occurs here.")
    rows = pd.concat(found, ignore_index=True).drop_duplicates(["node", "pattern", "collocate"])
    if study.gold:
        rows = entries.with_ratings(rows, opinions(study.rated, None, None))
    if study.dictionary:
        rows["listed"] = listed_in(rows, study.dictionary.entries, project.language)
        rows["chosen"] |= rows["listed"]
    return entries.completed(rows[rows["chosen"]], project.language, index, query, part(progress, 0.3, 1))


def download(project: Project, parameters: QueryDict) -> HttpResponse:
    study, serializer = Analysis(project, read_options(parameters)), EntrySerializer(data=parameters)
    if not serializer.is_valid():
        raise InputError(flat_message(serializer.errors))
    given = dict(serializer.validated_data)
    node, document = given["node"], given.pop("document")
    corpus, query = _source(study, given)
    if corpus and not (study.gold or study.dictionary or given["corpus"]):
        given |= {"corpus": corpus.pk, "subcorpus": as_choices(query.subcorpus)}
    asked: dict[str, Any] = {"project": project, "options": study.pinned, "given": given}
    if node:
        table = _table(silent, **asked)
    else:
        key = study.key(f"entries {given} {corpus and corpus.pk} {verdicts(project).to_csv()}")
        table = store.kept(project, key, study.inputs, "Making the entries", _table, **asked)

    facts = {
        "node": node and next(iter(table["node"]), node),
        "of_corpus": given["corpus"],
        "measure": label(given["measure"]),
        "project": project,
        "judges": "members" if study.surveys and all(one.is_for_members for one in study.surveys) else "speakers",
        "language": language(project.language).name,
        "sources": study.sources,
        "corpus": corpus and with_part(corpus.name, query.subcorpus),
        "in_subcorpus": bool(query.subcorpus),
        "simulated": study.simulated,
    }
    if document == "xlsx":
        table = table.drop(columns="label").replace(entries.MARK, "", regex=True).assign(corpus=facts["corpus"])
        content: bytes | str = to_xlsx(table.assign(simulated=True) if study.simulated else table)
    else:
        facts |= {"notes": paragraphs("entry_notes.txt", **facts), "rows": jsonable(table), "mark": entries.MARK}
        content = render("entry.xml" if document == "tei" else "entry.html", **facts)
    name = facts["node"] or ("entries" if given["corpus"] else "lost collocations")
    name = slugify(with_part(name, query.subcorpus) + " simulated" * study.simulated, allow_unicode=True) or "entry"
    extension, media_type = _DOCUMENTS[document]
    return attachment(content, f"{name[:150]}.{extension}", media_type)


@project_view()
def page(request: HttpRequest, project: Project) -> HttpResponse:
    with reporting(request):
        return download(project, request.GET)
    return back(request, project)


class EntriesViewSet(ProjectScoped, viewsets.ViewSet):
    @extend_schema(
        parameters=[OptionsSerializer, EntrySerializer],
        responses={(200, media_type): OpenApiTypes.BINARY for _, media_type in _DOCUMENTS.values()},
    )
    def list(self, request: Request, **kwargs: Any) -> HttpResponse:
        """Collocations by headword and pattern, with their verdicts and two examples each."""
        return download(self.project, request.query_params)
