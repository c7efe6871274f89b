"""A questionnaire's items: the measures' pooled top lists, with controls among them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.judgements.options import (
    MOST_ANCHORS,
)
from collolab.core.linguistics.keys import pair_keys, word_keys

if TYPE_CHECKING:
    from collolab.core.corpus.index.store import Index

ITEM_COLUMNS = ["node", "pattern", "collocate", "phrase"]
MAX_ITEMS = 10_000


@dataclass(frozen=True)
class Material:
    """What controls are drawn from."""

    candidates: pd.DataFrame
    lang: str
    index: "Index | None" = None
    dictionary: pd.DataFrame | None = None
    with_model: bool = True
    barred: Collection[str] = ()  # the keys of pairs that may be no control, such as those that were rated before

    def draw(self, role: str, pool: pd.DataFrame, count: int, seed: int, exclude: Collection[str] = ()) -> pd.DataFrame:
        """Up to `count` anchors in all, or distractors per node and pattern of `pool`."""
        from collolab.core.judgements import controls

        exclude = {*exclude, *self.barred}
        make = controls.anchors if role == "anchor" else controls.distractors
        drawn = make(
            self.candidates, pool, count, self.index, self.dictionary, self.lang, exclude, seed, self.with_model
        )
        return drawn.assign(role=role)


def refuse_too_many(items: int) -> None:
    if items > MAX_ITEMS:
        raise InputError(
            f"That makes {items:,} items, and the limit is {MAX_ITEMS:,}. Choose fewer nodes or shorter top lists."
        )


def draw_controls(material: Material, items: pd.DataFrame, distractors: int, seed: int) -> pd.DataFrame:
    """So many distractors, spread evenly over lists drawn at random, and the anchors. Counts alone may give fewer."""
    lists, taken = items.groupby(["node", "pattern"]).ngroup(), set(pair_keys(items))
    anchors = material.draw("anchor", items, MOST_ANCHORS, seed, taken)
    if not distractors:
        return anchors
    # Some lists yield none, so twice as many are tried.
    tried = np.random.default_rng(seed).permutation(lists.max() + 1)[: 2 * distractors]
    drawn = material.draw("distractor", items[lists.isin(tried)], ceil(distractors / len(tried)), seed, taken)
    drawn = drawn.sample(min(distractors, len(drawn)), random_state=seed).sort_index()
    return pd.concat([drawn, anchors], ignore_index=True)


def of_nodes(candidates: pd.DataFrame, nodes: Sequence[str]) -> pd.DataFrame:
    keys, wanted = pd.Series(word_keys(candidates["node"])), dict(zip(word_keys(nodes), nodes, strict=True))
    known = set(keys)
    if missing := [typed for key, typed in wanted.items() if key not in known]:
        raise InputError(
            f"There are no candidates for {', '.join(missing[:20])}. Type the nodes as the table has them."
        )
    return candidates[keys.isin(list(wanted)).to_numpy()]
