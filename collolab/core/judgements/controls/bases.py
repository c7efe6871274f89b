"""The words that distractors are built on.

*New* and *take* go with nearly any noun, so no noun makes nonsense of them. Their own nouns serve in their place:
*new idea* leads to *sleeveless idea*. An adverb's verbs and adjectives serve likewise.
"""

from collections import Counter
from itertools import cycle, islice

import pandas as pd

from collolab.core.judgements.controls.evidence import keyed
from collolab.core.linguistics.patterns import Kind, pattern_named

_PAIR = ["node", "pattern", "collocate"]
_TURNED = {"node": "collocate", "collocate": "node", "f_node": "f_collocate", "f_collocate": "f_node"}


def on_bases(
    candidates: pd.DataFrame, pool: pd.DataFrame, per_list: int, lang: str
) -> tuple[pd.DataFrame, pd.DataFrame, Counter[tuple[str, str]]]:
    """The candidates and the keyed pool with each pair's base as its node, and the distractors wanted for each base."""
    turns = _has_base_as_collocate(candidates, lang)
    # The commonest are the least likely to be a tagger's slips.
    commonest_first = candidates[turns].sort_values(["f", *_PAIR], ascending=[False, True, True, True])
    to_turn = commonest_first[_PAIR].merge(pool)
    kept = pool[~_lists(pool).isin(_lists(to_turn))]
    wanted = Counter(dict.fromkeys(zip(kept["node_key"], kept["pattern"], strict=True), per_list))
    if to_turn.empty:
        return candidates, kept, wanted

    turned = keyed(_turned(to_turn, lang))
    for (_, pattern), bases in turned.groupby(["collocate", "pattern"])["node_key"]:
        wanted.update((base, str(pattern)) for base in islice(cycle(bases), per_list))
    candidates = pd.concat([candidates[~turns], _turned(candidates[turns], lang)]).drop_duplicates(_PAIR)
    return candidates, pd.concat([kept, turned], ignore_index=True), wanted


def _lists(table: pd.DataFrame) -> pd.Series:
    return table["node"] + "\t" + table["pattern"]


def _has_base_as_collocate(candidates: pd.DataFrame, lang: str) -> pd.Series:
    """The base is the word that a pattern takes as its node by default. A preposition would have to change sides."""
    if "node_role" not in candidates:
        return pd.Series(False, candidates.index)
    patterns = [pattern_named(name, lang) for name in candidates["pattern"].unique()]
    # In a compound either noun will do.
    roles = {one.name: one.node_role for one in patterns if len(one.slots) == 2 and one.kind is not Kind.COMPOUND}
    usual = candidates["pattern"].map(roles)
    return usual.notna() & candidates["node_role"].ne("") & candidates["node_role"].ne(usual)


def _turned(table: pd.DataFrame, lang: str) -> pd.DataFrame:
    roles = {name: pattern_named(name, lang).node_role for name in table["pattern"].unique()}
    return table.rename(columns=_TURNED).assign(node_role=table["pattern"].map(roles))
