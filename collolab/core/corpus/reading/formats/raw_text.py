"""Text without tags. A tagger turns it into vertical rows, and a parser into CoNLL-U."""

import re
from collections.abc import Iterator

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
