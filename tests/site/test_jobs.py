import errno
import os
import signal
import threading
import time
import weakref
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from collolab.core.base.errors import InputError
from collolab.jobs import running
from collolab.jobs.models import Job
from tests.servers import eventually

FAULTS = {"input": InputError("has no tags.", "a.vert", 7), "disk": OSError(errno.ENOSPC, "full"), "bug": KeyError("x")}


def succeed(progress, url):
    progress(0.5, "Halfway")
    return url


def fail(progress, fault):
    raise FAULTS[fault]


def cancel_itself(progress):
    running.cancel(Job.objects.get())
    for _ in range(600):
        progress(0.1, "Working")
        time.sleep(0.05)
    raise AssertionError("the job went on")


def kill_first_worker(progress, marker):
    with Path(marker).open("a") as runs:
        runs.write("run\n")
    if Path(marker).read_text() == "run\n":
        os.kill(os.getpid(), signal.SIGKILL)


def crawl(progress, row):
    """Slow in the server, and done at once in a worker."""
    if Job.objects.filter(attempt=2).exists():
        return row
    for step in range(10_000):
        progress(step / 10_000, "Working")
        time.sleep(0.05)
    raise AssertionError("the server went on")


RELEASED = threading.Event()


def stall(progress):
    RELEASED.wait(60)
    return "/account/"


HELD = weakref.WeakSet()


def leave_a_cycle(progress, fails):
    held = threading.Event()
    held.itself = held
    HELD.add(held)
    if fails:
        raise InputError("has no tags.")


def in_request(project, function, **given):
    with running.reporting(None):
        return running.result(project, function, "Counting", **given)


def test_quick_work_answers_its_request_and_needs_no_job(transactional_db, project):
    assert in_request(project, succeed, url="/account/") == "/account/"
    with pytest.raises(InputError, match="line 7"):
        in_request(project, fail, fault="input")
    assert not Job.objects.exists()


def test_work_that_outlasts_the_wait_goes_on_as_a_job(transactional_db, project, settings):
    settings.JOB_WAIT_SECONDS = 0.01
    with pytest.raises(running.Pending) as pending:
        in_request(project, stall)
    assert pending.value.job.is_active
    RELEASED.set()
    eventually(lambda: Job.objects.filter(state="done", attempt=1, result_url="/account/").exists())


def test_work_at_a_slow_pace_leaves_the_server_for_a_worker(transactional_db, project, monkeypatch):
    monkeypatch.setattr(running, "TRIAL_SECONDS", 0)
    with pytest.raises(running.Pending):
        in_request(project, crawl, row=project)
    eventually(lambda: Job.objects.filter(state="done", attempt=2, result_url=project.get_absolute_url()).exists())


@pytest.mark.parametrize("fails", [False, True])
def test_a_worker_lets_go_of_what_a_job_held(transactional_db, project, fails):
    assert running.start(project, leave_a_cycle, "Counting", fails=fails).state == ("failed" if fails else "done")
    assert not HELD


def test_a_finished_job_leads_to_its_result(signed_in, project):
    job = running.start(project, succeed, "Counting", url="/account/")
    assert signed_in.get(job.get_absolute_url()).url == "/account/"


@pytest.mark.parametrize(
    ("fault", "message"), [("input", "a.vert, line 7: has no tags."), ("disk", "disk is full"), ("bug", "is ours")]
)
def test_a_failed_job_says_why(signed_in, project, fault, message):
    job = running.start(project, fail, "Counting", fault=fault)
    assert message in signed_in.get(job.get_absolute_url()).text


@pytest.mark.django_db(transaction=True)
def test_a_cancelled_job_stops_at_its_next_report(project, caplog):
    assert running.start(project, cancel_itself, "Counting").state == "cancelled"
    assert not caplog.records


@pytest.mark.parametrize(
    ("state", "silence", "interruptions", "outcome"),
    [
        ("running", 5, 0, "running"),
        ("running", 60, 0, "done"),
        ("waiting", 60, 0, "done"),
        ("running", 60, 3, "failed"),
    ],
)
def test_a_silent_job_is_run_again_but_not_for_ever(project, state, silence, interruptions, outcome):
    running.start(project, succeed, "Counting", url="")
    Job.objects.update(state=state, heartbeat=timezone.now() - timedelta(seconds=silence), interruptions=interruptions)
    running.recover()
    assert Job.objects.get().state == outcome


def test_a_job_that_waits_long_in_the_queue_keeps_its_place(project, settings):
    settings.TASKS = {"default": settings.TASKS["default"] | {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    running.start(project, succeed, "Counting", url="")
    Job.objects.update(heartbeat=timezone.now() - timedelta(seconds=60))
    running.recover()
    assert list(Job.objects.values_list("state", "attempt")) == [("waiting", 1)]


def test_a_killed_workers_job_restarts_by_itself(new_site, tmp_path):
    site, marker = new_site(), tmp_path / "runs"
    site.start()
    site.shell(
        "from collocations.models import Project; from collolab.jobs import running;"
        "from tests.site.test_jobs import kill_first_worker as work;"
        f"running.start(Project.objects.create(name='p', language='en'), work, 'Work', marker={str(marker)!r})"
    )
    assert eventually(lambda: marker.exists() and marker.read_text() == "run\nrun\n")
