import pytest

from survey import services
from tests.survey.helpers import given_items


@pytest.fixture
def draft(project):
    """Twelve candidates, four distractors and two anchors, in English wording."""
    return services.survey_from_items(project, given_items(12), lang="en")


@pytest.fixture
def survey(draft):
    services.open_survey(draft)
    return draft
