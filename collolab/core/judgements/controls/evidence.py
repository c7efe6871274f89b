"""What a corpus, or failing that a table of counts, shows about a pattern."""

from collections import Counter
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from collolab.core.corpus.blocks import TAG_BITS
from collolab.core.corpus.counting import Query, count_pairs
from collolab.core.corpus.index import Index
from collolab.core.corpus.lexicon import Level, Lexicon
from collolab.core.corpus.patterns import NOUN, PUNCT, Window, fits, parse_pattern
from collolab.core.corpus.tagsets import COARSE
from collolab.core.keys import pair_keys, word_keys

ITEM_COLUMNS = ["node", "pattern", "collocate", "phrase"]
# How words combine shows in the first few million tokens, and in the commonest nouns.
SAMPLED_SHARDS = 2
REFERENCE_NOUNS = 1500
# Without tags, so many of the commonest words are taken to be function words.
FUNCTION_WORDS = 150
_MOST_ROWS = 150_000


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the keys of its node, its collocate and the pair."""
    keys = {f"{column}_key": pd.array(word_keys(table[column]), "str") for column in ("node", "collocate")}
    return table.assign(**keys, key=pair_keys(table))


def listed(dictionary: pd.DataFrame | None) -> set[str]:
    """The keys of a dictionary's pairs and of its phrases."""
    return set() if dictionary is None else {*pair_keys(dictionary), *word_keys(dictionary["phrase"].fillna(""))}


class Evidence:
    def __init__(self, pattern: str, candidates: pd.DataFrame, index: Index | None) -> None:
        self.pattern, self.index = pattern, index if pattern else None
        self.candidates = keyed(candidates[candidates["pattern"] == pattern])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Pairs of many nouns, with `f` and `f_collocate`. `share` is the part of the collocate's tokens in the pair."""
        if self.index:
            return _sample(self.index.folder, self.index.id, self.pattern)
        table = self.candidates.sort_values(["f", "key"], ascending=[False, True]).head(_MOST_ROWS)
        return table.assign(share=table["f"] / table["f_collocate"], tags="")

    def companions(self, nodes: list[str]) -> dict[str, Counter[str]]:
        """The keys of all words that the whole corpus shows in the pattern with each node's key, with their counts."""
        found: dict[str, Counter[str]] = {node: Counter() for node in nodes}
        own = self.candidates[self.candidates["node_key"].isin(nodes)]
        for node, collocate, f in zip(own["node_key"], own["collocate_key"], own["f"], strict=True):
            found[node].update(dict.fromkeys(collocate.split(), f))
        if self.index:
            lexicon, table = Lexicon(self.index, Query()), self.index.word_table
            words = table.with_keys(nodes)
            for word, node in zip(words, table.text("key").take(words).to_pylist(), strict=True):
                found[node] |= _companions(lexicon, self.pattern, word)
        return found


def _companions(lexicon: Lexicon, name: str, word: int) -> Counter[str]:
    index, pattern = lexicon.index, parse_pattern(name, lexicon.index.lang)
    at = index.positions(np.array([word]))
    at = at[fits(index.column("tags").take(at), pattern.node_tag)]
    if not len(at):
        return Counter()
    matches = pattern.find(lexicon, at, Query())
    spellings = index.column("tokens").take(np.concatenate([matches.words[slot] for slot in pattern.collocates]))
    lemmas, counts = np.unique(lexicon.of(spellings, Level.LEMMA), return_counts=True)
    return Counter(dict(zip(index.word_table.text("key").take(lemmas).to_pylist(), counts.tolist(), strict=True)))


@lru_cache(4)
def _sample(folder: Path, index_id: str, name: str) -> pd.DataFrame:
    """The pairs of the commonest nouns in the corpus's first shards. The id keeps a rebuilt index's apart."""
    index = Index.open(folder)
    pattern, sample = parse_pattern(name, index.lang), copy(index)
    is_window = isinstance(pattern, Window)
    sample.shards = index.shards[: 2 if is_window else SAMPLED_SHARDS + 1]
    nouns = _common_nouns(index, pattern.node_tag)
    if not nouns:
        return keyed(pd.DataFrame(columns=[*ITEM_COLUMNS, "f", "f_node", "f_collocate", "share", "tags"]))
    table = count_pairs(sample, Query([name], nouns, min_freq=2 if is_window and index.n > 500_000 else 1)).table
    table = keyed(table.sort_values("f", ascending=False, kind="stable").head(_MOST_ROWS))
    share = table["f"] / table["f_collocate"] * index.n / min(sample.shards[-1], index.n)
    return table.assign(share=share, tags=usual_tags(index, table["collocate_key"]))


def _common_nouns(index: Index, tag: int | None) -> list[str]:
    words, tagged = index.word_table, index.summary["tagged"]
    own = np.flatnonzero(words["tag"] == (NOUN if tag is None else tag) if tagged else words["tag"] != PUNCT)
    skipped = 0 if tagged else min(FUNCTION_WORDS, len(own) // 10)
    own = own[np.argsort(-words["frequency"][own].astype(np.int64), kind="stable")[skipped:][:REFERENCE_NOUNS]]
    return words.text("lemma").take(own).to_pylist()


def usual_tags(index: Index, collocates: pd.Series) -> pd.Series:
    """The commonest tag of each word of each collocate's key."""
    table, distinct = index.word_table, collocates.unique().tolist()
    words = table.with_keys({word for collocate in distinct for word in collocate.split()})
    words = words[np.argsort(table["frequency"][words], kind="stable")]
    tags = dict(zip(table.text("key").take(words).to_pylist(), table["tag"][words] & TAG_BITS, strict=True))
    return collocates.map({key: " ".join(COARSE[tags.get(word, 0)] for word in key.split()) for key in distinct})
