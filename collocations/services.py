"""Making corpora and extractions, for the pages, the API and the demo."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from django.core.files import File
from django.core.files.storage import FileSystemStorage

from collocations.models import Corpus, Extraction, Project
from collolab.core.association.candidates import scored_parts
from collolab.core.association.counts import read_counts
from collolab.core.association.measures import DEFAULT_MEASURES, uses_model
from collolab.core.association.scoring import check_measures, ranked, with_model_scores
from collolab.core.base.errors import InputError, Note
from collolab.core.base.folders import delete_folder
from collolab.core.base.work import Progress, silent
from collolab.core.corpus.counting.counts import Counting
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.reading.blocks import without_endings
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search import subcorpus
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.taggers.pipelines import install_pipeline
from collolab.core.linguistics.languages import UNKNOWN, language
from collolab.jobs import running

NAME_LENGTH = 200
# A field with more values than this is no use in a list on a page.
MOST_FIELD_VALUES = 300


def upload_corpus(project: Project, uploads: Sequence[File], name: str = "") -> Corpus:
    """Keep the files for a preview. `start_import` reads them."""
    if not name:
        name = without_endings(str(uploads[0].name)) or "Corpus"
        if others := len(uploads) - 1:
            name += f" and {others} more"
    options = ReadOptions(lang=None if project.language == UNKNOWN else project.language)
    corpus = project.corpora.create(name=name[:NAME_LENGTH], options=asdict(options))
    try:
        for upload in uploads:
            # File systems limit a name's bytes. Its end holds the extension.
            FileSystemStorage(corpus.source).save(str(upload.name).encode()[-200:].decode(errors="ignore"), upload)
    except BaseException:
        corpus.delete()
        raise
    return corpus


def set_options(corpus: Corpus, options: ReadOptions) -> None:
    if corpus.ready or corpus.is_importing:
        raise InputError("This corpus has been read already, or is being read. To read it another way, add it again.")
    corpus.options = asdict(options)
    corpus.save(update_fields=["options"])


def start_import(corpus: Corpus, options: ReadOptions, install: bool = False) -> Corpus:
    """With `install`, the pipeline of the options' language is installed first, and tags the text."""
    set_options(corpus, options)
    work = install_and_import if install else import_corpus
    corpus.job = running.start(corpus.project, work, f"Reading {corpus.name}", "corpus", corpus_id=corpus.pk)
    corpus.save(update_fields=["job"])
    corpus.refresh_from_db()
    return corpus


def install_and_import(progress: Progress, corpus_id: int) -> str:
    corpus = Corpus.objects.get(pk=corpus_id)
    corpus.options["tagger"] = install_pipeline(language(corpus.read_options.lang or UNKNOWN), progress)
    corpus.save(update_fields=["options"])
    return import_corpus(progress, corpus_id)


def import_corpus(progress: Progress, corpus_id: int) -> str:
    """The job that builds a corpus's index."""
    row = Corpus.objects.filter(pk=corpus_id)
    if not (corpus := row.first()):
        raise InputError("The corpus has been deleted.")
    try:
        if not corpus.ready:
            index = build_index(corpus.files(), corpus.folder / "index", corpus.read_options, progress)
            row.update(ready=True, summary=index.summary | {"fields": subcorpus.fields(index, MOST_FIELD_VALUES)})
    finally:
        # A corpus that was deleted meanwhile must leave no files.
        if not row.exists():
            delete_folder(corpus.folder)
    shutil.rmtree(corpus.source, ignore_errors=True)
    return corpus.project.url("collocations:extract", corpus=corpus_id)


def extract(
    corpus: Corpus,
    query: Query,
    measures: Sequence[str] = DEFAULT_MEASURES,
    name: str = "",
    progress: Progress = silent,
) -> Extraction:
    """Count and score now, however long that takes."""
    counting = Counting(corpus.index(), query)
    nodes = counting.nodes
    counting.require_nodes()
    extraction = Extraction(
        project=corpus.project,
        corpus=corpus,
        name=name or _unused_name(nodes.lemmas, query, corpus),
        query=asdict(query) | {"patterns": [pattern.name for pattern in counting.patterns]},
        asked=nodes.lemmas,
        resolved=nodes.resolved,
        missing=nodes.missing,
    )
    extraction.fill(scored_parts(counting, measures, progress))
    extraction.patterns = counting.suited
    # A page shows the first few, and a long list of forms must not push the others out.
    extraction.notes = [note.text for note in sorted(counting.notes, key=lambda note: note.kind == "form")]
    progress(0.95, "Saving")
    extraction.save()
    return extraction


def start_extraction(corpus: Corpus, query: Query, measures: Sequence[str], name: str = "") -> Extraction:
    """`extract` for a request, which gets Pending if that takes long."""
    check_measures(measures)
    given = {"corpus_id": corpus.pk, "query": asdict(query), "measures": list(measures), "name": name}
    return scoring_work(corpus.project, _extract, f"Finding candidates in {corpus.name}", **given)


def scoring_work(project: Project, function: Callable[..., Extraction], label: str, **given: Any) -> Extraction:
    """The language model is loaded only by a worker, since it would stay in the server's memory."""
    if uses_model(given["measures"]):
        raise running.Pending(running.start(project, function, label, **given))
    return running.result(project, function, label, **given)


def _extract(progress: Progress, corpus_id: int, query: dict, measures: list[str], name: str) -> Extraction:
    return extract(Corpus.objects.get(pk=corpus_id), Query(**query), measures, name, progress)


def save_counts(
    project: Project,
    counts: pd.DataFrame,
    name: str,
    measures: Sequence[str] = DEFAULT_MEASURES,
    nodes: Sequence[str] = (),
    notes: Sequence[Note | str] = (),
    progress: Progress = silent,
) -> Extraction:
    """An extraction without a corpus, from bare counts or candidates."""
    table = read_counts(counts)
    if table.empty:
        raise InputError("has a header, but no candidates.", name)
    table = with_model_scores(table, measures, project.language, progress)
    table = ranked(table, measures)
    extraction = Extraction(project=project, name=name[:NAME_LENGTH], asked=list(nodes), notes=list(map(str, notes)))
    extraction.fill([table])
    extraction.save()
    return extraction


def _unused_name(nodes: Sequence[str], query: Query, corpus: Corpus) -> str:
    """Lists are chosen by name, so a second one of the same nodes is numbered."""
    kind = query.node_class or "node"
    words = ", ".join(nodes) if len(nodes) <= 3 else f"{len(nodes):,} {kind}s"
    # Room is left for the number.
    name = subcorpus.with_part(f"{words or f'Every {kind}'} in {corpus}", query.subcorpus)[: NAME_LENGTH - 10]
    numbered, number = name, 1
    while corpus.project.extractions.filter(name=numbered).exists():
        number += 1
        numbered = f"{name} ({number})"
    return numbered
