"""Cutting plain text into passages, paragraphs, sentences and tokens."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from itertools import pairwise
from typing import NamedTuple, TypeVar

from collolab.core.base.errors import require
from collolab.core.linguistics.languages import language

LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
# In Thai or Khmer a space of no width parts words. In scripts that have spaces it only lets a line break.
WIDTHLESS_SPACE = "\u200b(?<=[A-Za-zÀ-\u0dff\u1e00-\u1fff].)\u200b*"
# Stress marks on Cyrillic, soft hyphens and marks of no width would hide a word from its tagger.
# Persian and Indic scripts spell with their joiners, which therefore stay.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u200e\u200f\u2060\ufeff]|[\u200c\u200d](?<=[A-ӿ].)|[\u0300\u0301](?<=[\u0400-\u04ff].)"
    f"|{WIDTHLESS_SPACE}"
)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\ud800-\udfff]")
_CLOSED = re.compile(r"[.!?…:。][\"'»”’)\]]*$")
# Where to cut a long text, best first: a blank line, a line that ends a sentence, a sentence's end, any space.
_CUTS = [re.compile(cut) for cut in (r"\n\s*\n", r"[.!?…]\r?\n", r"[^\W\d_]{5}[.!?…]\s|。", r"\n", r"\s")]
_WRAP_WIDTHS = range(40, 133)
# Stands between a word and its clitic. No paragraph holds a tab.
_SEAM = "\t"
_LIGATURE = re.compile(f"[{''.join(LIGATURES)}]")
# An expression that starts with its rare sign, and only then looks behind, passes over other text quickly.
_ITALICS = re.compile(r"([_*](?<![\w*].)[_*]?)([^\s_*][^_*]{0,1000}?)(?<=\S)\1(?![\w*])")
_SOFT_BREAK = re.compile(r"[\u00ad¬](?<=[^\W\d_].)[ \t]*\r?\n\s*")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-‐][ \t]*\r?\n[ \t]*([^\W\d_]+)")
_HYPHEN_AT_END = re.compile(r"[-‐][ \t]*\r?\n")
Item = TypeVar("Item")


class Passage(NamedTuple):
    """Text of one file."""

    file: str
    data: str
    opens: bool = True  # whether the file, or a document with `metadata`, starts here
    metadata: dict[str, str] | None = None


def batched(items: Iterable[Item], size: float, weight: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Each batch ends with the item that brings it to `size`, and nothing after that is read."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def pieces(text: str, size: int) -> Iterator[str]:
    """The text in pieces of about `size` characters, cut between sentences wherever it has any."""
    start = 0
    while len(text) - start > 1.5 * size:
        found = (cut.search(text, start + size, start + size + size // 2) for cut in _CUTS)
        end = next((match.end() for match in found if match), start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def paragraphs(text: str, lang: str = "") -> list[str]:
    """The stretches of text that no sentence crosses. A line is one, unless it plainly runs on into the next."""
    text = _as_meant(text, lang)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    full = _full_line(lines)
    # In a text without capitals, a small letter says nothing about where a sentence starts.
    cased = not text.islower()
    joined: list[list[str]] = []
    for above, line in pairwise(["", *lines]):
        if above and line and (len(above) >= full or (cased and line[0].islower())):
            joined[-1].append(line)
        elif line:
            joined.append([line])
    return [" ".join(paragraph) for paragraph in joined]


def _as_meant(text: str, lang: str) -> str:
    """Without what only printing and typing have put in."""
    text = _SOFT_BREAK.sub("", text)
    text = _CONTROLS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    text = _LIGATURE.sub(lambda ligature: LIGATURES[ligature[0]], text)
    text = _ITALICS.sub(r"\2", text)
    if _HYPHEN_AT_END.search(text):
        text = _BROKEN_WORD.sub(lambda halves: _rejoined(halves[1], halves[2], lang), text)
    return text


def _rejoined(first: str, second: str, lang: str) -> str:
    """deci- sion is decision, but well- known keeps its hyphen: the word list has it so, or has its halves alone."""
    hyphenated = f"{first}-{second}"
    if second[0].isupper() and not first.isupper():
        return hyphenated
    name = word_list(lang)
    if not name:
        return first + second
    is_word = partial(require("simplemma", "text").is_known, lang=name)
    is_compound = is_word(first) and is_word(second) and not is_word(first + second)
    return hyphenated if is_compound or is_word(hyphenated) else first + second


@cache
def word_list(lang: str) -> str | None:
    """The name of simplemma's word list for a language, if it has one."""
    if not find_spec("simplemma"):
        return None
    supported = require("simplemma.strategies.dictionaries.dictionary_factory", "text").SUPPORTED_LANGUAGES
    name = language(lang).word_list or lang
    return name if name in supported else None


def _full_line(lines: list[str]) -> float:
    """The length from which a line is full, if the text was wrapped at a fixed width, and otherwise infinity."""
    inner = [above for above, line in pairwise(lines) if above and line]
    width = sorted(map(len, inner))[len(inner) * 9 // 10] if inner else 0
    run_on = sum(len(line) >= 0.75 * width and not _CLOSED.search(line) for line in inner)
    return 0.75 * width if width in _WRAP_WIDTHS and run_on > max(len(inner) / 2, 1) else float("inf")


def sentences(paragraph: str, lang: str) -> list[list[str]]:
    """Sentences as lists of forms, for any language that puts spaces between its words."""
    split = require("simplemma.sentences", "text").split_sentences(paragraph, lang)
    if clitics := language(lang).clitics:
        split = [_SEAM.join(filter(None, re.split(clitics, sentence))) for sentence in split]
    return [_token().findall(sentence) for sentence in split]


def combining_marks() -> str:
    """To `\\w`, the vowel signs of Arabic, Hebrew and Indic scripts are no part of a word."""
    return "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")


@cache
def _token() -> re.Pattern[str]:
    run = rf"[^\W_]+(?:[{combining_marks()}\u200c\u200d]+[^\W_]*)*"
    kinds = [
        r"(?:https?://|www\.)\S*[\w/]",
        r"(?:[^\W\d_]\.){2,}",  # U.S.
        r"\d+(?:[.,:]\d+)+",
        r"(?i:['’](?:s|m|d|re|ve|ll))\b",
        rf"{run}(?:[-‐‑'’]{run})*(?:['’](?={_SEAM}))?",  # a word, or l' before its word
        r"\.{2,}|-{2,}|\S",
    ]
    return re.compile("|".join(kinds))
