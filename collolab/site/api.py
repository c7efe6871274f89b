"""The API's root: projects and jobs, and each app's endpoints under a project."""

from typing import Any

from django.db.models import QuerySet
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

import collocations.api
import evaluation.api
import evaluation.gold.api
import survey.api
from collocations.access import ProjectScoped
from collocations.models import Project
from collolab.jobs import running
from collolab.jobs.models import Job
from collolab.jobs.serializers import JobSerializer


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "language", "description", "created"]


class ProjectViewSet(viewsets.ModelViewSet):
    serializer_class = ProjectSerializer
    queryset = Project.objects.none()
    lookup_url_kwarg = "project_id"
    http_method_names = ["get", "post"]

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.filter(memberships__user=self.request.user.pk)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Project.start(self.request.user, **serializer.validated_data)


class JobViewSet(ProjectScoped, viewsets.ReadOnlyModelViewSet):
    """Background work. Poll a job until its state is done, failed or cancelled."""

    serializer_class = JobSerializer
    queryset = Job.objects.all()
    filterset_fields = ["state"]

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, **kwargs: Any) -> Response:
        running.cancel(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, **kwargs: Any) -> Response:
        running.retry(self.get_object())
        return self.retrieve(request)


root = SimpleRouter(use_regex_path=False)
root.register("projects", ProjectViewSet, "project")
in_project = SimpleRouter(use_regex_path=False)
in_project.register("jobs", JobViewSet, "job")
for module in (collocations.api, survey.api, evaluation.gold.api, evaluation.api):
    in_project.registry.extend(module.router.registry)

app_name = "api"
urlpatterns = [
    path("", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *root.urls,
    path("projects/<int:project_id>/", include(in_project.urls)),
]
