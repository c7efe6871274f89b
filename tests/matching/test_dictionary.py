import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.matching.dictionary import read_dictionary
from collolab.core.matching.entries import STATUSES, listed_in, match_phrases
from tests.metrics.studies import counts, evaluate, pairs, value

RUSSIAN = pd.concat(
    [
        counts(("слеза", "горький"), ("борода", "густой"), ("голос", "седой"), ("рука", "правый")),
        counts(("рука", "махнуть поднять"), ("слеза", "лить"), pattern="verb-noun"),
    ],
    ignore_index=True,
)
ENGLISH = pd.concat(
    [
        counts(("beard", "thick"), ("hand", "free")),
        counts(("hand", "shake give"), ("air", "force"), ("water", "run"), pattern="verb-noun"),
        counts(("house", "boat"), pattern="noun-noun"),
    ],
    ignore_index=True,
)


@pytest.fixture(params=["lemmatiser", "none"])
def either_way(request, monkeypatch):
    if request.param == "none":
        monkeypatch.setattr("collolab.core.corpus.taggers.lemmas", lambda word, lang: [])


def printed(phrases):
    return pd.DataFrame({"phrase": phrases})


def matched(phrase, candidates):
    found = match_phrases(printed([phrase]), candidates).query("status == 'matched'")
    return sorted(found["collocate"] + " " + found["node"])


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Горькие слёзы", ["горький слеза"]),
        ("густа́я борода́", ["густой борода"]),
        ("борода густая", ["густой борода"]),
        ("2. «Густая борода» (разг.)", ["густой борода"]),
        ("махнуть рукой на кого-л.", ["махнуть рука"]),
        ("махнуть/поднять руку", ["махнуть рука", "поднять рука"]),
        ("лить (горькие) слёзы", ["лить слеза"]),
        ("Cлёзы лить", ["лить слеза"]),
        ("седая голова", []),
        ("поднять на руки", []),
    ],
)
def test_russian_entries_match_as_printed(either_way, phrase, expected):
    assert matched(phrase, RUSSIAN) == expected


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("a thick beard", ["thick beard"]),
        ("Beard, thick", ["thick beard"]),
        ("to shake hands (with sb)", ["shake hand"]),
        ("give sb a hand", ["give hand"]),
        ("shake one’s hand", ["shake hand"]),
        ("boat houses", ["boat house"]),
        ("house boat", []),
        ("running water", []),
        ("free hand drawing", []),
    ],
)
def test_english_entries_match_as_printed(either_way, phrase, expected):
    assert matched(phrase, ENGLISH) == expected


def test_a_compound_is_not_a_verb_and_its_object_turned_round():
    assert matched("air force", ENGLISH) == []


def test_the_candidates_own_phrase_matches_where_no_stem_does(either_way):
    assert matched("длинные уши", counts(("ухо", "длинный")).assign(phrase="длинные уши")) == ["длинный ухо"]


@pytest.mark.parametrize(
    ("node", "verb", "phrase", "entry"),
    [("внимание", "обращать", "не обращать внимания", "не внимание"), ("rain", "fall", "the rain fell", "the fall")],
)
def test_a_small_word_in_a_candidates_phrase_is_no_form_of_its_lemmas(either_way, node, verb, phrase, entry):
    assert matched(entry, counts((node, verb), pattern="nsubj").assign(phrase=phrase)) == []


@pytest.mark.parametrize(("node", "collocate", "phrase"), [("accord", "le", "l'accord"), ("Mai", "8.", "8. Mai")])
def test_the_candidates_own_phrase_matches_though_it_reads_as_one_word(node, collocate, phrase):
    assert matched(phrase, counts((node, collocate), pattern="bigram").assign(phrase=phrase)) == [f"{collocate} {node}"]


def test_a_printed_entry_is_a_hit_with_bare_counts(either_way):
    dictionary = read_dictionary(File("d.txt", "Горькие слёзы\n".encode())).entries
    assert value(evaluate(counts(("слеза", "горький"), pattern=""), dictionary=dictionary), "precision") == 1


@pytest.mark.parametrize(
    "entries",
    [
        pd.DataFrame({"phrase": ["махнуть рукой", "тяжёлая рука", "правая рука"]}),
        pairs(("рука", "махнуть тяжёлый правый")),
    ],
)
def test_an_adjective_does_not_count_against_the_verb_list(either_way, entries):
    table = evaluate(RUSSIAN, dictionary=entries)
    assert value(table, "recall", pattern="verb-noun") == 1
    assert value(table, "recall", pattern="adj-noun") == 0.5


def test_an_infinitive_is_no_hit_for_the_participle_that_shares_its_lemma():
    participle = counts(("рука", "поднять")).assign(phrase="поднятые руки")
    found = match_phrases(
        printed(["поднять руку", "поднятые руки"]), pd.concat([RUSSIAN, participle], ignore_index=True)
    )
    assert found["pattern"].tolist() == ["verb-noun", "adj-noun"]


def test_every_entry_says_what_became_of_it():
    phrases = ["густая борода", "рыжая борода", "с глазу на руку", "круглый стол", "борода", "???"]
    statuses = match_phrases(printed(phrases), RUSSIAN)["status"].tolist()
    assert statuses == ["matched", "absent", "misfit", "other", "unread", "unread"]


def test_without_candidates_the_noun_is_the_node():
    found = match_phrases(printed(["Горькие слёзы", "рукой махнуть"]), lang="ru")
    found = found[found["pattern"].isin(["adj-noun", "verb-noun"])]
    assert found[["node", "collocate", "pattern"]].to_numpy().tolist() == [
        ["слеза", "горький", "adj-noun"],
        ["рука", "махнуть", "verb-noun"],
    ]


def test_three_words_match_a_trigram():
    candidates = counts(("soup", "x"), pattern="trigram").assign(collocate="green turtle", phrase="green turtle soup")
    assert matched("Green turtle soups", candidates) == ["green turtle soup"]


def test_phrases_are_found_in_a_word_list_without_any_corpus(either_way):
    rated = pd.DataFrame({"phrase": ["горькая слеза", "смотреть в глаза", "густая борода"]})
    listed = pd.DataFrame({"phrase": ["Слёзы горькие", "смотреть (прямо) в глаза кому-л.", "густой лес"]})
    assert listed_in(rated, listed).tolist() == [True, True, False]


@given(st.lists(st.text("aбв ()/,;-л.'́рука\t\0", max_size=30), min_size=1, max_size=5))
def test_any_text_gets_a_status(phrases):
    found = match_phrases(printed(phrases), RUSSIAN)
    assert set(found["entry"]) == set(range(len(phrases)))
    assert set(found["status"]) <= set(STATUSES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.txt", "thick beard\n\nfree hand\n"),
        ("d.csv", "My list;\nNode;Collocate\nbeard;thick\nhand;free\n"),
        ("d.csv", "id,Phrase\n1,thick beard\n2,free hand\n"),
        ("d.tsv", "thick beard\tnoun\nfree hand\tnoun\n"),
        ("d.csv", "beard,thick beard\nhand,free hand\n"),
        ("d.csv", "beard,thick\nhand,free\n"),
        ("d.txt", "beard, thick\nhand, free\n"),
        ("d.csv", "nr,Substantiv,Adjektiv\n1,beard,thick\n2,hand,free\n"),
        ("d.txt", "nr;modifier;head\n1;thick;beard\n2;free;hand\n"),
        ("d.csv", "id,head,modifier,type\ne1,beard,thick,AN\ne2,hand,free,AN\n"),
        ("d.csv", "head,modifier,use\nbeard,thick,He had grown a thick beard\nhand,free,She was given a free hand\n"),
        ("d.csv", "beard,thick,his thick beard\nhand,free,her free hand\n"),
        ("d.csv", "beard,thick,dichter Bart\nhand,free,freie Verfügung\n"),
        ("d.csv", "beard,noun,thick beard\nhand,noun,free hand\n"),
        ("d.txt", "thick_beard\nfree_hand\n"),
        ("d.txt", "THICK_BEARD\nFREE_HAND\n"),
        ("d.txt", "thick+beard\nfree + hand\n"),
        ("d.csv", "beard,thick+beard\nhand,free+hand\n"),
        ("d.txt", "thick_JJ beard_NN\nfree/ADJ hand/NOUN\n"),
        ("d.txt", "thick-j beard-n\nfree-j hand-n\n"),
        ("d.txt", "thick beard – dichter Bart, Vollbart\nfree hand – Freiheit\n"),
        ("d.csv", "thick beard = Vollbart\nfree hand\n"),
        ("d.txt", "beard: thick, bushy\nhand: cold, free\n"),
        ("d.csv", "id,noun,collocate\n1,beard,thick\n2,hand,free\n"),
        ("d.txt", "thick / beard\nfree / hand\n"),
        ("d.txt", "beard — thick beard\nhand — free hand\n"),
    ],
)
def test_layouts_give_the_same_pairs(name, text):
    found = match_phrases(read_dictionary(File(name, text.encode())).entries, ENGLISH).query("status == 'matched'")
    assert found["collocate"].tolist() == ["thick", "free"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,collocate\nbeard,thick\nhand,\n", "d.csv, line 3: an entry needs"),
        ("node,count\nbeard,12\n", "line 1: the header lacks collocate"),
        ("node,collocate\n", "has no entries"),
    ],
)
def test_a_faulty_table_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_dictionary(File("d.csv", text.encode()))


def test_it_says_which_columns_it_read():
    file = File("d.csv", "id,существительное,прилагательное\n1,борода,густая\n2,слеза,горькая\n".encode("cp1251"))
    assert list(map(str, read_dictionary(file).notes)) == [
        "Read as CP1251 text.",
        "Nodes and collocates, in either order, are in columns 2 (существительное) and 3 (прилагательное).",
    ]


THREE_WORDS = File("d.csv", b"A list,,\nverb,noun,adjective\ngrow,beard,thick\nshake,hand,free\n")


def test_three_columns_of_words_are_a_question():
    with pytest.raises(InputError, match=r"Which two.*2 \(noun\)") as raised:
        read_dictionary(THREE_WORDS)
    assert raised.value.setting == "dictionary_columns"


@pytest.mark.parametrize("columns", [["Noun", "adjective"], ["noun", "3"]])
def test_named_columns_win(columns):
    entries = read_dictionary(THREE_WORDS, columns).entries
    assert entries[["line", "node", "collocate"]].to_numpy().tolist() == [[3, "beard", "thick"], [4, "hand", "free"]]


def test_a_dictionary_of_which_nothing_matches_is_a_question(command, tmp_path):
    ENGLISH.to_csv(tmp_path / "c.csv", index=False)
    (tmp_path / "d.csv").write_text("Deutsch,English\ndichter Bart,thick beard\n")
    asked = command("evaluate", "c.csv", "--dictionary", "d.csv", status=2).stderr
    assert "Phrases are in column 1 (Deutsch). (--dictionary-columns)" in asked
    assert "Dictionary:" in command("evaluate", "c.csv", "--dictionary", "d.csv", "--dictionary-columns", "2").stderr


def statuses(phrases, candidates, lang):
    return match_phrases(printed(phrases), candidates, lang=lang)["status"].tolist()


@pytest.mark.parametrize(("named", "spelled"), [("adj-noun", "ADJ NOUN"), ("verb-noun", "VERB NOUN")])
def test_a_sequence_of_tags_means_what_the_named_pattern_does(either_way, named, spelled):
    own = RUSSIAN[RUSSIAN["pattern"].eq(named)]
    phrases = ["горькие слёзы", "тяжёлая рука", "махнуть рукой", "пожать руку", "рука помощи"]
    assert statuses(phrases, own.assign(pattern=spelled), "ru") == statuses(phrases, own, "ru")
    assert statuses(phrases, own, "ru").count("absent") <= 2


def test_a_verb_can_be_the_node():
    candidates = counts(("force", "door air"), ("make", "decision"), pattern="obj").assign(node_role="head", phrase="")
    phrases = ["to make a decision", "make mistakes", "air force", "make sure", "force the door"]
    assert statuses(phrases, candidates, "en") == ["matched", "absent", "misfit", "misfit", "matched"]


@pytest.mark.parametrize(
    ("lang", "node", "pattern", "collocate", "role", "phrase"),
    [
        ("en", "cup", "nmod", "of tea", "head", "a cup of tea"),
        ("en", "tea", "noun-prep-noun", "cup of", "dependent", "cups of tea"),
        ("ru", "лицо", "obl", "смотреть в", "dependent", "Смотреть в лицо"),
        ("de", "Frage", "obl", "stellen in", "dependent", "etw. in Frage stellen"),
        ("es", "mar", "nmod", "de norte", "head", "mar del Norte"),
        ("es", "vino", "adj-noun", "tinto", "head", "vinos tintos"),
        ("fr", "attention", "verb-noun", "attirer", "dependent", "attirer l’attention"),
        ("en", "regret", "advmod", "deeply", "head", "deeply regret"),
    ],
)
def test_entries_match_in_every_kind_of_pattern(lang, node, pattern, collocate, role, phrase):
    candidates = counts((node, "x"), pattern=pattern).assign(collocate=collocate, node_role=role, phrase="")
    assert statuses([phrase], candidates, lang) == ["matched"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.txt", "beard\n  thick ~\nhand n.\n  cold ~\n  free ~s\n"),
        ("d.txt", "beard: thick ~\nhand: cold ~, free ~\n"),
        ("d.csv", "nr,Stichwort,Wendung\n1,beard,thick ~\n2,hand,cold ~\n3,,free ~\n"),
        ("d.csv", "headword,collocate\nbeard,thick ~\nhand,cold\n,free\n"),
        ("d.csv", "node,collocate\nbeard,thick\nhand,cold\n,free\n"),
        ("d.csv", "beard,thick\nhand,cold\n,free\n"),
    ],
)
def test_a_headword_need_be_written_only_once(name, text):
    found = match_phrases(read_dictionary(File(name, text.encode())).entries, ENGLISH)
    assert (found["collocate"] + " " + found["node"]).tolist() == ["thick beard", "cold hand", "free hand"]


def test_a_blank_among_repeated_headwords_is_an_omission():
    with pytest.raises(InputError, match="line 4"):
        read_dictionary(File("d.csv", b"node,collocate\nhand,free\nhand,cold\n,thick\n"))


def phrases(name, text, columns=()):
    return read_dictionary(File(name, text.encode()), columns).entries["phrase"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "id,collocation,label\n1,thick beard,1\n2,wet hand,0\n3,free hand,1\n",
        "thick beard,TRUE\nwet hand,FALSE\nfree hand,TRUE\n",
        "Wendung;gut\nthick beard;ja\nwet hand;nein\nfree hand;ja\n",
        "node,collocate,hit\nbeard,thick,y\nhand,wet,n\n,free,y\n",
    ],
)
def test_a_column_of_yes_and_no_says_which_rows_are_entries(text):
    assert phrases("d.csv", text) == ["thick beard", "free hand"]
    assert phrases("d.csv", text, ["all"]) == ["thick beard", "wet hand", "free hand"]


def test_of_several_columns_of_labels_one_must_be_named():
    text = "phrase,fixed,idiom\nthick beard,1,0\nwet hand,0,0\nfree hand,1,1\n"
    with pytest.raises(InputError, match=r"2 \(fixed\), 3 \(idiom\)") as raised:
        phrases("d.csv", text)
    assert phrases("d.csv", text, raised.value.proposal[1:]) == ["thick beard", "free hand"]
    assert phrases("d.csv", text, ["phrase", "idiom"]) == ["free hand"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.txt", "thick beard 87\nfree hand 1,031\n"),
        ("d.txt", "thick beard, 87\nfree hand, 31\n"),
        ("d.txt", "  87 thick beard\n  31 free hand\n"),
        ("d.csv", "node,collocate\nbeard.,thick\nhand,free;\n"),
        ("d.csv", "node,collocate\nbeard,thick (87)\nhand,free (31)\n"),
    ],
)
def test_a_count_or_punctuation_beside_an_entry_is_no_part_of_it(name, text):
    assert phrases(name, text) == ["thick beard", "free hand"]


def test_a_number_in_one_entry_of_several_is_a_word():
    assert phrases("d.txt", "catch 22\nfree hand\nthick beard\n")[0] == "catch 22"


def test_a_tilde_that_is_never_first_or_last_comes_before_a_gloss():
    text = "NOUNS\nthick beard ~ Vollbart\nfree hand ~ freie Hand\ncold hand ~ kalte Hand\n"
    assert phrases("d.txt", text)[1:] == ["thick beard", "free hand", "cold hand"]


def test_one_odd_label_does_not_make_every_row_an_entry():
    text = "phrase,label\n" + "".join(f"thick beard{'s' * at},{at % 2}\n" for at in range(10))
    assert len(phrases("d.csv", text + "wet hand,n/a")) == 5
    with pytest.raises(InputError, match=r"line 12: the label '\?'"):
        phrases("d.csv", text + "wet hand,?")
