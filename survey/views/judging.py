"""The screen on which a member judges a headword's candidates, or a survey's items, by keyboard."""

from contextlib import suppress
from typing import Any

import pandas as pd
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from collocations.access import chosen_corpus, named, project_view
from collocations.forms import LookUpForm
from collocations.models import Corpus, Project, Role
from collolab.core.association.sketch import best_patterns, word_sketch
from collolab.core.base.errors import InputError
from collolab.core.corpus.search.query import NODE_ROLE, Query
from collolab.core.corpus.wording.concordance import concordance
from collolab.core.linguistics.keys import pair_keys, word_key, word_keys
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.matching.entries import listed_in
from collolab.web.api import jsonable
from survey.judging import PAIR, judged_by
from survey.models import MAX_EXAMPLE, MAX_PHRASE, Item, Survey
from survey.views.overview import editors_view

EXAMPLES_OFFERED, ROWS_AT_ONCE = 4, 20


@project_view(read=Role.EDITOR)
def judge_list(request: HttpRequest, project: Project) -> HttpResponse:
    """A node's rows of an `extraction`, or else what a word's page lists for the same address."""
    with suppress(InputError):
        if extraction := named(request, "extraction", project.extractions.all()):
            nodes = extraction.nodes
            node, keys = request.GET.get("node") or next(iter(nodes), ""), word_keys(nodes)
            place = keys.index(word_key(node)) + 1 if word_key(node) in keys else len(nodes)
            context = {"node": node, "extraction": extraction, "place": place, "following": nodes[place : place + 1]}
            query = extraction.counting
            return _list(request, project, extraction.rows([node]), extraction.example_corpus, query, **context)
        corpus = chosen_corpus(request, project)
        if corpus and (form := LookUpForm(request.GET, corpus)).is_valid():
            patterns = [name for name in best_patterns(corpus.index()) if pattern_named(name).is_phrase]
            query = Query.read(form.cleaned_data, patterns=patterns, nodes=[form.cleaned_data["word"]])
            sketch = word_sketch(corpus.index(), query, [form.cleaned_data["measure"]])
            return _list(request, project, sketch.table, corpus, query, node=sketch.reading.name)
    raise Http404


def _list(
    request: HttpRequest, project: Project, rows: pd.DataFrame, corpus: Corpus | None, query: Query, **context: Any
) -> HttpResponse:
    # A judge has one verdict on a pair, also if it is listed under two classes of the word.
    rows = rows.filter([*PAIR, "phrase", "f", NODE_ROLE]).drop_duplicates(PAIR)
    rows = rows.sort_values("pattern", key=lambda names: names.factorize()[0], kind="stable")
    rows = rows.assign(key=rows["pattern"] + "\t" + pair_keys(rows), phrase=rows["phrase"].str[:MAX_PHRASE])
    if corpus and "examples" in request.GET:
        return _examples(request, rows, corpus, query)
    entries = [dictionary.entries for dictionary in project.dictionaries.all()]
    if entries and len(rows):
        rows["listed"] = listed_in(rows, pd.concat(entries), project.language)
    survey = project.surveys.filter(for_lists=True).first()
    judged = judged_by(request.user.pk, Item.objects.filter(survey=survey, expression__key__in=list(pair_keys(rows))))
    judged["key"] = judged["pattern"] + "\t" + pair_keys(judged)
    rows = rows.merge(judged.drop(columns=[*PAIR, "item"]), how="left", on="key")
    rows["heading"] = [pattern_named(name).label for name in rows["pattern"]]
    return _screen(request, rows, corpus, has_dictionary=bool(entries), judged=survey, **context)


@editors_view
def judge_survey(request: HttpRequest, survey: Survey) -> HttpResponse:
    """In an order of the member's own, and without counts, since frequency is one of the measures."""
    if not survey.is_for_members:
        raise Http404
    rows = judged_by(request.user.pk, survey.items.all()).sample(frac=1, random_state=request.user.pk)
    rows = rows.assign(key=rows["item"].astype("str"), phrase=rows["wording"])
    extraction = survey.extraction
    corpus = extraction.example_corpus if extraction else None
    if extraction and corpus and "examples" in request.GET:
        return _examples(request, rows, corpus, extraction.counting)
    return _screen(request, rows.drop(columns=PAIR), corpus, survey=survey, judged=survey)


def _screen(request: HttpRequest, rows: pd.DataFrame, corpus: Corpus | None, **context: Any) -> HttpResponse:
    shown = {"rows": jsonable(rows), "hasCorpus": bool(corpus), "atOnce": ROWS_AT_ONCE}
    return render(request, "survey/judge.html", context | {"shown": shown})


def _examples(request: HttpRequest, rows: pd.DataFrame, corpus: Corpus, query: Query) -> HttpResponse:
    """The best few sentences of the rows whose keys the address names. Each is in parts, with the pair's marked."""
    index, found = corpus.index(), {}
    for row in rows[rows["key"].isin(request.GET.getlist("examples")[:ROWS_AT_ONCE])].fillna("").to_dict("records"):
        with suppress(InputError):  # uploaded counts can have patterns that the corpus has not
            pair = row["node"], row["collocate"], row["pattern"] or None
            lines = concordance(index, *pair, EXAMPLES_OFFERED, 0, query, row.get(NODE_ROLE, ""), True).lines
            found[row["key"]] = [[line.left, line.match, line.right] for line in lines if len(line.text) <= MAX_EXAMPLE]
    return JsonResponse(found)
