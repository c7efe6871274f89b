"""Opening a port with waitress.

Three of its classes are adapted, for what its options cannot do: a large body from researchers only, refusals in the
app's words, and raters who never wait behind idle connections.
"""

import socket
import sys
import time
from contextlib import closing
from copy import copy
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import HttpRequest, parse_cookie
from django.template.defaultfilters import filesizeformat
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser, ParsingError
from waitress.task import ErrorTask

from collolab.core.base.errors import InputError
from collolab.site.guards import has_room, refusal
from collolab.site.models import ApiToken, digest

_WANTED_FILES = 4096
_IDLE_SECONDS = 2
_SMALL_BODY = settings.DATA_UPLOAD_MAX_MEMORY_SIZE


def listen(application: Any, host: str, port: int, for_raters: bool = False) -> Any:
    """A server that accepts connections, and answers them once it is `run`."""
    try:
        # Waitress would bind with SO_REUSEADDR, which on Windows lets a second server take the same port.
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        setting = "raters_port" if for_raters else "port"
        raise InputError(f"Cannot listen on {host}, port {port} ({error}). Choose another.", setting=setting) from error
    proxy: dict[str, Any] = {}
    if for_raters or settings.PUBLIC_URL:
        proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    server = create_server(
        application,
        sockets=[bound],
        threads=8,
        connection_limit=_connection_limit(),
        max_request_body_size=_SMALL_BODY if for_raters else settings.MAX_UPLOAD_BYTES,
        asyncore_use_poll=True,
        ident="Collolab",
        **proxy,
    )
    server.channel_class = _Channel
    return server


def local_address(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        host = "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _connection_limit() -> int:
    """Waitress's default of 100 would turn raters away, and more than the open files allow would hang it."""
    if sys.platform == "win32":
        # It cannot watch more than 512 sockets.
        return 500
    import resource

    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < allowed < _WANTED_FILES:
        # macOS allows a process 256 unless it asks for more.
        allowed = _WANTED_FILES if most == resource.RLIM_INFINITY else min(_WANTED_FILES, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))
    # A third each for the researchers' port, the raters' port, and databases, indexes and uploads.
    return min(900, allowed // 3) if allowed > 0 else 900


class _Parser(HTTPRequestParser):
    """Waitress stores a whole body on disk before the app sees it, so only a researcher may send a large one."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if (self.chunked or self.content_length > _SMALL_BODY) and not _is_researcher(self.headers):
            self.adj = copy(self.adj)  # type: ignore[has-type]
            self.adj.max_request_body_size = _SMALL_BODY
        # An upload is on the disk twice for a moment, and must leave room for ratings.
        elif self.content_length > self.adj.inbuf_overflow and not has_room(2 * self.content_length):
            raise ParsingError("The server's disk has no room for this upload, so it was not saved.")


def _is_researcher(headers: dict[str, str]) -> bool:
    token = headers.get("AUTHORIZATION", "").rpartition(" ")[2]
    session = SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))
    try:
        with closing(connection):
            return ApiToken.objects.filter(digest=digest(token)).exists() or SESSION_KEY in session
    except (Error, ValueError):
        return False


class _Refusal(ErrorTask):
    """What waitress refuses never reaches the app, so it is put in the app's words and shapes here."""

    def execute(self) -> None:
        request: Any = self.request
        error, message = request.error, request.error.body
        if error.code == 413:
            limit = request.adj.max_request_body_size
            message = f"The upload is larger than {filesizeformat(limit)}, so it was not saved."
            if limit == _SMALL_BODY:
                message += " More than that needs a valid token, or signing in."
        asked = HttpRequest()
        asked.path = getattr(request, "path", "")
        response = refusal(asked, error.code, "That request cannot be served", message)
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", response["Content-Type"]))
        self.content_length = len(response.content)
        self.set_close_on_finish()
        self.write(response.content)


class _Channel(HTTPChannel):
    parser_class = _Parser
    error_task_class = _Refusal

    def writable(self) -> bool:
        # A browser keeps its connection open between requests. When all are taken, newcomers come first.
        is_idle = not (self.request or self.requests or self.total_outbufs_len)
        if is_idle and len(self._map) >= self.adj.connection_limit and time.time() - self.last_activity > _IDLE_SECONDS:
            self.will_close = True
        # A request's own thread sends a small answer. If the main thread polls too, it spins and doubles the CPU.
        is_sending_itself = self.requests and self.total_outbufs_len < 65536 and not self.will_close
        return not is_sending_itself and super().writable()
