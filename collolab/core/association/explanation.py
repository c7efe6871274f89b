"""How one candidate's scores come about."""

import re

import numpy as np
import pandas as pd

from collolab.core.association.contingency import Counts
from collolab.core.association.measures import label, lookup
from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import available_measures, scored_measures

_CELLS = ("O₁₁", "O₁₂", "O₂₁", "O₂₂")


def explain(table: pd.DataFrame, at: int) -> pd.DataFrame:
    """Every measure of the row at position `at` in its list. `worked` is the formula with the numbers put in."""
    ranking, row = Ranking(table), table.iloc[[at]]
    counts, rows = Counts(row), []
    symbols = row.drop(columns=scored_measures(row)).select_dtypes("number").iloc[0].to_dict()
    symbols |= zip(("E", *_CELLS), np.ravel([counts.expected, *counts.cells.observed]), strict=True)
    for name in dict.fromkeys([*scored_measures(table), *available_measures(table)]):
        about = "", "", "A column of the uploaded table. Higher counts as stronger."
        if found := lookup(name):
            ranks = {f"rank by {label(one).removesuffix('-score')}": ranking.ranks(one)[at] for one in found.ranks_of}
            about = found.formula, _worked(found.formula, symbols, ranks), found.description
        rows.append((name, label(name), float(ranking.values(name)[at]), ranking.positions(name)[at], *about))
    return pd.DataFrame(rows, columns=["measure", "label", "value", "place", "formula", "worked", "description"])


def contingency(table: pd.DataFrame, at: int) -> pd.DataFrame:
    """The four cells, as observed and as expected if the words were unrelated."""
    cells = Counts(table.iloc[[at]]).cells
    meanings = ["Both words", "The node without the collocate", "The collocate without the node", "Neither"]
    observed, expected = np.ravel(cells.observed).astype("int64"), np.ravel(cells.expected)
    return pd.DataFrame({"cell": _CELLS, "meaning": meanings, "observed": observed, "expected": expected})


def _worked(formula: str, symbols: dict, ranks: dict) -> str:
    """A sum gets only its ranks listed, since the table of cells shows the numbers of any other."""
    symbols = symbols | ranks
    symbol = rf"(?<![A-Za-z_])({'|'.join(map(re.escape, symbols))})(?![A-Za-z_])"
    if "Σ" in formula or not re.search(symbol, formula):
        return ", ".join(f"{rank} = {_number(value)}" for rank, value in ranks.items())
    return re.sub(symbol, lambda found: _number(symbols[found[0]]), formula)


def _number(value: float) -> str:
    return f"{value:.0f}" if float(value).is_integer() or value >= 1e4 else f"{value:.5g}"
