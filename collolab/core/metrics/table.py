"""The table of metrics, by reference, pattern, node and measure."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.linguistics.guessing import language_of
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.matching.lemmas import EntryLemmatiser
from collolab.core.metrics.comparison import ALL, Comparison
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.significance import interval_ends, known_mean, t_interval

if TYPE_CHECKING:
    from collolab.core.corpus.index.store import Index

COLUMNS = ["reference", "pattern", "node", "measure", "metric", "value", "nodes", "low", "high", "least", "most"]


def study_nodes(
    candidates: pd.DataFrame, typed: Sequence[str] | None, lang: str | None = None, index: "Index | None" = None
) -> list[str]:
    """The nodes asked for, as the candidates spell their lemmas, or else those with candidates."""
    present = candidates["node"].unique().tolist()
    if not present and not typed:
        raise InputError("There are no candidates to evaluate.")
    spelled = dict(zip(word_keys(present), present, strict=True))
    if not typed:
        return present
    lemmatiser = EntryLemmatiser(candidates, present, index, lang or language_of(candidates["node"]))

    def resolved(node: str) -> str:
        key = word_key(node)
        lemmas = [key] if key in spelled else [lemma for lemma, _ in lemmatiser.readings(key)]
        return next((spelled[lemma] for lemma in lemmas if lemma in spelled), node)

    return list(dict.fromkeys(map(resolved, typed)))


def metrics_table(comparison: Comparison, outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Averages, as the node `(all)`, then each scorable node.

    An average has its number of `nodes` and its 95% interval from `low` to `high`. `least` and `most` bound
    what a value could become once the unrated items are rated, if there are any.
    """
    parts = []
    for outcome in outcomes:
        parts += [_averages(outcome, pattern) for pattern in reported_patterns(comparison)]
        if not comparison.pooled:
            parts.append(_per_node(outcome))
    table = pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS).astype({"nodes": "Int64"})
    return table.assign(simulated=table["reference"].eq("gold")) if comparison.simulated else table


def reported_patterns(comparison: Comparison) -> list[str]:
    if len(comparison.patterns) == 1:
        return comparison.patterns
    return [ALL] if comparison.pooled else [*comparison.patterns, ALL]


def _averages(outcome: Outcome, pattern: str) -> pd.DataFrame:
    def by_node(values: dict[str, np.ndarray]) -> np.ndarray:
        return np.hstack([outcome.by_node(of_metric, pattern) for of_metric in values.values()])

    comparison = outcome.comparison
    mean, half, n = t_interval(by_node(outcome.values))
    table = pd.DataFrame(product(outcome.metrics, comparison.measures), columns=["metric", "measure"])
    table = table.assign(reference=outcome.reference.name, pattern=pattern, node=ALL, value=mean, nodes=n)
    table = table.assign(**interval_ends(mean, half, table["metric"].to_numpy()))
    if comparison.pooled:
        table["nodes"] = comparison.n_nodes
    for end, values in outcome.ranges.items():
        table[end] = known_mean(by_node(values))
    return table[n > 0]


def _per_node(outcome: Outcome) -> pd.DataFrame:
    comparison = outcome.comparison
    figures = {"value": outcome.values} | outcome.ranges
    stacked = {column: np.dstack(list(values.values())) for column, values in figures.items()}
    lists, measures, metrics = known = np.nonzero(~np.isnan(stacked["value"]))
    return comparison.lists.take(lists).assign(
        reference=outcome.reference.name,
        measure=pd.array(comparison.measures, "str").take(measures),
        metric=pd.array(outcome.metrics, "str").take(metrics),
        **{column: values[known] for column, values in stacked.items()},
    )
