"""Deleting a project of any size, while other projects' raters go on answering."""

import time
from typing import Any

from django.db import models
from django.db.models.deletion import get_candidate_relations_to_delete

from collocations.models import Membership, Project
from collolab.core.base.errors import InputError
from collolab.core.base.folders import delete_folder
from survey.models import State

# Below the 999 variables that the oldest SQLite takes in a statement.
_ROWS_AT_ONCE = 900
# Such a row holds a whole table or file, which SQLite has to overwrite.
_LARGE_ROWS_AT_ONCE = 5


def delete_project(project: Project, typed_name: str) -> None:
    """In many short transactions. The members go last, so if this is interrupted its owner can do it again."""
    if typed_name.split() != project.name.split():
        raise InputError("That is not the project's name, so nothing was deleted.")
    project.jobs.all().delete()  # which stops those that are running
    project.surveys.update(state=State.CLOSED)
    row = Project.objects.filter(pk=project.pk)
    _delete_dependants(row)
    row.delete()
    delete_folder(project.folder)


def _delete_dependants(rows: models.QuerySet[Any]) -> None:
    """From the leaves up, so that no deletion has much to cascade to."""
    relations: Any = get_candidate_relations_to_delete(rows.model._meta)
    for relation in relations:
        if relation.on_delete in (models.CASCADE, models.RESTRICT) and relation.related_model is not Membership:
            dependants = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
            if dependants.exists():
                _delete_dependants(dependants)
                _delete_in_parts(dependants)


def _delete_in_parts(rows: models.QuerySet[Any]) -> None:
    is_large = any(isinstance(field, models.BinaryField) for field in rows.model._meta.fields)
    size = _LARGE_ROWS_AT_ONCE if is_large else _ROWS_AT_ONCE
    ids = list(rows.values_list("pk", flat=True))
    for at in range(0, len(ids), size):
        started = time.monotonic()
        rows.model._base_manager.filter(pk__in=ids[at : at + size]).only("pk").delete()
        # SQLite's writers do not queue, but look now and then whether the lock is free.
        time.sleep(time.monotonic() - started)
