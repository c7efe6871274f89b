import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from collolab.core.judgements.gold.agreement import Profiles, agreement, resamples
from collolab.core.judgements.gold.standard import build_gold
from tests.judgements.examples import matrix, simulated, worked_example

KRIPPENDORFF_2011 = [
    "1 2 3 3 2 1 4 1 2 . . .",
    "1 2 3 3 2 2 4 1 2 5 . 3",
    ". 3 3 3 2 3 4 2 2 5 1 .",
    "1 2 3 3 2 4 4 1 2 5 1 .",
]
LEVELS = {"nominal": 0.743421, "ordinal": 0.815388, "interval": 0.849107}


def alpha_of(panel, level):
    return agreement(panel).nominal if level == "nominal" else agreement(panel, level).alpha


@pytest.mark.parametrize(("level", "published"), LEVELS.items())
def test_krippendorffs_example(level, published):
    assert alpha_of(build_gold(matrix(*KRIPPENDORFF_2011)).panel, level) == pytest.approx(published, abs=1e-6)


@given(st.lists(st.lists(st.sampled_from("1245."), min_size=5, max_size=5), min_size=2, max_size=6))
def test_alpha_equals_the_krippendorff_library(rows):
    data = np.array([[np.nan if cell == "." else float(cell) for cell in row] for row in rows])
    assume(np.isfinite(data).any())
    panel = build_gold(matrix(*map(" ".join, rows))).panel
    assume(agreement(panel).alpha is not None)
    expected = {level: krippendorff.alpha(data, level_of_measurement=level) for level in LEVELS}
    assert {level: alpha_of(panel, level) for level in LEVELS} == pytest.approx(expected, abs=1e-9)
    profiles = Profiles.of(panel.shared(), "ordinal")
    assert profiles.alphas(profiles.items[None])[0] == pytest.approx(expected["ordinal"], abs=1e-9)


def test_alpha_comes_from_the_library_unless_that_would_be_slow(monkeypatch):
    profiles = Profiles.of(build_gold(simulated()).panel, "ordinal")
    by_library = profiles.alpha()
    monkeypatch.setattr(krippendorff, "alpha", lambda **_: 0.123)
    assert profiles.alpha() == 0.123
    monkeypatch.setattr("collolab.core.judgements.gold.agreement.PACKAGE_CELLS", 10)
    assert profiles.alpha() == pytest.approx(by_library, abs=1e-9)


def test_each_resample_has_the_alpha_that_the_library_gives_it():
    profiles = Profiles.of(build_gold(simulated()).panel, "ordinal")
    samples = next(resamples(profiles.items, seed=1, count=20))
    expected = [
        krippendorff.alpha(value_counts=profiles.rows.repeat(sample, axis=0), level_of_measurement="ordinal")
        for sample in samples
    ]
    assert profiles.alphas(samples) == pytest.approx(expected)
    assert (samples.sum(axis=1) == 40).all()


@pytest.mark.parametrize("copies", [1, 50])
def test_resamples_of_few_and_of_many_items_are_multinomial(copies):
    profiles = Profiles("ordinal", np.array([[2, 0], [1, 1], [0, 2]]), np.array([1, 2, 5]) * copies)
    samples, shares = np.vstack(list(resamples(profiles.items, 0, 20_000))), np.array([1, 2, 5]) / 8
    assert samples.mean(axis=0) == pytest.approx(profiles.items, rel=0.02)
    assert samples.var(axis=0) == pytest.approx(profiles.items * (1 - shares), rel=0.05)


def test_the_interval_holds_alpha_and_ignores_row_order():
    ratings = simulated()
    found = build_gold(ratings).agreement
    assert found.low < found.alpha < found.high
    assert build_gold(ratings.sample(frac=1, random_state=0)).agreement == found


def test_blanks_are_not_zeros():
    assert build_gold(matrix("1 2 4 5 .", "1 3 4 5 2", "2 2 5 . 1")).alpha == pytest.approx(0.8020, abs=5e-5)


def test_alpha_is_undefined_when_every_rating_is_the_same():
    found = build_gold(matrix("5 5 5", "5 5 5")).agreement
    assert (found.alpha, found.low, found.raw) == (None, None, 1)
    assert "every rating is 5" in found.note


def test_one_stray_rating_gives_zero_and_the_reason():
    found = build_gold(matrix("5 5 5 5", "5 5 5 5", "5 5 5 4")).agreement
    assert (found.alpha, found.raw) == (0, pytest.approx(10 / 12))
    assert "skew: 92% of the ratings are 5" in found.note


def test_alpha_is_not_clamped():
    assert build_gold(matrix("1 5", "5 1")).alpha == -0.5


def test_controls_and_excluded_raters_stay_out_of_alpha():
    ratings = worked_example()
    kept = ratings[ratings["role"].eq("candidate") & ratings["rater"].ne("5")]
    assert build_gold(ratings).alpha == build_gold(kept).alpha


def test_alpha_takes_the_uniformly_assigned_ratings_and_scores_take_all():
    ratings = matrix("1 5", "1 5", "5 1")
    gold = build_gold(ratings.assign(reason=np.where(ratings["rater"] == "3", "adaptive", "uniform")))
    assert gold.alpha == 1
    assert gold.items["ratings"].tolist() == [3, 3]


@pytest.mark.parametrize(("step", "scale"), [(0.5, (1, 5)), (0.01, (0, 1)), (1, (0, 100))])
def test_half_points_and_sliders_get_interval_alpha(step, scale):
    random = np.random.default_rng(0)
    data = random.uniform(*scale, 40) + random.normal(0, (scale[1] - scale[0]) / 6, (5, 40))
    data = np.where(random.random(data.shape) < 0.3, np.nan, np.round(data.clip(*scale) / step) * step)
    gold = build_gold(matrix(*(" ".join(map(str, row)).replace("nan", ".") for row in data)), scale)
    found = gold.agreement
    assert found.alpha == pytest.approx(krippendorff.alpha(data, level_of_measurement="interval"))
    assert found.low < found.alpha < found.high and str(found).startswith("Interval alpha is")
    assert gold.items["verdict"].ne("undecided").sum() > 10


def test_each_resample_has_the_interval_alpha_that_the_library_gives_it():
    data = np.array([[1, 2, 4.5, 5], [1, 3.5, 4, 2], [2, 2, 5, np.nan]])
    moments = Profiles.of(build_gold(matrix("1 2 4.5 5", "1 3.5 4 2", "2 2 5 .")).panel, "interval")
    expected = [krippendorff.alpha(np.delete(data, at, axis=1), level_of_measurement="interval") for at in range(4)]
    assert sorted(moments.alphas(1 - np.eye(4))) == pytest.approx(sorted(expected))


def test_no_alpha_is_given_from_a_few_of_many_items():
    found = build_gold(matrix("5 5" + " 1 4" * 20, "5 4" + " ." * 40)).agreement
    assert (found.alpha, found.reading, found.items) == (None, "too_few", 2)
    assert str(found) == "Alpha is not given, because two ratings to compare exist for only 2 items."
    enough = build_gold(matrix("1 4 " * 50, "1 5 " * 10 + ". " * 80)).agreement
    assert "from the 20 items with two ratings or more" in str(enough)
