import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv, to_latex, to_xlsx
from collolab.core.base.files import File
from collolab.core.base.tables import numbers, open_table, parse_numbers, read_table, with_header
from collolab.core.linguistics.keys import word_key, word_keys

CLEAN = "node,collocate,f\nборода,густой,1200\nслеза,горький,3\n"


def read_cells(file):
    with open_table(file) as table:
        return table.cells


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("1200", "1\u00a0200").encode("cp1251"),
        CLEAN.replace(",", ";").replace("1200", "1.200").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("My counts, 2024\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(),
        CLEAN.replace("node,collocate,f", "Node, COLLOCATE ,F").encode(),
        to_xlsx(pd.DataFrame({"node": ["борода", "слеза"], "collocate": ["густой", "горький"], "f": [1200, 3]})),
    ],
    ids=range(9),
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    table = read_table(File("counts", data), ["node", "f"])
    assert table["node"].tolist() == ["борода", "слеза"]
    assert table["collocate"].tolist() == ["густой", "горький"]
    assert numbers(table, "f", whole=True).tolist() == [1200, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,f\n\na,1\nb,many\n", "t.csv, line 4: f is 'many', not a whole number."),
        ("node,f\na,1.5\n", "t.csv, line 2: f is '1.5', not a whole number."),
        ("Title\nnode,count\na,1\n", "t.csv, line 2: the header lacks f."),
        ("node,f\na,1\nb,c,2\n", "t.csv, line 3: has more cells than the header"),
        ('node,f\na,1\n"b,2\nc,3\n', "t.csv, line 3: a quoted cell is not closed"),
        ("node,f,F\na,1,2\n", "t.csv, line 1: two columns are called 'f'."),
        ("\n\n", "t.csv: is empty."),
    ],
)
def test_a_fault_names_its_line_and_cause(text, message):
    with pytest.raises(InputError) as error, open_table(File("t.csv", text.encode())) as table:
        numbers(with_header(table.cells, ["node", "f"]), "f", whole=True)
    assert str(error.value).startswith(message)


def test_the_encoding_is_judged_by_the_whole_file():
    assert File("late", b"a,b\n" * 60_000 + "café,naïve\n".encode()).text().endswith("café,naïve\n")


def test_a_cell_may_hold_a_whole_document():
    assert len(read_table(File("t", b'id,text\n1,"' + b"ab, " * 100_000 + b'x"\n'))["text"].item()) == 400_001


def test_decimals_read_in_either_locale():
    cells = pd.Series(["0,5", "−1.25", "1.234", "1.234,5", "1,234.5", "1e-3", "x"])
    assert parse_numbers(cells).fillna(-99).tolist() == [0.5, -1.25, 1.234, 1234.5, 1234.5, 0.001, -99]


def test_a_list_of_phrases_is_not_split_at_its_commas():
    text = "густая борода\nседая борода\nни дать, ни взять\nгорькие слёзы\nзуб мудрости\n"
    assert read_cells(File("list", text.encode()))[0].tolist() == text.splitlines()


AWKWARD = st.sampled_from(["#", '"', "<3", "_", "NA", "null", "=1+1", "'=x", "-", "@a", "{=A1}", "a,b", "a;b", "ё"])


@given(st.lists(st.tuples(AWKWARD, st.floats(allow_nan=False)), min_size=1))
def test_an_export_imports_as_the_same_data(rows):
    table = pd.DataFrame(rows, columns=["word", "score"])
    back = read_table(File("t", to_csv(table)), ["word", "score"])
    assert back["word"].tolist() == table["word"].tolist()
    assert numbers(back, "score").tolist() == table["score"].tolist()
    assert read_table(File("t", to_xlsx(table)), ["word"])["word"].tolist() == table["word"].tolist()


PIECES = [
    b"node",
    b"f",
    b"1",
    b",",
    b";",
    b"\t",
    b'"',
    b"\n",
    b"\r",
    b"'=",
    b"\0",
    b"\xff\xfe",
    b"\xd1",
    b"sep=",
    b"PK\3\4",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join))
def test_any_bytes_are_read_or_refused(data):
    try:
        table = read_table(File("t", data))
    except InputError as error:
        assert error.file == "t"
    else:
        assert table.index.is_monotonic_increasing
        assert table.notna().all(axis=None)


@pytest.mark.parametrize("hint", [b'sep="', b"sep=\r"])
def test_a_hint_that_names_no_separator_is_a_title(hint):
    assert read_table(File("t", hint + b"\na,b\n1,2\n3,4\n"), ["a", "b"])["b"].tolist() == ["2", "4"]


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(InputError, match="cells, the limit"):
        read_cells(File("t", b"a," * 20_000 + b"\n" + b"a,b\n" * 20_000))


def test_a_table_in_a_sheets_far_corner_is_read_with_its_line_numbers():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        book.add_worksheet().write_column(1_000_000, 16_000, ["node", "борода"])
    assert read_table(File("t", data.getvalue()), ["node"])["node"].to_dict() == {1_000_002: "борода"}


def test_formulas_and_markup_stay_text():
    table = pd.DataFrame({"phrase": ["=cmd()", r"\input{x} 5%"], "score": [-1.0, 2.0]})
    assert to_csv(table).decode().splitlines()[1] == "'=cmd(),-1.0"
    assert rb"\textbackslash{}input\{x\} 5\% & 2.000" in to_latex(table)


def test_keys_ignore_case_stress_and_yo_but_not_other_diacritics():
    assert word_key("Слё\u00adзы") == word_key("сле\u0301зы") == "слезы"
    assert word_key("мои\u0306") == "мой" != word_key("мои")
    assert word_key("Dlhy\u0301") == "dlhý"


@given(st.lists(st.text()))
def test_keys_in_bulk_equal_keys_one_by_one(words):
    assert word_keys(words) == [word_key(word) for word in words]


def test_a_fault_inside_a_zip_does_not_pass_for_damage_to_the_zip():
    data = CLEAN.encode()
    for _ in range(6):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("x", data)
        data = packed.getvalue()
    with pytest.raises(InputError, match=r"^t(/x)+: is packed more than 4 times over, the limit\.$"):
        read_cells(File("t", data))


def test_one_endless_row_is_refused():
    with pytest.raises(InputError, match="100,000 columns"):
        read_cells(File("wide.csv", b"a," * 100_001))


def test_lines_are_counted_through_cells_that_hold_line_breaks_and_over_many_rows():
    text = '"a\r\nb",1\n\n' * 1500 + "last,2\n"
    assert read_cells(File("long.csv", text.encode())).index[[0, 1, -1]].tolist() == [1, 4, 4501]
    with pytest.raises(InputError, match="line 4502"):
        read_cells(File("long.csv", (text + '"open,3\n').encode()))


@pytest.mark.parametrize("row", [b",", b"," * 999 + b"\n", b";\r"], ids=["one row", "long rows", "short rows"])
def test_a_flood_of_separators_is_refused_before_it_is_decoded(row, monkeypatch):
    monkeypatch.delattr(File, "text")
    with pytest.raises(InputError, match="the limit"):
        read_cells(File("t", row * (70_000_000 // len(row))))


def test_a_wide_table_is_cleaned_as_a_narrow_one_is():
    cells = read_cells(File("t", ("a, ,b," * 200 + "\n\n'=1,,x\n").encode()))
    assert (cells.shape, cells.index.tolist()) == ((2, 400), [1, 3])
    assert cells.iloc[1].tolist()[:3] == ["=1", "x", ""]
