"""The list of projects, and a project's own pages."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collocations.access import project_view
from collocations.models import Project
from collolab.web.forms import bound


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "language"]


def project_list(request: HttpRequest) -> HttpResponse:
    form = bound(ProjectForm, request)
    if form.is_valid():
        return redirect(Project.start(request.user, **form.cleaned_data))
    projects = Project.objects.filter(memberships__user=request.user.pk)
    return render(request, "site/projects.html", {"projects": projects, "form": form})


@project_view()
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "site/overview.html")
