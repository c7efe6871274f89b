"""Transactions for a crowd of raters.

SQLite has one writer at a time and syncs the disk for each commit, and its writers wait by sleeping ever longer. So
the threads of a process queue here, and whoever's turn it is commits for all who are waiting.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection, transaction

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_writer, _turn_ended = threading.Lock(), threading.Condition()
_waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()


def in_turn(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `transaction.atomic`: `function` runs once, and returns after the commit. It may run in another thread."""
    atomic = transaction.atomic(function)

    @wraps(function)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            return atomic(*args, **kwargs)
        outcome: Future[Result] = Future()
        _waiting.append((partial(atomic, *args, **kwargs), outcome))
        # Wait until another thread has done this one's work, or until this one is the writer.
        with _turn_ended:
            _turn_ended.wait_for(lambda: outcome.done() or _writer.acquire(blocking=False))
            is_writer = not outcome.done()
        if is_writer:
            try:
                _commit_waiting()
            finally:
                _end_turn()
        return outcome.result()

    return shared


def _end_turn() -> None:
    with _turn_ended:
        _writer.release()
        _turn_ended.notify_all()


def _commit_waiting() -> None:
    """Each write has a savepoint, so its error is its own. If the transaction fails, all the others get that error."""
    batch = [_waiting.popleft() for _ in range(len(_waiting))]
    results = {}
    try:
        with transaction.atomic():
            for write, outcome in batch:
                try:
                    results[outcome] = write()
                except Exception as error:
                    # A full disk ends the whole transaction.
                    if connection.needs_rollback:
                        raise
                    outcome.set_exception(error)
    except BaseException as error:
        for _, outcome in batch:
            if not outcome.done():
                outcome.set_exception(error)
    else:
        for outcome, result in results.items():
            outcome.set_result(result)
