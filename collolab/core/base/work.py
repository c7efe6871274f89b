"""Long work: its progress, the threads or the cluster that do it, and results that are kept for a while."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Timer
from typing import Generic, TypeVar

from collolab.core.base.errors import InputError, require

Step = TypeVar("Step")
Value = TypeVar("Value")
# Called with the share done, from 0 to 1, and a few words on the stage. It raises to cancel the work.
Progress = Callable[[float, str], None]
# Beyond this the one thread that reads and merges is the bottleneck, and more threads only hold more memory.
MOST_THREADS = 8


def silent(share: float, stage: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """For one step of a longer work, whose shares run from `start` to `stop`."""
    return lambda share, stage: progress(start + share * (stop - start), stage)


def reported(results: Iterable[Step], total: int, progress: Progress, stage: str) -> Iterator[Step]:
    """The results, with a report as each arrives."""
    for done, result in enumerate(results, 1):
        progress(done / total, stage)
        yield result


def in_turn(progress: Progress, steps: Sequence[Step]) -> Iterator[tuple[Step, Progress]]:
    """Each step with an equal part."""
    for number, step in enumerate(steps):
        yield step, part(progress, number / len(steps), (number + 1) / len(steps))


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    remote: bool = False

    def map(self, function: Callable[[Step], Value], tasks: Iterable[Step]) -> Iterator[Value]:
        """Results in order. Unlike Executor.map, it takes tasks only a few ahead, which bounds memory."""
        pending: deque[Future[Value]] = deque()
        try:
            for task in tasks:
                pending.append(self.executor.submit(function, task))
                if len(pending) > self.count + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def workers(scheduler: str | None = None) -> Iterator[Workers]:
    """The cluster at `scheduler` or at COLLOLAB_SCHEDULER, and otherwise threads."""
    address = scheduler or os.environ.get("COLLOLAB_SCHEDULER")
    with cluster(address) if address else threads() as found:
        yield found


@contextmanager
def threads() -> Iterator[Workers]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, MOST_THREADS)
    with ThreadPoolExecutor(count) as executor:
        yield Workers(executor, count)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    # Sending blocks with their tasks is what lets Dask repeat a task whose worker died.
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
    with client:
        # Tasks are not pure to Dask, which would otherwise hash every block to name its task.
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor, 2 * max(sum(client.nthreads().values()), 1), remote=True)
        except (distributed.KilledWorker, CancelledError) as error:
            raise InputError(f"The cluster at {address} gave up. Its workers may be short of memory.") from error


class Recent(Generic[Value]):
    """Lets go of a value after some seconds, asked for or not, so that nothing outlasts its deletion for long."""

    def __init__(self, most: int, seconds: float) -> None:
        self._most, self._seconds = most, seconds
        self._kept: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The caller must not change it."""
        if (value := self._kept.get(key)) is not None:
            return value
        # Each step on the dictionary is atomic, so threads need no lock.
        self._kept[key] = value = make()
        for oldest in list(self._kept)[: -self._most]:
            self._kept.pop(oldest, None)
        timer = Timer(self._seconds, self._kept.pop, [key, None])
        timer.daemon = True
        timer.start()
        return value
