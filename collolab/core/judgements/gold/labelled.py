"""A table of counts with a column of labels, such as Krenn's, as its own gold standard."""

import pandas as pd

from collolab.core.association.scoring import DESCRIPTIVE
from collolab.core.base.errors import InputError
from collolab.core.base.tables import LABELS, column_name
from collolab.core.judgements.panel import PAIR

# UCS data sets mark their true positives here, and may have further columns for the kinds of them.
_TRUE_POSITIVES = "b.tp"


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
