"""A survey as a fixed questionnaire, in the terms that both platforms share."""

import hashlib
import html
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from collolab.core.base.errors import InputError
from collolab.core.judgements.design.assignment import balanced_lists
from collolab.core.judgements.importing.codes import TAG_LENGTH
from survey import recruitment, services
from survey.models import PANELS, Item, ItemRole, Survey
from survey.runs import stock_of
from survey.wording import without_page_hints

# Qualtrics' number for "I don't know this word".
UNKNOWN = 99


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

        # The lists are the same at every download.
        ids, stock = stock_of(survey)
        drawn = balanced_lists(stock, survey.items_per_rater, survey.ratings_per_item, np.random.default_rng(survey.pk))
        self.lists = [[self.items[ids[at]] for at in places] for places in drawn]
        self.list_length = min(map(len, drawn))

        # The consent's code ends in the lists' length, so an export tells who finished whatever the settings are then.
        text, choices = (
            _headed(texts["title"], services.consent_text(survey)),
            _options([texts["agree"], texts["decline"]]),
        )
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
