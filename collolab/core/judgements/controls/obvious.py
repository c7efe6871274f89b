"""Anchors: collocations that any speaker would accept."""

from collections.abc import Collection, Iterator
from importlib.resources import files
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.association.language_model import is_usable
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.controls.evidence import (
    PatternUse,
    by_pattern,
    is_plain,
    is_specific,
    keyed,
    listed,
    opinion,
)
from collolab.core.judgements.fitness import PhraseChecker
from collolab.core.judgements.panel import ITEM_COLUMNS
from collolab.core.linguistics.keys import key_column, words_of
from collolab.core.linguistics.languages import language

# Weaker pairs than these are left to the raters' judgement. A dictionary's word lowers the bar to a third.
LEAST_FREQUENCY = 15
LEAST_DICE = 0.06
_CONSIDERED = 200
# A pair that fewer documents have than this, or than half of them, may be one text's jargon.
_LEAST_DOCUMENTS = 8
# The language model reads so many of a pattern's strongest pairs. It vetoes those that score below this, in bits.
_READ, _OBVIOUS = 24, 3.0


def anchors(
    candidates: pd.DataFrame,
    pool: pd.DataFrame,
    count: int,
    index: Index | None = None,
    dictionary: pd.DataFrame | None = None,
    lang: str = "und",
    exclude: Collection[str] = (),
    seed: int = 0,
    with_model: bool = True,
) -> pd.DataFrame:
    """Up to `count` obvious collocations from outside `pool`, with none of the pair keys in `exclude`."""
    pool, entries, random = keyed(pool), listed(dictionary), np.random.default_rng(seed)
    with_model, trusted, others = with_model and is_usable(), [], []
    for evidence, _ in by_pattern(pool, candidates, index, lang):
        best = _strongest(evidence, pool, entries, lang, random)
        if best.empty:
            continue
        if with_model:
            best = best.head(_READ)
            best = best[opinion(best, lang) >= _OBVIOUS]
        # A corpus's strongest pairs may be its jargon, unless a dictionary or the model vouches for them.
        trusted.append(best[best["is_listed"] | with_model].itertuples())
        others.append(best.itertuples())
    stock = _stock(lang)
    fits = stock["pattern"].isin(pool["pattern"])
    offers: list[Any] = [_in_turn(trusted), stock[fits].itertuples(), _in_turn(others), stock[~fits].itertuples()]
    barred, used, rows = {*exclude, *pool["key"]}, set[str](), list[Any]()
    for row in chain(*offers, _entries(dictionary, candidates, pool)):
        if len(rows) >= count:
            break
        words = {row.node_key, max(row.collocate_key.split(), key=len)}
        if row.key not in barred and used.isdisjoint(words):
            used |= words
            rows.append(row._asdict())
    return pd.DataFrame(rows, columns=ITEM_COLUMNS, dtype="str")


def _in_turn(lists: list[Any]) -> Iterator[Any]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _strongest(
    evidence: PatternUse, pool: pd.DataFrame, entries: set[str], lang: str, random: np.random.Generator
) -> pd.DataFrame:
    """Other nodes' frequent and exclusive pairs: first the dictionary's, then those spread over many texts."""
    pairs = evidence.pairs
    pairs = pairs[(pairs["f"] >= LEAST_FREQUENCY / 3) & ~pairs["node_key"].isin(pool["node_key"])]
    if pairs.empty:
        return pairs
    dice = 2 * pairs["share"] * pairs["f_collocate"] / (pairs["f_node"] + pairs["f_collocate"])
    is_listed = pairs["key"].isin(entries) | key_column(pairs["phrase"]).isin(entries)
    bar, facts = np.where(is_listed, 1 / 3, 1), language(lang)
    kept = (pairs["f"] >= bar * LEAST_FREQUENCY) & (dice >= bar * LEAST_DICE)
    kept &= is_plain(pairs["node"], lang) & is_specific(pairs["collocate"], lang)
    kept &= pairs["tags"].str.contains("^$|ADJ|NOUN|VERB|X")
    kept &= pairs["phrase"].str.islower() | facts.capitalised_nouns
    strength = np.log2(dice) + np.log2(pairs["f"]) / 2 + 10 * is_listed + random.uniform(0, 0.2, len(pairs))
    best = pairs.assign(strength=strength, is_listed=is_listed)[kept].nlargest(_CONSIDERED, "strength")
    # A phrase with a further word such as my or this is a scrap of its sentence: renew my recommendation.
    harmless = {*facts.articles, *facts.particles, facts.negation}
    lengths = [sum(word not in harmless for word in words_of(phrase)) for phrase in best["phrase"]]
    best = best[best["collocate"].str.count(" ") + 2 >= lengths]
    best["spread"] = evidence.spread(best)
    documents = evidence.index.summary["documents"] if evidence.index else 1
    best = best[best["spread"] >= min(_LEAST_DOCUMENTS, documents / 2)]
    best["strength"] += 2 * np.log2(best["spread"])
    flaws = PhraseChecker.of(pairs, lang, evidence.index).flaws(best)
    return best.loc[[flaw is None for flaw in flaws]].sort_values("strength", ascending=False)


def _stock(lang: str) -> pd.DataFrame:
    """Everyday collocations, model-written."""
    with (files(__package__) / "anchors.csv").open(encoding="utf-8") as file:
        return keyed(pd.read_csv(file).query("lang == @lang"))


def _entries(dictionary: pd.DataFrame | None, candidates: pd.DataFrame, pool: pd.DataFrame) -> Iterator[Any]:
    """The last resort: a dictionary's pairs, those that the counts show most often first."""
    if dictionary is None or pool.empty:
        return
    entries = keyed(dictionary[dictionary["node"].ne("") & dictionary["collocate"].ne("")])
    frequencies = keyed(candidates).groupby("key")["f"].max()
    entries["pattern"] = entries["pattern"].replace("", pool["pattern"].iloc[0])
    yield from entries.assign(f=entries["key"].map(frequencies)).sort_values("f", ascending=False).itertuples()
