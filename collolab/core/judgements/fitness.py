"""Whether a phrase is fit to show. A rater judges what they see, so a garbled phrase is a wrong measurement."""

from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import pandas as pd

from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Units
from collolab.core.corpus.wording.concordance import occurrences
from collolab.core.linguistics.guessing import language_of
from collolab.core.linguistics.keys import key_column, locate, word_key, word_keys, words_of
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.morphology.cells import Readings
from collolab.core.linguistics.patterns import Kind, Pattern, Search, patterns_of
from collolab.core.linguistics.tagsets import RELATIONS, tag_counts

# A form that has a tag in less than this share of its tokens may owe it to a tagger's slip.
_USUAL_TAG = 0.05
# A participle serves as an adjective, and *have* as a full verb.
_AS_GOOD = {"ADJ": "VERB", "VERB": "AUX"}
_ARGUMENTS = [RELATIONS.index("obj"), RELATIONS.index("nsubj")]
_OF_TWO_WORDS = (Kind.MODIFIER, Kind.OBJECT, Kind.COMPOUND, Kind.SUBJECT)


class Flaw(NamedTuple):
    reason: str
    is_certain: bool = True  # such a phrase is not offered, and any other is flagged


class PhraseChecker:
    """Finds flaws by a language's grammar and, if there is one, by what its corpus says of each word."""

    def __init__(self, lang: str | None, index: Index | None = None, is_worded: bool = True) -> None:
        self.language, self.index, self.is_worded = language(lang), index, is_worded
        # A node comes up in all its items.
        self.attested = cache(self._attested)

    @classmethod
    def of(cls, items: pd.DataFrame, lang: str | None, index: Index | None = None) -> "PhraseChecker":
        """Bare counts give bare lemmas such as густой борода, whose grammar is nobody's fault."""
        lang = lang or language_of(items["phrase"])
        is_bare = items["phrase"].eq(items["collocate"] + " " + items["node"]).all()
        return cls(lang, index, is_worded=index is not None or not is_bare)

    def flaws(self, items: pd.DataFrame) -> list[Flaw | None]:
        found, words = [], items[["node", "collocate", "phrase"]].to_numpy()
        for (node, collocate, phrase), pattern in zip(words, patterns_of(items, self.language.code), strict=True):
            found.append(self.flaw(node, collocate, phrase, pattern) or self._against_parse(node, collocate, pattern))
        return found

    def _against_parse(self, node: str, collocate: str, pattern: Pattern) -> Flaw | None:
        """Where no case shows a noun's part, it may only happen to follow the verb: caer (varias) veces."""
        is_by_order = pattern.kind is Kind.OBJECT and pattern.search is Search.PHRASE and self.language.intransitives
        if not (is_by_order and self.index and self.index.summary["parsed"]):
            return None
        nouns = occurrences(Units(self.index, Query()), node, collocate, pattern.name, pattern.node_role)[1][:, -1]
        if 3 * np.isin(self.index.column("relations")[nouns], _ARGUMENTS).sum() < len(nouns):
            return Flaw("the noun is neither the verb's object nor its subject")
        return None

    def flaw(self, node: str, collocate: str, phrase: str, pattern: Pattern) -> Flaw | None:
        words, lemmas = words_of(phrase), [node, *collocate.split()]
        places = locate(lemmas, words)
        if pattern.kind is Kind.WORDS or not node or places is None:
            return None
        forms = [words[at] for at in places]
        copulas = [key for key in word_keys(lemmas[1:]) if key in self.language.copulas]
        if copulas and pattern.kind in _OF_TWO_WORDS:
            verb = copulas[0]
            # Russian есть is also to eat.
            is_ambiguous = self.language.grammar.readings(verb, "VERB", "").verb & cells.TRANSITIVE
            is_certain = not is_ambiguous or words[-1] == verb
            return Flaw(f"{verb} {'is' if is_certain else 'may be'} a linking verb", is_certain)
        if word_key(collocate) in self.language.pointing_words:
            return Flaw(f"{collocate} points to something in its sentence")
        if not all(any(map(str.isalpha, form)) for form in forms):
            return Flaw("a part of it is no word")
        if word_key(node) == word_key(collocate):
            return Flaw("a word is paired with itself", is_certain=False)
        is_checked = self.is_worded and self.language.agreement
        if self.language.grammar.generates:
            return self._against_dictionary(words, pattern) if is_checked else None
        if len(forms) != 2 or not self.index:
            return None
        flaw = is_checked and self._against_corpus(words, forms, lemmas, pattern)
        return flaw or self._mistagged(self.index, forms, pattern)

    def _against_corpus(self, words: list[str], forms: list[str], lemmas: list[str], pattern: Pattern) -> Flaw | None:
        head = 0 if pattern.node == pattern.head else 1
        of_head, other = self.attested(forms[head]), self.attested(forms[1 - head])
        if pattern.kind is Kind.MODIFIER and of_head and other and not of_head & other:
            return Flaw("the words do not agree")
        if not self.language.cases:
            return None
        is_nominative = word_key(forms[head]) == word_key(lemmas[head]) or of_head & cells.NOMINATIVE
        if pattern.kind in (Kind.MODIFIER, Kind.COMPOUND) and not is_nominative:
            return Flaw("the noun may not be in the nominative", of_head != 0)
        if pattern.kind is Kind.COMPOUND and self.language.head_first and other and not other & cells.GENITIVE:
            return Flaw("the two nouns only happen to stand side by side")
        # A verb with a reflexive particle can govern any case. Without one, a genitive tells when: umrieť roku.
        is_plain_verb = pattern.kind is Kind.OBJECT and pattern.search is Search.PHRASE and len(words) == 2
        if is_plain_verb and other and not other & (cells.ACCUSATIVE | cells.NOMINATIVE):
            return Flaw("the noun may not be the verb's object", bool(other & cells.GENITIVE))
        return None

    def _against_dictionary(self, phrase: list[str], pattern: Pattern) -> Flaw | None:
        words = [word for word in phrase if word != self.language.negation]
        if pattern.kind not in _OF_TWO_WORDS or len(words) != 2:
            return None
        first, last = (self._readings(word, pattern) for word in words)
        if _is_phrase(first, last, is_negated=words != phrase) or (not pattern.ordered and _modifies(last, first)):
            return None
        for word, found in zip(words, (first, last), strict=True):
            if any(found) and not any(reading & cells.KNOWN for reading in found):
                return Flaw(f"the word {word} is unknown, and may be in a wrong form", is_certain=False)
        return Flaw("the words make no phrase")

    def _readings(self, word: str, pattern: Pattern) -> Readings:
        """A known word is read in all its classes, and an unknown one in those of the pattern."""
        found = [self.language.grammar.readings(word, tag, "") for slot in pattern.slots for tag in slot.tags]
        return Readings(*np.bitwise_or.reduce([Readings(), *found]).tolist())

    def _attested(self, form: str) -> int:
        """The cells that the corpus's features give a form."""
        if not self.index:
            return 0
        features = self.index.features(self.index.spelling_table.rows([word_key(form)])).to_pylist()
        return reduce(or_, map(cells.from_features, features), 0) & cells.ANY

    def _mistagged(self, index: Index, forms: list[str], pattern: Pattern) -> Flaw | None:
        if pattern.search is Search.RELATION:  # a parser knows better than the tags
            return None
        for form, slot in zip(forms, (pattern.node, pattern.scored[0]), strict=True):
            wanted, tokens = pattern.slots[slot].tags, tag_counts(index.readings(word_key(form)))
            fitting = sum(tokens[tag] + tokens[_AS_GOOD.get(tag, "")] for tag in wanted)
            if wanted and fitting < _USUAL_TAG * tokens.total():
                return Flaw(
                    f"{form} is mostly tagged {tokens.most_common(1)[0][0]}, and here {wanted[0]}", is_certain=False
                )
        return None


def _modifies(adjective: Readings, noun: Readings) -> bool:
    return bool(adjective.adjective & noun.noun & cells.NOMINATIVE)


def _is_phrase(first: Readings, last: Readings, is_negated: bool) -> bool:
    """An adjective and its noun, a noun and its attribute, a clause in either order, or a verb and its object."""
    has_attribute = first.noun & cells.NOMINATIVE and last.noun & cells.GENITIVE
    is_clause = (first.verb & last.noun | first.noun & last.verb) & cells.NOMINATIVE
    # A negated clause has its subject in the genitive: не хватает сил.
    is_clause |= is_negated and bool(first.noun & cells.GENITIVE and last.verb)
    cases = last.noun & cells.ANY & ~cells.NOMINATIVE
    is_object = first.verb and cases & (cells.ANY if first.verb & cells.TRANSITIVE else ~cells.ACCUSATIVE)
    return bool(_modifies(first, last) or has_attribute or is_clause or is_object)


def offered(items: pd.DataFrame, lang: str | None, index: Index | None = None) -> tuple[np.ndarray, pd.Series]:
    """Which candidates to show, each wording once, and by phrase why it is unfit, which is empty for most."""
    flaws = PhraseChecker.of(items, lang, index).flaws(items)
    reasons = pd.Series([flaw.reason if flaw and flaw.is_certain else "" for flaw in flaws], items["phrase"])
    is_fit = reasons.to_numpy() == ""
    # Of twins the commonest stays, which is the one that the tagger got right.
    order = np.lexsort((-items["f"].to_numpy(), ~is_fit))
    is_twin = np.empty(len(items), bool)
    is_twin[order] = key_column(items["node"] + "\t" + items["phrase"]).take(order).duplicated()
    return is_fit & ~is_twin, reasons
