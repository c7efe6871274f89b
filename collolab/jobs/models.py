from django.db import models
from django.urls import reverse


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.WAITING, State.RUNNING)

    project = models.ForeignKey("collocations.Project", models.CASCADE, related_name="jobs")
    label = models.TextField()
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=20, default="default")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    share = models.FloatField(default=0, help_text="How much is done, from 0 to 1.")
    stage = models.TextField(default="Waiting to start")
    error = models.TextField(blank=True)
    result_url = models.TextField(blank=True)
    # Rises whenever the job is queued. A worker that holds an older number has been replaced, and stops.
    attempt = models.PositiveIntegerField(default=1)
    interruptions = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(auto_now_add=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("jobs:job", args=[self.project_id, self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE
