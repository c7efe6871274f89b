"""The pages that make corpora and lists of candidates, and delete them."""

from collections import Counter
from copy import copy

import pandas as pd
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from collocations import services
from collocations.access import chosen_corpus, deletion_view, named, no_corpus, project_view, runs_the_site
from collocations.forms import CountsForm, ExtractionForm, NameForm, ReadingForm, UploadForm
from collocations.models import Corpus, Project, Role
from collocations.uploads import Upload
from collolab.core.association.counts import MissingCounts
from collolab.core.association.options import QUESTIONS, Given
from collolab.core.association.sketch import commonest_nodes
from collolab.core.base.wording import counted
from collolab.core.corpus.preview import preview
from collolab.core.linguistics.languages import LANGUAGES, UNKNOWN
from collolab.core.linguistics.tagsets import TAGSETS
from collolab.web.forms import bound, input_errors, uploaded
from collolab.web.pages import page
from collolab.web.tables import Column, Table

_SUGGESTED_NOUNS = 20


@project_view()
def corpora(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(UploadForm, request)
    if form.is_valid():
        with input_errors(form, "files"):
            return redirect(services.upload_corpus(project, form.cleaned_data["files"]))
    language = "" if project.language == UNKNOWN else project.get_language_display()
    context = {"form": form, "corpora": project.corpora.select_related("job"), "language": language}
    return page(request, "collocations/corpora.html", context)


@project_view(rows="corpora")
def corpus_detail(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    if corpus.is_importing:
        return page(request, "site/job.html", {"job": corpus.job})
    if not corpus.ready:
        return _preview(request, corpus)
    summary, index = corpus.summary, corpus.index()
    # Whoever watched the import goes straight on to the next step.
    if "importing" in request.GET and corpus.project.can_edit:
        size = f"{summary['tokens']:,} tokens in {counted(summary['documents'], 'document')}"
        messages.success(request, f"{corpus} is ready, with {size}.")
        for note in summary["notes"]:
            messages.warning(request, note)
        return redirect(corpus.project.url("collocations:extract", corpus=corpus.pk))
    form = bound(NameForm, request, instance=copy(corpus))
    if form.is_valid():
        return redirect(form.save())
    tags = pd.DataFrame(Counter(summary["tags"]).most_common(), columns=["tag", "tokens"])
    context = {
        "corpus": corpus,
        "form": form,
        "language": LANGUAGES.get(index.lang, index.lang),
        "commonest": commonest_nodes(index, _SUGGESTED_NOUNS),
        "documents": _documents(index.documents, "Documents"),
        "tags": Table("tags", tags, ["sample.tag", "tags.tokens"], "Parts of speech"),
    }
    return page(request, "collocations/corpus.html", context)


def _preview(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    shown = preview(corpus.files(), corpus.read_options)
    form = bound(ReadingForm, request, options=corpus.read_options, preview=shown)
    may_install = runs_the_site(request)
    if form.is_valid():
        with input_errors(form):
            install = may_install and "install" in request.POST
            if install or "import" in request.POST:
                services.start_import(corpus, form.options(), install)
                return redirect(f"{request.path}?importing")
            services.set_options(corpus, form.options())
            return redirect(corpus)
    tokens = ["sample.sentence", "sample.word", "sample.lemma", "sample.tag"]
    tags = ["tags.tag", "tags.coarse", "tags.count"]
    context = {
        "corpus": corpus,
        "form": form,
        "preview": shown,
        "may_install": may_install,
        "tagset": TAGSETS.get(shown.tagset or ""),
        "language": LANGUAGES.get(shown.lang or "", shown.lang),
        "tokens": Table("tokens", shown.tokens, tokens, "The first tokens", page_size=12),
        "documents": _documents(shown.documents, "The first documents"),
        "tags": Table("tags", shown.tags, tags, "Tags", page_size=12),
    }
    return page(request, "collocations/preview.html", context)


def _documents(documents: pd.DataFrame, caption: str) -> Table:
    columns = [Column(name, capfirst(name)) for name in documents.columns if name != "file"]
    return Table("documents", documents, columns[:6], caption, page_size=15)


@project_view(read=Role.EDITOR)
def extract(request: HttpRequest, project: Project) -> HttpResponse:
    if not (corpus := chosen_corpus(request, project)):
        return no_corpus(request, "Find candidates")
    initial = {"subcorpus": request.GET.getlist("subcorpus")}
    if like := named(request, "like", project.extractions):
        initial = ExtractionForm.settings_of(like, respell="respell" in request.GET)
    form = bound(ExtractionForm, request, corpus=corpus, initial=initial)
    if form.is_valid():
        with input_errors(form):
            name = form.cleaned_data["name"]
            return redirect(services.start_extraction(corpus, form.query(), form.chosen_measures(), name))
    return page(request, "collocations/extract.html", {"form": form, "corpus": corpus})


@project_view(read=Role.EDITOR)
def upload_counts(request: HttpRequest, project: Project) -> HttpResponse:
    form, upload, questions = bound(CountsForm, request), None, []
    is_valid = form.is_valid()
    values = getattr(form, "cleaned_data", {})
    if values.get("token"):
        upload = Upload(project, values["token"].hex, values.get("file_name") or "The upload")
        questions = [name for name in QUESTIONS if name in request.POST]
    if is_valid:
        with input_errors(form, None if upload else "file"):
            upload = upload or Upload.keep(project, uploaded(values["file"]))
            try:
                return redirect(upload.start(Given.read(values), form.chosen_measures()))
            except MissingCounts as missing:
                questions = questions or missing.names
    for name in questions:
        form.fields[name].required = True
    return page(request, "collocations/counts.html", {"form": form, "upload": upload, "questions": questions})


delete_corpus = deletion_view(
    "corpora",
    "corpus",
    "This removes its files from the server. Candidates and ratings stay, without their concordances.",
    "collocations:corpus",
)
delete_extraction = deletion_view(
    "extractions",
    "list",
    "This removes the list and its evaluations. The corpus, the surveys and all ratings stay.",
    "collocations:candidates",
)
