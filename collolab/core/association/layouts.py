"""Tables of counts as other tools export them, brought to our columns."""

import numpy as np
import pandas as pd

from collolab.core.association.options import QUESTIONS, Given
from collolab.core.base.errors import InputError, Note
from collolab.core.base.tables import find_header, numbers, parse_numbers, refuse_rows, with_header
from collolab.core.corpus.search.query import COUNTS
from collolab.core.linguistics.keys import pair_keys
from collolab.core.linguistics.patterns import WINDOW

REQUIRED = ("node", "collocate", *COUNTS)
_OF_NODE = ("node", "f_node", "n")


class MissingCounts(InputError):
    """The file lacks some of QUESTIONS. A page asks for `names`, and a command has an option for each."""

    names: list[str]


def adapt(cells: pd.DataFrame, given: Given, notes: list[Note]) -> pd.DataFrame:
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
