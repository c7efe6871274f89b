"""Distractors: phrases that are grammatical, and that nobody would say."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from collolab.core.association.language_model import is_usable
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.controls.bases import on_bases
from collolab.core.judgements.controls.evidence import (
    ITEM_COLUMNS,
    by_pattern,
    keyed,
    listed,
)
from collolab.core.judgements.controls.lending import EACH_LOAN, Lender, Offer, stem_of
from collolab.core.judgements.controls.veto import opinion
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.patterns import Pattern

# The language model reads so many offers for each distractor. It vetoes those that score above this, in bits.
_READ, _PLAUSIBLE = 5, 0.0
_EACH_PLACE = 0.1  # in bits, for each offer that the corpus puts before this one


# The matrices are small. On a busy machine, threads that wait for each other would make them many times slower.
@threadpool_limits.wrap(limits=1, user_api="blas")
def distractors(
    candidates: pd.DataFrame,
    pool: pd.DataFrame,
    per_noun: int,
    index: Index | None = None,
    dictionary: pd.DataFrame | None = None,
    lang: str = "und",
    exclude: Collection[str] = (),
    seed: int = 0,
    with_model: bool = True,
) -> pd.DataFrame:
    """Up to `per_noun` distractors for each node and pattern of `pool`, with none of the pair keys in `exclude`.

    Where the extra `lm` is installed, its model vetoes the plausible ones, unless `with_model` is false.
    """
    if per_noun < 1:
        return pd.DataFrame(columns=ITEM_COLUMNS, dtype="str")
    pool, random, rows = keyed(pool), np.random.default_rng(seed), list[Offer]()
    barred = {*exclude, *pool["key"], *listed(dictionary), *word_keys(pool["phrase"])}
    lent = Counter(stem_of(key.partition("\t")[2]) for key in set(exclude) - set(pool["key"]))
    with_model = with_model and is_usable()
    candidates, pool, wanted = on_bases(candidates, pool, per_noun, lang)
    for evidence, items in by_pattern(pool, candidates, index, lang):
        if evidence.pairs.empty:
            continue
        lender = Lender(evidence, items, lang, lent)
        counts = {key: wanted[key, evidence.pattern.name] for key in items["node_key"]}
        nodes = {key: node for key, node in sorted(zip(items["node_key"], items["node"], strict=True)) if counts[key]}
        companions, neighbours = evidence.companions(list(nodes)), evidence.neighbours(list(nodes))
        for key, node in nodes.items():
            offers = _new(lender.offers(node, companions[key], neighbours[key], random), barred)
            chosen = list(islice(offers, counts[key] * (_READ if with_model else 1)))
            if with_model:
                chosen = _vetted(chosen, evidence.pattern, lang, lent)[: counts[key]]
            barred |= {word_key(offer.phrase) for offer in chosen}
            lent.update(stem_of(word_key(offer.collocate)) for offer in chosen)
            rows += chosen
    return pd.DataFrame(rows, columns=ITEM_COLUMNS, dtype="str")


def _new(offers: Iterator[Offer], barred: set[str]) -> Iterator[Offer]:
    stems = set()
    for offer in offers:
        stem = stem_of(word_key(offer.collocate))
        # A dictionary may list the pair under either of its words.
        names = [f"{offer.node}\t{offer.collocate}", f"{offer.collocate}\t{offer.node}", offer.phrase]
        if stem not in stems and barred.isdisjoint(word_keys(names)):
            stems.add(stem)
            yield offer


def _vetted(offers: list[Offer], pattern: Pattern, lang: str, lent: Counter[str]) -> list[Offer]:
    """Those that the model finds implausible come first, the least plausible to both it and the corpus leading."""
    table = pd.DataFrame(offers, columns=ITEM_COLUMNS, dtype="str").assign(node_role=pattern.node_role)
    scores = opinion(table, lang)
    costs = scores + _EACH_PLACE * np.arange(len(offers)) + EACH_LOAN * (scores > _PLAUSIBLE)
    costs += [EACH_LOAN * lent[stem_of(word_key(offer.collocate))] for offer in offers]
    return [offers[at] for at in np.argsort(costs, kind="stable")]
