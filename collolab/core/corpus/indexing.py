"""Building an index."""

import errno
import json
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import pairwise, starmap
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base import work
from collolab.core.base.arrays import changes
from collolab.core.base.errors import InputError, Note
from collolab.core.base.folders import temporary_folder
from collolab.core.base.wording import counted
from collolab.core.base.work import Progress, Workers, in_turn, part, silent
from collolab.core.corpus import taggers
from collolab.core.corpus.counting import pair_store
from collolab.core.corpus.counting.counts import whole_pattern
from collolab.core.corpus.index import shards
from collolab.core.corpus.index.store import COLUMNS, FORMAT_VERSION, MANIFEST, Index, Summary, is_index
from collolab.core.corpus.index.vocabulary import Table, Vocabulary
from collolab.core.corpus.reading.blocks import SENTENCE_START
from collolab.core.corpus.reading.documents import document_table
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.reading.reader import Paths, Reader, some
from collolab.core.corpus.search.matches import available, patterns_for
from collolab.core.linguistics.languages import UNKNOWN, language
from collolab.core.linguistics.tagsets import COARSE, CODE, RELATIONS

_POSITIONS = ("positions", "run_words", "run_starts")
_READING_SHARE = 0.8
# Up to so many tokens, a whole pattern is counted while the researcher waits.
QUICKLY_COUNTED = 10**6
# With fewer tokens than this, counting would only have to ask again for memory that was given back.
_LARGE = 3 * 10**7


def build_index(
    paths: Paths,
    out: Path | str,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    scheduler: str | None = None,
    lasting: bool = True,
) -> Index:
    """Read files, folders and archives into the folder `out`, which is new, empty, or an index to be replaced.

    An index that is not `lasting` serves this process alone, and leaves out what only repays itself over time.
    """
    building = part(progress, 0, 0.7 if lasting else 1)
    with work.workers(scheduler) as workers, work.threads() as local:
        reader = Reader(paths, options or ReadOptions(), workers, part(building, 0, _READING_SHARE))
        with _staged(Path(out)) as folder:
            index = _NewIndex(folder, reader, Vocabulary(local.executor), building)
            if lasting:
                index.finish(workers, part(progress, 0.7, 0.75))
                _count_ahead(folder, part(progress, 0.75, 1))
            progress(1, "Finishing")
    index.folder = Path(out).resolve()
    return Index.open(out) if lasting else index


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """An index is written beside its place and renamed into it, so it is either whole or absent."""
    if out.is_file() or (any(out.glob("*")) and not is_index(out)):
        raise InputError("exists and is not an index. Name a new or empty folder.", str(out))
    if others := [
        path.name for path in out.glob("[!.]*") if path.suffix not in (".bin", ".arrow") and path.name != MANIFEST
    ]:
        raise InputError(f"holds {some(others)} beside an index. Move that, or name another folder.", str(out))
    out = out.resolve()
    with _writing():
        out.parent.mkdir(parents=True, exist_ok=True)
        with temporary_folder(out.parent, f".{out.name}.building-") as stage:
            (stage / "new").mkdir()
            yield stage / "new"
            if out.exists():
                out.rename(stage / "old")
            (stage / "new").rename(out)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or str(error)
        raise InputError(f"The index cannot be written ({reason}).") from error


def _count_ahead(folder: Path, progress: Progress) -> None:
    if (index := Index.open(folder)).n > QUICKLY_COUNTED:
        for pattern, own in in_turn(progress, [*filter(pair_store.can_hold, patterns_for(index, available(index)))]):
            if index.n > _LARGE:
                pa.default_memory_pool().release_unused()
            pair_store.write(index, pattern, whole_pattern(index, pattern, own))


class _NewIndex(Index):
    """Its tables and positions are written only when asked for. They would add a fifth to an extraction."""

    def __init__(self, folder: Path, reader: Reader, vocabulary: Vocabulary, progress: Progress) -> None:
        self.folder, self._lock = folder, Lock()
        multiwords = self._write_tokens(reader, vocabulary)
        if not reader.n:
            raise reader.nothing_read()
        progress(_READING_SHARE, "Sorting the vocabulary")
        documents = document_table(reader.documents, reader.n)
        notes = reader.side_tables.describe(documents)
        numbers, spellings, words = vocabulary.sorted(language(reader.context.lang))
        starts = np.cumsum([0, *documents["tokens"]])
        bounds = shards.boundaries(starts, np.memmap(folder / "sentences.bin", COLUMNS["sentences"], "r"))

        def renumbered() -> Iterator[Any]:
            for start, stop in pairwise(bounds):
                progress(0.85 + 0.15 * start / reader.n, "Indexing the documents")
                tokens = numbers.take(self._read_tokens(start, stop))
                self._write("tokens", tokens, start)
                yield spellings["form"].take(tokens), *shards.documents_in(starts, start, stop)

        self._write_bags(reader.workers.map(shards.bag_of_shard, renumbered()), len(documents), spellings, words)
        if reader.n > _LARGE:
            pa.default_memory_pool().release_unused()
        summary = self._summary(reader, documents, spellings, words, notes)
        summary["multiwords"] = len(multiwords)
        manifest = {
            "version": FORMAT_VERSION,
            "id": uuid.uuid4().hex,
            "shards": bounds,
            "options": asdict(reader.options),
            "summary": summary,
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")
        super().__init__(folder, manifest)
        self._unwritten = {"words": pa.table(words), "spellings": pa.table(spellings)}
        self._unwritten |= {"documents": pa.table(dict(documents)), "multiwords": pa.table(dict(multiwords))}

    def _write(self, name: str, values: Any, at: int | None = None) -> None:
        """Into a column, at its end unless a place is given. A gap reads as zeros."""
        path, values = self.folder / f"{name}.bin", np.ascontiguousarray(values, COLUMNS[name])
        path.touch()
        with path.open("r+b") as file:
            file.seek(path.stat().st_size if at is None else at * values.itemsize)
            file.write(values.data)

    def _read_tokens(self, start: int, stop: int) -> np.ndarray:
        """Read and not mapped, so that they leave memory again."""
        return np.fromfile(self.folder / "tokens.bin", COLUMNS["tokens"], stop - start, offset=4 * start)

    def _write_tokens(self, reader: Reader, vocabulary: Vocabulary) -> pd.DataFrame:
        """Write the columns that have a value for each token or sentence, and give the multiwords."""
        multiwords = [pd.DataFrame()]
        self._given: set[str] = set()
        for tokens in reader:
            start = reader.n - len(tokens.ids)
            self._given.update(tokens.columns)
            for name in self._given:
                self._write(name, tokens.columns.get(name, np.zeros(len(tokens.ids), np.uint8)), at=start)
            self._write("sentences", start + np.flatnonzero(tokens.columns["tags"] >= SENTENCE_START))
            if len(tokens.multiwords):
                tokens.multiwords["position"] += start
                multiwords.append(tokens.multiwords)
            for merged in vocabulary.add(tokens):
                self._write("tokens", merged)
        for merged in vocabulary.merge():
            self._write("tokens", merged)
        # One more tag after the last token ends its sentence, so that no pattern needs to test for the end.
        self._write("tags", [SENTENCE_START | CODE["PUNCT"]])
        self._write("sentences", [reader.n])
        return pd.concat(multiwords)

    def _write_bags(self, bags: Iterator[shards.Bag], documents: int, spellings: Table, words: Table) -> None:
        """Write what each document holds, and add to the vocabulary in how many documents each entry is."""
        entries, one = np.zeros(documents + 1, np.int64), np.int32(1)
        spellings["documents"] = np.zeros(len(spellings["word"]), np.int32)
        words["documents"], words["lemma_documents"] = np.zeros((2, len(words["tag"])), np.int32)
        for forms in shards.whole_documents(bags):
            held = forms.coarser(spellings["word"])
            is_first_of_lemma = changes(words["first_word"].take(held.items)) | changes(held.documents)
            np.add.at(spellings["documents"], forms.items, one)
            np.add.at(words["documents"], held.items, one)
            np.add.at(words["lemma_documents"], held.items[is_first_of_lemma], one)
            np.add.at(entries, held.documents + 1, 1)
            self._write("bag_words", held.items)
            self._write("bag_counts", held.counts)
            self._write("bag_firsts", is_first_of_lemma)
        self._write("bag_starts", np.cumsum(entries))

    def _summary(
        self, reader: Reader, documents: pd.DataFrame, spellings: Table, words: Table, notes: list[Note]
    ) -> Summary:
        by_tag = np.bincount(words["tag"], words["frequency"])
        tags = {COARSE[code]: int(count) for code, count in enumerate(by_tag) if count}
        tagged = not tags.keys() <= {"X", "PUNCT", "NUM", "SYM"}
        common = np.argsort(-spellings["frequency"][:50_000])[:2000]
        keys = Counter[str]()
        for key, count in zip(spellings["key"].take(common).tolist(), spellings["frequency"][common], strict=True):
            keys[key] += count
        warning = reader.judge_language(keys)
        lang = reader.context.lang or UNKNOWN
        if lang == UNKNOWN and not reader.options.lang:
            text = "The language was not recognised. Name it for tags and patterns that suit it."
            warning = Note("language", text, "lang")
        notes = [*filter(None, [warning]), *reader.notes(), *notes]
        if empty := documents["name"][documents["tokens"] == 0].tolist():
            verb = "is" if len(empty) == 1 else "are"
            notes.append(Note("empty", f"{counted(len(empty), 'document')} {verb} empty: {some(empty)}."))
        if reader.tagger and not tagged and (advice := taggers.advice(lang, reader.options.tagger)):
            notes.append(advice)
        return {
            "lang": lang,
            "tokens": reader.n,
            "sentences": (self.folder / "sentences.bin").stat().st_size // 8 - 1,
            "documents": len(documents),
            "words": len(words["tag"]),
            "format": ", ".join(reader.context.kinds),
            "encoding": str(reader.encodings),
            "tagset": ", ".join(dict.fromkeys(format.tagset.label for format in reader.formats.values())),
            "tagger": reader.tagger,
            "tags": tags,
            "tagged": tagged,
            "parsed": "relations" in self._given,
            "relations": list(RELATIONS[1:]),
            "spacing": "glued" in self._given,
            "features": "features" in spellings,
            "skipped_sentences": reader.skipped,
            "notes": [note.text for note in notes],
            "note_kinds": [[note.kind, note.setting] for note in notes],
        }

    def finish(self, workers: Workers | None = None, progress: Progress = silent) -> None:
        with self._lock, _writing(), work.threads() as local:
            if not self._unwritten:
                return
            for name in _POSITIONS:
                (self.folder / f"{name}.bin").unlink(missing_ok=True)
            word_of = self._unwritten["spellings"]["word"].to_numpy()
            inverted = (workers or local).map(shards.invert, starmap(self._read_tokens, pairwise(self.shards)))
            for number, (positions, spellings, starts) in enumerate(inverted):
                progress(number / len(self.shards), "Indexing the words")
                words = word_of.take(spellings)
                firsts = changes(words)
                self._write("positions", positions)
                self._write("run_words", words[firsts].astype(np.int64) | (number << 32))
                self._write("run_starts", starts[firsts] + self.shards[number])
            self._write("run_starts", [self.n])
            for name, table in self._unwritten.items():
                with pa.ipc.new_file(str(self.folder / f"{name}.arrow"), table.schema) as file:
                    file.write_table(table)
            self._unwritten = {}

    def column(self, name: str) -> np.ndarray:
        if name in _POSITIONS:
            self.finish()
        return super().column(name)

    def __reduce__(self) -> tuple[Any, ...]:
        self.finish()
        return super().__reduce__()

    def _table(self, name: str) -> pa.Table:
        return self._unwritten.get(name) or super()._table(name)

    def _refuse_successor(self) -> None:
        """Its folder is its own."""
