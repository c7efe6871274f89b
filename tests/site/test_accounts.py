import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client, override_settings
from django.utils import timezone

from collocations.models import Project
from collolab.site import accounts
from collolab.site.models import ApiToken, Invitation
from tests.servers import free_port

NEW = {"new_password1": "purple monsoon", "new_password2": "purple monsoon"}
pytestmark = pytest.mark.django_db


def shown_once(page):
    return re.search(r'readonly value="([^"]+)"', page.text)[1]


def members_of(project):
    return [f"{member.user} ({member.role})" for member in project.memberships.all()]


def is_signed_in(client):
    return client.get("/").status_code == 200


def signs_in(name, password, **extra):
    return Client().post("/sign-in/", {"username": name, "password": password}, **extra).status_code


def test_the_first_account_has_no_password_and_its_link_works_once():
    user, first, second = accounts.first_user(), Client(), Client()
    assert not user.has_usable_password()
    path = accounts.sign_in_path(user)
    first.get(path)
    assert "used or has expired" in second.get(path, follow=True).text
    assert is_signed_in(first)
    assert not is_signed_in(second)


def test_a_reusable_link_ends_when_a_password_is_chosen(client):
    path = accounts.sign_in_path(accounts.first_user(), reusable=True)
    Client().get(path)
    client.get(path)
    client.post("/account/password/", NEW)
    assert is_signed_in(client)
    assert Client().get(path).url == "/sign-in/"
    assert signs_in("researcher", "purple monsoon") == 302


@pytest.mark.parametrize(("target", "lands"), [("/account/", "/account/"), ("//example.org", "/"), ("logout", "/")])
def test_a_link_leads_only_into_the_site(client, researcher, target, lands):
    assert client.get(accounts.sign_in_path(researcher), {"next": target}).url == lands


def test_changing_a_password_needs_the_old_one(signed_in):
    signed_in.post("/account/password/", NEW | {"old_password": "wrong"})
    assert signs_in("researcher", "purple monsoon") == 200
    signed_in.post("/account/password/", NEW | {"old_password": "correct horse"})
    assert signs_in("researcher", "purple monsoon") == 302


def test_guessing_is_throttled_without_locking_out_the_campus_or_the_owner(researcher):
    User.objects.create_user("colleague", password="correct horse")
    assert [signs_in("researcher", "guess") for _ in range(5)] == [200] * 4 + [429]
    assert signs_in("researcher", "correct horse") == 429
    assert signs_in("colleague", "correct horse") == 302
    assert signs_in("researcher", "correct horse", REMOTE_ADDR="127.0.0.2") == 302


def test_a_password_is_reset_by_mail_to_the_public_address(client, researcher, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://collolab.example.org"
    User.objects.update(email="researcher@example.org")
    for _ in range(3):
        client.post("/reset/", {"email": "researcher@example.org"})
    [mail] = mailoutbox
    path = re.search(r"https://collolab\.example\.org(/reset/\S+)", mail.body)[1]
    client.post(client.get(path).url, NEW)
    assert signs_in("researcher", "purple monsoon") == 302
    assert "used or has expired" in Client().get(path).text


def test_a_refused_mail_is_reported_and_can_be_asked_for_again(client, researcher, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://collolab.example.org"
    User.objects.update(email="researcher@example.org")
    with override_settings(
        EMAIL_BACKEND="django.core.mail.backends.smtp.EmailBackend", EMAIL_HOST="127.0.0.1", EMAIL_PORT=free_port()
    ):
        for address in ("researcher@example.org", "stranger@example.org"):
            assert "could not be sent" in client.post("/reset/", {"email": address}).text
    assert "on its way" in client.post("/reset/", {"email": "researcher@example.org"}, follow=True).text
    assert len(mailoutbox) == 1


def test_a_reset_revokes_the_tokens(client, researcher, api):
    assert "tokens are revoked" in client.post(client.get(accounts.reset_path(researcher)).url, NEW, follow=True).text
    assert api.get("/api/projects/").status_code == 401


def test_without_mail_the_reset_page_names_the_command(client):
    assert "collolab link" in client.get("/reset/").text


def test_a_token_works_until_it_is_revoked_and_is_not_stored(signed_in):
    secret = shown_once(signed_in.post("/account/tokens/", {"name": "notebook"}, follow=True))
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert program.get("/api/projects/").status_code == 200
    assert secret not in str(ApiToken.objects.values())
    signed_in.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert program.get("/api/projects/").json()["error"]["status"] == 401


@pytest.fixture
def invitation_link(signed_in, project):
    return shown_once(signed_in.post(f"/projects/{project.pk}/members/", {"role": "viewer"}, follow=True))


def join(link, name):
    client = Client()
    client.post(link, {"username": name, "password1": "purple monsoon", "password2": "purple monsoon"})
    return client


def test_an_invitation_admits_one_person_in_its_role(project, invitation_link):
    assert join(invitation_link, "colleague").get(project.get_absolute_url()).status_code == 200
    assert not is_signed_in(join(invitation_link, "latecomer"))
    assert "This invitation was used" in Client().get(invitation_link).text
    assert members_of(project) == ["researcher (owner)", "colleague (viewer)"]


def test_an_old_invitation_admits_nobody(invitation_link):
    Invitation.objects.update(created=timezone.now() - timedelta(days=15))
    assert not is_signed_in(join(invitation_link, "colleague"))


def test_a_project_keeps_an_owner(api, project, invitation_link):
    join(invitation_link, "colleague")
    owner, viewer = (f"/api/projects/{project.pk}/members/{member.pk}/" for member in project.memberships.all())
    assert "needs an owner" in api.delete(owner).json()["error"]["message"]
    assert api.put(viewer, {"role": "owner"}).json()["role"] == "owner"
    assert api.delete(owner).status_code == 204
    assert api.get("/api/projects/").json()["count"] == 0


def test_removing_asks_first_and_changes_are_confirmed(signed_in, project, invitation_link):
    join(invitation_link, "colleague")
    url = f"/projects/{project.pk}/members/{project.memberships.last().pk}/"
    assert "colleague is now editor" in signed_in.post(url, {"role": "editor"}, follow=True).text
    assert "Remove colleague from Body parts?" in signed_in.get(f"{url}remove/").text
    assert project.memberships.count() == 2
    assert "no longer a member" in signed_in.post(f"{url}remove/", follow=True).text
    assert project.memberships.count() == 1


@pytest.mark.parametrize("by", ["page", "api"])
def test_anyone_but_the_last_owner_can_leave(signed_in, project, invitation_link, by):
    viewer, url = join(invitation_link, "colleague"), f"/projects/{project.pk}/leave/"
    assert "needs an owner" in signed_in.post(url, follow=True).text
    if by == "page":
        assert "You have left" in viewer.post(url, follow=True).text
    else:
        members = [f"/api/projects/{project.pk}/members/{member.pk}/" for member in project.memberships.all()]
        assert [viewer.delete(member).status_code for member in members] == [403, 204]
    assert members_of(project) == ["researcher (owner)"]


def test_a_link_to_this_computer_says_so(signed_in, project, settings):
    def invite():
        return signed_in.post(f"/projects/{project.pk}/members/", {"role": "viewer"}, follow=True).text

    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    assert "this computer only" in invite()
    settings.PUBLIC_URL = "https://collolab.example.org"
    assert "this computer only" not in invite()


def test_half_a_character_is_refused(api):
    answer = api.post("/api/projects/", r'{"name": "x", "language": "\ud800"}', content_type="application/json")
    assert (answer.status_code, "surrogate" in answer.json()["error"]["message"]) == (400, True)


def test_deleting_a_project_asks_for_its_name_and_removes_its_files(
    signed_in, project, django_capture_on_commit_callbacks
):
    project.folder.mkdir(parents=True)
    (project.folder / "corpus.vert").write_text("x")
    url = f"/projects/{project.pk}/delete/"
    assert "nothing was deleted" in signed_in.post(url, {"name": "Body"}).text
    assert project.folder.exists()
    with django_capture_on_commit_callbacks(execute=True):
        signed_in.post(url, {"name": "Body parts"})
    assert not Project.objects.exists()
    assert not project.folder.exists()


def test_the_api_limits_its_rate(api, monkeypatch):
    monkeypatch.setattr("rest_framework.throttling.UserRateThrottle.THROTTLE_RATES", {"user": "2/minute"})
    answers = [api.get("/api/projects/") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[2].json()["error"]["status"] == 429


def test_a_button_pressed_after_the_sign_in_expired_says_that_it_was_not_done(client, project):
    members = f"http://testserver/projects/{project.pk}/members/"
    page = client.post(f"{members}1/", {"role": "viewer"}, headers={"Referer": members}, follow=True)
    assert "was not done" in page.text
    page = client.post(page.redirect_chain[-1][0], {"username": "researcher", "password": "correct horse"}, follow=True)
    assert page.redirect_chain[-1][0] == members
    assert "was not done" in page.text


def test_a_buttons_address_is_no_bare_error(signed_in, project):
    page = signed_in.get(f"/projects/{project.pk}/members/1/")
    assert (page.status_code, page["Allow"]) == (405, "POST")
    assert "Go to your projects" in page.text


def test_signing_out_without_a_password_asks_first_and_names_the_way_back(client):
    assert '<a href="/sign-out/">' in client.get(accounts.sign_in_path(accounts.first_user()), follow=True).text
    assert "Choose a password first" in client.get("/sign-out/").text
    assert is_signed_in(client)
    assert "collolab link" in client.post("/sign-out/", follow=True).text
    assert not is_signed_in(client)


def test_an_address_without_its_last_slash_does_what_was_asked(api):
    made = api.post("/api/projects", {"name": "More", "language": "en"})
    assert made.status_code == 201
    assert api.patch(f"/api/projects/{made.json()['id']}", {"name": "Other"}).status_code == 200
    assert Project.objects.get().name == "Other"


def test_the_api_page_offers_the_token_alone(client):
    schemes = client.get("/api/schema/", headers={"Accept": "application/json"}).json()["components"]["securitySchemes"]
    assert [scheme["scheme"] for scheme in schemes.values()] == ["bearer"]
