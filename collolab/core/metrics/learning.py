"""A combination of measures, learned from judged candidates and scored only on nodes that it never saw."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collolab.core.association.ranking import Ranking, key_order
from collolab.core.association.scoring import available_measures
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.core.metrics.folds import UNSEEN, deal

FEWEST_NODES, FEWEST_OF_A_KIND = 3, 5
# More rows than this no longer improve a model of about a hundred weights.
_MOST_OF_A_KIND = 10_000
_INVERSE_PENALTY = 0.3
# Products of features are scaled down, so that with few ratings the model stays close to linear.
_PRODUCT_SCALE = 0.3
_FURTHEST = 4
_BLOCK = 50_000
_LOGARITHMS = ("mi", "log_dice")
_MAGNITUDES = ("f", "f_node", "f_collocate", "t", "log_likelihood")
# Used where the table holds them. Other columns must be asked for, since a file may carry its labels as one.
_WHERE_PRESENT = ("df_node", "df_collocate", "modifiability", "mod_df_score")
# A collocate's hit rate starts from this many judgements at the average rate.
_PRIOR_JUDGEMENTS = 1


def learn(
    candidates: pd.DataFrame, hits: pd.Series, seed: int = 0, columns: Sequence[str] = (), progress: Progress = silent
) -> pd.DataFrame:
    """The candidates with a column `learned`: log₂ of a candidate's odds of being a hit over the average odds.

    `hits` is True, False or missing for each row. `columns` names further numeric columns to learn from.
    """
    judged, found = hits.notna().to_numpy(), hits.to_numpy("bool", na_value=False)
    nodes, collocates = key_order(candidates["node"]), key_order(candidates["collocate"])
    _check_enough(nodes, judged, found)
    folds = deal(nodes, judged, seed)
    ranking = Ranking(candidates)
    counts = count_features(ranking, collocates, columns)
    patterns = pd.get_dummies(key_order(candidates["pattern"]), drop_first=True).to_numpy("float64")
    shuffled = np.random.default_rng(seed).permutation(ranking.when_tied)
    learned = np.zeros(len(candidates))
    for done, fold in enumerate(rounds := np.unique(folds)):
        progress(done / len(rounds), "Learning")
        known = judged if fold == UNSEEN else judged & (folds != fold)
        training = _sample(shuffled[known[shuffled]], found)
        features = np.column_stack([counts, collocate_record(nodes, collocates, found, known)])
        scored = np.flatnonzero(folds == fold)
        learned[scored] = _log_odds(_standardised(features, training), patterns, found, training, scored)
    return candidates.assign(learned=learned / np.log(2))


def _check_enough(nodes: np.ndarray, judged: np.ndarray, found: np.ndarray) -> None:
    count, hits, misses = len(np.unique(nodes[judged])), found.sum(), (judged & ~found).sum()
    if count < FEWEST_NODES or min(hits, misses) < FEWEST_OF_A_KIND:
        raise InputError(
            f"There is too little to learn from. It takes judged candidates of {FEWEST_NODES} nodes or more, with "
            f"{FEWEST_OF_A_KIND} accepted and {FEWEST_OF_A_KIND} not. "
            f"Nodes here: {count}, accepted: {hits}, not accepted: {misses}."
        )


def _sample(rows: np.ndarray, found: np.ndarray) -> np.ndarray:
    kinds = rows[found[rows]], rows[~found[rows]]
    if not all(map(len, kinds)):
        raise InputError(
            "There is too little to learn from. Each node is scored by what the others teach, "
            "so accepted and rejected candidates must both be spread over several nodes."
        )
    return np.concatenate([kind[:_MOST_OF_A_KIND] for kind in kinds])


def _standardised(features: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Missing values become the average, and outliers are reined in, as their squares would swamp the rest."""
    seen = pd.DataFrame(features[training])
    spread = seen.std().where(lambda sd: sd > 1e-9).to_numpy()
    return np.nan_to_num((features - seen.mean().to_numpy()) / spread).clip(-_FURTHEST, _FURTHEST)


def _log_odds(
    features: np.ndarray, patterns: np.ndarray, found: np.ndarray, training: np.ndarray, scored: np.ndarray
) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    first, second = np.triu_indices(features.shape[1])

    def terms(rows: np.ndarray) -> np.ndarray:
        plain = features[rows]
        return np.column_stack([plain, _PRODUCT_SCALE * plain[:, first] * plain[:, second], patterns[rows]])

    # On matrices this small, threads only wait for each other: on a busy machine they took thirty times as long.
    with threadpool_limits(1):
        model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky").fit(terms(training), found[training])
        blocks = [model.decision_function(terms(scored[at : at + _BLOCK])) for at in range(0, len(scored), _BLOCK)]
    # Holding out a node rich in hits lowers the training rate. Left in, that would sink its scores in a pooled list.
    rate = found[training].mean()
    return np.concatenate(blocks) - np.log(rate / (1 - rate))


def count_features(ranking: Ranking, collocates: np.ndarray, columns: Sequence[str]) -> np.ndarray:
    """One row per candidate, made without any judgement. Missing values stay missing."""
    f, available = ranking.values("f"), {*ranking.table, *available_measures(ranking.table)}
    magnitudes = [*_MAGNITUDES, *(name for name in _WHERE_PRESENT if name in available)]
    features = [*map(ranking.values, _LOGARITHMS), *(np.arcsinh(ranking.values(name)) for name in magnitudes)]
    # How many partners each word has, and how often it occurs with them.
    for word in (ranking.lists, collocates):
        features += [np.log(np.bincount(word)[word]), np.log1p(np.bincount(word, f)[word])]
    features += [_normal_scores(ranking.values(name)) for name in columns]
    return np.column_stack(features).astype("float64")


def collocate_record(nodes: np.ndarray, collocates: np.ndarray, hits: np.ndarray, known: np.ndarray) -> np.ndarray:
    """How each row's collocate fared with other nodes, among the `known` rows: its hit rate, and on how much evidence.

    A row's own node is left out, so that the feature means the same in training as for a node never seen.
    """
    pairs = pd.factorize(nodes * (collocates.max() + 1) + collocates)[0]

    def elsewhere(weights: np.ndarray) -> np.ndarray:
        return np.bincount(collocates, weights)[collocates] - np.bincount(pairs, weights)[pairs]

    judged, found, average = elsewhere(known), elsewhere(hits & known), hits[known].mean()
    rate = (found + _PRIOR_JUDGEMENTS * average) / (judged + _PRIOR_JUDGEMENTS)
    return np.column_stack([np.log(rate / (1 - rate) * (1 - average) / average), np.log1p(judged)])


def _normal_scores(values: np.ndarray) -> np.ndarray:
    """A user's column may have any scale, so only its order counts."""
    from scipy.special import ndtri

    ranks = pd.Series(values, dtype="float64").rank()
    return ndtri((ranks.to_numpy() - 0.5) / max(ranks.count(), 1))
