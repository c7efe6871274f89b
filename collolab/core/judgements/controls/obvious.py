"""Anchors: collocations that any speaker would accept."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from collolab.core.corpus.index import Index
from collolab.core.judgements.controls.evidence import ITEM_COLUMNS, Evidence, keyed, listed


def anchors(
    candidates: pd.DataFrame,
    pool: pd.DataFrame,
    count: int,
    index: Index | None = None,
    dictionary: pd.DataFrame | None = None,
    lang: str = "und",
    exclude: Collection[str] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """Up to `count` of the strongest pairs outside `pool`, in its patterns, with none of the pair keys in `exclude`."""
    pool, entries = keyed(pool), listed(dictionary)
    found = [Evidence(pattern, candidates, index).pairs for pattern in sorted(set(pool["pattern"]))]
    if not found:
        return pool[ITEM_COLUMNS]
    pairs = pd.concat(found, ignore_index=True)
    pairs = pairs[~pairs["key"].isin({*exclude, *pool["key"]}) & (pairs["f"] >= 5)]
    dice = 2 * pairs["share"] * pairs["f_collocate"] / (pairs["f_node"] + pairs["f_collocate"])
    pairs = pairs.assign(
        strength=np.log2(dice * pairs["f"])
        + 3 * pairs["key"].isin(entries)
        - 9 * pairs["node_key"].isin(pool["node_key"])
    )
    pairs = pairs.sort_values("strength", ascending=False).drop_duplicates("node_key").drop_duplicates("collocate_key")
    pairs = pairs.assign(turn=pairs.groupby("pattern").cumcount()).sort_values("turn", kind="stable")
    return pairs.head(count)[ITEM_COLUMNS].reset_index(drop=True)
