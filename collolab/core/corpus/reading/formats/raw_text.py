"""Text without tags. A tagger turns it into vertical rows, and a parser into CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.archives import OFFICE_FILE
from collolab.core.base.errors import InputError, in_file
from collolab.core.corpus.reading.blocks import PDF, Block, Input, Tokens
from collolab.core.corpus.reading.formats import base, documents, tei
from collolab.core.corpus.reading.formats.base import Loss
from collolab.core.corpus.reading.formats.conllu import Conllu
from collolab.core.corpus.reading.formats.vertical import Vertical
from collolab.core.corpus.reading.inputs import decoded
from collolab.core.corpus.taggers.segmentation import Passage, pieces

# A long text is passed on in passages of about this many characters.
_PASSAGE = 100_000
_DOCUMENT_TAG = re.compile(rf"^(<(?:{base.DOCUMENT_TAGS})(?: [^\n<>]*)?>)", re.M)
_TEI = re.compile(rb"\s*(?:<[?!].{0,4000}?)?<(?:TEI|teiCorpus)[\s>.].*?<text[\s>]", re.S)
_TEI_WORD = re.compile(rb"<(?:\w+:)?w[\s>]")
# As in spa_news_2023_300K-sentences.txt. The tables of words and their neighbours are not read.
_PART = re.compile(r"_\d+[KM]?-(sentences|sources|inv_so|inv_w|words\w*|co_[ns]|sim_\w+|meta|import)\.(?:txt|sql)")
_NUMBERED_SENTENCES = re.compile(rb"1\t[^\t\n]* [^\t\n]*\n2\t[^\t\n]+(\n|$)")
_ROWS = {
    "sentences": r"^(?:(?P<sentence>\d+)\t)?(?P<text>.*)",
    "inv_so": r"^(?P<source>\d+)\t(?P<sentence>\d+)",
    "sources": r"^(?P<source>\d+)\t(?P<url>[^\t]*)\t?(?P<date>[^\t]*)",
}


class PlainText(Vertical):
    name, label, is_raw_text = "text", "Plain text", True
    columns, blank_lines = ("word", "tag", "lemma"), True

    @staticmethod
    def recognises(file: Input) -> bool:
        return True

    def examine(self, sample: list[Input]) -> None:
        """The tagger writes the rows."""

    def parse(self, block: Block) -> Tokens:
        return Conllu(self.context).parse(block) if self.context.is_parsed else super().parse(block)

    def cut(self, file: Input) -> Iterator[Passage]:
        if not is_document(file):
            self.context.kinds[self.label] = None
            yield from self._plain_passages(file)
            return
        try:
            with in_file(file.name):
                passages = self._document(file)
        except InputError as error:
            # A library that is missing is no fault of the file.
            if isinstance(error.__cause__, ImportError):
                raise
            self.context.refuse_unless_skipped(error)
            self.context.losses[Loss.DAMAGED].append(file.name)
            return
        self.context.characters += sum(len(passage.data) for passage in passages)
        yield from passages

    def _document(self, file: Input) -> list[Passage]:
        if not (kind := documents.kind_of(file)):
            self.context.kinds["TEI without tags"] = None
            return list(tei.passages(file))
        label, extract = kind
        text = extract(file.whole().data if file.head.startswith((PDF, *OFFICE_FILE)) else "".join(self.text_of(file)))
        self.context.kinds[label] = None
        if label == "PDF" and not text:
            self.context.losses[Loss.SCANS].append(file.name)
        return [Passage(file.name, text)]

    def _plain_passages(self, file: Input) -> Iterator[Passage]:
        rest, opens = "", True
        for text in self.text_of(file):
            self.context.characters += len(text)
            *whole, rest = pieces(rest + text, _PASSAGE)
            for piece in whole:
                yield from _in_documents(file.name, piece, opens)
                opens = False
        yield from _in_documents(file.name, rest, opens)

    def text_of(self, file: Input) -> Iterator[str]:
        if (yield from decoded(file.chunks, "utf-8", file.name)):
            self.context.losses[Loss.CUT_SHORT].append(file.name)


def is_document(file: Input) -> bool:
    """Whether the file holds running text, and more than that."""
    return bool(documents.kind_of(file) or (_TEI.match(file.head) and not _TEI_WORD.search(file.head)))


def _in_documents(file: str, text: str, opens: bool) -> Iterator[Passage]:
    """Plain corpora often have a few tags, such as <p>, and <doc id="1"> before each document."""
    before, *parts = _DOCUMENT_TAG.split(text)
    yield Passage(file, base.without_markup(before), opens)
    for tag, body in zip(parts[::2], parts[1::2], strict=True):
        yield Passage(file, base.without_markup(body), True, base.attributes(tag))


class Leipzig(PlainText):
    """Downloads of the Leipzig Corpora Collection: numbered sentences, and tables that say where each is from."""

    name, label = "leipzig", "Leipzig's numbered sentences"

    @staticmethod
    def recognises(file: Input) -> bool:
        return bool(_PART.search(file.name) or _NUMBERED_SENTENCES.match(file.head))

    def pieces(self, inputs: Iterable[Input]) -> Iterator[Passage]:
        self.context.kinds[self.label] = None
        for _, files in groupby(inputs, lambda file: _PART.split(file.name)[0]):
            tables = {}
            for file in files:
                part = found[1] if (found := _PART.search(file.name)) else "sentences"
                if part in _ROWS:
                    lines = pa.array("".join(self.text_of(file)).split("\n"), pa.large_string())
                    tables[part] = pa.table(pc.extract_regex(lines, _ROWS[part]).drop_null()).to_pandas()
                if part == "sentences":
                    name = file.name
            if "sentences" in tables:
                self.context.characters += int(tables["sentences"]["text"].str.len().sum())
                yield from _by_source(name, **tables)


def _by_source(
    file: str, sentences: pd.DataFrame, inv_so: pd.DataFrame | None = None, sources: pd.DataFrame | None = None
) -> Iterator[Passage]:
    """The sentences of one web page make a document."""
    if inv_so is None or sources is None:
        yield Passage(file, "\n\n".join(sentences["text"]))
        return
    origins = inv_so.merge(sources).drop_duplicates("sentence")
    rows = sentences[sentences["text"] != ""].merge(origins, "left").fillna("").sort_values("source", kind="stable")
    for (url, date), page in groupby(rows[["url", "date", "text"]].itertuples(False, None), itemgetter(0, 1)):
        yield Passage(file, "\n\n".join(text for *_, text in page), True, {"url": url, "date": date})
