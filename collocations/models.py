"""Projects, and what a study starts from: corpora, lists of candidates and dictionaries."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, ClassVar, Self
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from django.conf import settings
from django.db import models, transaction
from django.urls import reverse

from collolab.core.association.ranking import key_order
from collolab.core.association.scoring import scored_measures
from collolab.core.base import work
from collolab.core.base.errors import InputError
from collolab.core.base.folders import delete_folder
from collolab.core.corpus import taggers
from collolab.core.corpus.index.store import Index, open_index
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.nodes import readings_of, respellings
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.search.subcorpus import Selection, Subcorpus, as_choices, described, with_part
from collolab.core.corpus.search.units import Units
from collolab.core.linguistics.keys import pair_keys, word_key, word_keys
from collolab.core.linguistics.languages import language, language_choices
from collolab.jobs import running
from collolab.jobs.models import Job
from collolab.web.fields import FrameField, LightManager, encoded, stored_table


class Role(models.TextChoices):
    """In rising order of rights."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"


class Named(models.Model):
    """A row that users name, listed the newest first."""

    name = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[models.Manager[Self]] = LightManager()
    # Of its page within its project.
    route: str
    project_id: int

    class Meta:
        abstract = True
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(self.route, args=[self.project_id, self.pk])


class Project(Named):
    language = models.CharField(
        max_length=8, choices=language_choices, help_text="The language of the corpus and the raters."
    )
    description = models.TextField(blank=True, max_length=2000)
    glosses = models.JSONField(default=dict, blank=True, help_text="English glosses by lemma or phrase.")
    example = models.CharField(max_length=40, blank=True, help_text="Which of the demo's studies this is, if any.")
    # Not the row's number, which another database on the same home folder would give to another project.
    folder_name = models.UUIDField(default=uuid4, unique=True, editable=False)

    # The role of whoever is asking, set by access.project_for.
    role: str = Role.VIEWER

    def get_absolute_url(self) -> str:
        return self.url("project")

    def url(self, route: str, /, *parts: object, **query: object) -> str:
        """The address of one of its pages. Parameters that are None or blank are left out."""
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return reverse(route, args=[self.pk, *parts], query=given)

    @classmethod
    @transaction.atomic
    def start(cls, owner: Any, **fields: Any) -> "Project":
        project = cls.objects.create(**fields)
        project.memberships.create(user=owner, role=Role.OWNER)
        project.role = Role.OWNER
        return project

    @property
    def folder(self) -> Path:
        """Holds all the project's files, so that backups and deletion find them. Store only paths relative to it."""
        return Path(settings.MEDIA_ROOT) / self.folder_name.hex

    @property
    def code_pages(self) -> tuple[str, ...]:
        """The likely ones, for an uploaded file that is not in Unicode."""
        return language(self.language).code_pages

    @property
    def ready_corpora(self) -> "models.QuerySet[Corpus]":
        return self.corpora.filter(ready=True)

    def allows(self, needed: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(needed)

    @property
    def can_edit(self) -> bool:
        return self.allows(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return self.allows(Role.OWNER)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]


class Corpus(Named):
    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    options = models.JSONField(default=dict)
    ready = models.BooleanField(default=False)
    summary = models.JSONField(default=dict, help_text="Its size and how it was read, once it is ready.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    route = "collocations:corpus_detail"

    def delete(self, *args: Any, **kwargs: Any) -> Any:
        """With its files. Its extractions stay, without their concordances."""
        folder, job = self.folder, self.job
        deleted = super().delete(*args, **kwargs)
        if job:
            running.cancel(job)
        delete_folder(folder)
        return deleted

    @property
    def folder(self) -> Path:
        return self.project.folder / "corpora" / str(self.pk)

    @property
    def source(self) -> Path:
        """The uploaded files, which are kept until the index is built."""
        return self.folder / "source"

    def files(self) -> list[Path]:
        return sorted(self.source.glob("*"))

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.options)

    @property
    def is_importing(self) -> bool:
        return not self.ready and self.job is not None and self.job.is_active

    def place(self, subcorpus: Selection | None = None) -> dict[str, Any]:
        """What links add to their addresses, to stay in this corpus and a part of it."""
        return {"corpus": self.pk, "subcorpus": as_choices(subcorpus or {})}

    def index(self) -> Index:
        if not self.ready:
            raise InputError(f"The corpus {self.name} has not been read yet.")
        return open_index(self.folder / "index")


BLOCK_ROWS = 20_000
_SPOOLED_BYTES = 64 * 2**20


class Extraction(Named):
    """A table of candidates, counted in a corpus or uploaded. It never changes.

    Set its `table` or `fill` it before it is saved. An extraction of every node can have millions of rows, so they
    are stored in blocks of whole nodes, and `rows` reads only the blocks that it needs.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="extractions")
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="extractions")
    query = models.JSONField(default=dict, help_text="How it was counted, merged lemmas included. Empty for an upload.")
    asked = models.JSONField(default=list, help_text="The lemmas that were asked for and found.")
    resolved = models.JSONField(default=dict, help_text="Typed words that were no lemmas, with the lemmas taken.")
    missing = models.JSONField(default=list, help_text="Typed words that the corpus lacks.")
    notes = models.JSONField(default=list)
    size = models.PositiveIntegerField(default=0, help_text="The number of candidates.")
    node_count = models.PositiveIntegerField(default=0, help_text="The number of nodes with candidates.")
    patterns = models.JSONField(default=list)
    measures = models.JSONField(default=list)
    widened = models.BooleanField(default=False, help_text="Whether a survey's plan made it, by adding nodes.")
    # One row per node with candidates, the richest first: key, node, candidates, block.
    directory = FrameField(default=b"")

    route = "collocations:extraction"
    _spool: IO[bytes] | None = None  # the encoded blocks, until they are saved

    def __str__(self) -> str:
        """Its name, which always says if it is of only a part of the corpus."""
        return with_part(self.name, self.subcorpus)

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self._spool is None:
            self.fill([self.table])
            del self.table  # the blocks have its rows in another order
        with transaction.atomic():
            super().save(*args, **kwargs)
            if self._spool:
                with self._spool as spool:
                    spool.seek(0)
                    for number, size in enumerate(self._block_sizes):
                        self.blocks.create(number=number, frame=spool.read(size))
                self._spool = None

    @cached_property
    def table(self) -> pd.DataFrame:
        return _joined(self.blocks.all())

    @property
    def nodes(self) -> list[str]:
        """The study's nodes: those asked for, or else those with candidates."""
        return self.asked or self.directory["node"].tolist()

    @property
    def counting(self) -> Query:
        """For uploaded counts, the defaults."""
        return Query(**self.query)

    @property
    def subcorpus(self) -> Selection:
        return self.query.get("subcorpus", {})

    @property
    def limit(self) -> str:
        """The part of the corpus that it was limited to, in words."""
        return described(self.subcorpus)

    @property
    def source(self) -> str:
        """What it was counted in, with the subcorpus: `Russian prose (author: Chekhov)`."""
        return with_part((self.corpus or self).name, self.subcorpus)

    @cached_property
    def example_corpus(self) -> Corpus | None:
        """Where to look for examples, under `query`. That is its own corpus, and for uploaded counts the newest.

        In place of a deleted corpus stands one that has the same subcorpus, and if possible the same size.
        """
        ready = self.project.ready_corpora
        if self.corpus or not self.query:
            return self.corpus or ready.first()
        sizes, counted = {}, set(next(self.parts())["n"].unique())
        for corpus in ready:
            with suppress(InputError):
                sizes[corpus] = Subcorpus(corpus.index(), self.subcorpus).n
        return min(sizes, key=lambda corpus: sizes[corpus] not in counted, default=None)

    @cached_property
    def respellings(self) -> dict[str, str]:
        """For each typed word that the corpus lacks, the one that is spelled most like it, if any is close."""
        return respellings(self.corpus.index(), self.missing) if self.missing and self.corpus else {}

    def node_for(self, typed: str) -> str:
        """The node of this list that a word is, or is a form of. Blank if there is none."""
        nodes = dict(zip(word_keys(self.nodes), self.nodes, strict=True))
        if found := nodes.get(word_key(self.resolved.get(typed, typed))):
            return found
        lemmas = [lemma for lemma, _ in taggers.lemmas(typed, self.project.language)]
        if self.example_corpus:
            units = Units(self.example_corpus.index(), Query(merges=self.counting.merges))
            lemmas[:0] = (reading.name for readings in readings_of(units, [typed]).values() for reading in readings)
        return next((nodes[key] for key in word_keys(lemmas) if key in nodes), "")

    def parts(self) -> Iterator[pd.DataFrame]:
        """The table, a block at a time."""
        for pk in self.blocks.values_list("pk", flat=True):
            yield self.blocks.get(pk=pk).frame

    def rows(self, nodes: Iterable[str]) -> pd.DataFrame:
        """The candidates of these nodes, whatever the size of the whole table."""
        keys = set(word_keys(nodes))
        numbers = self.directory.loc[self.directory["key"].isin(keys), "block"].unique().tolist()
        table = _joined(self.blocks.filter(number__in=numbers or [0]))
        spellings = [node for node in table["node"].unique() if word_key(node) in keys]
        return table[table["node"].isin(spellings)].reset_index(drop=True)

    def fill(self, parts: Iterable[pd.DataFrame]) -> None:
        """Encode and describe the table, before any transaction starts. Each part holds all rows of its nodes."""
        self._spool, self._block_sizes = SpooledTemporaryFile(_SPOOLED_BYTES), list[int]()  # noqa: SIM115
        directories, patterns = [], set()
        for table in parts:
            directory, blocks = _in_blocks(table)
            directories.append(directory.assign(block=directory["block"] + len(self._block_sizes)))
            self._block_sizes += [self._spool.write(encoded(block)) for block in blocks]
            self.measures = scored_measures(table)
            patterns |= set(table["pattern"].unique())
        directory = pd.concat(directories, ignore_index=True)
        self.directory = directory.sort_values("candidates", ascending=False, kind="stable")
        self.size, self.node_count = int(directory["candidates"].sum()), len(directory)
        self.patterns = list(self.query.get("patterns") or sorted(patterns))


def _in_blocks(table: pd.DataFrame) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """The directory of a table, and its blocks."""
    nodes = key_order(table["node"])
    if (np.diff(nodes) < 0).any():
        table = table.take(np.argsort(nodes, kind="stable"))
    sizes = np.bincount(nodes)
    starts = np.cumsum(sizes) - sizes
    # A node goes into the block in which its first row falls.
    _, firsts, numbers = np.unique(starts // BLOCK_ROWS, return_index=True, return_inverse=True)
    names = table["node"].iloc[starts].astype("str").array
    keys = pd.array(word_keys(names.tolist()), dtype="str")
    directory = pd.DataFrame({"key": keys, "node": names, "candidates": sizes, "block": numbers})
    return directory, [table.iloc[start:stop] for start, stop in pairwise([0, *starts[firsts[1:]], len(table)])]


class CandidateBlock(models.Model):
    extraction = models.ForeignKey(Extraction, models.CASCADE, related_name="blocks")
    number = models.PositiveIntegerField()
    frame = FrameField()

    class Meta:
        db_table = "collocations_block"
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["extraction", "number"], name="one_block_per_number")]


def _joined(blocks: "models.QuerySet[CandidateBlock]") -> pd.DataFrame:
    with work.threads() as workers:
        tables = list(workers.map(stored_table, blocks.values_list("frame", flat=True)))
    return pa.concat_tables(tables, promote_options="permissive").to_pandas()


class Expression(models.Model):
    """Two words or more in a pattern. Ratings hang on this and not on a candidate, so they outlive an extraction."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="expressions")
    pattern = models.TextField(blank=True)
    key = models.TextField()
    node = models.TextField()
    collocate = models.TextField()
    phrase = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "pattern", "key"], name="one_expression_per_key")]

    @classmethod
    def ids_for(cls, project: Project, table: pd.DataFrame) -> list[int]:
        """The expression of each row with `node`, `pattern`, `collocate` and `phrase`, made if it is new."""
        rows: Any = table[["pattern", "node", "collocate", "phrase"]].assign(key=pair_keys(table)).to_dict("records")
        new = [cls(project=project, **row) for row in rows]
        Expression.objects.bulk_create(new, ignore_conflicts=True, batch_size=1000)
        ids = {(pattern, key): pk for pattern, key, pk in project.expressions.values_list("pattern", "key", "pk")}
        return [ids[row["pattern"], row["key"]] for row in rows]


class Dictionary(Named):
    """A list of collocations to judge candidates by. Its entries never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionaries")
    source = models.CharField(max_length=500, blank=True, help_text="Who made it, for pages and reports to credit.")
    size = models.PositiveIntegerField(default=0, help_text="The number of entries.")
    # As in the file: line, phrase, node, collocate, pattern.
    entries = FrameField(default=b"")
    # The lemmas that the entries stand for, whatever the candidates: node, collocate, pattern, phrase.
    pairs = FrameField()
    notes = models.JSONField(default=list, help_text="How its file was read.")

    route = "evaluation:dictionary"


class DictionaryUpload(Named):
    """A dictionary's file, kept while the researcher checks how it is read."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionary_uploads")
    name = models.CharField(max_length=255)
    source = models.CharField(max_length=500, blank=True)
    data = models.BinaryField()

    route = "evaluation:upload_preview"
