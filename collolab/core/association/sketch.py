"""One word's collocates in every pattern that suits its class, and those that tell two words apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from collolab.core.association.candidates import find_candidates
from collolab.core.association.contingency import Counts
from collolab.core.association.measures import log_likelihood, log_ratio
from collolab.core.association.scoring import leading_measure, measure_names, ranked
from collolab.core.base.errors import InputError, Note
from collolab.core.corpus.counting.counts import Counting, count_pairs
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import available
from collolab.core.corpus.search.nodes import is_usual, pinned, readings_of
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.units import Level, Reading
from collolab.core.linguistics.keys import key_column
from collolab.core.linguistics.patterns import PATTERNS, WINDOW, Pattern, parse_pattern, roles_of
from collolab.core.linguistics.tagsets import CODE

# G² at p = 0.01.
CLEAR = 6.63
# The windows of a word with more tokens would keep its other lists waiting.
VERY_COMMON = 150_000


class Collocates(NamedTuple):
    pattern: Pattern  # turned to the word
    tag: str  # the word's class in it, or blank in a pattern of any words
    rows: pd.DataFrame

    @property
    def title(self) -> str:
        """Where the word can be either of two nouns, it says which."""
        if len(parse_pattern(self.pattern.name).around(self.tag)) > 1:
            return f"{self.pattern.label}, as the {self.pattern.node_role}"
        return self.pattern.label


@dataclass
class Sketch:
    reading: Reading
    lists: list[Collocates]  # by class, the commonest first, and then by pattern; some have no rows
    notes: list[Note]
    other: Reading | None  # another lemma that the typed word can be
    lacks_window: bool

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([one.rows for one in self.lists], ignore_index=True)


class Contrast(NamedTuple):
    table: pd.DataFrame  # of `compare`
    lemmas: list[str]
    pattern: Pattern
    notes: list[Note]


def word_patterns(index: Index) -> list[str]:
    """The patterns in which a word can be looked up."""
    if not index.summary["tagged"]:
        return available(index)
    return [name for name in available(index) if PATTERNS[name].needs_tags] + [WINDOW.name]


def best_patterns(index: Index) -> list[str]:
    """The same without those that only stand in for a relation that the corpus has."""
    names = word_patterns(index)
    replaced = {stand_in for name in names for stand_in in PATTERNS[name].stand_ins}
    return [name for name in names if name not in replaced]


def proposed_patterns(index: Index) -> list[str]:
    """What a study starts with: a noun's adjectives and verbs, by the best means that the corpus has."""
    return [name for name in best_patterns(index) if "study" in PATTERNS[name].uses]


def commonest_nodes(index: Index, count: int) -> list[str]:
    """The commonest nouns or, without tags, the commonest words."""
    words = index.word_table
    nodes = np.flatnonzero(words["tag"] == CODE["NOUN" if index.summary["tagged"] else "X"])
    commonest = pd.Series(words["frequency"][nodes], nodes).nlargest(count).index.to_numpy()
    return words.text("lemma").take(commonest).to_pylist()


def _usual_readings(counting: Counting) -> list[Reading]:
    """The readings of a query's one node that are not rare, with the one that counting takes first."""
    counting.require_nodes()
    (best,), (readings,) = counting.nodes.readings, readings_of(counting.units, counting.query.nodes).values()
    return [best, *(reading for reading in readings if reading != best and is_usual(reading, best))]


def word_sketch(index: Index, query: Query, measures: Sequence[str], quick: bool = False) -> Sketch:
    """The lists of the query's one node, each in the order of the first measure.

    A word such as *play* gets the lists of each class in which it is usual. If it is to be `quick`, a very common word
    gets no window.
    """
    counting = Counting(index, query)
    readings, patterns = _usual_readings(counting), counting.patterns
    best, lists = readings[0], list[Collocates]()
    tokens = counting.units.frequencies(np.array([best.lemma]), Level.LEMMA)[0, 0]
    lacks_window = quick and len(patterns) > 1 and tokens > VERY_COMMON
    for reading in readings:
        if reading.lemma == best.lemma:
            lists += _lists(index, reading, [one for one in patterns if one.needs_tags], query, measures)
    of_any_words = [one for one in patterns if not one.needs_tags and (one.is_phrase or not lacks_window)]
    lists += _lists(index, best, of_any_words, query, measures)
    other = next((one for one in counting.nodes.others if one.lemma != best.lemma), None)
    notes = [note for note in counting.notes if other or note.kind != "reading"]
    return Sketch(best, lists, notes, other, lacks_window)


def _lists(
    index: Index, reading: Reading, patterns: list[Pattern], query: Query, measures: Sequence[str]
) -> Iterator[Collocates]:
    patterns = sorted(patterns, key=lambda pattern: not pattern.is_typical_of(reading.tag))
    turned = [one for pattern in patterns for one in pattern.around(reading.tag)]
    if not turned:
        return
    query = replace(query, patterns=[one.name for one in turned], nodes=[pinned(reading)])
    table = find_candidates(index, query, measures).table
    names = measure_names(table, measures)
    if leading_measure(names) != names[0]:
        table = ranked(table, names[:1])
    for one in turned:
        rows = table[table["pattern"].eq(one.name) & roles_of(table).isin([one.node_role, ""])]
        yield Collocates(one, reading.tag if one.needs_tags else "", rows)


def contrast(index: Index, first: Query, second: Query) -> Contrast:
    """Two queries of one node each, in the first of their patterns that both words occur in.

    The second word is of the first one's class if it can be.
    """
    one, other = Counting(index, first), Counting(index, second)
    a, readings = _usual_readings(one)[0], _usual_readings(other)
    b = next((reading for reading in readings if reading.tag == a.tag), readings[0])
    if pinned(a) == pinned(b) and first.subcorpus == second.subcorpus:
        raise InputError("Give a second word, or two different parts of the corpus.")
    notes = list(dict.fromkeys(one.notes + other.notes)) if b == readings[0] else one.notes
    for pattern in sorted(one.patterns, key=lambda pattern: not pattern.is_typical_of(a.tag)):
        with_a, with_b = (
            count_pairs(index, replace(query, patterns=[pattern.name], nodes=[pinned(reading)], min_freq=1)).table
            for query, reading in ((first, a), (second, b))
        )
        if len(with_a) and len(with_b):
            return Contrast(compare(with_a, with_b, first.min_freq), [a.name, b.name], pattern, notes)
    lacking = second if len(with_a) else first
    where = " in that part of the corpus" if lacking.subcorpus else ""
    raise InputError(f"'{lacking.nodes[0]}' does not occur in the pattern {pattern.name}{where}.")


def compare(a: pd.DataFrame, b: pd.DataFrame, min_freq: int = 3) -> pd.DataFrame:
    """Two lists of one node and pattern each, counted without a cut-off, with those most typical of `a` first.

    `rate_a` and `rate_b` are per 1,000 uses of the word (for a window, per 1,000 tokens in it). `log_ratio` and
    `log_likelihood` compare the two, and are positive where the collocate is commoner with `a`.
    """
    left, right = (side.set_index(key_column(side["collocate"])) for side in (a, b))
    table = pd.DataFrame({"f_a": left["f"], "f_b": right["f"]}).fillna(0).astype("int64").sort_index()
    table.insert(0, "collocate", left["collocate"].combine_first(right["collocate"]))
    table = table.query("f_a >= @min_freq or f_b >= @min_freq")
    size_a, size_b = Counts(a).cells.r1.min(), Counts(b).cells.r1.min()
    f_a, f_b = table["f_a"], table["f_b"]
    counts = Counts(pd.DataFrame({"f": f_a, "f_node": size_a, "f_collocate": f_a + f_b, "n": size_a + size_b}))
    with np.errstate(all="ignore"):
        table = table.assign(
            rate_a=1000 * f_a / size_a,
            rate_b=1000 * f_b / size_b,
            log_ratio=log_ratio(counts),
            log_likelihood=log_likelihood(counts),
        )
    return table.sort_values("log_likelihood", ascending=False, kind="stable", ignore_index=True)
