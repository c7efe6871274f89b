"""What candidates are judged by: a gold standard or a dictionary, matched to the study's lemmas."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, as_array, numpy
from collolab.core.base.errors import InputError
from collolab.core.judgements.panel import Panel
from collolab.core.linguistics.keys import distinct_keys, keys_of, pair_keys
from collolab.core.matching.dictionary import as_entries

GOLD, DICTIONARY = "gold", "dictionary"
REFERENCE_LABELS = {GOLD: "Speakers", DICTIONARY: "Dictionary"}
LIST, EXPRESSION = ("node", "pattern"), ("node", "pattern", "collocate")
_PLACED = ["matched", "absent"]
_RATED_BY = r"^\d+:-?\d+(\.\d+)?( \d+:-?\d+(\.\d+)?)*$"


@dataclass(frozen=True, eq=False)
class Reference:
    """`pairs` has node, collocate, pattern, phrase, hit and score, once for each pair and pattern.

    A gold standard's also has `entry`, its row among the rated items, `rating`, the plain mean or else the score,
    `unknown`, the share of raters who did not know a word, and maybe `rated_by`.
    """

    name: str
    pairs: pd.DataFrame
    simulated: bool = False
    # How many entries could not be read, or given a pattern.
    unplaced: int = 0
    ends: tuple[float, float] = (-1, 1)  # of `rating`
    has_hits: bool = True  # scores on an unknown scale can only be correlated
    tastes: dict[str, list[float]] = field(default_factory=dict)  # see `evidence.gather`
    unknown: pd.DataFrame | None = None  # the pairs with a word that some rater did not know, if there are any

    @property
    def is_gold(self) -> bool:
        return self.name == GOLD

    @property
    def label(self) -> str:
        return "Simulated raters" if self.simulated else REFERENCE_LABELS[self.name]

    def rows_of(self, candidates: pd.DataFrame) -> np.ndarray:
        """Each candidate's row in `pairs`, or -1."""
        return rows_in(self.pairs, candidates)

    @cached_property
    def hit(self) -> np.ndarray:
        return self.pairs["hit"].to_numpy(bool)

    @cached_property
    def score(self) -> np.ndarray:
        return self.pairs["score"].to_numpy(float)

    def shifted(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's hit and score if its mean rating were so much higher."""
        change = 2 * points / (self.ends[1] - self.ends[0])
        margin = np.where(self.hit, 1, -1) * np.abs(self.score)
        return np.where(change == 0, self.hit, margin + change > 0), self.score + change

    @cached_property
    def panel(self) -> Panel | None:
        """The single ratings of the pairs, from cells such as "3:4 17:5", in which rater 3 gave a 4."""
        if "rated_by" not in self.pairs:
            return None
        cells = as_array(self.pairs["rated_by"].astype("str"), TEXT).fill_null("")
        if not pc.all(pc.match_substring_regex(cells, _RATED_BY), min_count=1).as_py():
            return None  # a spreadsheet takes a lone "3:4" for a time of day
        ratings = pc.split_pattern(cells, " ")
        numbers = pc.list_flatten(pc.split_pattern(pc.list_flatten(ratings), ":")).cast(pa.float64())
        rater, value = numpy(numbers).reshape(-1, 2).T
        rater, names = pd.factorize(rater, sort=True)
        return Panel(rater, numpy(pc.list_parent_indices(ratings)), value, len(names), len(cells))

    def hits(self, candidates: pd.DataFrame) -> pd.Series:
        """True for a hit, False for a miss, and missing where unjudged.

        A dictionary judges every candidate of a node and pattern for which it has an entry, and no other.
        """
        rows = self.rows_of(candidates)
        judged = rows >= 0 if self.is_gold else rows_in(self.pairs, candidates, LIST) >= 0
        hit = np.append(self.hit, False)[rows]
        return pd.Series(hit, candidates.index, "boolean").where(judged)


def dictionary_reference(matches: pd.DataFrame) -> Reference:
    """From what `match_phrases` made of a dictionary's entries."""
    pairs = matches.loc[matches["status"].isin(_PLACED), [*EXPRESSION, "phrase"]]
    pairs = pairs[~expression_keys(pairs).duplicated()].reset_index(drop=True)
    return Reference(DICTIONARY, pairs.assign(hit=True, score=0.0), unplaced=_unplaced(matches))


def gold_reference(items: pd.DataFrame, rated: pd.DataFrame, matches: pd.DataFrame) -> Reference:
    """From a gold standard's `items`, their `rated_items`, and what `match_phrases` made of those."""
    has_means = "mean" in rated and rated["mean"].notna().all()
    unknown = rated.get("unknown", 0) / (rated.get("unknown", 0) + rated.get("ratings", 1))
    figures = rated.filter(["hit", "score", "rated_by"]).assign(rating=rated["mean" if has_means else "score"])
    figures = figures.assign(unknown=unknown).fillna({"unknown": 0})
    pairs = matches.loc[matches["status"].isin(_PLACED), [*EXPRESSION, "phrase", "entry"]].join(figures, on="entry")
    # Two wordings of one pair share its place.
    if expression_keys(pairs).duplicated().any():
        pairs = _lemmas_apart(pairs, as_entries(rated).loc[pairs["entry"]].set_axis(pairs.index))
        keys = expression_keys(pairs)
        means = pairs[["hit", "score", "rating", "unknown"]].groupby(keys).transform("mean")
        pairs = pairs.assign(**means.assign(hit=means["hit"] > 0.5))[~keys.duplicated()]
    # Downloads of simulated results carry a column that says so.
    simulated = "simulated" in rated and bool(rated["simulated"].eq(True).any())
    found = Reference(GOLD, pairs.reset_index(drop=True), simulated, _unplaced(matches))
    if has_means and len(rated):
        found = replace(found, ends=_ends(rated))
    if "unknown" in items and items["unknown"].gt(0).any():
        found = replace(found, unknown=items[items["unknown"] > 0].reindex(columns=EXPRESSION, fill_value=""))
    return found


def with_twins(gold: Reference, candidates: pd.DataFrame) -> Reference:
    """Candidates that are worded alike are asked as one item, so each unrated one takes its twin's ratings."""
    if "phrase" not in candidates:
        return gold
    rows = gold.rows_of(candidates)
    rated = np.flatnonzero(rows >= 0)
    # Narrowing by the phrase alone first takes less than half the time.
    phrases = keys_of(as_array(candidates["phrase"].astype("str"), TEXT).fill_null(""))
    alike = candidates[(rows < 0) & numpy(pc.is_in(phrases, phrases.take(rated)))]
    twins = rows_in(candidates[["node", "phrase"]].take(rated), alike, ("node", "phrase"))
    has_twin = twins >= 0
    if not has_twin.any():
        return gold
    words = {name: alike[name].to_numpy()[has_twin] for name in EXPRESSION}
    shared = gold.pairs.iloc[rows[rated[twins[has_twin]]]].assign(**words)
    return replace(gold, pairs=pd.concat([gold.pairs, shared], ignore_index=True))


def without_idle_twins(gold: Reference, candidates: pd.DataFrame, top: np.ndarray) -> Reference:
    """An item stands for a second pair only if a top list holds that. Else it would count twice against recall."""
    pairs = gold.pairs
    if pairs["entry"].is_unique:
        return gold
    rows = rows_in(candidates, pairs)
    frequency = np.append(candidates.get("f", np.ones(len(candidates))), 0)[rows]
    is_twin = pairs["entry"].iloc[np.argsort(-frequency, kind="stable")].duplicated().sort_index()
    return replace(gold, pairs=pairs[~is_twin | np.isin(rows, top)].reset_index(drop=True))


def rated_items(items: pd.DataFrame, scale: tuple[float, float] | None = None, strict: bool = False) -> pd.DataFrame:
    """The scored items that are no controls, with `phrase`, `hit` and a score from −1 to 1.

    A hit has a score above 0 and a plain mean, if known, above the midpoint. With `strict` it has the verdict.
    """
    scored = items["score"].notna()
    if "role" in items:
        scored &= items["role"].fillna("").isin(["", "candidate"])
    items = items[scored].reset_index(drop=True)
    if "phrase" not in items and "item" in items:
        items = items.assign(phrase=items["item"])
    if "verdict" not in items and scale and items["score"].between(*scale).all():
        items = items.assign(score=(2 * items["score"] - sum(scale)) / (scale[1] - scale[0]))
    elif not is_signed(items):
        raise InputError(
            f"The gold standard's scores run from {items['score'].min():g} to {items['score'].max():g}, so it is not "
            "clear which count as accepted. Give the ends of their scale, such as 0-1 or 1-5, and a hit is above its "
            "middle. The metric spearman needs no scale.",
            setting="scale",
        )
    if not strict:
        means = items.reindex(columns=["mean"])["mean"]
        return items.assign(hit=items["score"].gt(0) & ~means.le(_midpoint(items, scale)))
    if "verdict" not in items:
        raise InputError("Counting only clear verdicts needs the gold standard's column verdict.")
    return items.assign(hit=items["verdict"].eq("collocation"))


def is_signed(items: pd.DataFrame) -> bool:
    """Whether a score above 0 means acceptance, as in Collolab's own. Without negative ones, 0.3 may mean no."""
    scores = items["score"].dropna()
    if scores.abs().gt(1).any():
        return False
    return "verdict" in items or bool(scores.lt(0).any() or not scores.between(0, 0.5, "neither").any())


def rows_in(among: pd.DataFrame, table: pd.DataFrame, columns: Sequence[str] = EXPRESSION) -> np.ndarray:
    """For each row of `table`, the first row of `among` with the same keys in `columns`, or -1."""
    theirs, ours = np.zeros(len(among), "int64"), np.zeros(len(table), "int64")
    for name in columns:
        # Words repeat, so only the distinct ones are made into keys. One that `among` lacks gets a number of its own.
        (known, which_known), (keys, which) = distinct_keys(among[name]), distinct_keys(table[name])
        theirs = theirs * (len(known) + 1) + numpy(pc.index_in(known, known)).take(which_known)
        ours = ours * (len(known) + 1) + numpy(pc.index_in(keys, known).fill_null(len(known))).take(which)
    return numpy(pc.index_in(ours, pa.array(theirs)).fill_null(-1)).astype("int64")


def expression_keys(table: pd.DataFrame) -> pd.Series:
    return pair_keys(table) + "\t" + table["pattern"].astype("str")


def _lemmas_apart(pairs: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Where the pair with "good" was rated itself, the pair with the lemma "better" is another item."""
    keys, outright = expression_keys(pairs), pair_keys(given).eq(pair_keys(pairs))
    apart = given["collocate"].ne("") & keys.isin(keys[outright]) & ~outright
    return pairs.assign(collocate=pairs["collocate"].mask(apart, given["collocate"]))


def _unplaced(matches: pd.DataFrame) -> int:
    return matches.loc[matches["status"].isin(["unclear", "unread"]), "entry"].nunique()


def _midpoint(items: pd.DataFrame, scale: tuple[float, float] | None = None) -> float:
    """Of the plain means, or NaN. A file that does not give its scale is on 1 to 5 only if its scores agree."""
    if scale:
        return sum(scale) / 2
    if "midpoint" in items:
        return items["midpoint"].median()
    means = items.get("mean", items["score"] * np.nan)
    is_default = means.dropna().between(1, 5).all() and abs(((means - 3) / 2 - items["score"]).median()) < 0.25
    return 3 if is_default else np.nan


def _ends(items: pd.DataFrame) -> tuple[float, float]:
    """The whole numbers around the means, as far from the midpoint at each end. No scale starts above 1."""
    low, high = min(np.floor(items["mean"].min()), 1), np.ceil(items["mean"].max())
    opposite = 2 * _midpoint(items)
    return np.fmin(low, opposite - high), max(np.fmax(high, opposite - low), low + 1)
