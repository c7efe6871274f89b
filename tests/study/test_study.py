import io
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import collolab
from collolab.core.association.candidates import find_candidates
from collolab.core.association.scoring import with_list_sizes
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.work import silent
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.metrics import preference, stability, tuning
from collolab.core.metrics.curves import correlations, curves
from collolab.core.metrics.stability import without_documents
from collolab.core.study import results
from collolab.core.study.export import export_study
from collolab.core.study.files import OpenedStudy, run_study
from collolab.core.study.report import build_report, methods, to_html
from collolab.core.study.sections import sections_from, to_json
from tests.metrics.studies import compare, evaluate, generated, value, write_corpus

STUDY = """
title = "Eyes <b>& ears</b>"
[candidates]
file = "counts.csv"
[gold]
file = "gold.csv"
[dictionary]
file = "words.csv"
source = "model-labelled"
[evaluation]
k = 5
"""


@pytest.fixture
def folder(tmp_path):
    table, gold = generated(3, 12, rated=0.9)
    table.assign(phrase=table["phrase"] + " </script><i>").to_csv(tmp_path / "counts.csv", index=False)
    gold.assign(simulated=True).to_csv(tmp_path / "gold.csv", index=False)
    gold.query("score > 0.6").drop(columns="score").to_csv(tmp_path / "words.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path


def test_a_study_file_gives_tables_and_a_report_that_needs_nothing_else(folder, command):
    assert "Simulated raters:" in command("run", "study.toml", "--out", "out").stderr
    printed = command("evaluate", "counts.csv", "--gold", "gold.csv", "--dictionary", "words.csv", "-k", 5).stdout
    assert (folder / "out/metrics.csv").read_text() == printed
    assert len(pd.read_csv(folder / "out/draws-candidates.csv")) == 600
    assert pd.read_csv(folder / "out/tuning.csv")["simulated"].all()
    html = (folder / "out/report.html").read_text()
    page = html[: html.index("<script>")]
    assert "Simulated ratings." in page and "72 candidates of 3 nodes" in page and "(model-labelled)" in page
    assert "<td>Adjective + noun</td>" in page and "<td>adj-noun</td>" not in page
    assert "<b>&" not in page and "<i>" not in page and "src=" not in page


@pytest.mark.usefixtures("few_draws")
def test_an_exported_study_gives_the_same_tables(folder):
    (folder / "study.toml").write_text(STUDY + 'learn = "gold"\nseed = 3\n')
    study = results.evaluate(OpenedStudy(folder / "study.toml").study)
    report = build_report(study)
    exported = export_study(study, preference.fillers(study.candidates, study.study.nodes), report)
    zipfile.ZipFile(io.BytesIO(exported)).extractall(folder)
    run_study(folder / "study/study.toml", folder / "again")
    again = results.evaluate(OpenedStudy(folder / "study/study.toml").study)
    expected = sorted((folder / "study/expected").iterdir())
    assert {"metrics.csv", "kld.csv", "grid.csv", "suggestions.csv", "lacking.csv"} <= {path.name for path in expected}
    for path in expected:
        assert (folder / "again" / path.name).read_bytes() == path.read_bytes(), path.name
    assert methods(again) == methods(study)
    stored = sections_from(to_json(report.sections))
    assert to_html("", "", stored, True) == to_html("", "", report.sections, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k = 5", "k = ", "line 11"),
        ("k = 5", 'k = "5"', r"under \[evaluation\], k cannot be '5'. It must be a whole number"),
        ("k = 5", "top = 5", "no setting 'top'"),
        ("k = 5", "measures = 3", "It must be a list"),
        ("k = 5", 'measures = ["nope"]', "no measure or column 'nope'"),
        ("k = 5", 'learn = "me"', "learn cannot be 'me'"),
        ("title", "format = 2\ntitle", "has format 2"),
        ('file = "counts.csv"', "", "needs either files"),
        ("gold.csv", "none.csv", "none.csv: cannot be read"),
    ],
)
def test_a_faulty_study_file_is_explained_and_leaves_nothing(folder, old, new, message):
    (folder / "study.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(InputError, match=message):
        run_study(folder / "study.toml", folder / "out")
    assert not (folder / "out").exists()


def test_results_never_overwrite_the_inputs(folder):
    with pytest.raises(InputError, match="overwrite"):
        run_study(folder / "study.toml", folder)


@pytest.mark.usefixtures("few_draws")
def test_a_study_can_start_from_a_corpus_and_raw_ratings(tmp_path):
    gold = write_corpus(tmp_path / "corpus.conllu")
    ratings = pd.concat([gold.assign(rater=name, rating=(3 + 2 * gold["score"]).round()) for name in "ABC"])
    ratings.assign(item=ratings["collocate"] + " " + ratings["node"])[["rater", "item", "rating"]].to_csv(
        tmp_path / "r.csv", index=False
    )
    spec = '[corpus]\nfiles = ["corpus.conllu"]\nlang = "en"\n[candidates]\npatterns = ["adj-noun"]\n'
    spec += '[gold]\nratings = "r.csv"\n'
    (tmp_path / "s.toml").write_text(spec + "[evaluation]\nk = 3\nresample_documents = true")
    run_study(tmp_path / "s.toml", tmp_path / "out")
    assert value(pd.read_csv(tmp_path / "out/metrics.csv"), "judged") == 1
    assert set(pd.read_csv(tmp_path / "out/draws-documents.csv")["deleted"]) == {"documents"}
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "in 8 documents" in report and "by 3 raters" in report


def test_deleting_no_documents_changes_nothing(tmp_path, monkeypatch):
    gold = write_corpus(tmp_path / "corpus.conllu")
    index, query = build_index([tmp_path / "corpus.conllu"], tmp_path / "index", ReadOptions("en")), Query(["adj-noun"])
    outcome = compare(find_candidates(index, query).table, gold, k=3).by_reference["gold"]
    monkeypatch.setattr(stability, "SHARES", (0, 0.75))
    monkeypatch.setattr(stability, "DRAWS", 2)
    draws = stability.retune(outcome, without_documents(outcome, index, query), "documents", None, 0, silent)
    whole = tuning.tune(outcome).curve["value"].max()
    assert draws["value"].tolist()[:2] == pytest.approx([whole, whole])
    assert draws["value"][2] != pytest.approx(whole)


def test_curves_pass_through_the_metrics_at_each_k():
    table, gold = generated(4, 15, rated=0.8)
    lines = curves(compare(table, gold).by_reference["gold"]).set_index(["measure", "k"])
    for k in (1, 7, 15):
        plain = evaluate(table, gold=gold, k=k)
        assert lines.loc[("mi", k)].tolist() == pytest.approx(
            [value(plain, name, "mi", pattern="(all)") for name in lines]
        )


def test_rank_correlations_are_spearmans_averaged_over_lists():
    table, gold = generated(3, 15)
    comparison = compare(table, gold).comparison
    scored = comparison.table.assign(mi=comparison.ranking.values("mi"))
    theirs = [stats.spearmanr(rows["f"], rows["mi"]).statistic for _, rows in scored.groupby(["node", "pattern"])]
    assert correlations(comparison).loc["freq", "mi"] == pytest.approx(np.mean(theirs))


def test_kld_tells_a_choosy_node_from_one_that_only_has_few_tokens():
    words = [f"w{at}" for at in range(200)]
    drawn = np.bincount(np.random.default_rng(1).integers(200, size=30), minlength=200)
    counts = {"rest": np.full(200, 500), "small": drawn, "choosy": np.repeat([100, 0], [5, 195])}
    pairs = pd.concat(
        pd.DataFrame({"node": node, "collocate": words, "f": f, "pattern": "p"}) for node, f in counts.items()
    )
    found = preference.preferences(preference.fillers(pairs, ["small", "choosy"])).set_index("node")
    assert found["kld"]["choosy"] == pytest.approx(stats.entropy(counts["choosy"], sum(counts.values())) / np.log(5))
    assert found["kld"]["choosy"] > 10 * found["random_high"]["choosy"]
    assert found["kld"]["small"] == pytest.approx(found["random"]["small"], rel=0.15)


def test_the_manuals_study_file_is_valid():
    from collolab.core.study.spec import StudyFile
    from tests.conftest import ROOT

    path = ROOT / "docs/wikipedia-study.toml"
    assert StudyFile(path).gold.reading.labels == tomllib.loads(path.read_text())["gold"]["labels"]


def test_a_column_of_ones_own_is_scored_by_command_study_file_and_notebook(folder, command):
    table = pd.read_csv(folder / "counts.csv")
    table.assign(mine=table["f"] / table["f_collocate"] ** 0.5).to_csv(folder / "counts.csv", index=False)
    printed = command("evaluate", "counts.csv", "--gold", "gold.csv", "--dictionary", "words.csv", "-k", 5).stdout
    notebook = collolab.evaluate(folder / "counts.csv", folder / "gold.csv", folder / "words.csv", k=5)
    opened = OpenedStudy(folder / "study.toml")
    from_file = results.evaluate(opened.study).metrics
    assert "mine" in set(from_file["measure"])
    assert printed.encode() == to_csv(from_file) == to_csv(notebook.metrics)


def test_ranks_in_a_file_are_not_trusted_once_rows_are_removed():
    table, gold = generated(4, 30)
    left = collolab.score(table).sample(frac=0.5, random_state=0)
    fresh = collolab.score(left.drop(columns=["rsum", "minr", "rrsum"]))
    assert not np.array_equal(left["rsum"], fresh["rsum"])
    pd.testing.assert_frame_equal(collolab.score(left), fresh, check_like=True)
    pd.testing.assert_frame_equal(evaluate(left, gold, k=3), evaluate(fresh, gold, k=3))


def test_ranks_among_word_forms_stand_while_their_lists_are_whole():
    table = with_list_sizes(collolab.score(generated(2, 9)[0])).assign(rsum=lambda table: table["rsum"] + 7)
    assert collolab.score(table)["rsum"].tolist() == table["rsum"].tolist()
    assert collolab.score(table.iloc[1:])["rsum"].min() < 7


def test_a_study_file_scores_word_forms_by_a_measure_in_any_spelling(tmp_path, make_index):
    make_index([["big/ADJ eye/NOUN"] * 6 + ["bigger/ADJ/big eyes/NOUN/eye"] * 3 + ["big/ADJ ear/NOUN"] * 9])
    (tmp_path / "words.csv").write_text("node,collocate\neye,big\n")
    spec = '[corpus]\nfiles = ["index"]\n[candidates]\nunit = "form"\n[dictionary]\nfile = "words.csv"\n'
    (tmp_path / "s.toml").write_text(spec + '[evaluation]\nmeasures = ["Dice"]')
    comparison = results.evaluate(OpenedStudy(tmp_path / "s.toml").study).comparison
    # That of "bigger eyes", though "big eye" is commoner.
    assert comparison.ranking.values("dice")[comparison.table["node"] == "eye"].tolist() == [1]
