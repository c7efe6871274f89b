"""The key by which words match across corpus, ratings and dictionary, and where a phrase has a pair's lemmas."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, as_array, distinct
from collolab.core.linguistics.languages import language

# Stress is marked on Cyrillic only: on a Latin letter the same accents tell words apart.
_STRESS = re.compile("[\u0300\u0301](?<=[\u0400-\u04ff].)")
# Soft hyphens, joiners, spaces of no width and marks of direction.
_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
# Folding the case of İ leaves a dot of its own above the i.
_FOLDS = (("i\u0307", "i"), ("ё", "е"), ("ѐ", "е"), ("ѝ", "и"))
# Only alphabets in which I is the capital of ı have these.
_TURKIC_LETTERS = "ıİğĞ"
_TURKIC_WORD_WITH_I = re.compile(rf"\b(?=\w*I)\w*[{_TURKIC_LETTERS}]\w*")
_SEPARATOR = "\0"
_PLAIN = " -.,'0123456789abcdefghijklmnopqrstuvwxyzабвгдежзийклмнопрстуфхцчшщъыьэюя"
# An elided word keeps its apostrophe, as in l'objet. Other tools join words with a colon or an underscore.
_WORD = re.compile(r"(?<![^\s:_])\w{1,2}['’](?=\w)|[^\s:_]+")
Span = tuple[int, int]


def word_key(text: str) -> str:
    """Compose, fold case and ligatures, drop stress marks and invisible signs, and read ё as е. ß is not ss."""
    if text.isascii():
        return text.lower()
    for sign in _INVISIBLE:
        text = text.replace(sign, "")
    text = unicodedata.normalize("NFC", text).replace("ẞ", "ß")
    if any(letter in text for letter in _TURKIC_LETTERS):
        text = _TURKIC_WORD_WITH_I.sub(lambda word: word[0].replace("I", "ı"), text)
    text = "ß".join(part.casefold() for part in text.split("ß"))
    text = unicodedata.normalize("NFC", text)
    for letter, folded in _FOLDS:
        text = text.replace(letter, folded)
    return _STRESS.sub("", text) if "\u0301" in text or "\u0300" in text else text


def in_small_letters(word: str, lang: str | None) -> str:
    """Where a word's letters do not show that its I is the capital of ı, only its language can."""
    if language(lang).dotless_i:
        word = word.replace("I", "ı").replace("İ", "i")
    return word.lower()


def word_keys(words: Iterable[str]) -> list[str]:
    """`word_key` of each word, in one pass over their joined text, which is several times faster."""
    words = words.tolist() if isinstance(words, pd.Series | pd.Index) else list(words)
    keys = word_key(_SEPARATOR.join(words)).split(_SEPARATOR)
    return keys if len(keys) == len(words) else [word_key(word) for word in words]


def key_column(words: pd.Series) -> pd.Series:
    """`word_key` of each cell."""
    return pd.Series(word_keys(words), words.index, "str")


def pair_keys(table: pd.DataFrame) -> pd.Series:
    """One key per row of a table with `node` and `collocate`. With the pattern it identifies an expression."""
    return key_column(table["node"].astype("str") + "\t" + table["collocate"].astype("str"))


def distinct_keys(words: pd.Series) -> tuple[pa.Array, np.ndarray]:
    """The key of each distinct word, and which of them each word has. Two of the keys may be equal."""
    texts, which = distinct(as_array(words.astype("str"), TEXT).fill_null(""))
    return keys_of(texts), which


def keys_of(words: pa.Array) -> pa.Array:
    """`word_key` of each word. Most have only plain characters, and are their keys already."""
    others = pc.not_equal(pc.utf8_ltrim(words, _PLAIN), "")
    return pc.replace_with_mask(words, others, pa.array(word_keys(words.filter(others).to_pylist()), TEXT))


def word_spans(phrase: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(phrase)]


def words_of(phrase: str) -> list[str]:
    return _WORD.findall(phrase)


def locate(lemmas: Sequence[str], words: Sequence[str]) -> list[int] | None:
    """For each lemma the place of the word that is most like it, or None if there are too few words.

    The surest matches go first, so that *went* is left for *go* once *home* is taken.
    """
    if len(words) < len(lemmas):
        return None
    wanted, keys = [word_key(lemma) for lemma in lemmas], [word_key(word) for word in words]
    likeness = {
        (number, at): (lemma == key, shared_start(lemma, key), len(key))
        for number, lemma in enumerate(wanted)
        for at, key in enumerate(keys)
    }
    places: dict[int, int] = {}
    for number, at in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if number not in places and at not in places.values():
            places[number] = at
    return [places[number] for number in range(len(lemmas))]


def shared_start(one: str, other: str) -> int:
    """How many letters the two begin with alike."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)
