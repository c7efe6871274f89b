"""From the user's paths to the Tokens of one block after another."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import Any

from collolab.core.base.archives import Files
from collolab.core.base.errors import InputError, Note
from collolab.core.base.files import check_encoding
from collolab.core.base.wording import counted
from collolab.core.base.work import Progress, Workers, silent
from collolab.core.corpus import MANIFEST
from collolab.core.corpus.reading import blocks
from collolab.core.corpus.reading.blocks import SAMPLE_BYTES, Block, Document, Input, Piece, Tokens
from collolab.core.corpus.reading.documents import SideTables
from collolab.core.corpus.reading.formats import format_of
from collolab.core.corpus.reading.formats.base import Context, Format, Loss, Unreadable
from collolab.core.corpus.reading.inputs import Encodings
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.taggers.batches import tag_passages
from collolab.core.corpus.taggers.choice import chosen_parser, describe
from collolab.core.corpus.taggers.segmentation import Passage, batched
from collolab.core.linguistics import tagsets
from collolab.core.linguistics.guessing import contradicting_language, guess_language
from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.languages import UNKNOWN, language

Paths = Sequence[Path | str] | Path | str
# Encyclopaedias have an article called License, so this is narrow.
_ABOUT_THE_CORPUS = re.compile(r"/((?i:readme)|LICEN[CS]E|licen[cs]e|COPYING|CHANGELOG|CONTRIBUTING)(\.(txt|md|rst))?$")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese letters, whose words only a tagger can find.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]")
_SECONDS_TO_SETTLE = 5


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def duration(seconds: float) -> str:
    if seconds < 45:
        return "less than a minute"
    if seconds < 90 * 60:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"


class Reader:
    def __init__(self, paths: Paths, options: ReadOptions, workers: Workers, progress: Progress = silent) -> None:
        check_encoding(options.encoding)
        self.paths = [Path(paths)] if isinstance(paths, str | Path) else list(dict.fromkeys(map(Path, paths)))
        self.options, self.workers, self.progress = options, workers, progress
        self.context = Context(options)
        code_pages = language(self.context.lang).code_pages
        self.encodings = Encodings(options.encoding, code_pages)
        self.files = Files(self.paths, code_pages, not_beside=MANIFEST)
        self.side_tables = SideTables(options.text_column)
        self.formats: dict[type[Format], Format] = {}
        self.tagger: str | None = None  # what tagged raw text, in words
        self.documents: list[Document] = []
        self.n = self.skipped = self._tagged = 0
        self._limit, self._is_cut = options.max_tokens or sys.maxsize, False
        self._unknown_tags: Counter[str] = Counter()
        self._first_tagged: tuple[float, float] | None = None  # when, and with what share
        self._first_fault: InputError | None = None
        self._unreadable: InputError | None = None

    def __iter__(self) -> Iterator[Tokens]:
        for format, pieces in self.runs():
            for tokens in self.workers.map(format.parse, self.in_blocks(format, pieces)):
                self.check(tokens)
                if self.n + len(tokens.ids) > self._limit:
                    tokens.keep_first(self._limit - self.n)
                    self._is_cut = True
                self.documents += [Document(start + self.n, file, about) for start, file, about in tokens.documents]
                self.n += len(tokens.ids)
                yield tokens
                if self._is_cut:
                    return

    def runs(self) -> Iterator[tuple[Format, Iterator[Any]]]:
        """The pieces of neighbouring files of one format, which is examined once."""
        for kind, run in groupby(self._recognised(), lambda pair: pair[0]):
            inputs: Iterator[Input] = (file for _, file in run)
            if kind not in self.formats:
                # A file has to be read before the next is opened, so a long one ends the sample.
                samples = batched(inputs, SAMPLE_BYTES, lambda file: len(file.peek(SAMPLE_BYTES)) + 100)
                sample = [next(inputs)] if kind.is_raw_text else next(samples)
                self.formats[kind] = self._examined(kind, sample)
                inputs = chain(sample, inputs)
            yield self.formats[kind], self.formats[kind].pieces(inputs)

    def in_blocks(self, format: Format, pieces: Iterator[Any]) -> Iterator[Block]:
        """Many small files go into one block, so that they take the same fast path as a large one."""
        # A few blocks are always read ahead, and tagging large ones past the limit would take minutes.
        share = 0.02 if self.options.max_tokens and not format.tags else 0.9
        if format.is_raw_text:
            pieces = self._tag(pieces)
        return batched(pieces, share * blocks.BLOCK_BYTES, lambda piece: len(piece.data))

    def _recognised(self) -> Iterator[tuple[type[Format], Input]]:
        format = None
        waiting: list[Input] = []
        for file in self.side_tables.without_them(self._inputs()):
            # An empty file is an empty document in whatever format its neighbours have.
            if len(file.head) < 1000 and not file.head.strip():
                waiting.append(Input(file.name, b"", iter([])))
                continue
            try:
                format = format_of(file, self.options)
            except Unreadable as error:
                self.context.losses[Loss.UNREADABLE].append(f"{file.name} is {error.what}")
                self._unreadable = self._unreadable or error
                continue
            yield from zip(repeat(format), [*waiting, file])
            waiting.clear()
        if format:
            yield from zip(repeat(format), waiting)

    def _inputs(self) -> Iterator[Input]:
        wanted = f"*/{self.options.include or '*'}".casefold()
        for member in self.files:
            if not member.given and not fnmatch(member.name.casefold(), wanted):
                continue
            try:
                if _ABOUT_THE_CORPUS.search(member.name):
                    raise InputError("describes the corpus.")
                file = self.encodings.open(member)
            except InputError as error:
                if member.given or error.line:
                    raise
                self.context.losses[Loss.LEFT_OUT].append(member.name)
                continue
            file.chunks = map(self._reported, file.chunks)
            yield file

    def _reported(self, chunk: bytes) -> bytes:
        if not self.tagger:
            self.progress(max(self.files.share(), self.n / self._limit), "Reading the corpus")
        return chunk

    def _tag(self, passages: Iterator[Passage]) -> Iterator[Piece]:
        first = next(batched(passages, 20_000, lambda passage: len(passage.data) + 1), [])
        lang = self.context.lang = self.context.lang or _language_of(first)
        self.tagger = describe(lang, self.options.tagger)
        self.context.is_parsed = bool(chosen_parser(lang, self.options.tagger))
        # Taggers are pure Python, so on one machine they need processes of their own rather than these threads.
        executor = self.workers.executor if self.workers.remote else None
        for batch in tag_passages(chain(first, passages), lang, self.options.tagger, executor):
            self._advance(sum(len(passage.data) for passage, _ in batch))
            for passage, rows in batch:
                yield Piece(passage.file, rows or b"\n", passage.opens, passage.metadata)

    def _advance(self, characters: int) -> None:
        """Tagging is far slower than reading, so the share that has been read is scaled by the share tagged."""
        self._tagged += characters
        share = self.files.share() * min(self._tagged / max(self.context.characters, 1), 1)
        share, now, stage = max(share, self.n / self._limit), time.monotonic(), "Tagging the text"
        # Loading the tagger is no part of its pace.
        then, earlier = self._first_tagged = self._first_tagged or (now, share)
        if now - then > _SECONDS_TO_SETTLE and share > earlier:
            stage += f": {duration((now - then) * (1 - share) / (share - earlier))} left"
        self.progress(share, stage)

    def nothing_read(self) -> InputError:
        names = some([path.name for path in self.paths]) or "The corpus"
        return self._unreadable or InputError(" ".join(["holds no tokens.", *map(str, self.notes())]), names)

    def _examined(self, kind: type[Format], sample: list[Input]) -> Format:
        format = kind(self.context, sample[0].name)
        first = next(iter(self.formats.values()), format)
        if first.is_raw_text != format.is_raw_text:
            cause = (
                f"reads as {format.label}, but {first.file} as {first.label}. Tagged and untagged files cannot "
                "be mixed. Say which files to read, such as *.conllu."
            )
            raise InputError(cause, format.file, setting="include")
        format.examine(sample)
        if not format.is_raw_text:
            self.context.kinds[format.label] = None
        return format

    def check(self, tokens: Tokens) -> None:
        """Raise or count the faults of the next block."""
        if tokens.faults and not self._first_fault:
            self._first_fault = tokens.faults[0]
            self.context.refuse_unless_skipped(self._first_fault)
        self.skipped += tokens.skipped
        self._unknown_tags += tokens.unknown_tags
        # A researcher's own map may leave tags out.
        allowed, n = 0.999 if self.options.tag_map else 1 - tagsets.KNOWN_ENOUGH, self.n + len(tokens.ids)
        if self._unknown_tags.total() > allowed * n:
            raise tagsets.unknown_tagset(self._unknown_tags, n, (tokens.documents or self.documents)[-1].file)

    def notes(self) -> list[Note]:
        losses = self.context.losses.items()
        notes = [Note(loss.name.lower(), loss.value.format(some(files))) for loss, files in losses if files]
        if self._is_cut:
            notes.append(Note("limit", f"Took only the first {self._limit:,} tokens, as asked, in whole sentences."))
        if self.skipped:
            text = f"Skipped {counted(self.skipped, 'malformed sentence')}. The first: {self._first_fault}"
            notes.append(Note("skipped", text))
        if unknown := self._unknown_tags:
            tags = some([tag[:20] for tag, _ in unknown.most_common()])
            notes.append(Note("tags", f"Unknown tags on {counted(unknown.total(), 'token')} were read as X: {tags}."))
        return notes

    def judge_language(self, counted_keys: Counter[str]) -> Note | None:
        """Recognise the language by these words. Gives a warning if they are plainly not in the one that was named."""
        lang = self.context.lang = self.context.lang or guess_language(counted_keys)
        if not (lang and self.options.lang and (other := contradicting_language(counted_keys, lang))):
            return None
        text = (
            f"The text seems to be in {language(other).name}, but is read as {language(lang).name or lang}. "
            "The language decides tags, patterns and wording."
        )
        return Note("language", text, "lang")


def _language_of(passages: list[Passage]) -> str:
    """An unknown language is read without tags, which is enough for the patterns that need none."""
    text = word_key(" ".join(passage.data[:20_000] for passage in passages))
    lang = guess_language(Counter(re.findall(r"\w+", text)))
    if not lang and len(_UNSPACED.findall(text)) > len(text) / 4:
        cause = "is text without tags, and its language is not clear. Name it, so that it can be tagged."
        raise InputError(cause, passages[0].file if passages else None, setting="lang")
    return lang or UNKNOWN
