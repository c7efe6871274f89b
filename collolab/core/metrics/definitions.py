"""Every metric: one function each, over many top lists at once. Its docstring is what the pages say about it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc

import numpy as np

from collolab.core.association.places import Places


@dataclass(frozen=True)
class Tops:
    """Top lists with what a reference says of each entry. `relevant` has the reference's number of hits for each list.

    Each metric is its mean over all orders of the ties (McSherry and Najork 2008), so spelling has no bearing on it.
    """

    places: Places
    relevant: np.ndarray
    hit: np.ndarray
    score: np.ndarray
    judged: np.ndarray

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.places.lists, values, len(self.relevant))

    @cached_property
    def returned(self) -> np.ndarray:
        return self.total(self.places.inside)

    @cached_property
    def chance(self) -> np.ndarray:
        """That a place of the top list holds a hit."""
        return self.tied_hits / self.places.tie_size * self.places.inside

    @cached_property
    def tied_hits(self) -> np.ndarray:
        return self.places.tie_total(self.hit)

    def mean(self, values: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
        return _share(self.total(values * self.places.share), self.returned, otherwise)


@dataclass(frozen=True)
class Described:
    name: str
    label: str
    description: str
    needs_ratings: bool


Formula = Callable[[Tops], np.ndarray]
METRICS: dict[str, Formula] = {}
# Those, and the metrics that an outcome computes itself.
DESCRIBED: dict[str, Described] = {}


def described(name: str, label: str, description: str, needs_ratings: bool = True) -> str:
    DESCRIBED[name] = Described(name, label, description, needs_ratings)
    return name


def metric(label: str, needs_ratings: bool = False) -> Callable[[Formula], Formula]:
    def register(compute: Formula) -> Formula:
        METRICS[compute.__name__] = compute
        described(compute.__name__, label, getdoc(compute) or "", needs_ratings)
        return compute

    return register


@metric("Precision")
def precision(tops: Tops) -> np.ndarray:
    """The share of the top list that the speakers accept, or the dictionary has."""
    return tops.mean(tops.hit)


@metric("Recall")
def recall(tops: Tops) -> np.ndarray:
    """The share of the accepted or listed collocations that the top list finds. For speakers, within the rated pool."""
    return _share(tops.total(tops.chance), tops.relevant, np.nan)


@metric("MRR")
def mrr(tops: Tops) -> np.ndarray:
    """How soon the first hit comes: 1 at rank 1, ½ at rank 2, and 0 with none."""
    places = tops.places
    # The chance of a hit at a place if there was none before it.
    hazard = np.minimum(tops.tied_hits / (places.tie_size - places.tied_before), 1) * places.inside
    is_certain = hazard == 1
    none_before = np.exp(places.before(np.log1p(-hazard * ~is_certain))) * (places.before(is_certain) == 0)
    return tops.total(none_before * hazard / places.rank)


@metric("MRR, all hits")
def mrr_all(tops: Tops) -> np.ndarray:
    """The mean of 1 / rank over all hits, as in Klyshinsky and Khokhlova. One early hit beats many, so take care."""
    places = tops.places
    is_sure = places.share == 1
    hits = tops.total(tops.chance * is_sure)
    reciprocals = tops.total(tops.chance * is_sure / places.rank)
    # A tie at the cut adds some hits. Its first place stands for the case of one, its second for two, and so on.
    cut = np.flatnonzero(places.inside & ~is_sure)
    lists, added = places.lists[cut], places.tied_before[cut] + 1
    room = np.bincount(lists)[lists]
    chances = _hypergeometric(added, room, np.rint(tops.tied_hits[cut]), places.tie_size[cut])
    typical = np.bincount(lists, 1 / places.rank[cut])[lists] / room
    without = _share(reciprocals, hits)
    change = (reciprocals[lists] + added * typical) / (hits[lists] + added) - without[lists]
    return without + np.bincount(lists, chances * change, len(without))


@metric("Average precision")
def ap(tops: Tops) -> np.ndarray:
    """The precision at each hit, summed and divided by all hits that there are. High when all are found, and early."""
    places = tops.places
    above = places.before(tops.hit)[places.tie_start]
    beside = places.tied_before * (tops.tied_hits - 1).clip(0) / (places.tie_size - 1).clip(1)
    return _share(tops.total(tops.chance * (above + beside + 1) / places.rank), tops.relevant)


@metric("nDCG")
def ndcg(tops: Tops) -> np.ndarray:
    """Hits weighted by how early they come, as a share of what the best possible order would get."""
    possible = np.minimum(tops.relevant, tops.places.k).astype("int64")
    ideal = np.concatenate([[0], np.cumsum(1 / np.log2(np.arange(possible.max(initial=0)) + 2))])
    return _share(tops.total(tops.chance / np.log2(tops.places.rank + 1)), ideal[possible])


@metric("Speakers' score", needs_ratings=True)
def gold_score(tops: Tops) -> np.ndarray:
    """The mean score of the top list, from −1 (speakers reject it all) to 1. An unrated item counts as 0."""
    return tops.mean(tops.score)


@metric("Share rated", needs_ratings=True)
def judged(tops: Tops) -> np.ndarray:
    """The share of the top list that was rated."""
    return tops.mean(tops.judged, np.nan)


# These are no functions of one top list and its hits, so an outcome computes them itself.
ADVANTAGE = described(
    "advantage",
    "Mean rating",
    "The mean rating of the top list, less the average of all compared measures, in points of the scale.",
)
SPEARMAN = described(
    "spearman",
    "Rank correlation",
    "Spearman's correlation of the measure with the speakers' scores, among a list's rated candidates.",
)
UNKNOWN = described("unknown", "Unknown words", "The share of answers that were “I don't know this word”.")
UNFIT = described("unfit", "Hidden as unfit", "The share that the plan left out, such as a tagger's errors.")
# These say how much of a top list is known, and not how good it is.
COVERAGE = ("judged", UNKNOWN, UNFIT)
DECIDING = [name for name in (*METRICS, SPEARMAN) if name not in COVERAGE]
# These ask which items are in a top list, and not in which order.
ORDERLESS = {"precision", "recall", "gold_score", "judged", ADVANTAGE}


def _hypergeometric(found: np.ndarray, drawn: np.ndarray, hits: np.ndarray, size: np.ndarray) -> np.ndarray:
    from scipy.special import gammaln  # scipy.stats has it, and takes half a second to import

    def log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    return np.exp(log_choose(hits, found) + log_choose(size - hits, drawn - found) - log_choose(size, drawn))


def _share(part: np.ndarray, whole: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(part, whole, out=np.full(len(part), otherwise), where=whole > 0)
