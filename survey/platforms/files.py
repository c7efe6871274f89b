"""The file that each platform imports."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify
from lxml import etree
from lxml.builder import E

from collolab.web.pages import attachment
from survey.models import Survey
from survey.platforms.questionnaire import Question, Questionnaire, markup
from survey.wording import WORDINGS, fill

_QUALTRICS_LANGUAGES = {lang: lang.upper() for lang in WORDINGS} | {"es": "ES-ES"}
_LIMESURVEY_KINDS = {"choices": "L", "line": "S", "text": "X", "equation": "*"}
# Responses are numbered as they begin, so the remainder deals the lists in turn. A preview has no number.
_LIST = """{if(is_empty(list.NAOK), if(is_empty(SAVEDID), rand(1, {lists}), \
SAVEDID - floor(SAVEDID / {lists}) * {lists} + 1), list.NAOK)}"""


def qualtrics(form: Questionnaire) -> bytes:
    """A survey file (.qsf). A randomiser hands out the lists evenly, one block each."""
    blocks: list[dict[str, Any]] = []
    numbers, piped_id = count(1), f"${{e://Field/{form.parameter}}}"

    def block(name: str, questions: Iterable[Question], suffix: str = "", outcome: str = "") -> dict[str, Any]:
        """Whoever fails one of its questions has the `outcome`. The `suffix` tells an item's lists apart."""
        numbered = {f"QID{next(numbers)}": asked for asked in questions}
        blocks.append(
            added := {"id": f"BL_{len(blocks) + 1:015}", "name": name, "questions": numbered, "suffix": suffix}
        )
        if any(asked.accepted for asked in numbered.values()):
            added |= {"farewell": block("Farewell", [form.closing(outcome)]), "link": form.link(outcome, piped_id)}
        return added

    opening = [block("Consent", [form.consent], outcome="declined")]
    if form.background:
        opening.append(block("Background", form.background.values(), outcome="screened_out"))
    opening.append(block("Instructions", [form.briefing("${e://Field/ResponseID}")]))
    opening += [block("Practice", [asked]) for asked in form.practice]
    parts = {
        "language": _QUALTRICS_LANGUAGES.get(form.survey.lang, "EN"),
        "texts": {name: markup(text) for name, text in form.texts.items()},
        "blocks": blocks,
        "opening": opening,
        "lists": [block(f"List {at}", map(form.rating, items), f"_{at}") for at, items in enumerate(form.lists, 1)],
        "link": form.link("finished", piped_id),
        "question_count": next(numbers) - 1,
        "step": count(1).__next__,
    }
    written = render_to_string("survey/platforms/qualtrics.json", vars(form) | parts)
    return json.dumps(json.loads(written), indent=1).encode()


def limesurvey(form: Questionnaire) -> bytes:
    """A structure file (.lss). Each item is one question for all its lists, since it takes a column in the database."""
    tables: dict[str, list[dict[str, object]]] = defaultdict(list)

    def add(table: str, **fields: object) -> None:
        tables[table].append(fields)

    def group(name: str, relevance: str, *questions: Question) -> None:
        before = len(tables["groups"])
        add("groups", gid=before + 1, group_name=name, group_order=before, grelevance=relevance)
        for asked in questions:
            ask(asked)

    def ask(asked: Question, relevance: str = "1", **attributes: str) -> None:
        qid, text = len(tables["questions"]) + 1, asked.text
        if asked.kind != "equation":
            # LimeSurvey heads its export with the questions' texts unless told otherwise, so the code is in them too.
            text = f'<span style="display:none">[{asked.code}]</span> {text}'
        add(
            "questions",
            qid=qid,
            question_order=qid,
            gid=len(tables["groups"]),
            type=_LIMESURVEY_KINDS[asked.kind],
            title=asked.code,
            question=text,
            mandatory="Y" if asked.required else "N",
            relevance=relevance,
        )
        for place, choice in enumerate(asked.choices, 1):
            add("answers", qid=qid, code=choice.code, answer=choice.html, sortorder=place)
        for name, value in attributes.items():
            add("question_attributes", qid=qid, attribute=name, value=value)

    consents = _accepts(form.consent)
    passes = " and ".join([consents, *(_accepts(asked) for asked in form.background.values() if asked.accepted)])
    group("Consent", "1")
    if form.parameter:
        ask(form.participant, hidden="1")
        add("survey_url_parameters", parameter=form.parameter)
    ask(form.consent)
    if form.background:
        group("Background", consents, *form.background.values())
    group("Instructions", passes)
    ask(Question("list", fill(_LIST, lists=len(form.lists)), "equation"), hidden="1")
    for asked in [form.briefing("{SAVEDID}"), *form.practice]:
        ask(asked)
    group("Items", passes)
    holders = defaultdict(list)
    for number, items in enumerate(form.lists, 1):
        for item in items:
            holders[item].append(f"list.NAOK == {number}")
    for item, tests in holders.items():
        ask(form.rating(item), " or ".join(tests), random_group="items")
    group("Farewell", f"!({passes})")
    ask(form.closing("declined"), f"!{consents}")
    ask(form.closing("screened_out"), consents)

    # A survey has one end URL, so an expression chooses among the completion links.
    piped_id, end_url = f'", {form.participant.code}.NAOK, "', ""
    links = [form.link(outcome, piped_id) for outcome in ("finished", "screened_out", "declined")]
    if any(links):
        finished, screened_out, declined = (f'join("{link}")' for link in links)
        end_url = f"{{if({passes}, {finished}, if({consents}, {screened_out}, {declined}))}}"
    add("surveys", autoredirect="Y" if end_url else "N")
    title, thanks = markup(form.texts["title"])[:200], f"<h2>{markup(form.texts['finished_title'])}</h2>"
    add("surveys_languagesettings", surveyls_title=title, surveyls_endtext=thanks, surveyls_url=end_url)
    return _as_lss(tables, form.survey.lang)


def _accepts(asked: Question) -> str:
    return "(" + " or ".join(f'{asked.code}.NAOK == "{choice.code}"' for choice in asked.accepted) + ")"


def _as_lss(tables: dict[str, list[dict[str, object]]], lang: str) -> bytes:
    constants = tomllib.loads(fill(Path(__file__).with_name("limesurvey.toml").read_text("utf-8"), lang=lang))
    document = E.document(E.LimeSurveyDocType("Survey"), E.DBVersion("359"), E.languages(E.language(lang)))
    for table, constant in constants.items():
        if rows := [[E(name, str(value)) for name, value in (row | constant).items()] for row in tables[table]]:
            names = [E.fieldname(field.tag) for field in rows[0]]
            document.append(E(table, E.fields(*names), E.rows(*(E.row(*row) for row in rows))))
    return etree.tostring(document, xml_declaration=True, encoding="UTF-8", pretty_print=True)


WRITERS = {"qsf": qualtrics, "lss": limesurvey}


def download(survey: Survey, extension: str) -> HttpResponse:
    name = slugify(survey.name, allow_unicode=True)[:80] or "survey"
    return attachment(WRITERS[extension](Questionnaire(survey)), f"{name}.{extension}", "application/octet-stream")
