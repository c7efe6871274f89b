"""The wordings that a printed entry stands for: with and without its brackets, alternatives and articles."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, product

from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.languages import known_languages, language

Words = tuple[str, ...]

MAX_LENGTH = 300
_MAX_WORDINGS = 16
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>")
_NUMBERING = re.compile(r"^\d+[.)]\s+")
# How imported ratings name an item that stood in two columns. As alternatives, these would be no phrase.
_TWO_COLUMNS = re.compile(r"^([^\s/]+) / ([^\s/]+)$")
# heavy_JJ, heavy/JJ, or heavy-j as in Sketch Engine.
_TAG = re.compile(r"(?<=\w)(?:[_/][A-Z][A-Z\d$]*|-[a-z])(?=[\s+]|$)")
_WORD = re.compile(r"[^\s,.:;!?…()\[\]{}<>\"«»„“”‘*•·◊♦—–~]+")
# Typed on the wrong keyboard layout, these look the same on the page.
_LOOKALIKES = str.maketrans("acekmhoptxy", "асекмнортху")
_MIXED = re.compile("[a-z][а-я]|[а-я][a-z]")


def wordings(entry: str, lang: str = "") -> list[Words]:
    """Each wording of two words or more, as keys, the one nearest to the print first."""
    if len(entry) > MAX_LENGTH:
        return []
    text = _NUMBERING.sub("", word_key(re.sub("[_+]", " ", untagged(entry))).replace("’", "'"))
    text = _TWO_COLUMNS.sub(r"\1 \2", text)
    stop_words, placeholders = _extras(lang)
    contractions = language(lang).contractions

    def bare(word: str) -> str:
        """l'attention is attention, and del is de."""
        elided, _, rest = word.partition("'")
        return rest if rest and elided + "'" in stop_words else contractions.get(word, word)

    found = []
    for printed in islice(_spelled_out(text, placeholders), _MAX_WORDINGS):
        found += [tuple(map(bare, printed)), tuple(bare(word) for word in printed if word not in stop_words)]
    return [words for words in dict.fromkeys(found) if len(words) > 1]


def untagged(entry: str) -> str:
    """Without its tags, if each of several words has one. HEAVY_RAIN and `vitamin-c tablet` have none."""
    bare, tags = _TAG.subn("", entry)
    return bare if tags > 1 and tags == len(bare.replace("+", " ").split()) and not entry.isupper() else entry


@cache
def _extras(lang: str) -> tuple[set[str], re.Pattern[str]]:
    """What a dictionary prints beside a pair. Where the language is unknown, that of any language."""
    languages = [language(lang)] if language(lang).name else known_languages().values()
    stop_words = {word for known in languages for word in known.stop_words}
    return stop_words, re.compile("|".join(known.placeholders for known in languages if known.placeholders) or "$^")


def _spelled_out(text: str, placeholders: re.Pattern[str]) -> Iterator[Words]:
    for part in dict.fromkeys([*_BRACKETS.sub(" ", text).split(";"), *text.split(";")]):
        for line in dict.fromkeys([placeholders.sub(" ", part), part]):
            slots = _WORD.findall(re.sub(r"\s*/\s*", "/", line))
            choices = [[_mended(word) for word in slot.split("/") if word.strip("-'")] for slot in slots]
            yield from product(*filter(None, choices))


def _mended(word: str) -> str:
    return word.translate(_LOOKALIKES) if _MIXED.search(word) else word
