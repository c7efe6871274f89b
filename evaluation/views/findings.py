"""The pages of an evaluation: the answer, what lies behind it, and what goes further."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import pandas as pd
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collocations.access import View, project_view
from collocations.models import Project
from collocations.pairs import pair_link
from collolab.core.association.measures import MEASURES, label
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress
from collolab.core.metrics.definitions import DECIDING, DESCRIBED
from collolab.core.metrics.disagreement import groups
from collolab.core.metrics.tuning import Tuning, tune
from collolab.core.study import dashboard, experiments, top_lists
from collolab.core.study.sections import Section, sections_from, to_json
from collolab.core.study.tables import TABLES
from collolab.core.study.thresholds import threshold_sections
from collolab.jobs import running
from collolab.web.pages import page
from collolab.web.tables import Row, Table
from evaluation.analysis import Analysis
from evaluation.follow_up import build_follow_up, offer
from evaluation.options import chosen_analysis

Context = dict[str, Any]
_MOST_CHIPS, _ROWS_OF_A_PAGE = 40, 50
_FURTHER = ("tuning", "learning", "thresholds", "preference")


def evaluation_page(title: str, template: str = "", needs_all: bool = True) -> Callable[..., View]:
    """Make a page of a function from an analysis to a context. While a table is being made, the page shows its job."""

    def decorate(content: Callable[[HttpRequest, Analysis], Context | HttpResponse]) -> View:
        @project_view()
        @wraps(content)
        def view(request: HttpRequest, project: Project) -> HttpResponse:
            analysis, tab = chosen_analysis(project, request.GET), content.__name__
            context = _filters(analysis) | {"title": title, "tab": tab, "is_further": tab in _FURTHER}
            if needs_all and not analysis.is_complete:
                return page(request, "evaluation/empty.html", context)
            try:
                found = content(request, analysis)
            except running.Pending as pending:
                return page(request, "evaluation/frame.html", context | {"jobs": [pending.job]})
            except InputError as error:
                shown = "model" if tab == "model" else "frame"  # its choice of groups may be the remedy
                return page(request, f"evaluation/{shown}.html", context | {"problem": error})
            if isinstance(found, HttpResponse):
                return found
            return page(request, f"evaluation/{template or tab}.html", context | found)

        return view

    return decorate


def _filters(analysis: Analysis) -> Context:
    project, compared = analysis.project, analysis.measures
    own = analysis.extraction.measures if analysis.extraction else []
    usable = [name for name, measure in MEASURES.items() if not measure.needs and name != "rrf"]
    return {
        "analysis": analysis,
        "query": analysis.given,
        "simulated": analysis.simulated,
        "metrics": [DESCRIBED[name] for name in DECIDING if analysis.gold or not DESCRIBED[name].needs_ratings],
        "measures": [(name, label(name), name in compared) for name in dict.fromkeys([*compared, *own, *usable])],
        "inputs": [
            ("extraction", "Candidates", project.extractions.all(), analysis.extraction),
            ("gold", "Gold standard", project.gold_standards.all(), analysis.gold),
            ("dictionary", "Dictionary", project.dictionaries.all(), analysis.dictionary),
        ],
    }


def _candidate_link(analysis: Analysis) -> Callable[[Row], str | None]:
    """A phrase that is no candidate has no counts to show."""
    link = pair_link(analysis.project, extraction=analysis.pinned["extraction"])
    return lambda row: None if pd.isna(row.get("f")) else link(row)


def with_tables(sections: list[Section], analysis: Analysis | None = None, page_size: int = 15) -> Context:
    """Each section with its tables, for the template. Given the analysis, phrases link to their pages."""
    link = _candidate_link(analysis) if analysis else None
    shown = []
    for section in sections:
        tables = {}
        for sheet in section.sheets:
            tables[sheet.name] = Table(
                sheet.name,
                sheet.frame,
                [replace(one, link=link) if one.name == "phrase" else one for one in sheet.shown()],
                sheet.title,
                page_size=page_size,
                empty="None.",
                about=analysis.named(sheet.title) if analysis else "",
                for_paper=len(sheet.frame) <= _ROWS_OF_A_PAGE,
            )
        shown.append((section, tables))
    return {"sections": shown}


def _download(analysis: Analysis, name: str, frame: pd.DataFrame, about: str = "") -> Context:
    return {"download": Table(name, frame, [], analysis.named(about or name))}


@evaluation_page("Which measure is best?", "dashboard")
def answer(request: HttpRequest, analysis: Analysis) -> Context:
    if request.GET.get("download", "").startswith("metrics."):
        return _download(analysis, "metrics", analysis.table("metrics"))
    found = analysis.kept_parts(_answer, "Scoring the measures", linked=analysis.given)
    return found | with_tables(sections_from(found["sections"]), analysis)


def _answer(analysis: Analysis, progress: Progress, linked: dict) -> Context:
    """All that the page shows. Its links carry the filters in `linked`."""
    results, offered = analysis.results, offer(analysis)
    sections = dashboard.dashboard(results, lambda node: analysis.project.url("evaluation:noun", **linked, node=node))
    return {
        "sections": to_json(sections),
        "is_short": any(conclusion.is_mostly_short for conclusion in results.conclusions.values()),
        "follow_up": offered and offered.text,
    }


@require_POST
@project_view()
def follow_up(request: HttpRequest, project: Project) -> HttpResponse:
    survey = build_follow_up(chosen_analysis(project, request.GET))
    messages.success(request, "Once this survey has its ratings, build one gold standard from it and the earlier ones.")
    return redirect(survey)


@evaluation_page("What predicts the ratings?", needs_all=False)
def model(request: HttpRequest, analysis: Analysis) -> Context | HttpResponse:
    if not analysis.gold:
        return {}
    if request.GET.get("download") == "model.zip":
        return analysis.files_for_r()
    return with_tables(sections_from(analysis.modelled("sections")), analysis, page_size=50)


@evaluation_page("The lists behind the figures")
def noun(request: HttpRequest, analysis: Analysis) -> Context:
    results, link = analysis.results, _candidate_link(analysis)
    node, nodes = top_lists.find_node(results, request.GET.get("node", "").strip()), results.comparison.nodes
    table = top_lists.top_lists(results, node)
    lists = top_lists.marked_lists(results, table)
    for cell in (cell for found in lists for row in found["rows"] for cell in row):
        cell["url"] = link(cell)
    return {
        "node": node,
        "chips": len(nodes) <= _MOST_CHIPS and nodes,
        "lists": lists,
        "is_planned": results.outcomes[0].is_planned,
        **with_tables(top_lists.node_metrics(results, node) + top_lists.missed(results, node, table), analysis),
        **_download(analysis, "top-lists", table, f"top lists {node}"),
    }


@evaluation_page("Where the sources disagree", needs_all=False)
def disagreements(request: HttpRequest, analysis: Analysis) -> Context:
    if not analysis.is_complete and not (analysis.gold and analysis.dictionary):
        return {}
    found = groups(analysis.opinions())
    chosen = next((group for group in found if group.name == request.GET.get("group")), found[0])
    sections = with_tables([experiments.disagreement_section(chosen)], analysis, page_size=50)
    return sections | {"groups": found, "group": chosen.name}


@evaluation_page("Can RRsum's weights be bettered?")
def tuning(request: HttpRequest, analysis: Analysis) -> Context:
    # First, since it raises what stands in the way before any slow table is made for nothing.
    found = Tuning(**analysis.kept_parts(_tuned, "Tuning the weights", TABLES["grid"].ignores))
    wanted = ["grid", "draws-candidates"]
    if "documents" in request.GET and analysis.study.open_index:
        wanted.append("draws-documents")
    # The page shows the tables that are there, and the jobs that are at work on the others.
    tables, jobs = {}, []
    for name in wanted:
        try:
            with running.reporting(None, share_of_wait=0.05):
                tables[name] = analysis.table(name)
        except running.Pending as pending:
            jobs.append(pending.job)
    sections = experiments.tuning_sections(analysis.results, tables, found)
    return with_tables(sections, analysis, page_size=6) | {"jobs": jobs}


def _tuned(analysis: Analysis, progress: Progress) -> Context:
    return vars(tune(analysis.results.outcomes[0], seed=analysis.options.seed))


@evaluation_page("Can a learned combination do better?")
def learning(request: HttpRequest, analysis: Analysis) -> Context:
    analysis = analysis.learning()
    results, offered = analysis.results, offer(analysis)
    return {
        "learned": analysis.given,
        "references": results.references,
        "follow_up": offered and offered.text,
        **with_tables([dashboard.answers(results), experiments.learning_section(results)], analysis, page_size=25),
        **_download(analysis, "learned", results.candidates),
    }


@evaluation_page("Can a threshold tell collocations from the rest?")
def thresholds(request: HttpRequest, analysis: Analysis) -> Context:
    table = analysis.table("thresholds")
    return {
        "has_modifiability": table["measure"].isin(["modifiability", "mod_df_score"]).any(),
        **with_tables(threshold_sections(analysis.results, table), analysis, page_size=50),
        **_download(analysis, "thresholds", table),
    }


@evaluation_page("Which nodes have unusual collocates?", "frame")
def preference(request: HttpRequest, analysis: Analysis) -> Context:
    section = experiments.preference_section(analysis.results, analysis.table("preferences"))
    return with_tables([section], analysis, page_size=30)
