"""A questionnaire's plan: what it will take and detect, building it, and fixing it for a preregistration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

import pandas as pd
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.utils import timezone

import collolab
from collocations.models import Extraction
from collolab.core.association import language_model
from collolab.core.association.measures import label, lookup
from collolab.core.association.scoring import default_measures
from collolab.core.base.errors import InputError
from collolab.core.base.wording import paragraphs, sentence
from collolab.core.base.work import Progress
from collolab.core.judgements.design.allocation import Allocation, allocate
from collolab.core.judgements.design.more_nodes import Widened, nodes_to_try, with_more_nodes
from collolab.core.judgements.design.plans import StudyPlan
from collolab.core.judgements.gold.labels import LABEL, conditions, label_columns
from collolab.core.judgements.options import GOALS, PREDICTORS, Design, GoldOptions
from collolab.core.judgements.panel import ITEM_COLUMNS, PAIR
from collolab.jobs import running
from collolab.web.pages import attachment
from survey import services
from survey.design import SurveyDesign
from survey.models import ItemRole, Survey
from survey.ratings import items_frame

# The analysis that every plan promises is the default one.
_ANALYSIS = {"method": GoldOptions.method, "screen": True}
_ANALYSIS |= dict.fromkeys(
    ["overrides", "other_sources", "metric", "strict", "pooled", "rated_only", "pattern", "group"]
)


def compared_measures(extraction: Extraction | None) -> list[str]:
    """The default measures. Only columns of the researcher's own must be read, to tell scores from labels."""
    if extraction and not all(map(lookup, extraction.measures)):
        return default_measures(extraction.table)
    return default_measures(pd.DataFrame(columns=extraction.measures if extraction else [], dtype=float))


def estimate(extraction: Extraction, design: Design | None = None, **options: Any) -> Allocation:
    """What `build_survey` would come to, without drawing any control. The design may be among the `options`."""
    design = design or Design.taken_from(options)
    if design.rates_once and extraction.asked and not design.nodes:
        design = replace(design, nodes=extraction.directory["node"].tolist())
    candidates = _candidates(extraction, design)
    index = extraction.corpus.index() if extraction.corpus else None
    names = options.keys() & {"seed", "items_per_rater", "attention_checks", "ratings_per_item"}
    given = {name: options[name] for name in names}
    return allocate(candidates, design, lang=extraction.project.language, index=index, **given)


def build_survey(extraction: Extraction, design: Design | None = None, **options: Any) -> Survey:
    """A draft with controls. `options` are those of `survey_from_items`.

    Nodes that are added from the corpus make a new table of candidates, together with the present ones.
    """
    design = design or Design.taken_from(options)
    allocation = estimate(extraction, design, **options)
    if not set(allocation.nodes) <= set(extraction.directory["node"]):
        extraction = _widened(extraction, design, allocation.nodes)
    # The raters beyond what this takes give some items one more.
    options["ratings_per_item"] = int(allocation.items["ratings"].min())
    design = replace(
        SurveyDesign(**vars(design)),
        measures=allocation.measures,
        forecast=str(allocation.forecast),
        unfit=allocation.unfit,
        unpaid=allocation.unpaid,
        nodes_taken=len(allocation.nodes),
    )
    if design.rates_once:
        options["adaptive"] = False  # it would spend ratings on doubtful items, which tells nothing of the measures
        design = replace(design, ratings=allocation.ratings, raters=allocation.raters, added=len(allocation.added))
    items = allocation.items.filter([*ITEM_COLUMNS, "node_role"])
    options["distractors"] = allocation.counts["distractor"]
    return services.survey_from_items(extraction.project, items, extraction=extraction, design=design, **options)


def start_building(extraction: Extraction, **options: Any) -> Survey:
    """`options` hold the design too. A request gets Pending if this takes long."""
    project, title = extraction.project, "Building the questionnaire"
    # The model is loaded only by a worker, since it would stay in the server's memory.
    if language_model.is_usable():
        estimate(extraction, **options)  # a design that cannot be built is refused at once
        raise running.Pending(running.start(project, build, title, extraction=extraction, options=options))
    return running.result(project, build, title, extraction=extraction, options=options)


def build(progress: Progress, extraction: Extraction, options: dict[str, Any]) -> Survey:
    progress(0.2, "Drawing distractors and anchors")
    return build_survey(extraction, **options)


def newest_planned(surveys: Sequence[Survey]) -> Survey | None:
    return max((survey for survey in surveys if survey.is_planned), key=lambda survey: survey.pk, default=None)


def plan_of(surveys: Sequence[Survey]) -> StudyPlan | None:
    """All that these surveys asked, look by look. None if none is planned."""
    if not newest_planned(surveys):
        return None
    plan = None
    for survey in sorted(surveys, key=lambda survey: survey.pk):
        items = items_frame(survey).query("role == 'candidate' and node != ''")[PAIR].drop_duplicates()
        design = survey.design or Design(())
        look = StudyPlan(items, design.goal, design.measures, design.depth, max(design.look, 1 + design.new_first))
        if plan is None:
            plan = look
            continue
        new = items.merge(plan.items, "left_anti")
        # A copy of a survey adds raters to its look, and is not another.
        if survey.is_planned and (design.new_first or len(new)):
            plan = look.after(plan)
        else:
            plan = replace(plan, items=pd.concat([plan.items, new], ignore_index=True))
    return plan


def has_more_nodes(extraction: Extraction, used: int) -> bool:
    return bool(extraction.corpus_id and extraction.asked) or extraction.node_count > used


def _candidates(extraction: Extraction, design: Design) -> pd.DataFrame:
    if not design.rates_once or (design.nodes and not design.more_nodes):
        return extraction.rows(design.nodes) if design.nodes else extraction.table
    count = nodes_to_try(design.budget or 0)
    if extraction.corpus and extraction.asked:
        return _counted_further(extraction, extraction.created, count).candidates
    # Of a whole vocabulary, only the richest nodes have lists long enough to differ.
    return extraction.rows([*design.nodes, *extraction.directory["node"].head(max(count, 2_000))])


@lru_cache(maxsize=4)
def _counted_further(extraction: Extraction, created: datetime, count: int) -> Widened:
    """Kept, since the form asks again at every change. `created` tells two rows apart that had one id."""
    assert extraction.corpus
    return with_more_nodes(extraction.table, extraction.corpus.index(), extraction.counting, count)


def _widened(extraction: Extraction, design: Design, planned: list[str]) -> Extraction:
    """Not yet saved."""
    assert extraction.corpus
    found = _counted_further(extraction, extraction.created, nodes_to_try(design.budget or 0))
    added = [node for node in planned if node not in extraction.asked]
    nodes = [*extraction.asked, *added]
    wider = Extraction(
        project=extraction.project,
        corpus=extraction.corpus,
        name=f"{len(nodes):,} nodes in {extraction.corpus.name}"[:200],
        query=extraction.query
        | {"nodes": [*extraction.query["nodes"], *(found.typed.get(node, node) for node in added)]},
        asked=nodes,
        widened=True,
        notes=[f"The nodes of {extraction.name}, and {len(added):,} like them in frequency for a questionnaire."],
    )
    wider.table = found.candidates[found.candidates["node"].isin(nodes)].reset_index(drop=True)
    return wider


def _settings(survey: Survey) -> dict[str, Any]:
    """What can still be changed, in a draft or later."""
    items = survey.items.exclude(role=ItemRole.PRACTICE).values_list("role", "phrase", "example")
    return {
        "items": ["\t".join(item).rstrip() for item in items],
        "question": survey.texts["question"],
        "answers": [f"{rating} {text}".rstrip() for rating, text in survey.points],
        "eligibility": [f"{one['text']} {' / '.join(one['accept'])}" for one in survey.questions if one["accept"]],
        **model_to_dict(survey, ["items_per_rater", "ratings_per_item", "adaptive", "show_examples"]),
    }


def preregister(survey: Survey) -> None:
    """Fix the plan as it stands, in place of any earlier one."""
    cost, items = services.survey_plan(survey), items_frame(survey)
    plan: dict[str, Any] = _settings(survey) | _ANALYSIS | {"raters": cost.raters}
    if survey.design:
        plan |= {"measures": sorted(map(label, survey.design.measures)), "k": survey.design.depth}
        plan["metric"] = "spearman" if survey.design.goal == PREDICTORS else None
    date = f"{timezone.now():%Y-%m-%d}"
    text = paragraphs(
        "preregistration.txt",
        survey=survey,
        plan=plan,
        cost=cost,
        date=date,
        version=collolab.__version__,
        goals=GOALS,
        cite=str,
        roles=items["role"].value_counts(),
        conditions=[str(found.name).removeprefix(LABEL) for found in conditions(items[label_columns(items)])],
    )
    survey.preregistration = {"date": date, "plan": plan, "text": "\n\n".join([*text, "\n".join(plan["items"])])}
    if not Survey.objects.filter(pk=survey.pk, opened=None).update(preregistration=survey.preregistration):
        raise InputError("A survey that has opened can no longer be preregistered.")


def download_preregistration(survey: Survey) -> HttpResponse:
    if not survey.preregistration:
        raise Http404
    return attachment(survey.preregistration["text"], "preregistration.txt", "text/plain; charset=utf-8")


def departures(survey: Survey, done: Mapping[str, Any]) -> str:
    """For the methods. `done` has the sample and the analysis as they came out, by the names that the plan has."""
    plan, done = survey.preregistration["plan"], {**_settings(survey), **done}
    planned, asked = set(plan["items"]), set(done["items"])
    differing = [name for name in plan if name != "items" and (plan[name] or None) != (done[name] or None)]
    changes = {name: (plan[name], done[name]) for name in differing}
    date = survey.preregistration["date"]
    return sentence("plan.txt", "departures", date, changes, len(asked - planned), len(planned - asked))
