"""The two promises, and what the answer says of itself."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import collolab
from benchmarks.verdicts import CASES, PAIR, errors
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.judgements.design.forecast import LEVEL, level_at
from collolab.core.metrics.definitions import METRICS
from collolab.core.metrics.disagreement import groups
from collolab.core.metrics.evidence import Evidence
from collolab.core.metrics.significance import flipped_sums
from collolab.core.metrics.verdict import standings
from collolab.core.study.report import methods
from collolab.core.study.top_lists import missed, top_lists
from tests.metrics.studies import compare, counts, evaluate, generated, pairs, value

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def answer(results):
    return results.conclusions[results.outcomes[0]]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_a_verdict_is_seldom_false(name):
    """The benchmark's quick form. So few studies can show only a gross fault."""
    ruled_out, false_winner = errors(replace(CASES[name], nodes=13), 12)
    assert ruled_out.mean() <= 1 / 6 and false_winner <= 1 / 6


def test_ruling_out_is_a_sign_flip_test_of_the_largest_t_and_of_the_pair():
    values = np.random.default_rng(5).normal([-1, 0.5, 1.1, 1.3], 1, (9, 4))
    signs = np.array(list(product([1, -1], repeat=9)))[:, :, None]
    found = standings(Evidence.of(values)).may_be_best
    for m, may_be_best in enumerate(found):
        t = stats.ttest_1samp(signs * (np.delete(values, m, axis=1) - values[:, [m]]), 0, axis=1).statistic
        of_largest = (t.max(axis=1)[:, None] >= t[0] - 1e-9).mean(axis=0)
        of_pair = (t >= t[0] - 1e-9).mean(axis=0)
        assert may_be_best != ((of_largest <= 0.04) & (of_pair <= 0.02)).any()
    assert 0 < found.sum() < 4


@pytest.mark.parametrize("truth", [[0, 0], [0, 0, -3, -3], [0, -0.02, -0.3, -0.6]])
def test_both_promises_and_the_bounds_hold_for_normal_gaps(truth):
    random = np.random.default_rng(0)
    found = [
        standings(Evidence.of(random.normal(truth, 1, (9, len(truth)))))
        for _ in range(1500 if len(truth) == 2 else 400)
    ]
    assert np.mean([not one.may_be_best[0] for one in found]) <= 0.05
    assert np.mean([one.may_be_best.sum() == 1 and not (truth[1] and one.may_be_best[0]) for one in found]) <= 0.05
    assert np.mean([(one.low <= truth).all() for one in found]) >= 0.93
    assert all(((one.high < 0) == ~one.may_be_best).all() and (one.low <= one.difference).all() for one in found)


def test_all_looks_together_keep_to_the_level():
    assert sum(map(level_at, range(1, 50))) == pytest.approx(LEVEL)


@pytest.mark.parametrize("rows", [21, 300])
def test_drawn_flips_have_the_spread_of_all_flips(rows):
    values = np.random.default_rng(0).normal(size=(rows, 3)) @ np.triu(np.ones((3, 3)))
    sums = flipped_sums(values, 4000, 0)
    assert sums[0] == pytest.approx(values.sum(axis=0))
    assert sums[1:].T @ sums[1:] / 4000 == pytest.approx(values.T @ values, rel=0.1)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(1, 2), st.sampled_from([1, -1])), min_size=3, max_size=4), st.integers(1, 3))
def test_a_metric_of_tied_candidates_is_its_mean_over_their_orders(rows, k):
    f, scores = map(list, zip(*rows, strict=True))
    words = ("eye", " ".join("abcd"[: len(f)]))
    orders = {f"order{at}": 10 * np.array(f) + order for at, order in enumerate(permutations(range(len(f))))}
    results = compare(counts(words).assign(f=f, **orders), pairs(words, score=scores), measures=["freq", *orders], k=k)
    for name in METRICS:
        tied, *each = results.outcomes[0].values[name][0]
        assert tied == pytest.approx(np.mean(each), nan_ok=True)


def test_spelling_decides_nothing():
    table, gold = generated(20, 25)
    respelled = [
        rows.assign(node=rows["node"].str[::-1], collocate=rows["collocate"].str[::-1]) for rows in (table, gold)
    ]
    for options in ({}, {"metric": "mrr"}, {"pooled": True, "k": 100}):
        pd.testing.assert_frame_equal(compare(table, gold, **options).summary, compare(*respelled, **options).summary)
    plans = [collolab.plan(rows, budget=10_000).query("role == 'candidate'") for rows in (table, respelled[0])]
    assert sorted(plans[0]["collocate"]) == sorted(word[::-1] for word in plans[1]["collocate"])


def test_a_survey_whose_ties_the_alphabet_cut_still_gives_a_verdict():
    table, gold = generated(20, 40)
    asked = np.any([Ranking(table).positions(name) <= 10 for name in DEFAULT_MEASURES], axis=0)
    results = compare(table, gold[asked])
    assert results.summary["judged"].eq(1).all()
    assert {"freq", "mi"} <= set(answer(results).ruled_out)
    assert "sampled-ties" in [note.kind for note in results.notes(results.outcomes[0])]


def planned(table, gold, **options):
    plan = collolab.plan(table, budget=10_000, **options)
    items = gold.merge(plan.query("role == 'candidate'")[PAIR])
    return plan, items.assign(mean=3 + 2 * items["score"], ratings=1)


@pytest.mark.parametrize("recorded", [True, False])
def test_skipping_unknown_words_makes_no_winner_and_each_measure_shows_its_share(recorded):
    table, gold = generated(30, 25)
    is_rare = table["f_collocate"] < 150
    plan, items = planned(table, gold.assign(score=np.where(is_rare, 0.8, 0)), measures=["freq", "mi"])
    assert collolab.evaluate(table, items, plan=plan).summary["may_be_best"].tolist() == [False, True]
    unknown = items["score"].gt(0) & (items.index % 3 > 0)
    items = items.assign(unknown=unknown * 1, ratings=~unknown * 1, score=items["score"].mask(unknown), verdict="")
    summary = collolab.evaluate(table, items if recorded else items[~unknown], plan=plan).summary.loc["gold"]
    assert summary["may_be_best"].all()
    assert summary["judged"]["mi"] < 0.7 < 0.9 < summary["judged"]["freq"]
    if recorded:
        assert (summary["unknown"] + summary["judged"]).tolist() == pytest.approx([1, 1])


def test_the_answer_and_the_methods_name_each_look_and_what_it_ruled_out():
    table, gold = generated(40, 25)
    is_first = table["node"] < "node3"
    first, rated = planned(table[is_first], gold, measures=["freq", "t", "rsum", "minr"])
    out = answer(collolab.evaluate(table, rated, plan=first)._results).ruled_out
    second, more = planned(table[~is_first], gold, measures=["t", "minr"])
    found = collolab.evaluate(table, pd.concat([rated, more]), plan=pd.concat([first, second]))
    assert "freq" in out and not found.summary["may_be_best"]["gold", "freq"]
    assert found.summary["may_be_best"]["gold", "rsum"] == ("rsum" not in out)
    for text in (str(found), " ".join(methods(found._results))):
        assert "This is look 2, tested at the level 0.005" in text and "at 0.04, ruled out" in text


def test_very_few_raters_are_not_taken_for_a_sample():
    table, gold = generated(8, 15)
    for raters, said in ((3, "about these judges"), (6, "other raters having other tastes")):
        ratings = pd.concat([gold.assign(rater=at, item=table["phrase"]) for at in range(raters)])
        ratings["rating"] = (3 + 2 * ratings.pop("score")).round()
        assert said in str(collolab.evaluate(table, collolab.gold(ratings).items))


def test_lists_that_fit_into_the_top_do_not_narrow_the_bounds():
    table, gold = generated(10, 25)
    short, more = (rows.assign(node="short " + rows["node"]) for rows in generated(60, 6))
    alone, padded = compare(table, gold), compare(pd.concat([table, short]), pd.concat([gold, more]))
    assert padded.summary["low"].tolist() == pytest.approx(alone.summary["low"].tolist())
    assert "120 lists fit whole" in answer(padded).scope and "covers 10 nodes" in answer(padded).scope


def test_no_figure_stands_where_there_is_no_test():
    for results in (compare(*generated(1)), compare(*generated(9), pooled=True, metric="mrr")):
        assert results.tests.empty and results.summary[["low", "may_be_best"]].isna().all(axis=None)


def test_a_pooled_list_gets_a_verdict_by_resampling():
    results = compare(*generated(40, 20), pooled=True, k=200)
    assert "freq" in answer(results).ruled_out and results.tests["p"].min() < 0.01


def test_scores_from_0_to_1_are_asked_about_and_then_read_on_their_scale():
    table, gold = counts(("eye", "blue good big")), pairs(("eye", "blue good big"), score=[0.9, 0.4, 0.1])
    with pytest.raises(InputError, match="Give the ends of their scale"):
        collolab.evaluate(table, gold)
    assert collolab.evaluate(table, gold, scale=(0, 1)).summary["precision"].eq(1 / 3).all()


def test_means_on_any_scale_are_correlated_as_scipy_does():
    table, gold = generated(8, 12, patterns=["adj-noun"])
    table, gold = collolab.score(table), gold.assign(score=(40 + 30 * gold["score"]).round())
    results = collolab.evaluate(table, gold, metric="spearman", measures=["mi", "rsum"])
    by_node = [stats.spearmanr(rows["mi"], gold["score"][rows.index])[0] for _, rows in table.groupby("node")]
    assert results.summary["spearman"]["gold", "mi"] == pytest.approx(np.mean(by_node))
    pooled = collolab.evaluate(table, gold, metric="spearman", measures=["mi", "freq"], pooled=True).summary
    assert pooled["spearman"]["gold", "freq"] == pytest.approx(stats.spearmanr(table["f"], gold["score"])[0])
    assert "precision" not in pooled


def test_a_twin_outside_the_top_lists_is_not_missed():
    adjectives, verbs = counts(("hand", "left big")), counts(("hand", "shake wave left"), pattern="verb-noun")
    gold = pd.concat([adjectives, verbs.head(2)])[PAIR].assign(score=1.0)
    table = pd.concat([adjectives, verbs], ignore_index=True)
    assert value(evaluate(table, gold, measures=["freq"], k=2), "recall", pattern="verb-noun") == 1
    results = compare(table, gold, measures=["freq"], k=2)
    assert not missed(results, "hand", top_lists(results, "hand"))
    assert all(group.rows.empty for group in groups(results.opinions(None)))


def test_on_krenns_file_no_label_competes_and_the_answer_says_where_it_flips(real_data):
    rows = pd.read_csv(real_data / "judgements/krenn_pp_verb.ds", sep="\t", comment="#", encoding="latin-1")
    names = {"l2": "node", "l1": "collocate", "f2": "f_node", "f1": "f_collocate", "N": "n"}
    rows = rows.rename(columns=names)[[*names.values(), "f", "b.TP"]]
    results = collolab.evaluate(rows, rows[["node", "collocate"]].assign(score=rows["b.TP"]))
    assert list(results.summary.loc["gold"].index) == list(DEFAULT_MEASURES)
    print(results)
    assert "With the top 3, " in str(results) and "With a minimum frequency of 90, " in str(results)
