import io

import pandas as pd
import pytest

from collocations import services
from collocations.models import Membership, Role
from collolab.core.association.annotation import MOST_CHARACTERS
from collolab.core.base.files import File
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.options import Design
from collolab.core.judgements.simulation import simulate_ratings
from evaluation.dictionaries import add_dictionary
from evaluation.gold.services import make_gold
from survey.planning import build_survey
from survey.ratings import items_frame
from survey.services import record_simulated
from tests.browser import PHONE, assert_accessible
from tests.corpora import add_corpus
from tests.metrics.studies import generated

NOUNS = ["nail", "beard", "voice", "heart"]
GOOD, WEAK, OTHER = ["rusty", "thick", "loud"], ["old", "new", "big"], ["green", "wet", "tall", "round"]
MEASURES = ["mi", "df_score", "modifiability", "mod_df_score"]
TEXT = "He has <b>a rusty nail</b>,\nan old voice & a thick\u00a0beard."


@pytest.fixture
def corpus(project, make_index, tmp_path, monkeypatch):
    monkeypatch.setattr("collolab.core.association.annotation.lemmas", lambda form, lang: [])
    project.language = "en"
    project.save()
    phrases = [f"like/VERB {a}/ADJ {n}/NOUN" for n in NOUNS for a in GOOD * 3 + WEAK]
    phrases += [f"like/VERB {a}/ADJ cup/NOUN" for a in (WEAK + OTHER) * 3]
    make_index([[f"{phrase}{' ./PUNCT' * 20}" for phrase in phrases]] * 3)
    return add_corpus(project, tmp_path / "corpus.vert", "Prose")


def rated(corpus, pattern):
    """From extraction to a gold standard of simulated ratings, and a dictionary of the same phrases."""
    extraction = services.extract(corpus, Query([pattern], NOUNS), MEASURES)
    survey = build_survey(extraction, Design(measures=MEASURES))
    items = items_frame(survey).query("role in ('candidate', 'distractor', 'anchor')")
    good = items["phrase"].str.contains("|".join(GOOD)) & items["role"].eq("candidate")
    levels = items[["item", "role"]].assign(level=1 + 4 * (good | items["role"].eq("anchor")))
    record_simulated(survey, simulate_ratings(levels, 6, careless=0, noise=0.3))
    add_dictionary(corpus.project, File("phrases.txt", "\n".join(items["phrase"][good]).encode()))
    return extraction, items, make_gold(corpus.project, [survey])


@pytest.fixture
def annotate(api, corpus):
    url = f"/api/projects/{corpus.project_id}/corpora/{corpus.pk}/annotate/"
    return lambda text=TEXT, **options: api.post(url, {"text": text} | options, format="json")


def test_trigrams_go_through_every_step_of_a_study(corpus, signed_in, api, annotate):
    extraction, items, gold = rated(corpus, "trigram")
    assert extraction.size == len(gold.items) == 24
    assert set(items.loc[items["phrase"].str.count(" ") == 2, "role"]) >= {"candidate", "distractor"}
    base = f"/projects/{corpus.project_id}/"
    metrics = api.get(f"/api{base}results/metrics/?node=(all)&metric=recall&measure=mod_df_score&learn=gold").json()
    assert {row["reference"]: row["value"] for row in metrics["results"]} == {"gold": 1, "dictionary": 1}
    rows = api.get(f"/api{base}results/thresholds/?breakdown=length&measure=mi&subset=all").json()["results"]
    assert [(row["group"], row["f_measure"], row["hits"]) for row in rows] == [("3 words", 1, 12)] * 2
    pair = "?node=nail&collocate=like+rusty&pattern=trigram"
    for path in ["evaluation/", "evaluation/nouns/?node=nail", "evaluation/learning/", "evaluation/tuning/"]:
        response = signed_in.get(base + path)
        assert response.status_code == 200 and "problem" not in response.context, path
    assert "<mark>rusty</mark>" in signed_in.get(f"{base}pair/{pair}").text
    supplements = api.get(f"/api{base}pair/supplements/{pair}").json()["results"]
    assert [row["supplement"] for row in supplements] == ["loud", "thick", "big", "new", "old"]
    (found,) = annotate("We like rusty nail.", patterns=["trigram"]).json()["collocations"]
    assert (found["text"], found["verdict"]) == ("like rusty nail", "collocation")


def test_the_endpoint_gives_offsets_into_the_text_as_sent(annotate):
    answer = annotate(text := f" \n{TEXT}", patterns=["adj-noun"], measure="freq", threshold=9).json()
    rows = [(text[row["start"] : row["end"]], row["score"], row["verdict"]) for row in answer["collocations"]]
    assert rows == [("rusty nail", 9, None), ("thick\u00a0beard", 9, None)]
    assert (answer["measure"], answer["simulated"]) == ("freq", False)


def test_verdicts_of_simulated_raters_say_so_and_can_be_left_out(corpus, annotate):
    rated(corpus, "adj-noun")
    answer = annotate(threshold=0).json()
    assert answer["simulated"]
    assert [row["verdict"] for row in answer["collocations"]] == ["collocation", "not", "collocation"]
    assert not annotate(gold=None).json()["simulated"]


def test_oversized_and_wrong_requests_are_refused(annotate, signed_in, project):
    assert annotate("a" * (MOST_CHARACTERS + 1)).status_code == 400
    assert annotate("a" * 10**6).json()["error"]["status"] == 413
    assert annotate(measure="rrsum").status_code == annotate(gold=999).status_code == 400
    assert annotate("").json()["collocations"] == []
    assert signed_in.post(f"/projects/{project.pk}/text/", {"text": "a" * 10**6}).status_code == 400


def test_a_viewer_can_mark_a_text_and_download_its_collocations(corpus, signed_in, project):
    Membership.objects.update(role=Role.VIEWER)
    sent = {"text": TEXT, "corpus": corpus.pk, "measure": "freq", "threshold": 9, "download": "csv"}
    table = pd.read_csv(io.BytesIO(signed_in.post(f"/projects/{project.pk}/text/", sent).content))
    assert table["phrase"].tolist() == ["rusty nail", "thick beard"]


def test_modifiable_candidates_get_their_own_figures_on_the_page_and_by_command(signed_in, project, command, tmp_path):
    table, gold = generated(6, 20)
    table = table.assign(modifiability=table["f"].where(table.index % 2 == 0))
    listed = gold.query("score > 0")[["node", "pattern", "collocate"]]
    for name, frame in {"candidates.csv": table, "listed.csv": listed}.items():
        frame.to_csv(tmp_path / name, index=False)
    services.save_counts(project, table, "Counts")
    add_dictionary(project, File.open(tmp_path / "listed.csv"))
    url = f"/projects/{project.pk}/evaluation/thresholds/?measures=mi"
    assert "Modifiable candidates alone" in signed_in.get(url).text
    done = command("thresholds", "candidates.csv", "--dictionary", "listed.csv")
    assert "Accepting every candidate would give" in done.stderr
    files = signed_in.get(url + "&download=thresholds.csv").content.removeprefix(b"\xef\xbb\xbf"), done.stdout.encode()
    pd.testing.assert_frame_equal(*(pd.read_csv(io.BytesIO(data)) for data in files))


def test_the_pages_say_what_they_need(signed_in, project):
    assert "This needs a corpus" in signed_in.get(f"/projects/{project.pk}/text/").text
    assert "no candidates yet" in signed_in.get(f"/projects/{project.pk}/evaluation/thresholds/").text


def test_in_a_browser(page, corpus, project):
    rated(corpus, "adj-noun")
    page.set_viewport_size(PHONE)
    page.goto(f"/projects/{project.pk}/text/")
    page.get_by_label("Text").fill(TEXT)
    page.get_by_role("button", name="Mark the collocations").click()
    assert page.locator(".marked").text_content() == TEXT
    assert page.locator(".marked mark.collocation").all_text_contents() == ["rusty nail", "thick\u00a0beard"]
    assert_accessible(page)
    page.goto(page.locator(".marked a").first.get_attribute("href"))
    assert "thick" in page.locator("#supplements").text_content()
    assert_accessible(page)
    page.goto(f"/projects/{project.pk}/evaluation/thresholds/")
    assert page.get_by_text("All of these candidates are modifiable").count() == 2
    assert_accessible(page)


def test_a_phrase_that_speakers_reject_is_not_counted_as_a_collocation(corpus, signed_in, project):
    rated(corpus, "adj-noun")
    sent = {"text": TEXT, "corpus": corpus.pk, "gold": project.gold_standards.get().pk, "threshold": 0}
    page = signed_in.post(f"/projects/{project.pk}/text/", sent)
    assert "2 collocations, and 1 phrase that speakers reject" in page.text
    assert [pair["verdict"] for pair in page.context["pairs"]] == ["collocation"] * 2
