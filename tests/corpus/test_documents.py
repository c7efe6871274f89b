"""Files that hold more than text, their names, and the tables beside them."""

import gzip
import io
import unicodedata
from itertools import count
from types import SimpleNamespace

import docx
import pandas as pd
import pytest

from collolab.core.base.errors import InputError
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.preview import preview
from collolab.core.corpus.reading import reader
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.taggers import batches
from tests.corpus.support import contents, pairs, tiny_units, vertical
from tests.corpus.test_safety import tarred, zipped

MEANT = ["Tales", "He had a thick beard .", "Her hands were cold ."]
TAGGED = vertical("grey/ADJ hair/NOUN").replace('<doc id="d1" half="1">\n', "").replace("</doc>\n", "")


def sentences(index):
    return [" ".join(form for form, *_ in sentence) for document in contents(index) for sentence in document]


def word_file():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "A running head"
    document.add_heading("Tales")
    paragraph = document.add_paragraph("He had a th")
    paragraph.add_run("ick").italic = True
    inserted = paragraph.add_run(" beard.")._r
    inserted.addprevious(change := docx.oxml.OxmlElement("w:ins"))
    change.append(inserted)
    document.add_table(1, 1).cell(0, 0).text = "Her hands were cold."
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def pdf_file(*pages):
    """A reader rebuilds the table of objects, which this leaves out."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Resources{font}/Contents {len(objects) + 2} 0 R>>"
        )
        text = "BT /F 12 Tf 14 TL 20 380 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


DOCUMENTS = {
    "a.docx": word_file(),
    "a.pdf": pdf_file(
        ["Journal 1", "Tales", "He had a thi-", "ck beard.", "1"],
        ["Journal 2", "Her hands", "2"],
        ["Journal 3", "were cold.", "3"],
    ),
    "a.htm": "<title>No</title><nav>Home</nav><h1>Tales</h1><script>let a</script><p>He had a <b>th</b>ick\nbeard."
    "<!-- no --><p>Her&nbsp;hands were cold.",
    "a.md": "---\ntitle: No\n---\n# Tales\n\nHe had a *thick* [beard](other.md).\n\n- Her hands were cold.\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nTales\n\n2\n00:00:09,000 --> 00:00:10,000\nHe had a <i>thick</i>\n\n"
    "3\n00:00:10,000 --> 00:00:11,000\nbeard.\n- Her hands were cold.\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nTales\n\nNOTE no\n\ncue-2\n00:09.000 --> 00:10.000 align:start\n"
    "<v Ann>He had a thick beard.\n\n00:10.000 --> 00:11.000\nHer hands were cold.\n",
    "a.jsonl": '{"post": "Tales\\nHe had a thick beard."}\n\n{"post": "Her hands were cold.", "b": {"c": 1}}\n',
    "a.xml": "<TEI><teiHeader>No</teiHeader><text><head>Tales</head><p>He had a thick<note>No.</note> be-\n"
    '<lb break="no"/>ard. Her <choice> <sic>hadns</sic> <corr>hands</corr> </choice> were cold.</p></text></TEI>',
    "a.txt": '<doc id="1">\nTales<p>He had a <i>thick</i> beard.\n</doc>\n<doc>\nHer&#32;hands were cold.',
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_only_the_text_of_a_document_is_read(indexed, name):
    assert sentences(indexed(DOCUMENTS[name], name, lang="en")) == MEANT


def test_rolling_captions_count_each_line_once(indexed):
    cues = ["\nhe<00:00:00.500><c> had</c>", "he had\n ", "he had\na thick<00:00:02.500><c> beard</c>", "a thick beard"]
    text = "".join(f"\n00:00:0{at}.000 --> 00:00:0{at + 1}.000 align:start\n{cue}\n" for at, cue in enumerate(cues))
    assert sentences(indexed(f"WEBVTT\nKind: captions\n{text}", lang="en")) == ["he had a thick beard"]


def test_a_folder_may_hold_every_kind_and_says_what_it_left_out(indexed):
    index = indexed(DOCUMENTS | {"b.rtf": r"{\rtf1 No}", "scan.pdf": pdf_file([])}, lang="en")
    assert pairs(index) == {"thick beard": len(DOCUMENTS)}
    assert {"Word", "PDF", "HTML", "JSON Lines"} < set(index.summary["format"].split(", "))
    assert "corpus/b.rtf is an RTF document" in index.notes[0].text
    assert "No text was found in corpus/scan.pdf" in index.notes[1].text
    assert index.documents["b.c"].tolist().count("1") == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mrg", "(ROOT\n  (S (NP (JJ grey) (NN hair))))\n", "bracketed trees"),
        ("a.txt", "word\tcount\nthe\t90\nof\t80\nhair\t3\n", "frequency list"),
        ("a.txt", "  90 grey hair\n  80 old man\n   3 red nose\n", "frequency list"),
        ("a.txt", "90\tgrey\thair\n80\told\tman\n3\tred\tnose\n", "frequency list"),
        ("a.csv", "Rang;Wort;Anzahl\n1;der;90\n2;die;80\n3;und;3\n", "frequency list"),
        ("a.csv", "sentence,token,upos\nA red hat,A,DET\nA red hat,red,ADJ\nA red hat,hat,NOUN\n", "token in each row"),
        ("a.sbv", "0:00:01.000,0:00:03.000\nGrey hair.\n", "subtitles in SBV"),
        ("a.json", '[\n {\n  "text": "Grey hair."\n }\n]', "is JSON"),
        ("a.tex", "% draft\n\\documentclass{article}\nGrey hair.", "LaTeX"),
        ("a.tmx", '<?xml version="1.0"?>\n<tmx><seg>Grey hair and more.</seg></tmx>', "XML other than TEI"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "Word file of the old kind"),
        ("a.docx", word_file()[:-200], "a.docx: is a damaged or locked Word file"),
        ("a.pdf", b"%PDF-1.4 and no more", "a.pdf: is a damaged or locked PDF"),
        ("a.jsonl", '{"text": "Grey hair."}\n{"text": \n', "a.jsonl, line 2: is not a JSON object"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_other_structured_files_and_damaged_ones_are_refused_by_name(indexed, name, content, message):
    with pytest.raises(InputError, match=message):
        indexed(content, name, lang="en")


@pytest.mark.parametrize(
    "text", ["1 In the beginning\n2 And the earth\n3 And God said\n", "(I (for one) agree.)", "[1] Grey hair."]
)
def test_prose_that_only_looks_structured_is_read(indexed, text):
    assert indexed(text, lang="en").summary["format"] == "Plain text"


@pytest.mark.parametrize(
    ("title", "encoding", "form", "lang"),
    [
        ("Чёрный монах", "utf-8", "NFC", None),
        ("Чёрный монах", "utf-8", "NFD", "ru"),
        ("Чёрный монах", "cp866", "NFC", None),
        ("Чёрный монах", "cp1251", "NFC", "ru"),
        ("El corazón del niño", "cp850", "NFC", "es"),
        ("Über", "cp850", "NFC", "de"),
    ],
)
def test_names_in_a_zip_are_read_however_it_was_made(indexed, title, encoding, form, lang):
    raw = unicodedata.normalize(form, title).encode(encoding)
    archive = zipped({"x" * len(raw) + ".vert": TAGGED}).replace(b"x" * len(raw), raw)
    assert indexed(archive, lang=lang).documents["name"].tolist() == [title]


def test_the_languages_code_pages_are_tried_and_the_encoding_is_said(indexed):
    index = indexed(vertical("naïve/ADJ man/NOUN").encode("cp1252"), lang="en")
    assert (pairs(index), index.summary["encoding"]) == ({"naïve man": 1}, "cp1252")


@pytest.mark.parametrize("name", ["metadata.csv", "0 list.tsv"])
@pytest.mark.parametrize("ending", [".vert", ""])
def test_a_table_that_names_the_files_is_their_metadata(indexed, name, ending):
    table = f"Author;File;Summary\nAnn Lee;b{ending};A tale of hair\nBo Li;A{ending};A tale of more hair\n"
    index = indexed({"a.vert": TAGGED, name: table, "x/b.vert": TAGGED, "c.vert": TAGGED})
    assert dict(index.documents[["name", "author"]].to_numpy()) == {"a": "Bo Li", "b": "Ann Lee", "c": ""}
    assert f"Took metadata for 2 of 3 documents from corpus/{name}, by its column file." in index.summary["notes"]


def test_a_table_that_names_no_file_is_left_out_unless_it_has_the_text(indexed):
    files = {
        "a.txt": "Grey hair.",
        "metadata.csv": "title,year\nA long tale,1900\n",
        "more.csv": "id,text\n1,Red hair.\n",
    }
    index = indexed(files, lang="en")
    assert sentences(index) == ["Grey hair .", "Red hair ."]
    assert "Left out corpus/metadata.csv" in index.notes[0].text


def test_text_in_another_language_than_the_named_one_gets_a_warning(tmp_path, indexed):
    (path := tmp_path / "a.txt").write_text("He had a thick beard, and it was in the way.")
    assert "seems to be in English, but is read as Russian" in preview(path, ReadOptions("ru")).warning.text
    assert preview(path, ReadOptions("en")).warning is None
    assert indexed(path.read_text(), lang="ru").notes[0].setting == "lang"


@pytest.mark.parametrize("opening", ["<p><font>", "<dd>", "<div>", "<nav><p>", "</html><html><body>", "<p>\x01\x0b"])
def test_no_text_of_a_sloppy_page_is_lost(indexed, opening):
    page = "<html><body>" + f"{opening}Grey hair fell." * 3000
    assert indexed(page, "a.html", lang="sk").summary["sentences"] == 3000


def test_a_control_character_in_markdown_is_a_space(indexed):
    assert sentences(indexed("# Tales\x02\n\nHe had a thick\x1bbeard.", "a.md", lang="en")) == MEANT[:2]


def test_a_damaged_document_is_named_or_on_request_skipped(indexed):
    files = {"a.docx": word_file()[:-200], "b.pdf": b"%PDF-1.4 and no more", "c.txt": "Grey hair."}
    with pytest.raises(InputError, match=r"corpus/a\.docx: is .*damaged.*skip") as refused:
        indexed(files, lang="en")
    assert refused.value.setting == "skip_malformed"
    index = indexed(files, lang="en", skip_malformed=True)
    assert (sentences(index), index.summary["format"]) == (["Grey hair ."], "Plain text")
    assert index.summary["notes"] == ["Skipped as damaged: corpus/a.docx, corpus/b.pdf."]


def test_escaped_markup_is_no_words_and_other_brackets_stay(indexed):
    text = '<doc id="7">\nA thick &lt;a href="Beard%20(hair)&amp;amp;x"&gt;beard&lt;/a&gt;, if 1 &lt; 2 &gt; 0.\n</doc>'
    assert sentences(indexed(text, lang="en")) == ["A thick beard , if 1 < 2 > 0 ."]


def test_a_tei_corpus_without_tags_gives_its_documents_and_their_headers(indexed):
    header = "<teiHeader><titleStmt><title>{0}</title><author><forename>A.</forename><surname>Lee</surname></author>"
    one = f"<TEI>{header}</titleStmt><p>No.</p></teiHeader><text><p>{{0}} hair<lb/>fell.</p></text></TEI>"
    index = indexed(
        f"<teiCorpus><teiHeader>No</teiHeader>{one.format('Grey')}{one.format('Red')}</teiCorpus>", lang="en"
    )
    assert sentences(index) == ["Grey hair fell .", "Red hair fell ."]
    assert index.documents[["name", "author"]].to_numpy().tolist() == [["Grey", "A. Lee"], ["Red", "A. Lee"]]


LEIPZIG = {
    "co_n.txt": "7\t9\t3\t7.9\n" * 5,
    "inv_so.txt": "2\t1\n1\t2\n2\t3\n",
    "sentences.txt": '1\tGrey hair fell\n2\t"Red hair" grew.\n3\t12 men left.\n4\tIt is so.\n',
    "words.txt": "1\thair\t20\n2\tgrey\t10\n3\tred\t5\n",
    "sources.txt": "1\thttp://a.example/1\t2021-04-18\n2\thttp://a.example/2\t2021-04-19\n",
    "import.sql": "CREATE TABLE words;\n",
}


def test_a_leipzig_archive_gives_its_sentences_by_their_sources(indexed):
    files = {f"eng_news_2021_10K/eng_news_2021_10K-{part}": text.encode() for part, text in LEIPZIG.items()}
    index = indexed(gzip.compress(tarred(files)), "eng_news_2021_10K.tar.gz", lang="en")
    assert sentences(index) == ["It is so .", '" Red hair " grew .', "Grey hair fell", "12 men left ."]
    assert index.documents["name"].tolist()[1:] == ["http://a.example/1", "http://a.example/2"]
    assert (index.documents["date"][2], index.summary["notes"]) == ("2021-04-19", [])


@pytest.mark.parametrize("name", ["eng_news_2021_10K-sentences.txt", "renamed.txt"])
def test_the_numbers_of_sentences_are_no_tokens(indexed, name):
    index = indexed(LEIPZIG["sentences.txt"], name, lang="en")
    assert sentences(index) == ["Grey hair fell", '" Red hair " grew .', "12 men left .", "It is so ."]


def parquet_file(rows, **options):
    texts = [f"Grey hair number {at} fell." for at in range(rows)]
    table = {"id": range(rows), "title": [f"Page {at}" for at in range(rows)], "text": [None, *texts[1:]]}
    pd.DataFrame(table | {"links": [[1]] * rows}).to_parquet(saved := io.BytesIO(), **options)
    return saved.getvalue()


@pytest.mark.parametrize("packed", [False, True])
def test_the_rows_of_parquet_files_are_documents_named_by_their_titles(indexed, packed):
    files = {"a.parquet": parquet_file(250, row_group_size=70), "b.parquet": parquet_file(2)}
    index = indexed(zipped(files) if packed else files, lang="sk")
    assert (index.n, index.summary["format"]) == (6 * 250, "Parquet")
    assert index.documents.loc[249, ["name", "id", "line"]].tolist() == ["Page 249", "249", "250"]


def test_a_parquet_file_that_was_cut_short_is_named(indexed):
    with pytest.raises(InputError, match=r"a\.parquet: is a Parquet file that cannot be read"):
        indexed(parquet_file(50)[:-20], "a.parquet", lang="sk")


@pytest.mark.parametrize(("limit", "tokens"), [(1000, 996), (1002, 1002), (5994, 5994), (10**6, 5994)])
@pytest.mark.parametrize("content", [parquet_file(1000), vertical(*["a/X b/X c/X d/X e/X f/X"] * 999)], ids=len)
def test_only_so_many_tokens_are_taken_in_whole_sentences(indexed, content, limit, tokens):
    with tiny_units(300):
        index = indexed(content, lang="sk", max_tokens=limit)
    assert index.n == index.word_table["frequency"].sum() == index.documents["tokens"].sum() == tokens
    assert index.documents["tokens"].iloc[-1] == 6
    assert ("limit" in [note.kind for note in index.notes]) == (tokens < 5994)


@pytest.mark.parametrize("seconds", [0, 60])
@pytest.mark.parametrize("name", ["a.parquet", "a.txt", "a.vert"])
def test_a_preview_estimates_the_whole_size(tmp_path, monkeypatch, name, seconds):
    monkeypatch.setattr("collolab.core.corpus.preview._SECONDS_TO_READ_ON", seconds)
    content = {
        "a.parquet": lambda: parquet_file(20_000, use_dictionary=False),
        "a.txt": lambda: b"Grey hair number 5 fell. " * 20_000,
        "a.vert": lambda: vertical("a/X b/X c/X d/X e/X f/X |" * 20_000).encode(),
    }
    (tmp_path / name).write_bytes(content[name]())
    shown = preview(tmp_path / name, ReadOptions("sk", max_tokens=30_000))
    assert shown.size == pytest.approx(120_000, rel=0.2)
    assert (shown.share_of_enough, shown.tagging_time) == (0.01, None if name == "a.vert" else "less than a minute")


def test_the_time_left_follows_the_pace_of_tagging(tmp_path, monkeypatch):
    """Each of ten batches takes a minute on a clock of the test's own."""
    (tmp_path / "a.txt").write_text("Grey hair fell down.\n\n" * 1000)
    monkeypatch.setattr(batches, "BATCH_SIZE", 2190)
    monkeypatch.setattr(batches, "_WITHOUT_A_POOL", 99)
    monkeypatch.setattr(reader, "time", SimpleNamespace(monotonic=count(0, 60).__next__))
    stages = []
    build_index(tmp_path / "a.txt", tmp_path / "index", ReadOptions("sk"), lambda _, stage: stages.append(stage))
    left = [stage.partition(": ")[2] for stage in stages if stage.startswith("Tagging")]
    assert left[:3] + left[-1:] == ["", "about 8 minutes left", "about 7 minutes left", "less than a minute left"]


def test_a_faulty_json_line_is_counted_across_pieces(indexed):
    with tiny_units(), pytest.raises(InputError, match=r"a\.jsonl, line 201: is not a JSON object"):
        indexed('{"text": "Grey hair."}\n\n' * 100 + "oops\n", "a.jsonl", lang="sk")


def test_the_documents_of_one_file_get_names_of_their_own(indexed):
    index = indexed("Grey hair.\n<doc>\nRed hair.\n<doc>\nNo hair.", "a.txt", lang="sk")
    assert index.documents["name"].tolist() == ["a", "a #2", "a #3"]
