"""What a column's heading hints at. The words are in headings.toml."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from collolab.core.linguistics.keys import word_key

_LISTS = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8").replace("_", "[ ]?"))
_WHOLE = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _LISTS["whole"].items())
_TOPICS = {topic: re.compile(rf"\b({words})\b", re.VERBOSE) for topic, words in _LISTS["words"].items()}
_HINT = re.compile(_WHOLE.replace("RATER", _LISTS["words"]["rater"]), re.VERBOSE)


@lru_cache(2**15)
def _words(heading: str) -> str:
    """A heading as plain words: `ResponseId`, `response_id` and `Response ID` are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:500])
    return " ".join(re.findall(r"[^\W_]+", word_key(spaced)))


@lru_cache(2**15)
def hint(heading: str) -> str:
    """Such as `rater`, `item` or `summary`. Most headings have none."""
    match = _HINT.fullmatch(_words(heading))
    return (match and match.lastgroup) or ""


@lru_cache(2**15)
def mentions(heading: str, *topics: str) -> bool:
    words = _words(re.sub(r"^Q\d+", "", heading))
    return any(_TOPICS[topic].search(words) for topic in topics)


def asks_background(heading: str) -> bool:
    """`Age`, `Q01AGE` and `How old are you?` ask about the rater, and `old age` does not."""
    is_question = "?" in heading or mentions(heading, "you")
    return mentions(heading, "background") and (is_question or " " not in heading)


def is_code(text: str) -> bool:
    """As in `Q12_3`, `SQ001` or `item 4`."""
    return re.fullmatch(r"(?i)[a-z]*_?\d[a-z\d_.#\[\]]*|item ?\d+", text) is not None


def is_summary(text: str) -> bool:
    return hint(text) == "summary"
