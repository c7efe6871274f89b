"""The dashboard's findings: the answers first, then what they rest on."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from collolab.core.charts import evaluation as charts
from collolab.core.metrics.conclusion import metric_words
from collolab.core.metrics.curves import correlations, curves
from collolab.core.metrics.definitions import ADVANTAGE, SPEARMAN
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.significance import known_mean
from collolab.core.metrics.table import averages
from collolab.core.study import listings
from collolab.core.study.listings import axis, scored_nodes
from collolab.core.study.results import Results
from collolab.core.study.sections import Card, Listing, Plot, Section

Link = Callable[[str], str]
_SIGNED = ("gold_score", ADVANTAGE, SPEARMAN)
_MAP_ROWS = 20


def dashboard(results: Results, link: Link | None = None) -> list[Section]:
    """`link` gives the address of a node's page."""
    tables: dict[str, dict[Outcome, Listing]] = defaultdict(dict)
    for outcome in results.scored:
        for kind, listing in listings.of_reference(outcome).items():
            tables[kind][outcome] = listing
    means = tables.pop("means", {})
    ranges = [Card("", sheets=[listing]) for listing in tables.pop("ranges", {}).values()]
    maps, further_maps = _maps(results, link)
    sections = [
        answers(results),
        Section("Node by node", "A measure may suit one node and fail another.", maps),
        _all_metrics(results, means),
        Section("More figures by node", "", further_maps, folded=True),
        Section("What the unrated items could change", "", ranges, folded=True),
        _by_pattern(tables),
        _curves([outcome for outcome in results.scored if "precision" in outcome.metrics]),
    ]
    if len(results.comparison.measures) > 1:
        sections.append(Section("How alike are the measures?", "", [_correlations(results)], folded=True))
    return [section for section in sections if section.panels]


def answers(results: Results) -> Section:
    return Section("", "", [_answer(results, outcome) for outcome in results.outcomes])


def means_plot(results: Results, outcome: Outcome) -> Plot:
    metric, nodes = results.metric(outcome), scored_nodes(outcome)
    caption = f"Means over {nodes:,} nodes, with 95% intervals." if nodes > 1 else "One list."
    if "freq" in results.comparison.measures:
        caption += " The dotted line is plain frequency."
    chart = charts.leaderboard(averages(outcome, metric), axis(outcome, metric))
    return Plot(f"{outcome.reference.name}-{metric}", caption, chart)


def _answer(results: Results, outcome: Outcome) -> Card:
    found, name = results.conclusions[outcome], outcome.reference.name
    plots = []
    if found.standings:
        caption = f"Difference from the best in {found.figure}. A measure whose bar reaches 0 may be the best."
        chart = charts.differences(results.comparison.measures, found.standings)
        plots.append(Plot(f"{name}-differences", caption, chart))
    elif outcome.covered.any() and not outcome.is_planned:
        plots.append(means_plot(results, outcome))
    notes = list(filter(None, [found.scope, *map(str, results.notes(outcome))]))
    source = getattr(results.study.sources, name)
    return Card(outcome.reference.label, plots, [], found.headline, [found.detail], notes, source)


def _maps(results: Results, link: Link | None) -> tuple[list[Card], list[Card]]:
    """The first reference's recall and MRR, as in the 2017 paper, or else its deciding metric. Then all others."""
    leading: list[Card] = []
    further: list[Card] = []
    for outcome in [] if results.options.pooled else results.scored:
        deciding = results.metric(outcome)
        usual = ["recall", "mrr"] if "recall" in outcome.metrics and deciding != SPEARMAN else [deciding]
        for metric in dict.fromkeys([*usual, deciding]):
            if card := _by_node(results, outcome, metric, link):
                cards = leading if outcome is results.scored[0] and metric in usual else further
                cards.append(card)
    return leading, further


def _by_node(results: Results, outcome: Outcome, metric: str, link: Link | None) -> Card | None:
    comparison, values = results.comparison, outcome.of_nodes(metric)
    # Maps that stand side by side have one order. Advantages sum to 0, so there the first measure sets it.
    deciding = outcome.of_nodes(results.metric(outcome))
    order = np.argsort(-(deciding[:, 0] if outcome.is_planned else known_mean(deciding, axis=1)).round(12), stable=True)
    order = order[~np.isnan(values[order, 0])]
    if not len(order):
        return None
    caption = axis(outcome, metric)
    caption += ", averaged over the node's patterns." if len(comparison.patterns) > 1 else "."
    if len(order) > _MAP_ROWS:
        caption += f" These are {_MAP_ROWS} of {len(order):,} nodes, evenly spaced from the first to the last."
        order = order[np.linspace(0, len(order) - 1, _MAP_ROWS).round().astype(int)]
    nodes = [comparison.nodes[at] for at in order]
    links = []
    if link:
        links = [link(node) for node in nodes]
        caption += " A cell opens the lists behind it."
    glosses = results.study.glosses
    names = [f"{node} ‘{glosses[node]}’" if node in glosses else node for node in nodes]
    figure = charts.heat_map(values[order], names, comparison.measures, metric in _SIGNED, links)
    name = "by-node" if metric == results.metric(outcome) else f"{metric}-by-node"
    title = f"{outcome.reference.label}: {metric_words(metric)}"
    return Card(title, [Plot(f"{outcome.reference.name}-{name}", caption, figure)])


def _all_metrics(results: Results, means: dict[Outcome, Listing]) -> Section:
    intro = "Means over nodes. Each ± is the 95% interval of one mean, and does not say whether two measures differ."
    notes = list(map(_over, means))
    if results.options.pooled:
        intro, notes = "", []
    return Section("All metrics", intro, [Card("", sheets=[listings.together(means)], notes=notes)] if means else [])


def _over(outcome: Outcome) -> str:
    nodes = scored_nodes(outcome)
    text = f"{outcome.reference.label}: averaged over {nodes:,} of {len(outcome.comparison.nodes):,} nodes"
    if "recall" not in outcome.metrics:
        return f"{text}."
    if (with_hits := scored_nodes(outcome, "recall")) < nodes:
        text += f", and recall over the {with_hits:,} with a hit"
    return f"{text}. Recall is within the rated pool." if outcome.reference.is_gold else f"{text}."


def _by_pattern(by_metric: dict[str, dict[Outcome, Listing]]) -> Section:
    sheets = [listings.together(tables) for tables in by_metric.values()]
    intro = "Klyshinsky and Khokhlova's two tables (2017), who call precision recall." if "mrr_all" in by_metric else ""
    return Section("By pattern", intro, [Card("", sheets=sheets)] if sheets else [], folded=True)


def _curves(outcomes: list[Outcome]) -> Section:
    cards = []
    for outcome in outcomes:
        name, lines = outcome.reference.name, curves(outcome)
        recall = "Recall within the rated pool" if outcome.reference.is_gold else "Recall"
        by_k = charts.curve_chart(lines, "k", "Length of the top list, k")
        by_recall = charts.curve_chart(lines, "recall", recall)
        plots = [
            Plot(f"{name}-precision-at-k", "Precision as the top lists grow.", by_k),
            Plot(f"{name}-precision-recall", "Precision against recall, as the top lists grow.", by_recall),
        ]
        cards.append(Card(outcome.reference.label, plots))
    rated = any(outcome.reference.is_gold for outcome in outcomes)
    intro = "A dotted line runs where under 90% of the list was rated." if rated else ""
    return Section("Further down the lists", intro, cards, folded=True)


def _correlations(results: Results) -> Card:
    measures, values = results.comparison.measures, correlations(results.comparison).to_numpy()
    figure = charts.heat_map(values, list(map(charts.chart_label, measures)), measures, signed=True)
    caption = "Spearman's correlation of two measures' rankings, averaged over the lists. 1 means the same order."
    return Card("", [Plot("rank-correlations", caption, figure)])
