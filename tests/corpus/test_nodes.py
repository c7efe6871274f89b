import pandas as pd
import pytest

from collolab.core.association.candidates import find_candidates, scored_parts
from collolab.core.association.counts import read_counts
from collolab.core.base.errors import InputError
from collolab.core.corpus.counting.counts import Counting, count_pairs
from collolab.core.corpus.search.nodes import all_nodes, only_nodes
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.wording.concordance import concordance
from tests.corpus.support import tiny_units, vertical

PLAYS = vertical(
    "play/VERB a/DET role/NOUN | " * 30 + "write/VERB a/DET play/NOUN | " * 6 + "old/ADJ Moscow/PROPN | " * 30,
    "young/ADJ women/NOUN/woman | " * 30 + "odd/ADJ women/NOUN | red/ADJ Moscow/NOUN | in/ADP Paris/PROPN | tail/NOUN",
)


@pytest.fixture
def plays(indexed):
    return indexed(PLAYS, lang="en", columns=["word", "tag", "lemma"])


def found(index, *nodes, patterns=Query.patterns, **query):
    counted = count_pairs(index, Query(patterns, nodes, **query))
    return counted.table, " ".join(map(str, counted.notes))


def parsed(*sentences):
    """Each token is form/TAG/head/relation."""
    rows = ([token.split("/") for token in sentence.split()] for sentence in sentences)
    line = "{0}\t{1}\t{1}\t{2}\t_\t_\t{3}\t{4}\t_\t_\n"
    return "".join("".join(line.format(at, *row) for at, row in enumerate(own, 1)) + "\n" for own in rows)


def test_a_word_is_taken_in_its_commonest_class_and_the_other_is_offered(plays):
    table, notes = found(plays, "play")
    assert table[["node", "pattern", "collocate", "phrase", "f_node", "node_role"]].to_numpy().tolist() == [
        ["play", "verb-noun", "role", "play a role", 30, "head"]
    ]
    assert "type play/noun" in notes
    for table, notes in (found(plays, "Play/NOUN"), found(plays, "play", node_class="noun")):
        assert (table["phrase"].tolist(), notes, "node_role" in table) == (["write a play"], "", False)


def test_one_mistagged_token_does_not_capture_a_form(plays):
    table, notes = found(plays, "women")
    assert table["node"].tolist() == ["woman"]
    assert "type women/noun" in notes
    assert found(plays, "women/noun", min_freq=1)[0]["phrase"].tolist() == ["odd women"]
    assert concordance(plays, "women", "young").total == 30


@pytest.mark.parametrize(
    ("word", "why"),
    [
        ("Paris", "Paris is in the corpus as a name"),
        ("Moscow", "Moscow is mostly a name"),
        ("tail", "no pair that occurs 3 times or more: tail"),
        ("role/verb", "as a noun, and never as a verb"),
    ],
)
def test_a_word_that_is_there_is_never_called_missing(plays, word, why):
    table, notes = found(plays, word)
    assert table.empty and why in notes and "Not found" not in notes


def test_a_word_that_the_patterns_do_not_take_is_told_those_that_do(indexed):
    text = vertical("deeply/ADV regret/VERB | " * 3 + "in/ADP Paris/PROPN")
    index = indexed(text, lang="en", columns=["word", "tag", "lemma"])
    assert "Try adv-verb (“Adverb + verb”) or adv-adj (“Adverb + adjective”)." in found(index, "deeply")[1]
    assert found(index, "deeply", patterns=["adv-verb"])[0]["phrase"].tolist() == ["deeply regret"]
    assert "Try window (“Words nearby”), or a sequence such as '* [PROPN]'." in found(index, "Paris")[1]


def test_a_word_taken_in_its_rarer_class_is_told_so(indexed):
    text = vertical("very/ADV good/ADJ | " * 4 + "very/ADJ end/NOUN | " * 3)
    table, notes = found(indexed(text, lang="en", columns=["word", "tag", "lemma"]), "very")
    assert table["phrase"].tolist() == ["very end"]
    assert "very is mostly an adverb" in notes


def test_a_missing_word_gets_a_spelling(plays):
    assert found(plays, "wmoen", "zzz")[1] == "Not found in the corpus: wmoen, zzz. Did you mean women?"


def test_every_verb_can_be_a_node(plays):
    table, notes = found(plays, node_class="verb")
    assert table["node"].tolist() == ["play", "write"] and "adj-noun has no verb" in notes
    assert set(found(plays, patterns=["window"], node_class="verb")[0]["node"]) == {"play", "write"}
    with pytest.raises(InputError, match="None of these patterns"):
        found(plays, node_class="adverb")


def test_a_query_for_fewer_nodes_or_for_more_keeps_their_class(plays):
    assert only_nodes(plays, Query(), ["play", "women"]).nodes == ["play/noun", "women/noun"]
    assert only_nodes(plays, Query(nodes=["play", "write"]), ["play"]).nodes == ["play/verb"]
    assert all_nodes(plays, Query(nodes=["play", "write", "role"])) == (Query(node_class="verb"), {"role"})


def test_a_relation_has_its_preposition_in_the_collocate_from_either_side(indexed):
    cup = "cup/NOUN/0/root of/ADP/3/case tea/NOUN/1/nmod"
    fall = "fall/VERB/0/root in/ADP/3/case love/NOUN/1/obl"
    copula = "comedy/NOUN/3/nsubj is/AUX/3/cop role/NOUN/0/root"
    index = indexed(parsed(*[cup, fall, copula] * 3), "c.conllu", lang="en")
    table, _ = found(index, "cup", "tea", "fall", "love", "comedy", patterns=["nmod", "obl", "nsubj"])
    assert sorted(zip(table["node"], table["collocate"], table["phrase"], strict=True)) == [
        ("cup", "of tea", "cup of tea"),
        ("fall", "in love", "fall in love"),
        ("love", "fall in", "fall in love"),
        ("tea", "cup of", "cup of tea"),
    ]
    assert concordance(index, "tea", "cup of", "nmod").total == 3


def test_two_nouns_in_both_orders_keep_the_commoner_and_say_so(indexed):
    one, other = "boat/NOUN/2/compound house/NOUN/0/root", "house/NOUN/2/compound boat/NOUN/0/root"
    table, notes = found(
        indexed(parsed(*[one] * 3, *[other] * 4), "c.conllu", lang="en"), "house", patterns=["compound"]
    )
    assert read_counts(table)[["phrase", "f", "node_role"]].to_numpy().tolist() == [["house boat", 4, "dependent"]]
    assert "the other way round: boat house" in notes


def test_an_index_without_the_newer_relations_says_so(indexed):
    index = indexed(parsed("rain/NOUN/2/nsubj fall/VERB/0/root"), "c.conllu", lang="en")
    del index.summary["relations"]
    with pytest.raises(InputError, match="Add the corpus again"):
        found(index, patterns=["nmod"])


def test_the_parts_of_a_long_table_make_up_the_whole(plays):
    query = Query(["window", "adj-noun"], min_freq=1)
    with tiny_units(2):
        parts = list(scored_parts(Counting(plays, query), ["mi", "rsum"]))
    assert len(parts) > 3
    pd.testing.assert_frame_equal(
        pd.concat(parts, ignore_index=True), find_candidates(plays, query, ["mi", "rsum"]).table
    )
