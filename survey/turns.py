"""Transactions for a crowd of raters.

SQLite has one writer at a time and syncs the disk for each commit, and its writers wait by sleeping ever longer. So
the threads of a process queue here, and whoever's turn it is commits for all who are waiting.
"""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection, transaction

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_writer, _turn_ended = threading.Lock(), threading.Condition()
_waiting: deque[tuple[Callable[[], Any], list[Any]]] = deque()


def in_turn(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `transaction.atomic`, it returns after the commit. `function` may run twice, and in another thread."""
    alone = transaction.atomic(function)

    @wraps(function)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            return alone(*args, **kwargs)
        committed: list[Result] = []
        _waiting.append((partial(function, *args, **kwargs), committed))
        with _turn_ended:
            while not _writer.acquire(blocking=False):
                _turn_ended.wait()
                if committed:
                    return committed[0]
        try:
            if not committed:
                _commit_waiting()
            # If the shared transaction failed, each tries alone, and only the one at fault gets an error.
            return committed[0] if committed else alone(*args, **kwargs)
        finally:
            with _turn_ended:
                _writer.release()
                _turn_ended.notify_all()

    return shared


def _commit_waiting() -> None:
    batch = [_waiting.popleft() for _ in range(len(_waiting))]
    with suppress(Exception):
        with transaction.atomic():
            results = [work() for work, _ in batch]
        for (_, committed), result in zip(batch, results, strict=True):
            committed.append(result)
