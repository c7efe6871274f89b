"""What a pattern means: the classes of its words, their order, and how they belong together.

Those with names are in patterns.toml. Finding their matches is the work of `corpus.search`.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.linguistics import read_facts
from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.languages import Side, language
from collolab.core.linguistics.tagsets import COARSE

# The classes that a researcher can ask for as nodes, by their plain names.
NODE_CLASSES = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}
HEAD, DEPENDENT = "head", "dependent"
LONGEST_SEQUENCE = 5


class Kind(Enum):
    """How the words belong together, which decides how a phrase is worded. The head is in capitals."""

    MODIFIER = "thick BEARD"
    OBJECT = "MAKE a decision"
    SUBJECT = "the rain FALLS"
    COMPOUND = "tea CUP"
    ATTRIBUTE = "CUP of tea"
    OBLIQUE = "FALL in love"
    ADVERB = "deeply REGRET"
    WORDS = "any words"


class Search(Enum):
    SEQUENCE = "side by side"
    PHRASE = "across the noun's determiners and adjectives"
    RELATION = "in the parse"
    WINDOW = "anywhere nearby"


@dataclass(frozen=True)
class Slot:
    tags: tuple[str, ...] = ()  # none stands for any but punctuation
    word: str = ""  # the key of the one word that can fill it
    optional: bool = False
    link: bool = False  # it is named in the collocate, as *of* in *of tea*, but its frequency is not scored

    @property
    def tag(self) -> str | None:
        """Its class, if it has only one."""
        return self.tags[0] if len(self.tags) == 1 else None


@dataclass(frozen=True)
class Pattern:
    name: str
    label: str
    description: str
    kind: Kind
    search: Search
    slots: tuple[Slot, ...]
    # Places in `slots`. Plain words have no head, and both are then the node's place.
    head: int
    dependent: int
    node: int
    sides: tuple[Side, ...] = ("before",)  # where the first slot's word can stand to the last's, the usual side first
    # patterns.toml explains these.
    order: str = ""
    sequences: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()

    @property
    def name_and_label(self) -> str:
        """For advice, since commands take the name and pages show the label."""
        return f"{self.name} (“{self.label}”)"

    @property
    def ordered(self) -> bool:
        """Whether the words always stand in the order of the slots."""
        return self.sides == ("before",)

    @cached_property
    def collocates(self) -> list[int]:
        """The places of the words that make up the collocate's name."""
        named = (at for at, slot in enumerate(self.slots) if slot.link or not slot.optional)
        return [at for at in named if at != self.node]

    @cached_property
    def named(self) -> list[int]:
        """The places of the words that make up a candidate, the node's first."""
        return [self.node, *self.collocates]

    @cached_property
    def scored(self) -> list[int]:
        """Those of `collocates` whose frequencies enter the measures."""
        return [at for at in self.collocates if not self.slots[at].link]

    @cached_property
    def sizes(self) -> set[int]:
        """How many words a collocate can have."""
        return {len(self.collocates), sum(not self.slots[at].optional for at in self.collocates)}

    def slots_of(self, words: int) -> list[int]:
        """The places of a node and of a collocate with so many words, which may lack its preposition."""
        return self.named if words == len(self.collocates) else [self.node, *self.scored]

    @property
    def node_slot(self) -> Slot:
        return self.slots[self.node]

    @property
    def node_role(self) -> str:
        return HEAD if self.node == self.head else DEPENDENT

    @property
    def is_phrase(self) -> bool:
        """Two words of a window need not make one."""
        return self.search is not Search.WINDOW

    @property
    def needs_tags(self) -> bool:
        return any(slot.tags for slot in self.slots)

    @property
    def repeats(self) -> bool:
        """Whether one token can be in several matches, so that a pair can be commoner than one of its words."""
        loose = self.kind is Kind.ADVERB or any(slot.optional for slot in self.slots)
        return loose or self.search in (Search.RELATION, Search.WINDOW)

    def is_typical_of(self, tag: str) -> bool:
        """A verb can be the modifier of `amod`, as a participle, but that is an adjective's pattern."""
        return any(slot.tags[:1] == (tag,) for slot in self.slots)

    def with_role(self, role: str) -> "Pattern":
        """The same pattern with its head, or its dependent, as the node. Any other role changes nothing."""
        return replace(self, node={HEAD: self.head, DEPENDENT: self.dependent}.get(role, self.node))

    def around(self, tag: str) -> list["Pattern"]:
        """The ways in which a word of this class is the node: in `obj` a noun is the dependent, and a verb the head.

        Of two nouns either can be the node, unless they stand side by side, where only the head is.
        """
        if not self.node_slot.tags:
            return [] if tag == "PUNCT" else [self]
        places = [self.node] if "[" in self.name else dict.fromkeys([self.node, self.head, self.dependent])
        fitting = []
        for at in places:
            if tag in self.slots[at].tags:
                slots = (*self.slots[:at], replace(self.slots[at], tags=(tag,)), *self.slots[at + 1 :])
                fitting.append(replace(self, node=at, slots=slots))
        return fitting[:1] if self.search is Search.SEQUENCE else fitting


def _named(name: str, kind: str, search: str, slots: str, **facts: Any) -> Pattern:
    found = [
        Slot(tuple(re.findall("[A-Z]+", slot)), optional="?" in slot, link="ADP" in slot) for slot in slots.split()
    ]
    facts = {fact: tuple(value) if isinstance(value, list) else value for fact, value in facts.items()}
    return Pattern(name, kind=Kind[kind], search=Search[search], slots=tuple(found), **facts)


# In English word order. `parse_pattern` gives them in that of a language.
PATTERNS = {name: _named(name, **entry) for name, entry in read_facts("patterns.toml").items()}
BIGRAM, WINDOW = PATTERNS["bigram"], PATTERNS["window"]


def used_for(use: str, tagged: bool) -> list[str]:
    """The names of the patterns with one of the `uses`: those of word classes, or those of any words."""
    return [name for name, pattern in PATTERNS.items() if use in pattern.uses and pattern.needs_tags == tagged]


@lru_cache(1000)
def parse_pattern(text: str, lang: str | None = None) -> Pattern:
    """A pattern by its name, or a sequence such as `[NOUN] of DET? NOUN`, as it stands in the language."""
    grammar = language(lang)
    pattern = PATTERNS.get(text.strip().lower().replace("_", "-"))
    if pattern is None:
        return _sequence(text, lang)
    if pattern.kind is Kind.COMPOUND and pattern.search is Search.SEQUENCE and grammar.head_first:
        return replace(pattern, head=0, dependent=1, node=0)
    return replace(pattern, sides=getattr(grammar, pattern.order, pattern.sides))


@lru_cache(1000)
def pattern_named(name: str, lang: str | None = None, role: str = "") -> Pattern:
    """The pattern of a table's row. One that is blank or another tool's is any two words, in either order."""
    try:
        return parse_pattern(name, lang).with_role(role)
    except InputError:
        return replace(BIGRAM, name=name, label=name or "Candidates", description="", sides=("before", "after"))


def roles_of(table: pd.DataFrame) -> pd.Series:
    """The role of each row's node, or blank for the pattern's usual one."""
    return table.get("node_role", pd.Series("", table.index)).astype("str").fillna("")


def patterns_of(table: pd.DataFrame, lang: str | None) -> list[Pattern]:
    """Each row's pattern, turned to its node."""
    return [pattern_named(name, lang, role) for name, role in zip(table["pattern"], roles_of(table), strict=True)]


def _sequence(text: str, lang: str | None) -> Pattern:
    """Tags, * for any word, literal words, ? after an optional one, and [] round the node."""
    typed = text.replace("+", " ").split()
    marked = [at for at, part in enumerate(typed) if part.startswith("[") and part.endswith("]")]
    slots = [_slot(part[1:-1] if at in marked else part, text) for at, part in enumerate(typed)]
    required = [at for at, slot in enumerate(slots) if not slot.optional]
    open_slots = [at for at in required if not slots[at].word]
    if len(required) < 2 or len(slots) > LONGEST_SEQUENCE or len(marked) > 1 or not open_slots:
        raise _no_pattern(text)
    nouns = [at for at in open_slots if slots[at].tag == "NOUN"]
    node = (marked or nouns or open_slots)[-1]
    if node not in open_slots:
        raise InputError(f"In '{text}', the node in brackets must be a tag or *, and cannot be optional.")
    # Every pair of a list has the same literal word, so that is scored only where it is the whole collocate.
    if open_slots != [node]:
        slots = [replace(slot, link=bool(slot.word) and not slot.optional) for slot in slots]
    name = " ".join(f"[{_spelled(slot)}]" if at in marked else _spelled(slot) for at, slot in enumerate(slots))
    kind, head, dependent = _construction(slots, node, lang)
    return Pattern(name, name, "These words side by side.", kind, Search.SEQUENCE, tuple(slots), head, dependent, node)


def _construction(slots: list[Slot], node: int, lang: str | None) -> tuple[Kind, int, int]:
    """The kind, head and dependent of a sequence, so that `ADJ NOUN` means what `adj-noun` does."""
    places = [at for at, slot in enumerate(slots) if not slot.optional and slot.tag not in ("DET", "PRON")]
    classes = " ".join("ADP" if slots[at].word else slots[at].tag or "*" for at in places)
    for name, alike in PATTERNS.items():
        if classes in alike.sequences and node in (places[0], places[-1]):
            if classes != alike.sequences[0]:
                places.reverse()
            named = parse_pattern(name, lang)
            return named.kind, places[named.head], places[named.dependent]
    return Kind.WORDS, node, node


def _slot(part: str, text: str) -> Slot:
    bare = part.removesuffix("?")
    optional = bare != part
    if bare == "*":
        return Slot(optional=optional)
    if bare.upper() in COARSE:
        return Slot((bare.upper(),), optional=optional)
    word = bare.strip('"')
    # Capitals are a mistyped tag, unless they are in quotes.
    if not word or "[" in word or "]" in word or (len(bare) > 1 and bare.isascii() and word == bare.upper()):
        raise _no_pattern(text)
    return Slot(word=word_key(word), optional=optional)


def _spelled(slot: Slot) -> str:
    needs_quotes = slot.word.upper() in (*COARSE, "*", slot.word)
    word = f'"{slot.word}"' if needs_quotes else slot.word
    text = word if slot.word else slot.tag or "*"
    return f"{text}?" if slot.optional else text


def _no_pattern(text: str) -> InputError:
    return InputError(
        f"There is no pattern '{text}'. Choose from {', '.join(PATTERNS)}, or give 2 to {LONGEST_SEQUENCE} tags and "
        f"words such as '[NOUN] of DET? NOUN'. The tags are {', '.join(sorted(COARSE))}, and * for any word."
    )
