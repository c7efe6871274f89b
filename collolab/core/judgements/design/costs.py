"""What a questionnaire will cost, and how exact its gold standard will be."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

from collolab.core.judgements.design.assignment import share

# Assumptions, which the manual states: the pace of a rater, and how raters differ on a scale from 1 to 5.
SECONDS_PER_ITEM, SECONDS_BEFORE_ITEMS = 5, 90
RATING_SD, LENIENCY_SD = 0.8, 0.4
USABLE_PART = 0.8


@dataclass(frozen=True)
class Plan:
    items_per_rater: int
    raters: int
    minutes_each: int
    minutes_in_all: int
    margin: float
    """Half the width of a typical 95% interval, on the gold standard's scale from −1 to 1."""
    money: float | None
    """The raters' pay in all, if an hourly rate is given."""


def plan(
    counts: Mapping[str, int],
    items_per_rater: int,
    ratings_per_item: int,
    sets: Sequence[tuple[str, int]] = (),
    least_raters: int = 0,
    hourly_rate: float | None = None,
) -> Plan:
    """The plan for a questionnaire with `counts` items of each role.

    `sets` has the role and the size of each set of items, of which a rater gets one.
    """
    offered = Counter(counts)
    for role, size in sets:
        offered[role] -= size - 1
    one = share(offered, items_per_rater)
    raters = ceil(counts.get("candidate", 0) * ratings_per_item / max(one["candidate"], 1))
    raters = max([raters, least_raters, *(size * ratings_per_item for role, size in sets if role == "candidate")])
    items = sum(one.values())
    each = ceil((SECONDS_BEFORE_ITEMS + SECONDS_PER_ITEM * items) / 60)
    money = hourly_rate and round(each * raters / 60 * hourly_rate, 2)
    return Plan(items, raters, each, each * raters, _margin(ratings_per_item, max(raters, 1)), money)


def _margin(ratings: int, raters: int) -> float:
    """The gold standard's own interval for an item of typical spread. Screening and weights use up some ratings."""
    from scipy.special import stdtrit

    effective = max(USABLE_PART * ratings, 1)
    points = stdtrit(effective + 3, 0.975) * sqrt(RATING_SD**2 / effective + LENIENCY_SD**2 / raters)
    return min(float(points) / 2, 1.0)
