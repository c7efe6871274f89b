import io

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collocations.models import Dictionary
from collocations.services import extract, save_counts
from collolab.core.base.files import File
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.importing.ratings import read_ratings
from collolab.core.judgements.options import Design
from survey import items, planning, services
from survey.configuring import configure
from survey.models import Answer, Rater, Survey
from survey.ratings import Monitor, items_frame, ratings_frame
from tests.survey.helpers import Visitor

PLAN = {"measures": ["mi", "t"], "depth": 3, "distractors_per_noun": 2, "attention_checks": 0}
PLAN |= {"items_per_rater": 60, "ratings_per_item": 10}
SETTINGS = {"name": "Mine", "items_per_rater": 60, "ratings_per_item": 10, "timeout_minutes": 30, "entry": "link"}


def test_the_pool_is_the_union_of_each_measures_top_per_noun():
    table = pd.DataFrame({"node": list("aaabbb"), "collocate": list("xyzxyz"), "f": [9, 5, 3, 3, 9, 5]})
    table = table.assign(pattern="", phrase=table["collocate"] + " " + table["node"], own=[0, 1, 2, 0, 2, 1])
    pooled = allocate(table.assign(f_node=9), Design(["f", "own"], depth=1)).items
    assert (pooled["node"] + pooled["collocate"]).tolist() == ["ax", "az", "by"]


@pytest.mark.parametrize("in_a_job", [False, True])
def test_a_questionnaire_is_built_as_planned(signed_in, project, extraction, request, in_a_job):
    address, sent = f"/projects/{project.pk}/surveys/", PLAN | {"measures": ["t"], "attention_checks": 2}
    estimate = signed_in.post(address, sent | {"estimate": ""}).context["counts"]
    assert not Survey.objects.exists()
    assert "no candidates for ear" in signed_in.post(address, sent | {"nodes": "Beard, ear"}).text
    if in_a_job:
        request.getfixturevalue("no_wait")
    assert "Open to raters" in signed_in.post(address, sent, follow=True).text
    assert estimate == {"candidate": 6, "distractor": 4, "anchor": 4, "attention": 2}
    assert services.role_counts(Survey.objects.get()) == estimate | {"practice": 2}


def test_trigrams_go_through_a_survey_like_any_other_pattern(corpus):
    survey = planning.build_survey(extract(corpus, Query(["trigram"], ["beard", "voice"])))
    services.open_survey(survey)
    Visitor(survey).begin().rate()
    rated = ratings_frame(survey).query("role == 'candidate'")
    assert ("the thick beard", "the thick", "trigram") in set(
        zip(rated["item"], rated["collocate"], rated["pattern"], strict=True)
    )


def test_counts_that_give_no_controls_ask_the_researcher_to_type_them(signed_in, project):
    project.language = "de"
    project.save()
    counts = pd.DataFrame(
        {"node": "Bart", "collocate": ["dicht", "grau"], "f": 5, "f_node": 20, "f_collocate": 30, "n": 999}
    )
    survey = planning.build_survey(save_counts(project, counts, "Counts"))
    assert "4 more distractors" in signed_in.get(survey.get_absolute_url()).text
    assert "Add " in signed_in.post(survey.url("state"), {"do": "open"}, follow=True).text
    for number, role in enumerate(["anchor"] * 2 + ["distractor"] * 4):
        signed_in.post(survey.url("items"), {"role": role, "phrase": f"Wort{number} Bart"})
    assert "Share this link" in signed_in.post(survey.url("state"), {"do": "open"}, follow=True).text


def test_an_adjectives_distractor_is_redrawn_on_the_same_noun(signed_in, corpus):
    survey = planning.build_survey(extract(corpus, Query(["adj-noun"], ["thick", "loud"])))
    old = survey.items.filter(role="distractor", expression__node="beard").first()
    signed_in.post(survey.url("change_items"), {"redraw": old.pk})
    new = survey.items.get(pk=old.pk)
    assert (new.expression.node, new.phrase == old.phrase) == ("beard", False)


def test_items_can_be_redrawn_edited_dropped_and_added(signed_in, project, extraction):
    survey = planning.build_survey(extraction)
    entries = [
        ("beard", "adj-noun", "blue", "Blue beard"),
        ("beard", "adj-noun", "grey", "grey beard"),
        ("ear", "", "inner", "inner ear"),
    ]
    Dictionary.objects.create(
        project=project, name="D", pairs=pd.DataFrame(entries, columns=["node", "pattern", "collocate", "phrase"])
    )
    change, seen = survey.url("change_items"), set(survey.items.values_list("phrase", flat=True))
    for _ in range(2):
        old = survey.items.filter(role="distractor").last()
        signed_in.post(change, {"redraw": old.pk})
        new = survey.items.get(pk=old.pk)
        assert (new.role, new.expression.node, new.phrase in seen) == ("distractor", old.expression.node, False)
        seen.add(new.phrase)
    signed_in.post(survey.url("item", survey.items.get(phrase="thick beard").pk), {"phrase": "a thick beard"})
    signed_in.post(change, {"drop": survey.items.get(phrase="red beard").pk})
    signed_in.post(change, {"entries": "all"})
    assert "lemmas" in signed_in.post(survey.url("items"), {"role": "candidate", "phrase": "full beard"}).text
    refused = signed_in.post(survey.url("items"), {"role": "anchor", "phrase": "Long beard"}).text
    assert "already" in refused
    assert 'name="drop"' in refused
    beards = items_frame(survey).query("role == 'candidate' and node == 'beard'")["phrase"]
    assert set(beards) == {"a thick beard", "grey beard", "long beard", "bushy beard", "blue beard"}
    assert services.role_counts(survey)["distractor"] == 4


def test_with_examples_every_item_has_one_distractors_too(signed_in, extraction):
    survey = planning.build_survey(extraction)
    configure(survey, show_examples=True)
    assert "would stand out" in signed_in.post(survey.url("state"), {"do": "open"}, follow=True).text
    signed_in.post(survey.url("change_items"), {"examples": ""})
    # Anchors from outside the corpus are left to the researcher.
    for anchor in survey.items.filter(role="anchor", example=""):
        signed_in.post(survey.url("item", anchor.pk), {"phrase": anchor.phrase, "example": f"They had {anchor}."})
    services.open_survey(survey)
    shown = Visitor(survey).begin().run["items"]
    assert all(item["phrase"] in item["example"] for item in shown)
    assert all(item["example"].startswith("They ") for item in shown if item["position"] > 0)


def test_wording_and_questions_reach_the_rater_as_text(signed_in, draft):
    items.add_attention_check(draft)
    signed_in.post(draft.url("wording"), {"lang": "sk"})
    signed_in.post(draft.url("wording"), {"consent": "<b>{0.x}</b> {minutes} min"})
    draft.refresh_from_db()
    native = {
        f"form-0-{name}": "\n".join(value) if isinstance(value, list) else value
        for name, value in draft.questions[0].items()
    }
    sent = native | {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 1, "form-1-text": "Kraj?", "form-1-name": "Region"}
    assert "not among the answers" in signed_in.post(draft.url("questions"), sent | {"form-1-accept": "x"}).text
    signed_in.post(draft.url("questions"), sent)
    services.open_survey(draft)
    assert "froze" in signed_in.post(draft.url("questions"), sent | {"form-1-text": "Iné?"}).text

    visitor = Visitor(draft)
    assert "&lt;b&gt;{0.x}&lt;/b&gt; 4 min" in visitor.text
    visitor.press("consent").press("questions", q_native="Áno", q_region="=Spiš").press("start").rate()
    assert set(ratings_frame(draft)["background_region"]) == {"=Spiš"}
    check = ratings_frame(draft).query("role == 'attention'")
    assert check[["item", "expected"]].values.tolist() == [["Toto je kontrola pozornosti. Vyberte, prosím, 2.", 2]]


def test_an_open_survey_cannot_move_to_a_platform_without_its_completion_link(signed_in, survey):
    assert (
        "completion link from Prolific" in signed_in.post(survey.url("settings"), SETTINGS | {"entry": "prolific"}).text
    )
    assert (
        "valid URL" in signed_in.post(survey.url("settings"), SETTINGS | {"finished_url": "javascript:alert(1)"}).text
    )
    assert Survey.objects.get().entry == "link"


def test_a_preview_shows_every_stage_and_makes_no_data(signed_in, draft):
    def press(**fields):
        return signed_in.post(draft.url("preview"), fields, follow=True).text

    assert "native language" in press(step="consent")
    assert "different group" in press(step="questions", q_native="No")
    assert "How it works" in press(step="questions", q_native="Yes")
    assert "2 of 18" in press(step="answer", position=1, rating=5)
    assert "All your answers are saved" in press(step="answer", position=18, rating=5)
    assert not Rater.objects.exists() and not Answer.objects.exists()


def test_the_live_figures_count_finishers_dropouts_and_suspects(survey):
    configure(survey, ratings_per_item=2)
    Visitor(survey).begin().rate()
    careless = Visitor(survey).begin().rate(by_role=dict.fromkeys(["candidate", "anchor", "distractor"], 3))
    Visitor(survey).begin().rate(0)
    Rater.objects.update(last_seen=survey.presence_cutoff())
    Visitor(survey).press("consent")
    Visitor(survey).press("consent").press("questions", q_native="No")
    monitor = Monitor(survey)
    expected = {
        "finished": 2,
        "left": 1,
        "at_work": 1,
        "screened_out": 1,
        "suspect": 1,
        "ratings": 36,
        "completion": 0.5,
    }
    assert monitor.summary().items() >= expected.items()
    assert "18 times in a row" in monitor.raters.set_index("rater").at[careless.rater.label, "suspect"]


def test_the_export_is_the_same_bytes_twice_and_reads_back_as_the_same_gold(signed_in, survey):
    for _ in range(3):
        visitor = Visitor(survey).begin()
        visitor.send(1, None, version=2)
        visitor.rate()
    csv, xlsx = (
        [signed_in.get(f"{survey.get_absolute_url()}?download=ratings.{kind}").content for _ in "12"]
        for kind in ("csv", "xlsx")
    )
    assert csv[0] == csv[1] and xlsx[0] == xlsx[1]
    assert {"position", "seconds"} <= set(pd.read_csv(io.BytesIO(csv[0])))
    scores = [
        build_gold(table).items.set_index("item")["score"].dropna().to_dict()
        for table in (read_ratings(File("ratings.csv", csv[0])).table, ratings_frame(survey))
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_a_viewer_sees_neither_the_link_nor_the_participants(signed_in, project, draft, api):
    configure(draft, entry="sona", finished_url="https://example.org/credit")
    services.open_survey(draft)
    Visitor(draft, "?id=7654321").begin().rate()
    assert "7654321" in signed_in.get(draft.url("raters")).text
    project.memberships.update(role="viewer")
    pages = [draft.url(name) for name in ("detail", "raters", "items", "print")]
    pages += [f"{draft.url('preview')}?stage={stage}" for stage in ("consent", "rating", "finished")]
    seen = "".join(signed_in.get(page).text for page in pages)
    seen += "".join(api.get(f"/api{draft.get_absolute_url()}{part}").text for part in ("", "qualtrics/", "limesurvey/"))
    assert not [private for private in (draft.secret, "7654321", "example.org/credit") if private in seen]


def test_a_survey_with_ratings_cannot_be_deleted_until_they_are_erased(signed_in, survey):
    rater = Visitor(survey).begin().rate(1).rater
    assert "only be deleted with its project" in signed_in.post(survey.url("delete"), follow=True).text
    signed_in.post(survey.url("erase", rater.pk))
    signed_in.post(survey.url("delete"))
    assert not Survey.objects.exists()


def test_the_lists_queries_do_not_grow_with_the_surveys(signed_in, survey):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert "0 raters finished" in signed_in.get(survey.project.url("survey:list")).text
        return len(made)

    assert queries()
    few = queries()
    services.open_survey(services.copy_survey(survey))
    assert queries() == few


def test_no_pages_queries_grow_with_the_raters(signed_in, survey):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert {signed_in.get(survey.url(name)).status_code for name in ("detail", "raters", "items", "print")} == {
                200
            }
        return len(made)

    assert queries()
    Visitor(survey).begin().rate(3)
    few = queries()
    for _ in range(3):
        Visitor(survey).begin().rate(3)
    assert queries() == few
