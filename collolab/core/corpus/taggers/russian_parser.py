"""Russian with relations: slovnet's parser, guided by the built-in tagger."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from collolab.core.base.errors import require
from collolab.core.corpus.taggers.base import Parser, Word
from collolab.core.corpus.taggers.russian import Russian, natasha_file, reconciled, vectors

# The parser weighs every word against every other, so a longer sentence is parsed in stretches.
_LONGEST_SENTENCE, _AT_ONCE = 300, 16
_GOVERNS = {"NOUN": "Gen", "PROPN": "Gen", "VERB": "Acc"}
_BY_CASE = 4


class RussianParser(Parser):
    def __init__(self) -> None:
        self.tagger = Russian()
        model = require("slovnet", "text").Syntax.load(natasha_file("model/slovnet_syntax_news_v1.tar"), _AT_ONCE)
        self.model = model.navec(vectors()).infer

    def read(self, paragraphs: list[str]) -> list[list[list[Word]]]:
        split = [_in_stretches(self.tagger.split(paragraph)) for paragraph in paragraphs]
        forms = list(chain.from_iterable(split))
        glued = chain.from_iterable(map(_glued, paragraphs, split))
        sentences = [
            [
                Word(*token, label.partition("|")[2], 0, "", next(glued))
                for token, label in zip(reconciled(own, labels), labels, strict=True)
            ]
            for own, labels in zip(forms, self.tagger.network.labels(forms), strict=True)
        ]
        # Sentences of one length need no padding, which is faster and keeps a parse independent of the batch.
        by_length = defaultdict(list)
        for sentence in sentences:
            by_length[len(sentence)].append(sentence)
        for alike in by_length.values():
            for at in range(0, len(alike), _AT_ONCE):
                self._attach(alike[at : at + _AT_ONCE])
        in_turn = iter(sentences)
        return [[next(in_turn) for _ in own] for own in split]

    def _attach(self, sentences: list[list[Word]]) -> None:
        """Give each word its head and relation."""
        network, names = self.model.model, self.model.decoder.rels_vocab.items
        (batch,) = self.model.encoder([word.form.replace("ё", "е") for word in words] for words in sentences)
        encoded = network.encoder(network.emb(batch.word_id, batch.shape_id), batch.pad_mask)
        heads = (network.head(encoded) + np.stack(list(map(_priors, sentences)))).argmax(axis=-1)
        labels = network.rel(encoded, heads).argmax(axis=-1)
        for words, own_heads, own_labels in zip(sentences, heads.tolist(), labels.tolist(), strict=True):
            for at, (head, label) in enumerate(zip(own_heads, own_labels, strict=True)):
                words[at] = words[at]._replace(head=head, label=names[label])


def _priors(words: list[Word]) -> np.ndarray:
    """Log-odds of each word's heads, the root first. The network cannot tell a near head from a far one."""
    places = np.arange(len(words))
    priors = -np.log(np.abs(places[:, None] - places).clip(1))
    np.fill_diagonal(priors, -np.inf)
    for dependent, head in _by_case(words):
        priors[dependent, head] += _BY_CASE
    return np.pad(priors, [(0, 0), (1, 0)])


def _by_case(words: list[Word]) -> Iterator[tuple[int, int]]:
    """Adjectives that agree with the noun after them, and nouns in the case that the word before them governs."""
    for noun, word in enumerate(words):
        if word.tag in ("NOUN", "PROPN"):
            before = noun - 1
            while before >= 0 and words[before].tag in ("ADJ", "DET"):
                if _case(words[before]) == _case(word):
                    yield before, noun
                before -= 1
            if before >= 0 and _GOVERNS.get(words[before].tag) == _case(word):
                yield noun, before


def _case(word: Word) -> str:
    return word.features.partition("Case=")[2][:3]


def _in_stretches(sentences: list[list[str]]) -> list[list[str]]:
    return [forms[at : at + _LONGEST_SENTENCE] for forms in sentences for at in range(0, len(forms), _LONGEST_SENTENCE)]


def _glued(paragraph: str, sentences: list[list[str]]) -> list[bool]:
    glued, end = [], 0
    for form in chain.from_iterable(sentences):
        end = paragraph.index(form, end) + len(form)
        glued.append(bool(paragraph[end : end + 1].strip()))
    return glued
