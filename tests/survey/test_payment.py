"""The researcher pays the right people."""

import html
import re

import pytest

from collolab.core.judgements.gold.standard import build_gold
from evaluation.gold.collection import how_collected
from evaluation.gold.services import make_gold
from survey import items, runs, services
from survey.configuring import configure
from survey.ratings import Monitor, ratings_frame
from tests.survey.helpers import Visitor

PAID = "https://app.prolific.com/submissions/complete?cc=PAID1234"
SONA = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&survey_code=XXXX"


@pytest.fixture
def prolific(draft):
    items.add_attention_check(draft)
    items.add_attention_check(draft)
    configure(draft, entry="prolific", finished_url=PAID, ratings_per_item=1)
    services.open_survey(draft)
    return draft


def know_nothing(visitor):
    for position in visitor.rater.answers.values_list("position", flat=True):
        visitor.send(position, None)
    return visitor.reload()


def test_not_knowing_any_word_misses_the_checks_and_makes_no_progress(prolific):
    visitor = know_nothing(Visitor(prolific, "?PROLIFIC_PID=a1").begin())
    monitor = Monitor(prolific)
    assert monitor.participants[["answers", "unknown", "missed_checks"]].values.tolist() == [[20, 20, 2]]
    assert (monitor.summary()["completion"], monitor.summary()["suspect"]) == (0, 1)
    assert visitor.rater.failed_controls


def test_not_knowing_any_word_fails_without_checks_too_but_not_knowing_rare_ones_does_not(survey):
    blank, honest = know_nothing(Visitor(survey).begin()), Visitor(survey).begin()
    for position in honest.rater.answers.filter(item__role="candidate").values_list("position", flat=True):
        honest.send(position, None, version=2)
    assert (blank.rater.failed_controls, honest.rate().rater.failed_controls) == (True, False)
    assert Monitor(survey).raters["suspect"].tolist() == ["Did not know the word in most items.", ""]


def test_the_link_on_the_page_and_in_the_api_holds_the_placeholder_that_prolific_replaces(prolific, signed_in, api):
    link = html.unescape(re.search(r'id="link"[^>]* value="([^"]*)"', signed_in.get(prolific.url("detail")).text)[1])
    assert link == f"http://testserver{prolific.path}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
    assert api.get(f"/api{prolific.get_absolute_url()}").json()["link"] == link


def test_the_closing_page_says_how_to_be_paid_and_withdrawing_does_not_take_that_away(prolific, signed_in):
    visitor = Visitor(prolific, "?PROLIFIC_PID=a1").begin().rate()
    assert "you must press this button" in visitor.text
    assert ">PAID1234</code>" in visitor.text
    erased = visitor.client.post(prolific.path + "withdraw/", {"code": visitor.rater.printed_code}).text
    assert all(part in erased for part in (PAID, "deleted after 30 days", "stays on record"))
    assert PAID in Visitor(prolific, "?PROLIFIC_PID=a1").text

    midway = Visitor(prolific, "?PROLIFIC_PID=b2").begin().rate(3)
    runs.withdraw(midway.rater)
    assert PAID not in midway.reload().text
    assert Monitor(prolific).participants["status"].tolist() == ["finished, then withdrew", "withdrawn"]
    assert "Erase the answers" not in signed_in.get(prolific.url("raters")).text


def test_without_a_link_that_pays_them_nobody_is_screened_out_and_their_ratings_stay_out(prolific):
    Visitor(prolific, "?PROLIFIC_PID=a1").begin().rate()
    other = Visitor(prolific, "?PROLIFIC_PID=b2").press("consent").press("questions", q_native="No").press("start")
    assert PAID in other.rate().text
    raters = build_gold(ratings_frame(prolific)).raters
    assert raters[["excluded", "reason"]].values.tolist() == [
        [False, ""],
        [True, "Did not pass the screening questions."],
    ]
    assert other.rater.failed_controls
    screened, unscreened = (make_gold(prolific.project, [prolific], screen=screen) for screen in (True, False))
    assert "Only those counted" in how_collected(screened)
    assert "but not all who count did" in how_collected(unscreened)


def test_whoever_declines_has_a_way_back_that_pays_nothing(prolific):
    page = Visitor(prolific, "?PROLIFIC_PID=a1").press("decline").text
    assert 'href="https://app.prolific.com/"' in page
    assert "cancel your place" in page
    assert "PAID" not in page


def test_a_rater_keeps_the_route_that_they_came_by(survey):
    volunteer = Visitor(survey).begin()
    configure(survey, entry="prolific", finished_url=PAID)
    paid = Visitor(survey, "?PROLIFIC_PID=4711").begin()
    configure(survey, entry="sona", finished_url=SONA)
    student = Visitor(survey, "?id=4711").begin()
    configure(survey, entry="link", finished_url=SONA)
    late = Visitor(survey).begin()
    assert PAID in paid.rate().text
    assert PAID in Visitor(survey, "?PROLIFIC_PID=4711").text
    assert "survey_code=4711" in student.rate().text
    assert not [visitor for visitor in (volunteer, late) if "Return to" in visitor.rate().text]
    routes = Monitor(survey).participants[["participant", "route"]]
    assert routes.values.tolist() == [["4711", "prolific"], ["4711", "sona"]]
    configure(survey, entry="prolific")
    assert survey.finished_url == PAID


def test_volunteers_never_get_the_link_that_rewards_invited_raters(survey):
    configure(survey, entry="invitation", finished_url=PAID)
    configure(survey, entry="link", finished_url=PAID)  # as the form sends it
    assert PAID not in Visitor(survey).begin().rate().text


def test_a_volunteers_link_never_replaces_the_one_that_pays_earlier_raters(prolific):
    paid = Visitor(prolific, "?PROLIFIC_PID=a1").begin()
    configure(prolific, entry="link", finished_url="https://example.org/thanks")
    volunteer = Visitor(prolific).begin()
    configure(prolific, entry="prolific", finished_url="https://example.org/thanks")  # as the form sends it
    assert PAID in paid.rate().text
    assert "example.org/thanks" in volunteer.rate().text


@pytest.mark.parametrize(("link", "earns"), [("https://school.sona-systems.com/", False), (SONA, True)])
def test_a_screened_out_student_is_promised_credit_only_by_the_link_that_gives_it(survey, link, earns):
    configure(survey, entry="sona", finished_url=SONA, screened_out_url=link)
    page = Visitor(survey, "?id=4711").press("consent").press("questions", q_native="No").text
    assert ("you must press this button" in page, "cancel your place" in page) == (earns, not earns)


def test_a_draft_for_prolific_gets_two_attention_checks_and_an_open_survey_says_that_it_has_none(survey, signed_in):
    draft = services.copy_survey(survey)
    items.add_attention_check(draft)
    for one in (draft, survey):
        configure(one, entry="prolific", finished_url=PAID)
    assert [services.role_counts(one)["attention"] for one in (draft, survey)] == [2, 0]
    assert "lets you refuse nobody" in signed_in.get(survey.url("detail")).text


def test_the_pages_tell_excluded_raters_from_flagged_ones(survey, signed_in):
    know_nothing(Visitor(survey).begin())
    hasty = Visitor(survey).begin().rate()
    hasty.rater.answers.update(seconds=0.4)
    Visitor(survey).begin().rate()
    monitor = Monitor(survey)
    assert monitor.raters["screening"].tolist() == ["excluded", "flagged", ""]
    assert (monitor.summary()["excluded"], monitor.summary()["flagged"]) == (1, 1)
    for name in ("detail", "raters"):
        assert re.findall("badge-(excluded|flagged)", signed_in.get(survey.url(name)).text) == ["excluded", "flagged"]


def test_the_page_that_erases_knows_the_first_devices_code_and_leads_back(prolific):
    def erasing_page(visitor):
        address = re.search(r'href="([^"]*withdraw/[^"]*)"', visitor.text)[1]
        return visitor.client.get(html.unescape(address)).text

    first = Visitor(prolific, "?PROLIFIC_PID=a1").begin()
    code = first.rater.printed_code
    assert f'value="{code}"' in erasing_page(first)
    assert "Enter the code" not in erasing_page(first)
    assert code not in erasing_page(Visitor(prolific, "?PROLIFIC_PID=a1"))
    first.entry = prolific.path + "?PROLIFIC_PID=b2"  # the next person at this computer
    page = erasing_page(first.reload())
    assert code not in page
    assert f'href="{first.entry}">Back<' in page
