"""Which items the next rater gets, and in what order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import pandas as pd

from collolab.core.judgements.gold.labels import conditions
from collolab.core.judgements.gold.screening import screen_raters
from collolab.core.judgements.options import LEAST_ANCHORS, LEAST_DISTRACTORS, MOST_ANCHORS
from collolab.core.judgements.panel import Panel
from collolab.core.judgements.scale import Scale

ITEMS_PER_ANCHOR = 10
# In a study with one rating an item, this share of the items gets a second, from which the raters' agreement is known.
OVERLAP = 0.1
# Adaptive assignment starts once an item has this many ratings, and keeps this part of each share uniform.
FIRST_RATINGS, UNIFORM_PART = 3, 0.25
# More lists even out the ratings, but a platform slows down with thousands of questions.
_MOST_ROUNDS, _MOST_PLACES = 4, 2000


@dataclass(frozen=True)
class Stock:
    """A questionnaire's items and what has become of them so far, one element an item."""

    role: np.ndarray
    node: np.ndarray
    phrase: np.ndarray
    answered: np.ndarray
    reserved: np.ndarray
    """Handed to raters who are still at work, and not yet answered."""
    adaptive: np.ndarray
    """How many of the answered and reserved were handed out adaptively."""
    lean: np.ndarray
    """Σ(rating − midpoint), as on a scale from 1 to 5."""
    item_set: np.ndarray
    """No rater gets two items of one set. An item outside any has an empty name."""
    labels: Sequence[Mapping[str, str]] = ()
    """The researcher's own. Those that are conditions are balanced within each rater."""
    keeps_overlap: bool = False
    """Whether second ratings are dealt from the start, so that replacing raters cannot use them up."""

    @property
    def load(self) -> np.ndarray:
        return self.answered + self.reserved

    @property
    def sets(self) -> np.ndarray:
        """A number per item, which only the items of one set share."""
        alone = np.arange(len(self.role))
        return np.where(self.item_set == "", alone, len(alone) + pd.factorize(self.item_set)[0])


def share(counts: Mapping[str, int], size: int) -> dict[str, int]:
    """How many items of each role one rater gets, out of `counts`, in a share of `size` with its controls."""
    candidates, distractors = counts.get("candidate", 0), counts.get("distractor", 0)
    anchors = min(max(size // ITEMS_PER_ANCHOR, LEAST_ANCHORS), MOST_ANCHORS, counts.get("anchor", 0))
    fixed = {"anchor": anchors, "attention": counts.get("attention", 0)}
    room = size - sum(fixed.values())
    in_proportion = round(room * distractors / max(candidates + distractors, 1))
    distractors = min(distractors, max(LEAST_DISTRACTORS, in_proportion))
    return {"candidate": min(candidates, max(room - distractors, 1)), "distractor": distractors, **fixed}


def assign(stock: Stock, size: int, wanted: int, adaptive: bool, rng: np.random.Generator) -> list[tuple[int, str]]:
    """One rater's items in order, as positions in `stock`, each with the reason `uniform` or `adaptive`."""
    sets, chosen, doubtful = stock.sets, list[int](), np.empty(0)
    one_of_each_set = np.unique(sets, return_index=True)[1]
    for role, count in share(Counter(stock.role[one_of_each_set].tolist()), size).items():
        # Ties fall at random, so each round cuts the items into new lists and every rater overlaps with many others.
        items = _one_per_phrase(stock, rng.permutation(np.flatnonzero(stock.role == role)), sets, count)
        queue = _least_rated(stock, items, wanted)
        if role != "candidate":
            chosen += _first_of_each(queue, sets)[:count].tolist()
            continue
        if adaptive:
            uniform, doubtful = _adaptively(stock, items, count)
            queue = np.concatenate([uniform, doubtful])
        elif stock.keeps_overlap:
            queue = _with_overlap(stock, queue, count)
        chosen += _balanced(stock, queue, sets, count).tolist()
    return [(item, "adaptive" if item in doubtful else "uniform") for item in _order(stock, chosen, rng)]


def balanced_lists(stock: Stock, size: int, wanted: int, rng: np.random.Generator) -> list[list[int]]:
    """Fixed lists of positions in `stock`, for a platform that cannot ask which items the next rater should get.

    They are what successive raters would get, cut off where the fewest places go beyond an even share.
    """
    held, is_candidate = np.zeros(len(stock.role)), stock.role == "candidate"
    lists: list[list[int]] = []
    surplus: dict[int, float] = {}
    while True:
        so_far = replace(stock, answered=held, reserved=np.zeros_like(held))
        lists.append([item for item, _ in assign(so_far, size, wanted, False, rng)])
        held[lists[-1]] += 1
        if rounds := held[is_candidate].min():
            surplus[len(lists)] = held[is_candidate].mean() / rounds
            if surplus[len(lists)] == 1 or rounds >= min(wanted, _MOST_ROUNDS) or len(lists) * size > _MOST_PLACES:
                return lists[: min(surplus, key=surplus.__getitem__)]


def fails_controls(answers: Sequence[tuple[str, int | None, int | None]], scale: Scale) -> bool:
    """The screening of one rater's (role, rating, expected) by themselves. If they fail, their items go out again."""
    roles = pd.Categorical([role for role, _, _ in answers])
    ratings, expected = np.array([answer[1:] for answer in answers], float).reshape(-1, 2).T
    panel = Panel(np.zeros(len(answers), int), np.arange(len(answers)), ratings, 1, len(answers))
    return bool(screen_raters(panel, roles, expected, scale)["exclusion"].iloc[0])


def _first_of_each(items: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return items[np.sort(np.unique(groups[items], return_index=True)[1])]


def _one_per_phrase(stock: Stock, items: np.ndarray, sets: np.ndarray, count: int) -> np.ndarray:
    """Two patterns can find the same phrase. Nobody is asked it twice, unless there is nothing else to ask.

    Which of a set's contexts a rater gets for one phrase is left open here.
    """
    chosen = _first_of_each(items[np.argsort(stock.load[items], kind="stable")], stock.phrase)
    set_of_phrase = dict(zip(stock.phrase[chosen].tolist(), sets[chosen].tolist(), strict=True))
    kept = items[sets[items] == [set_of_phrase[phrase] for phrase in stock.phrase[items].tolist()]]
    return kept if len(set(sets[kept])) >= count else items


def _least_rated(stock: Stock, items: np.ndarray, wanted: int) -> np.ndarray:
    """Once reservations alone would meet the target, real answers decide: a crowd that never answers changes little."""
    load = stock.load[items]
    return items[np.lexsort((load, stock.answered[items], np.minimum(load, wanted)))]


def _with_overlap(stock: Stock, queue: np.ndarray, count: int) -> np.ndarray:
    """Put first as many items with one rating as keep the second ratings at their share, counting this rater's."""
    load = stock.load[queue]
    due = min((load.sum() + count) * OVERLAP / (1 + OVERLAP), OVERLAP * len(queue))
    missing = np.clip(int(due) - np.count_nonzero(load > 1), 0, count // 2)
    again = queue[load == 1][::-1][:missing]  # from the end, where the answered stand behind the reserved
    return np.concatenate([again, queue[~np.isin(queue, again)]])


def _adaptively(stock: Stock, items: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The items to hand out uniformly, and all others with the most doubtful first."""
    load = stock.load
    items = items[np.argsort((load - stock.adaptive)[items], kind="stable")]
    uniform = max(int((load[items] < FIRST_RATINGS).sum()), ceil(count * UNIFORM_PART))
    rest = items[uniform:]
    # This is (|Σ| + 0.5) / √ratings when nothing is reserved. Reserved ratings count as if they kept the present mean,
    # or raters who arrive together would all get the same items.
    certainty = (np.abs(stock.lean[rest]) + 0.5) / np.maximum(stock.answered[rest], 1) * np.sqrt(load[rest])
    return items[:uniform], rest[np.argsort(certainty, kind="stable")]


def _balanced(stock: Stock, queue: np.ndarray, sets: np.ndarray, count: int) -> np.ndarray:
    """So many items from as early in the queue as can be, no two of one set, with each condition in its proportion."""
    factors = conditions(pd.DataFrame([stock.labels[item] for item in queue])) if any(stock.labels) else []
    if not (factors and count):
        return _first_of_each(queue, sets)[:count]
    from scipy.optimize import linear_sum_assignment

    of_set, load = pd.factorize(sets[queue])[0], stock.load[queue]
    labels = np.column_stack([pd.factorize(factor, sort=True)[0] for factor in factors])
    places = Counter(_places(labels, 1 / np.bincount(of_set)[of_set], load, count))
    # Missing the first label is worse than missing all others, and any miss worse than a rating too many.
    tier = np.cumsum(np.diff(load, prepend=np.nan) != 0)
    lateness = tier + np.arange(len(queue)) / (count * len(queue))
    penalties = count * (tier[-1] + 1) * 2.0 ** np.arange(len(factors))[::-1]
    # Where sets lack some conditions, strict balance could pass an item over for ever.
    uniform = pd.Series(load - stock.adaptive[queue])
    is_due = uniform.groupby(of_set).transform("max") - uniform > 3
    best, costs = [], []
    for place, times in places.items():
        cost = (~is_due * ((labels != place) @ penalties) + lateness).groupby(of_set)
        best += [cost.idxmin()] * times
        costs += [cost.min()] * times
    return queue[np.array(best)[linear_sum_assignment(costs)]]


def _places(labels: np.ndarray, chance: np.ndarray, load: np.ndarray, count: int) -> Iterator[tuple[int, ...]]:
    """The labels wanted in each of `count` places, by the items' chances. An odd place goes to the value that lags."""
    if not labels.shape[1]:
        yield from [()] * count
        return
    values, of_value = np.unique(labels[:, 0], return_inverse=True)
    exact = count * np.bincount(of_value, chance) / chance.sum()
    quota = np.floor(exact + 1e-9).astype(int)
    lagging = np.lexsort((np.bincount(of_value, load) / np.bincount(of_value), exact - quota < 1e-9))
    quota[lagging[: count - quota.sum()]] += 1
    for at in np.flatnonzero(quota):
        rows = of_value == at
        for rest in _places(labels[rows, 1:], chance[rows], load[rows], quota[at]):
            yield (values[at], *rest)


def _order(stock: Stock, items: list[int], rng: np.random.Generator) -> list[int]:
    """A random order with half of each kind of control in the first third, so that early leavers can be screened."""
    shuffled = rng.permutation(items).tolist()
    roles, nodes = stock.role.tolist(), stock.node.tolist()
    early: list[int] = []
    for role in ("anchor", "distractor", "attention"):
        controls = [item for item in shuffled if roles[item] == role]
        early += controls[: ceil(len(controls) / 2)]
    candidates = [item for item in shuffled if roles[item] == "candidate"]
    early += candidates[: max(len(items) // 3 - len(early), 0)]
    late = sorted(set(items) - set(early))
    first = _without_runs(rng.permutation(early).tolist(), nodes, "")
    return first + _without_runs(rng.permutation(late).tolist(), nodes, nodes[first[-1]] if first else "")


def _without_runs(items: list[int], nodes: list[str], last: str) -> list[int]:
    """Keep the order of `items` as far as possible, but never one noun twice in a row where that can be avoided."""
    left = Counter(nodes[item] for item in items)
    ordered = []
    while items:
        commonest, count = left.most_common(1)[0]
        # A noun that holds over half of what is left has to come now, or it ends in a run.
        urgent = commonest not in (last, "") and 2 * count > len(items)
        if urgent:
            fitting = (at for at, item in enumerate(items) if nodes[item] == commonest)
        else:
            # Items without a node make no run. Keeping them apart would put the controls in fixed places.
            fitting = (at for at, item in enumerate(items) if not last or nodes[item] != last)
        ordered.append(items.pop(next(fitting, 0)))
        last = nodes[ordered[-1]]
        left[last] -= 1
    return ordered
