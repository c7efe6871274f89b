"""Through the real commands, since restoring replaces a whole database."""

import json
import os
import time
import zipfile
from pathlib import Path

import pytest

from collolab.core.base.errors import InputError
from collolab.site import backups
from tests.releases.stored import BACKUP, HERE, facts_of
from tests.servers import eventually

LOAD = "from collolab.site import demo; from collolab.site.accounts import first_user; demo.load(first_user())"
NEW_PROJECT = "from collocations.models import Project; print(Project.objects.create(name='Later', language='en').pk)"
NAMES = "from collocations.models import Project; print(*Project.objects.values_list('name', flat=True))"
# Each transaction writes to two tables, so a backup that mixed two moments would hold unequal numbers.
WRITE_WHILE_BACKING_UP = """
import threading
from pathlib import Path
from collocations.models import Project
from collolab.site.accounts import first_user
from collolab.site.backups import back_up
user, done = first_user(), threading.Event()
def write():
    while not done.is_set():
        Project.start(user, name="p", language="en")
writer = threading.Thread(target=write)
writer.start()
for number in range(3):
    back_up(Path(f"busy{number}.zip"))
done.set()
writer.join()
"""
# The one corpus is read, and the other deleted, after the rows were saved and before the files are.
CHANGE_CORPORA_WHILE_BACKING_UP = """
from pathlib import Path
from django.core.files.uploadedfile import SimpleUploadedFile
from collocations import services
from collocations.models import Project
from collolab.core.base.work import silent
from collolab.site import backups
project = Project.objects.create(name="p", language="en")
text = b"thick\\tADJ\\tthick\\nbeard\\tNOUN\\tbeard\\n.\\tPUNCT\\t.\\n" * 5
new, old = (services.upload_corpus(project, [SimpleUploadedFile(f"{n}.vert", text)]) for n in ("new", "old"))
services.import_corpus(silent, old.pk)
add_files = backups._add_files
def meanwhile(zip_file):
    backups._add_files = add_files
    services.import_corpus(silent, new.pk)
    old.delete()
    add_files(zip_file)
backups._add_files = meanwhile
backups.back_up(Path("changing.zip"))
"""


def contents(path):
    """A backup's files, with rows parsed, since PostgreSQL reorders the keys of JSON values."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return {n: list(map(json.loads, data.splitlines())) if n.endswith(".jsonl") else data for n, data in files.items()}


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_restored_site_holds_everything(site, new_site, tmp_path, engine, request):
    variables = {"DATABASE_URL": request.getfixturevalue("postgres_url")} if engine == "postgres" else {}
    site.shell(LOAD)
    (site.home / "files" / "1").mkdir(parents=True, exist_ok=True)
    (site.home / "files" / "1" / "корпус.vert").write_bytes(b"\0\1")
    site.run("backup", "first.zip")
    assert (tmp_path / "first.zip").stat().st_mode & 0o077 == 0

    other = new_site(**variables)
    other.run("restore", "first.zip")
    other.run("backup", "second.zip")
    saved = contents(tmp_path / "first.zip")
    assert len(saved["database/survey_answer.jsonl"]) > 1000
    assert saved["files/1/корпус.vert"] == b"\0\1"
    assert contents(tmp_path / "second.zip") == saved
    assert int(other.shell(NEW_PROJECT)) == len(saved["database/collocations_project.jsonl"]) + 1


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_backup_shows_one_moment_while_others_write(new_site, tmp_path, engine, request):
    site = new_site(**{"DATABASE_URL": request.getfixturevalue("postgres_url")} if engine == "postgres" else {})
    site.manage("migrate", "--skip-checks")
    site.shell(WRITE_WHILE_BACKING_UP)
    saved = [contents(tmp_path / f"busy{number}.zip") for number in range(3)]
    projects = [len(backup["database/collocations_project.jsonl"]) for backup in saved]
    assert projects == [len(backup["database/collocations_membership.jsonl"]) for backup in saved]
    assert projects[0] < projects[2]


@pytest.mark.slow
def test_restoring_into_another_database_leaves_the_first_ones_files(site, tmp_path):
    site.run("backup", "empty.zip")
    make_folder = "folder = Project.objects.get().folder; folder.mkdir(parents=True); print(folder)"
    folder = site.shell(f"{NEW_PROJECT}; {make_folder}").splitlines()[-1]
    site.env["DATABASE_URL"] = f"sqlite:///{tmp_path / 'other.sqlite3'}"
    site.run("restore", "empty.zip")
    assert Path(folder).is_dir()
    assert site.shell(f"{NEW_PROJECT}; {make_folder}").splitlines()[-1] != folder


def test_a_site_is_never_overwritten_unasked(site, tmp_path):
    site.run("backup", "empty.zip")
    site.shell(NEW_PROJECT)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "empty.zip").read_bytes()[:-100])
    assert "--overwrite" in site.run("restore", "empty.zip", status=2).stderr
    assert "damaged" in site.run("restore", "cut.zip", "--overwrite", status=2).stderr
    site.start("serve", "--no-workers")
    assert "is running" in site.run("restore", "empty.zip", "--overwrite", status=2).stderr
    site.kill()
    assert site.shell(NAMES) == "Later"

    site.run("restore", "empty.zip", "--overwrite")
    assert site.shell(NAMES) == ""
    [replaced] = (site.home / "backups").glob("before-restore-*.zip")
    assert contents(replaced)["database/collocations_project.jsonl"][0]["name"] == "Later"


@pytest.mark.slow
def test_upgrading_takes_a_backup_that_opens_after_the_upgrade(site, new_site):
    site.shell(NEW_PROJECT)
    site.manage("migrate", "site", "zero")
    assert "before upgrading" in site.run("link").stderr
    older = max((site.home / "backups").glob("before-upgrade-*.zip"))
    assert "database/site_apitoken.jsonl" not in contents(older)

    other = new_site()
    other.run("restore", older)
    assert other.shell(NAMES) == "Later"
    assert "[ ]" not in other.manage("showmigrations").stdout


def test_a_backup_has_the_files_of_the_corpora_that_it_lists(site, tmp_path):
    site.shell(CHANGE_CORPORA_WHILE_BACKING_UP)
    saved = contents(tmp_path / "changing.zip")
    [corpus] = saved["database/collocations_corpus.jsonl"]
    assert (corpus["name"], corpus["ready"]) == ("new", True)
    assert any(name.endswith(f"/corpora/{corpus['id']}/index/tokens.bin") for name in saved)


def test_a_backup_replaces_only_a_backup(transactional_db, settings, tmp_path):
    (tmp_path / "thesis.docx").write_bytes(b"years of work")
    database = settings.DATABASES["default"]["NAME"]
    own = [Path(database), Path(f"{database}-wal")] if str(database).endswith(".sqlite3") else []
    for target in (tmp_path / "thesis.docx", tmp_path, settings.HOME / "secret-key", settings.MEDIA_ROOT / "a", *own):
        with pytest.raises(InputError, match="Name another"):
            backups.back_up(target)
    assert (tmp_path / "thesis.docx").read_bytes() == b"years of work"
    for _ in range(2):
        backups.back_up(tmp_path / "nightly.zip")
    assert "manifest.json" in contents(tmp_path / "nightly.zip")


@pytest.mark.slow
def test_an_incomplete_backup_leaves_the_site_as_it_was(site, tmp_path):
    def restore_without(part, *options, instead=None, status=2):
        with zipfile.ZipFile(BACKUP) as whole, zipfile.ZipFile(tmp_path / "part.zip", "w") as damaged:
            for name in whole.namelist():
                if not name.startswith(part):
                    damaged.writestr(name, whole.read(name))
            if instead is not None:
                damaged.writestr(part, instead)
        return site.run("restore", "part.zip", "--overwrite", *options, status=status).stderr

    site.shell(NEW_PROJECT)
    assert "lacks the files of the corpus" in restore_without("files/")
    assert "lacks database/survey_answer.jsonl" in restore_without("database/survey_answer")
    assert "damaged rows" in restore_without("database/survey_rater.jsonl", instead="")
    assert site.shell(NAMES) == "Later"
    assert "without the files of the corpus" in restore_without("files/", "--incomplete", status=0)
    assert site.shell(NAMES) == "Old study"


def test_only_collolabs_own_old_copies_expire(settings, tmp_path):
    settings.HOME = tmp_path
    (tmp_path / "backups").mkdir()
    days = {"before-upgrade-a.zip": 31, "before-restore-b.zip": 31, "before-upgrade-c.zip": 29, "mine.zip": 400}
    for name, age in days.items():
        (tmp_path / "backups" / name).touch()
        os.utime(tmp_path / "backups" / name, (time.time() - age * 86400,) * 2)
    backups.forget_copies()
    assert sorted(path.name for path in (tmp_path / "backups").iterdir()) == ["before-upgrade-c.zip", "mine.zip"]


ERASE = """
from evaluation.gold.erasing import erase_imported_rater
from evaluation.models import RatingsImport
from collocations.models import Project
from collolab.core.base.files import File
from collolab.site.projects.deleting import delete_project
from survey.models import Rater, Survey
from survey.platforms.uploads import take_answers
from survey.runs import withdraw
erase_imported_rater(RatingsImport.objects.get(pk=1), "cc")
withdraw(Rater.objects.get(pk=1))
take_answers(Survey.objects.get(pk=4), File.open("fuller.csv"))
withdraw(Rater.objects.last())
if {deleting}:
    delete_project(Project.objects.get(pk=1), "Old study")
"""
WHO_IS_THERE = """
from collolab.core.base.files import File
from evaluation.models import GoldStandard, RatingsImport
from survey.models import Rater, Survey
from survey.platforms.uploads import take_answers
tables = [RatingsImport.objects.get(pk=1).ratings, *(gold.rows for gold in GoldStandard.objects.all())]
print(sorted({"cc", "b", "r1", "r3"} & {rater for table in tables for rater in table["rater"]}))
print(Rater.objects.get(pk=1).answers.count())
print(take_answers(Survey.objects.get(pk=4), File.open("fuller.csv")).new)
"""


@pytest.mark.parametrize("deleting", [False, True])
@pytest.mark.slow
def test_an_older_backup_brings_back_nobody_who_was_erased(new_site, tmp_path, deleting):
    site, older = new_site("0.2.0"), HERE / "0.2.0/backup.zip"
    (tmp_path / "fuller.csv").write_text(facts_of("0.2.0")["fuller_exports"]["Qualtrics"], "utf-8")
    site.shell(ERASE.format(deleting=deleting))
    assert "are erased again: 2." in site.run("restore", older, "--overwrite").stderr
    assert site.shell(WHO_IS_THERE).splitlines() == ["['b', 'r3']", "0", "0"]


KILLED_BACKUP = """
import os
from pathlib import Path
from collolab.site import backups
backups._add_files = lambda zip_file: os._exit(0)
backups.back_up(Path("killed.zip"))
"""


def test_nothing_is_left_of_a_killed_backup_or_upload(site, tmp_path):
    def left(pattern):
        return [path for path in tmp_path.rglob(pattern) if path.is_file()]

    site.shell(KILLED_BACKUP)
    assert left("backup")
    (site.home / "tmp").mkdir()
    (site.home / "tmp" / "tmp1234.upload.csv").write_text("rater,item,rating")
    site.start("serve", "--no-workers")
    assert not left("*.upload.csv")
    eventually(lambda: not list(tmp_path.glob(".collolab-*")))

    [buffers] = site.home.glob(".serving-*")
    (buffers / "under-way.upload.csv").write_text("rater,item,rating")
    site.run("backup", "meanwhile.zip")
    assert left("*.upload.csv")
    site.kill()
    site.start("serve", "--no-workers")
    assert not left("*.upload.csv")
