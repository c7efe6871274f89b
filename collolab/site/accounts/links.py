"""Links that sign a researcher in. They are printed on the server's terminal, so no default password is needed."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse


class _OneTime(PasswordResetTokenGenerator):
    """Django's token covers the time of the last sign-in, so using it spends it."""

    key_salt = "collolab.sign-in"


class _Reusable(PasswordResetTokenGenerator):
    key_salt = "collolab.reusable-sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.pk}{user.password}{timestamp}"


def first_user() -> User:
    """The account of whoever runs the server. It starts without a password."""
    return User.objects.order_by("pk").first() or User.objects.create_user("researcher")


def sign_in_path(user: User, reusable: bool = False) -> str:
    """Good for a day, and unless `reusable` only once."""
    return reverse("sign_in_link", args=[user.pk, (_Reusable() if reusable else _OneTime()).make_token(user)])


def is_valid(user: User, token: str) -> bool:
    return user.is_active and any(kind().check_token(user, token) for kind in (_OneTime, _Reusable))
