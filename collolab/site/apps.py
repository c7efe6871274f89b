import sys
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db import transaction
from django.db.models.signals import pre_migrate

from survey.signals import rater_withdrew


class SiteConfig(AppConfig):
    name = "collolab.site"

    def ready(self) -> None:
        pre_migrate.connect(back_up_before_migrating, sender=self)
        rater_withdrew.connect(clear_the_log)


def clear_the_log(**signal: Any) -> None:
    """At once, so that it is done when the rater is told. The server's chores do it for every other deletion."""
    from collolab.site.server import checkpoint

    transaction.on_commit(checkpoint, robust=True)


def back_up_before_migrating(plan: list[Any], **signal: Any) -> None:
    from collolab.site import backups

    if plan and backups.applied_migrations():
        copy, days = backups.keep_copy("upgrade"), settings.SAFETY_COPY_DAYS
        print(f"Saved the site as {copy} before upgrading it. The copy is kept for {days} days.", file=sys.stderr)
