"""The steps of a study, as functions of data frames and paths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import pandas as pd

from collolab.core.association import annotation
from collolab.core.association.counts import import_counts
from collolab.core.association.options import Given, Marking, PooledRanks, Scoring
from collolab.core.association.scoring import score as with_scores
from collolab.core.base.options import Only
from collolab.core.base.tables import encoding_note
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.gold.standard import Gold
from collolab.core.judgements.gold.table import read_gold
from collolab.core.judgements.importing.ratings import Ratings
from collolab.core.judgements.options import GoldOptions, PlanOptions, RatingsOptions
from collolab.core.study.inputs import Table, file_of, gold_of, ratings_of, read_candidates, read_study
from collolab.core.study.modelling import Modelling
from collolab.core.study.options import Decoding, Inputs, ModelOptions, Options
from collolab.core.study.planning import make_plan
from collolab.notebook.arguments import FilePath, Functions, warn, with_options, with_scores_of
from collolab.notebook.corpus import as_index
from collolab.notebook.evaluation import Combined, Evaluation

combine = Combined


@with_options("counts", "measures", "pooled")
def score(
    counts: Table, given: Given, decoding: Decoding, scoring: Scoring, functions: Functions, pooled: PooledRanks = False
) -> pd.DataFrame:
    """Add measures to a table with node, collocate, f, f_node, f_collocate and n, or to another tool's list."""
    if isinstance(counts, pd.DataFrame) and given == Given():
        table = read_candidates(counts, decoding, scoring.measures, functions)
    else:
        table, _ = import_counts(file_of(counts, decoding), given, scoring.measures)
    return with_scores(with_scores_of(functions, table), scoring.measures, pooled)


@with_options("corpus", "text", "patterns", "measure", "threshold", "gold")
def annotate(corpus: Index | FilePath, text: str, marking: Marking, gold: Gold | Table | None = None) -> pd.DataFrame:
    """The collocations of a text, scored against a corpus, with their offsets and the verdicts of `gold`."""
    if isinstance(gold, Gold):
        gold = gold.items
    elif gold is not None:
        gold = read_gold(file_of(gold, Decoding(), "The gold standard"))
    return annotation.annotate(as_index(corpus), text, gold=gold, **vars(marking))


@with_options("ratings", "scale", "labels", "seed")
def gold(ratings: Table, reading: RatingsOptions, decoding: Decoding, options: GoldOptions) -> Gold:
    """A gold standard from rater, item and rating, or from a survey tool's export. See `.items`, `.raters`, `.alpha`.

    The scale is 1 to 5 unless it is given or the file tells.
    """
    return _gold(ratings_of(ratings, decoding, reading), options)


def _gold(read: Ratings, options: GoldOptions) -> Gold:
    # Our own column names in UTF-8 on the default scale need no warning.
    if any(note.kind not in ("own columns", "scale") and note != encoding_note("utf-8") for note in read.notes):
        warn(["\n".join(map(str, read.notes))], depth=1)
    return gold_of(read, options)


@with_options("candidates", "budget", "goal", "measures", "k", "seed")
def plan(
    candidates: Table,
    options: PlanOptions,
    functions: Functions,
    decoding: Decoding,
    corpus: Index | FilePath | None = None,
    forecast: bool = False,
) -> pd.DataFrame:
    """What to have rated and how often, within a budget. `corpus` gives better controls.

    With `forecast`, the frame says instead how small a difference other numbers of nodes and raters could detect.
    """
    design = options.design()
    index = None if corpus is None else as_index(corpus)
    table = _candidates(candidates, decoding, design.measures, functions)
    lang = decoding.lang or getattr(candidates, "attrs", {}).get("lang")
    planning = make_plan(table, design, options.seed, lang, index)
    if forecast:
        return planning.allocation.outlook()
    # Unless nodes were named, a sample of them is what was asked for.
    warn(note for note in planning.notes if design.nodes or note.kind != "unpaid")
    if design.rates_once and not planning.allocation.forecast.can_decide:
        warn([planning.allocation.forecast])
    return planning.table


@with_options("candidates", "gold", "dictionary", "measures")
def evaluate(
    candidates: Table,
    options: Options,
    functions: Functions,
    inputs: Inputs,
    gold: Gold | Table | None = None,
    dictionary: Table | None = None,
    plan: Table | None = None,
    corpus: Index | FilePath | None = None,
) -> Evaluation:
    """Compare measures by how their top `k` agree with speakers, a dictionary or both.

    A measure is built in, a numeric column, or a function from the frame of candidates to a score for each row. Higher
    is stronger. Only built-in measures need counts. `corpus` or `lang` helps to find the lemmas of printed phrases.
    `plan` is the one by which the rated items were chosen. `encoding` is that of the references.
    """
    table = _candidates(candidates, Decoding(lang=inputs.lang), options.measures, functions)
    study = read_study(table, gold, dictionary, plan, inputs, options=options)
    if corpus is not None:
        opened = as_index(corpus)
        study = replace(study, open_index=lambda: opened)
    warn(note for note in study.dictionary_notes if note.kind == "guessed columns")
    return Evaluation(study)


@with_options("ratings", "candidates", "measures", "by")
def model(
    ratings: Gold | Table,
    reading: RatingsOptions,
    decoding: Decoding,
    scoring: GoldOptions,
    options: Annotated[Options, Only("measures", "pooled", "seed")],
    functions: Functions,
    compared: ModelOptions,
    candidates: Table | None = None,
) -> Modelling:
    """What predicts the ratings, by mixed models. Print it, or see `.effects`, `.correlations` and `.table`.

    `ratings` are read as by `gold`, or are its result. `.script` fits the same models in R, to `.table` as ratings.csv.
    """
    if not isinstance(ratings, Gold):
        ratings = _gold(ratings_of(ratings, decoding, reading, compared.by), scoring)
    study = None
    if candidates is not None:
        table = _candidates(candidates, decoding, options.measures, functions)
        study = read_study(table, ratings, inputs=Inputs(lang=decoding.lang), options=options)
    return Modelling(ratings, study, compared.by, needed=True)


def _candidates(table: Table, decoding: Decoding, measures: Sequence[str], functions: Functions) -> pd.DataFrame:
    return with_scores_of(functions, read_candidates(table, decoding, measures, functions))
