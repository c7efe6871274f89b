"""The researcher's work on a questionnaire is kept, and reaches raters."""

import pytest

from collolab.core.base.errors import InputError
from collolab.core.judgements.scale import Scale
from evaluation.analysis import Analysis
from evaluation.gold.services import make_gold
from survey import items, planning, services
from survey.configuring import configure
from tests.survey.helpers import Visitor, given_items


def test_changing_the_language_keeps_what_the_researcher_wrote_saved_or_not(signed_in, draft):
    question = draft.questions[0] | {"text": "Did you grow up in Russia?"}
    configure(draft, questions=[question], wording={"consent": "Our own consent"})
    page = signed_in.post(draft.url("wording"), {"lang": "sk", "title": "Just typed"}, follow=True)
    draft.refresh_from_db()
    assert "were not translated: title, consent" in page.text
    assert draft.questions == [question]
    assert [draft.texts[name] for name in ("consent", "title", "start")] == ["Our own consent", "Just typed", "Začať"]


def test_opening_saves_the_page_and_asks_before_it_freezes_anything(signed_in, draft):
    page = signed_in.post(draft.url("wording"), {"consent": "Just typed", "then": "open"}, follow=True)
    draft.refresh_from_db()
    assert "Open it to raters?" in page.text
    assert (draft.state, draft.texts["consent"]) == ("draft", "Just typed")


def test_a_check_reworded_after_opening_reaches_raters(draft):
    items.add_attention_check(draft)
    services.open_survey(draft)
    configure(draft, wording={"attention": "Still there? Press {answer}."})
    assert "Still there? Press 2." in [item["phrase"] for item in Visitor(draft).begin().run["items"]]


def test_a_check_cannot_ask_for_another_answer_than_it_expects(draft):
    check = items.add_attention_check(draft)
    for phrase in ("Please choose 5.", "Check 2: choose 5.", "Choose five.", "Choose 22."):
        with pytest.raises(InputError, match="expects the answer 2"):
            items.reword(check, phrase=phrase)
    with pytest.raises(InputError, match="no number of its own"):
        configure(draft, wording={"attention": "Not {answer} but 5."})
    items.reword(check, phrase="Tap 2, please.")


def test_an_item_cannot_take_the_phrase_of_another(draft):
    one, other = draft.items.all()[:2]
    with pytest.raises(InputError, match="already"):
        items.reword(one, phrase=f" {other.phrase.upper()}")
    items.reword(one, phrase=one.phrase.capitalize(), example="A sentence.")


def test_a_dropped_distractor_is_never_drawn_again(extraction):
    survey = planning.build_survey(extraction)
    dropped, kept = survey.items.filter(role="distractor", expression__node="beard")
    items.drop_item(dropped)
    drawn = []
    with pytest.raises(InputError, match="No other distractor"):
        while True:
            kept = items.redraw(kept)
            drawn.append(kept.phrase)
    assert drawn
    assert dropped.phrase not in drawn


def test_a_follow_up_keeps_the_consent_the_questions_and_the_scale(project):
    earlier = services.survey_from_items(project, given_items(3), lang="sk", scale=(1, 7), attention_checks=1)
    configure(earlier, wording={"consent": "Ours", "question": "Natural?", "scale_7": "Very"}, questions=[])
    later = services.survey_from_items(project, given_items(5), **services.follow_up_fields([earlier], earlier.scale))
    assert (later.lang, later.texts, later.questions, later.points) == ("sk", earlier.texts, [], earlier.points)
    assert services.role_counts(later)["attention"] == 1
    assert services.follow_up_fields([], Scale(-3, 3)) == {"scale": Scale(-3, 3)}
    with pytest.raises(InputError, match="cannot ask on the scale 0 to 100"):
        services.survey_from_items(project, given_items(5), **services.follow_up_fields([], Scale(0, 100)))


def test_a_survey_that_compares_groups_sends_none_of_them_away(project, draft, signed_in):
    group = {"name": "level", "text": "Your level?", "options": ["A", "B", "C"], "accept": ["C"], "groups": True}
    configure(draft, questions=[*draft.questions, group])
    assert [question["accept"] for question in draft.questions] == [[], []]
    native = draft.questions[0] | {"accept": ["Yes"]}
    configure(draft, questions=[native, group | {"accept": ["B", "C"]}])
    configure(draft, lang="de")
    assert [question["accept"] for question in draft.questions] == [["Ja"], ["B", "C"]]

    sent = {"phrases": "strong tea", "items_per_rater": 60, "ratings_per_item": 10, "attention_checks": 0}
    signed_in.post(f"/projects/{project.pk}/surveys/phrases/", sent | {"compare_groups": "on"})
    services.open_survey(survey := project.surveys.first(), without_controls=True)
    learner = Visitor(survey).press("consent").press("questions", q_native="Нет").press("start").rate()
    assert (learner.rater.stage, learner.rater.failed_controls) == ("finished", False)


def test_a_new_survey_on_the_page_compares_logdice_and_log_likelihood_up_to_its_results(signed_in, extraction):
    address = f"/projects/{extraction.project_id}/surveys/"
    form = signed_in.get(address).context["form"]
    signed_in.post(address, {field.name: field.initial for field in form if field.initial is not None})
    services.open_survey(survey := extraction.surveys.get())
    Visitor(survey).begin().rate()
    make_gold(survey.project, [survey])
    assert {"log_dice", "log_likelihood", "freq"} <= set(Analysis(survey.project).measures)


def test_a_practice_item_is_not_redrawn_even_if_it_has_lemmas(extraction):
    practice = items.add_typed(planning.build_survey(extraction), "practice", "full beard", "beard", "full")
    with pytest.raises(InputError, match="Only distractors and anchors"):
        items.redraw(practice)
