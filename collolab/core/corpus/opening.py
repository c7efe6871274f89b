"""A corpus for a command, a notebook or a study file, which may name an index or the files to make one of."""

import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from collolab.core.base.errors import InputError
from collolab.core.base.folders import delete_folder, finish_deleting
from collolab.core.base.work import Progress, silent
from collolab.core.corpus.index.store import Index, is_index
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.linguistics.guessing import language_code


def names_an_index(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and is_index(paths[0])


def open_corpus(
    paths: Sequence[Path],
    options: ReadOptions,
    out: Path | None = None,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> Index:
    """A new index is kept in the folder `out`, and without one lasts as long as the object."""
    if names_an_index(paths):
        if out:
            raise InputError("is an index already.", str(paths[0]))
        return _as_it_is(paths[0], options)
    from collolab.core.corpus.indexing import build_index

    if out:
        return build_index(paths, out, options, progress, scheduler)
    finish_deleting(Path(tempfile.gettempdir()), "collolab-*")
    folder = Path(tempfile.mkdtemp(prefix="collolab-"))
    try:
        index = build_index(paths, folder / "index", options, progress, scheduler, lasting=False)
    except BaseException:
        delete_folder(folder)
        raise
    weakref.finalize(index, _unmap_and_delete, vars(index), folder)
    return index


def _unmap_and_delete(attributes: dict[str, object], folder: Path) -> None:
    """An index still has its attributes when it is finalised, and with them its mapped files."""
    attributes.clear()
    delete_folder(folder)


def _as_it_is(path: Path, options: ReadOptions) -> Index:
    index = Index.open(path)
    for name, value in vars(options).items():
        if name != "lang" and value and value not in (index.options.get(name), index.summary.get(name)):
            raise InputError("is an index already, so how it was read cannot change.", str(path), setting=name)
    index.lang = language_code(options.lang) or index.lang
    return index
