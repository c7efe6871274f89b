"""How choosy a node is about its collocates: KLD, beside what random samples of the same size give."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collolab.core.base.work import Progress, silent
from collolab.core.linguistics.keys import key_column, word_keys

FILLERS = ["pattern", "node", "collocate", "f"]
_SAMPLES = 50


def fillers(pairs: pd.DataFrame, nodes: Sequence[str]) -> pd.DataFrame:
    """From counts of whole patterns, all that KLD needs: the nodes' own pairs, and with node "" each word's total."""
    pairs = pairs[FILLERS].assign(collocate=word_keys(pairs["collocate"]))
    totals = pairs.groupby(["pattern", "collocate"], as_index=False)[["f"]].sum().assign(node="")
    of_nodes = pairs[key_column(pairs["node"]).isin(word_keys(nodes))]
    return pd.concat([of_nodes, totals], ignore_index=True).query("f > 0")


def preferences(table: pd.DataFrame, seed: int = 0, progress: Progress = silent) -> pd.DataFrame:
    """For each node and pattern of `fillers`: KLD, and the mean and 95th percentile of random samples' KLD."""
    random, rows = np.random.default_rng(seed), list[tuple]()
    is_total = table["node"].eq("")
    lists = table[~is_total].groupby(["pattern", "node"]).ngroups
    for pattern, totals in table[is_total].sort_values("collocate").groupby("pattern"):
        shares = (totals["f"] / totals["f"].sum()).set_axis(totals["collocate"])
        everyone, edges = shares.to_numpy(), shares.cumsum().to_numpy()[:-1]
        for node, pairs in table[~is_total & table["pattern"].eq(pattern)].groupby("node"):
            progress(len(rows) / lists, "Drawing random samples")
            counts, size = pairs["f"].to_numpy(), pairs["f"].sum()
            chance = [_sample(size, everyone, edges, random) for _ in range(_SAMPLES)]
            known = [value for value in chance if not np.isnan(value)] or [np.nan]
            value = kld(counts, shares[pairs["collocate"]].to_numpy())
            rows.append((node, pattern, size, len(pairs), value, np.mean(known), np.quantile(known, 0.95)))
    return pd.DataFrame(rows, columns=["node", "pattern", "tokens", "types", "kld", "random", "random_high"])


def kld(counts: np.ndarray, shares: np.ndarray) -> float:
    """The divergence of a node's collocates from their `shares` among all fillers, over the log of their number."""
    p = counts / counts.sum()
    return float(p @ np.log2(p / shares) / np.log2(len(p))) if len(p) > 1 else np.nan


def _sample(size: int, shares: np.ndarray, edges: np.ndarray, random: np.random.Generator) -> float:
    if size > len(shares):
        counts = random.multinomial(size, shares)
        return kld(counts[counts > 0], shares[counts > 0])
    words, counts = np.unique(edges.searchsorted(random.random(size), "right"), return_counts=True)
    return kld(counts, shares[words])
