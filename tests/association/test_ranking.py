from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from collolab.core.association.measures import DEFAULT_MEASURES, label
from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import ranked, score
from collolab.core.base.errors import InputError

COLUMNS = ["node", "pattern", "collocate", "f", "f_collocate"]
rows = st.tuples(
    st.sampled_from(["eye", "ear"]),
    st.sampled_from(["adj-noun", "verb-noun"]),
    st.text("abc", min_size=1, max_size=2),
    st.sampled_from([3, 6, 9]),
    st.sampled_from([10, 20, 30, 70, 210]),
)


def counts(listed):
    return pd.DataFrame(listed, columns=COLUMNS).assign(f_node=101, n=100_003)


tables = st.lists(rows, min_size=1, max_size=30, unique_by=lambda row: row[:3]).map(counts)


@given(tables)
def test_lists_match_a_plain_implementation_in_exact_arithmetic(table):
    scored = score(table)
    places = {name: Ranking(table).positions(name) for name in DEFAULT_MEASURES}
    for _, part in scored.groupby(["node", "pattern"]):
        ratios = [Fraction(f, f2) for f, f2 in zip(part.f, part.f_collocate, strict=True)]
        mi, t = rankdata([-float(ratio) for ratio in ratios]), rankdata(-part.t)
        assert part.rsum.tolist() == (mi + t).tolist()
        costs = {"freq": [-part.f], "mi": [mi], "t": [t], "rsum": [mi + t], "rrsum": [3 * mi + 2 * t]}
        costs["minr"] = [np.minimum(mi, t), mi + t]
        for name, keys in costs.items():
            order = [row[-1] for row in sorted(zip(*keys, -part.f, part.collocate, part.index, strict=True))]
            assert places[name][order].tolist() == list(range(1, len(part) + 1))


@given(tables, st.booleans())
def test_row_order_never_matters(table, pooled):
    shuffled = table.sample(frac=1, random_state=1)
    assert (
        Ranking(shuffled, pooled).positions("minr") == Ranking(table, pooled).positions("minr")[shuffled.index]
    ).all()


@given(tables)
def test_a_pooled_list_takes_its_ranks_afresh(table):
    pooled = score(score(table), ["rsum"], pooled=True)
    assert pooled.rsum.tolist() == (rankdata(-pooled.mi) + rankdata(-pooled.t)).tolist()


def test_a_column_of_ones_own_is_a_measure_and_blanks_come_last():
    table = counts([("eye", "", word, 3, 10) for word in "abcd"]).assign(mine=[np.nan, 1e-30, 1e-20, 1e-20])
    assert Ranking(table).ranks("Mine").tolist() == [4, 3, 1.5, 1.5]
    assert Ranking(table).positions("mine").tolist() == [4, 3, 1, 2]


def test_any_measures_fuse_by_name():
    table = counts([("eye", "", "a", 3, 10), ("eye", "", "b", 9, 210)]).assign(mine=[2, 1])
    fused = score(table, ["rrf:mi+freq+mine"])["rrf:mi+freq+mine"]
    assert fused.tolist() == pytest.approx([2 / 61 + 1 / 62, 2 / 62 + 1 / 61])
    assert label("rrf:mi+t") == "RRF (MI, t-score)"


@pytest.mark.parametrize("name", ["nonsense", "rrf:mi", "rrf:mi+nonsense", "node"])
def test_an_unknown_measure_is_refused(name):
    with pytest.raises(InputError):
        score(counts([("eye", "", "a", 3, 10)]), [name])


def test_nodes_that_share_a_key_share_a_list():
    table = counts([("Слёзы", "", "a", 3, 10), ("слезы", "", "b", 6, 10)])
    assert Ranking(table).positions("freq").tolist() == [2, 1]


def test_no_candidates_give_an_empty_table():
    assert ranked(counts([]), DEFAULT_MEASURES).columns[-1] == "rrsum"


def test_another_nodes_scores_do_not_join_two_ranks_into_a_tie():
    scores = 2 + np.array([0, 3, 1, 2]) * 1.5e-14
    table = pd.DataFrame({"node": list("aabb"), "collocate": list("wxyz"), "f": [2, 1, 1, 1], "own": scores})
    ranking = Ranking(table)
    assert ranking.ranks("own").tolist() == [2, 1, 1.5, 1.5]
    assert ranking.positions("own").tolist() == [2, 1, 1, 2]
