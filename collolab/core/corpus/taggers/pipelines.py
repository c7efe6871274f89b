"""Any installed spaCy pipeline."""

from importlib.metadata import entry_points
from typing import Any

from collolab.core.corpus.taggers.base import Token
from collolab.core.corpus.taggers.russian import Russian


def installed_pipelines() -> list[str]:
    """The names of the installed spaCy pipelines. Only these load, so that a name is never taken for a path."""
    return sorted(entry_points(group="spacy_models").names)


class Pipeline:
    def __init__(self, name: str) -> None:
        self.nlp = entry_points(group="spacy_models")[name].load().load(exclude=["ner"])
        if not {"parser", "senter", "sentencizer"} & set(self.nlp.pipe_names):
            self.nlp.add_pipe("sentencizer", first=True)

    def read(self, paragraphs: list[str]) -> list[list[list[Token]]]:
        """The tagged sentences of each paragraph."""
        documents = self.nlp.pipe(paragraphs, batch_size=64)
        return [[[_token(word) for word in sentence] for sentence in document.sents] for document in documents]


def _token(word: Any) -> Token:
    is_participle = "Part" in word.morph.get("VerbForm") or word.tag_ == "VBG"
    if word.pos_ == "VERB" and is_participle and word.dep_ == "amod" and word.head.i > word.i:
        return word.text, "ADJ", _adjective(word)
    return word.text, word.pos_ or ("PUNCT" if word.is_punct else "X"), word.lemma_.strip() or word.text


def _adjective(participle: Any) -> str:
    """The participle's lemma as an adjective. A pipeline gives only the verb's, so the form mostly stands in."""
    if participle.lang_ == "ru":
        return next((lemma for lemma, tag in Russian().readings(participle.text) if tag == "ADJ"), participle.lower_)
    return participle.lower_
