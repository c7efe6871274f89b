"""Helpers for forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from collolab.core.base.errors import InputError
from collolab.core.base.files import MAX_TABLE_BYTES, File

Form = TypeVar("Form", bound=forms.BaseForm)


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def bound(form_class: type[Form], request: HttpRequest, **options: Any) -> Form:
    """The form, filled from the request if that is a POST."""
    sent: dict[str, Any] = {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}
    return form_class(**(sent | options))


@contextmanager
def input_errors(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show an InputError from the block on the form, and carry on after the block."""
    try:
        yield
    except InputError as error:
        form.add_error(error.setting if error.setting in form.fields else field, str(error))


def uploaded(upload: UploadedFile, encoding: str | None = None) -> File:
    """An uploaded table or list, for the readers of the core."""
    return File(upload.name or "The upload", upload.read(MAX_TABLE_BYTES + 1), encoding or None)
