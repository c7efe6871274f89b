"""Fifty distractors and ten anchors to read, and the time that drawing them takes.

    python -m benchmarks.controls INDEX NOUN,NOUN,...
"""

import sys
import time

from collolab.core.association.candidates import find_candidates
from collolab.core.association.measures import DEFAULT_MEASURES
from collolab.core.corpus.counting import Query
from collolab.core.corpus.index import Index
from collolab.core.judgements import controls
from collolab.core.judgements.design import Design, pool


def main(folder: str, nouns: str) -> None:
    index = Index.open(folder)
    candidates = find_candidates(index, Query(nodes=nouns.split(",")), DEFAULT_MEASURES).table
    pooled = pool(candidates, Design())
    for label, source in (("From the corpus", index), ("From the corpus again", index), ("From the counts", None)):
        start = time.perf_counter()
        distractors = controls.distractors(candidates, pooled, 2, source, lang=index.lang)
        anchors = controls.anchors(candidates, pooled, 10, source, lang=index.lang)
        print(f"{label}: {len(distractors)} distractors in {time.perf_counter() - start:.2f} s")
        if "again" not in label:
            print(f"    {'; '.join(distractors['phrase'][:50])}\n    Anchors: {'; '.join(anchors['phrase'])}")


if __name__ == "__main__":
    main(*sys.argv[1:])
