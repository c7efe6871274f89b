from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.assignment import untouched
from collolab.core.judgements.design.assignment import assign, balanced_lists, share
from collolab.core.judgements.design.costs import plan


def stock(candidates, distractors=8, anchors=4, attention=0, nouns=13):
    roles = ["candidate"] * candidates + ["distractor"] * distractors + ["anchor"] * anchors + ["attention"] * attention
    return untouched(roles, [f"noun{at % nouns}" for at in range(len(roles))])


def arrive(items, raters, size, wanted=10, into="reserved", seed=0):
    rng = np.random.default_rng(seed)
    lists = []
    for _ in range(raters):
        lists.append([item for item, _ in assign(items, size, wanted, False, rng)])
        getattr(items, into)[lists[-1]] += 1
    return lists


def test_the_papers_share_has_sixty_items_with_four_anchors_and_distractors_in_proportion():
    counts = {"candidate": 450, "distractor": 52, "anchor": 4}
    assert share(counts, 60) == {"candidate": 50, "distractor": 6, "anchor": 4, "attention": 0}
    assert plan(counts, 60, 10).raters == 90
    assert plan(counts, 60, 10).minutes_each == 7
    assert plan(counts, 60, 20).margin < plan(counts, 60, 10).margin < plan(counts, 60, 1).margin <= 1


@given(st.integers(1, 200), st.integers(20, 90), st.integers(1, 25), st.integers(1, 6), st.integers(0, 99))
def test_no_candidate_is_ever_two_raters_ahead_of_another(candidates, size, raters, wanted, seed):
    items = stock(candidates)
    lists = arrive(items, raters, size, wanted, seed=seed)
    assert np.ptp(items.reserved[:candidates]) <= 1
    assert all(len(set(one)) == len(one) <= size for one in lists)


@given(st.integers(0, 999), st.integers(2, 13))
def test_half_of_each_control_comes_in_the_first_third(seed, nouns):
    items = stock(450, distractors=52, attention=2, nouns=nouns)
    (order,) = arrive(items, 1, 60, seed=seed)
    everything, early = Counter(items.role[order]), Counter(items.role[order[:20]])
    assert everything == {"candidate": 48, "distractor": 6, "anchor": 4, "attention": 2}
    assert (early["distractor"], early["anchor"], early["attention"]) == (3, 2, 1)


@given(st.integers(0, 999))
def test_a_noun_never_comes_twice_in_a_row(seed):
    items = stock(450)
    (order,) = arrive(items, 1, 60, seed=seed)
    assert all(first != second for first, second in pairwise(items.node[order]))


def test_a_phrase_that_two_patterns_found_goes_to_different_raters():
    items = stock(208)
    items.phrase[:208] //= 2
    lists = arrive(items, 8, 60)
    assert all(len(set(items.phrase[one])) == 60 for one in lists)
    assert np.abs(items.reserved[:208] - 2).max() <= 1


def test_raters_overlap_with_many_others_rather_than_in_fixed_lists():
    lists = [set(one) & set(range(156)) for one in arrive(stock(156), 12, 60)]
    assert min(sum(bool(one & other) for other in lists) - 1 for one in lists) >= 9


def test_a_crowd_that_never_answers_leaves_real_ratings_balanced():
    items = stock(156)
    arrive(items, 100, 60, wanted=2)
    arrive(items, 6, 60, wanted=2, into="answered")
    assert set(items.answered[:156]) == {2}


def test_adaptive_assignment_gives_three_ratings_first_and_then_prefers_the_doubtful():
    items, rng = stock(200), np.random.default_rng(0)
    items.answered[:200], items.answered[:60] = 3, 2
    first = assign(items, 60, 10, True, rng)
    assert {reason for _, reason in first} == {"uniform"}
    assert all(item < 60 or item >= 200 for item, _ in first)

    items.answered[:200], items.lean[:200], items.lean[:70] = 3, 6, 0
    later = [(item, reason) for item, reason in assign(items, 60, 10, True, rng) if item < 200]
    assert Counter(reason for _, reason in later) == {"uniform": 13, "adaptive": 39}
    assert all(item < 70 for item, reason in later if reason == "adaptive")


def experiment(sets, conditions, in_sets=True):
    """Each of so many phrases in every condition, with a label that only numbers them and one that halves them."""
    size = sets * conditions
    labels = [{"condition": f"c{at % conditions}", "id": str(at), "half": str(2 * at // size)} for at in range(size)]
    names = np.array([f"set{at // conditions}" if in_sets else "" for at in range(size)])
    phrases = np.arange(size) // conditions if in_sets else np.arange(size)
    return replace(stock(size, 0, 0), labels=labels, item_set=names, phrase=phrases)


@pytest.mark.parametrize(
    ("sets", "conditions", "in_sets"), [(54, 2, True), (54, 3, True), (90, 2, True), (70, 2, False)]
)
def test_conditions_are_balanced_within_each_rater_and_each_list(sets, conditions, in_sets):
    items = experiment(sets, conditions, in_sets)
    lists = balanced_lists(items, 54, 10, np.random.default_rng(0))
    for one in arrive(items, 12, 54) + lists:
        assert set(Counter(item % conditions for item in one).values()) == {54 // conditions}
        assert len(set(items.phrase[one])) == 54
    assert np.ptp(items.reserved) <= 1


def test_an_odd_place_goes_to_each_condition_in_turn():
    items = experiment(40, 3)
    assert all(np.ptp(np.bincount(np.array(one) % 3)) == 1 for one in arrive(items, 9, 20))
    assert [items.reserved[condition::3].sum() for condition in range(3)] == [60] * 3


def test_the_overlap_is_kept_when_careless_raters_are_replaced():
    items, rng = replace(stock(1300), keeps_overlap=True), np.random.default_rng(0)
    for rater in range(28):
        given = [item for item, _ in assign(items, 60, 1, False, rng)]
        items.answered[given] += rater not in (3, 11, 20)
        if rater > 1:
            assert 0.08 < np.sum(items.answered[:1300] > 1) / np.sum(items.answered[:1300] > 0) < 0.11
    arrive(items, 3, 60, wanted=1, into="answered")
    assert items.answered[:1300].min() == 1 and np.sum(items.answered[:1300] > 1) >= 130


def test_an_item_that_no_balanced_list_can_hold_still_gets_its_turn():
    labels = [{"condition": name} for name in "ababc"]
    items = replace(stock(5, 0, 0), labels=labels, item_set=np.array(["", "", "s", "s", "s"]))
    arrive(items, 20, 15)
    assert items.reserved.min() >= 3
