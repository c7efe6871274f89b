import subprocess
import sys
import textwrap
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
import slovnet
from HanTa.HanoverTagger import HanoverTagger
from hypothesis import given
from hypothesis import strategies as st

from collolab.core.base.errors import InputError
from collolab.core.corpus import taggers
from collolab.core.corpus.taggers import batches, choice, russian, segmentation


def sentences(text, lang, tagger=None):
    [result] = taggers.tag_documents([text], lang, tagger)
    return [[tuple(line.split("\t")) for line in block.split("\n")] for block in result.decode().split("\n\n")[:-1]]


def words(text, lang, tagger=None):
    return {form: (tag, lemma) for sentence in sentences(text, lang, tagger) for form, tag, lemma in sentence}


def forms(text, lang="en"):
    return [" ".join(token[0] for token in sentence) for sentence in sentences(text, lang, "built-in")]


def test_each_text_gives_lines_of_form_tag_and_lemma():
    results = list(taggers.tag_documents(["Her hands shook.", "", "It rained."], "en"))
    assert results[:2] == [b"Her\tPRON\ther\nhands\tNOUN\thand\nshook\tVERB\tshake\n.\tPUNCT\t.\n\n", b""]
    assert results[2].startswith(b"It\t")


@pytest.mark.parametrize(
    ("lang", "text", "form", "reading"),
    [
        ("ru", "Он сказал это дрожащим голосом.", "дрожащим", ("ADJ", "дрожащий")),
        ("ru", "У неё были вьющиеся чёрные волосы.", "вьющиеся", ("ADJ", "вьющийся")),
        ("ru", "Он жил в сгоревшем лесу.", "сгоревшем", ("ADJ", "сгоревший")),
        ("ru", "Мальчик, читающий книгу, молчал.", "читающий", ("VERB", "читать")),
        ("ru", "Он мой лучший друг.", "лучший", ("ADJ", "лучший")),
        ("ru", "Какое это счастье!", "счастье", ("NOUN", "счастье")),
        ("ru", "Она смотрела из больших окон.", "больших", ("ADJ", "большой")),
        ("en", "They watched the rising tide.", "rising", ("ADJ", "rising")),
        ("en", "We pay for it by raising taxes.", "raising", ("VERB", "raise")),
        ("en", "We have a plan.", "have", ("VERB", "have")),
        ("en", "We have not made a plan.", "have", ("AUX", "have")),
        ("en", "The dry leaves fell.", "leaves", ("NOUN", "leaf")),
        ("de", "Die laufenden Kosten sind hoch.", "laufenden", ("ADJ", "laufend")),
        ("de", "Er hat alte Häuser gekauft.", "Häuser", ("NOUN", "Haus")),
        ("nl", "De lopende kosten zijn hoog.", "lopende", ("ADJ", "lopend")),
        ("nl", "De gehate koning is dood.", "gehate", ("ADJ", "gehaat")),
        ("sk", "Mal hustú bradu.", "hustú", ("X", "hustý")),
        ("sk", "Mal hustú bradu.", ".", ("PUNCT", ".")),
        ("und", "Yksi किताब", "किताब", ("X", "किताब")),
    ],
)
def test_words_get_their_tag_and_lemma(lang, text, form, reading):
    assert words(text, lang)[form] == reading


def test_invisible_differences_in_a_text_change_nothing():
    clean = "Густая борода.\nЧёрный чай."
    typed = unicodedata.normalize("NFD", "\ufeffГуста\u0301я\u00a0боро\u00adда.\r\nЧёрный  чай.\r\n")
    assert sentences(typed, "ru") == sentences(clean, "ru")


def test_clitics_dashes_and_symbols_are_tokens():
    assert forms("I don’t see men's hands--or cold 😀 feet in the U.S. at $1,000.50.") == [
        "I do n’t see men 's hands -- or cold 😀 feet in the U.S. at $ 1,000.50 ."
    ]
    assert forms("L'homme qu'il voit aujourd'hui", "fr") == ["L' homme qu' il voit aujourd'hui"]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        ("a diffi-\ncult deci- \r\n  sion", "a difficult decision"),
        ("a well-\nknown Anglo-\nSaxon", "a well-known Anglo-Saxon"),
        ("a deci\u00ad\nsion", "a decision"),
        ("a _very thick_ beard, **red**, in snake_case_names", "a very thick beard, red, in snake_case_names"),
        ("a ﬁnal oﬀer", "a final offer"),
        ("a be\u200dard", "a beard"),
        ("a thi\u200bck\u200b beard.\u200bYes", "a thick beard. Yes"),
        ("ฝน\u200bตก", "ฝน ตก"),
    ],
)
def test_what_printing_put_into_a_text_is_taken_out(printed, meant):
    assert segmentation.paragraphs(printed, "en") == [meant]


def test_haben_is_a_full_verb_unless_it_helps_another():
    text = "Wir haben Angst. Sie hat Urlaub gemacht. Er hatte Hunger gehabt. Ich weiß, dass ihr Zeit habt."
    found = words(text, "de")
    assert [found[form][0] for form in ("haben", "hat", "hatte", "gehabt", "habt")] == [
        "VERB",
        "AUX",
        "AUX",
        "VERB",
        "VERB",
    ]


def test_a_heading_or_a_line_of_a_list_is_a_sentence_of_its_own():
    assert forms("The Cold\nHands shook.") == ["The Cold", "Hands shook ."]
    assert forms("it was cold\nhands shook") == ["it was cold", "hands shook"]


@pytest.mark.parametrize("width", [20, 50, 72, 100])
def test_wrapping_a_text_changes_nothing(width):
    text = "The old man had a thick beard, and it hid a kind face from all who came to his door. " * 8
    assert sentences(textwrap.fill(text, width), "en") == sentences(text, "en")


def test_a_wrapped_line_runs_on_into_a_capital():
    text = "Der alte Mann mit dem dichten Bart und den kalten Händen ging durch den dunklen Wald nach Hause. " * 9
    assert segmentation.paragraphs(textwrap.fill(text, 70)) == [text.strip()]


@pytest.mark.parametrize("lang", ["ru", "en", "sk"])
@given(text=st.text(st.characters(categories=["L", "N", "P", "S", "Z"]) | st.sampled_from(" \n\t.'-аеo"), max_size=60))
def test_any_text_keeps_every_character_in_rows_of_three_fields(lang, text):
    tokens = [token for sentence in sentences(text, lang) for token in sentence]
    assert all(len(token) == 3 and all(token) for token in tokens)
    assert "".join(token[0] for token in tokens) == "".join("".join(segmentation.paragraphs(text)).split())


@pytest.mark.parametrize("lang", ["ru", "en"])
def test_endless_words_and_sentences_are_tagged(lang):
    assert [token[1] for token in sentences("ab" * 5000, lang)[0]] == ["X"]
    assert len(sentences("word " * 3000, lang)[0]) == 3000


@given(st.text("ab .\n", max_size=300), st.integers(2, 40))
def test_pieces_add_up_to_the_text(text, size):
    pieces = list(segmentation.pieces(text, size))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= 1.5 * size


@pytest.mark.parametrize(("lang", "text"), [("en", "She had cold hands. "), ("ru", "У него густая борода. ")])
def test_the_size_of_batches_changes_nothing(monkeypatch, lang, text):
    texts = [text * 50, "", text, text * 7]
    whole = list(taggers.tag_documents(texts, lang))
    monkeypatch.setattr(batches, "BATCH_SIZE", 100)
    with ThreadPoolExecutor(2) as executor:
        assert list(taggers.tag_documents(texts, lang, executor=executor)) == whole
        done = list(batches.tag_passages([segmentation.Passage("", text) for text in texts], lang, None, executor))
    assert len(done) > 8
    assert "".join(passage.data for batch in done for passage, _ in batch) == "".join(texts)


def test_texts_are_read_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 10)
    numbers = count()
    with ThreadPoolExecutor(1) as executor:
        results = taggers.tag_documents((f"text number {n}" for n in numbers), "und", executor=executor)
        assert len(list(islice(results, 5))) == 5
    assert next(numbers) < 100


def test_an_unguarded_script_runs_once_and_uses_a_pool(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom collolab.core.corpus import taggers\n"
        "list(taggers.tag_documents(['short'], 'und'))\n"
        "print('joblib' in sys.modules)\n"
        "[result] = taggers.tag_documents(['Some words. ' * 30000], 'und')\n"
        "print('joblib' in sys.modules, result.count(b'\\n\\n'))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["False", "True", "30000"], "")


@pytest.mark.parametrize(
    ("word", "lang", "reading"),
    [
        ("Слёзы", "ru", ("слеза", "NOUN")),
        ("вьющиеся", "ru", ("вьющийся", "ADJ")),
        ("вьющиеся", "ru", ("виться", "VERB")),
        ("men", "en", ("man", "NOUN")),
        ("oči", "sk", ("oko", None)),
    ],
)
def test_a_word_has_readings_out_of_context(word, lang, reading):
    assert reading in taggers.lemmas(word, lang)


def test_without_the_extra_there_are_no_readings_and_tagging_says_what_to_install(monkeypatch):
    monkeypatch.setattr(choice, "_TEXT_EXTRA", ("a_module_that_is_missing",))
    monkeypatch.setattr(choice, "has_text_extra", choice.has_text_extra.__wrapped__)
    assert taggers.lemmas("men", "en") == []
    with pytest.raises(InputError, match=r"\.\[text\]"):
        taggers.tag_documents(["men"], "en")


def test_a_language_without_tags_or_spaces_is_reported():
    assert "without tags" in taggers.describe("sk")
    with pytest.raises(InputError, match="spaCy"):
        taggers.describe("zh")


@pytest.mark.parametrize("name", ["xx_missing", "os", "/some/folder"])
def test_only_an_installed_pipeline_can_be_named(name):
    with pytest.raises(InputError, match="no spaCy pipeline"):
        taggers.tag_documents(["text"], "en", name)


PIPELINE = """
import spacy

def load(**overrides):
    nlp = spacy.blank("en")
    rules = nlp.add_pipe("attribute_ruler")
    rules.add([[{"LOWER": "hearts"}]], {"POS": "NOUN", "LEMMA": "heart"})
    rules.add([[{"LOWER": "broken"}]], {"POS": "VERB", "LEMMA": "break", "MORPH": "VerbForm=Part"})
    return nlp
"""


def test_an_installed_spacy_pipeline_tags_by_name(tmp_path, monkeypatch):
    (tmp_path / "en_tiny.py").write_text(PIPELINE)
    package = tmp_path / "en_tiny-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: en_tiny\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[spacy_models]\nen_tiny = en_tiny\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "en_tiny" in taggers.describe("en", "en_tiny")
    assert sentences("Hearts.  Broken", "en", "en_tiny") == [
        [("Hearts", "NOUN", "heart"), (".", "PUNCT", ".")],
        [("Broken", "VERB", "break")],
    ]


def test_workers_leave_when_their_parent_is_killed():
    script = (
        "from itertools import repeat\nfrom collolab.core.corpus import taggers\n"
        "for _ in taggers.tag_documents(repeat('Some words. ' * 5000), 'und'): print(flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline()
        parent.kill()
        # The workers share the parent's output, which therefore ends only when they have gone too.
        parent.communicate(timeout=60)
    assert parent.returncode != 0


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "The unglorpable Zibs , who flibbed 12 thick beards in Ur , would n't have rehoused their oxen ."),
        ("de", "Die unzerglorpten Bartputzmaschinen haben im Mai 12 Häuser auf Sylt weggeflibbert ."),
        ("nl", "De ongeglorpte baardmachines hebben in mei 12 huizen op Texel weggeflibberd ."),
    ],
)
def test_the_quicker_search_gives_hantas_own_tags(lang, text):
    ours = choice.built_in(lang)
    hanta = HanoverTagger(ours.model_file)
    assert ours.search.tags(text.split()) == hanta.tag_sent(text.split(), taglevel=0)
    for word in text.lower().split():
        assert dict(ours.model.analyze_forward(word)) == pytest.approx(dict(hanta.analyze_forward(word)))


def test_the_quicker_network_gives_slovnets_own_labels(monkeypatch):
    monkeypatch.setattr(russian, "_TOKENS_AT_ONCE", 5)
    text = ["Он погладил свою густую бороду и махнул рукой .", "Да", "В 1900 году стали стекла бить , а мыла нет !"]
    split = [sentence.split() for sentence in text]
    infer = slovnet.Morph.load(russian.natasha_file("model/slovnet_morph_news_v1.tar")).navec(russian.vectors()).infer
    theirs = [next(infer.decoder(infer.process(infer.encoder([forms])))) for forms in split]
    assert choice.built_in("ru").network.labels(split) == theirs
