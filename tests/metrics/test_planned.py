from dataclasses import replace

import numpy as np
import pytest

from collolab.core.base.errors import InputError
from collolab.core.judgements.options import Design
from collolab.core.metrics.tuning import tune
from collolab.core.study.planning import make_plan
from collolab.core.study.report import build_report
from collolab.core.study.results import evaluate
from collolab.core.study.study import Options, Study
from tests.metrics.studies import generated


@pytest.fixture(scope="module")
def studies():
    """One with everything rated, and the planned one of the same nodes. Some lists are too short to differ."""
    table, gold = generated(20, 25)
    table = table.drop(table.query("pattern == 'verb-noun' and node < 'node13'").groupby("node").tail(18).index)
    gold = gold.assign(mean=3 + 2 * gold["score"])
    plan = make_plan(table, Design(goal="measures", budget=5000)).plan
    return Study(table, gold, options=Options(metric="gold_score")), Study(table, gold.merge(plan.items), plan=plan)


def differences(study):
    return evaluate(study).summary["difference"].to_numpy()


def test_a_planned_study_has_the_differences_of_the_whole_one_and_no_levels(studies):
    whole, planned = studies
    assert len(planned.gold) < 0.6 * len(whole.gold)
    assert differences(planned) == pytest.approx(2 * differences(whole))
    results = evaluate(planned)
    assert set(results.metrics["metric"]) == {"advantage", "judged"}
    assert results.summary["may_be_best"].tolist() == evaluate(whole).summary["may_be_best"].tolist()
    assert not results.summary["may_be_best"].all()


def test_scores_that_a_model_has_shrunk_change_nothing(studies):
    planned = studies[1]
    shrunk = replace(planned, gold=planned.gold.assign(score=0.3 * planned.gold["score"] + 0.1))
    assert differences(shrunk) == pytest.approx(differences(planned))


def test_lost_ratings_bias_nothing(studies):
    """Over all ways to lose two of a list's items, the mean estimate is the whole list's."""
    planned = studies[1]
    gold = planned.gold.query("node == 'node14' and pattern == 'adj-noun'").reset_index(drop=True)
    table = planned.candidates.query("node == 'node14' and pattern == 'adj-noun'")
    results = evaluate(Study(table, gold, plan=planned.plan, nodes=["node14"]))
    whole = results.outcomes[0]

    def without(*lost):
        pairs = whole.reference.pairs.drop(index=list(lost)).reset_index(drop=True)
        return type(whole)(whole.comparison, replace(whole.reference, pairs=pairs), whole.plan).values["advantage"]

    estimates = [without(a, b) for a in range(len(gold)) for b in range(a)]
    assert np.std(estimates, axis=0).max() > 0.01
    assert np.mean(estimates, axis=0) == pytest.approx(whole.values["advantage"])


def test_a_measure_that_the_plan_was_not_made_for_is_not_judged(studies):
    planned = studies[1]
    table = planned.candidates.assign(mine=np.random.default_rng(0).random(len(planned.candidates)))
    results = evaluate(replace(planned, candidates=table, options=Options(["mi", "t", "mine"])))
    assert "only if no ratings of the unrated items could save it" in str(results.conclusions[results.outcomes[0]])
    assert results.summary["may_be_best"]["gold"].to_dict() == {"mi": False, "t": True, "mine": True}
    fewer = evaluate(replace(planned, options=Options(["freq", "rsum"])))
    assert fewer.conclusions[fewer.outcomes[0]].leaders == ["rsum"]


def test_what_needs_whole_top_lists_is_refused_or_left_out(studies):
    planned = studies[1]
    with pytest.raises(InputError, match="needs whole top lists"):
        tune(evaluate(planned).outcomes[0])
    with pytest.raises(InputError, match="for the top 10"):
        evaluate(replace(planned, options=Options(k=5)))
    report = build_report(evaluate(planned))
    assert "grid" not in report.tables and "Precision" not in report.tables["gold-summary"]


def test_what_a_plan_left_out_counts_neither_way_and_is_told(studies):
    planned = studies[1]
    kept = planned.gold.sample(frac=0.85, random_state=0)
    results = evaluate(replace(planned, gold=kept, plan=replace(planned.plan, items=kept[list(planned.plan.items)])))
    lists = planned.gold[["node", "pattern", "collocate"]].merge(kept, how="left")
    lists["mean"] = lists["mean"].fillna(lists.groupby(["node", "pattern"])["mean"].transform("mean"))
    filled = replace(planned, gold=lists.assign(score=(lists["mean"] - 3) / 2))
    assert results.summary["difference"].to_numpy() == pytest.approx(differences(filled))
    assert "unfit" in {note.kind for note in results.notes(results.outcomes[0])}
