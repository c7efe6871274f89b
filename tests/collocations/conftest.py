import pytest

from collocations import services
from collolab.core.corpus.search.query import Query
from tests.corpora import add_corpus

WORDS = {
    "густая": ("ADJ", "густой"),
    "густую": ("ADJ", "густой"),
    "пышная": ("ADJ", "пышная"),
    "пышную": ("ADJ", "пышный"),
    "седая": ("ADJ", "седой"),
    "седые": ("ADJ", "седой"),
    "<b>": ("ADJ", "<b>"),
    "борода": ("NOUN", "борода"),
    "бороду": ("NOUN", "борода"),
    "волосы": ("NOUN", "волос"),
    "гладил": ("VERB", "гладить"),
    "в": ("ADP", "в"),
    ".": ("PUNCT", "."),
}
TEXTS = {
    "Chekhov": ["густая борода ."] * 12 + ["седая борода .", "седые волосы .", "<b> борода ."] * 3,
    "Gogol": ["гладил густую бороду .", "гладил в бороду ."] * 3
    + ["пышная борода .", "пышную бороду ."] * 2
    + ["седая борода ."] * 20,
}


@pytest.fixture
def vertical(tmp_path):
    lines = []
    for author, sentences in TEXTS.items():
        lines.append(f'<doc id="{author} stories" author="{author}">')
        for sentence in sentences:
            lines += ["<s>", *("\t".join([word, *WORDS[word]]) for word in sentence.split()), "</s>"]
        lines.append("</doc>")
    path = tmp_path / "prose.vert"
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


@pytest.fixture
def corpus(project, vertical):
    return add_corpus(project, vertical, "Prose")


@pytest.fixture
def extraction(corpus):
    return services.extract(corpus, Query(nodes=["борода", "волосы", "хвост"]))


@pytest.fixture
def at(project):
    """The address of a page of the project."""
    return lambda path: f"/projects/{project.pk}/{path}"
