"""Parsing with any installed spaCy pipeline, and mending its usual slips."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import entry_points
from typing import Any, cast

import numpy as np

from collolab.core.base.errors import InputError, is_out_of_memory, require
from collolab.core.corpus.taggers.base import Reading, Sentence, Tagger, Token, remembered
from collolab.core.corpus.taggers.segmentation import word_list
from collolab.core.linguistics.languages import language

_DASH = r"[—―]+|-{2,}"
# Typed for a dash, a hyphen has a word on one side at most: -Sí -dijo el cura-. It first opens a speech.
_OPENING_HYPHEN = r"(?<!\w)[-–](?![\d-])"
_DASH_OR_HYPHEN = rf"{_DASH}|{_OPENING_HYPHEN}|[-–](?!\w)"


class SpacyParser(Tagger):
    def __init__(self, lang: str, name: str, lemmas: Callable[[str, str], list[Reading]]) -> None:
        """`lemmas` gives what a word of a language can be out of context."""
        self.lang, self.language, self.lemmas = lang, language(lang), lemmas
        self.word_list = word_list(lang)
        self.nlp = _load(name)

    def read(self, paragraphs: list[str]) -> Iterable[list[Sentence]]:
        for document in self.nlp.pipe(map(self._as_in_news, paragraphs), batch_size=128):
            yield [[self._token(token, sentence.start) for token in sentence] for sentence in document.sents]

    def _as_in_news(self, paragraph: str) -> str:
        """Pipelines were trained on news. They leave a dash on its word, and take the old Spanish á for a verb."""
        dash = _DASH_OR_HYPHEN if re.search(_OPENING_HYPHEN, paragraph) else _DASH
        paragraph = " ".join(re.sub(dash, r" \g<0> ", paragraph).split())
        if modern := self.language.old_spellings:
            paragraph = re.sub(rf"\b({'|'.join(modern)})\b", lambda old: modern[old[0]], paragraph)
        return paragraph

    def _token(self, token: Any, sentence_start: int) -> Token:
        governor, features = token.head.i, str(token.morph)
        head = 0 if governor == token.i else governor - sentence_start + 1
        return token.text, *self._reading(token, features), features, str(head), self._label(token)

    def _reading(self, token: Any, features: str = "") -> tuple[str, str]:
        tag = _tag(token)
        if tag == "PUNCT" and token.is_punct:
            return tag, token.text
        is_attribute = tag == "VERB" and token.dep_ == "amod" and token.head.i > token.i
        if is_attribute and ("Part" in token.morph.get("VerbForm") or token.tag_ == "VBG"):
            # A participle is an adjective here. A pipeline gives only the verb's lemma, so the form mostly stands in.
            readings = self.lemmas(token.text, self.lang) if self.language.morphology else []
            return "ADJ", next((lemma for lemma, its_tag in readings if its_tag == "ADJ"), token.lower_)
        return tag, self._lemma(token.text, tag, token.lemma_, features)

    @remembered
    def _lemma(self, form: str, tag: str, guess: str, features: str) -> str:
        if tag == "ADP" and form.lower() in self.language.contractions:
            return self.language.contractions[form.lower()]
        # Spanish hacerlo has the lemma "hacer él", and Italian della "di il".
        lemma = guess.strip().partition(" ")[0] or form
        if tag in ("NOUN", "VERB", "ADJ") and self.word_list:
            lemma = self._checked(form, tag, lemma, _is_inflected(form, tag, features))
        for slip, right in self.language.mended_lemmas:
            if found := re.match(slip, f"{tag} {form.lower()} {lemma} {features}"):
                return found.expand(right)
        return lemma

    def _checked(self, form: str, tag: str, lemma: str, is_inflected: bool) -> str:
        """A pipeline guesses lemmas from endings. The built-in tagger, or else the word list, corrects them."""
        simplemma, has_capitals = require("simplemma", "text"), self.language.capitalised_nouns
        is_known = partial(simplemma.is_known, lang=self.word_list)
        listed = partial(simplemma.lemmatize, lang=self.word_list)

        def is_headword(word: str) -> bool:
            return is_known(word) and listed(word) == word

        if analysed := [reading for reading, its_tag in self.lemmas(form, self.lang) if its_tag == tag]:
            # The word list knows no classes, so it can speak for a noun only where a capital shows one.
            is_listed = tag == "NOUN" and has_capitals and is_known(form) and listed(form) == lemma
            return lemma if lemma in analysed or is_listed else analysed[0]
        if tag == "VERB" and not is_headword(lemma):
            # The word list takes pronouns off a verb, though it does not list the whole: hallábase, decirte.
            return next(filter(is_headword, [listed(form.lower()), listed(lemma.lower())]), lemma)
        is_doubtful = not is_known(lemma) or (is_inflected and lemma.lower() == form.lower())
        if is_doubtful and is_known(form):
            return listed(form if has_capitals else form.lower())
        return lemma

    def _label(self, token: Any) -> str:
        if _is_preposition(token):
            return "case"
        # The Spanish pipeline calls the noun of tener lugar a compound, and that of hablar de música an object.
        label, markers = token.dep_, self.language.object_markers
        is_supported = label == "compound" and token.pos_ == "NOUN" and token.head.pos_ == "VERB"
        if markers and (label == "obj" or is_supported):
            prepositions = [self._reading(child)[1] for child in token.children if child.dep_ == "case"]
            allowed = () if is_supported else markers
            return "obj" if all(preposition.lower() in allowed for preposition in prepositions) else "obl"
        return label


def _load(name: str) -> Any:
    try:
        from thinc.api import Model, use_ops

        # NumPy multiplies matrices three times as fast as the library that spaCy brings.
        with use_ops("numpy", use_blis=False):
            nlp = entry_points(group="spacy_models")[name].load().load(exclude=["ner"])
    except Exception as error:  # a pipeline is a program, and can fail in any way
        if is_out_of_memory(error):
            raise
        cause = f"The spaCy pipeline {name} cannot be loaded ({error}). Install it again, or choose another tagger."
        raise InputError(cause, setting="tagger") from error
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer", first=True)
    if "tok2vec" in nlp.pipe_names and (network := nlp.get_pipe("tok2vec").model).has_ref("embed"):
        embedding = network.get_ref("embed")
        network.replace_node(embedding, Model("distinct words", _embed_distinct_words, layers=[embedding]))
    return nlp


def _embed_distinct_words(layer: Any, documents: list[Any], is_train: bool) -> tuple[list[np.ndarray], None]:
    """The network's first layer sees no context, so each distinct word of a batch need pass through it only once."""
    from spacy.tokens import Doc

    seen: list = ["ORTH", "NORM", "SPACY"]
    tokens = np.concatenate([document.to_array(seen) for document in documents])
    distinct, which = np.unique(tokens, axis=0, return_inverse=True)
    vocab = documents[0].vocab
    words = Doc(vocab, [vocab.strings[form] for form in distinct[:, 0].tolist()]).from_array(seen, cast(Any, distinct))
    (vectors,) = layer.layers[0].predict([words])
    return np.split(vectors[which], np.cumsum(list(map(len, documents)))[:-1]), None


def _tag(token: Any) -> str:
    tag = token.pos_
    if tag == "AUX" and any(child.dep_ == "obj" for child in token.children):
        return "VERB"  # avoir tendance
    if tag == "NOUN" and any(child.dep_ == "flat" and child.is_title for child in token.rights):
        return "PROPN"  # a title is part of its name: don Juan
    if _is_preposition(token):
        return "ADP"
    return tag or ("PUNCT" if token.is_punct else "X")


def _is_preposition(token: Any) -> bool:
    """A conjunction that brings in no clause: países como Francia."""
    return token.dep_ == "mark" and token.head.pos_ in ("NOUN", "PROPN") and token.head.dep_ in ("nmod", "obl")


def _is_inflected(form: str, tag: str, features: str) -> bool:
    # The Spanish pipeline gives no number to años or euros.
    if tag == "NOUN" and "Number=" not in features:
        return form.lower().endswith("s")
    return "Number=Plur" in features or (tag == "VERB" and "VerbForm=Inf" not in features)
