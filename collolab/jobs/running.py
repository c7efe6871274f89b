"""Long work: begun at once for a request that waits, and otherwise run by a worker, which can be cancelled."""

import gc
import json
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, Error, connection
from django.db.models import Model, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.jobs.models import Job
from collolab.web.outages import outage

logger = logging.getLogger(__name__)
Value = TypeVar("Value")
State = Job.State
BEAT_SECONDS = 0.5
SILENCE = timedelta(seconds=30)
# A job that keeps killing its worker, by running out of memory say, must not do so for ever.
MAX_INTERRUPTIONS = 3
# Work is watched for so long before its pace is judged.
TRIAL_SECONDS = 1

# What `reporting` was given. The progress is None in a request, which cannot wait for long.
_caller = ContextVar[tuple[Progress | None, float]]("caller", default=(silent, 1))


class Pending(Exception):
    """A job is at the work that the answer needs, or has failed at it."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Cancelled(BaseException):
    """Raised out of a job's `progress`. Like KeyboardInterrupt, it passes through `except Exception`."""


class _TooLong(BaseException):
    """Raised out of `progress` in the server, where long work would hold raters up."""


def result(project: Model, function: Callable[..., Value], label: str, /, **given: Any) -> Value:
    """What `function(progress=…, **given)` returns or raises. If a request cannot wait for that, it gets Pending.

    The work begins at once, in the server. If its progress shows that it will outlast the wait, a worker does it
    afresh. So it must be safe to repeat, and `given` holds only what JSON takes and rows of the database.
    """
    progress, share_of_wait = _caller.get()
    # Another thread would not see what a transaction has written.
    if progress or connection.in_atomic_block:
        return function(progress=progress or silent, **given)
    work = _Work(partial(function, **given), most_seconds=settings.JOB_WAIT_SECONDS)
    _in_thread(work.run)
    if wait([work], settings.JOB_WAIT_SECONDS * share_of_wait).done and not isinstance(work.exception(), _TooLong):
        return work.result()
    job = _new_job(project, function, label, given, state=State.RUNNING)
    _in_thread(_watch, job, work)
    raise Pending(job)


def start(project: Model, function: Callable[..., Any], label: str, queue: str = "default", /, **given: Any) -> Job:
    """Have a worker call `function(progress=…, **given)`, for work that nobody waits for or that loads a large model.

    It may return an address, or a row that has one. Imports take the queue "corpus", so that they hold up nothing else.
    """
    job = _new_job(project, function, label, given, queue=queue)
    _enqueue(job)
    return job


@contextmanager
def reporting(progress: Progress | None, share_of_wait: float = 1) -> Iterator[None]:
    """Within this, `result` works on the spot and reports to `progress`. Given None, it may raise Pending.

    A page that has enough to show without the work waits only a share of the usual time.
    """
    token = _caller.set((progress, share_of_wait))
    try:
        yield
    finally:
        _caller.reset(token)


def is_for_request() -> bool:
    return _caller.get()[0] is None


def path_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=State.CANCELLED)


def retry(job: Job) -> None:
    _requeue(job, _attempt(job).filter(state__in=[State.FAILED, State.CANCELLED]), interruptions=0)


def recover() -> None:
    """Queue again the jobs whose worker fell silent, or that never reached a worker."""
    for job in Job.objects.filter(heartbeat__lt=timezone.now() - SILENCE, state__in=Job.ACTIVE):
        row = _attempt(job).filter(heartbeat=job.heartbeat, state=job.state)
        if job.state == State.WAITING:
            if not DBTaskResult.objects.ready().filter(args_kwargs__args=[job.pk, job.attempt]).exists():
                _requeue(job, row)
        elif job.interruptions < MAX_INTERRUPTIONS:
            _requeue(job, row, interruptions=job.interruptions + 1)
        else:
            row.update(state=State.FAILED, error="The job was interrupted again and again. Memory may have run out.")


@task()
def run(job_id: int, attempt: int) -> None:
    row = Job.objects.filter(pk=job_id, attempt=attempt)
    if not row.filter(state=State.WAITING).update(state=State.RUNNING, heartbeat=timezone.now()):
        return
    job = row.get()
    work = _Work(partial(_call, job))
    # Inside a transaction, another thread could not see the job.
    if connection.in_atomic_block:
        work.run()
        _watch(job, work)
    else:
        watcher = _in_thread(_watch, job, work)
        work.run()
        watcher.join()
        # An idle worker never collects cycles, and on Windows an index in one would keep a deleted corpus's files.
        del work
        gc.collect()


def _new_job(project: Model, function: Callable[..., Any], label: str, given: dict[str, Any], **fields: Any) -> Job:
    arguments = json.loads(json.dumps(given, default=lambda row: {"_model": row._meta.label, "pk": row.pk}))
    return Job.objects.create(
        project_id=project.pk, label=label, function=path_of(function), arguments=arguments, **fields
    )


def _call(job: Job, progress: Progress) -> Any:
    def as_row(value: dict[str, Any]) -> Any:
        if value.keys() == {"_model", "pk"}:
            return apps.get_model(value["_model"]).objects.get(pk=value["pk"])
        return value

    given = json.loads(json.dumps(job.arguments), object_hook=as_row)
    return import_string(job.function)(progress=progress, **given)


def _watch(job: Job, work: "_Work") -> None:
    """Keep the job's row up to date, so that it looks alive during a long step, and record how the work ends."""
    row = _attempt(job).filter(state=State.RUNNING)
    while wait([work], BEAT_SECONDS).not_done:
        try:
            work.is_wanted = bool(row.update(heartbeat=timezone.now(), share=work.share, stage=work.stage))
        except Error:
            connection.close()
    match work.exception():
        case None:
            row.update(state=State.DONE, share=1, stage="Done", result_url=_address(work.result()))
        case _TooLong():
            _requeue(job, row)
        case Exception() as error:
            row.update(state=State.FAILED, error=_cause(error))


def _address(made: Any) -> str:
    if isinstance(made, str):
        return made
    return made.get_absolute_url() if hasattr(made, "get_absolute_url") else ""


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error).replace("\0", "")
    if _lost_its_input(error):
        return "Something that this needed has been deleted, so it stopped."
    logger.error("A job failed", exc_info=error)
    return outage(error) or "The fault is ours, and is in the server's log."


def _lost_its_input(error: Exception) -> bool:
    """Whether a row or a file was gone when the job read it, or saved a result that refers to it."""
    if isinstance(error, DatabaseError):
        return "foreign key" in str(error).lower() or "did not affect any rows" in str(error)
    return isinstance(error, ObjectDoesNotExist | Http404 | FileNotFoundError)


def _attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt)


def _enqueue(job: Job) -> None:
    run.using(queue_name=job.queue).enqueue(job.pk, job.attempt)
    job.refresh_from_db()


def _requeue(job: Job, row: QuerySet[Job], **changes: Any) -> None:
    changes.update(state=State.WAITING, share=0, stage="Waiting to start", error="")
    if row.update(attempt=job.attempt + 1, heartbeat=timezone.now(), **changes):
        job.refresh_from_db()
        _enqueue(job)


def _in_thread(function: Callable[..., None], *arguments: object) -> threading.Thread:
    def run_and_disconnect() -> None:
        try:
            function(*arguments)
        finally:
            connection.close()

    thread = threading.Thread(target=run_and_disconnect, daemon=True)
    thread.start()
    return thread


class _Work(Future[Any]):
    """A function at work, for another thread to watch. It gives up if it would take over `most_seconds` more."""

    share, stage, is_wanted = 0.0, "Starting", True

    def __init__(self, function: Callable[..., Any], most_seconds: float = math.inf) -> None:
        super().__init__()
        self.function, self.most_seconds = function, most_seconds
        self._first_share, self._first_time = 1.0, time.monotonic()

    def run(self) -> None:
        try:
            with reporting(self._report):
                self.set_result(self.function(progress=self._report))
        except BaseException as error:
            self.set_exception(error)

    def _report(self, share: float, stage: str) -> None:
        if not self.is_wanted:
            raise Cancelled
        self.share, self.stage = min(float(share), 1), stage
        # The pace counts from a step's first report, since what is loaded before it says nothing of the rest.
        if share <= self._first_share:
            self._first_share, self._first_time = share, time.monotonic()
            return
        seconds = time.monotonic() - self._first_time
        seconds_left = seconds * (1 - share) / (share - self._first_share)
        if seconds > TRIAL_SECONDS and seconds_left > max(seconds, self.most_seconds):
            raise _TooLong
