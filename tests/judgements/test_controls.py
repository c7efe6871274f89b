import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import collolab
from collolab.core.association.counts import read_counts
from collolab.core.corpus.counting.counts import count_pairs
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.taggers.russian import parses
from collolab.core.judgements import controls
from collolab.core.judgements.controls import obvious
from collolab.core.judgements.controls.frames import _groups
from collolab.core.judgements.design.examples import find_examples
from collolab.core.linguistics.keys import pair_keys
from collolab.core.linguistics.patterns import PATTERNS, Kind
from tests.demo.test_fixtures import read
from tests.language_model import real_model  # noqa: F401

COLUMNS = ["node", "pattern", "collocate", "phrase"]
# Subject, verb, adjective, a noun that modifies, and object. Each line's words go with no other line's.
SCENES = [
    ("barber", "shave", "thick", "ginger", "beard"),
    ("senate", "repeal", "federal", "import", "tariff"),
    ("baker", "knead", "sticky", "pizza", "dough"),
    ("sailor", "hoist", "canvas", "storm", "topsail"),
    ("farmer", "plough", "fertile", "wheat", "field"),
    ("doctor", "suture", "shallow", "knife", "wound"),
]
IN_SCENES = [name for name, one in PATTERNS.items() if one.kind not in (Kind.ATTRIBUTE, Kind.OBLIQUE, Kind.ADVERB)]


def conllu(subject, verb, adjective, modifier, noun, number):
    plain = [(subject, "NOUN", 2, "nsubj"), (verb, "VERB", 0, "root"), (adjective, "ADJ", 4, "amod")]
    sentences = [[*plain, (noun, "NOUN", 2, "obj")], [(modifier, "NOUN", 2, "compound"), (noun, "NOUN", 0, "root")]]
    # A mark before each sentence keeps it from repeating its context.
    sentences = [one for words in sentences for one in ([(str(number), "PUNCT", 0, "root")], words)]
    row = "{0}\t{1}\t{1}\t{2}\t_\t_\t{3}\t{4}\t_\t_\n"
    return "".join("".join(row.format(at, *word) for at, word in enumerate(one, 1)) + "\n" for one in sentences)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    # Seen once, fertile beard is no candidate, but no distractor either.
    scenes = [*SCENES * 20, ("barber", "shave", "fertile", "ginger", "beard")]
    scenes += [("writer", "add", "External", "web", "link")] * 40
    text = "".join(conllu(*scene, number) for number, scene in enumerate(scenes))
    text += conllu("editor", "verify", "unsourced", "core", "claim", 0) * 40
    (folder / "scenes.conllu").write_text(text)
    return build_index([folder / "scenes.conllu"], folder / "index", ReadOptions(lang="en"))


def study(index, pattern, nodes=("beard", "barber")):
    return count_pairs(index, Query([pattern], nodes)).table


@pytest.fixture(scope="module")
def counts():
    return read_counts(read("russian/counts"))


@pytest.fixture
def corpus_words_only(monkeypatch):
    monkeypatch.setattr("collolab.core.judgements.controls.frames.narrow_words", lambda *given: [])
    stock = obvious._stock
    monkeypatch.setattr(obvious, "_stock", lambda lang: stock(lang).head(0))


@pytest.mark.parametrize("pattern", [*IN_SCENES, "VERB ADJ NOUN"])
@pytest.mark.usefixtures("corpus_words_only")
def test_every_pattern_has_distractors_that_the_corpus_never_shows_and_anchors_that_it_does(index, pattern):
    pool = study(index, pattern, ["barber" if pattern == "nsubj" else "beard"])
    seen = set(pair_keys(count_pairs(index, Query([pattern], min_freq=1)).table))
    distractors = controls.distractors(pool, pool, 2, index, lang="en")
    anchors = controls.anchors(pool, pool, 2, index, lang="en")
    assert list(distractors) == list(anchors) == COLUMNS
    assert len(distractors) == len(anchors) == 2
    assert {*distractors["pattern"], *anchors["pattern"]} == {pattern}
    assert not seen & set(pair_keys(distractors))
    assert set(pair_keys(anchors)) <= seen - set(pair_keys(pool))
    assert all(row.node in row.phrase and row.collocate in row.phrase for row in distractors.itertuples())


@pytest.mark.usefixtures("corpus_words_only")
def test_a_distractor_is_not_in_the_corpus_the_dictionary_or_among_those_turned_down(index):
    pool = study(index, "adj-noun")
    dictionary = pd.DataFrame([("beard", "", "sticky", ""), ("", "", "", "Canvas beard")], columns=COLUMNS)
    drawn = controls.distractors(pool, pool, 10, index, dictionary, "en", exclude={"beard\tfederal"})
    assert drawn["phrase"].tolist() == ["shallow beard"]


def test_a_dictionarys_pair_is_the_first_anchor_unless_turned_down(index):
    pool = study(index, "adj-noun")
    dictionary = pd.DataFrame([("field", "adj-noun", "fertile", "fertile field")], columns=COLUMNS)
    assert controls.anchors(pool, pool, 1, index, dictionary, "en")["phrase"].tolist() == ["fertile field"]
    others = controls.anchors(pool, pool, 4, index, dictionary, "en", exclude={"field\tfertile"})
    assert len(others) == 4
    assert not {"field", "beard", "link", "claim"} & set(others["node"])


def agree(adjective, noun):
    """By pymorphy's own tags, and not by the cells with which the phrases were made."""
    one, other = adjective.tag, noun.tag
    same_gender = one.number == "plur" or one.gender == other.gender or "ms-f" in other
    return one.case == other.case and one.number == other.number and same_gender


def test_russian_adjectives_agree_with_their_nouns(counts):
    drawn = controls.distractors(counts, counts.query("pattern == 'adj-noun'"), 2, lang="ru")
    assert len(drawn) == 26
    for adjective, noun in drawn["phrase"].str.split():
        assert any(agree(one, other) for one in parses(adjective) for other in parses(noun)), (adjective, noun)


def table(*rows, pattern="verb-noun"):
    frame = pd.DataFrame([row.split(",") for row in rows], columns=["node", "collocate", "phrase"])
    return read_counts(frame.assign(pattern=pattern, f=20, f_node=100, f_collocate=40, n=100_000))


def phrases_for(node, candidates, lang):
    return set(controls.distractors(candidates, candidates[candidates["node"] == node], 9, lang=lang)["phrase"])


@pytest.mark.usefixtures("corpus_words_only")
def test_a_verb_keeps_the_case_that_it_governs():
    candidates = table(
        "рука,пожать,пожать руку",
        "рука,махнуть,махнуть рукой",
        "книга,перелистать,перелистать книгу",
        "голова,кивнуть,кивнуть головой",
        "вода,бояться,бояться воды",
    )
    assert phrases_for("рука", candidates, "ru") == {"перелистать руку", "кивнуть рукой"}


@pytest.mark.usefixtures("corpus_words_only")
def test_an_irregular_noun_goes_where_its_verbs_other_nouns_go():
    candidates = table("ухо,закрыть,закрыть уши", "книга,закрыть,закрыть книгу", "трубка,закурить,закурить трубку")
    assert phrases_for("ухо", candidates, "ru") == {"закурить уши"}


@pytest.mark.parametrize(
    ("lang", "pattern", "rows", "expected"),
    [
        (
            "en",
            "verb-noun",
            ["effort,make,make an effort", "egg,poach,poach an egg", "law,repeal,repeal laws"],
            "poach an effort",
        ),
        (
            "sk",
            "adj-noun",
            ["brada,hustý,hustá brada", "daň,štátny,štátna daň", "reč,úradný,úradná reč", "dom,obytný,obytný dom"],
            "úradná brada",
        ),
        (
            "de",
            "verb-noun",
            ["Frage,stellen,eine Frage stellen", "Suppe,kochen,eine Suppe kochen", "Tisch,decken,den Tisch decken"],
            "eine Frage kochen",
        ),
    ],
)
@pytest.mark.usefixtures("corpus_words_only")
def test_articles_and_endings_fit_in_other_languages(lang, pattern, rows, expected):
    assert phrases_for(rows[0].split(",")[0], table(*rows, pattern=pattern), lang) == {expected}


def test_the_seed_and_not_the_order_of_rows_decides(counts):
    shuffled = counts.sample(frac=1, random_state=1)
    first, again = (controls.distractors(one, one, 2, lang="ru", seed=3) for one in (counts, shuffled))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(controls.distractors(counts, counts, 2, lang="ru", seed=4))


def test_counts_of_the_pools_nouns_alone_fall_back_on_everyday_anchors(counts):
    assert controls.anchors(counts, counts, 2, lang="ru")["phrase"].tolist() == ["крепкий чай", "принять решение"]
    assert controls.anchors(counts, counts, 2, lang="fi").empty
    dictionary = pd.DataFrame([("kahvi", "", "vahva", "vahva kahvi")], columns=COLUMNS)
    assert controls.anchors(counts, counts, 2, None, dictionary, "fi")["phrase"].tolist() == ["vahva kahvi"]


WORDS = st.sampled_from(["beard", "Beard", "thick", "борода", "густой", "NA", "a b", "(", "3", "ё"])


@given(
    st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=8), st.sampled_from(["", "adj-noun", "trigram"]), st.data()
)
def test_any_table_gives_at_most_what_was_asked_and_nothing_from_the_pool(pairs, pattern, data):
    frame = pd.DataFrame(pairs, columns=["node", "collocate"]).assign(pattern=pattern)
    frame = frame[~pair_keys(frame).duplicated()].assign(f=20, f_node=200, f_collocate=200, n=9999)
    candidates = read_counts(frame)
    pool = candidates.head(data.draw(st.integers(0, len(candidates))))
    lang = data.draw(st.sampled_from(["ru", "en", "und"]))
    distractors = controls.distractors(candidates, pool, 1, lang=lang)
    anchors = controls.anchors(candidates, pool, 3, lang=lang)
    assert len(distractors) <= pool["node"].nunique()
    assert len(anchors) <= 3
    assert not set(pair_keys(distractors)) & set(pair_keys(candidates))
    assert not set(pair_keys(anchors)) & set(pair_keys(pool))


def test_bare_lemmas_get_distractors_of_bare_lemmas(counts):
    bare = read_counts(counts.drop(columns="phrase"))
    drawn = controls.distractors(bare, bare, 2, lang="ru")
    assert len(drawn) == 52
    assert (drawn["phrase"] == drawn["collocate"] + " " + drawn["node"]).all()


def stems(drawn):
    return [collocate[:5] for collocate in drawn["collocate"]]


@pytest.mark.parametrize("narrow", [True, False])
def test_no_word_is_lent_twice(counts, narrow, request):
    if not narrow:
        request.getfixturevalue("corpus_words_only")
    drawn = controls.distractors(counts, counts, 2, lang="ru")
    assert len(set(stems(drawn))) == len(drawn) == 52


@pytest.mark.parametrize(
    ("lang", "pattern", "row", "wording"),
    [
        ("en", "verb-noun", "effort,make,make an effort", r"[a-zé-]+ an effort"),
        ("ru", "adj-noun", "война,долгий,долгая война", r"\w+ая война"),
        ("ru", "verb-noun", "война,грозить,грозить войной", r"\w+ть войну"),
        ("sk", "adj-noun", "vojna,svetový,svetová vojna", r"\w+á vojna"),
        ("es", "adj-noun", "guerra,largo,guerras largas", r"guerras \w+as"),
        ("es", "obj", "mujer,amar,amar a la mujer", r"\w+ a la mujer"),
        ("es", "obj", "hombre,temer,temer al hombre", r"\w+ al hombre"),
    ],
)
def test_words_of_narrow_use_are_fitted_to_the_noun(lang, pattern, row, wording):
    drawn = phrases_for(row.split(",")[0], table(row, pattern=pattern), lang)
    assert len(drawn) == 9
    assert all(re.fullmatch(wording, phrase) for phrase in drawn), drawn


def test_a_noun_is_lent_no_word_of_its_own_field():
    candidates = table("pudding,eat,eat a pudding")
    drawn = set(controls.distractors(candidates, candidates, 99, lang="en")["collocate"])
    assert "unbutton" in drawn
    assert not {"knead", "defrost"} & drawn


@pytest.mark.usefixtures("real_model", "corpus_words_only")
def test_the_model_vetoes_plausible_distractors_and_doubtful_anchors():
    rows = ["information,false,false information", "school,medical,medical school", "beard,curly,curly beard"]
    candidates = table(*rows, "unit,repeat,repeat unit", "rain,heavy,heavy rain", pattern="adj-noun")
    candidates.loc[1, ["f", "f_collocate"]] = 40
    pool = candidates.head(1)
    assert controls.distractors(candidates, pool, 1, lang="en", with_model=False)["phrase"][0] == "medical information"
    assert controls.distractors(candidates, pool, 1, lang="en")["phrase"][0] != "medical information"
    assert "repeat unit" in set(controls.anchors(candidates, pool, 4, lang="en", with_model=False)["phrase"])
    vetted = set(controls.anchors(candidates, pool, 4, lang="en")["phrase"])
    assert "repeat unit" not in vetted
    assert "heavy rain" in vetted


@pytest.fixture(scope="module")
def gum(real_data, tmp_path_factory):
    return build_index(
        [real_data / "corpora/gum-conllu.tar.xz"], tmp_path_factory.mktemp("gum") / "index", ReadOptions()
    )


@pytest.mark.parametrize(
    ("pattern", "node"),
    [
        ("nmod", "part"),
        ("obl", "time"),
        ("obl", "use"),
        ("obj", "make"),
        ("advmod", "important"),
        ("compound", "system"),
        ("nsubj", "people"),
        ("verb-prep-noun", "time"),
    ],
)
def test_every_kind_of_pair_has_distractors_with_examples(gum, pattern, node):
    pool = count_pairs(gum, Query([pattern], [node], min_freq=2)).table
    seen = set(pair_keys(count_pairs(gum, Query([pattern], [node], min_freq=1)).table))
    drawn = controls.distractors(pool, pool, 2, gum, lang="en")
    assert len(drawn) == 2
    assert not seen & set(pair_keys(drawn))
    examples = find_examples(drawn.assign(role="distractor"), pool, gum)
    for base, phrase, example in zip(drawn["node"], drawn["phrase"], examples, strict=True):
        lent = [word for word in phrase.split() if len(word) > 3 and word[:2] != base[:2]]
        assert max(lent, key=len)[:3] in example.lower()


@pytest.mark.parametrize(
    ("pattern", "nodes", "lent"),
    [
        ("adj-noun", ["new", "large"], "adjectives"),
        ("obj", ["make", "take"], "verbs"),
        ("adv-adj", ["very"], "adverbs"),
    ],
)
@pytest.mark.parametrize("with_corpus", [True, False])
def test_a_broad_nodes_distractors_are_built_on_its_collocates(gum, pattern, nodes, lent, with_corpus):
    pool = count_pairs(gum, Query([pattern], nodes, min_freq=2)).table
    drawn = controls.distractors(pool, pool, 3, gum if with_corpus else None, lang="en")
    assert len(drawn) == 3 * len(nodes)
    assert set(drawn["node"]) <= set(pool["collocate"])
    assert set(drawn["collocate"]) <= {word for group in _groups()["en"] for word in group.get(lent, "").split()}


def test_nouns_and_adjectives_as_nodes_of_one_study_each_get_their_distractors(gum):
    pool = count_pairs(gum, Query(["adj-noun"], ["new", "way", "time"], min_freq=2)).table
    drawn = controls.distractors(pool, pool, 2, gum, lang="en")
    assert len(drawn) == 6
    assert drawn["node"].value_counts()[["way", "time"]].min() >= 2
    assert "new" not in set(drawn["node"])


def test_no_distractor_is_a_pair_that_a_dictionary_lists_under_its_other_word(gum):
    pool = count_pairs(gum, Query(["adj-noun"], ["new"], min_freq=2)).table
    first = controls.distractors(pool, pool, 2, gum, lang="en")
    listed = first.rename(columns={"node": "collocate", "collocate": "node"}).assign(phrase="")
    assert set(controls.distractors(pool, pool, 2, gum, listed, "en")["phrase"]).isdisjoint(first["phrase"])


def test_a_plan_from_candidates_alone_knows_their_language():
    rows = ["guerra,ganar,ganar la guerra", "razón,perder,perder la razón", "niño,ver,ver el niño"]
    plan = collolab.plan(table(*rows), budget=200, goal="phrases", measures=["freq"])
    narrow = {word for group in _groups()["es"] for word in group["verbs"].split()}
    assert set() < set(plan.query("role == 'distractor'")["collocate"]) < narrow
