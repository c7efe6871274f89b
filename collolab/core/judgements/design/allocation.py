"""What to have rated, and how often, for a goal and a budget."""

from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import numpy as np
import pandas as pd

from collolab.core.association.scoring import measure_names, with_fresh_ranks
from collolab.core.base.errors import InputError, Note
from collolab.core.base.wording import sentence
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.design import costs
from collolab.core.judgements.design.assignment import OVERLAP, share
from collolab.core.judgements.design.contrasts import TopItems, across_the_range
from collolab.core.judgements.design.forecast import EffectForecast, Forecast
from collolab.core.judgements.design.more_nodes import by_likeness, of_nodes
from collolab.core.judgements.fitness import offered
from collolab.core.judgements.options import (
    ITEMS_PER_RATER,
    LEAST_DISTRACTORS,
    MAX_ITEMS,
    MEASURES,
    MOST_ANCHORS,
    PREDICTORS,
    Design,
    refuse_too_many,
)
from collolab.core.linguistics.keys import word_keys

PAPER_RATINGS = 10
# Five ratings tell a faulty control, so a planned study has a distractor for about every six that it shows.
_RATINGS_PER_DISTRACTOR, _MOST_DISTRACTORS = 6, 40
_OUTLOOK_NODES, _OUTLOOK_RATERS = (13, 30, 60, 120, 250), (15, 30, 60, 120)


@dataclass(frozen=True, eq=False)
class Allocation:
    design: Design
    items: pd.DataFrame  # the candidates to rate, each with its number of `ratings`
    measures: list[str]
    counts: dict[str, int]  # the items of each role
    each: dict[str, int]  # how many of them one rater gets
    cost: costs.Plan
    forecast: Forecast | EffectForecast
    added: list[str]  # the nodes beyond those that were named
    unpaid: int  # how many nodes were not drawn, of those that were named or else of all
    alike: list[str]  # the named nodes that have nothing to rate
    unfit: dict[str, str]  # the phrases that are not offered, and why

    @property
    def nodes(self) -> list[str]:
        return self.items["node"].unique().tolist()

    @property
    def raters(self) -> int:
        return self.cost.raters

    @property
    def ratings(self) -> int:
        """In all, controls included."""
        return int(self.items["ratings"].sum()) + self.raters * (sum(self.each.values()) - self.each["candidate"])

    @property
    def notes(self) -> list[Note]:
        notes = {kind: sentence("plan.txt", kind, self) for kind in ("unpaid", "alike")}
        return [Note(kind, text) for kind, text in notes.items() if text and not self.design.new_first]

    def outlook(self) -> pd.DataFrame:
        """The detectable difference with other numbers of nodes and raters. It is missing where items go unrated."""
        planned, rows = self.forecast, []
        for nodes, raters in product(_around(planned.nodes, _OUTLOOK_NODES), _around(self.raters, _OUTLOOK_RATERS)):
            each = raters * self.each["candidate"] / (nodes * planned.items_per_node)
            if (nodes, raters) == (planned.nodes, self.raters):
                each = planned.ratings_per_item
            other = replace(planned, nodes=nodes, ratings_per_item=each)
            rows.append((nodes, raters, other.detectable if each >= 1 else np.nan))
        return pd.DataFrame(rows, columns=["nodes", "raters", "detectable"]).replace(np.inf, np.nan)


def allocate(
    candidates: pd.DataFrame,
    design: Design,
    seed: int = 0,
    lang: str | None = None,
    index: Index | None = None,
    items_per_rater: int = ITEMS_PER_RATER,
    attention_checks: int = 0,
    ratings_per_item: int = PAPER_RATINGS,
) -> Allocation:
    """Take whole nodes while the budget lasts: those named, then others like them, or else any at random.

    `ratings_per_item` is for the paper's design. Any other gives an item what the budget leaves, up to the paper's ten.
    """
    random = np.random.default_rng(seed)
    named = of_nodes(candidates, design.nodes) if design.nodes else candidates
    candidates = candidates if design.rates_once and design.more_nodes else named
    if candidates.empty or not design.measures:
        raise InputError("A questionnaire needs some candidates, and at least one measure to choose among them.")
    measures = measure_names(candidates, design.measures)
    budget = _Budget(
        design, items_per_rater, attention_checks, PAPER_RATINGS if design.rates_once else ratings_per_item
    )
    tops, wanted = _wanted(with_fresh_ranks(candidates), design, measures, random)

    names = tops.nodes["node"]
    sizes = np.bincount(tops.node[wanted], minlength=len(names))
    is_named = pd.Index(word_keys(names)).isin(word_keys(design.nodes))
    # A node whose top lists hardly differ takes ratings and says little about the measures, so it is drawn less often.
    chances = sizes if design.goal == MEASURES else np.ones(len(sizes))
    order = _in_order(tops.nodes["f_node"].to_numpy(), is_named, chances, random)
    order = order[sizes[order] > 0]
    if design.new_first and not is_named[order].all():
        order = order[~is_named[order]]

    # Checking phrases is slow, so only those of the nodes in reach are. What it leaves out pays for a few more.
    reach = order[: ceil(1.5 * len(budget.affordable(order, sizes, tops.lists)))]
    rows = np.flatnonzero(wanted & np.isin(tops.node, reach))
    if design.budget is None:
        refuse_too_many(len(rows))
    is_offered, reasons = offered(tops.items.iloc[rows], lang, index)
    if not is_offered.any():
        raise InputError(
            f"None of these candidates is fit to show to raters: {', '.join(reasons.index.unique()[:10])}."
        )
    sizes[reach] = np.bincount(tops.node[rows[is_offered]], minlength=len(sizes))[reach]
    taken = budget.affordable(reach[sizes[reach] > 0], sizes, tops.lists)
    is_taken = np.isin(tops.node[rows], taken)
    is_unfit = is_taken & reasons.ne("")
    hidden, rows = rows[is_unfit], rows[is_offered & is_taken]

    lists = int(tops.lists[taken].sum())
    total = len(rows) * budget.most_ratings
    if design.budget:
        total = min(total, budget.paid_for(len(rows), lists))
    ratings = np.full(len(rows), total // len(rows))
    ratings[random.permutation(len(rows))[: total % len(rows)]] += 1
    items = tops.items.iloc[rows].assign(ratings=ratings).reset_index(drop=True)
    counts = budget.counts(len(rows), lists)
    each = share(counts, items_per_rater)
    raters = ceil(total / each["candidate"])
    forecast: Forecast | EffectForecast
    if design.goal == PREDICTORS:
        forecast = EffectForecast.of(items, measures, each["candidate"])
    else:
        weights = tops.weights(taken)
        forecast = Forecast.of(weights[rows], ratings, len(taken), weights[hidden])
    # With no node named, all are asked for.
    is_asked = is_named | (not is_named.any())
    return Allocation(
        design,
        items,
        measures,
        counts,
        each,
        costs.plan(counts, items_per_rater, int(ratings.min()), (), raters, design.hourly_rate),
        forecast,
        added=names.iloc[taken[~is_asked[taken]]].tolist(),
        unpaid=int((is_asked & (sizes > 0)).sum() - is_asked[taken].sum()),
        alike=names[is_named & (sizes == 0)].tolist(),
        unfit={str(phrase): reason for phrase, reason in reasons[is_unfit].items()},
    )


@dataclass(frozen=True)
class _Budget:
    """The arithmetic of a budget, for a number of candidates in a number of lists."""

    design: Design
    items_per_rater: int
    attention_checks: int
    most_ratings: int  # of one item

    def counts(self, candidates: int, lists: int) -> dict[str, int]:
        if self.design.rates_once:
            shown = (self.design.budget or 0) // self.items_per_rater * LEAST_DISTRACTORS
            # More than this in proportion to the candidates, and each rater would be given more than the least.
            proportionate = candidates * LEAST_DISTRACTORS // self.items_per_rater
            distractors = min(shown // _RATINGS_PER_DISTRACTOR, proportionate, _MOST_DISTRACTORS)
            distractors = max(distractors, LEAST_DISTRACTORS)
        else:
            distractors = self.design.distractors(lists)
        return {
            "candidate": candidates,
            "distractor": distractors,
            "anchor": MOST_ANCHORS,
            "attention": self.attention_checks,
        }

    def affordable(self, nodes: np.ndarray, sizes: np.ndarray, lists: np.ndarray) -> np.ndarray:
        """The first of `nodes` that the budget pays for, given how many items and lists each node has."""
        if self.design.budget is None:
            return nodes
        each = 1 + OVERLAP if self.design.rates_once else self.most_ratings
        totals = np.column_stack([sizes, lists])[nodes].cumsum(axis=0)
        for paid, (items, of_lists) in enumerate(totals.tolist()):
            if items <= MAX_ITEMS and self.paid_for(items, of_lists) >= items * each:
                continue
            if not paid:
                raise InputError(
                    f"{self.design.budget:,} ratings do not pay for one node, whose {items:,} items take "
                    f"{ceil(items * each):,} and the controls more.",
                    setting="budget",
                )
            return nodes[:paid]
        return nodes

    def paid_for(self, candidates: int, lists: int) -> int:
        """The ratings of candidates within the budget. A last rater with a short share still gets all controls."""
        each = share(self.counts(candidates, lists), self.items_per_rater)
        size = sum(each.values())
        raters, left = divmod(self.design.budget or 0, size)
        return raters * each["candidate"] + max(left - (size - each["candidate"]), 0)


def _wanted(
    candidates: pd.DataFrame, design: Design, measures: list[str], random: np.random.Generator
) -> tuple[TopItems, np.ndarray]:
    """The items that the goal draws on, and which of them are worth a rating."""
    depth = design.depth
    if design.goal == PREDICTORS:
        # About a quarter of the budget goes to controls and second ratings.
        candidates = across_the_range(candidates, measures, (design.budget or 0) * 3 // 4, random)
        depth = len(candidates)
    tops = TopItems.of(candidates, measures, depth)
    if design.goal != MEASURES:
        return tops, np.ones(len(tops.items), bool)
    if len(measures) < 2:
        raise InputError("Finding the best measure takes two measures or more.", setting="measures")
    if not tops.differs.any():
        raise InputError(
            f"These measures all have the same top {design.depth:,} for every node, so no rating could tell them "
            "apart. Shorten the top lists, find candidates with a lower minimum frequency, or bring a larger corpus."
        )
    return tops, tops.differs


def _in_order(
    frequencies: np.ndarray, is_named: np.ndarray, chances: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    # The longest wait comes last, which draws without replacement in proportion to the chances.
    drawn = np.argsort(random.exponential(size=len(chances)) / chances.clip(1e-9))
    named = drawn[is_named[drawn]]
    if not len(named):
        return drawn
    return np.concatenate([named, by_likeness(frequencies, named)[len(named) :]])


def _around(own: int, usual: tuple[int, ...]) -> list[int]:
    """The study's own number among the usual ones that are not next to it."""
    return sorted([own, *(number for number in usual if abs(np.log(number / own)) > 0.25)])
