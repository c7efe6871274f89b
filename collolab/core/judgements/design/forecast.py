"""How small a difference between measures a study can detect, known before anyone has rated."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from collolab.core.base.wording import sentence

# Assumptions, in points of a five-point scale: how a list's candidates differ, and how ratings of one of them do
# beyond their raters' leniency. With that, ratings spread by 1.44, as on three real panels (1.33 to 1.56).
ITEM_SD, NOISE_SD = 0.85, 1.09
# The share of planned ratings that never count, since their raters leave or are screened out.
LOST = 0.2
# A study that misses a difference of this size cannot decide. On Krenn's labels even the worst measure is closer.
USUAL_GAP = 0.15
LEVEL, POWER = 0.05, 0.8
_FIRST_LOOK = 0.04
# With fewer nodes, no way of flipping their signs is rare enough.
FEWEST_NODES = 6
_STUDIES = 2_000
# How far the usual candidate is from the lowest rating.
_ABOVE_LOWEST = 2.5


def level_at(look: int) -> float:
    """Most studies have one look, so that gets most of LEVEL. Each follow-up gets half of what is left."""
    return _FIRST_LOOK if look == 1 else (LEVEL - _FIRST_LOOK) / 2 ** (look - 1)


@dataclass(frozen=True, eq=False)
class Forecast:
    """All differences are between the mean ratings of two measures' top lists, on a five-point scale."""

    nodes: int
    items_per_node: float
    ratings_per_item: float
    # For each two measures, the variance of their difference at one node if a rating had a variance of 1.
    unlikeness: np.ndarray
    # What each measure's mean loses when the phrases that are hidden as unfit get the lowest rating.
    unfit_loss: np.ndarray
    lost: float = LOST

    @classmethod
    def of(cls, weights: np.ndarray, ratings: np.ndarray, nodes: int, hidden: np.ndarray) -> "Forecast":
        """From each item's `TopItems.weights` and number of ratings, and the weights of the `hidden` ones."""
        products = weights.T @ weights / nodes
        squares = np.diag(products)
        # Noise goes by 1 / ratings, so this is their harmonic mean.
        typical = float(1 / np.mean(1 / ratings))
        unlikeness = (squares[:, None] + squares - 2 * products).clip(0)
        return cls(nodes, len(ratings) / nodes, typical, unlikeness, _ABOVE_LOWEST * hidden.sum(axis=0) / nodes)

    @property
    def detectable(self) -> float:
        """A measure this far behind the best is ruled out in four studies of five, even if the two are least alike."""
        return float(np.quantile(self._least_gaps, POWER, method="higher"))

    @property
    def can_decide(self) -> bool:
        return self.detectable <= USUAL_GAP

    def power(self, gap: float) -> float:
        """The chance that a measure this far behind the best is ruled out."""
        return float(np.mean(self._least_gaps <= gap))

    def __str__(self) -> str:
        # No number of ratings tells more about other nodes than these nodes' true values do.
        at_best = replace(self, ratings_per_item=inf)
        return sentence("plan.txt", "reach", self, at_best, FEWEST_NODES, USUAL_GAP)

    @cached_property
    def _least_gaps(self) -> np.ndarray:
        """For each of many imagined studies, the least gap at which the test would rule out the trailing measure.

        That is one of the two least alike, and the best is the other. The rest lie between them as their lists do.
        """
        if self.nodes < FEWEST_NODES or not self.unlikeness.any():
            return np.array([inf])
        pair = np.unravel_index(self.unlikeness.argmax(), self.unlikeness.shape)
        best, last = sorted(pair, key=lambda measure: self.unlikeness[measure].sum())
        others = np.flatnonzero(self.unlikeness[last] > 1e-12)
        apart = self.unlikeness[last, others]
        # Of the others' leads over the last: cov(a, b) = (var a + var b − var(a − b)) / 2.
        covariance = (apart[:, None] + apart - self.unlikeness[np.ix_(others, others)]) / 2
        share_of_gap = covariance[others == best][0] / self.unlikeness[last, best]
        rated = 1 - self.lost**self.ratings_per_item
        covariance *= (ITEM_SD**2 / rated + NOISE_SD**2 / self.ratings_per_item / (1 - self.lost)) / self.nodes

        random = np.random.default_rng(0)
        luck = random.multivariate_normal(np.zeros(len(others)), covariance, _STUDIES, check_valid="ignore")
        # A study does not know its standard errors, and estimates them from its nodes.
        misjudged = np.sqrt(random.chisquare(self.nodes - 1, (_STUDIES, 1)) / (self.nodes - 1))
        errors = np.sqrt(np.diag(covariance)) * misjudged
        level, chance = level_at(1), luck / errors
        critical = max(np.quantile(chance.max(axis=1), 1 - level), np.quantile(chance, 1 - level / 2))
        needed, share_of_gap = critical * errors - luck, share_of_gap.clip(1e-9)
        at_bottom = needed + self.unfit_loss[others] - self.unfit_loss[last]
        return np.maximum((needed / share_of_gap).min(axis=1), (at_bottom / share_of_gap).min(axis=1))
