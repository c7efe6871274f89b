"""The pages of an evaluation: the answer, what lies behind it, and what goes further."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from collocations.access import View, project_view
from collocations.models import Project
from collolab.core.association.measures import MEASURES, label
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress
from collolab.core.metrics.definitions import DECIDING, DESCRIBED
from collolab.core.metrics.disagreement import groups
from collolab.core.study import dashboard, experiments
from collolab.core.study.sections import Listing, Section, sections_from, to_json
from collolab.core.study.thresholds import threshold_sections
from collolab.core.study.top_lists import find_node, marked_lists, missed, node_metrics, top_lists
from collolab.jobs.running import Pending, briefly
from collolab.web.pages import page
from collolab.web.tables import Row, Table
from evaluation.analysis import Analysis
from evaluation.follow_up import build_follow_up, offer
from evaluation.options import read_options

Context = dict[str, Any]
_ROWS_OF_A_PAGE = 50


def evaluation_page(name: str, title: str, needs_all: bool = True) -> Callable[..., View]:
    """Make a page of a function from an analysis to a context. While a table is being made, the page shows its job."""

    def decorate(content: Callable[[HttpRequest, Analysis], Context | HttpResponse]) -> View:
        @project_view()
        @wraps(content)
        def view(request: HttpRequest, project: Project) -> HttpResponse:
            selection = Analysis(project, read_options(request.GET))
            context = frame(selection, name) | _filters(selection) | {"title": title}
            if needs_all and not selection.is_complete:
                return page(request, "evaluation/empty.html", context)
            try:
                found = content(request, selection)
            except Pending as pending:
                return page(request, "evaluation/sections.html", context | {"jobs": [pending.job]})
            except InputError as error:
                template = "model" if name == "model" else "sections"  # its choice of groups may be the remedy
                return page(request, f"evaluation/{template}.html", context | {"problem": str(error)})
            if isinstance(found, HttpResponse):
                return found
            return page(request, f"evaluation/{name}.html", context | found)

        return view

    return decorate


def frame(selection: Analysis, tab: str) -> Context:
    return {
        "selection": selection,
        "tab": tab,
        "is_further": tab not in ("dashboard", "noun", "model", "disagreements", "reports"),
        "uses_metric": tab in ("dashboard", "learning", "preference"),
        "uncut": tab in ("model", "thresholds"),
        "query": selection.query,
        "simulated": selection.simulated,
    }


def address(selection: Analysis, name: str) -> str:
    return f"{reverse(f'evaluation:{name}', args=[selection.project.pk])}?{selection.query}".rstrip("?")


def pair_address(selection: Analysis, row: Row) -> str | None:
    """A candidate's counts and concordance."""
    if not selection.extraction or pd.isna(row.get("f")):
        return None
    pair = {name: row[name] for name in ("node", "collocate", "pattern")} | {"extraction": selection.extraction.pk}
    return f"{reverse('collocations:pair', args=[selection.project.pk])}?{urlencode(pair)}"


def shown(
    sections: list[Section], selection: Analysis | None = None, page_size: int = 15
) -> list[tuple[Section, dict[str, Table]]]:
    """Each section with its tables, for the template. With a selection, phrases link to their pages."""
    return [(one, {sheet.name: _table(sheet, selection, page_size) for sheet in one.sheets}) for one in sections]


def _table(sheet: Listing, selection: Analysis | None, page_size: int) -> Table:
    columns, about = sheet.shown(), sheet.title
    if selection:
        link = partial(pair_address, selection)
        columns = [replace(one, link=link) if one.name == "phrase" else one for one in columns]
        about = selection.named(about)
    options: Context = {"page_size": page_size, "about": about, "for_paper": len(sheet.frame) <= _ROWS_OF_A_PAGE}
    return Table(sheet.name, sheet.frame, columns, sheet.title, empty="None.", **options)


def _filters(selection: Analysis) -> Context:
    project, own = selection.project, selection.extraction.measures if selection.extraction else []
    usable = [name for name, measure in MEASURES.items() if not measure.needs and name != "rrf"]
    rows: Context = {
        "extraction": project.extractions,
        "gold": project.gold_standards,
        "dictionary": project.dictionaries,
    }
    return {
        "choices": {name: list(found.values("pk", "name")) for name, found in rows.items()},
        "metrics": [DESCRIBED[name] for name in DECIDING if selection.gold or not DESCRIBED[name].needs_ratings],
        "measures": [(name, label(name)) for name in dict.fromkeys([*selection.measures, *own, *usable])],
    }


_MOST_CHIPS = 40


@evaluation_page("dashboard", "Which measure is best?")
def answer(request: HttpRequest, analysis: Analysis) -> Context:
    if request.GET.get("download", "").startswith("metrics."):
        return {"metrics": Table("metrics", analysis.table("metrics"), [], analysis.named("metrics"))}
    found: Any = analysis.kept(_answer, "Scoring the measures", linked=analysis.given).iloc[0].to_dict()
    return found | {"sections": shown(sections_from(found["sections"]), analysis)}


def _answer(analysis: Analysis, progress: Progress, linked: dict) -> pd.DataFrame:
    """All that the page shows, as one row. Its links carry the filters in `linked`."""

    def address(node: str) -> str:
        return reverse("evaluation:noun", args=[analysis.project.pk], query=linked | {"node": node})

    results, offered = analysis.results, offer(analysis)
    found = {
        "sections": to_json(dashboard.dashboard(results, address)),
        "is_short": any(conclusion.is_mostly_short for conclusion in results.conclusions.values()),
        "follow_up": offered and offered.text,
    }
    return pd.DataFrame([found])


@require_POST
@project_view()
def follow_up(request: HttpRequest, project: Project) -> HttpResponse:
    survey = build_follow_up(Analysis(project, read_options(request.GET)))
    messages.success(request, "Once this survey has its ratings, build one gold standard from it and the earlier ones.")
    return redirect(survey)


@evaluation_page("model", "What predicts the ratings?", needs_all=False)
def model(request: HttpRequest, analysis: Analysis) -> Context | HttpResponse:
    if not analysis.gold:
        return {}
    if request.GET.get("download") == "model.zip":
        return analysis.files_for_r()
    return {"sections": shown(sections_from(analysis.modelled("sections")), analysis, page_size=50)}


@evaluation_page("noun", "The lists behind the figures")
def noun(request: HttpRequest, analysis: Analysis) -> Context:
    results = analysis.results
    node, nodes = find_node(results, request.GET.get("node", "").strip()), results.comparison.nodes
    table = top_lists(results, node)
    lists = marked_lists(results, table)
    for cell in (cell for found in lists for row in found["rows"] for cell in row):
        cell["url"] = pair_address(analysis, cell)
    context = {
        "node": node,
        "lists": lists,
        "sections": shown(node_metrics(results, node) + missed(results, node, table), analysis),
        "is_planned": results.outcomes[0].is_planned,
        "download": Table("top-lists", table, [], analysis.named(f"top lists {node}")),
    }
    if len(nodes) > _MOST_CHIPS:
        return context | {"ask_node": True}
    return context | {"chips": nodes, "keep": {"node": node}}


@evaluation_page("disagreements", "Where the sources disagree", needs_all=False)
def disagreements(request: HttpRequest, analysis: Analysis) -> Context:
    if not analysis.is_complete and not (analysis.gold and analysis.dictionary):
        return {}
    found = groups(analysis.opinions())
    chosen = next((group for group in found if group.name == request.GET.get("group")), found[0])
    sections = shown([experiments.disagreement_section(chosen)], analysis, page_size=50)
    return {"groups": found, "sections": sections, "keep": {"group": chosen.name}}


@evaluation_page("tuning", "Can RRsum's weights be bettered?")
def tuning(request: HttpRequest, analysis: Analysis) -> Context:
    results, jobs = analysis.results, []
    experiments.check_tuning(results)
    wanted = ["grid", "draws-candidates"]
    if "documents" in request.GET and results.study.open_index:
        wanted.append("draws-documents")
    # The page shows the tables that are there, and the jobs that are at work on the others.
    tables: dict[str, pd.DataFrame] = {}
    for name in wanted:
        try:
            with briefly():
                tables[name] = analysis.table(name)
        except Pending as pending:
            jobs.append(pending.job)
    sections = shown(experiments.tuning_sections(results, tables), analysis, page_size=6)
    return {"sections": sections, "jobs": jobs, "one_reference": True}


@evaluation_page("learning", "Can a learned combination do better?")
def learning(request: HttpRequest, analysis: Analysis) -> Context:
    analysis = analysis.learning()
    results, offered = analysis.results, offer(analysis)
    return {
        "teacher": results.options.learn,
        "references": results.references,
        "sections": shown([dashboard.answers(results), experiments.learning_section(results)], analysis, page_size=25),
        "download": Table("learned", results.candidates, [], analysis.named("learned")),
        "follow_up": offered and offered.text,
        "query": analysis.query,
    }


@evaluation_page("thresholds", "Can a threshold tell collocations from the rest?")
def thresholds(request: HttpRequest, analysis: Analysis) -> Context:
    table = analysis.table("thresholds")
    return {
        "sections": shown(threshold_sections(analysis.results, table), analysis, page_size=50),
        "download": Table("thresholds", table, [], analysis.named("thresholds")),
        "lacks_modifiability": not table["measure"].isin(["modifiability", "mod_df_score"]).any(),
    }


@evaluation_page("preference", "Which nodes have unusual collocates?")
def preference(request: HttpRequest, analysis: Analysis) -> Context:
    section = experiments.preference_section(analysis.results, analysis.table("preferences"))
    return {"sections": shown([section], analysis, page_size=30), "one_reference": True}
