"""Members judge candidates themselves."""

import json
import re
from unittest.mock import Mock

import pytest
from django.urls import reverse
from rest_framework.exceptions import APIException

from collocations.models import Role
from collolab.core.base.errors import InputError
from collolab.core.judgements.options import Design
from evaluation.dictionaries import add_dictionary
from evaluation.gold.collection import how_collected
from evaluation.gold.services import make_gold
from survey import judging, planning, runs, services
from survey.configuring import configure
from tests.browser import PHONE, assert_accessible
from tests.judgements.examples import file
from tests.survey.helpers import Visitor


def beard(collocate, verdict=None, **more):
    pair = {"node": "beard", "pattern": "adj-noun", "collocate": collocate, "phrase": f"{collocate} beard"}
    return pair | more | ({"verdict": verdict} if verdict else {})


def screen(extraction, query=""):
    return f"{reverse('survey:judge_list', args=[extraction.project_id])}?extraction={extraction.pk}{query}"


def rows_of(response):
    return json.loads(re.search(r'<script id="shown"[^>]*>(.*?)</script>', response.text)[1])["rows"]


def verdicts(project):
    return dict(judging.verdicts(project)[["phrase", "verdict"]].values)


@pytest.fixture
def colleague(project, django_user_model):
    user = django_user_model.objects.create_user("colleague")
    project.memberships.create(user=user, role=Role.EDITOR)
    return user


def test_judgements_can_be_repeated_and_a_late_copy_undoes_no_correction(api, project):
    address = f"/api/projects/{project.pk}/judgements/"
    assert api.get(address).json()["results"] == []
    first = [beard("thick", "rejected", version=1), beard("grey", "rejected"), beard("red", "skipped")]
    later = [
        beard("THICK", "accepted", version=2),
        beard("thick", wording="a thick beard", example="What a thick beard."),
    ]
    for batch in (first, later, first):
        assert api.post(address, {"judgements": batch}, format="json").status_code == 204
    shown = [(row["phrase"], row["example"], row["verdict"]) for row in api.get(address).json()["results"]]
    assert shown == [
        ("a thick beard", "What a thick beard.", "accepted"),
        ("grey beard", "", "rejected"),
        ("red beard", "", "undecided"),
    ]


@pytest.mark.parametrize(
    "faulty", [{"item": 10**6}, {"node": "beard"}, beard("red", "perhaps"), beard("red", wording="")]
)
def test_a_batch_with_a_fault_saves_nothing(api, project, faulty):
    sent = {"judgements": [beard("thick", "accepted"), faulty]}
    assert api.post(f"/api/projects/{project.pk}/judgements/", sent, format="json").status_code == 400
    assert not project.surveys.exists()


def test_a_panels_items_cannot_be_judged_or_reworded(survey, researcher):
    with pytest.raises(InputError, match="no item of a survey that members judge"):
        judging.record(survey.project, researcher.pk, [{"item": survey.items.first().pk, "wording": "other"}])


def test_one_judges_yes_is_a_yes_however_much_they_skip_and_a_second_judge_brings_agreement(
    project, researcher, colleague
):
    words = [f"word{number}" for number in range(40)]
    mine = {word: ["accepted", "rejected"][at % 2] for at, word in enumerate(words)}
    skipped = [beard(f"other{number}", "skipped") for number in range(50)]
    judging.record(project, researcher.pk, [*(beard(*one) for one in mine.items()), *skipped])
    survey = project.surveys.get()
    gold = make_gold(project, [survey])
    assert gold.items["verdict"].value_counts().to_dict() == {"collocation": 20, "not": 20}
    assert "from ranked lists" in how_collected(gold)

    judging.record(project, colleague.pk, [beard(*one) for one in (mine | {"word0": "rejected"}).items()])
    assert type(gold).objects.get().out_of_date
    agreement = make_gold(project, [survey]).table("agreement")
    # One disagreement in 40 pairs, with 39 yeses and 41 noes.
    assert agreement["alpha"].iloc[0] == pytest.approx(1 - 79 / (39 * 41))
    assert verdicts(project)["word0 beard"] == "undecided"


def test_an_erased_member_starts_afresh(project, researcher):
    judging.record(project, researcher.pk, [beard("thick", "accepted")])
    runs.withdraw(project.surveys.get().raters.get())
    judging.record(project, researcher.pk, [beard("grey", "accepted")])
    assert verdicts(project) == {"thick beard": "undecided", "grey beard": "accepted"}


def test_a_list_and_a_words_page_show_counts_the_dictionarys_mark_and_only_ones_own_verdicts(
    signed_in, extraction, researcher, colleague
):
    project = extraction.project
    add_dictionary(project, file("thick beards", "loud voice"))
    judging.record(project, colleague.pk, [beard("thick", "accepted"), beard("grey", wording="gray beard")])
    judging.record(project, researcher.pk, [beard("grey", "rejected")])
    for address in (screen(extraction), reverse("survey:judge_list", args=[project.pk]) + "?word=beard"):
        rows = {row["phrase"]: row for row in rows_of(signed_in.get(address))}
        shown = [
            [rows[phrase][name] for name in ("f", "listed", "verdict")] for phrase in ("thick beard", "grey beard")
        ]
        assert shown == [[9, True, None], [8, False, "rejected"]]
        assert rows["grey beard"]["wording"] == "gray beard"
        (examples,) = signed_in.get(f"{address}&examples=adj-noun%09beard%09thick").json().values()
        assert [match for _, match, _ in examples] == ["thick beard"] * 4
    assert rows_of(signed_in.get(screen(extraction, "&node=nothing"))) == []


def test_planned_items_are_shuffled_without_counts_and_keep_their_plan(signed_in, extraction, researcher):
    design = Design(["freq", "mi"], depth=2, goal="measures", budget=300)
    draft = services.survey_from_items(extraction.project, extraction.table, extraction=extraction, design=design)
    page = signed_in.post(draft.url("state"), {"do": "judge"}, follow=True)
    survey, rows = extraction.surveys.first(), rows_of(page)
    assert sorted(row["phrase"] for row in rows) == sorted(map(str, draft.items.filter(role="candidate")))
    assert not {"f", "listed", "freq", "mi"} & rows[0].keys()
    judging.record(survey.project, researcher.pk, [{"item": row["item"], "verdict": "accepted"} for row in rows])
    assert "without counts or scores" in how_collected(make_gold(survey.project, [survey]))
    assert planning.plan_of([survey]).measures == draft.design.measures
    assert (
        f'<td>researcher</td><td>{survey.raters.get()}</td><td class="number">{len(rows)}<'
        in signed_in.get(survey.url("detail")).text
    )


def test_no_link_leads_to_a_survey_of_members_and_its_copy_is_for_raters(draft):
    survey = judging.copy_for_members(draft)
    assert "personal link" in Visitor(survey).text
    with pytest.raises(InputError, match="a survey of their own"):
        configure(survey, entry="link")
    assert services.copy_survey(survey).entry == "link"


def test_keys_count_at_once_and_outlast_a_failing_server_and_a_reload(page, extraction, request):
    project = extraction.project
    add_dictionary(project, file("thick beard"))
    page.goto(screen(extraction, "&lacking=1"))
    page.wait_for_selector("#rows [aria-current] p")
    assert_accessible(page)
    phrases = page.locator("#rows .phrase").all_inner_texts()
    assert (len(phrases), "thick beard" in phrases) == (4, False)
    example = page.locator("#rows [aria-current] p").nth(1).inner_text().removeprefix("2 ")

    outage = pytest.MonkeyPatch()
    request.addfinalizer(outage.undo)
    outage.setattr(judging, "record", Mock(side_effect=APIException))
    page.keyboard.type("2ae")
    page.keyboard.type("a rare one\nr")
    page.evaluate("dispatchEvent(new KeyboardEvent('keydown', {key: 'ы', code: 'KeyS'}))")
    page.wait_for_selector("#unsaved:not([hidden])")
    assert page.locator("#rows .badge").all_inner_texts() == ["accepted", "rejected", "skipped", ""]
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    assert page.locator("#rows [aria-current] .phrase").inner_text() == phrases[3]
    assert not project.surveys.exists()

    outage.undo()
    page.set_viewport_size(PHONE)
    page.click("text=Accept")
    page.wait_for_selector("#tally:has-text('0 to go · saved')")
    expected = {phrases[0]: "accepted", "a rare one": "rejected", phrases[2]: "undecided", phrases[3]: "accepted"}
    assert verdicts(project) == expected
    assert judging.verdicts(project).query("example != ''")[["phrase", "example"]].values.tolist() == [
        [phrases[0], example]
    ]
    assert_accessible(page)
    page.keyboard.press("n")
    page.wait_for_selector("h1:has-text('voice')")
