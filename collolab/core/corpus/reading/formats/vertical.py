"""Vertical files, as TreeTagger, CWB and Sketch Engine write them: a token a line, and XML tags on lines between."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import numpy
from collolab.core.base.errors import InputError
from collolab.core.corpus.reading.blocks import Block, Bytes, Input, Tokens
from collolab.core.corpus.reading.formats import base
from collolab.core.corpus.reading.spellings import CellTable, matching
from collolab.core.linguistics import tagsets
from collolab.core.linguistics.keys import word_keys

# A token such as <3 or <b> has tabs after it, and a tag has none outside its attributes.
_MARKUP = "^[\\s\ufeff]*" + r"""<(/?[A-Za-z_][\w:.-]*(/|\s[^\t]*|( [^\t"]*"[^"]*")+ */?)?|[?!][^\t]*)>\s*$"""
_MARKUP_LINE = re.compile(_MARKUP, re.ASCII)
# How the files of the CoNLL shared tasks start a text. Those of english-corpora.org do it with @@ and a number.
_DOCSTART = "-DOCSTART-"
_MARKED_END = rf"(?:</(?:{base.SENTENCE_TAGS})>[ \t]*\n|(?=<(?:{base.SENTENCE_TAGS})[ >]))"
_FULL_STOP = r"(?:[^\t\n]*\t)?[.!?](?:[\t ][^\n]*)?\n"
_PARAGRAPH_START = rf"(?=<(?:{base.DOCUMENT_TAGS}|{base.PARAGRAPH_TAGS})[ >])"
_LEAST_ROWS = 10
_VERTICAL_NAME = re.compile(r"\.(vert|vrt|tt)(\.\w+)?$")
_ROWS = 2000
_MOST_TAGS = 450
_LEMPOS = r".+-[a-z]"
_PLACEHOLDER = r"[-_*?=–—]*|[XO]|N/?A|(?i:none|null|<unknown>)"
_COMMON_RELATIONS = r"(?i)nsubj|d?obj|amod|root|punct|det|case|advmod|nmod|obl|conj|prep|pobj|nk|sb|mo|oa"
# The kinds of line.
_TOKEN, _FINAL_TOKEN, _INLINE, _GAP, _SENTENCE, _DOCUMENT, _DOCUMENT_END, _MALFORMED = range(8)


class Vertical(base.Format):
    name, label = "vertical", "Vertical (one token a line)"

    @staticmethod
    def recognises(file: Input) -> bool:
        head = file.head
        # The usual case is settled without a look at single lines, which counts in a folder of many small files.
        if head.count(b"\t", 0, 1000) > 20 + 4 * head.count(b" ", 0, 1000):
            return True
        lines = [line.rstrip().decode(errors="replace") for line in head[:20_000].split(b"\n", 40)[:40]]
        rows = [line for line in lines if line and ("\t" in line or line[0] != "<") and not line.startswith(_DOCSTART)]
        if not rows:
            return any(lines) and all(line.count("<") <= 1 for line in lines) and b"<TEI" not in head
        # Prose may be indented with tabs, and a table may hold it, but only a vertical has tabs between single words.
        tabbed = sum("\t" in row.lstrip() and row.count(" ") <= row.count("\t") + 1 for row in rows)
        is_single = not any(" " in row or "><" in row for row in rows)
        is_marked = "<s>" in lines or _VERTICAL_NAME.search(file.name)
        return bool(tabbed > len(rows) / 2 or (is_single and is_marked) or _other_separator(rows))

    def examine(self, sample: list[Input]) -> None:
        lines = base.sample_lines(sample)
        markup = set(filter(_MARKUP_LINE.match, lines))
        self.choose_document_tags(re.findall(r"(?m)^\W*<([\w:.-]+)", "\n".join(markup)))
        tokens = [line for line in lines if line.strip() and line not in markup and not line.startswith(_DOCSTART)]
        if not any("\t" in line.strip() for line in tokens[:60]):
            self.separator = _other_separator(tokens[:60]) or "\t"
        self.rows = rows = _full_rows(tokens, self.separator)
        if named := self.options.columns:
            self.columns = _checked(named, len(rows[0] if rows else named), self.file)
        else:
            self.columns = self._recognise_columns()
        cells = dict(zip(self.columns, zip(*rows, strict=True), strict=False))
        self.choose_tags({"tag": cells.get("tag", ())}, self.options.tagset)
        # Empty lines may part the sentences, or only paragraphs or files.
        gaps = sum(not above.strip() and bool(line.strip()) for above, line in pairwise(lines))
        stops = sum(word in base.FINAL_MARKS for word in cells.get("word", ()))
        self.blank_lines, self.escaped = gaps > max(len(rows) / 100, stops / 2), True

    def _recognise_columns(self) -> tuple[str, ...]:
        """Tags and a parse are known by their cells. The first other column and one like it are word and lemma."""
        columns = dict(enumerate(zip(*self.rows[:_ROWS], strict=True)))
        numeric = [at for at, column in columns.items() if _share(column, r"\d{1,9}") > 0.9]
        roles = {}
        relations = [at for at, column in columns.items() if _share(column, _COMMON_RELATIONS) > 0.4]
        heads = [at for at in numeric if "0" in columns[at]]
        if heads and relations:
            roles = {heads[0]: "head", relations[0]: "relation"}
            roles |= {at: "id" for at in numeric[:1] if at < heads[0] and columns[at][0] == "1"}
        free = [at for at in columns if at not in (*numeric, *roles) and _share(columns[at], _PLACEHOLDER) < 1] or [0]

        # No tag set varies as words do, and trying each on them would delay every start.
        few_valued = {at: columns[at] for at in free if free[1:] and len(set(columns[at])) <= _MOST_TAGS}
        likeliest = self.choose_tags(few_valued, None if self.options.tagset == "none" else self.options.tagset)
        if self.tagset.known_share(self.tags) > 0.5:
            roles[likeliest] = "tag"
            free.remove(likeliest)

        word, *others = free
        like_word = [at for at in others if _begin_alike(columns[word], columns[at])]
        if like_word:
            # The word in small letters may have a column too, before the lemma's.
            lemma = min(like_word, key=lambda at: word_keys(columns[at]) == word_keys(columns[word]))
            is_lempos = _share(columns[lemma], _LEMPOS) > 0.9
            if not is_lempos and len(set(columns[lemma])) > len(set(columns[word])):
                word, lemma = lemma, word
            roles[lemma] = "lempos" if is_lempos else "lemma"
        if "tag" not in roles.values():
            # Tags of an unknown kind must not be dropped in silence.
            roles |= dict.fromkeys([at for at in others if at not in like_word][:1], "tag")
        roles[word] = "word"
        return tuple(roles.get(at, "-") for at in range(max(len(columns), 1)))

    def last_boundary(self, data: Bytes) -> int:
        is_marked = re.search(rf"</?(?:{base.SENTENCE_TAGS})[ >]".encode(), data[: 2**20])
        return base.last_end(data, [_MARKED_END] if is_marked else [base.BLANK_LINE, _FULL_STOP, _PARAGRAPH_START])

    def parse(self, block: Block) -> Tokens:
        lines = base.Lines(self, block)
        # Hashing whole lines is the fastest way to the few distinct ones, on which all else is done.
        texts, which = lines.distinct_text(lines.all)
        table = CellTable(texts, self.separator)
        kinds = self._kinds(texts, table)
        of_tokens, numbering = np.flatnonzero(kinds == _TOKEN), np.cumsum(kinds == _TOKEN, dtype=np.int32) - 1
        cells = {role: table.cells(of_tokens, at) for at, role in enumerate(self.columns) if role != "-"}
        if not self.blank_lines:
            kinds[of_tokens[numpy(pc.is_in(cells["word"], pa.array(base.FINAL_MARKS)))]] = _FINAL_TOKEN

        kinds = kinds.take(which)
        _mark_structure(lines, kinds)
        malformed = np.flatnonzero(kinds == _MALFORMED)
        lines.refuse_width(malformed, table.widths[which[malformed]], "the other tokens have")
        rows = np.flatnonzero(kinds <= _FINAL_TOKEN)
        ids = numbering.take(which.take(rows))
        if "head" in cells:
            lines.add_parse(rows, cells, ids, base.whole_numbers(cells["id"]).take(ids) if "id" in cells else None)
        return lines.tokens(rows, cells, ids)

    def _kinds(self, texts: pa.Array, table: CellTable) -> np.ndarray:
        """What each distinct line is. Only those that are not plainly tokens meet a regular expression."""
        width, first_bytes = len(self.columns), table.first_bytes()
        # 0xEF starts a mark of byte order, as between joined files.
        doubtful = (table.widths != width) | (first_bytes <= ord(" ")) | np.isin(first_bytes, list(b"<@-\xef"))
        odd = texts.filter(doubtful)
        is_markup = matching(odd, _MARKUP)

        def element(names: str, slash: str = "/?") -> np.ndarray:
            return is_markup & matching(odd, rf"^[^<]*<{slash}({names})[\s/>]")

        documents = "|".join(map(re.escape, self.document_tags))
        filled = numpy(pc.count_substring(pc.ascii_rtrim_whitespace(odd), self.separator)) + 1
        cases = {
            _DOCUMENT: element(documents, "") | matching(odd, rf"^@@\d+\s*$|^{_DOCSTART}"),
            _DOCUMENT_END: element(documents, "/"),
            _SENTENCE: element(base.SENTENCE_TAGS),
            _GAP: element(base.PARAGRAPH_TAGS) | matching(odd, r"^[\s\x{feff}]*$"),
            _INLINE: is_markup,
            _MALFORMED: (table.widths[doubtful] < width) | (filled > width),
        }
        kinds = np.zeros(len(texts), np.uint8)
        kinds[doubtful] = np.select(list(cases.values()), list(cases), _TOKEN)
        return kinds


def _mark_structure(lines: base.Lines, kinds: np.ndarray) -> None:
    """Where a file marks its sentences, nothing else ends one."""
    marks = kinds == _SENTENCE
    lines.breaks |= marks
    if not (marked := np.logical_or.reduceat(marks, lines.piece_starts)).all():
        implied = kinds == _GAP
        implied[1:] |= kinds[:-1] == _FINAL_TOKEN
        lines.breaks |= implied & np.repeat(~marked, np.diff(lines.piece_starts, append=len(kinds)))
    for line in np.flatnonzero(kinds == _DOCUMENT).tolist():
        text = lines.text(line)
        lines.open_document(line, {"id": text.strip()[2:]} if text.startswith("@@") else base.attributes(text))
    for line in np.flatnonzero(kinds == _DOCUMENT_END).tolist():
        lines.open_document(line, None)


def _other_separator(rows: list[str]) -> str | None:
    """What stands between the columns in place of tabs, as shown by a column of known tags."""
    for separator in " ;,":
        cells = [row.split(separator) for row in rows]
        # A comma may be a token too, and its row is then named as a fault.
        cells = [row for row in cells if separator != "," or row[0]]
        if len(cells) < 2 or not 2 <= len(cells[0]) <= 4 or any(len(row) != len(cells[0]) for row in cells):
            continue
        by_column = list(map(Counter, zip(*cells, strict=True)))
        if not any(" " in "".join(row) for row in cells) and any(map(_are_tags, by_column)):
            return separator
    return None


def _are_tags(cells: Counter[str]) -> bool:
    """Short lines of prose can pass for tags: Abyssal fits MULTEXT-East's adjectives, and `in` is one of Brown's."""
    tagset = tagsets.choose(cells, None, {})
    is_doubtful = not tagset.any_case or not any(map(str.isupper, cells))
    return tagset.known_share(cells) > tagsets.KNOWN_ENOUGH and (not is_doubtful or cells.total() >= _LEAST_ROWS)


def _full_rows(tokens: list[str], separator: str) -> list[list[str]]:
    """The rows of the usual width. Empty cells at their ends are padding."""
    rows = [[cell.strip() for cell in line.split(separator)] for line in tokens]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    rows = [row for row in rows if len(row) == width]
    while width > 1 and not any(row[width - 1] for row in rows):
        width -= 1
    return [row[:width] for row in rows]


def _checked(roles: Sequence[str], width: int, file: str) -> tuple[str, ...]:
    """The researcher's own list of roles, which may leave out the last columns."""
    for role in roles:
        if role != "-" and roles.count(role) > 1:
            raise InputError(f"Only one column can hold the {role}.")
    if "word" not in roles:
        raise InputError("One column has to hold the word.")
    if ("head" in roles) != ("relation" in roles):
        raise InputError("The columns head and relation are of use only together.")
    if len(roles) > width:
        raise InputError(f"has {width} columns, but {len(roles)} were named.", file)
    return (*roles, *["-"] * (width - len(roles)))


def _share(column: Sequence[str], expression: str) -> float:
    return sum(map(bool, map(re.compile(expression).fullmatch, column))) / len(column)


def _begin_alike(words: Sequence[str], lemmas: Sequence[str]) -> bool:
    pairs = zip(word_keys(words), word_keys(lemmas), strict=True)
    alike = [word[:1] == lemma[:1] for word, lemma in pairs if lemma not in ("<unknown>", "_")]
    return sum(alike) >= len(alike) / 2
