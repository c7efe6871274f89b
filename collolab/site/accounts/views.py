"""Signing in, and a researcher's own account."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from collolab.site.accounts import links

BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id).first()
    if user and links.is_valid(user, token):
        auth.login(request, user, BACKEND)
    elif request.user != user:
        messages.error(request, "That link was used or has expired. For a new one, run: collolab link")
        return redirect("login")
    target = request.GET.get("next", "")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else "projects")
