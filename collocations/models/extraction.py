from django.db import models

from collocations.models.corpus import Corpus
from collocations.models.project import Project
from collolab.web.fields import FrameField


class Extraction(models.Model):
    """A table of candidates, counted in a corpus or uploaded."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="extractions")
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="extractions")
    name = models.CharField(max_length=200)
    query = models.JSONField(default=dict)
    nodes = models.JSONField(default=list)
    table = FrameField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
