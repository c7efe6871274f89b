"""A survey as a fixed questionnaire, and the file of it that each platform imports."""

import hashlib
import html
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify
from lxml import etree
from lxml.builder import E

from collolab.core.base.errors import InputError
from collolab.core.judgements.design.assignment import balanced_lists
from collolab.core.judgements.importing.codes import TAG_LENGTH
from collolab.web.pages import attachment
from survey import recruitment, services
from survey.models import PANELS, Item, ItemRole, Survey
from survey.runs import stock_of
from survey.wording import WORDINGS, fill, without_page_hints

# Qualtrics' number for "I don't know this word".
UNKNOWN = 99
_QUALTRICS_LANGUAGES = {lang: lang.upper() for lang in WORDINGS} | {"es": "ES-ES"}
_LIMESURVEY_KINDS = {"choices": "L", "line": "S", "text": "X", "equation": "*"}
# Responses are numbered as they begin, so the remainder deals the lists in turn. A preview has no number.
_LIST = """{if(is_empty(list.NAOK), if(is_empty(SAVEDID), rand(1, {lists}), \
SAVEDID - floor(SAVEDID / {lists}) * {lists} + 1), list.NAOK)}"""


class Choice(NamedTuple):
    """Qualtrics exports its `number` or its `text`, and LimeSurvey its `code` or its `text`."""

    text: str
    number: int
    code: str

    @property
    def html(self) -> str:
        return markup(self.text)


class Question(NamedTuple):
    """`text` is HTML. If some choices are `accepted`, only those let a rater go on."""

    code: str
    text: str
    kind: str = "text"  # or line, choices or equation
    choices: Sequence[Choice] = ()
    required: bool = False
    accepted: Sequence[Choice] = ()


def survey_tag(survey: Survey) -> str:
    """Starts each of its codes, so that answers cannot land in another survey."""
    return ("k" + hashlib.sha256(survey.secret.encode()).hexdigest())[:TAG_LENGTH]


def markup(text: str) -> str:
    """Both platforms run what stands in braces, unless a space follows the first."""
    printable = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", text)
    return html.escape(printable, quote=False).replace("{", "&#123; ").replace("}", " &#125;").replace("\n", "<br>")


def _options(texts: list[str]) -> list[Choice]:
    return [Choice(text, place, f"A{place}") for place, text in enumerate(texts, 1)]


def _headed(title: str, *texts: str) -> str:
    paragraphs = [f"<p>{markup(paragraph)}</p>" for text in texts for paragraph in text.split("\n\n") if paragraph]
    return " ".join([f"<h2>{markup(title)}</h2>", *paragraphs])


class Questionnaire:
    def __init__(self, survey: Survey) -> None:
        if survey.is_draft:
            raise InputError("Open the survey first. That freezes its items, so that the answers can be matched.")
        services.refuse_simulated(survey)
        texts, tag = survey.texts, survey_tag(survey)
        self.survey, self.texts, self.tag, self.items = survey, texts, tag, survey.items.in_bulk()
        self.instructions = without_page_hints(texts["instructions"], survey.lang)

        # The parameter of the link that carries a paid rater's ID, and a hidden question to keep it in.
        self.parameter = recruitment.PARAMETERS[survey.entry] if survey.entry in PANELS else ""
        self.participant = Question(f"{tag}q0", self.parameter, "line")

        # The lists are the same at every download, whatever has been rated here.
        ids, stock = stock_of(survey, loads={})
        drawn = balanced_lists(stock, survey.items_per_rater, survey.ratings_per_item, np.random.default_rng(survey.pk))
        self.lists = [[self.items[ids[at]] for at in places] for places in drawn]
        self.list_length = min(map(len, drawn))

        # The consent's code ends in the lists' length, so an export tells who finished whatever the settings are then.
        text = _headed(texts["title"], services.consent_text(survey))
        choices = _options([texts["agree"], texts["decline"]])
        self.consent = Question(f"{tag}o{self.list_length}", text, "choices", choices, True, choices[:1])

        self.background = {}
        for number, asked in enumerate(survey.questions, 1):
            choices = _options(asked["options"])
            # As on our own pages, nobody is sent away who would go unpaid.
            accepted = [choice for choice in choices if survey.screens_out() and choice.text in asked["accept"]]
            code, kind = f"{tag}q{number}", "choices" if choices else "line"
            self.background[asked["name"]] = Question(
                code, markup(asked["text"]), kind, choices, asked["required"], accepted
            )

        self.scale = []
        for place, (rating, label) in enumerate(survey.points, 1):
            text = label if label and survey.scale.range == 1 else f"{rating} – {label}".removesuffix(" – ")
            self.scale.append(Choice(text, rating, f"A{place}"))
        self.scale.append(Choice(texts["unknown"], UNKNOWN, "U"))
        self.practice = [self.rating(item) for item in self.items.values() if item.role == ItemRole.PRACTICE]

    def briefing(self, response_id: str) -> Question:
        """The instructions, and the platform's ID as the code that the consent promises."""
        instructions = _headed(self.texts["instructions_title"], self.instructions)
        return Question("instructions", f"{instructions}<p>{markup(self.texts['code'])} <b>{response_id}</b></p>")

    def closing(self, outcome: str) -> Question:
        """For `screened_out` or `declined`. A platform keeps a refusal, so we cannot say that nothing was saved."""
        text = "" if outcome == "declined" else self.texts[outcome]
        advice = recruitment.way_back(self.survey.newcomer(), outcome)["advice"]
        return Question(outcome.replace("_", ""), _headed(self.texts[f"{outcome}_title"], text, advice))

    def link(self, outcome: str, piped_id: str) -> str:
        """The completion link, with `piped_id` for the participant's ID and nothing else that a platform would run."""
        link = recruitment.return_link(self.survey.newcomer(self.tag), outcome)
        return quote(link, safe=":/?#@&=%+,;").replace(f"={self.tag}", f"={piped_id}")

    def code(self, item: Item) -> str:
        return f"{self.tag}i{item.pk}"

    def rating(self, item: Item) -> Question:
        lines = [f"<b>{markup(item.phrase)}</b>"]
        if self.survey.show_examples and item.example:
            lines.append(f"<i>{markup(item.example)}</i>")
        if item.role != ItemRole.ATTENTION:
            lines.append(markup(self.texts["question"]))
        if item.role == ItemRole.PRACTICE:
            lines.append(markup(self.texts["practice"]))
        text = " ".join(f'<p dir="auto">{line}</p>' for line in lines)
        return Question(self.code(item), text, "choices", self.scale, required=True)


def qualtrics(form: Questionnaire) -> bytes:
    """A survey file (.qsf). A randomiser hands out the lists evenly, one block each."""
    blocks: list[dict[str, Any]] = []
    numbers, piped_id = count(1), f"${{e://Field/{form.parameter}}}"

    def block(name: str, questions: Iterable[Question], suffix: str = "", outcome: str = "") -> dict[str, Any]:
        """Whoever fails one of its questions has the `outcome`. The `suffix` tells an item's lists apart."""
        numbered = {f"QID{next(numbers)}": asked for asked in questions}
        added = {"id": f"BL_{len(blocks) + 1:015}", "name": name, "questions": numbered, "suffix": suffix}
        blocks.append(added)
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

    def group(name: str, relevance: str) -> None:
        before = len(tables["groups"])
        add("groups", gid=before + 1, group_name=name, group_order=before, grelevance=relevance)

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
        group("Background", consents)
    for asked in form.background.values():
        ask(asked)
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
        if rows := [row | constant for row in tables[table]]:
            written = (E.row(*(E(name, str(row[name])) for name in row)) for row in rows)
            document.append(E(table, E.fields(*map(E.fieldname, rows[0])), E.rows(*written)))
    return etree.tostring(document, xml_declaration=True, encoding="UTF-8", pretty_print=True)


WRITERS = {"qsf": qualtrics, "lss": limesurvey}


def download(survey: Survey, extension: str) -> HttpResponse:
    name = slugify(survey.name, allow_unicode=True)[:80] or "survey"
    return attachment(WRITERS[extension](Questionnaire(survey)), f"{name}.{extension}", "application/octet-stream")
