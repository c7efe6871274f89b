"""Phrases as people say them out of context: густая борода, махнуть рукой, make a decision."""

import re
from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, distinct_numbers, numpy
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.units import Level
from collolab.core.corpus.wording import governing
from collolab.core.corpus.wording.variants import Variants, spaced
from collolab.core.linguistics.morphology.cells import ANY, GENITIVE, NOMINATIVE, PLURAL, SINGULAR, can_be, genders_of
from collolab.core.linguistics.patterns import Kind, Pattern, Search

_GOVERNING = (Kind.OBJECT, Kind.OBLIQUE, Kind.ATTRIBUTE, Kind.SUBJECT)
# Contractions are few and frequent, so the start of a corpus shows them. The rest are words such as John's.
_SAMPLED, _MOST_CONTRACTIONS = 5000, 30
_CONTRACTIONS: WeakKeyDictionary[Index, list[tuple[str, str]]] = WeakKeyDictionary()
_MOSTLY_A_NAME, _SELDOM = 2 / 3, 1 / 3


def phrases(pairs: Variants) -> pa.Array:
    """One phrase for each pair, with the language's elisions and the corpus's contractions: l'objet, del norte."""
    if not len(pairs.f):
        return pa.array([], TEXT)
    found = _as_written(pairs) if pairs.units.query.unit == "form" else _cited(pairs)
    for apart, together in (*pairs.language.respellings, *_contractions(pairs.units.index)):
        found = pc.replace_substring_regex(found, apart, together)
    return found


def _contractions(index: Index) -> list[tuple[str, str]]:
    """Regular expressions for what the corpus shows as multiword tokens."""
    if index.summary.get("multiwords") and index not in _CONTRACTIONS:
        keys, tokens = index.spelling_table.text("key"), index.column("tokens")
        found = Counter(
            (" ".join(map(re.escape, keys.take(tokens[start : start + length]).tolist())), text.lower())
            for start, length, text in index.multiwords.head(_SAMPLED).to_numpy()
        )
        common = [pair for pair, _ in found.most_common(_MOST_CONTRACTIONS)]
        _CONTRACTIONS[index] = [(f"(^| ){apart}( |$)", rf"\1{text}\2") for apart, text in common if text.isalpha()]
    return _CONTRACTIONS.get(index, [])


def _governs(pattern: Pattern) -> bool:
    """A sequence holds its determiners in its slots, and may have its words in any order."""
    is_plain = pattern.search is not Search.SEQUENCE or (len(pattern.slots) == 2 and pattern.head == 0)
    return pattern.kind in _GOVERNING and is_plain


def _as_written(pairs: Variants) -> pa.Array:
    if _governs(pairs.pattern):
        return governing.as_written(pairs)
    found = pairs.in_order(pairs.best(), {})
    if pairs.language.capitalised_nouns:
        return found
    # A pair whose words mostly all have capitals is a name, and keeps them, though cold and war have none.
    index = pairs.units.index
    is_name = _is_title(index, pairs.last)  # mostly the node, whose spellings are few
    is_name[is_name] = _is_title(index, pairs.first[is_name])
    # Once may be a heading.
    names = pairs.total(is_name) >= np.maximum(_MOSTLY_A_NAME * pairs.f, 2)
    if not names.any():
        return found
    rows = pairs.best(is_name)[names]
    words = [index.texts(pa.array(column[rows], mask=column[rows] < 0)) for column in pairs.slots]
    return pc.replace_with_mask(found, names, pairs.in_order(rows, dict(enumerate(words))))


def _is_title(index: Index, spellings: np.ndarray) -> np.ndarray:
    present, which = distinct_numbers(np.maximum(spellings, 0))
    return numpy(pc.utf8_is_title(index.texts(present))).take(which) & (spellings >= 0)


def _cited(pairs: Variants) -> pa.Array:
    pattern, kind, has_cases = pairs.pattern, pairs.pattern.kind, pairs.language.cases
    is_modifier = kind is Kind.MODIFIER and len(pattern.slots) == 2 and pattern.head == 1
    is_object = kind is Kind.OBJECT and _governs(pattern)
    if has_cases and (is_modifier or (is_object and pairs.generates)):
        return _by_word_class(pairs, is_modifier)
    if _governs(pattern):
        return _with_attribute(pairs) if kind is Kind.ATTRIBUTE else governing.with_verb(pairs)
    if has_cases and kind in (Kind.COMPOUND, Kind.ATTRIBUTE):
        return _with_head(pairs, pattern.head)
    if has_cases and kind is Kind.ADVERB:
        return _with_adverb(pairs)
    if pattern.slots[0].tag == "VERB" and not pattern.slots[0].optional:
        rows = pairs.commonest([*pairs.slots[1:], *pairs.marks.values()])
        return pairs.in_order(rows, {0: pairs.units.names(pairs.first[rows], Level.WORD)})
    return _as_written(pairs)


def _by_word_class(pairs: Variants, is_modifier: bool) -> pa.Array:
    """A tagger takes испытующий for a verb and косяк for an adjective. A pair is worded as what it is."""
    first, second = map(pairs.grammar, pairs.slots)
    agrees = can_be(first.adjective & second.noun, ANY)
    has_verb, with_verb = pairs.share(agrees) <= 0.5, governing.with_verb
    if is_modifier:
        has_verb, with_verb = pairs.share((first.verb != 0) & ~agrees) >= _SELDOM, governing.with_object_or_subject
    is_attribute = (first.noun != 0) & (first.adjective == 0) & can_be(second.noun, GENITIVE)
    has_noun = _seldom(pairs, agrees) & ~has_verb & (pairs.share(is_attribute) > 0.5)
    found = pairs.reworded(pa.nulls(len(pairs.f), TEXT), ~has_verb & ~has_noun, _with_adjective)
    found = pairs.reworded(found, has_verb, with_verb)
    return pairs.reworded(found, has_noun, _with_head)


def _seldom(pairs: Variants, agrees: np.ndarray) -> np.ndarray:
    """The pairs that agree too seldom to be an adjective with its noun. Only a generator knows enough to say so."""
    return (pairs.share(agrees) < _SELDOM) & pairs.generates


def _with_adjective(pairs: Variants) -> pa.Array:
    """In the nominative: густая борода, posledný rok."""
    agreement = pairs.grammar(pairs.first).adjective & pairs.grammar(pairs.last).noun & ANY
    # Полные слез is no полные слезы, though that occurs too. It stays as it is, and is not offered to raters.
    agreement[pairs.by_row(_seldom(pairs, agreement != 0))] = 0
    rows, wanted, lacking = _nearest_nominative(pairs, pairs.last, agreement)
    adjectives, nouns, genders = pairs.first[rows], pairs.last[rows], genders_of(agreement[rows])
    words = {0: pairs.written(adjectives), 1: pairs.written(nouns)}
    for number in (wanted, NOMINATIVE & SINGULAR):
        made = pairs.inflector.noun_phrases(adjectives[lacking], nouns[lacking], (number & genders)[lacking])
        is_made, replaced = numpy(pc.and_(*map(pc.is_valid, made))), lacking.copy()
        replaced[lacking] = is_made
        words = {slot: pc.replace_with_mask(words[slot], replaced, made[slot].filter(is_made)) for slot in words}
        lacking &= ~replaced
    return pairs.in_order(rows, words)


def _nearest_nominative(pairs: Variants, nouns: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each pair: its best row, the nominative of its usual number, and whether that row is in another form."""
    mostly_plural = pairs.total(can_be(found, PLURAL)) > pairs.total(can_be(found, SINGULAR))
    wanted = NOMINATIVE & np.where(mostly_plural, PLURAL, SINGULAR)
    is_wanted, is_known = can_be(found, pairs.by_row(wanted)), found != 0
    # Where nothing is known of the cases, the noun's dictionary form is the best sign of a nominative.
    may_be = pairs.inflector.is_lemma(nouns) & (not pairs.generates)
    rows = pairs.best(np.select([is_wanted, is_known, may_be], [3, 2, 1], 0))
    return rows, wanted, is_known[rows] & ~is_wanted[rows]


def _head_noun(pairs: Variants, nouns: np.ndarray, fitting: np.ndarray | bool) -> tuple[np.ndarray, pa.Array]:
    """Each pair's best row, and its head in the nominative: косяк двери. The `fitting` rows are preferred."""
    rows, wanted, lacking = _nearest_nominative(pairs, nouns, (pairs.grammar(nouns).noun & ANY) * fitting)
    made = pairs.inflector.nouns(nouns[rows[lacking]], wanted[lacking])
    return rows, pc.replace_with_mask(pairs.written(nouns[rows]), lacking, made)


def _with_head(pairs: Variants, head: int = 0) -> pa.Array:
    # Two nouns belong together where the second is a genitive. Any others merely stand side by side.
    fitting = head > 0 or len(pairs.slots) > 2 or can_be(pairs.grammar(pairs.last).noun, GENITIVE)
    rows, heads = _head_noun(pairs, pairs.slots[head], fitting)
    return pairs.in_order(rows, {head: heads})


def _with_attribute(pairs: Variants) -> pa.Array:
    """Cup of tea. With no preposition, the attribute stands where the corpus has it."""
    rows = governing.usual_rows(pairs)
    heads = pairs.written(pairs.first[rows])
    if pairs.language.cases:
        rows, heads = _head_noun(pairs, pairs.first, pairs.like(rows, pairs.last))
    attributes, before = governing.governed(pairs, rows), pairs.has("reversed")
    for preposition in pairs.between:
        before &= preposition < 0
    return pc.if_else(before[rows], spaced(attributes, heads), spaced(heads, attributes))


def _with_adverb(pairs: Variants) -> pa.Array:
    """An adjective in an oblique case gives way to its lemma. A verb reads well as it is."""
    heads = pairs.slots[pairs.pattern.head]
    found = pairs.grammar(heads).adjective
    is_oblique = can_be(found, ANY) & ~can_be(found, NOMINATIVE)
    rows = pairs.best(~is_oblique)
    nominatives = pc.if_else(is_oblique[rows], pairs.inflector.cited(heads[rows]), pairs.written(heads[rows]))
    return pairs.in_order(rows, {pairs.pattern.head: nominatives})
