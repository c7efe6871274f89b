import sys
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_migrate


class SiteConfig(AppConfig):
    name = "collolab.site"

    def ready(self) -> None:
        pre_migrate.connect(back_up_before_migrating, sender=self)


def back_up_before_migrating(plan: list[Any], **signal: Any) -> None:
    from collolab.site import backups

    if plan and backups.applied_migrations():
        copy, days = backups.keep_copy("upgrade"), settings.SAFETY_COPY_DAYS
        print(f"Saved the site as {copy} before upgrading it. The copy is kept for {days} days.", file=sys.stderr)
