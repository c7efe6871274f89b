import pytest

from collolab.core.base.errors import InputError
from collolab.core.linguistics.patterns import PATTERNS, Kind, parse_pattern, pattern_named


@pytest.mark.parametrize(
    ("sequence", "name"),
    [("adj noun", "adj-noun"), ("VERB NOUN", "verb-noun"), ("[NOUN] ADP NOUN", "nmod"), ("ADV + VERB", "adv-verb")],
)
def test_a_sequence_means_what_the_named_pattern_does(sequence, name):
    one, other = parse_pattern(sequence, "en"), parse_pattern(name, "en")
    assert (one.kind, one.head, one.dependent, one.node) == (other.kind, other.head, other.dependent, other.node)
    assert [slot.tags for slot in one.slots] == [slot.tags for slot in other.slots]


def test_word_order_is_the_languages():
    assert parse_pattern("adj-noun", "ru").ordered
    assert parse_pattern("adj-noun", "es").sides == parse_pattern("verb-noun", "de").sides == ("after", "before")
    assert (parse_pattern("noun-noun", "en").node, parse_pattern("noun-noun", "sk").node) == (1, 0)


def test_a_literal_word_is_in_the_collocate_and_an_optional_one_is_not():
    pattern = parse_pattern("[noun] Of det? noun")
    assert (pattern.name, pattern.kind) == ("[NOUN] of DET? NOUN", Kind.ATTRIBUTE)
    assert (pattern.collocates, pattern.scored) == ([1, 3], [3])


@pytest.mark.parametrize("text", ['VERB "part" ADP', "VERB up", "* и? NOUN", 'NOUN "2" NOUN', "NOUN 的 NOUN"])
def test_a_sequences_name_reads_back_as_the_same_pattern(text):
    assert parse_pattern(parse_pattern(text).name) == parse_pattern(text)


@pytest.mark.parametrize("text", ["", "NOUN", "ADJ NUON", "ADJ? NOUN", "of the", "[ADJ] [NOUN]", "[of] NOUN", "* " * 6])
def test_a_sequence_that_makes_no_pair_is_refused(text):
    with pytest.raises(InputError):
        parse_pattern(text)


def test_either_word_can_be_the_node():
    def roles(name, tag):
        return [one.node_role for one in parse_pattern(name).around(tag)]

    assert (roles("obj", "VERB"), roles("obj", "NOUN"), roles("obj", "ADJ")) == (["head"], ["dependent"], [])
    assert (roles("nmod", "NOUN"), roles("noun-noun", "NOUN")) == (["head", "dependent"], ["head"])
    assert roles("[ADJ] NOUN", "NOUN") == []


def test_another_tools_pattern_is_any_two_words():
    pattern = pattern_named("object_of")
    assert (pattern.name, pattern.ordered, pattern.needs_tags) == ("object_of", False, False)


def test_every_pattern_has_a_plain_name_of_its_own():
    labels = {pattern_named(name).label.lower() for name in PATTERNS}
    assert len(labels) == len(PATTERNS)
    assert pattern_named("obj").label == "Verb + object"
