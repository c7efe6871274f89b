"""Every association measure: one function each, registered with its label and formula.

The docstring's first paragraph is what the pages say about the measure.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from collolab.core.association import language_model
from collolab.core.association.contingency import Counts, fisher_log_p, is_one_document
from collolab.core.association.options import DEFAULT_MEASURES as DEFAULT_MEASURES
from collolab.core.base.errors import InputError
from collolab.core.base.tables import column_name

Scores = np.ndarray
Formula = Callable[..., Scores]

FUSION = "rrf:"
# The one measure that takes a while. It is computed only where it is asked for by name.
LM = "lm"


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    formula: str
    description: str
    compute: Formula
    lower_is_stronger: bool = False
    # A combination is computed from the ranks of these measures, and any other measure from Counts.
    ranks_of: tuple[str, ...] = ()
    # Columns that it needs beyond f, f_node, f_collocate and n.
    needs: tuple[str, ...] = ()
    ties_by: str | None = None


MEASURES: dict[str, Measure] = {}


def measure(name: str, label: str, formula: str, **traits: Any) -> Callable[[Formula], Formula]:
    """`traits` are further fields of Measure."""

    def register(compute: Formula) -> Formula:
        description = " ".join((compute.__doc__ or "").split("\n\n")[0].split())
        MEASURES[name] = Measure(name, label, formula, description, compute, **traits)
        return compute

    return register


def lookup(name: str) -> Measure | None:
    """A registered measure, or a fusion such as `rrf:mi+log_dice`. Any other name is a column of the user's."""
    if not name.startswith(FUSION):
        return MEASURES.get(name)
    parts = tuple(name.removeprefix(FUSION).split("+"))
    if len(parts) < 2 or not all(parts) or any(part.startswith(FUSION) for part in parts):
        raise InputError(f"'{name}' is not a fusion of two or more measures, such as rrf:mi+t+log_dice.")
    return replace(MEASURES["rrf"], name=name, label=f"RRF ({', '.join(map(label, parts))})", ranks_of=parts)


def meant(typed: str) -> Measure | None:
    """The measure that a user means, by its name in any letter case or by its label."""
    by_label = {one.label.casefold(): one for one in MEASURES.values()}
    return lookup(typed) or lookup(column_name(typed)) or by_label.get(typed.casefold())


def involved(names: Iterable[str]) -> Iterator[Measure]:
    """The measures among these names, each followed by those whose ranks it combines."""
    for name in names:
        if found := meant(name):
            yield found
            yield from involved(found.ranks_of)


def uses_model(names: Iterable[str]) -> bool:
    return MEASURES[LM] in involved(names)


def label(name: str) -> str:
    found = lookup(name)
    return found.label if found else name


def lower_is_stronger(name: str) -> bool:
    found = lookup(name)
    return found is not None and found.lower_is_stronger


@measure("freq", "Frequency", "f")
def frequency(counts: Counts) -> Scores:
    """How often the words occur together. The baseline that any measure should beat."""
    return counts.f.astype("int64")


@measure("mi", "MI", "log₂(f / E)")
def mutual_information(counts: Counts) -> Scores:
    """How many times more often than by chance the words meet, in doublings. Favours rare, exclusive pairs."""
    return np.log2(counts.ratio)


@measure("t", "t-score", "(f − E) / √f")
def t_score(counts: Counts) -> Scores:
    """How much evidence there is that the words meet more often than by chance. Favours frequent pairs."""
    return (counts.f - counts.expected) / np.sqrt(counts.f)


@measure("rsum", "Rsum", "rank by MI + rank by t", lower_is_stronger=True, ranks_of=("mi", "t"))
def rank_sum(by_mi: Scores, by_t: Scores) -> Scores:
    """The two ranks added, so a pair must do well by both MI and t-score. Lower is stronger."""
    return by_mi + by_t


@measure("minr", "MinR", "min(rank by MI, rank by t)", lower_is_stronger=True, ranks_of=("mi", "t"), ties_by="rsum")
def minimum_rank(by_mi: Scores, by_t: Scores) -> Scores:
    """The better of the two ranks, so doing well by either MI or t-score is enough. Lower is stronger."""
    return np.minimum(by_mi, by_t)


@measure("rrsum", "RRsum", "1.5 × rank by MI + rank by t", lower_is_stronger=True, ranks_of=("mi", "t"))
def weighted_rank_sum(by_mi: Scores, by_t: Scores) -> Scores:
    """Like Rsum, with half as much weight again on MI. Lower is stronger.

    The weights are whole tenths. Ranks are halves, so the sum is exact and equal sums stay tied.
    """
    return (15 * by_mi + 10 * by_t) / 10


@measure("log_likelihood", "Log-likelihood", "G² = 2 Σ Oᵢⱼ ln(Oᵢⱼ / Eᵢⱼ), negative where f < E")
def log_likelihood(counts: Counts) -> Scores:
    """How surprising the counts would be if the words were unrelated. Sound for rare pairs too."""
    cells, surplus = counts.cells, counts.cells.surplus
    terms = zip(cells.observed, cells.expected, (surplus, -surplus, -surplus, surplus), strict=True)
    of_table = 2 * np.sign(surplus) * sum(np.where(o > 0, o * np.log1p(off / e), 0) for o, e, off in terms)
    # Three words have two cells: this sequence, and any other.
    f, rest, excess = counts.f, counts.n - counts.f, counts.f - counts.expected
    of_sequence = 2 * np.sign(excess) * (f * np.log(counts.ratio) - rest * np.log1p(excess / rest))
    return np.where(counts.longer, of_sequence, of_table)


@measure("log_dice", "logDice", "14 + log₂(2 × f / (f_node + f_collocate))")
def log_dice(counts: Counts) -> Scores:
    """How much of the two words' use is with each other. 14 means always, whatever the size of the corpus."""
    return 14 + np.log2(dice(counts))


@measure("dice", "Dice", "2 × f / (f_node + f_collocate)")
def dice(counts: Counts) -> Scores:
    """The share of the two words' use that is with each other. Ranks as logDice does."""
    return 2 * counts.f / (counts.f_node + counts.f_collocate)


@measure("chi_squared", "χ²", "Σ (Oᵢⱼ − Eᵢⱼ)² / Eᵢⱼ, negative where f < E")
def chi_squared(counts: Counts) -> Scores:
    """Pearson's test of whether the words are unrelated. Overrates rare pairs."""
    surplus, excess = counts.cells.surplus, counts.f - counts.expected
    of_table = surplus * np.abs(surplus) * sum(1 / expected for expected in counts.cells.expected)
    of_sequence = excess * np.abs(excess) * (1 / counts.expected + 1 / (counts.n - counts.expected))
    return np.where(counts.longer, of_sequence, of_table)


@measure("z", "z-score", "(f − E) / √E")
def z_score(counts: Counts) -> Scores:
    """By how many standard deviations the pair exceeds chance. Overrates rare pairs."""
    return (counts.f - counts.expected) / np.sqrt(counts.expected)


@measure("mi2", "MI²", "log₂(f² / E)")
def mi_squared(counts: Counts) -> Scores:
    """MI with more weight on frequency."""
    return np.log2(counts.f * counts.ratio)


@measure("mi3", "MI³", "log₂(f³ / E)")
def mi_cubed(counts: Counts) -> Scores:
    """MI with much more weight on frequency."""
    return np.log2(counts.f**2 * counts.ratio)


@measure("local_mi", "Local MI", "f × log₂(f / E)")
def local_mi(counts: Counts) -> Scores:
    """MI added up over every occurrence of the pair. Favours frequent pairs."""
    return counts.f * np.log2(counts.ratio)


@measure("npmi", "NPMI", "log₂(f / E) / −log₂(f / n)")
def normalised_mi(counts: Counts) -> Scores:
    """MI rescaled so that 0 is chance and 1 means that two words occur only together."""
    return np.log2(counts.ratio) / -np.log2(counts.f / counts.n)


@measure("log_odds", "Log odds ratio", "log₂((O₁₁ + ½)(O₂₂ + ½) / ((O₁₂ + ½)(O₂₁ + ½)))")
def log_odds_ratio(counts: Counts) -> Scores:
    """How much the node raises the odds of the collocate, in doublings."""
    o11, o12, o21, o22 = (cell + 0.5 for cell in counts.cells.observed)
    return np.log2(o11 * o22 / (o12 * o21))


@measure("delta_p_collocate", "ΔP (collocate | node)", "O₁₁ / (O₁₁ + O₁₂) − O₂₁ / (O₂₁ + O₂₂)")
def delta_p_collocate(counts: Counts) -> Scores:
    """How much more likely the collocate becomes once you have seen the node."""
    cells = counts.cells
    return cells.o11 / cells.r1 - cells.o21 / cells.r2


@measure("delta_p_node", "ΔP (node | collocate)", "O₁₁ / (O₁₁ + O₂₁) − O₁₂ / (O₁₂ + O₂₂)")
def delta_p_node(counts: Counts) -> Scores:
    """How much more likely the node becomes once you have seen the collocate."""
    cells = counts.cells
    return cells.o11 / cells.c1 - cells.o12 / cells.c2


@measure("fisher", "Fisher's exact test", "−log₁₀ P(at least f, given the margins)")
def fisher_exact(counts: Counts) -> Scores:
    """The exact chance of so many meetings between unrelated words: 3 means one in a thousand."""
    return np.abs(fisher_log_p(counts.cells)) / np.log(10)


@measure("min_sensitivity", "Minimum sensitivity", "min(O₁₁ / (O₁₁ + O₁₂), O₁₁ / (O₁₁ + O₂₁))")
def minimum_sensitivity(counts: Counts) -> Scores:
    """The share of the commoner word's use that is in this pair."""
    return counts.f / np.maximum(counts.cells.r1, counts.cells.c1)


@measure("log_ratio", "Log ratio", "log₂((O₁₁ / (O₁₁ + O₁₂)) / (O₂₁ / (O₂₁ + O₂₂))), with ½ for a count of 0")
def log_ratio(counts: Counts) -> Scores:
    """How many times commoner the collocate is beside the node than elsewhere, in doublings."""
    cells = counts.cells
    return np.log2(np.maximum(cells.o11, 0.5) * cells.r2 / (np.maximum(cells.o21, 0.5) * cells.r1))


@measure("df_score", "DFScore", "log₂(f / (df_node × df_collocate))", needs=("df_node", "df_collocate"))
def df_score(counts: Counts) -> Scores:
    """Like MI, but counting the documents that hold each word. Favours terms that cluster in a few texts."""
    if is_one_document(counts.table, counts.documents):
        raise InputError("DFScore compares documents, and these counts come from a single one. Choose another measure.")
    return np.log2(counts.f / (counts.column("df_node") * counts.column("df_collocate")))


@measure(
    "modifiability",
    "Modifiability",
    "S / NF, where S = Σ log₂((F(M) + ½) / (F(Sup) + 1)) over the noun's NF usual adjectives",
    lower_is_stronger=True,
    needs=("supplements", "mod_sum"),
)
def modifiability(counts: Counts) -> Scores:
    """How readily the phrase takes the adjectives that its noun usually has. Lower is more fixed."""
    return counts.column("mod_sum") / counts.column("supplements")


@measure(
    "mod_df_score",
    "ModDFScore",
    "S × df_node × df_collocate / (NF × f)",
    needs=("supplements", "mod_sum", "df_node", "df_collocate"),
)
def mod_df_score(counts: Counts) -> Scores:
    """DFScore's counts weighted by modifiability. Missing where the noun has no usual adjectives."""
    return modifiability(counts) * counts.column("df_node") * counts.column("df_collocate") / counts.f


@measure(
    LM,
    "Language model",
    "mean over the two words of log₂(P(word | the other) / P(word | the other masked))",
    needs=("phrase",),
)
def by_language_model(counts: Counts) -> Scores:
    """How much a language model expects each word of the phrase, given the other. It does not use the counts."""
    return language_model.model_scores(counts.table)


@measure("rrf", "RRF", "Σ 1 / (60 + rank)", ranks_of=("mi", "t"))
def reciprocal_rank_fusion(*ranks: Scores) -> Scores:
    """Several measures' rankings merged so that top places count most. MI and t-score, unless others are named."""
    return np.sum([1 / (60 + rank) for rank in ranks], axis=0)
