"""Costly objects that requests share for a while."""

from collections.abc import Callable, Hashable
from threading import Lock, Timer
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Lets go of a value after some seconds, asked for or not, so that nothing outlasts its deletion for long."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds, self._lock = most, seconds, Lock()
        self._kept: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The caller must not change it."""
        if (value := self._kept.get(key)) is not None:
            return value
        value = make()
        with self._lock:
            self._kept[key] = value
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
        timer = Timer(self._seconds, self._forget, [key])
        timer.daemon = True
        timer.start()
        return value

    def _forget(self, key: Hashable) -> None:
        with self._lock:
            self._kept.pop(key, None)
