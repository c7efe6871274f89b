"""The facts of an answer: which measures may be the best, of what that holds, and how it was reached."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import ceil

import numpy as np
import pandas as pd

from collolab.core.association.measures import label
from collolab.core.base.errors import InputError, Note
from collolab.core.base.wording import joined, sentence
from collolab.core.judgements.design.forecast import FEWEST_NODES, level_at
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.definitions import COVERAGE, DESCRIBED, ORDERLESS, SPEARMAN
from collolab.core.metrics.evidence import Evidence, gather
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.verdict import Standings, margins, standings

ENOUGH_RATED = 0.9
# With less, the unrated items could turn any gap.
_WORTH_TESTING = 0.5
_NOTES = ("planned", "unfit", "sampled_ties", "not_scorable", "unread")


@dataclass(frozen=True, eq=False)
class Conclusion:
    """`templates/verdict.txt` puts it into words."""

    outcome: Outcome
    metric: str = "precision"
    seed: int = 0
    earlier: Sequence["Conclusion"] = ()  # the looks before this one, as far as their ratings are there
    look: int = 1
    fewest_nodes = FEWEST_NODES

    def __post_init__(self) -> None:
        if self.metric not in (allowed := deciding_metrics(self.outcome)):
            raise InputError(f"'{self.metric}' cannot decide here. Choose from {', '.join(allowed)}.")

    @cached_property
    def evidence(self) -> Evidence:
        if (self._never_asked > _WORTH_TESTING).all():
            return Evidence.of(np.empty((0, 0)))
        return gather(self.outcome, self.metric)

    @cached_property
    def _never_asked(self) -> np.ndarray:
        if self.outcome.has_unasked(self.metric):
            return self.outcome.never_asked()
        return np.zeros(len(self.measures))

    @property
    def level(self) -> float:
        return level_at(self.look)

    @cached_property
    def standings(self) -> Standings | None:
        return standings(self.evidence, self.look, self.seed) if self.evidence.allows_test else None

    @cached_property
    def means(self) -> dict[str, float]:
        """The highest first. There are none if there is nothing to score."""
        means = pd.Series(self.outcome.means(self.metric), self.measures).round(12).dropna()
        return {str(name): mean for name, mean in means.sort_values(ascending=False, kind="stable").items()}

    @property
    def margins(self) -> np.ndarray:
        """Half the 95% interval of each measure's own mean."""
        return margins(self.evidence) if self.standings else np.full(len(self.measures), np.nan)

    @property
    def highest(self) -> list[str]:
        return [name for name, mean in self.means.items() if mean == max(self.means.values())]

    @cached_property
    def may_be_best(self) -> dict[str, bool]:
        """Of each measure that was tested, at this look or at the last one that it took part in."""
        if not self.standings:
            return {}
        now = dict(zip(self.measures, self.standings.may_be_best.tolist(), strict=True))
        before = {name: look.may_be_best.get(name, True) for look in self.earlier for name in look.measures}
        return {name: now[name] for name in self.means} | {name: before[name] for name in before if name not in now}

    @property
    def measures(self) -> list[str]:
        return self.outcome.comparison.measures

    @property
    def leaders(self) -> list[str]:
        return [name for name, may in self.may_be_best.items() if may]

    @property
    def ruled_out(self) -> list[str]:
        return [name for name, may in self.may_be_best.items() if not may]

    @cached_property
    def underrated(self) -> list[str]:
        """The measures whose top lists lack many ratings."""
        lacking = self._never_asked > 1 - ENOUGH_RATED + 1e-12
        return list(compress(self.measures, lacking))

    @property
    def spread(self) -> float | None:
        """The most by which one of the leaders can be behind the best, rounded up so that "at most" stays true."""
        return ceil(self.standings.spread * 1000 - 1e-9) / 1000 if self.standings else None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The candidates of the lists that the answer rests on."""
        comparison = self.outcome.comparison
        scored = ~np.isnan(self.outcome.values[self.metric][:, 0])
        if self.standings:
            scored &= self.outcome.telling(self.metric)
        return comparison.table[scored[comparison.list_of] & comparison.kept]

    @property
    def nodes(self) -> pd.Series:
        """Their frequencies, the highest first."""
        nodes = self.rows.drop_duplicates("node").set_index("node").reindex(columns=["f_node"])
        return nodes["f_node"].sort_values(ascending=False, kind="stable")

    @property
    def patterns(self) -> list[str]:
        return [pattern_named(name).label.lower() for name in self.outcome.comparison.patterns if name]

    @property
    def short_lists(self) -> int:
        """How many fit whole into the top, where that makes them the same for every measure."""
        outcome = self.outcome
        is_short = outcome.covered & ~outcome.telling(self.metric) & (outcome.comparison.sizes > 0)
        return int(is_short.sum()) if self.metric in ORDERLESS else 0

    @property
    def is_mostly_short(self) -> bool:
        return len(self.measures) > 1 and self.short_lists > self.outcome.telling(self.metric).sum()

    @cached_property
    def elsewhere(self) -> list["Conclusion"]:
        """The answers with shorter and longer top lists and with higher minimum frequencies, where enough is rated."""
        outcome, correlate = self.outcome, self.metric == SPEARMAN
        if not self.standings or self.look > 1 or (outcome.is_planned and not correlate):
            return []
        others = outcome.comparison.higher_minimums
        if not correlate:
            others = outcome.comparison.other_depths + others
        found = [Conclusion(Outcome(other, outcome.reference, correlate), self.metric, self.seed) for other in others]
        return [one for one in found if not one.underrated and one.standings and one.evidence.nodes >= FEWEST_NODES]

    @property
    def figure(self) -> str:
        return metric_words(self.metric) + in_top(self.outcome.comparison, self.metric)

    @property
    def headline(self) -> str:
        return self._said("headline")

    @property
    def detail(self) -> str:
        return self._said("detail")

    @property
    def scope(self) -> str:
        return self._said("scope")

    def __str__(self) -> str:
        return " ".join(filter(None, [self.headline, self.detail, self.scope]))

    def _said(self, part: str) -> str:
        return sentence("verdict.txt", part, self, self.figure, label)


def coverage_notes(outcome: Outcome) -> list[Note]:
    """What the reference could not be used for."""
    notes = {kind: sentence("verdict.txt", kind, outcome) for kind in _NOTES}
    return [Note(kind.replace("_", "-"), text) for kind, text in notes.items() if text]


def deciding_metrics(outcome: Outcome) -> list[str]:
    return [name for name in outcome.metrics if name not in COVERAGE]


def in_top(comparison: Comparison, metric: str = "") -> str:
    return f" in the top {comparison.k:,}" if comparison.depth and metric != SPEARMAN else ""


def metric_words(metric: str) -> str:
    """A metric's label as it reads inside a sentence."""
    text = DESCRIBED[metric].label
    return text if text[1].isupper() else text.lower()


def listing(measures: Iterable[str]) -> str:
    return joined(map(label, measures))
