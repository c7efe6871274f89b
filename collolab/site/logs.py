"""Logs that are safe to send to whoever helps with a fault."""

import logging
import re

_PRIVATE = re.compile(
    r"(?<=/s/)[^\s'\"]+"  # a survey's link, with all that follows it
    r"|(?<=/)(?=[a-z_-]*[A-Z0-9])[\w-]{16,}(?![\w.-])"  # a secret in any other address
    r"|(?<=\?)\w+=[^\s'\"]+"  # a query, which may hold a participant's ID
    r"|[\w.+-]{1,64}@[\w-]+\.[\w.-]+"
    r"|\b\d{1,3}(\.\d{1,3}){3}\b"
    r"|\b([0-9a-f]{1,4}:){3,7}[0-9a-f:]+\b"
    r"|(?<=DETAIL: ).*"  # PostgreSQL quotes the row that it refused
)


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _PRIVATE.sub("[hidden]", super().format(record))
