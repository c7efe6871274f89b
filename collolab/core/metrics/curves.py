"""What happens further down the lists, and how alike the measures' rankings are."""

import numpy as np
import pandas as pd

from collolab.core.base import work
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.outcome import Outcome, refuse_planned
from collolab.core.metrics.significance import known_mean

_POINTS = 100


def curves(outcome: Outcome) -> pd.DataFrame:
    """Mean precision, recall and share rated of each measure's top lists, down to twice the study's k."""
    refuse_planned(outcome, "A curve")
    comparison = outcome.comparison
    depth = max(min(2 * comparison.k, comparison.sizes.max()), 1)
    ks = np.unique(np.linspace(1, depth, min(depth, _POINTS)).round().astype("int64"))
    returned = np.minimum(comparison.sizes[:, None], ks)
    parts = []
    for measure in comparison.measures:
        places = comparison.whole(measure).top(depth)
        cells = (places.lists * len(ks) + ks.searchsorted(places.rank))[places.inside]
        by_place = (places.tie_total(marks[places.rows]) / places.tie_size for marks in (outcome.hit, outcome.judged))
        hits, judged = (
            np.bincount(cells, values[places.inside], returned.size).reshape(returned.shape).cumsum(axis=1)
            for values in by_place
        )
        with np.errstate(invalid="ignore"):
            shares = {"precision": hits / returned.clip(1), "recall": hits / outcome.relevant[:, None]}
            shares["judged"] = judged / returned
        means = {name: known_mean(outcome.by_node(outcome.where_covered(values))) for name, values in shares.items()}
        parts.append(pd.DataFrame({"measure": measure, "k": ks} | means))
    return pd.concat(parts, ignore_index=True)


def correlations(comparison: Comparison) -> pd.DataFrame:
    """Spearman's correlation of each two measures within a list, averaged over the lists where both vary."""
    lists, count = comparison.list_of, comparison.n_lists
    middles = ((np.bincount(lists, minlength=count) + 1) / 2).take(lists)

    def unit(measure: str) -> tuple[np.ndarray, np.ndarray]:
        centred = comparison.ranking.ranks(measure) - middles
        lengths = np.sqrt(np.bincount(lists, centred**2, count))
        return centred / np.where(lengths > 0, lengths, 1).take(lists), (lengths > 0) * 1.0

    with work.threads() as workers:
        units, varying = map(np.stack, zip(*workers.map(unit, comparison.measures), strict=True))
    with np.errstate(invalid="ignore"):
        means = units @ units.T / (varying @ varying.T)
    return pd.DataFrame(means, comparison.measures, comparison.measures)
