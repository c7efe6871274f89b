"""Small studies to test with."""

import numpy as np
import pandas as pd

from collolab.core.association.counts import read_counts
from collolab.core.study import results
from collolab.core.study.study import Options, Study


def compare(candidates, gold=None, dictionary=None, nodes=(), lang="", **options):
    return results.evaluate(Study(read_counts(candidates), gold, dictionary, Options(**options), nodes, lang))


def evaluate(candidates, gold=None, dictionary=None, nodes=(), lang="", **options):
    return compare(candidates, gold, dictionary, nodes, lang, **options).metrics


def counts(*lists, pattern="adj-noun"):
    """Candidates from (node, "first second third") pairs, each list in order of frequency."""
    rows = [
        {"node": node, "collocate": word, "pattern": pattern, "f": 100 - at, "f_node": 5000, "f_collocate": 900}
        for node, words in lists
        for at, word in enumerate(words.split())
    ]
    return read_counts(pd.DataFrame(rows).assign(n=10**6))


def pairs(*lists, **columns):
    rows = [{"node": node, "collocate": word} for node, words in lists for word in words.split()]
    return pd.DataFrame(rows).assign(**columns)


def generated(nodes=13, size=40, seed=0, patterns=("adj-noun", "verb-noun"), rated=1.0):
    """Candidates and a gold standard in which speakers like high MI and high frequency, with noise."""
    random = np.random.default_rng(seed)
    keys = [
        (f"node{i}", pattern, f"{pattern[0]}{j}") for i in range(nodes) for pattern in patterns for j in range(size)
    ]
    table = pd.DataFrame(keys, columns=["node", "pattern", "collocate"])
    f = random.zipf(1.8, len(table)).clip(max=400) + 2
    table = read_counts(table.assign(f=f, f_node=20_000, f_collocate=f * random.integers(1, 200, len(f)), n=10**7))
    liking = np.log(table["f"]) + np.log(table["f"] / table["f_collocate"]) + 2.5 + random.normal(0, 1, len(f))
    gold = table[["node", "pattern", "collocate"]].assign(score=np.tanh(liking / 2))
    return table, gold[random.random(len(f)) < rated].reset_index(drop=True)


def value(table, metric, measure="freq", node="(all)", **where):
    where |= {"metric": metric, "measure": measure, "node": node}
    (found,) = table.loc[(table[list(where)] == pd.Series(where)).all(axis="columns"), "value"]
    return found


def write_corpus(path):
    """Eight documents of adjectives and nouns. Returns a gold standard of all their pairs."""
    random = np.random.default_rng(0)
    nouns, adjectives = ["eye", "ear", "hand"], ["big", "small", "cold", "warm", "red", "blue", "left", "free"]
    shares = random.dirichlet(np.ones(8), 3)
    lines = []
    for document in range(8):
        lines.append(f"# newdoc id = d{document}")
        for at in random.integers(3, size=60):
            words = [(random.choice(adjectives, p=shares[at]), "ADJ"), (nouns[at], "NOUN")]
            lines += [f"{i}\t{word}\t{word}\t{tag}" + "\t_" * 6 for i, (word, tag) in enumerate(words, 1)] + [""]
    path.write_text("\n".join(lines) + "\n")
    return pairs(*((noun, " ".join(adjectives)) for noun in nouns), score=random.uniform(-1, 1, 24))
