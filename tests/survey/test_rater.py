import logging
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core import serializers
from django.db import OperationalError, connection
from django.db.models import F
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from survey import recruitment, runs, services
from survey.configuring import configure
from survey.models import Answer, Rater
from survey.ratings import ratings_frame, revision
from survey.signals import rater_withdrew
from survey.wording import WORDINGS, default_texts
from tests.survey.helpers import Visitor, given_items


def opened(project, candidates, **fields):
    survey = services.survey_from_items(project, given_items(candidates), lang="en", items_per_rater=16, **fields)
    services.open_survey(survey)
    return survey


def test_a_rater_goes_from_consent_to_the_closing_page(survey):
    visitor = Visitor(survey)
    assert "It takes about 3 min." in visitor.text
    assert not Rater.objects.exists()
    assert "Is Russian your native language" in visitor.press("consent").text
    assert "Please answer this question." in visitor.press("questions").text
    assert visitor.rater.printed_code in visitor.press("questions", q_native="Yes").text
    assert "Practice: this answer does not count" in visitor.press("start").text
    assert "18 of 18" in visitor.rate(17).text
    assert "All your answers are saved." in visitor.rate().text
    ratings = ratings_frame(survey)
    assert ratings["position"].tolist() == list(range(1, 19))
    assert Counter(ratings["role"]) == {"candidate": 12, "distractor": 4, "anchor": 2}
    assert ratings[["seconds", "reason", "background_native"]].drop_duplicates().values.tolist() == [
        [2.5, "uniform", "Yes"]
    ]


def test_glosses_in_the_place_of_examples_are_marked_as_english(project):
    items = given_items(12)
    project.glosses = dict.fromkeys(items["phrase"], "such a thing")
    project.save()
    for example, lang in [("‘such a thing’", "en"), ("Вот такая.", "ru")]:
        survey = services.survey_from_items(project, items.assign(example=example), lang="en", show_examples=True)
        services.open_survey(survey)
        assert f'class="example" lang="{lang}"' in Visitor(survey).begin().text


def test_every_wording_has_every_text():
    assert all(default_texts(lang).keys() == default_texts("en").keys() for lang in WORDINGS)


def test_twelve_raters_who_arrive_at_once_give_every_item_four_of_them(transactional_db, project):
    survey, gate = opened(project, 30), Barrier(12)

    def arrive(visitor):
        gate.wait()
        try:
            return visitor.begin().candidates()
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        lists = list(pool.map(arrive, [Visitor(survey) for _ in range(12)]))
    assert list(Counter(item for one in lists for item in one).values()) == [4] * 30


def test_what_a_dropout_left_is_handed_out_again_after_the_timeout_and_their_answers_stay(project):
    survey = opened(project, 20, ratings_per_item=2)
    Visitor(survey).begin().rate()
    leaver = Visitor(survey).begin().rate(7)
    left = set(leaver.rater.answers.filter(item__role="candidate", version=0).values_list("item", flat=True))
    Rater.objects.update(last_seen=F("last_seen") - timedelta(minutes=31))
    assert left <= Visitor(survey).begin().candidates()
    assert ratings_frame(survey)["rater"].eq(leaver.rater.label).sum() == 7
    assert "All your answers are saved." in leaver.rate().text


def test_the_items_of_a_rater_who_fails_the_controls_are_handed_out_again(project):
    survey = opened(project, 30)
    careless = Visitor(survey).begin().rate(by_role={"anchor": 3, "distractor": 3})
    careful = [Visitor(survey).begin().rate() for _ in range(3)]
    assert [visitor.rater.failed_controls for visitor in (careless, careful[0])] == [True, False]
    assert len(set().union(*(visitor.candidates() for visitor in careful))) == 30


def test_each_rater_sees_blank_items_in_their_own_stable_order(survey):
    first, second = Visitor(survey).begin().rate(5), Visitor(survey).begin()
    order = second.run["items"]
    assert {item["rating"] for item in order} == {None}
    assert [item["phrase"] for item in order] != [item["phrase"] for item in first.run["items"]]
    assert second.press("start").reload().run["items"] == order


def test_nothing_sent_to_the_browser_tells_the_controls(survey):
    visitor = Visitor(survey).begin()
    assert {frozenset(item) for item in visitor.run["items"]} == {
        frozenset(["position", "phrase", "example", "rating", "seconds", "version"])
    }
    assert not any(word in visitor.text for word in ("distractor", "anchor", "candidate"))
    assert len({visitor.send(position, 1).content for position in range(1, 18)}) == 1


def test_an_answer_sent_twice_is_one_rating_and_a_late_copy_does_not_undo_a_correction(survey):
    visitor = Visitor(survey).begin()
    visitor.send(1, 2, version=5)
    before = revision(survey)
    assert visitor.send(1, 2, version=5).json() == {"state": "rating"}
    assert (ratings_frame(survey)["rating"].tolist(), revision(survey)) == ([2], before)
    visitor.send(1, 4, version=6)
    visitor.send(1, 2, version=5)
    assert ratings_frame(survey)["rating"].tolist() == [4]
    assert revision(survey) != before


def test_a_closed_survey_confirms_a_finished_runs_last_answer_again_and_takes_no_new_one(survey):
    visitor = Visitor(survey).begin().rate()
    services.stop_survey(survey, "closed")
    assert visitor.send(18, 3, version=1).json() == {"state": "finished"}
    assert visitor.send(18, 3, version=2).status_code == 409


def test_an_unknown_word_is_an_answer_but_no_rating(survey):
    visitor = Visitor(survey).begin().rate(0)
    visitor.send(1, None)
    assert "2 of 18" in visitor.reload().text
    assert ratings_frame(survey)["rating"].isna().tolist() == [True]


def test_a_screened_out_rater_cannot_try_another_answer(survey):
    visitor = Visitor(survey).press("consent")
    form = visitor.page
    assert "different group of speakers" in visitor.press("questions", q_native="No").text
    visitor.page = form
    assert "different group of speakers" in visitor.press("questions", q_native="Yes").text
    assert visitor.rater.background == {}


def test_declining_stores_nothing(survey):
    assert "nothing about you was saved" in Visitor(survey).press("decline").text
    assert not Rater.objects.exists()


def test_consenting_twice_is_one_run_and_without_cookies_is_explained(survey):
    visitor = Visitor(survey)
    form = visitor.page
    visitor.press("consent").page = form
    visitor.press("consent").page = form
    visitor.client.cookies.clear()
    assert "needs one cookie" in visitor.press("consent").text
    assert Rater.objects.count() == 1


def test_a_pause_lets_raters_finish_and_closing_takes_no_more_answers(survey):
    visitor = Visitor(survey).begin()
    services.stop_survey(survey, "paused")
    assert "not taking new participants" in Visitor(survey).text
    assert visitor.send(1, 3).status_code == 200
    services.stop_survey(survey, "closed")
    assert visitor.send(2, 3).status_code == 409
    assert "closed before you had finished" in visitor.reload().text
    assert len(ratings_frame(survey)) == 1


def test_a_draft_takes_nobody(draft):
    visitor = Visitor(draft)
    assert "not taking new participants" in visitor.text
    visitor.client.cookies["collolab_run"] = "a" * 22
    visitor.press("consent", token="a" * 22)
    assert not Rater.objects.exists()


def test_a_code_erases_a_raters_answers_even_after_closing(survey, client):
    stays, leaves = Visitor(survey).begin().rate(), Visitor(survey).begin().rate()
    services.stop_survey(survey, "closed")
    before, heard = revision(survey), []
    rater_withdrew.connect(listener := lambda rater, **_: heard.append((rater.survey, rater.label)))
    assert "do not know this code" in client.post(survey.path + "withdraw/", {"code": ""}).text
    typed = f" {leaves.rater.printed_code.lower()} "
    assert "are erased" in client.post(survey.path + "withdraw/", {"code": typed}).text
    rater_withdrew.disconnect(listener)
    assert set(ratings_frame(survey)["rater"]) == {stays.rater.label}
    assert (leaves.rater.answers.count(), leaves.rater.background) == (0, {})
    assert heard == [(survey, leaves.rater.label)]
    assert revision(survey) != before
    assert leaves.send(1, 5, version=9).status_code == 409


def test_prolific_allows_one_run_per_id_and_has_a_link_for_each_outcome(draft):
    links = {
        f"{end}_url": f"https://app.prolific.com/submissions/complete?cc={end}"
        for end in ("finished", "screened_out", "declined")
    }
    configure(draft, entry="prolific", **links)
    services.open_survey(draft)
    assert "personal link" in Visitor(draft, "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}").text
    assert "cc=declined" in Visitor(draft, "?PROLIFIC_PID=a1").press("decline").text
    assert (
        "cc=screened_out" in Visitor(draft, "?PROLIFIC_PID=b2").press("consent").press("questions", q_native="No").text
    )
    assert "cc=screened_out" in Visitor(draft, "?PROLIFIC_PID=B2").text

    query = "?PROLIFIC_PID=5f3c9e&STUDY_ID=1&SESSION_ID=2"
    assert "cc=" not in Visitor(draft, query).begin().rate(3).text
    on_another_device = Visitor(draft, query)
    assert "4 of 20" in on_another_device.text
    assert "cc=finished" in on_another_device.rate().text
    assert Rater.objects.count() == 2
    assert "5f3c9e" not in ratings_frame(draft).to_csv()


def test_sona_gets_its_code_back_and_two_participants_can_share_a_browser(draft):
    link = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=ab&survey_code="
    configure(draft, entry="sona", finished_url=link + "XXXX")
    services.open_survey(draft)
    visitor = Visitor(draft, "?id=4711").begin().rate()
    assert link.replace("&", "&amp;") + '4711"' in visitor.text
    visitor.entry = draft.path + "?id=4712"
    assert "survey_code=4712" in visitor.reload().begin().rate().text
    assert ratings_frame(draft)["rater"].nunique() == 2


def test_an_invitation_is_good_for_one_run(survey):
    configure(survey, entry="invitation")
    (invitation,) = recruitment.invite(survey, ["Guest 1", " Guest 1", ""])
    assert "personal link" in Visitor(survey).text
    assert "personal link" in Visitor(survey, "?invitation=guessed").text
    Visitor(survey, f"?invitation={invitation.code}").begin().rate()
    assert "All your answers are saved." in Visitor(survey, f"?invitation={invitation.code}").text


def test_a_classroom_gets_in_and_a_script_is_slowed_without_shutting_others_out(survey, monkeypatch, caplog):
    monkeypatch.setattr(recruitment, "STARTS_AT_ONCE", 40)
    caplog.set_level(logging.DEBUG)
    statuses = [Visitor(survey, address="192.0.2.7").press("consent").page.status_code for _ in range(45)]
    assert statuses == [200] * 40 + [429] * 5
    assert "All your answers are saved." in Visitor(survey, address="192.0.2.8").begin().rate().text
    assert "192.0.2." not in serializers.serialize("json", [*Rater.objects.all(), *Answer.objects.all()]) + caplog.text

    later = recruitment.time.time() + recruitment.SECONDS_PER_START
    monkeypatch.setattr(recruitment.time, "time", lambda: later)
    assert Visitor(survey, address="192.0.2.7").press("consent").page.status_code == 200


def test_at_the_limit_of_runs_an_abandoned_empty_one_gives_way(survey, monkeypatch):
    monkeypatch.setattr(runs, "MAX_RATERS", 2)
    Visitor(survey).begin().rate(1)
    Visitor(survey).begin()
    assert "not taking new participants" in Visitor(survey).press("consent").text
    Rater.objects.update(last_seen=F("last_seen") - timedelta(hours=1))
    assert "About you" in Visitor(survey).press("consent").text
    assert (Rater.objects.count(), len(ratings_frame(survey))) == (2, 1)


def test_a_full_disk_acknowledges_nothing_and_the_answer_can_be_sent_again(transactional_db, survey, monkeypatch):
    visitor = Visitor(survey).begin().rate(0)

    def full():
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(connection, "commit", full)
        assert visitor.send(1, 4).status_code == 503
        assert "could not be saved just now" in visitor.press(rating="4").text
        assert not Answer.objects.filter(position=1, version__gt=0).exists()
    assert "2 of 18" in visitor.press().text
    assert ratings_frame(survey)["rating"].tolist() == [4]


@pytest.mark.parametrize(("position", "rating"), [(1, 6), (1, 0), (1, 2.5), (1, True), (1, "3"), (99, 3), (None, 3)])
def test_an_impossible_answer_is_refused(survey, position, rating):
    assert Visitor(survey).begin().send(position, rating).status_code == 400
    assert ratings_frame(survey).empty


ANYTHING = st.recursive(st.none() | st.integers() | st.floats() | st.text(), lambda inner: st.lists(inner, max_size=2))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.tuples(*[ANYTHING | st.integers(1, 5)] * 4))
def test_no_garbled_answer_is_a_server_error(survey, values):
    visitor = Visitor(survey).begin()
    assert visitor.send(*values).status_code in (200, 400)
    fields = dict(zip(["position", "rating", "version", "shown"], map(ascii, values), strict=True))
    assert visitor.press(**fields).page.status_code in (200, 400)


def test_one_raters_bad_answer_does_not_spoil_a_shared_commit(transactional_db, survey):
    visitors, gate = [Visitor(survey).begin() for _ in range(6)], Barrier(6)

    def answer(visitor):
        gate.wait()
        try:
            return {visitor.send(99 if visitor is visitors[0] else at, 4).status_code for at in range(1, 11)}
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answer, visitors)) == [{400}, *[{200}] * 5]
    assert (len(ratings_frame(survey)), revision(survey)) == (50, "50")


def test_a_guest_of_an_example_finds_their_answers_and_only_a_member_is_led_to_its_results(survey, researcher):
    survey.project.example = "russian"
    survey.project.save()
    guest = Visitor(survey).begin().rate()
    anchor = guest.rater.answers.filter(item__role="anchor").first()
    assert f"{anchor.item}</bdi>: <b>5</b>" in guest.text
    assert "/projects/" not in guest.text
    guest.client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    assert "/projects/" in guest.reload().text
