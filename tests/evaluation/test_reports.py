import io
import re
import tomllib
import zipfile
from importlib import import_module

import pandas as pd
import pytest
from django.test import Client, RequestFactory

from collocations.models import Membership, Role
from collocations.services import save_counts
from collolab.core.base.files import File
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.files import OpenedStudy, run_study
from collolab.jobs import running
from collolab.site.sharing.port import RatersHandler
from evaluation import reports
from evaluation.analysis import Analysis
from evaluation.dictionaries import add_dictionary
from evaluation.gold.services import make_gold, override_rater
from evaluation.models import Computed, GoldStandard, SavedEvaluation, SharedLink
from survey import services as surveys
from survey.models import Survey
from survey.runs import withdraw
from tests.evaluation.migrating import apps_before_the_renaming
from tests.evaluation.test_pages import url
from tests.metrics.studies import generated

PAIR = ["node", "pattern", "collocate"]


@pytest.fixture
def survey(project):
    """Eight raters whom the app takes for people. Each rated a part of the items."""
    table, truth = generated(3, 12, rated=1)
    save_counts(project, table, "Counts")
    items = truth.assign(
        phrase=truth["collocate"] + " " + truth["node"], role="candidate", level=3 + 2 * truth["score"]
    )
    controls = [("anchor", 5), ("anchor", 5), ("distractor", 1), ("distractor", 1)]
    controls = [(role, level, f"control {at}", f"c{at}", "x", "adj-noun") for at, (role, level) in enumerate(controls)]
    controls = pd.DataFrame(controls, columns=["role", "level", "phrase", "node", "collocate", "pattern"])
    items = pd.concat([items, controls], ignore_index=True)[["role", "level", "phrase", *PAIR]]
    made = surveys.survey_from_items(project, items, lang="en")
    surveys.record_simulated(made, simulate_ratings(items.rename(columns={"phrase": "item"}), 8, 14, careless=0))
    Survey.objects.filter(pk=made.pk).update(simulated=False)
    return Survey.objects.get(pk=made.pk)


@pytest.fixture
def saved(project, survey, few_draws):
    gold = override_rater(make_gold(project, [survey]), "simulated-8", True, "My own student")
    return save(project, gold)


def save(project, gold):
    assert reports.start_saving(Analysis(project, {"gold": gold.pk}), "Report").is_done
    return SavedEvaluation.objects.first()


def test_a_report_is_saved_though_no_entry_of_the_dictionary_is_a_candidate(project, survey, few_draws):
    add_dictionary(project, File("words.csv", b"node,collocate\nsky,blue\n"))
    assert "None of them is a candidate" in save(project, make_gold(project, [survey])).report


def test_a_report_can_be_decided_by_rank_correlation(project, survey, few_draws):
    make_gold(project, [survey])
    assert not reports.start_saving(Analysis(project, {"metric": "spearman"})).error
    assert "Rank correlation, mean of the measures" in project.evaluations.get().report


def files_of(response):
    with zipfile.ZipFile(io.BytesIO(response.content)) as folder:
        return {name.removeprefix("study/"): folder.read(name) for name in folder.namelist()}


def folder(client, saved, name="study.zip"):
    return files_of(client.get(saved.get_absolute_url(), {"download": name}))


def test_a_withdrawal_redoes_a_report_as_if_the_rater_had_never_come(signed_in, project, survey, saved):
    link = SharedLink.objects.create(evaluation=saved).get_absolute_url()
    before = folder(signed_in, saved)
    assert "by 7 raters" in Client().get(link).text
    withdraw(survey.raters.first())
    # All that is stored has been made since, from the gold standard with one withdrawal.
    assert not Computed.objects.exclude(key__regex=r"^gold [0-9]+ 1 ").exists()

    after, anew = folder(signed_in, saved), folder(signed_in, save(project, make_gold(project, [survey])))
    assert after["gold.csv"].count(b"\n") < before["gold.csv"].count(b"\n")  # some items had only this rater
    assert {name for name in anew if after[name] != anew[name]} <= {"study.toml", "gold-matches.csv"}
    tastes = [tomllib.loads(files["study.toml"].decode())["facts"]["tastes"] for files in (before, after, anew)]
    assert tastes[0] != tastes[1] == tastes[2]
    public = Client().get(link).text
    assert ("by 6 raters" in public, "Redone" in public, "Out of date" in public) == (True, True, False)
    assert "was redone for that reason" in Client().get(link, {"download": "report.html"}).text


def test_a_report_is_redone_without_its_candidates(signed_in, project, survey, saved):
    project.extractions.all().delete()
    withdraw(survey.raters.first())
    assert tomllib.loads(folder(signed_in, saved)["study.toml"].decode())["facts"]["raters"] == 6


def test_until_it_is_redone_a_report_serves_no_figure(signed_in, api, project, survey, saved, monkeypatch):
    link = SharedLink.objects.create(evaluation=saved).get_absolute_url()
    monkeypatch.setattr(running, "_enqueue", lambda job: None)
    for rater in survey.raters.all()[:2]:
        withdraw(rater)
    assert project.jobs.filter(state="waiting").count() == 1
    for name in ("study.zip", "study-with-ratings.zip", "report.html", "metrics.csv"):
        assert signed_in.get(saved.get_absolute_url(), {"download": name}).status_code == 503
    assert "being computed again" in Client().get(link).text
    root = f"/api/projects/{project.pk}/evaluations/{saved.pk}/"
    assert {api.get(f"{root}{part}/").status_code for part in ("folder", "report", "metrics")} == {202}
    assert (api.get(root).json()["state"], api.get(root).json()["answers"]) == ("redoing", [])


def test_a_report_survives_the_withdrawal_of_every_rater(signed_in, survey, saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(running, "_enqueue", lambda job: None)
        for rater in survey.raters.all():
            withdraw(rater)
    SavedEvaluation.objects.update(job=None)  # as after an upgrade
    assert "were excluded, withdrew or gave no rating" in signed_in.get(saved.get_absolute_url()).text


def test_a_rater_who_withdraws_while_a_report_is_saved_is_not_in_it(project, survey, few_draws, monkeypatch):
    def export_then_withdraw(*given, export=reports.export_study):
        withdraw(survey.raters.first())
        return export(*given)

    monkeypatch.setattr(reports, "export_study", export_then_withdraw)
    assert "by 7 raters" in save(project, make_gold(project, [survey])).report


def test_a_report_that_lost_its_gold_standard_is_emptied_by_a_withdrawal(signed_in, survey, saved):
    SavedEvaluation.objects.update(gold=None)
    assert "gold standard has been deleted" in signed_in.get(saved.get_absolute_url()).text
    withdraw(survey.raters.first())
    assert signed_in.get(saved.get_absolute_url(), {"download": "study.zip"}).status_code == 410
    assert bytes(SavedEvaluation.objects.get().folder) == b""


def test_a_gold_standard_goes_only_with_the_reports_that_were_named(signed_in, api, project, saved):
    address = url(project, "gold_delete", saved.gold_id)
    assert "Delete the gold standard and 1 report" in signed_in.get(address).text
    assert api.delete(f"/api/projects/{project.pk}/gold-standards/{saved.gold_id}/").status_code == 400
    assert "Nothing was deleted" in signed_in.post(address).text
    signed_in.post(address, {"report": saved.pk})
    assert (SavedEvaluation.objects.count(), GoldStandard.objects.count()) == (0, 1)


def test_the_methods_tell_what_a_journal_asks(signed_in, saved):
    text = signed_in.get(saved.get_absolute_url()).text
    agreement = saved.gold.computed.agreement
    for part in [
        "“Do these words regularly go together?”, with the answers 1 (",
        "(2 anchors) did not exceed",
        "We excluded 1 rater by hand.",
        f"was {agreement.alpha:.3f} on the {agreement.items} items with two ratings or more",
        f"(95% interval {agreement.low:.3f} to {agreement.high:.3f}",
        "Krippendorff, K. (2004)",
    ]:
        assert part in text
    assert "My own student" not in text


def test_with_the_ratings_a_reviewer_gets_the_same_gold_standard(signed_in, api, project, survey, saved, tmp_path):
    withdraw(survey.raters.first())
    files = folder(signed_in, saved, "study-with-ratings.zip")
    assert not [name for name, data in files.items() if b"simulated-" in data or b"My own student" in data]
    assert pd.read_csv(io.BytesIO(files["ratings.csv"]))["rater"].nunique() == 7
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    run_study(tmp_path / "study.toml", tmp_path / "out")
    for name in ("gold", "metrics"):
        made, expected = (pd.read_csv(tmp_path / place / f"{name}.csv") for place in ("out", "expected"))
        made = made.drop(columns="rated_by", errors="ignore")
        pd.testing.assert_frame_equal(made, expected[made.columns])
    facts = OpenedStudy(tmp_path / "study.toml").study.facts
    assert facts.alpha_low == GoldStandard.objects.first().computed.agreement.low

    address = f"/api/projects/{project.pk}/evaluations/{saved.pk}/folder/"
    assert files_of(api.get(address, {"ratings": True})) == files
    Membership.objects.update(role=Role.EDITOR)
    assert api.get(address, {"ratings": True}).status_code == 403
    assert "ratings.csv" not in files_of(api.get(address))


def test_an_upgrade_redoes_only_the_reports_that_count_a_withdrawn_rater(project, survey, saved, monkeypatch):
    with monkeypatch.context() as as_in_the_first_release:
        as_in_the_first_release.setattr("evaluation.gold.erasing.redo_reports", lambda gold: None)
        withdraw(survey.raters.first())
    later = save(project, saved.gold)
    import_module("evaluation.migrations.0003_mend_stored_results").forget_withdrawn(apps_before_the_renaming(), None)
    assert dict(SavedEvaluation.objects.values_list("pk", "state")) == {saved.pk: "redoing", later.pk: "ready"}


def test_on_the_raters_port_a_report_links_to_nothing_that_is_refused_there(saved):
    handler = RatersHandler()
    for path, status in [(SharedLink.objects.create(evaluation=saved).get_absolute_url(), 200), ("/projects/", 404)]:
        page = handler.get_response(handler.request_class(RequestFactory().get(path).environ))
        assert page.status_code == status
        assert not re.findall(r'(?:href|src|action)="(/(?!static/|r/)[^"]*)', page.text)
