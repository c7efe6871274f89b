"""Step 1: upload a corpus, check how it will be read, and import it."""

from collections import Counter
from copy import copy
from typing import Any

import pandas as pd
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import capfirst

from collocations import services
from collocations.access import project_view, runs_the_site
from collocations.forms import NameForm, ReadingForm, UploadForm
from collocations.models import Corpus, Project, Role
from collolab.core.association.sketch import commonest_nodes
from collolab.core.base.wording import counted
from collolab.core.corpus.preview import Preview, preview
from collolab.core.linguistics.languages import LANGUAGES
from collolab.core.linguistics.tagsets import TAGSETS
from collolab.web.forms import bound, input_errors
from collolab.web.pages import confirm, page
from collolab.web.tables import Column, Table

_SUGGESTED_NOUNS = 20


@project_view()
def corpora(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(UploadForm, request)
    if form.is_valid():
        with input_errors(form, "files"):
            return redirect(services.upload_corpus(project, form.cleaned_data["files"]))
    context = {"form": form, "corpora": project.corpora.select_related("job")}
    return page(request, "collocations/corpora.html", context | {"has_candidates": project.extractions.exists()})


@project_view()
def detail(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    corpus = get_object_or_404(project.corpora.select_related("job"), pk=pk)
    if corpus.ready:
        # Whoever watched the import goes straight on to the next step.
        if "importing" in request.GET and project.can_edit:
            return _go_on(request, corpus)
        form = bound(NameForm, request, instance=copy(corpus))
        if form.is_valid():
            return redirect(form.save())
        return page(request, "collocations/corpus.html", _contents(corpus) | {"form": form})
    if corpus.is_importing:
        return page(request, "collocations/importing.html", {"corpus": corpus, "job": corpus.job})
    return _check(request, corpus)


def _go_on(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    tokens, documents = corpus.summary["tokens"], corpus.summary["documents"]
    size = f"{tokens:,} tokens in {counted(documents, 'document')}"
    messages.success(request, f"{corpus.name} is ready, with {size}.")
    for note in corpus.summary["notes"]:
        messages.warning(request, note)
    return redirect(reverse("collocations:extract", args=[corpus.project_id], query={"corpus": corpus.pk}))


def _check(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    shown = preview(corpus.files(), corpus.read_options)
    options = corpus.read_options
    # Roles that were refused stay on the page, to be put right.
    roles = shown.columns if shown.format == "vertical" else [] if shown.format else list(options.columns or [])
    form = bound(ReadingForm, request, options=options, roles=roles, text_columns=shown.text_columns)
    if form.is_valid():
        with input_errors(form):
            install = "install" in request.POST and runs_the_site(request)
            if "import" not in request.POST and not install:
                services.set_options(corpus, form.options())
                return redirect(corpus)
            services.start_import(corpus, form.options(), install)
            return redirect(f"{corpus.get_absolute_url()}?importing")
    context = {
        "corpus": corpus,
        "job": corpus.job,
        "form": form,
        "preview": shown,
        "may_install": runs_the_site(request),
    }
    return page(request, "collocations/preview.html", context | _samples(shown))


def _samples(shown: Preview) -> dict[str, Any]:
    tokens = ["sample.sentence", "sample.word", "sample.lemma", "sample.tag"]
    tags = ["tags.tag", "tags.coarse", "tags.count"]
    tagset = TAGSETS.get(shown.tagset or "")
    return {
        "tagset": shown.tagger or (tagset.label if tagset else "your own map" if shown.options.tag_map else "none"),
        "language": LANGUAGES.get(shown.lang or "", shown.lang or "not recognised"),
        "tokens": Table("tokens", shown.tokens, tokens, "The first tokens", page_size=12),
        "documents": Table("documents", shown.documents, _document_columns(shown.documents), "The first documents"),
        "tags": Table("tags", shown.tags, tags, "Tags", page_size=12),
    }


def _document_columns(documents: pd.DataFrame) -> list[Column]:
    return [Column(name, capfirst(name)) for name in documents.columns.drop("file", errors="ignore")[:6]]


def _contents(corpus: Corpus) -> dict[str, Any]:
    index = corpus.index()
    tags = pd.DataFrame(Counter(corpus.summary["tags"]).most_common(), columns=["tag", "tokens"])
    return {
        "corpus": corpus,
        "language": LANGUAGES.get(index.lang, index.lang),
        "commonest": commonest_nodes(index, _SUGGESTED_NOUNS),
        "documents": Table("documents", index.documents, _document_columns(index.documents), "Documents", page_size=15),
        "tags": Table("tags", tags, ["sample.tag", "tags.tokens"], "Parts of speech"),
    }


@project_view(read=Role.EDITOR)
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    corpus = get_object_or_404(project.corpora, pk=pk)
    if request.method == "POST":
        services.delete_corpus(corpus)
        messages.success(request, f"{corpus.name} and its files were deleted.")
        return redirect("collocations:corpus", project.pk)
    consequence = "This removes its files from the server. Candidates and ratings stay, without their concordances."
    return confirm(request, f"Delete {corpus.name}?", consequence, "Delete the corpus", corpus.get_absolute_url())
