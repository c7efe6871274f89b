"""Parses, from files and from raw text, and what else CoNLL-U says of its tokens."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest

from collolab.core.base.arrays import TEXT, hashes, lookup_column
from collolab.core.base.errors import InputError
from collolab.core.corpus import MANIFEST, taggers
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.taggers import choice, pipelines
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.tagsets import RELATIONS
from tests import needs
from tests.corpus.support import contents, pairs, tiny_units, vertical


def conllu(sentence):
    """Tokens written form/TAG/head/label, or with a lemma after those."""
    rows = [[*token.split("/"), token.split("/")[0]][:5] for token in sentence.split()]
    lines = [f"{at}\t{row[0]}\t{row[4]}\t{row[1]}\t_\t_\t{row[2]}\t{row[3]}\t_\t_\n" for at, row in enumerate(rows, 1)]
    return "".join(lines) + "\n"


def needs_pipeline(name):
    needs.full_run(f"the spaCy pipeline {name}")
    if name not in pipelines.installed_pipelines():
        pytest.skip(f"the spaCy pipeline {name} is not installed")


def relations(index):
    lemmas = [lemma for document in contents(index) for sentence in document for *_, lemma in sentence]
    arcs = enumerate(zip(index.column("relations").tolist(), index.column("heads").tolist(), strict=True))
    return {f"{lemmas[at + distance]} {RELATIONS[code]} {lemmas[at]}" for at, (code, distance) in arcs if code}


def test_english_labels_become_universal_ones(indexed):
    text = "Tea/NOUN/2/nsubjpass poured/VERB/0/ROOT into/ADP/2/prep cups/NOUN/3/pobj of/ADP/4/prep tin/NOUN/5/pobj"
    expected = {"poured nsubj tea", "poured obl cups", "cups case into", "cups nmod tin", "tin case of"}
    assert relations(indexed(conllu(text))) == expected


def test_german_labels_become_universal_ones(indexed):
    text = (
        "Er/PRON/2/sb hat/AUX/0/ROOT mit/ADP/8/mo Mühe/NOUN/3/nk wichtige/ADJ/6/nk Ziele/NOUN/8/oa "
        "schnell/ADV/8/mo erreicht/VERB/2/oc"
    )
    expected = {"erreicht nsubj er", "erreicht obl mühe", "mühe case mit", "ziele amod wichtige", "erreicht obj ziele"}
    assert relations(indexed(conllu(text))) == expected | {"erreicht advmod schnell"}


def test_an_auxiliary_with_an_object_is_a_full_verb(indexed):
    assert pairs(indexed(conllu("Wir/PRON/2/sb haben/AUX/0/ROOT Angst/NOUN/2/oa")), "obj") == {"haben Angst": 1}


@pytest.mark.parametrize("lemma", ["stellen", "vorstellen"])
@pytest.mark.parametrize("label", ["svp", "compound:prt"])
def test_a_separable_verb_is_joined_to_its_particle(indexed, lemma, label):
    text = conllu(f"stellt/VERB/0/root/{lemma} Pläne/NOUN/1/obj/Plan vor/ADP/1/{label}")
    assert pairs(indexed(text, lang="de"), "obj") == {"vorstellen Plan": 1}


def test_an_english_particle_is_neither_joined_nor_a_compound(indexed):
    text = conllu("gave/VERB/0/root up/ADP/1/compound:prt hope/NOUN/1/obj")
    assert relations(indexed(text, lang="en")) == {"gave obj hope"}


def test_to_is_a_preposition_only_before_a_noun_phrase(indexed):
    [[sentence]] = contents(indexed("went_VBD to_TO the_DT school_NN to_TO quickly_RB learn_VB"))
    assert [tag for form, tag, _ in sentence if form == "to"] == ["ADP", "PART"]


def test_haben_in_stts_is_a_full_verb_where_it_helps_no_other(indexed):
    text = "Wir_PPER haben_VAFIN Angst_NN ._$.\nSie_PPER hat_VAFIN Urlaub_NN gemacht_VVPP ._$.\n"
    [sentences] = contents(indexed(text))
    assert [sentence[1][1] for sentence in sentences] == ["VERB", "AUX"]


SPANISH = """1\tTaza\ttaza\tNOUN\t_\tGender=Fem|Typo=Yes\t0\troot\t_\t_
2-3\tdel\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tel\tel\tDET\t_\t_\t4\tdet\t_\t_
4\tté\tté\tNOUN\t_\t_\t1\tnmod\t_\tGloss=tea|SpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_

"""


def test_features_spacing_and_multiwords_are_kept_across_blocks_and_skipped_sentences(indexed):
    with tiny_units():
        index = indexed(SPANISH + SPANISH.replace("5\t.", "9\t.") + SPANISH, skip_malformed=True)
    features = index.features(index.column("tokens")).to_pylist()
    assert features == ["Gender=Fem", "", "", "", ""] * 2
    assert index.glued(np.arange(10)).tolist() == [False, False, True, True, False] * 2
    assert index.multiwords.to_numpy().tolist() == [[1, 2, "del"], [6, 2, "del"]]


def test_a_corpus_without_them_says_so(indexed):
    index = indexed(vertical("grey/ADJ hair/NOUN"))
    assert index.glued(np.arange(2)) is None and index.multiwords.empty
    assert index.features(index.column("tokens")).to_pylist() == ["", ""]


def test_features_do_not_split_the_vote_for_a_forms_usual_text(indexed):
    forms = [("Sheep", "Nom")] * 2 + [("sheep", case) for case in ("Nom", "Acc", "Dat")]
    index = indexed("".join(f"1\t{form}\tsheep\tNOUN\t_\tCase={case}\t0\troot\t_\t_\n\n" for form, case in forms))
    assert set(index.texts(index.spelling_table["usual"]).tolist()) == {"sheep"}


def test_conllu_plus_is_read_by_the_columns_that_it_names(indexed):
    text = "# global.columns = ID FORM UPOS DEPREL HEAD MWE\n1\tgrey\tADJ\tamod\t2\t*\n2\thair\tNOUN\troot\t0\t*\n"
    assert pairs(indexed(text), "amod") == {"grey hair": 1}
    with pytest.raises(InputError, match="line 3: has not as many columns as the line above"):
        indexed(text.replace("\t2\t*", "\t2"))


def test_an_index_with_the_older_keys_finds_its_words(indexed):
    folder = indexed(vertical("breite/ADJ/breit Straßen/NOUN/Straße")).folder
    for name, keyed in (("words", "lemma"), ("spellings", "text")):
        table = pa.ipc.open_file((folder / f"{name}.arrow").read_bytes()).read_all().to_pydict()
        keys = pa.array([word.casefold() for word in table[keyed]], TEXT)
        schema = pa.ipc.open_file((folder / f"{name}.arrow").read_bytes()).schema
        with pa.ipc.new_file(str(folder / f"{name}.arrow"), schema) as file:
            file.write_table(pa.table(table | {"key": keys, "lookup": lookup_column(hashes(keys))}, schema=schema))
    (folder / MANIFEST).write_text(json.dumps(json.loads((folder / MANIFEST).read_text()) | {"version": 1}))
    for typed in ("Straße", "straßen"):
        assert pairs(Index.open(folder), nodes=[typed]) == {"breit Straße": 1}


@pytest.mark.parametrize(
    ("lang", "tagger", "text", "expected"),
    [
        ("es", None, "Ella bebió una taza del café negro.", {"beber obj taza", "taza nmod café", "café case de"}),
        (
            "de",
            "de_core_news_md",
            "Er stellt neue Pläne vor. Wir haben Angst.",
            {"vorstellen obj plan", "haben obj angst"},
        ),
        ("en", "en_core_web_md", "She drank a cup of tea.", {"drink obj cup", "cup nmod tea", "tea case of"}),
        ("es", None, "La reunión tuvo lugar en una isla muy pequeña.", {"tener obj lugar", "pequeño advmod muy"}),
        ("es", None, "Visitó islas volcánicas durante muchos años.", {"isla amod volcánico", "visitar obl año"}),
        ("fr", None, "Il joue un rôle dans la lutte entre les partis.", {"jouer obj rôle", "parti case entre"}),
        ("es", None, "A mediados de año visitó las ruinas mayas.", {"ruina amod maya", "visitar obj ruina"}),
        ("es", None, "Quiero decirte una cosa.", {"decir obj cosa"}),
        ("fr", None, "Il craint l'opinion publique.", {"opinion amod public"}),
        ("en", "en_core_web_md", "The trees shed their leaves.", {"shed obj leaf"}),
        ("ru", "slovnet", "Он боится введения такой же дозы прозерина.", {"доза nmod прозерин"}),
        ("ru", "slovnet", "Он принял очень важное решение.", {"принять obj решение", "решение amod важный"}),
    ],
)
def test_raw_text_keeps_its_parse(indexed, lang, tagger, text, expected):
    if tagger != "slovnet":
        needs_pipeline(language(lang).pipeline)
    index = indexed(text, lang=lang, tagger=tagger)
    assert expected <= relations(index)
    assert index.glued(np.array([0, index.n - 2])).tolist() == [False, True]
    assert index.summary["features"]


@pytest.mark.parametrize("dash", ["-", "—", "--", "–"])
def test_dialogue_dashes_and_old_accents_hide_no_word(indexed, dash):
    needs_pipeline("es_core_news_md")
    text = "-¿Vienes?-dijo don Juan-. Voy á casa de Gómez-Urquijo -agregó el padre- con -5 grados."
    index = indexed(re.sub(r"-(?![U5])", dash, text), lang="es")
    tokens = [token for sentence in contents(index)[0] for token in sentence]
    assert {("dijo", "VERB", "decir"), ("agregó", "VERB", "agregar"), ("á", "ADP", "a")} < set(tokens)
    assert {("don", "PROPN", "don"), ("padre", "NOUN", "padre"), (dash, "PUNCT", dash)} < set(tokens)
    assert {"Gómez-Urquijo", "-5"} < {form for form, *_ in tokens}
    assert index.glued(np.arange(3)).all()


def test_without_a_pipeline_the_command_that_installs_one_is_named(indexed, monkeypatch):
    monkeypatch.setattr(choice, "installed_pipelines", list)
    index = indexed("Ella bebió una taza de café.", lang="es")
    assert not index.summary["tagged"]
    assert index.notes[-1].text.endswith("run this once: collolab install es")
    assert "slovnet" in taggers.advice("ru").text


def test_a_language_without_a_pipeline_is_named():
    with pytest.raises(InputError, match="no pipeline for Slovak"):
        pipelines.install_pipeline(language("sk"))
