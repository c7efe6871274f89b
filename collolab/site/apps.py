import sys
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_migrate


class SiteConfig(AppConfig):
    name = "collolab.site"

    def ready(self) -> None:
        pre_migrate.connect(back_up_before_migrating, sender=self)


def back_up_before_migrating(plan: list[Any], **signal: Any) -> None:
    from collolab.site.backups import archive, rows

    if plan and rows.applied_migrations():
        print(f"Saved the site as {archive.keep_copy('upgrade')} before upgrading it.", file=sys.stderr)
