"""A study's nodes: the researcher's own, and further ones like them in frequency."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.association.candidates import find_candidates
from collolab.core.association.measures import lookup
from collolab.core.association.scoring import scored_measures
from collolab.core.base.arrays import numpy
from collolab.core.base.errors import InputError
from collolab.core.corpus.counting.counts import Counting
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.nodes import CLASS_NAMES, all_nodes, words_of
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Level
from collolab.core.linguistics.keys import key_column, word_key, word_keys
from collolab.core.linguistics.tagsets import COARSE, CODE


def of_nodes(candidates: pd.DataFrame, nodes: Sequence[str]) -> pd.DataFrame:
    keys = key_column(candidates["node"])
    known = set(keys)
    if missing := [node for node in nodes if word_key(node) not in known]:
        raise InputError(
            f"There are no candidates for {', '.join(missing[:20])}. Type the nodes as the table has them."
        )
    return candidates[keys.isin(word_keys(nodes))]


def by_likeness(frequencies: np.ndarray, typed: np.ndarray) -> np.ndarray:
    """All places: the `typed` first, then their nearest neighbours in order of frequency, then their next nearest.

    Going by steps and not by counts gives each typed node as many neighbours, though rare words stand much closer.
    """
    order = np.argsort(-frequencies, kind="stable")
    steps, anchors = np.arange(len(order)), np.flatnonzero(np.isin(order, typed))
    after = anchors.searchsorted(steps)
    nearest = anchors[np.stack([after - 1, after]).clip(0, len(anchors) - 1)]
    return order[np.argsort(np.abs(nearest - steps).min(axis=0), kind="stable")]


def nodes_to_try(budget: int) -> int:
    """A node takes ten ratings or more, and many have lists too short to differ. A power of 2 serves many budgets."""
    return int(np.clip(2 ** (budget // 5).bit_length(), 256, 4096))


@dataclass(frozen=True, eq=False)
class Widened:
    candidates: pd.DataFrame
    typed: dict[str, str]  # each further node, and what to put into a query for it


def with_more_nodes(candidates: pd.DataFrame, index: Index, query: Query, count: int) -> Widened:
    """`candidates`, which `query` found in the index, and those of up to `count` more nodes of their word classes."""
    typed = _like(Counting(index, query), count)
    return Widened(with_nodes(candidates, index, query, list(typed.values())), typed)


def with_nodes(candidates: pd.DataFrame, index: Index, query: Query, typed: Sequence[str]) -> pd.DataFrame:
    if not typed:
        return candidates
    measures = [name for name in scored_measures(candidates) if lookup(name)] or ["freq"]
    further = find_candidates(index, replace(query, nodes=typed), measures).table
    further = further[~further["node"].isin(candidates["node"])]
    return pd.concat([candidates, further], ignore_index=True).fillna({"node_role": ""})


def in_usual_class(index: Index, query: Query, lemmas: Sequence[str]) -> list[str]:
    """What to type for these lemmas to be read in the class that most of the query's nodes have."""
    usual = all_nodes(index, query)[0].node_class
    return [f"{lemma}/{usual}" if usual else lemma for lemma in lemmas]


def _like(counting: Counting, count: int) -> dict[str, str]:
    units, readings = counting.units, counting.nodes.readings
    if not readings:
        return {}
    tokens, words = units.subcorpus.words.tokens.astype("int64"), units.index.word_table
    given = words_of(units, readings)
    alike = np.flatnonzero(np.isin(words["tag"], [CODE[reading.tag] for reading in readings]) & (tokens > 0))
    chosen = alike[by_likeness(tokens[alike], np.flatnonzero(np.isin(alike, given)))]
    chosen = chosen[~np.isin(chosen, given)][:count]
    names = units.names(words["first_spelling"][chosen], Level.WORD)
    # Letters with their marks, which str.isalpha would refuse.
    is_word = numpy(pc.match_substring_regex(names, r"^[\pL\pM]+$"))
    named = zip(names.filter(is_word).to_pylist(), words["tag"][chosen[is_word]], strict=True)
    return {name: f"{name}/{CLASS_NAMES[COARSE[tag]]}" for name, tag in named}
