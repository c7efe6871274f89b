"""What every tagger offers, and the least of them, which knows only lemmas."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from itertools import chain

from collolab.core.base.errors import require
from collolab.core.corpus.taggers import segmentation
from collolab.core.linguistics.keys import in_small_letters

# Form, Universal Dependencies tag and lemma. A parser adds the features, the head's number and its own relation's name.
Token = tuple[str, ...]
Sentence = list[Token]
# Lemma, and its tag where the tagger knows tags.
Reading = tuple[str, str | None]

# A tagger remembers its analysis of so many distinct words.
remembered = lru_cache(300_000)
# Analysis takes time that grows with the square of a word's length, and anything longer is no word.
LONGEST_WORD = 64
TAGS = tomllib.loads((files(__package__) / "tags.toml").read_text("utf-8"))


class Tagger:
    """By itself it gives every word the tag X, and a lemma from simplemma's word list if the language has one."""

    source: str  # the libraries behind a built-in tagger

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def read(self, paragraphs: list[str]) -> Iterable[list[Sentence]]:
        """The tagged sentences of each paragraph."""
        split = [[forms for forms in self.split(paragraph) if forms] for paragraph in paragraphs]
        tagged = iter(self.tag([*chain(*split)]))
        return [[next(tagged) for _ in sentences] for sentences in split]

    def split(self, paragraph: str) -> list[list[str]]:
        """The paragraph's sentences, each as its forms."""
        return segmentation.sentences(paragraph, self.lang)

    def tag(self, sentences: list[list[str]]) -> list[Sentence]:
        return [[_lemmatised(form, self.lang) for form in forms] for forms in sentences]

    def readings(self, word: str) -> list[Reading]:
        """What a word can be out of context, likeliest first."""
        return [(_lemmatised(word, self.lang)[2], None)]


@remembered
def _lemmatised(form: str, lang: str) -> Token:
    if tag := tag_by_shape(form):
        return form, "PUNCT" if tag in ("PUNCT", "SYM") else "X", form
    small, word_list = in_small_letters(form, lang), segmentation.word_list(lang)
    if not word_list:
        return form, "X", small
    # simplemma would take I for the capital of i.
    return form, "X", require("simplemma", "text").lemmatize(form if small == form.lower() else small, word_list)


def tag_by_shape(form: str) -> str | None:
    """The tag of a form that holds no letter or is too long for a word, on which no model need be asked."""
    if form.isalpha() or any(map(str.isalpha, form)):
        return "X" if len(form) > LONGEST_WORD else None
    if any(map(str.isnumeric, form)):
        return "NUM"
    is_mark = unicodedata.category(form[0])[0] == "P" or form[0] in "`´"
    return "PUNCT" if is_mark and form[0] not in "%‰§#" else "SYM"
