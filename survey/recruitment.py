"""How raters arrive: from Prolific or SONA, by invitation, or by an open link that must withstand a script."""

import re
import threading
import time
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import pandas as pd
from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest

from collolab.core.base.errors import InputError
from collolab.web.addresses import pseudonym, public_url
from survey.models import PANELS, Entry, PersonalLink, Rater, Survey
from survey.wording import fill

# The parameter of the link that carries the participant.
PARAMETERS: dict[str, str] = {Entry.PROLIFIC: "PROLIFIC_PID", Entry.SONA: "id", Entry.INVITATION: "invitation"}
# What a link must end in for a panel, which has to find its placeholder unescaped.
PANEL_QUERIES: dict[str, str] = {Entry.PROLIFIC: "?PROLIFIC_PID={{%PROLIFIC_PID%}}", Entry.SONA: "?id=%SURVEY_CODE%"}
MAX_INVITATIONS = 10_000
# One address can start a full lecture hall at once, and after that one rater every half minute.
STARTS_AT_ONCE, SECONDS_PER_START = 500, 30
_counting = threading.Lock()


def entry_link(request: HttpRequest, survey: Survey) -> str:
    return public_url(request, survey.path) + PANEL_QUERIES.get(survey.entry, "")


def participant_id(given: str) -> str:
    """Empty if it is none, as when the panel's placeholder still stands there."""
    return given.strip() if re.fullmatch(r"\s*[A-Za-z0-9_-]{1,64}\s*", given) else ""


def arrival(survey: Survey, request: HttpRequest) -> Rater:
    """Whoever the link's ID names, or else a newcomer, who is not saved until they consent.

    A route that the survey no longer takes still leads to the runs that began by it.
    """
    for entry, name in PARAMETERS.items():
        if given := participant_id(request.GET.get(name, "")):
            participant = given.lower() if entry in PANELS else given
            if known := survey.raters.filter(entry=entry, participant=participant).first():
                return known
            if entry == survey.entry and (entry in PANELS or survey.invitations.filter(code=given).exists()):
                return survey.newcomer(participant)
    return survey.newcomer()


def return_link(rater: Rater, outcome: str) -> str:
    """The completion link of a rater who is `finished`, `screened_out` or `declined`, if there is one."""
    link = rater.survey.completion_links(rater.entry)[f"{outcome}_url"]
    if not link or rater.entry != Entry.SONA:
        return link
    # SONA prints its link with survey_code=XXXX, to be replaced by the participant's code.
    parts = urlsplit(link)
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | {"survey_code": rater.participant}
    return parts._replace(query=urlencode(query)).geturl()


def way_back(rater: Rater, outcome: str) -> dict[str, str]:
    """The `link` that leads from a closing page to the panel, and what to say beside it.

    A Prolific participant can type the `code` in place of following the link.
    """
    texts, link = rater.survey.texts, return_link(rater, outcome)
    parts = urlsplit(link)
    panel, advice = parts.hostname, ""
    if rater.entry in PANELS:
        paying = return_link(rater, "finished")
        # Prolific pays by a link of its own for screening. SONA has one link that gives credit.
        is_paid = link and (link == paying or (outcome == "screened_out" and rater.entry == Entry.PROLIFIC))
        panel, advice = Entry(rater.entry).label, texts["payment" if is_paid else "give_back"]
        if paying and not link:
            link = urljoin(paying, "/")  # every university has its own SONA address
    return {
        "link": link,
        "link_text": fill(texts["return"], platform=panel),
        "advice": fill(advice, platform=panel),
        "code": dict(parse_qsl(parts.query)).get("cc", ""),
        "code_text": fill(texts["completion_code"], platform=panel),
    }


@transaction.atomic
def invite(survey: Survey, names: list[str]) -> list[PersonalLink]:
    """A personal link for each name that has none. The names never reach the ratings."""
    survey.lock()
    known = {link.name for link in survey.invitations.all()}
    new = [name for name in dict.fromkeys(map(str.strip, names)) if name and name not in known]
    if len(known) + len(new) > MAX_INVITATIONS or any(len(name) > 200 for name in new):
        raise InputError(f"A survey can have {MAX_INVITATIONS:,} invitations, with names of up to 200 characters.")
    return PersonalLink.objects.bulk_create(PersonalLink(survey=survey, name=name) for name in new)


def invitations_frame(survey: Survey, request: HttpRequest) -> pd.DataFrame:
    used = set(survey.raters.values_list("participant", flat=True))
    start = public_url(request, f"{survey.path}?{PARAMETERS[Entry.INVITATION]}=")
    rows = [(one.pk, one.name, start + one.code, one.code in used) for one in survey.invitations.all()]
    return pd.DataFrame(rows, columns=["id", "name", "link", "used"])


def may_start(survey: Survey, request: HttpRequest) -> bool:
    """Count a start against the visitor's address, of which only a keyed hash is held, in memory."""
    key, now = f"starts:{survey.pk}:{pseudonym(request)}", time.time()
    with _counting:
        paid_off = max(cache.get(key, now), now) + SECONDS_PER_START
        if paid_off - now > STARTS_AT_ONCE * SECONDS_PER_START:
            return False
        cache.set(key, paid_off, paid_off - now)
    return True
