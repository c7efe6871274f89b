"""Lists of words as researchers type, paste or save them: nouns, stop lists and merges."""

import re

from collolab.core.errors import InputError
from collolab.core.keys import word_key
from collolab.core.tables import find_header, parse_numbers, read_cells
from collolab.core.text import Source

MAX_WORDS = 50_000
_HEADINGS = [name + ending for name in ("node", "noun", "lemma", "word", "stop_word") for ending in ("", "s")]
_NUMBERING = re.compile(r"^\s*(\d+[.)]|[-–•*])\s", re.MULTILINE)


def typed_words(text: str) -> list[str]:
    """Words between spaces, commas, semicolons or line breaks, without a list's bullets or a sentence's full stop."""
    parts = re.split(r"[\s,;]+", _NUMBERING.sub(" ", text))
    return _distinct([part.strip('"«»“”„\u200b\ufeff') for part in [*parts[:-1], _without_stop(parts[-1])]])


def read_words(source: Source) -> list[str]:
    """The column headed node, noun, lemma or word. Without one, the only row or the first column of text."""
    cells = read_cells(source)
    for heading in _HEADINGS:
        at = find_header(cells, [heading])
        # Further down a bare list, `word` is just one of the nouns.
        if at is not None and (cells.iloc[:at].ne("").sum(axis=None) <= at <= 2):
            column = cells.iloc[at].str.casefold().str.replace(" ", "_").eq(heading).idxmax()
            if not at or cells.shape[1] > 1 or cells.iloc[:at, 0].str.contains(" ").all():
                return _distinct(cells[column].iloc[at + 1 :].tolist())
    if len(cells) == 1:
        return typed_words(" ".join(cells.iloc[0]))
    texts = [name for name in cells if parse_numbers(cells[name]).isna().mean() > 0.5]
    return _distinct(cells[texts[0] if texts else 0].tolist())


def typed_merges(text: str) -> dict[str, str]:
    """Lines such as `густая, густые = густой`."""
    merges: dict[str, str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        sides = re.split(r"\s*(?:=>?|->|→)\s*", line.strip())
        if sides == [""]:
            continue
        if len(sides) != 2 or not all(sides):
            raise InputError(f"write a merge as wrong lemma = right lemma, not '{line.strip()}'.", line=number)
        merges |= dict.fromkeys(typed_words(sides[0]), sides[1])
    return merges


def _without_stop(word: str) -> str:
    return word.removesuffix(".") if word.count(".") == 1 else word


def _distinct(words: list[str]) -> list[str]:
    if len(words) > MAX_WORDS:
        raise InputError(f"A list of words holds at most {MAX_WORDS:,}, and this one has {len(words):,}.")
    first: dict[str, str] = {}
    for word in filter(None, words):
        first.setdefault(word_key(word), word)
    return list(first.values())
