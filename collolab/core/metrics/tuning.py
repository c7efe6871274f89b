"""RRsum's weights: the paper's grid, the curve over λ, and the best λ with a score from nodes that it never saw."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from collolab.core.association.places import Places
from collolab.core.association.ranking import Ranking
from collolab.core.base.arrays import stable_order
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.core.judgements.design.forecast import LEVEL
from collolab.core.metrics.conclusion import ENOUGH_RATED, metric_words
from collolab.core.metrics.definitions import METRICS, ORDERLESS, Tops
from collolab.core.metrics.evidence import gather
from collolab.core.metrics.outcome import Outcome, refuse_planned
from collolab.core.metrics.significance import in_order, interval_ends, known_mean, sign_flips, t_interval
from collolab.core.metrics.verdict import paired_tests

PAPER = 60
# Weights are whole numbers, so that equal sums stay tied. Row i holds kMI and kT for λ = i / 100.
LAMBDAS = np.column_stack([np.arange(101), 100 - np.arange(101)])
# The cells of the grid, in tenths.
_K_T, _K_MI = np.mgrid[-100:101, -100:101].reshape(2, -1)
_SECTOR, _SHORT, _STRIDES = 2048, 48, (256, 32, 4, 1)
# For each list, its rows in tie order, and their doubled ranks by MI and t.
Lists = list[tuple[np.ndarray, np.ndarray]]
_UNTUNABLE = ("mrr_all", "judged")
# So many choices of λ are made in the test of the held-out score.
_CHOICES, _FEWEST_DRAWS = 40_000, 200


@dataclass(frozen=True)
class Tuning:
    """`best` is the λ chosen on all nodes. `nodes` has the λ chosen without each node, and its score on that node."""

    metric: str
    best: float
    curve: pd.DataFrame
    nodes: pd.DataFrame
    summary: pd.DataFrame

    @property
    def sentence(self) -> str:
        rows = self.summary.set_index("weights")
        held_out, paper = rows.loc["held_out"].to_dict(), rows.loc["paper"].to_dict()
        if held_out["p_against_paper"] >= LEVEL:
            verdict = "The two cannot be told apart."
        else:
            verdict = "Tuning helps." if held_out["value"] > paper["value"] else "Tuning does harm."
        if min(held_out["judged"], paper["judged"]) < ENOUGH_RATED:
            verdict = "Too little of these top lists was rated to say which is better."
        return (
            f"The best weights are {self.best:.2f} for MI and {1 - self.best:.2f} for t-score. On nodes that it "
            f"never saw, tuning reaches {held_out['value']:.3f} in {metric_words(self.metric)}, against "
            f"{paper['value']:.3f} for the published 1.5 and 1. {verdict}"
        )


def tune(outcome: Outcome, metric: str | None = None, seed: int = 0) -> Tuning:
    metric = tuning_metric(outcome, metric)
    scores, judged = lambda_values(outcome, _whole_lists(outcome), metric)
    scorable = ~np.isnan(scores[:, 0])
    scores, judged, names = scores[scorable], judged[scorable], np.array(outcome.comparison.nodes)[scorable]
    if len(scores) < 2:
        raise InputError("Tuning holds each node out in turn, so it needs two nodes or more that the reference covers.")
    mean, half, _ = t_interval(scores)
    curve = {"lambda": np.arange(101) / 100, "value": mean, **interval_ends(mean, half, metric)}
    each, chosen, best = np.arange(len(scores)), _held_out_lambdas(scores), int(best_lambda(mean))
    nodes = {"node": names, "lambda": chosen / 100, "held_out": scores[each, chosen], "paper": scores[:, PAPER]}
    fixed = {"paper": PAPER, "rsum": 50, "mi": 100, "t": 0}
    picks = {"held_out": chosen, "in_sample": best} | fixed
    picked, rated = (np.column_stack([values[each, at] for at in picks.values()]) for values in (scores, judged))
    value, half, n = t_interval(picked)
    lambdas = np.array([best, best, *fixed.values()]) / 100
    by_node = np.full(len(scorable), PAPER)
    by_node[scorable] = chosen
    p = max(_p_of_choosing(scores, seed), _p_as_measures(outcome, metric, by_node, seed))
    summary = {"weights": list(picks), "lambda": lambdas, "k_mi": lambdas, "k_t": (1 - lambdas).round(2)}
    summary |= {"metric": metric, "value": value, **interval_ends(value, half, metric), "nodes": n}
    summary |= {"judged": known_mean(rated), "p_against_paper": [p] + [np.nan] * (len(picks) - 1)}
    tables = (curve | {"judged": known_mean(judged)}, nodes, summary)
    return Tuning(metric, best / 100, *map(pd.DataFrame, tables))


def best_lambda(means: np.ndarray) -> np.ndarray:
    """In hundredths, along the last axis. Of equally good values the middle one, which is furthest from doing worse."""
    tied = (means >= means.max(axis=-1, keepdims=True) - 1e-9).cumsum(axis=-1, dtype="int8")
    return (tied > (tied[..., -1:] - 1) // 2).argmax(axis=-1)


def _held_out_lambdas(scores: np.ndarray) -> np.ndarray:
    """For each node, the λ that the others choose."""
    return best_lambda(scores.sum(axis=-2, keepdims=True) - scores)


def _p_of_choosing(scores: np.ndarray, seed: int) -> float:
    """Nodes choose each other's λ and so err together. Each flip of their gains' signs therefore chooses again."""
    gains = in_order((scores - scores[:, [PAPER]]).round(12))
    if not len(gains):
        return 1
    signs = sign_flips(len(gains), max(_CHOICES // len(gains), _FEWEST_DRAWS), seed)
    totals = []
    for some in np.array_split(signs, 1 + signs.size // 4_000):
        flipped = some[:, :, None] * gains
        totals.append(np.take_along_axis(flipped, _held_out_lambdas(flipped)[..., None], axis=2).sum(axis=(1, 2)))
    total = np.concatenate(totals).round(9)
    return min(2 * np.mean(total >= total[0]), 2 * np.mean(total <= total[0]), 1)


def _p_as_measures(outcome: Outcome, metric: str, by_node: np.ndarray, seed: int) -> float:
    """The held-out and the published weights as two measures, so that gaps and raters' tastes count as ever."""
    comparison, ranks = outcome.comparison, doubled_ranks(outcome.comparison.ranking)
    weights = LAMBDAS[by_node[comparison.list_of // len(comparison.patterns)]]
    columns = {"held_out": -(weights.T * ranks).sum(axis=0), "paper": -LAMBDAS[PAPER] @ ranks}
    rows = outcome.covered[comparison.list_of]
    both = replace(comparison, table=comparison.table.assign(**columns)[rows], measures=list(columns))
    evidence = gather(Outcome(both, outcome.reference), metric)
    return paired_tests(evidence, list(columns), seed)["p"][0] if evidence.allows_test else 1


def grid(outcome: Outcome, metric: str | None = None, progress: Progress = silent) -> pd.DataFrame:
    """The mean over nodes, and the share rated, for kMI and kT from −10 to 10 by 0.1."""
    metric, (directions, of_cell) = tuning_metric(outcome, metric), _directions()
    lists, patterns = _whole_lists(outcome), len(outcome.comparison.patterns)
    sums, counts = np.zeros((2, 2, len(directions)))
    for first in range(0, len(lists), patterns):
        progress(first / len(lists), "Trying every pair of weights")
        covered = [at for at in range(first, first + patterns) if outcome.covered[at]]
        if covered:
            mean = known_mean(np.stack([_around_the_circle(outcome, at, *lists[at], metric) for at in covered]))
            sums += np.nan_to_num(mean)
            counts += ~np.isnan(mean)
    with np.errstate(invalid="ignore"):
        value, judged = np.pad(sums / counts, [(0, 0), (0, 1)], constant_values=np.nan)[:, of_cell]
    return pd.DataFrame({"k_mi": _K_MI / 10, "k_t": _K_T / 10, "value": value, "judged": judged})


def tuning_metric(outcome: Outcome, metric: str | None) -> str:
    """The one that was asked for or else the usual one, if this study can be tuned on it."""
    refuse_planned(outcome, "Tuning")
    if outcome.comparison.pooled:
        raise InputError("Tuning holds nodes out, so it does not work on a pooled list.")
    metric = metric or ("gold_score" if outcome.reference.is_gold else "precision")
    tunable = [name for name in outcome.metrics if name in METRICS and name not in _UNTUNABLE]
    if metric not in tunable:
        raise InputError(f"Weights cannot be tuned on '{metric}'. Choose from {', '.join(tunable)}.")
    return metric


def lambda_values(outcome: Outcome, lists: Lists, metric: str) -> list[np.ndarray]:
    """The metric and the share rated, each by node and λ. All lists are scored in one go."""
    covered = np.flatnonzero(outcome.covered)
    tops = [_tops(*lists[at], LAMBDAS, outcome.comparison.k, metric) for at in covered]
    values = np.full((2, len(lists), len(LAMBDAS)), np.nan)
    if tops:
        values[:, covered] = _scored(outcome, covered, tops, metric)
    return list(map(outcome.by_node, values))


def doubled_ranks(ranking: Ranking, measures: tuple[str, ...] = ("mi", "t")) -> np.ndarray:
    """A tie's average rank ends in a half, and doubled it is a whole number."""
    return (2 * np.stack([ranking.ranks(name) for name in measures])).astype("int64")


def rows_by_list(outcome: Outcome) -> list[np.ndarray]:
    comparison = outcome.comparison
    order = stable_order([comparison.list_of, *doubled_ranks(comparison.ranking, ("freq", "mi", "t"))])
    return np.split(order[comparison.kept[order]], np.cumsum(comparison.sizes)[:-1])


def _whole_lists(outcome: Outcome) -> Lists:
    ranks = doubled_ranks(outcome.comparison.ranking)
    return [(rows, ranks[:, rows]) for rows in rows_by_list(outcome)]


def _around_the_circle(outcome: Outcome, at: int, rows: np.ndarray, ranks: np.ndarray, metric: str) -> np.ndarray:
    """The metric and the share rated of one list, in every direction.

    Where two near directions give one top list, so do all between them. So few are tried at first, and more only
    where the top list changes.
    """
    directions, k = _directions()[0], outcome.comparison.k
    last = len(directions) - 1

    def tops_at(places: np.ndarray) -> np.ndarray:
        # A short list is quicker to sort whole than to thin sector by sector.
        sector = _SECTOR if len(rows) > _SHORT else last
        cuts = places.searchsorted(np.arange(sector, last, sector))
        parts = [_tops(rows, ranks, directions[part], k, metric) for part in np.split(places, cuts) if len(part)]
        return np.sort(np.vstack(parts), axis=1) if metric in ORDERLESS else np.vstack(parts)

    tried = np.append(np.arange(0, last, _STRIDES[0]), last)
    tops = tops_at(tried)
    for wide, narrow in pairwise(_STRIDES):
        changes = tried[:-1][(tops[1:] != tops[:-1]).any(axis=1)]
        between = (changes[:, None] + np.arange(narrow, wide, narrow)).ravel()
        if len(between := between[between < last]):
            tried, tops = np.append(tried, between), np.vstack([tops, tops_at(between)])
            order = np.argsort(tried)
            tried, tops = tried[order], tops[order]
    starts = np.flatnonzero(np.append(True, (tops[1:] != tops[:-1]).any(axis=1)))
    values = _scored(outcome, np.array([at]), [tops[starts]], metric)[:, 0]
    return np.repeat(values, np.diff(tried[starts], append=last + 1), axis=1)


def _scored(outcome: Outcome, lists: np.ndarray, tops: list[np.ndarray], metric: str) -> np.ndarray:
    """The metric and the share rated, by list and weights. Each list's `tops` has a row for each pair of weights."""
    pairs = len(tops[0])
    rows, lengths = np.concatenate(tops, axis=None), np.repeat([top.shape[1] for top in tops], pairs)
    places = Places(rows, np.repeat(np.arange(len(lengths)), lengths), np.arange(len(rows)), outcome.comparison.k)
    marked = Tops(places, outcome.relevant[lists].repeat(pairs), *outcome.among_equals[:, rows])
    return np.reshape([METRICS[metric](marked), METRICS["judged"](marked)], (2, -1, pairs))


def _tops(rows: np.ndarray, ranks: np.ndarray, weights: np.ndarray, k: int, metric: str) -> np.ndarray:
    """The first k of `rows` under each pair of weights. For a long list those span less than a half turn, in order."""
    size = len(rows)
    if size <= k and metric in ORDERLESS:
        return np.broadcast_to(rows, (len(weights), size))
    # A key is the weighted sum times the size, plus the item's place. So sorting breaks ties, and % finds the item.
    contenders = np.arange(size)
    if size > max(k, _SHORT):
        # An item that k others precede at both edges of the sector is in no top list between them.
        left, right = weights[[0, -1]] @ ranks * size + contenders
        contenders = np.flatnonzero(right <= right[np.argpartition(left, k - 1)[:k]].max())
    by_mi, by_t = ranks[:, contenders] * size
    keys = weights[:, :1] * by_mi + weights[:, 1:] * by_t + contenders
    return rows[np.sort(keys, axis=1)[:, :k] % max(size, 1)]


@cache
def _directions() -> tuple[np.ndarray, np.ndarray]:
    """Only the ratio of the weights matters. These are the distinct ratios by angle, and which each cell has."""
    cells = np.column_stack([_K_MI, _K_T]) // np.gcd(_K_MI, _K_T).clip(1)[:, None]
    # The cell without weights has no angle. It sorts last, and so gets a number beyond the directions.
    angles = np.where(cells.any(axis=1), np.arctan2(*cells.T), np.inf)
    _, first, of_cell = np.unique(angles, return_index=True, return_inverse=True)
    return cells[first[:-1]], of_cell
