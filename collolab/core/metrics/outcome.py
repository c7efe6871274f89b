"""How the measures fare by one reference, list by list."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.association.places import Places
from collolab.core.association.ranking import key_order
from collolab.core.base.errors import InputError
from collolab.core.metrics.comparison import ALL, Comparison
from collolab.core.metrics.definitions import DESCRIBED, METRICS, ORDERLESS, SPEARMAN, UNKNOWN, Tops
from collolab.core.metrics.references import Reference, rows_in
from collolab.core.metrics.significance import known_mean, t_interval

_RANGE_STEPS = 20
# Ties of which less than this was asked were cut by the alphabet, as in surveys of 0.2.0, or sampled.
_WHOLE_TIES = 0.8
_FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True)
class Scenario:
    """A way in which the judgements could have been otherwise."""

    shift: np.ndarray | float = 0.0  # is added to the mean rating of each of the reference's pairs
    at_bottom: bool = False  # unknown words and unfit phrases get the lowest rating
    favoured: int | None = None  # what was never asked turns out as well as it can for this measure
    without: int | None = None  # a batch of nodes that a pooled list does without


AS_RATED = Scenario()


class Outcome:
    """Arrays have a row per list and a column per measure."""

    is_planned = False

    def __init__(self, comparison: Comparison, reference: Reference, correlate: bool = False) -> None:
        self.comparison, self.reference = comparison, reference
        self.pair = reference.rows_of(comparison.table)
        self.judged = (self.pair >= 0) | (not reference.is_gold)
        self.hit, self.score = self.of_rows(reference.hit), self.of_rows(reference.score)
        self._pair_lists = comparison.lists_for(reference.pairs)
        if comparison.rated_only:
            self._pair_lists[rows_in(comparison.table[comparison.kept], reference.pairs) < 0] = -1
        self.covered = self._by_list(np.ones(len(reference.pairs))) > 0
        self.relevant = self._by_list(reference.hit)
        self.metrics = self._top_list_metrics() if reference.has_hits else []
        if correlate and reference.is_gold:
            self.metrics.append(SPEARMAN)

    def of_rows(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Values of the reference's pairs as values of candidates. One that it lacks gets 0."""
        return np.append(values, values.dtype.type(0))[self.pair[rows]]

    @cached_property
    def unknown(self) -> np.ndarray:
        """For each candidate, the share of its answers that said that a word was unknown."""
        if self.reference.unknown is None:
            return np.zeros(len(self.pair))
        unrated = rows_in(self.reference.unknown, self.comparison.table) >= 0
        return np.where(self.judged, self.of_rows(self.reference.pairs["unknown"].to_numpy(float)), unrated)

    @cached_property
    def asked(self) -> np.ndarray:
        return self.judged | (self.unknown > 0)

    @cached_property
    def places(self) -> Places:
        """The top lists. Where only some members of the ties at the cut were asked, those take the ties' places."""
        places = self.comparison.top_lists
        if not self.has_sampled_ties:
            return places
        places = places.where(np.lexsort((~self.asked[places.rows], places.ties)))
        return places.where(places.inside | self.asked[places.rows])

    @cached_property
    def has_whole_ties(self) -> bool:
        places = self.comparison.top_lists
        tied = np.setdiff1d(places.rows, places.rows[places.share == 1])
        tied = tied[self.covered[self.comparison.list_of[tied]]]
        return bool(self.asked[tied].sum() >= _WHOLE_TIES * len(tied))

    @cached_property
    def has_sampled_ties(self) -> bool:
        return not self.has_whole_ties and not self._ratings_follow_the_alphabet()

    @cached_property
    def pool(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that some top list holds, and each one's share in each measure's."""
        return self._pooled(self.places)

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        return {name: self.scores(name) for name in self.metrics}

    def scores(self, metric: str, scenario: Scenario = AS_RATED) -> np.ndarray:
        if metric == SPEARMAN:
            return self._correlations(scenario)
        tops = self._tops if scenario is AS_RATED else self._tops_in(scenario)
        if metric == UNKNOWN:
            return self._by_measure(tops.mean(self.unknown[tops.places.rows], np.nan))
        return self._by_measure(METRICS[metric](tops))

    @cached_property
    def among_equals(self) -> np.ndarray:
        """Each candidate's hit, score and judged, averaged over those with its counts, which no weights can part."""
        places = self.comparison.ranking.places("rrsum")
        marks = np.empty((3, len(places.rows)))
        for averaged, values in zip(marks, (self.hit, self.score, self.judged), strict=True):
            averaged[places.rows] = places.tie_total(values[places.rows]) / places.tie_size
        return marks

    def telling(self, metric: str) -> np.ndarray:
        """The lists that can tell measures apart. One that fits whole into the top is the same for them all."""
        return self.covered & (self.comparison.sizes > (self.comparison.k if metric in ORDERLESS else 1))

    def correction(self, metric: str) -> np.ndarray | float:
        """What a test adds to each pair's mean rating."""
        return 0.0

    def has_bottom(self, metric: str) -> bool:
        """Whether the scenario `at_bottom` changes anything."""
        return bool(self.unknown.any())

    def has_unasked(self, metric: str) -> bool:
        return metric != SPEARMAN and len(self.unrated) > 0

    @cached_property
    def ranges(self) -> dict[str, dict[str, np.ndarray]]:
        """The `least` and the `most` that `values` could be once the top lists' unrated items are rated, if any are.

        However many of them turn out to be hits, the best case has them first and the worst case last.
        """
        if self.is_planned or "judged" not in self.metrics or not len(self.unrated):
            return {}  # no metric counts an unrated item as a miss
        tops = self._tops
        unrated = ~tops.judged
        above = tops.places.before(unrated)
        count = tops.total(unrated)[tops.places.lists]
        longest = int(count.max(initial=0))
        cases = [replace(tops, score=np.where(unrated, -1, tops.score))]
        for hits in np.unique(np.linspace(1, longest, min(longest, _RANGE_STEPS)).round()):
            for chosen in (unrated & (above < hits), unrated & (above >= count - hits)):
                relevant = tops.relevant + tops.total(chosen)
                cases.append(replace(tops, relevant=relevant, hit=tops.hit | chosen, score=tops.score + chosen))
        least, most = dict(self.values), dict(self.values)
        for name in METRICS.keys() & self.metrics:
            possible = np.stack([self._by_measure(METRICS[name](case)) for case in cases])
            possible[:, np.isnan(self.values[name])] = np.nan
            least[name], most[name] = possible.min(axis=0), possible.max(axis=0)
        return {"least": least, "most": most}

    @cached_property
    def unrated(self) -> np.ndarray:
        """The rows that the top lists hold and nobody rated, in the lists that were rated at all."""
        rows = self.pool[0]
        return rows[~self.judged[rows] & self.covered[self.comparison.list_of[rows]]]

    def never_asked(self) -> np.ndarray:
        """For each measure, the share of its top lists of which nothing is known."""
        return 1 - self.means("judged")

    def where_covered(self, values: np.ndarray) -> np.ndarray:
        """A list that the reference says nothing of has no figures."""
        return np.where(self.covered[:, None], values, np.nan)

    def by_node(self, values: np.ndarray, pattern: str = ALL) -> np.ndarray:
        """Rows of lists as rows of nodes: one pattern's, or the mean of a node's scorable patterns."""
        patterns = self.comparison.patterns
        if self.comparison.pooled:
            return values
        values = values.reshape(-1, len(patterns), values.shape[-1])
        return known_mean(values, axis=1) if pattern == ALL else values[:, patterns.index(pattern)]

    def of_nodes(self, metric: str, pattern: str = ALL) -> np.ndarray:
        return self.by_node(self.values[metric], pattern)

    def means(self, metric: str, pattern: str = ALL) -> np.ndarray:
        return known_mean(self.of_nodes(metric, pattern))

    def not_scorable(self) -> pd.DataFrame:
        """The nodes and patterns for which the reference has no entry, or nothing rated."""
        lists = self.comparison.lists
        return lists.head(0) if self.comparison.pooled else lists[~self.covered]

    def _top_list_metrics(self) -> list[str]:
        names = [name for name in METRICS if self.reference.is_gold or not DESCRIBED[name].needs_ratings]
        if self.reference.unknown is not None:
            names.append(UNKNOWN)
        return names

    def _shift(self, scenario: Scenario) -> np.ndarray:
        pairs = self.reference.pairs
        shift = np.zeros(len(pairs)) + scenario.shift
        if scenario.at_bottom:
            shift += (pairs["unknown"] * (self.reference.ends[0] - pairs["rating"])).to_numpy()
        return shift

    @cached_property
    def _tops(self) -> Tops:
        return self._tops_in(AS_RATED)

    def _tops_in(self, scenario: Scenario) -> Tops:
        comparison, places = self.comparison, self.places
        hit, score = self.reference.shifted(self._shift(scenario))
        relevant = self._by_list(hit)
        if scenario.without is not None:
            places = self._deeper.where(comparison.batch[self._deeper.rows] != scenario.without).top(comparison.k)
            relevant = self._by_list(hit & (self._pair_batches != scenario.without))
        hit, score, judged = self.of_rows(hit, places.rows), self.of_rows(score, places.rows), self.judged[places.rows]
        if scenario.favoured is not None:
            # An unrated item is a hit as far as the favoured measure has it, and otherwise a miss.
            rows, shares = self._pooled(places)
            favoured = shares[:, scenario.favoured]
            credit = np.minimum(favoured[rows.searchsorted(places.rows)] / places.share, 1)
            hit, score = np.where(judged, hit, credit), np.where(judged, score, 2 * credit - 1)
            added = (favoured > 0) & ~self.judged[rows]
            relevant = relevant + np.bincount(comparison.list_of[rows], added, comparison.n_lists)
        return Tops(places, np.tile(relevant, len(comparison.measures)), hit, score, judged)

    @cached_property
    def _deeper(self) -> Places:
        """Long enough to fill the top without any one batch."""
        return self.comparison.tops(self.comparison.k + np.bincount(self.comparison.batch + 1).max())

    @cached_property
    def _pair_batches(self) -> np.ndarray:
        return self.comparison.batches_of(self.reference.pairs)

    def _pooled(self, places: Places) -> tuple[np.ndarray, np.ndarray]:
        rows, which = np.unique(places.rows, return_inverse=True)
        shares = np.zeros((len(rows), len(self.comparison.measures)))
        shares[which, places.lists // self.comparison.n_lists] = places.share
        return rows, shares

    def _correlations(self, scenario: Scenario) -> np.ndarray:
        """Spearman's. A measure that ties a list's rated candidates, or whose ratings tie, has 0 there."""
        comparison = self.comparison
        used = (self.asked if scenario.at_bottom else self.judged) & comparison.kept
        if scenario.without is not None:
            used &= comparison.batch != scenario.without
        rows = np.flatnonzero(used)
        scores = self.of_rows(self.reference.shifted(self._shift(scenario))[1], rows)
        columns = [np.where(self.judged[rows], scores, -np.inf)]
        columns += [-comparison.ranking.ranks(name)[rows] for name in comparison.measures]
        lists = comparison.list_of[rows]
        sizes = np.bincount(lists, minlength=comparison.n_lists)
        ranks = pd.DataFrame(np.column_stack(columns)).groupby(lists).rank().to_numpy() - (sizes[lists, None] + 1) / 2
        lengths = np.sqrt(self.sums(ranks**2, lists)).clip(1e-12)
        correlations = self.sums(ranks[:, 1:] * ranks[:, :1], lists) / lengths[:, 1:] / lengths[:, :1]
        return np.where(sizes[:, None] >= _FEWEST_TO_CORRELATE, correlations, np.nan)

    def sums(self, values: np.ndarray, lists: np.ndarray) -> np.ndarray:
        """Each column's sum in each list."""
        return np.column_stack([np.bincount(lists, column, self.comparison.n_lists) for column in values.T])

    def _ratings_follow_the_alphabet(self) -> bool:
        """If so, the members of a tie that the alphabet chose cannot stand for the rest."""
        rows = np.flatnonzero(self.judged)
        both = pd.DataFrame(
            {"key": key_order(self.comparison.table["collocate"].iloc[rows]), "score": self.score[rows]}
        )
        lists = self.comparison.list_of[rows]
        ranks = both.groupby(lists).rank()
        products = (ranks - ranks.groupby(lists).transform("mean")).prod(axis="columns").groupby(lists).sum()
        mean, half, _ = t_interval(products.to_numpy())
        return bool(abs(mean) > half)

    def _by_list(self, values: np.ndarray) -> np.ndarray:
        """The sum over the reference's pairs."""
        return np.bincount(self._pair_lists + 1, values, self.comparison.n_lists + 1)[1:]

    def _by_measure(self, values: np.ndarray) -> np.ndarray:
        return self.where_covered(values.reshape(-1, self.comparison.n_lists).T)


def refuse_planned(outcome: Outcome, analysis: str) -> None:
    if outcome.is_planned:
        raise InputError(
            f"{analysis} needs whole top lists, and a planned study rates only where its measures differ. "
            "Judge by a dictionary, or have the phrases rated in full."
        )
    if not outcome.reference.has_hits:
        raise InputError(f"{analysis} needs to know which items speakers accept. Give their scale.", setting="scale")
