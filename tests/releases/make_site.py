"""What the scripts that made each release's files share. Importing it starts an empty site."""

import os
from zipfile import ZIP_DEFLATED, ZipFile

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

# ruff: noqa: E402
from collolab.site.backups.archive import back_up
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from rest_framework.test import APIClient

from collolab.site.models import ApiToken
from tests.survey.helpers import ADJECTIVES, small_corpus

settings.ALLOWED_HOSTS.append("testserver")
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
call_command("migrate", verbosity=0)
token = ApiToken(user=User.objects.create_user("researcher", password="correct horse"), name="notebook").issue()
api = APIClient(headers={"Authorization": f"Bearer {token}"})


def post(path, data=None, **files):
    uploads = {field: SimpleUploadedFile(f"{field}.txt", text.encode()) for field, text in files.items()}
    answer = api.post(path, (data or {}) | uploads, format="multipart" if files else "json")
    assert answer.status_code < 300, (path, answer.content)
    return answer.content and answer.json()


def start_study(raters):
    """Project 1 with a corpus, candidates, a dictionary, two imports and two drafts. Gives the ratings' file."""
    at = "/api/projects/1"
    post("/api/projects/", {"name": "Old study", "language": "en"})
    phrases = [f"{adjective} {noun}" for noun, adjectives in ADJECTIVES.items() for adjective in adjectives.split()]
    rows = [f"{who},{phrase},{1 + len(phrase + who) % 5}" for who in raters for phrase in phrases]
    ratings = "\n".join(["rater,item,rating", *rows])
    post(f"{at}/corpora/", {"name": "Small"}, files=small_corpus())
    post(f"{at}/extractions/", {"corpus": 1, "nodes": list(ADJECTIVES)[:4]})
    post(f"{at}/dictionaries/", file="\n".join(phrases[::2]))
    for _ in range(2):
        post(f"{at}/rating-imports/", file=ratings)
        post(f"{at}/surveys/", {"extraction": 1})
    post(f"{at}/rating-imports/1/confirm/")
    return ratings


def save_report():
    """With a gold standard of the import, one of the survey, and an override."""
    at = "/api/projects/1"
    post(f"{at}/gold-standards/", {"imports": [1]})
    post(f"{at}/gold-standards/", {"surveys": [1]})
    post(f"{at}/gold-standards/2/override/", {"rater": "r2", "exclude": True, "reason": "asked to be left out"})
    post(f"{at}/evaluations/", {"name": "Old report"})


def facts_of(survey, finished, midway):
    return {
        "token": token,
        "survey": survey.path,
        "report": post("/api/projects/1/evaluations/1/link/")["url"].removeprefix("http://testserver"),
        "midway": midway.rater.token,
        "code": finished.rater.printed_code,
    }


def save_site(out):
    back_up(out / "backup.zip")
    connection.close()
    with ZipFile(out / "home.zip", "w", ZIP_DEFLATED) as home:
        for pattern in ("collolab.sqlite3", "secret-key", "files/**/*"):
            for path in settings.HOME.glob(pattern):
                home.write(path, path.relative_to(settings.HOME))
