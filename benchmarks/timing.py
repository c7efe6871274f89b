"""Timing a function, and a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple


def show(name: str, job: Callable[[], Any], times: int = 5) -> Any:
    """Print the median and the first of some runs, and give the last result."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    print(f"{name:64}{statistics.median(seconds) * 1000:8.0f} ms (first {seconds[0] * 1000:5.0f})", flush=True)
    return result


class Run(NamedTuple):
    seconds: float
    gibibytes: float
    first_line: bytes
    lines: int


def python(*arguments: object) -> Run:
    """Its output goes to a file, as a pipe would make it wait for us."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as notes:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        notes.seek(0)
        if status:
            sys.exit(f"{arguments} failed: {notes.read().decode()}")
        return Run(seconds, usage.ru_maxrss / 2**20, output.readline(), 1 + sum(1 for _ in output))
