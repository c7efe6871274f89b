"""Text in one column and its metadata in others: tables, Parquet, JSON Lines, and Leipzig's downloads."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, repeat
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base import tables
from collolab.core.base.archives import OFFICE_FILE, Member
from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import MAX_TABLE_BYTES
from collolab.core.corpus.reading.blocks import MAX_METADATA_FIELDS, Input, pieces
from collolab.core.corpus.reading.formats.base import Unreadable, without_markup
from collolab.core.corpus.reading.formats.raw_text import PlainText, is_document
from collolab.core.corpus.reading.formats.vertical import Vertical
from collolab.core.corpus.taggers.segmentation import Passage
from collolab.core.linguistics import tagsets

TEXT_HEADINGS = ("text", "content", "body", "sentence", "текст")
_JSON_LINE = re.compile(rb'\s*\{ *".*\}[ \t]*(\n\s*\{|\s*$)')
_RECORDS_AT_ONCE = 1000
_MOST_TAGS = 200
# Of a Leipzig download, as in spa_news_2023_300K-sentences.txt. Its tables of words are not read.
_PART = re.compile(r"_\d+[KM]?-(sentences|sources|inv_so|inv_w|words\w*|co_[ns]|sim_\w+|meta|import)\.(?:txt|sql)")
_NUMBERED_SENTENCES = re.compile(rb"1\t[^\t\n]* [^\t\n]*\n2\t[^\t\n]+(\n|$)")
_PART_ROWS = {
    "sentences": r"^(?:(?P<sentence>\d+)\t)?(?P<text>.*)",
    "inv_so": r"^(?P<source>\d+)\t(?P<sentence>\d+)",
    "sources": r"^(?P<source>\d+)\t(?P<url>[^\t]*)\t?(?P<date>[^\t]*)",
}


class TextTable(PlainText):
    name, label = "table", "Table with a column of text"

    @staticmethod
    def recognises(file: Input) -> bool:
        return bool(file.member) or is_table(file)

    def cut(self, file: Input) -> Iterator[Passage]:
        if not file.head:
            yield Passage(file.name, "")
            return
        context, column = self.context, tables.column_name(self.options.text_column or "")
        with in_file(file.name):
            label, parts = _parts(file, column)
            context.kinds[label] = None
            for table, weight in parts:
                if table.shape[1] > MAX_METADATA_FIELDS:
                    raise InputError(f"has more than {MAX_METADATA_FIELDS} columns, the limit.")
                if not column and _holds_tokens(table.head(_RECORDS_AT_ONCE)):
                    advice = "Save its columns of words, tags and lemmas with tabs between them, or as CoNLL-U."
                    raise Unreadable("a table with a token in each row", advice, file.name)
                context.text_columns = list(table.columns)
                column = column or _text_column(table)
                if column not in table:
                    raise InputError(f"has no field '{column}'.", line=table.index[0], setting="text_column")
                others = table.drop(columns=column)
                context.text_columns = [column, *others.columns]
                context.characters += int(weight * table[column].str.len().sum())
                for line, text, row in zip(table.index, table[column], others.to_numpy().tolist(), strict=True):
                    metadata = {"line": str(line), **dict(zip(others.columns, row, strict=True))}
                    yield Passage(file.name, without_markup(text), True, metadata)


def _parts(file: Input, column: str) -> tuple[str, Iterable[tuple[pd.DataFrame, float]]]:
    """The kind of table in words, and its parts, each with how many times its own text counts as read."""
    if file.member:
        return "Parquet", _batches(file.member)
    if is_json_lines(file):
        return "JSON Lines", zip(_records(file), repeat(1))
    return TextTable.label, [(tables.read_table(file.whole(), [column] if column else []), 1)]


def _batches(member: Member) -> Iterator[tuple[pd.DataFrame, float]]:
    """A few rows of a Parquet file at a time. The first stand for the whole, whose size the file states."""
    from pyarrow import parquet

    try:
        with member.rewindable() as stream:
            file, line = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False), 1
            size = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
            plain = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
            for batch in file.iter_batches(_RECORDS_AT_ONCE // 10, columns=plain, use_threads=False):
                # Progress is told by the place in the file, all of which has been counted.
                stream.seek(0, os.SEEK_END)
                cells = {tables.column_name(name): batch[name].cast(pa.string()).fill_null("") for name in plain}
                yield pa.table(cells).to_pandas().set_axis(range(line, line + len(batch))), size / max(batch.nbytes, 1)
                line, size = line + len(batch), 0
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"is a Parquet file that cannot be read ({error}).") from error


def is_table(file: Input) -> bool:
    if file.head.startswith(OFFICE_FILE):
        return not is_document(file) and not file.ends_with(".doc", ".odt", ".ppt", ".pptx", ".epub")
    # A vertical file may be called .tsv too, but its cells are single words.
    return file.ends_with(".csv", ".tsv") and not Vertical.recognises(file)


def is_json_lines(file: Input) -> bool:
    return file.ends_with(".jsonl", ".ndjson") or bool(_JSON_LINE.match(file.head))


def _records(file: Input) -> Iterator[pd.DataFrame]:
    """Some lines at a time, labelled with their numbers."""
    for piece in pieces(file, lambda data: data.rfind(b"\n") + 1, MAX_TABLE_BYTES):
        lines = enumerate(bytes(piece.data).splitlines(), piece.line)
        records = ((number, _record(line, number)) for number, line in lines if line.strip())
        while some := dict(islice(records, _RECORDS_AT_ONCE)):
            yield pd.DataFrame(list(some.values()), list(some), dtype="str").fillna("")


def _record(line: bytes, number: int) -> dict[str, str]:
    try:
        return dict(_fields(json.loads(line)))
    except (ValueError, RecursionError, AttributeError) as error:
        raise InputError("is not a JSON object on one line.", line=number) from error


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested objects are read one level deep, as in user.name. Lists are left out."""
    for name, value in record.items():
        if isinstance(value, dict) and not prefix:
            yield from _fields(value, f"{name}.")
        elif isinstance(value, str | int | float):
            # JSON can spell half of a character, which no table can hold.
            yield tables.column_name(prefix + name), str(value).encode(errors="replace").decode()


def _holds_tokens(table: pd.DataFrame) -> bool:
    """A tagger's table has a column of tags, and either no running text or the sentence again beside each token."""
    prose = [column for _, column in table.items() if _is_prose(column)]
    if any(column.eq(column.shift()).mean() < 0.5 for column in prose):
        return False
    counted = (tagsets.counted(column.tolist()) for _, column in table.items() if 2 < column.nunique() < _MOST_TAGS)
    return any(tagsets.choose(tags, None, {}).known_share(tags) > 0.8 for tags in counted)


def _is_prose(column: pd.Series) -> bool:
    """Chinese has no spaces, but it has stops."""
    return bool(column.str.contains(r"\S[ ，。]|\S{25}").mean() > 0.5)


def _text_column(table: pd.DataFrame) -> str:
    """A column called text or the like, or else the one with clearly the most words."""
    if named := [heading for heading in TEXT_HEADINGS if heading in table]:
        return named[0]
    if table.empty:
        raise InputError("has no row of text.")
    spaces = table.head(1000).apply(lambda column: column.str.count(" ")).sum().sort_values(ascending=False)
    if len(spaces) > 1 and spaces.iloc[0] <= 2 * spaces.iloc[1]:
        raise InputError(
            f"has no obvious column of text. Name one of {', '.join(table.columns)}.", setting="text_column"
        )
    if str(spaces.index[0]).count("_") > 4:
        raise InputError("needs a first row that names its columns, such as text.", line=1)
    return str(spaces.index[0])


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
                if part in _PART_ROWS:
                    lines = pa.array("".join(self.text_of(file)).split("\n"), pa.large_string())
                    tables[part] = pa.table(pc.extract_regex(lines, _PART_ROWS[part]).drop_null()).to_pandas()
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
    for (url, date), page in groupby(rows[["url", "date", "text"]].itertuples(False, None), lambda row: row[:2]):
        yield Passage(file, "\n\n".join(text for *_, text in page), True, {"url": url, "date": date})
