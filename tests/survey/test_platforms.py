import io
import json
from collections import Counter
from itertools import count

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.assignment import untouched
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_xlsx
from collolab.core.base.files import File
from collolab.core.judgements.design.assignment import balanced_lists
from collolab.core.judgements.scale import Scale
from evaluation.gold.collection import how_collected
from evaluation.gold.imports import confirm_import, start_import
from evaluation.gold.services import make_gold
from survey import items, runs, services, tallies
from survey.configuring import configure
from survey.platforms.exports import Questionnaire, limesurvey, qualtrics
from survey.platforms.uploads import take_answers
from survey.ratings import Monitor, ratings_frame
from survey.wording import WORDINGS
from tests.judgements.examples import file
from tests.survey.helpers import given_items
from tests.survey.platform_runs import LimeSurvey, Qualtrics
from tests.survey.test_payment import PAID, SONA

PLATFORMS = {
    "Qualtrics": lambda survey: Qualtrics(qualtrics(Questionnaire(survey))),
    "LimeSurvey": lambda survey: LimeSurvey(limesurvey(Questionnaire(survey))),
}
on_each = pytest.mark.parametrize("platform", PLATFORMS.values(), ids=PLATFORMS)


def opened(project, table=None, **fields):
    table = given_items(16) if table is None else table
    survey = services.survey_from_items(project, table, lang="en", items_per_rater=15, **fields)
    items.add_attention_check(survey)
    services.open_survey(survey)
    return survey


def person(survey, agrees=True, native=True, careful=True, pages=1000, knows=True, **parameters):
    """Careful people give anchors and candidates the top of the scale."""
    known, seen = list(survey.items.all()), count()

    def choose(text):
        if next(seen) >= pages:
            return None
        if "consent" in text or "We are studying" in text:
            return 1 if agrees else 2
        if "native" in text:
            return 1 if native else 2
        item, top = next(item for item in known if item.phrase in text), len(survey.points)
        if item.role == "attention":
            return item.expected - survey.low + 1
        if item.role == "candidate" and not knows:
            return top + 1
        return 1 if item.role == "distractor" and careful else top

    choose.parameters = parameters
    return choose


@on_each
@pytest.mark.parametrize("codes", [False, True])
@pytest.mark.parametrize("scale", [Scale(1, 5), Scale(0, 1), Scale(-3, 3)], ids=str)
def test_answers_come_back_with_their_roles_and_words(project, platform, codes, scale):
    survey = opened(project, scale=scale)
    others = [{"careful": False}, {"agrees": False}, {"native": False}, {"knows": False}]
    people = [*[person(survey)] * 6, *(person(survey, **habit) for habit in others)]
    receipt = take_answers(survey, platform(survey).export(people, codes))
    assert (receipt.new, receipt.answers, receipt.screened_out, receipt.without_ratings) == (8, 120, 1, 1)

    gold = make_gold(project, [survey])
    assert gold.table("raters")["excluded"].tolist() == [False] * 6 + [True, False]
    assert gold.items[["ratings", "mean"]].to_numpy().tolist() == [[3, scale.high]] * 16
    assert gold.items["node"].ne("").all()
    assert set(ratings_frame(survey)["background_native"]) == {"Yes"}
    assert Monitor(survey).raters["unknown"].sum() == 8
    summary = Monitor(survey).summary()
    assert (summary["finished"], summary["screened_out"], summary["median_minutes"]) == (8, 1, 6)


@on_each
def test_a_fuller_export_adds_what_is_new_and_nobody_who_was_erased(project, platform):
    survey = opened(project)
    site, careful = platform(survey), person(survey)
    assert take_answers(survey, site.export([careful, person(survey, pages=8)])).answers == 15 + 6 - 2
    tallies.settle(survey)
    runs.withdraw(survey.raters.first())

    fuller = site.export([careful] * 3, codes=True)
    receipt = take_answers(survey, fuller)
    assert (receipt.erased, receipt.continued, receipt.new, receipt.answers) == (1, 1, 1, 11 + 15)
    assert sum(ratings for ratings, *_ in tallies.loads(survey).values()) == len(ratings_frame(survey)) == 30
    assert take_answers(survey, fuller).answers == 0
    assert take_answers(survey, site.export([careful, person(survey, careful=False)])).changed == 4


def test_a_workbook_with_two_rows_of_headings_and_options_that_are_digits(project):
    years = {
        "name": "years",
        "text": "How many native languages?",
        "options": ["2", "1"],
        "accept": [],
        "required": False,
    }
    survey = opened(project, questions=[years])
    for number, codes in enumerate([False, True]):
        export = PLATFORMS["Qualtrics"](survey).export([person(survey)], codes)
        table = pd.read_csv(io.BytesIO(export.data), dtype="str").drop(1).replace("R_0aB", f"R_{number}")
        assert take_answers(survey, File("export.xlsx", to_xlsx(table))).answers == 15
    assert [rater.background for rater in survey.raters.all()] == [{"years": "2"}] * 2


def test_limesurvey_numbers_its_responses_anew_when_it_is_activated_again(project):
    survey = opened(project)
    site = PLATFORMS["LimeSurvey"](survey)
    assert [take_answers(survey, site.export([person(survey)], seed=seed)).new for seed in (70001, 80001)] == [1, 1]


@on_each
def test_another_surveys_answers_and_strange_ones_add_nothing(project, platform):
    survey = opened(project)
    export = platform(survey).export([person(survey)] * 2)
    with pytest.raises(InputError, match="another survey"):
        take_answers(opened(project), export)
    with pytest.raises(InputError, match=r"line \d: 'Maybe' is not an answer"):
        take_answers(survey, file(export.text().replace("5 – Certainly", "Maybe")))
    with pytest.raises(InputError, match="none of this survey's codes"):
        take_answers(survey, file("rater,item,rating", "a,x,5"))
    assert not survey.raters.exists()


def test_sets_sentences_and_awkward_text_reach_the_platforms_as_text(project):
    table = given_items(16).assign(example="Said <b>so</b> {1+1} ${e://Field/x}.")
    table["set"] = [str(at // 4) if at < 16 else "" for at in range(len(table))]
    form = Questionnaire(opened(project, table, show_examples=True))
    assert [sorted(item.item_set for item in own if item.item_set) for own in form.lists] == [list("0123")] * 4
    questions = [own["QuestionText"] for own in Qualtrics(qualtrics(form)).questions.values()]
    questions += [own["question"] for own in LimeSurvey(limesurvey(form)).questions]
    assert all("&lt;b&gt;so" in text and "{" not in text for text in questions if "Said" in text)
    assert sum("Said" in text for text in questions) == 4 * 10 + 22


@settings(max_examples=25, deadline=None)
@given(st.integers(1, 150), st.integers(15, 60), st.integers(1, 10))
def test_every_list_has_its_controls_and_candidates_are_held_equally_often(candidates, size, wanted):
    roles = ["candidate"] * candidates + ["distractor"] * 9 + ["anchor"] * 3 + ["attention"]
    stock = untouched(roles, [str(at % 7) for at in range(len(roles))])
    lists = balanced_lists(stock, size, wanted, np.random.default_rng(0))
    for own in lists:
        held = Counter(stock.role[own])
        assert len(set(own)) == len(own) == len(lists[0]) <= size
        assert (held["anchor"] >= 2, held["attention"], held["distractor"] >= 4) == (True, 1, True)
    times = np.bincount(np.concatenate(lists))[:candidates]
    assert 1 <= times.min() >= times.max() - 1


def test_on_the_pages(signed_in, project, draft):
    assert b"Open the survey first" in signed_in.get(reverse("survey:platform", args=[project.pk, draft.pk])).content
    survey = opened(project)
    address = reverse("survey:platform", args=[project.pk, survey.pk])
    assert b"2 lists of 15" in signed_in.get(address).content
    site = Qualtrics(signed_in.get(f"{address}?file=qsf").content)
    for people, page in enumerate([address, reverse("evaluation:gold", args=[project.pk])], 1):
        upload = SimpleUploadedFile("answers.csv", site.export([person(survey)] * people).data)
        assert b"Answers added: 15." in signed_in.post(page, {"file": upload}, follow=True).content
    assert (survey.raters.count(), project.rating_imports.count()) == (2, 0)


def test_through_the_api(api, project):
    survey = opened(project)
    address = f"/api/projects/{project.pk}/surveys/{survey.pk}"
    assert Qualtrics(api.get(f"{address}/qualtrics/").content).questions
    export = LimeSurvey(api.get(f"{address}/limesurvey/").content).export([person(survey)])
    sent = api.post(f"{address}/answers/", {"file": SimpleUploadedFile("a.csv", export.data)}, format="multipart")
    assert sent.json()["answers"] == 15


def test_without_codes_the_projects_controls_are_still_controls(project):
    survey = opened(project)
    shown = {item.role: item for item in survey.items.all()}
    headings = ",".join(f"Usual? [{item.phrase.upper()}]" for item in shown.values())
    draft = start_import(project, file(f"Timestamp,{headings}", "2025/03/01 10:00:00,4,1,5,3,2"))
    confirm_import(draft)
    assert draft.ratings["role"].tolist() == ["candidate", "distractor", "anchor", "attention"]
    assert draft.ratings["expected"].iloc[-1] == shown["attention"].expected


def test_the_methods_name_the_platform_and_claim_no_adaptive_assignment_there(project):
    survey = opened(project, adaptive=True)
    take_answers(survey, PLATFORMS["Qualtrics"](survey).export([person(survey), person(survey)]))
    methods = how_collected(make_gold(project, [survey]))
    assert "On Qualtrics, the items were dealt in fixed" in methods
    assert "Doubtful items" not in methods


def test_erasing_says_that_the_platform_still_has_the_answers(project, signed_in):
    survey = opened(project)
    take_answers(survey, PLATFORMS["LimeSurvey"](survey).export([person(survey)]))
    page = signed_in.post(survey.url("erase", survey.raters.get().pk), follow=True)
    assert "LimeSurvey still has them. Delete the response 1 there" in page.text


@pytest.mark.parametrize("lang", WORDINGS)
def test_instructions_with_a_paragraph_of_ones_own_tell_nothing_of_our_keys_and_saving(draft, lang):
    configure(draft, lang=lang)
    idea, procedure, _ = draft.texts["instructions"].split("\n\n")
    configure(draft, wording={"instructions": draft.texts["instructions"] + "\n\nThink of speech."})
    services.open_survey(draft)
    first, second, third = Questionnaire(draft).instructions.split("\n\n")
    assert (first, third) == (idea, "Think of speech.")
    assert procedure.endswith(f". {second}")


SCREENED, DECLINED = (PAID.replace("PAID1234", code) for code in ("SCREENED", "DECLINED"))


@on_each
@pytest.mark.parametrize("codes", [False, True])
def test_prolifics_ids_come_back_and_each_outcome_has_its_own_ending(project, platform, codes):
    links = {"finished_url": PAID, "screened_out_url": SCREENED, "declined_url": DECLINED}
    survey = opened(project, entry="prolific", **links)
    habits = {"A1": {}, "B2": {"native": False}, "C3": {"agrees": False}, "{{%PROLIFIC_PID%}}": {}}

    def people():
        return [person(survey, PROLIFIC_PID=id, **habit) for id, habit in habits.items()]

    site = platform(survey)
    assert [site.take(one, 1)["ending"] for one in people()] == [PAID, SCREENED, DECLINED, PAID]
    assert take_answers(survey, site.export([*people(), person(survey, PROLIFIC_PID="a1")], codes)).without_id == 1
    monitor = Monitor(survey)
    paid = monitor.participants[["participant", "status"]].values.tolist()
    assert paid == [["a1", "finished"], ["b2", "screened out"], ["", "finished"], ["a1", "finished"]]
    assert monitor.raters["screening"].tolist() == ["flagged", "", "", "flagged"]
    assert not ratings_frame(survey).eq("a1").any(axis=None)


@on_each
def test_on_sona_nobody_is_sent_away_without_credit_and_declining_earns_none(project, platform):
    survey = opened(project, entry="sona", finished_url=SONA + '&note={1+1}"')
    site = platform(survey)
    credit = SONA.replace("XXXX", "4711") + "&note=%7B1+1%7D%22"
    assert site.take(person(survey, id="4711", native=False), 1)["ending"] == credit
    assert site.take(person(survey, id="4712", agrees=False), 2)["ending"] == ""
    take_answers(survey, site.export([person(survey, id="4711", native=False)]))
    monitor = Monitor(survey)
    assert monitor.participants[["participant", "status"]].values.tolist() == [["4711", "finished"]]
    assert monitor.raters["screening"].tolist() == ["excluded"]


def test_a_qsf_has_what_real_ones_have_and_no_ending_that_inherits_another(project):
    written = qualtrics(Questionnaire(opened(project)))
    payloads = {element["Element"]: element["Payload"] for element in json.loads(written)["SurveyElements"]}
    assert (payloads["SO"]["SkinType"], payloads["PROJ"]["ProjectCategory"]) == ("templated", "CORE")
    assert payloads["SQ"]["NextChoiceId"] == len(payloads["SQ"]["Choices"]) + 1
    assert written.count(b'"EndSurvey"') == written.count(b'"EndingType": "Advanced"') == 3


@pytest.mark.parametrize(("zone", "hour"), [("America/Denver", 17), ("Z", 10), ("../x", 10), (None, 10)])
def test_times_are_read_in_the_zone_that_the_export_names(project, zone, hour):
    survey = opened(project)
    take_answers(survey, PLATFORMS["Qualtrics"](survey).export([person(survey)], zone=zone))
    assert survey.raters.get().consented.hour == hour


def test_times_that_a_spreadsheet_has_rewritten_are_missing_and_not_zero_minutes(project):
    survey = opened(project)
    export = PLATFORMS["Qualtrics"](survey).export([person(survey)]).text()
    take_answers(survey, file(export.replace("2025-03-01", "01/03/2025")))
    monitor = Monitor(survey)
    assert monitor.participants["minutes"].isna().tolist() == [True]
    assert monitor.summary()["median_minutes"] is None


@on_each
@pytest.mark.parametrize(("exported", "later"), [(15, 23), (23, 15)])
def test_who_finished_does_not_depend_on_settings_that_changed_after_the_export(project, platform, exported, later):
    survey = opened(project)
    configure(survey, items_per_rater=exported)
    site = platform(survey)
    configure(survey, items_per_rater=later)
    take_answers(survey, site.export([person(survey), person(survey, pages=exported + 3)]))
    assert Monitor(survey).raters["status"].tolist() == ["finished", "left"]


@on_each
def test_a_later_upload_keeps_a_stored_background_answer(project, platform):
    survey = opened(project)
    site = platform(survey)
    take_answers(survey, site.export([person(survey, pages=8)]))
    assert take_answers(survey, file(site.export([person(survey)]).text().replace(",Yes,", ",,"))).continued == 1
    assert survey.raters.get().background == {"native": "Yes"}


@pytest.mark.parametrize("seeds", [(0, 0), (0, 70001), (70001, 0)])
@pytest.mark.parametrize("first", [{"careful": False}, {"native": False}])
def test_without_seeds_two_people_with_one_number_stay_two_and_one_stays_one(project, seeds, first):
    survey = opened(project)
    site = PLATFORMS["LimeSurvey"](survey)
    take_answers(survey, site.export([person(survey, **first), person(survey, pages=8)], seed=seeds[0]))
    receipt = take_answers(survey, site.export([person(survey), person(survey)], seed=seeds[1]))
    assert (receipt.new, receipt.continued, receipt.changed, survey.raters.count()) == (1, 1, 0, 3)


def test_every_list_has_each_condition_equally_often(project):
    table = given_items(36).assign(label_condition=["literal", "figurative"] * 18 + [""] * 6)
    survey = opened(project, table.assign(set=[str(at // 2) for at in range(36)] + [""] * 6))
    configure(survey, items_per_rater=25)
    for shown in Questionnaire(survey).lists:
        assert Counter(item.labels.get("condition") for item in shown) == {"literal": 9, "figurative": 9, None: 7}


def test_the_lists_stay_the_same_while_raters_here_get_items_adaptively(project):
    table = given_items(36).assign(label_condition=["literal", "figurative"] * 18 + [""] * 6)
    survey = opened(project, table.assign(set=[str(at // 2) for at in range(36)] + [""] * 6), adaptive=True)
    before = Questionnaire(survey).lists
    for item in survey.items.filter(role="candidate")[:12:2]:
        for _ in range(5):
            rater = survey.raters.create(stage="finished")
            rater.answers.create(item=item, position=1, reason="adaptive", rating=3, version=1)
    assert Questionnaire(survey).lists == before
