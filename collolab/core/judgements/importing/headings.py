"""What a column's heading hints at, by the words in headings.toml, and which part of it is a question or a phrase."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from collolab.core.linguistics.keys import word_key

_LISTS = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8").replace("_", "[ ]?"))
_WHOLE = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _LISTS["whole"].items())
_TOPICS = {topic: re.compile(rf"\b({words})\b", re.VERBOSE) for topic, words in _LISTS["words"].items()}
_HINT = re.compile(_WHOLE.replace("RATER", _LISTS["words"]["rater"]), re.VERBOSE)
_LONGEST = 2000
# Forms number their questions, and LimeSurvey can put a code before the text.
_NUMBERING = re.compile(r"^(?:[A-Za-z]+\d\w*(?:\[\w+\])?\.|\d+(?:\.\d+)?[.)])\s+")
# A phrase can start in these ways too, so they are numbers only where several phrases have one.
_ITEM_NUMBER = re.compile(r"^(?:\(\d+\)|Q\d+[\s:]|\d+[.)]|(?:[^\W\d]+ ?)?\d+(?:[.:]\s| [-–] ))\s*(?=[^\W\d])")
_GRID_ROW = re.compile(r"(.*?) ?\[ ?([^\[\]]+?) ?\]( ?\[[^\[\]]+\])?")
_QUOTED = re.compile(r"[\"“„«]([^\"“”„«»]+)[\"”“»]|(?<!\w)[‘'](.+)[’'](?!\w)")
# What can stand between a question and its phrase: a dash, a line break, the end of a question, the bare full stop of
# Microsoft Forms, or the space before a scale in brackets.
_BREAK = re.compile(r"\s+[-–]\s+|\s*\n\s*|(?:(?<=[?:])\.?|\.\.\.|\.-)\s*-?\s*|(?<=\w\w)\.(?=[^\W\d])| (?=\(\D*\d.*\)$)")
# What Qualtrics leaves in a looped question where the phrase was shown.
_LOOP_FIELD = re.compile(r"\[Field-\d+\]|\$\{lm://")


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


class Asked(NamedTuple):
    """In `question`, … stands for the phrase. It is empty where the heading is a bare phrase."""

    question: str
    phrase: str
    # No mark sets the phrase off, so the question is whatever words several headings share.
    is_inferred: bool = False


@lru_cache(4)
def split_questions(headings: tuple[str, ...], *frames: str) -> list[Asked]:
    """A part of a heading is its question if one of the `frames` or a grid's brackets say so, or others share it."""
    texts = [_NUMBERING.sub("", heading) for heading in headings]
    splits = [list(_splits(text)) for text in texts]
    sharers = Counter(split.question for split in set().union(*splits))

    def likelihood(split: Asked) -> tuple[int, ...]:
        question = split.question
        asks = "?" in question or bool(_LOOP_FIELD.search(question))
        return asks, sharers[question], question.index("…"), -len(split.phrase)

    texts, asked = list(map(_one_line, texts)), []
    for text, possible in zip(texts, splits, strict=True):
        if len(text) < _LONGEST and not _LOOP_FIELD.search(text) and (row := _GRID_ROW.fullmatch(text)):
            asked.append(Asked(f"{row[1]} […]{row[3] or ''}".strip(), row[2]))
        else:
            shared = [split for split in possible if sharers[split.question] > 1]
            asked.append(max(shared, key=likelihood, default=Asked("", text)))
    inferred = _by_shared_words(asked)
    asked = [_in_frame(text, frames) or inferred.get(split, split) for text, split in zip(texts, asked, strict=True)]
    numbered = {split.phrase for split in asked if _ITEM_NUMBER.match(split.phrase)}
    # Where the same words follow several numbers, the number is what names the item.
    if len({_ITEM_NUMBER.sub("", phrase) for phrase in numbered}) >= max(2, 0.8 * len(numbered)):
        asked = [split._replace(phrase=_ITEM_NUMBER.sub("", split.phrase)) for split in asked]
    # Two grids can both have a row SQ001, and then only the whole heading tells the items apart.
    times = Counter(split.phrase for split in asked)
    return [
        split._replace(phrase=heading) if times[split.phrase] > 1 and is_code(split.phrase) else split
        for heading, split in zip(headings, asked, strict=True)
    ]


def wider_frames(question: str) -> list[str]:
    """`Is kind man usual?` and `Is kind word usual?` do not show where the phrase starts. The likeliest frame first."""
    before, _, after = map(_tokens, question.partition("…"))
    earlier = [_frame(before[:-more], after) for more in (1, 2, 3)]
    later = [_frame(before, after[more:] or after[-1:]) for more in (1, 2)]
    wider = later + earlier if len(before) < len(after) else earlier + later
    return list(dict.fromkeys([*wider, question, "…"]))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _in_frame(text: str, frames: Sequence[str]) -> Asked | None:
    for frame in frames:
        before, gap, after = frame.partition("…")
        if gap and text.startswith(before) and text.endswith(after):
            return Asked(frame, text.removeprefix(before).removesuffix(after).strip(' "“”„«»'))
    return None


def _splits(text: str) -> Iterator[Asked]:
    """Each stretch between two breaks could be the phrase, and so could a quotation."""
    if len(text) > _LONGEST:
        return
    breaks = list(_BREAK.finditer(text))[-10:]
    spans = list(product([0, *(gap.end() for gap in breaks)], [*(gap.start() for gap in breaks), len(text)]))
    spans += [quoted.span(quoted.lastindex or 0) for quoted in _QUOTED.finditer(text)]
    for start, end in spans:
        if 0 < end - start < len(text):
            yield Asked(_one_line(f"{text[:start]}…{text[end:]}"), _one_line(text[start:end]))


def _by_shared_words(asked: list[Asked]) -> dict[Asked, Asked]:
    """`Is thick beard common?` and `Is old age common?` have the frame `Is … common?`."""
    tokens = {split: _tokens(split.phrase) for split in asked if split.phrase.count(" ") > 1}
    by_edge = defaultdict(list)
    for split, words in tokens.items():
        by_edge[split.question, "start", *words[:2]].append(split)
        by_edge[split.question, "end", *words[-2:]].append(split)
    found: dict[Asked, Asked] = {}
    for sharing in sorted(by_edge.values(), key=len, reverse=True):
        group = {split: tokens[split] for split in sharing if split not in found}
        before = _shared_start(group.values())
        after = _shared_start(words[len(before) :][::-1] for words in group.values())[::-1]
        phrases = {split: " ".join(words[len(before) : len(words) - len(after)]) for split, words in group.items()}
        if not group or "" in phrases.values():
            continue
        # Phrases and sentences share words too, as `make a decision` and `make a mistake` do.
        question, phrase, _ = next(iter(group))
        is_question = after[-1:] == ["?"] and len(before + after) > 2
        is_instruction = len(before) > 2 and not question and not phrase.endswith(".")
        if is_question or (is_instruction and 3 * len(group) > len(tokens)):
            frame = (question or "…").replace("…", _frame(before, after))
            found |= {split: Asked(frame, phrases[split].replace(" ?", "?"), True) for split in group}
    return found


def _shared_start(sequences: Iterable[list[str]]) -> list[str]:
    shared = []
    for word, *others in zip(*sequences, strict=False):
        if set(others) - {word}:
            break
        shared.append(word)
    return shared


def _tokens(text: str) -> list[str]:
    return re.sub(r"\?$", " ?", text).split()


def _frame(before: list[str], after: list[str]) -> str:
    return " ".join([*before, "…", *after]).replace(" ?", "?")
