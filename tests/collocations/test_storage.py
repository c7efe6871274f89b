import io

import pandas as pd

from collocations.models import Extraction
from collolab.core.association.scoring import score


def candidates(nodes):
    rows = [(node, "adj-noun", f"word{at}", f"word{at} {node}", 3 + at) for node in nodes for at in range(4)]
    table = pd.DataFrame(rows, columns=["node", "pattern", "collocate", "phrase", "f"])
    return score(table.assign(f_node=50, f_collocate=60, n=1000))


def stored(project, table, **fields):
    extraction = Extraction(project=project, **fields)
    extraction.table = table
    extraction.save()
    return Extraction.objects.get(pk=extraction.pk)


def test_a_table_comes_back_whole_from_its_blocks(project, monkeypatch):
    monkeypatch.setattr("collocations.models.BLOCK_ROWS", 6)
    table = candidates("abcde")
    extraction = stored(project, table)
    assert extraction.blocks.count() == 3
    pd.testing.assert_frame_equal(extraction.table, table)
    pd.testing.assert_frame_equal(extraction.rows(["D"]), candidates("d"))
    assert (extraction.nodes, extraction.size, extraction.patterns) == (list("abcde"), 20, ["adj-noun"])


def test_a_node_without_candidates_stays_in_the_study(project):
    extraction = stored(project, candidates("a").head(0), asked=["a"])
    assert extraction.nodes == ["a"]
    assert extraction.rows(["a"]).empty
    assert "rrsum" in extraction.table


def test_a_table_in_parts_is_stored_and_downloaded_as_one(project, signed_in, monkeypatch):
    monkeypatch.setattr("collocations.views.exploring._HELD_ROWS", 0)
    extraction = Extraction(project=project)
    extraction.fill([candidates("ab"), candidates("a").head(0), candidates("cd")])
    extraction.save()
    pd.testing.assert_frame_equal(extraction.rows(["c"]), candidates("c"))
    answer = signed_in.get(extraction.get_absolute_url(), {"download": "candidates.csv"})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(answer.getvalue())), candidates("abcd"))
