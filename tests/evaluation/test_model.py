"""What predicts the ratings, on the page, in the API and in a report."""

import io
import zipfile

import pandas as pd
import pytest

from benchmarks.modelling import rated_study
from collocations.services import save_counts
from collolab.core.study.files import run_study
from evaluation.gold.erasing import erase_imported_rater
from tests.browser import PHONE, assert_accessible
from tests.evaluation.test_groups import imported
from tests.evaluation.test_pages import url

ASKED = {"measures": ["freq", "mi"], "by": "group"}


@pytest.fixture(scope="module")
def rated():
    """Twelve raters in two groups, whose ratings follow MI."""
    candidates, gold = rated_study(12)
    items, raters = gold.items.iloc[gold.panel.item], gold.raters.iloc[gold.panel.rater]
    ratings = items[["item", "node", "pattern", "collocate"]].assign(
        rater=raters["rater"].array,
        background_group=raters["background_group"].array,
        rating=gold.panel.value.astype(int),
    )
    return candidates, ratings


@pytest.fixture
def gold(project, rated, few_draws):
    save_counts(project, rated[0], "Counts")
    return imported(project, rated[1])


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_page_and_the_api_give_one_fit(signed_in, api, project, gold, monkeypatch):
    text = signed_in.get(url(project, "model"), ASKED).text
    monkeypatch.setattr("evaluation.analysis.Modelling", None)
    address = f"/api/projects/{project.pk}/results/"
    (effect,) = api.get(address + "model/", ASKED | {"model": "mi"}).json()["results"]
    assert effect["low"] < 0.4 < effect["high"]
    assert text.index("MI has the lowest AIC") < text.index(f">{effect['estimate']:.3f}<")
    assert text.index("the difference is") < text.index('id="model-difference"')
    assert 'data-chart="rating-mi"' in text
    correlations = api.get(address + "model/", ASKED | {"table": "correlations"}).json()["results"]
    assert [row["may_be_best"] for row in correlations] == [False, True]

    files = unzipped(signed_in.get(url(project, "model"), ASKED | {"download": "model.zip"}))
    assert files == unzipped(api.get(address + "script/", ASKED))
    assert b"lme4::lmer" in files["model/model.R"]
    assert len(pd.read_csv(io.BytesIO(files["model/ratings.csv"]))) == gold.size


def test_an_experiment_without_candidates_compares_its_conditions_unasked(signed_in, project, rated):
    assert "no ratings to predict yet" in signed_in.get(url(project, "model")).text
    ratings = rated[1].drop(columns=["node", "pattern", "collocate"])
    imported(project, ratings.assign(condition=ratings["item"].str[-1].astype(int).mod(2).map({0: "even", 1: "<odd>"})))
    text = signed_in.get(url(project, "model")).text
    assert "For condition: even − &lt;odd&gt;, the difference is" in text and "By group" in text
    assert "no label or answer" in signed_in.get(url(project, "model"), {"by": "age"}).text


def test_a_report_has_the_model_and_fits_it_again_after_a_withdrawal(signed_in, project, gold, tmp_path):
    signed_in.post(url(project, "reports"), query_params=ASKED)
    report = project.evaluations.get().report
    for words in ("720 ratings of", "Sigrist, F. (2022)", "Collolab, version", "group: natives − learners"):
        assert words in report
    erase_imported_rater(project.rating_imports.get(), "r0")
    saved = project.evaluations.get()
    assert "We modelled 660 ratings" in saved.report and "group: natives − learners" in saved.report

    zipfile.ZipFile(io.BytesIO(saved.folder)).extractall(tmp_path)
    assert (tmp_path / "study/model/model-effects.csv").exists()
    assert b'"r1"' not in saved.report.encode()
    run_study(tmp_path / "study/study.toml", tmp_path / "again")
    assert (tmp_path / "again/glossary.csv").read_bytes() == (tmp_path / "study/expected/glossary.csv").read_bytes()


def test_on_a_phone_a_folded_plot_is_drawn_when_it_is_opened(page, project, gold):
    page.set_viewport_size(PHONE)
    page.goto(url(project, "model") + "?measures=freq&measures=mi")
    page.wait_for_selector("[data-chart=rating-mi][data-drawn]")
    assert not page.locator("[data-chart=rating-freq][data-drawn]").count()
    page.get_by_text("The other measures' plots").click()
    page.wait_for_selector("[data-chart=rating-freq][data-drawn]")
    assert_accessible(page)


def test_a_map_names_its_last_column_however_long_the_name(page, project, gold):
    measures = "freq,mi,t,rsum,minr,rrsum,log_dice,log_likelihood".replace(",", "&measures=")
    page.goto(url(project, "dashboard") + f"?measures={measures}")
    page.wait_for_selector("[data-chart=gold-recall-by-node][data-drawn]")
    assert page.locator("[data-chart=gold-recall-by-node] .xtick").get_by_text("Log-likelihood").is_visible()
