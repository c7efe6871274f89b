"""Commands that compare, tune and combine measures."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from collolab.cli.output import Encoding, Lang, Out, emit, note, progress_bar
from collolab.core.base.names import names_in

if TYPE_CHECKING:
    from collolab.core.study.results import Results
    from collolab.core.study.study import Options

app = typer.Typer()

Candidates = Annotated[Path, typer.Argument(metavar="CANDIDATES", help="A table of candidates or of bare counts.")]
Gold = Annotated[Path | None, typer.Option("--gold", help="A gold standard, as `collolab gold` writes it.")]
Dictionary = Annotated[Path | None, typer.Option("--dictionary", help="Pairs, or one phrase a line as printed.")]
DictionaryColumns = Annotated[
    str | None,
    typer.Option("--dictionary-columns", help="Its column of phrases, or NODES,COLLOCATES, by heading or number."),
]
Nodes = Annotated[str | None, typer.Option("--nodes", help="The study's nodes, if not all that have candidates.")]
K = Annotated[int, typer.Option("-k", min=0, help="The length of a top list. 0 leaves the lists uncut.")]
Strict = Annotated[bool, typer.Option("--strict", help="Count only the verdict 'collocation' as a hit.")]
RatedOnly = Annotated[bool, typer.Option("--rated-only", help="Take unrated candidates out of the lists.")]
Metric = Annotated[str | None, typer.Option("--metric", help="The metric that decides.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="For whatever is drawn at random.")]


@app.command()
def evaluate(
    candidates: Candidates,
    gold: Gold = None,
    dictionary: Dictionary = None,
    dictionary_columns: DictionaryColumns = None,
    encoding: Encoding = None,
    lang: Lang = None,
    nodes: Nodes = None,
    measures: Annotated[str | None, typer.Option(help="Measures, or numeric columns of your own.")] = None,
    k: K = 10,
    pooled: Annotated[bool, typer.Option("--pooled", help="Rank all nodes' candidates as one list.")] = False,
    rated_only: RatedOnly = False,
    strict: Strict = False,
    metric: Metric = None,
    plan: Annotated[Path | None, typer.Option(help="The plan by which the rated items were chosen.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Print the means, and which may be the best.")] = False,
    tests: Annotated[bool, typer.Option("--tests", help="Print the paired tests in place of the metrics.")] = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Score each measure's top lists against a gold standard, a dictionary or both."""
    from collolab.core.study.study import Options

    options = Options(
        names_in(measures), k, metric or "precision", pooled=pooled, rated_only=rated_only, strict=strict, seed=seed
    )
    results = read_results(candidates, gold, dictionary, dictionary_columns, encoding, lang, nodes, options, plan)
    conclusions = results.conclusions
    if summary:
        emit(results.summary.reset_index(), out)
    else:
        emit(results.tests if tests else results.metrics, out)
    for outcome, conclusion in conclusions.items():
        note(f"{outcome.reference.label}: {conclusion}")


@app.command()
def tune(
    candidates: Candidates,
    gold: Gold = None,
    dictionary: Dictionary = None,
    dictionary_columns: DictionaryColumns = None,
    encoding: Encoding = None,
    lang: Lang = None,
    nodes: Nodes = None,
    k: K = 10,
    rated_only: RatedOnly = False,
    strict: Strict = False,
    metric: Metric = None,
    table: Annotated[str, typer.Option(help="What to print: summary, nodes, curve, grid or stability.")] = "summary",
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Find RRsum's best weights, and score them on nodes that the search never saw."""
    from collolab.core.base.errors import InputError
    from collolab.core.metrics import stability, tuning
    from collolab.core.study.study import Options

    results = read_results(
        candidates,
        gold,
        dictionary,
        dictionary_columns,
        encoding,
        lang,
        nodes,
        Options(k=k, rated_only=rated_only, strict=strict),
    )
    outcome = results.outcomes[0]
    found = tuning.tune(outcome, metric, seed)
    with progress_bar() as progress:
        tables = {
            "summary": lambda: found.summary,
            "nodes": lambda: found.nodes,
            "curve": lambda: found.curve,
            "grid": lambda: tuning.grid(outcome, metric, progress),
            "stability": lambda: stability.without_candidates(outcome, metric, seed=seed, progress=progress),
        }
        if table not in tables:
            raise InputError(f"There is no table '{table}'. Choose from {', '.join(tables)}.")
        result = tables[table]()
    emit(results.marked(result), out)
    note(f"{outcome.reference.label}: {found.sentence}")


@app.command()
def learn(
    candidates: Candidates,
    gold: Gold = None,
    dictionary: Dictionary = None,
    dictionary_columns: DictionaryColumns = None,
    encoding: Encoding = None,
    lang: Lang = None,
    strict: Strict = False,
    columns: Annotated[str | None, typer.Option(help="Numeric columns of your own to learn from as well.")] = None,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Add a column 'learned': a combination of measures, trained on the gold standard or else the dictionary."""
    from collolab.core.study.study import Options

    options = Options(strict=strict, learn="gold" if gold else "dictionary", learn_columns=names_in(columns), seed=seed)
    results = read_results(candidates, gold, dictionary, dictionary_columns, encoding, lang, None, options)
    emit(results.marked(results.candidates), out)
    note("Each node that the reference covers is scored by a model that never saw it.")


@app.command()
def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="A study file.")],
    out: Annotated[Path, typer.Option("--out", help="The folder for the tables and the report.")],
) -> None:
    """Run a whole analysis from one file, to tables and an HTML report."""
    from collolab.core.study.files import run_study, write_plan
    from collolab.core.study.spec import read_spec

    if read_spec(study).is_to_be_rated:
        with progress_bar() as progress:
            planning = write_plan(study, out, progress)
        for line in [*map(str, planning.notes), str(planning), f"The plan is {out / 'plan.csv'}."]:
            note(line)
        return
    with progress_bar() as progress:
        done, _ = run_study(study, out, progress)
    for outcome in done.outcomes:
        note(f"{outcome.reference.label}: {done.conclusions[outcome]}")
    note(f"The report is {out / 'report.html'}.")


def read_results(
    candidates: Path,
    gold: Path | None,
    dictionary: Path | None,
    dictionary_columns: str | None,
    encoding: str | None,
    lang: str | None,
    nodes: str | None,
    options: "Options",
    plan: Path | None = None,
) -> "Results":
    from collolab.core.association.counts import read_counts
    from collolab.core.base.files import File
    from collolab.core.judgements.design.plans import read_plan
    from collolab.core.linguistics.guessing import code_pages_of
    from collolab.core.study import results
    from collolab.core.study.inputs import read_study

    code_pages = code_pages_of(lang)
    table = read_counts(File.open(candidates, encoding, code_pages), options.measures)
    settings: dict = {"options": options, "nodes": names_in(nodes), "lang": lang or ""}
    if plan:
        settings["plan"] = read_plan(File.open(plan, encoding, code_pages))
    study = read_study(table, gold, dictionary, names_in(dictionary_columns), encoding, **settings)
    for how in study.dictionary_notes:
        note(f"{dictionary}: {how}")
    with progress_bar() as progress:
        found = results.evaluate(study, progress)
    for outcome in found.outcomes:
        for line in found.notes(outcome):
            note(f"{outcome.reference.label}: {line}")
    return found
