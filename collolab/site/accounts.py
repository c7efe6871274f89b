"""Signing in, and a researcher's own account.

Links that sign a researcher in are printed on the server's terminal, so no default password is needed.
"""

import logging
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, PasswordResetForm, SetPasswordForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.core.cache import cache
from django.core.mail import get_connection
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlsafe_base64_encode
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from collolab.site.models import ApiToken, digest
from collolab.web.forms import Form, bound
from collolab.web.pages import back, show_once

BACKEND = "django.contrib.auth.backends.ModelBackend"
SECONDS_BETWEEN_RESET_MAILS = 300
_HELP = {"email": "Optional. It is used only to reset your password.", "username": "Letters, digits and . _ - @ +"}
_PASSWORD_HELP = "At least 8 characters, not a common password, and not like your name."
_NOT_DONE = "Your sign-in had expired, so what you last sent was not done."

ProfileForm = forms.modelform_factory(User, fields=["username", "email"], help_texts=_HELP)
TokenForm = forms.modelform_factory(ApiToken, fields=["name"], labels={"name": "What is it for?"})


class _OneTime(PasswordResetTokenGenerator):
    """Django's token covers the time of the last sign-in, so using it spends it."""

    key_salt = "collolab.sign-in"


class _Reusable(PasswordResetTokenGenerator):
    key_salt = "collolab.reusable-sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk}{user.password}{timestamp}"


def first_user() -> User:
    """The account of whoever runs the server. It starts without a password."""
    return User.objects.first() or User.objects.create_user("researcher")


def sign_in_path(user: User, reusable: bool = False) -> str:
    """Good for a day, and unless `reusable` only once."""
    tokens = _Reusable() if reusable else _OneTime()
    return reverse("sign_in_link", args=[user.pk, tokens.make_token(user)])


def reset_path(user: User) -> str:
    parts = [urlsafe_base64_encode(b"%d" % user.pk), default_token_generator.make_token(user)]
    return reverse("password_reset_confirm", args=parts)


def briefly(form: Form) -> Form:
    """Put one line of help in place of Django's list of password rules."""
    for name, field in form.fields.items():
        field.help_text = _PASSWORD_HELP if name.endswith("password1") else _HELP.get(name, "")
    return form


class SignInMiddleware(LoginRequiredMiddleware):
    """A form is not sent again after signing in. So say that it was not done, and return to the page that it was on."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        request.session["not_done"] = True
        messages.error(request, f"{_NOT_DONE} Sign in, then do it again.")
        return auth_views.redirect_to_login(back(request, "projects")["Location"])


@receiver(auth.user_logged_in)
def remind_of_what_was_not_done(request: HttpRequest, **signal: Any) -> None:
    if request.session.pop("not_done", False):
        messages.error(request, f"{_NOT_DONE} Please do it again.")


@login_not_required
def sign_out(request: HttpRequest) -> HttpResponse:
    """The page is for those without a password, who could not sign in again."""
    if request.method != "POST" and request.user.is_authenticated:
        return render(request, "accounts/sign_out.html")
    auth.logout(request)
    return redirect("login")


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if _OneTime().check_token(user, token) or _Reusable().check_token(user, token):
        auth.login(request, user, BACKEND)
    elif request.user != user:
        messages.error(request, "That link was used or has expired. For a new one, run: collolab link")
        return redirect("login")
    target = request.GET.get("next", "")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else "projects")


def account(request: HttpRequest) -> HttpResponse:
    # A copy of the user, since a form that fails still writes to its instance.
    form = bound(ProfileForm, request, instance=auth.get_user(request))
    if form.is_valid():
        form.save()
        messages.success(request, "Your details are saved.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


def password(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    form = briefly(bound(PasswordChangeForm if user.has_usable_password() else SetPasswordForm, request, user=user))
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, f"Your password is saved. You sign in as {user.username}.")
        if user.api_tokens.exists():
            messages.info(request, "Your API tokens still work. If someone else knew your password, revoke them.")
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    form = bound(TokenForm, request, instance=ApiToken(user_id=request.user.pk))
    if form.is_valid():
        show_once(request, "Copy the token now. It will not be shown again.", form.instance.issue())
        return redirect("tokens")
    return render(request, "accounts/tokens.html", {"form": form})


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(ApiToken, pk=token_id, user=request.user).delete()
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


@login_not_required
def reset(request: HttpRequest) -> HttpResponse:
    form = bound(PasswordResetForm, request)
    if settings.SENDS_EMAIL and form.is_valid():
        address = form.cleaned_data["email"]
        mailbox = f"reset:{digest(address.casefold())}"
        try:
            if cache.add(mailbox, True, SECONDS_BETWEEN_RESET_MAILS):
                _mail_reset_links(form.get_users(address))
        except OSError as error:
            logging.getLogger(__name__).error("The mail server refused a reset mail: %s", error)
            cache.delete(mailbox)
            form.add_error(None, "The mail could not be sent. Try again later, or ask for a link as below.")
        else:
            messages.info(request, "If an account has that address, a link to choose a new password is on its way.")
            return redirect("login")
    return render(request, "accounts/reset.html", {"form": settings.SENDS_EMAIL and form})


def _mail_reset_links(users: Any) -> None:
    """Unlike the form's own `save`, this raises if the mail is refused."""
    # Opened for any address, so that a mail server's absence does not give away who has an account.
    with get_connection() as connection:
        for user in users:
            # The link's host is never taken from the request, which a stranger controls.
            link = settings.PUBLIC_URL + reset_path(user)
            text = render_to_string("accounts/reset_email.txt", {"user": user, "link": link})
            user.email_user("A new password for Collolab", text, connection=connection)


class ResetConfirm(auth_views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    post_reset_login = True
    post_reset_login_backend = BACKEND
    success_url = "/"

    def get_form(self, form_class: Any = None) -> SetPasswordForm:
        return briefly(super().get_form())

    def form_valid(self, form: Any) -> HttpResponse:
        # Whoever had the old password may have made a token.
        if form.user.api_tokens.all().delete()[0]:
            messages.info(self.request, "Your API tokens are revoked with the old password. Make new ones if needed.")
        return super().form_valid(form)


urlpatterns = [
    path("sign-in/", auth_views.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("sign-in/<int:user_id>/<str:token>/", sign_in_link, name="sign_in_link"),
    path("sign-out/", sign_out, name="logout"),
    path("reset/", reset, name="password_reset"),
    path("reset/<uidb64>/<token>/", ResetConfirm.as_view(), name="password_reset_confirm"),
    path("account/", account, name="account"),
    path("account/password/", password, name="password"),
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", revoke_token, name="revoke_token"),
]
