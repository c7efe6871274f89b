"""Items whose answer is known, by which careless raters are found: distractors and anchors."""

from collections.abc import Collection
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from collolab.core.corpus.index.store import Index
from collolab.core.judgements.controls.implausible import distractors
from collolab.core.judgements.controls.obvious import anchors
from collolab.core.judgements.options import MOST_ANCHORS
from collolab.core.linguistics.keys import pair_keys


@dataclass(frozen=True)
class Material:
    """What controls are drawn from."""

    candidates: pd.DataFrame
    lang: str
    index: Index | None = None
    dictionary: pd.DataFrame | None = None
    with_model: bool = True
    barred: Collection[str] = ()  # the keys of pairs that may be no control, such as those that were rated before

    def draw(self, role: str, pool: pd.DataFrame, count: int, seed: int, exclude: Collection[str] = ()) -> pd.DataFrame:
        """Up to `count` anchors in all, or distractors per node and pattern of `pool`."""
        exclude = {*exclude, *self.barred}
        make = anchors if role == "anchor" else distractors
        drawn = make(
            self.candidates, pool, count, self.index, self.dictionary, self.lang, exclude, seed, self.with_model
        )
        return drawn.assign(role=role)


def draw_controls(material: Material, items: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """So many distractors, spread evenly over lists drawn at random, and the anchors. Counts alone may give fewer."""
    lists, taken = items.groupby(["node", "pattern"]).ngroup(), set(pair_keys(items))
    obvious = material.draw("anchor", items, MOST_ANCHORS, seed, taken)
    if not count:
        return obvious
    # Some lists yield none, so twice as many are tried.
    tried = np.random.default_rng(seed).permutation(lists.max() + 1)[: 2 * count]
    drawn = material.draw("distractor", items[lists.isin(tried)], ceil(count / len(tried)), seed, taken)
    drawn = drawn.sample(min(count, len(drawn)), random_state=seed).sort_index()
    return pd.concat([drawn, obvious], ignore_index=True)
