"""What Collolab knows of a language. Its facts are in the TOML file named by its code, beside this module."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from typing import Literal

from collolab.core.linguistics import read_facts
from collolab.core.linguistics.morphology import Morphology

UNKNOWN = "und"
Words = tuple[str, ...]
Side = Literal["before", "after"]


@dataclass(frozen=True)
class Language:
    """A file states only what differs from these defaults, which are also what an unknown code gets."""

    code: str
    name: str = ""  # in English
    revision: int = 0  # raise it when a fact changes counts or phrases, so that stored ones are passed over

    # Writing
    code_pages: Words = ()  # encodings older than Unicode, the likeliest first
    alphabet: str = ""  # given only where letters alone make this language the best guess for a list of words
    dotless_i: bool = False  # I is the capital of ı, and İ of i
    spaces: bool = True  # words are set off by spaces
    capitalised_nouns: bool = False
    clitics: str = ""  # a regular expression that splits them from their words

    # Tools
    tagger: str = ""  # the built-in one
    pipeline: str = ""  # the spaCy pipeline to propose
    pipeline_licence: str = ""  # given only where it forbids commercial use
    # Regular expressions for that pipeline's usual slips, over "tag form lemma features", each with the right lemma
    mended_lemmas: tuple[list[str], ...] = ()
    # Words as a pipeline knows them, by an older spelling of the same length
    old_spellings: Mapping[str, str] = field(default_factory=dict, hash=False)
    word_list: str = ""  # simplemma's name for the language, where that is not its code
    morphology: str = ""  # the module that inflects its phrases

    # Grammar. Of two sides, the usual one comes first.
    adjective: tuple[Side, ...] = ("before",)  # where it stands to its noun
    verb: tuple[Side, ...] = ("before",)  # where it stands to its object
    head_first: bool = False  # the first of two nouns is the head, as in цвет лица
    noun_chains: bool = False  # bare nouns modify a noun that follows, as in income tax return
    cases: bool = False  # nouns have cases, so a phrase's commonest wording is often an oblique one
    agreement: bool = True  # an adjective's form depends on its noun
    separable_verbs: bool = False  # a verb's particle is part of its lemma, as in vorstellen
    negation: str = ""  # the word before a verb that changes its object's case

    # Words, which a file gives in one string, with spaces between them
    articles: Words = ()
    object_markers: Words = ()  # if given, a parser's object with any other preposition is an oblique
    common_words: Words = ()  # the language is recognised by these
    stop_words: Words = ()  # a dictionary prints these in a phrase, and they are no part of its pair
    general_adjectives: Words = ()  # of time, order, amount and origin, as regular expressions

    # Words that hold a preposition and an article, with the preposition
    contractions: Mapping[str, str] = field(default_factory=dict, hash=False)
    # Wording a phrase
    copulas: Words = ()  # verbs that make no phrase with a noun: be time
    pointing_words: Words = ()  # taggers take these for adjectives: под самым носом
    intransitives: Words = ()  # verbs whose subject often follows them, in an object's place
    no_statement: str = ""  # with those, a regular expression for finite verbs other than a third person indicative
    particles: Words = ()  # these belong to a verb, and follow its dictionary form: pick up, báť sa
    filler_article: str = ""  # it goes with any noun
    respellings: tuple[list[str], ...] = ()  # words that meet, as regular expressions for Python and RE2 alike
    versatile: str = ""  # a regular expression for words that have too many uses to be lent to a distractor
    # Short sentences in which a language model reads a phrase
    noun_carrier: str = "{}."
    verb_carrier: str = "{}."

    # Reading a dictionary
    placeholders: str = ""  # a regular expression for what a phrase governs, such as "at sb", which is no part of it
    suffixes: str = ""  # a regular expression for what comes off a stem, where Snowball would take too much

    # For a word class, a regular expression for the ending of a dictionary form
    endings: Mapping[str, str] = field(default_factory=dict, hash=False)

    def respelt(self, text: str) -> str:
        """With its articles and elisions fitted to the words that follow them."""
        for apart, together in self.respellings:
            text = re.sub(apart, together, text)
        return text

    @property
    def object_marker_forms(self) -> Words:
        """Also those that hold an article: a and al."""
        contracted = (form for form, preposition in self.contractions.items() if preposition in self.object_markers)
        return (*self.object_markers, *contracted)

    @cached_property
    def grammar(self) -> Morphology:
        """What its word forms can be, and how to inflect them."""
        if self.morphology:
            return import_module(f"collolab.core.linguistics.morphology.{self.morphology}").Generator()
        return Morphology()


def _read(code: str) -> Language:
    facts = read_facts(f"languages/{code}.toml")
    for fact in fields(Language):
        if isinstance(fact.default, tuple) and fact.name in facts:
            value = facts[fact.name]
            facts[fact.name] = tuple(value.split() if isinstance(value, str) else value)
    return Language(code, **facts)


@cache
def known_languages() -> dict[str, Language]:
    """Each language that has a file, by code, in the order of their names."""
    found = [
        _read(file.name.removesuffix(".toml")) for file in files(__name__).iterdir() if file.name.endswith(".toml")
    ]
    return {known.code: known for known in sorted(found, key=lambda known: known.name)}


def language(code: str | None) -> Language:
    """The language with this code. Any other code, or none, gets the defaults and no name."""
    return known_languages().get(code or UNKNOWN) or Language(code or UNKNOWN)


def language_choices() -> list[tuple[str, str]]:
    """Models name this function, so that a new language needs no migration."""
    return list(LANGUAGES.items())


# The names that pages offer. Any other ISO 639-1 code works too.
LANGUAGES = {code: known.name for code, known in known_languages().items()} | {UNKNOWN: "Another language"}
