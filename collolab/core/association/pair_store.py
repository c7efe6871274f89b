"""All of a corpus's pairs of one pattern, counted once and kept beside its index to be looked up at once."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd
import pyarrow as pa

from collolab.core.corpus.counting import Query, count_pairs
from collolab.core.corpus.index import Index
from collolab.core.keys import pair_keys
from collolab.core.progress import Progress, silent

# The order of rows rests on pandas's hash, so another major version counts afresh.
_VERSION = f"1-{pd.__version__.partition('.')[0]}"
_counting = Lock()


def is_stored(index: Index, pattern: str) -> bool:
    return _path(index, pattern).is_file()


def stored_pairs(index: Index, pattern: str, progress: Progress = silent) -> pa.Table:
    path = _path(index, pattern)
    if not path.is_file():
        # Requests that arrive together must not each take the memory for a count.
        with _counting:
            if not path.is_file():
                return _count(index, pattern, path, progress)
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def look_up(index: Index, pattern: str, pairs: pd.DataFrame) -> pd.DataFrame:
    """The Candidates rows of those of `pairs` that are frequent enough in the corpus, under their own labels."""
    table, wanted = stored_pairs(index, pattern), _hashes(pairs)
    hashes = table["hash"].to_numpy()
    rows = np.searchsorted(hashes, wanted)
    found = hashes.take(rows, mode="clip") == wanted if len(hashes) else np.zeros(len(wanted), bool)
    return table.drop_columns("hash").take(rows[found]).to_pandas().set_axis(pairs.index[found])


def _path(index: Index, pattern: str) -> Path:
    return index.folder / f"pairs-{pattern}-{index.lang}-{_VERSION}.arrow"


def _hashes(pairs: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_array(pair_keys(pairs).to_numpy(object), categorize=False)


def _count(index: Index, pattern: str, path: Path, progress: Progress) -> pa.Table:
    pairs = count_pairs(index, Query([pattern]), progress).table
    table = pa.Table.from_pandas(pairs.assign(hash=_hashes(pairs)), preserve_index=False)
    table = table.sort_by("hash").combine_chunks()
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    # An index that cannot be written to still answers, and is counted each time.
    with suppress(OSError):
        try:
            with unfinished.open("wb") as file:
                with pa.ipc.new_file(file, table.schema) as writer:
                    writer.write_table(table)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    return table
