"""Distractors: phrases that are grammatical, and that nobody would say."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.corpus.index import Index
from collolab.core.judgements.controls.evidence import ITEM_COLUMNS, Evidence, keyed, listed, usual_tags
from collolab.core.judgements.controls.frames import Frame, frame
from collolab.core.judgements.controls.plausibility import Space
from collolab.core.keys import word_key

# A shape must have this share of the support of a noun's or a collocate's commonest shape. Rarer ones are often errors.
_USUAL = 0.3


def distractors(
    candidates: pd.DataFrame,
    pool: pd.DataFrame,
    per_noun: int,
    index: Index | None = None,
    dictionary: pd.DataFrame | None = None,
    lang: str = "und",
    exclude: Collection[str] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """Up to `per_noun` distractors for each noun and pattern of `pool`, with none of the pair keys in `exclude`."""
    pool, random = keyed(pool), np.random.default_rng(seed)
    barred, rows = {*exclude, *pool["key"], *listed(dictionary)}, []
    for pattern, items in pool.groupby("pattern") if per_noun > 0 else ():
        evidence = Evidence(str(pattern), candidates, index)
        if evidence.pairs.empty:
            continue
        lender = _Lender(evidence, items, lang, {key.partition("\t")[2] for key in exclude})
        nodes = dict(sorted(zip(items["node_key"], items["node"], strict=True)))
        for key, companions in evidence.companions(list(nodes)).items():
            wanted = len(rows) + per_noun
            for collocate, phrase in lender.offers(key, companions, random):
                if not barred & {pair := f"{key}\t{word_key(collocate)}", word_key(phrase)}:
                    barred.add(pair)
                    lender.lend(collocate)
                    rows.append((nodes[key], pattern, collocate, phrase))
                if len(rows) == wanted:
                    break
    return pd.DataFrame(rows, columns=ITEM_COLUMNS, dtype="str")


class _Lender:
    """Finds other nouns' collocates that would fit a noun's grammar and not its meaning."""

    def __init__(self, evidence: Evidence, items: pd.DataFrame, lang: str, used: set[str]) -> None:
        self.evidence, self.lang, self.space = evidence, lang, Space(evidence.pairs)
        self.keys = self.space.collocates.tolist()
        self.rows = evidence.pairs.groupby("collocate_key").indices
        self.columns = _columns(evidence.pairs)
        self.lent = self.space.collocates.isin(used).astype(float)
        self.frames = cache(self._frames)
        real = evidence.candidates[evidence.candidates["node_key"].isin(items["node_key"])]
        self.handicap = self._handicap(real[real["key"].isin(items["key"])])
        real = pd.concat([real, items[~items["key"].isin(real["key"])].assign(f=1)])
        real = real.sort_values(["f", "key"], ascending=[False, True]).groupby("node_key").head(60)
        real = real.assign(tags=usual_tags(evidence.index, real["collocate_key"]) if evidence.index else "")
        self.real, self.real_rows = _columns(real), real.groupby("node_key").indices

    def offers(self, node: str, companions: Counter[str], random: np.random.Generator) -> Iterator[tuple[str, str]]:
        """Collocates that the noun was never seen with and their phrases, the least plausible first."""
        models = self._usual_frames(self.real, self.real_rows[node])
        costs = self.space.plausibility(companions) + self.handicap + 0.3 * self.lent
        costs += random.uniform(0, 0.15, len(costs))
        for at in np.argsort(costs)[: np.isfinite(costs).sum()]:
            key = self.keys[at]
            if node in key.split() or any(word in companions for word in key.split() if len(word) > 3):
                continue
            frames = self.frames(key)
            if shape := next((shape for shape in models if shape in frames), None):
                yield self.columns["collocate"][self.rows[key][0]], frames[shape].around(models[shape].noun)

    def lend(self, collocate: str) -> None:
        self.lent[self.space.collocates.get_loc(word_key(collocate))] += 1

    def _handicap(self, items: pd.DataFrame) -> np.ndarray:
        """What speaks against each collocate whatever the noun."""
        words = self.evidence.pairs.groupby("collocate_key").agg(
            lemma=("collocate", "first"), f=("f", "sum"), frequency=("f_collocate", "max"), share=("share", "sum")
        )
        words = words.loc[self.space.collocates]
        plain = words["lemma"].str.fullmatch(r"[\pL\pM ]*[\pL\pM]{4}[\pL\pM ]*")
        plain &= (words["lemma"] == words["lemma"].str.lower()) | (self.lang == "de")
        # As common as the words of real items, and seen often enough for its habits to be known.
        logs = np.log10(words["frequency"].to_numpy(float))
        low, high = np.log10(np.quantile(items["f_collocate"], [0.25, 0.9])) if len(items) else (logs, logs)
        handicap = np.abs(logs - np.clip(logs, low, high)) + 2 / np.sqrt(words["f"].to_numpy(float))
        # A word that goes with all kinds of nouns would go with this one too.
        handicap -= self.space.selectivity
        # One that mostly stands outside the pattern, such as a verb without objects, would read as an error.
        usual = words["share"].to_numpy(float) / words["share"].median()
        handicap += 2 * np.maximum(1 - usual, 0)
        return np.where(plain, handicap, np.inf)

    def _frames(self, collocate: str) -> dict[object, Frame]:
        return self._usual_frames(self.columns, self.rows[collocate][:30])

    def _usual_frames(self, columns: dict[str, Any], rows: np.ndarray) -> dict[object, Frame]:
        """For each usual shape of these phrases, commonest first, the frame of the commonest phrase."""
        alike = defaultdict(list)
        for row in rows:
            node, collocate, phrase, tags = (columns[name][row] for name in _FRAMED)
            if found := frame(node, collocate, phrase, self.evidence.pattern, tags, self.lang):
                alike[found.shape].append(found)
        groups = sorted(alike.values(), key=len, reverse=True)
        return {group[0].shape: group[0] for group in groups if len(group) >= _USUAL * len(groups[0])}


_FRAMED = ("node_key", "collocate_key", "phrase", "tags")


def _columns(table: pd.DataFrame) -> dict[str, list[str]]:
    return {name: table[name].tolist() for name in (*_FRAMED, "collocate")}
