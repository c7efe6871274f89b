"""How small a difference between measures, or effect of one, a study can detect, known before anyone has rated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np
import pandas as pd

from collolab.core.base.wording import sentence

# Assumptions, in points of a five-point scale: how a list's candidates differ, and how ratings of one of them do
# beyond their raters' leniency. With that, ratings spread by 1.44, as on three real panels (1.33 to 1.56).
ITEM_SD, NOISE_SD = 0.85, 1.09
# Likewise how nodes differ in their mean rating, and raters in their slopes.
NODE_SD, SLOPE_SD = 0.3, 0.1
# The share of planned ratings that never count, since their raters leave or are screened out.
LOST = 0.2
# A study that misses a difference of this size cannot decide. On Krenn's labels even the worst measure is closer.
USUAL_GAP = 0.15
# With a wider margin than this, in points per standard deviation, a weak predictor cannot be told from none.
USEFUL_MARGIN = 0.15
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
class Sample:
    nodes: int
    items_per_node: float
    ratings_per_item: float  # their harmonic mean, since noise goes by 1 / ratings

    @property
    def variance(self) -> float:
        """Of an item's mean rating, allowing for the ratings that are lost and the items that keep none."""
        return ITEM_SD**2 / (1 - LOST**self.ratings_per_item) + NOISE_SD**2 / self.ratings_per_item / (1 - LOST)


@dataclass(frozen=True, eq=False)
class Forecast(Sample):
    """All differences are between the mean ratings of two measures' top lists, on a five-point scale."""

    # For each two measures, the variance of their difference at one node if a rating had a variance of 1.
    unlikeness: np.ndarray
    # What each measure's mean loses when the phrases that are hidden as unfit get the lowest rating.
    unfit_loss: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray, ratings: np.ndarray, nodes: int, hidden: np.ndarray) -> "Forecast":
        """From each item's `TopItems.weights` and number of ratings, and the weights of the `hidden` ones."""
        products = weights.T @ weights / nodes
        squares = np.diag(products)
        unlikeness = (squares[:, None] + squares - 2 * products).clip(0)
        return cls(
            nodes,
            len(ratings) / nodes,
            1 / np.mean(1 / ratings),
            unlikeness,
            _ABOVE_LOWEST * hidden.sum(axis=0) / nodes,
        )

    @property
    def detectable(self) -> float:
        """A measure this far behind the best is ruled out in four studies of five, even if the two are least alike."""
        return float(np.quantile(self.least_gaps, POWER, method="higher"))

    @property
    def can_decide(self) -> bool:
        return self.detectable <= USUAL_GAP

    def __str__(self) -> str:
        # No number of ratings tells more about other nodes than these nodes' true values do.
        at_best = replace(self, ratings_per_item=inf)
        return sentence("plan.txt", "reach", self, at_best, FEWEST_NODES, USUAL_GAP)

    @cached_property
    def least_gaps(self) -> np.ndarray:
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
        covariance *= self.variance / self.nodes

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


@dataclass(frozen=True, eq=False)
class EffectForecast(Sample):
    """Effects are in points of a five-point scale, for one standard deviation of a measure among the items."""

    ratings_per_rater: int
    # By measure, the share of its variance that informs its effect: `alone`, and `beyond` log frequency.
    informative: pd.DataFrame

    @classmethod
    def of(cls, items: pd.DataFrame, measures: Sequence[str], ratings_per_rater: int) -> "EffectForecast":
        """`items` has the measures and its number of `ratings`."""
        nodes = items["node"].nunique()
        columns = items[list(measures)].assign(log_f=np.log(items["f"].clip(1))).replace([np.inf, -np.inf], np.nan)
        z = ((columns - columns.mean()) / columns.std()).fillna(0)
        # Nodes differ by themselves, so a difference between nodes tells less than one within a node.
        between = (1 + len(items) / nodes * NODE_SD**2 / (ITEM_SD**2 + NOISE_SD**2)) ** -0.5
        z -= (1 - between) * z.groupby(items["node"]).transform("mean")
        explained = z.corrwith(z["log_f"]).fillna(0) ** 2 if z["log_f"].any() else 0
        informative = pd.DataFrame({"alone": z.var(), "beyond": z.var() * (1 - explained)}).drop(index="log_f")
        informative["beyond"] = informative["beyond"].drop(index="freq", errors="ignore")
        informative = informative.where(informative > 1e-9)
        return cls(nodes, len(items) / nodes, 1 / np.mean(1 / items["ratings"]), ratings_per_rater, informative)

    @property
    def margins(self) -> pd.DataFrame:
        """Half the width of each 95% interval."""
        from scipy.special import stdtrit

        items = self.nodes * self.items_per_node
        raters = max(items * self.ratings_per_item * (1 - LOST) / self.ratings_per_rater, 5)
        errors = (self.variance / items / self.informative + SLOPE_SD**2 / raters) ** 0.5
        # As the model does, with the raters as the sample.
        degrees = raters - np.array([2, 3])
        return errors * stdtrit(degrees, 0.975) * np.sqrt(raters / degrees)

    @property
    def detectable(self) -> float:
        """The effect that four studies of five would find, for the typical measure alone."""
        return float(self.margins["alone"].median() * (1.96 + 0.84) / 1.96)

    @property
    def can_decide(self) -> bool:
        return self.nodes >= FEWEST_NODES and self.margins["alone"].median() <= USEFUL_MARGIN

    def __str__(self) -> str:
        return sentence("plan.txt", "effects", self, self.margins["alone"].dropna(), self.margins["beyond"].dropna())
