"""What a corpus format provides, and what several share, such as the loose XML whose tags need not even close."""

import html
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any

from collolab.core.base.errors import InputError
from collolab.core.corpus.reading.blocks import Block, Bytes, Metadata, Tokens, pieces
from collolab.core.corpus.reading.inputs import Input
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.linguistics import tagsets
from collolab.core.linguistics.guessing import guess_language, language_code
from collolab.core.linguistics.keys import word_keys
from collolab.core.linguistics.languages import Language, language

DOCUMENT_TAGS = ("doc", "text", "document", "article", "file")
SENTENCE_TAGS = ("s", "sent", "sentence")
PARAGRAPH_TAGS = ("p", "para", "paragraph", "head", "title", "item", "u", "sp", "div", "cell", "caption")
# Where nothing marks sentences, these end them.
FINAL_MARKS = (".", "!", "?", "…", "...", "?!", "。")
BLANK_LINE = r"[ \t]*\n"
TAG = r"""</?[A-Za-z][\w:.-]*(?:\s+[\w:.-]+=(?:"[^"\n]*"|'[^'\n]*'|[^\s<>"']+))*\s*/?>"""
_ESCAPED_TAG = re.compile(r"&lt;/?[A-Za-z][^\n<>]{0,1000}?&gt;")
_BREAKING = re.compile(rf"</?(?:{'|'.join([*DOCUMENT_TAGS, *SENTENCE_TAGS, *PARAGRAPH_TAGS])}|br|li|h\d?)\b", re.I)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")


class Loss(Enum):
    """Why a file is not read in full, as the note that lists such files says it."""

    LEFT_OUT = "Left out as no part of the corpus: {}."
    UNREADABLE = "Left out, since they cannot be read: {}."
    DAMAGED = "Skipped as damaged: {}."
    SCANS = "No text was found in {}. A scan needs text recognition (OCR) first."
    CUT_SHORT = "A broken last letter was dropped from {}."


class Unreadable(InputError):
    """In a folder or an archive such a file is left out, with a note that says what it is."""

    def __init__(self, what: str, advice: str, file: str) -> None:
        super().__init__(f"is {what}, which cannot be read as a corpus. {advice}", file)
        self.what = what


class Context:
    """What the formats of one corpus are told, and what they find."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.lang = language_code(options.lang)  # as named, or as found
        self.is_parsed = False  # whether raw text goes through a parser
        self.characters = 0  # read so far
        self.text_columns: list[str] = []
        self.kinds: dict[str, None] = {}  # of the files of raw text, such as PDF
        self.losses: dict[Loss, list[str]] = defaultdict(list)

    def refuse_unless_skipped(self, fault: InputError) -> None:
        if self.options.skip_malformed:
            return
        if fault.setting:
            raise fault
        cause = f"{fault.cause} Correct it, or skip what is malformed."
        raise InputError(cause, fault.file, fault.line, "skip_malformed")


class Format(ABC):
    """One corpus's files in one format. `examine` sets how they are written, and the object then goes to workers."""

    name: str
    label: str
    is_raw_text = False
    columns: tuple[str, ...] = ()  # their roles
    tagset = tagsets.TAGSETS["ud"]
    separator = "\t"
    document_tags: Sequence[str] = ("doc",)
    blank_lines = False  # whether sentences end at empty lines, rather than as the format has it
    sentence_ends: Sequence[str] = (BLANK_LINE,)  # best first, as expressions for what follows a line feed
    escaped = False  # whether &amp; stands for &

    def __init__(self, context: Context, file: str = "") -> None:
        self.context, self.options = context, context.options
        self.file = file  # the first
        # What the first files hold.
        self.tags: Counter[str] = Counter()
        self.rows: list[list[str]] = []

    @staticmethod
    @abstractmethod
    def recognises(file: Input) -> bool:
        """By its head and name. It is asked of every file, so it has to be quick."""

    @abstractmethod
    def examine(self, sample: list[Input]) -> None:
        """Look at the heads of the first files."""

    @abstractmethod
    def parse(self, block: Block) -> Tokens: ...

    def last_boundary(self, data: Bytes) -> int:
        """Where the last whole sentence ends, or 0."""
        return last_end(data, self.sentence_ends)

    def pieces(self, inputs: Iterable[Input]) -> Iterator[Any]:
        """Pieces of whole sentences, or of raw text Passages. `context.characters` counts what has been read."""
        for file in inputs:
            for piece in self.cut(file):
                self.context.characters += len(piece.data)
                yield piece

    def cut(self, file: Input) -> Iterator[Any]:
        return pieces(file, self.last_boundary)

    def language(self) -> Language:
        words = word_keys(row[self.columns.index("word")] for row in self.rows)
        return language(self.context.lang or guess_language(Counter(words).items()))

    def choose_tags(self, columns: Mapping[Any, Iterable[str]], named: str | None) -> Any:
        """The first of the columns that a tag set knows best. Universal tags win a tie, as they need no mapping."""
        best, merit = next(iter(columns), ""), (-1.0, False)
        self.tagset, self.tags = tagsets.UNTAGGED, Counter()
        for name, cells in columns.items():
            if tags := tagsets.counted(cells):
                tagset = tagsets.choose(tags, named, self.options.tag_map)
                if (its_merit := (round(tagset.known_share(tags), 1), tagset.name == "ud")) > merit:
                    best, merit, self.tagset, self.tags = name, its_merit, tagset, tags
        return best

    def choose_document_tags(self, elements: Collection[str]) -> None:
        named = self.options.document_tag or next((tag for tag in DOCUMENT_TAGS if tag in elements), "doc|text")
        self.document_tags = named.split("|")


def last_end(data: Bytes, ends: Sequence[str]) -> int:
    for start in (max(len(data) - 2**16, 0), 0):
        for end in ends:
            if found := re.compile(rf"(?s).*\n{end}".encode()).match(data, start):
                return found.end()
    return 0


def sample_lines(sample: list[Input]) -> list[str]:
    """The lines of the files' heads, without a last one that may be cut short."""
    lines = []
    for file in sample:
        in_head = file.head.decode(errors="replace").strip("\n").split("\n")
        lines += in_head[:-1] if len(in_head) > 100 else in_head
    return lines


def attributes(tag: str) -> Metadata:
    return {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def without_markup(text: str) -> str:
    """Running text without its tags and entities. Tags such as <p> still part sentences."""
    # Text that was extracted from Wikipedia has its tags escaped, and their entities escaped twice.
    text = _ESCAPED_TAG.sub(lambda tag: html.unescape(tag[0]), text).replace("&amp;", "&")
    text = re.sub(TAG, lambda tag: "\n\n" if _BREAKING.match(tag[0]) else "", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
