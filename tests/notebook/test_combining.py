import subprocess

import pytest

import collolab
from tests import needs
from tests.metrics.studies import generated


@pytest.fixture(scope="module")
def evaluations():
    table, gold = generated(12, 14, rated=1)
    table = table.assign(oracle=table.merge(gold, how="left")["score"].to_numpy())
    return {
        "R&D": collolab.evaluate(table, gold.assign(simulated=True), measures=["oracle", "mi"], k=3),
        "One noun": collolab.evaluate(table, gold, measures=["mi", "t"], nodes=["node0"], metric="ndcg"),
    }


def test_each_column_has_its_evaluations_figures_and_leaders(evaluations):
    combined = collolab.combine(evaluations)
    alone = evaluations["R&D"].summary["precision"]["gold"]
    assert combined.table["R&D (simulated)"].dropna().to_dict() == alone.to_dict()
    assert combined.table.loc["t", "One noun"] == evaluations["One noun"].summary.loc[("gold", "t"), "ndcg"]
    assert combined.may_be_best["R&D (simulated)"].dropna().to_dict() == {"oracle": True, "mi": False}
    assert f"[{combined.table.iloc[0, 0]:.2f}]" in str(combined)


def test_the_latex_marks_only_what_was_tested_and_explains_its_signs(evaluations):
    latex = collolab.combine(evaluations).latex()
    assert r"Measure & R\&D (simulated) & One noun" in latex and "{lrr}" in latex
    assert latex.count(r"\textbf{") == 1
    for words in ("precision in the top 3", "Bold: may be the best", "One noun allowed no test", "A dash"):
        assert words in latex


def test_the_latex_compiles(evaluations, tmp_path):
    needs.program("pdflatex")
    body = collolab.combine(evaluations).latex()
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + body + r"\end{document}"
    (tmp_path / "paper.tex").write_text(paper, "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("given", [{}, [], {"a": 1}])
def test_anything_but_evaluations_by_name_is_refused(given):
    with pytest.raises(collolab.InputError, match="by name"):
        collolab.combine(given)


def test_an_evaluation_without_its_deciding_figure_is_refused_with_the_reason():
    too_short = collolab.evaluate(*generated(3, 2), metric="spearman")
    with pytest.raises(collolab.InputError, match=r"Short has no figures.*No list has three rated candidates"):
        collolab.combine({"Short": too_short})
