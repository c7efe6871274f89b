"""Imported ratings and gold standards in the REST API."""

from dataclasses import replace
from typing import Annotated, Any

import pandas as pd
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, serializers
from rest_framework.parsers import MultiPartParser

from collocations.access import StoredViewSet
from collocations.api import InProject
from collolab.core.base.errors import InputError
from collolab.core.base.options import Only
from collolab.core.base.work import silent
from collolab.core.judgements.gold.reliability import TABLES, by_background
from collolab.core.judgements.importing.layout import SETTINGS, USES
from collolab.core.judgements.options import GoldOptions, RatingsOptions
from collolab.core.study.options import Decoding
from collolab.jobs import running
from collolab.web.api import endpoint, table, table_response
from collolab.web.api_defaults import JSONParser
from collolab.web.forms import uploaded
from collolab.web.options import OptionSetSerializer, api_field
from evaluation.gold import imports, services
from evaluation.gold.erasing import erase_imported_rater
from evaluation.models import GoldSource, GoldStandard, RatingsImport
from survey.models import Survey

_READING = RatingsOptions.options()


class LayoutSerializer(OptionSetSerializer):
    sets = [Annotated[RatingsOptions, Only("labels", "controls", "repeats", "question")]]
    shape = api_field(_READING["shape"], allow_blank=False)
    uses = serializers.ListField(child=serializers.ChoiceField(list(USES)), required=False, help_text="One per column.")
    has_headings = api_field(_READING["headings"], allow_null=False)
    scale = api_field(_READING["scale"], allow_null=False)
    number_raters = serializers.BooleanField(required=False)


class RatingsUploadSerializer(serializers.Serializer):
    file = serializers.FileField()
    encoding = api_field(Decoding.options()["encoding"])


class RatingsImportSerializer(serializers.ModelSerializer):
    layout = LayoutSerializer(source="settings")

    class Meta:
        model = RatingsImport
        fields = ["id", "name", "created", "is_draft", "simulated", "size", "layout", "personal", "notes"]


class RatingsPreviewSerializer(RatingsImportSerializer):
    columns = serializers.ListField(child=serializers.CharField(), default=list, help_text="A draft's headings.")
    problem = serializers.CharField(allow_null=True, help_text="Why a draft cannot be confirmed as it is, if so.")
    asks = serializers.CharField(
        allow_null=True, help_text="The part of the layout that settles the problem, if one does."
    )

    class Meta(RatingsImportSerializer.Meta):
        fields = [*RatingsImportSerializer.Meta.fields, "columns", "problem", "asks"]

    def to_representation(self, imported: RatingsImport) -> dict[str, Any]:
        shown = super().to_representation(imported)
        if imported.is_draft:
            shown["columns"] = imported.layout.titles(imported.cells)
            try:
                imports.read_draft(imported)
            except InputError as error:
                parts: dict = {setting: part for part, setting in SETTINGS.items()}
                shown |= {"problem": str(error), "asks": parts.get(error.setting, error.setting)}
        return shown


class ImportedRaterSerializer(serializers.Serializer):
    rater = serializers.CharField(help_text="As in the import's ratings.")


class GoldSourceSerializer(serializers.ModelSerializer):
    class Meta:
        model = GoldSource
        fields = ["survey", "ratings_import", "prefix"]


class GoldSerializer(serializers.ModelSerializer):
    class Meta:
        model = GoldStandard
        exclude = ["project", "rows"]


class GoldDetailSerializer(GoldSerializer):
    out_of_date = serializers.BooleanField(help_text="Ratings have come in since, or a rater has withdrawn.")
    in_use = serializers.BooleanField(help_text="The project's results use it by default.")
    sources = GoldSourceSerializer(source="source_list", many=True)
    alpha = serializers.SerializerMethodField(help_text="Alpha of the retained raters. Null if undefined.")

    def get_alpha(self, gold: GoldStandard) -> float | None:
        # The gold standard may just have been made, so the answer must not be to ask again.
        with running.reporting(silent):
            return gold.agreement["after"]["alpha"]


class GoldSettingsSerializer(OptionSetSerializer):
    """Raters are left out or kept one by one, each for a reason, by `override`."""

    sets = [Annotated[GoldOptions, Only("method", "screen", "seed")]]
    name = serializers.CharField(max_length=200, required=False)


class NewGoldSerializer(GoldSettingsSerializer):
    surveys = serializers.ListField(child=InProject(queryset=Survey.objects), max_length=500, default=list)
    imports = serializers.ListField(child=InProject(queryset=RatingsImport.objects), max_length=500, default=list)


class OverrideSerializer(serializers.Serializer):
    rater = serializers.CharField()
    exclude = serializers.BooleanField(allow_null=True, help_text="Null lets the controls decide again.")
    reason = serializers.CharField(max_length=500, default="")


class QuestionSerializer(serializers.Serializer):
    question = serializers.CharField(trim_whitespace=False, help_text="A background question's name.")


class RatingsImportViewSet(StoredViewSet):
    """Files of ratings. Upload one, correct its guessed layout if need be, and confirm it."""

    queryset = RatingsImport.objects.all()
    serializer_class = RatingsPreviewSerializer
    brief_serializer_class = RatingsImportSerializer
    parser_classes = [JSONParser, MultiPartParser]
    filterset_fields = ["is_draft", "simulated"]

    @endpoint("post", RatingsUploadSerializer, {201: serializer_class}, upload=True)
    def create(self, file: Any, encoding: str | None = None) -> RatingsImport:
        """Make a draft. Personal columns are dropped at once, and the file is not kept."""
        return imports.start_import(self.project, uploaded(file, encoding))

    @endpoint("post", LayoutSerializer, parser_classes=[JSONParser])
    def layout(self, draft: RatingsImport, **changes: Any) -> RatingsImport:
        """Change parts of a draft's layout."""
        return _with_layout(draft, changes)

    @endpoint("post", LayoutSerializer, parser_classes=[JSONParser])
    def confirm(self, draft: RatingsImport, **changes: Any) -> RatingsImport:
        """Import the draft, with any last changes to its layout."""
        imports.confirm_import(_with_layout(draft, changes))
        return draft

    @table()
    def ratings(self, imported: RatingsImport) -> pd.DataFrame:
        """The ratings, or for a draft those that its layout would give."""
        return imports.read_draft(imported).table if imported.is_draft else imported.ratings

    @table()
    def matches(self, imported: RatingsImport) -> pd.DataFrame:
        """Each item, with its lemmas if its status is `matched`."""
        if imported.is_draft:
            raise InputError("Confirm the draft first.")
        return imports.match_import(imported)

    @endpoint("post", ImportedRaterSerializer, {204: None}, parser_classes=[JSONParser])
    def erase(self, imported: RatingsImport, rater: str) -> None:
        """Erase a rater who asks to withdraw, here and from the gold standards and reports that count them."""
        erase_imported_rater(imported, rater)


class GoldViewSet(StoredViewSet):
    """Gold standards. None changes: refresh, revise and override each answer with a new one."""

    queryset = GoldStandard.objects.order_by("-pk")
    serializer_class = GoldDetailSerializer
    brief_serializer_class = GoldSerializer
    parser_classes = [JSONParser]
    filterset_fields = ["simulated"]

    @endpoint("post", NewGoldSerializer, {201: serializer_class})
    def create(self, **given: Any) -> GoldStandard:
        """Make one from the present ratings of surveys and imports."""
        return services.make_gold(self.project, **given)

    @endpoint("post", gives={201: serializer_class})
    def refresh(self, gold: GoldStandard) -> GoldStandard:
        """The same settings and overrides, on its sources' present ratings."""
        return services.refresh_gold(gold)

    @endpoint("post", GoldSettingsSerializer, {201: serializer_class})
    def revise(self, gold: GoldStandard, **given: Any) -> GoldStandard:
        """The same ratings, with other settings."""
        return services.revise_gold(gold, **given)

    @endpoint("post", OverrideSerializer, {201: serializer_class})
    def override(self, gold: GoldStandard, **decision: Any) -> GoldStandard:
        """The same ratings, with one rater counted or left out for a reason."""
        return services.override_rater(gold, **decision)

    @endpoint("post")
    def use(self, gold: GoldStandard) -> GoldStandard:
        """Make it the gold standard that the project's results use by default."""
        services.use_gold(gold)
        return gold

    def perform_destroy(self, instance: GoldStandard) -> None:
        if reports := ", ".join(map(str, instance.evaluations.values_list("pk", flat=True))):
            raise InputError(f"Saved evaluations rest on this gold standard. Delete those first: {reports}.")
        instance.delete()

    @table(
        parameters=[OpenApiParameter("table", str, "path", enum=["ratings", *TABLES])], url_path="tables/<slug:table>"
    )
    def rows(self, gold: GoldStandard) -> HttpResponseBase:
        """One of its tables. `items` is the gold standard proper."""
        name = self.kwargs["table"]
        if name not in ("ratings", *TABLES):
            raise exceptions.NotFound(f"The tables are ratings, {', '.join(TABLES)}.")
        rows = gold.ratings() if name == "ratings" else gold.table(name)
        return table_response(self.request, rows, name, gold.simulated)

    @table(QuestionSerializer)
    def groups(self, gold: GoldStandard, question: str) -> pd.DataFrame:
        """A row for each answer to a background question."""
        return by_background(gold.computed, question)[0]

    @table(QuestionSerializer, url_path="group-scores")
    def group_scores(self, gold: GoldStandard, question: str) -> pd.DataFrame:
        """Each item's score in each of those groups."""
        return by_background(gold.computed, question)[1]


def _with_layout(draft: RatingsImport, changes: dict[str, Any]) -> RatingsImport:
    imports.save_layout(draft, replace(draft.layout, **changes), [SETTINGS.get(name, name) for name in changes])
    return draft


ROUTES = [
    ("rating-imports", RatingsImportViewSet, "ratings-import"),
    ("gold-standards", GoldViewSet, "gold"),
]
