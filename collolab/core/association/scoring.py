"""Adding measures to a table of counts."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from collolab.core.association.contingency import is_one_document
from collolab.core.association.language_model import check_usable, model_scores
from collolab.core.association.measures import DEFAULT_MEASURES, LM, MEASURES, lookup, uses_model
from collolab.core.association.ranking import Ranking, measure_name
from collolab.core.base.work import Progress
from collolab.core.corpus.search.query import CANDIDATE_COLUMNS

# Ranks among word forms cannot be taken again from the lemmas. Such a table says how long each list was then.
LIST_SIZE = "list_size"
# Columns that describe a candidate. Any other numeric column is a score.
DESCRIPTIVE = [*CANDIDATE_COLUMNS, LIST_SIZE]
_GOLD_COLUMNS = ("id", "ratings", "mean", "sd", "score", "low", "high")
_MOST_LABELS = 7  # the points of a long rating scale


def score(
    table: pd.DataFrame, measures: Iterable[str] = DEFAULT_MEASURES, pooled: bool = False, documents: int | None = None
) -> pd.DataFrame:
    """The table with the measures that it lacks. With `pooled`, ranks are taken over all rows as one list."""
    return _with_scores(Ranking(with_fresh_ranks(table), pooled, documents), measures)


def measure_names(table: pd.DataFrame, typed: Iterable[str]) -> list[str]:
    """The columns under which `score` puts these measures, each once."""
    return list(dict.fromkeys(measure_name(table, name) for name in typed))


def scored_measures(table: pd.DataFrame) -> list[str]:
    """The measures that a table holds already, the user's own numeric columns among them."""
    inputs = {*DESCRIPTIVE, *(column for measure in MEASURES.values() for column in measure.needs)}
    return [name for name in table.select_dtypes("number").columns if name not in inputs]


def default_measures(table: pd.DataFrame) -> list[str]:
    """What is compared unless measures are named: the paper's, and any others that the table holds."""
    labels = label_columns(table)
    return list(dict.fromkeys([*DEFAULT_MEASURES, *(name for name in scored_measures(table) if name not in labels)]))


def label_columns(table: pd.DataFrame) -> list[str]:
    """Numeric columns that hold judgements and not scores. They would win by knowing the answer, so must be named."""
    return [name for name in scored_measures(table) if not lookup(name) and _holds_labels(table[name])]


def _holds_labels(column: pd.Series) -> bool:
    values = column.dropna().unique()
    if column.name in _GOLD_COLUMNS or set(values[:3]) <= {0, 1}:
        return True
    return len(values) <= _MOST_LABELS < len(column) / 2 and bool((values % 1 == 0).all())


def rank_combinations(table: pd.DataFrame) -> list[str]:
    """The columns of Rsum and its kin."""
    return [name for name in table.columns if (found := lookup(name)) and found.ranks_of]


def with_fresh_ranks(table: pd.DataFrame) -> pd.DataFrame:
    """Rsum and its kin rest on a list's other rows, which may have been removed since, so they are computed again."""
    combinations = rank_combinations(table)
    if not combinations or (LIST_SIZE in table and table[LIST_SIZE].eq(with_list_sizes(table)[LIST_SIZE]).all()):
        return table
    ranking = Ranking(table.drop(columns=combinations))
    fresh = {name: ranking.values(name) for name in combinations}
    return table.assign(**fresh).drop(columns=LIST_SIZE, errors="ignore")


def with_list_sizes(table: pd.DataFrame) -> pd.DataFrame:
    lists = Ranking(table).lists
    return scores_last(table.assign(list_size=np.bincount(lists)[lists]))


def scores_last(table: pd.DataFrame) -> pd.DataFrame:
    first = [name for name in DESCRIPTIVE if name in table]
    return table[[*first, *table.columns.drop(first)]]


def available_measures(table: pd.DataFrame) -> list[str]:
    """The measures that a table holds or that its counts allow."""
    allowed = [name for name, measure in MEASURES.items() if set(measure.needs) <= set(table) and name != LM]
    if "df_score" in allowed and is_one_document(table):
        allowed.remove("df_score")
    return list(dict.fromkeys([*allowed, *scored_measures(table)]))


def check_measures(typed: Iterable[str]) -> None:
    """Refuse a mistyped name before a corpus is read for nothing."""
    for name in measure_names(pd.DataFrame(), typed):
        check_measures(found.ranks_of if (found := lookup(name)) else ())
        if name == LM:
            check_usable()


def with_model_scores(
    table: pd.DataFrame, measures: Iterable[str], lang: str | None, progress: Progress | None = None
) -> pd.DataFrame:
    """The table with the column `lm`, if these measures need it. `score` would have to guess the language."""
    if LM in table or not uses_model(measure_names(table, measures)):
        return table
    return table.assign(lm=model_scores(table, lang, progress))


def ranked(table: pd.DataFrame, measures: Iterable[str], documents: int | None = None) -> pd.DataFrame:
    """`score`, with the rows by node and pattern, and each list in the order of the leading measure."""
    ranking, names = Ranking(with_fresh_ranks(table), documents=documents), measure_names(table, measures)
    return _with_scores(ranking, names).take(ranking.order(leading_measure(names))).reset_index(drop=True)


def leading_measure(measures: Sequence[str]) -> str:
    """The measure that orders a table unless the user picks one: the paper's best, or else the first."""
    return "rrsum" if "rrsum" in measures else measures[0]


def _with_scores(ranking: Ranking, measures: Iterable[str]) -> pd.DataFrame:
    return ranking.table.assign(**{name: ranking.values(name) for name in measure_names(ranking.table, measures)})
