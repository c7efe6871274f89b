"""The formats of corpus files, and which one a file is in. A new one is a subclass of Format, listed here."""

import re
import tomllib
from importlib.resources import files
from operator import lt

from collolab.core.corpus.reading.blocks import Input
from collolab.core.corpus.reading.formats.base import Format, Unreadable
from collolab.core.corpus.reading.formats.conllu import Conllu
from collolab.core.corpus.reading.formats.raw_text import PlainText, is_document
from collolab.core.corpus.reading.formats.tei import Tei
from collolab.core.corpus.reading.formats.text_tables import Leipzig, TextTable, is_json_lines
from collolab.core.corpus.reading.formats.vertical import Vertical
from collolab.core.corpus.reading.formats.word_tag import WordTag
from collolab.core.corpus.reading.options import ReadOptions

# After the tests in `format_of`, a file is in the first format that recognises it.
FORMATS: dict[str, type[Format]] = {
    format.name: format for format in (TextTable, Conllu, Tei, WordTag, Vertical, PlainText, Leipzig)
}
_NUMBER = rb"\d[\d.,]*"
_COUNTED_ROWS = 40
_UNREADABLE = tomllib.loads((files(__package__) / "unreadable.toml").read_text("utf-8"))["kinds"]
_STARTS = [re.compile(kind["start"].encode()) for kind in _UNREADABLE]
_COUNTS = re.compile(
    rb"(?:%s[ \t]+)?[^\t\n]{1,80}?(?:[ \t]+%s)+|\s*%s[ \t]+[^\t\n]{1,80}" % (_NUMBER, _NUMBER, _NUMBER)
)
_NUMBER_AT_EDGE = re.compile(rb"[ \t]*\d|.*\d[ \t]*\n")
_XML = re.compile(rb"\s*<(?:\?xml|!DOCTYPE|[\w:]+\s[^>]*xmlns)")


def format_of(file: Input, options: ReadOptions) -> type[Format]:
    """Raises Unreadable for a structured file that is no corpus. Read as prose, its markup would count as words."""
    if options.format:
        return FORMATS[options.format]
    if is_document(file):
        return PlainText
    if Leipzig.recognises(file) and not options.columns:
        return Leipzig
    if options.text_column or is_json_lines(file):
        return TextTable
    if not options.columns:
        _refuse_structured(file)
    format = next(one for one in FORMATS.values() if one.recognises(file))
    if format is PlainText and _XML.match(file.head, 0, 4000):
        raise Unreadable("XML other than TEI", "Save its text as plain text.", file.name)
    return format


def _refuse_structured(file: Input) -> None:
    for start, kind in zip(_STARTS, _UNREADABLE, strict=True):
        if start.match(file.head, 0, 4000) and file.ends_with(kind.get("ending", "")):
            raise Unreadable(kind["what"], kind["advice"], file.name)
    if _is_frequency_list(file.head):
        advice = "Counts of pairs can be scored without a corpus."
        raise Unreadable("a list of counts (a frequency list)", advice, file.name)


def _is_frequency_list(head: bytes) -> bool:
    """Below at most a header, each line is a few words and their count."""
    # One line settles nearly every file, which counts in a folder of many small ones.
    if not _NUMBER_AT_EDGE.match(head, head.find(b"\n") + 1, 4000):
        return False
    lines = [line.strip() for line in head[:4000].split(b"\n")[1:-1][:_COUNTED_ROWS] if line.strip()]
    if len(lines) < 2 or any(line.count(b" ") > 5 and not _COUNTS.fullmatch(line) for line in lines):
        return False
    numbers = (map(int, re.findall(rb"(?<![^\s,;])\d{1,15}(?![^\s,;])", line)) for line in lines)
    columns = list(map(list, zip(*numbers, strict=False)))
    if all(map(_COUNTS.fullmatch, lines)):
        # Verses are numbered too, but their numbers rise, where counts fall or jump about.
        return not all(sum(map(lt, column, column[1:])) > 0.7 * len(column[1:]) for column in columns)
    # In a wider table the counts fall. Stars of reviews do too, but from no higher than ten.
    return any(column[0] > max(column[-1], 10) and column == sorted(column, reverse=True) for column in columns)
