"""Which tagger reads which language."""

from functools import cache
from importlib.util import find_spec

from collolab.core.base.errors import InputError, Note, require
from collolab.core.corpus.taggers.base import Reading, Tagger, remembered, tag_by_shape
from collolab.core.corpus.taggers.hanover import Dutch, English, German
from collolab.core.corpus.taggers.pipelines import installed_pipelines
from collolab.core.corpus.taggers.russian import Russian, RussianParser
from collolab.core.corpus.taggers.segmentation import paragraphs, word_list
from collolab.core.corpus.taggers.spacy_parser import SpacyParser
from collolab.core.linguistics.languages import language

# Named as the tagger, this keeps an installed pipeline from being used.
BUILT_IN = "built-in"
# By the names that languages give as their `tagger`.
_TAGGERS = {"": Tagger, "russian": Russian, "english": English, "german": German, "dutch": Dutch}
# The one parser that comes with the `text` extra.
_RUSSIAN_PARSER = "slovnet"
_TEXT_EXTRA = ("HanTa", "natasha", "navec", "razdel", "simplemma", "slovnet")


@cache
def has_text_extra() -> bool:
    return all(map(find_spec, _TEXT_EXTRA))


def parsers(lang: str | None) -> list[str]:
    """What can be named as the tagger to have this language parsed, the proposed one first. With no language, all."""
    if not lang:
        return [_RUSSIAN_PARSER, *installed_pipelines()]
    facts = language(lang)
    prefix = facts.pipeline.partition("_")[0] or facts.code
    pipelines = [name for name in installed_pipelines() if name.startswith(f"{prefix}_")]
    pipelines.sort(key=lambda name: name != facts.pipeline)
    return [_RUSSIAN_PARSER, *pipelines] if facts.tagger == "russian" else pipelines


def chosen_parser(lang: str, tagger: str | None) -> str | None:
    """The one that is named. A language without a built-in tagger gets an installed one without being asked."""
    if tagger:
        return None if tagger == BUILT_IN else tagger
    return None if language(lang).tagger else next(iter(parsers(lang)), None)


def describe(lang: str, tagger: str | None = None) -> str:
    """What will tag this language, in words for the researcher. Raises InputError if nothing can."""
    facts, parser = language(lang), chosen_parser(lang, tagger)
    if parser and parser != _RUSSIAN_PARSER:
        if parser not in (names := installed_pipelines()):
            installed = f"Installed: {', '.join(names)}." if names else "None is installed."
            raise InputError(f"There is no spaCy pipeline named '{parser}'. {installed}", setting="tagger")
        return f"tags, lemmas and relations from the spaCy pipeline {parser}"
    for module in _TEXT_EXTRA:
        if not find_spec(module):
            require(module, "text")
    if parser:
        return f"tags, lemmas and relations from {Russian.source}"
    if not facts.spaces:
        remedy = f"To install one, run: collolab install {lang}" if facts.pipeline else "Name one as the tagger."
        raise InputError(f"Words in {facts.name} are not set off by spaces, and need a spaCy pipeline. {remedy}")
    if facts.tagger:
        return f"tags and lemmas from {_TAGGERS[facts.tagger].source}"
    found = "lemmas from simplemma, without tags" if word_list(lang) else "words as written, without tags or lemmas"
    return f"{found}, which suits the patterns bigram, trigram and window"


def advice(lang: str, tagger: str | None = None) -> Note | None:
    """How to have this language parsed, if it will not be."""
    facts = language(lang)
    if chosen_parser(lang, tagger):
        return None
    if available := parsers(lang):
        text = f"For relations such as verb and object, choose the tagger {available[0]}. It is slower."
        return Note("parser", text, "tagger")
    if not facts.pipeline:
        return None
    gain = "relations such as verb and object" if facts.tagger else "parts of speech and relations"
    kind = "parser" if facts.tagger else "pipeline"
    return Note(kind, f"For {gain} in {facts.name}, run this once: collolab install {lang}")


@cache
def built_in(lang: str) -> Tagger:
    return _TAGGERS[language(lang).tagger](lang)


@cache
def load_parser(name: str, lang: str) -> Tagger:
    """Loaded once in each process."""
    if name == _RUSSIAN_PARSER:
        return RussianParser(lang)
    return SpacyParser(lang, name, lemmas)


def lemmas(word: str, lang: str) -> list[Reading]:
    """A word's possible lemmas out of context, likeliest first, each with its tag or None. Needs the `text` extra."""
    return list(_readings(word, lang)) if has_text_extra() else []


@remembered
def _readings(word: str, lang: str) -> tuple[Reading, ...]:
    word = " ".join(paragraphs(word))
    return tuple(dict.fromkeys(built_in(lang).readings(word))) if word and not tag_by_shape(word) else ()
