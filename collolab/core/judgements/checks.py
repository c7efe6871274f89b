"""What a table of ratings must satisfy, wherever it came from."""

from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.base.tables import numbers, refuse_rows
from collolab.core.judgements.scale import Scale

ROLES = ["candidate", "distractor", "anchor", "attention"]


def checked(ratings: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """The table with raters and items as text, ratings as numbers on the scale, and a role in every row."""
    if missing := [name for name in ("rater", "item", "rating") if name not in ratings]:
        raise InputError(f"The ratings lack the column {missing[0]}. They need rater, item and rating.")
    table = ratings.assign(**{name: ratings[name].astype("str").fillna("") for name in ("rater", "item")})
    refuse_rows(table, table["rater"].eq(""), "names no rater.")
    refuse_rows(table, table["item"].eq(""), "names no item.")
    table["rating"] = numbers(table, "rating", blank=True)
    off = table["rating"].notna() & ~table["rating"].between(*scale)
    refuse_rows(table, off, f"{{rater}} gave '{{item}}' {{rating:g}}, which is off the scale {scale}.")
    table["role"] = table["role"].astype("str").fillna("").replace("", "candidate") if "role" in table else "candidate"
    refuse_rows(table, ~table["role"].isin(ROLES), f"the role is '{{role}}', not one of {', '.join(ROLES)}.")
    if "simulated" in table and (flags := table["simulated"].eq(True)).any():
        refuse_rows(table, ~flags, "a person's ratings cannot share a gold standard with simulated ones.")
    return table


def repeats(table: pd.DataFrame, rater: np.ndarray, item: np.ndarray) -> pd.Series:
    """A number per answer, which is shared by one rater's answers to one item. Blanks and checks share none."""
    single = (table["rating"].isna() | table["role"].eq("attention")).to_numpy()
    return pd.Series(np.where(single, -1 - np.arange(len(table)), rater.astype(np.int64) * len(table) + item))


def refuse_repeats(table: pd.DataFrame, answers: pd.Series, advice: str = "", **question: Any) -> None:
    again = answers.duplicated().to_numpy()
    if again.any():
        first = int(np.argmax(answers == answers.iloc[np.argmax(again)]))
        place = f"line {table.index[first]}" if table.index.name == "line" else f"row {first + 1}"
        more = f" In all, {again.sum():,} answers are repeats." if again.sum() > 1 else ""
        refuse_rows(table, again, f"{{rater}} answered '{{item}}' twice, first in {place}.{more}{advice}", **question)
