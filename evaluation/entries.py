"""Downloading the entry of a word, those of all headwords, or the lost collocations."""

from dataclasses import replace
from typing import Any

import pandas as pd
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from rest_framework import serializers, viewsets

from collocations.access import ProjectScoped, project_view
from collocations.api import CountingSerializer
from collocations.forms import QUICK_MEASURES, selection
from collocations.models import Corpus, Project
from collolab.core.association.measures import label
from collolab.core.association.sketch import commonest_nodes
from collolab.core.base.errors import InputError
from collolab.core.base.export import FORMATS, jsonable, to_xlsx
from collolab.core.base.wording import paragraphs, render
from collolab.core.base.work import Progress, part, reported, silent
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import with_part
from collolab.core.matching.entries import listed_in
from collolab.core.metrics.disagreement import opinions
from collolab.core.study import entries
from collolab.web.api import endpoint, read_parameters
from collolab.web.options import one_of
from collolab.web.pages import attachment, back, reporting
from evaluation.analysis import Analysis
from evaluation.options import OptionsSerializer, chosen_analysis
from survey.judging import verdicts

_COMMONEST = 100
# Each document's ending and media type.
_DOCUMENTS = {
    "html": ("html", "text/html; charset=utf-8"),
    "tei": ("tei.xml", "application/tei+xml; charset=utf-8"),
    "xlsx": ("xlsx", FORMATS["xlsx"].media_type),
}


class EntrySerializer(CountingSerializer):
    node = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="Without it, the lost collocations or all headwords."
    )
    document = one_of(*_DOCUMENTS, help_text="HTML to read, TEI Lex-0, or a spreadsheet.")
    corpus = serializers.IntegerField(
        min_value=1, max_value=2**62, default=None, help_text="Take the collocations from this corpus, not the study."
    )
    measure = serializers.ChoiceField(list(QUICK_MEASURES), default="log_dice")


def _source(analysis: Analysis, given: dict[str, Any]) -> tuple[Corpus | None, Query]:
    """The corpus that a word's page names, or else that of the study."""
    if given["corpus"]:
        query = Query(min_freq=given["min_freq"], subcorpus=selection(given["subcorpus"]))
        return get_object_or_404(analysis.project.ready_corpora, pk=given["corpus"]), query
    if analysis.extraction:
        return analysis.extraction.example_corpus, analysis.extraction.counting
    return analysis.project.ready_corpora.first(), Query()


def _table(analysis: Analysis, progress: Progress, given: dict[str, Any]) -> pd.DataFrame:
    judged, node, lang = verdicts(analysis.project), given["node"], analysis.project.language
    corpus, query = _source(analysis, given)
    index = corpus.index() if corpus else None
    if not (index and given["corpus"]):
        return entries.completed(entries.of_study(analysis.opinions(), node, judged), lang, index, query, progress)
    headwords = [node] if node else judged.loc[judged["verdict"] == "accepted", "node"].unique().tolist()
    headwords = headwords or (analysis.extraction and analysis.extraction.asked) or commonest_nodes(index, _COMMONEST)
    found = []
    for word in reported(headwords, len(headwords), part(progress, 0, 0.3), "Counting"):
        try:
            found.append(entries.of_word(index, replace(query, nodes=[word]), given["measure"], judged))
        except InputError:
            if node:  # of many headwords, a subcorpus may lack some
                raise
    if not found:
        raise InputError("None of the headwords occurs here.")
    rows = pd.concat(found, ignore_index=True).drop_duplicates(["node", "pattern", "collocate"])
    if analysis.gold:
        rows = entries.with_ratings(rows, opinions(analysis.rated, None, None))
    if analysis.dictionary:
        rows["listed"] = listed_in(rows, analysis.dictionary.entries, lang)
        rows["chosen"] |= rows["listed"]
    return entries.completed(rows[rows["chosen"]], lang, index, query, part(progress, 0.3, 1))


def download(project: Project, parameters: QueryDict) -> HttpResponse:
    analysis, given = chosen_analysis(project, parameters), read_parameters(EntrySerializer, parameters)
    node, document = given["node"], given.pop("document")
    corpus, query = _source(analysis, given)
    if corpus and not (analysis.gold or analysis.dictionary):
        given |= corpus.place(query.subcorpus)
    if node:
        table = _table(analysis, silent, given)
        node = next(iter(table["node"]), node)
    else:
        table = analysis.kept(
            _table, "Making the entries", also=[corpus and corpus.pk, verdicts(project).to_csv()], given=given
        )
    facts = {
        "node": node,
        "of_corpus": given["corpus"],
        "measure": label(given["measure"]),
        "project": project,
        "judges": "members" if analysis.surveys and all(one.is_for_members for one in analysis.surveys) else "speakers",
        "language": project.get_language_display(),
        "sources": analysis.sources,
        "corpus": corpus and with_part(corpus.name, query.subcorpus),
        "in_subcorpus": bool(query.subcorpus),
        "simulated": analysis.simulated,
    }
    name = with_part(node or ("entries" if given["corpus"] else "lost collocations"), query.subcorpus)
    sheet = table.drop(columns="label").assign(corpus=facts["corpus"])
    if analysis.simulated:
        name, sheet["simulated"] = f"{name} simulated", True
    if document == "xlsx":
        content: bytes | str = to_xlsx(sheet.replace(entries.MARK, "", regex=True))
    else:
        facts |= {"notes": paragraphs("entry_notes.txt", **facts), "rows": jsonable(table), "mark": entries.MARK}
        content = render("entry.xml" if document == "tei" else "entry.html", **facts)
    ending, media_type = _DOCUMENTS[document]
    return attachment(content, f"{slugify(name, allow_unicode=True)[:150] or 'entry'}.{ending}", media_type)


@project_view()
def page(request: HttpRequest, project: Project) -> HttpResponse:
    with reporting(request):
        return download(project, request.GET)
    return back(request, project)


class EntriesViewSet(ProjectScoped, viewsets.ViewSet):
    @endpoint(
        "get",
        gives={(200, media_type): bytes for _, media_type in _DOCUMENTS.values()},
        parameters=[OptionsSerializer, EntrySerializer],
    )
    def list(self) -> HttpResponse:
        """Collocations by headword and pattern, with their verdicts and two examples each."""
        return download(self.project, self.request.query_params)
