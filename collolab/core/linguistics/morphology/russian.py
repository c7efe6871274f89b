"""Russian, from pymorphy3's dictionary."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from collolab.core.linguistics.keys import shared_start
from collolab.core.linguistics.morphology import Morphology
from collolab.core.linguistics.morphology import cells as table
from collolab.core.linguistics.morphology.cells import ANY, KNOWN, Readings

_CASES = {"nomn": "Nom", "gent": "Gen", "gen2": "Gen", "datv": "Dat", "accs": "Acc", "acc2": "Acc", "ablt": "Ins"}
_CASES |= {"loct": "Loc", "loc2": "Loc", "voct": "other"}
_OF_GRAMMEMES = {"sing": "Number=Sing", "plur": "Number=Plur"}
_OF_GRAMMEMES |= {"masc": "Gender=Masc", "femn": "Gender=Fem", "neut": "Gender=Neut"}
_FACTS = {"tran": table.TRANSITIVE, "intr": table.INTRANSITIVE, "anim": table.LIVING}
_PARTS = {"NOUN": {"NOUN"}, "ADJ": {"ADJF", "PRTF"}, "VERB": {"VERB", "INFN", "GRND", "PRTF", "PRTS"}}
# These tell a paradigm's sub-tables apart: a participle is not inflected into another tense or voice.
_KEPT = {"NOUN", "ADJF", "PRTF", "Supr", "past", "pres", "actv", "pssv"}
# These readings count only where there is no other: пришли is hardly ever an order to send.
_UNLIKELY = {"impr", "Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr"}
_UNUSUAL = {"Infr", "Arch", "Erro", "Dist", "Slng", "Litr"}
# A word that the dictionary lacks is inflected like most words that end in the same few letters.
_ENDING = 4


@cache
def analyser() -> Any:
    import pymorphy3_dicts_ru
    from pymorphy3 import MorphAnalyzer

    # Looking for the dictionary among the installed packages would take longer than loading it.
    return MorphAnalyzer(pymorphy3_dicts_ru.get_path())


@dataclass(eq=False)
class _Form:
    """One place in a paradigm."""

    paradigm: int
    prefix: str
    suffix: str
    grammemes: frozenset[str]

    def is_a(self, tag: str) -> bool:
        return not self.grammemes.isdisjoint(_PARTS.get(tag, ()))

    def changed(self, word: str, target: "_Form") -> str:
        return target.prefix + word[len(self.prefix) : len(word) - len(self.suffix)] + target.suffix


@cache
def _paradigm(number: int) -> list[_Form]:
    forms = analyser().dictionary.build_paradigm_info(number)
    return [_Form(number, prefix, suffix, tag.grammemes) for prefix, tag, suffix in forms]


@cache
def _cells(grammemes: frozenset[str]) -> int:
    cases = tuple(case for name, case in _CASES.items() if name in grammemes)
    facts = KNOWN | sum(_FACTS.get(name, 0) for name in grammemes)
    # A verb in the first or second person has no noun for its subject.
    if {"VERB", "indc"} <= grammemes and not {"1per", "2per"} & grammemes:
        cases, facts = ("Nom",), facts | table.FINITE
    features = "|".join(_OF_GRAMMEMES[name] for name in _OF_GRAMMEMES.keys() & grammemes)
    return table.cells(cases) & (table.from_features(features) or ANY) | facts


def agree(modifier: frozenset[str], noun: frozenset[str]) -> bool:
    """Whether forms with these grammemes share a case, a number and, where both have one, a gender."""
    return bool(_cells(modifier) & _cells(noun) & ANY)


def _listed(word: str) -> list[tuple[str, _Form]]:
    """The dictionary's spellings of a word, with ё where it belongs, and their forms."""
    words = analyser().dictionary.words
    if "е" not in word:
        return [(word, _paradigm(number)[at]) for number, at in words[word]] if word in words else []
    found = words.similar_items(word, analyser().char_substitutes)
    return [(spelling, _paradigm(number)[at]) for spelling, places in found for number, at in places]


@lru_cache(100_000)
def _guessed(ending: str, tag: str) -> tuple[_Form, ...]:
    listed = analyser().dictionary.prediction_suffixes_dawgs[0].get(ending, ())
    found = [(count, number, at) for count, number, at in listed if _paradigm(number)[at].is_a(tag)]
    if not found:
        return _guessed(ending[1:], tag) if ending[1:] else ()
    return tuple(_paradigm(number)[at] for _, number, at in found if number == max(found)[1])


@cache
def _readings(forms: tuple[_Form, ...], unknown: int = 0) -> Readings:
    """`unknown` are facts to leave out."""
    found = dict.fromkeys(_PARTS, 0)
    for tag in found:
        fitting = [form.grammemes for form in forms if form.is_a(tag)]
        for form in [form for form in fitting if not form & _UNLIKELY] or fitting:
            # A participle's cells are those of its noun, and not of a subject.
            found[tag] |= _cells(form) & ~ANY if tag == "VERB" and "PRTF" in form else _cells(form)
    return Readings(*(cells & ~unknown for cells in found.values()))


@cache
def _forms_with(paradigm: int, grammemes: frozenset[str], cells: int) -> list[_Form]:
    """The forms that have these grammemes and one of these cells."""
    return [form for form in _paradigm(paradigm) if grammemes <= form.grammemes and _cells(form.grammemes) & cells]


@cache
def _in_cell(source: _Form, wanted: int) -> _Form | None:
    kept = source.grammemes & _KEPT
    forms = _forms_with(source.paradigm, kept, wanted)
    forms = [form for form in forms if form.prefix == source.prefix and form.grammemes & _KEPT == kept]
    # One paradigm holds низший and нижайший, or листы and листья.
    return max(
        forms, key=lambda form: (not form.grammemes & _UNUSUAL, shared_start(form.suffix, source.suffix)), default=None
    )


def _analyses(word: str, lemma: str, tag: str) -> list[tuple[str, _Form]]:
    """Its spellings and forms as a word of this class. The likely ones with the corpus's lemma come first."""
    word = word.lower()
    if not (listed := _listed(word)):
        return [(word, form) for form in _guessed(word[-_ENDING:], tag)]

    def doubt(analysis: tuple[str, _Form]) -> tuple[bool, bool]:
        spelling, form = analysis
        listed_lemma = form.changed(spelling, _paradigm(form.paradigm)[0])
        return bool(form.grammemes & _UNLIKELY), _plain(listed_lemma) != _plain(lemma.lower())

    return sorted(((spelling, form) for spelling, form in listed if form.is_a(tag)), key=doubt)


def _plain(word: str) -> str:
    return word.replace("ё", "е")


def _spelt_like(form: str, made: str) -> str:
    """With the form's capitals, and without ё unless it has one."""
    made = made if "ё" in form else _plain(made)
    if form.islower():
        return made
    kept = shared_start(form.lower(), made)
    return form[:kept] + made[kept:]


class Generator(Morphology):
    generates = True

    def readings(self, form: str, tag: str, features: str) -> Readings:
        word = form.lower()
        if listed := _listed(word):
            found = _readings(tuple([one for _, one in listed]))
        else:
            found = _readings(_guessed(word[-_ENDING:], tag), KNOWN)
        if features and tag == "NOUN" and (narrowed := found.noun & table.from_features(features) & ANY):
            return found._replace(noun=narrowed | (found.noun & ~ANY))
        return found

    def inflect(self, form: str, lemma: str, tag: str, wanted: int) -> str | None:
        for spelling, source in _analyses(form, lemma, tag):
            if target := _in_cell(source, wanted):
                return _spelt_like(form, source.changed(spelling, target))
        return None

    def infinitive(self, form: str, lemma: str) -> str:
        found = _conjugated(form, lemma, "INFN") if _listed(form.lower()) else []
        return found[0] if found and _plain(lemma) not in map(_plain, found) else lemma

    def conjugate_like(self, lemma: str, model: str) -> str | None:
        """Only in the past tense, which verbs of both aspects have."""
        for _, form in _analyses(model, "", "VERB")[:1]:
            if {"VERB", "past", "tran"} <= form.grammemes:
                return next(iter(_conjugated(lemma, lemma, "VERB past", _cells(form.grammemes) & ANY)), None)
        return None

    def clause(self, verb: str, lemma: str, subject: str, cells: int) -> str | None:
        """A state is told in the present, and an event in the past, verb first: сердце бьется, встал вопрос."""
        if verb == "есть" or lemma == "быть":  # these would give едят and суть
            return None
        present = _conjugated(verb, lemma, "VERB impf pres 3per", cells)
        # Of болят and болеют, only the corpus can tell which is meant.
        if verb in present or len(present) == 1:
            return f"{subject} {verb if verb in present else present[0]}"
        past = _conjugated(verb, lemma, "VERB past", cells)
        return f"{past[0]} {subject}" if past else None


def _conjugated(form: str, lemma: str, grammemes: str, cells: int = KNOWN) -> list[str]:
    return [
        _spelt_like(form, source.changed(spelling, target))
        for spelling, source in _analyses(form, lemma, "VERB")[:1]
        for target in _forms_with(source.paradigm, frozenset(grammemes.split()), cells)
    ]
