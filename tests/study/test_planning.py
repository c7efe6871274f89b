"""The command, the notebook and study files plan and score alike."""

import io

import pandas as pd
import pytest

import collolab
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.judgements.simulation import simulate_ratings
from collolab.core.study.files import OpenedStudy
from collolab.core.study.results import evaluate
from tests.metrics.studies import generated, write_corpus


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_study_is_planned_rated_and_scored_the_same_through_every_door(tmp_path, command):
    table, truth = generated(50, 16, patterns=["adj-noun"])
    table.to_csv(tmp_path / "counts.csv", index=False)
    printed = command("plan", "counts.csv", "--budget", 600, "-k", 5, "--seed", 2)
    plan = collolab.plan(table, budget=600, k=5, seed=2)
    assert printed.stdout.encode() == to_csv(plan) and "can detect" in printed.stderr
    assert list(plan)[:6] == ["node", "pattern", "collocate", "phrase", "role", "ratings"]
    spec = '[candidates]\nfile = "counts.csv"\n[plan]\nraters = 10\n[evaluation]\nk = 5\nseed = 2\n'
    (tmp_path / "study.toml").write_text(spec)
    command("run", "study.toml", "--out", "planned")
    assert (tmp_path / "planned/plan.csv").read_bytes() == to_csv(plan)

    items = plan.query("role == 'candidate'").merge(truth)
    items = items[["node", "pattern", "collocate"]].assign(item=items["phrase"], level=3 + 2 * items["score"])
    gold = collolab.gold(simulate_ratings(items, 10, 54, careless=0).drop(columns="kind"), (1, 5))
    summary = collolab.evaluate(table, gold, plan=plan, seed=2).summary
    assert not summary.loc[("gold", "freq"), "may_be_best"] and summary["may_be_best"].any()
    assert "precision" not in summary

    gold.items.to_csv(tmp_path / "gold.csv", index=False)
    shown = command("evaluate", "counts.csv", "--gold", "gold.csv", "--plan", "planned/plan.csv", "--summary").stdout
    assert pd.read_csv(io.StringIO(shown))["difference"].tolist() == pytest.approx(summary["difference"].tolist())
    (tmp_path / "study.toml").write_text(spec + '[gold]\nfile = "gold.csv"')
    assert evaluate(OpenedStudy(tmp_path / "study.toml").study).summary["low"].tolist() == pytest.approx(
        summary["low"].tolist()
    )


def test_a_study_file_adds_nodes_from_its_corpus_and_finds_them_again(tmp_path):
    write_corpus(tmp_path / "c.conllu").to_csv(tmp_path / "gold.csv", index=False)
    spec = 'lang = "en"\n[corpus]\nfiles = ["c.conllu"]\n[candidates]\npatterns = ["adj-noun"]\nnodes = ["eye"]\n'
    spec += "[evaluation]\nk = 2\n[plan]\n"
    (tmp_path / "s.toml").write_text(spec + "budget = 100")
    opened = OpenedStudy(tmp_path / "s.toml")
    opened.planning.table.to_csv(tmp_path / "plan.csv", index=False)
    nodes = opened.study.plan.nodes
    assert set(nodes) - {"eye"}
    (tmp_path / "s.toml").write_text(spec + 'file = "plan.csv"\n[gold]\nfile = "gold.csv"')
    opened = OpenedStudy(tmp_path / "s.toml")
    assert set(evaluate(opened.study).metrics["node"]) == {*nodes, "(all)"}


def test_the_notebook_warns_when_a_plan_cannot_decide():
    table = generated(6, 16)[0]
    with pytest.warns(UserWarning) as caught:
        collolab.plan(table, raters=5)
    assert any("6 nodes cannot decide" in str(one.message) for one in caught)
    with pytest.raises(InputError, match="not both"):
        collolab.plan(table, budget=300, raters=5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_predictors_are_planned_the_same_through_every_door(tmp_path, command):
    table = generated(50, 16, patterns=["adj-noun"])[0]
    table.to_csv(tmp_path / "counts.csv", index=False)
    printed = command("plan", "counts.csv", "--budget", 600, "--goal", "predictors", "--hourly-rate", 10.5)
    plan = collolab.plan(table, budget=600, goal="predictors", hourly_rate=10.5)
    assert printed.stdout.encode() == to_csv(plan) and "will be known to about ±" in printed.stderr
    spec = '[candidates]\nfile = "counts.csv"\n[plan]\nraters = 10\ngoal = "predictors"\nhourly_rate = 10.5\n'
    (tmp_path / "study.toml").write_text(spec)
    command("run", "study.toml", "--out", "planned")
    assert (tmp_path / "planned/plan.csv").read_bytes() == to_csv(plan)
