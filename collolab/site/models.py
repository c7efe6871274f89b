"""Secrets that let people in, and what the demo has loaded."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import models

from collocations.models import Project, Role


def digest(secret: str) -> str:
    """Secrets are stored as digests, so a copy of the database lets nobody in."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Secret(models.Model):
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def issue(self) -> str:
        """Save with a new secret, and return it. It cannot be shown again."""
        self.secret = secrets.token_urlsafe(24)
        self.digest = digest(self.secret)
        self.save()
        return self.secret


class ApiToken(Secret):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Invitation(Secret):
    """Lets one person join a project, and make an account if they have none."""

    LIFETIME = timedelta(days=14)
    link: str | None = None  # known only when it is made

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.EDITOR)
    invitee = models.CharField("Who is it for?", max_length=100, blank=True)
    inviter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.invitee or "Someone"

    @property
    def expires(self) -> datetime:
        return self.created + self.LIFETIME

    @property
    def is_open(self) -> bool:
        return datetime.now(UTC) < self.expires


class LoadedExample(models.Model):
    """An example that the demo has given this site. If its project is gone, the researcher deleted it."""

    name = models.CharField(max_length=40, unique=True)
