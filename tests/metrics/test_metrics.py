import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.metrics.conclusion import Conclusion, coverage_notes
from collolab.core.metrics.evidence import Evidence
from collolab.core.metrics.significance import holm, t_interval
from collolab.core.metrics.verdict import paired_tests
from tests.metrics.studies import compare, counts, evaluate, generated, pairs, value

EYE = ("eye", "blue naked evil big left")


def test_hits_at_the_first_three_ranks():
    table = evaluate(counts(EYE), dictionary=pairs(("eye", "blue naked evil")))
    assert value(table, "mrr") == 1
    assert value(table, "mrr_all") == pytest.approx(0.6111, abs=1e-4)
    assert value(table, "precision") == 3 / 5


@pytest.mark.parametrize("pattern", ["adj-noun", ""])
def test_recall_counts_entries_that_are_no_candidates(pattern):
    table = evaluate(counts(EYE, pattern=pattern), dictionary=pairs(("eye", "blue black glass lazy")), k=1)
    assert (value(table, "precision"), value(table, "recall")) == (1, 0.25)


def test_a_node_without_candidates_scores_zero_and_other_words_are_ignored():
    dictionary = pairs(("eye", "blue"), ("ear", "deaf"), ("table", "round"))
    table = evaluate(counts(EYE), dictionary=dictionary, nodes=["eye", "ear"])
    assert value(table, "mrr") == 0.5
    assert set(table["node"]) == {"(all)", "eye", "ear"}
    assert set(table["nodes"].dropna()) == {2}


def test_a_node_that_is_not_covered_is_listed_and_not_averaged():
    results = compare(counts(EYE, ("ear", "deaf")), dictionary=pairs(("eye", "blue")))
    assert [str(note) for note in coverage_notes(results.by_reference["dictionary"])] == [
        "Left out, since there is no entry: ear."
    ]
    assert value(evaluate(counts(EYE, ("ear", "deaf")), dictionary=pairs(("eye", "blue"))), "mrr") == 1


def test_a_rated_node_without_a_hit_scores_zero_and_has_no_recall():
    gold = pairs(("eye", "blue"), ("ear", "deaf"), score=[0.5, -0.5])
    table = evaluate(counts(EYE, ("ear", "deaf")), gold=gold)
    assert (value(table, "mrr"), value(table, "recall")) == (0.5, 1)
    assert table.query("node == 'ear' and metric == 'recall'").empty


def test_a_hit_needs_its_plain_mean_above_the_midpoint_and_if_strict_the_verdict():
    verdicts = ["collocation", "undecided", "undecided"]
    gold = pairs(("eye", "blue naked evil"), score=[0.8, 0.3, 0.05], mean=[4.6, 3.5, 3.0], verdict=verdicts)
    assert value(evaluate(counts(EYE), gold=gold, k=3), "precision") == 2 / 3
    assert value(evaluate(counts(EYE), gold=gold, k=3, strict=True), "precision") == 1 / 3


def test_a_yes_or_no_scale_is_not_held_to_the_midpoint_of_three():
    gold = pairs(("eye", "blue naked"), score=[1, -0.5], mean=[1, 0.25])
    assert value(evaluate(counts(EYE), gold=gold, k=2), "precision") == 0.5


def test_gold_that_has_only_phrases_is_matched():
    gold = pd.DataFrame({"item": ["Blue eyes", "the naked eye"], "score": [1, -1]})
    table = evaluate(counts(EYE), gold=gold, k=2)
    assert (value(table, "precision"), value(table, "judged"), value(table, "gold_score")) == (0.5, 1, 0)


def test_the_order_of_rows_does_not_matter():
    table, gold = generated(4, rated=0.6)
    shuffled = evaluate(table.sample(frac=1, random_state=1), gold=gold.sample(frac=1, random_state=2))
    pd.testing.assert_frame_equal(evaluate(table, gold=gold), shuffled)


@given(st.integers(0, 10**6), st.integers(1, 15), st.integers(1, 25))
def test_metrics_agree_with_trec_eval(seed, k, size):
    table, gold = generated(3, size, seed, ["adj-noun"], rated=0.8)
    # trec_eval breaks ties by name, so these counts have none.
    table, gold = (
        table.assign(f=table.index + 3, f_collocate=table["f_collocate"] + 100).iloc[1:],
        gold.assign(verdict=""),
    )
    qrels = {node: dict(zip(g.collocate, (g.score > 0) * 1, strict=True)) for node, g in gold.groupby("node")}
    top = table.assign(place=Ranking(table).positions("rrsum")).query("place <= @k")
    run = {node: dict(zip(g.collocate, -1.0 * g.place, strict=True)) for node, g in top.groupby("node")}
    names = {"precision": "set_P", "recall": "set_recall", "mrr": "recip_rank", "ap": "map", "ndcg": f"ndcg_cut_{k}"}
    ours = evaluate(table, gold=gold, measures=["rrsum"], k=k)
    for node, theirs in pytrec_eval.RelevanceEvaluator(qrels, set(names.values())).evaluate(run).items():
        for metric, name in names.items():
            if metric != "recall" or any(qrels[node].values()):
                assert value(ours, metric, "rrsum", node) == pytest.approx(theirs[name])


@settings(max_examples=12)
@given(st.lists(st.sampled_from([1, -1, None]), min_size=2, max_size=5).filter(lambda marks: {1, None} <= set(marks)))
def test_the_range_is_that_of_every_way_to_rate_the_rest(marks):
    words = EYE[1].split()[: len(marks)]

    def rows(scores):
        table = evaluate(counts(("eye", " ".join(words))), gold=pairs(("eye", " ".join(words)), score=scores))
        return table.query("node == '(all)' and measure == 'freq' and metric != 'judged'").set_index("metric")

    ways = product(*([mark] if mark else [1, -1] for mark in marks))
    possible = pd.concat([rows(way)["value"] for way in ways], axis="columns")
    found = rows(np.array(marks, float))
    assert found["least"].tolist() == pytest.approx(possible.min(axis="columns").tolist())
    assert found["most"].tolist() == pytest.approx(possible.max(axis="columns").tolist())


def test_rated_only_closes_the_gaps_in_a_list():
    gold = pairs(("eye", "naked left"), score=[-1, 1])
    table = evaluate(counts(EYE), gold=gold, dictionary=pairs(("eye", "blue left")), rated_only=True)
    assert value(table, "mrr", reference="gold") == 0.5
    assert value(table, "recall", reference="dictionary") == 1


def test_intervals_and_tests_agree_with_scipy():
    values = np.random.default_rng(0).normal([0, 0.8], 1, (11, 2))
    mean, half, _ = t_interval(values)
    assert (mean[0] - half[0], mean[0] + half[0]) == pytest.approx(
        stats.ttest_1samp(values[:, 0], 0).confidence_interval()
    )
    theirs = stats.permutation_test(values.T, lambda a, b: np.mean(a - b), permutation_type="samples")
    assert paired_tests(Evidence.of(values), ["a", "b"])["p"][0] == pytest.approx(theirs.pvalue)
    assert holm(np.array([0.01, 0.04, 0.03])) == pytest.approx([0.03, 0.06, 0.06])


def test_many_nodes_are_tested_by_seeded_draws():
    values = np.random.default_rng(0).normal([0, 0.2], 1, (200, 2))
    p = paired_tests(Evidence.of(values), ["a", "b"])["p"][0]
    assert p == pytest.approx(stats.ttest_rel(*values.T).pvalue, abs=0.01)
    assert p == paired_tests(Evidence.of(values), ["a", "b"])["p"][0]


def _answer(measures, **options):
    table, gold = generated(**options)
    truth = table.merge(gold, how="left")["score"]
    table = table.assign(oracle=truth, twin=table["f"], worst=-truth)
    return Conclusion(compare(table, gold, measures=measures).by_reference["gold"])


def test_the_answer_claims_no_more_than_the_tests_allow():
    assert _answer(["freq", "oracle"]).headline == "oracle is the best measure."
    assert _answer(["freq", "twin"]).headline == "Frequency or twin may be the best."
    assert _answer(["freq", "twin", "worst"]).leaders == ["freq", "twin"]
    assert _answer(["freq", "oracle"], nodes=4).ruled_out == []
    assert "no test" in _answer(["freq", "oracle"], nodes=1).detail
    assert "The two leaders are at most 0.000 apart." in _answer(["freq", "twin"]).detail
    assert _answer(["freq", "oracle"], nodes=2).detail.endswith("none can be ruled out, since that takes 6.")


def test_no_winner_is_named_while_the_unrated_items_could_turn_the_gap():
    found = _answer(["freq", "oracle"], rated=0.5)
    assert (found.headline, found.ruled_out) == ("No measure can be named the best yet.", [])
    assert found.underrated == ["freq"]


def test_a_reference_is_needed():
    with pytest.raises(InputError, match="gold standard, a dictionary"):
        evaluate(counts(EYE))


@pytest.fixture(scope="module")
def krenn(real_data):
    table = pd.read_csv(real_data / "judgements/krenn_pp_verb.ds", sep="\t", comment="#", encoding="latin-1")
    names = {"l2": "node", "l1": "collocate", "f2": "f_node", "f1": "f_collocate", "N": "n"}
    table = table.rename(columns=names)
    gold = table[["node", "collocate"]].assign(score=table["b.TP"] * 2 - 1)
    return table[[*names.values(), "f"]].assign(pattern="", phrase=""), gold


@pytest.mark.parametrize(
    ("k", "published"),
    [(100, [42.0, 38.0, 19.0]), (200, [37.5, 35.0, 16.5]), (500, [30.4, 30.2, 18.0]), (1000, [27.1, 28.1, 21.6])],
)
def test_everts_precision_table_reproduces(krenn, k, published):
    measures = ["log_likelihood", "t", "mi"]
    table = evaluate(krenn[0], gold=krenn[1], measures=measures, k=k, pooled=True)
    assert [100 * value(table, "precision", name) for name in measures] == pytest.approx(published)


def test_average_precision_of_krenns_pooled_list(krenn):
    known = {"log_likelihood": 0.289, "t": 0.286, "mi": 0.210, "rsum": 0.259, "rrsum": 0.247}
    table = evaluate(krenn[0], gold=krenn[1], measures=list(known), k=0, pooled=True)
    assert {name: value(table, "ap", name) for name in known} == pytest.approx(known, abs=5e-4)


def test_the_command_says_whether_a_column_beats_a_measure(command, tmp_path):
    table, gold = generated()
    table.assign(Mine=gold["score"]).to_csv(tmp_path / "candidates.csv", index=False)
    gold.assign(simulated=True).to_csv(tmp_path / "gold.csv", index=False)
    done = command("evaluate", "candidates.csv", "--gold", "gold.csv", "--measures", "Mine,log_dice")
    printed = pd.read_csv(io.StringIO(done.stdout))
    assert list(printed)[:6] == ["reference", "pattern", "node", "measure", "metric", "value"]
    assert printed["simulated"].all()
    assert "Simulated raters: mine is the best measure." in done.stderr
    assert (
        "no measure or column 'x'"
        in command("evaluate", "candidates.csv", "--gold", "gold.csv", "--measures", "x", status=2).stderr
    )
