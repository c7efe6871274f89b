"""How a corpus will be read, from its first lines, so that the researcher can correct it before a long import."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd

from collolab.core.base import work
from collolab.core.base.errors import InputError, Note
from collolab.core.corpus import taggers
from collolab.core.corpus.reading import spellings
from collolab.core.corpus.reading.blocks import SENTENCE_START, Tokens
from collolab.core.corpus.reading.documents import document_table
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.reading.reader import Paths, Reader, duration
from collolab.core.linguistics.guessing import language_code
from collolab.core.linguistics.keys import keys_of
from collolab.core.linguistics.languages import Language, language
from collolab.core.linguistics.tagsets import COARSE

SHOWN_TOKENS, SHOWN_ROWS = 60, 8
_MOST_PIECES, _TAGGED_BYTES, _RAW_CHARACTERS, _SECONDS_TO_READ_ON = 50, 200_000, 4000, 0.5
# In novels, so many tokens gave about 100 nouns with more than ten candidates, which a comparison of measures needs.
ENOUGH_TOKENS = 3_000_000


@dataclass
class Preview:
    options: ReadOptions  # as given, with the language filled in
    problem: str | None = None  # why an import with these options would fail. The rest is filled as far as it can be
    format: str | None = None  # a name in formats.FORMATS
    formats: str = ""  # what was read, in words
    encoding: str = ""
    tagset: str | None = None  # a name in tagsets.TAGSETS, or "none"
    tagger: str | None = None  # what will tag raw text, in words
    lang: str | None = None
    columns: Sequence[str] = ()  # the role of each column of `rows`
    rows: Sequence[list[str]] = ()  # a vertical or CoNLL-U file's first rows, as they stand
    text_columns: Sequence[str] = ()  # a table's headings, the one that is read first
    tokens: pd.DataFrame = field(default_factory=pd.DataFrame)  # sentence, word, lemma and coarse tag
    tags: pd.DataFrame = field(default_factory=pd.DataFrame)  # tag, coarse ("" if unknown) and count
    documents: pd.DataFrame = field(default_factory=pd.DataFrame)  # name and metadata
    notes: list[Note] = field(default_factory=list)
    warning: Note | None = None  # that the text is not in the language that was named
    advice: Note | None = None  # how raw text could be tagged better
    installable: Language | None = None  # the language of raw text, if its pipeline is still to be installed
    size: int = 0  # the tokens of all the files, estimated

    @property
    def taken(self) -> int:
        return min(self.size, self.options.max_tokens or self.size)

    @property
    def share_of_enough(self) -> float:
        return self.taken / ENOUGH_TOKENS

    @property
    def tagging_time(self) -> str | None:
        """In words, with the pipeline where that is to be installed first."""
        if not (self.tagger and self.lang):
            return None
        tagger = self.options.tagger
        if self.installable and not self.installable.tagger:
            tagger = self.installable.pipeline
        return duration(taggers.seconds_to_tag(self.taken, self.lang, tagger))


def preview(paths: Paths, options: ReadOptions | None = None) -> Preview:
    """Read the start of a corpus as an import would. Bad input is described in `problem`, and not raised."""
    shown = Preview(options or ReadOptions())
    try:
        shown.lang = language_code(shown.options.lang)
        with work.threads() as workers:
            reader = Reader(paths, shown.options, workers)
            try:
                _fill(shown, reader)
            finally:
                shown.notes, shown.text_columns = reader.notes() + shown.notes, reader.context.text_columns
                shown.formats, shown.encoding = ", ".join(reader.context.kinds), str(reader.encodings)
                shown.lang, shown.tagger = reader.context.lang, reader.tagger
    except InputError as error:
        shown.problem = str(error)
    if shown.tagger and shown.lang and not shown.warning:
        shown.advice = taggers.advice(shown.lang, shown.options.tagger)
    found = language(shown.lang)
    # Text without spaces is refused for want of a pipeline, and so gets no advice.
    is_refused = shown.problem and not found.spaces
    if (shown.advice or is_refused) and found.pipeline and not taggers.parsers(found.code):
        shown.installable = found
    shown.options = replace(shown.options, lang=shown.lang)
    return shown


def _fill(shown: Preview, reader: Reader) -> None:
    for format, pieces in islice(reader.runs(), 1):
        shown.format, shown.tagset, shown.rows = format.name, format.tagset.name, format.rows[:SHOWN_ROWS]
        shown.columns = list(format.columns) if shown.rows else []
        rows = [(tag, format.tagset.coarse(tag) or "", count) for tag, count in format.tags.most_common(1000)]
        shown.tags = pd.DataFrame(rows, columns=["tag", "coarse", "count"])

        first, left = [], _RAW_CHARACTERS if format.is_raw_text else _TAGGED_BYTES
        for piece in islice(pieces, _MOST_PIECES):
            end = left if format.is_raw_text or len(piece.data) <= left else format.last_boundary(piece.data[:left])
            first.append(piece._replace(data=piece.data[: end or None]))
            if (left := left - len(piece.data)) <= 0:
                break
        for block in islice(reader.in_blocks(format, iter(first)), 1):
            tokens = format.parse(block)
            _show(shown, tokens, reader)
            reader.check(tokens)
            # Read on for a moment, without tagging, and take what is left of the files to be like that.
            deadline = time.monotonic() + _SECONDS_TO_READ_ON
            for _ in pieces:
                if time.monotonic() > deadline:
                    break
            whole = reader.context.characters / (reader.files.share() or 1)
            size = len(tokens.ids) * whole / max(sum(len(piece.data) for piece in first), 1)
            # To two digits, which is all that an estimate has.
            shown.size = int(float(f"{size:.2g}"))
    if shown.tokens.empty:
        raise reader.nothing_read()


def _show(shown: Preview, tokens: Tokens, reader: Reader) -> None:
    tags, forms, lemmas, _ = spellings.unpack(tokens.spellings)
    shown.tokens = pd.DataFrame(
        {
            "sentence": np.cumsum(tokens.columns["tags"] >= SENTENCE_START),
            "word": forms.take(tokens.ids),
            "lemma": lemmas.take(tokens.ids),
            "tag": np.take(COARSE, tags[tokens.ids]),
        }
    ).head(SHOWN_TOKENS)
    documents = document_table(tokens.documents, len(tokens.ids))
    shown.notes = reader.side_tables.describe(documents, whole=False)
    shown.documents = documents.head(SHOWN_ROWS).drop(columns="tokens")
    shown.warning = reader.judge_language(Counter(keys_of(forms).take(tokens.ids).to_pylist()))
