import csv
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collolab.cli.output import emit
from collolab.core.base.export import to_csv, to_latex, to_xlsx
from tests import needs
from tests.servers import ROOT

AWKWARD = ["50% & $5_a #1", "{x}^~\\", '"<a|b>"', "[1] *x*", "two\n\nlines", "−1 ± 2", "G² déjà žltý", "≤ × → α χ² ΔP₁"]


@given(st.lists(st.tuples(st.text('ab ,"\r\nё', min_size=1), st.floats(allow_nan=False)), min_size=1))
def test_pythons_reader_gets_back_what_was_written(rows):
    written = to_csv(pd.DataFrame(rows, columns=["a, b", "score"])).decode()
    header, *back = csv.reader(io.StringIO(written, newline=""))
    assert header == ["a, b", "score"]
    assert [(text, float(number)) for text, number in back] == rows


def test_a_workbook_keeps_each_kind_of_value():
    table = pd.DataFrame(
        {
            "text": ["=1+1", "{=A1}", "<r>a & b</r>"],
            "f": pd.array([1, None, 3], "Int64"),
            "mi": [0.1, np.nan, -2.5],
            "yes": [True, False, True],
            "when": pd.to_datetime(["2020-01-02 03:04"] * 3, utc=True),
        }
    )
    back = pd.read_excel(io.BytesIO(to_xlsx(table)), engine="calamine")
    expected = table.assign(f=[1, np.nan, 3], when=table["when"].dt.tz_localize(None))
    pd.testing.assert_frame_equal(back, expected, check_dtype=False)
    assert to_xlsx(table) == to_xlsx(table)


def test_the_latex_compiles(tmp_path):
    needs.program("pdflatex")
    table = pd.DataFrame({"f_node %": AWKWARD, "MI": [-1.5, np.nan, np.inf, 2, 3, 4, 5, 6]})
    (tmp_path / "table.tex").write_bytes(to_latex(table))
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")
    assert "χαρά".encode() in to_latex(pd.DataFrame({"word": ["χαρά"]}))


def test_a_table_that_breaks_off_leaves_no_file(tmp_path):
    def more():
        yield pd.DataFrame({"f": [2]})
        raise MemoryError

    with pytest.raises(MemoryError):
        emit(pd.DataFrame({"f": [1]}), tmp_path / "out.csv", more())
    assert not list(tmp_path.iterdir())


def test_an_earlier_table_stays_until_the_new_one_is_whole(tmp_path):
    (out := tmp_path / "out.csv").write_text("earlier")
    out.chmod(0o600)

    def more():
        yield pd.DataFrame({"f": [2]})
        assert out.read_text() == "earlier"  # which is what a killed command leaves

    emit(pd.DataFrame({"f": [1]}), out, more())
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("f\n1\n2\n", 0o600)
    assert list(tmp_path.iterdir()) == [out]


def test_a_table_is_written_through_a_link(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(tmp_path / "table.csv")
    emit(pd.DataFrame({"f": [1]}), link)
    assert link.is_symlink() and (tmp_path / "table.csv").read_text() == "f\n1\n"


def test_a_reader_that_stops_early_is_no_error():
    line = [sys.executable, "-m", "collolab", "score", ROOT / "fixtures/russian/counts.csv"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as command:
        assert command.stdout.read(4) == b"node"
        command.stdout.close()
        assert (command.wait(), b"Broken" in command.stderr.read()) == (0, False)
