"""Clear answers to requests that cannot be served, and an address at which a monitor learns why."""

import logging
import shutil
import sys
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.middleware.common import CommonMiddleware
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.web.api import error_body
from collolab.web.outages import outage

logger = logging.getLogger(__name__)
# Questionnaires and shared reports.
PUBLIC_PATHS = ("/s/", "/r/")
MIN_FREE_BYTES = 100 * 2**20


def refusal(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    """An error as a page or, for the API, as JSON. It needs no database, which may be what failed."""
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(status, message), status=status)
    context = {
        "title": title,
        "message": message,
        # Raters and readers of a report have no account to go to.
        "is_public": request.path.startswith(PUBLIC_PATHS) or hasattr(request, "is_on_raters_port"),
        "retry": status >= 500 and request.method == "GET",
    }
    return HttpResponse(render_to_string("error.html", context), status=status)


class GuardMiddleware(CommonMiddleware):
    def process_request(self, request: HttpRequest) -> Any:
        # PostgreSQL cannot compare text with a NUL in it.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return bad_request(request)
        # Django would redirect to the address with the slash, and the client would turn its POST into a GET.
        if request.method not in ("GET", "HEAD") and self.should_redirect_with_slash(request):
            request.path += "/"
            request.path_info += "/"
        return super().process_request(request)

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if isinstance(response, HttpResponseNotAllowed):
            allowed = response["Allow"]
            message = "This address does not take such a request, so nothing was done. Use the buttons on the pages."
            response = refusal(request, 405, "Nothing was done", message)
            response["Allow"] = allowed
        return super().process_response(request, response)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            return refusal(request, 400, "That did not work", str(exception))
        return unavailable(request, exception)


def unavailable(request: HttpRequest, exception: BaseException | None) -> HttpResponse | None:
    if not (exception and (message := outage(exception))):
        return None
    logger.error("%s (%s)", message, exception)
    # After a lock timeout, a SQLite connection that is kept can hang its thread for minutes.
    connection.close()
    response = refusal(request, 503, "Please try again shortly", message)
    response["Retry-After"] = "10"
    return response


def _handler(status: int, title: str, message: str) -> Callable[..., HttpResponse]:
    return lambda request, exception=None, reason="": refusal(request, status, title, message)


bad_request = _handler(
    400,
    "That request cannot be served",
    "The request is malformed or too large, or came by an address that is not this site's public URL.",
)
stale_form = _handler(
    403,
    "That form has expired",
    "Nothing was done. Go back, reload the page and send it again. The site needs cookies to be allowed.",
)
not_found = _handler(
    404,
    "There is nothing here",
    "The address may be mistyped, or what it led to was deleted or is not shared with you.",
)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 403, "You cannot do that", str(exception) or "Ask the project's owner for access.")


def server_error(request: HttpRequest) -> HttpResponse:
    message = "The fault is ours, and is in the server's log. What you saved before is safe."
    # An outage that strikes in other middleware, while the session is read say, arrives here.
    return unavailable(request, sys.exception()) or refusal(request, 500, "Something went wrong", message)


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    checks = {"database": True, "disk": has_room()}
    try:
        Project.objects.exists()
    except Error:
        connection.close()
        checks["database"] = False
    is_well = all(checks.values())
    return JsonResponse({"status": "ok" if is_well else "failing"} | checks, status=200 if is_well else 503)


def has_room(size: int = 0) -> bool:
    return shutil.disk_usage(settings.HOME).free > size + MIN_FREE_BYTES
