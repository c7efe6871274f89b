"""Commands for Plank and Šimko's evaluation, and for finding the collocations of a text."""

from pathlib import Path
from typing import Annotated

import typer

from collolab.cli.corpus import Source, open_source, with_read_options
from collolab.cli.evaluate import Candidates, Dictionary, DictionaryColumns, Gold, Nodes, Seed, Strict, read_results
from collolab.cli.output import Encoding, Lang, Out, emit, note
from collolab.core.base.names import names_in
from collolab.core.corpus.reading.options import ReadOptions

app = typer.Typer()


@app.command()
def thresholds(
    candidates: Candidates,
    gold: Gold = None,
    dictionary: Dictionary = None,
    dictionary_columns: DictionaryColumns = None,
    encoding: Encoding = None,
    lang: Lang = None,
    nodes: Nodes = None,
    measures: Annotated[str | None, typer.Option(help="Measures beside MI, DFScore and modifiability.")] = None,
    strict: Strict = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Score each measure as a yes or no, at a threshold chosen on other nodes."""
    from collolab.core.metrics.thresholds import TOO_FEW_HITS, finding, thresholds_table
    from collolab.core.study.study import Options

    options = Options(names_in(measures) or ["mi"], strict=strict)
    outcomes = read_results(
        candidates, gold, dictionary, dictionary_columns, encoding, lang, nodes, options
    ).by_reference
    table = thresholds_table(list(outcomes.values()), seed)
    emit(table, out)
    for name, outcome in outcomes.items():
        own = table[table["reference"] == name]
        note(f"{outcome.reference.label}: {finding(own) if len(own) else TOO_FEW_HITS}")


@app.command()
@with_read_options
def annotate(
    source: Source,
    text: Annotated[Path, typer.Argument(help="A file of plain text, of up to 50,000 characters.")],
    read: ReadOptions,
    pattern: Annotated[
        list[str] | None, typer.Option(help="adj-noun, verb-noun, noun-noun, bigram or trigram. Repeatable.")
    ] = None,
    measure: Annotated[str, typer.Option(help="The measure that gives the score.")] = "log_dice",
    threshold: Annotated[float | None, typer.Option(help="The least score. By default MI and G² decide.")] = None,
    gold: Gold = None,
    out: Out = None,
) -> None:
    """List the collocations of a text, scored against a corpus, with their character offsets."""
    from collolab.core.association import annotation
    from collolab.core.base.files import File
    from collolab.core.judgements.gold.table import read_gold

    content, items = File.open(text).text(), read_gold(gold) if gold else None
    patterns = [name for listed in pattern or [] for name in names_in(listed)]
    with open_source(source, read) as index:
        emit(annotation.annotate(index, content, patterns, measure, threshold, items), out)
