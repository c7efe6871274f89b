"""From an index to scored candidates."""

from collections.abc import Iterator, Sequence

import pandas as pd

from collolab.core.association.measures import DEFAULT_MEASURES, lower_is_stronger, uses_model
from collolab.core.association.modifiability import needs_supplements, with_supplements
from collolab.core.association.ranking import Ranking, key_order
from collolab.core.association.scoring import (
    check_measures,
    measure_names,
    ranked,
    score,
    with_list_sizes,
    with_model_scores,
)
from collolab.core.base import work
from collolab.core.base.work import Progress, part, silent
from collolab.core.corpus.counting.counts import Counted, Counting
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.query import Query


def find_candidates(
    index: Index,
    query: Query,
    measures: Sequence[str] = DEFAULT_MEASURES,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> Counted:
    """The candidates by node and pattern, each list in the order of `scoring.leading_measure`."""
    counting = Counting(index, query)
    return counting.whole(scored_parts(counting, measures, progress, scheduler))


def scored_parts(
    counting: Counting, measures: Sequence[str], progress: Progress = silent, scheduler: str | None = None
) -> Iterator[pd.DataFrame]:
    """The same table in parts of whole nodes, for callers that need not hold it all."""
    check_measures(measures)
    documents = counting.units.subcorpus.documents

    def in_order(table: pd.DataFrame) -> pd.DataFrame:
        if counting.query.unit == "form":
            table = best_forms(table, measure_names(table, measures), documents)
        return ranked(table, measures, documents)

    # One part is ranked while the next is counted.
    with work.threads() as workers:
        yield from workers.map(in_order, _counted_parts(counting, measures, progress, scheduler))


def _counted_parts(
    counting: Counting, measures: Sequence[str], progress: Progress, scheduler: str | None
) -> Iterator[pd.DataFrame]:
    """With the columns that some measures need beyond the counts."""
    done = 0.0

    def report(share: float, stage: str) -> None:
        nonlocal done
        done = 0.8 * share
        progress(done, stage)

    # Short parts are ranked side by side. Supplements and the model are better asked once for all rows.
    for table in counting.parts(report, scheduler, short=not (needs_supplements(measures) or uses_model(measures))):
        progress(done, "Scoring")
        if needs_supplements(measures):
            table = with_supplements(counting.index, counting.query, table, part(progress, done, done))
        asking = None if progress is silent else part(progress, done, done / 0.8)
        yield with_model_scores(table, measures, counting.index.lang, asking)


def best_forms(forms: pd.DataFrame, measures: Sequence[str], documents: int | None = None) -> pd.DataFrame:
    """One row per pair of lemmas: the counts of its commonest form, and under each measure its best form's score."""
    forms = score(forms, measures, documents=documents)
    forms = forms.sort_values(["f", "phrase"], ascending=[False, True], ignore_index=True)
    pairs = pd.Series(Ranking(forms).lists * len(forms) + key_order(forms["collocate"]))
    best = {
        name: forms[name].groupby(pairs).transform("min" if lower_is_stronger(name) else "max") for name in measures
    }
    return with_list_sizes(forms.assign(**best)[~pairs.duplicated()])
