"""Functions as measures, and scores without counts."""

import numpy as np
import pandas as pd
import pytest

import collolab
from collolab.core.study.files import OpenedStudy, run_study
from collolab.core.study.results import evaluate
from tests.metrics.studies import generated, write_corpus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def my_log_dice(candidates):
    return 14 + np.log2(2 * candidates.f / (candidates.f_node + candidates.f_collocate))


@pytest.fixture
def scored():
    """Candidates with two scores and no counts, the same with counts, and their gold standard."""
    table, gold = generated(6, 15)
    table = table.assign(Cosine=my_log_dice(table), noise=np.random.default_rng(1).random(len(table)))
    return table[["node", "pattern", "collocate", "Cosine", "noise"]], table, gold


def test_a_function_scores_as_the_built_in_measure_with_its_formula():
    table, gold = generated(6, 15)
    summary = collolab.evaluate(table, gold, measures=[my_log_dice, "log_dice", "mi"], k=5).summary.loc["gold"]
    assert summary.loc["my_log_dice", "ap"] == summary.loc["log_dice", "ap"] != summary.loc["mi", "ap"]
    assert "my_log_dice" not in table


def test_every_step_that_takes_measures_takes_a_function(tmp_path):
    table, _ = generated(6, 15)
    write_corpus(tmp_path / "corpus.vert")
    for made in (
        collolab.score(table, [my_log_dice, "log_dice"]),
        collolab.extract(tmp_path / "corpus.vert", measures=[my_log_dice, "log_dice"]),
    ):
        assert len(made) and np.allclose(made["my_log_dice"], made["log_dice"])
    ours, theirs = (collolab.plan(table, 600, measures=[one, "mi"], k=3) for one in (my_log_dice, "log_dice"))
    assert ours["phrase"].tolist() == theirs["phrase"].tolist()


def test_scores_stay_with_their_rows_and_may_be_missing():
    def reordered(candidates):
        candidates["node"] = "changed in its own copy"
        return candidates["f"].sort_values()

    def partly(candidates):
        return [None, *range(1, len(candidates))]

    made = collolab.score(generated(2, 5)[0], [reordered, partly])
    assert made["reordered"].tolist() == made["f"].tolist() and made["node"].nunique() == 2
    assert made["partly"].isna().tolist() == [True] + [False] * (len(made) - 1)


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ([lambda table: 1], "one score for each of the 20 rows"),
        ([lambda table: table.f[1:]], "one score for each"),
        ([lambda table: table.node], "must give numbers"),
        ([lambda table: table.f, lambda table: -table.f], "'<lambda>' is taken"),
    ],
)
def test_a_faulty_function_is_refused(measures, message):
    with pytest.raises(collolab.InputError, match=message):
        collolab.score(generated(2, 5)[0], measures)


def test_scores_without_counts_fare_as_they_do_with_them(scored, tmp_path, command):
    bare, table, gold = scored
    expected = collolab.evaluate(table, gold, measures=["noise"], k=5).summary
    pd.testing.assert_frame_equal(collolab.evaluate(bare, gold, measures=["noise"], k=5).summary, expected)
    by_function = collolab.evaluate(bare[["node", "pattern", "collocate"]], gold, measures=lambda _: bare.noise, k=5)
    assert by_function.summary["ap"].tolist() == expected["ap"].tolist()

    bare.to_csv(tmp_path / "scores.csv", index=False)
    gold.to_csv(tmp_path / "gold.csv", index=False)
    assert (
        "rrf:cosine+noise"
        in command("evaluate", "scores.csv", "--gold", "gold.csv", "--measures", "rrf:cosine+noise,Cosine").stdout
    )
    (tmp_path / "s.toml").write_text(
        'candidates.file = "scores.csv"\ngold.file = "gold.csv"\nevaluation = {measures = ["cosine", "noise"], k = 5}'
    )
    run_study(tmp_path / "s.toml", tmp_path / "out")
    results = evaluate(OpenedStudy(tmp_path / "s.toml").study)
    assert results.summary.loc[("gold", "noise"), "ap"] == expected["ap"].item()
    assert "frequency of at least" not in (tmp_path / "out/report.html").read_text("utf-8")


def test_what_needs_counts_says_so(scored):
    bare, _, gold = scored
    results = collolab.evaluate(bare, gold, measures=["Cosine", "noise"])
    for step in (
        results.tune,
        results.learn,
        results.thresholds,
        lambda: collolab.plan(bare, 500, measures=["Cosine", "noise"]),
        lambda: collolab.evaluate(bare, gold, measures=["Cosine", "mi"]),
        lambda: collolab.evaluate(bare, gold),
    ):
        with pytest.raises(collolab.InputError, match="f, f_node, f_collocate"):
            step()
