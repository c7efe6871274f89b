"""Commands that plan what to have rated, make a gold standard of the ratings, and compare the measures by it."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from collolab.cli.options import command
from collolab.cli.output import Out, emit, note, print_bytes, progress_bar
from collolab.core.base.options import Only, Option
from collolab.core.judgements.options import GoldOptions, PlanOptions, RatingsOptions
from collolab.core.study.options import Decoding, Inputs, LearnColumns, ModelOptions, Options

if TYPE_CHECKING:
    from collolab.core.judgements.gold.standard import Gold
    from collolab.core.study.results import Results

Candidates = Annotated[Path, typer.Argument(metavar="CANDIDATES", help="A table of candidates or of bare counts.")]
Ratings = Annotated[Path, typer.Argument(help="A long or wide table, or a survey platform's export.")]
_TUNING_TABLES = ("summary", "nodes", "curve", "grid", "stability")


@dataclass(frozen=True)
class InputFiles(Inputs):
    gold: Annotated[Path | None, Option("A gold standard, as `collolab gold` writes it.")] = None
    dictionary: Annotated[Path | None, Option("Pairs, or one phrase a line as printed.")] = None
    plan: Annotated[Path | None, Option("The plan by which the rated items were chosen.")] = None


def _gold(
    file: Path, decoding: Decoding, reading: RatingsOptions, scoring: GoldOptions, by: Sequence[str] = ()
) -> "Gold":
    from collolab.core.base.wording import paragraphs
    from collolab.core.judgements.gold.standard import camp_sizes
    from collolab.core.study.inputs import gold_of, ratings_of

    ratings = ratings_of(file, decoding, reading, by)
    made = gold_of(ratings, scoring)
    note(*ratings.notes, *paragraphs("gold_summary.txt", gold=made, camps=camp_sizes(made.raters)))
    return made


def _results(candidates: Path, files: InputFiles, options: Options) -> "Results":
    from collolab.core.study import results
    from collolab.core.study.inputs import read_candidates, read_study

    table = read_candidates(candidates, files, options.measures)
    study = read_study(table, files.gold, files.dictionary, files.plan, files, options=options)
    for how in study.dictionary_notes:
        note(f"{files.dictionary}: {how}")
    with progress_bar() as progress:
        found = results.evaluate(study, progress)
    for outcome in found.outcomes:
        for line in found.notes(outcome):
            note(f"{outcome.reference.label}: {line}")
    return found


@command
def evaluate(
    candidates: Candidates,
    files: InputFiles,
    options: Options,
    summary: Annotated[bool, Option("Print the means, and which may be the best.")] = False,
    tests: Annotated[bool, Option("Print the paired tests in place of the metrics.")] = False,
    out: Out = None,
) -> None:
    """Score each measure's top lists against a gold standard, a dictionary or both."""
    from collolab.core.study.tables import meanings, result_table

    results = _results(candidates, files, options)
    name = "tests" if tests else "metrics"
    table = result_table(results, "summary" if summary else name)
    emit(table, out)
    if sys.stdout.isatty() and not out:
        note(*map(": ".join, meanings(table).items()))
    note(*results.answers())


@command
def tune(
    candidates: Candidates,
    files: InputFiles,
    options: Annotated[Options, Only("k", "metric", "rated_only", "strict", "seed")],
    table: Annotated[str, Option("What to print.", choices=_TUNING_TABLES)] = "summary",
    out: Out = None,
) -> None:
    """Find RRsum's best weights, and score them on nodes that the search never saw."""
    from collolab.core.metrics import tuning
    from collolab.core.study.tables import TUNING_TABLES, result_table

    results = _results(candidates, files, options)
    outcome = results.outcomes[0]
    found = tuning.tune(outcome, options.metric, options.seed)
    with progress_bar() as progress:
        result = result_table(results, TUNING_TABLES.get(table, "draws-candidates"), progress, metric=options.metric)
    emit(results.marked(result), out)
    note(f"{outcome.reference.label}: {found.sentence}")


@command
def learn(
    candidates: Candidates,
    files: InputFiles,
    options: Annotated[Options, Only("strict", "seed")],
    columns: LearnColumns = (),
    out: Out = None,
) -> None:
    """Add a column 'learned': a combination of measures, trained on the gold standard or else the dictionary."""
    options = replace(options, learn="gold" if files.gold else "dictionary", learn_columns=columns)
    results = _results(candidates, files, options)
    emit(results.marked(results.candidates), out)
    note("Each node that the reference covers is scored by a model that never saw it.")


@command
def thresholds(
    candidates: Candidates,
    files: InputFiles,
    options: Annotated[Options, Only("strict", "seed")],
    measures: Annotated[Sequence[str], Option("Measures beside MI, DFScore and modifiability.")] = (),
    out: Out = None,
) -> None:
    """Score each measure as a yes or no, at a threshold chosen on other nodes."""
    from collolab.core.metrics.thresholds import TOO_FEW_HITS, finding
    from collolab.core.study.tables import result_table

    results = _results(candidates, files, replace(options, measures=measures or ["mi"]))
    table = result_table(results, "thresholds")
    emit(table, out)
    for outcome in results.outcomes:
        rows = table[table["reference"] == outcome.reference.name]
        note(f"{outcome.reference.label}: {finding(rows) if len(rows) else TOO_FEW_HITS}")


@command
def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="A study file.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables and the report.")],
) -> None:
    """Run a whole analysis from one file, to tables and an HTML report."""
    from collolab.core.study.files import run_study

    with progress_bar() as progress:
        note(*map(str, run_study(study, out, progress)))


@command
def plan(
    candidates: Candidates,
    options: PlanOptions,
    decoding: Decoding,
    forecast: Annotated[bool, Option("Print what other sizes of study could detect.")] = False,
    out: Out = None,
) -> None:
    """Choose what to have rated, and how often, within a budget."""
    from collolab.core.study.inputs import read_candidates
    from collolab.core.study.planning import make_plan

    design = options.design()
    planning = make_plan(read_candidates(candidates, decoding, design.measures), design, options.seed, decoding.lang)
    emit(planning.allocation.outlook() if forecast else planning.table, out)
    note(*map(str, planning.notes), planning)


@command
def gold(
    ratings: Ratings,
    reading: RatingsOptions,
    decoding: Decoding,
    options: GoldOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object with alpha, raters and items.")] = False,
    out: Out = None,
) -> None:
    """Make a gold standard from ratings, whose scale is 1 to 5 unless it is given or the file tells."""
    from collolab.core.base.export import jsonable
    from collolab.core.judgements.gold.reliability import overall_agreement

    made = _gold(ratings, decoding, reading, options)
    if as_json:
        facts = {"alpha": made.alpha, "alpha_low": made.agreement.low, "alpha_high": made.agreement.high}
        for name in ("scale", "method", "seed", "simulated", "raters", "items", "controls"):
            facts[name] = getattr(made, name)
        text = json.dumps(jsonable(facts | {"agreement": overall_agreement(made)}), ensure_ascii=False)
        print_bytes([f"{text}\n".encode()])
    if out or not as_json:
        emit(made.items, out)


@command
def model(
    ratings: Ratings,
    reading: RatingsOptions,
    decoding: Decoding,
    scoring: GoldOptions,
    options: Annotated[Options, Only("measures", "pooled", "seed")],
    compared: ModelOptions,
    candidates: Annotated[Path | None, Option("The rated phrases' counts or scores.")] = None,
    out: Out = None,
) -> None:
    """Print the effects of measures, conditions and groups of raters on the ratings, by mixed models."""
    from collolab.core.study.inputs import read_candidates, read_study
    from collolab.core.study.modelling import Modelling

    made, study = _gold(ratings, decoding, reading, scoring, compared.by), None
    if candidates:
        table = read_candidates(candidates, decoding, options.measures)
        study = read_study(table, made, inputs=Inputs(lang=decoding.lang), options=options)
    with progress_bar() as progress:
        found = Modelling(made, study, compared.by, progress, needed=True)
    emit(found.effects, out)
    note(found)
