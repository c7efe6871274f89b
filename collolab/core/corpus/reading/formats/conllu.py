"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, which names its columns."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, changes
from collolab.core.base.errors import InputError
from collolab.core.corpus.reading.blocks import Block, Input, Metadata, Piece, Tokens
from collolab.core.corpus.reading.formats.base import Format, Lines, sample_lines, whole_numbers
from collolab.core.corpus.reading.spellings import Cells, CellTable, matching

_USUAL_NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_USUAL_ROLES: tuple[str, ...] = ("id", "word", "lemma", "tag", "-", "features", "head", "relation", "-", "spacing")
_DECLARATION = re.compile(rb"\s*#\s*global\.columns\s*=(.*)")
_FIRST_TOKEN = re.compile(rb"^1\t(?:[^\t\n]*\t){5}(?:\d+|_)\t[^\t\n]*\t[^\t\n]*\t", re.M)
_MARKUP = re.compile(rb"^</?(?:s|doc|text)[ >]", re.M)
_NEWDOC = re.compile(r"#\s*newdoc(?:[ _]id\s*=\s*(.*))?")
_METADATA = re.compile(r"#\s*(?:meta::|newdoc[ _]|doc[._])([\w.-]+)\s*=\s*(.*)")


class Conllu(Format):
    name, label = "conllu", "CoNLL-U"
    columns = _USUAL_ROLES

    @staticmethod
    def recognises(file: Input) -> bool:
        head = file.head
        if ".conllu" in file.name[-11:] or _DECLARATION.match(head):
            return True
        numbered = head.startswith(b"1\t") or (not head.startswith(b"<") and b"\n1\t" in head)
        return bool(numbered and _FIRST_TOKEN.search(head) and not _MARKUP.search(head))

    def examine(self, sample: list[Input]) -> None:
        first = next((file for file in sample if file.head), sample[0])
        names, width = _names(first), len(_roles(first, "UPOS"))
        rows = (line.split("\t") for line in sample_lines(sample))
        self.rows = [row for row in rows if len(row) >= width and row[names.index("ID")].isdecimal()]
        # The treebank's own tags serve where there are no universal ones, or where the researcher names their tag set.
        cells = dict(zip(names, zip(*self.rows, strict=False), strict=False))
        tags = {name: map(str.strip, cells.get(name, ())) for name in ("UPOS", "XPOS")}
        self.tags_in = self.choose_tags(tags, self.options.tagset)
        self.columns = _roles(first, self.tags_in)

    def cut(self, file: Input) -> Iterator[Piece]:
        if file.head and _roles(file, self.tags_in) != self.columns:
            raise InputError("names other columns than the files before it.", file.name, 1, "include")
        return super().cut(file)

    def parse(self, block: Block) -> Tokens:
        lines = Lines(self, block)
        table = CellTable(lines.all)

        def cells_of(rows: np.ndarray, *roles: str) -> tuple[Cells, np.ndarray]:
            """The distinct cells of those roles that the file has, and which of them each row holds."""
            places = {role: at for at, role in enumerate(self.columns) if role in roles}
            first, last = min(places.values(), default=0), max(places.values(), default=0)
            spans, which = lines.distinct_text(table.span(rows, first, last), rows)
            parted = CellTable(spans)
            return {role: parted.cells(np.arange(len(spans)), at - first) for role, at in places.items()}, which

        rows = _token_rows(lines, table)
        cells, which = cells_of(rows, "id")
        ids = pc.utf8_ltrim(cells["id"], "\ufeff")
        is_numbered = matching(ids, r"^([1-9]\d{0,8}|\d+[-.]\d+)$")[which]
        lines.refuse(rows[~is_numbered], "does not start with a word's number.")
        numbers = whole_numbers(ids).take(which)

        # Ranges such as 1-2 and empty nodes such as 3.1 are no tokens.
        others = rows[numbers < 0]
        cells, which = cells_of(others, "id", "word")
        lengths = np.fromiter(map(_range_length, cells["id"].to_pylist()), np.int32)[which]
        texts = cells["word"].take(which).to_pandas()
        lines.multiwords = pd.DataFrame({"line": others, "length": lengths, "text": texts})[lengths > 1]

        glued = np.zeros(len(lines.all), bool)
        if "spacing" in self.columns:
            at = self.columns.index("spacing")
            glued[rows] = matching(table.span(rows, at, at), "SpaceAfter=No")
        # What a multiword's row says holds for its last token.
        glued[(others + lengths).clip(0, len(glued) - 1)] |= glued[others]

        rows, numbers = rows[numbers > 0], numbers[numbers > 0]
        if glued[rows].any():
            lines.columns["glued"] = glued[rows]
        lines.add_parse(rows, *cells_of(rows, "head", "relation"), numbers)
        return lines.tokens(rows, *cells_of(rows, "word", "lemma", "tag", "features"))


def _names(file: Input) -> list[str]:
    declared = _DECLARATION.match(file.head)
    names = (declared[1].decode(errors="replace").upper() if declared else _USUAL_NAMES).split()
    if "ID" not in names or "FORM" not in names:
        raise InputError("names no columns ID and FORM.", file.name, 1)
    return names


def _roles(file: Input, tags_in: str) -> tuple[str, ...]:
    """Up to the last column that is read. Any number may follow it."""
    by_name = dict(zip(_USUAL_NAMES.split(), _USUAL_ROLES, strict=True)) | {"UPOS": "-", tags_in: "tag"}
    return tuple(" ".join(by_name.get(name, "-") for name in _names(file)).rstrip(" -").split())


def _range_length(number: str) -> int:
    found = re.fullmatch(r"(\d{1,9})-(\d{1,9})", number)
    return int(found[2]) - int(found[1]) + 1 if found else 0


def _token_rows(lines: Lines, table: CellTable) -> np.ndarray:
    """Mark sentences and documents, and give the lines that are neither empty nor comments."""
    widths, least = table.widths, len(lines.format.columns)
    is_row = table.first_bytes() - ord("0") <= 9
    odd = np.flatnonzero(~is_row)
    # Files that were joined have a mark of byte order between them.
    texts = lines.all.take(odd)
    is_row[odd] = ~matching(texts, r"^(\xef\xbb\xbf)?(#|\s*$)")
    lines.breaks[odd] |= matching(texts, r"^(\xef\xbb\xbf)?\s*$")
    metadata: Metadata = {}
    for line in odd[matching(texts, r"^[^#\t]*#\s*(newdoc|meta::|doc[._])")]:
        text = lines.text(line).lstrip("\ufeff").strip()
        if found := _NEWDOC.fullmatch(text):
            metadata = {"id": found[1]} if found[1] else {}
            lines.open_document(line, metadata)
        elif found := _METADATA.fullmatch(text):
            metadata[found[1]] = found[2]

    narrow = np.flatnonzero(is_row & (widths < least))
    lines.refuse_width(narrow, widths[narrow], "CoNLL-U has")
    rows = np.flatnonzero(is_row & (widths >= least))
    # A stray tab would shift a row's cells. One at the row's end does no harm.
    filled = widths[rows]
    wide = filled > least
    filled[wide] = CellTable(pc.ascii_rtrim_whitespace(lines.all.take(rows[wide]).view(TEXT))).widths
    uneven = changes(filled.clip(least)) & ~changes(lines.sentence[rows])
    lines.refuse(rows[uneven], "has not as many columns as the line above it.")
    return rows
