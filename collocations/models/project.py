from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse

from collolab.core.linguistics.languages import language_choices


class Role(models.TextChoices):
    """In rising order of rights."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Project(models.Model):
    name = models.CharField(max_length=200)
    language = models.CharField(
        max_length=8, choices=language_choices, help_text="The language of the corpus and the raters."
    )
    description = models.TextField(blank=True, max_length=2000)
    glosses = models.JSONField(default=dict, blank=True, help_text="English glosses by lemma or phrase.")
    example = models.CharField(max_length=40, blank=True, help_text="Which of the demo's studies this is, if any.")
    created = models.DateTimeField(auto_now_add=True)
    # Not the row's number, which another database on the same home folder would give to another project.
    folder_name = models.UUIDField(default=uuid4, unique=True, editable=False)

    # The role of whoever is asking, set by access.project_for.
    role: str = Role.VIEWER

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    def url(self, route: str, /, *parts: object, **query: object) -> str:
        """The address of one of its pages. Parameters that are None or blank are left out."""
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return reverse(route, args=[self.pk, *parts], query=given)

    @classmethod
    @transaction.atomic
    def start(cls, owner: Any, **fields: Any) -> "Project":
        project = cls.objects.create(**fields)
        project.memberships.create(user=owner, role=Role.OWNER)
        project.role = Role.OWNER
        return project

    @property
    def folder(self) -> Path:
        """Holds all the project's files, so that backups and deletion find them. Store only paths relative to it."""
        return Path(settings.MEDIA_ROOT) / self.folder_name.hex

    def allows(self, needed: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(needed)

    @property
    def can_edit(self) -> bool:
        return self.allows(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return self.allows(Role.OWNER)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
