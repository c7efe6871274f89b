"""Chores that a running server repeats."""

import sqlite3
from contextlib import closing

from django.core.management import call_command
from django.db import connection, transaction

from evaluation.gold.imports import forget_drafts


def sweep() -> None:
    """Delete what has expired."""
    forget_drafts()
    call_command("clearsessions")
    call_command("prune_db_task_results", queue_name="*", min_age_days=7, verbosity=0)


def checkpoint() -> None:
    """Move SQLite's write-ahead log into the database while no one can commit.

    Before SQLite 3.51.3, a checkpoint that races a commit can lose it. Even a FULL checkpoint goes ahead without the
    write lock when that is busy, so one connection holds the lock while another does the work.
    """
    if connection.vendor == "sqlite":
        with transaction.atomic(), closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")
