"""Their own phrases, on their own scale."""

import io
from collections import Counter

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.design.phrase_list import PASTED, read_phrases
from collolab.core.judgements.gold.labels import means_by_label
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.importing.ratings import read_ratings
from evaluation.gold.services import make_gold
from survey import items, planning, services
from survey.configuring import configure
from survey.models import Survey
from survey.platforms.exports import Questionnaire
from survey.ratings import items_frame, ratings_frame
from survey.services import survey_from_phrases
from tests.survey.helpers import Visitor

SETS = "Phrase;Context;Set;Condition\n" + "".join(
    f"phrase {number};A {condition} sentence with phrase {number}.;{number};{condition}\n"
    for number in range(6)
    for condition in ("literal", "figurative", "odd")
)


def pasted(text):
    return read_phrases(File(PASTED, text.encode()))


@pytest.mark.parametrize("top", ["", "```\n", "Phrase\n", "\n\nphrases\r\n"])
def test_in_a_plain_list_commas_and_quotes_are_punctuation(top):
    phrases = ["well, well", '"strong tea', "NA"]
    assert pasted(top + "\n\n".join(phrases))["phrase"].tolist() == phrases


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,role\nstrong tea,anchor", "the header lacks phrase"),
        ("phrase,role\nstrong tea,filler", "line 2: the role is 'filler'"),
        ("strong tea\nheavy rain\nStrong  tea", "line 3: 'Strong tea' is listed twice"),
        ("phrase\tset\n\t1", "line 2: has no phrase"),
        ("phrase,role,set\na,,1\nb,anchor,1", "line 3: the items of the set '1'"),
        ("phrase,node\nstrong tea,tea", "only one of node and collocate"),
        ("phrase,set\nstrong tea,1\nTotal,1", "line 3: 'Total' looks like a total"),
        ("phrase", "has 0 phrases"),
        ("a" * 201, "more than 200 characters"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        pasted(text)


def test_a_spreadsheet_becomes_a_draft_on_the_page_and_a_pasted_list_through_the_api(signed_in, api, project):
    book = io.BytesIO()
    pd.read_csv(io.StringIO(SETS), sep=";").to_excel(book, index=False)
    sent = {"file": SimpleUploadedFile("mine.xlsx", book.getvalue()), "scale": "1 to 7"}
    sent |= {"items_per_rater": 60, "ratings_per_item": 10, "attention_checks": 0}
    address = f"/projects/{project.pk}/surveys/phrases/"
    assert "Raters answer from 1 to 7" in signed_in.post(address, sent, follow=True).text
    survey = Survey.objects.get()
    assert (survey.show_examples, survey.items.first().labels) == (True, {"condition": "literal"})
    assert not project.expressions.exists()

    made = api.post(f"/api{address}", {"phrases": "strong tea\nheavy rain", "scale": [0, 1]}, format="json")
    assert (made.status_code, made.json()["scale"], made.json()["wording"]["scale_2"]) == (201, [0, 1], "Да")
    assert api.post(f"/api{address}", {"phrases": "a", "scale": [1, 9]}, format="json").status_code == 400
    assert api.post(f"/api{address}", {}, format="json").status_code == 400


def test_no_rater_sees_two_of_a_set_and_the_gold_has_the_means_by_label(project, signed_in):
    survey = survey_from_phrases(project, SETS, lang="en", scale=(1, 7), ratings_per_item=2)
    services.open_survey(survey, without_controls=True)
    plan = services.survey_plan(survey)
    assert (plan.raters, plan.items_per_rater) == (6, 6)
    for _ in range(plan.raters):
        visitor = Visitor(survey).begin()
        for answer in visitor.rater.answers.filter(position__gt=0):
            visitor.send(answer.position, {"literal": 7, "figurative": 5, "odd": 1}[answer.item.labels["condition"]])
    ratings = ratings_frame(survey)
    assert set(ratings.groupby(["rater", "set"]).size()) == {1}
    assert Counter(ratings["item"])["phrase 0 (odd)"] == 2
    assert set(Counter(ratings["item"]).values()) == {2}
    exported = File("ratings.csv", signed_in.get(survey.get_absolute_url() + "?download=ratings.csv").getvalue())
    means = make_gold(project, [survey]).table("labels")
    read_back = means_by_label(build_gold(read_ratings(exported, survey.scale).table, survey.scale).items)
    assert read_back["mean"].tolist() == means["mean"].tolist()
    assert means[["label", "value", "items", "ratings", "mean"]].values.tolist() == [
        ["condition", "figurative", 6, 12, 5],
        ["condition", "literal", 6, 12, 7],
        ["condition", "odd", 6, 12, 1],
    ]


def test_a_bare_phrase_can_be_typed_into_a_survey_of_bare_phrases(project):
    survey = survey_from_phrases(project, "strong tea")
    items.add_typed(survey, "candidate", "moonlight")
    assert items_frame(survey).query("role == 'candidate'")["item"].tolist() == ["strong tea", "moonlight"]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 3), (1, 4), (1, 6), (1, 7), (-3, 3)])
def test_checks_screening_and_answers_follow_the_scale(draft, low, high):
    for _ in range(2):
        items.add_attention_check(draft)
    configure(draft, scale=(low, high))
    services.open_survey(draft)
    expected = list(draft.items.filter(role="attention").values_list("expected", flat=True))
    assert len(set(expected) & set(range(low, high + 1)) - {draft.scale.midpoint}) == 2
    careful, contrary = Visitor(draft).begin(), Visitor(draft).begin()
    assert careful.text.count('name="rating"') == high - low + 2
    assert [careful.send(1, rating).status_code for rating in (low - 1, high + 1)] == [400, 400]
    for visitor, (anchor, other) in [(careful, (high, low)), (contrary, (low, high))]:
        for answer in visitor.rater.answers.all():
            by_role = {"anchor": anchor, "attention": answer.item.expected}
            visitor.send(answer.position, by_role.get(answer.item.role, other))
    assert (careful.rater.failed_controls, contrary.rater.failed_controls) == (False, True)
    with pytest.raises(InputError, match="froze"):
        configure(draft, scale=(1, 5))


def test_a_yes_or_no_check_names_the_label_and_a_dash_leaves_a_point_bare(draft):
    check = items.add_attention_check(draft)
    configure(draft, scale=(0, 1), wording={"scale_2": "Fine"})
    check.refresh_from_db()
    assert (check.phrase, check.expected) == ("This is an attention check. Please choose “Fine”.", 1)
    configure(draft, scale=(1, 3), wording={"scale_2": "-"})
    assert draft.points == [(1, "No"), (2, ""), (3, "Fine")]


@pytest.mark.parametrize("heading", ["Sentence", "CONTEXT", "example"])
def test_a_column_of_sentences_is_the_context(heading):
    assert pasted(f"phrase,{heading}\nstrong tea,We had strong tea.")["example"].tolist() == ["We had strong tea."]


def test_sentences_under_another_name_become_a_label_only_on_request():
    table = "phrase,{},gloss\nстарый друг,Он встретил старого друга.,a friend of many years"
    with pytest.raises(InputError, match="has sentences in 'satz'"):
        pasted(table.format("Satz"))
    assert list(pasted(table.format("label_satz")).columns[-2:]) == ["label_satz", "label_gloss"]


def test_a_phrase_with_several_contexts_is_corrected_and_given_another(project, signed_in):
    survey = survey_from_phrases(project, SETS)
    first, second = survey.items.all()[:2]
    for item in (first, second):
        items.reword(item, phrase="break the ice")
    with pytest.raises(InputError, match="has 'break the ice' already"):
        items.reword(second, example=first.example.upper())
    sent = {"role": "candidate", "phrase": "break the ice", "example": "Axes break the ice.", "set": "0"}
    signed_in.post(survey.url("items"), sent | {"label_condition": "rare"})
    assert "already" in signed_in.post(survey.url("items"), sent).text
    assert "have one role" in signed_in.post(survey.url("items"), sent | {"role": "anchor", "phrase": "a b"}).text
    rows = items_frame(survey).query("phrase == 'break the ice'")
    assert rows[["set", "label_condition"]].values.tolist() == [["0", "literal"], ["0", "figurative"], ["0", "rare"]]


def test_a_typed_control_is_asked_for_its_sentence(project, signed_in):
    survey = survey_from_phrases(project, SETS)
    assert 'name="example"' in signed_in.get(survey.url("detail")).text
    page = signed_in.post(survey.url("items"), {"role": "anchor", "phrase": "heavy rain"}, follow=True)
    assert "It needs a sentence" in page.text
    signed_in.post(page.request["PATH_INFO"], {"phrase": "heavy rain", "example": "Heavy rain fell."})
    assert not services.review(survey).obstacles


def test_a_redrawn_control_gets_its_sentence_from_the_corpus(extraction):
    survey = planning.build_survey(extraction, show_examples=True)
    items.start_finding_examples(survey)
    new = items.redraw(survey.items.filter(role="distractor").first())
    assert new.phrase in new.example
    assert survey.items.filter(example=new.example).count() == 1


def test_edited_labels_keep_their_places_on_another_scale_and_the_page_names_any_that_have_none(draft, signed_in):
    configure(draft, wording={"scale_1": "Never", "scale_2": "Seldom", "scale_3": "At times", "scale_5": "Always"})
    sent = {"name": "A", "items_per_rater": 60, "ratings_per_item": 10, "timeout_minutes": 30, "entry": "link"}
    page = signed_in.post(draft.url("settings"), sent | {"scale": "1 to 7"}, follow=True)
    assert "no point for “Seldom”." in page.text
    draft.refresh_from_db()
    assert [label for _, label in draft.points] == ["Never", "", "", "At times", "", "", "Always"]


def test_each_rater_and_each_platform_list_gets_the_conditions_equally_often(project):
    rows = [(f"phrase {at} {side}", str(at), side) for at in range(54) for side in "ab"]
    survey = services.survey_from_items(project, pd.DataFrame(rows, columns=["phrase", "set", "label_condition"]))
    services.open_survey(survey, without_controls=True)
    hands = [[answer.item for answer in Visitor(survey).begin().rater.answers.filter(position__gt=0)] for _ in range(3)]
    for hand in hands + Questionnaire(survey).lists:
        assert sorted(item.labels["condition"] for item in hand) == ["a"] * 27 + ["b"] * 27
