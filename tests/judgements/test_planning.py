import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.predictors import margins
from collolab.core.association.candidates import find_candidates
from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.design.forecast import ITEM_SD, NOISE_SD, Forecast
from collolab.core.judgements.design.more_nodes import by_likeness, with_more_nodes
from collolab.core.judgements.design.plans import read_plan
from collolab.core.judgements.options import Design
from collolab.core.study.planning import make_plan
from tests.metrics.studies import generated

PAIR = ["node", "pattern", "collocate"]


@pytest.fixture(scope="module")
def table():
    return generated(60, 25)[0]


def pairs(frame):
    return set(frame[PAIR].itertuples(index=False))


@pytest.mark.parametrize("budget", [90, 333, 1650, 1651, 40_000])
def test_a_plan_of_measures_has_just_the_differing_items_of_whole_nodes_within_its_budget(table, budget):
    planning = make_plan(table, Design(goal="measures", budget=budget))
    items = planning.table.query("role == 'candidate'")
    ranking, shares = Ranking(table), []
    for name in Design.measures:
        alike = [ranking.lists, ranking.ranks(name), ranking.ranks("rsum" if name == "minr" else name), table["f"]]
        shares.append(pd.Series(ranking.positions(name) <= 10).groupby(alike).transform("mean"))
    assert pairs(items) == pairs(table[(np.ptp(shares, axis=0) > 0) & table["node"].isin(items["node"])])
    assert planning.table["ratings"].sum() <= planning.allocation.ratings <= budget
    assert planning.table["ratings"].min() >= 1
    assert 1.1 <= items["ratings"].mean() <= 10


def test_the_budget_is_spent_on_nodes_before_it_is_on_second_ratings(table):
    allocation = allocate(table, Design(goal="measures", budget=1200))
    assert (allocation.ratings, allocation.raters) == (1200, 20)
    assert allocation.items["ratings"].mean() < 1.15
    assert allocation.each == {"candidate": 52, "distractor": 4, "anchor": 4, "attention": 0}


def test_a_plan_of_phrases_is_the_papers_design_for_as_many_nodes_as_it_pays_for(table):
    allocation = allocate(table, Design(budget=1650))
    whole = allocate(table, Design(nodes=allocation.nodes))
    assert pairs(allocation.items) == pairs(whole.items) and set(allocation.items["ratings"]) == {10}
    assert allocation.ratings <= 1650 and "of 60 nodes" in str(allocation.notes[0])


def test_the_seed_and_not_the_order_of_rows_decides(table):
    design = Design(goal="measures", budget=500)
    first, again = (allocate(rows, design, seed=3).items for rows in (table, table.sample(frac=1, random_state=0)))
    pd.testing.assert_frame_equal(first, again)
    assert pairs(first) != pairs(allocate(table, design, seed=4).items)


def test_own_nodes_come_first_and_then_their_neighbours_in_frequency(table):
    table = table.assign(f_node=20_000 + 100 * table["node"].str.removeprefix("node").astype(int))
    allocation = allocate(table, Design(nodes=["node30"], goal="measures", budget=150))
    assert "node30" in allocation.nodes and set(allocation.added[:2]) == {"node29", "node31"}
    assert allocate(table, Design(nodes=["node30"], goal="measures", budget=150, more_nodes=False)).added == []
    assert by_likeness(np.array([900, 500, 9, 8, 7, 6]), np.array([0, 4])).tolist() == [0, 4, 1, 3, 5, 2]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"budget": 8}, "do not pay for one node"),
        ({"budget": None}, "takes a budget"),
        ({"measures": ["mi"]}, "two measures"),
        ({"depth": 25}, "same top 25"),
        ({"goal": "fame"}, "cannot be 'fame'"),
    ],
)
def test_a_plan_that_cannot_work_says_why(table, design, message):
    with pytest.raises(InputError, match=message):
        allocate(table, Design(**{"goal": "measures", "budget": 600} | design))


def test_the_forecast_for_two_measures_is_the_power_of_a_two_sided_t_test(monkeypatch):
    monkeypatch.setattr("collolab.core.judgements.design.forecast.LOST", 0)
    forecast = Forecast(30, 10, 2, np.array([[0, 0.1], [0.1, 0]]), np.zeros(2))
    error = np.sqrt(0.1 * (ITEM_SD**2 + NOISE_SD**2 / 2) / 30)
    for gap in (0.05, 0.15, forecast.detectable):
        power = np.mean(forecast.least_gaps <= gap)
        assert power == pytest.approx(stats.nct.sf(stats.t.isf(0.02, 29), 29, gap / error), abs=0.04)
    assert np.mean(forecast.least_gaps <= forecast.detectable) == pytest.approx(0.8, abs=0.01)


def test_thirteen_nodes_are_told_that_they_cannot_decide(table):
    adjectives = table.query("pattern == 'adj-noun'")
    few = allocate(adjectives, Design(nodes=[f"node{at}" for at in range(13)]))
    assert str(few.forecast).startswith("13 nodes cannot decide") and "more nodes, not more raters" in str(few.forecast)
    outlook = few.outlook().pivot_table("detectable", "nodes", "raters")
    assert outlook[120].dropna().is_monotonic_decreasing and outlook.loc[13].is_monotonic_decreasing
    assert allocate(table, Design(goal="measures", budget=3300)).forecast.can_decide


def test_a_plans_file_says_what_it_was_made_for(table):
    planning = make_plan(table, Design(["mi", "t"], 5, goal="measures", budget=400))
    plan = read_plan(File("plan.csv", to_csv(planning.table)))
    assert (plan.goal, plan.measures, plan.k) == ("measures", ["mi", "t"], 5)
    assert pairs(plan.items) == pairs(planning.allocation.items)
    with pytest.raises(InputError, match=r"plan\.csv.*goal 'fame'"):
        read_plan(File("plan.csv", to_csv(planning.table.assign(goal="fame"))))


def test_a_follow_up_takes_new_nodes_alone_while_there_are_any(table):
    rated = [f"node{at}" for at in range(50)]
    design = Design(nodes=rated, goal="measures", budget=1800, new_first=True)
    assert set(allocate(table, design).nodes) == set(table["node"]) - set(rated)
    assert set(allocate(table[table["node"].isin(rated)], design).nodes) <= set(rated)


def test_a_plan_of_predictors_spans_frequency_and_the_measures_in_each_list():
    table = generated(30, 120, patterns=["adj-noun"])[0]
    table["f"] = np.minimum(3 / np.random.default_rng(0).random(len(table)), 200).astype(int)
    allocation = allocate(table, Design(["mi", "log_dice"], goal="predictors", budget=420))
    items = allocation.items
    assert allocation.ratings <= 420 and set(items.groupby("node").size()) == {10}
    assert np.log(items["f"]).std() > 1.3 * np.log(table["f"]).std()
    places = table.assign(place=Ranking(table).ranks("mi") / 120).merge(items[PAIR]).groupby("node")["place"]
    assert places.min().mean() < 0.15 and places.max().mean() > 0.8
    again = allocate(table.sample(frac=1, random_state=0), allocation.design).items
    assert pairs(again) == pairs(items)


def test_few_nodes_give_more_items_each_and_the_cost_follows_the_hourly_rate(table):
    design = Design(nodes=["node1", "node2"], more_nodes=False, goal="predictors", budget=120, hourly_rate=12)
    planning = make_plan(table, design)
    assert len(planning.allocation.items) == 88 and "too little to find" in str(planning)
    assert "At 7 minutes each, that costs 2.80" in str(planning)
    assert planning.table["cost"].sum() == pytest.approx(2.8)


def test_the_forecast_of_effects_is_near_the_mixed_models_intervals(table):
    found = pd.concat(margins(table, 900, seed) for seed in range(2)).groupby(level=[0, 1]).mean()
    assert len(found) == 6 and (found["forecast"] / found["found"]).between(0.8, 1.25).all()


def test_nodes_are_drawn_by_the_items_on_which_their_top_lists_differ():
    long, short = (generated(20, size, patterns=["adj-noun"])[0] for size in (200, 12))
    table = pd.concat([long, short.assign(node="short-" + short["node"])], ignore_index=True)
    plans = [allocate(table, Design(goal="measures", budget=120), seed=seed) for seed in range(20)]
    drawn = pd.Series([node for plan in plans for node in plan.nodes])
    assert 0 < drawn.str.startswith("short").mean() < 0.3
    assert "in proportion to the items" in str(plans[0].notes[0])


def test_unfit_phrases_in_the_leaders_lists_lower_the_forecast():
    unlikeness = np.array([[0, 0.1], [0.1, 0]])
    clean, behind, ahead = (Forecast(30, 10, 1, unlikeness, np.array([loss, 0])) for loss in (0, 0.05, -0.05))
    assert behind.detectable == pytest.approx(clean.detectable + 0.05)
    assert ahead.detectable == clean.detectable


def test_further_nodes_are_words_in_any_script(make_index):
    index = make_index([[f"भारी/ADJ {noun}/NOUN" for noun in ("बारिश", "किताब", "घर", "b2")]], "hi")
    query = Query(["adj-noun"], ["बारिश"], min_freq=1)
    assert set(with_more_nodes(find_candidates(index, query).table, index, query, 9).typed) == {"किताब", "घर"}
