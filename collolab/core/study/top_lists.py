"""One node's top lists side by side, each item marked by speakers and dictionary."""

from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.corpus.search.query import WORDS
from collolab.core.linguistics.keys import key_column, word_key, word_keys
from collolab.core.metrics.conclusion import in_top
from collolab.core.metrics.definitions import ADVANTAGE, SPEARMAN
from collolab.core.metrics.references import DICTIONARY, GOLD, rows_in
from collolab.core.metrics.table import study_nodes
from collolab.core.study.listings import heading, pattern_name, together
from collolab.core.study.results import Results
from collolab.core.study.sections import Card, Listing, Section

MOST_SHOWN = 100
_BY_NODE = (ADVANTAGE, "precision", "recall", "mrr", "mrr_all", SPEARMAN)


def top_lists(results: Results, node: str) -> pd.DataFrame:
    """A row per measure and place. Candidates that tie at the cut have one rank, and a `share` of a place each."""
    comparison = results.comparison
    of_node = rows_in(pd.DataFrame({"node": [node]}), comparison.table, ["node"]) >= 0
    places = comparison.top_lists
    shown = of_node[places.rows]
    rows, measures = places.rows[shown], np.take(comparison.measures, places.lists[shown] // comparison.n_lists)
    table = comparison.table.iloc[rows].filter([*WORDS, "f"]).reset_index(drop=True)
    table = table.assign(measure=measures, rank=places.positions()[shown], share=places.share[shown])
    return table.assign(**_marks(results, rows)).sort_values("pattern", kind="stable")


def marked_lists(results: Results, table: pd.DataFrame) -> list[dict[str, Any]]:
    """`top_lists` laid out for a page: for each pattern, the measures as columns."""
    found = []
    for pattern, rows in table.groupby("pattern"):
        columns = [rows[rows["measure"].eq(name)] for name in results.comparison.measures]
        cells = [column.head(MOST_SHOWN).to_dict("records") for column in columns]
        places, hits = list(zip_longest(*cells, fillvalue={})), list(map(_hits, columns))
        found.append({"pattern": pattern, "measures": results.comparison.labels, "rows": places, "hits": hits})
    return found


def node_metrics(results: Results, node: str) -> list[Section]:
    """The node's recall and MRR by pattern and measure, as in the 2017 paper's tables."""
    comparison, tables = results.comparison, {}
    if results.options.pooled:
        return []
    lists = np.flatnonzero(comparison.lists["node"].eq(node))
    for outcome in results.outcomes:
        rows = [
            (pattern_name(comparison.lists["pattern"][at]), heading(metric), *outcome.values[metric][at])
            for at in lists[outcome.covered[lists]]
            for metric in outcome.metrics
            if metric in _BY_NODE
        ]
        if rows:
            frame = pd.DataFrame(rows, columns=["Pattern", "Metric", *comparison.labels])
            tables[outcome] = Listing(f"{outcome.reference.name}-node-metrics", "", frame)
    if not tables:
        return []
    notes = []
    if any(outcome.reference.is_gold and not outcome.is_planned for outcome in tables):
        notes.append("The speakers' recall is within the rated pool. A list with no hit has none.")
    card = Card("", sheets=[together(tables)], notes=notes)
    return [Section(f"How the measures do{in_top(comparison)}", "", [card])]


def missed(results: Results, node: str, table: pd.DataFrame) -> list[Section]:
    """What the references have for the node that none of its top lists holds."""
    comparison, panels = results.comparison, []
    counts = comparison.table["f"].astype("Int64")
    for reference in results.references.values():
        pairs = reference.pairs[reference.pairs["hit"] & reference.pairs["pattern"].isin(comparison.patterns)]
        pairs = pairs[key_column(pairs["node"]) == word_key(node)]
        pairs = pairs[(rows_in(table, pairs) < 0) & (rows_in(table, pairs, ["phrase"]) < 0)]
        rows = (
            pairs[list(WORDS)]
            .assign(f=counts.reindex(rows_in(comparison.table, pairs)).array)
            .sort_values("f", ascending=False)
        )
        sheet = Listing(f"{reference.name}-missed", "", rows, ["phrase", "pattern", "f"])
        if len(rows):
            panels.append(Card(reference.label, sheets=[sheet]))
    intro = "Without a count, a phrase is absent from the corpus or too rare to be a candidate."
    return [Section("What no top list found", intro, panels)] if panels else []


def _hits(column: pd.DataFrame) -> str:
    marks = {}
    if "speakers" in column:
        marks["accepted"] = column["speakers"] == "accepted"
    if "listed" in column:
        marks["listed"] = column["listed"]
    return ", ".join(f"{round(column['share'] @ is_hit, 1):g} {name}" for name, is_hit in marks.items())


def find_node(results: Results, typed: str) -> str:
    """The lemma of a typed node. Without one, the first that a reference covers."""
    nodes = results.comparison.nodes_by_key
    if not typed:
        covered = {key for found in results.references.values() for key in word_keys(found.pairs["node"].unique())}
        return nodes[min(covered & nodes.keys() or nodes)]
    key = word_key(typed)
    key = key if key in nodes else word_key(study_nodes(results.candidates, [typed], results.study.lang)[0])
    if key not in nodes:
        raise InputError(f"'{typed}' is not one of this study's nodes.")
    return nodes[key]


def _marks(results: Results, rows: np.ndarray) -> dict[str, np.ndarray]:
    marks = {}
    if (gold := results.by_reference.get(GOLD)) and gold.reference.has_hits:
        marks["speakers"] = np.select([gold.hit[rows], gold.judged[rows]], ["accepted", "not accepted"], "unrated")
        marks["score"] = np.where(gold.judged[rows], gold.score[rows], np.nan)
    if dictionary := results.by_reference.get(DICTIONARY):
        marks["listed"] = dictionary.hit[rows]
    return marks
