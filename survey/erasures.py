"""What is kept of an erased rater: enough to know them again, and neither their label nor any answer."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db import models

from collolab.core.linguistics.keys import word_key

# Ratings by the digest of their item, in the order in which they were given.
Answers = dict[str, float]

# Such a label may only count the file's rows, and passes to someone else when they shift.
_NUMBERED = re.compile(r"(rater |person )?\d+")


def digest(project_key: UUID, *parts: object) -> str:
    """Stored erasures depend on this, so it must never change."""
    return hashlib.sha256(json.dumps([project_key.hex, *parts]).encode()).hexdigest()[:16]


def item_digests(project_key: UUID, items: Iterable[str]) -> list[str]:
    return [digest(project_key, word_key(item)) for item in items]


def run_digest(rater: Any) -> str:
    """The same in every backup and, for a platform's response, at every upload."""
    survey = rater.survey
    return digest(survey.project.folder_name, survey.secret, rater.entry, rater.response or rater.token)


def was_erased(rater: Any) -> bool:
    return Erasure.objects.filter(source=run_digest(rater)).exists()


class Erasure(models.Model):
    """It outlives its project, since a backup can bring the project back."""

    project_key = models.UUIDField(db_index=True, help_text="The project's `folder_name`.")
    source = models.CharField(max_length=16, db_index=True, help_text="A digest of their run, or their row of a file.")
    label = models.CharField(max_length=16, help_text="A digest.")
    items = models.JSONField(help_text="A digest of each item that they rated.")
    # One digest of them all. A digest of each rating could be undone by trying the scale's few points.
    answers = models.CharField(max_length=16, blank=True, help_text="Empty if release 0.2.0 or earlier erased them.")
    is_distinctive = models.BooleanField(default=False, help_text="Whether their answers alone tell them from others.")
    order = models.JSONField(default=list, help_text="The items that a survey gave them, in their own random order.")
    companions = models.JSONField(default=list, help_text="Digests of others in their file, to know the form by.")

    def digest_of(self, answers: Answers) -> str:
        """On the erased rater's items alone, since a later export may have further answers of theirs."""
        return digest(self.project_key, [answers.get(item) for item in self.items])

    def is_of(self, label: str, answers: Answers, companions: set[str]) -> bool:
        """Whether this is the erased rater, in a file with `companions`. Another file may have an r7 of its own."""
        has_label = digest(self.project_key, label) == self.label
        if not self.answers:
            return has_label and not answers.keys().isdisjoint(self.items)
        has_answers = bool(self.items) and self.digest_of(answers) == self.answers
        if _NUMBERED.fullmatch(label):
            return has_answers and (has_label or self.is_distinctive)
        # An earlier copy has fewer answers, and some may have been corrected since.
        has_order = list(answers) == [item for item in self.order if item in answers]
        is_same_form = not companions.isdisjoint(self.companions)
        return has_label and (has_answers or has_order or is_same_form)
