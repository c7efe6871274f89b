"""Where corpus, speakers and dictionary disagree. Any two of the three are enough."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from collolab.core.matching.dictionary import as_entries
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.references import DICTIONARY, GOLD, expression_keys, rows_in

_WORDS = ["phrase", "node", "pattern", "collocate"]
_RATINGS = ["score", "low", "verdict", "mean", "ratings"]


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    explanation: str
    rows: pd.DataFrame


def opinions(rated: pd.DataFrame | None, listed: pd.Series | None, comparison: Comparison | None) -> pd.DataFrame:
    """Each expression that is rated, in the dictionary or in a top list, with what is known of it.

    `listed` says which of the `rated` items the dictionary has, by their wording. The columns `accepted`, `listed`
    and `top` are there only if the study has speakers, a dictionary and candidates.
    """
    table = pd.DataFrame(columns=_WORDS, dtype="str")
    if rated is not None:
        table = as_entries(rated)[_WORDS].join(rated.filter(_RATINGS)).assign(accepted=rated["hit"].astype("boolean"))
        table = table if listed is None else table.assign(listed=listed.to_numpy())
    return table if comparison is None else _with_corpus(table, comparison)


def groups(table: pd.DataFrame) -> list[Group]:
    """The kinds of disagreement that these opinions can show, the lexicographer's first."""
    said = table.reindex(columns=["accepted", "listed", "top"]).astype("boolean").fillna(False)
    accepted, listed, top = (said[name] for name in said)
    keys = table.reindex(columns=[*_RATINGS, "rank"])
    rejected, scored = keys["score"] <= 0, keys["score"].notna()
    # A high score from one rating is less clear than a lower one whose interval lies above 0.
    evidence = keys[["low", "score"]].fillna(-1).assign(clear=keys["verdict"].eq("collocation"))
    clearest = -evidence.groupby(["clear", "low", "score"]).ngroup()
    kinds = [
        ("lacking", {"accepted", "listed"}, accepted & ~listed, clearest, "Speakers accept, the dictionary lacks",
         "Entries to consider adding, the most clearly accepted first."),
        ("doubted", {"accepted", "listed"}, listed & rejected, keys["score"], "The dictionary lists, speakers reject",
         "Entries that may be dated, rare or regional."),
        ("overrated", {"accepted", "top"}, top & rejected, keys["score"], "The corpus ranks high, speakers reject",
         "In some measure's top list, yet no set phrase to speakers."),
        ("unlisted", {"listed", "top"}, top & ~listed & ~scored, keys["rank"],
         "The corpus ranks high, the dictionary lacks", "In some measure's top list, with no score from speakers."),
        ("missed", {"top"}, (accepted | listed) & ~top, keys["rank"], "Accepted or listed, but the corpus misses",
         "In no measure's top list. Without a count, it is absent from the corpus or too rare."),
    ]  # fmt: skip
    found = []
    for name, needs, is_member, order, title, explanation in kinds:
        if needs <= set(table):
            rows = table.loc[order[is_member].sort_values(kind="stable").index]
            found.append(Group(name, title, explanation, rows.drop_duplicates(["node", "phrase"])))  # twins are one
    return found


def _with_corpus(table: pd.DataFrame, comparison: Comparison) -> pd.DataFrame:
    gold, dictionary = comparison.references.get(GOLD), comparison.references.get(DICTIONARY)
    if gold and gold.has_hits:
        # An item that came as a bare phrase takes the lemmas that it was matched to.
        placed = gold.pairs.set_index("entry")[_WORDS[1:]]
        table = pd.concat([table.drop(columns=_WORDS[1:]).join(placed, how="inner"), table.drop(index=placed.index)])
    places = np.min([comparison.positions(name) for name in comparison.measures], axis=0)
    counted = comparison.table.reindex(columns=[*_WORDS, "f"]).assign(rank=places)[comparison.kept]
    further = [dictionary.pairs[_WORDS]] if dictionary else []
    others = pd.concat([counted.loc[counted["rank"] <= comparison.k, _WORDS], *further])
    others = others[~expression_keys(others).duplicated() & (rows_in(table, others) < 0)]
    table = pd.concat([table, others], ignore_index=True)
    table = table[table["pattern"].isin([*comparison.patterns, ""])]
    counts = counted[["f", "rank"]].astype("Int64").reset_index(drop=True)
    found = counts.reindex(rows_in(counted, table)).set_axis(table.index)
    table = table.join(found).assign(top=(found["rank"] <= comparison.k).fillna(False).astype(bool))
    # Candidates that are worded alike are one item, which is in a top list if one of them is.
    table["top"] = table.groupby(["node", "phrase"], dropna=False)["top"].transform("any")
    if dictionary:
        by_wording = table["listed"].eq(True) if "listed" in table else False
        table["listed"] = (rows_in(dictionary.pairs, table) >= 0) | by_wording
    return table[[*_WORDS, *table.columns.difference(_WORDS, sort=False)]]
