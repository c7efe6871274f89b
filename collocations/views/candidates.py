"""Step 2: find candidates in a corpus or upload their counts, and read them node by node."""

from typing import Any

import pandas as pd
from django.contrib import messages
from django.db.models import ProtectedError, RestrictedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from collocations import services
from collocations.access import project_view
from collocations.forms import CountsForm, ExtractionForm
from collocations.models import Extraction, Project, Role
from collocations.uploads import Upload
from collocations.views.links import collocate_column, named, pair_link, place, ready_corpora, score_column
from collolab.core.association.layouts import MissingCounts
from collolab.core.association.measures import label
from collolab.core.association.options import QUESTIONS
from collolab.core.association.scoring import leading_measure
from collolab.core.corpus.search.query import NODE_ROLE, Query
from collolab.core.corpus.search.subcorpus import as_choices, with_part
from collolab.core.linguistics.keys import word_keys
from collolab.core.linguistics.patterns import pattern_named
from collolab.web.forms import bound, input_errors, uploaded
from collolab.web.pages import confirm, download, page
from collolab.web.tables import Table

# Other nodes are reached through the search box.
_NODES_SHOWN = 30
# With more columns of scores than this, two tables do not fit side by side.
_NARROW = 5
# A longer list is downloaded a block at a time.
_HELD_ROWS = 1_000_000


@project_view()
def newest(request: HttpRequest, project: Project) -> HttpResponse:
    """Coming from another tab, the newest list of that tab's corpus and subcorpus, or else the form for one."""
    lists = list(project.extractions.only("project", "corpus", "query"))
    corpus, part = named(request, "corpus", project.corpora.all()), request.GET.getlist("subcorpus")
    fitting = [one for one in lists if not corpus or one.corpus_id in (corpus.pk, None)]
    if corpus:
        exact = [one for one in fitting if set(as_choices(one.subcorpus)) == set(part)]
        fitting = exact if exact or part else fitting
    if project.can_edit and not fitting:
        return redirect(reverse("collocations:extract", args=[project.pk], query=request.GET))
    if lists:
        return redirect((fitting or lists)[0])
    return page(request, "collocations/no_corpus.html", {"title": "Candidates"})


@project_view(read=Role.EDITOR)
def extract(request: HttpRequest, project: Project) -> HttpResponse:
    corpus, corpora = ready_corpora(request, project)
    if not corpus:
        return page(request, "collocations/no_corpus.html", {"title": "Find candidates"})
    like = named(request, "like", project.extractions.defer("directory"))
    form = bound(ExtractionForm, request, corpus=corpus, like=like)
    form.initial.setdefault("subcorpus", request.GET.getlist("subcorpus"))
    if like and "respell" in request.GET:
        form.initial["nodes"] = ", ".join(like.respellings.get(word, word) for word in like.query["nodes"])
    if form.is_valid():
        with input_errors(form):
            name = form.cleaned_data["name"]
            return redirect(services.start_extraction(corpus, form.query(), form.chosen_measures(), name))
    return page(request, "collocations/extract.html", {"form": form, "corpus": corpus, "corpora": corpora})


@project_view(read=Role.EDITOR)
def upload_counts(request: HttpRequest, project: Project) -> HttpResponse:
    form, upload, questions = bound(CountsForm, request), None, []
    is_valid = form.is_valid()
    values = form.cleaned_data if form.is_bound else {}
    if values.get("token"):
        upload = Upload(project, values["token"], values.get("file_name") or "The upload")
        questions = [name for name in QUESTIONS if name in request.POST]
    if is_valid:
        with input_errors(form, None if upload else "file"):
            upload = upload or Upload.keep(project, uploaded(values["file"]))
            try:
                return redirect(upload.start(form.given(), form.chosen_measures()))
            except MissingCounts as missing:
                questions = questions or missing.names
    for name in questions:
        form.fields[name].required = True
    context = {"form": form, "upload": upload, "questions": [form[name] for name in questions]}
    return page(request, "collocations/counts.html", context)


@project_view(read=Role.EDITOR)
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    extraction = get_object_or_404(project.extractions, pk=pk)
    if request.method != "POST":
        consequence = "This removes the list and its evaluations. The corpus, the surveys and all ratings stay."
        return confirm(request, f"Delete {extraction}?", consequence, "Delete the list", extraction.get_absolute_url())
    try:
        extraction.delete()
    except (ProtectedError, RestrictedError):
        messages.error(request, "This list cannot be deleted, since a survey or a result rests on it.")
        return redirect(extraction)
    messages.success(request, f"{extraction} was deleted.")
    return redirect("collocations:candidates", project.pk)


@project_view()
def extraction(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    shown = get_object_or_404(project.extractions.select_related("corpus"), pk=pk)
    name, _, extension = request.GET.get("download", "").rpartition(".")
    if name == "candidates":
        if shown.size <= _HELD_ROWS:
            return download(shown.table, f"candidates {shown}", extension)
        parts = shown.parts()
        return download(next(parts), f"candidates {shown}", extension, more=parts)
    nodes = _first_nodes(shown)
    typed = request.GET.get("node", "").strip() or next(iter(nodes), "")
    node = shown.node_for(typed)
    scores = [name for name in shown.measures if name != "freq"]
    context = {
        "extraction": shown,
        "query": Query(**shown.query) if shown.query else None,
        "place": shown.example_corpus and place(shown.example_corpus, as_choices(shown.subcorpus)),
        "others": project.extractions.exclude(pk=pk).only("project", "name", "query", "size", "created"),
        "nodes": nodes.items(),
        "more_nodes": max(len(shown.asked), shown.node_count) > len(nodes),
        "node": node or typed,
        "is_no_node": typed and not node,
        "lists": _lists(shown, shown.rows([node]), scores),
        "side_by_side": len(scores) <= _NARROW,
        "order": shown.measures and label(leading_measure(shown.measures)),
    }
    return page(request, "collocations/extraction.html", context)


def _first_nodes(extraction: Extraction) -> dict[str, int]:
    """The nodes in the order typed, or else the richest, with their numbers of candidates."""
    sizes, nodes = extraction.directory.set_index("key")["candidates"], extraction.nodes[:_NODES_SHOWN]
    return dict(zip(nodes, sizes.reindex(word_keys(nodes), fill_value=0).tolist(), strict=True))


def _lists(extraction: Extraction, rows: pd.DataFrame, scores: list[str]) -> list[dict[str, Any]]:
    link = pair_link(extraction.project_id, extraction=extraction.pk)
    lists, patterns = [], extraction.patterns
    if NODE_ROLE in rows or rows.empty:
        # A verb has no list of adjectives, so empty lists would only be in the way.
        patterns = [pattern for pattern in patterns if rows["pattern"].eq(pattern).any()]
    for number, name in enumerate(patterns, 1):
        pattern, listed = pattern_named(name), rows[rows["pattern"] == name]
        columns = [collocate_column(pattern, link), "f", "f_collocate", *(score_column(one, link) for one in scores)]
        about = with_part(f"{rows['node'].iloc[0]} {pattern.label}", extraction.subcorpus)
        empty = "No candidates in this pattern."
        table = Table(
            f"list{number}", listed, columns, pattern.label, page_size=20, empty=empty, about=about, for_paper=True
        )
        lists.append({"table": table, "size": len(listed), "f_node": listed["f_node"].max()})
    return lists
