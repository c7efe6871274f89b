"""Running text with a tag on each token, as word_TAG or word/TAG. A line break ends a sentence."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, numpy, slices
from collolab.core.corpus.reading.blocks import Block, Input, Tokens
from collolab.core.corpus.reading.formats import base

_SEPARATORS = ("_", "/")
# The token <b>_NN is no markup.
_MARKUP = base.TAG + "(?![_/])"


def _words_and_tags(text: str, mark: str) -> list[tuple[str, str]]:
    return re.findall(rf"(?<!\S)(\S+?){mark}(IN/that|[^\s{mark}]+)(?!\S)", text)


class WordTag(base.Format):
    name, label = "word_tag", "Text with tags (word_TAG or word/TAG)"
    sentence_ends = (base.BLANK_LINE, "")

    @staticmethod
    def recognises(file: Input) -> bool:
        start = file.head[:1500]
        marks = start.count(b"_") + start.count(b"/") - start.count(b"</")
        if not marks or marks < (start.count(b" ") + start.count(b"\t")) / 4:
            return False
        text = re.sub(_MARKUP, " ", start.decode(errors="replace"))
        return any(len(_words_and_tags(text, mark)) > 0.6 * len(text.split()) for mark in _SEPARATORS)

    def examine(self, sample: list[Input]) -> None:
        text = "\n".join(base.sample_lines(sample))
        self.choose_document_tags(re.findall(r"<([\w:.-]+)", text))
        text = re.sub(_MARKUP, " ", text)
        self.separator = max(_SEPARATORS, key=lambda mark: len(_words_and_tags(text, mark)))
        lines = [_words_and_tags(line, self.separator) for line in text.split("\n")]
        self.choose_tags({"tag": [tag for line in lines for _, tag in line]}, self.options.tagset)
        # Lines are wrapped, and break inside sentences, if nearly all stop short in a text that has full stops.
        stops = [[word in base.FINAL_MARKS for word, _ in line] for line in lines if line]
        ending, holding = sum(line[-1] for line in stops), sum(map(any, stops))
        self.blank_lines = len(stops) > 10 and ending < len(stops) / 4 and holding > len(stops) / 50

    def parse(self, block: Block) -> Tokens:
        lines = base.Lines(self, block)

        def blank(found: re.Match[bytes]) -> bytes:
            """XML tags become spaces, and those of documents are noted."""
            tag = found[0].decode(errors="replace")
            if re.split(r"[\s/>]", tag[1:])[0] in self.document_tags:
                lines.open_document(int(lines.offsets.searchsorted(found.start(), "right")) - 1, base.attributes(tag))
            return b" " * len(found[0])

        data = re.sub(_MARKUP.encode(), blank, lines.data) if b"<" in lines.data else lines.data
        edges = np.flatnonzero(np.diff(np.frombuffer(data, np.uint8) > ord(" "), prepend=False))
        rows = np.searchsorted(lines.offsets, edges[::2], "right") - 1
        tokens, ids = lines.distinct_text(slices(data, edges[::2], edges[1::2]), rows)

        mark = self.separator
        parts = pc.extract_regex(tokens, rf"^\x{{feff}}?(?P<word>.+?){mark}(?P<tag>IN/that|[^{mark}]+)$")
        untagged = numpy(parts.is_null()).take(ids)
        for first in ids[untagged][:1]:
            lines.refuse(rows[untagged], f"has a token without a tag: {tokens[first].as_py()[:40]}.")
        cells = {role: parts.field(role).cast(TEXT).fill_null("") for role in ("word", "tag")}
        if mark == "/":
            cells["word"] = pc.replace_substring(cells["word"], r"\/", "/")

        lines.breaks |= np.bincount(rows, minlength=len(lines.all)) == 0 if self.blank_lines else True
        return lines.tokens(rows, cells, ids, numpy(pc.is_in(cells["word"], pa.array(base.FINAL_MARKS))).take(ids))
