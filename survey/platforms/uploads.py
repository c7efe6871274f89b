"""Taking a platform's answers into the survey that it was exported from."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

import pandas as pd
from django.db import transaction
from django.template.loader import render_to_string

from collocations.models import Project
from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import File
from collolab.core.base.tables import BLANKS
from collolab.core.judgements.design.assignment import fails_controls
from collolab.core.judgements.gold.screening import FAILED, SCREENING
from collolab.core.judgements.importing.codes import TAG_LENGTH, coded_columns
from collolab.core.judgements.importing.layout import Sheet
from collolab.core.judgements.importing.reading import read_export
from collolab.core.linguistics.keys import word_key
from collolab.core.linguistics.languages import language
from survey import recruitment, tallies
from survey.erasures import was_erased
from survey.models import PANELS, Answer, ItemRole, Rater, Stage, Survey
from survey.platforms.exports import UNKNOWN, Choice, Questionnaire, survey_tag
from survey.runs import MAX_RATERS

MAX_TYPED = 500
_AFTER_NUMBER = re.compile(r"(?<=\d)(\.0| – .*)$")
# Qualtrics can write this for a question that was seen and skipped.
_SKIPPED = "-99"
# LimeSurvey gives this year to every response of a survey that keeps no times.
_NO_TIME = 1980
# The times stand among a platform's first columns.
_FIRST_COLUMNS = 10
# By item, with None for an unknown word.
Ratings = dict[int, int | None]


@dataclass
class Receipt:
    """What an upload did. `answers` counts those that were added, and `changed` those that differ from an earlier
    upload, which stands. The rest count people: `continued` have further answers, and `erased` are left out."""

    answers: int = 0
    new: int = 0
    continued: int = 0
    unchanged: int = 0
    screened_out: int = 0
    erased: int = 0
    without_ratings: int = 0
    without_id: int = 0
    changed: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return " ".join(render_to_string("survey/platforms/receipt.txt", vars(self)).split())


def survey_with_code(project: Project, code: str) -> Survey | None:
    return next((survey for survey in project.surveys.all() if survey_tag(survey) == code[:TAG_LENGTH]), None)


def take_answers(survey: Survey, file: File) -> Receipt:
    """Add what is new in an export. A fault anywhere in the file adds nothing."""
    form = Questionnaire(survey)
    with in_file(file.name):
        sheet = read_export(File.open(file, code_pages=language(survey.lang).code_pages))
        responses, list_length = _responses(form, sheet)
    counts = Counter(without_ratings=len(sheet.body) - len(responses))
    with transaction.atomic():
        survey.lock()
        by_number, answers = defaultdict(list), []
        for rater in survey.raters.filter(entry=sheet.platform.lower()).select_for_update(no_key=True):
            by_number[rater.response_number].append(rater)
        for fresh, ratings in responses:
            rater, earlier = _recognised(fresh, ratings, by_number[fresh.response_number])
            new = {item: rating for item, rating in ratings.items() if item not in earlier}
            outcome = _outcome(rater, bool(new))
            counts[outcome] += 1
            if outcome in ("erased", "without_ratings"):
                continue
            counts["changed"] += sum(earlier.get(item, rating) != rating for item, rating in ratings.items())
            if new or rater.stage != Stage.FINISHED or (fresh.participant and not rater.participant):
                _update(form, rater, fresh, earlier | new, list_length)
                counts["without_id"] += bool(form.parameter and not rater.participant)
            answers += [
                Answer(rater=rater, item_id=item, rating=rating, position=position, version=1)
                for position, (item, rating) in enumerate(new.items(), len(earlier) + 1)
            ]
        if survey.raters.count() > MAX_RATERS:
            raise InputError(f"A survey can have {MAX_RATERS:,} raters.")
        Answer.objects.bulk_create(answers, batch_size=2000)
    return Receipt(len(answers), notes=[note.text for note in sheet.notes], **counts)


def _recognised(fresh: Rater, ratings: Ratings, raters: list[Rater]) -> tuple[Rater, Ratings]:
    """The same person among the `raters` with this response's number, or else `fresh`, with their stored ratings.

    LimeSurvey counts from 1 whenever a survey is activated anew. Where a seed is missing on either side, a number
    alone proves nothing, so both must be able to be one person's answers, exported at different times.
    """
    for rater in sorted(raters, key=lambda rater: rater.response != fresh.response):
        earlier = dict(rater.answers.values_list("item", "rating"))
        if rater.response.isdigit() or fresh.response.isdigit():
            is_same = (
                not (rater.stage == Stage.SCREENED_OUT and ratings)
                and len({rater.participant, fresh.participant} - {""}) <= 1
                and all(rater.background.get(name, text) == text for name, text in fresh.background.items())
                and (earlier.items() <= ratings.items() or ratings.items() <= earlier.items())
            )
        else:
            is_same = rater.response == fresh.response
        if is_same:
            return rater, earlier
    return fresh, {}


def _outcome(rater: Rater, has_new_ratings: bool) -> str:
    """Where the receipt counts them."""
    # Restoring a backup from before they came has taken an erased rater's row away.
    if rater.stage == Stage.WITHDRAWN or (not rater.pk and was_erased(rater)):
        return "erased"
    if rater.pk:
        return "continued" if has_new_ratings else "unchanged"
    if has_new_ratings:
        return "new"
    return "screened_out" if rater.survey.rules_out(rater.background) else "without_ratings"


def _update(form: Questionnaire, rater: Rater, fresh: Rater, ratings: Ratings, list_length: int) -> None:
    """What is stored stands, and the rater's stage is worked out afresh from all their `ratings`."""
    if rater.pk:
        tallies.reopen(rater.pk)
    rater.participant = rater.participant or fresh.participant
    rater.background = fresh.background | rater.background
    if len(ratings) > rater.changes:
        rater.consented, rater.last_seen = fresh.consented, fresh.last_seen
    rater.changes, rater.tallied = len(ratings), False
    if not ratings:
        rater.stage, rater.background = Stage.SCREENED_OUT, {}
    elif rater.stage == Stage.FINISHED or len(ratings) >= list_length:
        given = [(form.items[pk].role, rating, form.items[pk].expected) for pk, rating in ratings.items()]
        rater.stage, rater.failed_controls = Stage.FINISHED, fails_controls(given, form.survey.scale)
    else:
        rater.stage = Stage.RATING
    if form.survey.rules_out(rater.background):
        rater.background[SCREENING], rater.failed_controls = FAILED, True
    rater.save()


def _responses(form: Questionnaire, sheet: Sheet) -> tuple[list[tuple[Rater, Ratings]], int]:
    """An unsaved rater and their ratings for everyone who did not decline, and how many ratings finish a list."""
    codes = coded_columns(sheet)
    items = {form.code(item): item.pk for item in form.items.values() if item.role != ItemRole.PRACTICE}
    if not codes:
        raise InputError("has none of this survey's codes. Answers to a form of your own go in on the Gold page.")
    if items.keys().isdisjoint(codes.values()):
        raise InputError("holds the answers to another survey. Upload it on that survey's page.")
    consent = next((code for code in codes.values() if code.startswith(f"{form.tag}o")), form.consent.code)
    list_length = int(consent.removeprefix(f"{form.tag}o"))
    if list_length == 1:  # release 0.2.0 gave every consent this number
        list_length = form.list_length
    # Qualtrics names the column of the participants' IDs after the link's parameter.
    parameters = [recruitment.PARAMETERS[panel] for panel in PANELS]
    codes |= {at: form.participant.code for at, name in enumerate(sheet.codes) if name in parameters}

    # Each response's cells by their code. Of an item's columns, only that of the rater's list is filled.
    rows = [{code: row[at] for at, code in codes.items() if row[at]} for row in sheet.body.to_numpy()]
    has_codes = all(re.fullmatch(r"(?i)(a?[12](\.0)?)?", row.get(consent, "")) for row in rows)
    scale = _by_spelling(form.scale, has_codes)

    def answer(text: str, choices: Sequence[Choice]) -> str:
        choice = _by_spelling(choices, has_codes).get(_key(text))
        return choice.text if choice else text[:MAX_TYPED]

    responses = []
    for line, row, response, times in zip(sheet.body.index, rows, _ids(sheet), _times(sheet), strict=True):
        if answer(row.get(consent, ""), form.consent.choices) == form.texts["decline"]:
            continue
        rater = Rater(survey=form.survey, entry=sheet.platform.lower(), response=response)
        for name, asked in form.background.items():
            if asked.code in row:
                rater.background[name] = answer(row[asked.code], asked.choices)
        rater.participant = recruitment.participant_id(row.get(form.participant.code, "")).lower()
        if times:
            rater.consented, rater.last_seen = times[0], times[-1]
        responses.append((rater, _ratings(row, items, scale, line)))
    return responses, list_length


def _key(text: str) -> str:
    """Without spaces, since the export puts some beside braces."""
    return word_key("".join(html.unescape(text).split()))


def _by_spelling(choices: Sequence[Choice], has_codes: bool) -> dict[str, Choice]:
    """Where an option's text is another's number, the kind of export decides."""
    texts = {_key(choice.text): choice for choice in choices}
    codes = {_key(str(code)): choice for choice in choices for code in (choice.number, choice.code)}
    return texts | codes if has_codes else codes | texts


def _ratings(row: dict[str, str], items: dict[str, int], scale: dict[str, Choice], line: int) -> Ratings:
    ratings = {}
    for code, cell in row.items():
        if code not in items:
            continue
        # The number alone will do, since a label can be reworded after the export.
        if choice := scale.get(_key(cell)) or scale.get(_AFTER_NUMBER.sub("", cell)):
            ratings[items[code]] = None if choice.number == UNKNOWN else choice.number
        elif cell.lower() not in (*BLANKS, _SKIPPED):
            advice = "Export the answers as codes or numbers, not as text."
            raise InputError(f"'{cell[:100]}' is not an answer of this survey. {advice}", line=line)
    return ratings


def _ids(sheet: Sheet) -> list[str]:
    """LimeSurvey's number comes with the response's seed, as in 7-1984412."""
    columns = [at for at, use in sheet.uses.items() if use == "rater"]
    if not columns:
        raise InputError("lacks the platform's own columns, such as the response ID. Export all columns.")
    ids = sheet.body[columns[0]]
    faulty = ~ids.str.fullmatch(r"\w{1,40}") | ids.duplicated()
    if faulty.any():
        raise InputError("has no response ID of its own.", line=ids.index[faulty][0])
    if sheet.seed is None:
        return ids.tolist()
    seeds = sheet.body[sheet.seed]
    return ids.mask(seeds.str.fullmatch(r"\d{1,20}"), ids + "-" + seeds).tolist()


def _times(sheet: Sheet) -> list[list[datetime]]:
    """Each row's times in order. An export that names no time zone is taken to be in UTC."""
    zone = ZoneInfo(sheet.time_zone if sheet.time_zone in available_timezones() else "UTC")
    cells = sheet.body[sorted(sheet.uses)[:_FIRST_COLUMNS]]
    parsed = [
        pd.to_datetime(column.where(column.str.contains(":")), format="ISO8601", errors="coerce", utc=True)
        for _, column in cells.items()
    ]
    # A missing time has no year.
    return [
        sorted(time.to_pydatetime().replace(tzinfo=zone) for time in row if time.year > _NO_TIME)
        for row in zip(*parsed, strict=True)
    ]
