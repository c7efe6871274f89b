"""What the parsers share: finding the lines of a block, and turning them into Tokens."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, changes, cut, distinct, numpy, runs
from collolab.core.base.errors import InputError
from collolab.core.base.files import undecodable
from collolab.core.base.wording import counted
from collolab.core.corpus.reading import blocks
from collolab.core.corpus.reading.formats.base import Format
from collolab.core.corpus.reading.spellings import Cells, SpeltTokens, matching
from collolab.core.corpus.reading.trees import FARTHEST_HEAD, Tree


def whole_numbers(cells: pa.Array) -> np.ndarray:
    """-1 for what is not one."""
    return numpy(pc.if_else(matching(cells, r"^\d{1,9}$"), cells, "-1").cast(pa.int32()))


class Lines:
    """A block's lines. A parser marks sentences, documents and faults on them, and then asks for `tokens`."""

    def __init__(self, format: Format, block: blocks.Block) -> None:
        self.format, self.block = format, block
        parts = [piece.data for piece in block]
        self.data = b"".join(parts) if parts[1:] else parts[0]
        self.offsets = np.append(-1, blocks.places_of(self.data, "\n")) + 1
        self.all = cut(self.data, self.offsets)
        self.piece_starts = np.searchsorted(self.offsets, np.cumsum([0, *map(len, parts[:-1])]))
        self.breaks = np.zeros(len(self.all), bool)  # whether a sentence ends before each line
        self.breaks[self.piece_starts] = True
        starts = zip(self.piece_starts.tolist(), block, strict=True)
        self._documents = [(line, piece.metadata) for line, piece in starts if piece.opens]
        self._faults: list[tuple[np.ndarray, InputError]] = []
        # A value for each token: whether it is glued to the next, the distance to its head, and its relation's label.
        self.columns: dict[str, np.ndarray] = {}
        # The words that stand for the tokens after their line.
        self.multiwords = pd.DataFrame({"line": np.zeros(0, int)})
        too_long = np.flatnonzero(np.diff(self.offsets) > blocks.MAX_LINE_BYTES)
        self.refuse(too_long, f"is longer than {blocks.MAX_LINE_BYTES // 2**20} MB, the limit for a line.")

    def text(self, line: int) -> str:
        return self.all[line].as_py().decode(errors="replace")

    def open_document(self, line: int, metadata: blocks.Metadata | None) -> None:
        self.breaks[line] = True
        self._documents.append((line, metadata))

    def refuse(self, lines: np.ndarray, cause: str, setting: str | None = None) -> None:
        """Mark lines, given in order, as malformed."""
        if len(lines):
            at = np.searchsorted(self.piece_starts, lines[0], "right") - 1
            piece, below_its_start = self.block[at], int(lines[0] - self.piece_starts[at])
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

    def tokens(self, rows: np.ndarray, cells: Cells, ids: np.ndarray, stops: np.ndarray | None = None) -> blocks.Tokens:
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
            if self.format.language().separable_verbs:
                spelt.join_particles(*tree.particles())
            if tree.relations.any():
                columns |= {"heads": tree.distances(), "relations": tree.relations}
        columns["tags"] = spelt.tags | starts.view(np.uint8) * np.uint8(blocks.SENTENCE_START)
        counts = np.bincount(spelt.ids, minlength=len(spelt.packed))
        faults = [fault for _, fault in sorted(self._faults, key=lambda found: found[0][0])]
        documents = self._placed_documents(rows)
        return blocks.Tokens(
            spelt.packed, counts, spelt.ids, columns, documents, multiwords, faults, len(malformed), spelt.unknown_tags
        )

    def _placed_documents(self, rows: np.ndarray) -> list[blocks.Document]:
        self._documents.sort(key=lambda document: document[0])
        lines = [line for line, _ in self._documents]
        files = [self.block[at - 1].file for at in np.searchsorted(self.piece_starts, lines, "right")]
        starts = np.searchsorted(rows, lines).tolist()
        return list(map(blocks.Document, starts, files, [metadata for _, metadata in self._documents]))
