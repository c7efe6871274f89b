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
import pathlib, sys, time
from collolab.cli import memory
memory._KERNEL_COUNTS = pathlib.Path(sys.argv[1])
memory.go_on_in_a_child()
print("started", flush=True)
time.sleep(60)
"""


@pytest.fixture
def watched(tmp_path):
    (counts := tmp_path / "vmstat").write_text("pgfault 1\noom_kill 3\n")
    line = [sys.executable, "-c", WATCHED, counts]
    with psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=ROOT) as parent:
        parent.stdout.readline()
        yield parent, parent.children()[0], counts


@pytest.mark.parametrize(("kills", "status", "said"), [(4, 1, f"Error: {OUT_OF_MEMORY}\n"), (3, 137, "")])
def test_memory_is_blamed_only_if_the_kernel_has_killed_for_it(watched, kills, status, said):
    parent, child, counts = watched
    counts.write_text(f"pgfault 2\noom_kill {kills}\n")
    child.kill()
    assert (parent.communicate()[1], parent.returncode) == (said, status)


@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_ending_the_command_ends_its_work(watched, sent):
    parent, child, _ = watched
    parent.send_signal(getattr(signal, sent))
    parent.communicate(timeout=20)
    assert parent.returncode != 0
    assert eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
