"""How the command uses memory, and what it says when there is none left."""

import atexit
import ctypes
import gc
import math
import os
import platform
import re
import signal
import sys
import time
from pathlib import Path

from collolab.core.base.errors import OUT_OF_MEMORY

_KERNEL_COUNTS = Path("/proc/vmstat")


def reuse() -> None:
    """One heap for NumPy, Arrow and all threads, which keeps what is freed, since fresh pages are slow to get."""
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        # A huge page is always a fresh one, and a virtual machine has to fetch it from its host.
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
        for option, value in ((trim_threshold, 2**28), (mmap_threshold, 2**25), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)
    # Importing pandas makes many objects and no garbage. Walking them, at the start and at exit, took half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def go_on_in_a_child() -> None:
    """Linux kills a process that takes too much memory without a word, so a small parent stays behind to say it."""
    if sys.platform != "linux" or not os.access(_KERNEL_COUNTS, os.R_OK):
        return
    kills, signals = _kills(), {signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGTERM}
    # A caller may have passed on its own indifference to children, which would hide this one's end.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    if not (child := os.fork()):
        when_parent_dies = 1
        ctypes.CDLL(None).prctl(when_parent_dies, signal.SIGKILL)
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, _Interruption())
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        return
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if (sent := signal.sigwait(signals)) != signal.SIGCHLD:
            os.kill(child, sent)
    status = os.waitstatus_to_exitcode(ended[1])
    if status == -signal.SIGKILL and _kills() != kills:
        sys.exit(f"Error: {OUT_OF_MEMORY}")
    _end_with(status)


class _Interruption:
    """Ctrl-C reaches the child twice, once by way of its parent. The echo must not stop its cleaning up."""

    def __init__(self) -> None:
        self._last = -math.inf

    def __call__(self, *_: object) -> None:
        if time.monotonic() - self._last > 1:
            self._last = time.monotonic()
            raise KeyboardInterrupt


def _end_with(status: int) -> None:
    """As the child did. A negative status is the signal that ended it."""
    if status < 0:
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        signal.raise_signal(-status)
    os._exit(status)


def _kills() -> list[str]:
    """How many processes the kernel has killed for memory."""
    return re.findall(r"^oom_kill (\d+)", _KERNEL_COUNTS.read_text(), re.MULTILINE)
