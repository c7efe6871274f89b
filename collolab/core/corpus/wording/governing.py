"""A head with the noun that it governs: махнуть рукой, make a decision, сердце замирает.

The head is in the first slot, the noun in the last, and a preposition may stand between.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import TEXT, numpy
from collolab.core.corpus.search.matches import spellings_of
from collolab.core.corpus.search.units import Level
from collolab.core.corpus.wording.variants import NONE, UNCLEAR, Variants, Weights, spaced
from collolab.core.linguistics.morphology import cells
from collolab.core.linguistics.morphology.cells import ANY, FINITE, INTRANSITIVE, NOMINATIVE, can_be
from collolab.core.linguistics.patterns import Kind, Search

# A noun that agrees with a transitive verb this often, and every time, does not do so by chance.
_STEADY = 5
# A verb that is a participle this often stays one (based on facts), and so does one that is negated.
_MOSTLY = 0.6
# So often, and in such a share of its uses, a pair shows that it has one form, or that its noun is the subject.
_LEAST_FROZEN, _FROZEN, _INVERTED = 8, 0.9, 0.75


def as_written(pairs: Variants) -> pa.Array:
    rows = usual_rows(pairs)
    if pairs.pattern.kind is Kind.SUBJECT:
        return _clause(pairs, rows)
    return spaced(_verb(pairs, rows, pairs.written(pairs.first[rows])), governed(pairs, rows))


def with_verb(pairs: Variants) -> pa.Array:
    """The verb's dictionary form with its object, or a whole clause where the noun is its subject."""
    kind = pairs.pattern.kind
    if kind is Kind.SUBJECT:
        return _with_subject(pairs)
    if kind is Kind.OBJECT and pairs.language.cases and pairs.pattern.search is not Search.RELATION:
        return with_object_or_subject(pairs)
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
    agrees = can_be(verb & pairs.grammar(nouns).noun, ANY) & can_be(verb, FINITE)
    agrees &= pairs.word("object_marker") == NONE
    agrees &= ~numpy(pc.match_substring_regex(written, pairs.language.no_statement))
    agreeing = pairs.total(agrees)
    is_intransitive = np.isin(verbs[pairs.starts], spellings_of(pairs.units.index, *pairs.language.intransitives))
    is_clause = (is_intransitive | (pairs.share(pairs.has("subject")) >= 0.5)) & (agreeing > 0)
    if pairs.pattern.search is not Search.RELATION:  # a parser finds the subjects of most other verbs
        is_clause |= agreeing >= np.maximum(_INVERTED * pairs.f, _LEAST_FROZEN)
    rows = pairs.commonest([pairs.forms(verbs), pairs.forms(nouns)], agrees)
    rows = pairs.best(agrees & pairs.like(rows, verbs) & pairs.like(rows, nouns))
    return pc.if_else(is_clause, spaced(written.take(rows), governed(pairs, rows)), phrases)


def with_object_or_subject(pairs: Variants) -> pa.Array:
    """Side by side, a noun may be a verb's object or its subject. Only a subject always agrees with it."""
    _, participle, verb = pairs.grammar(pairs.first)
    noun, total = pairs.grammar(pairs.last).noun, pairs.total
    agreement = verb & noun & NOMINATIVE
    agrees = agreement != 0
    # Most subjects in a narrative are masculine, so a masculine object often agrees by chance.
    plainly_agrees = can_be(agreement, cells.PLURAL | ~cells.MASCULINE)
    is_modified = can_be(participle & noun, ANY)

    is_intransitive = can_be(verb, INTRANSITIVE) & ~can_be(verb, cells.TRANSITIVE)
    is_subject = agrees & (is_intransitive | ~can_be(noun, cells.ACCUSATIVE) | can_be(noun, cells.LIVING))
    is_subject |= is_intransitive & ~can_be(verb, FINITE) & can_be(noun, NOMINATIVE)
    objects = total(can_be(noun, cells.OBLIQUE) & ~(agrees | is_subject | is_modified))

    enough = np.where(total(can_be(verb, INTRANSITIVE)), 1, _STEADY)
    is_clause = (total(plainly_agrees) >= enough) & (objects == 0)
    is_clause |= total(is_subject) > objects

    # How much each row says of the form that an object takes.
    weights = np.select([is_modified, is_subject, plainly_agrees], [0, 1, 2], 6)
    # An instrument after a participle needs that participle: разбитый параличом.
    has_agent = can_be(participle, ANY) & can_be(noun, cells.INSTRUMENTAL) & ~is_modified
    return pairs.reworded(_with_infinitive(pairs, weights, has_agent), is_clause, _with_subject)


def usual_rows(pairs: Variants, weights: Weights = 1) -> np.ndarray:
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


def governed(pairs: Variants, rows: np.ndarray) -> pa.Array:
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
    rows = usual_rows(pairs, weights * np.where(pairs.has("negated"), 1, 2))
    heads = pairs.first[pairs.best()]
    verbs = pairs.inflector.infinitives(heads) if pairs.generates else pairs.units.names(heads, Level.WORD)
    is_participle = pairs.has("passive") | pairs.has("attributive") | has_agent
    if "attributive" in pairs.marks:
        is_participle |= _is_frozen(pairs)
    stays = pairs.share(is_participle) >= _MOSTLY
    cite = pairs.inflector.cited if pairs.language.cases else pairs.written
    verbs = pc.replace_with_mask(verbs, stays, cite(pairs.first[pairs.best(is_participle)][stays]))
    words = [_verb(pairs, rows, verbs), governed(pairs, rows)]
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
    rows = pairs.best(2 * (agrees | (not pairs.language.cases)) + can_be(verb, FINITE))
    attested = _clause(pairs, rows)
    if not pairs.generates:
        return attested
    verbs, subjects = pairs.inflector.words(pairs.first[rows]), pairs.written(pairs.last[rows]).tolist()
    wanted = np.where(agrees, verb & nominative, nominative)[rows] * ~_is_mostly_negated(pairs, rows)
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
    return spaced(governed(pairs, rows), *words)
