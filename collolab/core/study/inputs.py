"""Reading a study's inputs, the same way for the commands, the notebook and study files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from collolab.core.association.counts import REQUIRED, read_counts, read_scores
from collolab.core.association.scoring import DESCRIPTIVE
from collolab.core.base.errors import InputError, in_file
from collolab.core.base.export import to_csv
from collolab.core.base.files import File, Source
from collolab.core.base.tables import column_name
from collolab.core.judgements.design.plans import read_plan
from collolab.core.judgements.gold.screening import overrides_of
from collolab.core.judgements.gold.standard import Gold, build_gold
from collolab.core.judgements.gold.table import labelled_pairs, read_gold
from collolab.core.judgements.importing.ratings import Ratings, read_ratings
from collolab.core.judgements.options import GoldOptions, RatingsOptions
from collolab.core.judgements.scale import Scale
from collolab.core.matching.dictionary import read_dictionary
from collolab.core.study.gold_methods import gold_facts
from collolab.core.study.options import Decoding, Inputs
from collolab.core.study.study import Study

Table = pd.DataFrame | Source


def file_of(table: Table, decoding: Decoding, name: str = "The table") -> File:
    """A frame is read as the file of this name that it would make, so that both get the same checks."""
    if isinstance(table, pd.DataFrame):
        return File(name, to_csv(_with_labels(table)), "utf-8")
    return decoding.open(table)


def read_candidates(
    table: Table, decoding: Decoding, measures: Sequence[str] = (), functions: Collection[str] = ()
) -> pd.DataFrame:
    """They need no counts if each of `measures` is a column of theirs, or one of the `functions` that will add one."""
    if isinstance(table, pd.DataFrame):
        table = _with_labels(table).rename(columns=_our_spelling)
        if table.columns.has_duplicates:
            raise InputError(f"Two columns are called '{table.columns[table.columns.duplicated()][0]}'.")
    else:
        table = decoding.open(table)
    named = [name for name in measures if name not in functions]
    try:
        return read_counts(table, named)
    except InputError:
        if measures and (scores := read_scores(table, named)) is not None:
            return scores
        raise


def ratings_of(table: Table, decoding: Decoding, options: RatingsOptions, by: Sequence[str] = ()) -> Ratings:
    return read_ratings(
        file_of(table, decoding, "The ratings"),
        _scale(options.scale),
        options.labels,
        shape=options.shape,
        columns=options.columns,
        controls=options.roles,
        repeats=options.repeats,
        question=options.question,
        headings=options.headings,
        by=by,
    )


def gold_of(ratings: Ratings, options: GoldOptions) -> Gold:
    overrides = overrides_of(options.exclude, options.keep)
    return build_gold(
        ratings.table,
        ratings.scale,
        method=options.method,
        screen=options.screen,
        overrides=overrides,
        seed=options.seed,
    )


def read_study(
    candidates: pd.DataFrame,
    gold: Gold | Table | None = None,
    dictionary: Table | None = None,
    plan: Table | None = None,
    inputs: Inputs | None = None,
    **settings: Any,
) -> Study:
    """A study of checked candidates, with its references read. `settings` are further fields of `Study`."""
    inputs = inputs or Inputs()
    study = Study(candidates, nodes=inputs.nodes, lang=inputs.lang or "", scale=_scale(inputs.scale), **settings)
    if isinstance(gold, Gold):
        study = replace(study, gold=gold.items, scale=gold.scale, facts=gold_facts(gold, study.facts))
    elif gold is not None:
        study = replace(study, gold=_gold_in(file_of(gold, inputs, "The gold standard"), inputs.gold_column))
    elif inputs.gold_column:
        study = replace(study, gold=_labels_as_gold(candidates, inputs.gold_column))
    if dictionary is not None:
        read = read_dictionary(file_of(dictionary, inputs, "The dictionary"), inputs.dictionary_columns)
        study = replace(study, dictionary=read.entries, dictionary_notes=read.notes)
    if plan is not None:
        study = replace(study, plan=read_plan(file_of(plan, inputs, "The plan")))
    return study


def _gold_in(file: File, column: str) -> pd.DataFrame:
    """A table of scores, or else one of counts with labels."""
    try:
        counts = read_counts(file)
    except InputError:
        if column:
            raise
        return read_gold(file)
    with in_file(file.name):
        return read_gold(file) if "score" in counts and not column else _labels_as_gold(counts, column)


def _labels_as_gold(counts: pd.DataFrame, column: str) -> pd.DataFrame:
    pairs = labelled_pairs(counts, column)
    return pairs.assign(score=2 * pairs.pop("rating") - 1.0).reset_index(drop=True)


def _scale(ends: Sequence[int] | None) -> Scale | None:
    return Scale.of((ends[0], ends[1])) if ends else None


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """After groupby or pivot, the words or raters are in a named index."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    if levels:
        frame = frame.reset_index(levels)
    return frame.reset_index(drop=True)


def _our_spelling(heading: object) -> str:
    name = column_name(str(heading))
    return name if name in (*REQUIRED, *DESCRIPTIVE) else str(heading)
