"""Who may see and change a project, for pages and for the API."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from rest_framework import mixins, viewsets
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from collocations.models import Corpus, Membership, Named, Project, Role
from collolab.core.base.errors import InputError
from collolab.jobs import running
from collolab.jobs.serializers import JobSerializer
from collolab.web.pages import confirm, reporting

View = Callable[..., HttpResponseBase]


def project_for(request: HttpRequest, project_id: int, read: str, write: str) -> Project:
    """To a non-member the project does not exist."""
    memberships = Membership.objects.select_related("project")
    membership = get_object_or_404(memberships, project__pk=min(project_id, 2**62), user=request.user.pk)
    project, needed = membership.project, read if request.method in SAFE_METHODS else write
    project.role = membership.role
    if not project.allows(needed):
        raise PermissionDenied(f"This needs the role of {needed}, and yours is {project.role}.")
    return project


def runs_the_site(request: HttpRequest) -> bool:
    """The first account is that of whoever runs the server. Only they may change the computer itself."""
    return request.user == User.objects.order_by("pk").first()


def project_view(
    read: str = Role.VIEWER, write: str = Role.EDITOR, rows: str = "", number: str = "pk"
) -> Callable[[View], View]:
    """Hand a view the project in place of `project_id`. GET needs the role `read`, and POST the role `write`.

    With `rows="corpora"` it gets one of the project's corpora instead, in place of the part that `number` names.
    If the view's work takes long, the answer is the page of its job.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, project_id: int, **parts: Any) -> HttpResponseBase:
            project = vars(request)["project"] = project_for(request, project_id, read, write)
            found = get_object_or_404(getattr(project, rows), pk=parts.pop(number)) if rows else project
            try:
                with running.reporting(None):
                    return view(request, found, **parts)
            except running.Pending as pending:
                if request.method not in SAFE_METHODS:
                    return redirect(pending.job)
                # It reloads when the job ends, and then finds the result.
                return render(request, "site/job.html", {"job": pending.job}, status=202)

        return checked

    return decorate


def deletion_view(rows: str, kind: str, consequence: str, then: str) -> View:
    """Asks before it deletes one of the project's `rows`, and `then` goes to that route."""

    @project_view(read=Role.EDITOR, rows=rows)
    def delete(request: HttpRequest, row: Named) -> HttpResponse:
        if request.method != "POST":
            return confirm(request, f"Delete {row}?", consequence, f"Delete the {kind}", row.get_absolute_url())
        with reporting(request):
            row.delete()
            messages.success(request, f"{row} was deleted.")
            return redirect(then, row.project_id)
        return redirect(row)

    return delete


def named(request: HttpRequest, parameter: str, records: Any) -> Any:
    """The one of the project's records whose number the address gives, if it gives one."""
    number = request.GET.get(parameter)
    if not number:
        return None
    return get_object_or_404(records, pk=number if number.isdecimal() and len(number) < 18 else 0)


def chosen_corpus(request: HttpRequest, project: Project) -> Corpus | None:
    """The one that the address names, or else the newest that can be searched."""
    return named(request, "corpus", project.ready_corpora) or project.ready_corpora.first()


def no_corpus(request: HttpRequest, title: str) -> HttpResponse:
    return render(request, "collocations/no_corpus.html", {"title": title})


def current_project(request: HttpRequest) -> dict[str, Project | None]:
    return {"project": vars(request).get("project")}


class ProjectScoped(GenericAPIView):
    # No docstring, since the schema would show it for every endpoint without one.
    # The first base of a viewset under a project: it sets `self.project`, and limits `queryset` to it.
    project: Project
    project_field = "project"
    read_role: str = Role.VIEWER
    write_role: str = Role.EDITOR
    lookup_value_converter = "int"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with running.reporting(None):
            return super().dispatch(request, *args, **kwargs)

    def handle_exception(self, exc: Exception) -> Response:
        if not isinstance(exc, running.Pending):
            return super().handle_exception(exc)
        if exc.job.error:
            return super().handle_exception(InputError(exc.job.error))
        return Response(JobSerializer(exc.job).data, 202)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = project_for(request, kwargs["project_id"], self.read_role, self.write_role)

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(**{self.project_field: self.kwargs.get("project_id")})

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "project": getattr(self, "project", None)}


class StoredViewSet(ProjectScoped, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    # Rows of a project that can be listed, read and deleted.
    # For lists, if they leave out what takes a computation for each row.
    brief_serializer_class: Any = None

    def get_serializer_class(self) -> Any:
        if self.action == "list" and self.brief_serializer_class:
            return self.brief_serializer_class
        return self.serializer_class
