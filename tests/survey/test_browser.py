"""The rater's pages in Chromium."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.db import connection
from playwright.sync_api import expect

from survey import services
from survey.models import Rater
from survey.planning import build_survey
from survey.ratings import ratings_frame
from survey.views import rater
from tests.browser import assert_accessible, before_its_scripts
from tests.conftest import ROOT
from tests.survey.helpers import Visitor, given_items

SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True}
# The phrase has stood long enough to be answered.
READ = "#rating:not(.unread)"


def begin(page, server, survey, check=lambda page: None, script=True):
    """Up to the first item that counts."""
    page.goto(server.url + survey.path)
    for step in ("consent", "questions", "start"):
        check(page)
        if step == "questions":
            page.get_by_role("radio").first.check()
        page.click(f"[value={step}]")
    page.wait_for_selector("#phrase")
    page.wait_for_load_state()
    check(page)
    for _ in range(2):
        if script:
            page.wait_for_selector(READ)
        # A practice answer that was still on its way would pass for one of the test's own.
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.click("[name=rating][value='3']")
    expect(page.locator("#place")).to_have_text(re.compile(r"^1 "))
    return page


@contextmanager
def serving(home, port=0):
    """`collolab serve` on the tests' database. It is killed at the end, with no time to tidy up."""
    database = connection.settings_dict["NAME"]
    url = os.environ.get("DATABASE_URL")
    url = urlsplit(url)._replace(path=f"/{database}").geturl() if url else f"sqlite:///{database}"
    env = os.environ | {"COLLOLAB_HOME": str(home), "DATABASE_URL": url, "PYTHONPATH": str(ROOT)}
    env |= {"DJANGO_SETTINGS_MODULE": "collolab.site.settings"}
    line = [sys.executable, "-u", "-m", "collolab", "serve", "--no-browser", "--no-workers", "--port", str(port)]
    with subprocess.Popen(line, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"http://127.0.0.1:(\d+)", said) for said in process.stdout)))
            yield SimpleNamespace(url=found[0], port=found[1])
        finally:
            process.kill()


def finished(page):
    expect(page.get_by_text("All your answers are saved.")).to_be_visible(timeout=15_000)


def test_one_key_answers_with_one_request_and_every_page_is_accessible(live_server, survey, new_page):
    page = begin(new_page(), live_server, survey, assert_accessible)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for key in "1234":
        with page.expect_response("**/answers/"):
            page.keyboard.press(key)
    assert requests == [f"{live_server.url}{survey.path}answers/"] * 4

    page.keyboard.press("Backspace")
    expect(page.locator("[aria-pressed=true]")).to_have_attribute("value", "4")
    assert_accessible(page)
    page.keyboard.press("5")
    page.get_by_role("button", name="I don't know this word").press("Enter")
    page.keyboard.type("2" * 13)
    finished(page)
    assert_accessible(page)
    assert ratings_frame(survey)["rating"].dropna().tolist() == [1, 2, 3, 5, *[2] * 13]
    assert page.evaluate("localStorage.length") == 0

    code = page.inner_text("code")
    page.get_by_role("link", name="Erase my answers").click()
    page.fill("#code", code)
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading")).to_have_text("Your answers are erased")
    assert ratings_frame(survey).empty


def test_it_all_works_without_javascript(live_server, project, new_page):
    survey = services.survey_from_items(project, given_items(3, 0, 0), lang="en")
    services.open_survey(survey, without_controls=True)
    page = begin(new_page(java_script_enabled=False), live_server, survey, script=False)
    page.click("[name=rating][value='1']")
    page.get_by_role("button", name="Back").click()
    expect(page.locator("[aria-pressed=true]")).to_have_attribute("value", "1")
    page.get_by_role("button", name="Forward").click()
    for _ in range(2):
        page.click("[name=rating][value='4']")
    page.get_by_role("link", name="Change my last answer").click()
    page.click("[name=rating][value='5']")
    finished(page)
    assert ratings_frame(survey)["rating"].tolist() == [1, 4, 5]


def acknowledged(response):
    return response.url.endswith("/answers/") and response.ok


def test_an_unsent_rating_survives_a_closed_tab(live_server, survey, new_page):
    page = begin(new_page(service_workers="block"), live_server, survey)
    page.evaluate("window.fetch = () => Promise.reject(), null")
    page.keyboard.press("5")
    expect(page.locator("#waiting")).to_be_visible()
    page.close()
    assert ratings_frame(survey).empty
    page = page.context.new_page()
    with page.expect_response(acknowledged):
        page.goto(live_server.url + survey.path)
    assert ratings_frame(survey)["rating"].tolist() == [5]


def test_a_rater_who_ends_offline_is_not_told_to_carry_on(live_server, survey, new_page):
    page = begin(new_page(service_workers="block"), live_server, survey)
    page.evaluate("window.fetch = () => Promise.reject(), null")
    page.keyboard.press("5")
    expect(page.get_by_text("You can carry on.")).to_be_visible()
    page.keyboard.type("3" * 17)
    expect(page.locator("#sending")).to_be_visible()
    expect(page.locator("#waiting")).to_be_visible()
    expect(page.get_by_text("You can carry on.")).to_be_hidden()


def test_a_small_phone_with_a_dropping_connection_gets_sixty_answers_through(live_server, project, new_page):
    survey = services.survey_from_items(project, given_items(100), lang="en")
    services.open_survey(survey)
    page = begin(new_page(**SMALL_PHONE, service_workers="block"), live_server, survey, assert_accessible)
    assert page.locator("#back").bounding_box()["y"] + 44 <= 568
    fates = iter(["lost", "arrives", "reply lost", "sign-in page"] * 10)

    def drop(route):
        fate = next(fates, "arrives")
        if fate == "reply lost":
            route.fetch()
        if fate == "sign-in page":
            return route.fulfill(body="<h1>Join our Wi-Fi</h1>")
        return route.continue_() if fate == "arrives" else route.abort()

    page.route("**/answers/", drop)
    given = [1 + at * 7 % 5 for at in range(60)]
    for at, rating in enumerate(given):
        if at == 30:
            page.reload()
        if at == 55:
            page.unroute("**/answers/")
            page.context.set_offline(True)
        page.tap(f"[name=rating][value='{rating}']")
    expect(page.get_by_text("Sending your last answers")).to_be_visible()
    assert_accessible(page)
    assert len(ratings_frame(survey)) < 60
    page.context.set_offline(False)
    finished(page)
    assert ratings_frame(survey)["rating"].tolist() == given


def test_the_same_item_answered_in_two_tabs_is_one_rating(live_server, survey, new_page):
    first = begin(new_page(), live_server, survey)
    second = first.context.new_page()
    second.goto(first.url, wait_until="networkidle")
    for page, key in [(first, "2"), (second, "4")]:
        with page.expect_response("**/answers/"):
            page.keyboard.press(key)
    assert ratings_frame(survey)["rating"].tolist() == [4]


def test_a_screened_out_rater_who_presses_back_gets_the_same_exit_page(live_server, survey, new_page):
    page = new_page()
    page.goto(live_server.url + survey.path)
    page.click("[value=consent]")
    page.get_by_label("No", exact=True).check()
    page.click("[value=questions]")
    expect(page.get_by_role("heading")).to_have_text("Thank you for your interest")
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("Thank you for your interest")


def test_a_killed_server_and_a_reload_without_it_lose_nothing(transactional_db, survey, new_page, tmp_path):
    """A rating chosen offline is sent when the connection returns, and consent, answers and position are kept."""
    with serving(tmp_path) as server:
        page = begin(new_page(), server, survey)
        page.evaluate("navigator.serviceWorker.ready")
        page.wait_for_selector(READ)
        with page.expect_response(lambda response: '"position":1,' in (response.request.post_data or "")):
            page.keyboard.press("1")
    page.wait_for_selector(READ)
    page.keyboard.press("2")
    page.reload()
    expect(page.locator("#place")).to_have_text("3 of 18")
    expect(page.locator("#waiting")).to_be_visible()
    assert ratings_frame(survey)["rating"].tolist() == [1]
    with serving(tmp_path, server.port):
        expect(page.locator("#waiting")).to_be_hidden(timeout=15_000)
        page.evaluate("localStorage.clear()")
        page.reload()
        expect(page.locator("#place")).to_have_text("3 of 18")
    assert ratings_frame(survey)["rating"].tolist() == [1, 2]
    assert Rater.objects.count() == 1


def test_markup_stays_text_and_right_to_left_phrases_run_right_to_left(live_server, project, new_page):
    items = given_items(12)
    survey = services.survey_from_items(
        project, items.assign(phrase="שפם </script><b>" + items["collocate"]), lang="sk"
    )
    services.open_survey(survey)
    page = begin(new_page(), live_server, survey)
    expect(page.locator("#phrase")).to_contain_text("</script><b>")
    expect(page.locator("#phrase")).to_have_css("direction", "rtl")
    expect(page.locator("legend")).to_have_text("Používajú sa tieto slová pravidelne spolu?")


def test_three_clicks_lead_from_candidates_to_an_open_survey_whose_figures_keep_up(page, extraction):
    page.clock.install()
    page.goto(extraction.get_absolute_url())
    page.get_by_role("link", name="3 Survey").click()
    page.get_by_label("Ratings per item").fill("3")
    page.keyboard.press("Tab")
    expect(page.locator("#estimate")).to_contain_text(re.compile(r"Raters needed\s*3 "))
    page.get_by_role("button", name="Build questionnaire").click()
    assert_accessible(page)
    page.get_by_role("button", name="Open to raters").click()
    assert_accessible(page)
    page.get_by_role("button", name="Open now").click()
    survey = extraction.surveys.get(state="open")
    assert page.input_value("#link").endswith(survey.path)
    for complete in ("33%", "67%"):
        Visitor(survey).begin().rate()
        page.clock.fast_forward(10_000)
        expect(page.locator("#figures")).to_contain_text(complete)
        page.wait_for_selector("[data-chart=time-taken][data-drawn]")
    assert_accessible(page)


def test_the_estimate_follows_a_change_made_before_the_script_arrived(page, extraction):
    with before_its_scripts(page, f"/projects/{extraction.project.pk}/surveys/"):
        page.get_by_label("Ratings per item").fill("3")
        page.keyboard.press("Tab")
    expect(page.locator("#estimate")).to_contain_text(re.compile(r"Raters needed\s*3 "))


@pytest.mark.parametrize("script", [True, False])
def test_the_second_half_of_a_double_tap_answers_nothing(live_server, survey, new_page, monkeypatch, script):
    monkeypatch.setattr(rater, "READING_MS", 500)
    page = begin(new_page(java_script_enabled=script, **SMALL_PHONE), live_server, survey, script=script)
    page.tap("[name=rating][value='4']")
    expect(page.locator("#place")).to_have_text("2 of 18")
    if script:
        # On the page's own clock, so that a busy machine cannot stretch the 300 ms.
        page.wait_for_selector(READ)
        page.evaluate("""() => {
            const button = document.querySelector("[name=rating][value='5']"), now = performance.now();
            performance.now = () => now;
            button.click();
            performance.now = () => now + 300;
            button.click();
            dispatchEvent(new KeyboardEvent("keydown", { key: "5" }));
        }""")
        expect(page.locator("#place")).to_have_text("3 of 18")
    else:
        expect(page.locator("[name=rating][value='4']")).to_have_css("animation-duration", "0.5s")


def test_forward_leads_back_to_the_open_item_and_the_last_answer_can_be_corrected(live_server, survey, new_page):
    page = begin(new_page(), live_server, survey)
    expect(page.locator("#forward")).to_be_hidden()
    page.keyboard.type("12")
    for button in ("#back", "#back", "#forward", "#forward"):
        page.click(button)
    expect(page.locator("#place")).to_have_text("3 of 18")
    page.keyboard.type("3" * 16)
    page.get_by_role("link", name="Change my last answer").click()
    expect(page.locator("[aria-pressed=true]")).to_have_attribute("value", "3")
    page.wait_for_selector(READ)
    page.keyboard.press("5")
    finished(page)
    assert ratings_frame(survey)["rating"].tolist() == [1, 2, *[3] * 15, 5]


def test_keys_reach_the_points_below_zero(live_server, project, new_page):
    survey = services.survey_from_items(project, given_items(3, 0, 0), lang="en", scale=(-3, 3))
    services.open_survey(survey, without_controls=True)
    page = begin(new_page(**SMALL_PHONE), live_server, survey, assert_accessible)
    page.keyboard.type("-2052")
    finished(page)
    assert ratings_frame(survey)["rating"].tolist() == [-2, 0, 2]


def test_redraw_keeps_its_place_and_enter_in_a_form_only_saves(page, extraction):
    survey = build_survey(extraction)
    page.set_viewport_size({"width": 360, "height": 500})
    page.goto(survey.get_absolute_url())
    button = page.locator(f"#redraw-{survey.items.filter(role='distractor').last().pk}")
    button.scroll_into_view_if_needed()
    before = button.bounding_box()["y"]
    button.click()
    expect(page.get_by_text("Replaced")).to_be_attached()
    expect(button).to_be_focused()
    assert button.bounding_box()["y"] == pytest.approx(before, abs=30)

    page.get_by_role("link", name="Wording").click()
    page.get_by_label("Title", exact=True).fill("Typed")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    page.get_by_label("Title", exact=True).fill("Typed again")
    page.get_by_role("button", name="Open to raters").click()
    expect(page.get_by_text("Open it to raters?")).to_be_visible()
    survey.refresh_from_db()
    assert (survey.state, survey.texts["title"]) == ("draft", "Typed again")
