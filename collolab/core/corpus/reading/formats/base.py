"""What a corpus format provides, and what several share: loose XML, and the lines of a block."""

import html
import re
from abc import ABC, abstractmethod
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, changes, cut, distinct, numpy, runs
from collolab.core.base.errors import InputError
from collolab.core.base.files import undecodable
from collolab.core.base.wording import counted
from collolab.core.corpus.reading import blocks
from collolab.core.corpus.reading.blocks import Block, Bytes, Document, Input, Metadata, Tokens
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.reading.spellings import Cells, SpeltTokens, matching
from collolab.core.corpus.reading.trees import FARTHEST_HEAD, Tree
from collolab.core.linguistics import tagsets
from collolab.core.linguistics.guessing import guess_language, language_code
from collolab.core.linguistics.keys import word_keys
from collolab.core.linguistics.languages import Language, language

# The names of elements, as alternatives of a regular expression.
DOCUMENT_TAGS = "doc|text|document|article|file"
SENTENCE_TAGS = "s|sent|sentence"
PARAGRAPH_TAGS = "p|para|paragraph|head|title|item|u|sp|div|cell|caption"
# Where nothing marks sentences, these end them.
FINAL_MARKS = (".", "!", "?", "…", "...", "?!", "。")
BLANK_LINE = r"[ \t]*\n"
TAG = r"""</?[A-Za-z][\w:.-]*(?:\s+[\w:.-]+=(?:"[^"\n]*"|'[^'\n]*'|[^\s<>"']+))*\s*/?>"""
_ESCAPED_TAG = re.compile(r"&lt;/?[A-Za-z][^\n<>]{0,1000}?&gt;")
_BREAKING = re.compile(rf"</?(?:{DOCUMENT_TAGS}|{SENTENCE_TAGS}|{PARAGRAPH_TAGS}|br|li|h\d?)\b", re.I)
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
        self.kinds: dict[str, None] = {}  # of the files, in words, such as CoNLL-U or PDF
        self.losses: dict[Loss, list[str]] = {loss: [] for loss in Loss}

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
        for file in inputs:
            yield from self.cut(file)

    def cut(self, file: Input) -> Iterator[Any]:
        """Pieces of whole sentences, or of raw text Passages. `context.characters` counts what has been read."""
        for piece in blocks.pieces(file, self.last_boundary):
            self.context.characters += len(piece.data)
            yield piece

    @cached_property
    def language(self) -> Language:
        words = word_keys(row[self.columns.index("word")] for row in self.rows)
        return language(self.context.lang or guess_language(Counter(words)))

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
        present = (tag for tag in DOCUMENT_TAGS.split("|") if tag in elements)
        named = self.options.document_tag or next(present, "doc|text")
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


def whole_numbers(cells: pa.Array) -> np.ndarray:
    """-1 for what is not one."""
    return numpy(pc.if_else(matching(cells, r"^\d{1,9}$"), cells, "-1").cast(pa.int32()))


class Lines:
    """A block's lines. A parser marks sentences, documents and faults on them, and then asks for `tokens`."""

    def __init__(self, format: Format, block: Block) -> None:
        self.format, self.block = format, block
        parts = [piece.data for piece in block]
        self.data = b"".join(parts) if parts[1:] else parts[0]
        self.offsets = np.append(-1, blocks.places_of(self.data, "\n")) + 1
        self.all = cut(self.data, self.offsets)
        self.piece_starts = np.searchsorted(self.offsets, np.cumsum([0, *map(len, parts[:-1])])).tolist()
        self.breaks = np.zeros(len(self.all), bool)  # whether a sentence ends before each line
        self.breaks[self.piece_starts] = True
        starts = zip(self.piece_starts, block, strict=True)
        # Until the tokens are known, a document's start is its line.
        self._documents = [Document(line, piece.file, piece.metadata) for line, piece in starts if piece.opens]
        self._faults: list[tuple[np.ndarray, InputError]] = []
        # A value for each token: whether it is glued to the next, the distance to its head, and its relation's label.
        self.columns: dict[str, np.ndarray] = {}
        # The words that stand for the tokens after their line.
        self.multiwords = pd.DataFrame({"line": np.zeros(0, int)})
        too_long = np.flatnonzero(np.diff(self.offsets) > blocks.MAX_LINE_BYTES)
        self.refuse(too_long, f"is longer than {blocks.MAX_LINE_BYTES // 2**20} MB, the limit for a line.")

    def text(self, line: int) -> str:
        return self.data[self.offsets[line] : self.offsets[line + 1]].decode(errors="replace")

    def open_document(self, line: int, metadata: Metadata | None) -> None:
        self.breaks[line] = True
        self._documents.append(Document(line, self.block[self._piece_at(line)].file, metadata))

    def _piece_at(self, line: int) -> int:
        return bisect(self.piece_starts, line) - 1

    def refuse(self, lines: np.ndarray, cause: str, setting: str | None = None) -> None:
        """Mark lines, given in order, as malformed."""
        if len(lines):
            at = self._piece_at(lines[0])
            piece, below_its_start = self.block[at], int(lines[0]) - self.piece_starts[at]
            line = piece.line + below_its_start if piece.line else None
            self._faults.append((lines, InputError(cause, piece.file, line, setting)))

    def refuse_width(self, lines: np.ndarray, widths: np.ndarray, expected: str) -> None:
        for width in widths[:1]:
            self.refuse(lines, f"has {counted(width, 'column')}, where {expected} {len(self.format.columns)}.")

    def distinct_text(self, strings: pa.Array, rows: np.ndarray | None = None) -> tuple[pa.Array, np.ndarray]:
        """The distinct strings as text, and which of them stands in each of `rows`, or else in each line."""
        strings, which = distinct(strings)
        try:
            return strings.cast(TEXT), which
        except pa.ArrowInvalid:
            text = pa.array([string.decode(errors="replace") for string in strings.to_pylist()], TEXT)
            faulty = np.flatnonzero(numpy(pc.not_equal(text, strings))[which])
            self.refuse(faulty if rows is None else rows[faulty], undecodable("utf-8", "", 0).cause, "encoding")
            return text, which

    @cached_property
    def sentence(self) -> np.ndarray:
        """Each line's sentence. To be asked for once all breaks are marked."""
        return np.cumsum(self.breaks, dtype=np.int32)

    def add_parse(self, rows: np.ndarray, cells: Cells, which: np.ndarray, numbers: np.ndarray | None) -> None:
        """From the heads and relations among distinct `cells`, and each token's own number where that is given."""
        starts, lengths = runs(self.sentence[rows])
        place = np.arange(1, len(rows) + 1) - np.repeat(starts, lengths)
        if numbers is not None:
            cause = "is numbered out of turn. A line, or the empty line between two sentences, may be missing."
            self.refuse(rows[numbers != place], cause)
        if "head" in cells and "relation" in cells:
            self.refuse(rows[~matching(cells["head"], r"^(\d+|_|-|)$")[which]], "has a head that is not a number.")
            heads = whole_numbers(cells["head"]).take(which)
            distances = np.where(heads > 0, heads - place, 0)
            outside = (heads > np.repeat(lengths, lengths)) | (np.abs(distances) > FARTHEST_HEAD)
            self.refuse(rows[outside], "names a head that is not in its sentence.")
            self._labels, label_ids = distinct(cells["relation"])
            self.columns |= {"heads": distances, "labels": label_ids.take(which)}

    def tokens(self, rows: np.ndarray, cells: Cells, ids: np.ndarray, stops: np.ndarray | None = None) -> Tokens:
        """`rows` has each token's line, `ids` which of the distinct `cells` it has, and `stops` if it is a stop."""
        if (is_empty := numpy(pc.binary_length(cells["word"])) == 0).any():
            self.refuse(rows[is_empty[ids]], "has no word.")
        sentences = self.sentence.take(rows)
        starts = changes(sentences)
        if stops is not None:
            starts[1:] |= stops[:-1] & ~stops[1:]
        firsts, limit = np.flatnonzero(starts), blocks.MAX_SENTENCE_TOKENS
        endless = firsts[np.diff(firsts, append=len(rows)) > limit]
        self.refuse(rows[endless], f"starts a sentence of more than {limit:,} tokens, the limit.")

        columns, multiwords, malformed = self.columns, self.multiwords, np.zeros(0)
        if self._faults:
            malformed = np.unique(self.sentence[np.concatenate([lines for lines, _ in self._faults])])
            kept = ~np.isin(sentences, malformed)
            rows, ids, starts = rows[kept], ids[kept], starts[kept]
            columns = {name: values[kept] for name, values in columns.items()}
            multiwords = multiwords[~np.isin(self.sentence[multiwords["line"]], malformed)]
        multiwords.insert(0, "position", np.searchsorted(rows, multiwords.pop("line")))

        spelt = SpeltTokens(cells, ids, starts, self.format.tagset, self.format.escaped)
        if "heads" in columns:
            tree = Tree(columns.pop("heads"), self._labels, columns.pop("labels"), spelt.tags)
            spelt.retag(tree.full_verbs(), "VERB")
            if self.format.language.separable_verbs:
                spelt.join_particles(*tree.particles())
            if tree.relations.any():
                columns |= {"heads": tree.distances(), "relations": tree.relations}
        columns["tags"] = spelt.tags | starts.view(np.uint8) * blocks.SENTENCE_START
        faults = [fault for _, fault in sorted(self._faults, key=lambda found: found[0][0])]
        self._documents.sort(key=lambda one: one.start)
        documents = [Document(int(rows.searchsorted(line)), file, about) for line, file, about in self._documents]
        return Tokens(
            spelt.packed, spelt.ids, columns, documents, multiwords, faults, len(malformed), spelt.unknown_tags
        )
