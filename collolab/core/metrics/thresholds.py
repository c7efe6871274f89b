"""Plank and Šimko's evaluation: a measure accepts the candidates past a threshold, and is scored on that decision.

Each node is decided by the threshold that gives the best F-measure on other nodes.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from collolab.core.association.measures import label, lower_is_stronger
from collolab.core.association.ranking import Ranking, key_order
from collolab.core.association.scoring import available_measures, measure_names, score
from collolab.core.base.errors import InputError
from collolab.core.metrics.evidence import Evidence
from collolab.core.metrics.folds import deal
from collolab.core.metrics.outcome import Outcome, refuse_planned
from collolab.core.metrics.references import GOLD
from collolab.core.metrics.significance import t_interval
from collolab.core.metrics.verdict import standings

POSTER_MEASURES = ("mi", "df_score", "mod_df_score", "modifiability")
ACCEPT_ALL = "(accept all)"
ALL, MODIFIABLE = "all", "modifiable"
TOO_FEW_HITS = (
    "A threshold is chosen on other nodes than it is scored on, so at least two nodes need a candidate "
    "that the speakers accept or the dictionary lists."
)
_DRAWS = 40
_BANDS = {"up to 5": 5, "6 to 10": 10, "11 to 30": 30, "31 to 100": 100, "over 100": np.inf}


class TooFewHits(InputError):
    """One reference cannot be used, though another may."""


def evaluate_thresholds(
    candidates: pd.DataFrame, hits: pd.Series, measures: Sequence[str] = (), seed: int = 0
) -> pd.DataFrame:
    """Precision, recall and F-measure by `subset`, `breakdown`, `group` and `measure`, over the judged candidates.

    `gain` is the F-measure less that of MI, which is the poster's PMI. Intervals are of 95%, over nodes.
    """
    names = measure_names(candidates, ["mi", *(measures or default_measures(candidates))])
    ranking = Ranking(candidates)
    signs = np.array([-1.0 if lower_is_stronger(name) else 1.0 for name in names])
    strengths = np.column_stack([ranking.values(name) for name in names]) * signs
    rows = _described(candidates, hits)
    judged = hits.notna().to_numpy()
    is_modifiable = candidates.filter(["mod_sum", "modifiability", "mod_df_score"]).notna().any(axis=1).to_numpy()
    parts = []
    for subset, chosen in {ALL: judged, MODIFIABLE: judged & is_modifiable}.items():
        if rows["node"][chosen & rows["hit"]].nunique() < 2:
            continue
        in_subset = rows[chosen].reset_index(drop=True)
        accepted, cuts = _decide(in_subset, strengths[chosen], seed)
        for breakdown in (ALL, "frequency", "pattern", "length"):
            for group, members in in_subset.groupby(breakdown):
                lengths = members["length"].unique()
                threshold = signs * (cuts[lengths[0]] if len(lengths) == 1 else np.nan)
                labels = {"subset": subset, "breakdown": breakdown, "group": group, "measure": [*names, ACCEPT_ALL]}
                figures = _figures(members, accepted[:, :, members.index], is_tested=breakdown == ALL)
                parts.append(pd.DataFrame(labels | {"threshold": [*threshold, np.nan]} | figures))
    if not parts:
        raise TooFewHits(TOO_FEW_HITS)
    return pd.concat(parts, ignore_index=True)


def thresholds_table(outcomes: Sequence[Outcome], seed: int = 0) -> pd.DataFrame:
    """`evaluate_thresholds` by each reference with enough hits, for the poster's measures and the comparison's."""
    refuse_planned(outcomes[0], "Choosing a threshold")
    comparison, parts = outcomes[0].comparison, {}
    table = score(comparison.table, comparison.measures, comparison.pooled)
    measures = [*default_measures(table), *comparison.measures]
    for outcome in outcomes:
        hits = outcome.reference.hits(table).where(comparison.kept)
        with suppress(TooFewHits):
            parts[outcome.reference.name] = evaluate_thresholds(table, hits, measures, seed)
    if not parts:
        raise TooFewHits(TOO_FEW_HITS)
    table = pd.concat(parts, names=["reference"]).reset_index(0).reset_index(drop=True)
    return table.assign(simulated=table["reference"].eq(GOLD)) if comparison.simulated else table


def default_measures(candidates: pd.DataFrame) -> list[str]:
    available = available_measures(candidates)
    return [name for name in POSTER_MEASURES if name in available]


def best_threshold(strengths: np.ndarray, hits: np.ndarray) -> float:
    """Midway between the last score to accept and the next, which come strongest first and missing last."""
    scored = strengths[~np.isnan(strengths)]
    if not len(scored) or not hits.any():
        return np.nan
    following = np.append(scored[1:], scored[-1])
    ends = np.append(np.flatnonzero(scored != following), len(scored) - 1)
    best = ends[np.argmax(np.cumsum(hits)[ends] / (ends + 1 + hits.sum()))]
    return (scored[best] + following[best]) / 2


def finding(table: pd.DataFrame, subset: str = ALL) -> str:
    """Whether the poster's main result holds, or else how the best of the other measures compares with MI."""
    rows = table[table["subset"].eq(subset) & table["breakdown"].eq(ALL)].set_index("measure")
    others, mi = rows.drop(["mi", ACCEPT_ALL]), rows["f_measure"]["mi"]
    if others.empty:
        sentence = f"MI reaches an F-measure of {mi:.2f}."
    else:
        name = "df_score" if "df_score" in others.index else str(others["f_measure"].idxmax())
        row = others.loc[name]
        verb = "cannot be told apart from"
        if row["gain_low"] > 0 and not rows["may_be_best"]["mi"]:
            verb = "beats"
        elif row["gain_high"] < 0 and not row["may_be_best"]:
            verb = "loses to"
        sentence = f"{label(name)} {verb} MI here: its F-measure is {row['f_measure']:.2f} against {mi:.2f}."
    return f"{sentence} Accepting every candidate would give {rows['f_measure'][ACCEPT_ALL]:.2f}."


def _described(candidates: pd.DataFrame, hits: pd.Series) -> pd.DataFrame:
    columns = {
        "node": key_order(candidates["node"]),
        "hit": hits.to_numpy("bool", na_value=False),
        ALL: ALL,
        "frequency": pd.cut(candidates["f"].to_numpy("float64"), [-1, *_BANDS.values()], labels=list(_BANDS)),
        "pattern": candidates["pattern"].array,
        "length": (candidates["collocate"].str.count(" ") + 2).astype("str").add(" words").array,
    }
    return pd.DataFrame(columns)


def _decide(rows: pd.DataFrame, strengths: np.ndarray, seed: int) -> tuple[np.ndarray, dict[str, list[float]]]:
    """Whether each row is accepted, by draw, measure and row, and the thresholds that all rows would choose.

    Draw 0 holds each node out. The others choose the threshold from resampled nodes, to show how much it wavers.
    Each length has its own threshold, as a third word shifts the scale of every measure.
    """
    hits, nodes = rows["hit"].to_numpy(), np.unique(rows["node"], return_inverse=True)[1]
    folds, size = deal(nodes, np.ones(len(rows), bool), seed), nodes.max() + 1
    resampled = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), _DRAWS)
    accepted, cuts = np.ones((_DRAWS + 1, strengths.shape[1] + 1, len(rows)), bool), defaultdict(list)
    for length, members in rows.groupby("length").indices.items():
        for measure, scores in enumerate(strengths.T):
            order = np.asarray(members)[np.argsort(-scores[members], kind="stable")]
            choose = partial(_threshold_on, scores[order], hits[order])
            for fold in np.unique(folds[order]):
                held_out = order[folds[order] == fold]
                accepted[0, measure, held_out] = scores[held_out] >= choose(folds[order] != fold)
            redrawn = np.array([choose(times[nodes[order]]) for times in resampled])
            accepted[1:, measure, members] = scores[members] >= redrawn[:, None]
            cuts[str(length)].append(choose(1))
    return accepted, cuts


def _threshold_on(strengths: np.ndarray, hits: np.ndarray, times: np.ndarray | int) -> float:
    return best_threshold(np.repeat(strengths, times), np.repeat(hits, times))


def _figures(rows: pd.DataFrame, accepted: np.ndarray, is_tested: bool) -> dict[str, object]:
    nodes, hit = np.unique(rows["node"], return_inverse=True)[1], rows["hit"].to_numpy()
    returned = np.column_stack([np.bincount(nodes, column) for column in accepted[0]])
    right = np.column_stack([np.bincount(nodes, column & hit) for column in accepted[0]])
    both = returned + np.bincount(nodes, hit)[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, recall = right.sum(0) / returned.sum(0), right.sum(0) / hit.sum()
        f = np.where(hit.any(), 2 * right.sum(0) / both.sum(0), np.nan)
        # F is a ratio of sums over nodes. These are its linearised values per node, whose mean is F.
        by_node = f + (2 * right - f * both) / both.mean(0)
        by_draw = 2 * accepted[1:, :, hit].sum(2) / (accepted[1:].sum(2) + hit.sum())
    half = _half_width(by_node, by_draw)
    gain_half = _half_width(by_node - by_node[:, :1], by_draw - by_draw[:, :1])
    if len(np.unique(nodes[hit])) < 2:
        half[:] = gain_half[:] = np.nan  # the nodes say nothing about the spread
    gain, may_be_best = f - f[0], [None] * len(f)
    if is_tested and len(f) > 2:
        # The threshold wavers as raters would. Accepting all is a baseline, and no rival.
        evidence = replace(Evidence.of(by_node[:, :-1]), tastes=2 * np.cov(by_draw[:, :-1].T), raters=_DRAWS)
        may_be_best[:-1] = standings(evidence).may_be_best
    return {
        "precision": precision,
        "recall": recall,
        "f_measure": f,
        "low": np.maximum(f - half, 0),
        "high": np.minimum(f + half, 1),
        "gain": gain,
        "gain_low": np.maximum(gain - gain_half, -1),
        "gain_high": np.minimum(gain + gain_half, 1),
        "judged": len(rows),
        "hits": int(hit.sum()),
        "nodes": nodes.max() + 1,
        "may_be_best": pd.array(may_be_best, "boolean"),
    }


def _half_width(by_node: np.ndarray, by_draw: np.ndarray) -> np.ndarray:
    """Both the nodes scored and the threshold chosen could have been others.

    The threshold's variance counts twice, since nodes also choose each other's thresholds and so err together.
    """
    return np.hypot(t_interval(by_node)[1], 1.96 * np.sqrt(2 * by_draw.var(axis=0, ddof=1)))
