"""Any installed spaCy pipeline."""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from collolab.core.base.errors import InputError, require
from collolab.core.corpus.taggers.base import REMEMBERED, Parser, Reading, Word
from collolab.core.corpus.taggers.segmentation import word_list
from collolab.core.linguistics.languages import Language, known_languages


def installed_pipelines() -> list[str]:
    """The names of the installed spaCy pipelines. Only these load, so that a name is never taken for a path."""
    return sorted(entry_points(group="spacy_models").names)


def install_pipeline(language: Language) -> str:
    """Install spaCy and the language's pipeline beside Collolab, whichever Python the shell would find."""
    if not language.pipeline:
        others = ", ".join(code for code, other in known_languages().items() if other.pipeline)
        raise InputError(f"spaCy has no pipeline for {language.name or language.code}. It has one for {others}.")
    steps = [] if find_spec("spacy") else [["pip", "install", "spacy>=3.8,<4"]]
    if language.pipeline not in installed_pipelines():
        steps.append(["spacy", "download", language.pipeline])
    for step in steps:
        if subprocess.run([sys.executable, "-m", *step], check=False).returncode:
            raise InputError(f"`python -m {shlex.join(step)}` failed, for the reason above.")
    return language.pipeline


class Pipeline(Parser):
    def __init__(self, name: str, language: Language, readings: Callable[[str], list[Reading]]) -> None:
        """`readings` gives what a word can be out of context."""
        self.language, self.readings = language, readings
        self.word_list = word_list(language.code) if find_spec("simplemma") else None
        self.slips = [(re.compile(slip), right) for slip, right in language.mended_lemmas]
        self.checked = lru_cache(REMEMBERED)(self._checked)
        self.nlp = entry_points(group="spacy_models")[name].load().load(exclude=["ner"])
        if not {"parser", "senter", "sentencizer"} & set(self.nlp.pipe_names):
            self.nlp.add_pipe("sentencizer", first=True)

    def read(self, paragraphs: list[str]) -> list[list[list[Word]]]:
        documents = self.nlp.pipe(paragraphs, batch_size=64)
        return [[self._sentence(sentence) for sentence in document.sents] for document in documents]

    def _sentence(self, sentence: Any) -> list[Word]:
        words = []
        for token in sentence:
            head = 0 if token.head == token else token.head.i - sentence.start + 1
            glued = not token.whitespace_ and token.i + 1 < len(token.doc)
            words.append(Word(token.text, *self._reading(token), str(token.morph), head, self._label(token), glued))
        return words

    def _reading(self, token: Any) -> tuple[str, str]:
        if token.is_punct and token.pos_ in ("", "PUNCT"):
            return "PUNCT", token.text
        if token.pos_ == "VERB" and token.dep_ == "amod" and token.head.i > token.i and _is_participle(token):
            return "ADJ", self._adjective(token)
        if token.pos_ == "ADP" and token.lower_ in self.language.contractions:
            return "ADP", self.language.contractions[token.lower_]
        # Spanish hacerlo has the lemma "hacer él", and Italian della "di il".
        lemma = token.lemma_.strip().partition(" ")[0] or token.text
        tag = _tag(token)
        if tag in ("NOUN", "VERB", "ADJ") and self.word_list:
            lemma = self.checked(token.text, tag, lemma, _is_inflected(token))
        reading = f"{tag} {token.lower_} {lemma} {token.morph}"
        return tag, next((found.expand(right) for slip, right in self.slips if (found := slip.match(reading))), lemma)

    def _checked(self, form: str, tag: str, lemma: str, is_inflected: bool) -> str:
        """A pipeline guesses lemmas from endings. The built-in tagger, or else the word list, corrects them."""
        simplemma = require("simplemma", "text")
        if analysed := [own for own, own_tag in self.readings(form) if own_tag == tag]:
            # The word list knows no classes, so it can speak for a noun only where a capital shows one.
            is_listed = tag == "NOUN" and self.language.capitalised_nouns and simplemma.is_known(form, self.word_list)
            is_confirmed = lemma in analysed or (is_listed and simplemma.lemmatize(form, self.word_list) == lemma)
            return lemma if is_confirmed else analysed[0]
        is_doubtful = not simplemma.is_known(lemma, self.word_list) or (is_inflected and lemma.lower() == form.lower())
        if is_doubtful and simplemma.is_known(form, self.word_list):
            return simplemma.lemmatize(form if self.language.capitalised_nouns else form.lower(), self.word_list)
        return lemma

    def _label(self, token: Any) -> str:
        if _is_preposition(token):
            return "case"
        # The Spanish pipeline calls the noun of tener lugar a compound, and that of hablar de música an object.
        markers = self.language.object_markers
        is_supported = (token.pos_, token.dep_, token.head.pos_) == ("NOUN", "compound", "VERB")
        if markers and (token.dep_ == "obj" or is_supported):
            prepositions = [self._reading(child)[1] for child in token.children if child.dep_ == "case"]
            allowed = () if is_supported else markers
            return "obj" if all(preposition.lower() in allowed for preposition in prepositions) else "obl"
        return token.dep_

    def _adjective(self, participle: Any) -> str:
        """The participle's lemma as an adjective. A pipeline gives only the verb's, so the form mostly stands in."""
        readings = self.readings(participle.text) if self.language.morphology else []
        return next((lemma for lemma, tag in readings if tag == "ADJ"), participle.lower_)


def _tag(token: Any) -> str:
    if token.pos_ == "AUX" and any(child.dep_ == "obj" for child in token.children):
        return "VERB"  # avoir tendance
    return "ADP" if _is_preposition(token) else token.pos_ or "X"


def _is_preposition(token: Any) -> bool:
    """A conjunction that brings in no clause: países como Francia."""
    return token.dep_ == "mark" and token.head.pos_ in ("NOUN", "PROPN") and token.head.dep_ in ("nmod", "obl")


def _is_inflected(token: Any) -> bool:
    # The Spanish pipeline gives no number to años or euros.
    if token.pos_ == "NOUN" and not token.morph.get("Number"):
        return token.lower_.endswith("s")
    return "Number=Plur" in token.morph or (token.pos_ == "VERB" and "VerbForm=Inf" not in token.morph)


def _is_participle(token: Any) -> bool:
    return "Part" in token.morph.get("VerbForm") or token.tag_ == "VBG"
