"""Queries on the index of a corpus of the paper's size. Each opens the index anew, as a request to the server does.

python -m benchmarks.corpus_queries [--tokens 156000000] [--folder DIR]
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace

from benchmarks.corpus import arguments, corpus
from benchmarks.corpus_data import NOUNS
from collolab.core.corpus.concordance import concordance
from collolab.core.corpus.counting import Query, count_pairs
from collolab.core.corpus.index import Index, is_index
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.patterns import available


def show(name: str, job: Callable[[], int], times: int = 3) -> None:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        rows = job()
        seconds.append(time.perf_counter() - start)
    print(
        f"{name:52}{statistics.median(seconds) * 1000:7.0f} ms (first {seconds[0] * 1000:5.0f}) {rows:10,} rows",
        flush=True,
    )


def main() -> None:
    given = arguments(__doc__, 156_000_000)
    folder = given.folder / f"index-{given.tokens}"
    index = Index.open(folder) if is_index(folder) else build_index(corpus(given.folder, given.tokens), folder)

    def counting(name: str, query: Query, times: int = 3) -> None:
        show(name, lambda: len(count_pairs(Index.open(folder), query).table), times)

    for pattern in ("adj-noun", "verb-noun", "noun-noun"):
        counting(f"every node, {pattern}", Query([pattern]))
    for pattern in available(index):
        counting(f"13 nouns, {pattern}", Query([pattern], list(NOUNS.values())))
    counting("13 nouns, adj-noun, by form", Query(["adj-noun"], list(NOUNS.values()), unit="form"))
    for noun in ("рука", "борода"):
        page = Query(available(index), [noun])
        counting(f"{noun}, every pattern", page)
        for authors in (1, 10):
            chosen = {"author": [f"author{number}" for number in range(authors)]}
            counting(f"{noun}, every pattern, {authors} of 20 authors", replace(page, subcorpus=chosen))
    for pattern in ("adj-noun", "window"):
        commonest = count_pairs(index, Query([pattern], ["рука"])).table.nlargest(1, "f")["collocate"].item()
        show(f"concordance, {pattern}", lambda: concordance(Index.open(folder), "рука", commonest, pattern).total)  # noqa: B023
    counting("every node, bigram", Query(["bigram"]), times=1)


if __name__ == "__main__":
    main()
