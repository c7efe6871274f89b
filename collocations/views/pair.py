"""A candidate's page: its counts, how each score comes about, and its concordance."""

from typing import Any

import pandas as pd
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from collocations.access import project_view
from collocations.forms import selection
from collocations.models import Project
from collocations.pairs import MOST_LINES, Pair, find_pair
from collocations.views.links import named, place
from collolab.core.association.contingency import Counts
from collolab.core.association.explanation import contingency, explain
from collolab.core.base.export import jsonable
from collolab.core.corpus.search.subcorpus import as_choices, described, with_part
from collolab.core.linguistics.patterns import pattern_named
from collolab.web.pages import download, page
from collolab.web.tables import Column, Table

_LINES = 20
_CELL_COLUMNS = ["cells.meaning", "cells.cell", "cells.observed"]
_SUPPLEMENT_COLUMNS = ["supplement", "f_supplement", "f_modified", "supplements.log_ratio"]


@project_view()
def pair(request: HttpRequest, project: Project) -> HttpResponse:
    node, collocate, pattern = (request.GET.get(name, "").strip() for name in ("node", "collocate", "pattern"))
    if not (node and collocate):
        raise Http404
    extraction = named(request, "extraction", project.extractions.select_related("corpus"))
    corpus = named(request, "corpus", project.corpora.filter(ready=True))
    subcorpus, role = selection(request.GET.getlist("subcorpus")), request.GET.get("role", "")
    found = find_pair(project, node, collocate, pattern, extraction, corpus, subcorpus, role)
    name, _, extension = request.GET.get("download", "").rpartition(".")
    if name == "concordance":
        return download(
            found.lines(MOST_LINES).table(),
            with_part(f"concordance {node} {collocate}", found.query.subcorpus),
            extension,
        )
    context = {
        "pair": found,
        "pattern": pattern_named(found.pattern),
        "limit": described(found.query.subcorpus),
        "place": found.corpus and place(found.corpus, as_choices(found.query.subcorpus)),
    }
    context |= _concordance(found, request.GET.get("page", "")) | _scores(found.table, found.at, request)
    if (usual := found.supplements()) is not None and len(usual):
        context["supplements"] = Table("supplements", usual, _SUPPLEMENT_COLUMNS, "The noun's usual adjectives")
    return page(request, "collocations/pair.html", context)


def _concordance(pair: Pair, page_number: str) -> dict[str, Any]:
    number = max(int(page_number), 1) if page_number.isdecimal() and len(page_number) < 10 else 1
    lines = pair.lines(_LINES, (number - 1) * _LINES, as_examples=True)
    shown = Paginator(range(lines.total), _LINES).get_page(number)
    if shown.number != number:
        lines = pair.lines(_LINES, (shown.number - 1) * _LINES, as_examples=True)
    return {"concordance": lines, "page": shown, "most_lines": MOST_LINES}


def _figure(value: float) -> str:
    if pd.isna(value):
        return "–"
    digits = ",.2f" if abs(value) >= 1 else ".3g"
    if value.is_integer():
        digits = "z,.0f"
    return format(value, digits).replace("-", "−")


def _scores(table: pd.DataFrame | None, at: int, request: HttpRequest) -> dict[str, Any]:
    if table is None:
        return {}
    row, scores, opened = table.iloc[[at]], explain(table, at), request.GET.get("measure")
    scores["shown"] = scores["value"].map(_figure)
    expected = Column("expected", "By chance", render=lambda cell: _figure(cell["expected"]))
    first = scores["measure"].isin([*table.columns, opened])
    return {
        "row": jsonable(row)[0],
        "expected": _figure(Counts(row).expected.item()),
        "list_size": len(table),
        "scores": jsonable(scores[first]),
        "further_scores": jsonable(scores[~first]),
        "opened": opened,
        "cells": Table("cells", contingency(table, at), [*_CELL_COLUMNS, expected], "The contingency table"),
    }
