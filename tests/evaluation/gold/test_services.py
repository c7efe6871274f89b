from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from django.db.models import F, RestrictedError

from collocations.models import Extraction, Project
from collolab.core.association.counts import read_counts
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.gold.reliability import TABLES
from collolab.core.judgements.gold.standard import build_gold
from evaluation.gold import services
from evaluation.gold.imports import confirm_import, forget_drafts, match_import, start_import
from evaluation.models import Computed, GoldStandard
from survey.ratings import ratings_frame
from survey.runs import withdraw
from survey.services import survey_from_items
from tests.evaluation.gold.studies import imported, rated_survey
from tests.judgements.examples import file


def stored(gold):
    return GoldStandard.objects.get(pk=gold.pk)


def test_a_snapshot_holds_what_the_core_makes_of_the_ratings(gold, survey):
    pd.testing.assert_frame_equal(gold.items, build_gold(ratings_frame(survey)).items.drop(columns="rated_by"))
    assert (gold.size, gold.scale, gold.simulated, gold.out_of_date) == (216, (1, 5), False, False)


def test_newer_ratings_leave_the_snapshot_alone_and_mark_it(gold, survey):
    before, rater = gold.items, survey.raters.first()
    rater.answers.update(rating=3)
    survey.raters.filter(pk=rater.pk).update(changes=F("changes") + 1)
    assert stored(gold).out_of_date
    pd.testing.assert_frame_equal(stored(gold).items, before)
    fresh = services.refresh_gold(stored(gold))
    assert not fresh.out_of_date
    assert not fresh.items.equals(before)


def test_a_withdrawal_erases_the_rater_from_every_snapshot(project, gold, survey):
    rater = survey.raters.first()
    combined = services.make_gold(project, [survey, rated_survey(project, seed=1)])
    revised = services.override_rater(gold, rater.label, False, "A note on them")
    gold.table("agreement")
    withdraw(rater)
    assert not Computed.objects.exists()
    for made, raters in [(gold, 11), (revised, 11), (combined, 23)]:
        made = stored(made)
        assert (made.out_of_date, made.overrides, made.ratings()["rater"].nunique()) == (True, {}, raters)
    pd.testing.assert_frame_equal(stored(gold).items, build_gold(ratings_frame(survey)).items.drop(columns="rated_by"))


def test_a_rater_who_withdraws_while_a_snapshot_is_computed_is_erased_too(project, survey, monkeypatch):
    def read_then_withdraw(survey):
        ratings = ratings_frame(survey)
        withdraw(survey.raters.first())
        return ratings

    monkeypatch.setattr(services, "ratings_frame", read_then_withdraw)
    gold = services.make_gold(project, [survey])
    assert (len(gold.table("raters")), gold.out_of_date) == (11, True)


def test_every_table_exists_after_the_last_rater_withdrew(project):
    survey = rated_survey(project, raters=1)
    gold = services.make_gold(project, [survey])
    withdraw(survey.raters.get())
    assert [name for name in TABLES if not stored(gold).table(name).empty] == ["agreement"]


def test_a_survey_and_a_file_meet_in_one_item_by_lemma(project, survey):
    extra = imported(project, "rater,WORD0 beard,unheard of", "simulated-01,5,2", "b,4,1")
    assert match_import(extra)["status"].tolist() == ["matched", "other"]
    gold = services.make_gold(project, [survey], [extra], screen=False)
    assert gold.items.set_index("item").loc[["word0 beard", "unheard of"], "ratings"].tolist() == [14, 2]
    assert len(gold.table("raters")) == 14


def test_inflected_phrases_match_and_a_second_wording_is_listed(project):
    extra = imported(project, "rater,Горькие слёзы,горькая слеза", "a,5,4")
    assert match_import(extra)["status"].tolist() == ["", ""]
    pair = {"node": "слеза", "pattern": "adj-noun", "collocate": "горький", "phrase": "горькая слеза"}
    survey_from_items(project, pd.DataFrame([pair]))
    assert match_import(extra)[["node", "status"]].to_numpy().tolist() == [["слеза", "matched"], ["", "taken"]]


def test_phrases_match_an_extraction_made_after_the_import(project):
    extra = imported(project, "rater,густую бороду,мокрая борода", "a,5,1")
    counts = read_counts(file("node,pattern,collocate,f,f_node,f_collocate,n", "борода,adj-noun,густой,9,90,50,9999"))
    extraction = Extraction(project=project, name="Counts")
    extraction.table = counts
    extraction.save()
    assert services.make_gold(project, imports=[extra]).items["collocate"].tolist() == ["густой", ""]


@pytest.mark.parametrize(
    ("name", "scale", "labels", "alpha"),
    [("farahmand-conventionalised", (0, 1), {"x": 1}, 0.652), ("scientific-compounds-ratings", (0, 5), {}, 0.108)],
)
def test_real_ratings_import_with_their_scale_guessed(project, real_data, name, scale, labels, alpha):
    draft = start_import(project, File.open(real_data / f"judgements/{name}.csv"))
    assert draft.layout.scale == scale
    draft.layout = replace(draft.layout, labels=labels)
    confirm_import(draft)
    assert round(services.make_gold(project, imports=[draft]).computed.alpha, 3) == alpha


def test_an_abandoned_draft_is_forgotten(project):
    kept = imported(project, "rater,A,B", "a,5,4")
    start_import(project, file("rater,A,B", "a,5,4"))
    project.rating_imports.update(created=F("created") - timedelta(days=2))
    forget_drafts()
    assert list(project.rating_imports.all()) == [kept]


def test_simulated_ratings_never_mix_with_peoples(project, survey):
    simulated = rated_survey(project, is_simulated=True)
    assert services.make_gold(project, [simulated]).simulated
    reimported = imported(project, "rater,item,rating,simulated", "a,x,5,True")
    for surveys, imports in [([survey, simulated], []), ([survey], [reimported])]:
        with pytest.raises(InputError, match="Simulated ratings cannot share"):
            services.make_gold(project, surveys, imports)


def test_scales_must_agree(project, survey):
    with pytest.raises(InputError, match="0 to 1 and 1 to 5"):
        services.make_gold(project, [survey], [imported(project, "rater,A,B", "a,yes,no")])
    assert not GoldStandard.objects.exists()


def test_a_source_goes_with_its_project_and_in_no_other_way(project, gold):
    extra = imported(project, "rater,A,B", "a,5,4")
    services.make_gold(project, imports=[extra])
    with pytest.raises(RestrictedError):
        extra.delete()
    Project.objects.get(pk=project.pk).delete()
    assert not GoldStandard.objects.exists()


def test_a_phrase_that_one_survey_rates_keeps_its_score_in_a_file_though_a_later_one_has_it_as_an_anchor(
    project, survey
):
    phrase = survey.items.filter(role="candidate").first().phrase
    survey_from_items(project, pd.DataFrame({"phrase": [phrase, "heavy rain"], "role": "anchor"}))
    draft = start_import(project, file("rater,item,rating", f"a,{phrase},1", "a,heavy rain,5", "b,heavy rain,4"))
    assert draft.layout.controls == {"heavy rain": "anchor"}
