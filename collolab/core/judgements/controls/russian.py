"""A second opinion on Russian phrases from pymorphy3's dictionary, where the `text` extra is installed."""

from typing import Any

from collolab.core.corpus.taggers import has_text_extra
from collolab.core.corpus.taggers.russian import agree, parses
from collolab.core.judgements.controls.frames import AGREEING

_VERBAL = ("verb-noun", "obj", "VERB NOUN")


def reads_well(phrase: str, pattern: str, lang: str) -> bool:
    """False only for a phrase that the dictionary finds ungrammatical, such as ротные слез or минуть ноги."""
    words = phrase.split()
    if lang != "ru" or len(words) != 2 or pattern not in (*AGREEING, *_VERBAL) or not has_text_extra():
        return True
    fits = _modifies if pattern in AGREEING else _governs
    orders = [words, words[::-1]] if pattern == "amod" else [words]
    return any(fits(one, noun) for first, last in orders for one in parses(first) for noun in _nouns(last))


def _nouns(form: str) -> list[Any]:
    """The form's likely readings as a noun. Nobody reads внимания as a plural."""
    return [parse for parse in parses(form) if parse.tag.POS == "NOUN" and parse.score >= parses(form)[0].score / 20]


def _modifies(adjective: Any, noun: Any) -> bool:
    is_adjective = adjective.tag.POS in ("ADJF", "PRTF") and not adjective.tag.grammemes & {"Apro", "Anum"}
    return is_adjective and noun.tag.case == "nomn" and agree(adjective, noun)


def _governs(verb: Any, noun: Any) -> bool:
    if verb.tag.POS == "INFN":
        # Some transitive verbs take an instrumental alone, as in пожать плечами, but most then seem to lack an object.
        return noun.tag.case == ("accs" if "tran" in verb.tag else "ablt")
    is_subject = noun.tag.case == "nomn" and verb.tag.number == noun.tag.number
    return verb.tag.POS == "VERB" and "intr" in verb.tag and is_subject and verb.tag.gender in (None, noun.tag.gender)
