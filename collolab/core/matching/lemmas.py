"""What lemma and word class a printed word may be, and whether such words can be a pair of a given pattern."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import pandas as pd

from collolab.core.corpus import taggers
from collolab.core.corpus.index.store import Index
from collolab.core.linguistics.keys import locate, word_key, word_keys
from collolab.core.linguistics.languages import Language, language
from collolab.core.linguistics.patterns import HEAD, Kind, Pattern, Slot, pattern_named, roles_of


class EntryWord(NamedTuple):
    lemma: str
    tag: str | None


class EntryPair(NamedTuple):
    """One way to read an entry. `node_last` is None where the entry's word order says nothing."""

    node: EntryWord
    others: tuple[EntryWord, ...]
    node_last: bool | None

    @property
    def collocate(self) -> str:
        return " ".join(lemma for lemma, _ in self.others)

    @property
    def tags(self) -> list[str]:
        """Those that are known of the collocate's words."""
        return [tag for _, tag in self.others if tag]

    def fits(self, pattern: Pattern, language: Language) -> bool:
        if not self._is_in_order(pattern, language):
            return False
        if len(self.others) not in pattern.sizes:
            return not pattern.needs_tags  # another tool's collocates may be of any length

        def fills(word: EntryWord, slot: Slot) -> bool:
            if slot.word:
                return word.lemma == slot.word
            return not slot.tags or word.tag in (None, *_classes(pattern, slot))

        slots = [pattern.slots[at] for at in pattern.slots_of(len(self.others))]
        return all(map(fills, [self.node, *self.others], slots))

    def _is_in_order(self, pattern: Pattern, language: Language) -> bool:
        """Dictionaries turn phrases round. Order counts only where it changes the meaning, as in a boat house."""
        if self.node_last is None:
            return True
        node_is_head = pattern.node_role == HEAD
        head_is_first = self.node_last != node_is_head
        if pattern.kind is Kind.WORDS and pattern.ordered:
            return self.node_last == (pattern.node == len(pattern.slots) - 1)
        if pattern.kind is Kind.COMPOUND:
            return head_is_first == language.head_first
        if pattern.kind is Kind.OBJECT and node_is_head and language.noun_chains:
            return head_is_first  # "air force" has no verb
        return head_is_first or pattern.kind is not Kind.ATTRIBUTE


def collocate_classes(pattern: Pattern) -> tuple[str, ...]:
    """The classes of the collocate's one content word, in a pattern that fixes them."""
    if len(pattern.scored) != 1:
        return ()
    return _classes(pattern, pattern.slots[pattern.scored[0]])


def _classes(pattern: Pattern, slot: Slot) -> tuple[str, ...]:
    # A verb modifies a noun only as a participle, which reads as an adjective.
    return slot.tags[:1] if pattern.kind is Kind.MODIFIER else slot.tags


class EntryLemmatiser:
    """Readings come from the corpus's word forms, the candidates' phrases and a lemmatiser.

    A word that neither corpus nor lemmatiser knows is read as those of the study's lemmas that share its stem.
    """

    def __init__(self, candidates: pd.DataFrame, nodes: Sequence[str], index: Index | None, lang: str) -> None:
        self.candidates = candidates.filter(["node", "collocate", "pattern", "phrase"])
        self.index, self.lang = index, lang
        self.nodes = dict(zip(word_keys(nodes), nodes, strict=True))
        self.language = language(lang)
        # The candidates by their pattern's name and their node's role in it.
        self.lists: Iterable[Any] = self.candidates.groupby(["pattern", roles_of(candidates)])
        self.readings = cache(self._readings)

    def _readings(self, word: str) -> list[EntryWord]:
        """Those of a word's key: as it stands first, then the likeliest. There is always one."""
        known = taggers.lemmas(word, self.lang) if self.lang else []
        # A tagger errs now and then, so the corpus is believed first in the classes that the word can have.
        possible = {tag for _, tag in known if tag}
        if self.index:
            known += [(lemma, tag) for lemma, tag in self.index.readings(word) if tag in possible or not possible]
        found = [EntryWord(word_key(lemma), "NOUN" if tag == "PROPN" else tag) for lemma, tag in known]
        if any(tag == "ADJ" for _, tag in found):
            # A participle, as in "running water", makes an adjective's entry even where its lemma is the verb.
            found = [EntryWord(lemma, "ADJ" if tag == "VERB" and lemma != word else tag) for lemma, tag in found]
        in_study = self._study_words.get(word, [])
        if not (in_study or found):
            in_study = self._by_stem[self._stem(word)]
        found += [reading for reading in in_study if reading.tag in possible or reading.lemma != word] or in_study
        if not any(tag for _, tag in found):
            tag = next((tag for tag, ending in self.language.endings.items() if re.search(ending, word)), None)
            found = [EntryWord(lemma, tag) for lemma, _ in found] or [EntryWord(word, tag)]
        return sorted(dict.fromkeys(found), key=lambda reading: reading.lemma != word)

    @cached_property
    def _study_words(self) -> dict[str, list[EntryWord]]:
        """The study's lemmas, and the forms in which the candidates' phrases show them."""
        found = defaultdict(set, {node: {EntryWord(node, None)} for node in self.nodes})
        for (name, role), rows in self.lists:
            pattern = pattern_named(name, self.lang, role)
            classes = collocate_classes(pattern)
            node_tag, tag = pattern.node_slot.tag, classes[0] if len(classes) == 1 else None
            for node, collocate, _, phrase in zip(*(word_keys(rows[column]) for column in rows), strict=True):
                head, partner = EntryWord(node, node_tag), EntryWord(collocate, tag)
                found[node].add(head)
                found[collocate].add(partner)
                if " " not in collocate and phrase != f"{collocate} {node}":
                    words = phrase.split()
                    if places := locate([node, collocate], words):
                        found[words[places[0]]].add(head)
                        found[words[places[1]]].add(partner)
        return {word: sorted(found[word], key=str) for word in found}

    @cached_property
    def _by_stem(self) -> dict[str, list[EntryWord]]:
        stems: dict[str, list[EntryWord]] = defaultdict(list)
        for word, readings in sorted(self._study_words.items()):
            stems[self._stem(word)] += readings
        return stems

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        import snowballstemmer

        name, suffixes = self.language.name.lower(), self.language.suffixes
        if not suffixes and name in snowballstemmer.algorithms():
            return snowballstemmer.stemmer(name).stemWord
        return lambda word: re.sub(suffixes or r"(?<=\w{3})[aeiouyáéíúý]+$", "", word)
