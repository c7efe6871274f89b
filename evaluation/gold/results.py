"""The pages that show a gold standard, one for each tab."""

import tomllib
from functools import partial
from importlib.resources import files
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from collocations.access import project_view
from collolab.core.base.export import jsonable
from collolab.core.base.wording import sentence
from collolab.core.charts.ratings import deviation_against_mean, settling_curve
from collolab.core.judgements.gold.labels import LABEL, label_columns, means_by_label
from collolab.core.judgements.gold.reliability import by_background, groupings
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.standard import camp_sizes
from collolab.core.judgements.options import GoldOptions
from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.metrics.references import rated_items
from collolab.web.options import form_field
from collolab.web.pages import page
from collolab.web.tables import Column, Row, Table, column
from evaluation.models import GoldStandard

Context = dict[str, Any]
# The label of each tab. Its template, its address and the function that gives its context have its name.
TABS = {
    "items": "Items",
    "raters": "Raters",
    "agreement": "Agreement",
    "stability": "Enough raters?",
    "groups": "Groups",
    "method": "Method",
}
_LISTINGS = tomllib.loads((files(__package__) / "listings.toml").read_text("utf-8"))
# These draw or link something, as templates/evaluation/gold/cell.html says.
_DRAWN = {"gold.item", "gold.low", "gold.answers", "raters.rater", "raters.excluded", "raters.override", "lists.note"}


class GoldSettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    method = form_field(GoldOptions.options()["method"], required=True)
    screen = form_field(GoldOptions.options()["screen"])


@project_view(rows="gold_standards")
def tab(request: HttpRequest, gold: GoldStandard, name: str = "items") -> HttpResponse:
    context = {"gold": gold, "simulated": gold.simulated, "tabs": TABS.items(), "label": TABS[name]}
    context["in_use"] = gold.project.gold_standards.first()
    return page(request, f"evaluation/gold/{name}.html", context | _CONTEXTS[name](gold, request.GET))


def headline(gold: GoldStandard) -> Context:
    """The figures of templates/evaluation/gold/headline.html."""
    items, raters = gold.items, gold.table("raters")
    return {
        "camps": camp_sizes(raters) and sentence("gold.txt", "camps", camp_sizes(raters)),
        "by_judges": len(items.query("verdict != 'undecided' and low <= 0 <= high")),
        "verdicts": items["verdict"].value_counts().to_dict(),
        "accepted": rated_items(items, gold.scale)["hit"].sum(),
        "retained": (~raters["excluded"]).sum(),
        "excluded": raters["excluded"].sum(),
        "agreement": gold.agreement["after"],
    }


def items(gold: GoldStandard, query: QueryDict) -> Context:
    controls, chosen = gold.table("controls"), forms.Form(query)
    shown = everything = gold.items.join(gold.table("spread").drop(columns="item"))
    # The filter offers each of these in which the items differ.
    for name in ("node", "pattern", "verdict"):
        values = sorted(everything[name].unique(), key=word_key) if name in everything else []
        if len(values) > 1:
            choices = {value: pattern_named(value).label if name == "pattern" else value for value in ["", *values]}
            choices[""] = "All"
            chosen.fields[name] = forms.ChoiceField(choices=choices, required=False)
            if query.get(name) and query[name] in values:
                shown = shown[shown[name] == query[name]]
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


def raters(gold: GoldStandard, query: QueryDict) -> Context:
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
    return {
        "raters": listing(gold, "raters", table, *further),
        "has_controls": table["controls"].any(),
        "excluded": table["excluded"].sum(),
        "changes": changes,
        "changed": changes.frame["changed"].sum(),
    }


def agreement(gold: GoldStandard, query: QueryDict) -> Context:
    lists = gold.table("lists")
    is_odd = lists["alpha"].isna() | (lists.get("reading") == "skewed")
    notes = ["lists.note"] if is_odd.any() else []
    lists["note"] = lists["note"].where(is_odd, "")
    return {
        "after": gold.agreement["after"],
        "overall": listing(gold, "agreement"),
        "lists": listing(gold, "lists", lists, *notes),
    }


def stability(gold: GoldStandard, query: QueryDict) -> Context:
    settling, needed = listing(gold, "settling"), listing(gold, "needed")
    curves = ["decided", "distance"] if len(settling.frame) > 1 else []
    return {
        "undecided": gold.items["verdict"].eq("undecided").sum(),
        "half": next(iter(jsonable(needed.frame.query("share >= 0.5"))), None),
        "needed": needed,
        "settling": settling,
        "curves": {name: settling_curve(settling.frame, name) for name in curves},
    }


def groups(gold: GoldStandard, query: QueryDict) -> Context:
    ways = groupings(gold.table("raters"))
    # A question that everyone answered alike, such as the native language, comes last.
    questions = sorted(ways, key=lambda name: ways[name].nunique() < 2)
    if not questions:
        return {}
    question = query.get("question", "")
    if question not in questions:
        question = questions[0]
    summary, scores = by_background(gold.computed, question)
    each = [Column(f"score: {answer}", answer) for answer in summary["answer"]]
    return {
        "questions": {name: name.replace("_", " ") for name in questions},
        "question": question,
        "summary": listing(gold, "groups", summary),
        "scores": listing(gold, "group-scores", scores, *each),
    }


def method(gold: GoldStandard, query: QueryDict) -> Context:
    scores = gold.table("alternatives").sort_values(gold.method, ascending=False)
    each = [Column(name, way.label) for name, way in METHODS.items()]
    return {
        "score": sentence("gold.txt", "score", gold.method, str),
        "form": GoldSettingsForm(initial=vars(gold)),
        "alternatives": listing(gold, "alternatives", scores, *each),
        # Only a download needs them, and they are many.
        "ratings": "download" in query and Table("ratings", gold.ratings(), [], "Ratings"),
    }


_CONTEXTS = {function.__name__: function for function in (items, raters, agreement, stability, groups, method)}


def listing(gold: GoldStandard, name: str, frame: pd.DataFrame | None = None, *further: Any, **facts: Any) -> Table:
    """The gold standard's table of that name, or `frame`, as listings.toml describes it.

    `facts` are for its drawn cells.
    """
    keys = list(_LISTINGS[name]["columns"])
    if "…" in keys:
        keys[keys.index("…") : keys.index("…") + 1] = further
    facts |= {"gold": gold, "project": gold.project}
    columns = [column(key, render=partial(_cell, key, facts)) if key in _DRAWN else key for key in keys]
    return Table(name, gold.table(name) if frame is None else frame, **_LISTINGS[name] | {"columns": columns})


def _cell(key: str, facts: dict[str, Any], row: Row) -> str:
    drawing: dict[str, Any] = {}
    if key == "gold.low" and pd.notna(row["score"]):
        # On the range of scores, so that one sees whether the interval crosses 0.
        drawing = {name: f"{44 + 40 * row[name]:.1f}" for name in ("low", "score", "high")}
        drawing["ends"] = column(key).text(row)
    if key == "gold.answers":
        counts = {name: count for name, count in row.items() if name.startswith("gave ")}
        drawing = {"counts": counts, "tallest": max(*counts.values(), 1)}
    return render_to_string("evaluation/gold/cell.html", facts | drawing | {"key": key, "row": row})
