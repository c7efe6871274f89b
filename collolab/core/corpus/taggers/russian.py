"""Russian: razdel finds sentences and tokens, slovnet tags them, and pymorphy3's dictionary gives the lemmas.

For relations, slovnet's parser is guided by those tags.
"""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from importlib.metadata import distribution
from itertools import chain, groupby, islice
from math import log10
from typing import Any

import numpy as np

from collolab.core.base.errors import require
from collolab.core.corpus.taggers.base import TAGS, Reading, Sentence, Tagger, Token, remembered, tag_by_shape
from collolab.core.linguistics.morphology.russian import agree, analyser

_TAGS, _GRAMMEMES = TAGS["ru"], TAGS["grammemes"]
# So many tokens' layers fit the processor's cache.
_TOKENS_AT_ONCE = 1024
# The parser weighs every word against every other, so a longer sentence is parsed in stretches.
_LONGEST_SENTENCE, _AT_ONCE = 300, 16
_GOVERNS = {"NOUN": "Gen", "PROPN": "Gen", "VERB": "Acc"}
_BY_CASE = 4


@cache
def vectors() -> Any:
    """Word vectors and counts from a billion words of news."""
    return require("navec", "text").Navec.load(natasha_file("emb/navec_news_v1_1B_250K_300d_100q.tar"))


def natasha_file(name: str) -> str:
    # natasha is here for its data alone. Importing it would load pymorphy2, which new Pythons cannot run.
    return str(distribution("natasha").locate_file(f"natasha/data/{name}"))


@remembered
def _count(word: str) -> int:
    vocabulary, word = vectors().vocab, word.replace("ё", "е")
    return vocabulary.count(word) if word in vocabulary else 0


@lru_cache(75_000)
def parses(form: str) -> list[Any]:
    """The dictionary's analyses of a form, likeliest first."""
    return [] if tag_by_shape(form) else analyser().parse(form)


@remembered
def _forms(between_spaces: str) -> list[str]:
    return [token.text for token in require("razdel", "text").tokenize(between_spaces)]


class Russian(Tagger):
    source = "slovnet and pymorphy3"

    @cached_property
    def network(self) -> "Network":
        model = require("slovnet", "text").Morph.load(natasha_file("model/slovnet_morph_news_v1.tar"))
        return Network(model.navec(vectors()).infer)

    def split(self, paragraph: str) -> list[list[str]]:
        sentences = require("razdel", "text").sentenize(paragraph)
        return [[*chain(*map(_forms, sentence.text.split()))] for sentence in sentences]

    def tag(self, sentences: list[list[str]]) -> list[Sentence]:
        return list(map(_reconciled, sentences, self.network.labels(sentences)))

    def readings(self, word: str) -> list[Reading]:
        found: list[Reading] = []
        for parse in parses(word):
            if parse.tag.POS == "PRTF" or "Supr" in parse.tag:
                found.append((_adjective(parse), "ADJ"))
            found += [(lemma, _usual_tag(parse.tag)) for lemma in (_lemma(parse), parse.normal_form)]
        return found


def _reconciled(forms: list[str], labels: list[str]) -> Sentence:
    opening = next((at for at, form in enumerate(forms) if form[0].isalpha()), 0)
    tokens = [_token(form, labels[at], at == opening) for at, form in enumerate(forms)]
    # A participle is an adjective when it agrees with the noun after it: дрожащим голосом, not читающий книгу.
    noun = None
    for at in reversed(range(len(tokens))):
        form, tag, _ = tokens[at]
        if tag == "VERB" and noun and (lemma := _attributive(form, noun)):
            tokens[at] = form, "ADJ", lemma
        elif tag != "ADJ":
            noun = form if tag == "NOUN" else None
    return tokens


@remembered
def _token(form: str, label: str, opens_sentence: bool) -> Token:
    """Reconcile slovnet's label, such as NOUN|Case=Acc|Number=Sing, with what the dictionary allows."""
    tag, *features = label.split("|")
    if shape := tag_by_shape(form):
        return form, "ADJ" if (shape, tag) == ("NUM", "ADJ") else shape, form
    analyses = [parse for parse in parses(form) if _part_of_speech(parse.tag)]
    if not analyses:
        return form, tag if tag in ("PROPN", "NUM", "ADJ") else "X", form
    fitting = [parse for parse in analyses if tag in _TAGS[_part_of_speech(parse.tag)]]
    best, *others = fitting or analyses
    if others:
        grammemes = {_GRAMMEMES.get(feature.partition("=")[2]) for feature in features}
        best = max(best, *others, key=lambda parse: _fit(parse, tag, grammemes))
    # Trained on news, slovnet takes too many nouns for names just because they open a sentence.
    common = form.islower() or (opens_sentence and analyser().word_is_known(form))
    if not fitting or (tag == "PROPN" and common):
        tag = _usual_tag(best.tag)
    if tag in ("ADJ", "NOUN") and best.tag.POS in ("ADJF", "PRTF"):
        return form, tag, _adjective(best)
    if tag == "PROPN":
        return form, tag, form if form.isupper() else best.normal_form.title()
    return form, tag, form.lower() if tag == "ADV" else _lemma(best)


def _fit(parse: Any, tag: str, grammemes: set[str | None]) -> float:
    usual = _usual_tag(parse.tag) == tag
    return 2 * usual + len(parse.tag.grammemes & grammemes) + 1.5 * parse.score + log10(1 + _count(_lemma(parse))) / 2


def _lemma(parse: Any) -> str:
    """The dictionary files счастье under счастие. Where a word has both spellings, the commoner is its lemma."""
    lemma = parse.normal_form
    respelt = lemma.endswith("ие") and parse.tag.POS == "NOUN" and parse.word.startswith(lemma[:-2] + "ь")
    return max(lemma, lemma[:-2] + "ье", key=_count) if respelt else lemma


@cache
def _part_of_speech(tag: Any) -> str:
    """The dictionary's tags work this out anew each time."""
    return str(tag.POS or "")


@cache
def _usual_tag(tag: Any) -> str:
    if tag.grammemes & {"Name", "Surn", "Patr", "Geox", "Orgn"} and tag.POS == "NOUN":
        return "PROPN"
    return "DET" if "Apro" in tag else _TAGS.get(tag.POS, ("X",))[0]


def _adjective(parse: Any) -> str:
    """The masculine nominative. The dictionary's lemma would turn дрожащий into дрожать, and лучший into хороший."""
    if "Supr" in parse.tag and "ш" in parse.word:
        return parse.word.rpartition("ш")[0] + "ший"
    if parse.tag.POS == "ADJF":
        return parse.normal_form
    return (parse.inflect({"masc", "sing", "nomn"}) or parse).word


def _attributive(form: str, noun: str) -> str | None:
    for participle in parses(form):
        if participle.tag.POS == "PRTF":
            heads = [parse.tag.grammemes for parse in parses(noun) if parse.tag.POS == "NOUN"]
            if any(agree(participle.tag.grammemes, head) for head in heads):
                return _adjective(participle)
    return None


class Network:
    """slovnet's network for tags, run on many sentences at once.

    It is three convolutions over neighbouring words. The first is most of the work, and is done once a word.
    """

    def __init__(self, infer: Any) -> None:
        self._model, self._encoder = infer.model, infer.encoder
        self._labels = np.array(infer.decoder.tags_vocab.items, object)
        # Each layer's weights for the word before, the word itself and the word after, side by side.
        self._kernels = [np.hstack(layer.conv.weight.array.transpose(2, 1, 0)) for layer in self._model.encoder.layers]

    def labels(self, sentences: list[list[str]]) -> list[list[str]]:
        """Such as NOUN|Case=Acc|Number=Sing."""
        # Row 0 is a gap of zeros, which stands before each sentence as the network's padding does.
        rows = {"": 0}
        tokens = [rows.setdefault(form, len(rows)) for forms in sentences for form in ("", *forms)]
        first = self._model.emb(*np.transpose(list(map(self._word_and_shape, rows)))) @ self._kernels[0]
        first[0] = 0

        # A label depends on as many words to either side as there are layers.
        reach = len(self._kernels)
        padded = np.pad(tokens, reach)
        stretches = (padded[at : at + _TOKENS_AT_ONCE + 2 * reach] for at in range(0, len(tokens), _TOKENS_AT_ONCE))
        labels = chain.from_iterable(self._best(first, stretch) for stretch in stretches)
        return [list(islice(labels, 1, len(forms) + 1)) for forms in sentences]

    @remembered
    def _word_and_shape(self, form: str) -> tuple[int, int]:
        # The model's vocabulary spells ё as е.
        [word], [shape] = self._encoder.item([form.replace("ё", "е")])
        return word, shape

    def _best(self, first: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The best labels. Each layer loses the token at either end."""
        values = first[tokens]
        for number, layer in enumerate(self._model.encoder.layers):
            before, itself, after = np.hsplit(values @ self._kernels[number] if number else values, 3)
            values, tokens = before[:-2] + itself[1:-1] + after[2:] + layer.conv.bias.array, tokens[1:-1]
            norm = layer.norm
            values = (np.maximum(values, 0) - norm.mean.array) * (norm.weight.array / norm.std.array) + norm.bias.array
            values[tokens == 0] = 0
        return self._labels[self._model.head(values).argmax(axis=1)]


class RussianParser(Russian):
    @cached_property
    def parser(self) -> Any:
        model = require("slovnet", "text").Syntax.load(natasha_file("model/slovnet_syntax_news_v1.tar"), _AT_ONCE)
        return model.navec(vectors()).infer

    def split(self, paragraph: str) -> list[list[str]]:
        sentences, most = super().split(paragraph), _LONGEST_SENTENCE
        return [forms[at : at + most] for forms in sentences for at in range(0, len(forms), most)]

    def tag(self, sentences: list[list[str]]) -> list[Sentence]:
        tagged: list[Sentence] = []
        for forms, labels in zip(sentences, self.network.labels(sentences), strict=True):
            tokens = zip(_reconciled(forms, labels), labels, strict=True)
            tagged.append([(*token, label.partition("|")[2]) for token, label in tokens])
        # Sentences of one length need no padding, which is faster and keeps a parse independent of the batch.
        for _, alike in groupby(sorted(tagged, key=len), len):
            while batch := list(islice(alike, _AT_ONCE)):
                self._attach(batch)
        return tagged

    def _attach(self, sentences: list[Sentence]) -> None:
        """Add to each token its head and relation."""
        network, names = self.parser.model, self.parser.decoder.rels_vocab.items
        (batch,) = self.parser.encoder([token[0].replace("ё", "е") for token in tokens] for tokens in sentences)
        encoded = network.encoder(network.emb(batch.word_id, batch.shape_id), batch.pad_mask)
        heads = (network.head(encoded) + np.stack(list(map(_priors, sentences)))).argmax(axis=-1)
        labels = network.rel(encoded, heads).argmax(axis=-1)
        for (sentence, at), head in np.ndenumerate(heads):
            sentences[sentence][at] += str(head), names[labels[sentence, at]]


def _priors(words: Sentence) -> np.ndarray:
    """Log-odds of each word's heads, the root first. The network cannot tell a near head from a far one."""
    places = np.arange(len(words))
    priors = -np.log(np.abs(places[:, None] - places).clip(1))
    np.fill_diagonal(priors, -np.inf)
    for dependent, head in _by_case(words):
        priors[dependent, head] += _BY_CASE
    return np.pad(priors, [(0, 0), (1, 0)])


def _by_case(words: Sentence) -> Iterator[tuple[int, int]]:
    """Adjectives that agree with the noun after them, and nouns in the case that the word before them governs."""
    tags = [word[1] for word in words]
    cases = [word[3].partition("Case=")[2][:3] for word in words]
    for noun, tag in enumerate(tags):
        if tag in ("NOUN", "PROPN"):
            for before in reversed(range(noun)):
                if _GOVERNS.get(tags[before]) == cases[noun]:
                    yield noun, before
                if tags[before] not in ("ADJ", "DET"):
                    break
                if cases[before] == cases[noun]:
                    yield before, noun
