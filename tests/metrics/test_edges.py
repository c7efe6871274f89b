"""Small and odd inputs, each of which has one right result."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import collolab
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.gold.table import read_gold
from collolab.core.matching.dictionary import read_dictionary
from collolab.core.metrics.conclusion import Conclusion
from collolab.core.study.dashboard import dashboard
from collolab.core.study.files import run_study
from tests.metrics.studies import compare, counts, evaluate, pairs, value

EYE = ("eye", "blue good")


@pytest.mark.parametrize("name", ["words.txt", "words.csv"])
def test_an_entry_that_looks_like_a_heading_loses_none_above_it(name):
    entries = read_dictionary(File(name, b"blue eye\nexpression\nkeen eye\n")).entries
    assert entries["phrase"].tolist() == ["blue eye", "keen eye"]


def test_an_entry_that_starts_like_a_heading_leaves_commas_in_the_phrases():
    entries = read_dictionary(File("words.txt", b"entry fee\nblue eye, a\nkeen eye, a\n")).entries
    assert entries["phrase"].tolist() == ["entry fee", "blue eye, a", "keen eye, a"]


@pytest.mark.parametrize("lang", ["ru", "RU", "ru-RU", "Russian"])
def test_a_language_may_be_spelled_as_for_a_corpus(lang):
    table, entries = counts(("слеза", "горький"), pattern=""), pd.DataFrame({"phrase": ["Горькие слёзы"]})
    assert value(evaluate(table, dictionary=entries, lang=lang), "mrr") == 1
    assert collolab.evaluate(table, dictionary=entries, lang=lang).summary["mrr"].eq(1).all()


def test_a_node_typed_as_a_form_scores_0_without_candidates():
    table = evaluate(counts(EYE), dictionary=pairs(("eye", "blue"), ("ear", "deaf")), nodes=["eyes", "ears"])
    assert value(table, "mrr") == 0.5


def test_covered_nodes_score_0_when_there_are_no_candidates_at_all(tmp_path):
    none, entries = counts(EYE).head(0), pairs(("eye", "blue"))
    assert value(evaluate(none, dictionary=entries, nodes=["eye"]), "precision") == 0
    with pytest.raises(InputError, match="no candidates"):
        evaluate(none, dictionary=entries)
    none.to_csv(tmp_path / "c.csv", index=False)
    entries.to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "s.toml").write_text('[candidates]\nfile = "c.csv"\nnodes = ["eye"]\n[dictionary]\nfile = "d.csv"')
    run_study(tmp_path / "s.toml", tmp_path / "out")
    assert value(pd.read_csv(tmp_path / "out/metrics.csv"), "precision") == 0


def test_every_pair_of_a_node_counts_against_the_recall_of_bare_counts():
    entries = pd.DataFrame({"node": "eye", "collocate": ["blue", "bright red"]})
    assert value(evaluate(counts(EYE, pattern=""), dictionary=entries), "recall") == 0.5


def test_an_item_worded_as_a_candidates_phrase_is_that_candidate():
    table = counts(("голос", "послышаться")).assign(phrase="послышался голос")
    gold = pd.DataFrame({"item": ["Послышался голос"], "score": [1.0]})
    assert value(evaluate(table, gold=gold), "precision") == 1


def test_a_rated_pair_keeps_its_own_score():
    gold = pairs(("eye", "blue bluer"), score=[0.5, -1.0])
    table = evaluate(counts(("eye", "blue")), gold=gold)
    assert (value(table, "gold_score"), value(table, "precision")) == (0.5, 1)


def test_a_gold_standard_saved_by_r_has_na_for_what_is_missing():
    gold = read_gold(File("g.csv", b"node,collocate,sd,score,verdict\neye,NA,NA,1,NA\neye,old,NA,NA,undecided\n"))
    assert gold["collocate"].tolist() == ["NA", "old"]
    assert gold["score"].isna().tolist() == [False, True]


def test_counting_options_are_not_ignored_for_a_file_of_candidates(tmp_path):
    (tmp_path / "s.toml").write_text('[candidates]\nfile = "c.csv"\nmin_freq = 9\n[dictionary]\nfile = "d.csv"')
    with pytest.raises(InputError, match="min_freq under"):
        run_study(tmp_path / "s.toml", tmp_path / "out")


def test_the_answer_names_a_clear_gap_behind_an_unclear_lead():
    # Of ten items "steady" finds one for every node and "poor" none. "erratic" finds five or none.
    words = [f"w{at}" for at in range(20)]
    table = counts(*((f"n{node}", " ".join(words)) for node in range(8)))
    at, lucky = np.tile(np.arange(20), 8), np.repeat(np.arange(8) < 2, 20)
    table = table.assign(poor=at, steady=np.where(at == 0, 99, at), erratic=np.where(lucky, -at, at))
    gold = table[["node", "collocate"]].assign(score=np.where(at < 5, 1.0, -1.0))
    found = Conclusion(compare(table, gold, measures=["erratic", "steady", "poor"]).by_reference["gold"])
    assert found.headline == "erratic or steady may be the best."
    assert "poor is ruled out" in found.detail


def test_a_bad_cell_of_an_own_measure_is_named_with_file_and_line(command, tmp_path):
    rows = ["node,collocate,f,f_node,f_collocate,n,mine", "", "ear,big,3,9,9,99,n/a", "eye,big,3,9,9,99,#DIV/0!"]
    (tmp_path / "c.csv").write_text("\n".join(rows))
    (tmp_path / "d.csv").write_text("node,collocate\neye,big")
    said = command("evaluate", "c.csv", "--dictionary", "d.csv", "--measures", "mine", "--nodes", "eye", status=2)
    assert "c.csv, line 4: mine is '#DIV/0!'" in said.stderr
    assert len(collolab.score(tmp_path / "c.csv")) == 2


def test_a_measure_may_be_a_categorical_column_or_go_by_its_label():
    table = counts(EYE).assign(mine=pd.Categorical([1, 2]))
    found = collolab.evaluate(table, dictionary=pairs(("eye", "good")), measures=["mine", "logDice"], k=1)
    assert found.summary["precision"]["dictionary"].to_dict() == {"mine": 1, "log_dice": 0}


@pytest.mark.filterwarnings("error")
def test_ratings_under_our_own_column_names_need_no_note():
    assert len(collolab.gold(pd.DataFrame({"rater": ["a", "b"], "item": "blue eye", "rating": [4, 5]})).items) == 1


def test_a_phrase_that_the_tagger_put_in_two_patterns_is_rated_in_both():
    both = pd.concat([counts(("нос", "горбатый"), pattern=name) for name in ("adj-noun", "verb-noun")])
    table = evaluate(both.reset_index(drop=True), gold=pd.DataFrame({"item": ["горбатый нос"], "score": [1.0]}))
    assert value(table, "judged", pattern="verb-noun") == value(table, "judged", pattern="adj-noun") == 1


def test_two_wordings_of_a_pair_pass_from_gold_to_evaluate(tmp_path):
    ratings = pd.DataFrame({"rater": "a", "item": ["blue eye", "blue eyes"], "rating": [5, 4]})
    collolab.gold(ratings.assign(node="eye", collocate="blue")).items.to_csv(tmp_path / "g.csv", index=False)
    assert value(evaluate(counts(("eye", "blue")), gold=read_gold(tmp_path / "g.csv")), "gold_score") == 0.75


def test_lemmas_beside_one_rating_hold_for_the_whole_item():
    rows = [("a", "blue eyes", 5, "eye", "blue"), ("b", "blue eyes", 4, "", ""), ("a", "odd", 1, "", "")]
    items = collolab.gold(pd.DataFrame(rows, columns=["rater", "item", "rating", "node", "collocate"])).items
    assert items[["ratings", "node"]].to_numpy().tolist() == [[2, "eye"], [1, ""]]


def test_a_heading_in_another_language_is_no_entry():
    text = "Словник;;\n№;Словосочетание;Помета\n1;густая борода;\n2;карие глаза;разг.\n3;лить слёзы;\n"
    assert read_dictionary(File("d.csv", text.encode())).entries["line"].tolist() == [3, 4, 5]


def test_tuning_keeps_its_intervals_within_the_metrics_range():
    gold = pd.concat([pairs(("eye", "blue"), score=1.0), pairs(("ear", "big"), score=-1.0)])
    summary = collolab.evaluate(counts(("eye", "blue"), ("ear", "big")), gold).tune()
    assert (summary["low"].min(), summary["high"].max()) == (-1, 1)


def test_results_leave_memory_at_once_since_a_server_seldom_looks_for_cycles():
    gc.disable()
    try:
        results = compare(counts(EYE, ("ear", "deaf")), dictionary=pairs(("eye", "blue"), ("ear", "deaf")))
        assert dashboard(results)
        ranking = weakref.ref(results.comparison.ranking)
        del results
        assert ranking() is None
    finally:
        gc.enable()
