import pytest
from django.db import IntegrityError, transaction

from collolab.core.base.errors import InputError
from collolab.core.judgements.simulation import simulate_ratings
from survey import items, services
from survey.models import Answer, Survey
from survey.ratings import items_frame, ratings_frame, revision
from tests.survey.helpers import given_items


def simulated(survey, raters=5):
    rated = items_frame(survey).query("role != 'practice'")
    return simulate_ratings(rated[["item", "role"]].assign(level=3.0), raters)


def test_a_survey_without_answers_has_an_empty_table_with_every_column(draft):
    assert ratings_frame(draft).empty
    assert list(ratings_frame(draft)) == [
        *["rater", "item", "rating", "role", "node", "pattern", "collocate", "expected"],
        *["position", "seconds", "reason", "background_native"],
    ]


def test_simulated_ratings_come_back_as_given_and_close_the_survey_for_good(draft):
    frame, before = simulated(draft), revision(draft)
    services.record_simulated(draft, frame)
    columns = ["rater", "item", "rating", "position", "seconds"]
    assert ratings_frame(draft)[columns].equals(frame[columns].astype({"rating": "Int64"}))
    assert revision(draft) != before
    with pytest.raises(InputError, match="never takes people's answers"):
        services.open_survey(draft)
    with pytest.raises(IntegrityError), transaction.atomic():
        Survey.objects.update(state="open")


def test_a_copy_is_a_draft_with_the_same_items_a_new_link_and_no_ratings(draft):
    services.record_simulated(draft, simulated(draft))
    copy = services.copy_survey(draft)
    assert (copy.state, copy.simulated, len(ratings_frame(copy))) == ("draft", False, 0)
    assert copy.secret != draft.secret
    assert items_frame(copy).drop(columns="id").equals(items_frame(draft).drop(columns="id"))


def test_the_database_refuses_a_rating_that_no_scale_has(draft):
    services.record_simulated(draft, simulated(draft))
    with pytest.raises(IntegrityError), transaction.atomic():
        Answer.objects.update(rating=10)


def test_items_freeze_on_opening(survey):
    item = survey.items.first()
    for change in (
        lambda: items.add_items(survey, given_items(20)),
        lambda: items.drop_item(item),
        lambda: items.reword(item, phrase="other"),
        lambda: items.add_attention_check(survey),
    ):
        with pytest.raises(InputError, match="froze"):
            change()


def test_a_survey_with_too_few_controls_opens_only_when_the_researcher_insists(project):
    draft = services.survey_from_items(project, given_items(5, anchors=1))
    with pytest.raises(InputError, match="1 more anchor"):
        services.open_survey(draft)
    services.open_survey(draft, without_controls=True)
    assert draft.state == "open"


def test_two_items_with_one_phrase_keep_apart_in_ratings(project):
    draft = services.survey_from_items(project, given_items(2, 0, 0).assign(phrase="same"))
    assert items_frame(draft)["item"].is_unique
