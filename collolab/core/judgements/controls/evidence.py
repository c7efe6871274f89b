"""What a corpus, or failing that a table of counts, shows about a pattern, and what a language model thinks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.association.language_model import model_scores
from collolab.core.base.errors import InputError
from collolab.core.base.work import silent
from collolab.core.corpus.counting.counts import count_pairs
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import matches_of
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Level, Units
from collolab.core.corpus.wording.variants import spaced
from collolab.core.judgements.panel import ITEM_COLUMNS
from collolab.core.linguistics.keys import distinct_keys, pair_keys, word_keys
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import BIGRAM, WINDOW, Pattern, pattern_named, patterns_of
from collolab.core.linguistics.tagsets import COARSE, CODE

# How words combine shows in the first few million tokens, and in the commonest words.
SAMPLED_SHARDS = 2
REFERENCE_NOUNS, REFERENCE_COLLOCATES = 1500, 3000
# Without tags, so many of the commonest words are taken to be function words.
FUNCTION_WORDS = 150
_DIMENSIONS = 40
_MOST_ROWS = 100_000
_CONTEXT = np.arange(-2, 5)


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the keys of its node, its collocate and the pair."""
    nodes, collocates = (_keys(table[column]) for column in ("node", "collocate"))
    return table.assign(node_key=nodes, collocate_key=collocates, key=nodes + "\t" + collocates)


def _keys(words: pd.Series) -> pd.Series:
    keys, which = distinct_keys(words)
    return pd.Series(keys.take(which), words.index, "str")


def listed(dictionary: pd.DataFrame | None) -> set[str]:
    """The keys of a dictionary's pairs and of its phrases."""
    return set() if dictionary is None else {*pair_keys(dictionary), *word_keys(dictionary["phrase"].fillna(""))}


def is_plain(lemmas: pd.Series, lang: str) -> pd.Series:
    """Whether each is made of ordinary words: no numbers, names or abbreviations."""
    letters = r"\pL" if language(lang).capitalised_nouns else r"\p{Ll}\p{Lo}"
    return lemmas.str.fullmatch(rf"[{letters}\pM ]*[{letters}\pM]{{3}}[{letters}\pM ]*")


def is_specific(collocates: pd.Series, lang: str) -> pd.Series:
    """Plain, and no word of time, order, amount or origin. Those go with anything, however one corpus uses them."""
    return is_plain(collocates, lang) & ~collocates.str.fullmatch("|".join(language(lang).general_adjectives))


def by_pattern(
    pool: pd.DataFrame, candidates: pd.DataFrame, index: Index | None, lang: str
) -> Iterator[tuple["PatternUse", pd.DataFrame]]:
    """The keyed pool in parts whose nodes have one place in one pattern, each with its evidence."""
    patterns = pd.Series(node_patterns(pool, candidates, lang), pool.index, object)
    for (name, _), items in pool.groupby(["pattern", patterns.map(lambda pattern: pattern.node_role)]):
        yield PatternUse(patterns[items.index[0]], candidates, index if name else None, items["node_key"]), items


def node_patterns(items: pd.DataFrame, candidates: pd.DataFrame, lang: str) -> list[Pattern]:
    """Each item's pattern, turned as in its node's commonest candidate."""
    lists = candidates[candidates["node"].isin(items["node"])].sort_values("f").filter(["node", "pattern", "node_role"])
    lists = lists.drop_duplicates(["node", "pattern"], keep="last")
    return patterns_of(items[["node", "pattern"]].merge(lists, how="left"), lang)


class PatternUse:
    def __init__(self, pattern: Pattern, candidates: pd.DataFrame, index: Index | None, nodes: pd.Series) -> None:
        self.pattern, self.index, self.nodes = pattern, index, nodes
        # Two words from a window need not make a phrase, so its controls are made of words that stood side by side.
        self.lending = pattern if pattern.is_phrase else BIGRAM
        self.candidates = keyed(_in_role(candidates[candidates["pattern"] == pattern.name], pattern))
        self.real = self.candidates[self.candidates["node_key"].isin(nodes)]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Many nodes' pairs, with `f` and `f_collocate`. `share` is the part of the collocate's tokens in the pair."""
        if index := self.index:
            # Where the node's place takes several classes, the one that most of the study's nodes have.
            tag = max(self.pattern.node_slot.tags, key=_usual_tags(index, self.nodes).tolist().count, default=None)
            return _reference_pairs(index.folder, index.id, self.lending, tag).assign(pattern=self.pattern.name)
        table = self.candidates.sort_values(["f", "key"], ascending=[False, True]).head(_MOST_ROWS)
        return table.assign(share=table["f"] / table["f_collocate"], tags="")

    def companions(self, node: str) -> Counter[str]:
        """The keys of all words that the whole corpus shows in the pattern with the node's key, with their counts."""
        counts = dict(self.real.loc[self.real["node_key"] == node, ["collocate_key", "f"]].to_numpy())
        if self.index:
            counts |= Counter(_matches(self.index, self.pattern, node)[1])
        found: Counter[str] = Counter()
        for collocate, count in counts.items():
            found.update(dict.fromkeys([collocate, *collocate.split()], count))
        return found

    def neighbours(self, node: str) -> set[str]:
        """The keys of the words that the sample shows anywhere near it, as in *the roads were protected*."""
        return set(_matches(_sampled(self.index), WINDOW, node)[1] if self.index else ())

    def spread(self, pairs: pd.DataFrame) -> list[int]:
        """For each pair, how many documents of the sample have it in running text, or 1 without a corpus.

        It is 0 for a pair that mostly has a capital or repeats its context: a name, a heading or a standard notice.
        """
        if not (index := self.index):
            return [1] * len(pairs)
        uses, fresh = Counter[str](), defaultdict[str, dict](dict)
        for node in pairs["node_key"].unique():
            at, collocates = _matches(_sampled(index), self.lending, node)
            keys = [f"{node}\t{collocate}" for collocate in collocates]
            uses.update(keys)
            capitals = pc.utf8_is_title(index.texts(index.spellings_at(at))).to_pylist()
            contexts = map(bytes, index.spellings_at(at[:, None] + _CONTEXT))
            for key, is_capital, context, document in zip(keys, capitals, contexts, index.document_of(at), strict=True):
                if not is_capital:
                    fresh[key][context] = document
        return [len(set(fresh[key].values())) if len(fresh[key]) > uses[key] / 2 else 0 for key in pairs["key"]]


def _in_role(table: pd.DataFrame, pattern: Pattern) -> pd.DataFrame:
    if "node_role" not in table:
        return table
    usual = pattern_named(pattern.name).node_role
    return table[table["node_role"].replace("", usual) == pattern.node_role]


def _matches(index: Index, pattern: Pattern, node: str) -> tuple[np.ndarray, list[str]]:
    """For each match of the node's key, where the collocate is, and its key."""
    units = Units(index, Query())
    places = matches_of(units, pattern, index.word_table.rows([node]))
    keys = (pc.if_else(at < 0, None, units.keys(units.at(at, Level.LEMMA))) for at in places[pattern.collocates])
    return places[pattern.scored[0]], spaced(*keys).to_pylist()


def _sampled(index: Index) -> Index:
    sample = copy(index)
    sample.shards = index.shards[: SAMPLED_SHARDS + 1]
    return sample


@lru_cache(4)
def _reference_pairs(folder: Path, index_id: str, pattern: Pattern, node_tag: str | None) -> pd.DataFrame:
    """The pairs of the commonest nodes in the sample. The id keeps a rebuilt index's apart."""
    index = Index.open(folder)
    sample = _sampled(index)
    if not (nouns := _common_nouns(index, node_tag)):
        return keyed(pd.DataFrame(columns=[*ITEM_COLUMNS, "f"]))
    if node_tag:
        nouns = [f"{noun}/{node_tag}" for noun in nouns]
    table = _in_role(count_pairs(sample, Query([pattern.name], nouns, min_freq=1)).table, pattern)
    common = table.groupby("collocate")["f"].sum().nlargest(REFERENCE_COLLOCATES).index
    table = keyed(table[table["collocate"].isin(common)].sort_values("f", ascending=False, kind="stable"))
    if (tag := pattern.slots[pattern.collocates[0]].tag) and len(pattern.slots) == 2:
        # Now and then a tagger takes video for a verb, but a rater would not.
        table = table[_usual_tags(index, table["collocate_key"]) == tag]
    share = table["f"] / table["f_collocate"] * index.n / min(sample.shards[-1], index.n)
    return table.assign(share=share, tags=word_classes(index, pattern, table["collocate_key"]))


def _common_nouns(index: Index, tag: str | None) -> list[str]:
    words, tagged = index.word_table, index.summary["tagged"]
    common = np.flatnonzero(words["tag"] == CODE[tag or "NOUN"] if tagged else words["tag"] != CODE["PUNCT"])
    skipped = 0 if tagged else min(FUNCTION_WORDS, len(common) // 10)
    common = common[np.argsort(-words["frequency"][common].astype(np.int64), kind="stable")[skipped:][:REFERENCE_NOUNS]]
    nouns = pd.Series(words.text("key").take(common).to_pylist(), dtype="str")
    # A tagger's slips make nouns of frequent words of all kinds.
    return (nouns[_usual_tags(index, nouns) == "NOUN"] if tagged and tag is None else nouns).tolist()


def word_classes(index: Index | None, pattern: Pattern, collocates: pd.Series) -> pd.Series | str:
    """The collocates' tags, where the pattern leaves them open and a corpus can tell."""
    if index and not all(slot.tag for slot in pattern.slots):
        return _usual_tags(index, collocates)
    return ""


def _usual_tags(index: Index, collocates: pd.Series) -> pd.Series:
    """The commonest tag of each word of each collocate's key."""
    table, distinct = index.word_table, collocates.unique().tolist()
    words = table.with_keys(" ".join(distinct).split())
    tags = {key: table["tag"][max(rows, key=table["frequency"].__getitem__)] for key, rows in words.items()}
    return collocates.map({key: " ".join(COARSE[tags.get(word, 0)] for word in key.split()) for key in distinct})


def opinion(items: pd.DataFrame, lang: str) -> np.ndarray:
    """Each phrase's score by the measure `lm`."""
    try:
        return model_scores(items, lang, silent)
    except InputError as error:
        raise InputError(f"{error} To draw controls without a language model, set COLLOLAB_LM=off.") from error


class WordSpace:
    """Nouns and collocates as directions in one space, from the main axes of their positive mutual information."""

    def __init__(self, pairs: pd.DataFrame, collocates: pd.Index) -> None:
        nouns = pairs.groupby("node_key")["f"].sum().nlargest(REFERENCE_NOUNS).index
        # The pairs of rarer words get the place −1, and so fall into a last row or column, which is cut off.
        counts = np.zeros((len(nouns) + 1, len(collocates) + 1), np.float32)
        places = (
            nouns.get_indexer(pd.Index(pairs["node_key"])),
            collocates.get_indexer(pd.Index(pairs["collocate_key"])),
        )
        np.add.at(counts, places, pairs["f"].to_numpy(np.float32))
        counts, self._collocates = counts[:-1, :-1], collocates.tolist()
        self._rates = (counts.sum(0) + 1) / (counts.sum() + 1)
        weights = self._weights(counts)
        self._axes = _main_axes(_unit(weights))
        # A collocate lies in the middle of its nouns. The more alike they are, the farther out that is.
        uses = np.sqrt(counts) * (weights > 0)
        middles = uses.T @ _unit(weights @ self._axes) / np.maximum(uses.sum(0), 1)[:, None]
        self._directions = _unit(middles)
        self.selectivity = np.linalg.norm(middles, axis=1)

    def plausibility(self, companions: Counter[str]) -> np.ndarray:
        """For a noun with these companions, how near each collocate is to it, and to the nearest of them."""
        counts = np.array([companions[word] for word in self._collocates], np.float32)
        weights = self._weights(counts)
        to_noun = self._directions @ _unit(weights @ self._axes)
        typical = np.argsort(-weights * np.log1p(counts), kind="stable")[: min(40, np.count_nonzero(weights))]
        return to_noun + (self._directions @ self._directions[typical].T).max(axis=1, initial=0)

    def _weights(self, counts: np.ndarray) -> np.ndarray:
        expected = np.maximum(counts.sum(-1, keepdims=True), 1) * self._rates
        # Half a token more is expected, so that one chance meeting of rare words counts for little.
        return np.log(np.maximum((counts + 0.5) / (expected + 0.5), 1))


def _main_axes(matrix: np.ndarray) -> np.ndarray:
    """The leading right singular vectors, by subspace iteration from the first rows.

    scikit-learn has this too, and takes ten times as long to import as this takes to run.
    """
    axes = matrix[:_DIMENSIONS].T
    for _ in range(4):
        axes = np.linalg.qr(matrix.T @ (matrix @ axes))[0]
    return axes


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
