"""Ways to turn the ratings of one camp of raters into a mean and a 95% interval per item, in points of the scale."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, stdtrit

from collolab.core.judgements.gold.rater_model import fit_raters
from collolab.core.judgements.panel import Panel, ratio
from collolab.core.judgements.scale import Scale

# A rater's leniency and correlation are shrunk as if they had this many more ratings, all typical.
PRIOR_RATINGS = 10
# Likewise an item's variance, towards that of all items.
PRIOR_DEGREES = 4
LEAST_WEIGHT = 1e-6
# The model's raters are standardised, so its items differ less in variance, and the prior can be firmer.
MODEL_PRIOR_DEGREES = 8
# No straight line fits a rater exactly. That error is as large as the one that this many ratings would leave.
MISFIT_RATINGS = 150
# A rater is fully attentive if the items explain this share of what they explain of a typical rater's variance.
ATTENTIVE = 0.7
# The raters of different lists may differ in leniency by this many times the variance that chance would give them.
LISTS_BY_CHANCE = 1.5
# The standard deviation of leniency, as a share of the scale's range, where no shared item shows it.
USUAL_LENIENCY = 1 / 8


class Fit(NamedTuple):
    # Per item. The interval reaches so far from the mean, or with two rows so far below and so far above it.
    mean: np.ndarray
    margin: np.ndarray
    # Per rater.
    leniency: np.ndarray | float = 0
    weight: np.ndarray | float = 1


def modelled(panel: Panel, scale: Scale) -> Fit:
    """The rating that the average attentive rater would give, by a model of each rater's leniency, range and noise."""
    if np.ptp(panel.value) == 0:
        return plain_mean(panel, scale)
    baselines, loadings, noise = fit_raters(panel)
    # How much one rating of each rater tells of an item's level.
    precisions = loadings**2 / noise
    # Scores speak for all raters alike, but for those who hardly agree.
    explained = precisions / (1 + precisions)
    shares = np.minimum(explained / (ATTENTIVE * np.median(explained[panel.present])), 1) ** 2 * panel.present
    shares /= shares.sum()
    baseline, loading = shares @ baselines, shares @ loadings
    leniency = baselines - baseline

    weights = precisions[panel.rater]
    implied, spread = _moments(panel, (panel.value - baselines[panel.rater]) / loadings[panel.rater], weights)
    # The expected level is the implied one drawn towards 0, the more so the fewer ratings there are. That would bias
    # a study with one rating an item, so it is undone as far as the usual raters would have caused it.
    precision = panel.item_sums(weights)
    undone = np.maximum(precision, panel.per_item * weights.mean())
    level = implied * precision / (1 + precision) * ratio(1 + undone, undone)
    offset, offset_variance = _offsets_of_lists(panel, leniency, scale)

    margin = np.full(panel.items, np.inf)
    if panel.per_item.max() > 1:
        effective, degrees = precision / weights.mean(), np.maximum(panel.per_item - 1, 0)
        own, pooled = _variances(panel, scale, effective * spread * loading**2, degrees, MODEL_PRIOR_DEGREES)
        variance = ratio(own, effective) + pooled / MISFIT_RATINGS + offset_variance
        of_raters = shares @ leniency**2 + level**2 * (shares @ (loadings - loading) ** 2)
        margin = _margin(panel, variance, of_raters, degrees + MODEL_PRIOR_DEGREES)
    return Fit(baseline + loading * level + offset, margin, leniency, precisions / np.median(precisions[panel.present]))


def _offsets_of_lists(panel: Panel, leniency: np.ndarray, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """What the model wrongly took off each item as leniency, and the variance of that.

    It supposes that raters get items at random. If one group got a list of good phrases and another a list of bad ones,
    it would call the first group lenient. That shows when groups differ far more than raters of the same items do.
    """
    of_its_raters = panel.item_means(leniency[panel.rater])
    within = (USUAL_LENIENCY * scale.range) ** 2
    if degrees := len(panel) - np.count_nonzero(panel.per_item):
        within = np.sum((leniency[panel.rater] - of_its_raters[panel.item]) ** 2) / degrees
    by_chance = ratio(within, panel.per_item)
    allowed, observed = LISTS_BY_CHANCE * np.nanmean(by_chance), np.nanvar(of_its_raters)
    wrongly = 1 - allowed / observed if observed > allowed else 0
    return wrongly * of_its_raters, wrongly * by_chance


def weighted(panel: Panel, scale: Scale) -> Fit:
    """Take off each rater's leniency, then weigh raters by how well they follow the others."""
    shared = panel.shared()
    n = shared.per_rater
    leniency = shared.rater_sums(shared.value - _others_mean(shared, shared.value)) / (n + PRIOR_RATINGS)
    leniency -= leniency[panel.present].mean()
    corrected = shared.value - leniency[shared.rater]
    x, y = shared.centred(corrected), shared.centred(_others_mean(shared, corrected))
    xx, yy = shared.rater_sums(x**2), shared.rater_sums(y**2)
    # Pearson's correlation, or 0 where either side is constant but for rounding error.
    r = np.nan_to_num(ratio(shared.rater_sums(x * y), np.sqrt(xx * yy) * (np.minimum(xx, yy) > 1e-12)))
    shrunk = (n * r + PRIOR_RATINGS * np.median(r[panel.present])) / (n + PRIOR_RATINGS)
    weight = np.maximum(shrunk, 0) ** 2 + LEAST_WEIGHT
    return _weighted_mean(panel, scale, panel.value - leniency[panel.rater], leniency, weight)


def plain_mean(panel: Panel, scale: Scale) -> Fit:
    return _weighted_mean(panel, scale, panel.value, np.zeros(panel.raters), np.ones(panel.raters))


def z_scores(panel: Panel, scale: Scale) -> Fit:
    """Standardise each rater, then return to the scale by the overall mean and the raters' pooled deviation."""
    overall = panel.value.mean()
    values = overall + panel.standardised().value * panel.centred(panel.value).std()
    return _weighted_mean(panel, scale, values, panel.rater_means() - overall, np.ones(panel.raters))


def median(panel: Panel, scale: Scale) -> Fit:
    """The middle rating, with the sign test's interval, which is the whole scale below six ratings."""
    middle = panel.item_medians()
    sizes, size = np.unique(panel.per_item, return_inverse=True)
    rank = np.array([np.sum(bdtr(np.arange(n), n, 0.5) <= 0.025) - 1 for n in sizes])[size]
    ends = panel.item_quantiles(np.array([rank, panel.per_item - 1 - rank]))
    return Fit(middle, np.where(rank < 0, np.inf, abs(ends - middle)))


def _others_mean(shared: Panel, values: np.ndarray) -> np.ndarray:
    return (shared.item_sums(values)[shared.item] - values) / (shared.per_item[shared.item] - 1)


def _weighted_mean(panel: Panel, scale: Scale, values: np.ndarray, leniency: np.ndarray, weight: np.ndarray) -> Fit:
    weights = weight[panel.rater]
    mean, spread = _moments(panel, values, weights)
    margin = np.full(panel.items, np.inf)
    if panel.per_item.max() > 1:
        effective = ratio(panel.item_sums(weights) ** 2, panel.item_sums(weights**2))
        own, _ = _variances(panel, scale, effective * spread, effective - 1, PRIOR_DEGREES)
        margin = _margin(panel, own / effective, leniency[panel.present].var(), effective - 1 + PRIOR_DEGREES)
    return Fit(mean, margin, leniency, weight)


def _moments(panel: Panel, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's weighted mean and variance."""
    total = panel.item_sums(weights)
    mean = ratio(panel.item_sums(weights * values), total)
    return mean, ratio(panel.item_sums(weights * (values - mean[panel.item]) ** 2), total)


def _variances(
    panel: Panel, scale: Scale, squares: np.ndarray, degrees: np.ndarray, prior: int
) -> tuple[np.ndarray, float]:
    """The variance of one rating of each item, drawn towards that of all items, and the latter."""
    # Rounding to the scale's steps adds this much, however well raters agree.
    pooled = max(np.nansum(squares) / np.nansum(degrees), scale.step(panel.value) ** 2 / 12)
    return (squares + prior * pooled) / (degrees + prior), pooled


def _margin(panel: Panel, variance: np.ndarray, of_raters: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Half of a 95% t interval. Another panel would differ as a whole, as far as the variance `of_raters` says."""
    # The function is slow, and many items share their degrees of freedom.
    distinct, at = np.unique(degrees, return_inverse=True)
    return stdtrit(distinct, 0.975)[at] * np.sqrt(variance + of_raters / (panel.present.sum() - 1))
