import html
import io
import re

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collocations import services
from collocations.models import Extraction
from collolab.core.corpus.search.query import Query
from collolab.jobs.models import Job
from tests.corpora import add_corpus

SKETCH = b"Collocate,Freq,Coll. freq.\nthick,8,40\ngrey,5,100\n"


@pytest.fixture
def find(signed_in, corpus, at):
    return lambda **fields: signed_in.post(at("candidates/new/"), {"patterns": "adj-noun"} | fields, follow=True)


def link(page, text):
    return html.unescape(re.search(f'href="([^"]*)"[^>]*>{text}</a>', page.text)[1])


def counts(extraction=None):
    return (extraction or Extraction.objects.first()).table.set_index("collocate").f.to_dict()


def test_typed_nouns_are_resolved_or_reported(find):
    text = find(nodes="Борода, волосы\nхвост").text
    assert "Read волосы as a form of волос" in text and "Not found in the corpus: хвост" in text
    assert "густая борода" in text and "<b>" not in text


def test_a_mistyped_noun_is_offered_in_its_likely_spelling(find, signed_in, at):
    page = find(nodes="волосы, бородa, хвост")  # The second ends in a Latin letter.
    assert "Did you mean борода?" in page.text
    assert page.text.count("Not found") == 1 and "Correct the spelling" in page.text
    form = signed_in.get(at(f"candidates/new/?like={Extraction.objects.get().pk}&respell")).context["form"]
    assert form["nodes"].value() == "волосы, борода, хвост"


def test_no_list_is_made_if_no_noun_is_found(find):
    assert "Not found in the corpus: хвост" in find(nodes="хвост").text
    assert not Extraction.objects.exists()


def test_a_merge_adds_up_is_recorded_and_holds_in_the_concordance(find, signed_in, at):
    assert "пышная → пышный" in find(nodes="борода", merges="пышная = пышный").text
    assert counts()["пышный"] == 4
    page = signed_in.get(at("pair/?node=борода&collocate=пышный&pattern=adj-noun"))
    assert page.context["concordance"].total == 4
    assert "пышная = пышный" in signed_in.get(at(f"candidates/new/?like={Extraction.objects.get().pk}")).text


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"stop_words": "седая <b>"}, {"густой": 15}),
        ({"subcorpus": "author=Gogol"}, {"густой": 3, "седой": 20}),
        ({"min_freq": 20}, {"седой": 23}),
        ({"unit": "form"}, {"густой": 12, "седой": 23, "<b>": 3}),
        ({"patterns": [], "sequences": "verb adp noun"}, {"гладить в": 3}),
        ({"patterns": "window", "left": 2, "right": 0, "min_freq": 6}, {"гладить": 6, "густой": 15, "седой": 23}),
    ],
)
def test_settings_reach_the_count(find, fields, expected):
    find(nodes="борода", **fields)
    assert counts() == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"merges": "a b"}, "Line 1"), ({"sequences": "NOUN BLAH"}, "no pattern"), ({"patterns": []}, "one pattern")],
)
def test_a_bad_setting_is_explained(find, fields, message):
    assert message in find(**fields).text


def test_measures_can_be_chosen_and_fused(find):
    assert "RRF (MI, logDice)" in find(measures=["fisher"], fused=["mi", "log_dice"]).text
    assert Extraction.objects.get().measures == ["fisher", "rrf:mi+log_dice"]


def test_long_work_becomes_a_job(find, no_wait):
    assert "Every node in Prose" in find().text
    assert Job.objects.first().result_url == Extraction.objects.get().get_absolute_url()


def test_the_whole_list_downloads(signed_in, extraction):
    data = signed_in.get(extraction.get_absolute_url(), {"download": "candidates.csv"}).content
    assert pd.read_csv(io.BytesIO(data)).phrase.tolist() == extraction.table.phrase.tolist()


def test_queries_do_not_grow_with_the_rows(signed_in, corpus):
    made = []
    for query in (Query(nodes=["волос"]), Query(patterns=["adj-noun", "window"], min_freq=1)):
        address = services.extract(corpus, query).get_absolute_url()
        with CaptureQueriesContext(connection) as queries:
            signed_in.get(address)
        made.append(len(queries))
    assert made[0] == made[1]


@pytest.mark.parametrize("in_a_job", [False, True])
def test_an_uploaded_list_asks_for_what_it_lacks(signed_in, at, project, request, in_a_job):
    if in_a_job:
        request.getfixturevalue("no_wait")
    asking = signed_in.post(at("candidates/upload/"), {"file": SimpleUploadedFile("beard.csv", SKETCH)})
    assert asking.context["questions"] == ["node", "f_node", "n"]
    answers = {"token": asking.context["upload"].token, "file_name": "beard.csv", "node": "beard", "f_node": 20}
    assert ">thick</bdi>" in signed_in.post(at("candidates/upload/"), answers | {"n": 10000}, follow=True).text
    assert "thick beard" not in signed_in.get(at("pair/?node=beard&collocate=thick")).text
    assert Extraction.objects.get().corpus is None and not any((project.folder / "uploads").iterdir())


def test_a_bad_table_names_its_line_and_leaves_nothing(signed_in, at, project):
    file = SimpleUploadedFile("counts.csv", b"node,collocate,f,f_node,f_collocate,n\na,b,x,5,5,50\n")
    assert "counts.csv, line 2" in signed_in.post(at("candidates/upload/"), {"file": file}).text
    assert not Extraction.objects.exists() and not any((project.folder / "uploads").iterdir())


def test_a_pair_shows_its_formulas_and_lines(signed_in, extraction, at):
    text = signed_in.get(at("pair/?node=Борода&collocate=гладить&pattern=verb-noun&measure=t")).text
    assert "(3 − 1.8113) / √3" in text
    assert "<mark>гладил</mark> густую <mark>бороду</mark>" in text and "Gogol stories" in text


def test_a_pair_outside_every_list_is_counted_in_the_corpus(signed_in, extraction, at):
    assert signed_in.get(at("pair/?node=борода&collocate=пышный")).context["row"]["f"] == 2
    assert "does not occur" in signed_in.get(at("pair/?node=волос&collocate=густой&pattern=adj-noun")).text


def test_a_concordance_has_pages(signed_in, extraction, at):
    assert "21–23 of 23" in signed_in.get(at("pair/?node=борода&collocate=седой&page=9")).text


@pytest.mark.parametrize(("measure", "first"), [("freq", "седой"), ("delta_p_node", "густой")])
def test_a_words_page_switches_measure(signed_in, corpus, at, measure, first):
    page = signed_in.get(at("word/"), {"word": "бороду", "measure": measure})
    ((heading, tables),) = page.context["classes"]
    assert heading == "As a noun" and len(page.context["nearby"].frame)
    assert [table.caption for table in tables] == ["Adjective + noun", "Verb + noun", "Verb + preposition + noun"]
    assert tables[0].frame.collocate.iloc[0] == first


def test_an_adjective_has_a_page_and_an_unknown_word_a_spelling(signed_in, corpus, at):
    assert signed_in.get(at("word/?word=седая")).context["classes"][0][1][0].frame.f.sum() == 26
    assert "Did you mean борода?" in signed_in.get(at("word/?word=барода")).text


def test_a_verb_is_a_node_from_the_list_to_its_pair_and_its_page(find, signed_in, at):
    page = find(nodes="гладил", patterns=["adj-noun", "verb-noun"])
    assert Extraction.objects.get().patterns == ["verb-noun"]
    (only,) = page.context["lists"]
    (row,) = only.frame.to_dict("records")
    assert (row["node"], row["collocate"], row["phrase"]) == ("гладить", "борода", "гладить бороду")
    for address in (only.columns[0].link(row), at("pair/?node=гладить&collocate=в борода")):
        pair = signed_in.get(address).context
        assert pair["concordance"].total == pair["row"]["f"] == 3
        assert pair["pair"].scored_collocate == "борода"
    assert signed_in.get(link(page, "Charts and other patterns")).context["classes"][0][0] == "As a verb"


def test_a_limit_to_a_subcorpus_shows_and_is_kept(find, signed_in, at):
    page = find(nodes="борода", subcorpus="author=Gogol")
    assert Extraction.objects.get().name == "борода in Prose (author: Gogol)"
    assert "<h1>Mine (author: Gogol)</h1>" in find(nodes="борода", subcorpus="author=Gogol", name="Mine").text
    pair = signed_in.get(at("pair/?node=борода&collocate=седой"))
    assert "author: Gogol" in pair.text
    for address in (link(page, "Charts and other patterns"), link(pair, "Look up борода")):
        word = signed_in.get(address)
        assert "Only in author: Gogol" in word.text and word.context["classes"][0][1][0].frame.f.sum() == 23


def test_a_pairs_examples_come_back_with_its_deleted_corpus(signed_in, corpus, project, vertical, at):
    services.extract(corpus, Query(nodes=["борода"], subcorpus={"author": ["Gogol"]}))
    corpus.delete()
    address = at("pair/?node=борода&collocate=седой")
    assert "Add it again, with its part author: Gogol," in signed_in.get(address).text
    add_corpus(project, vertical, "Again")
    vertical.write_text(vertical.read_text().replace("author=", "writer="))
    add_corpus(project, vertical, "Another")
    page = signed_in.get(address)
    assert page.context["concordance"].total == 20 and "These lines are from Again" in page.text


def test_one_word_is_compared_in_two_subcorpora(signed_in, corpus, at):
    choices = {"word": "борода", "other": "", "subcorpus": "author=Chekhov", "other_subcorpus": "author=Gogol"}
    first, second, _ = signed_in.get(at("compare/"), choices).context["tables"]
    assert (first.frame.collocate.tolist(), second.frame.collocate.tolist()) == (["густой"], ["седой"])


@pytest.mark.parametrize("path", ["corpus/", "candidates/", "word/", "compare/", "pair/?node=a&collocate=b"])
def test_an_empty_project_has_its_pages(signed_in, at, path):
    assert signed_in.get(at(path), follow=True).status_code == 200


def test_another_projects_corpus_cannot_be_named(signed_in, corpus, researcher):
    other = type(corpus.project).start(researcher, name="Other", language="ru")
    assert signed_in.get(f"/projects/{other.pk}/word/?word=борода&corpus={corpus.pk}").status_code == 404


def test_lists_of_the_same_nodes_can_be_told_apart(find):
    for min_freq in (3, 2, 1):
        find(nodes="борода", min_freq=min_freq)
    names = [extraction.name for extraction in Extraction.objects.order_by("pk")]
    assert names == ["борода in Prose", "борода in Prose (2)", "борода in Prose (3)"]


def test_the_tabs_keep_the_corpus_and_its_part(signed_in, corpus, project, vertical, at):
    gogol = services.extract(corpus, Query(nodes=["борода"], subcorpus={"author": ["Gogol"]}))
    services.extract(add_corpus(project, vertical, "Newer"), Query())
    page = signed_in.get(gogol.get_absolute_url())
    for tab in ("Look up a word", "Compare", "Mark a text", "Compare"):
        page = signed_in.get(link(page, tab))
        assert str(getattr(value := page.context["form"]["corpus"].value(), "pk", value)) == str(corpus.pk)
    assert page.context["form"]["subcorpus"].value() == page.context["form"]["other_subcorpus"].value()
    assert signed_in.get(link(page, "Candidates")).url == gogol.get_absolute_url()
    form = signed_in.get(at(f"candidates/?corpus={corpus.pk}&subcorpus=author=Chekhov"), follow=True).context["form"]
    assert form["subcorpus"].value() == ["author=Chekhov"]


@pytest.mark.parametrize(
    "path", ["candidates/{}/?download=list1.csv", "pair/?node=борода&collocate=седой&download=concordance.csv"]
)
def test_a_download_names_its_subcorpus(signed_in, corpus, at, path):
    gogol = services.extract(corpus, Query(nodes=["борода"], subcorpus={"author": ["Gogol"]}))
    assert "author-gogol" in signed_in.get(at(path.format(gogol.pk)))["Content-Disposition"]


def test_a_node_of_a_list_is_found_by_any_of_its_forms(signed_in, corpus):
    every, one = (services.extract(corpus, Query(nodes=nodes)).get_absolute_url() for nodes in ([], ["волос"]))
    assert signed_in.get(every, {"node": "Бороду"}).context["node"] == "борода"
    assert "is not a node of this list" in signed_in.get(one, {"node": "бороду"}).text


def test_two_words_are_not_said_to_be_missing(signed_in, corpus, at):
    text = signed_in.get(at("word/"), {"word": "густая борода"}).text
    assert "as 2 words, and a node is one. Type густая or борода." in text and "Not found" not in text
    assert "Not found in the corpus: густая грива" in signed_in.get(at("word/"), {"word": "густая грива"}).text


def test_a_words_page_names_the_patterns_under_the_minimum(signed_in, corpus, at):
    page = signed_in.get(at("word/"), {"word": "борода", "min_freq": 4})
    assert re.search(r"No pair occurs 4 times or more in\s+Verb \+ noun;", page.text)
    rarer = signed_in.get(at("word/") + link(page, "Show rarer pairs"))
    assert "Verb + noun" in [table.caption for table in rarer.context["classes"][0][1]]


def test_a_comparison_names_its_pattern(signed_in, corpus, at):
    choices = {"word": "борода", "other": "", "subcorpus": "author=Chekhov", "other_subcorpus": "author=Gogol"}
    assert "In the pattern <strong>Adjective + noun</strong>" in signed_in.get(at("compare/"), choices).text
