"""What the parsers share: finding lines and cells in a block, and turning them into Tokens."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, changes, contents, cut, distinct, numpy, runs, slices
from collolab.core.corpus.reading import limits
from collolab.core.corpus.reading.blocks import SENTENCE_START, Block, Bytes, Document, Fault, Metadata, Tokens
from collolab.core.corpus.reading.decoding import NOT_UTF8
from collolab.core.corpus.reading.revisions import Revision
from collolab.core.corpus.reading.spellings import Spellings
from collolab.core.corpus.reading.syntax import FARTHEST_HEAD, Parse, Tree
from collolab.core.linguistics.languages import language

_CACHED_BYTES = 2**19


def _after_each(data: "Bytes | pa.Buffer", character: str) -> np.ndarray:
    """0, and the place after each such byte. NumPy is slow to find a rare one, so this skips eight at a time."""
    raw, found = np.frombuffer(data, np.uint8), [np.zeros(1, np.int64)]
    for start in range(0, len(raw), _CACHED_BYTES):
        bits = np.packbits(raw[start : start + _CACHED_BYTES] == ord(character))
        eights = np.flatnonzero(bits != 0)
        among = np.flatnonzero(np.unpackbits(bits.take(eights)).view(bool))
        found.append((8 * eights + (start + 1)).take(among >> 3) + (among & 7))
    return np.concatenate(found)


def as_text(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Bytes as text, and which of them were not valid UTF-8."""
    try:
        return strings.cast(TEXT), np.zeros(len(strings), bool)
    except pa.ArrowInvalid:
        text = pa.array([string.decode(errors="replace") for string in strings.to_pylist()], TEXT)
        return text, numpy(pc.not_equal(text.view(strings.type), strings))


class Table:
    """Rows of cells between separators, left where they are in their bytes."""

    def __init__(self, data: "Bytes | pa.Buffer", offsets: np.ndarray, separator: str = "\t") -> None:
        self.data, self.offsets = data, offsets
        self._separators = np.append(_after_each(data, separator)[1:] - 1, len(data))
        self._first = np.searchsorted(self._separators, offsets)
        self.widths = np.diff(self._first) + 1

    @classmethod
    def of(cls, rows: pa.Array, separator: str = "\t") -> "Table":
        return cls(*contents(rows), separator)

    def bounds(self, rows: np.ndarray, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        before = self._first[rows]
        starts = self._separators[before + first - 1] + 1 if first else self.offsets[rows]
        return starts, np.minimum(self._separators[before + last], self.offsets[rows + 1])

    def span(self, rows: np.ndarray, first: int, last: int) -> pa.Array:
        """The bytes of some neighbouring columns, in rows that have them."""
        return slices(self.data, *self.bounds(rows, first, last))

    def cells(self, rows: np.ndarray, column: int) -> pa.Array:
        """One column of a table whose bytes are known to be UTF-8."""
        raw, (starts, ends) = np.frombuffer(self.data, np.uint8), self.bounds(rows, column, column)
        if not len(raw):
            return pa.repeat(pa.scalar("", TEXT), len(rows))
        ends -= (raw.take(ends - 1, mode="clip") == ord("\n")) & (ends > starts)
        cells = slices(self.data, starts, ends).view(TEXT)
        edges = np.minimum(raw.take(starts, mode="clip"), raw.take(ends - 1, mode="clip"))
        return pc.ascii_trim_whitespace(cells) if (edges <= ord(" ")).any() else cells


def wrong_width(width: int, expected: str) -> str:
    return f"has {width} column{'s' if width > 1 else ''}, where {expected}."


def whole_numbers(cells: pa.Array) -> np.ndarray:
    """-1 for what is not one."""
    valid = pc.match_substring_regex(cells, r"^\d{1,9}$")
    return numpy(pc.if_else(valid, cells, pa.scalar("-1", TEXT)).cast(pa.int32()))


class Lines:
    """A block's lines. A parser marks sentences, documents and faults on them, and then asks for `tokens`."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.offsets = _after_each(block.data, "\n")
        self.count = len(self.offsets) - 1
        self.part_starts = np.searchsorted(self.offsets, [part.start for part in block.parts])
        self.part_lengths = np.diff(self.part_starts, append=self.count)
        self.breaks = np.zeros(self.count, bool)  # whether a sentence ends before each line
        self.breaks[self.part_starts] = True
        self._documents: list[tuple[int, Metadata | None, bool]] = [
            (line, part.metadata, True)
            for line, part in zip(self.part_starts.tolist(), block.parts, strict=True)
            if part.opens
        ]
        self._faulty: list[np.ndarray] = []
        self._first_fault: tuple[int, str] | None = None
        too_long = np.flatnonzero(np.diff(self.offsets) > limits.MAX_LINE_BYTES)
        self.refuse(too_long, f"is longer than {limits.MAX_LINE_BYTES // 2**20} MB, the limit for a line.")

    def all(self) -> pa.Array:
        return cut(self.block.data, self.offsets)

    def distinct(self) -> tuple[pa.Array, np.ndarray]:
        """Arrow hashes a fifth faster with short offsets."""
        texts, which = distinct(self.all().cast(pa.binary()))
        return texts.cast(pa.large_binary()), which

    def text(self, line: int) -> str:
        return self.block.data[self.offsets[line] : self.offsets[line + 1]].decode(errors="replace")

    def open_document(self, line: int, metadata: Metadata | None) -> None:
        self.breaks[line] = True
        self._documents.append((line, metadata, False))

    def refuse(self, lines: np.ndarray, cause: str | Callable[[int], str]) -> None:
        """Mark lines, given in order, as malformed."""
        if len(lines):
            self._faulty.append(lines)
            if not self._first_fault or lines[0] < self._first_fault[0]:
                self._first_fault = int(lines[0]), cause if isinstance(cause, str) else cause(int(lines[0]))

    def refuse_undecodable(self, lines: np.ndarray) -> None:
        self.refuse(lines, NOT_UTF8)

    @cached_property
    def sentence(self) -> np.ndarray:
        """Each line's sentence. To be asked for once all breaks are marked."""
        return np.cumsum(self.breaks, dtype=np.int32)

    def heads(self, rows: np.ndarray, numbers: np.ndarray | None, heads: np.ndarray) -> np.ndarray:
        """How far each token's head stands from it: 0 for a root, and where no head is given."""
        starts, lengths = runs(self.sentence[rows])
        place = np.arange(1, len(rows) + 1) - np.repeat(starts, lengths)
        if numbers is not None:
            wrong = np.flatnonzero(numbers != place)
            cause = "is numbered out of turn. A line, or the empty line between two sentences, may be missing."
            self.refuse(rows[wrong], cause)
        distances = np.where(heads > 0, heads - place, 0)
        outside = (heads > np.repeat(lengths, lengths)) | (np.abs(distances) > FARTHEST_HEAD)
        self.refuse(rows[outside], "names a head that is not in its sentence.")
        return distances.astype(np.int16)

    def tokens(
        self,
        rows: np.ndarray,
        ids: np.ndarray,
        spellings: Spellings,
        parse: Parse | None = None,
        ends_sentence: np.ndarray | None = None,
        glued: np.ndarray | None = None,
        multiwords: pa.Table | None = None,
    ) -> Tokens:
        """`rows` holds each token's line, `ids` its spelling, and `glued` whether no space follows it.

        `multiwords` has the `line`, `length` and `text` of each word that stands for the tokens after that line.
        """
        sentences = self.sentence.take(rows)
        starts = changes(sentences)
        if ends_sentence is not None:
            starts[1:] |= ends_sentence[:-1] & ~ends_sentence[1:]
        if len(rows) > (limit := limits.MAX_SENTENCE_TOKENS):
            firsts = np.flatnonzero(starts)
            endless = firsts[np.diff(firsts, append=len(rows)) > limit]
            self.refuse(rows[endless], f"starts a sentence of more than {limit:,} tokens, the limit.")
        malformed = np.unique(self.sentence[np.concatenate(self._faulty)]) if self._faulty else np.zeros(0, np.int32)
        if len(malformed):
            kept = ~np.isin(sentences, malformed)
            rows, ids, starts = rows[kept], ids[kept], starts[kept]
            parse = parse and parse.of(kept)
            glued = None if glued is None else glued[kept]

        revised, columns = Revision(spellings, ids, starts), {}
        revised.by_neighbours(self.block.notation.tagset)
        if parse:
            tree = Tree(parse, revised.tags)
            revised.by_parse(tree, language(self.block.lang))
            if tree.relations.any():
                columns = {"heads": tree.distances(), "relations": tree.relations}
        if glued is not None and glued.any():
            columns["glued"] = glued

        counts = np.bincount(ids, minlength=len(spellings.tags))
        unknown_tags = spellings.unknown_tags(counts)
        if revised.ids is not ids:
            counts = np.bincount(revised.ids, minlength=len(revised.packed))
        return Tokens(
            self.block.parts,
            self.part_lengths.tolist(),
            revised.packed,
            counts,
            revised.ids,
            revised.tags | starts.view(np.uint8) * np.uint8(SENTENCE_START),
            self._placed_documents(rows),
            self._fault(),
            len(malformed),
            unknown_tags,
            columns,
            self._placed_multiwords(multiwords, rows, malformed) if multiwords else None,
        )

    def _placed_multiwords(self, multiwords: pa.Table, rows: np.ndarray, malformed: np.ndarray) -> pa.Table:
        lines = multiwords["line"].to_numpy()
        placed = multiwords.set_column(0, "position", pa.array(np.searchsorted(rows, lines)))
        return placed.filter(~np.isin(self.sentence[lines], malformed))

    def _placed_documents(self, rows: np.ndarray) -> list[Document]:
        in_order = sorted(self._documents, key=lambda document: document[0])
        lines = [document[0] for document in in_order]
        starts = np.searchsorted(rows, lines).tolist()
        parts = (np.searchsorted(self.part_starts, lines, "right") - 1).tolist()
        return [
            Document(start, self.block.parts[part].file, metadata, opens)
            for start, part, (_, metadata, opens) in zip(starts, parts, in_order, strict=True)
        ]

    def _fault(self) -> Fault | None:
        if not self._first_fault:
            return None
        line, cause = self._first_fault
        part = int(np.searchsorted(self.part_starts, line, "right") - 1)
        return Fault(part, line - int(self.part_starts[part]) + 1, cause)
