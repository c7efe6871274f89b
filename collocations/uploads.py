"""An uploaded table of counts, kept while the researcher supplies what it lacks or while a job reads it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

from collocations.models import Extraction, Project
from collocations.services import save_counts, scoring_work
from collolab.core.association.counts import MissingCounts, import_counts
from collolab.core.association.options import Given
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.base.work import Progress, part
from collolab.jobs.running import Pending

KEPT_SECONDS = 86400


@dataclass(frozen=True)
class Upload:
    project: Project
    token: str
    name: str

    @classmethod
    def keep(cls, project: Project, file: File) -> "Upload":
        upload = cls(project, uuid4().hex, file.name)
        upload.path.parent.mkdir(parents=True, exist_ok=True)
        for other in upload.path.parent.iterdir():
            if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                other.unlink(missing_ok=True)
        upload.path.write_bytes(file.data)
        return upload

    @property
    def path(self) -> Path:
        return self.project.folder / "uploads" / self.token

    def start(self, given: Given, measures: Sequence[str]) -> Extraction:
        """A request gets Pending if reading takes long."""
        arguments = {"token": self.token, "name": self.name, "given": asdict(given), "measures": measures}
        try:
            return scoring_work(self.project, _read, f"Reading {self.name}", owner=self.project.pk, **arguments)
        except Pending:
            # A job cannot ask for missing counts, so look at the header now. Any other fault is the job's to name.
            try:
                with self.path.open("rb") as stream:
                    import_counts(File(self.name, stream.read(2**16)), given)
            except MissingCounts:
                raise
            except (InputError, FileNotFoundError):
                pass
            raise

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def _read(progress: Progress, owner: int, token: str, name: str, given: dict, measures: list[str]) -> Extraction:
    project = Project.objects.get(pk=owner)
    upload = Upload(project, token, name)
    if not upload.path.exists():
        raise InputError("is no longer on the server. Upload it again.", name)
    progress(0.1, "Reading the table")
    try:
        file = File(name, upload.path.read_bytes(), code_pages=project.code_pages)
        table, notes = import_counts(file, Given(**given), measures)
        progress(0.7, "Scoring")
        extraction = save_counts(project, table, name, measures, notes=notes, progress=part(progress, 0.7, 1))
    except InputError as error:
        # Where the researcher's answers may be at fault, the file stays for another try.
        if not (isinstance(error, MissingCounts) or given["f_node"] or given["n"]):
            upload.discard()
        raise
    upload.discard()
    return extraction
