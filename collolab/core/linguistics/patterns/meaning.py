"""What a pattern means: the classes of its words, their order, and how they belong together.

Finding its matches in an index is the work of `corpus.counting`.
"""

from dataclasses import dataclass, replace
from enum import Enum

from collolab.core.linguistics.languages import Side

# The classes that a researcher can ask for as nodes, by their plain names.
NODE_CLASSES = {"noun": "NOUN", "verb": "VERB", "adjective": "ADJ", "adverb": "ADV"}
HEAD, DEPENDENT = "head", "dependent"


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
    stand_in: str = ""  # for a relation, the pattern that comes nearest without a parse

    @property
    def name_and_label(self) -> str:
        """For advice, since commands take the name and pages show the label."""
        return f"{self.name} (“{self.label}”)"

    @property
    def ordered(self) -> bool:
        """Whether the words always stand in the order of the slots."""
        return self.sides == ("before",)

    @property
    def collocates(self) -> list[int]:
        """The places of the words that make up the collocate's name."""
        named = (at for at, slot in enumerate(self.slots) if slot.link or not slot.optional)
        return [at for at in named if at != self.node]

    @property
    def scored(self) -> list[int]:
        """Those of `collocates` whose frequencies enter the measures."""
        return [at for at in self.collocates if not self.slots[at].link]

    @property
    def sizes(self) -> set[int]:
        """How many words a collocate can have."""
        return {len(self.collocates), sum(not self.slots[at].optional for at in self.collocates)}

    @property
    def node_slot(self) -> Slot:
        return self.slots[self.node]

    @property
    def node_role(self) -> str:
        return HEAD if self.node == self.head else DEPENDENT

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
        fitting = [replace(self, node=at)._narrowed(tag) for at in places if tag in self.slots[at].tags]
        return fitting[:1] if self.search is Search.SEQUENCE else fitting

    def _narrowed(self, tag: str) -> "Pattern":
        slots = list(self.slots)
        slots[self.node] = replace(self.node_slot, tags=(tag,))
        return replace(self, slots=tuple(slots))
