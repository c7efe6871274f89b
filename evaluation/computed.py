"""Slow tables, kept under a key so that each is made once."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import pandas as pd

import collolab
from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.jobs.models import Job
from evaluation.models import Computed

_MOST_KEPT, _MOST_WAITING = 200, 10


class Pending(Exception):
    """A job is making a table that the answer needs, or has failed to."""

    def __init__(self, job: Job) -> None:
        self.job = job


@dataclass(frozen=True)
class Shelf:
    """The place of one table. It is emptied when one of `inputs` is deleted."""

    project: Project
    name: str
    inputs: dict[str, Any]

    @property
    def key(self) -> str:
        return sha256(f"{collolab.__version__} {self.project.pk} {self.name}".encode()).hexdigest()

    def get(self) -> pd.DataFrame | None:
        row = Computed.objects.filter(key=self.key).first()
        return row.table if row else None

    def put(self, table: pd.DataFrame) -> pd.DataFrame:
        self._save(table=table)
        if gold := self.inputs.get("gold"):
            # Somebody may have withdrawn while it was made.
            Computed.objects.filter(key=self.key, gold__withdrawals__gt=gold.withdrawals).delete()
        old = Computed.objects.filter(project=self.project).order_by("-pk").values_list("pk", flat=True)[_MOST_KEPT:]
        Computed.objects.filter(pk__in=list(old)).delete()
        return table

    def job(self) -> Job | None:
        """The last one that was started to fill it."""
        row = Computed.objects.select_related("job").filter(key=self.key).first()
        return row.job if row else None

    def wait(self, start: Callable[[], Job]) -> pd.DataFrame:
        """Have a job fill it, unless one is at it or has failed. Raises Pending until the table is there."""
        job = self.job()
        if job is None or job.is_done:
            if Computed.objects.filter(project=self.project, job__state__in=Job.ACTIVE).count() >= _MOST_WAITING:
                raise InputError("Many of this project's results are being computed. Try again when they are done.")
            job = start()
            self._save(job=job)
        table = self.get()
        if table is None:
            raise Pending(job)
        return table

    def _save(self, **fields: Any) -> None:
        Computed.objects.update_or_create(key=self.key, defaults={"project": self.project, **self.inputs, **fields})
