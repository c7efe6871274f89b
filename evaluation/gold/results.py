"""The pages that show a gold standard, one for each tab."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from collocations.access import View, project_view
from collocations.models import Project
from collolab.core.base.export import jsonable
from collolab.core.base.wording import sentence
from collolab.core.charts.gold import deviation_against_mean, settling_curve
from collolab.core.judgements.gold.labels import LABEL, label_columns, means_by_label
from collolab.core.judgements.gold.reliability import by_background, groupings
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.standard import camp_sizes
from collolab.core.judgements.gold.table import VERDICTS
from collolab.core.metrics.references import rated_items
from collolab.web.pages import page
from collolab.web.tables import Column, Table
from evaluation.gold.forms import GoldSettingsForm, ItemFilter
from evaluation.gold.listings import listing
from evaluation.gold.services import later_versions
from evaluation.models import GoldStandard

Context = dict[str, Any]
TABS: dict[str, str] = {}


def gold_of(project: Project, pk: int) -> GoldStandard:
    return get_object_or_404(project.gold_standards.defer("rows"), pk=pk)


def tab(label: str) -> Callable[[Callable[[HttpRequest, GoldStandard], Context]], View]:
    """Make a page of a function that gives its context. The function's name is that of its template and URL."""

    def register(context_of: Callable[[HttpRequest, GoldStandard], Context]) -> View:
        name = context_of.__name__
        TABS[f"evaluation:gold_{name}"] = label

        @project_view()
        @wraps(context_of)
        def view(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
            gold = gold_of(project, pk)
            shared = {"gold": gold, "simulated": gold.simulated, "tabs": TABS, "tab": label}
            shared["newer"] = later_versions(gold).first()
            shared["in_use"] = project.gold_standards.defer("rows").first()
            return page(request, f"evaluation/gold/{name}.html", shared | context_of(request, gold))

        return view

    return register


def headline(gold: GoldStandard) -> Context:
    """The figures of templates/evaluation/gold/headline.html."""
    items, raters = gold.items, gold.table("raters")
    verdicts, excluded, camps = items["verdict"].value_counts(), raters["excluded"], camp_sizes(raters)
    return {
        "camps": camps and sentence("gold.txt", "camps", camps),
        "by_judges": (items["verdict"].ne("undecided") & items["low"].le(0) & items["high"].ge(0)).any(),
        "verdicts": {verdict: verdicts.get(verdict, 0) for verdict in VERDICTS},
        "accepted": rated_items(gold.items, gold.scale)["hit"].sum(),
        "retained": (~excluded).sum(),
        "excluded": excluded.sum(),
        "agreement": jsonable(gold.table("agreement"))[-1],
    }


@tab("Items")
def items(request: HttpRequest, gold: GoldStandard) -> Context:
    controls, chosen = gold.table("controls"), ItemFilter(gold.items, request.GET)
    shown = chosen.apply(gold.items.join(gold.table("spread").drop(columns="item")))
    shown = shown.sort_values("score", ascending=False, kind="stable")
    lists: list[Any] = [Column(name, name.removeprefix(LABEL).capitalize()) for name in label_columns(shown)]
    if "pattern" in shown and shown["pattern"].nunique() > 1:
        lists.insert(0, "pattern")
    table = listing(gold, "gold", shown, *lists, is_linked=gold.project.extractions.exists())
    table.about = f"gold standard {gold}"
    return headline(gold) | {
        "filter": chosen,
        "labels": listing(gold, "labels", means_by_label(gold.items)),
        "too_few": 0 < gold.items["ratings"].max() < 3,
        "items": table,
        "controls": listing(gold, "controls", controls),
        "faulty": controls.loc[controls["faulty"], "item"].tolist(),
        "arch": shown["sd"].notna().any() and deviation_against_mean(shown, controls, gold.scale),
    }


@tab("Raters")
def raters(request: HttpRequest, gold: GoldStandard) -> Context:
    table = gold.table("raters").sort_values(["excluded", "overridden"], ascending=False, kind="stable")
    # Without the columns that these ratings cannot fill.
    filled = table.filter(["camp", "anchors", "distractors", "seconds"]).dropna(axis="columns", how="all")
    further = [f"gold.{name}" for name in filled]
    if table["missed_checks"].any():
        further.append("gold.missed_checks")
    further.append("gold.longest_run")
    if gold.project.can_edit:
        further.append("raters.override")
    changes = listing(gold, "exclusions")
    before, after = jsonable(gold.table("agreement"))
    return {
        "raters": listing(gold, "raters", table, *further),
        "has_controls": table["controls"].any(),
        "excluded": table["excluded"].sum(),
        "changes": changes,
        "changed": changes.frame["changed"].sum(),
        "before": before,
        "after": after,
    }


@tab("Agreement")
def agreement(request: HttpRequest, gold: GoldStandard) -> Context:
    overall, lists = listing(gold, "agreement"), gold.table("lists")
    is_odd = lists["alpha"].isna() | (lists.get("reading") == "skewed")
    notes = ["lists.note"] if is_odd.any() else []
    lists = lists.assign(note=lists["note"].where(is_odd, ""))
    return {"after": jsonable(overall.frame)[-1], "overall": overall, "lists": listing(gold, "lists", lists, *notes)}


@tab("Enough raters?")
def stability(request: HttpRequest, gold: GoldStandard) -> Context:
    settling, needed = listing(gold, "settling"), listing(gold, "needed")
    curves = ["decided", "distance"] if len(settling.frame) > 1 else []
    return {
        "undecided": gold.items["verdict"].eq("undecided").sum(),
        "half": next(iter(jsonable(needed.frame.query("share >= 0.5"))), None),
        "needed": needed,
        "settling": settling,
        "curves": {name: settling_curve(settling.frame, name) for name in curves},
    }


@tab("Groups")
def groups(request: HttpRequest, gold: GoldStandard) -> Context:
    ways = groupings(gold.table("raters"))
    # A question that everyone answered alike, such as the native language, comes last.
    questions = sorted(ways, key=lambda name: ways[name].nunique() < 2)
    if not questions:
        return {}
    question = request.GET["question"] if request.GET.get("question") in questions else questions[0]
    summary, scores = by_background(gold.computed, question)
    each = [Column(f"score: {answer}", answer) for answer in summary["answer"]]
    return {
        "questions": {name: name.replace("_", " ") for name in questions},
        "question": question,
        "summary": listing(gold, "groups", summary),
        "scores": listing(gold, "group-scores", scores, *each),
    }


@tab("Method")
def method(request: HttpRequest, gold: GoldStandard) -> Context:
    scores = gold.table("alternatives").sort_values(gold.method, ascending=False)
    each = [Column(name, way.label) for name, way in METHODS.items()]
    return {
        "score": sentence("gold.txt", "score", gold.method, str),
        "form": GoldSettingsForm(initial=vars(gold)),
        "alternatives": listing(gold, "alternatives", scores, *each),
        # Only a download needs them, and they are many.
        "ratings": "download" in request.GET and Table("ratings", gold.ratings(), [], "Ratings"),
    }
