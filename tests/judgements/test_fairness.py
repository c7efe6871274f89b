"""Screening and weights are fair to every kind of rater. benchmarks/gold_raters.py runs these at full size."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.gold_raters import camp_study, screening_errors
from collolab.core.judgements.gold.reliability import by_background
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.standard import build_gold, camp_sizes
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.gold_methods import gold_facts
from collolab.core.study.study import Facts
from tests.judgements.examples import matrix, simulated


@pytest.mark.parametrize("per_item", [1.1, 10])
def test_screening_errs_in_under_a_twentieth_with_plausible_distractors(per_item):
    assert screening_errors(per_item, plausible=0.1, studies=60).max() < 0.05


@pytest.mark.parametrize(("sizes", "likeness"), [((20, 20), -0.5), ((20, 20), 0), ((30, 10), 0), ((35, 5), -0.5)])
def test_each_camp_counts_by_its_size(sizes, likeness):
    found = pd.DataFrame(camp_study(sizes, likeness, 10, seed) for seed in range(4)).mean()
    assert found["found"] == 1 and found["lesser weight"] > 0.8
    assert found["error"] < found["plain mean's"] and found["covered"] > 0.93


def test_raters_who_differ_by_chance_form_no_camps():
    assert not any(camp_study((20, 20), 1, each, seed)["found"] for each in (3, 10, 40) for seed in range(5))


@pytest.mark.parametrize("method", ["model", "weighted"])
def test_a_minority_is_shown_and_keeps_its_weight(method):
    gold = build_gold(matrix(*["5 1 5 1 4 2 5 1"] * 12, *["1 5 1 5 4 2 5 1"] * 4), method=method)
    assert camp_sizes(gold.raters) == [12, 4]
    assert gold.raters["weight"].tolist() == pytest.approx([1] * 16, abs=0.01)
    assert gold.items["score"].tolist() == pytest.approx(((gold.items["mean"] - 3) / 2).tolist())
    groups, items = by_background(gold, "camps")
    assert groups["answer"].tolist() == ["Camp 1", "Camp 2"]
    assert sorted(items.loc[items["apart"], "item"]) == list("ABCD")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("raters", [4, 30])
def test_ratings_of_other_items_by_other_people_move_no_score(method, raters):
    first = simulated(raters=raters)
    poor = pd.DataFrame({"item": [f"other {at}" for at in range(400)], "level": np.linspace(1, 3, 400)})
    later = simulate_ratings(poor, 10, 44, seed=1).assign(rater=lambda ratings: "later " + ratings["rater"])
    alone, together = (build_gold(ratings, method=method).items for ratings in (first, pd.concat([first, later])))
    pd.testing.assert_frame_equal(together.head(len(alone)), alone, atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("raters", "candidates"), [(30, 40), (12, 240)])
def test_a_follow_up_moves_only_the_items_that_it_rates_again(method, raters, candidates):
    first = simulated(raters, candidates)
    again = first[first["role"].ne("candidate") | first["item"].isin(["word0 beard", "word1 voice"])]
    poor = pd.DataFrame({"item": [f"other {at}" for at in range(400)], "role": "candidate", "level": 2})
    later = simulate_ratings(poor, 10, 30, seed=1)
    later = pd.concat([later, again.drop_duplicates(["item"]).assign(rater="simulated-01")])
    sources = [part.assign(rater=f"survey {at}: " + part["rater"]) for at, part in enumerate([first, later])]
    alone, together = (build_gold(ratings, method=method).items for ratings in (first, pd.concat(sources)))
    together = together.head(len(alone))
    untouched = together["ratings"] == alone["ratings"]
    assert (~untouched).sum() == 2 and (together["score"] != alone["score"]).any()
    pd.testing.assert_frame_equal(together[untouched], alone[untouched], atol=1e-9)


def test_camps_show_where_each_came_from_a_survey_of_its_own():
    ratings = matrix(*["5 1 5 1 4 2 5 1 3 ."] * 12, *["1 5 1 5 4 2 5 1 . 3"] * 4)
    survey = np.where(ratings["rater"].astype(int) > 12, "survey 2: ", "survey 1: ")
    assert camp_sizes(build_gold(ratings.assign(rater=survey + ratings["rater"])).raters) == [12, 4]


def test_the_methods_say_that_raters_who_all_passed_the_attention_checks_were_screened():
    checks = pd.DataFrame({"rater": ["1", "2"], "item": "Choose 2", "rating": 2, "role": "attention", "expected": 2})
    told = gold_facts(build_gold(pd.concat([matrix("5 1", "4 2"), checks])), Facts()).screening
    assert told.startswith("Raters were excluded if they missed two attention checks. No rater failed.")
