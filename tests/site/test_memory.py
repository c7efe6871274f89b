"""A command that the kernel kills."""

import signal
import subprocess
import sys

import psutil
import pytest

from collolab.core.base.errors import OUT_OF_MEMORY
from tests.conftest import ROOT
from tests.servers import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux kills for memory in this way")
WATCHED = """
import pathlib, signal, sys, time
from collolab.cli import memory
signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background ignores these
signal.signal(signal.SIGHUP, signal.SIG_DFL)
memory._KERNEL_COUNTS = pathlib.Path(sys.argv[1])
memory.go_on_in_a_child()
try:
    print("started", flush=True)
    for _ in range(1200):  # a signal that comes just before a sleep is handled only after it
        time.sleep(0.05)
finally:
    time.sleep(0.3)
    print("cleaned up")
"""


@pytest.fixture
def watched(tmp_path):
    (counts := tmp_path / "vmstat").write_text("pgfault 1\noom_kill 3\n")
    line = [sys.executable, "-c", WATCHED, counts]
    with psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=ROOT) as parent:
        parent.stdout.readline()
        yield parent, parent.children()[0], counts


@pytest.mark.parametrize(("kills", "status", "said"), [(4, 1, f"Error: {OUT_OF_MEMORY}\n"), (3, -9, "")])
def test_memory_is_blamed_only_if_the_kernel_has_killed_for_it(watched, kills, status, said):
    parent, child, counts = watched
    counts.write_text(f"pgfault 2\noom_kill {kills}\n")
    child.kill()
    assert (parent.communicate()[1], parent.returncode) == (said, status)


@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_ending_the_command_ends_its_work(watched, sent):
    parent, child, _ = watched
    parent.send_signal(getattr(signal, sent))
    parent.communicate(timeout=20)
    assert parent.returncode == -getattr(signal, sent)
    assert eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_an_interruption_that_reaches_both_lets_the_work_clean_up(watched):
    parent, child, _ = watched
    child.send_signal(signal.SIGINT)
    parent.send_signal(signal.SIGINT)
    assert parent.communicate(timeout=20)[0] == "cleaned up\n"
