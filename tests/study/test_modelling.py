import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from benchmarks.modelling import analysed, experiment, rated_study, run_in_r
from collolab.core.base.errors import InputError
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.metrics import mixed
from collolab.core.study.modelling import Modelling


@pytest.fixture(scope="module")
def lme4():
    check = ["Rscript", "-e", "library(lme4); library(ordinal)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("R with lme4 and ordinal is not installed")


@pytest.fixture(scope="module")
def found():
    return analysed(*rated_study(12), ["freq", "mi", "rsum"], ["group"])


def assert_as_in_r(found, folder):
    theirs = run_in_r(found, folder, "linear")
    assert theirs["term"].tolist() == found.effects["term"].tolist()
    # An estimate near 0 is held to 1% of its standard error.
    assert (
        abs(theirs["estimate"] - found.effects["estimate"]) < 0.01 * theirs[["estimate", "se"]].abs().max(axis=1)
    ).all()
    assert found.effects["se"].tolist() == pytest.approx(theirs["se"].tolist(), rel=0.01)
    assert found.effects["aic"].tolist() == pytest.approx(theirs["aic"].tolist(), abs=0.1)


def test_the_measure_that_ratings_follow_is_found_with_its_slope(found):
    effects = found.effects.set_index(["model", "term"])
    assert effects.loc[("mi", "mi"), "low"] < 0.4 < effects.loc[("mi", "mi"), "high"]
    assert effects.loc[("mi + log_f", "mi"), "p"] < 0.01
    assert effects.query("kind == 'alone'")["aic"].idxmin() == ("mi", "mi")
    assert {"group: natives − learners", "group = natives: mi"} < set(found.effects["term"])
    assert found.correlations.set_index("measure")["may_be_best"][["freq", "mi"]].tolist() == [False, True]
    assert "MI has the lowest AIC" in found.said("measures")[0]
    assert "rules no measure out" in found.said("measures")[0]
    assert len(found.table) == 12 * 60 and {"rater", "item", "rating", "f", "mi"} < set(found.table)


def test_the_script_gives_the_same_effects_in_r(lme4, found, tmp_path):
    assert_as_in_r(found, tmp_path)


def test_the_script_fits_the_ordinal_twin_and_keeps_labels_as_text(lme4, tmp_path):
    ratings = experiment(0, 8, 12, within=True, effect=1)
    ratings["label_condition"] = ratings["label_condition"].replace({"b": 'б"); stop("run'})
    run_in_r(Modelling(build_gold(ratings), by=["condition"]), tmp_path)
    (twin,) = pd.read_csv(tmp_path / "ordinal-effects.csv").itertuples()
    assert twin.term == 'condition: б"); stop("run − a' and twin.estimate > 2 * twin.se


@pytest.mark.parametrize("name", ["replication", "singleverb"])
def test_real_panels_give_the_same_effects_in_r(lme4, real_data, tmp_path, name):
    rows = pd.read_csv(real_data / f"judgements/mega-acceptability-{name}.tsv", sep="\t")
    ratings = rows.rename(columns={"participant": "rater", "sentence": "item", "response": "rating"})
    ratings = ratings.drop_duplicates(["rater", "item"])[["rater", "item", "rating"]]
    ratings["label_length"] = np.where(ratings["item"].str.len() > ratings["item"].str.len().median(), "long", "short")
    assert_as_in_r(Modelling(build_gold(ratings, (1, 7)), by=["length"]), tmp_path)


def test_real_compounds_give_the_same_effects_in_r(lme4, real_data, tmp_path):
    rows = pd.read_csv(real_data / "judgements/scientific-compounds-ratings.csv", skipinitialspace=True)
    is_head = [compound.endswith(word) for compound, word in zip(rows["compound"], rows["constituent"], strict=True)]
    ratings = rows[["rating"]].assign(rater=rows["anonymized_annotator_id"], label_head=np.where(is_head, "yes", "no"))
    ratings["item"] = rows["compound"] + ": " + rows["constituent"]
    assert_as_in_r(Modelling(build_gold(ratings.drop_duplicates(["rater", "item"]), (0, 5)), by=["head"]), tmp_path)


@pytest.mark.parametrize("within", [True, False])
def test_conditions_seldom_differ_by_chance(within):
    studies = [
        Modelling(build_gold(experiment(seed, 12, 12, within), method="mean"), by=["condition"]) for seed in range(30)
    ]
    assert sum(one.effects["p"][0] < 0.05 for one in studies) <= 3
    slopes = next(iter(studies[0].fits)).formula.slopes
    assert [factor for _, factor in slopes] == ["rater" if within else "item"]


def test_a_model_that_does_not_converge_gives_way_to_a_simpler_one_and_says_so(monkeypatch):
    attempt = mixed._fit
    monkeypatch.setattr(
        mixed, "_fit", lambda table, formula, start: not formula.slopes and attempt(table, formula, start)
    )
    found = Modelling(build_gold(experiment(0, 8, 12, within=True)), by=["condition"])
    assert found.said("notes") == ["The model condition did not converge, so it was fitted without random slopes."]
    assert "(0 +" not in found.script


def test_what_cannot_be_modelled_is_refused_with_the_reason():
    gold = build_gold(experiment(0, 8, 12, within=True))
    with pytest.raises(InputError, match="They have: condition"):
        Modelling(gold, by=["age"])
    with pytest.raises(InputError, match="Give candidates"):
        Modelling(gold)
