"""Every table of results, under the name by which pages, the API, commands, the notebook and reports ask for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from collolab.core.base.columns import glossary
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.core.corpus.counting.counts import count_pairs
from collolab.core.corpus.search.nodes import all_nodes
from collolab.core.metrics import curves as precision_curves
from collolab.core.metrics import preference, stability, tuning
from collolab.core.metrics.definitions import DESCRIBED
from collolab.core.metrics.outcome import refuse_planned
from collolab.core.metrics.significance import known_mean
from collolab.core.metrics.thresholds import thresholds_table
from collolab.core.study import top_lists as lists_of_node
from collolab.core.study.results import Results

Make = Callable[..., pd.DataFrame]
_CHOICE_OF_MEASURES = ("measures", "metric", "learn")
_CUT_OF_LISTS = ("k", "reference", "pattern", "rated_only")


class ResultTable(NamedTuple):
    make: Make  # its docstring says what the table holds
    activity: str  # what a progress bar says meanwhile
    ignores: tuple[str, ...]  # options that have no bearing on it, so that one stored table serves them all


TABLES: dict[str, ResultTable] = {}
# What the command `tune` and its endpoint call theirs.
TUNING_TABLES = {"summary": "tuning-summary", "nodes": "tuning-nodes", "curve": "tuning-curve", "grid": "grid"}


def result_table(results: Results, name: str, progress: Progress = silent, **asked: Any) -> pd.DataFrame:
    """`asked` is what only some tables take, such as `node`. Use `results.marked` on a table that goes to a user."""
    if name not in TABLES:
        raise InputError(f"There is no table '{name}'. Choose from {', '.join(TABLES)}.")
    return TABLES[name].make(results, progress, **asked)


def meanings(table: pd.DataFrame | None = None) -> dict[str, str]:
    """Of a table's columns, and of the metrics that it names. Without a table, of all that are known."""
    known = {key: one.help for key, one in glossary().items() if one.help and key == one.name}
    known |= {name: metric.description for name, metric in DESCRIBED.items()}
    if table is None:
        return known
    terms = [*table, *table.get("metric", pd.Series()).unique()]
    return {term: known[term] for term in terms if term in known}


def registered(activity: str = "Scoring the measures", ignores: tuple[str, ...] = ()) -> Callable[[Make], Make]:
    def register(make: Make) -> Make:
        TABLES[make.__name__.replace("_", "-")] = ResultTable(make, activity, ignores)
        return make

    return register


@registered()
def answers(results: Results, progress: Progress) -> pd.DataFrame:
    """Which measure is best, by each reference."""
    said = ("metric", "headline", "detail", "scope", "leaders", "ruled_out", "spread", "underrated")
    return pd.DataFrame(
        {"reference": outcome.reference.name, "simulated": results.simulated}
        | {name: getattr(found, name) for name in said}
        | {"notes": list(map(str, results.notes(outcome)))}
        for outcome, found in results.conclusions.items()
    )


@registered()
def metrics(results: Results, progress: Progress) -> pd.DataFrame:
    """Every metric by reference, pattern, node and measure. The node `(all)` holds the average."""
    return results.metrics


@registered()
def summary(results: Results, progress: Progress) -> pd.DataFrame:
    """Each measure's means, its difference from the best with bounds, and whether it may be the best."""
    return results.summary.reset_index()


@registered()
def tests(results: Results, progress: Progress) -> pd.DataFrame:
    """Paired tests of each two measures."""
    return results.tests


@registered()
def curves(results: Results, progress: Progress) -> pd.DataFrame:
    """Precision and recall as the top lists grow."""
    parts = [precision_curves.curves(one).assign(reference=one.reference.name) for one in results.outcomes]
    return pd.concat(parts, ignore_index=True)


@registered()
def correlations(results: Results, progress: Progress) -> pd.DataFrame:
    """The measures' rank correlations."""
    return precision_curves.correlations(results.comparison).reset_index(names="measure")


@registered()
def top_lists(results: Results, progress: Progress, node: str = "") -> pd.DataFrame:
    """One node's top list by each measure, marked by speakers and dictionary."""
    return lists_of_node.top_lists(results, lists_of_node.find_node(results, node))


@registered("Choosing thresholds", ("k", "metric"))
def thresholds(results: Results, progress: Progress) -> pd.DataFrame:
    """Precision, recall and F-measure at a threshold chosen on other nodes, by frequency, pattern and length."""
    return thresholds_table(results.outcomes, results.options.seed)


def _tuned(part: str, results: Results, progress: Progress, metric: str | None = None) -> pd.DataFrame:
    return getattr(tuning.tune(results.outcomes[0], metric, results.options.seed), part)


for _part in ("summary", "nodes", "curve"):
    TABLES[TUNING_TABLES[_part]] = ResultTable(partial(_tuned, _part), "Tuning the weights", _CHOICE_OF_MEASURES)


@registered("Trying every pair of weights", _CHOICE_OF_MEASURES)
def grid(results: Results, progress: Progress, metric: str | None = None) -> pd.DataFrame:
    """The mean over nodes for each pair of weights from −10 to 10."""
    return tuning.grid(results.outcomes[0], metric, progress)


@registered("Tuning with fewer candidates", _CHOICE_OF_MEASURES)
def draws_candidates(results: Results, progress: Progress, metric: str | None = None) -> pd.DataFrame:
    """The best λ in each draw that deletes part of every list."""
    outcome = results.outcomes[0]
    draw = stability.without_candidates(outcome)
    return stability.retune(outcome, draw, "candidates", metric, results.options.seed, progress)


@registered("Tuning with fewer documents", _CHOICE_OF_MEASURES)
def draws_documents(results: Results, progress: Progress) -> pd.DataFrame:
    """The best λ in each draw that deletes part of the documents."""
    study, outcome = results.study, results.outcomes[0]
    refuse_planned(outcome, "This")
    if not study.open_index or not study.query:
        raise InputError("Deleting documents needs the corpus, and this study has only its counts.")
    draw = stability.without_documents(outcome, study.open_index(), study.query)
    return stability.retune(outcome, draw, "documents", None, results.options.seed, progress)


@registered("Counting whole patterns", (*_CHOICE_OF_MEASURES, *_CUT_OF_LISTS, "strict", "seed"))
def fillers(results: Results, progress: Progress) -> pd.DataFrame:
    """How often each collocate fills each pattern, with the study's nodes and with all others."""
    study = results.study
    if not study.open_index or not study.query:
        return preference.fillers(results.candidates, study.nodes)
    index = study.open_index()
    query, other_classes = all_nodes(index, study.query)
    pairs = count_pairs(index, replace(query, min_freq=1, unit="lemma"), progress).table
    return preference.fillers(pairs, [node for node in study.nodes if node not in other_classes])


@registered("Comparing nodes with random samples")
def preferences(results: Results, progress: Progress, counted: pd.DataFrame | None = None) -> pd.DataFrame:
    """KLD of each node and pattern, beside that of random samples, with the measures' mean success there."""
    outcome = results.outcomes[0]
    refuse_planned(outcome, "This")
    if results.options.pooled:
        raise InputError("KLD belongs to a node's own list, so it does not work on a pooled one.")
    if counted is None:
        counted = fillers(results, progress)
    means = known_mean(outcome.values[results.metric(outcome)], axis=1)
    table = preference.preferences(counted, results.options.seed, progress)
    lists = results.comparison.lists_for(table)
    return table.assign(success=means[lists])[lists >= 0].sort_values("kld", ascending=False, kind="stable")
