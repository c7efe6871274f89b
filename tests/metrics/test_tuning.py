import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.metrics import stability, tuning
from collolab.core.study.tables import result_table
from tests.metrics.studies import compare, evaluate, generated, value

TABLE, GOLD = generated(5, 50, rated=0.8)


def outcome(table=TABLE, gold=GOLD):
    return compare(table, gold).by_reference["gold"]


@pytest.fixture(scope="module")
def grid():
    return tuning.grid(outcome()).set_index(["k_mi", "k_t"])


@settings(max_examples=25)
@given(st.integers(-100, 100), st.integers(1, 100), st.booleans())
def test_a_cell_of_the_grid_is_what_ranking_by_its_weights_gives(grid, k_mi, k_t, negative):
    k_t *= -1 if negative else 1
    table = TABLE.assign(mine=-(k_mi * Ranking(TABLE).ranks("mi") + k_t * Ranking(TABLE).ranks("t")))
    table["mine"] -= (
        Ranking(TABLE).ranks("freq") / 10**3 + Ranking(TABLE).ranks("mi") / 10**6
    )  # how the grid parts equal sums
    plain = evaluate(table, gold=GOLD, measures=["mine"])
    expected = [value(plain, metric, "mine", pattern="(all)") for metric in ("gold_score", "judged")]
    assert grid.loc[(k_mi / 10, k_t / 10)].tolist() == pytest.approx(expected)


def test_the_grid_is_whole_and_agrees_with_the_curve(grid):
    assert (len(grid), grid["value"].isna().sum()) == (201 * 201, 1)
    assert tuning.tune(outcome()).curve["value"][60] == pytest.approx(grid.loc[(1.5, 1.0), "value"])


def test_a_nodes_own_ratings_never_choose_its_weights():
    turned = GOLD.assign(score=GOLD["score"].mask(GOLD["node"].eq("node0"), -GOLD["score"]))
    before, after = (tuning.tune(outcome(gold=gold)).nodes for gold in (GOLD, turned))
    assert before["lambda"][0] == after["lambda"][0]
    assert before["held_out"][0] == pytest.approx(-after["held_out"][0])


def test_tuning_finds_the_measure_that_speakers_follow():
    gold = TABLE[["node", "pattern", "collocate"]].assign(score=np.where(Ranking(TABLE).ranks("mi") <= 10, 1, -1))
    found = tuning.tune(outcome(gold=gold))
    assert found.best > 0.9
    assert found.summary.set_index("weights")["value"]["held_out"] > 0.9


def test_tuning_refuses_what_would_mislead():
    with pytest.raises(InputError, match="cannot be tuned on 'mrr_all'"):
        tuning.tune(outcome(), "mrr_all")
    with pytest.raises(InputError, match="two nodes"):
        tuning.tune(outcome(*generated(1)))


def test_stability_is_seeded_and_deleting_nothing_changes_nothing(monkeypatch, few_draws):
    first, again, other = (result_table(compare(TABLE, GOLD, seed=seed), "draws-candidates") for seed in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)
    assert stability.spread(first)["share"].tolist() == [0.25, 0.5, 0.75]
    monkeypatch.setattr(stability, "SHARES", (0,))
    assert result_table(compare(TABLE, GOLD), "draws-candidates")["lambda"][0] == tuning.tune(outcome()).best


def test_the_command_prints_held_out_scores(command, tmp_path):
    TABLE.to_csv(tmp_path / "c.csv", index=False)
    GOLD.to_csv(tmp_path / "g.csv", index=False)
    done = command("tune", "c.csv", "--gold", "g.csv")
    assert pd.read_csv(io.StringIO(done.stdout))["value"].tolist() == pytest.approx(
        tuning.tune(outcome()).summary["value"].tolist()
    )
    assert "never saw" in done.stderr
