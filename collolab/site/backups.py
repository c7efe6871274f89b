"""A whole site, saved and restored as one zip: manifest.json, database/TABLE.jsonl, files/… and the secret key.

Tables are read and written as the migrations of their day describe them, not as today's models do. That is how a
database can be saved before it is upgraded, and how an old backup still opens, in any engine.
"""

import base64
import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from pydantic_core import to_jsonable_python

import collolab
from collocations.models import Corpus, Project
from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import written_whole
from collolab.core.base.folders import delete_abandoned, temporary_folder
from collolab.core.corpus.index.store import is_index
from evaluation.gold.erasing import erase_again
from survey.erasures import Erasure

Migration = tuple[str, str]
Tables = dict[str, type[models.Model]]
FORMAT = 1
CORPORA = "collocations_corpus"
_ATTEMPTS = 5
_MALFORMED = (KeyError, TypeError, ValueError, ValidationError)
_LAST_FOLDER = "last-backup-folder"


def back_up(target: Path) -> None:
    """Safe while the site is in use. The file appears whole or not at all, and only its owner can read it."""
    if not applied_migrations():
        raise InputError(f"There is no site to back up in {settings.HOME}. Check COLLOLAB_HOME and DATABASE_URL.")
    try:
        _check_target(target)
        delete_partial_backups()
        (settings.HOME / _LAST_FOLDER).write_text(str(target.parent.resolve()), "utf-8")
        with temporary_folder(target.parent, ".collolab-") as folder:
            partial = folder / "backup"
            partial.touch(mode=0o600)
            if not any(_write(partial) for _ in range(_ATTEMPTS)):
                raise InputError("was not saved, since corpora kept being added or deleted.", str(target))
            with partial.open("ab") as file:
                os.fsync(file)
            partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}).", str(target)) from error


def keep_copy(reason: str) -> Path:
    """Back the site up into its own folder, before a step that changes everything."""
    target = settings.HOME / "backups" / f"before-{reason}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"
    target.parent.mkdir(exist_ok=True)
    back_up(target)
    return target


def forget_copies() -> None:
    """Delete what `keep_copy` saved long ago."""
    oldest = time.time() - settings.SAFETY_COPY_DAYS * 86400
    for reason in ("upgrade", "restore"):
        for path in settings.HOME.glob(f"backups/before-{reason}-*.zip"):
            if path.stat().st_mtime < oldest:
                path.unlink()


def delete_partial_backups() -> None:
    """What a killed backup or restore left behind."""
    delete_abandoned(settings.HOME, ".restoring-")
    # There may have been no backup yet, or its disk may be gone.
    with suppress(OSError):
        delete_abandoned(Path((settings.HOME / _LAST_FOLDER).read_text("utf-8")), ".collolab-")


def _check_target(target: Path) -> None:
    """A backup replaces an earlier backup or an empty file, and nothing else."""
    path = target.resolve()
    # By name, since the database's log and lock files may be empty or absent just now.
    database = Path(connection.settings_dict["NAME"]).resolve()
    if str(path).startswith(str(database)) and connection.vendor == "sqlite":
        raise InputError("is the site's own database. Name another file.", str(target))
    if path.is_relative_to(settings.MEDIA_ROOT):
        raise InputError("is among the files that a backup holds. Name another folder.", str(target))
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_backup(path))):
        raise InputError("exists and is not a Collolab backup, so it was left alone. Name another file.", str(target))


def _is_backup(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return {"manifest.json", "secret-key"} <= set(archive.namelist())
    return False


def _write(path: Path) -> bool:
    """False if a corpus came, went or was read meanwhile. The files would then not be those that the rows mean."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with _snapshot():
            migrations = applied_migrations()
            if not (tables := _tables_after(migrations)):
                raise InputError("This site was made by a newer Collolab. Upgrade Collolab first.")
            corpora = _corpora(tables)
            for table, model in tables.items():
                with archive.open(f"database/{table}.jsonl", "w", force_zip64=True) as member:
                    member.writelines(_dump(model))
        _add_files(archive)
        archive.writestr("secret-key", settings.SECRET_KEY)
        files = sorted(name for name in archive.namelist() if name.startswith("files/") and not name.endswith("/"))
        manifest = {"format": FORMAT, "collolab": collolab.__version__, "migrations": migrations, "files": files}
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
    return _corpora(tables) == corpora


def _add_files(archive: ZipFile) -> None:
    # A running import removes its working files. Unlike Path.rglob, os.walk passes over a folder that is gone.
    for folder, folders, names in os.walk(settings.MEDIA_ROOT):
        for name in folders + names:
            path = Path(folder, name)
            with suppress(FileNotFoundError):
                archive.write(path, "files" / path.relative_to(settings.MEDIA_ROOT))


def _corpora(tables: Tables) -> dict[Path, Any]:
    """By each corpus's folder: that it has been read or, if not, the uploads that have arrived."""
    found = {}
    if CORPORA in tables:
        for project, number, ready in tables[CORPORA]._base_manager.values_list("project__folder_name", "pk", "ready"):
            folder = _corpus_folder(Path(settings.MEDIA_ROOT), project, number)
            found[folder] = ready or set(folder.glob("source/*"))
    return found


def _corpus_folder(files: Path, project: UUID, number: int) -> Path:
    """`Corpus.folder` from a row of any release, which today's model may not be able to read."""
    return files / project.hex / f"corpora/{number}"


def restore(source: Path, overwrite: bool = False, incomplete: bool = False) -> list[str]:
    """If anything fails, the site stays as it was. With `incomplete`, a backup may lack files. Gives what to tell."""
    with temporary_folder(settings.HOME, ".restoring-") as folder:
        backup = _Unpacked(source, folder / "new")
        if backup.lacking and not incomplete:
            cause = f"lacks {backup.lacking}, so nothing was restored. The rest can be, on request."
            raise InputError(cause, str(source), setting="incomplete")
        in_use = Project.objects.exists() or any(map(User.has_usable_password, User.objects.all()))
        if in_use and not overwrite:
            cause = "was not restored, since this site has data of its own. To replace it, add --overwrite."
            raise InputError(cause, str(source))
        copy, aside = keep_copy("restore"), settings.HOME / "erasures.json"
        erasures = _set_erasures_aside(aside)
        try:
            backup.load()
            erased = _erase_again(erasures)
        except BaseException as error:
            _Unpacked(copy, folder / "old").load()
            if isinstance(error, (*_MALFORMED, IntegrityError, DataError)):
                raise InputError("has damaged rows, so nothing was restored.", str(source)) from error
            raise
    aside.unlink()
    # Their candidates then open as those of any deleted corpus do.
    Corpus.objects.filter(pk__in=backup.lost_corpora).delete()
    told = [f"Restored {source}, without {backup.lacking}." if backup.lacking else f"Restored {source}."]
    if erased:
        told.append(f"Raters in it who had been erased since, and are erased again: {erased:,}.")
    if in_use:
        told.append(f"The site that it replaced is saved as {copy}, for {settings.SAFETY_COPY_DAYS} days.")
    else:
        copy.unlink()
    return told


class _Unpacked:
    """A backup that was checked and unpacked into `folder` before the site is touched. `lacking` is in words."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        try:
            with in_file(str(source)), ZipFile(source) as archive:
                self._unpack(archive)
        except InputError:
            raise
        except (*_MALFORMED, BadZipFile, zlib.error, EOFError) as error:
            raise InputError("is not a Collolab backup, or is damaged.", str(source)) from error
        except OSError as error:
            raise InputError(f"cannot be unpacked ({error.strerror}).", str(source)) from error

    def _unpack(self, archive: ZipFile) -> None:
        manifest, present = json.loads(archive.read("manifest.json")), set(archive.namelist())
        self.migrations = list(map(tuple, manifest["migrations"]))
        self.tables = _tables_after(self.migrations)
        if manifest["format"] > FORMAT or not self.tables:
            raise InputError(f"was made by the newer Collolab {manifest['collolab']}. Upgrade first.")
        if missing := {"secret-key", *map("database/{}.jsonl".format, self.tables)} - present:
            raise InputError(f"is damaged: it lacks {min(missing)}. Nothing was restored.")
        archive.extractall(self.folder)

        # Release 0.1.0 could save a corpus's row without its files.
        projects = {row["id"]: UUID(row["folder_name"]) for row in self._rows("collocations_project")}
        self.lost_corpora, lacking = [], []
        for corpus in self._rows(CORPORA):
            folder = _corpus_folder(self.folder / "files", projects[corpus["project_id"]], corpus["id"])
            # The demo's job writes its corpus's files itself, and any other job says if they are missing.
            can_be_read = corpus["job_id"] or any(folder.glob("source/*"))
            if not (is_index(folder / "index") if corpus["ready"] else can_be_read):
                self.lost_corpora.append(corpus["id"])
                lacking.append(f"the files of the corpus {corpus['name']}")
        self.lacking = ", ".join(lacking or sorted(set(manifest.get("files", [])) - present)[:3])

    def _rows(self, table: str) -> Any:
        return map(json.loads, (self.folder / f"database/{table}.jsonl").read_bytes().splitlines())

    def load(self) -> None:
        files = Path(settings.MEDIA_ROOT)
        replaced = [name.hex for name in Project.objects.values_list("folder_name", flat=True)]
        _reshape(self.migrations)
        _replace_rows(self.tables, self.folder / "database")
        files.mkdir(exist_ok=True)
        for name in replaced:
            shutil.rmtree(files / name, ignore_errors=True)
        for folder in list(self.folder.glob("files/*")):
            shutil.rmtree(files / folder.name, ignore_errors=True)
            shutil.move(folder, files)
        shutil.copyfile(self.folder / "secret-key", settings.HOME / "secret-key")
        # Last, since a migration of data may read the files.
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())


def _set_erasures_aside(path: Path) -> list[Erasure]:
    """They must outlast the restore. A file keeps them too, so that a restore that is killed can be run again."""
    saved = list(Erasure.objects.values())
    if path.exists():
        saved += json.loads(path.read_text())
    with written_whole(path) as file:
        file.write(json.dumps(saved, default=str).encode())
    return [Erasure(**row | {"id": None}) for row in saved]


def _erase_again(erasures: list[Erasure]) -> int:
    """Gives how many of these raters the backup has brought back."""
    known = set(Erasure.objects.values_list("source", flat=True))
    undone = [erasure for erasure in erasures if erasure.source not in known]
    count = 0
    for project in Project.objects.all():
        if theirs := [erasure for erasure in undone if str(erasure.project_key) == str(project.folder_name)]:
            count += erase_again(project, theirs)
    Erasure.objects.bulk_create(undone)
    return count


def applied_migrations() -> list[Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def _tables_after(migrations: list[Migration]) -> Tables:
    """None at all if a newer release made one of the migrations."""
    graph = MigrationExecutor(connection).loader.graph
    if set(migrations) - set(graph.nodes):
        return {}
    apps = graph.make_state(migrations).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and no writer waits."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _dump(model: type[models.Model]) -> Iterator[bytes]:
    for row in model._base_manager.order_by("pk").values().iterator(_batch_size(model)):
        yield json.dumps(row, default=_as_json).encode() + b"\n"


def _reshape(migrations: list[Migration]) -> None:
    """Give the database the tables that those migrations made. If it had others, their rows are lost."""
    if applied_migrations() == migrations:
        return
    with connection.schema_editor() as editor:
        for table in [*_tables_after(applied_migrations()), MigrationRecorder.Migration._meta.db_table]:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    # Given an earlier migration as a target too, Django would go back to it.
    earlier = {parent.key for migration in migrations for parent in executor.loader.graph.node_map[migration].parents}
    executor.migrate([migration for migration in migrations if migration not in earlier])


@transaction.atomic
def _replace_rows(tables: Tables, folder: Path) -> None:
    """Put the folder's TABLE.jsonl files in place of all present rows."""
    sql = connection.ops
    sql.execute_sql_flush(sql.sql_flush(no_style(), list(tables)))
    for table, model in tables.items():
        # In SQL, because saving through the model would stamp today's date on every row.
        fields = model._meta.local_fields
        columns = ", ".join(sql.quote_name(str(field.column)) for field in fields)
        statement = f"INSERT INTO {sql.quote_name(table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        with (folder / f"{table}.jsonl").open("rb") as lines, connection.cursor() as cursor:
            while rows := list(map(json.loads, islice(lines, _batch_size(model)))):
                values = [[f.get_db_prep_save(f.to_python(row[f.attname]), connection) for f in fields] for row in rows]
                cursor.executemany(statement, values)
    sql.execute_sql_flush(sql.sequence_reset_sql(no_style(), list(tables.values())))


def _batch_size(model: type[models.Model]) -> int:
    holds_files = any(isinstance(field, models.BinaryField) for field in model._meta.local_fields)
    return 1 if holds_files else 2000


def _as_json(value: object) -> Any:
    """A value that JSON cannot hold must fail the backup."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return to_jsonable_python(value)
