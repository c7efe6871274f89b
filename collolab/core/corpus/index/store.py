"""A corpus on disk: columns of integers that are mapped into memory, and tables of words and documents.

Every token is the number of a *spelling*: a form as written, with its lemma, coarse tag and features. Spellings with
one key make a *form*, forms with one lemma and tag a *word*, and words with one key a *lemma*. Each of these is a run
of neighbours in the table below it. A form is known by its first spelling, and a lemma by its first word.
"""

import json
import mmap
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.base.arrays import TEXT, hashes, lookup_column, ranges
from collolab.core.base.errors import InputError, Note
from collolab.core.base.work import Recent
from collolab.core.corpus import MANIFEST
from collolab.core.linguistics.keys import keys_of
from collolab.core.linguistics.tagsets import COARSE

FORMAT_VERSION = 2
# It differs in its keys alone: they read ß as ss, and kept İ apart from i.
_WITH_OLDER_KEYS = 1
COLUMNS = {
    "tokens": "<i4",  # each token's spelling
    "tags": "u1",  # its coarse tag, and whether it starts a sentence
    "sentences": "<i8",  # where each starts, and then n
    "heads": "<i2",  # how far its head stands from it
    "relations": "u1",
    "glued": "?",  # whether no space follows it
    "positions": "<i4",  # each shard's positions, sorted by word
    "run_words": "<i8",  # shard × 2³² + word, for each run of positions
    "run_starts": "<i8",
    "bag_words": "<i4",  # each document's words
    "bag_counts": "<u4",
    "bag_firsts": "?",  # whether the word is the first of its lemma in the document
    "bag_starts": "<i8",
}


class Summary(TypedDict):
    """What an index says of itself. One of release 0.1.0 lacks the facts that are not required."""

    lang: str
    tokens: int
    sentences: int
    documents: int
    words: int  # distinct lemmas with a tag
    format: str
    tagset: str
    tagger: str | None
    tags: dict[str, int]  # the tokens of each coarse tag
    tagged: bool
    parsed: bool
    skipped_sentences: int
    notes: list[str]
    note_kinds: NotRequired[list[list]]  # each note's kind and setting
    encoding: NotRequired[str]
    relations: NotRequired[list[str]]  # those that were kept of a parse
    spacing: NotRequired[bool]  # whether the corpus says where no space follows a token
    features: NotRequired[bool]
    multiwords: NotRequired[int]


def is_index(path: Path | str) -> bool:
    return (Path(path) / MANIFEST).is_file()


class _VocabularyTable:
    """A table of the vocabulary, mapped into memory."""

    def __init__(self, columns: dict[str, pa.Array]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns["key"])

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column].to_numpy()

    def text(self, column: str) -> pa.Array:
        return self._columns[column]

    def rows(self, keys: Iterable[str]) -> np.ndarray:
        """All rows that have one of these keys."""
        return np.fromiter(chain(*self.with_keys(keys).values()), np.int64)

    def with_keys(self, keys: Iterable[str]) -> dict[str, list[int]]:
        """The rows of each of these keys that has any."""
        wanted, lookup = {key.encode(errors="replace").decode() for key in keys}, self["lookup"]
        hashed = np.unique(hashes(pa.array(wanted, TEXT))) << 32
        starts, ends = np.searchsorted(lookup, hashed), np.searchsorted(lookup, hashed | (2**32 - 1), "right")
        rows, found = lookup[ranges(starts, ends - starts)] & (2**32 - 1), dict[str, list[int]]()
        for row, key in zip(rows.tolist(), self.text("key").take(rows).to_pylist(), strict=True):
            if key in wanted:
                found.setdefault(key, []).append(row)
        return found


class Index:
    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder, self._manifest = folder, manifest
        self.id: str = manifest["id"]
        self.summary: Summary = manifest["summary"]
        self.options: dict[str, Any] = manifest["options"]
        self.lang: str = self.summary["lang"]
        self.n: int = self.summary["tokens"]
        self.shards = np.array(manifest["shards"])
        self._columns: dict[str, np.ndarray] = {}

    @classmethod
    def open(cls, folder: Path | str) -> "Index":
        folder = Path(folder)
        if not is_index(folder):
            raise InputError("is not an index. Make one with `collolab index`.", folder.name)
        with _reading(folder):
            manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
            if manifest["version"] not in (_WITH_OLDER_KEYS, FORMAT_VERSION):
                raise InputError("was made by another version of Collolab. Index the corpus again.", folder.name)
            index = cls(folder.resolve(), manifest)
            if (folder / "positions.bin").stat().st_size != 4 * index.n:
                raise EOFError
        return index

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers get the folder's path, and map the files themselves."""
        return Index, (self.folder, self._manifest | {"shards": self.shards})

    def column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            with _reading(self.folder), (self.folder / f"{name}.bin").open("rb") as file:
                self._refuse_successor()
                values = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), COLUMNS[name])
                if name in ("tokens", "tags", "heads", "relations", "glued") and len(values) < self.n:
                    raise EOFError
            self._columns[name] = values
        return self._columns[name]

    def _table(self, name: str) -> pa.Table:
        with _reading(self.folder):
            table = pa.ipc.open_file(pa.memory_map(str(self.folder / f"{name}.arrow"))).read_all()
        self._refuse_successor()
        return table

    def _refuse_successor(self) -> None:
        """Files are mapped when first needed, and must not be those of a newer index in the same folder."""
        if Index.open(self.folder).id != self.id:
            raise InputError("was indexed again since it was opened. Open it anew.", self.folder.name)

    @cached_property
    def spelling_table(self) -> _VocabularyTable:
        return self._vocabulary("spellings", "text")

    @cached_property
    def word_table(self) -> _VocabularyTable:
        return self._vocabulary("words", "lemma")

    def _vocabulary(self, name: str, keyed: str) -> _VocabularyTable:
        table = self._table(name)
        columns = {column: table[column].chunk(0) for column in table.column_names}
        if self._manifest["version"] == _WITH_OLDER_KEYS:
            columns["key"] = keys_of(columns[keyed])
            columns["lookup"] = pa.array(lookup_column(hashes(columns["key"])))
        return _VocabularyTable(columns)

    @cached_property
    def multiwords(self) -> pd.DataFrame:
        """Words such as del, which are several tokens: the first token's `position`, their `length`, and the `text`."""
        if not self.summary.get("multiwords"):
            return pd.DataFrame(columns=["position", "length", "text"])
        return self._table("multiwords").to_pandas()

    def glued(self, positions: np.ndarray) -> np.ndarray | None:
        """Whether no space follows each of these tokens, or None if the corpus does not say."""
        return self.column("glued").take(positions) if self.summary.get("spacing") else None

    @property
    def notes(self) -> list[Note]:
        """What there is to say about how the corpus was read."""
        texts = self.summary["notes"]
        about = self.summary.get("note_kinds") or [["reading", None]] * len(texts)
        return [Note(kind, text, setting) for text, (kind, setting) in zip(texts, about, strict=True)]

    @cached_property
    def documents(self) -> pd.DataFrame:
        """`name`, `tokens`, `file`, and a column of text for each kind of metadata."""
        return self._table("documents").to_pandas()

    @cached_property
    def document_starts(self) -> np.ndarray:
        """Where each document starts, and then `n`."""
        return np.append(0, np.cumsum(self._table("documents")["tokens"].to_numpy()))

    @property
    def tags(self) -> np.ndarray:
        return self.column("tags")

    def spellings_at(self, positions: np.ndarray) -> np.ndarray:
        """A position outside the corpus gives the spelling at its edge."""
        return self.column("tokens").take(positions, mode="clip")

    def texts(self, spellings: np.ndarray) -> pa.Array:
        return self.spelling_table.text("text").take(spellings)

    def features(self, spellings: np.ndarray) -> pa.Array:
        """Such as Case=Ins|Number=Sing, or empty where the corpus gives none."""
        if not self.summary.get("features"):
            return pa.repeat(pa.scalar("", TEXT), len(spellings))
        return self.spelling_table.text("features").take(spellings)

    def spellings_of(self, words: np.ndarray) -> np.ndarray:
        starts = self.word_table["first_spelling"]
        ends = np.where(words + 1 < len(starts), starts.take(words + 1, mode="clip"), len(self.spelling_table))
        return ranges(starts[words], ends - starts[words])

    def words_with_form(self, keys: Iterable[str]) -> dict[str, Counter[int]]:
        """The words that each key is a form of, and how often."""
        words, frequency = self.spelling_table["word"], self.spelling_table["frequency"]
        found: dict[str, Counter[int]] = defaultdict(Counter)
        for key, rows in self.spelling_table.with_keys(keys).items():
            for row in rows:
                found[key][int(words[row])] += int(frequency[row])
        return found

    def readings(self, key: str) -> Counter[tuple[str, str]]:
        """How often the corpus gives the form with this `word_key` each lemma and coarse tag, commonest first."""
        lemmas, tags = self.word_table.text("lemma"), self.word_table["tag"]
        found = self.words_with_form([key])[key].most_common()
        return Counter({(lemmas[word].as_py(), COARSE[tags[word]]): count for word, count in found})

    def positions(self, words: np.ndarray) -> np.ndarray:
        """Every token of these words, in order."""
        run_words, run_starts = self.column("run_words"), self.column("run_starts")
        wanted = ((np.arange(len(self.shards) - 1) << 32)[:, None] | np.unique(words)).ravel()
        found = np.searchsorted(run_words, wanted)
        found = found[run_words.take(found, mode="clip") == wanted]
        lengths = run_starts[found + 1] - run_starts[found]
        at = np.repeat(self.shards[run_words[found] >> 32], lengths)
        at += self.column("positions").take(ranges(run_starts[found], lengths))
        at.sort()
        return at

    def document_of(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.document_starts, positions, "right") - 1


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError("is a damaged index. Index the corpus again.", folder.name) from error


# A deleted corpus keeps its room on the disk for as long as any process has it open.
_open = Recent[Index](most=4, seconds=60)


def open_index(folder: Path) -> Index:
    """An index that requests share, and must not change. Mapping a large one anew is half the time of a pair's page."""
    index = Index.open(folder)
    # Windows cannot delete a mapped file at all.
    return index if os.name == "nt" else _open.get((index.folder, index.id), lambda: index)
