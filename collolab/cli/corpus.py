"""Commands that read a corpus, find its candidates and score them."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from collolab.cli.options import command
from collolab.cli.output import Out, emit, note, progress_bar
from collolab.core.association.options import Given, Marking, PooledRanks, Scoring
from collolab.core.base.errors import InputError
from collolab.core.base.options import Only, Option
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.study.options import Decoding

if TYPE_CHECKING:
    from collolab.core.corpus.index.store import Index


Source = Annotated[Path, typer.Argument(help="An index, or a corpus: a file, a folder or an archive.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster. By default $COLLOLAB_SCHEDULER.")
]


def _open(paths: list[Path], reading: ReadOptions, scheduler: str | None = None, out: Path | None = None) -> "Index":
    from collolab.core.corpus.opening import names_an_index, open_corpus

    with progress_bar() as progress:
        opened = open_corpus(paths, reading, out, progress, scheduler)
    if not names_an_index(paths):
        found = opened.summary
        tags = found["tagger"] or found["tagset"]
        note(f"Format: {found['format']}. Encoding: {found['encoding']}. Tags: {tags}. Language: {found['lang']}.")
        note(*opened.notes)
    return opened


@command
def index(
    corpus: Annotated[list[Path], typer.Argument(help="Files, folders or archives.")],
    out: Annotated[Path, typer.Option(help="The folder for the index.")],
    reading: ReadOptions,
    scheduler: Scheduler = None,
) -> None:
    """Read files, folders or archives into an index."""
    from collolab.core.base.wording import counted

    summary = _open(corpus, reading, scheduler, out).summary
    tokens, sentences = counted(summary["tokens"], "token"), counted(summary["sentences"], "sentence")
    note(f"Indexed {tokens} in {sentences} and {counted(summary['documents'], 'document')}.")


@command
def install(lang: Annotated[str, typer.Argument(help="The language, as a code such as es.")]) -> None:
    """Download and install spaCy's parser for a language."""
    from collolab.core.corpus.taggers.pipelines import install_pipeline
    from collolab.core.linguistics.guessing import language_code
    from collolab.core.linguistics.languages import language

    wanted = language(language_code(lang))
    if wanted.pipeline_licence:
        note(f"The licence of {wanted.pipeline} is {wanted.pipeline_licence}, which forbids commercial use.")
    with progress_bar() as progress:
        install_pipeline(wanted, progress)
    note(f"Installed {wanted.pipeline}.")


@command
def concordance(
    source: Source,
    node: Annotated[str, typer.Option(help="The node, as a lemma or any of its forms.")],
    collocate: Annotated[str, typer.Option(help="The word that goes with it.")],
    query: Annotated[Query, Only("subcorpus", "merges", "span")],
    reading: ReadOptions,
    pattern: Annotated[str | None, Option("By default, the first pattern that joins the two.")] = None,
    limit: Annotated[int | None, Option("At most so many lines.", least=0)] = None,
    offset: Annotated[int, Option("Start after so many lines.", least=0)] = 0,
    out: Out = None,
    scheduler: Scheduler = None,
) -> None:
    """Show the lines where a pair occurs."""
    from collolab.core.corpus.wording import concordance as lines

    corpus = _open([source], reading, scheduler)
    found = lines.concordance(corpus, node, collocate, pattern, limit, offset, query)
    note(*found.notes)
    if found.total:
        note(f"{len(found.lines):,} of {found.total:,} lines, by the pattern {found.pattern}.")
    emit(found.table(), out)


@command
def extract(
    source: Source,
    query: Query,
    reading: ReadOptions,
    scoring: Scoring,
    nodes_file: Annotated[Path | None, Option("A list or table of the nodes.")] = None,
    stop_list: Annotated[Path | None, Option("A list or table of stop words.")] = None,
    out: Out = None,
    scheduler: Scheduler = None,
) -> None:
    """Find and score candidates, in an index or straight from a corpus."""
    from collolab.core.association.candidates import scored_parts
    from collolab.core.association.scoring import check_measures
    from collolab.core.corpus.counting.counts import Counting
    from collolab.core.linguistics.patterns import parse_pattern

    # A mistyped name shows before the corpus is read for nothing.
    check_measures(scoring.measures)
    query = replace(
        query,
        patterns=[parse_pattern(name).name for name in query.patterns],
        nodes=[*query.nodes, *_words_in(nodes_file)],
        stop_words=[*query.stop_words, *_words_in(stop_list)],
    )
    counting = Counting(_open([source], reading, scheduler), query)
    with ExitStack() as bar:
        parts = scored_parts(counting, scoring.measures, bar.enter_context(progress_bar()), scheduler)
        first = next(parts)
        if not out:
            bar.close()  # while it is shown, it takes over standard output
        emit(first, out, parts)
    note(*counting.notes)


def _words_in(file: Path | None) -> list[str]:
    if not file:
        return []
    from collolab.core.association.wordlists import read_words

    return read_words(file)


@command
def score(
    counts: Annotated[Path, typer.Argument(help="Counts, or a list from Sketch Engine, AntConc or UCS.")],
    given: Given,
    decoding: Decoding,
    scoring: Scoring,
    pooled: PooledRanks = False,
    out: Out = None,
) -> None:
    """Add association measures to a table of counts."""
    from collolab.core.association.counts import MissingCounts, import_counts
    from collolab.core.association.scoring import score as with_scores

    try:
        table, notes = import_counts(decoding.open(counts), given, scoring.measures)
    except MissingCounts as error:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in error.names)
        raise InputError(f"{error.cause} Add {flags}.", error.file) from error
    note(*notes)
    emit(with_scores(table, scoring.measures, pooled), out)


@command
def annotate(
    source: Source,
    text: Annotated[Path, typer.Argument(help="A file of plain text, of up to 50,000 characters.")],
    marking: Marking,
    reading: ReadOptions,
    gold: Annotated[Path | None, Option("A gold standard, whose verdicts are added.")] = None,
    out: Out = None,
) -> None:
    """List the collocations of a text, scored against a corpus, with their character offsets."""
    from collolab.core.association import annotation
    from collolab.core.base.files import File
    from collolab.core.judgements.gold.table import read_gold

    content = File.open(text).text()
    items = read_gold(gold) if gold else None
    corpus = _open([source], reading)
    emit(annotation.annotate(corpus, content, gold=items, **vars(marking)), out)
