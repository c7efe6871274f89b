"""The learned combination on real data, beside the single measures and shuffled labels.

    python -m benchmarks.learning [--folder DIR]

COLLOLAB_TEST_DATA names the folder of public data. Indexes are built once and kept in --folder.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.corpus import arguments
from benchmarks.corpus_data import NOUNS
from collolab.core.association.candidates import find_candidates
from collolab.core.association.counts import read_counts
from collolab.core.association.measures import label
from collolab.core.association.ranking import Ranking
from collolab.core.corpus.index.store import Index, is_index
from collolab.core.corpus.indexing import build_index
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.judgements.importing.ratings import read_ratings
from collolab.core.matching.dictionary import read_dictionary
from collolab.core.metrics.learning import learn
from collolab.core.study.results import evaluate
from collolab.core.study.study import Study

CORPORA = {
    "ru": ["russian-prose.vert.xz"],
    "en": ["wikipedia-leads-text.tar.xz"],
    "sk": ["sk_snk-ud-dev.conllu", "sk_snk-ud-test.conllu"],
}
DICTIONARIES = {"ru": "ru-wiktionary-phrases.txt", "en": "en-wordnet-multiword.tsv", "sk": "sk-wordnet-multiword.txt"}
SINGLE = ["freq", "mi", "t", "log_likelihood", "log_dice", "rrsum", "df_score", "mod_df_score", "modifiability"]
Judged = tuple[pd.DataFrame, pd.Series]


def data() -> Path:
    return Path(os.environ["COLLOLAB_TEST_DATA"])


def real_index(folder: Path, lang: str) -> Index:
    folder, files = folder / f"real-{lang}", [data() / "corpora" / name for name in CORPORA[lang]]
    return Index.open(folder) if is_index(folder) else build_index(files, folder, ReadOptions(lang=lang))


def judged(folder: Path, lang: str, query: Query, by_judges: bool = False) -> Judged:
    """A language's candidates, and which of them its dictionary lists or Farahmand's judges accept."""
    index = real_index(folder, lang)
    table, gold, entries = find_candidates(index, query, SINGLE).table, None, None
    if by_judges:
        ratings = read_ratings(data() / "judgements/farahmand-conventionalised.csv", (0, 1), {"x": 1}).table
        gold = build_gold(ratings, (0, 1)).items
    else:
        entries = read_dictionary(data() / "dictionaries" / DICTIONARIES[lang]).entries
    comparison = evaluate(Study(table, gold, entries, lang=lang, open_index=lambda: index)).comparison
    (reference,) = comparison.references.values()
    return comparison.table, reference.hits(comparison.table)


def report(name: str, table: pd.DataFrame, hits: pd.Series) -> None:
    known = hits.notna().to_numpy()

    def ap(scored: pd.DataFrame, measure: str, truth: pd.Series = hits) -> float:
        return average_precision_score(
            truth[known].astype(bool), -Ranking(scored[known], pooled=True).positions(measure)
        )

    single = {measure: ap(table, measure) for measure in SINGLE if measure in table or measure in SINGLE[:6]}
    start = time.perf_counter()
    learned = [ap(learn(table, hits, seed), "learned") for seed in range(3)]
    seconds = (time.perf_counter() - start) / 3
    shuffled = hits.copy()
    shuffled[known] = np.random.default_rng(0).permutation(hits[known].to_numpy(bool))
    print(f"{name}: {len(table):,} candidates, {known.sum():,} judged, {hits.sum():,} hits", end=", ")
    print(f"{table['node'][known].nunique():,} nodes")
    print("  " + ", ".join(f"{label(measure)} {value:.3f}" for measure, value in single.items()))
    print(f"  learned {learned[0]:.3f} ({min(learned):.3f} to {max(learned):.3f} over 3 seeds) in {seconds:.1f} s")
    print(f"  shuffled {ap(learn(table, shuffled), 'learned', shuffled):.3f}, chance {hits.mean():.3f}", flush=True)


def main() -> None:
    folder = arguments(__doc__, 0).folder
    print("Average precision of the judged candidates, pooled as one uncut list")
    krenn = read_counts(data() / "judgements/krenn_pp_verb.ds")
    report("Krenn", krenn, krenn["b.tp"] == 1)
    report("Russian, 13 nouns", *judged(folder, "ru", Query(nodes=list(NOUNS.values()))))
    report("Russian, all nouns", *judged(folder, "ru", Query()))
    report("English, judges", *judged(folder, "en", Query(["noun-noun"]), by_judges=True))
    report("English, WordNet", *judged(folder, "en", Query(["noun-noun"])))


if __name__ == "__main__":
    main()
