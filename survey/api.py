"""Endpoints for all that the researcher's survey pages do."""

from typing import Annotated, Any

import pandas as pd
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import mixins, serializers, viewsets

from collocations.access import ProjectScoped
from collocations.api import InProject
from collocations.models import Extraction, Role
from collolab.core.base.options import Only
from collolab.core.judgements.gold.labels import LABEL
from collolab.core.judgements.options import ITEMS_PER_RATER, Design, PlanOptions, budget_of
from collolab.jobs.serializers import JobSerializer
from collolab.web.api import endpoint, table
from collolab.web.forms import uploaded
from collolab.web.options import OptionSetSerializer
from survey import items, judging, planning, recruitment, runs, services
from survey.configuring import configure
from survey.models import MAX_EXAMPLE, MAX_PHRASE, RETURN_LINKS, Item, ItemRole, State, Survey
from survey.platforms import exports
from survey.platforms.uploads import take_answers
from survey.ratings import Monitor
from survey.views import overview


def _text(longest: int = MAX_PHRASE, **options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=longest, required=False, **options)


def _words(required: bool = False, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=_text(), required=required, **options)


def _scale() -> serializers.ListField:
    help_text = "Its two ends, of up to 7 points. Yes or no is [0, 1]. The labels are scale_1... in the wording."
    return serializers.ListField(
        child=serializers.IntegerField(), min_length=2, max_length=2, required=False, help_text=help_text
    )


class QuestionSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=40)
    text = serializers.CharField(max_length=500)
    options = _words(help_text="With none, raters type their own answer.")
    accept = _words(help_text="The answers that let a rater go on. With none, everyone does.")
    required = serializers.BooleanField(required=False)  # type: ignore[assignment]
    groups = serializers.BooleanField(required=False, help_text="Whether raters are compared by their answer.")


class SurveySerializer(serializers.ModelSerializer):
    link = serializers.CharField(
        read_only=True, allow_null=True, help_text="For raters or their platform. Viewers do not get it."
    )
    wording = serializers.DictField(child=serializers.CharField(allow_blank=True), required=False)
    questions = QuestionSerializer(many=True, required=False)
    design = serializers.JSONField(source="stored_design", read_only=True, help_text="How the items were first chosen.")
    scale = _scale()

    class Meta:
        model = Survey
        read_only_fields = ["state", "simulated", "created", "opened", "extraction", "design"]
        fields = ["id", "name", "link", *read_only_fields, "items_per_rater", "ratings_per_item", "timeout_minutes"]
        fields += ["adaptive", "show_examples", "scale", "lang", "wording", "questions", "entry", *RETURN_LINKS]

    def to_representation(self, survey: Survey) -> dict[str, Any]:
        shown = super().to_representation(survey)
        if self.context["project"].can_edit:
            return shown | {"link": recruitment.entry_link(self.context["request"], survey)}
        # A completion link earns its holder a payment.
        return shown | dict.fromkeys(RETURN_LINKS, "")


class DraftSerializer(serializers.ModelSerializer):
    attention_checks = serializers.IntegerField(min_value=0, max_value=items.MAX_UNSCORED, required=False)
    compare_groups = serializers.BooleanField(required=False, help_text="Lets learners take part too.")
    scale = _scale()

    class Meta:
        model = Survey
        fields = ["name", "items_per_rater", "ratings_per_item", "adaptive", "lang"]
        fields += ["attention_checks", "compare_groups", "scale"]
        extra_kwargs = {"name": {"required": False}}


class SurveyDesignSerializer(OptionSetSerializer, DraftSerializer):
    sets = [Design, Annotated[PlanOptions, Only("raters", "seed")]]
    extraction = InProject(queryset=Extraction.objects.all())

    class Meta(DraftSerializer.Meta):
        fields = ["extraction", *DraftSerializer.Meta.fields]

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        size = given.get("items_per_rater", ITEMS_PER_RATER)
        given["budget"] = budget_of(given.get("budget"), given.pop("raters", None), size)
        given["measures"] = given.get("measures") or planning.compared_measures(given["extraction"])
        return given


class OwnPhrasesSerializer(DraftSerializer):
    phrases = serializers.CharField(
        required=False, trim_whitespace=False, help_text="One a line, or a table with the column phrase."
    )
    file = serializers.FileField(required=False, help_text="With phrase, and optionally role, context, set and labels.")

    class Meta(DraftSerializer.Meta):
        fields = ["phrases", "file", *DraftSerializer.Meta.fields]


class AnswersUploadSerializer(serializers.Serializer):
    file = serializers.FileField()


class OpeningSerializer(serializers.Serializer):
    without_controls = serializers.BooleanField(default=False, help_text="Open with too few controls to screen raters.")


class ItemSerializer(serializers.ModelSerializer):
    node = serializers.ReadOnlyField(source="expression.node", allow_null=True)
    pattern = serializers.ReadOnlyField(source="expression.pattern", allow_null=True)
    collocate = serializers.ReadOnlyField(source="expression.collocate", allow_null=True)
    set = serializers.ReadOnlyField(source="item_set")

    class Meta:
        model = Item
        fields = ["id", "role", "node", "pattern", "collocate", "phrase", "example", "expected", "set", "labels"]
        read_only_fields = ["role", "expected", "labels"]


class NewItemSerializer(serializers.Serializer):
    role = serializers.ChoiceField(ItemRole.choices, default=ItemRole.CANDIDATE)
    phrase = _text(default="", help_text="An attention check needs none.")
    node = _text()
    collocate = _text()
    pattern = _text()
    example = _text(MAX_EXAMPLE)
    set = _text()
    labels = serializers.DictField(child=_text(), default=dict)


class EntryChoiceSerializer(serializers.Serializer):
    keys = serializers.ListField(child=serializers.CharField(), required=False, help_text="By default, all.")


class InviteesSerializer(serializers.Serializer):
    names = _words(required=True)


class JudgementSerializer(serializers.Serializer):
    item = serializers.IntegerField(min_value=1, max_value=2**62, required=False, help_text="Or else a candidate:")
    node = _text(MAX_EXAMPLE)
    collocate = _text(MAX_EXAMPLE)
    pattern = _text(MAX_EXAMPLE, default="", allow_blank=True)
    phrase = _text(help_text="As the candidate has it.")
    verdict = serializers.ChoiceField(list(judging.RATINGS), required=False)
    wording = _text(help_text="Replaces the phrase.")
    example = _text(MAX_EXAMPLE, allow_blank=True, trim_whitespace=False)
    version = serializers.IntegerField(
        min_value=1, max_value=2**53, required=False, help_text="By default the time in ms."
    )


class JudgementsSerializer(serializers.Serializer):
    judgements = serializers.ListField(child=JudgementSerializer(), max_length=1000)


METHODS = ["get", "post", "patch", "delete"]
_FILE = {(200, "application/octet-stream"): bytes}
_CREATED = {201: SurveySerializer}


class SurveyViewSet(ProjectScoped, viewsets.ModelViewSet):
    """Questionnaires. A new one is a draft, whose items and questions can change until it opens."""

    serializer_class = SurveySerializer
    queryset = Survey.objects.all()
    filterset_fields = ["state", "simulated"]
    lookup_url_kwarg = "survey_id"
    http_method_names = METHODS

    @endpoint("post", OpeningSerializer)
    def open(self, survey: Survey, without_controls: bool) -> Survey:
        """Take raters. The first opening freezes the items and the background questions."""
        return services.open_survey(survey, without_controls)

    @endpoint("post")
    def pause(self, survey: Survey) -> Survey:
        """Take no new raters, and let those at work finish."""
        return services.stop_survey(survey, State.PAUSED)

    @endpoint("post")
    def close(self, survey: Survey) -> Survey:
        """Take no more answers. Raters can still withdraw."""
        return services.stop_survey(survey, State.CLOSED)

    @endpoint("post", gives=_CREATED)
    def copy(self, survey: Survey) -> Survey:
        """A draft with the same items, wording and settings."""
        return services.copy_survey(survey)

    @endpoint("post", gives=_CREATED)
    def judge(self, survey: Survey) -> Survey:
        """A survey of the same candidates, which members judge in place of a panel."""
        return judging.copy_for_members(survey)

    @table()
    def ratings(self, survey: Survey) -> pd.DataFrame:
        """One row an answer, with position and seconds. The rating is blank where the word was unknown."""
        return Monitor(survey).ratings

    @table()
    def coverage(self, survey: Survey) -> pd.DataFrame:
        """Each item's number of ratings."""
        return Monitor(survey).coverage

    @table()
    def raters(self, survey: Survey) -> pd.DataFrame:
        """Each rater's status, time and screening."""
        return Monitor(survey).raters

    @table(read_role=Role.EDITOR)
    def participants(self, survey: Survey) -> pd.DataFrame:
        """Panels' IDs or invited names, for payment and credit."""
        return Monitor(survey).participants

    @endpoint("get", gives={(200, "image/svg+xml"): bytes}, read_role=Role.EDITOR)
    def qr(self, survey: Survey) -> HttpResponseBase:
        """An open link as a QR code."""
        return overview.qr_code(self.request, survey)

    @endpoint("get", gives={(200, "text/html"): str})
    def printable(self, survey: Survey) -> HttpResponseBase:
        """The whole questionnaire, for an ethics board."""
        return overview.printable(self.request, survey)

    # Both files hold the completion links.
    @endpoint("get", gives=_FILE, read_role=Role.EDITOR)
    def qualtrics(self, survey: Survey) -> HttpResponseBase:
        """An opened survey as a .qsf file for Qualtrics."""
        return exports.download(survey, "qsf")

    @endpoint("get", gives=_FILE, read_role=Role.EDITOR)
    def limesurvey(self, survey: Survey) -> HttpResponseBase:
        """An opened survey as a .lss file for LimeSurvey."""
        return exports.download(survey, "lss")

    @endpoint("post", SurveyDesignSerializer, _CREATED)
    def create(self, extraction: Extraction, **options: Any) -> Survey:
        """Build a draft for a goal from the measures' top lists, with controls. A large one is built by a job."""
        return planning.start_building(extraction, **options)

    @endpoint("post", OwnPhrasesSerializer, _CREATED, detail=False)
    def phrases(self, file: Any = None, **options: Any) -> Survey:
        """Build a draft from your own phrases, as text or as a file. It needs no corpus."""
        return services.survey_from_phrases(self.project, file=file and uploaded(file), **options)

    def perform_update(self, serializer: Any) -> None:
        configure(serializer.instance, **serializer.validated_data)

    @endpoint("post", SurveyDesignSerializer, "SurveyEstimate", detail=False)
    def estimate(self, extraction: Extraction, **options: Any) -> dict[str, Any]:
        """How many raters and minutes a design would take, and what it could detect. Nothing is stored."""
        allocation = planning.estimate(extraction, **options)
        return {
            "items": allocation.counts,
            **vars(allocation.cost),
            "nodes": allocation.nodes,
            "added": allocation.added,
            "ratings": allocation.ratings,
            "detectable": allocation.forecast.detectable,
            "forecast": str(allocation.forecast),
            "outlook": allocation.outlook(),
            "notes": [str(note) for note in allocation.notes],
        }

    @endpoint("get", gives="SurveyReview")
    def plan(self, survey: Survey) -> dict[str, Any]:
        """What this survey takes, and what keeps it from opening."""
        return vars(services.review(survey)) | vars(services.survey_plan(survey))

    @endpoint("get", gives={(200, "text/plain"): str})
    def preregistration(self, survey: Survey) -> HttpResponseBase:
        """The plan as it was last fixed, as text. A report lists any departure from it."""
        return planning.download_preregistration(survey)

    @endpoint("post", gives={(200, "text/plain"): str}, beside=preregistration)
    def fix_plan(self, survey: Survey) -> HttpResponseBase:
        """Fix a draft's plan as it stands, and give it as a preregistration."""
        planning.preregister(survey)
        return planning.download_preregistration(survey)

    @endpoint("get", gives="SurveyProgress")
    def progress(self, survey: Survey) -> dict[str, Any]:
        """The figures of the live page."""
        return Monitor(survey).summary()

    @endpoint("post", gives={202: JobSerializer})
    def examples(self, survey: Survey) -> Any:
        """Start a job that finds example sentences for the items that have none."""
        return items.start_finding_examples(survey)

    @table()
    def entries(self, survey: Survey) -> pd.DataFrame:
        """The dictionaries' entries for the survey's nouns that are no items yet."""
        return items.unasked_entries(survey)

    @endpoint("post", EntryChoiceSerializer, _CREATED, beside=entries)
    def add_entries(self, survey: Survey, **given: Any) -> Survey:
        """Add dictionary entries as candidates."""
        items.add_entries(survey, **given)
        return survey

    @endpoint("post", gives={204: None}, url_path="raters/<int:rater_id>/erase")
    def erase(self, survey: Survey) -> None:
        """Erase the answers of a rater who asks to withdraw."""
        runs.withdraw(get_object_or_404(survey.raters, pk=self.kwargs["rater_id"]))

    @table(read_role=Role.EDITOR)
    def invitations(self, survey: Survey) -> pd.DataFrame:
        """Personal links. They work while the survey's `entry` is `invitation`."""
        return recruitment.invitations_frame(survey, self.request)

    @endpoint("post", InviteesSerializer, {204: None}, beside=invitations)
    def invite(self, survey: Survey, names: list[str]) -> None:
        """Make a personal link for each new name."""
        recruitment.invite(survey, names)

    @endpoint("post", AnswersUploadSerializer, "SurveyReceipt", upload=True)
    def answers(self, survey: Survey, file: Any) -> Any:
        """Add what is new in an export from Qualtrics or LimeSurvey."""
        return take_answers(survey, uploaded(file))


class ItemViewSet(ProjectScoped, mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """A survey's items. They can change while it is a draft."""

    serializer_class = ItemSerializer
    queryset = Item.objects.select_related("expression")
    project_field = "survey__project"
    filterset_fields = ["role"]
    http_method_names = METHODS

    def initial(self, *args: Any, **kwargs: Any) -> None:
        super().initial(*args, **kwargs)
        self.survey = get_object_or_404(self.project.surveys, pk=kwargs["survey_id"])
        self.queryset = self.queryset.filter(survey=self.survey)

    @endpoint("post", NewItemSerializer, {201: ItemSerializer})
    def create(self, labels: dict[str, str], **given: Any) -> Item:
        labels = {LABEL + name: value for name, value in labels.items()}
        return items.add_typed(self.survey, **given, **labels)

    def perform_update(self, serializer: Any) -> None:
        items.reword(serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Item) -> None:
        items.drop_item(instance)

    @endpoint("post", gives={201: ItemSerializer})
    def redraw(self, item: Item) -> Item:
        """Replace a distractor or an anchor by a newly drawn one."""
        return items.redraw(item)


class JudgementViewSet(ProjectScoped, viewsets.GenericViewSet):
    @table()
    def list(self) -> pd.DataFrame:
        """The members' verdict on each pair that they judged, with its wording and example."""
        return judging.verdicts(self.project)

    @endpoint("post", JudgementsSerializer, {204: None})
    def create(self, **given: Any) -> None:
        """Accept, reject, skip or reword candidates, or pick their examples. All are saved, or none."""
        judging.record(self.project, self.request.user.pk, **given)


ROUTES = [
    ("surveys", SurveyViewSet, "survey"),
    ("surveys/<int:survey_id>/items", ItemViewSet, "survey-item"),
    ("judgements", JudgementViewSet, "judgement"),
]
