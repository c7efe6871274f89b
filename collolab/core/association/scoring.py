"""Adding measures to a table of counts."""

from collections.abc import Iterable, Sequence

import pandas as pd

from collolab.core.association.contingency import is_one_document
from collolab.core.association.measures import DEFAULT_MEASURES, MEASURES, lookup
from collolab.core.association.ranking import Ranking, measure_name

# Columns that describe a candidate. Any other numeric column is a score.
DESCRIPTIVE = ["node", "pattern", "collocate", "phrase", "f", "f_node", "f_collocate", "n", "df_node", "df_collocate"]
DESCRIPTIVE += ["expected"]


def score(table: pd.DataFrame, measures: Iterable[str] = DEFAULT_MEASURES, pooled: bool = False) -> pd.DataFrame:
    """The table with the measures that it lacks. With `pooled`, ranks are taken over all rows as one list."""
    return _with_scores(Ranking(table, pooled), measures)


def measure_names(table: pd.DataFrame, typed: Iterable[str]) -> list[str]:
    """The columns under which `score` puts these measures, each once."""
    return list(dict.fromkeys(measure_name(table, name) for name in typed))


def scored_measures(table: pd.DataFrame) -> list[str]:
    """The measures that a table holds already, the user's own numeric columns among them."""
    inputs = {*DESCRIPTIVE, *(column for measure in MEASURES.values() for column in measure.needs)}
    return [name for name in table.select_dtypes("number").columns if name not in inputs]


def available_measures(table: pd.DataFrame) -> list[str]:
    """The measures that a table holds or that its counts allow."""
    allowed = [name for name, measure in MEASURES.items() if all(column in table for column in measure.needs)]
    if "df_score" in allowed and is_one_document(table):
        allowed.remove("df_score")
    return list(dict.fromkeys([*allowed, *scored_measures(table)]))


def check_measures(typed: Iterable[str]) -> None:
    """Refuse a mistyped name before a corpus is read for nothing."""
    for name in measure_names(pd.DataFrame(), typed):
        check_measures(found.ranks_of if (found := lookup(name)) else ())


def ranked(table: pd.DataFrame, measures: Iterable[str], by: str) -> pd.DataFrame:
    """`score`, with the rows by node and pattern and the strongest of each list first."""
    ranking = Ranking(table)
    return _with_scores(ranking, measures).take(ranking.order(by)).reset_index(drop=True)


def leading_measure(measures: Sequence[str]) -> str:
    """The measure that orders a table unless the user picks one: the paper's best, or else the first."""
    return "rrsum" if "rrsum" in measures else measures[0]


def _with_scores(ranking: Ranking, measures: Iterable[str]) -> pd.DataFrame:
    return ranking.table.assign(**{name: ranking.values(name) for name in measure_names(ranking.table, measures)})
