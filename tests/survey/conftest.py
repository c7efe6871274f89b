import pytest

from collocations.services import extract
from collolab.core.corpus.search.query import Query
from survey import services
from survey.views import rater
from tests.corpora import add_corpus
from tests.survey.helpers import given_items, small_corpus


@pytest.fixture(autouse=True)
def hasty_raters(monkeypatch):
    """Tests answer faster than anyone can read."""
    monkeypatch.setattr(rater, "READING_MS", 0)


@pytest.fixture
def draft(project):
    """Twelve candidates, four distractors and two anchors, in English wording."""
    return services.survey_from_items(project, given_items(12), lang="en")


@pytest.fixture
def survey(draft):
    services.open_survey(draft)
    return draft


@pytest.fixture
def corpus(project, tmp_path):
    project.language = "en"
    project.save()
    (path := tmp_path / "small.vert").write_text(small_corpus(), encoding="utf-8")
    add_corpus(project, path, "Small")
    return project.corpora.get()


@pytest.fixture
def extraction(corpus):
    return extract(corpus, Query(["adj-noun"], ["beard", "voice"]))
