"""Matching entries, printed or given as pairs, to a study's lemmas and patterns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from collolab.core.base.work import Progress, silent
from collolab.core.corpus.index.store import Index
from collolab.core.linguistics.guessing import language_of
from collolab.core.linguistics.keys import pair_keys, word_key, word_keys
from collolab.core.linguistics.morphology.cells import ANY
from collolab.core.linguistics.patterns import Kind, Pattern, Search, pattern_named, used_for
from collolab.core.matching.dictionary import as_entries
from collolab.core.matching.lemmas import EntryLemmatiser, EntryPair, EntryWord, collocate_classes
from collolab.core.matching.marked import LINKED_BY
from collolab.core.matching.printed import Words, wordings

STATUSES = {
    "matched": "Among the candidates",
    "absent": "Absent from the corpus, or too rare",
    "unclear": "Pattern unknown",
    "misfit": "Fits none of the patterns",
    "other": "About other words",
    "unread": "Could not be read",
}
NOTHING_MATCHES = (
    "No entry of the dictionary is among the candidates, so it cannot judge the measures. "
    "Are these the right columns, and is it in the candidates' language?"
)
_NO_CANDIDATES = pd.DataFrame(columns=["node", "pattern", "collocate", "phrase"], dtype="str")
_MAX_READINGS = 64


class Match(NamedTuple):
    node: str
    collocate: str
    pattern: str
    status: str


def match_phrases(
    entries: pd.DataFrame,
    candidates: pd.DataFrame = _NO_CANDIDATES,
    nodes: Sequence[str] | None = None,
    index: Index | None = None,
    lang: str | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """The pairs of lemmas that phrases stand for: columns entry, line, phrase, node, collocate, pattern and status.

    `entry` is the phrase's position. It has a row for each pair and pattern that it stands for, or else one row
    whose status says why there is none. A `matched` pair is spelled as its candidate is. Without candidates or
    nodes any noun can be a node, and every pair is `absent` or `unclear`.
    """
    table = as_entries(entries)
    stated_lang = lang or (index.lang if index else "")
    nodes = candidates["node"].unique().tolist() if nodes is None else nodes
    matcher = _Matcher(candidates, nodes, index, stated_lang or language_of(table["phrase"]))
    matcher.is_lang_guessed = not (lang or index)
    table["pattern"] = table["pattern"].str.lower().replace({name.lower(): name for name in matcher.patterns})
    exact = matcher.exact(table)
    rest = table.drop(exact["entry"])
    rows = []
    for done, (at, _, *entry) in enumerate(rest.itertuples()):
        if done % 1000 == 0:
            progress(done / len(rest), "Matching entries")
        rows += [(at, *match) for match in matcher.match(*entry)]
    found = pd.concat([exact, pd.DataFrame(rows, columns=exact.columns).astype(exact.dtypes)])
    return table[["line", "phrase"]].reset_index(names="entry").merge(found)


def listed_in(phrases: pd.DataFrame, entries: pd.DataFrame, lang: str | None = None) -> pd.Series:
    """Whether each row of `phrases` is among `entries` by its lemmas. It needs no corpus, and phrases of any length."""
    asked, listed = as_entries(phrases), as_entries(entries)
    words = " ".join(asked["phrase"]).split()
    lemmatiser = EntryLemmatiser(asked[asked["node"] != ""], words, None, lang or language_of(listed["phrase"]))

    is_ordered = lemmatiser.language.noun_chains  # a boat house is no house boat

    def spellings(entry: Any, may_match: Callable[[Words], bool] = bool) -> Iterator[Words]:
        """Its possible lemmas, in a fixed order where theirs says nothing."""
        printed = wordings(entry.phrase, lemmatiser.lang)
        if entry.node:
            printed += wordings(f"{entry.collocate} {entry.node}", lemmatiser.lang)
        for words in filter(may_match, printed):
            choices = (dict.fromkeys([word, *dict(lemmatiser.readings(word))]) for word in words)
            for lemmas in islice(product(*choices), _MAX_READINGS):
                yield lemmas if is_ordered else tuple(sorted(lemmas))
                if is_ordered and "," in entry.phrase:
                    yield lemmas[::-1]

    wanted = [set(spellings(entry)) for entry in asked.itertuples()]
    # Looking words up is slow, and most entries are ruled out by their length or their first letters.
    starts = {(len(lemmas), lemma[:1]) for lemmas in set().union(*wanted) for lemma in lemmas}

    def may_match(words: Words) -> bool:
        return any((len(words), word[0]) in starts for word in words)

    known = {lemmas for entry in listed.itertuples() for lemmas in spellings(entry, may_match)}
    return pd.Series([bool(known & spelt) for spelt in wanted], phrases.index, "bool")


class _Matcher(EntryLemmatiser):
    # Where the language is only our guess, its word classes cannot overrule a table of pairs.
    is_lang_guessed = False

    def __init__(self, candidates: pd.DataFrame, nodes: Sequence[str], index: Index | None, lang: str) -> None:
        super().__init__(candidates, nodes, index, lang)
        self.patterns = sorted(candidates["pattern"].unique()) or [""]
        if candidates is _NO_CANDIDATES:
            self.patterns = used_for("text", tagged=True)
        # By a pattern's name and a node's key, the pattern in each role that the node has there. "" is any node.
        self.meanings = defaultdict(list)
        for (name, role), rows in self.lists:
            pattern = pattern_named(name, lang, role)
            for node in {"", *word_keys(rows["node"].unique())}:
                self.meanings[name, node].append(pattern)
        used = [meaning for name in self.patterns for meaning in self._meanings(name)]
        self.tags = {tag for meaning in used for tag in collocate_classes(meaning)}
        self.has_obliques = any(meaning.kind is Kind.OBLIQUE for meaning in used)
        # A node without candidates is still as it was typed, which may be a form: "ears" has the entries of "ear".
        node_tags = {tag for meaning in used for tag in meaning.node_slot.tags} or {"NOUN"}
        for key in sorted(self.nodes.keys() - {node for _, node in self.meanings}):
            lemma = next((lemma for lemma, tag in self.readings(key) if tag in node_tags), key)
            self.nodes.setdefault(lemma, self.nodes[key])
        sizes = candidates["collocate"].str.count(" ").add(1).groupby(candidates["pattern"]).unique()
        self.sizes = {name: {*sizes.get(name, []), *self._meanings(name)[0].sizes} for name in self.patterns}

    def exact(self, entries: pd.DataFrame) -> pd.DataFrame:
        """The entries that name a candidate outright, found for all at once as large references consist of them."""
        keyed = pd.DataFrame({"entry": entries.index, "key": pair_keys(entries), "stated": entries["pattern"]})
        both = keyed.merge(self.candidates.assign(key=pair_keys(self.candidates), status="matched"))
        # Where patterns overlap, an entry without one may also be absent from another, which `match` finds out.
        apart = len(self.patterns) in (1, len(self.tags))
        agrees = (both.stated == both.pattern) | (apart & ((both.stated == "") | (both.pattern == "")))
        return both.loc[agrees, ["entry", *Match._fields]]

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.candidates[["node", "collocate", "pattern"]].assign(status="matched").to_numpy()

    @cached_property
    def _by_pair(self) -> dict[str, int]:
        keys = pair_keys(self.candidates) + "\t" + self.candidates["pattern"].astype("str")
        return dict(zip(keys.tolist(), count()))

    @cached_property
    def _by_phrase(self) -> dict[str, list[int]]:
        """A questionnaire that was made elsewhere calls the candidates by their phrases."""
        rows = defaultdict(list)
        for at, key in enumerate(word_keys(self.candidates["phrase"])):
            rows[key].append(at)
        return rows

    def match(self, phrase: str, node: str, collocate: str, pattern: str) -> list[Match]:
        patterns, link = self.patterns, ""
        if pattern.startswith(LINKED_BY):
            pattern, link = "", pattern.removeprefix(LINKED_BY)
        if pattern and patterns != [""]:
            patterns = [name for name in patterns if name == pattern]
        if node:
            pairs = self._pairs(word_key(node), word_key(collocate).split())
            # Counts without a pattern have one list for each node, and all of its pairs belong there.
            found = self._place(pairs, patterns, bool(pattern) or patterns == [""], self.is_lang_guessed)
            return found or [Match(node, collocate, pattern, "misfit" if pairs else "other")]
        variants = wordings(phrase, self.lang)
        found = [
            match
            for words in variants
            for pairs in self._both_ways(words, inverted="," in phrase)
            for match in self._place(pairs, patterns, bool(pattern))
            if match.status != "absent" or self._may_be(match.pattern, variants[0], link)
        ]
        # Candidates that are worded just so come first. Other readings add to them only if one is a candidate too.
        shown = [Match(*self._rows[at]) for at in self._by_phrase[word_key(phrase)] if phrase]
        if shown := [match for match in shown if match.pattern in patterns and word_key(match.node) in self.nodes]:
            settled = {match.pattern for match in shown}
            if any(match.status == "matched" for match in found):
                shown += [match for match in found if match.status == "matched" or match.pattern not in settled]
            found = shown
        if found:
            placed = [match for match in found if match.status != "unclear"]
            return list(dict.fromkeys(placed or found))
        if not variants:
            return [Match("", "", "", "unread")]
        has_node = any(self._heads(word) for words in variants for word in words)
        return [Match("", "", "", "misfit" if has_node else "other")]

    def _may_be(self, name: str, words: Words, link: str) -> bool:
        """Whether a list can be blamed for lacking these words, which may be read in several ways."""
        pattern = self._meanings(name)[0]
        if link and pattern.search is Search.RELATION:
            return link in (name, *pattern.synonyms)
        if collocate_classes(pattern) == ("VERB",) and self.language.noun_chains and not link:
            return self.readings(words[0])[0].tag != "NOUN"  # water level
        # Two nouns are no adjective and noun unless they agree, as `право голоса` does not.
        first, last = (self.language.grammar.readings(words[at], "", "") for at in (0, -1))
        agreeing = (first.adjective & last.noun) | (first.noun & last.adjective)
        are_nouns = first.noun & ANY and last.noun & ANY and not agreeing & ANY
        return not (are_nouns and collocate_classes(pattern) == ("ADJ",))

    def _heads(self, word: str) -> list[EntryWord]:
        readings = self.readings(word)
        if not self.nodes:
            return [reading for reading in readings if reading.tag in ("NOUN", None)]
        found = [reading for reading in readings if reading.lemma in self.nodes]
        return [EntryWord(word, None)] if word in self.nodes and not found else found

    def _both_ways(self, words: Words, inverted: bool) -> Iterator[list[EntryPair]]:
        if not any(len(words) - 1 in sizes for sizes in self.sizes.values()):
            return
        yield self._pairs(words[-1], words[:-1], None if inverted else True)
        # In English "air force" is not "force air" turned round, though "beard, thick" is "thick beard".
        pairs = self._pairs(words[0], words[1:], None if inverted else False)
        is_chain = self.language.noun_chains and not inverted and any(pair.tags == ["NOUN"] for pair in pairs)
        yield [pair for pair in pairs if not (is_chain and pair.tags == ["VERB"])]
        if len(words) == 3 and self.has_obliques and "after" in self.language.verb:
            yield self._pairs(words[1], (words[2], words[0]))  # in Frage stellen

    def _pairs(self, node: str, others: Sequence[str], node_last: bool | None = None) -> list[EntryPair]:
        return [
            EntryPair(head, readings, node_last)
            for head in self._heads(node)
            for readings in islice(product(*map(self.readings, others)), _MAX_READINGS)
        ]

    def _place(self, pairs: list[EntryPair], patterns: list[str], stated: bool, lenient: bool = False) -> list[Match]:
        """An entry's row in each list that it belongs to. It counts as absent only from lists of its own class."""
        found, tags = {}, set[str]()
        for pair, name in product(pairs, patterns):
            at = self._by_pair.get(f"{pair.node.lemma}\t{pair.collocate}\t{name}")
            if at is not None and name not in found and (stated or self._fits(pair, name)):
                found[name] = Match(*self._rows[at])
                tags |= self._classes(pair, name)
        if lenient and {"ADJ", "VERB", *self.tags}.isdisjoint(tag for pair in pairs for tag in pair.tags):
            pairs = [pair._replace(others=tuple(EntryWord(lemma, None) for lemma, _ in pair.others)) for pair in pairs]
        fitting = [(pair, name) for pair, name in product(pairs, patterns) if self._fits(pair, name)]
        if stated:
            fitting += product(pairs, patterns)
        elif not tags:
            # The class of the first reading that has one, or else the study's, if it has only one.
            known = (self._classes(pair, name).intersection(pair.tags) for pair, name in fitting)
            tags = next(filter(None, known), self.tags if len(self.tags) == 1 else tags)
        for pair, name in fitting:
            classes = self._classes(pair, name)
            if stated or not classes or classes & tags:
                found.setdefault(name, self._unmatched(pair, name, "absent"))
        return list(found.values()) or [self._unmatched(pair, "", "unclear") for pair, _ in fitting[:1]]

    def _unmatched(self, pair: EntryPair, pattern: str, status: str) -> Match:
        return Match(self.nodes.get(pair.node.lemma, pair.node.lemma), pair.collocate, pattern, status)

    def _meanings(self, name: str, node: str = "") -> list[Pattern]:
        """The pattern with the node in each role that it has there, or else that any node has."""
        return self.meanings.get((name, node)) or self.meanings.get((name, "")) or [pattern_named(name, self.lang)]

    def _classes(self, pair: EntryPair, name: str) -> set[str]:
        return {tag for meaning in self._meanings(name, pair.node.lemma) for tag in collocate_classes(meaning)}

    def _fits(self, pair: EntryPair, name: str) -> bool:
        if len(pair.others) not in self.sizes[name]:
            return False
        return any(pair.fits(meaning, self.language) for meaning in self._meanings(name, pair.node.lemma))
