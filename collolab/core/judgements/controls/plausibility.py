"""How well a word would suit a noun that it was never seen with, judged by the company that both keep."""

from collections import Counter

import numpy as np
import pandas as pd

from collolab.core.judgements.controls.evidence import REFERENCE_COLLOCATES, REFERENCE_NOUNS

_DIMENSIONS = 40


class Space:
    """Nouns and collocates as directions in one space, from the main axes of their positive mutual information."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        nouns, self.collocates = (
            pairs.groupby(column)["f"].sum().nlargest(most).index
            for column, most in (("node_key", REFERENCE_NOUNS), ("collocate_key", REFERENCE_COLLOCATES))
        )
        rows = nouns.get_indexer(pd.Index(pairs["node_key"]))
        columns = self.collocates.get_indexer(pd.Index(pairs["collocate_key"]))
        known = (rows >= 0) & (columns >= 0)
        counts = np.zeros((len(nouns), len(self.collocates)), np.float32)
        np.add.at(counts, (rows[known], columns[known]), pairs["f"].to_numpy(np.float32)[known])
        self._rates = (counts.sum(0) + 1) / (counts.sum() + 1)
        weights = self._weights(counts)
        self._axes = _main_axes(_unit(weights), min(_DIMENSIONS, *counts.shape))
        # A collocate lies in the middle of its nouns. The more alike they are, the farther out that is.
        uses = np.sqrt(counts) * (weights > 0)
        middles = uses.T @ _unit(weights @ self._axes) / np.maximum(uses.sum(0), 1)[:, None]
        self._directions = _unit(middles)
        self.selectivity = np.linalg.norm(middles, axis=1)
        self._places = {collocate: at for at, collocate in enumerate(self.collocates)}

    def plausibility(self, companions: Counter[str]) -> np.ndarray:
        """For a noun with these companions, how near each collocate is to it, and to the nearest of them."""
        counts = np.zeros((1, len(self.collocates)), np.float32)
        for word in companions.keys() & self._places.keys():
            counts[0, self._places[word]] = companions[word]
        weights = self._weights(counts)[0]
        to_noun = self._directions @ _unit(weights @ self._axes)
        typical = np.argsort(-weights * np.log1p(counts[0]), kind="stable")[: min(40, np.count_nonzero(weights))]
        return to_noun + (self._directions @ self._directions[typical].T).max(axis=1, initial=0)

    def _weights(self, counts: np.ndarray) -> np.ndarray:
        expected = np.maximum(counts.sum(1, keepdims=True), 1) * self._rates
        # Half a token more is expected, so that one chance meeting of rare words counts for little.
        return np.log(np.maximum((counts + 0.5) / (expected + 0.5), 1))


def _main_axes(matrix: np.ndarray, count: int) -> np.ndarray:
    """The leading right singular vectors, by subspace iteration from the first rows."""
    axes = matrix[:count].T
    for _ in range(4):
        axes = np.linalg.qr(matrix.T @ (matrix @ axes))[0]
    return axes


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
