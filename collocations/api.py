"""The API of steps 1 and 2: corpora, extractions, a word's collocates, and one pair's scores and lines."""

from dataclasses import replace
from typing import Any

import pandas as pd
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, mixins, serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from collocations import services
from collocations.access import ProjectScoped, StoredViewSet, runs_the_site
from collocations.forms import selection
from collocations.models import Corpus, Extraction
from collocations.pairs import MOST_LINES, Pair
from collocations.uploads import Upload
from collolab.core.association.counts import MissingCounts
from collolab.core.association.explanation import contingency, explain
from collolab.core.association.options import DEFAULT_MEASURES, QUESTIONS, Given, Scoring
from collolab.core.association.sketch import contrast, word_patterns, word_sketch
from collolab.core.base.errors import InputError
from collolab.core.corpus.preview import preview
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.linguistics.patterns import DEPENDENT, HEAD
from collolab.jobs.serializers import JobSerializer
from collolab.web.api import endpoint, table, table_response
from collolab.web.api_defaults import JSONParser
from collolab.web.forms import uploaded
from collolab.web.options import OptionSetSerializer, api_field


class InProject(serializers.PrimaryKeyRelatedField):
    """The number of one of this project's records."""

    queryset: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(min_value=1, max_value=2**62), **options)

    def get_queryset(self) -> QuerySet[Any]:
        return self.queryset.filter(project=self.context["project"])


class ReadOptionsSerializer(OptionSetSerializer):
    """What is left out is recognised from the files. The language is the project's unless given."""

    sets = [ReadOptions]


class CorpusUploadSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    name = serializers.CharField(max_length=200, default="")
    hold = serializers.BooleanField(default=False, help_text="Do not start the import, so as to preview it first.")


class CorpusSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True, read_only=True)

    class Meta:
        model = Corpus
        exclude = ["project"]
        read_only_fields = ["ready", "options", "summary"]


def _word(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=200, **options)


def _texts(most: int, help: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=500), default=list, max_length=most, help_text=help
    )


class InSubcorpusSerializer(serializers.Serializer):
    subcorpus = _texts(1000, "Only such documents, as in author=Chekhov.")


class CountingSerializer(InSubcorpusSerializer):
    min_freq = api_field(Query.options()["min_freq"], default=Query.min_freq)


class CollocatesSerializer(CountingSerializer):
    word = _word(help_text="A lemma, or any of its forms.")
    patterns = _texts(30, "By default, all that suit the corpus.")
    measures = _texts(100, "Each pattern's rows come in the order of the first.")


class ComparisonSerializer(CountingSerializer):
    word = _word(help_text="A lemma, or any of its forms.")
    other = _word(required=False, help_text="By default the same word.")
    other_subcorpus = _texts(1000, "Only such documents, for the other word.")
    pattern = _word(required=False, help_text="By default the first that both words occur in, such as adj-noun.")


def _reading(**routing: Any) -> Any:
    """An endpoint that takes the options of reading."""
    gives = routing.pop("gives", {202: CorpusSerializer})
    return endpoint("post", ReadOptionsSerializer, gives, parser_classes=[JSONParser], **routing)


class CorpusViewSet(StoredViewSet, mixins.UpdateModelMixin):
    """A corpus can be searched once `ready` is true. Until then its `job` tells how the import is going."""

    serializer_class = CorpusSerializer
    queryset = Corpus.objects.select_related("job")
    filterset_fields = ["ready"]
    parser_classes = [JSONParser, MultiPartParser]

    @endpoint("post", CorpusUploadSerializer, {201: CorpusSerializer}, upload=True)
    def create(self, files: list[Any], hold: bool, name: str) -> Corpus:
        """Upload files, or an archive of many, and start their import."""
        corpus = services.upload_corpus(self.project, files, name)
        return corpus if hold else services.start_import(corpus, corpus.read_options)

    @_reading(gives="Preview")
    def preview(self, corpus: Corpus, **given: Any) -> dict[str, Any]:
        """How the corpus would be read with these options. Nothing is saved."""
        if corpus.ready:
            raise InputError("This corpus has been read already.")
        shown = preview(corpus.files(), ReadOptions.read(corpus.options | given))
        notes = [note.text for note in (shown.warning, *shown.notes, shown.advice) if note]
        return {name: getattr(shown, name) for name in settings.API_RESPONSES["Preview"]["properties"]} | {
            "notes": notes
        }

    @_reading(url_path="import", url_name="import")
    def start_import(self, corpus: Corpus, **given: Any) -> Corpus:
        """Import a corpus that was held, or whose import failed or was cancelled."""
        return services.start_import(corpus, ReadOptions.read(corpus.options | given))

    @_reading()
    def install(self, corpus: Corpus, **given: Any) -> Corpus:
        """Install the spaCy pipeline of a held corpus's language, and import it. For the site's first account."""
        if not runs_the_site(self.request):
            raise exceptions.PermissionDenied("Only the site's first account, which runs the server, can install.")
        return services.start_import(corpus, ReadOptions.read(corpus.options | given), install=True)

    @table()
    def documents(self, corpus: Corpus) -> pd.DataFrame:
        """Each document's name, size and metadata. Any column of text can pick a subcorpus."""
        return corpus.index().documents

    @table(CollocatesSerializer)
    def collocates(self, corpus: Corpus, patterns: list[str], measures: list[str], **given: Any) -> HttpResponseBase:
        """A word's collocates, pattern by pattern. By default they are ranked by logDice."""
        found = word_sketch(
            corpus.index(), _query(corpus, patterns, given), measures or ["log_dice", *DEFAULT_MEASURES]
        )
        return self._with_notes(found, lemma=found.reading.name)

    @table(ComparisonSerializer)
    def comparison(self, corpus: Corpus, pattern: str = "", **given: Any) -> HttpResponseBase:
        """The collocates of two words, or of one in two subcorpora, from most typical of the first to the second."""
        first = _query(corpus, [pattern] if pattern else [], given)
        second = replace(
            first, nodes=[given.get("other", given["word"])], subcorpus=selection(given["other_subcorpus"])
        )
        found = contrast(corpus.index(), first, second)
        return self._with_notes(found, lemmas=found.lemmas, pattern=found.pattern.name)

    def _with_notes(self, found: Any, **facts: Any) -> HttpResponseBase:
        response = table_response(self.request, found.table, self.action)
        if isinstance(response, Response):
            response.data |= facts | {"notes": list(map(str, found.notes))}
        return response


def _query(corpus: Corpus, patterns: list[str], given: dict[str, Any]) -> Query:
    patterns = patterns or word_patterns(corpus.index())
    return Query(patterns, [given["word"]], given["min_freq"], subcorpus=selection(given["subcorpus"]))


class ExtractSerializer(OptionSetSerializer):
    sets = [Query, Scoring]
    corpus = InProject(queryset=Corpus.objects)
    name = _word(default="")


class CountsUploadSerializer(OptionSetSerializer):
    sets = [Given, Scoring]
    file = serializers.FileField(help_text="Counts, or a list from Sketch Engine, AntConc 4 or UCS.")


class ExtractionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Extraction
        exclude = ["project", "directory"]


class ExtractionViewSet(StoredViewSet):
    """Lists of candidates. Quick work answers 201 with the extraction, and longer work 202 with a job."""

    serializer_class = ExtractionSerializer
    queryset = Extraction.objects.all()
    filterset_fields = ["name"]
    parser_classes = [JSONParser]

    @endpoint("post", ExtractSerializer, {201: ExtractionSerializer})
    def create(self, corpus: Corpus, name: str, **given: Any) -> Extraction:
        """Find candidates in a corpus. Once a job is done, its `result_url` ends in the extraction's number."""
        return services.start_extraction(corpus, Query.read(given), Scoring.read(given).measures, name)

    @endpoint(
        "post", CountsUploadSerializer, {201: ExtractionSerializer}, detail=False, parser_classes=[MultiPartParser]
    )
    def upload(self, file: Any, **given: Any) -> Extraction:
        """Score a table of counts. If it lacks any, the error names the fields to send with it."""
        upload = Upload.keep(self.project, uploaded(file))
        try:
            return upload.start(Given.read(given), Scoring.read(given).measures)
        except MissingCounts as missing:
            upload.discard()
            asked = {name: [f"The file does not give {QUESTIONS[name]}."] for name in missing.names}
            raise serializers.ValidationError(asked) from missing

    @table(parameters=[OpenApiParameter(name, many=True) for name in ("node", "pattern")])
    def candidates(self, extraction: Extraction) -> pd.DataFrame:
        """The candidates with their counts and scores. Asking for some nodes is quick at any size."""
        nodes = self.request.query_params.getlist("node")
        return extraction.rows(nodes) if nodes else extraction.table


class PairQuerySerializer(InSubcorpusSerializer):
    node, collocate, pattern = _word(), _word(), _word(default="", allow_blank=True)
    role = serializers.ChoiceField([HEAD, DEPENDENT], required=False, help_text="The candidate's node_role.")
    extraction = InProject(queryset=Extraction.objects, required=False)
    corpus = InProject(queryset=Corpus.objects, required=False)


class LinesQuerySerializer(PairQuerySerializer):
    limit = serializers.IntegerField(min_value=1, max_value=MOST_LINES, default=100)
    offset = serializers.IntegerField(min_value=0, max_value=2**53, default=0)


class PairViewSet(ProjectScoped, viewsets.GenericViewSet):
    queryset = Extraction.objects.none()

    @endpoint("get", PairQuerySerializer, "Pair", detail=False)
    def scores(self, **given: Any) -> dict[str, Any]:
        """A pair's counts, scores and formulas, from the newest extraction or corpus unless one is named."""
        pair = self._find(**given)
        table, at = pair.table, pair.at
        if table is None:
            raise exceptions.NotFound("This pair is in no list of candidates, and in no corpus of the project.")
        return {"candidate": table.iloc[at].to_dict(), "scores": explain(table, at), "cells": contingency(table, at)}

    @endpoint("get", LinesQuerySerializer, "Lines", detail=False)
    def concordance(self, limit: int, offset: int, **given: Any) -> dict[str, Any]:
        """The lines where a pair occurs, in corpus order."""
        lines = self._find(**given).lines(limit, offset)
        return {"count": lines.total, "results": lines.table()}

    @table(PairQuerySerializer, detail=False)
    def supplements(self, **given: Any) -> pd.DataFrame:
        """The usual adjectives of a pair's noun, and how often the pair takes each."""
        found = self._find(**given).supplements()
        if found is None:
            raise exceptions.NotFound("Usual adjectives are counted for a pattern in a corpus with parts of speech.")
        return found

    def _find(self, subcorpus: list[str], extraction: Any = None, corpus: Any = None, **words: Any) -> Pair:
        return Pair(**words).found_in(self.project, extraction, corpus, selection(subcorpus))


ROUTES = [
    ("corpora", CorpusViewSet, "corpus"),
    ("extractions", ExtractionViewSet, "extraction"),
    ("pair", PairViewSet, "pair"),
]
