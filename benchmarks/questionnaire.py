"""A default questionnaire's items to label, shuffled and without their roles, and the two rates from those labels.

python -m benchmarks.questionnaire items INDEX NODE,NODE,... ITEMS.csv [PATTERN,PATTERN [MIN_FREQ]]
python -m benchmarks.questionnaire rates ITEMS.csv UNFIT PLAUSIBLE

The first prints numbered phrases, and keeps their roles in ITEMS.csv. With the extra `lm` it draws the controls twice,
with the model and without. The second takes the numbers of the unfit and of the plausible phrases, with commas between.
"""

import sys

import pandas as pd

from collolab.core.association.candidates import find_candidates
from collolab.core.association.language_model import is_usable
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.query import Query
from collolab.core.judgements import controls
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.design.examples import find_examples
from collolab.core.judgements.options import Design

MOST_CANDIDATES = 150


def items(folder: str, nodes: str, out: str, patterns: str = "adj-noun,verb-noun", min_freq: str = "3") -> None:
    index = Index.open(folder)
    candidates = find_candidates(index, Query(patterns.split(","), nodes.split(","), int(min_freq))).table
    allocation = allocate(candidates, Design(), lang=index.lang, index=index)
    pooled, unfit = allocation.items, allocation.unfit
    parts = [pooled.sample(min(len(pooled), MOST_CANDIDATES), random_state=0).assign(role="candidate", model=False)]
    for with_model in {False, is_usable()}:
        for role, draw, count in (("distractor", controls.distractors, 2), ("anchor", controls.anchors, 4)):
            drawn = draw(candidates, pooled, count, index, lang=index.lang, with_model=with_model)
            parts.append(drawn.assign(role=role, model=with_model))
    table = pd.concat(parts, ignore_index=True)[["node", "pattern", "collocate", "phrase", "role", "model"]]
    table["example"] = find_examples(table, candidates, index)
    phrases = table["phrase"].drop_duplicates().sample(frac=1, random_state=0)
    table["number"] = table["phrase"].map(dict(zip(phrases, range(len(phrases)), strict=True)))
    table.to_csv(out, index=False)
    print(f"{len(pooled)} candidates offered, {len(unfit)} left out as unfit")
    cut, lacking = table["example"].str.contains("^…|…$").mean(), table["example"].eq("").groupby(table["role"]).mean()
    print(f"Examples: {cut:.1%} cut; lacking for {lacking['distractor']:.1%} of distractors")
    print("; ".join(f"{number} {phrase}" for number, phrase in enumerate(phrases)))


def rates(path: str, unfit: str, plausible: str) -> None:
    table = pd.read_csv(path)
    for name, numbers in (("unfit", unfit), ("plausible", plausible)):
        table[name] = table["number"].astype("str").isin(numbers.split(","))
    counts = {"items": ("phrase", "size"), "unfit": ("unfit", "sum"), "plausible": ("plausible", "sum")}
    print(table.groupby(["role", "model"]).agg(**counts))


if __name__ == "__main__":
    {"items": items, "rates": rates}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
