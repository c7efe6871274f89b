import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import collolab
from collolab.core.association.counts import read_counts
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.association.scoring import score
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.options import Design
from collolab.core.judgements.panel import ITEM_COLUMNS
from collolab.core.linguistics.keys import pair_keys
from collolab.site.demo import EXAMPLES

FIXTURES = Path(__file__).parents[2] / "fixtures"


def read(name):
    return pd.read_csv(FIXTURES / f"{name}.csv", keep_default_na=False)


def test_the_documented_command_remakes_the_counts(command, real_data, tmp_path):
    [line] = [
        line for line in (FIXTURES / "README.md").read_text("utf-8").splitlines() if line.startswith("$ collolab")
    ]
    *arguments, out = shlex.split(line)[2:]
    arguments[1] = real_data / "corpora" / arguments[1]
    command(*arguments, "counts.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "counts.csv"), pd.read_csv(FIXTURES.parent / out))


def test_the_labelled_items_are_the_default_designs_pool():
    pooled = allocate(score(read_counts(read("russian/counts")), DEFAULT_MEASURES), Design()).items
    levels = read("russian/levels")
    assert sorted(pooled[ITEM_COLUMNS].values.tolist()) == levels[ITEM_COLUMNS].values.tolist()
    assert levels["level"].between(1, 5).all()
    assert levels["gloss"].str.len().min() > 0


def test_no_control_is_a_candidate_or_in_the_dictionary():
    controls = read("russian/controls")
    known = {*pair_keys(read("russian/counts")), *pair_keys(read("russian/dictionary"))}
    assert not known & set(pair_keys(controls))
    assert controls["role"].value_counts().to_dict() == {"distractor": 52, "anchor": 4}


def test_the_dictionaries_cover_every_noun_in_both_patterns():
    for example, nouns in (("russian", read("russian/nouns")["node"]), ("english", EXAMPLES["english"]["nouns"])):
        patterns = read(f"{example}/dictionary").groupby("node")["pattern"].nunique()
        assert patterns.reindex(nouns).eq(2).all()


@pytest.mark.filterwarnings("ignore")
def test_the_manual_evaluates_krenns_own_file(real_data, monkeypatch):
    manual = (FIXTURES.parent / "docs/evaluation.md").read_text("utf-8")
    [code] = [block for block in re.findall(r"```python\n(.*?)```", manual, re.S) if "krenn" in block]
    *steps, last = code.splitlines()
    monkeypatch.chdir(real_data / "judgements")
    exec("\n".join(steps), names := {"collolab": collolab})
    assert eval(last, names)["precision"].tolist() == pytest.approx([0.42, 0.38, 0.19])
