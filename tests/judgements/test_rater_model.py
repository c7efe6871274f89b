import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import FactorAnalysis

from benchmarks.gold_crowds import CROWDS, panel_of, with_careless
from collolab.core.judgements.gold.rater_model import fit_raters
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.panel import Panel
from tests.judgements.examples import matrix


def test_with_many_ratings_the_fit_is_that_of_factor_analysis():
    random = np.random.default_rng(0)
    levels, noise = random.normal(size=3000), random.normal(size=(3000, 5)) * [0.5, 0.7, 1, 1, 1.5]
    answers = [3, 2, 4, 3, 3.5] + levels[:, None] * [1, 0.5, 1.2, 0.8, 0.3] + noise
    item, rater = np.indices(answers.shape).reshape(2, -1)
    baseline, loading, variance = fit_raters(Panel(rater, item, answers.ravel(), 5, 3000))
    theirs = FactorAnalysis(1, tol=1e-6).fit(answers)
    assert baseline == pytest.approx(theirs.mean_, abs=0.01)
    assert loading == pytest.approx(abs(theirs.components_[0]), abs=0.02)
    assert variance == pytest.approx(theirs.noise_variance_, abs=0.03)


def test_it_is_the_default_and_gives_raters_who_all_agree_their_own_answers():
    gold = build_gold(matrix(*["1 2 3 5 5"] * 3))
    assert gold.method == "model"
    assert gold.items["score"].tolist() == pytest.approx([-1, -0.5, 0, 1, 1])
    assert gold.raters["weight"].tolist() == pytest.approx([1, 1, 1])


def test_a_lone_raters_answers_are_the_scores_and_the_verdicts():
    items = build_gold(matrix("1 3 4")).items
    assert items[["score", "low", "high"]].to_numpy().tolist() == [[-1, -1, 1], [0, -1, 1], [0.5, -1, 1]]
    assert items["verdict"].tolist() == ["not", "undecided", "collocation"]


@pytest.mark.parametrize("raters", [1, 3])
def test_the_raters_of_a_list_of_good_phrases_are_not_taken_for_lenient(raters):
    good, bad, blank = "5 4 5 " * 4, "1 2 1 " * 4, ". " * 12
    items = build_gold(matrix(*[good + blank] * raters, *[blank + bad] * raters)).items
    assert items["score"].tolist() == pytest.approx(((items["mean"] - 3) / 2).tolist(), abs=0.15)


def test_leniency_and_a_narrow_range_cost_no_weight_and_guessing_does():
    random = np.random.default_rng(0)
    levels = random.normal(size=200)
    habits = {"plain": (50, 15), "other": (50, 15), "lenient": (60, 15), "narrow": (50, 5)}
    answers = {name: at + size * (levels + random.normal(0, 0.5, 200)) for name, (at, size) in habits.items()}
    answers |= {"guessing": random.uniform(0, 100, 200), "backwards": 50 - 15 * levels, "constant": np.full(200, 70)}
    ratings = pd.DataFrame(answers).round().clip(0, 100).reset_index(names="item")
    weights = build_gold(ratings.melt("item", var_name="rater", value_name="rating"), (0, 100)).raters["weight"]
    assert weights[:4].min() > 0.6 * weights.max()
    assert weights[4:].max() < 0.02 * weights.max()


@pytest.mark.parametrize("name", CROWDS)
@pytest.mark.parametrize(("raters", "per_item"), [(10, 1.1), (30, 8)])
def test_intervals_cover_and_scores_beat_the_mean_among_crowds_unlike_the_model(name, raters, per_item):
    (crowd, scale), random = CROWDS[name], np.random.default_rng(0)
    levels = random.normal(size=250)
    truth = scale.signed(crowd(levels, 1000, random).mean(axis=0))
    panels = [panel_of(with_careless(crowd, scale), levels, raters, per_item, random) for _ in range(12)]
    ours = [METHODS["model"].estimate(panel, scale) for panel in panels]
    means = [METHODS["mean"].estimate(panel, scale) for panel in panels]
    assert 0.93 <= np.mean([(found.low <= truth) & (truth <= found.high) for found in ours]) <= 0.985
    assert np.std([found.score - truth for found in ours]) < np.std([found.score - truth for found in means])
