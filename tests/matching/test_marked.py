"""Published data as a reference: a corpus with marked expressions, and counts with labels."""

import lzma

import pandas as pd
import pytest

import collolab
from collocations.models import Extraction
from collolab.core.association.counts import read_counts
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.matching.dictionary import read_dictionary
from collolab.core.matching.entries import match_phrases
from evaluation.models import GoldStandard
from tests.evaluation.test_dictionary_pages import upload
from tests.metrics.studies import counts


def sentence(words, marks, streusle=False):
    """A verb, a word that depends on the noun, and the noun. `marks` says which of them are in an expression."""
    rows = []
    for number, (word, head, mark) in enumerate(zip(words.split(), (0, 3, 1), marks, strict=True), 1):
        relation = "case" if word == "into" else "dep"
        cells = [number, word.title(), word, "_", "_", "_", head, relation, "_", "_"]
        if streusle:
            cells += ["_"] * 5 + [f"1:{number}" if mark == "x" else "_"] + ["_"] * 3
        else:
            cells.append("*" if mark != "x" else "1:LVC.full" if number == 1 else "1")
        rows.append("\t".join(map(str, cells)))
    return "# text = " + words + "\n" + "\n".join(rows) + "\n\n"


def corpus(streusle=False):
    marked = [("take a walk", "x.x")] * 2 + [("take a walk", "..."), ("take a cake", "..."), ("take a bow", "x.x")]
    marked += [("take a bow", "..."), ("take into account", "xxx")]
    return "".join(sentence(words, marks, streusle) for words, marks in marked).encode()


@pytest.mark.parametrize(
    "file",
    [
        File("c.cupt", corpus()),
        File("c.txt", corpus().replace(b"\n", b"\r\n")),
        File("c.cupt.xz", lzma.compress(corpus())),
        File("c.conllulex", corpus(streusle=True)),
    ],
)
def test_a_pair_is_an_entry_if_most_of_its_occurrences_are_marked(file):
    entries = read_dictionary(file).entries
    assert entries["phrase"].tolist() == ["take, walk", "take, into", "take into account"]
    candidates = counts(("walk", "take"), ("bow", "take"), ("cake", "take"), pattern="verb-noun")
    assert match_phrases(entries, candidates, lang="en").query("status == 'matched'")["node"].tolist() == ["walk"]


def test_a_marked_corpus_is_added_on_the_page(signed_in, project):
    preview = upload(signed_in, project, lzma.compress(corpus()))
    assert "most of its occurrences are marked" in signed_in.get(preview).text
    signed_in.post(preview, {"add": ""})
    assert project.dictionaries.get().size == 3


def test_a_corpus_without_marks_says_so():
    with pytest.raises(InputError, match="no pair of words is mostly marked"):
        read_dictionary(File("c.cupt", sentence("take a cake", "...").encode()))


def test_two_nouns_are_missed_neither_from_the_adjectives_nor_from_the_verbs():
    def statuses(phrases, lang, node):
        candidates = pd.concat([counts((node, "x")), counts((node, "x"), pattern="verb-noun")], ignore_index=True)
        return match_phrases(pd.DataFrame({"phrase": phrases}), candidates, lang=lang)["status"].tolist()

    assert statuses(["право голоса", "рабочий голос"], "ru", "голос") == ["misfit", "absent"]
    assert statuses(["water level", "raise the level"], "en", "level") == ["misfit", "absent"]


def labelled(*headings):
    rows = [f"rain,{word},{f},500,900,100000,{labels}" for word, f, labels in PAIRS]
    return File("l.csv", "\n".join(["node,collocate,f,f_node,f_collocate,n," + ",".join(headings), *rows]).encode())


PAIRS = [("heavy", 50, "1,no"), ("wet", 40, "0,no"), ("light", 30, "1,yes"), ("fat", 20, "0,yes"), ("odd", 9, ",no")]


def precision(*given, **options):
    return collolab.evaluate(*given, measures=["freq"], k=2, **options).summary["precision"].item()


def test_counts_with_labels_are_their_own_gold_standard():
    file = labelled("fixed", "idiom")
    with pytest.raises(InputError, match="fixed, idiom") as raised:
        precision(file, file)
    assert raised.value.setting == "gold_column"
    assert precision(file, gold_column="Fixed") == precision(file, file, gold_column="fixed") == 0.5
    assert precision(file, gold_column="idiom") == 0
    assert precision(labelled("b.TP", "b.kind"), labelled("b.TP", "b.kind")) == 0.5


def test_an_uploaded_lists_labels_become_a_gold_standard_with_one_button(signed_in, project):
    listed = Extraction(project=project, name="List")
    listed.table = read_counts(labelled("fixed", "idiom"))
    listed.save()
    gold = f"{project.get_absolute_url()}gold/"
    assert "Use idiom" in signed_in.get(gold).text
    signed_in.post(f"{gold}make/", {"labels": "fixed"})
    scores = GoldStandard.objects.get().items.set_index("collocate")["score"]
    assert scores.gt(0).to_dict() == {"heavy": True, "wet": False, "light": True, "fat": False}
