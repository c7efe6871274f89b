"""English, German and Dutch, with the Hanover Tagger."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from math import inf
from typing import Any

import numpy as np

from collolab.core.base.errors import require
from collolab.core.corpus.taggers.base import TAGS, Reading, Sentence, Tagger, Token, remembered, tag_by_shape
from collolab.core.linguistics.tagsets import TAGSETS, stand_alone

_PLAIN = str.maketrans("’‘“”„«»—–", '\'""""""--')
# The last two tags, by HanTa's numbers.
State = tuple[int, int]
Scores = dict[State, float]
_EMPTY, _START, _END, _UNKNOWN = range(4)
# As in HanTa, a state is given up once it is more than 1 behind the best but so many.
_BEAM, _MORPHEME_BEAM = 5, 3


class Hanover(Tagger):
    source = "HanTa"
    model_file: str

    def __init__(self, lang: str) -> None:
        self.lang = lang
        # By its full path: given a bare name, HanTa would unpickle a file of that name in the working folder.
        self.model = require("HanTa.HanoverTagger", "text").HanoverTagger(str(files("HanTa") / self.model_file))
        self.search = TagSearch(self.model)

    def tag(self, sentences: list[list[str]]) -> list[Sentence]:
        tagged = []
        for forms in sentences:
            fine = self.search.tags(list(map(_plain, forms)))
            tagged.append(list(map(self.token, forms, fine)))
            self.revise(tagged[-1], fine)
        return tagged

    def readings(self, word: str) -> list[Reading]:
        scored = self.model.tag_word(_plain(word), casesensitive=False)
        return [(lemma, tag) for _, tag, lemma in (self.token(word, fine) for fine, _ in scored)]

    def revise(self, tokens: Sentence, fine: list[str]) -> None:
        """Correct the tags that depend on their neighbours."""

    def lemma(self, word: str, fine: str) -> str:
        return self.model.analyze(word, fine)[0]

    @remembered
    def token(self, form: str, fine: str) -> Token:
        if tag := tag_by_shape(form):
            return form, tag, form
        return form, _coarse(fine, self.lang), self.lemma(_plain(form), fine) or form


@cache
def _coarse(fine: str, lang: str) -> str:
    beginnings = [(start, tag) for tag, starts in TAGS[lang].items() for start in starts.split()]
    return max((pair for pair in beginnings if fine.startswith(pair[0])), default=("", "X"))[1]


@remembered
def _plain(form: str) -> str:
    """The form as the models' training texts would spell it."""
    return "x" if tag_by_shape(form) == "X" else form.translate(_PLAIN)


class English(Hanover):
    model_file = "morphmodel_en.pgz"

    def lemma(self, word: str, fine: str) -> str:
        if fine == "NP0":
            return word
        # These are their own lemmas, and need no analysis.
        if fine in ("NN1", "NN0", "AJ0", "VVI", "VVB"):
            return word.lower()
        if fine == "NN2" and re.search("(lea|loa|thie|el|hal|wol)ves$", word.lower()):
            return word.lower().removesuffix("ves") + "f"
        # HanTa builds a lemma from morphemes, and now and then builds one that is no word, such as "preserv".
        lemma, simplemma = super().lemma(word, fine), require("simplemma", "text")
        is_word = lemma == word.lower() or simplemma.is_known(lemma, "en")
        return lemma if is_word else simplemma.lemmatize(word.lower(), "en")

    def revise(self, tokens: Sentence, fine: list[str]) -> None:
        # Capitals mark names only where the other words have none, which rules out headings.
        running_text = any(form.islower() and tag in ("NOUN", "VERB", "AUX") for form, tag, _ in tokens)
        for at, (form, tag, lemma) in enumerate(tokens):
            before = tokens[at - 1][1] if at else "PUNCT"
            if form == "I" and before not in ("NOUN", "PROPN"):
                tokens[at] = form, "PRON", form
            elif fine[at][:2] in ("VH", "VD") and not _helps_a_verb(fine[at], fine[at + 1 : at + 5]):
                tokens[at] = form, "VERB", lemma
            elif tag in ("NOUN", "ADJ") and running_text and before != "PUNCT" and form.istitle():
                tokens[at] = form, "PROPN" if tag == "NOUN" else tag, lemma.title()
            elif 0 < at < len(fine) - 1 and _is_attributive_participle(*fine[at - 1 : at + 2]):
                tokens[at] = form, "ADJ", form.lower()


def _helps_a_verb(fine: str, after: list[str]) -> bool:
    """Whether a form of *have* or *do* is an auxiliary, as in *has not yet come* and *did you see*."""
    following = next((tag for tag in after if not tag.startswith(("AV0", "PNP"))), "")
    return fine[2] in "BDZGI" and (following == "XX0" or following.startswith("V"))


def _is_attributive_participle(before: str, fine: str, after: str) -> bool:
    """*a broken heart* and *the rising tide*, but not *has broken hearts* or *by raising taxes*."""
    return after.startswith("NN") and before.startswith(tuple(TAGS["participles"].get(fine, ())))


class German(Hanover):
    model_file = "morphmodel_ger.pgz"

    def revise(self, tokens: Sentence, fine: list[str]) -> None:
        """haben is a full verb in Angst haben. HanTa's tags are those of STTS, with brackets."""
        stts = TAGSETS["stts"]
        verbs = [tag == "AUX" and form.lower() in stts.full_verbs for form, tag, _ in tokens]
        if any(verbs):
            helped = [bool(re.fullmatch(stts.helped, re.sub("[()]", "", tag))) for tag in fine]
            marks = [tag == "PUNCT" for _, tag, _ in tokens]
            for at in np.flatnonzero(stand_alone(np.array(verbs), np.array(helped), np.array(marks))):
                tokens[at] = tokens[at][0], "VERB", tokens[at][2]


class Dutch(Hanover):
    model_file = "morphmodel_dutch.pgz"

    def lemma(self, word: str, fine: str) -> str:
        if not fine.startswith(("WW(od,prenom", "WW(vd,prenom")):
            return super().lemma(word, fine)
        stem = word.lower().removesuffix("e")
        if fine.startswith("WW(od") or stem == word.lower():
            return stem
        # Without its -e, a past participle respells: gezette is gezet, and gehate is gehaat.
        verb = super().lemma(word, fine)
        spellings = [stem[:-1]] if stem[-2:] in ("tt", "dd") else [stem[:-1] + stem[-2:], stem]
        doubles = len(stem) > 3 and stem[-2] in "aeou" and stem[-3] not in "aeiou" and verb.endswith(stem[-2:] + "en")
        return spellings[0] if doubles else spellings[-1]


class TagSearch:
    """HanTa's model, searched as HanTa searches it, but without trying what cannot be.

    HanTa tries every tag for every word, and every kind of morpheme for every part of a word. This leaves out those
    whose probability is zero.
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        # Each known morpheme's log probability under each of its kinds.
        self._known: dict[str, dict[int, float]] = defaultdict(dict)
        for kind, morphemes in model.LP_m_t.items():
            for morpheme, score in morphemes.items():
                self._known[morpheme][kind] = score
        # The end of a word with some tag has that tag's number, negated.
        self._word_ends = {kind: 0.0 for kind in model.int2tag if kind < 0}
        self._endings = set().union(*model.LP_s_t.values())
        model.analyze_forward = remembered(self._analyses)

    def _analyses(self, word: str) -> list[tuple[int, float]]:
        """The tags that a word's morphemes allow, each with its log probability."""
        # For each number of letters, the states that they can end in.
        rows: list[Scores] = [{(_EMPTY, _START): 0.0}, *({} for _ in word)]
        for start in range(len(word)):
            if states := _best_of(rows[start], _MORPHEME_BEAM):
                for end in range(start + 1, len(word) + 1):
                    self._step(states, self._kinds(word[start:end], len(word)), rows[end])
        ends: Scores = {}
        self._step(rows[-1].items(), self._word_ends, ends)
        scores: dict[int, float] = {}
        for (_, last), score in ends.items():
            scores[-last] = float(np.logaddexp(scores.get(-last, -inf), score))
        return list(scores.items()) or [(_UNKNOWN, 0.0)]

    def _step(self, states: Iterable[tuple[State, float]], kinds: dict[int, float], row: Scores) -> None:
        """Extend each state by one morpheme, which is of any of these kinds."""
        for state, score in states:
            followers = self.model.LP_trans.get(state, {})
            for kind in kinds.keys() & followers.keys():
                total = score + followers[kind] + kinds[kind]
                if total > row.get((state[1], kind), -inf):
                    row[state[1], kind] = total

    def _kinds(self, part: str, word_length: int) -> dict[int, float]:
        """The kinds of morpheme that a part of a word can be, each with its log probability."""
        # The model judges an unknown morpheme by its length and at most four last letters, never by its first.
        ending = part[1:][-4:]
        while ending and ending not in self._endings:
            ending = ending[1:]
        # Of the word's length it asks only whether the word is short, and whether the part is all of it.
        if word_length > max(len(part), 3):
            word_length = 1000
        return self._open_kinds(ending.rjust(len(part), "\0"), word_length) | self._known.get(part, {})

    @remembered
    def _open_kinds(self, ending: str, word_length: int) -> dict[int, float]:
        scores = {kind: self.model.lp_m_t(ending, kind, word_length, False) for kind in self.model.LP_hapax_t}
        return {kind: score for kind, score in scores.items() if score > -inf}

    @remembered
    def _possible_tags(self, word: str, case_counts: bool) -> list[tuple[int, float]]:
        """Each with the word's log probability under it."""
        found = self.model._tag_word(word, casesensitive=case_counts, conditional=True)
        if all(tag == _UNKNOWN for tag, _ in found):
            return [(tag, 0.0) for tag in self.model.LP_wtag if tag != _END]
        return found

    def tags(self, words: list[str]) -> list[str]:
        """The likeliest tags, by Viterbi's algorithm."""
        transitions = self.model.LP_trans_word
        scores: Scores = {(_EMPTY, _START): 0.0}
        origins: list[dict[State, State]] = []
        for at, word in enumerate(words):
            choices, states = self._possible_tags(word, at > 0), _best_of(scores, _BEAM)
            scores, origin = {}, {}
            for state, score in states:
                following, last = transitions[state], state[1]
                for tag, emission in choices:
                    total, reached = score + following.get(tag, -inf) + emission, (last, tag)
                    if reached not in scores or total > scores[reached]:
                        scores[reached], origin[reached] = total, state
            origins.append(origin)
        state, names = max(scores, key=lambda state: scores[state] + transitions[state].get(_END, -inf)), []
        for origin in reversed(origins):
            names.append(self.model.int2tag[state[1]])
            state = origin[state]
        return names[::-1]


def _best_of(scores: Scores, beam: int) -> Iterable[tuple[State, float]]:
    if len(scores) <= beam:
        return scores.items()
    least = sorted(scores.values())[-1 - beam] - 1
    return [(state, score) for state, score in scores.items() if score >= least]
