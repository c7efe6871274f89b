"""Phrases as people say them out of context: густая борода, махнуть рукой, make a decision."""

import re
from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, distinct_numbers, numpy
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.search.matches import spellings_of
from collolab.core.corpus.search.units import Level
from collolab.core.corpus.wording.variants import NONE, UNCLEAR, Variants, Weights, spaced
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.morphology.cells import ANY, NOMINATIVE, PLURAL, SINGULAR, can_be
from collolab.core.linguistics.patterns import Kind, Pattern, Search

_GOVERNING = (Kind.OBJECT, Kind.OBLIQUE, Kind.ATTRIBUTE, Kind.SUBJECT)
# Contractions are few and frequent, so the start of a corpus shows them. The rest are words such as John's.
_SAMPLED, _MOST_CONTRACTIONS = 5000, 30
_CONTRACTIONS: WeakKeyDictionary[Index, list[tuple[str, str]]] = WeakKeyDictionary()
_MOSTLY_A_NAME, _SELDOM = 2 / 3, 1 / 3
# A noun that agrees with a transitive verb this often, and every time, does not do so by chance.
_STEADY = 5
# A verb that is a participle this often stays one (based on facts), and so does one that is negated.
_MOSTLY = 0.6
# So often, and in such a share of its uses, a pair shows that it has one form, or that its noun is the subject.
_LEAST_FROZEN, _FROZEN, _INVERTED = 8, 0.9, 0.75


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
        return _with_governed(pairs)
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
        return _with_attribute(pairs) if kind is Kind.ATTRIBUTE else _with_verb(pairs)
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
    has_verb, with_verb = pairs.share(agrees) <= 0.5, _with_verb
    if is_modifier:
        has_verb, with_verb = pairs.share((first.verb != 0) & ~agrees) >= _SELDOM, _with_object_or_subject
    is_attribute = (first.noun != 0) & (first.adjective == 0) & can_be(second.noun, cells.GENITIVE)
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
    adjectives, nouns, genders = pairs.first[rows], pairs.last[rows], cells.genders_of(agreement[rows])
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
    rows, wanted, lacking = _nearest_nominative(pairs, nouns, pairs.grammar(nouns).noun & np.where(fitting, ANY, 0))
    made = pairs.inflector.nouns(nouns[rows[lacking]], wanted[lacking])
    return rows, pc.replace_with_mask(pairs.written(nouns[rows]), lacking, made)


def _with_head(pairs: Variants, head: int = 0) -> pa.Array:
    # Two nouns belong together where the second is a genitive. Any others merely stand side by side.
    fitting = head > 0 or len(pairs.slots) > 2 or can_be(pairs.grammar(pairs.last).noun, cells.GENITIVE)
    rows, heads = _head_noun(pairs, pairs.slots[head], fitting)
    return pairs.in_order(rows, {head: heads})


def _with_attribute(pairs: Variants) -> pa.Array:
    """Cup of tea. With no preposition, the attribute stands where the corpus has it."""
    rows = _usual_rows(pairs)
    heads = pairs.written(pairs.first[rows])
    if pairs.language.cases:
        rows, heads = _head_noun(pairs, pairs.first, pairs.like(rows, pairs.last))
    attributes, before = _governed(pairs, rows), pairs.has("reversed")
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


# From here on a head governs a noun. The head is the first word and the noun the last, with any preposition between.


def _with_governed(pairs: Variants) -> pa.Array:
    rows = _usual_rows(pairs)
    if pairs.pattern.kind is Kind.SUBJECT:
        return _clause(pairs, rows)
    return spaced(_verb(pairs, rows, pairs.written(pairs.first[rows])), _governed(pairs, rows))


def _with_verb(pairs: Variants) -> pa.Array:
    """The verb's dictionary form with its object, or a whole clause where the noun is its subject."""
    kind = pairs.pattern.kind
    if kind is Kind.SUBJECT:
        return _with_subject(pairs)
    if kind is Kind.OBJECT and pairs.language.cases and pairs.pattern.search is not Search.RELATION:
        return _with_object_or_subject(pairs)
    phrases = _with_infinitive(pairs)
    if kind is Kind.OBJECT and pairs.language.intransitives:
        return _with_inversions(pairs, phrases)
    return phrases


def _with_inversions(pairs: Variants, phrases: pa.Array) -> pa.Array:
    """Without cases, a subject after its verb passes for an object. It keeps a finite verb: llegó la noticia.

    That wording is right for an object too, so a mistake costs less than one the other way.
    """
    verbs, nouns = pairs.first, pairs.last
    verb, written = pairs.grammar(verbs).verb, pairs.written(verbs)
    agrees = can_be(verb & pairs.grammar(nouns).noun, ANY) & can_be(verb, cells.FINITE)
    agrees &= pairs.word("object_marker") == NONE
    agrees &= ~numpy(pc.match_substring_regex(written, pairs.language.no_statement))
    agreeing = pairs.total(agrees)
    is_intransitive = np.isin(verbs[pairs.starts], spellings_of(pairs.units.index, *pairs.language.intransitives))
    is_clause = (is_intransitive | (pairs.share(pairs.has("subject")) >= 0.5)) & (agreeing > 0)
    if pairs.pattern.search is not Search.RELATION:  # a parser finds the subjects of most other verbs
        is_clause |= agreeing >= np.maximum(_INVERTED * pairs.f, _LEAST_FROZEN)
    rows = pairs.commonest([pairs.forms(verbs), pairs.forms(nouns)], agrees)
    rows = pairs.best(agrees & pairs.like(rows, verbs) & pairs.like(rows, nouns))
    return pc.if_else(is_clause, spaced(written.take(rows), _governed(pairs, rows)), phrases)


def _with_object_or_subject(pairs: Variants) -> pa.Array:
    """Side by side, a noun may be a verb's object or its subject. Only a subject always agrees with it."""
    _, participle, verb = pairs.grammar(pairs.first)
    noun, total = pairs.grammar(pairs.last).noun, pairs.total
    agreement = verb & noun & NOMINATIVE
    agrees = agreement != 0
    # Most subjects in a narrative are masculine, so a masculine object often agrees by chance.
    plainly_agrees = can_be(agreement, PLURAL | ~cells.MASCULINE)
    is_modified = can_be(participle & noun, ANY)

    is_intransitive = can_be(verb, cells.INTRANSITIVE) & ~can_be(verb, cells.TRANSITIVE)
    is_subject = agrees & (is_intransitive | ~can_be(noun, cells.ACCUSATIVE) | can_be(noun, cells.LIVING))
    is_subject |= is_intransitive & ~can_be(verb, cells.FINITE) & can_be(noun, NOMINATIVE)
    objects = total(can_be(noun, cells.OBLIQUE) & ~(agrees | is_subject | is_modified))

    enough = np.where(total(can_be(verb, cells.INTRANSITIVE)), 1, _STEADY)
    is_clause = (total(plainly_agrees) >= enough) & (objects == 0)
    is_clause |= total(is_subject) > objects

    # How much each row says of the form that an object takes.
    weights = np.select([is_modified, is_subject, plainly_agrees], [0, 1, 2], 6)
    # An instrument after a participle needs that participle: разбитый параличом.
    has_agent = can_be(participle, ANY) & can_be(noun, cells.INSTRUMENTAL) & ~is_modified
    return pairs.reworded(_with_infinitive(pairs, weights, has_agent), is_clause, _with_subject)


def _usual_rows(pairs: Variants, weights: Weights = 1) -> np.ndarray:
    """For each pair, a row with the noun's usual form and, among those, its usual determiner."""
    forms = pairs.forms(pairs.last)
    is_usual = pairs.like(pairs.commonest([forms], weights), pairs.last)
    if "determiner" not in pairs.marks:
        return pairs.best(is_usual)
    determiners = pairs.word("determiner")
    is_bare, has_one = is_usual & (determiners == NONE), is_usual & (determiners >= 0)
    chosen = np.where(pairs.by_row(pairs.total(is_bare) > pairs.total(has_one)), is_bare, has_one)
    chosen |= is_usual & pairs.by_row(pairs.total(chosen) == 0)
    # An article suits a phrase out of context better than this or my.
    is_article = np.isin(determiners, pairs.units.index.spelling_table.rows(pairs.language.articles))
    determiners = np.where(has_one, pairs.forms(determiners), determiners)
    return pairs.commonest([forms, determiners], chosen * np.where(is_article, 3, 1))


def _governed(pairs: Variants, rows: np.ndarray) -> pa.Array:
    """The noun, after its preposition and its determiner."""
    columns = *pairs.between, pairs.word("object_marker"), pairs.word("determiner"), pairs.last
    *prepositions, determiners, nouns = (pairs.written(column[rows]) for column in columns)
    if pairs.language.filler_article:
        needs_one = pairs.word("determiner") == UNCLEAR
        for preposition in pairs.between:
            needs_one &= preposition >= 0  # used today
        determiners = pc.if_else(needs_one[rows], pairs.language.filler_article, determiners)
    return spaced(*prepositions, determiners, nouns)


def _is_mostly_negated(pairs: Variants, rows: np.ndarray) -> np.ndarray:
    """The noun's case may need it: не обращать внимания."""
    alike = pairs.like(rows, pairs.last)
    return pairs.total(alike & pairs.has("negated")) > _MOSTLY * pairs.total(alike)


def _negated(pairs: Variants, is_negated: np.ndarray, verbs: pa.Array) -> pa.Array:
    return spaced(pc.if_else(is_negated, pa.scalar(pairs.language.negation, TEXT), None), verbs)


def _verb(pairs: Variants, rows: np.ndarray, verbs: pa.Array) -> pa.Array:
    """With the negation and the particle that it mostly has."""
    particles = pairs.word("particle")
    has_one = particles != NONE
    usual = np.where(pairs.share(has_one) > 0.5, particles[pairs.best(has_one)], NONE)
    return spaced(_negated(pairs, _is_mostly_negated(pairs, rows), verbs), pairs.written(usual))


def _with_infinitive(pairs: Variants, weights: Weights = 1, has_agent: np.ndarray | bool = False) -> pa.Array:
    # A case that only the negation asks for counts for less.
    rows = _usual_rows(pairs, weights * np.where(pairs.has("negated"), 1, 2))
    heads = pairs.first[pairs.best()]
    verbs = pairs.inflector.infinitives(heads) if pairs.generates else pairs.units.names(heads, Level.WORD)
    is_participle = pairs.has("passive") | pairs.has("attributive") | has_agent
    if "attributive" in pairs.marks:
        is_participle |= _is_frozen(pairs)
    stays = pairs.share(is_participle) >= _MOSTLY
    cite = pairs.inflector.cited if pairs.language.cases else pairs.written
    verbs = pc.replace_with_mask(verbs, stays, cite(pairs.first[pairs.best(is_participle)][stays]))
    words = [_verb(pairs, rows, verbs), _governed(pairs, rows)]
    if pairs.language.verb[0] == "after":
        words.reverse()
    return spaced(*words)


def _is_frozen(pairs: Variants) -> np.ndarray:
    """The rows of a frequent pair that has one inflected form before a bare noun: purchasing power."""
    usual = pairs.like(pairs.best(), pairs.first) & ~pairs.inflector.is_lemma(pairs.first)
    usual &= pairs.word("determiner") == NONE
    return usual & pairs.by_row(pairs.total(usual) >= np.maximum(_FROZEN * pairs.f, _LEAST_FROZEN))


def _with_subject(pairs: Variants) -> pa.Array:
    verb, nominative = pairs.grammar(pairs.first).verb, pairs.grammar(pairs.last).noun & NOMINATIVE
    agrees = can_be(verb, nominative)
    rows = pairs.best(2 * (agrees | (not pairs.language.cases)) + can_be(verb, cells.FINITE))
    attested = _clause(pairs, rows)
    if not pairs.generates:
        return attested
    verbs, subjects = pairs.inflector.words(pairs.first[rows]), pairs.written(pairs.last[rows]).tolist()
    wanted = np.where(agrees, verb & nominative, nominative)[rows]
    wanted[_is_mostly_negated(pairs, rows)] = 0  # such a clause stays as the corpus has it
    made = [
        pairs.inflector.morphology.clause(word.form, word.lemma, subject, cell) if cell else None
        for word, subject, cell in zip(verbs, subjects, wanted.tolist(), strict=True)
    ]
    return pc.coalesce(pa.array(made, TEXT), attested)


def _clause(pairs: Variants, rows: np.ndarray) -> pa.Array:
    """These rows as they are written, with the subject first."""
    verbs = _negated(pairs, pairs.has("negated")[rows], pairs.written(pairs.first[rows]))
    words = [verbs, pairs.written(pairs.word("particle")[rows])]
    if pairs.language.cases:  # the particle takes the second place: vojna sa začala
        words.reverse()
    return spaced(_governed(pairs, rows), *words)
