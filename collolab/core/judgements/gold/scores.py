"""A score, a 95% interval and a verdict per item, by one of METHODS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from collolab.core.judgements.gold.camps import find_camps, separate_panels
from collolab.core.judgements.gold.estimators import Fit, median, modelled, plain_mean, weighted, z_scores
from collolab.core.judgements.options import GoldOptions
from collolab.core.judgements.panel import Panel, ratio
from collolab.core.judgements.scale import Scale

RATINGS_FOR_VERDICT = 3
# So few people who answer yes or no are judges, and no sample of speakers.
MOST_JUDGES = 5


class Estimate(NamedTuple):
    # Per item. The first three run from −1 to 1.
    score: np.ndarray
    low: np.ndarray
    high: np.ndarray
    verdict: np.ndarray
    # Per rater. `leniency` is in scale points. Each camp has a number, and the raters of an undivided panel have 0.
    leniency: np.ndarray
    weight: np.ndarray
    camp: np.ndarray
    # For each panel, the raters of each of its camps, and the items that it scores.
    panels: list[tuple[list[np.ndarray], np.ndarray]]


class Method(NamedTuple):
    label: str
    fit: Callable[[Panel, Scale], Fit]
    # Weights that follow agreement would silence a minority, so each camp is then fitted by itself.
    weighs_raters: bool = False

    def estimate(self, ratings: Panel, scale: Scale, like: Estimate | None = None) -> Estimate:
        """With `like`, which was made of these raters and more, they keep their panels and camps."""
        panels = like.panels if like else [(self._camps(panel), items) for panel, items in separate_panels(ratings)]
        mean, margin = np.full(ratings.items, np.nan), np.zeros((2, ratings.items))
        leniency, weight = np.full((2, ratings.raters), np.nan)
        panel_size, number = np.zeros(ratings.items), np.zeros(ratings.raters, int)
        for raters, items in panels:
            camps = [camp for camp in map(ratings.of_raters, raters) if len(camp)]
            fits = [self.fit(camp, scale) for camp in camps]
            for camp, fit in zip(camps, fits, strict=True):
                np.copyto(leniency, fit.leniency, where=camp.present)
                np.copyto(weight, fit.weight, where=camp.present)
                panel_size[items] += camp.present.sum()
                if len(camps) > 1:
                    number[camp.present] = number.max() + 1
            if fits:
                fit = _by_size(camps, fits) if len(fits) > 1 else fits[0]
                np.copyto(mean, fit.mean, where=items)
                np.copyto(margin, fit.margin, where=items)

        score, low, high = scale.signed(np.array([mean, mean - margin[0], mean + margin[1]]))
        side = np.select([low > 0, high < 0], [1, -1]) * (ratings.per_item >= RATINGS_FOR_VERDICT)
        # One judge's answer stands, and so does the unanimous yes or no of a few.
        plain = scale.signed(ratings.item_means())
        is_unanimous = (abs(plain) == 1) & (scale.range == 1) & (panel_size <= MOST_JUDGES)
        side = np.where(is_unanimous | (ratings.present.sum() == 1), plain, side)
        verdict = np.select([side > 0, side < 0], ["collocation", "not"], "undecided")
        return Estimate(score, low, high, verdict, leniency, weight, number, panels)

    def _camps(self, panel: Panel) -> list[np.ndarray]:
        return find_camps(panel) if self.weighs_raters else [panel.present]


def _by_size(camps: list[Panel], fits: list[Fit]) -> Fit:
    """The camps' means as one, in which each counts by how many ratings it usually gives an item."""
    has_rated = np.array([camp.per_item > 0 for camp in camps])
    sizes = [len(camp) for camp in camps] / has_rated.sum(axis=1)
    shares = ratio(sizes[:, None] * has_rated, sizes @ has_rated)
    means = np.where(has_rated, [fit.mean for fit in fits], 0)
    margins = np.where(has_rated, [fit.margin for fit in fits], 0)
    mean = np.sum(shares * means, axis=0)

    # The camps' sizes are a sample too, and a camp that has not rated an item may differ as camps usually do.
    between = np.sum(shares * (means - mean) ** 2, axis=0)
    squared_gap = 2 * np.nansum(between) / max(np.nansum(1 - np.sum(shares**2, axis=0)), 1e-9)
    absent = 1 - sizes @ has_rated / sizes.sum()
    variance = between / np.sum([camp.present for camp in camps]) + absent**2 * squared_gap
    return Fit(mean, np.sqrt(np.sum((shares * margins) ** 2, axis=0) + 1.96**2 * variance))


DEFAULT_METHOD = GoldOptions.method
METHODS = {
    "model": Method("Agreement-weighted model", modelled, weighs_raters=True),
    "weighted": Method("Agreement-weighted mean", weighted, weighs_raters=True),
    "mean": Method("Plain mean", plain_mean),
    "z": Method("Mean of z-scores", z_scores),
    "median": Method("Median", median),
}
