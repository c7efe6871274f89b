"""The database's rows as JSON lines that any engine and any later release can load.

Tables are read and written as the migrations of their day describe them, not as today's models do. That is how a
database can be saved before it is upgraded, and how an old backup still opens.
"""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from pydantic_core import to_jsonable_python

Migration = tuple[str, str]
Tables = dict[str, type[models.Model]]


def applied_migrations() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def knows(migrations: list[Migration]) -> bool:
    return set(migrations) <= set(MigrationExecutor(connection).loader.graph.nodes)


def tables_after(migrations: list[Migration]) -> Tables:
    apps = MigrationExecutor(connection).loader.graph.make_state(migrations).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and no writer waits."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: type[models.Model]) -> Iterator[bytes]:
    for row in model._base_manager.order_by("pk").values().iterator(_batch_size(model)):
        yield json.dumps(row, default=_as_json).encode() + b"\n"


def reshape(migrations: list[Migration]) -> None:
    """Give the database the tables that those migrations made. If it had others, their rows are lost."""
    if applied_migrations() == migrations:
        return
    with connection.schema_editor() as editor:
        for table in [*tables_after(applied_migrations()), MigrationRecorder.Migration._meta.db_table]:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    # Given an earlier migration as a target too, Django would go back to it.
    earlier = {parent.key for migration in migrations for parent in executor.loader.graph.node_map[migration].parents}
    executor.migrate([migration for migration in migrations if migration not in earlier])


def upgrade() -> None:
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@transaction.atomic
def replace(tables: Tables, folder: Path) -> None:
    """Put the folder's TABLE.jsonl files in place of all present rows."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(tables)):
            cursor.execute(statement)
        for table, model in tables.items():
            with (folder / f"{table}.jsonl").open("rb") as lines:
                _insert(cursor, model, lines)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _insert(cursor: Any, model: type[models.Model], lines: Iterator[bytes]) -> None:
    # In SQL, because saving through the model would stamp today's date on every row.
    fields, quote = model._meta.local_fields, connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    while rows := [json.loads(line) for line in islice(lines, _batch_size(model))]:
        values = [[f.get_db_prep_save(f.to_python(row[f.attname]), connection) for f in fields] for row in rows]
        cursor.executemany(statement, values)


def _batch_size(model: type[models.Model]) -> int:
    holds_files = any(isinstance(field, models.BinaryField) for field in model._meta.local_fields)
    return 1 if holds_files else 2000


def _as_json(value: object) -> Any:
    """A field may give any value, such as a dataclass. One that JSON cannot hold must fail the backup."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return to_jsonable_python(value)
