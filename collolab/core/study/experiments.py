"""The sections that go beyond the answer: tuning, preferences, learning and disagreements."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from collolab.core.base.wording import number, percent
from collolab.core.charts import evaluation as charts
from collolab.core.charts.words import preference_chart
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.metrics import stability, tuning
from collolab.core.metrics.conclusion import ENOUGH_RATED
from collolab.core.metrics.disagreement import Group
from collolab.core.study import listings
from collolab.core.study.results import Results
from collolab.core.study.sections import Card, Listing, Plot, Section
from collolab.core.study.study import LEARNED

_WEIGHTS = {
    "held_out": "Tuned, scored on unseen nodes",
    "in_sample": "Tuned, scored on its own nodes (too rosy)",
    "paper": "Published: 1.5 and 1",
    "rsum": "Equal weights (Rsum)",
    "mi": "MI alone",
    "t": "t-score alone",
}
_STABILITY = {
    "candidates": "Part of each list is deleted at random, the rest is ranked again, and tuning starts afresh.",
    "documents": "Documents are deleted at random, the rest are counted again, and tuning starts afresh.",
}


def tuning_sections(
    results: Results, tables: Mapping[str, pd.DataFrame], found: tuning.Tuning | None = None
) -> list[Section]:
    """With whichever of the tables `grid`, `draws-candidates` and `draws-documents` are given. It tunes if it must."""
    outcome = results.outcomes[0]
    share_rated = ["judged"] if outcome.reference.is_gold else []
    found = found or tuning.tune(outcome, seed=results.options.seed)
    axis = listings.axis(outcome, found.metric)
    caption = "The mean over nodes for each balance of the two weights."
    curve = Plot("lambda-curve", caption, charts.lambda_curve(found, axis))
    summary = found.summary.assign(Weights=found.summary["weights"].map(_WEIGHTS), **{axis: found.summary["value"]})
    sheet = Listing("tuning", "", summary, ["Weights", "lambda", axis, "interval.low", *share_rated], digits=3)
    panels = [Card("The balance of MI and t-score", [curve], [sheet])]
    if "grid" in tables:
        caption = f"{axis}. Only the ratio of the weights matters, so equal values lie on rays from the centre."
        nodes = found.nodes.rename(columns={"held_out": "With that λ", "paper": "With 1.5 and 1"})
        sheet = Listing("held-out", "The λ chosen without each node, and its score there", nodes)
        panels.append(Card("Every pair of weights", [Plot("grid", caption, charts.grid_map(tables["grid"]))], [sheet]))
    draws = [_stability(table, share_rated) for name, table in tables.items() if name != "grid"]
    intro = "Weights that move far when some data is left out are not worth trusting."
    return [
        Section("The best weights for RRsum", f"{outcome.reference.label}. {found.sentence}", panels),
        Section("Do the best weights hold up?", intro, draws),
    ]


def _stability(draws: pd.DataFrame, share_rated: list[str]) -> Card:
    deleted, spread = draws["deleted"].iloc[0], stability.spread(draws)
    name, headings = f"stability-{deleted}", {"median": "lambda", "gain": "Gain", "low": "Lowest", "high": "Highest"}
    frame = spread.assign(Deleted=spread["share"].map(percent)).rename(columns=headings)
    sheet = Listing(name, "", frame, ["Deleted", "lambda", "Lowest", "Highest", "Gain", *share_rated])
    plot = Plot(name, f"The best λ in each of {spread['draws'][0]} draws.", charts.stability_chart(draws))
    card = Card(f"With fewer {deleted}", [plot], [sheet], text=[_STABILITY[deleted]])
    if (spread["judged"] < ENOUGH_RATED).any():
        card.notes.append(
            "Deleting lets unrated items into the top lists, so where under 90% is rated, λ partly reflects what was "
            "asked."
        )
    return card


def preference_section(results: Results, table: pd.DataFrame) -> Section:
    outcome = results.outcomes[0]
    axis = f"{listings.axis(outcome, results.metric(outcome))}, mean of the measures"
    known = table.dropna(subset=["kld", "random", "success"])
    both = pd.DataFrame({"excess": known["kld"] - known["random"], "success": known["success"]})
    text = []
    if len(both) > 2 and both.nunique().min() > 1:
        rho = number(both.rank().corr()["excess"]["success"], 2)
        text = [f"Over {len(both):,} lists, KLD beyond chance and the measures' success correlate at {rho} (Spearman)."]
    caption = "Each dot is a node and pattern. Its tail runs back to what a random sample of its size would show."
    caption += " Point at a crowded dot for its name."
    rough = "Without the corpus, the candidates stand in for all of a pattern's fillers, so these figures are rough."
    sheet = Listing("kld", "", table.rename(columns={"success": "Success"}), help={"Success": f"{axis}."})
    labels = [pattern_named(name).label for name in known["pattern"]]
    plot = Plot("kld", caption, preference_chart(known.assign(pattern=labels), axis))
    notes = [] if results.study.facts.whole_patterns else [rough]
    intro = (
        "KLD measures how far a node's collocates depart from those of all nodes. A small sample inflates it, "
        "so read it beside the value of random samples."
    )
    return Section(
        "Do measures do better on nodes with unusual collocates?",
        intro,
        [Card(outcome.reference.label, [plot], [sheet], text=text, notes=notes)],
    )


def learning_section(results: Results) -> Section:
    """The candidates that the learned combination's reference does not accept or has not rated, the likeliest first."""
    comparison, outcome = results.comparison, results.by_reference[results.options.learn]
    known, which = outcome.hit, "the dictionary lacks"
    if outcome.reference.is_gold:
        known, which = outcome.judged, "nobody rated"
    order = np.lexsort((comparison.ranking.tie_order, -comparison.table[LEARNED]))
    table = comparison.table.iloc[order[~known[order]]][["phrase", "node", "pattern", "collocate", "f", LEARNED]]
    sheet = Listing("suggestions", "", table, list(table.columns.drop("collocate")))
    return Section("What to look at next", "", [Card(f"The likeliest collocations that {which}", sheets=[sheet])])


def disagreement_section(group: Group) -> Section:
    filled = group.rows.replace("", None).dropna(axis="columns", how="all")
    shown = [name for name in ("node", "pattern", "score", "verdict", "f", "rank") if name in filled]
    sheet = Listing(group.name, "", group.rows, ["phrase", *shown])
    return Section(group.title, group.explanation, [Card("", sheets=[sheet])])
