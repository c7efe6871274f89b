"""A questionnaire, its items, the people who take it and their answers."""

import secrets
import textwrap
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from collocations.models import Corpus, Expression, Extraction, Named, Project
from collolab.core.base.errors import InputError
from collolab.core.judgements.design.phrase_list import MAX_EXAMPLE, MAX_PHRASE
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.languages import language_choices
from survey.design import SurveyDesign
from survey.erasures import Erasure as Erasure  # Django finds a model here
from survey.wording import default_texts

# Every point is one digit, so that one key chooses it.
MAX_POINTS, MAX_DIGIT = 7, 9
# Without the characters that are mistaken for each other when a code is copied by hand.
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def new_code() -> str:
    return get_random_string(12, _CODE_LETTERS)


def _number(label: str, default: int, low: int, high: int, help_text: str) -> "models.IntegerField[int, int]":
    limits = [MinValueValidator(low), MaxValueValidator(high)]
    return models.IntegerField(label, default=default, validators=limits, help_text=help_text)


def _return_link(label: str) -> "models.URLField[str, str]":
    return models.URLField(label, max_length=500, blank=True, validators=[URLValidator(["https", "http"])])


class State(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Entry(models.TextChoices):
    LINK = "link", "Anyone with the link"
    PROLIFIC = "prolific", "Prolific"
    SONA = "sona", "SONA"
    INVITATION = "invitation", "Personal invitations"
    MEMBER = "member", "Members of the project"


# Those that pay or credit raters.
PANELS = (Entry.PROLIFIC, Entry.SONA)
# A rater can also have taken an exported survey elsewhere.
ELSEWHERE = {"qualtrics": "Qualtrics", "limesurvey": "LimeSurvey"}
ROUTES = [*Entry.choices, *ELSEWHERE.items()]


class ItemRole(models.TextChoices):
    CANDIDATE = "candidate"
    DISTRACTOR = "distractor"
    ANCHOR = "anchor"
    ATTENTION = "attention"
    PRACTICE = "practice"


UNSCORED = (ItemRole.PRACTICE, ItemRole.ATTENTION)
DRAWN = (ItemRole.ANCHOR, ItemRole.DISTRACTOR)


class Stage(models.TextChoices):
    """How far a rater has come."""

    QUESTIONS = "questions"
    INSTRUCTIONS = "instructions"
    RATING = "rating"
    FINISHED = "finished"
    SCREENED_OUT = "screened_out"
    WITHDRAWN = "withdrawn"


class Status(StrEnum):
    """What the researcher is told of a rater."""

    FINISHED = "finished"
    AT_WORK = "at work"
    LEFT = "left"
    SCREENED_OUT = "screened out"
    WITHDRAWN = "withdrawn"
    FINISHED_AND_WITHDREW = "finished, then withdrew"


UNDER_WAY = [Stage.QUESTIONS, Stage.INSTRUCTIONS, Stage.RATING]
ERASED = [Status.WITHDRAWN, Status.FINISHED_AND_WITHDREW]
RETURN_LINKS = ["finished_url", "screened_out_url", "declined_url"]
# The answers that have been given, but for those to practice items.
GIVEN = Q(position__gt=0, version__gt=0)


class Survey(Named):
    project = models.ForeignKey(Project, models.CASCADE, related_name="surveys")
    name = models.CharField(max_length=200, help_text="Only researchers see it.")
    secret = models.CharField(max_length=32, unique=True, default=new_secret)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    simulated = models.BooleanField(default=False)
    for_lists = models.BooleanField(default=False, help_text="Whether it collects what members judge from lists.")
    opened = models.DateTimeField(null=True)

    extraction = models.ForeignKey(Extraction, models.SET_NULL, null=True, related_name="surveys")
    stored_design = models.JSONField(db_column="design", default=dict, help_text="How the items were first chosen.")
    redrawn = models.JSONField(default=list, help_text="Keys of the controls that the researcher turned down.")

    items_per_rater = _number("Items per rater", 60, 15, 1000, "Controls included.")
    ratings_per_item = _number("Ratings per item", 10, 1, 1000, "How many people should rate each candidate.")
    timeout_minutes = _number(
        "Minutes until a rater has left",
        30,
        1,
        10_080,
        "Their unanswered items then go to others. They can still return.",
    )
    adaptive = models.BooleanField(
        "Assign items adaptively",
        default=False,
        help_text="After three ratings each, doubtful items get more. Clear items keep wide intervals.",
    )
    show_examples = models.BooleanField("Show an example sentence under each phrase", default=False)

    low = models.SmallIntegerField(default=Scale().low, help_text="The scale's lower end. Yes or no is 0 to 1.")
    high = models.SmallIntegerField(default=Scale().high, help_text="The scale's upper end.")

    lang = models.CharField("Language of the wording", max_length=8, choices=language_choices, default="en")
    wording = models.JSONField(default=dict)
    questions = models.JSONField(default=list)

    entry = models.CharField("Who takes part", max_length=10, choices=Entry, default=Entry.LINK)
    finished_url = _return_link("Completion link: finished")
    screened_out_url = _return_link("Completion link: screened out")
    declined_url = _return_link("Completion link: did not consent")
    earlier_links = models.JSONField(default=dict, help_text="The completion links of each earlier `entry`.")
    preregistration = models.JSONField(default=dict, help_text="The date, plan and text that were last downloaded.")

    route = "survey:detail"

    class Meta(Named.Meta):
        constraints = [
            models.CheckConstraint(condition=Q(simulated=False) | Q(state=State.CLOSED), name="simulated_stays_closed"),
            models.UniqueConstraint(fields=["project"], condition=Q(for_lists=True), name="one_survey_for_lists"),
        ]

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> Any:
        self.lock()
        if not self.simulated and self.raters.filter(changes__gt=0).exclude(stage=Stage.WITHDRAWN).exists():
            raise InputError("People have given ratings in this survey, so it can only be deleted with its project.")
        if self.gold_sources.exists():
            raise InputError("A gold standard was built on this survey. Delete that first.")
        return super().delete(*args, **kwargs)

    def url(self, page: str, *parts: int) -> str:
        return reverse(f"survey:{page}", args=[self.project_id, self.pk, *parts])

    @property
    def path(self) -> str:
        """Where raters come in."""
        return reverse("rating:run", args=[self.secret])

    @property
    def is_draft(self) -> bool:
        return self.state == State.DRAFT

    @property
    def is_for_members(self) -> bool:
        return self.entry == Entry.MEMBER

    @property
    def corpus(self) -> Corpus | None:
        return self.extraction.corpus if self.extraction else None

    @property
    def design(self) -> SurveyDesign | None:
        """None for a prepared list."""
        return SurveyDesign(**self.stored_design) if self.stored_design else None

    @property
    def is_planned(self) -> bool:
        """Whether its items were chosen to tell the measures apart."""
        return self.design is not None and self.design.rates_once

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high)

    @scale.setter
    def scale(self, ends: Sequence[int]) -> None:
        self.low, self.high = scale = Scale.of((ends[0], ends[1]))
        if scale.range >= MAX_POINTS or max(-scale.low, scale.high) > MAX_DIGIT:
            limit = f"at most {MAX_POINTS} points of one digit each"
            raise InputError(f"A survey cannot ask on the scale {scale}. Its scale has {limit}.", setting="scale")

    @property
    def texts(self) -> dict[str, str]:
        return default_texts(self.lang, self.scale.range + 1) | self.wording

    @property
    def labels(self) -> list[str]:
        """The names of the texts that label the scale's points."""
        return [f"scale_{place}" for place in range(1, self.scale.range + 2)]

    @property
    def points(self) -> list[tuple[int, str]]:
        """Each rating that can be given, with its label. A dash in the wording stands for no label."""
        labels = map(self.texts.__getitem__, self.labels)
        return [(rating, label if label.strip("-–—") else "") for rating, label in enumerate(labels, self.low)]

    @property
    def example_lang(self) -> str:
        """English where the project's glosses stand in for example sentences, as in the Russian example."""
        glosses = self.project.glosses
        first = self.items.first() if glosses else None
        return "en" if first and first.example == f"‘{glosses.get(first.phrase)}’" else self.project.language

    def completion_links(self, entry: str) -> dict[str, str]:
        """The RETURN_LINKS of those who came by this route."""
        if entry == self.entry:
            return {name: getattr(self, name) for name in RETURN_LINKS}
        return self.earlier_links.get(entry) or dict.fromkeys(RETURN_LINKS, "")

    def screens_out(self, entry: str = "") -> bool:
        """Prolific lets a study send people away only with a completion link that pays them for their time."""
        entry = entry or self.entry
        return entry not in PANELS or bool(self.completion_links(entry)["screened_out_url"])

    def rules_out(self, background: dict[str, str]) -> bool:
        """Only an answer that is known to be wrong counts against a rater, since an export may lack some."""
        return any(
            background.get(asked["name"]) in set(asked["options"]) - set(asked["accept"])
            for asked in self.questions
            if asked["accept"]
        )

    def newcomer(self, participant: str = "") -> "Rater":
        """Not saved, since nobody has a row before they consent."""
        return Rater(survey=self, entry=self.entry, participant=participant)

    def presence_cutoff(self) -> datetime:
        """Whoever was last seen before this has left."""
        return timezone.now() - timedelta(minutes=self.timeout_minutes)

    def lock(self) -> None:
        """Read the row afresh, and make others who lock it wait until the transaction ends."""
        self.refresh_from_db(from_queryset=Survey.objects.select_for_update(no_key=True))


class Item(models.Model):
    survey = models.ForeignKey(Survey, models.CASCADE, related_name="items")
    role = models.CharField(max_length=10, choices=ItemRole)
    # Practice items, attention checks and phrases that came without their lemmas have none.
    expression = models.ForeignKey(Expression, models.RESTRICT, null=True, related_name="items")
    phrase = models.CharField(max_length=MAX_PHRASE)
    example = models.CharField(max_length=MAX_EXAMPLE, blank=True)
    expected = models.SmallIntegerField(null=True, help_text="The answer that an attention check asks for.")
    item_set = models.CharField(max_length=MAX_PHRASE, blank=True, help_text="No rater sees two items of one set.")
    labels = models.JSONField(default=dict, help_text="The researcher's own, such as the condition.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.phrase

    @property
    def lacks_example(self) -> bool:
        return self.survey.show_examples and not self.example and self.role not in UNSCORED


class PersonalLink(models.Model):
    """An invitation to one run."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="invitations")
    name = models.CharField(max_length=200)
    code = models.CharField(max_length=32, unique=True, default=new_secret)

    class Meta:
        db_table = "survey_invitation"
        ordering = ["pk"]


class Rater(models.Model):
    survey = models.ForeignKey(Survey, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=200, blank=True, help_text="Only simulated raters have one.")
    token = models.CharField(max_length=32, unique=True, default=new_secret)
    withdrawal_code = models.CharField(max_length=12, db_index=True, default=new_code)
    entry = models.CharField(
        max_length=10, choices=ROUTES, default=Entry.LINK, help_text="The route that they came by."
    )
    participant = models.CharField(
        max_length=64, blank=True, help_text="A panel's ID, an invitation's code or a user's ID."
    )
    response = models.CharField(max_length=64, blank=True, help_text="Their ID on Qualtrics or LimeSurvey.")
    stage = models.CharField(max_length=12, choices=Stage)
    withdrew_from = models.CharField(max_length=12, choices=Stage, blank=True, help_text="Their stage until then.")
    background = models.JSONField(default=dict)
    failed_controls = models.BooleanField(default=False, help_text="Their items are handed out again.")
    changes = models.IntegerField(default=0, help_text="Goes up whenever their ratings change.")
    tallied = models.BooleanField(default=False, help_text="Whether the survey's tally holds their answers.")
    consented = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                # Qualtrics and LimeSurvey let one person respond twice.
                fields=["survey", "participant", "entry"],
                condition=~Q(participant="") & Q(response=""),
                name="one_run_per_id",
            )
        ]
        indexes = [models.Index(fields=["survey"], condition=Q(tallied=False), name="raters_to_tally")]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """Names the rater in exports and gold standards."""
        return self.name or f"r{self.pk}"

    @property
    def status(self) -> Status:
        if self.withdrew_from == Stage.FINISHED:
            return Status.FINISHED_AND_WITHDREW
        if self.stage not in UNDER_WAY:
            return Status[self.stage.upper()]
        # An export shows what has been, so nobody in it is at work.
        if self.response or self.last_seen < self.survey.presence_cutoff():
            return Status.LEFT
        return Status.AT_WORK

    @property
    def response_number(self) -> str:
        """The response's ID as its platform shows it, without LimeSurvey's seed."""
        return self.response.partition("-")[0]

    @property
    def printed_code(self) -> str:
        return "-".join(textwrap.wrap(self.withdrawal_code, 4))


class Answer(models.Model):
    """One place in a rater's order. It is made when they start, so answering never adds a row."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="answers", db_index=False)
    item = models.ForeignKey(Item, models.RESTRICT, related_name="answers")
    position = models.IntegerField(help_text="From 1. Practice items come before that.")
    reason = models.CharField(max_length=10, default="uniform")
    rating = models.SmallIntegerField(null=True, help_text="Empty if unanswered, or if the word was unknown.")
    seconds = models.FloatField(null=True)
    version = models.BigIntegerField(default=0, help_text="0 until answered. A higher one replaces a lower one.")
    device = models.IntegerField(default=0, help_text="Which of the rater's devices gave it. The first is 0.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "item"], name="one_rating_per_rater_and_item"),
            models.UniqueConstraint(fields=["rater", "position"], name="one_item_per_position"),
            models.CheckConstraint(condition=Q(rating__range=(-MAX_DIGIT, MAX_DIGIT)), name="rating_is_one_digit"),
        ]


class Tally(models.Model):
    """What the raters who have finished or left gave each item, so that a newcomer need not wait for a recount."""

    survey = models.OneToOneField(Survey, models.CASCADE, primary_key=True)
    sums = models.JSONField(default=dict, help_text="By item: ratings, unknowns, adaptive answers, sum of ratings.")
