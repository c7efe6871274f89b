"""The grammar of a phrase, told from its endings, so that a noun or a word of narrow use can be put into it.

*Густая борода* and *железная дорога* change their adjectives' lemmas alike, and *махнуть рукой* and *владеть землёй*
their nouns'. Phrases of one shape can swap nouns and stay grammatical, whatever the language.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from collolab.core.judgements.fitness import PhraseChecker
from collolab.core.linguistics.keys import locate, shared_start, word_key, word_keys, words_of
from collolab.core.linguistics.languages import Language
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.patterns import Kind, Pattern

# In a collocate of several words, one this short is taken for a function word, which must stay as it is.
_FUNCTION_WORD = 3


class Frame(NamedTuple):
    collocate: str
    words: list[str]
    node_at: int
    collocate_at: int  # of its longest word
    shape: tuple[object, ...]
    outline: tuple[str, ...]  # the phrase with only the last letter of its collocate

    @property
    def node(self) -> str:
        return self.words[self.node_at]

    def around(self, node: str) -> str:
        return self.with_word(self.node_at, node)

    def with_word(self, at: int, word: str) -> str:
        words = (*self.words[:at], word, *self.words[at + 1 :])
        return re.sub(r"(?<=\w['’]) ", "", " ".join(words))


def frame(pattern: Pattern, language: Language, node: str, collocate: str, phrase: str, tags: str) -> Frame | None:
    """The frame of a phrase, given the keys of its node and collocate, or None if they cannot be found in it."""
    words, lemmas = words_of(phrase), collocate.split()
    keys = word_keys(words)
    if not (found := locate([node, *lemmas], words)):
        return None
    node_at, *places = found
    shape: list[object] = list(keys)
    for at, lemma in zip(places, lemmas, strict=True):
        if len(lemmas) == 1 or len(lemma) > _FUNCTION_WORD:
            shape[at] = _change(lemma, keys[at]), keys[at][-1] if language.agreement else ""
    _, ending = change = _change(node, keys[node_at])
    # An agreeing adjective shows gender and number itself, so its noun may be of any declension.
    shows_class = language.cases and not agrees(pattern)
    shape[node_at] = change if shows_class or (language.agreement and pattern.node != pattern.head) else any(change)
    last_letters = [keys[at][-1] for at in places] if language.agreement else []
    outline = (*(key for at, key in enumerate(keys) if at not in places), *last_letters)
    if not language.agreement and pattern.kind is not Kind.WORDS:
        # Nothing else depends on the node, so it can stand in any phrase whose node is in the same number or tense.
        shape = [ending[-1:]]
    return Frame(collocate, words, node_at, max(places, key=lambda at: len(words[at])), (*shape, tags), outline)


def agrees(pattern: Pattern) -> bool:
    """Whether the collocate is an adjective that agrees with the node."""
    return pattern.kind is Kind.MODIFIER and pattern.node == pattern.head


def _change(lemma: str, form: str) -> tuple[str, str]:
    """How a lemma becomes a form: рука to рукой drops а and adds ой."""
    stem = shared_start(lemma, form)
    return lemma[stem:], form[stem:]


@cache
def _groups() -> dict[str, list[dict[str, str]]]:
    return tomllib.loads((files(__package__) / "narrow_words.toml").read_text("utf-8"))


def narrow_words(pattern: Pattern, lang: str, company: Collection[str]) -> list[str]:
    """Words of narrow use, from fields that `company` does not hint at: the node's key and its collocates'."""
    found = []
    for group in _groups().get(lang, []):
        if not any(key in company for key in word_keys(" ".join(group.values()).split())):
            found += group.get(_word_class(pattern), "").split()
    return found


def _word_class(pattern: Pattern) -> str:
    if len(pattern.scored) != 1:
        return ""
    if agrees(pattern):
        return "adjectives"
    if pattern.kind is Kind.OBJECT and pattern.node == pattern.dependent and len(pattern.slots) == 2:
        return "verbs"
    return {"NOUN": "nouns", "ADV": "adverbs"}.get(pattern.slots[pattern.scored[0]].tag or "", "")


def wordings(word: str, models: list[Frame], pattern: Pattern, checker: PhraseChecker) -> Iterator[tuple[str, str]]:
    """Collocates and phrases of the word with the node, after the node's real phrases, the commonest first."""
    word_class = _word_class(pattern)
    if word_class == "verbs":
        yield from ((word, f"{word} {governed}") for governed in _objects(models, checker))
    elif word_class == "adjectives":
        for adjective, noun in _agreeing(word, models, checker):
            yield word, f"{adjective} {noun}" if checker.language.adjective[0] == "before" else f"{noun} {adjective}"
    else:
        for model in models:
            old = max(model.collocate.split(), key=len)
            if form := word if word_class == "adverbs" else _noun_like(word, old, model, checker):
                collocate = " ".join(word if part == old else part for part in model.collocate.split())
                yield collocate, model.with_word(model.collocate_at, form)


def _noun_like(word: str, old: str, model: Frame, checker: PhraseChecker) -> str | None:
    """The noun in the form of the model's noun, whose lemma is `old`."""
    form, grammar = model.words[model.collocate_at], checker.language.grammar
    if not checker.is_worded or not grammar.generates:
        return word if word_key(form) == old else None
    # Only a form of one case shows which case its place asks for.
    found = grammar.readings(form, "NOUN", "").noun & cells.SINGULAR
    cases = [case for case in cells.CASES if cells.cells((case,)) & found]
    return grammar.inflect(word, word, "NOUN", cells.cells((cases[0],), ("Sing",))) if len(cases) == 1 else None


def _agreeing(word: str, models: list[Frame], checker: PhraseChecker) -> Iterator[tuple[str, str]]:
    grammar = checker.language.grammar
    if not checker.is_worded or not checker.language.agreement:
        yield from ((word, model.node) for model in models)
    elif grammar.generates:
        for model in models:
            noun = grammar.readings(model.node, "NOUN", "").noun & cells.NOMINATIVE
            if made := noun and grammar.inflect(word, word, "ADJ", noun):
                yield made, model.node
    else:
        # As the noun's own adjectives of this declension change: nuevo to nueva, so ahumado to ahumada.
        votes: Counter[tuple[str, str]] = Counter()
        for model in models:
            form = word_key(model.words[-1 if model.node_at == 0 else 0])
            if model.collocate[-1] == word[-1] and shared_start(model.collocate, form) >= len(model.collocate) - 1:
                votes[word[:-1] + form[len(model.collocate) - 1 :], model.node] += 1
        yield from (wording for wording, _ in votes.most_common())


def _objects(models: list[Frame], checker: PhraseChecker) -> Iterator[str]:
    """The node as a direct object, with a marker and an article where its phrases have them."""
    language = checker.language
    for model in sorted(models, key=lambda model: set(model.words).isdisjoint(language.articles)):
        noun = model.node
        if checker.is_worded and language.grammar.generates:
            found = language.grammar.readings(noun, "NOUN", "").noun
            if not found & cells.ACCUSATIVE:
                number = cells.SINGULAR if found & cells.SINGULAR else cells.PLURAL
                noun = language.grammar.inflect(noun, "", "NOUN", cells.ACCUSATIVE & number) or noun
        elif checker.is_worded and language.cases and not (checker.attested(noun) or cells.ANY) & cells.ACCUSATIVE:
            continue
        articles = [word for word in model.words if word in language.articles]
        markers = [word for word in model.words if word in language.object_marker_forms]
        yield " ".join([*markers, *(articles or language.filler_article.split()), noun])
