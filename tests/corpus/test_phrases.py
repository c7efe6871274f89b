import pytest

from tests.corpus.support import pairs, vertical

BEARD = "седая/ADJ/седой борода/NOUN | "


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("густой/ADJ бородой/NOUN/борода | " * 3 + "Густая/ADJ/густой борода/NOUN", "густая борода"),
        (BEARD + "густой/ADJ бородой/NOUN/борода", "густая борода"),
        (BEARD + "синей/ADJ/синий бороды/NOUN/борода", "синяя борода"),
        (BEARD + "трясущейся/ADJ/трястись бородой/NOUN/борода", "трясущаяся борода"),
        (BEARD + "поглаживая/ADJ/поглаживать бороду/NOUN/борода", "поглаживая бороду"),
        ("густой/ADJ бородой/NOUN/борода", "густой бородой"),
        ("злое/ADJ/злой лицо/NOUN | большим/ADJ/большой лицом/NOUN/лицо", "большое лицо"),
        ("злое/ADJ/злой лицо/NOUN | свежего/ADJ/свежий лица/NOUN/лицо", "свежее лицо"),
        ("тихий/ADJ голос/NOUN | глухим/ADJ/глухой голосом/NOUN/голос", "глухой голос"),
        (
            "злые/ADJ/злой слёзы/NOUN/слеза | горькая/ADJ/горький слеза/NOUN | "
            + "горькими/ADJ/горький слезами/NOUN/слеза | " * 2,
            "горькие слёзы",
        ),
    ],
)
def test_a_russian_adjective_and_noun_are_nominative_where_the_corpus_allows(indexed, text, phrase):
    assert phrase in pairs(indexed(vertical(text), lang="ru"), column="phrase").values()


@pytest.mark.parametrize(
    ("lang", "text", "phrase"),
    [
        ("ru", "Махнул/VERB/махнуть своей/DET рукой/NOUN/рука", "махнуть рукой"),
        ("ru", "закрыл/VERB/закрыть глаза/NOUN/глаз | закрыв/VERB/закрыть глаза/NOUN/глаз", "закрыть глаза"),
        ("ru", "раздался/VERB/раздаться голос/NOUN", "раздался голос"),
        ("ru", "дрожала/VERB/дрожать рука/NOUN", "дрожала рука"),
        ("ru", "не/PART спускал/VERB/спускать глаз/NOUN", "не спускать глаз"),
        ("en", "Made/VERB/make a/DET final/ADJ policy/NOUN decision/NOUN", "make a decision"),
        ("en", "plays/VERB/play an/DET important/ADJ role/NOUN", "play a role"),
        ("en", "made/VERB/make a/DET big/ADJ effort/NOUN", "make an effort"),
        (
            "en",
            "took/VERB/take place/NOUN | takes/VERB/take place/NOUN | took/VERB/take his/PRON place/NOUN",
            "take place",
        ),
        ("de", "traf/VERB/treffen eine/DET Entscheidung/NOUN/entscheidung", "eine Entscheidung treffen"),
    ],
)
def test_a_verb_and_noun_read_as_people_say_them(indexed, lang, text, phrase):
    assert list(pairs(indexed(vertical(text), lang=lang), "verb-noun", "phrase").values()) == [phrase]


def test_capitals_stay_only_where_they_belong_to_the_word(indexed):
    text = "BLUE/ADJ/blue EYES/NOUN/eye | Spanish/ADJ art/NOUN | new/ADJ DNA/NOUN"
    assert set(pairs(indexed(vertical(text), lang="en"), column="phrase").values()) == {
        "blue eyes",
        "Spanish art",
        "new DNA",
    }
