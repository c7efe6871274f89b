"""Counts for Plank and Šimko's modifiability: how readily a candidate takes its headword's usual adjectives.

A supplement is an adjective that often stands beside the headword, on the language's usual side: *rusty* for *nail*.
The modification is the candidate with it added: *hit the rusty nail*.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.association.measures import involved
from collolab.core.base.arrays import as_array, tally
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, reported, silent
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import ABSENT, LEFT, RIGHT, find_matches, neighbours
from collolab.core.corpus.search.query import NODE_ROLE, Query
from collolab.core.corpus.search.units import Level, Units
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import Pattern, Search, Slot, pattern_named, roles_of
from collolab.core.linguistics.tagsets import CODE

MOST_SUPPLEMENTS, LEAST_COUNT = 10, 3
# Headwords are taken a batch at a time, which bounds memory on any corpus.
_BATCH_TOKENS = 4_000_000
_NOUN = CODE["NOUN"]
_COLUMNS = ["headword", "supplement", "f_supplement", "f_modified", "log_ratio"]


def needs_supplements(measures: Iterable[str]) -> bool:
    return any("supplements" in one.needs for one in involved(measures))


def with_supplements(index: Index, query: Query, table: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
    """The candidates with the poster's NF as `supplements`, and its S as `mod_sum`, which is missing if NF is 0."""
    if not index.summary["tagged"]:
        raise InputError("Modifiability looks for adjectives before nouns, so it needs a corpus with parts of speech.")
    count, total = np.zeros(len(table), np.int64), np.zeros(len(table))
    for found in _modifications(Units(index, query), table, progress):
        np.add.at(count, found["row"], 1)
        np.add.at(total, found["row"], found["log_ratio"].to_numpy())
    return table.assign(supplements=count, mod_sum=np.where(count > 0, total, np.nan))


def supplements(index: Index, query: Query, node: str, pattern: str, collocate: str, role: str = "") -> pd.DataFrame:
    """One candidate's supplements, commonest first, with their counts before the headword and in the candidate."""
    units = Units(index, query)
    candidate = pd.DataFrame({"node": [node], "pattern": pattern, "collocate": collocate, NODE_ROLE: role})
    for found in _modifications(units, candidate, silent):
        for word in ("headword", "supplement"):
            found[word] = units.names(index.word_table["first_spelling"][found[word]], Level.LEMMA).to_pandas()
        return found[_COLUMNS].set_axis(_COLUMNS, axis="columns")
    return pd.DataFrame(columns=_COLUMNS)


def _modifications(units: Units, table: pd.DataFrame, progress: Progress) -> Iterator[pd.DataFrame]:
    """A row for each supplement of each candidate, whose place in the table is `row`. Words are numbers of lemmas."""
    groups = list(_groups(units, table))
    if not groups:
        return
    side = LEFT if language(units.index.lang).adjective[0] == "before" else RIGHT
    words = units.words_of(np.unique(np.concatenate([lemmas[head] for _, head, _, lemmas in groups])))
    batches = units.batches(words[units.index.word_table["tag"][words] == _NOUN], _BATCH_TOKENS)
    for nouns in reported(batches, len(batches), progress, "Counting modifications"):
        at = units.positions(nouns)
        with_adjective = at[neighbours(units.index.tags, at, side, ("ADJ",))]
        usual = _counted(units, [with_adjective, with_adjective + side], ["headword", "supplement"], "f_supplement")
        usual = usual[usual["f_supplement"] >= LEAST_COUNT]
        usual = usual.take(np.lexsort([pc.rank(units.keys(usual["supplement"].to_numpy())), -usual["f_supplement"]]))
        for pattern, head, gap, lemmas in groups:
            # With some to spare, since a candidate's own words are no supplements.
            found = usual.groupby("headword").head(MOST_SUPPLEMENTS + len(pattern.slots))
            found = lemmas.reset_index(names="row").merge(found, left_on=head, right_on="headword")
            is_other = found[lemmas.columns].ne(found["supplement"], axis="index").all(axis="columns")
            found = found[is_other].groupby("row").head(MOST_SUPPLEMENTS)
            matches = _matches(units, replace(pattern, node=head), gap, side, with_adjective if gap == head else at)
            found = found.merge(_counted(units, matches, [*lemmas, "supplement"], "f_modified"), "left")
            found["f_modified"] = found["f_modified"].fillna(0).astype("int64")
            yield found.assign(log_ratio=np.log2((found["f_modified"] + 0.5) / (found["f_supplement"] + 1)))


def _counted(units: Units, places: Iterable[np.ndarray], names: list, count: str) -> pd.DataFrame:
    """Each combination of lemmas that stands at these places, and how often."""
    lemmas, counts = tally([units.at(positions, Level.LEMMA) for positions in places])
    return pd.DataFrame(dict(zip([*names, count], [*lemmas, counts], strict=True)))


def _matches(units: Units, pattern: Pattern, gap: int, side: int, at: np.ndarray) -> np.ndarray:
    """The positions of the pattern's words, and then of the adjective beside the slot `gap`, in every modification."""
    if pattern.search is not Search.SEQUENCE:
        # These patterns reach across adjectives as they are.
        words = np.array(find_matches(units, pattern, at))
        return np.vstack([words, words[gap] + side])[:, words.min(axis=0) != ABSENT]
    # A sequence gets a slot for the adjective, in each of its orders.
    slots, adjective, found = [*pattern.slots, Slot(("ADJ",))], len(pattern.slots), []
    for order in pattern.sides:
        places = sorted(range(adjective), reverse=order == "after")
        places.insert(places.index(gap) + (side == RIGHT), adjective)
        in_order = tuple(slots[place] for place in places)
        modified = replace(pattern, slots=in_order, node=places.index(pattern.node), sides=("before",))
        found.append(np.array(find_matches(units, modified, at))[np.argsort(places)])
    return np.hstack(found)


def _groups(units: Units, table: pd.DataFrame) -> Iterator[tuple[Pattern, int, int, pd.DataFrame]]:
    """A pattern, its headword's slot, the slot that a supplement goes beside, and such candidates' lemmas by slot."""
    grammar = language(units.index.lang)
    words = table[["node", "pattern", "collocate"]].reset_index(drop=True)
    for (name, role), rows in words.groupby(["pattern", roles_of(table).to_numpy()]):
        pattern = pattern_named(str(name), grammar.code, str(role))
        size, names = len(pattern.slots), [rows["collocate"]]
        # A sequence with an optional word has no one place for the adjective.
        if not pattern.is_phrase or len(pattern.named) < size:
            continue
        if size > 2:
            # A word with a space in it would make the split ambiguous, so such a candidate gets no score.
            rows = rows[rows["collocate"].str.count(" ") == size - 2]
            parts = pc.split_pattern(as_array(rows["collocate"]), " ")
            names = [pc.list_element(parts, place).to_pandas() for place in range(size - 1)]
        names.insert(pattern.node, rows["node"])
        lemmas, tags = _lemmas_and_tags(units, pd.concat(names)).reshape(2, size, -1)
        for place, slot in enumerate(pattern.slots):
            if slot.tag:
                tags[place] = CODE[slot.tag]
        is_noun = tags == _NOUN
        heads = size - 1 - is_noun[::-1].argmax(axis=0)  # the last noun
        if pattern.node_slot.tag == "NOUN":
            heads[:] = pattern.node
        gaps = heads.copy()
        if pattern.search is Search.SEQUENCE and not grammar.head_first and grammar.adjective[0] == "before":
            # No adjective splits a compound: it is new security policy.
            for place in range(size - 1, 0, -1):
                gaps -= (gaps == place) & is_noun[place - 1]
        usable = is_noun.any(axis=0) & (lemmas != ABSENT).all(axis=0)
        for (head, gap), alike in pd.DataFrame(lemmas.T, rows.index)[usable].groupby([heads[usable], gaps[usable]]):
            yield pattern, head, gap, alike


def _lemmas_and_tags(units: Units, names: pd.Series) -> np.ndarray:
    """Two rows, for the commonest word that goes by each name once the merges are applied, or ABSENT."""
    table, (codes, distinct) = units.index.word_table, names.factorize()
    keys = word_keys(distinct)
    words = table.rows({*keys, *(word_key(source.strip()) for source in units.query.merges)})
    words = words[np.argsort(-units.subcorpus.words.tokens[words], kind="stable")]
    lemmas = units.lemmas_of(words)
    known = pd.DataFrame({"lemma": lemmas, "tag": table["tag"][words].astype(np.int8)}, units.keys(lemmas))
    return known[~known.index.duplicated()].reindex(keys, fill_value=ABSENT).to_numpy()[codes].T
