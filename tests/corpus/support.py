"""Small corpora written in one line, and an index read back as plain lists."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from collolab.core.base import archives
from collolab.core.corpus.counting import counter as counting
from collolab.core.corpus.counting.counts import count_pairs
from collolab.core.corpus.index import shards, vocabulary
from collolab.core.corpus.reading import blocks, inputs
from collolab.core.corpus.search.query import Query
from collolab.core.linguistics.tagsets import COARSE


def vertical(*documents):
    """Each document is sentences with | between them, of tokens written form/TAG or form/TAG/lemma."""
    lines = []
    for number, document in enumerate(documents, 1):
        lines.append(f'<doc id="d{number}" half="{number % 2}">')
        for sentence in filter(str.strip, document.split("|")):
            rows = [[*token.split("/"), token.split("/")[0]][:3] for token in sentence.split()]
            lines += ["<s>", *map("\t".join, rows), "</s>"]
        lines.append("</doc>")
    return "\n".join(lines) + "\n"


def contents(index):
    """The documents, as lists of sentences of (form, tag, lemma's key)."""
    tokens, tags = index.column("tokens"), index.column("tags")
    forms = index.spelling_table.text("text").take(tokens).to_pylist()
    keys = index.word_table.text("key").take(index.spelling_table["word"][tokens]).to_pylist()
    documents = []
    for start, stop in zip(index.document_starts, index.document_starts[1:], strict=False):
        documents.append([])
        for at in range(start, stop):
            if tags[at] & 0x80:
                documents[-1].append([])
            documents[-1][-1].append((forms[at], COARSE[tags[at] & 0x1F], keys[at]))
    return documents


def pairs(index, pattern="adj-noun", column="f", **query):
    table = count_pairs(index, Query([pattern], **{"min_freq": 1} | query)).table
    return dict(zip(table["collocate"] + " " + table["node"], table[column], strict=True))


@contextmanager
def tiny_units(size=7):
    """Blocks, shards and batches of a few tokens, so that a small corpus crosses every seam."""
    sizes = [(blocks, "BLOCK_BYTES", 30 * size), (inputs, "CHUNK_BYTES", 11 * size), (archives, "HEAD_BYTES", 600)]
    sizes += [
        (shards, "SHARD_TOKENS", size),
        (vocabulary, "_LEAST_MERGE", size),
        (counting, "_MATCHES_A_PASS", 80 * size),
    ]
    sizes += [(counting, "_BATCH_LOOKED_UP", size), (counting, "_BATCH_SCANNED", 10 * size)]
    sizes += [(counting, "_MATCHES_AT_ONCE", 16 * size), (counting, "_PART_ROWS", size)]
    with ExitStack() as stack:
        for module, name, value in sizes:
            stack.enter_context(patch.object(module, name, value))
        yield
