"""The list of projects, and a project's own pages: its settings, its members and its background jobs."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import include, path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from collocations.access import project_view
from collocations.models import Membership, Project, Role
from collolab.core.base.errors import InputError
from collolab.jobs import running
from collolab.jobs.models import Job
from collolab.site.accounts import BACKEND, briefly
from collolab.site.guards import refusal
from collolab.site.models import Invitation, digest
from collolab.site.projects.deleting import delete_project
from collolab.site.projects.steps import steps
from collolab.web.addresses import is_local, site_url
from collolab.web.forms import bound, input_errors
from collolab.web.pages import back, confirm, reporting, show_once

_ROLES = "Viewers read and download. Editors run the study. Owners also manage members."
NewProjectForm = forms.modelform_factory(Project, fields=["name", "language"])
SettingsForm = forms.modelform_factory(
    Project, fields=["name", "description"], widgets={"description": forms.Textarea({"rows": 4})}
)
InvitationForm = forms.modelform_factory(Invitation, fields=["invitee", "role"], help_texts={"role": _ROLES})
for_owners = project_view(read=Role.OWNER, write=Role.OWNER)


class DeletionForm(forms.Form):
    name = forms.CharField(label="Type the project's name to confirm")


class JoinForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        fields = ("username", "email")


def project_list(request: HttpRequest) -> HttpResponse:
    form = bound(NewProjectForm, request)
    if form.is_valid():
        return redirect(Project.start(request.user, **form.cleaned_data))
    projects = Project.objects.filter(memberships__user=request.user.pk)
    return render(request, "site/projects.html", {"projects": projects, "form": form})


@project_view()
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "site/overview.html", {"steps": steps(project)})


@for_owners
def project_settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(SettingsForm, request, instance=project)
    if form.is_valid():
        return redirect(form.save())
    return render(request, "site/settings.html", {"form": form})


@for_owners
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(DeletionForm, request)
    if form.is_valid():
        with input_errors(form, "name"):
            delete_project(project, form.cleaned_data["name"])
            messages.success(request, f"{project.name} is deleted.")
            return redirect("projects")
    consequence = "This removes its corpora, surveys, ratings and results for every member. It cannot be undone."
    return confirm(request, f"Delete {project.name}?", consequence, "Delete the project", project.url("project"), form)


@transaction.atomic
def set_role(membership: Membership, role: str | None) -> None:
    """Change a member's role or, given none, remove them."""
    # Locked, so that two owners cannot remove each other at the same moment.
    owners = membership.project.memberships.select_for_update().filter(role=Role.OWNER)
    if role != Role.OWNER:
        if set(owners) <= {membership}:
            raise InputError("A project needs an owner. Make someone else an owner first.")
        # Or they could return through a link of their own.
        membership.project.invitations.filter(inviter=membership.user).delete()
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()


def invite(request: HttpRequest, project: Project, **fields: Any) -> Invitation:
    invitation = Invitation(project=project, inviter_id=request.user.pk, **fields)
    invitation.link = site_url(request, reverse("join", args=[invitation.issue()]))
    return invitation


@never_cache
@project_view(write=Role.OWNER)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    form = bound(InvitationForm, request)
    if form.is_valid():
        link = str(invite(request, project, **form.cleaned_data).link)
        advice = "Send this link to the person you invite. It works once, for 14 days, and will not be shown again."
        if is_local(link):
            advice += " It works on this computer only: to work with others, put Collolab on a server."
        show_once(request, advice, link)
        return redirect("members", project.pk)
    context = {"form": form, "memberships": project.memberships.select_related("user"), "roles": Role.choices}
    return render(request, "site/members.html", context)


@require_POST
@for_owners
def change_member(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=member_id)
    role = request.POST.get("role")
    with reporting(request):
        if role not in Role.values:
            raise InputError("There is no such role.")
        set_role(membership, role)
        messages.success(request, f"The role of {membership.user} is now {role}.")
    return redirect("members", project.pk)


def remove_member(request: HttpRequest, project: Project, member_id: int | None = None) -> HttpResponse:
    """Without a number, the member is whoever asks."""
    who = {"user": request.user} if member_id is None else {"pk": member_id}
    membership = get_object_or_404(project.memberships, **who)
    user, members_url = membership.user, project.url("members")
    if request.method != "POST":
        consequence = "What was added to the project stays in it. Coming back takes a new invitation."
        if user == request.user:
            return confirm(request, f"Leave {project}?", consequence, "Leave the project", members_url)
        return confirm(request, f"Remove {user} from {project}?", consequence, f"Remove {user}", members_url)
    with reporting(request):
        set_role(membership, None)
        if user == request.user:
            messages.success(request, f"You have left {project}.")
            return redirect("projects")
        messages.success(request, f"{user} is no longer a member.")
    return redirect(members_url)


@require_POST
@for_owners
def revoke_invitation(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    get_object_or_404(project.invitations, pk=invitation_id).delete()
    messages.success(request, "The invitation is revoked.")
    return redirect("members", project.pk)


@never_cache
@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.objects.filter(digest=digest(secret)).first()
    if not (invitation and invitation.is_open):
        message = (
            "An invitation works once, for 14 days, unless it is revoked. If you joined by this one, the project is "
            "among your projects. Otherwise ask its owner for a new link."
        )
        return refusal(request, 404, "This invitation was used or has expired", message)
    form = briefly(bound(JoinForm, request))
    if invitation.project.memberships.filter(user=request.user.pk).exists():
        messages.info(request, "You are a member already, so the invitation stays open for someone else.")
    elif request.user.is_authenticated and request.method == "POST":
        accept(invitation, request.user)
    elif form.is_valid():
        # Hashing the password is slow, so it is done before the transaction.
        accept(invitation, form.save(commit=False))
        auth.login(request, form.instance, BACKEND)
    else:
        return render(request, "accounts/join.html", {"invitation": invitation, "form": form})
    return redirect(invitation.project)


@transaction.atomic
def accept(invitation: Invitation, user: Any) -> None:
    """Spend the invitation on this user, who may not have been saved yet."""
    if not invitation.delete()[0]:
        raise InputError("This invitation was just used or revoked.")
    try:
        if not user.pk:
            user.save()
        invitation.project.memberships.create(user=user, role=invitation.role)
    except IntegrityError as error:
        raise InputError("That username was just taken, or is a member already. The invitation stays open.") from error


@project_view(rows="jobs")
def job_page(request: HttpRequest, job: Job, as_json: bool = False) -> HttpResponse:
    if as_json:
        return JsonResponse({"active": job.is_active, "share": job.share, "stage": job.stage})
    if job.is_done:
        return redirect(job.result_url or job.project)
    return render(request, "site/job.html", {"job": job})


@require_POST
@project_view(rows="jobs")
def change_job(request: HttpRequest, job: Job, change: Callable[[Job], None]) -> HttpResponse:
    change(job)
    return back(request, job)


job_patterns = [
    path("", job_page, name="job"),
    path("status/", job_page, {"as_json": True}, name="status"),
    path("cancel/", change_job, {"change": running.cancel}, name="cancel"),
    path("retry/", change_job, {"change": running.retry}, name="retry"),
]
urlpatterns = [
    path("", overview, name="project"),
    path("settings/", project_settings, name="project_settings"),
    path("delete/", delete, name="delete_project"),
    path("members/", members, name="members"),
    path("members/<int:member_id>/", change_member, name="change_member"),
    path("members/<int:member_id>/remove/", for_owners(remove_member), name="remove_member"),
    path("leave/", project_view(write=Role.VIEWER)(remove_member), name="leave_project"),
    path("invitations/<int:invitation_id>/revoke/", revoke_invitation, name="revoke_invitation"),
    path("jobs/<int:pk>/", include((job_patterns, "jobs"))),
    path("", include("collocations.urls")),
    path("", include("survey.urls")),
    path("", include("evaluation.urls")),
]
