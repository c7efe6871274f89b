"""Running the web server, with its workers and its chores."""

import logging
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from filelock import FileLock

from collolab.core.base.folders import delete_abandoned, finish_deleting, temporary_folder
from collolab.jobs.running import recover
from collolab.site.backups import delete_partial_backups, forget_copies
from collolab.site.listening import listen, local_address
from collolab.site.sharing.control import sharing
from collolab.web.addresses import LOOPBACK
from evaluation.gold.imports import forget_drafts

CHORE_SECONDS = 2
ROUNDS_PER_RETRY, ROUNDS_PER_SWEEP = 5, 1800
_SERVERS_FOLDER = ".serving-"
# The log's header, a page's header and the page.
_ONE_PAGE_LOG_BYTES = 32 + 24 + 4096


def migrate() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)


def is_running() -> bool:
    """Whether any server uses this site's folder."""
    return bool(delete_abandoned(settings.HOME, _SERVERS_FOLDER))


@contextmanager
def serving(host: str, port: int, workers: bool, raters_port: int | None, share: bool) -> Iterator[str]:
    """Gives the site's address once it accepts connections. After the block, it serves until it is interrupted."""
    if not settings.PUBLIC_URL and host not in LOOPBACK:
        # A classroom reaches this machine by whatever name its network gives it.
        settings.ALLOWED_HOSTS.append("*")
    for upload in settings.HOME.glob("tmp/tmp*.upload*"):  # where release 0.2.0 left a killed one
        upload.unlink()
    with temporary_folder(settings.HOME, _SERVERS_FOLDER) as folder:
        # Uploads are buffered here, since the system's temporary folder is often small or held in memory.
        tempfile.tempdir = str(folder)
        server = listen(get_wsgi_application(), host, port)
        sharing.set_up(host, port, raters_port, share)
        queues = settings.TASKS["default"]["QUEUES"] if workers else []
        threading.Thread(target=_keep_house, args=(queues,), daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        yield settings.PUBLIC_URL or local_address(host, server.effective_port)
        server.run()


def _keep_house(queues: list[str]) -> None:
    workers: dict[str, subprocess.Popen[bytes]] = {}
    for number in count():
        try:
            for queue in queues:
                if queue not in workers or workers[queue].poll() is not None:
                    # The worker watches this pipe, and so ends with the server however the server ends.
                    line = [sys.executable, "-P", "-m", "collolab", "worker", "--queue", queue, "--attached"]
                    workers[queue] = subprocess.Popen(line, stdin=subprocess.PIPE)
            recover()
            checkpoint()
            if number % ROUNDS_PER_RETRY == 0:
                finish_deleting(settings.MEDIA_ROOT, "*")
                finish_deleting(settings.MEDIA_ROOT, "*/corpora/*")
            if number % ROUNDS_PER_SWEEP == 0:
                delete_partial_backups()
                forget_copies()
                forget_drafts()
                call_command("clearsessions")
                call_command("prune_db_task_results", queue_name="*", min_age_days=7, verbosity=0)
        except Exception as error:
            logging.getLogger(__name__).warning("Housekeeping will try again: %s", error)
            connection.close()
        time.sleep(CHORE_SECONDS)


def checkpoint() -> None:
    """Move SQLite's write-ahead log into the database while no one can commit, and empty it.

    Before SQLite 3.51.3, a checkpoint that races a commit can lose it. Even a FULL checkpoint goes ahead without the
    write lock when that is busy, so one connection holds the lock while another does the work.
    """
    if connection.vendor != "sqlite":
        return
    database = connection.settings_dict["NAME"]
    with transaction.atomic(), closing(sqlite3.connect(database)) as other:
        other.execute("PRAGMA wal_checkpoint(PASSIVE)")
    # The log still holds old pages, and so erased answers. The next write starts it afresh, so write something.
    if Path(f"{database}-wal").stat().st_size > _ONE_PAGE_LOG_BYTES:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA user_version=0")


def work(queues: str, attached: bool) -> None:
    """Run background jobs until interrupted or, if `attached`, until standard input closes."""
    if attached:
        # On Windows, a tagger that inherits a pipe hangs at its start while a thread waits to read that pipe.
        pipe = os.dup(sys.stdin.fileno())
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        threading.Thread(target=_end_with_server, args=(pipe,), daemon=True).start()
    if sys.platform != "win32":
        # Raters come before imports.
        os.nice(10)
    call_command("db_worker", queue_name=queues, interval=0.3, startup_delay=False, reload=False, verbosity=0)


def _end_with_server(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)
