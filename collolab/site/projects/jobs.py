"""Pages that watch, cancel and retry a project's background jobs."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from collocations.access import project_view
from collocations.models import Project
from collolab.jobs import running
from collolab.web.pages import back


@project_view()
def job_page(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    if job.is_done:
        return redirect(job.result_url or project)
    return render(request, "site/job.html", {"job": job})


@project_view()
def status(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    return JsonResponse({"active": job.is_active, "share": job.share, "stage": job.stage})


@require_POST
@project_view()
def cancel(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    running.cancel(job)
    return back(request, job)


@require_POST
@project_view()
def retry(request: HttpRequest, project: Project, job_id: int) -> HttpResponse:
    job = get_object_or_404(project.jobs, pk=job_id)
    running.retry(job)
    return back(request, job)


app_name = "jobs"
urlpatterns = [
    path("<int:job_id>/", job_page, name="job"),
    path("<int:job_id>/status/", status, name="status"),
    path("<int:job_id>/cancel/", cancel, name="cancel"),
    path("<int:job_id>/retry/", retry, name="retry"),
]
