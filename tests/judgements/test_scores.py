import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.screening import Override
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.gold.table import read_gold
from tests.judgements.examples import controls, file, matrix, simulated, worked_example

designs = st.dictionaries(st.tuples(st.integers(1, 6), st.sampled_from("ABCDEF")), st.integers(1, 5), min_size=1).map(
    lambda answers: pd.DataFrame(
        [(*key, rating) for key, rating in answers.items()], columns=["rater", "item", "rating"]
    )
)


def close(expected):
    return pytest.approx(expected, abs=5e-5, nan_ok=True)


def screened(*parts, **options):
    ratings = pd.concat([matrix("4 2", "5 1"), *parts], ignore_index=True)
    return build_gold(ratings, **options).raters.set_index("rater")


def test_the_worked_example():
    gold = build_gold(worked_example(), method="weighted")
    assert gold.raters["leniency"].tolist() == close([0.0623, -0.1821, 0.4130, -0.2932, np.nan])
    assert gold.raters["weight"].tolist() == close([0.8159, 0.8186, 0.8775, 0.4437, np.nan])
    assert gold.raters["excluded"].tolist() == [False] * 4 + [True]
    assert gold.items["score"].tolist() == close([0.6887, 0.6258, -0.4377, -0.8779, 0.2261, 0.0819])
    assert gold.items["low"].tolist() == close([0.2686, 0.2655, -0.9131, -1, -0.2998, -0.4063])
    assert gold.items["high"].tolist() == close([1, 0.9860, 0.0377, -0.4542, 0.7520, 0.5702])
    assert gold.items["verdict"].tolist() == ["collocation"] * 2 + ["undecided", "not"] + ["undecided"] * 2
    assert gold.items.loc[0, ["ratings", "mean", "sd"]].tolist() == close([4, 4.25, np.std([5, 4, 5, 3], ddof=1)])
    assert list(gold.items) == ["item", "ratings", "mean", "sd", "score", "low", "high", "verdict", "rated_by"]
    assert gold.items.loc[3, "rated_by"] == "1:1 2:1 3:2"


@pytest.mark.parametrize(
    ("anchors", "distractors", "excluded"),
    [
        ([4, 4], [2, 3], False),
        ([4, 4, 4, 3], [2, 3, 3, 2], False),
        ([5, 3], [1, 5, 2, 3], True),
        ([3, 3], [3, 3, 3, 2], True),
        ([3, 3], [], True),
        ([3, 4], [], False),
        ([], [3, 3], True),
        ([], [2, 3], False),
        ([1], [], False),
    ],
)
def test_screening_by_the_controls(anchors, distractors, excluded):
    rater = screened(controls(1, anchors, distractors)).loc["1"]
    assert (rater["excluded"], bool(rater["reason"])) == (excluded, excluded)


def test_a_control_that_most_get_wrong_is_flagged_and_excludes_nobody():
    ratings = pd.concat([matrix(*["4 2"] * 5), *(controls(rater, [4], [5, 2]) for rater in range(1, 6))])
    gold = build_gold(ratings)
    assert gold.controls.set_index("item")["faulty"].to_dict() == {
        "anchor 0": False,
        "distractor 0": True,
        "distractor 1": False,
    }
    assert gold.retained.all()


def test_two_missed_attention_checks_exclude_and_one_does_not():
    checks = pd.DataFrame({"rater": list("1122"), "item": ["Choose 2", "Choose 4"] * 2, "rating": [2, 5, 5, 5]})
    raters = screened(checks.assign(role="attention", expected=[2, 4] * 2))
    assert raters[["missed_checks", "excluded"]].to_numpy().tolist() == [[1, False], [2, True]]


def test_an_override_wins_over_screening_and_keeps_its_reason():
    overrides = {"1": Override(False, "Misread one page"), "2": Override(True, "Not a native speaker")}
    raters = screened(controls(1, [3, 3]), overrides=overrides)
    assert raters["excluded"].tolist() == [False, True]
    assert raters["reason"].tolist() == ["Misread one page", "Not a native speaker"]
    with pytest.raises(InputError, match="no rater '9'"):
        screened(overrides={"9": Override(True, "")})


def test_runs_follow_the_order_in_which_items_were_shown():
    ratings = matrix("5 1 5 1 5").assign(position=[1, 4, 2, 5, 3], seconds=[1, 2, 3, 4, 50])
    assert build_gold(ratings).raters.loc[0, ["longest_run", "seconds"]].tolist() == [3, 3]


@pytest.mark.parametrize("method", METHODS)
def test_without_overlap_the_interval_is_the_whole_scale(method):
    gold = build_gold(matrix("5 . .", ". 1 .", ". . 4"), method=method)
    assert gold.items[["low", "high", "verdict"]].to_numpy().tolist() == [[-1, 1, "undecided"]] * 3
    assert gold.alpha is None


@pytest.mark.parametrize("method", METHODS)
def test_no_rating_means_no_score(method):
    gold = build_gold(pd.concat([matrix("5 1"), controls(1, [1], [5])]), method=method)
    assert gold.items["ratings"].tolist() == [0, 0]
    assert gold.items[["mean", "score", "low", "high"]].isna().all(axis=None)


def test_the_alternatives():
    ratings = matrix("5 3 1", "5 4 3", "2 2 2", "5 4 3", "4 3 2", "5 3 1")
    items = {method: build_gold(ratings, method=method).items for method in METHODS}
    assert items["mean"]["score"].tolist() == close([2 / 3, 1 / 12, -0.5])
    assert items["median"]["score"].tolist() == [1, 0, -0.5]
    assert items["median"].loc[0, ["low", "high"]].tolist() == [-0.5, 1]
    # Five raters put the items at +1.22, 0 and −1.22 of their own deviations, and the constant one at 0.
    step = 5 / 6 * np.sqrt(1.5) * np.sqrt(22 / 18)
    assert items["z"]["score"].tolist() == close([(57 / 18 + z - 3) / 2 for z in (step, 0, -step)])


@given(designs, st.sampled_from(list(METHODS)))
def test_scores_lie_in_their_intervals_and_ignore_row_order(ratings, method):
    items = build_gold(ratings, method=method).items.set_index("item").drop(columns="rated_by")
    assert (items["low"].between(-1, items["score"]) & items["high"].between(items["score"], 1)).all()
    backwards = build_gold(ratings[::-1], method=method).items.set_index("item")
    pd.testing.assert_frame_equal(backwards.loc[items.index, items.columns], items, atol=1e-6)


@given(designs)
def test_mirroring_and_shifting_the_scale_mirrors_the_scores(ratings):
    mirrored = build_gold(ratings.assign(rating=3 - ratings["rating"]), (-2, 2)).items
    assert mirrored["low"].tolist() == close((-build_gold(ratings).items["high"]).tolist())


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        (matrix("5 6"), "Row 2: 1 gave 'B' 6, which is off the scale 1 to 5"),
        (matrix("5.5"), "5.5, which is off the scale"),
        (matrix("5 4").assign(item=["Чёрная борода", "черная  борода"]), "Row 2: 1 answered .* twice, first in row 1"),
        (matrix("5").assign(role="filler"), "the role is 'filler'"),
        (matrix("5").drop(columns="rater"), "lack the column rater"),
        (matrix("5 4").assign(simulated=[True, False]), "cannot share a gold standard"),
    ],
)
def test_faulty_ratings_are_named(ratings, message):
    with pytest.raises(InputError, match=message):
        build_gold(ratings)


def test_simulated_raters_share_the_items_evenly_and_constant_and_reversed_ones_are_caught():
    ratings = simulated(raters=30, candidates=40, per_rater=12)
    assert set(ratings[ratings["role"] == "candidate"].groupby("item").size()) == {9}
    gold = build_gold(ratings)
    kinds = ratings.groupby("rater")["kind"].first()
    excluded = gold.raters.set_index("rater")["excluded"].groupby(kinds).sum()
    assert kinds.ne("attentive").sum() == 6
    assert excluded[["attentive", "constant", "reversed"]].tolist() == [0, 2, 2]
    assert gold.items["simulated"].all()


def test_a_written_gold_standard_reads_back():
    items = build_gold(simulated()).items
    pd.testing.assert_frame_equal(read_gold(File("gold.csv", to_csv(items))), items, check_dtype=False)


def test_a_gold_file_needs_a_score_and_a_pair_or_a_phrase():
    assert read_gold(file("Node;Collocate;Score", "beard;thick;0,5")).loc[0, ["item", "score"]].tolist() == [
        "thick beard",
        0.5,
    ]
    assert read_gold(file("item,score", "thick beard,1", "Total,1"))["node"].tolist() == [""]
    assert read_gold(file("item;ratings;score", "thick beard;1.200;0,5"))["ratings"].tolist() == [1200]
    assert read_gold(file("node,collocate,score", "beard,thick,4"))["score"].tolist() == [4]
    with pytest.raises(InputError, match="line 2: score is infinite"):
        read_gold(file("item,score", "thick beard,inf"))
    with pytest.raises(InputError, match="line 2: mean is infinite"):
        read_gold(file("item,score,mean", "thick beard,0.5,-inf"))
    with pytest.raises(InputError, match=r"line 3: .* listed twice"):
        read_gold(file("node,collocate,score", "beard,thick,1", "Beard,thick,0"))


@pytest.mark.parametrize("method", METHODS)
def test_the_yes_or_no_of_a_few_judges_stands_unless_they_differ(method):
    items = build_gold(matrix("1 0 1 1 .", "1 0 0 . 0"), (0, 1), method=method).items
    assert items["verdict"].tolist() == ["collocation", "not", "undecided", "collocation", "not"]
    crowd = build_gold(matrix("1 1", *[". 1"] * 9), (0, 1), method=method).items
    assert crowd["verdict"].tolist() == ["undecided", "collocation"]


def test_unknown_words_are_counted_among_the_retained_raters():
    ratings = pd.concat([matrix("5 nan nan", "4 2 nan", "nan nan 1"), controls(3, [1], [5])])
    assert build_gold(ratings).items[["ratings", "unknown"]].to_numpy().tolist() == [[2, 0], [1, 1], [0, 2]]
