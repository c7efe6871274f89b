"""A one-factor model of the raters: rating = baseline + loading × the item's level + noise.

Levels are standard normal. It is fitted by expectation-maximisation, with each rater's figures drawn towards the
typical rater's, so that it also copes with raters who gave few ratings or shared few items.
"""

import numpy as np

from collolab.core.judgements.panel import Panel

ROUNDS = 20
# Each figure of a rater is shrunk as if they had given this many more ratings, all typical.
PRIOR_LENIENCY = 1
PRIOR_SPREAD = 4
PRIOR_LOADING = 10
PRIOR_NOISE = 10
# Of a rater's variance. Without these bounds, one who repeats another exactly would take all the weight, and one who
# runs against the others would be read backwards.
LEAST_NOISE = 0.02
LEAST_LOADING = 0.01


def fit_raters(panel: Panel) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rater's baseline, loading and variance of noise, in points. The panel must hold two ratings that differ."""
    n, present, overall = panel.per_rater, panel.present, panel.value.mean()
    # Each rater's standard deviation, which is their use of the scale.
    squares = panel.rater_sums(panel.centred(panel.value) ** 2)
    spread = np.sqrt((squares + PRIOR_SPREAD * panel.value.var()) / (np.maximum(n - 1, 0) + PRIOR_SPREAD))

    def typical(figures: np.ndarray) -> np.ndarray:
        """The median rater's figure, at each rater's spread. NumPy's median would take a third of a small fit."""
        ordered = np.sort((figures / spread)[present])
        middle = len(ordered) // 2
        return spread * (ordered[middle] + ordered[-1 - middle]) / 2

    x = panel.value - overall
    sum_x, sum_xx = panel.rater_sums(x), panel.rater_sums(x**2)
    rated, values = panel.matrix(np.ones(len(panel))), panel.matrix(x)
    rated_by, values_by = rated.T, values.T
    # It starts from half signal and half noise.
    leniency, loading, noise = sum_x / (n + PRIOR_NOISE), spread * np.sqrt(0.5), spread**2 / 2
    for _ in range(ROUNDS):
        # What the raters' figures make of each item's level t.
        slope = loading / noise
        variance = 1 / (1 + rated @ (loading * slope))
        t = variance * (values @ slope - rated @ (leniency * slope))
        sum_t, sum_xt, sum_tt = rated_by @ t, values_by @ t, rated_by @ (t**2 + variance)

        # Each rater's regression of ratings on levels.
        leniency = (sum_x - loading * sum_t) / (n + PRIOR_LENIENCY)
        products = sum_xt - leniency * sum_t
        loading = (products + PRIOR_LOADING * typical(loading)) / (sum_tt + PRIOR_LOADING)
        loading = np.maximum(loading, LEAST_LOADING * spread)
        residual = sum_xx - 2 * leniency * sum_x + n * leniency**2 - 2 * loading * products + loading**2 * sum_tt
        # A rater who uses more of the scale is expected to be noisier, but less than in proportion.
        noise = (residual + PRIOR_NOISE * typical(noise)) / (n + PRIOR_NOISE)
        noise = np.maximum(noise, LEAST_NOISE * spread**2)
    return overall + leniency, loading, noise
