"""The API: projects and tokens at its root, and under a project its members, its jobs and each app's endpoints."""

from typing import Any

from django.db.models import QuerySet
from django.urls import include, path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

import collocations.api
import evaluation.api
import evaluation.gold.api
import survey.api
from collocations.access import ProjectScoped, project_for
from collocations.models import Membership, Project, Role
from collolab.jobs import running
from collolab.jobs.models import Job
from collolab.jobs.serializers import JobSerializer
from collolab.site.models import ApiToken, Invitation
from collolab.site.projects.deleting import delete_project
from collolab.site.projects.views import invite, set_role
from collolab.site.sharing.views import SharingView
from collolab.web.api import Revocable, endpoint


class TokenSerializer(serializers.ModelSerializer):
    secret = serializers.CharField(read_only=True, allow_null=True, help_text="Given only when the token is made.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created", "secret"]


class TokenViewSet(Revocable):
    """Your tokens. Deleting one revokes it."""

    serializer_class = TokenSerializer
    queryset = ApiToken.objects.none()

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.request.user.pk)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = ApiToken(user_id=self.request.user.pk, **serializer.validated_data)
        serializer.instance.issue()


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "language", "description", "created"]


class ProjectChangeSerializer(ProjectSerializer):
    class Meta(ProjectSerializer.Meta):
        read_only_fields = ["language"]


class ProjectViewSet(viewsets.ModelViewSet):
    """The projects of which you are a member."""

    queryset = Project.objects.none()
    lookup_url_kwarg = "project_id"
    lookup_value_converter = "int"
    http_method_names = ["get", "post", "patch", "delete"]
    filterset_fields = ["language"]

    def get_serializer_class(self) -> type[ProjectSerializer]:
        return ProjectChangeSerializer if self.action == "partial_update" else ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.filter(memberships__user=self.request.user.pk)

    def get_object(self) -> Project:
        return project_for(self.request, self.kwargs["project_id"], Role.VIEWER, Role.OWNER)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Project.start(self.request.user, **serializer.validated_data)

    @extend_schema(parameters=[OpenApiParameter("name", str, required=True, description="Its name, to confirm.")])
    def destroy(self, request: Request, project_id: int) -> Response:
        """Delete the project with all its ratings and files."""
        delete_project(self.get_object(), request.query_params.get("name", ""))
        return Response(status=204)


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class MemberViewSet(ProjectScoped, viewsets.ModelViewSet):
    """Who works in the project. People join by invitation, and anyone may leave by deleting their own entry."""

    serializer_class = MemberSerializer
    queryset = Membership.objects.select_related("user")
    write_role = Role.OWNER
    http_method_names = ["get", "put", "delete"]
    filterset_fields = ["role"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        own = Membership.objects.filter(pk=kwargs.get("pk", 0), user=request.user.pk)
        if request.method == "DELETE" and own.exists():
            self.write_role = Role.VIEWER
        super().initial(request, *args, **kwargs)

    def perform_update(self, serializer: Any) -> None:
        set_role(serializer.instance, serializer.validated_data["role"])

    def perform_destroy(self, instance: Membership) -> None:
        set_role(instance, None)


class InvitationSerializer(serializers.ModelSerializer):
    link = serializers.CharField(read_only=True, allow_null=True, help_text="Given only when the invitation is made.")

    class Meta:
        model = Invitation
        fields = ["id", "invitee", "role", "expires", "link"]


class InvitationViewSet(ProjectScoped, Revocable):
    """Links that each let one person join the project."""

    serializer_class = InvitationSerializer
    queryset = Invitation.objects.all()
    read_role = write_role = Role.OWNER

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = invite(self.request, self.project, **serializer.validated_data)


class JobViewSet(ProjectScoped, viewsets.ReadOnlyModelViewSet):
    """Background work. Poll a job until its state is done, failed or cancelled."""

    serializer_class = JobSerializer
    queryset = Job.objects.all()
    filterset_fields = ["state"]

    @endpoint("post")
    def cancel(self, job: Job) -> Job:
        running.cancel(job)
        return self.get_object()

    @endpoint("post")
    def retry(self, job: Job) -> Job:
        running.retry(job)
        return self.get_object()


root = SimpleRouter(use_regex_path=False)
root.register("projects", ProjectViewSet, "project")
root.register("tokens", TokenViewSet, "token")

in_project = SimpleRouter(use_regex_path=False)
in_project.register("members", MemberViewSet, "member")
in_project.register("invitations", InvitationViewSet, "member-invitation")
in_project.register("jobs", JobViewSet, "job")
for module in (collocations.api, survey.api, evaluation.gold.api, evaluation.api):
    in_project.registry.extend(module.ROUTES)

app_name = "api"
urlpatterns = [
    path("", SpectacularSwaggerView.as_view(url_name="api:schema", template_name="site/api.html"), name="docs"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("sharing/", SharingView.as_view(), name="sharing"),
    *root.urls,
    path("projects/<int:project_id>/", include(in_project.urls)),
]
