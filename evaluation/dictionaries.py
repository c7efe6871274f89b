"""A project's dictionaries: uploading one, checking how it is read, and seeing what became of its entries."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import pandas as pd
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from drf_spectacular.utils import OpenApiParameter
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser

from collocations.access import StoredViewSet, deletion_view, project_view
from collocations.models import Dictionary, DictionaryUpload, Extraction, Project, Role
from collolab.core.base.errors import InputError
from collolab.core.base.files import File, Source
from collolab.core.base.options import names_in
from collolab.core.base.work import Progress
from collolab.core.matching.dictionary import ALL_ROWS, DictionaryFile, dictionary_cells, entries_in, read_dictionary
from collolab.core.matching.entries import NOTHING_MATCHES, STATUSES, match_phrases
from collolab.core.metrics.references import DICTIONARY, expression_keys
from collolab.core.study.options import Inputs
from collolab.jobs import running
from collolab.web.api import table
from collolab.web.forms import bound, input_errors, uploaded
from collolab.web.options import api_field
from collolab.web.pages import page
from collolab.web.tables import Table, column
from evaluation.analysis import Analysis, matched_to
from evaluation.options import chosen_analysis

_PAIRS = ["node", "collocate", "pattern", "phrase"]


def add_dictionary(
    project: Project, file: Source, name: str = "", source: str = "", columns: Sequence[str] = ()
) -> Dictionary:
    """`source` says who made it, as in "model-labelled", and shows wherever the dictionary is used."""
    file = File.open(file, code_pages=project.code_pages)
    return _store(project, read_dictionary(file, columns), name or PurePath(file.name).stem, source)


def _store(project: Project, read: DictionaryFile, name: str, source: str) -> Dictionary:
    entries = read.entries
    dictionary = project.dictionaries.create(
        name=name[:200],
        source=source,
        size=len(entries),
        entries=entries,
        notes=list(map(str, read.notes)),
        pairs=entries.query("node != ''")[_PAIRS],
    )
    # The dictionary can be used at once. Its pairs may follow.
    with suppress(running.Pending):
        running.result(project, find_pairs, f"Reading the dictionary {dictionary.name}", dictionary=dictionary)
    return dictionary


def find_pairs(progress: Progress, dictionary: Dictionary) -> None:
    """Find the lemmas of every entry, from which surveys draw their controls."""
    corpus = dictionary.project.ready_corpora.first()
    index, lang = corpus.index() if corpus else None, dictionary.project.language
    pairs = match_phrases(dictionary.entries, index=index, lang=lang, progress=progress).query("node != ''")[_PAIRS]
    dictionary.pairs = pairs[~expression_keys(pairs).duplicated()]
    dictionary.save(update_fields=["pairs"])


def _statuses(analysis: Analysis) -> pd.DataFrame:
    """A dictionary's entries, with what became of each if there are candidates to match them to."""
    if analysis.dictionary and not analysis.extraction:
        return analysis.dictionary.entries
    return analysis.matches(DICTIONARY).drop(columns="entry")


class DictionaryUploadForm(forms.Form):
    file = forms.FileField(
        label="Dictionary or word list",
        help_text="One phrase a line, as printed, a table of phrases or pairs, or a marked corpus (.cupt, .conllulex).",
    )
    source = forms.CharField(
        max_length=500, required=False, help_text="Who made it, and its licence. Pages and reports quote this."
    )


class DictionaryColumnsForm(forms.Form):
    first = forms.ChoiceField(label="Column of phrases, or of nodes", required=False)
    second = forms.ChoiceField(label="Column of collocates", required=False)
    label = forms.ChoiceField(label="Column of yes and no, which says what is an entry", required=False)
    encoding = forms.CharField(
        label="Text encoding", required=False, help_text="Only if letters come out wrong, such as cp1251."
    )

    def offer_columns(self, cells: pd.DataFrame) -> None:
        starts = enumerate(cells.iloc[:3, :100].to_numpy().T, 1)
        columns = {place: f"{place}: {' · '.join(start)[:60]}" for place, start in starts}
        fields: Any = self.fields
        fields["first"].choices = {"": "Recognise from the file", **columns}
        fields["second"].choices = {"": "None", **columns}
        fields["label"].choices = {"": "Recognise from the file", ALL_ROWS: "None", **columns}

    def columns(self) -> list[str]:
        first, second, label = map(self.data.get, ("first", "second", "label"))
        if second and not first:
            raise InputError("Choose the column of the nodes too.")
        return list(filter(None, [first, second, label]))


@project_view()
def dictionaries(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(DictionaryUploadForm, request)
    if form.is_valid():
        with input_errors(form, "file"):
            file = uploaded(form.cleaned_data["file"])
            source = form.cleaned_data["source"]
            return redirect(project.dictionary_uploads.create(name=file.name, data=file.data, source=source))
    context = {
        "form": form,
        "dictionaries": project.dictionaries.all(),
        "uploads": project.dictionary_uploads.all(),
    }
    return page(request, "evaluation/dictionaries.html", context)


@project_view(read=Role.EDITOR, rows="dictionary_uploads")
def preview(request: HttpRequest, upload: DictionaryUpload) -> HttpResponse:
    project = upload.project
    if "discard" in request.POST:
        upload.delete()
        return redirect("evaluation:dictionaries", project.pk)
    form = DictionaryColumnsForm(request.POST or None)
    context: dict[str, Any] = {"upload": upload, "form": form}
    try:
        encoding = form.data.get("encoding", "").strip()
        table = dictionary_cells(File(upload.name, bytes(upload.data), encoding, project.code_pages))
        form.offer_columns(table.cells)
        read = entries_in(table, form.columns())
        if "add" in request.POST:
            return _add(request, upload, read)
        context |= {"read": read, "first": read.entries.head(8).to_dict("records")}
        if extraction := Analysis(project).extraction:
            entries = read.entries.to_dict("list")
            matched = running.result(project, _matched, "Matching entries", extraction=extraction, entries=entries)
            context |= {"matched": matched, "question": "" if matched else NOTHING_MATCHES}
    except InputError as error:
        context["question"] = error
    except running.Pending as pending:
        # It is matched once it is added, and its own page then asks.
        pending.job.delete()
    return page(request, "evaluation/dictionary_preview.html", context)


def _matched(progress: Progress, extraction: Extraction, entries: dict[str, list]) -> int:
    return matched_to(extraction, pd.DataFrame(entries), progress).query("status == 'matched'")["entry"].nunique()


def _add(request: HttpRequest, upload: DictionaryUpload, read: DictionaryFile) -> HttpResponse:
    added = _store(upload.project, read, PurePath(upload.name).stem, upload.source)
    upload.delete()
    messages.success(request, f"Added {added.name}, with {added.size:,} entries.")
    analysis = Analysis(upload.project)
    if analysis.is_complete:
        return redirect("evaluation:dashboard", upload.project_id)
    if analysis.gold:
        return redirect("evaluation:disagreements", upload.project_id)
    return redirect(added)


@project_view(rows="dictionaries")
def dictionary(request: HttpRequest, chosen: Dictionary) -> HttpResponse:
    analysis = chosen_analysis(chosen.project, request.GET, dictionary=chosen.pk)
    entries, status = _statuses(analysis), ""
    context: dict[str, Any] = {"dictionary": chosen, "query": analysis.given}
    if "status" in entries:
        counts = entries.groupby("status")["line"].nunique()
        status = next(name for name in (request.GET.get("status", ""), *STATUSES) if name in counts)
        context["statuses"] = [(name, text, counts[name]) for name, text in STATUSES.items() if name in counts]
        context["question"] = "" if "matched" in counts else NOTHING_MATCHES
        entries = entries[entries["status"].eq(status)]
    filled = [name for name in ("node", "collocate", "pattern") if entries[name].ne("").any()]
    table = Table("entries", entries, ["line", column("phrase", label="Entry"), *filled], f"Entries {status}")
    return page(request, "evaluation/dictionary.html", context | {"status": status, "entries": table})


delete = deletion_view(
    "dictionaries",
    "dictionary",
    "Its entries go for good. Saved evaluations keep their own copy.",
    "evaluation:dictionaries",
)


class DictionarySerializer(serializers.ModelSerializer):
    file = serializers.FileField(write_only=True, help_text="One phrase a line, or a table of phrases or pairs.")
    dictionary_columns = serializers.CharField(
        write_only=True, required=False, help_text=Inputs.options()["dictionary_columns"].help
    )
    encoding = api_field(Inputs.options()["encoding"], write_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="How the file was read.")

    class Meta:
        model = Dictionary
        fields = ["id", "name", "source", "size", "notes", "created", "file", "dictionary_columns", "encoding"]
        extra_kwargs = {"name": {"required": False}, "size": {"read_only": True}}

    def create(self, validated_data: dict[str, Any]) -> Dictionary:
        file = uploaded(validated_data.pop("file"), validated_data.pop("encoding", None))
        columns = names_in(validated_data.pop("dictionary_columns", ""))
        return add_dictionary(self.context["project"], file, columns=columns, **validated_data)


class DictionaryViewSet(StoredViewSet, mixins.CreateModelMixin):
    serializer_class = DictionarySerializer
    queryset = Dictionary.objects.all()
    parser_classes = [MultiPartParser]

    @table(parameters=[OpenApiParameter("extraction", int), OpenApiParameter("status", str, enum=list(STATUSES))])
    def entries(self, dictionary: Dictionary) -> pd.DataFrame:
        """The entries and, once there are candidates, what became of each."""
        return _statuses(chosen_analysis(self.project, self.request.query_params, dictionary=dictionary.pk))
