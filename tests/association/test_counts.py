from dataclasses import replace

import pandas as pd
import pytest

from collolab.core.association.counts import MissingCounts, import_counts, read_counts
from collolab.core.association.options import Given
from collolab.core.association.ranking import Ranking
from collolab.core.association.scoring import available_measures, score, scored_measures
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File

HEADER = "node,collocate,f,f_node,f_collocate,n\n"
BARE = HEADER + "beard,thick,10,20,50,10000\nbeard,null,3,20,900,10000\n"
SKETCH = "corpus,mine\nCollocate,Freq,Coll. freq.,MI\nthick,8,40,6.644\nThick,2,10,6.644\ngrey,5,100,4.644\n"
ANTCONC = "Collocate\tRank\tFreq(Scaled)\tFreqLR\tEffect\nthick\t1\t400\t10\t3.644\n"


def file(text, encoding="utf-8"):
    return File("counts.csv", text.encode(encoding))


def test_bare_counts_get_a_pattern_and_a_phrase():
    table = read_counts(file(BARE))
    assert table.pattern.tolist() == ["", ""]
    assert table.phrase.tolist() == ["thick beard", "null beard"]


def test_a_german_spreadsheet_gives_the_same_counts():
    saved = "My counts\n\n" + BARE.replace(",", ";").replace("10000", "10.000").replace("node;", "Node;")
    pd.testing.assert_frame_equal(read_counts(file(saved, "utf-16")), read_counts(file(BARE)))


def test_what_is_written_reads_back_unchanged():
    scored = score(read_counts(file(BARE)))
    pd.testing.assert_frame_equal(read_counts(File("again.csv", to_csv(scored))), scored, check_exact=True)


def test_further_numeric_columns_are_measures():
    table = read_counts(file(HEADER.strip() + ",My score,gloss\na,b,3,9,9,99,NA,x\na,c,3,9,9,99,0.5,y\n"))
    assert scored_measures(table) == ["my_score"]
    assert Ranking(table).positions("My score").tolist() == [2, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("beard,grey,many,20,50,10000", "f is 'many'"),
        ("beard,grey,2.5,20,50,10000", "not a whole number"),
        ("beard,grey,-1,20,50,10000", "negative"),
        ("beard,grey,30,20,50,10000", "more than f_node"),
        ("beard,grey,3,20,50,40", "more than the corpus's size"),
        ("beard,grey,0,20,0,10000", "above 0"),
        ("beard,,3,20,50,10000", "collocate is empty"),
        ("Beard,THICK,3,20,50,10000", "listed twice"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(InputError, match=f"counts.csv, line 4: .*{cause}"):
        read_counts(file(BARE + row))


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="lacks f_collocate"):
        read_counts(file("node,collocate,f,f_node,n\na,b,1,2,3\n"))


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        (SKETCH, ["node", "f_node", "n"]),
        (ANTCONC, ["node", "f_node", "n", "window"]),
        ("node,collocate,f,f_node,f_collocate\na,b,1,2,3\n", ["n"]),
    ],
)
def test_counts_that_a_file_lacks_are_asked_for(text, lacking):
    with pytest.raises(MissingCounts) as caught:
        import_counts(file(text), Given())
    assert caught.value.names == lacking


def test_a_sketch_engine_list_keeps_its_mi_and_merges_letter_case():
    table, notes = import_counts(file(SKETCH), Given("beard", 20, 10000))
    assert table[["collocate", "f", "f_collocate"]].values.tolist() == [["thick", 10, 50], ["grey", 5, 100]]
    assert score(table).mi.round(3).tolist() == [6.644, 4.644]
    assert not any(note.kind == "mismatch" for note in notes)


def test_a_mistyped_count_is_noticed():
    assert any(note.kind == "mismatch" for note in import_counts(file(SKETCH), Given("beard", 200, 10000))[1])


def test_an_antconc_list_keeps_its_effect():
    table, _ = import_counts(file(ANTCONC), Given("beard", 20, 10000, window=8))
    assert (table.f_collocate.item(), round(score(table).mi.item(), 3)) == (50, 3.644)
    with pytest.raises(InputError, match="window of 7"):
        import_counts(file(ANTCONC), Given("beard", 20, 10000, window=7))


def test_real_exports_are_read(real_data):
    source = real_data / "exports/antconc4-collocates.txt"
    table, _ = import_counts(source, Given("word", 10, 143_020, window=10))
    assert score(table).mi.tolist() == pytest.approx(pd.read_table(source).Effect.tolist(), abs=0.002)
    table, _ = import_counts(real_data / "exports/sketch-engine-collocations.csv", Given("word", 50_000, 10**9))
    assert table.loc[0, ["collocate", "f"]].tolist() == ["girls", 18886 + 1992]


def test_scores_equal_those_that_ucs_stored(real_data):
    table = score(
        read_counts(real_data / "judgements/krenn_pp_verb.ds"), ["t", "z", "dice", "log_likelihood", "fisher"]
    )
    theirs = {"t": "t.score", "z": "z.score", "dice": "dice", "log_likelihood": "log.likelihood", "fisher": "fisher.pv"}
    for ours, name in theirs.items():
        assert table[ours].tolist() == pytest.approx(table[f"am.{name}"].tolist(), rel=1e-5, abs=1e-5), ours


def test_the_command_scores_a_file_and_names_the_options_it_needs(command, tmp_path):
    (tmp_path / "list.csv").write_text(SKETCH)
    assert "--f-node" in command("score", "list.csv", status=2).stderr
    done = command("score", "list.csv", "--node", "beard", "--f-node", 20, "--n", 10000, "--measures", "freq,rsum")
    assert done.stdout.splitlines()[1] == "beard,window,thick,thick + beard,10,20,50,10000,10,2.0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SKETCH + "Total,15,150,\n", "line 6: 'Total' is the sum"),
        ("l1,l2,f,f1,f2,node\na,b,1,2,3,c\n", "two columns"),
        ("Freq,Coll. freq.\n8,40\n", "no column of collocates"),
        ("#Total No. of Collocate Types: 1\n1\t5\t2\t3\t4.5\tthick\n", "AntConc 3"),
    ],
)
def test_a_list_that_cannot_be_scored_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        import_counts(file(text), Given("beard", 20, 10000))


def test_bare_counts_are_worded_in_their_patterns_order():
    rows = ["make,obj,decision,Head", "decision,obj,make,", "cup,nmod,of tea,", "beard,,thick,"]
    text = "node,pattern,collocate,node_role,f,f_node,f_collocate,n\n" + "".join(f"{row},3,9,9,99\n" for row in rows)
    assert read_counts(file(text))["phrase"].tolist() == ["make decision", "make decision", "cup of tea", "thick beard"]


@pytest.mark.parametrize("pattern", ["adj-noun", "verb-prep-noun", "bigram", "NOUN ADJ", "object_of"])
def test_naming_the_pattern_of_a_list_of_windows_changes_no_score(pattern):
    # A collocate can stand twice in one window, so f may pass the node's frequency of 8.
    plain, named = (import_counts(file(ANTCONC), Given("beard", 8, 10000, 8, name))[0] for name in (None, pattern))
    measures = available_measures(plain)
    assert {"log_likelihood", "fisher", "chi_squared"} < set(measures)
    pd.testing.assert_frame_equal(score(named, measures)[measures], score(plain, measures)[measures])


def test_two_words_of_a_window_do_not_pose_as_a_phrase():
    given = Given("beard", 20, 10000, window=8)
    assert import_counts(file(ANTCONC), given)[0]["phrase"].item() == "thick + beard"
    assert import_counts(file(ANTCONC), replace(given, pattern="adj-noun"))[0]["phrase"].item() == "thick beard"
