"""How far the best weights move when part of the data is deleted and tuning starts again."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from collolab.core.association.candidates import find_candidates
from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.nodes import only_nodes
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import Subcorpus
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.references import rows_in
from collolab.core.metrics.significance import known_mean
from collolab.core.metrics.tuning import (
    PAPER,
    Lists,
    best_lambda,
    doubled_ranks,
    lambda_values,
    rows_by_list,
    tuning_metric,
)

SHARES = (0.25, 0.5, 0.75)
FEWEST_DOCUMENTS = 4
DRAWS, _FEWEST_DRAWS, _LISTS_DRAWN = 200, 20, 8_000

# The lists that are left when a share is deleted at random.
Draw = Callable[[float, np.random.Generator], Lists]


def without_candidates(outcome: Outcome) -> Draw:
    """Klyshinsky and Khokhlova's experiment: delete a share of each list, and rank the rest again."""
    ranks, lists = doubled_ranks(outcome.comparison.ranking), rows_by_list(outcome)
    # Numbers that rise through all lists, and are equal for the tied items of one.
    spaced = outcome.comparison.list_of * (ranks.max(initial=0) + 1) + ranks
    levels = [np.unique(column, return_inverse=True)[1] for column in spaced]

    def draw(share: float, random: np.random.Generator) -> Lists:
        left = [rows[random.permutation(len(rows)) >= round(share * len(rows))] for rows in lists]
        sizes, rows = np.array(list(map(len, left))), np.concatenate(left)
        starts = np.cumsum(sizes) - sizes
        again = np.stack([_ranked_again(level[rows]) for level in levels]) - 2 * np.repeat(starts, sizes)
        return list(zip(left, np.hsplit(again, starts[1:]), strict=True))

    return draw


def without_documents(outcome: Outcome, index: Index, query: Query) -> Draw:
    """Pairs that fall below the query's least frequency drop out, as they would in a smaller corpus."""
    comparison, chosen = outcome.comparison, Subcorpus(index, query.subcorpus).chosen
    documents = np.flatnonzero((index.documents["tokens"] > 0) & (True if chosen is None else chosen))
    if len(documents) < FEWEST_DOCUMENTS:
        raise InputError(
            f"Deleting documents takes {FEWEST_DOCUMENTS} of them or more, and there are {len(documents)}."
        )
    nodes = comparison.lists.loc[outcome.covered, "node"].unique().tolist()
    query = replace(only_nodes(index, query, nodes), patterns=comparison.patterns)

    def draw(share: float, random: np.random.Generator) -> Lists:
        left = random.permutation(documents)[round(share * len(documents)) :].tolist()
        table = find_candidates(index, replace(query, documents=left), ("mi", "t")).table
        ranking, rows = Ranking(table), rows_in(comparison.table, table)
        ranks = doubled_ranks(ranking)
        order = ranking.when_tied
        order = order[(rows[order] >= 0) & comparison.kept[rows[order]]]
        lists = (order[comparison.list_of[rows[order]] == at] for at in range(comparison.n_lists))
        return [(rows[members], ranks[:, members]) for members in lists]

    return draw


def retune(
    outcome: Outcome, draw: Draw, deleted: str, metric: str | None, seed: int, progress: Progress
) -> pd.DataFrame:
    """A row per share and draw: the best λ, its score, the score of the published weights, and the share rated."""
    metric = tuning_metric(outcome, metric)
    # Many lists take longer, and their best λ moves less from draw to draw.
    draws = min(DRAWS, max(_FEWEST_DRAWS, _LISTS_DRAWN // max(int(outcome.covered.sum()), 1)))
    random, rows = np.random.default_rng(seed), []
    for done, share in enumerate(np.repeat(SHARES, draws)):
        progress(done / (len(SHARES) * draws), f"Trying without {share:.0%} of the {deleted}")
        scores, judged = map(known_mean, lambda_values(outcome, draw(share, random), metric))
        best = int(best_lambda(scores))
        rows.append((deleted, share, done % draws + 1, best / 100, scores[best], scores[PAPER], judged[best]))
    return pd.DataFrame(rows, columns=["deleted", "share", "draw", "lambda", "value", "paper", "judged"])


def spread(draws: pd.DataFrame) -> pd.DataFrame:
    """The best λ's median and middle 95% for each share deleted, and what it gains on the published weights."""
    groups = draws.assign(gain=draws["value"] - draws["paper"]).groupby(["deleted", "share"])
    return groups.agg(
        draws=("draw", "size"),
        median=("lambda", "median"),
        low=("lambda", lambda values: values.quantile(0.025)),
        high=("lambda", lambda values: values.quantile(0.975)),
        gain=("gain", "mean"),
        judged=("judged", "mean"),
    ).reset_index()


def _ranked_again(levels: np.ndarray) -> np.ndarray:
    """Doubled ranks, with ties sharing their average: the levels 3, 8, 8 give 2, 5, 5."""
    sizes = np.bincount(levels)
    return (2 * np.cumsum(sizes) - sizes + 1)[levels]
