from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User

from collolab.site.models import ApiToken
from collolab.web.forms import Form

_HELP = {"email": "Optional. It is used only to reset your password.", "username": "Letters, digits and . _ - @ +"}
_PASSWORD_HELP = "At least 8 characters, not a common password, and not like your name."


def briefly(form: Form) -> Form:
    """Put one line of help in place of Django's list of password rules."""
    for name, field in form.fields.items():
        field.help_text = _PASSWORD_HELP if name.endswith("password1") else _HELP.get(name, "")
    return form


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = _HELP


class JoinForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        fields = ("username", "email")


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]
        labels = {"name": "What is it for?"}
