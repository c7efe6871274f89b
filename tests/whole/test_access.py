"""Walks every route as each kind of visitor."""

import shutil

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client, override_settings
from django.test.utils import CaptureQueriesContext

from collocations.models import Membership
from collolab.site.accounts import BACKEND
from survey.models import Rater
from tests.whole.conftest import MARKUP, hurry, study_of
from tests.whole.routes import IN_PROJECT, PERSONAL, PUBLIC, RESTRICTED, VIEWABLE, VIEWERS_MAY_POST, address, all_routes

WRITES = ["POST", "PUT", "PATCH", "DELETE"]


@pytest.fixture(scope="module")
def shared_study(django_db_setup, django_db_blocker, tmp_path_factory):
    """It takes seconds to make, so each test runs in a transaction inside the one that made it."""
    files = tmp_path_factory.mktemp("files")
    with django_db_blocker.unblock(), transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        hurry(patch)
        with override_settings(MEDIA_ROOT=files):
            ids = study_of(User.objects.create_user("researcher"))
        yield ids, files
        transaction.set_rollback(True)


@pytest.fixture
def study(shared_study, db, settings):
    ids, files = shared_study
    shutil.copytree(files, settings.MEDIA_ROOT)
    return ids


@pytest.fixture
def researcher(study):
    return User.objects.get(username="researcher")


def signed_in_as(user):
    client = Client()
    client.force_login(user, BACKEND)
    return client


def answers(client, routes, ids, methods=("GET", *WRITES)):
    return {(name, method): client.generic(method, address(name, ids)) for name in sorted(routes) for method in methods}


def outside(found, *allowed):
    return {key: answer.status_code for key, answer in found.items() if answer.status_code not in allowed}


def everything():
    models = [
        model for app in ("collocations", "survey", "evaluation") for model in apps.get_app_config(app).get_models()
    ]
    return {model: list(model.objects.order_by("pk").values_list()) for model in models}


def test_every_route_is_known():
    assert set(all_routes()) == PUBLIC | PERSONAL | IN_PROJECT
    assert {name for name, parts in all_routes().items() if "project_id" in parts} == IN_PROJECT


def test_strangers_and_raters_are_asked_to_sign_in(study):
    rater = study["visitor"].client
    rater.handler.enforce_csrf_checks = False
    before = everything()
    for client in (Client(), rater):
        for (name, method), answer in answers(client, PERSONAL | IN_PROJECT, study).items():
            assert answer.status_code == 401 or answer.get("Location", "").startswith("/sign-in/"), (name, method)
    assert everything() == before


def test_a_wrong_secret_opens_nothing(study):
    ids = {"secret": "A" * 22, "token": "1-a", "user": User.objects.get().pk, "uidb64": "MQ"}
    client = Client()
    by_secret = {name for name in PUBLIC if "secret" in all_routes()[name]}
    assert not outside(answers(client, by_secret - {"rating:worker", "rating:answers"}, ids, ["GET"]), 404)
    answers(client, PUBLIC, ids)
    assert client.get("/").status_code == 302


def test_another_projects_owner_finds_nothing(study, make_study):
    other = User.objects.create_user("other")
    own, client = make_study(other), signed_in_as(other)
    before = everything()
    assert not outside(answers(client, IN_PROJECT, study), 404, 405)
    # Nor by putting the numbers of the first project's objects under their own project.
    with_objects = {name for name in IN_PROJECT if len(all_routes()[name]) > 1}
    assert not outside(answers(client, with_objects, study | {"project": own["project"]}), 404, 405)
    assert not outside(answers(client, {"revoke_token", "api:token-detail"}, study), 404, 405)
    assert everything() == before


@pytest.fixture
def viewer(study):
    user = User.objects.create_user("viewer")
    Membership.objects.create(project_id=study["project"], user=user, role="viewer")
    return signed_in_as(user)


def test_a_viewer_changes_nothing(study, viewer):
    before = everything()
    assert not outside(answers(viewer, IN_PROJECT - VIEWERS_MAY_POST, study, WRITES), 403, 405)
    assert not outside(answers(viewer, RESTRICTED, study, ["GET"]), 403, 405)
    assert everything() == before


def test_a_viewer_reads_everything_as_text_but_no_raters_secret(study, viewer):
    Rater.objects.filter(pk=study["rater"]).update(participant="PLATFORM-ID")
    rater = Rater.objects.get(pk=study["rater"])
    found = {name: viewer.get(address(name, study), follow=True) for name in sorted(VIEWABLE)}
    assert not outside(found, 200)
    for name, answer in found.items():
        for secret in (rater.token, rater.withdrawal_code, rater.printed_code, rater.participant, rater.survey.secret):
            assert secret.encode() not in answer.content, name
        if answer["Content-Type"].startswith("text/html"):
            assert "<i/id=injected>" not in answer.text, name
            assert "default-src 'none'" in answer["Content-Security-Policy"], name


@pytest.mark.slow
def test_an_owner_meets_no_fault_with_an_empty_request(study, researcher):
    client = signed_in_as(researcher)
    for name in sorted(IN_PROJECT):
        assert client.get(address(name, study)).status_code < 500, name
        for method in WRITES:
            with transaction.atomic():
                assert client.generic(method, address(name, study)).status_code < 500, (name, method)
                transaction.set_rollback(True)


@pytest.mark.slow
def test_no_pages_queries_grow_with_its_rows(make_study, researcher):
    client = signed_in_as(researcher)

    def queries(name, ids):
        client.get(address(name, ids))
        with CaptureQueriesContext(connection) as made:
            client.get(address(name, ids))
        return len(made)

    small, large = make_study(researcher, copies=2), make_study(researcher, raters=5, copies=3)
    counts = {name: (queries(name, small), queries(name, large)) for name in sorted(VIEWABLE)}
    assert not {name: pair for name, pair in counts.items() if pair[1] > pair[0]}


def test_deleting_a_project_leaves_nothing_of_it(study, researcher, settings, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        signed_in_as(researcher).post(address("delete_project", study), {"name": MARKUP})
    assert not any(everything().values())
    assert not list(settings.MEDIA_ROOT.iterdir())
