"""Reading and checking a table of counts or candidates, in our layout or another tool's."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from collolab.core.association.measures import FUSION, MEASURES
from collolab.core.association.options import QUESTIONS, Given
from collolab.core.association.ranking import key_order
from collolab.core.association.scoring import DESCRIPTIVE, scores_last
from collolab.core.base.errors import InputError, Note
from collolab.core.base.files import Source
from collolab.core.base.tables import (
    column_name,
    find_header,
    numbers,
    open_table,
    parse_numbers,
    refuse_rows,
    with_header,
)
from collolab.core.corpus.search.query import COUNTS, DOCUMENTS, EXPECTED, NODE_ROLE, WORDS
from collolab.core.linguistics.keys import pair_keys
from collolab.core.linguistics.patterns import DEPENDENT, HEAD, WINDOW, pattern_named, roles_of

REQUIRED = ("node", "collocate", *COUNTS)
_OF_NODE = ("node", "f_node", "n")
_NO_VALUE = ["", "na", "nan", "n/a", "#n/a", "null", "none"]


class MissingCounts(InputError):
    """The file lacks some of QUESTIONS. A page asks for `names`, and a command has an option for each."""

    names: list[str]


def read_counts(source: Source | pd.DataFrame, measures: Iterable[str] = ()) -> pd.DataFrame:
    """Bare counts or candidates, checked. `pattern` is "" where unknown, and further columns are kept.

    Those may hold text, unless they are among `measures`.
    """
    if isinstance(source, pd.DataFrame):
        if lacking := [name for name in REQUIRED if name not in source]:
            raise InputError(f"The table lacks the columns {', '.join(lacking)}.")
        return _checked(source.copy(), measures)
    try:
        return import_counts(source, Given(), measures)[0]
    except MissingCounts as error:
        raise InputError(f"{error.cause} `collolab score` can complete it.", error.file) from error


def import_counts(source: Source, given: Given, measures: Iterable[str] = ()) -> tuple[pd.DataFrame, list[Note]]:
    """`read_counts` for a file that may lack some counts, with notes on how it was read."""
    with open_table(source) as file:
        notes = [file.note]
        return _checked(_adapted(file.cells, given, notes), measures), notes


def read_scores(source: Source | pd.DataFrame, measures: Iterable[str]) -> pd.DataFrame | None:
    """A table that lacks counts, and holds these measures itself. None for any other. Its `f` may be blank."""
    needed = {"node", "collocate", *_parts(measures)}
    if isinstance(source, pd.DataFrame):
        columns = {column_name(name) for name in source.columns}
        if columns.issuperset(COUNTS) or not columns.issuperset(needed):
            return None
        return _checked(source.copy(), measures, has_counts=False)
    with open_table(source) as file:
        if find_header(file.cells, REQUIRED) is not None or find_header(file.cells, needed) is None:
            return None
        return _checked(with_header(file.cells, needed), measures, has_counts=False)


def _parts(measures: Iterable[str]) -> set[str]:
    """A fusion names its measures after a colon: rrf:mi+mine."""
    return {column_name(part) for name in measures for part in name.removeprefix(FUSION).split("+")}


def _checked(table: pd.DataFrame, measures: Iterable[str], has_counts: bool = True) -> pd.DataFrame:
    _read_words(table)
    if has_counts:
        for name in COUNTS:
            table[name] = numbers(table, name, whole=True)
        _read_numbers(table, {*MEASURES, *DESCRIPTIVE, *_parts(measures)})
        _check_counts(table)
    else:
        _read_numbers(table, _parts(measures))
        frequencies = numbers(table, "f", whole=True, blank=True) if "f" in table else float("nan")
        table = table.drop(columns=list(COUNTS), errors="ignore").assign(f=frequencies)
    words = pd.DataFrame({name: key_order(table[name]) for name in ("node", "pattern", "collocate")})
    refuse_rows(table, words.duplicated(), "'{node}' with '{collocate}' is listed twice. Keep one row per pair.")
    return scores_last(table).reset_index(drop=True)


def _read_words(table: pd.DataFrame) -> None:
    for name in WORDS:
        table[name] = table.get(name, pd.Series("", table.index)).astype("str").fillna("")
    if NODE_ROLE in table:
        table[NODE_ROLE] = roles_of(table).str.lower()
        cause = "node_role is '{node_role}', and must be head, dependent or empty."
        refuse_rows(table, ~table[NODE_ROLE].isin([HEAD, DEPENDENT, ""]), cause)
    for name in ("node", "collocate"):
        refuse_rows(table, table[name].eq(""), f"the {name} is empty.")
    # Built-in patterns are in lower case, and a sequence of tags keeps its capitals.
    table["pattern"] = table["pattern"].where(table["pattern"].str.contains(" "), table["pattern"].str.lower())
    if (unworded := table["phrase"].eq("")).any():
        table["phrase"] = table["phrase"].mask(unworded, _lemmas_in_order(table))


def _lemmas_in_order(table: pd.DataFrame) -> pd.Series:
    """Stands in for a phrase: thick beard, with a verb as the node make decision, and in a window girls + boys."""
    kinds = pd.MultiIndex.from_arrays([table["pattern"], roles_of(table)])
    node_first = kinds.isin([kind for kind in kinds.unique() if pattern_named(kind[0], role=kind[1]).node == 0])
    node, collocate = table["node"], table["collocate"]
    phrases = (collocate + " " + node).mask(node_first, node + " " + collocate)
    return phrases.mask(table["pattern"] == WINDOW.name, collocate + " + " + node)


def _read_numbers(table: pd.DataFrame, required: set[str]) -> None:
    """A column of numbers becomes numeric. One with text stays text, unless numbers are `required` of it."""
    for name in table.columns.difference([*WORDS, *COUNTS, NODE_ROLE], sort=False):
        if pd.api.types.is_numeric_dtype(table[name]):
            continue
        cells = table[name].astype("str")
        cells = cells.mask(cells.str.lower().isin(_NO_VALUE))
        whole = name in (*DOCUMENTS, "freq")
        values = parse_numbers(cells, whole)
        if values.isna().equals(cells.isna()):
            integers = values.notna().all() and (values % 1 == 0).all() and values.abs().max() < 2**53
            table[name] = values.astype("int64") if integers and (whole or cells.str.isdigit().all()) else values
        elif name in required:
            numbers(table.assign(**{name: cells}), name, whole, blank=True)


def _check_counts(table: pd.DataFrame) -> None:
    f, words = table["f"], ["f_node", "f_collocate"]
    refuse_rows(table, f < 0, "f is {f}, and a count cannot be negative.")
    for name in table.filter([*words, *DOCUMENTS, EXPECTED]):
        refuse_rows(table, table[name] <= 0, f"{name} is {{{name}}}, and must be above 0.")
    for name in ("f", *words):
        refuse_rows(table, table[name] > table["n"], f"{name} is {{{name}}}, more than the corpus's size n, {{n}}.")
    repeating = [name for name in table["pattern"].unique() if pattern_named(name).repeats]
    # Counts that bring their own E may be of windows, whatever pattern they were given.
    may_repeat = table["pattern"].isin(repeating) | pd.notna(table.get(EXPECTED))
    for name in words:
        cause = f"f is {{f}}, more than {name}, {{{name}}}. A pair is never commoner than its words."
        refuse_rows(table, (f > table[name]) & ~may_repeat, cause)


def _adapted(cells: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
    """The cells under our column names. What was changed is added to `notes`."""
    for header, convert in _LAYOUTS.items():
        if find_header(cells, header.split()) is not None:
            table = convert(with_header(cells, header.split()), given, notes)
            return table.assign(pattern=given.pattern) if given.pattern else table
    if cells.iloc[0].str.startswith("#Total No. of Collocate").any():
        cause = "is a list from AntConc 3, which leaves out each collocate's own frequency. Export it from AntConc 4."
        raise InputError(cause)
    return with_header(cells, REQUIRED)


def _ask(given: Given, *names: str) -> dict:
    """What the researcher gave for these."""
    if lacking := [name for name in names if not getattr(given, name)]:
        error = MissingCounts(f"does not give {'; '.join(QUESTIONS[name] for name in lacking)}.")
        error.names = lacking
        raise error
    return {name: getattr(given, name) for name in names}


def _completed(table: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
    if "f_node" not in table and "node" in table and table["node"].nunique() > 1:
        raise InputError("lists several nodes, so it needs a column f_node.")
    return table.assign(**_ask(given, *(name for name in _OF_NODE if name not in table)))


def _ucs(table: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
    node, collocate = "12" if given.node_first else "21"
    notes.append(Note("layout", f"Read as a UCS data set, with l{node} as the node."))
    names = {f"l{node}": "node", f"l{collocate}": "collocate", f"f{node}": "f_node", f"f{collocate}": "f_collocate"}
    return _completed(_renamed(table.assign(phrase=table["l1"] + " " + table["l2"]), names), given, notes)


def _sketch_engine(theirs: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
    notes.append(Note("layout", "Read as a Sketch Engine list. As there, E leaves out the size of the window."))
    names = {"freq": "f", "cooccurrence_count": "f", "coll._freq.": "f_collocate", "candidate_count": "f_collocate"}
    if "collocate" not in theirs:  # the first column is named after what was counted: word, lemma and so on
        names.setdefault(theirs.columns[0], "collocate")
    table = _collocates(_renamed(theirs, names), "f_collocate", given)
    if "mi" in theirs and len(table):
        with np.errstate(all="ignore"):
            mi = np.log2(table["f"] / table["f_collocate"] * table["n"] / table["f_node"])
        if (gap := (mi - parse_numbers(theirs["mi"])).abs().median()) > 0.01:
            text = f"MI differs from the file's own by {gap:.2f}. Check the word's frequency and the corpus size."
            notes.append(Note("mismatch", text))
    return _merge_spellings(table, notes)


def _antconc(theirs: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
    notes.append(Note("layout", "Read as an AntConc list."))
    window = _ask(given, *_OF_NODE, "window")["window"]
    theirs = _renamed(theirs, {"freqlr": "f", "freq(scaled)": "scaled", "freq_(scaled)": "scaled"})
    if "scaled" not in theirs:
        raise InputError("lacks AntConc's column Freq(Scaled).")
    table = _collocates(theirs, "scaled", given)
    # AntConc multiplies a collocate's frequency by the size of the window.
    cause = f"Freq(Scaled) is {{scaled}}, which a window of {window} words cannot give. Check its size."
    refuse_rows(table, table["scaled"] % window != 0, cause)
    table["f_collocate"] = table.pop("scaled") // window
    table = _merge_spellings(table, notes)
    return table.assign(expected=table["f_node"] / table["n"] * window * table["f_collocate"])


def _renamed(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    table = table.rename(columns=names)
    if len(repeated := table.columns[table.columns.duplicated()]):
        raise InputError(f"has two columns that would both be read as {repeated[0]}.")
    return table


def _collocates(table: pd.DataFrame, frequency: str, given: Given) -> pd.DataFrame:
    """One node's window, without the other tool's scores, whose names would pass for our measures."""
    if "collocate" not in table:
        raise InputError("has no column of collocates.")
    counts = pd.DataFrame({name: numbers(table, name, whole=True) for name in ("f", frequency)})
    is_total = (2 * counts == counts.sum()).all(axis="columns") & (len(counts) > 2)
    refuse_rows(table, is_total, "'{collocate}' is the sum of the other rows. Remove that row.")
    return counts.assign(collocate=table["collocate"], pattern=WINDOW.name, **_ask(given, *_OF_NODE))


def _merge_spellings(table: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """These tools can list `girls` and `Girls` apart, which are one word here."""
    keys = pair_keys(table)
    table[["f", "f_collocate"]] = table.groupby(keys)[["f", "f_collocate"]].transform("sum")
    if repeated := keys.duplicated().sum():
        text = f"Rows that differ only in letter case or stress marks were added up: {repeated:,} fewer rows."
        notes.append(Note("merge", text))
    return table[~keys.duplicated()]


# Each is known by these names in its header.
_LAYOUTS = {
    "collocate f f_collocate": _completed,
    "l1 l2 f f1 f2": _ucs,
    "freq coll._freq.": _sketch_engine,
    "cooccurrence_count candidate_count": _sketch_engine,
    "collocate freqlr": _antconc,
}
