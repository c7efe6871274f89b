import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from collocations.models import DictionaryUpload
from collolab.jobs.models import Job
from collolab.site.models import ApiToken
from survey.models import Survey
from survey.planning import preregister
from tests.survey.helpers import ADJECTIVES, Visitor, small_corpus

# In every name, and in a word of the corpus.
MARKUP = "=<i/id=injected>\"'&{%"


def study_of(owner, raters=3, copies=1):
    """Make a project with one of everything through the API, and return the objects' numbers by kind."""
    token = ApiToken(user=owner, name=MARKUP)
    api = APIClient(headers={"Authorization": f"Bearer {token.issue()}"})

    def post(path, data=None, **files):
        uploads = {field: SimpleUploadedFile(f"{MARKUP}.txt", text.encode()) for field, text in files.items()}
        answer = api.post(path, (data or {}) | uploads, format="multipart" if files else "json")
        assert answer.status_code < 300, (path, answer.json())
        return answer.json()

    named = {"name": MARKUP}
    ids = {"token": token.pk, "project": post("/api/projects/", named | {"language": "en"})["id"]}
    at = f"/api/projects/{ids['project']}"
    phrases = [f"{adjective} {noun}" for noun, adjectives in ADJECTIVES.items() for adjective in adjectives.split()]
    ratings = [f"{who},{phrase},{1 + len(phrase + who) % 5}" for who in ("a", "b", "cc") for phrase in phrases]
    for _ in range(copies):
        ids["corpus"] = post(f"{at}/corpora/", named, files=small_corpus().replace("grey", MARKUP))["id"]
        query = named | {"corpus": ids["corpus"], "nodes": list(ADJECTIVES)[:4]}
        ids["extraction"] = post(f"{at}/extractions/", query)["id"]
        ids["dictionary"] = post(f"{at}/dictionaries/", named, file="\n".join(phrases[::2]))["id"]
        ids["import"] = post(f"{at}/rating-imports/", file="\n".join(["rater,item,rating", *ratings]))["id"]
        post(f"{at}/rating-imports/{ids['import']}/confirm/")
        ids["survey"] = post(f"{at}/surveys/", named | {"extraction": ids["extraction"]})["id"]
        preregister(Survey.objects.get(pk=ids["survey"]))
        post(f"{at}/surveys/{ids['survey']}/open/")
        survey = Survey.objects.get(pk=ids["survey"])
        visitors = [Visitor(survey).begin().rate() for _ in range(raters)]
        ids["gold"] = post(f"{at}/gold-standards/", named | {"surveys": [survey.pk]})["id"]
        ids["job"] = post(f"{at}/evaluations/", named)["id"]
        ids["invitation"] = post(f"{at}/invitations/", {"invitee": MARKUP})["id"]
    assert not Job.objects.exclude(state="done").values_list("error", flat=True)
    ids["report"] = api.get(f"{at}/evaluations/").json()["results"][0]["id"]
    ids["upload"] = DictionaryUpload.objects.create(project_id=ids["project"], name=MARKUP, data=MARKUP.encode()).pk
    ids["member"] = api.get(f"{at}/members/").json()["results"][0]["id"]
    ids["link"] = post(f"{at}/evaluations/{ids['report']}/link/")["url"]
    return ids | {"item": survey.items.first().pk, "rater": visitors[0].rater.pk, "visitor": visitors[0]}


def hurry(monkeypatch):
    monkeypatch.setattr("collolab.core.metrics.stability.DRAWS", 3)
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.THROTTLE_RATES", {"user": None})


@pytest.fixture
def make_study(db, monkeypatch):
    hurry(monkeypatch)
    return study_of


@pytest.fixture
def study(make_study, researcher):
    return make_study(researcher)
