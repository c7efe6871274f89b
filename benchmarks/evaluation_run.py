"""Time `collolab run` on the richest nouns of russian-prose.vert.xz, with simulated scores and the Wiktionary phrases.

COLLOLAB_TEST_DATA=... python benchmarks/evaluation_run.py [NOUNS...]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import collolab
from collolab.core.judgements.design.contrasts import TopItems
from collolab.core.judgements.options import Design

DATA = Path(os.environ.get("COLLOLAB_TEST_DATA", "data"))
TARGETS = {130: 5, 1300: 30}
STUDY = f"""lang = "ru"
[candidates]
file = "candidates.csv"
[gold]
file = "gold.csv"
[dictionary]
file = '{DATA.resolve() / "dictionaries/ru-wiktionary-phrases.txt"}'
"""


def write_study(folder: Path, candidates: pd.DataFrame, nouns: int) -> int:
    table = candidates[candidates["node"].isin(candidates["node"].value_counts().index[:nouns])]
    rated = TopItems.of(table, Design.measures, 10).items[["node", "pattern", "collocate"]]
    table.to_csv(folder / "candidates.csv", index=False)
    scores = np.random.default_rng(0).uniform(-1, 1, len(rated))
    rated.assign(score=scores, simulated=True).to_csv(folder / "gold.csv", index=False)
    (folder / "study.toml").write_text(STUDY)
    return len(table)


def cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    candidates = collolab.extract(DATA / "corpora/russian-prose.vert.xz", min_freq=2)
    for nouns in [int(number) for number in sys.argv[1:]] or [130]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            size = write_study(folder, candidates, nouns)
            command = [sys.executable, "-m", "collolab", "run", folder / "study.toml", "--out", folder / "out"]
            start, used = time.perf_counter(), cpu()
            subprocess.run(command, check=True, capture_output=True)
            taken = f"{time.perf_counter() - start:.1f} s, {cpu() - used:.1f} s of CPU"
            print(f"{nouns:,} nouns, {size:,} candidates: {taken} (target {TARGETS.get(nouns, '–')})")
