"""A corpus in which people marked expressions, as a dictionary: PARSEME's .cupt, or STREUSLE's .conllulex."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.linguistics.keys import word_key

# PARSEME has 11 columns, and STREUSLE 19. A word's row starts with its number.
SIGNATURE = rb"(?m)^1(\t[^\t\n]*){10}((\t[^\t\n]*){8})?\n(\d+[-.]\d.*\n)?2\t"
# An entry's pattern starts so where it only tells how the corpus links the two words.
LINKED_BY = "linked by "
# Without a parse, words that are at most this far apart may belong together.
_WINDOW = 3


class _Word(NamedTuple):
    line: int
    lemma: str
    head: str
    relation: str
    expressions: set[str]


def marked_pairs(file: File) -> pd.DataFrame:
    """The pairs of lemmas that lie within one expression in most of their occurrences, by the line of the first."""
    lead = Counter[tuple[str, ...]]()  # of the marked occurrences over the others
    first: dict[tuple[str, ...], tuple[int, str, str]] = {}
    for sentence in _sentences(file):
        for link, words in _pairs(sentence):
            lemmas = [word.lemma for word in words]
            key = tuple(sorted(map(word_key, lemmas)))
            if words[0].expressions.isdisjoint(words[-1].expressions):
                lead[key] -= 1
            else:
                lead[key] += 1
                # As in an index, a comma leaves the order open.
                first.setdefault(key, (words[0].line, (", " if len(words) == 2 else " ").join(lemmas), link))
    hits = [first[key] for key in first if lead[key] > 0]
    if not hits:
        raise InputError("is a corpus in which no pair of words is mostly marked as an expression.", file.name)
    return pd.DataFrame(hits, columns=["line", "phrase", "pattern"]).set_index("line")


def _sentences(file: File) -> Iterator[dict[str, _Word]]:
    for _, lines in groupby(enumerate(file.text().split("\n"), 1), lambda line: not line[1].strip()):
        sentence = {}
        for number, line in lines:
            if re.match(r"\d+\t", line):
                cells = line.rstrip("\r").split("\t")
                if len(cells) not in (11, 19):
                    raise InputError(f"has {len(cells)} columns, and a marked corpus has 11 or 19.", file.name, number)
                # `1:VID;2` is a word of two expressions. STREUSLE numbers its strong and its weak ones together.
                marks = re.findall(r"(?:^|;)(\d+)", ";".join(cells[10:16:5]))
                lemma = cells[1] if cells[2] == "_" else cells[2]
                sentence[cells[0]] = _Word(number, lemma, cells[6], cells[7].partition(":")[0], set(marks))
        yield sentence


def _pairs(sentence: dict[str, _Word]) -> Iterator[tuple[str, list[_Word]]]:
    """A word occurs with its head and with its neighbours. Its preposition is a part of the pair with its head."""
    words = list(sentence.values())
    prepositions = {word.head: word for word in words if word.relation == "case"}
    for at, (number, word) in enumerate(sentence.items()):
        head = sentence.get(word.head)
        if head and word.relation != "case":
            yield LINKED_BY + word.relation, [head, *filter(None, [prepositions.get(number)]), word]
        for near in words[at + 1 : at + 1 + (1 if word.head.isdecimal() else _WINDOW)]:
            if near is not head and near.head != number:
                yield LINKED_BY + "position" if word.head.isdecimal() else "", [word, near]
