from tests.corpus.support import vertical


def test_index_and_then_concordance(command, tmp_path):
    (tmp_path / "c.vert").write_text(vertical("Her/PRON grey/ADJ hairs/NOUN/hair ./PUNCT", "grey/ADJ hair/NOUN"))
    assert (
        "6 tokens in 2 sentences and 2 documents"
        in command("index", "c.vert", "--out", "i", "--lang", "English").stderr
    )
    lines = command("concordance", "i", "--node", "hair", "--collocate", "grey", "--subcorpus", "half=1").stdout
    assert lines.splitlines() == ["document,left,match,right", "d1,Her,grey hairs,."]


def test_a_malformed_file_exits_with_its_line_and_leaves_nothing(command, tmp_path):
    (tmp_path / "c.vert").write_text("a\tDET\ta\nb\tNOUN\tb\nc\tNOUN\n")
    assert "c.vert, line 3: has 2 columns" in command("index", "c.vert", "--out", "i", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["c.vert"]


def test_a_text_in_no_known_language_is_read_without_tags(command, tmp_path):
    (tmp_path / "ha.txt").write_text("ha ha ha ha")
    done = command("extract", "ha.txt", "--pattern", "bigram")
    assert "ha,bigram,ha,ha ha,3,4,4,4," in done.stdout
    assert "--lang" in done.stderr
    (tmp_path / "zh.txt").write_text("他摸了摸浓密的胡子。", "utf-8")
    assert "--lang" in command("extract", "zh.txt", "--pattern", "bigram", status=2).stderr
