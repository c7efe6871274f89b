"""Two changes to how waitress handles a connection."""

from contextlib import closing
from copy import copy

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser, ParsingError

from collolab.site.health import has_room
from collolab.site.models import ApiToken, digest


class _Parser(HTTPRequestParser):
    """Waitress stores a whole body on disk before the app sees it, so only a researcher may send a large one."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        small = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if (self.chunked or self.content_length > small) and not _is_researcher(self.headers):
            self.adj = copy(self.adj)  # type: ignore[has-type]
            self.adj.max_request_body_size = small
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


class Channel(HTTPChannel):
    parser_class = _Parser

    def writable(self) -> bool:
        """A request's own thread sends a small answer. If the main thread polls too, it spins and doubles the CPU."""
        is_sending_itself = self.requests and self.total_outbufs_len < 65536 and not self.will_close
        return not is_sending_itself and super().writable()
