"""Reading a gold standard's items from a file: a table of scores, or one of counts with labels, such as Krenn's."""

import pandas as pd

from collolab.core.association.scoring import DESCRIPTIVE
from collolab.core.base.errors import InputError
from collolab.core.base.files import Source
from collolab.core.base.tables import BLANKS, LABELS, column_name, numbers, open_table, refuse_rows, with_header
from collolab.core.judgements.importing.headings import is_summary
from collolab.core.judgements.panel import PAIR, item_codes

NUMBERS = ["ratings", "mean", "sd", "score", "low", "high", "midpoint", "unknown"]
# UCS data sets mark their true positives here, and may have further columns for the kinds of them.
_TRUE_POSITIVES = "b.tp"


def read_gold(source: Source) -> pd.DataFrame:
    """A gold standard from a file with `score`, and with `node` and `collocate` or else the phrase as `item`.

    The result always has item, node, pattern and collocate, empty where unknown. An unrated item has no score.
    """
    with open_table(source) as file:
        return _checked(_typed(file.cells))


def _typed(cells: pd.DataFrame) -> pd.DataFrame:
    table = with_header(cells, ["node", "collocate", "score"], ["item", "score"])
    if table.empty:
        raise InputError("has a header and no items.")
    table = table.assign(**{name: "" for name in ("item", *PAIR) if name not in table})
    table["pattern"] = table["pattern"].str.lower()
    for name in table.columns.intersection(NUMBERS):
        table[name] = numbers(table, name, whole=name in ("ratings", "unknown"), blank=True)
        refuse_rows(table, table[name].abs() == float("inf"), f"{name} is infinite.")
    if "simulated" in table:
        table["simulated"] = table["simulated"].str.lower().map(LABELS).eq(1)
    return table


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    paired = table["node"].ne("") & table["collocate"].ne("")
    refuse_rows(table, ~paired & table["item"].eq(""), "needs a node and a collocate, or an item.")
    last = table.iloc[-1]
    is_total_or_remark = is_summary(last["item"]) or pd.isna(last["score"])
    if is_total_or_remark and not paired.iloc[-1]:
        table, paired = table.iloc[:-1], paired.iloc[:-1]
    table["item"] = table["item"].mask(table["item"].eq(""), table["collocate"] + " " + table["node"])
    # One pair may have been rated in two wordings, which are two items.
    again = pd.Series(item_codes(table), table.index).duplicated() & paired
    refuse_rows(table, again, "'{collocate}' with '{node}' is listed twice.")
    if "verdict" in table:
        table["verdict"] = table["verdict"].str.lower().replace(list(BLANKS), "")
        unknown = ~table["verdict"].isin(["collocation", "undecided", "not", ""])
        refuse_rows(table, unknown, "verdict is '{verdict}', not one of collocation, undecided, not.")
    return table.reset_index(drop=True)


def yes_no_columns(counts: pd.DataFrame) -> list[str]:
    distinct = {name: counts[name].dropna().drop_duplicates() for name in counts.columns if name not in DESCRIPTIVE}
    return [name for name, values in distinct.items() if len(values) < 9 and set(_as_numbers(values)) == {0, 1}]


def labelled_pairs(counts: pd.DataFrame, column: str = "") -> pd.DataFrame:
    """Each labelled pair with its `item`, and its label as 0 or 1 in `rating`."""
    columns = yes_no_columns(counts)
    wanted = column_name(column) or _TRUE_POSITIVES
    chosen = [name for name in columns if column_name(name) == wanted or (len(columns) == 1 and not column)]
    if not chosen:
        cause = f"Say which column of yes and no, or of 1 and 0, holds the labels: {', '.join(columns) or 'none does'}."
        raise InputError(cause, setting="gold_column")
    pairs = counts[PAIR].assign(item=counts["phrase"], rating=_as_numbers(counts[chosen[0]]))
    return pairs.dropna(subset="rating")


def _as_numbers(labels: pd.Series) -> pd.Series:
    return labels.astype("str").str.casefold().map(LABELS)
