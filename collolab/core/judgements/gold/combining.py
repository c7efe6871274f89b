"""Bringing ratings from several sources, and phrases without lemmas, to the same items."""

from collections.abc import Sequence

import pandas as pd

from collolab.core.judgements.panel import PAIR, first_cells, item_codes
from collolab.core.linguistics.keys import pair_keys

MATCHED = "matched"
TAKEN = "taken"


def distinct_items(ratings: pd.DataFrame) -> pd.DataFrame:
    """One row per item, with item, role, node, pattern and collocate, in the order of `item_codes`."""
    return first_cells(ratings.reindex(columns=["item", "role", *PAIR]), item_codes(ratings))


def choose_matches(items: pd.DataFrame, matches: pd.DataFrame) -> pd.DataFrame:
    """`items` with a `status`, and with the lemmas of those that `match_phrases` placed.

    An expression goes to one item only, since a rater's answers to two wordings must not be averaged.
    """
    best = matches.sort_values("status", key=lambda status: status.ne(MATCHED), kind="stable")
    best = best.drop_duplicates("entry").set_index("entry").reindex(items.index)
    is_matched = best["status"].eq(MATCHED)
    is_taken = is_matched & _expressions(best.fillna("")).where(is_matched).duplicated()
    placed = items.assign(status=best["status"].fillna("unread").mask(is_taken, TAKEN))
    placed.update(best.loc[is_matched & ~is_taken, PAIR])
    return placed


def with_lemmas(ratings: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """The ratings with the lemmas of `items`, which has the rows of their `distinct_items`."""
    codes = item_codes(ratings)
    return ratings.assign(**{name: items[name].array[codes] for name in PAIR})


def combine(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table, in which an expression has the wording of the first part that holds it."""
    if len(parts) == 1:
        return parts[0]
    wordings: dict[str, str] = {}
    reworded = []
    for ratings in parts:
        items = distinct_items(ratings)
        keys = _expressions(items)
        named = items["node"].ne("") & ~keys.duplicated(keep=False)
        wordings = dict(zip(keys[named], items["item"][named], strict=True)) | wordings
        wording = keys.map(wordings).where(named, items["item"]).astype("str")
        reworded.append(ratings.assign(item=wording.array[item_codes(ratings)]))
    return pd.concat(reworded, ignore_index=True)


def _expressions(items: pd.DataFrame) -> pd.Series:
    return items["pattern"] + "\t" + pair_keys(items)
