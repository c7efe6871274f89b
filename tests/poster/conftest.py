import pytest

from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.options import ReadOptions


@pytest.fixture
def make_index(tmp_path):
    """An index of documents, each a list of sentences such as `hit/VERB the/DET nails/NOUN/nail`."""

    def make(documents, lang="en", **options):
        lines = []
        for number, sentences in enumerate(documents):
            lines.append(f'<doc id="{number}">')
            for sentence in sentences:
                tokens = (token.split("/") for token in sentence.split())
                lines += ["<s>", *("\t".join([*parts, parts[0]][:3]) for parts in tokens), "</s>"]
            lines.append("</doc>")
        (tmp_path / "corpus.vert").write_text("\n".join(lines) + "\n", "utf-8")
        reading = ReadOptions(lang=lang, columns=["word", "tag", "lemma"], **options)
        return build_index([tmp_path / "corpus.vert"], tmp_path / "index", reading)

    return make
