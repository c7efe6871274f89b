"""Distractors: phrases that are grammatical, and that nobody would say."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from collolab.core.association.language_model import is_usable
from collolab.core.corpus.index.store import Index
from collolab.core.judgements.controls import frames
from collolab.core.judgements.controls.evidence import (
    REFERENCE_COLLOCATES,
    PatternUse,
    WordSpace,
    by_pattern,
    is_specific,
    keyed,
    listed,
    opinion,
    word_classes,
)
from collolab.core.judgements.controls.frames import Frame
from collolab.core.judgements.fitness import PhraseChecker
from collolab.core.judgements.panel import ITEM_COLUMNS, PAIR
from collolab.core.linguistics.keys import word_key, word_keys
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import Kind, Pattern, pattern_named, roles_of

# A shape must have this share of the support of a noun's or a collocate's commonest shape. Rarer ones are often errors.
_USUAL = 0.3
_MOST_TRIED = 400
# A collocate's cost is its plausibility with the node, from about 0 to 2, and then these. They were set by reading
# the distractors of Russian and English corpora. A word that is used twice gives both away, so that comes last.
_EACH_USE, _SEEN_NEARBY, _CHANCE = 10, 0.5, 0.15
# Words that begin alike for this long count as one: отворить and отворять.
_STEM = 5
# What `frames.frame` takes.
_FRAMED = ["node_key", "collocate_key", "phrase", "tags"]
_TURNED = {"node": "collocate", "collocate": "node", "f_node": "f_collocate", "f_collocate": "f_node"}
# The language model reads so many offers for each distractor. It vetoes those that score above this, in bits.
_READ, _PLAUSIBLE = 5, 0.0
_EACH_PLACE = 0.1  # in bits, for each offer that the corpus puts before this one


class Distractor(NamedTuple):
    node: str
    pattern: str
    collocate: str
    phrase: str


def _stem(collocate: str) -> str:
    return max(word_key(collocate).split(), key=len, default="")[:_STEM]


# The matrices are small. On a busy machine, threads that wait for each other would make them many times slower.
@threadpool_limits.wrap(limits=1, user_api="blas")
def distractors(
    candidates: pd.DataFrame,
    pool: pd.DataFrame,
    per_noun: int,
    index: Index | None = None,
    dictionary: pd.DataFrame | None = None,
    lang: str = "und",
    exclude: Collection[str] = (),
    seed: int = 0,
    with_model: bool = True,
) -> pd.DataFrame:
    """Up to `per_noun` distractors for each node and pattern of `pool`, with none of the pair keys in `exclude`.

    Where the extra `lm` is installed, its model vetoes the plausible ones, unless `with_model` is false.
    """
    pool, random, rows = keyed(pool), np.random.default_rng(seed), list[Distractor]()
    barred = {*exclude, *pool["key"], *listed(dictionary), *word_keys(pool["phrase"])}
    uses = Counter(_stem(key.partition("\t")[2]) for key in set(exclude) - set(pool["key"]))
    with_model = with_model and is_usable()
    candidates, pool, wanted = _on_bases(candidates, pool, per_noun, lang)
    for evidence, items in by_pattern(pool, candidates, index, lang):
        if per_noun < 1 or evidence.pairs.empty:
            continue
        substitution = Substitution(evidence, items, lang, uses)
        for key, node in sorted(dict(zip(items["node_key"], items["node"], strict=True)).items()):
            count = wanted[key, evidence.pattern.name]
            offers = _new(substitution.offers(node, random), barred)
            chosen = list(islice(offers, count * (_READ if with_model else 1)))
            if with_model and chosen:
                chosen = _vetted(chosen, evidence.pattern, lang, uses)[:count]
            barred |= {word_key(offer.phrase) for offer in chosen}
            uses.update(_stem(offer.collocate) for offer in chosen)
            rows += chosen
    return pd.DataFrame(rows, columns=ITEM_COLUMNS, dtype="str")


def _new(offers: Iterator[Distractor], barred: set[str]) -> Iterator[Distractor]:
    stems = set()
    for offer in offers:
        stem = _stem(offer.collocate)
        # A dictionary may list the pair under either of its words.
        names = [f"{offer.node}\t{offer.collocate}", f"{offer.collocate}\t{offer.node}", offer.phrase]
        if stem not in stems and barred.isdisjoint(word_keys(names)):
            stems.add(stem)
            yield offer


def _vetted(offers: list[Distractor], pattern: Pattern, lang: str, uses: Counter[str]) -> list[Distractor]:
    """Those that the model finds implausible come first, the least plausible to both it and the corpus leading."""
    table = pd.DataFrame(offers, columns=ITEM_COLUMNS, dtype="str").assign(node_role=pattern.node_role)
    scores = opinion(table, lang)
    costs = scores + _EACH_PLACE * np.arange(len(offers)) + _EACH_USE * (scores > _PLAUSIBLE)
    costs += [_EACH_USE * uses[_stem(offer.collocate)] for offer in offers]
    return [offers[at] for at in np.argsort(costs, kind="stable")]


def _on_bases(
    candidates: pd.DataFrame, pool: pd.DataFrame, per_list: int, lang: str
) -> tuple[pd.DataFrame, pd.DataFrame, Counter[tuple[str, str]]]:
    """The candidates and the keyed pool with each pair's base as its node, and the distractors wanted for each base.

    *New* and *take* go with nearly any noun, so no noun makes nonsense of them. Their nouns serve as bases in their
    place: *new idea* leads to *sleeveless idea*. An adverb's verbs and adjectives serve likewise.
    """
    # A pattern's base is its default node. In a compound either noun will do, and a preposition cannot be turned.
    patterns = [pattern_named(name, lang) for name in candidates["pattern"].unique()]
    roles = {one.name: one.node_role for one in patterns if len(one.slots) == 2 and one.kind is not Kind.COMPOUND}
    given, of_base = roles_of(candidates), candidates["pattern"].map(roles)
    turns = of_base.notna() & given.ne("") & given.ne(of_base)
    # The commonest are the least likely to be a tagger's slips.
    commonest_first = candidates[turns].sort_values(["f", *PAIR], ascending=[False, True, True, True])
    to_turn = commonest_first[PAIR].merge(pool)
    kept = pool.merge(to_turn[["node", "pattern"]], "left_anti")
    wanted = Counter(dict.fromkeys(zip(kept["node_key"], kept["pattern"], strict=True), per_list))
    if to_turn.empty:
        return candidates, kept, wanted

    def turned(table: pd.DataFrame) -> pd.DataFrame:
        return table.rename(columns=_TURNED).assign(node_role=table["pattern"].map(roles))

    on_bases = keyed(turned(to_turn))
    for (_, pattern), bases in on_bases.groupby(["collocate", "pattern"])["node_key"]:
        wanted.update((base, str(pattern)) for base in islice(cycle(bases), per_list))
    candidates = pd.concat([candidates[~turns], turned(candidates[turns])]).drop_duplicates(PAIR)
    return candidates, pd.concat([kept, on_bases], ignore_index=True), wanted


class Substitution:
    """Puts other nodes' collocates, and words of narrow use, in the place of a node's real ones."""

    def __init__(self, evidence: PatternUse, items: pd.DataFrame, lang: str, uses: Counter[str]) -> None:
        """`uses` counts the distractors that each stem is in already."""
        self.evidence, self.pattern, self.language, self.uses = evidence, evidence.pattern, language(lang), uses
        groups = evidence.pairs.assign(once=evidence.pairs["f"] == 1).groupby("collocate_key")
        words = groups.agg({"collocate": "first", "f": "sum", "f_collocate": "max", "share": "sum", "once": "sum"})
        self.words = words.nlargest(REFERENCE_COLLOCATES, "f")
        self.keys, self.space = self.words.index.tolist(), WordSpace(evidence.pairs, self.words.index)
        self.stems = list(map(_stem, self.keys))
        self.lent, self.places = evidence.pairs[_FRAMED].to_numpy(), groups.indices
        self.shapes = cache(self._shapes)
        # Bare counts give bare lemmas such as густой борода, and a distractor must look like the real items.
        self.checker = PhraseChecker.of(items, lang, evidence.index)
        real = evidence.real
        self.penalties = self._penalties(real[real["key"].isin(items["key"])])
        real = pd.concat([real, items[~items["key"].isin(real["key"])].assign(f=1)])
        real = real.sort_values(["f", "key"], ascending=[False, True]).groupby("node_key").head(60)
        self.real = real.assign(tags=word_classes(evidence.index, self.pattern, real["collocate_key"]))[_FRAMED]

    def offers(self, node: str, random: np.random.Generator) -> Iterator[Distractor]:
        """With collocates that the node was never seen with, the least plausible first."""
        node_key = word_key(node)
        companions, neighbours = self.evidence.companions(node_key), self.evidence.neighbours(node_key)
        costs = self.space.plausibility(companions) + self.penalties + random.uniform(0, _CHANCE, len(self.keys))
        costs += [_EACH_USE * self.uses[stem] for stem in self.stems]
        costs += [_SEEN_NEARBY * (key in neighbours) for key in self.keys]
        is_seen = [node_key in words or companions.keys() >= set(words) for words in map(str.split, self.keys)]
        costs[is_seen] = np.inf
        models = self._frames(self.real[self.real["node_key"] == node_key].to_numpy())

        # A tagger's error would teach a wrong agreement.
        sound = [
            one for one in models if not self.checker.flaw(node, one.collocate, one.around(one.node), self.pattern)
        ]
        sound = _usual(sound or models, "node")
        narrow = frames.narrow_words(self.pattern, self.language.code, {node_key, *companions})
        for word in random.permutation(narrow).tolist():
            if not self.uses[_stem(word)] and word_key(word) not in neighbours:
                yield from self._first_flawless(node, frames.wordings(word, sound, self.pattern, self.checker))

        models = _usual(models, "outline")
        fitting = _by_shape(models) if frames.agrees(self.pattern) else self._by_analogy(models) | _by_shape(models)
        for at in np.argsort(costs)[: min(np.isfinite(costs).sum(), _MOST_TRIED)] if fitting else ():
            collocate, shapes = self.words["collocate"].iloc[at], self.shapes(self.keys[at])
            wordings = ((collocate, shapes[shape].around(fitting[shape].node)) for shape in shapes if shape in fitting)
            yield from self._first_flawless(node, wordings)

    def _first_flawless(self, node: str, wordings: Iterable[tuple[str, str]]) -> Iterator[Distractor]:
        for collocate, wording in wordings:
            phrase = self.language.respelt(wording)
            # A capital that the model had from a name would give the distractor away.
            if node.islower() and not self.language.capitalised_nouns:
                phrase = phrase.lower()
            if not self.checker.flaw(node, collocate, phrase, self.pattern):
                yield Distractor(node, self.pattern.name, collocate, phrase)
                return

    def _by_analogy(self, models: list[Frame]) -> dict[object, Frame]:
        """No other noun changes as ухо does to уши. But закрыть уши shows that уши goes where книгу does."""
        return {
            shape: model
            for model in reversed(models)
            for shape, other in self.shapes(model.collocate).items()
            if other.around("") == model.around("")
        }

    def _penalties(self, items: pd.DataFrame) -> np.ndarray:
        """What speaks against each collocate whatever the noun."""
        f, share, once, everywhere = self.words[["f", "share", "once", "f_collocate"]].to_numpy(float).T
        logs, lemmas = np.log10(everywhere), self.words["collocate"]
        low, high = np.log10(np.quantile(items["f_collocate"], [0.25, 0.9])) if len(items) else (logs, logs)
        # A word that keeps meeting new nouns may suit this one. A table shows only what share its own nouns take.
        openness = (once + 1) / np.sqrt(f) if self.evidence.index else share**-2
        costs = [
            0.6 * np.log(openness),
            -self.space.selectivity,
            np.abs(logs - np.clip(logs, low, high)),  # rarer or commoner than the words of real items
            1.5 / np.sqrt(f),  # seen too seldom to know
            2 * np.maximum(1 - share / np.median(share), 0),  # mostly outside the pattern, like a verb without objects
            0.2 * np.maximum(7 - lemmas.str.len(), 0),  # short words have more senses
        ]
        usable = is_specific(lemmas, self.language.code) & ~lemmas.str.fullmatch(self.language.versatile)
        return np.where(usable, sum(costs), np.inf)

    def _shapes(self, collocate: str) -> dict[object, Frame]:
        return _by_shape(_usual(self._frames(self.lent[self.places.get(collocate, [])[:30]]), "shape"))

    def _frames(self, rows: np.ndarray) -> list[Frame]:
        return [one for row in rows if (one := frames.frame(self.pattern, self.language, *row))]


def _usual(models: list[Frame], by: str) -> list[Frame]:
    """Those whose node, outline or shape (`by`) is not rare among them, commonest first."""
    support = Counter(getattr(model, by) for model in models)
    usual = [model for model in models if support[getattr(model, by)] >= _USUAL * max(support.values())]
    return sorted(usual, key=lambda model: -support[getattr(model, by)])


def _by_shape(models: list[Frame]) -> dict[object, Frame]:
    first: dict[object, Frame] = {}
    for model in models:
        first.setdefault(model.shape, model)
    return first
