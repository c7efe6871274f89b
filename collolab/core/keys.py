"""The key by which words match across corpus, node list, ratings and dictionary."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

# Stress is marked on Cyrillic only: on a Latin letter the same accents tell words apart.
_STRESS = re.compile("[\u0300\u0301](?<=[\u0400-\u04ff].)")
_FOLDS = (("\u00ad", ""), ("ё", "е"), ("ѐ", "е"), ("ѝ", "и"))
_SEPARATOR = "\0"


def word_key(text: str) -> str:
    """Compose, fold case, drop stress marks and soft hyphens, and read ё as е."""
    text = unicodedata.normalize("NFC", text.casefold())
    for letter, folded in _FOLDS:
        text = text.replace(letter, folded)
    return _STRESS.sub("", text) if "\u0301" in text or "\u0300" in text else text


def word_keys(words: Iterable[str]) -> list[str]:
    """`word_key` of each word, in one pass over their joined text, which is several times faster."""
    words = words.tolist() if isinstance(words, pd.Series | pd.Index) else list(words)
    keys = word_key(_SEPARATOR.join(words)).split(_SEPARATOR)
    return keys if len(keys) == len(words) else [word_key(word) for word in words]


def pair_keys(table: pd.DataFrame) -> pd.Series:
    """One key per row of a table with `node` and `collocate`. With the pattern it identifies an expression."""
    pairs = table["node"].astype("str") + "\t" + table["collocate"].astype("str")
    return pd.Series(word_keys(pairs), index=table.index, dtype="str")
