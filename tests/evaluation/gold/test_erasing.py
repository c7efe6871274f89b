from dataclasses import replace
from importlib import import_module
from uuid import uuid4

import pytest
from django.apps import apps

from collolab.core.base.files import File
from evaluation.gold import services
from evaluation.gold.erasing import erase_imported_rater
from evaluation.gold.imports import confirm_import, start_import
from evaluation.models import GoldStandard, RatingsImport
from survey.erasures import Erasure
from survey.ratings import ratings_frame
from survey.runs import withdraw
from survey.services import open_survey, survey_from_phrases
from tests.evaluation.gold.studies import imported
from tests.evaluation.gold.test_pages import url
from tests.evaluation.migrating import apps_before_the_renaming
from tests.judgements.examples import file
from tests.survey.helpers import Visitor
from tests.survey.test_own_phrases import SETS

LINES = ["rater,item,rating", "ann,only hers,5", "ann,x,1", "bob,x,4", "bob,y,2", "cy,x,5", "cy,y,1"]


def raters(row):
    row = type(row).objects.get(pk=row.pk)
    return set((row.rows if isinstance(row, GoldStandard) else row.ratings)["rater"])


def test_an_imported_rater_is_erased_on_the_page_and_by_the_api(signed_in, api, project):
    source = imported(project, *LINES)
    gold = services.override_rater(services.make_gold(project, imports=[source]), "ann", True, "A learner")
    start_import(project, file(*LINES))
    page = signed_in.post(url("ratings_import_erase", project, source), {"rater": "ann"}, follow=True)
    assert "only hers" not in page.text
    assert raters(source) == raters(gold) == {"bob", "cy"}
    gold.refresh_from_db()
    assert (gold.overrides, gold.out_of_date, gold.has_newer_ratings) == ({}, True, False)
    assert gold.items["mean"].tolist() == [4.5, 1.5]
    assert list(RatingsImport.objects.all()) == [source]

    erase = f"/api/projects/{project.pk}/rating-imports/{source.pk}/erase/"
    codes = [api.post(erase, {"rater": rater}, format="json").status_code for rater in ("bob", "bob", "cy")]
    assert codes == [204, 400, 204]
    assert signed_in.get(source.get_absolute_url()).status_code == 200
    assert signed_in.get(gold.get_absolute_url()).status_code == 200


def test_an_imported_rater_erased_while_a_snapshot_is_computed_is_erased_there_too(project):
    source = imported(project, *LINES)
    erase_imported_rater(source, "ann")
    assert "ann" in set(source.ratings["rater"])  # as it was read before
    gold = services.make_gold(project, imports=[source])
    assert raters(gold) == {"bob", "cy"}


def test_a_withdrawal_reaches_a_download_that_was_imported_again_and_spares_a_namesake(project, survey):
    rater = survey.raters.first()
    download = File("download.csv", ratings_frame(survey).to_csv(index=False).encode())
    copy, draft = start_import(project, download), start_import(project, download)
    confirm_import(copy)
    namesake = imported(project, "rater,A,B", f"{rater.label},5,4")
    withdraw(rater)
    assert len(raters(copy)) == 11
    assert raters(namesake) == {rater.label}
    assert not RatingsImport.objects.filter(pk=draft.pk).exists()


def test_a_withdrawal_reaches_a_download_whose_items_share_phrases(project):
    survey = survey_from_phrases(project, SETS, lang="en")
    open_survey(survey, without_controls=True)
    leaving, staying = (Visitor(survey).begin().rate().rater for _ in range(2))
    copy = start_import(project, File("download.csv", ratings_frame(survey).to_csv(index=False).encode()))
    copy.layout = replace(copy.layout, scale=survey.scale, scale_known=True, doubts={})
    confirm_import(copy)
    withdraw(leaving)
    assert raters(copy) == {staying.label}


def form(*people, ids=True):
    """A wide export of twelve phrases. A person is a label and their answers as digits, with a dot for a blank."""
    heading = ["id"] * ids + [f"phrase {letter}" for letter in "abcdefghijkl"]
    rows = [[label] * ids + [digit.strip(".") for digit in digits] for label, digits in people]
    return [",".join(row) for row in (heading, *rows)]


ANN, BOB, CY, DI = ("ann", "512345123451"), ("bob", "433344512211"), ("cy", "554433221155"), ("di", "121212343455")


def answers_in(source):
    return sorted("".join(map(str, theirs.astype(int))) for _, theirs in source.ratings.groupby("rater")["rating"])


@pytest.mark.parametrize(
    ("then", "later"),
    [
        (ANN, ANN),
        (("ann", "51234......."), ANN),  # she went on
        (ANN, ("ann", "51234.......")),  # an earlier export
        (ANN, ("ann", "112345123451")),  # she corrected an answer
    ],
)
def test_another_export_of_the_form_does_not_bring_a_rater_back(project, then, later):
    first = imported(project, *form(then, BOB))
    erase_imported_rater(first, "ann")
    first.delete()
    fuller = imported(project, *form(later, BOB, CY))
    assert raters(fuller) == {"bob", "cy"}
    assert fuller.size == 24
    assert "Erased from this project earlier, and left out: 1 rater." in fuller.notes
    assert "ann" not in str(list(Erasure.objects.values_list()))


@pytest.mark.parametrize("later", [[ANN, BOB, CY, DI], [DI, CY, ANN, BOB], [BOB, CY, DI]])
def test_raters_without_an_id_are_known_by_their_answers_and_not_by_their_row(project, later):
    first = imported(project, *form(ANN, BOB, CY, ids=False))
    erase_imported_rater(first, first.ratings["rater"].iloc[0])
    assert answers_in(imported(project, *form(*later, ids=False))) == sorted([BOB[1], CY[1], DI[1]])


def test_another_panel_with_the_same_labels_and_phrases_is_whole(project):
    erase_imported_rater(imported(project, *form(ANN, BOB)), "ann")
    assert raters(imported(project, *form(("ann", CY[1]), ("bob", DI[1])))) == {"ann", "bob"}


def test_erasing_reaches_an_export_that_was_imported_before(project):
    earlier, later = imported(project, *form(("ann", "51234......."), BOB)), imported(project, *form(ANN, BOB, CY))
    erase_imported_rater(later, "ann")
    assert raters(earlier) == {"bob"}


@pytest.mark.parametrize("answered", [3, None])
def test_an_earlier_download_of_a_survey_does_not_bring_a_rater_back(project, answered):
    survey = survey_from_phrases(project, SETS, lang="en")
    open_survey(survey, without_controls=True)
    leaving, staying = Visitor(survey).begin().rate(answered), Visitor(survey).begin().rate()
    download = File("download.csv", ratings_frame(survey).to_csv(index=False).encode())
    withdraw(leaving.rate().rater)
    copy = start_import(project, download)
    copy.layout = replace(copy.layout, scale=survey.scale, scale_known=True, doubts={})
    confirm_import(copy)
    assert raters(copy) == {staying.rater.label}


def test_an_upgrade_remembers_those_who_withdrew_before_it(project, survey):
    download = File("download.csv", ratings_frame(survey).to_csv(index=False).encode())
    withdraw(rater := survey.raters.first())
    Erasure.objects.all().delete()
    import_module("evaluation.migrations.0006_earlier_withdrawals").remember(apps, None)
    confirm_import(copy := start_import(project, download))
    assert len(raters(copy)) == 11
    assert rater.label not in raters(copy)


@pytest.mark.parametrize(("withdraws", "state"), [(True, "emptied"), (False, "ready")])
def test_an_upgrade_empties_a_report_without_gold_that_may_count_a_withdrawn_rater(project, survey, withdraws, state):
    figures = {"answers": ["MI"], "report": "[]", "metrics": b"", "folder": b"figures"}
    saved = {"request": uuid4(), "inputs": {"gold": {}}, "settings": {}, "seed": 0, "simulated": False}
    project.evaluations.create(**saved, **figures)
    if withdraws:  # as release 0.1.0 did, which left the reports alone
        survey.raters.filter(pk=survey.raters.first().pk).update(stage="withdrawn")
    import_module("evaluation.migrations.0006_earlier_withdrawals").empty_orphans(apps_before_the_renaming(), None)
    report = project.evaluations.get()
    assert (report.state, bool(report.folder)) == (state, not withdraws)


@pytest.mark.parametrize("is_combined", [False, True])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_job_that_made_an_override_keeps_no_reason(signed_in, project, no_wait, is_combined, is_deleted):
    source = imported(project, *LINES)
    sources, label = [source], "ann"
    if is_combined:
        sources.append(imported(project, "rater,item,rating", "dan,x,5", "dan,y,1"))
        label = f"import {source.pk}: ann"
    gold = services.make_gold(project, imports=sources)
    decision = {"decision": "exclude", "reason": "A learner"}
    signed_in.post(url("gold_override", project, gold), decision, query_params={"rater": label})
    if is_deleted:
        gold.delete()
    assert "A learner" in str(list(project.jobs.values()))
    erase_imported_rater(source, "ann")
    assert "A learner" not in str(list(project.jobs.values()))
