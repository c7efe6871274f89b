import secrets
from typing import Any

from django.db import models
from django.urls import reverse

from collocations.models import Dictionary, Extraction, Named, Project
from collolab.core.base.errors import InputError
from collolab.jobs.models import Job
from collolab.web.fields import FrameField


class Computed(models.Model):
    """A table of results in `evaluation.store`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64, unique=True)
    extraction = models.ForeignKey(Extraction, models.CASCADE, null=True, related_name="+")
    gold = models.ForeignKey("evaluation.GoldStandard", models.CASCADE, null=True, related_name="+")
    dictionary = models.ForeignKey(Dictionary, models.CASCADE, null=True, related_name="+")
    table = FrameField(default=b"")


class SavedEvaluation(Named):
    """Results as they stood when saved. Only a rater's withdrawal changes them.

    It holds its own copy of the candidates and the dictionary. It needs its gold standard in order to be redone.
    """

    class State(models.TextChoices):
        READY = "ready"
        REDOING = "redoing"
        # A rater withdrew, and the gold standard was gone. Release 0.1.0 let it be deleted.
        EMPTIED = "emptied"

    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    gold = models.ForeignKey("evaluation.GoldStandard", models.RESTRICT, null=True, related_name="evaluations")
    # Names the request to save, so that a job that runs twice saves once.
    request = models.UUIDField(unique=True)
    inputs = models.JSONField(help_text="The id, name and date of the candidates, gold standard and dictionary.")
    settings = models.JSONField()
    seed = models.PositiveIntegerField()
    version = models.CharField(max_length=40, help_text="Of Collolab.")
    simulated = models.BooleanField(help_text="Whether it rests on simulated ratings.")
    answers = models.JSONField(help_text="Which measure is best, by each reference.")
    # JSON, but as text, since PostgreSQL would reorder the tables' columns.
    report = models.TextField()
    metrics = FrameField()
    folder = models.BinaryField()
    state = models.CharField(max_length=10, choices=State, default=State.READY, help_text="Only `ready` has figures.")
    redone = models.DateTimeField(null=True, help_text="When it was last computed again, since a rater withdrew.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    route = "evaluation:report"

    class Meta(Named.Meta):
        db_table = "evaluation_evaluation"

    def save(self, *args: object, **kwargs: object) -> None:
        if not self._state.adding:
            raise InputError("A saved evaluation never changes. Save another.")
        super().save(*args, **kwargs)  # type: ignore[arg-type]

    @property
    def out_of_date(self) -> bool:
        return self.gold is not None and self.gold.has_newer_ratings

    @property
    def counted_gold(self) -> Any:
        """Its gold standard, limited to the group of raters that it was saved for."""
        return self.gold and self.gold.of_group(self.settings.get("raters", ""))

    @property
    def is_ready(self) -> bool:
        return self.state == self.State.READY

    @property
    def lost_its_gold(self) -> bool:
        return self.gold_id is None and "gold" in self.inputs


def new_secret() -> str:
    return secrets.token_urlsafe(18)


class SharedLink(models.Model):
    """Whoever has it may read one saved evaluation. Deleting it revokes that."""

    evaluation = models.OneToOneField(SavedEvaluation, models.CASCADE, related_name="link")
    secret = models.CharField(max_length=40, unique=True, default=new_secret)

    def get_absolute_url(self) -> str:
        return reverse("shared:report", args=[self.secret])
