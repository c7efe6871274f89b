"""From the question of the goal to the answer and its follow-up."""

import io
import zipfile
from unittest.mock import patch

import numpy as np
import pytest
from django.urls import reverse

from collocations.services import extract, save_counts
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.design.plans import read_plan
from collolab.core.judgements.options import Design
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.files import run_study
from evaluation.analysis import Analysis
from evaluation.dictionaries import add_dictionary
from evaluation.gold.services import make_gold, override_rater
from evaluation.reports import start_saving
from survey.planning import build_survey, plan_of
from survey.ratings import items_frame
from survey.services import copy_survey, record_simulated, survey_plan
from tests.corpora import add_corpus
from tests.metrics.studies import generated

PAIR = ["node", "pattern", "collocate"]
FORM = {"goal": "measures", "budget": 10, "unit": "raters", "more_nodes": "on", "measures": ["freq", "mi", "t", "rsum"]}
FORM |= {"depth": 3, "distractors_per_noun": 2, "items_per_rater": 60, "ratings_per_item": 10, "attention_checks": 0}


@pytest.fixture
def counted(project, tmp_path):
    """Three nouns' candidates, from a corpus of forty that grow rarer."""
    project.language = "en"
    project.save()
    random, letters = np.random.default_rng(0), "abcdefghij"
    nouns = [f"n{a}{b}" for a in letters[:4] for b in letters]
    adjectives = [f"a{a}{b}" for a in letters[:3] for b in letters]
    lines = []
    for at, noun in enumerate(nouns):
        for adjective in random.choice(adjectives, 160 - 2 * at, p=random.dirichlet(np.linspace(3, 0.2, 30))):
            lines += [f"1\t{adjective}\t{adjective}\tADJ" + "\t_" * 6, f"2\t{noun}\t{noun}\tNOUN" + "\t_" * 6, ""]
    (tmp_path / "c.conllu").write_text("\n".join(lines) + "\n")
    corpus = add_corpus(project, tmp_path / "c.conllu", "Corpus", ReadOptions("en"))
    return extract(corpus, Query(["adj-noun"], ["nca", "ncb", "ncc"], min_freq=1))


def rate(survey, truth):
    items = items_frame(survey).query("role != 'practice'").merge(truth, how="left", on=PAIR)
    level = (3 + 2 * items["score"]).fillna(items["role"].map({"anchor": 5, "distractor": 1}))
    ratings = simulate_ratings(items[["item", "role"]].assign(level=level), survey_plan(survey).raters, 54, careless=0)
    record_simulated(survey, ratings)
    return survey


def test_the_form_offers_nodes_from_the_corpus_and_says_what_the_study_can_detect(signed_in, project, counted):
    address = reverse("survey:list", args=[project.pk])
    first = signed_in.get(address).text
    assert "With 3 nodes no measure can be ruled out" in first
    assert first.index("logDice") < first.index("more measures") < first.index("Fisher")

    estimate = signed_in.post(address, FORM | {"budget": 1, "estimate": ""}).context["allocation"]
    assert set(estimate.added[:2]) == {"nbj", "ncd"} and estimate.ratings <= 60
    assert not signed_in.post(address, FORM | {"more_nodes": "", "estimate": ""}).context["allocation"].added
    assert "takes a budget" in signed_in.post(address, FORM | {"budget": ""}).text
    assert project.extractions.count() == 1

    review = signed_in.post(address, FORM, follow=True).text
    survey = project.surveys.get()
    assert "As planned:" in review and survey_plan(survey).raters == 10
    nodes = set(items_frame(survey).query("role == 'candidate'")["node"])
    assert survey.extraction != counted and len(nodes) > 30 and nodes <= set(survey.extraction.asked)


def test_the_methods_name_the_tagger_and_the_nodes_that_the_plan_added(signed_in, project, counted, monkeypatch):
    signed_in.post(reverse("survey:list", args=[project.pk]), FORM | {"budget": 3})
    survey = project.surveys.get()
    items = items_frame(survey).query("role == 'candidate'")
    make_gold(project, [rate(survey, items[PAIR].assign(score=np.linspace(-1, 1, len(items))))])
    monkeypatch.setitem(counted.corpus.index().summary, "tagger", "tags and lemmas from HanTa")
    signed_in.post(reverse("evaluation:reports", args=[project.pk]))
    report = project.evaluations.get().report
    assert f"The plan added {items['node'].nunique() - 3} of the nodes" in report
    assert "For plain text we used tags and lemmas from HanTa." in report


def test_drafting_a_survey_changes_no_answer(signed_in, api, project, counted, add_gold):
    pairs = counted.table[PAIR]
    add_dictionary(project, File("words.csv", pairs.iloc[::3].to_csv(index=False).encode()))
    add_gold(pairs.assign(score=np.linspace(-1, 1, len(pairs))))
    before = api.get(f"/api/projects/{project.pk}/results/").json()
    signed_in.post(reverse("survey:list", args=[project.pk]), FORM)
    assert project.extractions.count() == 2
    assert api.get(f"/api/projects/{project.pk}/results/").json() == before


def test_the_api_takes_a_goal_and_a_budget_in_raters(api, project, counted):
    address, asked = f"/api/projects/{project.pk}/surveys/", {"extraction": counted.pk, "goal": "measures", "depth": 3}
    found = api.post(address + "estimate/", asked | {"raters": 4}, format="json").json()
    assert (found["raters"], found["ratings"]) == (4, 240) and found["added"] and 0 < found["detectable"] < 2
    assert {"nodes": len(found["nodes"]), "raters": 4, "detectable": pytest.approx(found["detectable"])} in found[
        "outlook"
    ]
    assert api.post(address, asked, format="json").status_code == 400
    assert api.post(address, asked | {"budget": 240}, format="json").json()["ratings_per_item"] == 1


def test_an_open_answer_is_followed_up_on_new_nodes_and_the_leaders_alone(signed_in, api, project, tmp_path):
    table, truth = generated(70, 16, patterns=["adj-noun"])
    extraction = save_counts(project, table, "Counts")
    first = rate(build_survey(extraction, Design(goal="measures", budget=420)), truth)
    save_counts(project, table.head(20), "Newer counts")
    make_gold(project, [first])

    page = signed_in.get(reverse("evaluation:dashboard", args=[project.pk])).text
    assert "gold-differences" in page and "The answer is open" in page and "not been rated" not in page
    (answer,) = api.get(f"/api/projects/{project.pk}/results/").json()
    assert answer["metric"] == "advantage" and len(answer["leaders"]) > 1 and answer["ruled_out"] and answer["spread"]

    signed_in.post(reverse("evaluation:follow_up", args=[project.pk]))
    second = project.surveys.first()
    assert second.design.measures == answer["leaders"]
    old, new = (set(items_frame(one).query("role == 'candidate'")["node"]) for one in (first, second))
    assert len(new) > 10 and not new & old
    asked, controls = items_frame(first).query("role == 'candidate'"), items_frame(second).query("role != 'candidate'")
    assert not set(asked["phrase"]) & set(controls["phrase"])
    assert first.design.ratings == 420

    make_gold(project, [first, rate(second, truth)])
    results = Analysis(project).results
    settled = results.conclusions[results.outcomes[0]]
    assert results.study.plan.look == 2
    assert set(results.comparison.nodes) == old | new and settled.spread < answer["spread"]

    signed_in.post(reverse("evaluation:reports", args=[project.pk]))
    saved = project.evaluations.get()
    assert "Carterette" in saved.report and "rated pool" not in saved.report
    assert "drawn at random with chances in proportion" in saved.report
    zipfile.ZipFile(io.BytesIO(saved.folder)).extractall(tmp_path)
    run_study(tmp_path / "study/study.toml", tmp_path / "again")
    assert (tmp_path / "again/metrics.csv").read_text() == (tmp_path / "study/expected/metrics.csv").read_text()

    alone = Analysis(project, {"gold": make_gold(project, [second]).pk}).results
    (answer,) = alone.conclusions.values()
    assert answer.level == pytest.approx(0.005) and "lacks the ratings of an earlier look" in answer.detail
    assert read_plan(File("plan.csv", to_csv(alone.study.plan.table()))).look == 2


def test_ratings_of_a_planned_survey_that_come_back_as_a_file_are_scored_as_planned(api, project, add_gold):
    table, truth = generated(12, 16, patterns=["adj-noun"])
    survey = build_survey(save_counts(project, table, "Counts"), Design(goal="measures", budget=300))
    add_gold(items_frame(survey)[PAIR].merge(truth))
    assert Analysis(project).results.outcomes[0].is_planned
    refused = api.get(f"/api/projects/{project.pk}/results/?k=3")
    assert refused.status_code == 400 and "top 10" in refused.json()["error"]["message"]
    everything = add_gold(truth)
    assert not Analysis(project, {"gold": everything.pk}).results.outcomes[0].is_planned


def test_ratings_answer_no_survey_that_was_drafted_after_they_came(project, add_gold):
    table, truth = generated(12, 16, patterns=["adj-noun"])
    extraction, design = save_counts(project, table, "Counts"), Design(goal="measures", budget=300)
    first = build_survey(extraction, design)
    add_gold(items_frame(first)[PAIR].merge(truth))
    first.delete()
    build_survey(extraction, design)
    assert Analysis(project).surveys == []


def test_a_nodes_page_has_its_recall_and_mrr_by_pattern(signed_in, api, study):
    page = signed_in.get(reverse("evaluation:noun", args=[study.pk]), {"node": "node1"})
    (sheet,) = page.context["sections"][0][0].sheets
    shown = sheet.frame.set_index(["Judged by", "Pattern", "Metric"])
    query = {"node": "node1", "reference": "gold", "pattern": "verb-noun", "measure": "mi"}
    rows = api.get(f"/api/projects/{study.pk}/results/metrics/", query).json()["results"]
    for metric, heading in [("recall", "Recall"), ("mrr", "MRR")]:
        (value,) = [row["value"] for row in rows if row["metric"] == metric]
        assert shown.loc[("Simulated raters", "verb-noun", heading), "MI"] == pytest.approx(value)
    assert "averaged over the node" in signed_in.get(reverse("evaluation:dashboard", args=[study.pk])).text


def test_a_studys_dashboard_is_made_once_for_each_state_of_the_study(signed_in, study, monkeypatch):
    address = reverse("evaluation:dashboard", args=[study.pk])

    def headlines(**options):
        return [card.text for card in signed_in.get(address, options).context["sections"][0][0].panels]

    fresh = headlines()
    assert headlines() == fresh != headlines(k=3)
    monkeypatch.setattr("evaluation.analysis.evaluate", None)
    assert headlines() == fresh
    monkeypatch.undo()
    study.dictionaries.get().delete()
    assert len(headlines()) == 1


def test_a_studys_tabs_share_its_results_until_an_input_changes(signed_in, study, monkeypatch):
    def headings():
        lists = signed_in.get(reverse("evaluation:noun", args=[study.pk])).context["lists"]
        return [found["hits"] for found in lists]

    fresh = headings()
    assert headings() == fresh
    with patch("evaluation.analysis.evaluate", side_effect=AssertionError("ranked again")):
        assert headings() == fresh
    study.dictionaries.get().delete()
    assert "listed" in str(fresh) and "listed" not in str(headings())


def test_the_form_and_the_api_plan_predictors_and_give_the_cost(signed_in, api, project, counted):
    address, asked = reverse("survey:list", args=[project.pk]), {"goal": "predictors", "hourly_rate": 12}
    page = signed_in.post(address, FORM | asked | {"estimate": ""}).text
    assert "will be known to about" in page and "14.00" in page
    signed_in.post(address, FORM | asked)
    survey = project.surveys.get()
    assert (survey.design.goal, survey.ratings_per_item, survey_plan(survey).money) == ("predictors", 1, 14)
    asked |= {"extraction": counted.pk, "raters": 10}
    assert api.post(f"/api/projects/{project.pk}/surveys/estimate/", asked, format="json").json()["money"] == 14


def test_a_study_of_predictors_is_judged_by_correlation_and_says_what_it_limits(signed_in, project):
    table, truth = generated(30, 25, patterns=["adj-noun"])
    survey = build_survey(save_counts(project, table, "Counts"), Design(goal="predictors", budget=420))
    make_gold(project, [rate(survey, truth)])
    assert Analysis(project).results.options.metric == "spearman"
    address = reverse("evaluation:dashboard", args=[project.pk])
    answer = signed_in.get(address).text
    assert "sampled across the range" not in answer and "tie at the end of a top list" not in answer
    assert "sampled across the range" in signed_in.get(address, {"metric": "precision"}).text
    assert plan_of([survey, copy_survey(survey)]).look == 1


def test_a_study_of_predictors_leads_with_its_own_question(signed_in, project):
    table, truth = generated(12, 25, patterns=["adj-noun"])
    design = Design(["freq", "mi"], goal="predictors", budget=240)
    make_gold(project, [rate(build_survey(save_counts(project, table, "Counts"), design), truth)])
    answer = signed_in.get(reverse("evaluation:dashboard", args=[project.pk])).text
    assert "Your survey asked what predicts the ratings" in answer
    assert ": rank correlation</h3>" in answer and ": MRR</h3>" not in answer
    assert "Save as a report" in signed_in.get(reverse("evaluation:model", args=[project.pk])).text
    signed_in.post(reverse("evaluation:reports", args=[project.pk]))
    report = project.evaluations.get().report
    assert report.index("has the lowest AIC") < report.index("Which measure is best?") < report.index("We modelled")
    assert "its frequencies and its scores by MI, and planned" in report


def test_a_report_lists_the_departures_from_a_preregistration(signed_in, api, project):
    table, truth = generated(30, 16, patterns=["adj-noun"])
    survey = build_survey(save_counts(project, table, "Counts"), Design(goal="measures", budget=420))
    address = reverse("survey:preregistration", args=[project.pk, survey.pk])
    assert signed_in.get(address).status_code == 404
    text = signed_in.post(address, follow=True).text
    assert "Which measure is best?" in text and "stops when 7 raters" in text and survey.items.first().phrase in text

    def methods(**options):
        start_saving(Analysis(project, options))
        return signed_in.get(project.evaluations.latest("pk").get_absolute_url()).text

    gold = make_gold(project, [rate(survey, truth)])
    assert "The study did not depart from it." in methods()
    override_rater(gold, "simulated-1", True, "My own student")
    survey.items.filter(pk=survey.items.first().pk).update(phrase="reworded")
    told = methods(measures=["mi", "t"])
    for departure in [
        "raters decided by hand: 1",
        "finished and count: 6, where the plan had 7",
        "measures: MI and t-",
    ]:
        assert departure in told
    assert "items: 1 added or reworded, and 1 dropped" in told

    endpoint = f"/api/projects/{project.pk}/surveys/{survey.pk}/preregistration/"
    assert api.post(endpoint).status_code == 400 and api.get(endpoint).text == text
