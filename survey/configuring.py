"""Changing a survey's settings, wording and background questions."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from django.db import transaction

from collolab.core.base.errors import InputError
from collolab.core.judgements.gold.screening import SCREENING
from survey.items import FROZEN, add_attention_check, check_phrases, reword_checks
from survey.models import PANELS, RETURN_LINKS, Entry, Survey
from survey.services import review
from survey.wording import WORDINGS, default_texts, native_question

MAX_TEXT, MAX_QUESTIONS, MAX_OPTIONS = 20_000, 20, 100
# Raters before and after a change to these would not have taken the same questionnaire.
_FROZEN_FIELDS = {"questions", "show_examples", "lang", "scale"}


@transaction.atomic
def configure(survey: Survey, **fields: Any) -> list[str]:
    """Set these fields, and tell what else that changed.

    `wording` may hold just some texts, and a blank one goes back to the default.
    """
    survey.lock()
    notes: list[str] = []
    if "questions" in fields:
        fields["questions"] = checked_questions(fields["questions"])
        notes += _admit_all_groups(fields["questions"], survey.questions)
    if "scale" in fields:
        fields["scale"] = tuple(fields["scale"])
    changed = {name: value for name, value in fields.items() if value != getattr(survey, name)}
    if not survey.is_draft and changed.keys() & _FROZEN_FIELDS:
        raise InputError(FROZEN)
    checks_before = check_phrases(survey)
    if "entry" in changed:
        _change_route(survey, changed)
    if "scale" in changed:
        notes += _rescale(survey, changed["scale"])
    survey.wording = _reworded(survey, changed.pop("wording", {}))
    if "lang" in changed:
        notes += _translate(survey, changed["lang"])
    for name, value in changed.items():
        setattr(survey, name, value)
    found = review(survey)
    if found.obstacles and not survey.is_draft:
        raise InputError(" ".join(found.obstacles))
    survey.save()
    if check_phrases(survey) != checks_before:
        reword_checks(survey, new_scale="scale" in changed)
    if "entry" in changed and survey.is_draft and found.missing_checks:
        for _ in range(found.missing_checks):
            add_attention_check(survey)
        notes.append("It now has two attention checks, without which Prolific lets you refuse nobody.")
    return notes


def _change_route(survey: Survey, changed: dict[str, Any]) -> None:
    """Completion links stay with the route that they were for, so that none pays those who came by another."""
    if Entry.MEMBER in (survey.entry, changed["entry"]):
        raise InputError("Members judge a survey of their own. Make a copy for them, or one for raters.")
    links = survey.completion_links(survey.entry)
    # A route that comes back has its own links again, which its earlier raters still need.
    restored = survey.completion_links(changed["entry"])
    if survey.entry not in PANELS and changed["entry"] in PANELS:
        # Links that are not replaced now were pasted ahead of the change, and are the platform's.
        carried = {name: link for name, link in links.items() if name not in changed and not any(restored.values())}
        links |= dict.fromkeys(carried, "")
    else:
        carried = links if survey.entry == Entry.LINK else {}
    survey.earlier_links[survey.entry] = links
    for name in RETURN_LINKS:
        changed.setdefault(name, restored[name] or carried.get(name, ""))


def _rescale(survey: Survey, ends: tuple[int, int]) -> Iterator[str]:
    """The researcher's labels go to the points that stand where theirs stood, such as the ends.

    The supplied labels would not fit between theirs, so the other points get none.
    """
    wording, edited = survey.texts, _edited_texts(survey)
    edited_labels = {edited[name] for name in survey.labels if name in edited}
    labels = {Fraction(place, survey.scale.range): wording.pop(name) for place, name in enumerate(survey.labels)}
    survey.scale, survey.wording = ends, wording
    if edited_labels:
        wording |= {
            name: labels.get(Fraction(place, survey.scale.range), "-") for place, name in enumerate(survey.labels)
        }
    if lost := sorted(edited_labels - {"-", *wording.values()}):
        yield f"The new scale has no point for “{'”, “'.join(lost)}”. Your other labels are kept under Wording."


def _translate(survey: Survey, lang: str) -> Iterator[str]:
    """Take the language's own wording if there is one, but for what the researcher has written."""
    if edited := _edited_texts(survey):
        yield f"These texts are your own, so they were not translated: {', '.join(edited).replace('_', ' ')}."
    if lang in WORDINGS:
        survey.wording = default_texts(lang, len(survey.labels)) | edited
        native = native_question(lang, survey.project.language)
        for supplied in (native_question(one, survey.project.language) for one in WORDINGS):
            for question in survey.questions:
                if (question["text"], question["options"]) == (supplied["text"], supplied["options"]):
                    accept = [native["options"][supplied["options"].index(answer)] for answer in question["accept"]]
                    question.update(text=native["text"], options=native["options"], accept=accept)


def _edited_texts(survey: Survey) -> dict[str, str]:
    """The texts that are not as Collolab supplies them."""
    supplied = [default_texts(lang, len(survey.labels)) for lang in WORDINGS]
    return {name: text for name, text in survey.texts.items() if all(text != one.get(name) for one in supplied)}


def _reworded(survey: Survey, texts: dict[str, str]) -> dict[str, str]:
    defaults = default_texts(survey.lang, len(survey.labels))
    if unknown := texts.keys() - defaults.keys():
        raise InputError(f"There is no text called {', '.join(sorted(unknown))}.")
    if any(len(text) > MAX_TEXT for text in texts.values()):
        raise InputError(f"A text can have {MAX_TEXT:,} characters.")
    wording = survey.texts | {
        name: text.replace("\r\n", "\n").strip() or defaults[name] for name, text in texts.items()
    }
    check = wording["attention"]
    if check != survey.texts["attention"] and ("{answer}" not in check or re.search(r"\d", check)):
        raise InputError("The attention check must hold {answer}, for the answer to choose, and no number of its own.")
    return wording


def checked_questions(questions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each has a `name` for its column and a `text`. It may have `options`, those to `accept`, be `required`,
    and sort raters into `groups` to compare."""
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"There can be {MAX_QUESTIONS} background questions.")
    checked: dict[str, dict[str, Any]] = {}
    for question in questions:
        name, text = question["name"].lower(), question["text"]
        options, accept = (_tidy(question.get(part, [])) for part in ("options", "accept"))
        if not text or not re.fullmatch(r"\w{1,40}", name) or name in (*checked, SCREENING):
            raise InputError(f"Each question needs a text and a name of its own, such as home_region. Check '{name}'.")
        if len(options) > MAX_OPTIONS or any(len(option) > 200 for option in options):
            raise InputError(f"A question can have {MAX_OPTIONS} answers of up to 200 characters.")
        if strangers := [answer for answer in accept if answer not in options]:
            raise InputError(f"'{strangers[0]}' lets raters go on, but is not among the answers to '{name}'.")
        required = bool(question.get("required") or accept)
        checked[name] = {"name": name, "text": text, "options": options, "accept": accept, "required": required}
        if question.get("groups"):
            checked[name] |= {"groups": True, "required": True}
    return list(checked.values())


def _admit_all_groups(questions: list[dict[str, Any]], before: list[dict[str, Any]]) -> Iterator[str]:
    """Nobody whom the study compares is sent away.

    A question that makes groups lets two answers or more go on. With the first such question the one for native
    speakers stops screening too, since a group may be learners. The researcher can then make it screen again.
    """
    is_first = any(one.get("groups") for one in questions) and not any(one.get("groups") for one in before)
    for question in questions:
        may_lose_a_group = question.get("groups") or (is_first and question["name"] == "native")
        if may_lose_a_group and len(question["accept"]) == 1:
            question["accept"] = []
            yield f"“{question['text']}” now lets everyone go on, so that no group is lost."


def _tidy(answers: list[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(answer.split()) for answer in answers if answer.strip()))
