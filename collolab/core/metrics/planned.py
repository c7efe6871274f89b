"""Scoring a planned study, in which only the items on which the measures differ were rated, about once each."""

from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.judgements.design.contrasts import contrasts
from collolab.core.judgements.design.plans import StudyPlan
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.definitions import ADVANTAGE, SPEARMAN, UNFIT, UNKNOWN
from collolab.core.metrics.outcome import AS_RATED, Outcome, Scenario
from collolab.core.metrics.references import EXPRESSION, Reference, rows_in
from collolab.core.metrics.significance import t_interval

# A plan leaves out what is unfit to show. If it lacks more than that could be, it is of other candidates.
_MOST_UNFIT = 0.3
# In widths of the 95% interval. Chance seldom takes one of several measures this far from the others.
_UNEVEN = 1.5


class PlannedOutcome(Outcome):
    """It has differences between measures and no levels, since the items that all top lists share are unknown.

    It uses plain mean ratings. A yes or no from one rating is biased, and so is a score that a model has shrunk.
    Its own arrays have an element for each item on which the top lists differ.
    """

    is_planned = True

    def __init__(self, comparison: Comparison, reference: Reference, plan: StudyPlan, correlate: bool = False) -> None:
        self.plan = plan
        super().__init__(comparison, reference, correlate)
        rows, shares = self.pool
        differs = np.ptp(shares, axis=1) > 0
        self.differing, self.shares = rows[differs], shares[differs]
        self.lists = comparison.list_of[self.differing]
        self.rated = self.judged[self.differing]

        # Two ratings make a difference. A follow-up compares fewer measures, and leaving out the rated nodes on
        # which those agree would widen their gaps.
        is_agreed = self._count(np.ones(len(self.lists))) == 0
        node_is_rated = self.covered.reshape(-1, len(comparison.patterns)).any(axis=1).repeat(len(comparison.patterns))
        is_known = (self._count(self.rated) >= 2) | (is_agreed & node_is_rated)
        self.covered = is_known & (comparison.sizes > 0)

        unasked = ~self.asked[self.differing] & self.covered[self.lists]
        is_planned = [name in (plan.measures or comparison.measures) for name in comparison.measures]
        expected = self.covered[self.lists] & (self.shares[:, is_planned].max(axis=1, initial=0) > 0)
        expected &= self.shares[:, is_planned].min(axis=1, initial=1) < 1
        is_these_candidates = (unasked & expected).sum() <= _MOST_UNFIT * expected.sum()
        # What is left of a tie may have been cut off by the alphabet.
        is_sure = (self.shares == 1).any(axis=1) | self.has_whole_ties
        self.unfit = unasked & expected & is_sure & is_these_candidates
        self.unplanned = unasked & ~self.unfit
        if self.unfit.any():
            self.metrics.append(UNFIT)

    @cached_property
    def asked(self) -> np.ndarray:
        items = self.plan.items
        columns = EXPRESSION if items["pattern"].ne("").any() else ("node", "collocate")
        return self.judged | (self.unknown > 0) | (rows_in(items, self.comparison.table, columns) >= 0)

    def scores(self, metric: str, scenario: Scenario = AS_RATED) -> np.ndarray:
        if metric == SPEARMAN:
            return super().scores(metric, scenario)
        if metric == ADVANTAGE:
            return self.where_covered(self._advantage(scenario))
        marks = {"judged": self.rated, UNKNOWN: self.unknown[self.differing], UNFIT: self.unfit}[metric]
        # Of what a measure has and some other lacks.
        with np.errstate(invalid="ignore"):
            shares = self.sums(self.shares * marks[:, None], self.lists) / self.sums(self.shares, self.lists)
        return self.where_covered(shares)

    def correction(self, metric: str) -> np.ndarray | float:
        """Scores are free of the raters' leniency, so in points of the scale they show a gap more sharply."""
        score, rating = self.reference.score, self.reference.pairs["rating"].to_numpy(float)
        if metric != ADVANTAGE or not np.ptp(score):
            return 0.0
        return np.polyval(np.polyfit(score, rating, 1), score) - rating

    def has_bottom(self, metric: str) -> bool:
        return super().has_bottom(metric) or (metric == ADVANTAGE and bool(self.bottom.any()))

    def has_unasked(self, metric: str) -> bool:
        return metric == ADVANTAGE and bool(self.unplanned.any())

    @cached_property
    def bottom(self) -> np.ndarray:
        """The items that may lack a rating because they are poor. The others lost theirs by chance.

        A file need not say why an item has no rating. If such gaps fall on some measures more, they are no chance.
        """
        is_unknown = self.unknown[self.differing] > 0
        lost = self.asked[self.differing] & ~self.rated & ~is_unknown
        losses = self.sums(self._contrasts * lost[:, None], self.lists)
        mean, half, _ = t_interval(self.by_node(self.where_covered(losses)))
        is_uneven = (np.abs(mean) > _UNEVEN * half + 1e-12).any()
        return self.unfit | (is_unknown & ~self.rated) | (lost & is_uneven)

    @cached_property
    def unrated(self) -> np.ndarray:
        return self.differing[~self.rated & self.covered[self.lists]]

    def never_asked(self) -> np.ndarray:
        return self.shares[self.unplanned].sum(axis=0) / self.shares[self.covered[self.lists]].sum(axis=0).clip(1e-12)

    def not_scorable(self) -> pd.DataFrame:
        return self.comparison.lists[~self.covered & (self._count(self.asked[self.differing]) > 0)]

    def _top_list_metrics(self) -> list[str]:
        return [ADVANTAGE, *(name for name in super()._top_list_metrics() if name in ("judged", UNKNOWN))]

    def _advantage(self, scenario: Scenario) -> np.ndarray:
        """A covariance over a list's differing items, of their contrasts and their ratings.

        The covariance of a random sample is unbiased, so items that lost their one rating by chance bias nothing.
        """
        low, high = self.reference.ends
        ratings = self.of_rows(self.reference.pairs["rating"].to_numpy(float) + self._shift(scenario), self.differing)
        known, skipped = self.rated, self.bottom
        if scenario.at_bottom:
            ratings = np.where(skipped, low, ratings)
            known, skipped = known | skipped, np.zeros_like(skipped)
        answered = self._count(known)
        means = (self._count(ratings * known) / answered.clip(1))[self.lists, None]
        sums = self.sums(self._contrasts * (ratings[:, None] - means) * known[:, None], self.lists)
        asked = self._count(~skipped & ~self.unplanned)
        advantage = sums * ((asked - 1).clip(0) / (answered - 1).clip(1))[:, None]
        if scenario.favoured is None:
            return advantage
        # An unplanned item has the highest rating as far as the favoured measure has it, and otherwise the lowest.
        favoured = np.minimum(self.shares[:, [scenario.favoured]], self.shares)
        doubtful = (self.shares * (low - means) + favoured * (high - low)) * self.unplanned[:, None]
        return advantage + self.sums(doubtful, self.lists) / self.comparison.k

    @cached_property
    def _contrasts(self) -> np.ndarray:
        return contrasts(self.shares, self.comparison.k)

    def _count(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.lists, values, self.comparison.n_lists)
