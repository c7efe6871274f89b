"""The pages that show collocations: a list node by node, a word, a comparison, and one pair.

Their choices travel in the address, so each view has a link.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from collocations.access import chosen_corpus, named, no_corpus, project_view
from collocations.forms import CompareForm, LookUpForm, selection
from collocations.models import Corpus, Extraction, Project
from collocations.pairs import MOST_LINES, Pair, pair_link
from collolab.core.association.contingency import Counts
from collolab.core.association.explanation import contingency, explain
from collolab.core.association.measures import MEASURES, label, lookup, lower_is_stronger
from collolab.core.association.scoring import leading_measure
from collolab.core.association.sketch import CLEAR, Collocates, best_patterns, contrast, word_sketch
from collolab.core.base.export import jsonable
from collolab.core.charts.words import collocation_graph, comparison_bars, mi_against_t
from collolab.core.corpus.search.nodes import pinned, with_article, with_class
from collolab.core.corpus.search.query import NODE_ROLE, Query
from collolab.core.corpus.search.subcorpus import as_choices, described, with_part
from collolab.core.linguistics.keys import word_keys
from collolab.core.linguistics.patterns import WINDOW, Pattern, pattern_named
from collolab.web.forms import input_errors
from collolab.web.pages import download, page
from collolab.web.tables import Column, Row, Table, column

Link = Callable[[Row], str]
# Other nodes are reached through the search box.
_NODES_SHOWN = 30
# With more columns of scores than this, two tables do not fit side by side.
_NARROW = 5
# A longer list is downloaded a block at a time, which is slower.
_HELD_ROWS = 1_000_000
_IN_GRAPH, _IN_PLOT, _IN_BARS, _MOST_DRAWN, _LINES = 24, 30, 8, 7, 20
_DIGITS = {"rsum": 1, "minr": 1, "rrf": 4, "dice": 4, "delta_p_node": 4, "delta_p_collocate": 4, "min_sensitivity": 4}


def _collocate_column(pattern: Pattern, link: Link) -> Column:
    return column("phrase" if pattern.is_phrase else "collocate", link=link, help="")


def _score_column(name: str, link: Link, help: str = "") -> Column:
    """A measure's scores, each of which opens to its counts and formula."""
    return Column(
        name,
        label(name),
        help,
        digits=_DIGITS.get(name.partition(":")[0], 2),
        lowest_first=lower_is_stronger(name),
        link=lambda row: f"{link(row)}&{urlencode({'measure': name})}",
    )


@project_view()
def newest(request: HttpRequest, project: Project) -> HttpResponse:
    """Coming from another tab, the newest list of that tab's corpus and subcorpus, or else the form for one."""
    fitting = lists = list(project.extractions.all())
    if corpus := named(request, "corpus", project.corpora):
        part = set(request.GET.getlist("subcorpus"))
        fitting = [one for one in lists if one.corpus_id in (corpus.pk, None)]
        exact = [one for one in fitting if set(as_choices(one.subcorpus)) == part]
        if exact or part:
            fitting = exact
    if project.can_edit and not fitting:
        return redirect(project.url("collocations:extract", **dict(request.GET.lists())))
    if not lists:
        return no_corpus(request, "Candidates")
    return redirect((fitting or lists)[0])


@project_view(rows="extractions")
def extraction(request: HttpRequest, shown: Extraction) -> HttpResponse:
    if ending := _asked_download(request, "candidates"):
        if shown.size <= _HELD_ROWS:
            return download(shown.table, f"candidates {shown}", ending)
        parts = shown.parts()
        return download(next(parts), f"candidates {shown}", ending, more=parts)
    nodes = shown.nodes[:_NODES_SHOWN]
    sizes = shown.directory.set_index("key")["candidates"].reindex(word_keys(nodes), fill_value=0)
    typed = request.GET.get("node", "").strip() or next(iter(nodes), "")
    node = shown.node_for(typed)
    scores = [name for name in shown.measures if name != "freq"]
    context = {
        "extraction": shown,
        "query": shown.query and shown.counting,
        "place": shown.example_corpus and shown.example_corpus.place(shown.subcorpus),
        "others": shown.project.extractions.exclude(pk=shown.pk),
        "nodes": list(zip(nodes, sizes, strict=True)),
        "more_nodes": len(shown.nodes) > len(nodes),
        "node": node or typed,
        "is_no_node": typed and not node,
        "lists": _lists(shown, shown.rows([node]), scores),
        "side_by_side": len(scores) <= _NARROW,
        "order": shown.measures and label(leading_measure(shown.measures)),
    }
    return page(request, "collocations/extraction.html", context)


def _asked_download(request: HttpRequest, name: str) -> str:
    """The file's ending, if the request is for a download that is not on the page as a table."""
    asked, _, ending = request.GET.get("download", "").rpartition(".")
    return ending if asked == name else ""


def _lists(extraction: Extraction, rows: pd.DataFrame, scores: list[str]) -> list[Table]:
    link, patterns, tables = pair_link(extraction.project, extraction=extraction.pk), extraction.patterns, []
    if NODE_ROLE in rows or rows.empty:
        # A verb has no list of adjectives, so empty lists would only be in the way.
        patterns = [name for name in patterns if rows["pattern"].eq(name).any()]
    score_columns = [_score_column(name, link, getattr(lookup(name), "description", "")) for name in scores]
    for number, name in enumerate(patterns, 1):
        pattern = pattern_named(name)
        table = Table(
            f"list{number}",
            rows[rows["pattern"] == name],
            [_collocate_column(pattern, link), "f", "f_collocate", *score_columns],
            pattern.label,
            page_size=20,
            empty="No candidates in this pattern.",
            about=with_part(f"{rows['node'].iloc[0]} {pattern.label}", extraction.subcorpus),
            for_paper=True,
        )
        tables.append(table)
    return tables


@project_view()
def word(request: HttpRequest, project: Project) -> HttpResponse:
    if not (corpus := chosen_corpus(request, project)):
        return no_corpus(request, "Look up a word")
    form = LookUpForm(request.GET, corpus)
    context = {"form": form, "corpus": corpus, "place": form.place}
    if form.is_valid():
        with input_errors(form):
            patterns = [WINDOW.name] if "only" in request.GET else best_patterns(corpus.index())
            query = Query.read(form.cleaned_data, patterns=patterns, nodes=[form.cleaned_data["word"]])
            context |= _sketch(corpus, query, form.cleaned_data["measure"], quick="download" not in request.GET)
    return page(request, "collocations/word.html", context)


def _sketch(corpus: Corpus, query: Query, measure: str, quick: bool) -> dict[str, Any]:
    sketch = word_sketch(corpus.index(), query, [measure, "mi", "t"], quick)
    lemma, place = sketch.reading.name, corpus.place(query.subcorpus)
    link = pair_link(corpus.project, **place)

    def table(name: str, one: Collocates) -> Table:
        columns = [_collocate_column(one.pattern, link), column("f", help="")]
        if measure != "freq":
            columns.append(_score_column(measure, link))
        return Table(name, one.rows, columns, one.title, page_size=10, empty="None is frequent enough.", offered=False)

    context = {
        "lemma": lemma,
        "query": query,
        "limit": described(query.subcorpus),
        "entry_query": place | {"measure": measure, "min_freq": query.min_freq},
        "whole": Table("collocates", sketch.table, [], with_part(f"collocates of {lemma}", query.subcorpus)),
        "notes": [note for note in sketch.notes if note.kind != "reading"],
        "other": sketch.other and {"typed": pinned(sketch.other), "described": with_class(sketch.other)},
        "measure": MEASURES[measure],
        "later": sketch.lacks_window,
    }
    classes: dict[str, list[Table]] = {}
    filled, too_rare = [], []
    for one in sketch.lists:
        if not one.pattern.is_phrase:
            context["nearby"] = table("nearby", one)
        elif one.rows.empty:
            too_rare.append(one)
        else:
            filled.append(one)
            heading = f"As {with_article(one.tag)}" if one.tag else "Side by side"
            classes.setdefault(heading, []).append(table(f"list{len(filled)}", one))
    # Words nearby repeat the other lists, and those of a second class would crowd the charts.
    drawn = [one for one in filled if one.tag == filled[0].tag] or [one for one in sketch.lists if len(one.rows)]
    if drawn := drawn[:_MOST_DRAWN]:
        in_graph = min(_IN_GRAPH // len(drawn), 16)
        context["graph"] = collocation_graph(lemma, {one.title: one.rows.head(in_graph) for one in drawn})
        context["plot"] = mi_against_t({one.title: one.rows.head(_IN_PLOT) for one in drawn})
    return context | {"classes": list(classes.items()), "too_rare": too_rare}


@project_view()
def compare(request: HttpRequest, project: Project) -> HttpResponse:
    if not (corpus := chosen_corpus(request, project)):
        return no_corpus(request, "Compare")
    # A link from another page has no second word yet, which starts in the same part of the corpus.
    given, is_sent = request.GET.copy(), "other" in request.GET
    if not is_sent:
        given.setlist("other_subcorpus", given.getlist("subcorpus"))
    form = CompareForm(given, corpus)
    context = {"form": form, "place": form.place}
    if form.is_valid() and is_sent:
        with input_errors(form):
            context |= _comparison(corpus, **form.cleaned_data)
    return page(request, "collocations/compare.html", context)


def _comparison(corpus: Corpus, /, word: str, other: str, pattern: str, **given: Any) -> dict[str, Any]:
    patterns = [pattern] if pattern else best_patterns(corpus.index())
    parts = given["subcorpus"], given["other_subcorpus"]
    queries = Query(patterns, [word], subcorpus=parts[0]), Query(patterns, [other or word], subcorpus=parts[1])
    table, lemmas, found_in, notes = contrast(corpus.index(), *queries)
    a, b = names = list(map(with_part, lemmas, parts))
    columns = [column("collocate", help="")]
    for count, name, lemma, part in zip(("f_a", "f_b"), names, lemmas, parts, strict=True):
        link = pair_link(corpus.project, node=lemma, pattern=found_in.name, **corpus.place(part))
        columns.append(Column(count, name, "How often it has this collocate.", link=partial(_if_any, link, count)))
    columns += map(column, ["comparison.log_ratio", "comparison.log_likelihood"])
    evidence = table["log_likelihood"]
    first, second = table[evidence > CLEAR], table[evidence < -CLEAR][::-1]
    rest = table[evidence.abs() <= CLEAR].sort_values(["f_a", "f_b"], ascending=False)
    groups = {f"Typical of {a}": first, f"Typical of {b}": second, "No clear difference": rest}
    tables = [
        Table(
            f"comparison{at}",
            rows,
            columns,
            title,
            page_size=12,
            empty="None.",
            about=f"{a} and {b} {title}",
            for_paper=True,
        )
        for at, (title, rows) in enumerate(groups.items(), 1)
    ]
    bars = pd.concat([first.head(_IN_BARS), rest.head(_IN_BARS // 2), second.head(_IN_BARS)[::-1]])
    unit = "Per 1,000 uses of the word" if found_in.is_phrase else "Per 1,000 tokens near the word"
    chart = len(bars) and comparison_bars(bars, a, b, unit)
    return {"names": names, "pattern": found_in, "notes": notes, "tables": tables, "bars": chart}


def _if_any(link: Link, count: str, row: Row) -> str | None:
    return link(row) if row[count] else None


@project_view()
def pair(request: HttpRequest, project: Project) -> HttpResponse:
    """A candidate's counts, how each score comes about, and its concordance."""
    node, collocate, pattern, role = (
        request.GET.get(name, "").strip() for name in ("node", "collocate", "pattern", "role")
    )
    if not (node and collocate):
        raise Http404
    found = Pair(node, collocate, pattern, role).found_in(
        project,
        named(request, "extraction", project.extractions),
        named(request, "corpus", project.ready_corpora),
        selection(request.GET.getlist("subcorpus")),
    )
    subcorpus = found.query.subcorpus
    if ending := _asked_download(request, "concordance"):
        return download(
            found.lines(MOST_LINES).table(), with_part(f"concordance {node} {collocate}", subcorpus), ending
        )
    # How many pages there are is known only with the lines.
    asked = Paginator(range(10**9), _LINES).get_page(request.GET.get("page"))
    lines = found.lines(_LINES, asked.start_index() - 1, as_examples=True)
    shown = Paginator(range(lines.total), _LINES).get_page(asked.number)
    if shown.number != asked.number:
        lines = found.lines(_LINES, (shown.number - 1) * _LINES, as_examples=True)
    context = {
        "pair": found,
        "pattern": pattern_named(found.pattern),
        "place": found.corpus and found.corpus.place(subcorpus),
        "limit": described(subcorpus),
        "concordance": lines,
        "page": shown,
        "most_lines": MOST_LINES,
    }
    if found.table is not None:
        context |= _scores(found.table, found.at, request.GET.get("measure"))
    if (usual := found.supplements()) is not None and len(usual):
        columns = ["supplement", "f_supplement", "f_modified", "supplements.log_ratio"]
        context["supplements"] = Table("supplements", usual, columns, "The noun's usual adjectives")
    return page(request, "collocations/pair.html", context)


def _figure(value: float) -> str:
    if pd.isna(value):
        return "–"
    digits = ",.2f" if abs(value) >= 1 else ".3g"
    if value.is_integer():
        digits = "z,.0f"
    return format(value, digits).replace("-", "−")


def _scores(table: pd.DataFrame, at: int, opened: str | None) -> dict[str, Any]:
    row, scores = table.iloc[[at]], explain(table, at)
    scores["shown"] = scores["value"].map(_figure)
    expected = Column("expected", "By chance", render=lambda cell: _figure(cell["expected"]))
    columns = ["cells.meaning", "cells.cell", "cells.observed", expected]
    first = scores["measure"].isin([*table.columns, opened])
    return {
        "row": jsonable(row)[0],
        "expected": _figure(Counts(row).expected.item()),
        "scores": jsonable(scores[first]),
        "further_scores": jsonable(scores[~first]),
        "cells": Table("cells", contingency(table, at), columns, "The contingency table"),
    }
