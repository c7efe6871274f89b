"""Reading a dictionary: a table of pairs, one phrase a line as printed, or a marked corpus."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import pandas as pd

from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.files import File, Source
from collolab.core.base.tables import (
    BLANKS,
    LABELS,
    TableFile,
    column_name,
    find_header,
    open_table,
    refuse_rows,
    unzipped,
)
from collolab.core.matching.marked import SIGNATURE, marked_pairs
from collolab.core.matching.printed import untagged

COLUMNS = ["line", "phrase", "node", "collocate", "pattern"]
SETTING = "dictionary_columns"
# In place of a column of labels, this makes every row an entry.
ALL_ROWS = "all"
_PAIR = ["node", "collocate"]
_PHRASE_HEADINGS = ["phrase", "entry", "expression", "collocation", "item"]
# What a column holds.
_NOTHING, _LABELS, _CODES, _WORDS, _PHRASES, _SENTENCES = range(6)
_SAMPLE_ROWS = 500
_HEADER = re.compile(rf'(?:^|[,;|]) *"?(?:node|collocate|{"|".join(_PHRASE_HEADINGS)})"? *(?:[,;|\r]|$)', re.MULTILINE)
_GLOSS_MARK = r"\s+[-–—=]\s+|:\s+"
# Proverbs have dashes too, so one marks a gloss only in a list where it is common.
_LEAST_GLOSSED = 0.2
_COUNTS = [r"[\s,;:]+[(\[]?\d[\d.,]*[)\]]?$", r"^\d+[.)]?\s+"]
# A tilde, or punctuation. A word that is nothing but punctuation stays, since a list of bigrams may hold such.
_AFTER_WORD = r"\s*~\S*|([^.,;:!?…])[.,;:!?…]+$"
# A word on a line of its own, perhaps with its class: `rain`, `rain:`, `rain n.` or `rain (noun)`.
_HEADWORD = r"^([^\s~,:_+]+)[,:]?(?: \w{1,4}\.| \(.*\))?$"


@dataclass(frozen=True, eq=False)
class DictionaryFile:
    entries: pd.DataFrame  # with COLUMNS; `node`, `collocate` and `pattern` are "" where the file does not give them
    notes: tuple[Note, ...]  # how it was read


class MarkedCorpus(TableFile):
    """Its cells are entries already."""


def read_dictionary(source: Source, columns: Sequence[str] = ()) -> DictionaryFile:
    """`columns` are headings or numbers: of the phrases or of the nodes and collocates, and then of the labels."""
    return entries_in(dictionary_cells(source, as_table=bool(columns)), columns)


def entries_in(table: TableFile, columns: Sequence[str] = ()) -> DictionaryFile:
    if isinstance(table, MarkedCorpus):
        note = Note("guessed columns", "A marked corpus: a pair is an entry if most of its occurrences are marked.")
        return DictionaryFile(as_entries(table.cells), (table.note, note))
    with in_file(table.name):
        chosen = _EntryColumns(table.cells, columns)
        entries = as_entries(chosen.entries())
        if entries.empty:
            raise InputError("has no entries.")
    if table.cells.shape[1] == 1:
        note = Note("columns", "Each line is a phrase.")
    else:
        is_guess = not chosen.named or (chosen.labels and not columns)
        note = Note("guessed columns" if is_guess else "columns", chosen.describe(), SETTING)
    return DictionaryFile(entries, (table.note, note))


def dictionary_cells(source: Source, as_table: bool = False) -> TableFile:
    """A list with a gloss after each entry comes as two columns."""
    file = unzipped(source)
    if re.search(SIGNATURE, file.data[:100_000]):
        return MarkedCorpus(file.name, marked_pairs(file), file.encoding)
    if _is_plain_list(file) and not (as_table and "," in file.text()):
        lines = pd.Series(["", *file.text().splitlines()], dtype="str").str.strip().rename_axis("line")
        return TableFile(file.name, _split_at_glosses(lines[lines != ""]), file.encoding)
    with open_table(file) as table:
        if table.cells.shape[1] == 1:
            table.cells = _split_at_glosses(table.cells[0])
        return table


def as_entries(table: pd.DataFrame) -> pd.DataFrame:
    """Any table of pairs or phrases, with all of the entries' columns."""
    entries = table.reindex(columns=COLUMNS[1:]).astype("str").fillna("").reset_index(drop=True)
    paired = entries[_PAIR].ne("").all(axis=1)
    entries.loc[~paired, _PAIR] = ""
    entries.loc[paired & (entries.phrase == ""), "phrase"] = entries.collocate + " " + entries.node
    lines = table.index if table.index.name == "line" else table.get("line", range(1, len(table) + 1))
    return entries.assign(line=list(lines))[COLUMNS]


def _is_plain_list(file: File) -> bool:
    """In a plain list a comma or a quotation mark belongs to the phrase."""
    if not file.name.lower().endswith(".txt"):
        return False
    head = file.text()[:5000].casefold()
    if "\t" in head or "\0" in head or _HEADER.search(head):
        return False
    lines = [line for line in head.splitlines() if line.strip() and not re.search(_GLOSS_MARK, line)]
    # A row of a table has a semicolon, a bar or two commas, and no space after them.
    return not lines or not all(re.match(r"(?!.*[,;] ).*([;|]|,.*,)", line) for line in lines)


def _split_at_glosses(lines: pd.Series) -> pd.DataFrame:
    mark = _GLOSS_MARK
    # A tilde that stands for the headword is often the first or the last word. One before a gloss never is.
    if 2 < lines.str.contains(" ~ ").sum() == lines.str.contains("~").sum():
        mark += "| ~ "
    if not lines.str.contains(mark).mean() >= _LEAST_GLOSSED:
        return lines.to_frame(0)
    return lines.str.split(mark, n=1, regex=True, expand=True).fillna("")


def _without_counts(cells: pd.Series) -> pd.Series:
    """A number beside most entries is a count or a rank. Beside a few, as in `catch 22`, it is a word."""
    for count in _COUNTS:
        if cells[cells.ne("")].str.contains(count).mean() > 0.5:
            cells = cells.str.replace(count, "", regex=True)
    return cells


class _EntryColumns:
    """Those that the user names, or else those whose headings or cells look it.

    `places` has one column of phrases, or two of words. If they are `named`, the first of two holds the nodes.
    `labels` has the column whose yes and no say which rows are entries, if there is one.
    """

    def __init__(self, cells: pd.DataFrame, names: Sequence[str]) -> None:
        self.cells, self.columns = cells, range(cells.shape[1])
        names = list(map(column_name, names))
        if has_all_rows := names[-1:] == [ALL_ROWS]:
            names.pop()
        # A header holds the named headings, or else both of a pair, or else any one that is known.
        wanted = [[name for name in names if not name.isdecimal()], _PAIR, *zip(_PHRASE_HEADINGS + _PAIR)]
        header = find_header(cells, *filter(None, wanted)) if cells.shape[1] > 1 else None
        self.has_headings = header is not None
        # The table below any title.
        self.rows = cells.iloc[header if self.has_headings else find_header(cells) :]
        self.titles = self.rows.iloc[0].tolist()
        self.headings = list(map(column_name, self.titles))
        below = self.rows.iloc[1:] if len(self.rows) > 1 else cells
        self._sample = below.iloc[:: len(below) // _SAMPLE_ROWS + 1]
        self.contents = [_content(self._sample[at]) for at in self.columns]
        # A rare yes may stand outside the sample.
        for at in self._holding(_CODES, _WORDS):
            if self._sample[at].nunique() < 9 and _are_labels(self.rows[at]):
                self.contents[at] = _LABELS

        places = list(map(self._place, names))
        self.labels = [] if has_all_rows else self._holding(_LABELS)
        if places and places[-1] in self.labels:
            self.labels = [places.pop()]
        if len(places) > min(2, len(set(places))):
            raise InputError("Name one column of phrases, or one of nodes and another of collocates.", setting=SETTING)
        self.named = places or self._by_heading()
        self.places = self.named or self._by_content()
        if len(self.labels) > 1:
            proposal = ["--dictionary-columns", ",".join([*names, str(self.labels[0] + 1)])]
            raise self._question(
                "has several columns of yes and no. Which says what is an entry?", self.labels, proposal
            )
        self.has_headings |= any(map(self._is_headed, self.columns))

    def _holding(self, *contents: int) -> list[int]:
        return [at for at, content in enumerate(self.contents) if content in contents]

    def _title(self, at: int) -> str:
        return f"{at + 1} ({self.titles[at]})" if self.has_headings and self.titles[at] else str(at + 1)

    def _question(self, cause: str, places: Sequence[int], proposal: Sequence[str] = ()) -> InputError:
        self.has_headings = True
        cause += f" The columns are {', '.join(map(self._title, places[:20]))}."
        return InputError(cause, setting=SETTING, proposal=proposal)

    def _place(self, name: str) -> int:
        among = [str(at + 1) for at in self.columns] if name.isdecimal() else self.headings
        if among.count(name) != 1:
            raise self._question(f"lacks a column of its own for {name}.", self.columns)
        return among.index(name)

    def _by_heading(self) -> list[int]:
        pair, phrases = (
            [self._place(name) for name in names if self.has_headings and name in self.headings]
            for names in (_PAIR, _PHRASE_HEADINGS)
        )
        if len(pair) == 2:
            return pair
        if phrases or not pair:
            return phrases[:1]
        # Beside `collocate`, the one other column of words holds the nodes, be it called noun or headword.
        others = [at for at in self._holding(_WORDS) if self.headings[at] not in ("pattern", *_PAIR)]
        lacking = "collocate" if "node" in self.headings else "node"
        if len(others) != 1:
            cause = f"the header lacks {lacking}. Name the columns of the nodes and the collocates."
            raise InputError(cause, line=int(self.rows.index[0]), setting=SETTING)
        return others + pair if lacking == "node" else pair + others

    def _by_content(self) -> list[int]:
        words, phrases = self._holding(_WORDS), self._holding(_PHRASES)[:1]
        if phrases and (len(words) < 2 or words[1] > phrases[0] or self._are_entries(words[:2] + phrases)):
            return phrases
        if len(words) < 2:
            return self._holding(_WORDS, _SENTENCES)[:1] or [0]
        # A further column of few different words holds classes. One of many could hold collocates too.
        if any(self._sample[words[2:]].nunique() > len(self._sample) / 2 + 0.5):
            cause = f"has {len(words)} columns of single words. Which two hold the nodes and the collocates?"
            raise self._question(cause, words)
        return words[:2]

    def _are_entries(self, places: list[int]) -> bool:
        """Of two words beside it, an entry holds its headword alone. An example holds both, a translation neither."""
        rows = self.cells[places].head(_SAMPLE_ROWS).map(str.casefold).to_numpy()
        return 2 * sum((first[:3] in phrase) != (second[:3] in phrase) for first, second, phrase in rows) > len(rows)

    def _is_headed(self, at: int) -> bool:
        """Whether the first row has a single word where the rows below have none. If in doubt it is an entry."""
        title, content = self.titles[at], self.contents[at]
        is_example = content == _SENTENCES and len(self.places) == 2
        is_entry = content == _PHRASES and at in self.places and len(self.contents) > 1
        is_unlike = content in (_CODES, _LABELS) or is_example or is_entry
        return is_unlike and _content([title]) == _WORDS and title.casefold() not in LABELS

    def describe(self) -> str:
        first, *second = map(self._title, self.places)
        if not second:
            text = f"Phrases are in column {first}."
        elif self.named:
            text = f"Nodes are in column {first}, and collocates in column {second[0]}."
        else:
            text = f"Nodes and collocates, in either order, are in columns {first} and {second[0]}."
        if self.labels:
            text += f" Only rows with a yes in column {self._title(self.labels[0])} are entries."
        return text

    def entries(self) -> pd.DataFrame:
        first, *second = self.places
        rows, table = self.cells, pd.DataFrame()
        if self.has_headings:
            rows = self.rows.iloc[1:]
            table = pd.DataFrame(
                {name: rows[self.headings.index(name)] for name in ("pattern", "phrase") if name in self.headings}
            )
        elif self.named and second:
            rows = self.rows  # a title is no faulty pair
        if second:
            table = _with_pairs(table, rows[first], rows[second[0]], bool(self.named))
        else:
            table["phrase"] = _without_counts(_split_at_glosses(rows[first])[0])
            headwords = min(self._holding(_WORDS), default=first)
            table = _without_tildes(table, rows[headwords] if headwords < first else None)
            # In a plain list the heading may be an entry itself, so what stands above it is kept.
            table = table[~table["phrase"].str.casefold().isin(["", *_PHRASE_HEADINGS])]
        if not self.labels:
            return table
        labels = rows[self.labels[0]].str.casefold()
        cause = "the label '{label}' is neither yes nor no."
        refuse_rows(labels.to_frame("label"), ~labels.isin([*LABELS, *BLANKS]), cause)
        return table[labels[table.index].map(LABELS) == 1]


def _are_labels(cells: pd.Series) -> bool:
    """Both yes and no, and little else: a heading, and a few slips that are then refused."""
    keys = cells.str.casefold()
    others = keys[~keys.isin([*LABELS, *BLANKS])]
    return (
        keys.drop_duplicates().map(LABELS).nunique() == 2
        and others.nunique() < 4
        and len(others) <= 1 + 0.1 * len(cells)
    )


def _content(cells: Iterable[str]) -> int:
    if not (filled := list(filter(None, cells))):
        return _NOTHING
    if sum(bool(re.fullmatch(r"\S*\d\S*|[\d\W]+", cell)) for cell in filled) > len(filled) / 2:
        return _CODES
    # "heavy, torrential" is a list of words, and in "heavy 87" the count is no word.
    spaced = (re.sub(r"[_+\d()]", " ", untagged(cell)) for cell in filled)
    length = median(max(len(part.split()) for part in re.split("[,;]", cell)) for cell in spaced)
    if length > 4:
        return _SENTENCES
    return _PHRASES if length > 1 else _WORDS


def _with_pairs(table: pd.DataFrame, nodes: pd.Series, collocates: pd.Series, is_ordered: bool) -> pd.DataFrame:
    if "phrase" not in table:  # or else a row can do without its pair
        nodes = _carried_down(nodes).where(collocates.ne(""), nodes)
    table = table.assign(node=nodes, collocate=collocates.str.split(r"[,;]\s+", regex=True))
    table = table.explode("collocate").astype("str")
    for name in _PAIR:
        table[name] = _without_counts(table[name]).str.replace(_AFTER_WORD, r"\1", regex=True).str.strip()
    if is_ordered:
        lacking = as_entries(table)["phrase"].eq("").to_numpy()
        refuse_rows(table, lacking, "an entry needs both a node and a collocate, or else a phrase.")
        return table
    # As in an index, "beard, thick" stands for either order.
    table["phrase"] = (table.pop("node") + ", " + table.pop("collocate")).str.strip(", ")
    return table[table["phrase"].ne("")]


def _carried_down(headwords: pd.Series) -> pd.Series:
    """Blanks take the word above, unless the file writes its repeats out, which makes a blank an omission."""
    written = headwords.mask(headwords.eq(""))
    return headwords if written.eq(written.shift()).any() else written.ffill().fillna("")


def _without_tildes(entries: pd.DataFrame, headwords: pd.Series | None) -> pd.DataFrame:
    """`heavy ~` as `heavy rain`. Where no column holds the headwords, each stands on a line above."""
    phrases = entries["phrase"]
    has_tilde = phrases.str.contains("~")
    if not has_tilde.any():
        return entries
    if headwords is None:
        alone = phrases.str.extract(_HEADWORD)[0]
        headwords, phrases = alone.ffill().fillna(""), phrases.mask(alone.notna(), "")
    listed = phrases.str.split(r"[,;]\s+", regex=True).where(has_tilde, phrases)
    table = entries.assign(phrase=listed, headword=_carried_down(headwords).replace("", "~")).explode("phrase")
    pairs = zip(table["phrase"], table.pop("headword"), strict=True)
    return table.assign(phrase=[phrase.replace("~", headword) for phrase, headword in pairs]).astype("str")
