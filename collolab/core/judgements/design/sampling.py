"""Items for the question what predicts the ratings, and how exactly they will tell it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import score
from collolab.core.base.errors import InputError
from collolab.core.base.wording import sentence
from collolab.core.judgements.design.forecast import FEWEST_NODES, ITEM_SD, LOST, NOISE_SD

SHORTEST_LIST, USUAL_SAMPLE = 4, 10
# Assumptions, in points of a five-point scale: how nodes differ in their mean rating, and raters in their slopes.
NODE_SD, SLOPE_SD = 0.3, 0.1
# With a wider margin than this, in points per standard deviation, a weak predictor cannot be told from none.
USEFUL_MARGIN = 0.15
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def across_the_range(
    candidates: pd.DataFrame, measures: Sequence[str], items: int, random: np.random.Generator
) -> pd.DataFrame:
    """A sample of each list, with its scores. It is larger than usual where the lists cannot fill `items` otherwise.

    Rare pairs are the great majority, so the bands of frequency, each twice the last, take turns. Within a band, steps
    of the golden ratio along the measures' mean rank spread any number of items evenly.
    """
    table = score(candidates, measures)
    ranking = Ranking(table)
    table = table.assign(list=ranking.lists, strength=np.mean([ranking.ranks(name) for name in measures], axis=0))
    table = table.iloc[np.lexsort((ranking.tie_order, ranking.lists))]
    table = table[table.groupby("list")["f"].transform("size") >= SHORTEST_LIST]
    if table.empty:
        raise InputError(f"No node has {SHORTEST_LIST} candidates in a pattern. Lower the minimum frequency.")
    table = table.sample(frac=1, random_state=random)
    bands = [table["list"], np.log2(table["f"].clip(1)).astype(int)]
    rank = table["strength"].groupby(bands).rank(method="first") - 1
    start = pd.Series(random.random(len(table)), table.index).groupby(bands).transform("first")
    table["turn"] = ((start + rank * _GOLDEN_RATIO) % 1).groupby(bands).rank()
    place = table.groupby("list")["turn"].rank(method="first").astype(int)
    affordable = int(np.searchsorted(np.bincount(place).cumsum(), items, side="right")) - 1
    return table[place <= max(affordable, USUAL_SAMPLE)].drop(columns=["list", "strength", "turn"])


@dataclass(frozen=True, eq=False)
class EffectForecast:
    """Effects are in points of a five-point scale, for one standard deviation of a measure among the items."""

    nodes: int
    items_per_node: float
    ratings_per_item: float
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
        typical = float(1 / (1 / items["ratings"]).mean())
        return cls(nodes, len(items) / nodes, typical, ratings_per_rater, informative.where(informative > 1e-9))

    @property
    def margins(self) -> pd.DataFrame:
        """Half the width of each 95% interval."""
        from scipy.special import stdtrit

        items, each = self.nodes * self.items_per_node, self.ratings_per_item
        variance = ITEM_SD**2 / (1 - LOST**each) + NOISE_SD**2 / each / (1 - LOST)
        raters = max(items * each * (1 - LOST) / self.ratings_per_rater, 5)
        errors = (variance / items / self.informative + SLOPE_SD**2 / raters) ** 0.5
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
