"""Which language a user means, or a text is in."""

import re
import unicodedata
from collections import Counter

import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.linguistics.keys import word_keys
from collolab.core.linguistics.languages import LANGUAGES, UNKNOWN, known_languages, language

_LEAST_SHARE = 0.1
_MOST_FOREIGN_LETTERS = 0.001
_SAMPLED_PHRASES = 20_000


def language_code(given: str | None) -> str | None:
    """The code for `ru`, `RU`, `ru-RU` or `Russian`."""
    if not given:
        return None
    by_name = {name.casefold(): code for code, name in LANGUAGES.items()}
    code = by_name.get(given.strip().casefold()) or re.split("[-_]", given.strip().lower())[0]
    if code not in LANGUAGES and not re.fullmatch("[a-z]{2}", code):
        raise InputError(f"'{given}' is not a language code. Use two letters, such as ru, en or sk.")
    return code


def code_pages_of(given: str | None) -> tuple[str, ...]:
    """Those of a language as a user typed it."""
    return language(language_code(given)).code_pages


def guess_language(counts: Counter[str]) -> str | None:
    """The language of running text with these counts of word keys, or None if its common words do not make it plain."""
    words = sum(count for key, count in counts.items() if key.isalpha())
    hits = {code: sum(counts[word] for word in known.common_words) for code, known in known_languages().items()}
    best, second = sorted(hits, key=hits.__getitem__, reverse=True)[:2]
    return best if hits[best] >= _LEAST_SHARE * words and hits[best] > hits[second] else None


def language_of(phrases: pd.Series) -> str:
    """The language of a list, or blank. Lemmas and phrases have few common words, so their letters are tried first."""
    text = " ".join(word_keys(phrases.head(_SAMPLED_PHRASES).unique()))
    return _by_letters(text) or guess_language(Counter(text.split())) or ""


def contradicting_language(counts: Counter[str], named: str) -> str | None:
    """The language of running text, if it is plainly another than the named one."""
    guessed = guess_language(counts)
    if not guessed or named == UNKNOWN:
        return None
    expected, other = language(named).common_words, language(guessed).common_words
    # Words that one language's list lacks may be common in it all the same, so a few prove nothing.
    found = [word for word in other if counts[word] and word not in expected]
    hits, expected_hits = (sum(counts[word] for word in words) for words in (found, expected))
    return guessed if len(found) >= (2 if expected else 10) and hits > expected_hits else None


def _by_letters(text: str) -> str | None:
    letters = Counter(filter(str.isalpha, text))
    for code, known in known_languages().items():
        in_alphabet = sum(letters[letter] for letter in known.alphabet)
        if in_alphabet > letters.total() / 2:
            # Letters of another script are loans. Those of the same script point to a neighbouring language.
            in_script = sum(letters[letter] for letter in letters if _script(letter) == _script(known.alphabet[0]))
            if in_script - in_alphabet <= _MOST_FOREIGN_LETTERS * letters.total():
                return code
    return None


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
