"""The table of metrics, by reference, pattern, node and measure."""

from collections.abc import Iterable, Sequence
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
    if not typed:
        if not present:
            raise InputError("There are no candidates to evaluate.")
        return present
    spelled = dict(zip(word_keys(present), present, strict=True))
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
        for pattern in reported_patterns(comparison):
            parts += [averages(outcome, metric, pattern) for metric in outcome.metrics]
        if not comparison.pooled:
            parts.append(_per_node(outcome))
    table = pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS).astype({"nodes": "Int64"})
    return table.assign(simulated=table["reference"].eq("gold")) if comparison.simulated else table


def reported_patterns(comparison: Comparison) -> list[str]:
    if len(comparison.patterns) == 1:
        return comparison.patterns
    return [ALL] if comparison.pooled else [*comparison.patterns, ALL]


def averages(outcome: Outcome, metric: str, pattern: str = ALL) -> pd.DataFrame:
    """A row for each measure."""
    comparison = outcome.comparison
    mean, half, n = t_interval(outcome.of_nodes(metric, pattern))
    labels = {"reference": outcome.reference.name, "pattern": pattern, "node": ALL, "measure": comparison.measures}
    figures = {"metric": metric, "value": mean, "nodes": comparison.n_nodes if comparison.pooled else n}
    ranges = {end: known_mean(outcome.by_node(values[metric], pattern)) for end, values in outcome.ranges.items()}
    return pd.DataFrame(labels | figures | interval_ends(mean, half, metric) | ranges)[n > 0]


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
