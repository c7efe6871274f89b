from pathlib import Path
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from collocations.models.project import Project
from collolab.jobs.models import Job

if TYPE_CHECKING:
    from collolab.core.corpus.index import Index


class Corpus(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    name = models.CharField(max_length=200)
    options = models.JSONField(default=dict)
    ready = models.BooleanField(default=False)
    summary = models.JSONField(default=dict, help_text="Its size and how it was read, once it is ready.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("collocations:corpus_detail", args=[self.project_id, self.pk])

    @property
    def folder(self) -> Path:
        return self.project.folder / "corpora" / str(self.pk)

    def index(self) -> "Index":
        from collolab.core.corpus.index import Index

        return Index.open(self.folder / "index")
