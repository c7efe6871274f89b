"""Responses that many pages give."""

import codecs
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import pandas as pd
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from collolab.core.base.errors import InputError
from collolab.core.base.export import FORMATS, csv_parts, joined
from collolab.web.large_files import LARGE_CELLS, written_apart
from collolab.web.tables import Table, sorted_by


def page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render the page or, for `?download=NAME.csv`, send its table of that name.

    With `simulated` true in the context the page carries a banner, and its downloads a column, that say so.
    """
    if "download" not in request.GET:
        return render(request, template, context)
    name, _, extension = request.GET["download"].rpartition(".")
    table = next((table for table in _tables(context) if table.name == name), None)
    if table is None:
        raise Http404
    order = request.GET.get(f"{name}-sort", "")
    if extension == "tex" and table.columns:
        frame = table.printed(order, bool(context.get("simulated")))
    else:
        frame = sorted_by(table.frame if table.export is None else table.export, order)
        if context.get("simulated"):
            frame = frame.assign(simulated=True)
    return download(frame, table.about or table.caption or name, extension)


def download(
    frame: pd.DataFrame,
    about: str,
    extension: str,
    for_program: bool = False,
    more: Iterator[pd.DataFrame] | None = None,
) -> Any:
    """The table as a file that is named after what it is `about`. `more` has the further rows of a very long one."""
    if extension not in FORMATS:
        raise Http404
    words = re.sub(f"[\\s{re.escape(string.punctuation)}“”‘’…]+", "-", about.lower().replace("'", ""))
    file_name, kind = f"{words[:80].strip('-') or 'table'}.{extension}", FORMATS[extension]
    if extension == "csv":
        # Without the mark, Excel on Windows reads the file in the machine's code page.
        mark = b"" if for_program else codecs.BOM_UTF8
        if not more:
            return attachment(mark + kind.write(frame), file_name, kind.media_type)
        headers = {"Content-Disposition": content_disposition_header(True, file_name)}
        return StreamingHttpResponse(chain([mark], csv_parts(frame, more=more)), kind.media_type, headers=headers)
    if more:
        frame = joined(frame, more)
    content = written_apart(frame, extension) if frame.size > LARGE_CELLS else kind.write(frame)
    return attachment(content, file_name, kind.media_type)


def attachment(content: bytes | str, file_name: str, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(True, " ".join(file_name.split()))
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def show_once(request: HttpRequest, advice: str, secret: str) -> None:
    """Have the next page show a secret that is stored nowhere, with a button that copies it."""
    messages.success(request, advice)
    messages.success(request, secret, extra_tags="secret")


@contextmanager
def reporting(request: HttpRequest) -> Iterator[None]:
    """For buttons without a form to show errors on: an InputError becomes a notice on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def confirm(
    request: HttpRequest, title: str, consequence: str, button: str, cancel_url: str, form: Any = None
) -> HttpResponse:
    """Ask before something that cannot be undone. The answer is a POST to the same address."""
    context = {"title": title, "consequence": consequence, "button": button, "cancel_url": cancel_url, "form": form}
    return render(request, "confirm.html", context)


def back(request: HttpRequest, otherwise: Any) -> HttpResponse:
    """Return to the page that a form was sent from."""
    referrer = request.headers.get("Referer", "")
    return redirect(referrer if url_has_allowed_host_and_scheme(referrer, request.get_host()) else otherwise)


def _tables(value: object) -> Iterator[Table]:
    if isinstance(value, Table):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _tables(part)
