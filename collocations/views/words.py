"""Exploring a corpus: a word's page, and a comparison. Their choices travel in the address, so each view has a link."""

from functools import partial
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict

from collocations.access import project_view
from collocations.forms import SubcorpusField, measure_choices
from collocations.models import Corpus, Project
from collocations.views.links import collocate_column, pair_link, place, ready_corpora, score_column
from collolab.core.association.measures import LM, MEASURES
from collolab.core.association.sketch import CLEAR, Collocates, best_patterns, contrast, word_patterns, word_sketch
from collolab.core.charts.words import collocation_graph, comparison_bars, mi_against_t
from collolab.core.corpus.search.nodes import pinned, with_article, with_class
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import as_choices, described, with_part
from collolab.core.linguistics.patterns import PATTERNS, WINDOW
from collolab.web.forms import input_errors
from collolab.web.options import form_field
from collolab.web.pages import page
from collolab.web.tables import Column, Row, Table, column

_IN_GRAPH, _IN_PLOT, _IN_BARS = 24, 30, 8
_MOST_DRAWN = 7


class _ExploringForm(forms.Form):
    corpus = forms.ChoiceField(required=False)
    word = forms.CharField(max_length=200)
    subcorpus = SubcorpusField("Part of the corpus")

    def __init__(self, given: QueryDict, corpus: Corpus, corpora: list[Corpus]) -> None:
        fields: Any = self.base_fields
        data = {name: given.get(name, field.initial) for name, field in fields.items()}
        parts = {name: given.getlist(name) for name in fields if isinstance(fields[name], SubcorpusField)}
        data |= parts | {"corpus": str(corpus.pk)}
        super().__init__(data if given.get("word") else None, initial=data)
        fields = self.fields
        fields["corpus"].choices = [(one.pk, one.name) for one in corpora]
        if len(corpora) == 1:
            fields["corpus"].widget = forms.HiddenInput()
        for name in parts:
            fields[name].offer(corpus)


class LookUpForm(_ExploringForm):
    measure = forms.ChoiceField(label="Rank by", choices=measure_choices(without=LM), initial="log_dice")
    min_freq = form_field(Query.options()["min_freq"], help_text="")


class CompareForm(_ExploringForm):
    other = forms.CharField(label="Second word", max_length=200, required=False)
    other.widget.attrs["placeholder"] = "The same word"
    other_subcorpus = SubcorpusField("Its part of the corpus")
    pattern = forms.ChoiceField(required=False)


@project_view()
def word(request: HttpRequest, project: Project) -> HttpResponse:
    corpus, corpora = ready_corpora(request, project)
    if not corpus:
        return page(request, "collocations/no_corpus.html", {"title": "Look up a word"})
    form = LookUpForm(request.GET, corpus, corpora)
    context = {"form": form, "corpus": corpus, "place": place(corpus, request.GET.getlist("subcorpus"))}
    if form.is_valid():
        with input_errors(form):
            patterns = [WINDOW.name] if request.GET.get("only") == "nearby" else best_patterns(corpus.index())
            query = Query.read(form.cleaned_data, patterns=patterns, nodes=[form.cleaned_data["word"]])
            context |= _sketch(corpus, query, form.cleaned_data["measure"], quick="download" not in request.GET)
    return page(request, "collocations/word.html", context)


def _sketch(corpus: Corpus, query: Query, measure: str, quick: bool) -> dict[str, Any]:
    sketch = word_sketch(corpus.index(), query, [measure, "mi", "t"], quick)
    link = pair_link(corpus.project_id, corpus=corpus.pk, subcorpus=as_choices(query.subcorpus))
    lemma = sketch.reading.name

    def table(name: str, one: Collocates) -> Table:
        columns = [collocate_column(one.pattern, link), column("f", help="")]
        if measure != "freq":
            columns.append(score_column(measure, link, help=""))
        return Table(name, one.rows, columns, one.title, page_size=10, empty="None is frequent enough.", offered=False)

    of_phrases = [one for one in sketch.lists if one.pattern.is_phrase]
    filled = [one for one in of_phrases if len(one.rows)]
    classes: dict[str, list[Table]] = {}
    for at, one in enumerate(filled, 1):
        heading = f"As {with_article(one.tag)}" if one.tag else "Side by side"
        classes.setdefault(heading, []).append(table(f"list{at}", one))
    context = {
        "lemma": lemma,
        "query": query,
        "entry_query": place(corpus, as_choices(query.subcorpus), measure=measure, min_freq=query.min_freq),
        "whole": Table("collocates", sketch.table, [], with_part(f"collocates of {lemma}", query.subcorpus)),
        "limit": described(query.subcorpus),
        "notes": [note for note in sketch.notes if note.kind != "reading"],
        "other": sketch.other and {"typed": pinned(sketch.other), "described": with_class(sketch.other)},
        "measure": MEASURES[measure],
        "classes": list(classes.items()),
        "too_rare": [one for one in of_phrases if one.rows.empty],
        "nearby": next((table("nearby", one) for one in sketch.lists if not one.pattern.is_phrase), None),
        "later": sketch.lacks_window,
    }
    # Words nearby repeat the other lists, and those of a second class would crowd the charts.
    drawn = [one for one in filled if one.tag == filled[0].tag] or [one for one in sketch.lists if len(one.rows)]
    if drawn := drawn[:_MOST_DRAWN]:
        in_graph = min(_IN_GRAPH // len(drawn), 16)
        context["graph"] = collocation_graph(lemma, {one.title: one.rows.head(in_graph) for one in drawn})
        context["plot"] = mi_against_t({one.title: one.rows.head(_IN_PLOT) for one in drawn})
    return context


@project_view()
def compare(request: HttpRequest, project: Project) -> HttpResponse:
    corpus, corpora = ready_corpora(request, project)
    if not corpus:
        return page(request, "collocations/no_corpus.html", {"title": "Compare"})
    # A link from another page has no second word yet, which starts in the same part of the corpus.
    given, is_sent = request.GET.copy(), "other" in request.GET
    if not is_sent:
        given.setlist("other_subcorpus", given.getlist("subcorpus"))
    form: Any = CompareForm(given, corpus, corpora)
    labels = {name: PATTERNS[name].label for name in word_patterns(corpus.index())}
    form.fields["pattern"].choices = {"": "The first that suits"} | labels
    context = {"form": form, "place": place(corpus, given.getlist("subcorpus"))}
    if form.is_valid() and is_sent:
        with input_errors(form):
            context |= _comparison(corpus, form.cleaned_data)
    return page(request, "collocations/compare.html", context)


def _comparison(corpus: Corpus, given: dict[str, Any]) -> dict[str, Any]:
    patterns = [given["pattern"]] if given["pattern"] else best_patterns(corpus.index())
    queries = [
        Query(patterns, [given["word"]], subcorpus=given["subcorpus"]),
        Query(patterns, [given["other"] or given["word"]], subcorpus=given["other_subcorpus"]),
    ]
    table, lemmas, pattern, notes = contrast(corpus.index(), *queries)
    names, columns = [], [column("collocate", help="")]
    for count, lemma, query in zip(("f_a", "f_b"), lemmas, queries, strict=True):
        names.append(with_part(lemma, query.subcorpus))
        part = as_choices(query.subcorpus)
        link = pair_link(corpus.project_id, node=lemma, pattern=pattern.name, corpus=corpus.pk, subcorpus=part)
        columns.append(Column(count, names[-1], "How often it has this collocate.", link=partial(_if_any, link, count)))
    columns += map(column, ["comparison.log_ratio", "comparison.log_likelihood"])
    evidence = table["log_likelihood"]
    first, second = table[evidence > CLEAR], table[evidence < -CLEAR].iloc[::-1]
    rest = table[evidence.abs() <= CLEAR].sort_values(["f_a", "f_b"], ascending=False)
    groups = {f"Typical of {names[0]}": first, f"Typical of {names[1]}": second, "No clear difference": rest}
    tables = []
    for at, (title, rows) in enumerate(groups.items(), 1):
        about = f"{names[0]} and {names[1]} {title}"
        tables.append(
            Table(f"comparison{at}", rows, columns, title, page_size=12, empty="None.", about=about, for_paper=True)
        )
    bars = pd.concat([first.head(_IN_BARS), rest.head(_IN_BARS // 2), second.head(_IN_BARS).iloc[::-1]])
    unit = "Per 1,000 uses of the word" if pattern.is_phrase else "Per 1,000 tokens near the word"
    chart = comparison_bars(bars, names[0], names[1], unit) if len(bars) else None
    return {"names": names, "pattern": pattern.label, "notes": notes, "tables": tables, "bars": chart}


def _if_any(link: Any, count: str, row: Row) -> str | None:
    return link(row) if row[count] else None
