"""The steps of a study, as functions of data frames and paths."""

from collections.abc import Mapping
from os import fspath
from typing import Any

import pandas as pd

from collolab.core.association import annotation, scoring
from collolab.core.association.counts import read_counts
from collolab.core.association.layouts import REQUIRED
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.base.names import Names, names_in
from collolab.core.base.tables import column_name, encoding_note
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.design.allocation import budget_of
from collolab.core.judgements.design.items import MEASURES, Design
from collolab.core.judgements.design.plans import read_plan
from collolab.core.judgements.gold.scores import DEFAULT_METHOD
from collolab.core.judgements.gold.standard import Gold, build_gold
from collolab.core.judgements.gold.table import read_gold
from collolab.core.judgements.importing.ratings import read_ratings
from collolab.core.study.inputs import read_study
from collolab.core.study.planning import make_plan
from collolab.core.study.study import Options
from collolab.notebook.arguments import FilePath, Table, warn
from collolab.notebook.corpus import as_index
from collolab.notebook.evaluation import Evaluation


def score(counts: Table, measures: Names = DEFAULT_MEASURES, pooled: bool = False) -> pd.DataFrame:
    """Add measures to a table with node, collocate, f, f_node, f_collocate and n."""
    return scoring.score(_counts(counts), names_in(measures), pooled)


def annotate(
    corpus: Index | FilePath,
    text: str,
    patterns: Names | None = None,
    measure: str = annotation.DEFAULT_MEASURE,
    threshold: float | None = None,
    gold: Gold | Table | None = None,
) -> pd.DataFrame:
    """The collocations of a text, scored against a corpus, with their offsets and the verdicts of `gold`."""
    return annotation.annotate(as_index(corpus), text, names_in(patterns), measure, threshold, _items(gold))


def gold(
    ratings: Table,
    scale: tuple[int, int] | None = None,
    labels: Mapping[str, int] | None = None,
    seed: int = 0,
    *,
    method: str = DEFAULT_METHOD,
    encoding: str | None = None,
    **reading: Any,
) -> Gold:
    """A gold standard from rater, item and rating, or from a survey tool's export. See `.items`, `.raters`, `.alpha`.

    The scale is 1 to 5 unless it is given or the file tells. `labels` gives numbers to answers in words.
    `method` is model, weighted, mean, z or median.
    `shape`, `columns`, `question`, `headings`, `controls` and `repeats` say how to read the file, as in a study file.
    """
    read = read_ratings(_file(ratings, "The ratings", encoding), scale, labels, **reading)
    # Our own column names in UTF-8 on the default scale need no warning.
    if any(note.kind not in ("own columns", "scale") and note != encoding_note("utf-8") for note in read.notes):
        warn(["\n".join(map(str, read.notes))])
    return build_gold(read.table, read.scale, method=method, seed=seed)


def plan(
    candidates: Table,
    budget: int | None = None,
    goal: str = "measures",
    measures: Names | None = None,
    k: int = 10,
    seed: int = 0,
    *,
    raters: int | None = None,
    nodes: Names | None = None,
    corpus: Index | FilePath | None = None,
    lang: str | None = None,
    forecast: bool = False,
) -> pd.DataFrame:
    """What to have rated and how often, within `budget` ratings, or 60 for each of `raters`, controls included.

    The goal `measures` asks which measure is best, and `phrases` which phrases are collocations. `nodes` are taken
    first, and then others of the table that are like them in frequency. `corpus` gives better controls.
    With `forecast`, the frame says instead how small a difference other numbers of nodes and raters could detect.
    """
    design = Design(names_in(measures), k, nodes=names_in(nodes), goal=goal, budget=budget_of(budget, raters))
    planning = make_plan(_counts(candidates), design, seed, lang, None if corpus is None else as_index(corpus))
    if forecast:
        return planning.allocation.outlook()
    # Unless nodes were named, a sample of them is what was asked for.
    warn(note for note in planning.notes if design.nodes or note.kind != "unpaid")
    if goal == MEASURES and not planning.allocation.forecast.can_decide:
        warn([planning.allocation.forecast])
    return planning.table


def evaluate(
    candidates: Table,
    gold: Gold | Table | None = None,
    dictionary: Table | None = None,
    measures: Names | None = None,
    *,
    plan: Table | None = None,
    k: int = 10,
    metric: str = "precision",
    nodes: Names | None = None,
    corpus: Index | FilePath | None = None,
    lang: str | None = None,
    pooled: bool = False,
    rated_only: bool = False,
    strict: bool = False,
    dictionary_columns: Names | None = None,
    encoding: str | None = None,
    seed: int = 0,
) -> Evaluation:
    """Compare measures by how their top `k` agree with speakers, a dictionary or both.

    A measure is built in, or a numeric column in which higher is stronger. By default they are the paper's six and
    any others that the table holds. `corpus` or `lang` helps to find the lemmas of printed phrases.
    `metric` decides which measure is best. `dictionary_columns` names the column of phrases, or those of nodes and
    collocates. `encoding` is that of the references' files. `plan` is the one by which the rated items were chosen.
    """
    opened = None if corpus is None else as_index(corpus)
    study = read_study(
        _counts(candidates),
        gold if gold is None or isinstance(gold, Gold) else _file(gold, "The gold standard", encoding),
        None if dictionary is None else _file(dictionary, "The dictionary", encoding),
        names_in(dictionary_columns),
        options=Options(names_in(measures), k, metric, pooled=pooled, rated_only=rated_only, strict=strict, seed=seed),
        nodes=names_in(nodes),
        plan=None if plan is None else read_plan(_file(plan, "The plan", encoding)),
        lang=lang or "",
        open_index=(lambda: opened) if opened else None,
    )
    warn(note for note in study.dictionary_notes if note.kind == "guessed columns")
    return Evaluation(study)


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """After groupby or pivot, the words or raters are in a named index."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    return (frame.reset_index(levels) if levels else frame).reset_index(drop=True)


def _file(table: Table, name: str, encoding: str | None = None) -> File:
    """A frame is read as the file that it would make, so that both get the same checks."""
    if isinstance(table, pd.DataFrame):
        return File(name, to_csv(_with_labels(table)), "utf-8")
    return File.open(fspath(table), encoding)


def _counts(table: Table) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        return read_counts(fspath(table))
    ours = {*REQUIRED, *scoring.DESCRIPTIVE}
    table = _with_labels(table).rename(
        columns=lambda name: own if (own := column_name(str(name))) in ours else str(name)
    )
    if table.columns.has_duplicates:
        raise InputError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'.")
    return read_counts(table)


def _items(gold: Gold | Table | None) -> pd.DataFrame | None:
    if isinstance(gold, Gold):
        return gold.items
    return None if gold is None else read_gold(_file(gold, "The gold standard"))
