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
    roles = _base_roles(candidates, lang)
    own = candidates.get("node_role", pd.Series("", candidates.index))
    turns = candidates["pattern"].isin(list(roles)) & own.ne("") & own.ne(candidates["pattern"].map(roles))
    # The commonest are the least likely to be a tagger's slips.
    commonest_first = candidates[turns].sort_values(["f", *_PAIR], ascending=[False, True, True, True])
    to_turn = commonest_first[_PAIR].merge(pool)
    kept = pool[~_lists(pool).isin(_lists(to_turn))]
    wanted = Counter(dict.fromkeys(zip(kept["node_key"], kept["pattern"], strict=True), per_list))
    if to_turn.empty:
        return candidates, kept, wanted

    turned = keyed(_turned(to_turn, roles))
    for (_, pattern), bases in turned.groupby(["collocate", "pattern"])["node_key"]:
        wanted.update((base, str(pattern)) for base in islice(cycle(bases), per_list))
    candidates = pd.concat([candidates[~turns], _turned(candidates[turns], roles)]).drop_duplicates(_PAIR)
    return candidates, pd.concat([kept, turned], ignore_index=True), wanted


def _lists(table: pd.DataFrame) -> pd.Series:
    return table["node"] + "\t" + table["pattern"]


def _base_roles(candidates: pd.DataFrame, lang: str) -> dict[str, str]:
    """A pattern's base is its default node. In a compound either noun will do, and a preposition cannot be turned."""
    patterns = [pattern_named(name, lang) for name in candidates["pattern"].unique()]
    return {one.name: one.node_role for one in patterns if len(one.slots) == 2 and one.kind is not Kind.COMPOUND}


def _turned(table: pd.DataFrame, roles: dict[str, str]) -> pd.DataFrame:
    return table.rename(columns=_TURNED).assign(node_role=table["pattern"].map(roles))
