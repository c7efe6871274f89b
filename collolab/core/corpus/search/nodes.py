"""Which words a researcher means as nodes or stop words, and what to tell them about it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import mode

import numpy as np

from collolab.core.base.errors import InputError, Note
from collolab.core.base.wording import joined
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import patterns_for
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Reading, Units
from collolab.core.linguistics import read_facts
from collolab.core.linguistics.keys import in_small_letters, word_key, word_keys
from collolab.core.linguistics.patterns import NODE_CLASSES, PATTERNS, WINDOW, Pattern, Search
from collolab.core.linguistics.tagsets import COARSE

CLASS_NAMES: dict[str, str] = read_facts("classes.toml")
_TAGS = {name: tag for tag, name in CLASS_NAMES.items()} | {tag.lower(): tag for tag in COARSE}
# A reading with less than this share of the commonest is mostly a tagger's slip.
_LEAST_SHARE = 0.05
_MOST_RESPELLED, _COMMON_SPELLINGS, _LEAST_LIKENESS = 100, 100_000, 0.65

# Each pattern, turned to its nodes' class, with the ordered words of its nodes. None stands for every node.
Tasks = dict[Pattern, np.ndarray | None]


def pinned(reading: Reading) -> str:
    """What to type for exactly this reading: play/noun."""
    return f"{reading.name}/{CLASS_NAMES[reading.tag]}"


def split_class(typed: str) -> tuple[str, str]:
    """The word and the tag of `play/noun` or `play/NOUN`. The tag is blank if none was typed, as in `and/or`."""
    word, _, name = typed.strip().rpartition("/")
    return (word, _TAGS[name.lower()]) if word and name.lower() in _TAGS else (typed.strip(), "")


def readings_of(units: Units, typed: Iterable[str]) -> dict[str, list[Reading]]:
    """What each typed word can be, the commonest first. One with a class is a lemma if it can be."""
    words = {one.strip(): split_class(one) for one in typed if one.strip()}
    # In Turkish, IRMAK is ırmak. Only a name is stored by the key of its capital I.
    small = {word: word_key(in_small_letters(word, units.index.lang)) for word, _ in words.values()}
    known, found = units.readings({*small.values(), *map(word_key, small)}), {}
    for one, (word, tag) in words.items():
        found[one] = known[small[word]] or known[word_key(word)]
        if tag:
            found[one] = lemma_first([reading for reading in found[one] if reading.tag == tag], word)
    return found


def lemma_first(readings: list[Reading], word: str) -> list[Reading]:
    return sorted(readings, key=lambda reading: word_key(reading.name) != word_key(word))


def is_usual(reading: Reading, commonest: Reading) -> bool:
    return reading.tokens >= _LEAST_SHARE * commonest.tokens


class Nodes:
    """Each node of a query in its commonest reading that some pattern takes, and that has the class asked for."""

    def __init__(self, units: Units) -> None:
        self._units, query = units, units.query
        self.patterns = patterns_for(units.index, query.patterns)
        if query.node_class and not units.index.summary["tagged"]:
            raise InputError("This corpus has no parts of speech to choose nodes by.", setting="node_class")
        self.resolved: dict[str, str] = {}  # a typed word that is no lemma, and its lemma
        self.missing: list[str] = []
        self.others: list[Reading] = []  # what else typed words may have meant
        self.notes: list[Note] = []
        self._wanted = NODE_CLASSES.get(query.node_class)
        self._by_class = any(pattern.needs_tags for pattern in self.patterns)
        around = {tag: [turned for pattern in self.patterns for turned in pattern.around(tag)] for tag in COARSE}
        typed, chosen = readings_of(units, query.nodes), dict[int, Reading]()
        for word, readings in typed.items():
            if fitting := [one for one in readings if around[one.tag] and self._wanted in (None, one.tag)]:
                self._explain_choice(word, fitting, readings[0], chosen.setdefault(fitting[0].lemma, fitting[0]))
            else:
                self._explain_lack(word, readings)
        self.readings = list(chosen.values())  # one for each lemma, in the order typed
        self.lemmas = [reading.name for reading in self.readings]
        self.notes = [*missing_notes(units, self.missing), *self.notes, *units.notes]
        self.are_typed = bool(typed)
        self.tasks = self._typed_tasks(around) if typed else self._every_node()

    def note(self, kind: str, text: str) -> None:
        self.notes.append(Note(kind, text))

    def _typed_tasks(self, around: dict[str, list[Pattern]]) -> Tasks:
        # A pattern without nodes still gives the table its columns.
        readings = {pattern: list[Reading]() for pattern in self.patterns}
        for reading in self.readings:
            for turned in around[reading.tag]:
                readings.setdefault(turned, []).append(reading)
        return {pattern: words_of(self._units, readings[pattern]) for pattern in readings}

    def _every_node(self) -> Tasks:
        if not (tag := self._wanted):
            return dict.fromkeys(self.patterns)
        tasks: Tasks = {}
        for pattern in self.patterns:
            if turned := pattern.around(tag):
                tasks[turned[0]] = None if pattern.node_slot.tags else self._units.words_mostly(tag)
            else:
                self.note("class", f"The pattern {pattern.name} has no {CLASS_NAMES[tag]} as a node.")
        if not tasks:
            raise InputError(f"None of these patterns has any {CLASS_NAMES[tag]} as a node.", setting="pattern")
        return tasks

    def stopped(self) -> np.ndarray:
        """The words of the stop list's lemmas, unless they are nodes."""
        units, meant = self._units, []
        for word, readings in readings_of(units, units.query.stop_words).items():
            # A stop list holds lemmas, so "left" spares "leave", unless that lemma is only a tagger's slip.
            usual = [reading for reading in readings if is_usual(reading, readings[0])]
            meant += lemma_first(readings, word)[:1] + lemma_first(usual, word)[:1]
        return np.setdiff1d(words_of(units, meant), words_of(units, self.readings))

    def _explain_choice(self, typed: str, fitting: list[Reading], commonest: Reading, earlier: Reading) -> None:
        (word, tag), (best, *others) = split_class(typed), fitting
        if earlier.tag != best.tag and self._by_class:
            text = f"A list takes {best.name} in one class, here as {with_article(earlier.tag)}."
            self.note("reading", f"{text} Make another for {pinned(best)}.")
        if word_key(best.name) != word_key(word):
            self.resolved[typed] = best.name
            self.note("form", f"Read {typed} as a form of {best.name}.")
        if tag:
            return
        if commonest.tokens > best.tokens and not self._wanted:
            text = f"{word} is mostly {with_article(commonest.tag)}, which these patterns do not take as a node."
            self.note("class", f"{text} Only its uses as {with_article(best.tag)} are counted.")
        # Offer another reading that is not rare, or that is a lemma spelled just as typed.
        for other in others:
            if other.lemma != best.lemma and (is_usual(other, best) or word_key(other.name) == word_key(word)):
                first, second = with_class(best), with_class(other)
            elif self._by_class and is_usual(other, best):
                first, second = CLASS_NAMES[best.tag], CLASS_NAMES[other.tag]
            else:
                continue
            uses = "once" if other.tokens == 1 else f"{other.tokens:,} times"
            self.note("reading", f"Took “{word}” as the {first}. For the {second}, found {uses}, type {pinned(other)}.")
            self.others.append(other)
            return

    def _explain_lack(self, typed: str, readings: list[Reading]) -> None:
        """Say why a typed word is no node: the corpus lacks it, or has it in another class."""
        (word, tag), units = split_class(typed), self._units
        readings = readings or units.readings([word_key(word)])[word_key(word)]
        if not readings:
            parts = re.split(r"[\s-]+", word)
            if len(parts) > 1 and all(parts) and all(readings_of(units, parts).values()):
                text = f"The corpus counts {word} as {len(parts)} words, and a node is one. Type {joined(parts, 'or')}."
                self.note("words", text)
            else:
                self.missing.append(word)
            return
        found = readings[0].tag
        if tag and tag != found:
            cause = f"and never as {with_article(tag)}"
        elif self._wanted not in (None, found):
            cause = f"and only {units.query.node_class}s were asked for"
        elif found == "PUNCT":
            cause = "which is never a node"
        else:
            cause = f"which these patterns do not take as a node. Try {_patterns_of_class(found)}"
        self.note("class", f"{word} is in the corpus as {with_article(found)}, {cause}.")


def _patterns_of_class(tag: str) -> str:
    """Those made for this class that need no parse, or else those that take any word."""
    fitting = [pattern for pattern in PATTERNS.values() if pattern.needs_tags and pattern.around(tag)]
    names = [pattern.name_and_label for pattern in fitting if pattern.search is not Search.RELATION]
    return " or ".join(names[:2]) or f"{WINDOW.name_and_label}, or a sequence such as '* [{tag}]'"


def with_class(reading: Reading) -> str:
    return f"{'word' if reading.tag == 'X' else CLASS_NAMES[reading.tag]} {reading.name}"


def with_article(tag: str) -> str:
    name = {"X": "word of no known class", "PUNCT": "punctuation mark"}.get(tag, CLASS_NAMES[tag])
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def missing_notes(units: Units, missing: list[str]) -> list[Note]:
    if not missing:
        return []
    where = "corpus" if units.subcorpus.chosen is None else "subcorpus"
    notes = [Note("missing", f"Not found in the {where}: {', '.join(missing)}.")]
    if meant := respellings(units.index, missing):
        notes.append(Note("spelling", f"Did you mean {', '.join(meant.values())}?"))
    return notes


def respellings(index: Index, missing: Sequence[str]) -> dict[str, str]:
    """For each word that the corpus lacks, its lemma or form that is spelled most like it, if any is close."""
    from rapidfuzz import distance, process

    # Common words come first in both tables, and the first of equals wins. Two swapped letters count as one slip.
    words, spellings = index.word_table, index.spelling_table
    keys = [key for table in (words, spellings) for key in table.text("key")[:_COMMON_SPELLINGS].tolist()]
    meant, found = [*range(len(words))[:_COMMON_SPELLINGS], *spellings["word"][:_COMMON_SPELLINGS].tolist()], {}
    for word in missing[:_MOST_RESPELLED]:
        key = word_key(word)
        if spellings.with_keys([key]) or words.with_keys([key]):
            continue  # it is spelled rightly, and only a subcorpus lacks it
        close = process.extractOne(key, keys, scorer=distance.OSA.normalized_similarity, score_cutoff=_LEAST_LIKENESS)
        if close:
            found[word] = words.text("lemma")[meant[close[2]]].as_py()
    return found


def words_of(units: Units, readings: Iterable[Reading]) -> np.ndarray:
    """All words of these readings' lemmas, in order."""
    return units.words_of(np.array([reading.lemma for reading in readings], np.int64))


def only_nodes(index: Index, query: Query, lemmas: Collection[str]) -> Query:
    """The query for some of its nodes, which keep their classes whatever documents are then left out."""
    units, keys = Units(index, query), set(word_keys(lemmas))
    nodes = Nodes(units)
    readings = [reading for reading in nodes.readings if word_key(reading.name) in keys]
    if not nodes.are_typed:
        tags = {tag for pattern in nodes.tasks for tag in pattern.node_slot.tags}
        for lemma, found in readings_of(units, lemmas).items():
            readings += lemma_first(sorted(found, key=lambda reading: reading.tag not in tags), lemma)[:1]
    return replace(query, nodes=list(map(pinned, readings)))


def all_nodes(index: Index, query: Query) -> tuple[Query, set[str]]:
    """The query for every node of the class that most of its nodes have, and its nodes of other classes."""
    nodes = Nodes(Units(index, query))
    tags = [reading.tag for reading in nodes.readings if reading.tag in NODE_CLASSES.values()]
    if not tags or not all(pattern.needs_tags for pattern in nodes.patterns):
        return replace(query, nodes=()), set()
    usual = mode(tags)
    others = {reading.name for reading in nodes.readings if reading.tag != usual}
    return replace(query, nodes=(), node_class=CLASS_NAMES[usual]), others
