"""The running text of files that hold more than text: Word, PDF, HTML, Markdown and subtitles."""

import io
import re
import threading
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from html import unescape
from html.parser import HTMLParser
from typing import Any

from collolab.core.base.archives import OFFICE_FILE, UNPACK_ALLOWANCE
from collolab.core.base.errors import InputError, require
from collolab.core.corpus.reading.blocks import PDF, Input

_HTML = re.compile(rb"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,9}<(?:!doctype html|html[\s>])", re.I | re.S)
_SUBTITLES = re.compile(rb"\s*(?:WEBVTT|\[Script Info\]|\d+ *\n\d+:\d\d:\d\d[,.]\d+ *-->)")
_NO_TEXT = re.compile("head|title|script|style|template|noscript|svg|math|nav|select|button|rt")
_HTML_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|d[dt]|div|figcaption|footer|h[1-6r]|header|li|main|p|pre|section|t[dh]"
)
# The times and the lines of a cue. Automatic captions have an empty line between them.
_VTT_CUE = re.compile(r"^.*-->.*(?:\n(?=\n(?!NOTE\b|(?:.*\n)?.*-->)))?(?:\n.+)*", re.M)
_VTT_TAG = re.compile(r"<rt[^<>]*>[^<>]*</rt>|<[^<>\s][^<>\n]*>")
_PAUSE_MS = 3000
# The library that reads PDF may be used by one thread at a time.
_PDF_LOCK = threading.Lock()


def kind_of(file: Input) -> tuple[str, Callable[[Any], str]] | None:
    """A document's label, and what gives its text, from its bytes if it is binary and else from its characters."""
    head = file.head
    if head.startswith(PDF):
        return "PDF", _pdf
    if head.startswith(OFFICE_FILE) and (file.ends_with(".docx") or b"word/" in head[:4000]):
        return "Word", _word
    if _HTML.match(head, 0, 2000) or (file.ends_with(".html", ".htm", ".xhtml") and b"<" in head):
        return "HTML", _html
    if _SUBTITLES.match(head):
        return "Subtitles", _subtitles
    if file.ends_with(".md", ".markdown") and head.strip():
        return "Markdown", _markdown
    return None


def _word(data: bytes) -> str:
    """The body with its tables. Notes, comments, running heads and deleted text are elsewhere."""
    docx = require("docx", "text")
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > UNPACK_ALLOWANCE:
            raise InputError(f"unpacks to more than {UNPACK_ALLOWANCE // 2**20} MB, the limit for a document.")
        body = docx.Document(io.BytesIO(data)).element.body
    except InputError:
        raise
    except Exception as error:  # each layer of the format has faults of its own
        raise InputError("is a damaged or locked Word file. Open it and save it again.") from error
    # A text box is there twice, once for older programs.
    paragraphs = body.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback'])]")
    # A paragraph's own `text` would miss what was inserted while changes were tracked.
    runs = (paragraph.xpath("./w:r | ./*[not(self::w:moveFrom)]/w:r | ./*/*/w:r") for paragraph in paragraphs)
    return "\n\n".join("".join(run.text for run in paragraph) for paragraph in runs)


def _pdf(data: bytes) -> str:
    pdfium = require("pypdfium2", "text")
    try:
        with _PDF_LOCK, pdfium.PdfDocument(data) as document:
            pages = [_page_text(page) for page in document]
    except pdfium.PdfiumError as error:
        raise InputError("is a damaged or locked PDF file.") from error
    return "\n".join(_without_running_heads(pages))


def _page_text(page: Any) -> list[str]:
    with closing(page), closing(page.get_textpage()) as text:
        # The library marks a hyphen at a line's end, and drops the line break.
        lines = re.sub("[\ufffe\x02]", "-\n", text.get_text_range()).splitlines()
    return [line.strip() for line in lines if line.strip()]


def _without_running_heads(pages: list[list[str]]) -> Iterator[str]:
    """Drop page numbers, and lines that stand at the edge of many pages and differ only in their numbers."""
    shape = partial(re.sub, r"[\d\W]+", "")
    at_edges = Counter(edge for lines in pages for edge in set(map(shape, lines[:2] + lines[-2:])))
    running = {"", *(edge for edge, count in at_edges.items() if count >= max(3, len(pages) / 3))}
    for lines in pages:
        for at, line in enumerate(lines):
            if 2 <= at < len(lines) - 2 or shape(line) not in running:
                yield line


class _Page(HTMLParser):
    """No tree is built, so tags that are never closed cannot nest too deeply, and hide no text."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.starts: dict[str, int] = {}

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.starts[tag] = len(self.parts)
        if tag == "br":
            self.parts.append("\n")
        elif _HTML_BLOCK.fullmatch(tag):
            self.parts.append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        if _NO_TEXT.fullmatch(tag) and tag in self.starts:
            del self.parts[self.starts.pop(tag) :]
        elif _HTML_BLOCK.fullmatch(tag):
            self.parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        # In HTML a line break is a space.
        self.parts.append(re.sub(r"\s+", " ", data))


def _html(text: str) -> str:
    page = _Page()
    # To a browser a marked section is a comment. Older Pythons fail on one that they do not know.
    page.feed(text.replace("<![", "<!"))
    page.close()
    return "".join(page.parts)


def _markdown(text: str) -> str:
    text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.S)
    return _html(require("markdown_it", "text").MarkdownIt().enable("table").render(text))


def _subtitles(text: str) -> str:
    """A sentence runs on from one cue to the next, unless there is a pause or a dash gives another speaker."""
    pysubs2 = require("pysubs2", "text")
    if text.lstrip().startswith("WEBVTT"):
        # The library would read comments, styles, the names of cues and the times of words as speech.
        blocks = _VTT_CUE.findall(_VTT_TAG.sub("", text))
        text = "\n\n".join(["WEBVTT", *blocks])
    try:
        cues = pysubs2.SSAFile.from_string(text).get_text_events()
    except (pysubs2.exceptions.Pysubs2Error, ValueError) as error:
        raise InputError("holds subtitles that cannot be read.") from error
    parts, last_end, shown = [], 0, list[str]()
    for cue in cues:
        lines = [line.strip() for line in unescape(cue.plaintext).splitlines() if line.strip()]
        if cue.start - last_end > _PAUSE_MS:
            parts.append("\n\n")
        # Rolling captions show each line again, without a gap, above the next.
        repeats = lines[:1] == shown[-1:] and cue.start <= last_end
        parts += [re.sub(r"^[-–—]\s*", "\n\n", line) for line in (lines[1:] if repeats else lines)]
        last_end, shown = cue.end, lines or shown
    return " ".join(parts)
