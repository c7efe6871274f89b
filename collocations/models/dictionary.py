from django.db import models

from collocations.models.project import Project
from collolab.web.fields import FrameField


class Dictionary(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionaries")
    name = models.CharField(max_length=200)
    pairs = FrameField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "dictionaries"

    def __str__(self) -> str:
        return self.name
