"""Tagging many texts, or one huge one, in batches of even size on all cores."""

import gc
import multiprocessing
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import cache, partial
from itertools import chain, groupby, islice

from threadpoolctl import ThreadpoolController

from collolab.core.base.work import Workers
from collolab.core.corpus.taggers import segmentation
from collolab.core.corpus.taggers.base import Sentence
from collolab.core.corpus.taggers.choice import built_in, chosen_parser, describe, load_parser
from collolab.core.corpus.taggers.segmentation import Passage
from collolab.core.linguistics.languages import language

# In characters: about half a second of work, which hides the cost of sending it and still lets a job cancel promptly.
BATCH_SIZE = 60_000
# So few batches are tagged sooner than a pool starts.
_WITHOUT_A_POOL = 3
# Each worker holds its own models and word caches, up to about 500 MiB.
_MOST_WORKERS = 16
# On one core, by the tagger's name. A language that has none gets only lemmas.
_TOKENS_A_SECOND = {"": 200_000, "english": 45_000, "russian": 50_000, "slovnet": 25_000, "spaCy": 15_000}
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_CONLLU_ROW = re.compile(rb"\d+\t(.*?)\t(.*?)\t(.*?)\t.*")
_native_threads = cache(ThreadpoolController)
# Passages, each with its rows: three columns from a tagger, and CoNLL-U from a parser.
Batch = list[tuple[Passage, bytes]]


def tag_documents(
    texts: Iterable[str],
    lang: str,
    tagger: str | None = None,
    executor: Executor | None = None,
    parsed: bool = False,
) -> Iterator[bytes]:
    """For each text in order, UTF-8 lines of form, tag and lemma between tabs, with an empty line after each sentence.

    Texts are read only a few batches ahead. `tagger` names a parser, such as a spaCy pipeline. With `parsed`, a
    parser's result is given whole, as CoNLL-U.
    """
    describe(lang, tagger)
    passages = (Passage(str(number), text) for number, text in enumerate(texts))
    tagged = chain.from_iterable(tag_passages(passages, lang, tagger, executor))
    by_text = groupby(tagged, lambda pair: pair[0].file)
    documents = (b"".join(rows for _, rows in parts) for _, parts in by_text)
    if chosen_parser(lang, tagger) and not parsed:
        return (_CONLLU_ROW.sub(rb"\1\t\3\t\2", rows) for rows in documents)
    return documents


def tag_passages(
    passages: Iterable[Passage], lang: str, tagger: str | None, executor: Executor | None
) -> Iterator[Batch]:
    """A long passage comes back in parts."""
    parts = (
        passage._replace(data=text, opens=passage.opens and not number)
        for passage in passages
        for number, text in enumerate(segmentation.pieces(passage.data, BATCH_SIZE))
    )
    batches = segmentation.batched(parts, BATCH_SIZE, lambda part: len(part.data) + 1)
    work = partial(_tag_batch, lang, chosen_parser(lang, tagger))
    if executor:
        yield from Workers(executor, 64).map(work, batches)
        return
    first = list(islice(batches, _WITHOUT_A_POOL + 1))
    # A daemon process may not have children.
    if len(first) <= _WITHOUT_A_POOL or multiprocessing.current_process().daemon:
        yield from map(work, chain(first, batches))
        return
    # Unlike the standard pool, loky neither forks a threaded server nor runs the caller's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    with ProcessPoolExecutor(_cores(), initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD) as pool:
        yield from Workers(pool, 3 * _cores()).map(work, chain(first, batches))


def _tag_batch(lang: str, parser: str | None, batch: list[Passage]) -> Batch:
    by_part = [segmentation.paragraphs(part.data, lang) for part in batch]
    paragraphs = [*chain(*by_part)]
    model, write = (load_parser(parser, lang), _conllu) if parser else (built_in(lang), _three_columns)
    # The matrices are small. On a busy machine, threads that wait for each other make them many times slower.
    with _native_threads().limit(limits=1):
        rows = map(write, paragraphs, model.read(paragraphs))
        sizes = zip(batch, map(len, by_part), strict=True)
        return [(part, "".join(islice(rows, size)).encode()) for part, size in sizes]


def _three_columns(paragraph: str, sentences: list[Sentence]) -> str:
    return "".join("\n".join(map("\t".join, sentence)) + "\n\n" for sentence in sentences)


def _conllu(paragraph: str, sentences: list[Sentence]) -> str:
    """Forms and spaces are taken from the paragraph as it was written."""
    rows, start = [], 0
    for sentence in sentences:
        for number, (form, tag, lemma, features, head, label) in enumerate(sentence, 1):
            end = start + len(form)
            is_glued = paragraph[end : end + 1].strip()
            cells = str(number), paragraph[start:end], lemma, tag, "_", features or "_", head, label or "_", "_"
            rows.append("\t".join(cells) + ("\tSpaceAfter=No\n" if is_glued else "\t_\n"))
            start = end if is_glued else end + 1
        rows.append("\n")
    return "".join(rows)


def seconds_to_tag(tokens: int, lang: str, tagger: str | None) -> float:
    """Roughly, on this computer's cores."""
    parser = chosen_parser(lang, tagger)
    return tokens / _cores() / _TOKENS_A_SECOND.get(parser or language(lang).tagger, _TOKENS_A_SECOND["spaCy"])


def _cores() -> int:
    """How many processes tag a long text."""
    from joblib import cpu_count

    return min(cpu_count(), _MOST_WORKERS)


def _start_worker(parent: int) -> None:
    # Tagging makes many objects and no cycles, and each search for cycles walks all that a tagger remembers.
    gc.set_threshold(100_000)

    def watch() -> None:
        """End this worker if its parent is killed. It would otherwise wait for ever, with its models in memory."""
        # On Windows a process keeps its dead parent's id, but can wait for the parent's end.
        if os.name == "nt" and (process := multiprocessing.parent_process()):
            process.join()
        while os.name == "posix" and os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
