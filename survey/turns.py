"""Transactions for a crowd of raters."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

_writer = threading.RLock()


@contextmanager
def in_turn() -> Iterator[None]:
    """SQLite's writers wait for each other by sleeping ever longer, which idles the database and starves some of them.

    A lock wakes the next thread at once. It only saves time: other processes are still kept apart by the database.
    """
    with _writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield
