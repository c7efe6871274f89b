"""Russian phrases in their citation form, worked out from endings, since most corpora give no case."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.corpus.arrays import TEXT, best_of_runs, distinct_numbers, join, numpy, runs, tally
from collolab.core.corpus.index import Index
from collolab.core.corpus.wording import Pairs, Tally, is_lemma, written

# What an adjective's last two letters say. The first four can be nominative.
MASCULINE, FEMININE, NEUTER, PLURAL, OBLIQUE_PLURAL, OBLIQUE_SINGULAR, UNCLEAR = range(7)
_ADJECTIVES = ["ый ий ой", "ая яя ья", "ое ее ье", "ые ие ьи", "ых их ми", "го му ом ем ую юю ью ей ою ею"]
_STEM = r"^(?P<stem>.{2,}?)(?:[ое](?:го|му|[йемю])|[ыи](?:ми|[йемх])|ая|яя|ую|юю)(?P<reflexive>ся|)$"
# The nominative endings after a hard stem, after г к х, after ж ш ч щ, and after a soft н.
_ENDINGS = pa.array(
    ["ый", "ая", "ое", "ые", "ий", "ая", "ое", "ие", "ий", "ая", "ее", "ие", "ий", "яя", "ее", "ие"], TEXT
)
# What a verb's last letters say of its subject. Any other form has no noun for its subject.
_PAST = ["л", "ла", "ло", "ли"]
_PRESENT_SINGULAR, _PRESENT_PLURAL = 4, 5
_VERBS = [*_PAST, "ет ит", "ут ют ат ят"]


def _classes(index: Index, spellings: np.ndarray, endings: list[str]) -> np.ndarray:
    """The first group of endings that each form has one of, not counting a reflexive -ся or -сь."""
    own, which = distinct_numbers(spellings)
    tails = pc.dictionary_encode(pc.utf8_slice_codeunits(index.spelling_table.text("key").take(own), -4))
    groups = [tuple(group.split()) for group in endings]
    bare = [tail[:-2] if tail.endswith(("ся", "сь")) else tail for tail in tails.dictionary.to_pylist()]
    found = [next((at for at, group in enumerate(groups) if tail.endswith(group)), len(groups)) for tail in bare]
    return np.array(found, np.int8).take(numpy(tails.indices)).take(which)


def _nominatives(index: Index, adjectives: np.ndarray, nouns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each adjective's class, and whether the two words are in the nominative."""
    classes = _classes(index, adjectives, _ADJECTIVES)
    return classes, (classes == PLURAL) | ((classes < PLURAL) & is_lemma(index, nouns))


def nominative(index: Index, pairs: Pairs, all_matches: Tally) -> tuple[np.ndarray, pa.Array, pa.Array]:
    """Each pair's best row, and its adjective and noun in the nominative of the number that the pair mostly has."""
    adjectives, nouns = pairs.columns[:2]
    classes, is_nominative = _nominatives(index, adjectives, nouns)
    is_plural = (classes == PLURAL) | (classes == OBLIQUE_PLURAL)
    plural = pairs.total(is_plural) > pairs.total(~is_plural & (classes != UNCLEAR))
    wanted = is_nominative & (is_plural == plural.take(pairs.pair))
    rows = pairs.best(is_nominative.astype(np.int8) + wanted)

    # Where the corpus has only густой бородой, the noun's other adjectives show its form and its gender.
    lacking = np.flatnonzero(~wanted.take(rows))
    cited, genders = _citation_forms(index, all_matches, nouns.take(rows[lacking]), plural[lacking])
    made = _inflected(index, adjectives.take(rows[lacking]), np.maximum(genders, 0))
    usable = (genders >= 0) & numpy(pc.is_valid(made))
    replaced, chosen_nouns = np.zeros(len(rows), bool), nouns.take(rows)
    replaced[lacking[usable]], chosen_nouns[lacking[usable]] = True, cited[usable]
    chosen = pc.replace_with_mask(written(index, adjectives.take(rows)), replaced, made.filter(usable))
    return rows, chosen, written(index, chosen_nouns)


def _citation_forms(
    index: Index, matches: Tally, nouns: np.ndarray, plural: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each noun's nominative, and the class of the adjectives that agree with it, or -1 if the corpus shows none."""
    word_of = index.spelling_table["word"]
    classes, is_nominative = _nominatives(index, *matches.columns[:2])
    rows = np.flatnonzero(is_nominative)
    if not len(rows):
        return nouns, np.full(len(nouns), -1)
    seen, classes = matches.columns[1].take(rows), classes.take(rows)
    (keys, seen, classes), counts = tally(
        [2 * word_of.take(seen) + (classes == PLURAL), seen, classes], matches.counts.take(rows)
    )
    best = best_of_runs(counts, runs(keys)[0])
    wanted = 2 * word_of.take(nouns) + plural
    found = best.take(np.searchsorted(keys[best], wanted), mode="clip")
    return seen[found], np.where(keys[found] == wanted, classes[found], -1)


def _inflected(index: Index, adjectives: np.ndarray, classes: np.ndarray) -> pa.Array:
    """Adjectives and participles in the nominative of a class, and null for those that inflect in another way."""
    own, which = distinct_numbers(adjectives)
    parts = pc.extract_regex(written(index, own), _STEM)
    stems, reflexive = parts.field("stem"), parts.field("reflexive")
    lemmas = index.word_table.text("key").take(index.spelling_table["word"].take(own))

    def ending(strings: pa.Array, pattern: str) -> np.ndarray:
        return numpy(pc.match_substring_regex(pc.utf8_slice_codeunits(strings, -4), f"({pattern})$"))

    regular = numpy(parts.is_valid()) & ending(lemmas, "[ыио]й(ся)?|(ть|ти|чь)(ся|сь)?") & ~ending(stems, "ь")
    kinds = np.select([ending(stems, "[гкх]"), ending(stems, "[жшчщ]"), ending(lemmas, "ний")], [1, 2, 3], 0)
    # A stressed ending has о: густой, большое.
    stressed = ending(lemmas, "ой").take(which)
    endings = _ENDINGS.take(4 * kinds.take(which) + classes)
    endings = pc.if_else(
        stressed & (classes == MASCULINE), "ой", pc.if_else(stressed & (classes == NEUTER), "ое", endings)
    )
    return pc.if_else(regular.take(which), join(stems.take(which), endings, reflexive.take(which)), None)


def agreeing_with_subjects(index: Index, pairs: Pairs, rows: np.ndarray, verbs: pa.Array) -> pa.Array:
    """A noun after its verb can be its subject. Nobody says раздаться голос, so there the verb stays as written."""
    nouns = pairs.columns[1].take(rows)
    as_lemma = is_lemma(index, nouns)
    shapes = _classes(index, nouns, ["а я", "о е", "ы и", "ь"])
    singular = np.select([shapes == 0, shapes == 1, shapes == 3], [FEMININE, NEUTER, FEMININE], MASCULINE)
    genders = np.where(as_lemma & (shapes != 2), singular, np.where((shapes == 0) | (shapes == 2), PLURAL, -1))

    forms, gender = _classes(index, pairs.columns[0], _VERBS), genders.take(pairs.pair)
    own = pairs.columns[1] == nouns.take(pairs.pair)
    past, present = (
        own & (forms == gender),
        own & (forms == np.where(gender == PLURAL, _PRESENT_PLURAL, _PRESENT_SINGULAR)),
    )
    total, in_past = pairs.total(own), pairs.total(past)
    agreeing = (genders >= 0) & (in_past + pairs.total(present) >= 0.8 * total)
    reflexive = numpy(pc.match_substring_regex(verbs, "с[яь]$"))
    # Any masculine subject agrees with a masculine object too, so that takes more evidence.
    unanimous = (total >= 10) & (in_past + pairs.total(present) >= 0.97 * total)
    telling = np.where(genders == MASCULINE, unanimous, in_past >= 2)
    subject = (
        (as_lemma & (shapes == 0))
        | (reflexive & as_lemma & (genders != MASCULINE))
        | (agreeing & (reflexive | telling))
    )
    finite = pairs.best(own.astype(np.int8) + (past | present))
    return pc.if_else(subject, written(index, pairs.columns[0].take(finite)), verbs)
