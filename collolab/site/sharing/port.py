"""The raters' port. It serves questionnaires and shared reports, so any tunnel can point at it."""

import random
import ssl
import threading
from contextlib import suppress
from http.client import HTTPException
from ipaddress import ip_address
from secrets import token_hex
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

import truststore
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.crypto import salted_hmac

from collolab.site.guards import PUBLIC_PATHS, not_found
from collolab.web.addresses import LOOPBACK

# No survey's secret has a full stop in it.
_PROOF_PATH = "/s/.proof/"
_CHECK_SECONDS = 8
# Raters whose addresses a tunnel hides get this many addresses' allowances between them.
_SHARES = 20

# Set once the tunnel has passed on a request from the internet. Our own check may be one, but not with Tailscale,
# which answers for its names inside the computer.
visited_from_outside = threading.Event()


class _RatersRequest(WSGIRequest):
    is_on_raters_port = True

    def get_host(self) -> str:
        """Whatever name the tunnel has. These pages have no account or reset link that a false name could misuse."""
        return self._get_raw_host()  # type: ignore[attr-defined]


class RatersHandler(WSGIHandler):
    request_class = _RatersRequest

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        path = request.path_info
        if path.startswith(_PROOF_PATH):
            return HttpResponse(_proof(path.removeprefix(_PROOF_PATH)), content_type="text/plain")
        if not path.startswith((*PUBLIC_PATHS, settings.STATIC_URL)):
            return not_found(request)
        visitor = request.META["REMOTE_ADDR"]
        with suppress(ValueError):
            if ip_address(visitor).is_global:
                visited_from_outside.set()
        if visitor in LOOPBACK:
            # The tunnel did not say who is asking, so throttles would take all raters for one.
            request.META["REMOTE_ADDR"] = f"127.0.1.{random.randrange(_SHARES)}"
        return super().get_response(request)


def _proof(challenge: str) -> str:
    return salted_hmac("collolab.sharing", challenge, algorithm="sha256").hexdigest()


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        return None


def obstacle(address: str) -> str:
    """Why the address does not lead to this site's raters' port, or nothing if it does."""
    challenge = token_hex(16)
    request = Request(address + _PROOF_PATH + challenge, headers={"User-Agent": "Collolab"})
    # The system's certificates, which Python on macOS would not look at.
    opener = build_opener(_NoRedirects, HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)))
    try:
        with opener.open(request, timeout=_CHECK_SECONDS) as answer:
            is_ours = answer.read(100) == _proof(challenge).encode()
    except HTTPError as error:
        with error:
            return f"{address} answers with {error.code} {error.reason}, and not with the raters' pages."
    except (OSError, HTTPException, ValueError) as error:
        return f"{address} does not answer ({getattr(error, 'reason', error)})."
    return "" if is_ours else f"{address} leads to another site."
