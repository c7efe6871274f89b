"""A spelling is a distinct form, lemma, coarse tag and features. A token is stored as its spelling's number."""

from collections import Counter
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, contents, distinct, holding, join, numpy, slices
from collolab.core.corpus.reading.blocks import places_of
from collolab.core.corpus.taggers.segmentation import LIGATURES
from collolab.core.linguistics.tagsets import CODE, NO_TAG, TagSet, stand_alone

_NO_LEMMA = r"^(|[_*]|--?|\?+|<.+>|.*\|.*|@card@|@ord@|\[number\]|-PRON-|UNKNOWN|UNK)$"
_IS_MARK = bytes(byte in b"|?_-*@[<U" for byte in range(256))
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&#39;": "'", "&amp;": "&"}
# Those that the wording of a phrase depends on. Each further one would make more spellings.
_FEATURES = {"Animacy", "Case", "Definite", "Degree", "Gender", "Number", "NumType", "Poss", "PronType", "VerbForm"}
_TAG_LETTERS = pa.array(ascii_uppercase, TEXT)
_OPENS_NOUN_PHRASE = [CODE[tag] for tag in ("DET", "ADJ", "NOUN", "PROPN", "PRON", "NUM", "SYM")]
Cells = dict[str, pa.Array]  # columns by their roles


def matching(strings: pa.Array, expression: str) -> np.ndarray:
    return numpy(pc.match_substring_regex(strings, expression))


class CellTable:
    """Rows of cells between separators, left where they are in their bytes. Arrow's CSV reader takes twice as long."""

    def __init__(self, rows: pa.Array, separator: str = "\t") -> None:
        self._data, self._offsets = contents(rows)
        self._separators = np.append(places_of(self._data, separator), len(self._data))
        self._first = np.searchsorted(self._separators, self._offsets)
        self.widths = np.diff(self._first) + 1

    def first_bytes(self) -> np.ndarray:
        return np.frombuffer(self._data, np.uint8)[self._offsets[:-1]]

    def span(self, rows: np.ndarray, first: int, last: int) -> pa.Array:
        """The bytes of some neighbouring columns, in rows that have them."""
        before = self._first[rows]
        starts = self._separators[before + first - 1] + 1 if first else self._offsets[rows]
        return slices(self._data, starts, np.minimum(self._separators[before + last], self._offsets[rows + 1]))

    def cells(self, rows: np.ndarray, column: int) -> pa.Array:
        """One column of a table whose bytes are known to be UTF-8."""
        return pc.ascii_trim_whitespace(self.span(rows, column, column).view(TEXT))


class Spellings(NamedTuple):
    tags: np.ndarray
    forms: pa.Array
    lemmas: pa.Array
    features: "pa.Array | str"

    def packed(self) -> pa.Array:
        """One string each, with tabs between a letter for the tag, the form, the lemma and the features."""
        return join(_TAG_LETTERS.take(self.tags), *self[1:], between="\t")


def unpack(packed: pa.Array) -> Spellings:
    table, rows = CellTable(packed), np.arange(len(packed))
    texts = (table.span(rows, column, column).view(TEXT) for column in (1, 2, 3))
    return Spellings(table.first_bytes() - ord("A"), *texts)


class SpeltTokens:
    """A block's tokens, as `ids` of `packed` spellings. One that its neighbours revise gets a spelling at the end."""

    def __init__(self, cells: Cells, ids: np.ndarray, starts: np.ndarray, tagset: TagSet, escaped: bool) -> None:
        """`ids` says which of the distinct `cells` each token has, and `starts` whether it starts a sentence."""
        forms, is_tagged = cells["word"], "tag" in cells and tagset.rules
        own_tags, own_ids = distinct(cells["tag"] if is_tagged else pa.repeat("", len(forms)))
        names = own_tags.to_pylist()
        coarse = list(map(tagset.coarse, names))
        tags = np.array([CODE[tag or "X"] for tag in coarse], np.uint8)[own_ids]
        # Corpora that are sold with gaps have @ for each missing word, and tag it as a preposition.
        doubtful = np.flatnonzero((tags == CODE["X"]) | (tags == CODE["ADP"]))
        tags[doubtful[~matching(forms.take(doubtful), r"[\pL\pN]")]] = CODE["PUNCT"]

        def listed(tag: str, words: tuple[str, ...]) -> np.ndarray:
            """Which of the distinct cells have this coarse tag and one of these forms."""
            found = tags == CODE[tag]
            found[found] = numpy(pc.is_in(pc.utf8_lower(forms.filter(found)), pa.array(words, TEXT)))
            return found

        def tagged(expression: str) -> np.ndarray:
            """Which tokens have such a tag in the corpus."""
            return matching(own_tags, f"(?i)^({expression})$").take(own_ids).take(ids)

        if tagset.auxiliaries:
            tags[listed("VERB", tagset.auxiliaries)] = CODE["AUX"]
        packed = Spellings(tags, forms, _lemmas(cells), _kept_features(cells)).packed()
        self.packed = _replaced(packed, LIGATURES | _ENTITIES if escaped else LIGATURES)
        self.ids, self.tags = ids, tags.take(ids)

        self.unknown_tags: Counter[str] = Counter()
        if unknown := [at for at, name in enumerate(names) if not coarse[at] and name not in NO_TAG]:
            counts = np.bincount(own_ids.take(ids), minlength=len(names)).tolist()
            self.unknown_tags.update({names[at]: counts[at] for at in unknown})
        if tagset.preposition_before_noun:
            # to school, but not to go
            places = np.flatnonzero(tagged(tagset.preposition_before_noun)[:-1] & ~starts[1:])
            self.retag(places[np.isin(self.tags[places + 1], _OPENS_NOUN_PHRASE)], "ADP")
        if tagset.full_verbs:
            verbs, starts_clause = listed("AUX", tagset.full_verbs).take(ids), starts | (self.tags == CODE["PUNCT"])
            self.retag(np.flatnonzero(stand_alone(verbs, tagged(tagset.helped), starts_clause)), "VERB")

    def retag(self, places: np.ndarray, tag: str) -> None:
        self.tags[places] = CODE[tag]
        self._respell(places, self._at(places)._replace(tags=self.tags[places]))

    def join_particles(self, verbs: np.ndarray, particles: np.ndarray) -> None:
        """stellt ... vor has the lemma vorstellen. Some corpora give it so already."""
        own, lemmas = self._at(verbs), []
        columns = own.forms, own.lemmas, pc.utf8_lower(self._at(particles).forms)
        for form, lemma, prefix in zip(*(column.to_pylist() for column in columns), strict=True):
            is_joined = lemma.startswith(prefix) and not form.lower().startswith(prefix)
            lemmas.append(lemma if is_joined else prefix + lemma)
        self._respell(verbs, own._replace(lemmas=pa.array(lemmas, TEXT)))

    def _at(self, places: np.ndarray) -> Spellings:
        return unpack(self.packed.take(self.ids[places]))

    def _respell(self, places: np.ndarray, revised: Spellings) -> None:
        added, which = distinct(revised.packed())
        self.ids = self.ids.copy()
        self.ids[places] = len(self.packed) + which
        self.packed = pa.concat_arrays([self.packed, added])


def _lemmas(cells: Cells) -> pa.Array:
    """The form stands in for a lemma that is missing, unknown or ambiguous."""
    forms = cells["word"]
    if "lemma" in cells:
        lemmas = cells["lemma"]
    elif "lempos" in cells:
        lemmas = pc.replace_substring_regex(cells["lempos"], "-[a-z]$", "")
    else:
        return forms
    # Only the few that are empty or hold one of these bytes meet a regular expression, which is slow.
    data, offsets = contents(lemmas)
    marks = np.frombuffer(data.to_pybytes().translate(_IS_MARK), bool)
    doubtful = holding(offsets, np.flatnonzero(marks)) | (np.diff(offsets) == 0)
    # |hund| is a set of one lemma, and бород? a guess. Neither <unknown> nor fallen|fällen is a lemma.
    plain = pc.replace_substring_regex(lemmas.filter(doubtful), r"^\|([^|]+)\|$|^(.*\pL)\?+$", r"\1\2")
    return pc.replace_with_mask(lemmas, doubtful, pc.if_else(matching(plain, _NO_LEMMA), forms.filter(doubtful), plain))


def _kept_features(cells: Cells) -> "pa.Array | str":
    if "features" not in cells:
        return ""
    bundles, which = distinct(cells["features"])
    kept = [
        "|".join(feature for feature in bundle.split("|") if feature.partition("=")[0] in _FEATURES)
        for bundle in bundles.to_pylist()
    ]
    return pa.array(kept, TEXT).take(which)


def _replaced(strings: pa.Array, replacements: dict[str, str]) -> pa.Array:
    data = contents(strings)[0].to_pybytes()
    for old, new in replacements.items():
        # Looking for one byte is far quicker than looking for several.
        if old.encode()[0] in data and old.encode() in data:
            strings = pc.replace_substring(strings, old, new)
    return strings
