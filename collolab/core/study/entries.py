"""Collocations as the entries of a dictionary: a row for each, with its examples and what is known of it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from collolab.core.association.sketch import best_patterns, word_sketch
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, reported
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.nodes import CLASS_NAMES, lemma_first, readings_of
from collolab.core.corpus.search.query import NODE_ROLE, WORDS, Query
from collolab.core.corpus.search.units import Units
from collolab.core.corpus.wording.concordance import concordance
from collolab.core.linguistics.keys import key_column, word_key
from collolab.core.linguistics.patterns import PATTERNS, pattern_named, roles_of
from collolab.core.metrics.disagreement import groups
from collolab.core.metrics.references import rows_in

# In an example, this stands before and after each word of the collocation.
MARK = "\x1f"
STRONGEST = 10
_SEARCHED, _SAME_START = 10, 20
_VERDICTS = {"collocation": "accepted", "not": "rejected", "undecided": "undecided"}
_FACTS = ["f", "members", "verdict", "score", "listed", "example_1", "source_1", "example_2", "source_2"]


def of_study(opinions: pd.DataFrame, node: str, judged: pd.DataFrame) -> pd.DataFrame:
    """All that a study knows of a node or, without one, what speakers accept and the dictionary lacks."""
    if node:
        rows = opinions[key_column(opinions["node"]) == word_key(node)]
        if rows.empty:
            raise InputError(f"The study has no collocations of '{node}'. Give it as the table of candidates does.")
    else:
        found = {group.name: group.rows for group in groups(opinions)}
        if "lacking" not in found:
            raise InputError("Finding lost collocations takes a gold standard and a dictionary.")
        rows = found["lacking"]
    order = [name for name in ("score", "listed", "f") if name in rows]
    rows = rows.sort_values(order, ascending=False, kind="stable").drop_duplicates(["node", "phrase"])
    return _as_judged(rows, judged).sort_values(["node", "pattern"], kind="stable")


def of_word(index: Index, query: Query, measure: str, judged: pd.DataFrame) -> pd.DataFrame:
    """The candidates of the query's one node. What members accept is `chosen` or, until they do, the strongest."""
    patterns = [name for name in best_patterns(index) if PATTERNS[name].is_phrase]
    sketch = word_sketch(index, replace(query, patterns=patterns), [measure])
    accepted = judged[judged["verdict"].eq("accepted") & key_column(judged["node"]).eq(word_key(sketch.reading.name))]
    rows = pd.concat([*(one.rows for one in sketch.lists), accepted], ignore_index=True).filter([*WORDS, NODE_ROLE])
    rows = _as_judged(rows.drop_duplicates(["pattern", "collocate"]), judged)
    if len(accepted):
        return rows.assign(chosen=rows["members"] == "accepted")
    return rows.assign(chosen=rows.groupby(["pattern", roles_of(rows)]).cumcount() < STRONGEST)


def _as_judged(rows: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
    """With the members' wordings and picked examples, and without what they reject."""
    said = judged.reset_index(drop=True).reindex(rows_in(judged, rows)).set_axis(rows.index)
    rows = rows.assign(phrase=said["phrase"].fillna(rows["phrase"]), members=said["verdict"], picked=said["example"])
    return rows[said["verdict"].ne("rejected")]


def with_ratings(rows: pd.DataFrame, opinions: pd.DataFrame) -> pd.DataFrame:
    """With the speakers' opinions of the same pairs, in the same pattern or in none."""
    places = rows_in(opinions, rows)
    places[places < 0] = rows_in(opinions, rows.assign(pattern=""))[places < 0]
    said = opinions.reset_index(drop=True).filter(["score", "verdict", "accepted"]).reindex(places)
    return rows.join(said.set_axis(rows.index))


def completed(rows: pd.DataFrame, lang: str, index: Index | None, query: Query, progress: Progress) -> pd.DataFrame:
    """The entries' table: each row with its node's class, its verdict in plain words, and its examples."""
    table = rows.reindex(columns=[*WORDS, NODE_ROLE, "accepted", "picked", *_FACTS])
    table[NODE_ROLE] = roles_of(table)
    # A file of scores alone has no verdicts.
    by_score = table["accepted"].map({True: "accepted", False: "rejected"}).where(table["score"].notna())
    table["verdict"] = table["verdict"].map(_VERDICTS).fillna(by_score)
    records, units = table.to_dict("records"), index and Units(index, query)
    for row in reported(records, len(records), progress, "Finding examples"):
        pattern = pattern_named(row["pattern"], lang, row[NODE_ROLE])
        row["label"], tags = pattern.label, pattern.node_slot.tags
        if units and row["node"]:
            readings = lemma_first(readings_of(units, [row["node"]])[row["node"]], row["node"])
            fitting = [reading.tag for reading in readings if reading.tag != "X" and pattern.around(reading.tag)]
            tags = (*(tag for tag in fitting if tag in tags), *fitting, *tags)
            _add_examples(row, units.index, query)
        row["part_of_speech"] = CLASS_NAMES[tags[0]] if tags else ""
    columns = ["node", "part_of_speech", "pattern", "label", "collocate", "phrase", *_FACTS]
    return pd.DataFrame(records, columns=columns).astype({"f": "Int64", "listed": "boolean"})


def _add_examples(row: dict[Any, Any], index: Index, query: Query) -> None:
    """Whole sentences with their documents, the one that a member picked first. A row without a count gets it too."""
    examples, picked = {}, row["picked"]
    if isinstance(picked, str) and picked:
        examples[picked[:_SAME_START]] = picked, ""
    # A dictionary or an uploaded table can name a pattern that the corpus does not have.
    with suppress(InputError):
        pair = row["node"], row["collocate"], row["pattern"] or None
        found = concordance(index, *pair, _SEARCHED, query=query, role=row[NODE_ROLE], as_examples=True)
        if pd.isna(row["f"]):
            row["f"] = found.total or None
        for line in found.lines:
            # A corpus may hold one sentence twice, or two drafts of it.
            start = line.text[:_SAME_START]
            if line.text == picked or (line.is_whole and start not in examples):
                match = "".join(MARK + part.text + MARK if part.marked else part.text for part in line.segments)
                examples[start] = line.left + match + line.right, line.document
    # The table has columns for the first two.
    for number, example in enumerate(examples.values(), 1):
        row[f"example_{number}"], row[f"source_{number}"] = example
