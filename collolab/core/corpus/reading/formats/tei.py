"""TEI, or any XML whose words stand in <w> elements. It is read as a stream, into vertical rows or running text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from lxml import etree

from collolab.core.base.errors import InputError
from collolab.core.corpus.reading.blocks import BLOCK_BYTES, MAX_SENTENCE_BYTES, Input, Metadata, Piece
from collolab.core.corpus.reading.formats.base import PARAGRAPH_TAGS
from collolab.core.corpus.reading.formats.vertical import Vertical
from collolab.core.corpus.taggers.segmentation import Passage

_TAGGED = re.compile(rb"<(?:\w+:)?w[ >][^\n<]*(?:</|<\w)|<(?:TEI|teiCorpus|bncDoc)[\s>.]")
_DOCUMENTS = {"TEI", "TEI.2", "bncDoc"}
_BLOCKS = {*PARAGRAPH_TAGS.split("|"), *_DOCUMENTS, "s", "ab", "lg", "stage"}
# Notes, running heads, deletions, other witnesses, and descriptions of what is no text.
_APART = {"note", "fw", "del", "rdg", "figDesc", "desc", "speaker", "standOff", "facsimile", "sourceDoc"}
_AS_IN_THE_SOURCE = {"sic", "orig", "abbr"}
# The fields of a header, each with the element that holds it.
_FIELDS = {"title": "titleStmt", "author": "titleStmt", "date": "sourceDesc"}
# Where the tag may be, with the name that TEI recommends first.
_TAG_ATTRIBUTES = ("pos", "c5", "upos", "msd", "ana", "type", "tag", "ctag")
_HYPHENS = "-‐¬⸗\u00ad"
# No XML can hold these.
_JOINT, _LINE_END = "\0", "\1"
_FEED_BYTES = 2**16
_DEEPEST = 256


class Tei(Vertical):
    name, label = "tei", "TEI XML"
    columns = ("word", "lemma", "tag")

    @staticmethod
    def recognises(file: Input) -> bool:
        return file.head.lstrip().startswith(b"<") and bool(_TAGGED.search(file.head))

    def examine(self, sample: list[Input]) -> None:
        rows = []
        for file in sample:
            reading = _Reading(file.name, _TAG_ATTRIBUTES)
            # The head stops in the middle of the file, and any real fault is reported when the file is read.
            with suppress(InputError, etree.XMLSyntaxError):
                reading.parser.feed(file.head.lstrip())
            reading.end_passage()
            rows += [row.split("\t") for passage in reading.passages for row in passage.data.split("\n") if "\t" in row]
        columns = {name: [row[at] for row in rows] for at, name in enumerate(_TAG_ATTRIBUTES, 2)}
        self.tags_in = self.choose_tags(columns, self.options.tagset)

    def cut(self, file: Input) -> Iterator[Piece]:
        has_words = False
        for _, rows, opens, metadata in passages(file, (self.tags_in,)):
            has_words |= "\t" in rows
            data = f"{rows}\n".encode()
            self.context.characters += len(data)
            yield Piece(file.name, data, opens, metadata)
        if file.head and not has_words:
            raise InputError("has no <w> elements. Read it as text, to have it tagged.", file.name, setting="format")


def passages(file: Input, tag_attributes: tuple[str, ...] = ()) -> Iterator[Passage]:
    """Rows of word, lemma and these attributes. Where none is asked for, the running text."""
    reading = _Reading(file.name, tag_attributes)
    try:
        for chunk in chain([next(file.chunks, b"").lstrip()], file.chunks):
            for start in range(0, len(chunk), _FEED_BYTES):
                reading.parser.feed(chunk[start : start + _FEED_BYTES])
                yield from reading.passages
                reading.passages.clear()
        if file.head:
            reading.parser.close()
    except etree.XMLSyntaxError as error:
        reason = re.sub(r",? (line \d+, column \d+|use XML_PARSE_HUGE option)", "", error.msg or "")
        raise InputError(f"is not well-formed XML ({reason}).", file.name, error.lineno) from error
    if reading.output or not file.head:
        reading.end_passage()
    yield from reading.passages


class _Reading:
    """The parser calls `start`, `data` and `end`, and builds no tree, so memory does not grow with the file."""

    def __init__(self, file: str, tag_attributes: tuple[str, ...]) -> None:
        self.file, self.tag_attributes = file, tag_attributes
        self.tokens = ("w", "pc", "c") if tag_attributes else ()
        # libxml2 itself refuses entities that multiply. It reads nothing outside the file.
        self.parser = etree.XMLParser(target=self, encoding="utf-8", resolve_entities="internal")
        self.passages: list[Passage] = []
        self.output: list[str] = []  # of the present passage
        self.text: list[str] = []  # since the start of the present word, field or block
        self.path = [""]  # the open elements
        self.attributes: Metadata = {}  # of the present word or field
        self.metadata: Metadata = {}
        self.size = self.left_out = self.in_word = 0
        self.opens, self.has_chosen, self.word_goes_on = True, False, False

    def start(self, tag: str, attributes: Metadata) -> None:
        name = tag.rpartition("}")[2]
        # Of a <choice>, the first reading counts that is not the source's own spelling.
        is_alternative = self.path[-1] == "choice" and (self.has_chosen or name in _AS_IN_THE_SOURCE)
        if self.left_out or is_alternative or name in _APART:
            self.left_out += 1
            return
        if name in self.tokens:
            # A word may hold its syntactic words, as del holds de and el. The outer one is what the text has.
            self.in_word += 1
            if self.in_word == 1:
                self.text, self.attributes = [], attributes
        elif name in _FIELDS and "teiHeader" in self.path:
            self.text, self.attributes = [], attributes
        elif name in ("lb", "pb", "cb") and attributes.get("break") == "no":
            self.text.append(_JOINT)
            self.word_goes_on |= not self.in_word
        elif name == "lb":
            self.text.append(_LINE_END)
        elif name in _DOCUMENTS:
            xml_id = attributes.get("{http://www.w3.org/XML/1998/namespace}id")
            self.metadata = {"id": xml_id} if xml_id else {}
        else:
            self.has_chosen = False
            self._edge(name)
        self.path.append(name)
        if len(self.path) > _DEEPEST:
            raise InputError(f"nests its elements more than {_DEEPEST} deep, the limit.", self.file)

    def data(self, text: str) -> None:
        # Space between the readings of a choice is only the file's indentation.
        if not self.left_out and self.path[-1] != "choice":
            self.text.append(text)

    def end(self, tag: str) -> None:
        if self.left_out:
            self.left_out -= 1
            return
        name, self.has_chosen = self.path.pop(), True
        if name in self.tokens:
            self.in_word -= 1
            if not self.in_word and "teiHeader" not in self.path:
                self._add_word(name)
        elif _FIELDS.get(name) in self.path:
            if value := self._taken() or self.attributes.get("when"):
                self.metadata.setdefault(name, value)
        elif name == "teiHeader":
            self.text = []
        elif self._edge(name) and (name in _DOCUMENTS or self.size > BLOCK_BYTES // 16):
            self.end_passage()
            self.opens = name in _DOCUMENTS

    def close(self) -> None:
        """The parser asks for this."""

    def end_passage(self) -> None:
        self.passages.append(Passage(self.file, "".join(self.output), self.opens, dict(self.metadata)))
        self.output, self.size = [], 0

    def _edge(self, name: str) -> bool:
        """Mark the start or the end of an element, and say whether a sentence ends there."""
        if name in ("l", "s", "forename", "surname"):
            self.text.append(" ")
        if "teiHeader" in self.path or "s" in self.path or name not in _BLOCKS:
            return False
        if self.tag_attributes:
            self._add("<s>\n" if name == "s" else "\n")
            self.text = []
        else:
            self._add(self._taken() + "\n\n")
        return True

    def _taken(self) -> str:
        text, self.text = " ".join("".join(self.text).split()), []
        if _JOINT in text or _LINE_END in text:
            text = re.sub(f"[{_HYPHENS}]* ?{_JOINT} ?", "", text)
            # Whether a hyphen at a line's end parts a word is decided as in plain text.
            text = re.sub(f"(?<=[{_HYPHENS}]) ?{_LINE_END} ?", "\n", text).replace(_LINE_END, " ")
        return text

    def _add(self, output: str) -> None:
        self.output.append(output)
        self.size += len(output)
        if self.size > MAX_SENTENCE_BYTES:
            raise InputError("has no <s> or <p> for more than 32 MB, the limit.", self.file)

    def _add_word(self, name: str) -> None:
        cells = [self._taken(), self.attributes.get("lemma") or self.attributes.get("hw", "")]
        cells = [" ".join(cell.split()) for cell in cells]
        cells += [_tag(self.attributes.get(tags_in, "")) if name == "w" else "" for tags_in in self.tag_attributes]
        if cells[0]:
            self._add("\t".join(self._joined(cells) if self.word_goes_on else cells) + "\n")
            self.word_goes_on = False

    def _joined(self, second: list[str]) -> list[str]:
        """The cells of a word whose first half, and perhaps a hyphen, are the last rows."""
        if self.output and self.output[-1][0] in _HYPHENS:
            self.output.pop()
        if not self.output or "\t" not in self.output[-1]:
            return second
        start, lemma, *tags = self.output.pop().removesuffix("\n").split("\t")
        start = start.rstrip(_HYPHENS)
        # The lemma of half a word is none.
        whole_lemmas = (one for one in (lemma, second[1]) if one.rstrip(_HYPHENS) not in ("", start, second[0]))
        tags = [first or other for first, other in zip(tags, second[2:], strict=True)]
        return [start + second[0], next(whole_lemmas, ""), *tags]


def _tag(value: str) -> str:
    """A tag may be a pointer, as in #Ncmsn and mte:Ncmsn, or the first of a list, as in UPosTag=NOUN|Case=Nom."""
    if value.isalnum():
        return value
    return re.sub(r"^(?:#(?=.)|mte:|msd:)|^U?PosTag=|\|.*|\s.*", "", value.strip(), flags=re.S)
