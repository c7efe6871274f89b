"""A parse as Universal Dependencies would have it, also from spaCy's English and German labels."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from collolab.core.corpus.taggers.base import TAGS
from collolab.core.linguistics.tagsets import COARSE, RELATIONS

_PARTICLES = ("compound:prt", "prt", "svp")
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
FARTHEST_HEAD = np.iinfo(np.int16).max


class Tree:
    """`heads` holds each token's head, and a root is its own."""

    def __init__(self, distances: np.ndarray, labels: pa.Array, label_ids: np.ndarray, tags: np.ndarray) -> None:
        self._labels, self._label_ids, self._tags = [label.lower() for label in labels.to_pylist()], label_ids, tags
        self._places = np.arange(len(tags))
        self.heads = self._places + distances
        self.relations = np.array([_code(label) for label in self._labels], np.uint8).take(label_ids)
        self._lower_auxiliaries()
        self._lower_prepositions()
        # German labels leave it to the word's class what kind of modifier it is.
        self.relations[self._arcs(["nk"], ["ADJ"])] = _code("amod")
        self.relations[self._arcs(["mo"], ["ADV", "ADJ"])] = _code("advmod")

    def distances(self) -> np.ndarray:
        distances = self.heads - self._places
        distances[np.abs(distances) > FARTHEST_HEAD] = 0
        return distances.astype(np.int16)

    def particles(self) -> tuple[np.ndarray, np.ndarray]:
        """The places of verbs, and of their particles."""
        particles = self._arcs(_PARTICLES, under=["VERB"])
        return self.heads[particles], particles

    def full_verbs(self) -> np.ndarray:
        """The places of auxiliaries that have an object, as in Angst haben."""
        return self.heads[self._arcs(["oa"], under=["AUX"])]

    def _arcs(self, labels: Sequence[str], tags: Sequence[str] = COARSE, under: Sequence[str] = COARSE) -> np.ndarray:
        """The tokens with one of these labels and tags, under a head with one of those tags."""
        found = np.flatnonzero(np.isin(self._labels, labels).take(self._label_ids))
        return found[self._has(found, tags) & self._has(self.heads[found], under)]

    def _has(self, places: np.ndarray, tags: Sequence[str]) -> np.ndarray:
        return np.isin(COARSE, tags)[self._tags[places]]

    def _lower_auxiliaries(self) -> None:
        """In er hat sie getroffen, German labels hang er on hat. It belongs to getroffen."""
        verbs, helped = self._arcs(["oc"], ["VERB", "AUX"], under=["AUX"]), self._places.copy()
        helped[self.heads[verbs]] = verbs
        dependents = self._arcs(["sb", "oa", "mo", "op", "sbp"])
        # Repeated, for hat getroffen werden können and the like.
        for _ in range(4):
            self.heads[dependents] = helped[self.heads[dependents]]

    def _lower_prepositions(self) -> None:
        """cup → of → tea becomes cup → tea → of."""
        nouns = self._arcs(["pobj", "nk"], _NOMINAL, under=["ADP"])
        prepositions = self.heads[nouns]
        governors = self.heads[prepositions]
        # A preposition that was the root leaves that place to its noun.
        governors = np.where(governors == prepositions, nouns, governors)
        self.heads[nouns], self.heads[prepositions] = governors, nouns
        self.relations[nouns] = np.where(self._has(governors, _NOMINAL), _code("nmod"), _code("obl"))
        self.relations[nouns[governors == nouns]] = 0
        self.relations[prepositions] = _code("case")


def _code(label: str) -> int:
    """A subtype, such as nsubj:pass, counts as its relation."""
    bare = label.partition(":")[0]
    relation = TAGS["relations"].get(bare, bare)
    return RELATIONS.index(relation) if relation in RELATIONS and label not in _PARTICLES else 0
