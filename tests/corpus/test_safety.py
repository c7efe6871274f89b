"""Archives, limits, damaged input, and builds that do not finish."""

import bz2
import errno
import gzip
import io
import json
import lzma
import pickle
import shutil
import tarfile
import weakref
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collolab.core.base import archives
from collolab.core.base.errors import InputError
from collolab.core.corpus import indexing
from collolab.core.corpus.counting.counts import count_pairs
from collolab.core.corpus.index import store
from collolab.core.corpus.index.store import MANIFEST, Index
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.search.matches import available
from collolab.core.corpus.search.query import Query
from collolab.core.corpus.wording.concordance import concordance
from tests.corpus.support import pairs, vertical
from tests.corpus.test_formats import TEI
from tests.servers import eventually

TEXT = vertical("grey/ADJ hair/NOUN | séd/VERB a/DET hair/NOUN ./PUNCT").encode()
CONLLU = b"# newdoc id = a\n1\tgrey\tgrey\tADJ\t_\t_\t2\tamod\t_\t_\n2\thair\thair\tNOUN\t_\t_\t0\troot\t_\t_\n\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, link=None):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        if link:
            entry = tarfile.TarInfo("link.vert")
            entry.type, entry.linkname = tarfile.SYMTYPE, link
            archive.addfile(entry)
    return data.getvalue()


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "corpus.vert").write_bytes(TEXT)
    return path


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress(TEXT),
        bz2.compress(TEXT),
        lzma.compress(TEXT),
        zipped({"a/b.vert": TEXT, "__MACOSX/a/._b.vert": b"x", "a/.DS_Store": b"x", "a/cover.png": b"\x89PNG\0\0\0\1"}),
        gzip.compress(tarred({"./b.vert.xz": lzma.compress(TEXT), "LICENSE": b"Free for all."})),
        tarred({"inner.zip": zipped({"b.vert": TEXT})}),
    ],
    ids=["gzip", "bzip2", "xz", "zip", "tar", "nested"],
)
def test_packed_files_are_recognised_by_their_content(indexed, packed):
    assert pairs(indexed(packed)) == {"grey hair": 1}


def test_an_archive_reaches_nothing_outside_itself(tmp_path, corpus):
    (folder := tmp_path / "a/b").mkdir(parents=True)
    (folder / "c.tar").write_bytes(tarred({"../../out.vert": TEXT, str(tmp_path / "abs.vert"): TEXT}, link=str(corpus)))
    index = build_index([folder / "c.tar"], folder / "index")
    assert len(index.documents) == 2
    assert index.documents["file"][0] == "c.tar/out.vert"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "corpus.vert"]


def test_an_archive_that_unpacks_without_end_is_refused(indexed, monkeypatch):
    monkeypatch.setattr(archives, "UNPACK_ALLOWANCE", 2**20)
    with pytest.raises(InputError, match="unpacks to more than 200 times"):
        indexed(lzma.compress(TEXT * 100_000, preset=0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(TEXT))))), "packed more than 4 times"),
        (TEXT + b"a" * 2**20 + b"\tNOUN\ta\n", "line 13: is longer than 1 MB"),
        (TEXT + b"a" * 50 * 2**20, "longer than 32 MB"),
        (b"<s>\n" + b"a\tNOUN\ta\n" * 100_001, "line 2: starts a sentence of more than 100,000 tokens"),
        (b"<TEI>" + b"<hi>" * 300 + b"<w>a</w>" + b"</hi>" * 300 + b"</TEI>", "more than 256 deep"),
        (
            b"<doc %s>\n" % b" ".join(b'a%d="1"' % at for at in range(201)) + b"a\tNOUN\n",
            "200 kinds of document metadata",
        ),
        (gzip.compress(TEXT)[:-12], "is damaged"),
        (zipped({"a.vert": TEXT})[:-30], "is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is not a text file"),
        (b"", "holds no tokens"),
    ],
    ids=["nesting", "line", "endless line", "sentence", "XML depth", "metadata", "gzip", "zip", "picture", "empty"],
)
def test_input_past_a_limit_or_damaged_is_refused(indexed, content, message):
    with pytest.raises(InputError, match=message):
        indexed(content)


def test_xml_entities_read_no_file_and_cannot_multiply(indexed, corpus):
    outside = f'<!DOCTYPE TEI [<!ENTITY e SYSTEM "{corpus.as_uri()}">]>'
    multiplying = "".join(f'<!ENTITY e{"x" * at} "{("&e" + "x" * (at + 1) + ";") * 10}">' for at in range(9))
    for declaration in (outside, f'<!DOCTYPE TEI [<!ENTITY e{"x" * 9} "ha">{multiplying}]>'):
        with pytest.raises(InputError, match="not well-formed"):
            indexed(f"{declaration}<TEI><w>&e;</w></TEI>")


EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.sampled_from(
        [b"", b"\t", b"\n", b"\r", b"<", b">", b" ", b"_", b"\xff", b"\0", b"-", b"#", b"&", b"9" * 12, b"<doc>\n"]
    ),
)
SEEDS = [
    ("vertical", TEXT * 2),
    ("conllu", CONLLU * 3),
    ("tei", TEI.encode()),
    ("word_tag", b"<doc>\ngrey_JJ hair_NN ._.\n" * 3),
]
SEEDS += [("vertical", zipped({"a": TEXT})), ("vertical", tarred({"a": TEXT})[:800]), ("vertical", lzma.compress(TEXT))]


@settings(max_examples=250)
@given(st.sampled_from(SEEDS), st.lists(EDITS, min_size=1, max_size=5), st.booleans())
def test_damaged_files_are_read_or_refused_and_never_crash(indexed, seed, edits, skip):
    format, data = seed
    for share, cut, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + cut :]
    with suppress(InputError):
        index = indexed(data, format=format, skip_malformed=skip, lang="ru")
        table = count_pairs(index, Query(available(index), min_freq=1)).table
        assert index.word_table["frequency"].sum() == index.documents["tokens"].sum() == index.n
        assert (table["f"] <= index.n).all()
        concordance(index, "hair", "grey")


@pytest.mark.parametrize("share", [0, 0.6, 0.8, 1])
def test_a_cancelled_build_keeps_the_old_index_and_leaves_nothing_else(tmp_path, corpus, share, monkeypatch):
    monkeypatch.setattr("collolab.core.corpus.indexing.QUICKLY_COUNTED", 0)
    old = build_index([corpus], tmp_path / "index")

    def cancel(done, stage):
        if done >= share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index([corpus], tmp_path / "index", progress=cancel)
    assert Index.open(tmp_path / "index").id == old.id
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.vert", "index"]


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, corpus, monkeypatch):
    def full(*arguments, **named):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(indexing._NewIndex, "_write", full)
    with pytest.raises(InputError, match="the disk is full"):
        build_index([corpus], tmp_path / "index")
    assert list(tmp_path.iterdir()) == [corpus]


def test_the_next_build_removes_what_a_killed_one_left(tmp_path, corpus):
    (tmp_path / ".index.building-abc/new").mkdir(parents=True)
    build_index([corpus], tmp_path / "index")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.vert", "index"]


def test_a_folder_of_other_files_is_never_replaced(tmp_path, corpus):
    with pytest.raises(InputError, match="is not an index"):
        build_index([corpus], tmp_path)
    build_index([corpus], tmp_path / "index")
    (tmp_path / "index/notes.txt").write_text("Mine.")
    with pytest.raises(InputError, match=r"notes\.txt"):
        build_index([corpus], tmp_path / "index")


def test_an_index_inside_its_corpus_folder_is_not_read_as_part_of_it(tmp_path, corpus):
    assert [build_index([tmp_path], tmp_path / "index").n for _ in range(2)] == [6, 6]


def test_an_index_of_another_version_or_cut_short_says_so(tmp_path, corpus):
    folder = build_index([corpus], tmp_path / "index").folder
    (folder / "tokens.bin").write_bytes(b"1234")
    with pytest.raises(InputError, match="damaged index"):
        pairs(Index.open(folder))
    (folder / MANIFEST).write_text(json.dumps({"version": 0}))
    with pytest.raises(InputError, match="another version"):
        Index.open(folder)


def test_an_index_is_shared_for_a_while_but_never_once_it_is_replaced_or_gone(tmp_path, corpus, monkeypatch):
    folder = build_index([corpus], tmp_path / "index").folder
    first = store.open_index(folder)
    assert store.open_index(folder) is first
    rebuilt = build_index([corpus], folder)
    monkeypatch.setattr(store._open, "_seconds", 0)
    second = weakref.ref(store.open_index(folder))
    assert eventually(lambda: second() is None)
    assert store.open_index(folder).id == rebuilt.id != first.id
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="not an index"):
        store.open_index(folder)


def test_an_index_for_one_job_writes_its_positions_when_they_are_first_needed(tmp_path, corpus):
    whole = build_index([corpus], tmp_path / "whole")
    passing = build_index([corpus], tmp_path / "passing", lasting=False)
    expected = pairs(whole, "bigram")
    assert pairs(passing, "bigram") == expected != {}
    assert not (passing.folder / "positions.bin").exists()
    node = next(iter(expected)).split()[-1]
    assert pairs(passing, "bigram", nodes=[node]) == pairs(whole, "bigram", nodes=[node]) != {}
    for file in [*whole.folder.glob("*.bin"), *whole.folder.glob("*.arrow")]:
        assert file.read_bytes() == (passing.folder / file.name).read_bytes(), file.name
    sent = pickle.loads(pickle.dumps(build_index([corpus], tmp_path / "sent", lasting=False)))
    assert pairs(sent, "bigram") == expected
