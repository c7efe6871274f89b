import pandas as pd
import pytest

import collolab
from collolab.core.association.counts import read_counts
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.fitness import PhraseChecker
from collolab.core.judgements.options import Design


def candidates(*rows):
    table = pd.DataFrame([row.split(",") for row in rows], columns=["node", "pattern", "collocate", "phrase"])
    return read_counts(table.assign(f=range(len(rows) + 3, 3, -1), f_node=100, f_collocate=50, n=10_000))


@pytest.mark.parametrize(
    ("lang", "row", "is_certain"),
    [
        ("ru", "слеза,adj-noun,полный,полные слез", True),
        ("ru", "жизнь,verb-noun,быть,быть жизнь", True),
        ("ru", "нос,adj-noun,самый,самый нос", True),
        ("ru", "рука,verb-noun,схватиться,схватиться рука", True),
        ("ru", "суп,verb-noun,есть,есть суп", False),
        ("ru", "борода,adj-noun,бокрястый,бокрястыми бородой", False),
        ("en", "time,verb-noun,be,be time", True),
        ("en", "rate,noun-noun,%,% rate", True),
        ("ru", "дверь,adj-noun,косяк,косяк двери", None),
        ("ru", "внимание,verb-noun,обращать,не обращать внимания", None),
        ("ru", "сердце,verb-noun,замирать,сердце замирает", None),
        ("ru", "дверь,verb-noun,хлопать,хлопать дверью", None),
        ("en", "love,obl,be in,be in love", None),
    ],
)
def test_a_flaw_is_certain_doubtful_or_absent(lang, row, is_certain):
    (flaw,) = PhraseChecker(lang).flaws(candidates(row))
    assert (flaw and flaw.is_certain) is is_certain


def test_bare_lemmas_are_not_blamed_for_their_grammar():
    bare = candidates("борода,adj-noun,густой,густой борода", "рука,verb-noun,махнуть,махнуть рука")
    assert len(allocate(bare, Design(), lang="ru").items) == 2


TWINS = candidates(
    "голова,adj-noun,большой,большая голова",
    "голова,adj-noun,больший,большая голова",
    "голова,verb-noun,большой,большая голова",
    "голова,verb-noun,быть,быть голова",
    "голова,verb-noun,поднять,поднять голову",
)


def test_unfit_phrases_are_left_out_and_twins_are_asked_once():
    allocation = allocate(TWINS, Design())
    assert allocation.items[["collocate", "phrase"]].values.tolist() == [
        ["большой", "большая голова"],
        ["поднять", "поднять голову"],
    ]
    assert list(allocation.unfit) == ["быть голова"]


def test_one_items_ratings_count_for_its_twins():
    gold = allocate(TWINS, Design()).items[["node", "pattern", "collocate"]].assign(score=[0.8, -0.5])
    metrics = collolab.evaluate(TWINS, gold, measures=["freq"]).metrics.query("node == 'голова'")
    values = metrics.set_index(["pattern", "metric"])["value"]
    assert values["adj-noun", "precision"] == values["adj-noun", "recall"] == 1
    assert values["verb-noun", "precision"] == pytest.approx(1 / 3)
    assert values["verb-noun", "judged"] == pytest.approx(2 / 3)


def test_a_word_that_nearly_always_has_another_tag_is_doubtful(make_index):
    index = make_index([["video/VERB games/NOUN/game", "play/VERB games/NOUN/game", *["a/DET video/NOUN"] * 30]])
    items = candidates("game,verb-noun,video,video games", "game,verb-noun,play,play games")
    assert PhraseChecker("en", index).flaws(items) == [("video is mostly tagged NOUN, and here VERB", False), None]


def test_a_parse_shows_that_the_noun_after_a_verb_is_its_subject_or_none_of_its_own(tmp_path):
    row = "1\t{}\t{}\tVERB\t_\tNumber=Sing|VerbForm=Fin\t0\troot\t_\t_\n2\t{}\t_\tNOUN\t_\tNumber=Sing\t1\t{}\t_\t_\n\n"
    uses = ["observó observar papá nsubj", "pecó pecar agua obl", "bebió beber agua obj"]
    (tmp_path / "a.conllu").write_text("".join(row.format(*use.split()) for use in uses) * 3, "utf-8")
    index = collolab.index(tmp_path / "a.conllu", lang="es")
    allocation = allocate(collolab.extract(index, patterns="verb-noun"), Design(), lang="es", index=index)
    assert (set(allocation.items["phrase"]), list(allocation.unfit)) == (
        {"observó papá", "beber agua"},
        ["pecar agua"],
    )
