"""What candidates are judged by: a gold standard or a dictionary, matched to the study's lemmas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, as_array, numpy
from collolab.core.base.errors import InputError
from collolab.core.linguistics.keys import distinct_keys, keys_of, pair_keys, word_keys
from collolab.core.matching.dictionary import as_entries

GOLD, DICTIONARY = "gold", "dictionary"
REFERENCE_LABELS = {GOLD: "Speakers", DICTIONARY: "Dictionary"}
LIST, EXPRESSION = ("node", "pattern"), ("node", "pattern", "collocate")
_PLACED = ["matched", "absent"]


@dataclass(frozen=True, eq=False)
class Reference:
    """`pairs` has node, collocate, pattern, phrase, hit and score, once for each pair and pattern.

    A gold standard's also has `entry`, its row among the rated items, and `rating`, the plain mean or else the score.
    """

    name: str
    pairs: pd.DataFrame
    simulated: bool = False
    # How many entries could not be read, or given a pattern.
    unplaced: int = 0

    @property
    def is_gold(self) -> bool:
        return self.name == GOLD

    @property
    def label(self) -> str:
        return "Simulated raters" if self.simulated else REFERENCE_LABELS[self.name]

    def rows_of(self, candidates: pd.DataFrame) -> np.ndarray:
        """Each candidate's row in `pairs`, or -1."""
        return rows_in(self.pairs, candidates)

    def hits(self, candidates: pd.DataFrame) -> pd.Series:
        """True for a hit, False for a miss, and missing where unjudged.

        A dictionary judges every candidate of a node and pattern for which it has an entry, and no other.
        """
        rows = self.rows_of(candidates)
        judged = rows >= 0 if self.is_gold else rows_in(self.pairs, candidates, LIST) >= 0
        hit = np.append(self.pairs["hit"].to_numpy(bool), False)[rows]
        return pd.Series(hit, candidates.index, "boolean").where(judged)


def dictionary_reference(matches: pd.DataFrame) -> Reference:
    """From what `match_phrases` made of a dictionary's entries."""
    pairs = matches.loc[matches["status"].isin(_PLACED), ["node", "collocate", "pattern", "phrase"]]
    pairs = pairs[~expression_keys(pairs).duplicated()].reset_index(drop=True)
    return Reference(DICTIONARY, pairs.assign(hit=True, score=0.0), unplaced=_unplaced(matches))


def gold_reference(rated: pd.DataFrame, matches: pd.DataFrame) -> Reference:
    """From `rated_items`, and what `match_phrases` made of them."""
    rated = rated.assign(rating=rated["mean"] if "mean" in rated and rated["mean"].notna().all() else rated["score"])
    pairs = matches[matches["status"].isin(_PLACED)].join(rated[["hit", "score", "rating"]], on="entry")
    # Two wordings of one pair share its place.
    if expression_keys(pairs).duplicated().any():
        pairs = _lemmas_apart(pairs, as_entries(rated).loc[pairs["entry"]].set_axis(pairs.index))
        keys = expression_keys(pairs)
        means = pairs[["hit", "score", "rating"]].groupby(keys).transform("mean")
        pairs = pairs.assign(hit=means["hit"] > 0.5, score=means["score"], rating=means["rating"])[~keys.duplicated()]
    columns = ["node", "collocate", "pattern", "phrase", "hit", "score", "rating", "entry"]
    return Reference(GOLD, pairs[columns].reset_index(drop=True), is_simulated(rated), _unplaced(matches))


def with_twins(gold: Reference, candidates: pd.DataFrame) -> Reference:
    """Candidates that are worded alike are asked as one item, so each unrated one takes its twin's ratings."""
    if "phrase" not in candidates:
        return gold
    rows = gold.rows_of(candidates)
    rated = np.flatnonzero(rows >= 0)
    phrases = keys_of(as_array(candidates["phrase"].astype("str"), TEXT).fill_null(""))
    alike = candidates[(rows < 0) & numpy(pc.is_in(phrases, phrases.take(rated)))]
    twins = rows_in(candidates[["node", "phrase"]].take(rated), alike, ("node", "phrase"))
    if not (twins >= 0).any():
        return gold
    words = {name: alike[name].to_numpy()[twins >= 0] for name in EXPRESSION}
    shared = gold.pairs.iloc[rows[rated[twins[twins >= 0]]]].assign(**words)
    return replace(gold, pairs=pd.concat([gold.pairs, shared], ignore_index=True))


def rated_items(items: pd.DataFrame, scale: tuple[int, int] | None = None, strict: bool = False) -> pd.DataFrame:
    """The scored items that are no controls, with `phrase` and `hit`.

    A hit has a score above 0 and a plain mean, if known, above the midpoint. With `strict` it has the verdict.
    """
    scored = items["score"].notna()
    if "role" in items:
        scored &= items["role"].fillna("").isin(["", "candidate"])
    items = items[scored].reset_index(drop=True)
    if "phrase" not in items and "item" in items:
        items = items.assign(phrase=items["item"])
    if not strict:
        return items.assign(hit=(items["score"] > 0) & ~_mean_too_low(items, scale))
    if "verdict" not in items:
        raise InputError("Counting only clear verdicts needs the gold standard's column verdict.")
    return items.assign(hit=items["verdict"].eq("collocation"))


def is_simulated(items: pd.DataFrame) -> bool:
    """Downloads of simulated results carry a column that says so."""
    return "simulated" in items and bool(items["simulated"].eq(True).any())


def rows_in(among: pd.DataFrame, table: pd.DataFrame, columns: Sequence[str] = EXPRESSION) -> np.ndarray:
    """For each row of `table`, the first row of `among` with the same keys in `columns`, or -1."""
    theirs, ours = np.zeros(len(among), "int64"), np.zeros(len(table), "int64")
    for name in columns:
        # Words repeat, so only the distinct ones are made into keys. One that `among` lacks gets a number of its own.
        (known, which), (keys, own) = distinct_keys(among[name]), distinct_keys(table[name])
        theirs = theirs * (len(known) + 1) + numpy(pc.index_in(known, known)).take(which)
        ours = ours * (len(known) + 1) + numpy(pc.index_in(keys, known).fill_null(len(known))).take(own)
    return numpy(pc.index_in(ours, pa.array(theirs)).fill_null(-1)).astype("int64")


def expression_keys(table: pd.DataFrame) -> pd.Series:
    return pair_keys(table) + "\t" + table["pattern"].astype("str")


def list_keys(table: pd.DataFrame) -> pd.Series:
    return pd.Series(word_keys(table["node"]), table.index, "str") + "\t" + table["pattern"].astype("str")


def _lemmas_apart(pairs: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Where the pair with "good" was rated itself, the pair with the lemma "better" is another item."""
    keys, outright = expression_keys(pairs), pair_keys(given).eq(pair_keys(pairs))
    apart = given["collocate"].ne("") & keys.isin(keys[outright]) & ~outright
    return pairs.assign(collocate=pairs["collocate"].mask(apart, given["collocate"]))


def _unplaced(matches: pd.DataFrame) -> int:
    return matches.loc[matches["status"].isin(["unclear", "unread"]), "entry"].nunique()


def _mean_too_low(items: pd.DataFrame, scale: tuple[int, int] | None) -> pd.Series:
    never = pd.Series(False, items.index)
    if "mean" not in items:
        return never
    if scale:
        return items["mean"] <= sum(scale) / 2
    if "midpoint" in items:
        return items["mean"] <= items["midpoint"]
    # A file that does not give its scale is read as 1 to 5 only if its scores agree with that.
    on_default = ((items["mean"] - 3) / 2 - items["score"]).median()
    return items["mean"] <= 3 if items["mean"].dropna().between(1, 5).all() and abs(on_default) < 0.25 else never
