"""Survey platforms, which have a row for each response."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from collolab.core.judgements.importing.headings import asks_background, hint
from collolab.core.judgements.importing.layout import ROWS, Sheet, left_out, plain
from collolab.core.judgements.importing.profile import DATE, Profile

# Qualtrics' own columns by ImportId, code or English text, in lower case and without spaces.
_QUALTRICS_STATUS = "status|responsetype|distributionchannel"
_QUALTRICS_PERSONAL = r"ipaddress|recipient\w+|external(data)?reference|location(latitude|longitude|accuracy)"
_QUALTRICS_OTHER = (
    r"(start|end|recorded)date|progress|duration(\(inseconds\))?|finished|responseset|userlanguage|q_[a-z]+|sc_?\d\w*"
    r"|.*_((first|last)_?click|page_?submit|click_?count|do(_.*)?|nps_group)|.*topics"
)
# A preview, a test, spam, or a preview that is spam: as words and as numbers.
_QUALTRICS_TRIAL = "(?i)(survey )?(preview|test)( spam)?|spam|[1289]"
# LimeSurvey's headings are codes, texts in the survey's language, or both, as in "id. Response ID".
_LIMESURVEY_SIGNATURE = r"(submitdate|last ?page|start ?language)\b.*"
_LIMESURVEY_OTHER = r"(seed|startdate|datestamp)(\..*)?|date (submitted|started|last action)"
_LIMESURVEY_PERSONAL = r"(token|ipaddr|refurl)(\..*)?|access code|referrer url"
_LEAST_SEED = 10_000
_MICROSOFT_QUIZ = "total points|quiz feedback|grade posted time|last modified time|(points|feedback) - .*"


def _columns(names: Sequence[str], pattern: str) -> list[int]:
    return [at for at, name in enumerate(names) if re.fullmatch(pattern, name, re.I | re.S)]


def _uses(rater: Sequence[int], *ignored: Sequence[int]) -> dict[int, str]:
    return {at: "ignore" for columns in ignored for at in columns} | dict.fromkeys(rater[:1], "rater")


def qualtrics(cells: pd.DataFrame) -> Sheet | None:
    """A row of codes, a row of the questions' texts and, since 2016, a row of `ImportId`s."""
    rows = cells.head(3).to_numpy().tolist()
    codes, second = rows[0], rows[:2][-1]  # a file of one row has no second
    ids_at = next((at for at, row in enumerate(rows) if "importid" in "".join(row[:3]).lower()), 0)
    ids = [re.sub(r"(?is)^.*?ImportId\W+([^\"']+).*", r"\1", cell) for cell in rows[ids_at]]
    is_legacy = (codes[0] + second[0]).lower() == "v1responseid"
    known = _columns(codes, "start ?date|response ?id|recorded ?date|distribution ?channel")
    if ids == codes and not is_legacy and len(known) < 2:
        return None
    has_texts = ids_at == 2 or (ids == codes and not _columns(second[:20], rf"({DATE}).*|R_\w+"))
    texts = second if has_texts else codes
    # A question's text and its code can be any word, so those count only where nothing better tells.
    others = [text if re.fullmatch(r"(?i)v\d+", code) else code for code, text in zip(codes, texts, strict=True)]
    others = ["" if "QID" in id.upper() else name for id, name in zip(ids, others, strict=True)]

    def columns(pattern: str) -> list[int]:
        return sorted({at for row in (ids, others) for at in _columns([id.replace(" ", "") for id in row], pattern)})

    personal = columns(_QUALTRICS_PERSONAL)
    if is_legacy:
        personal = sorted(personal + columns("name|emailaddress"))
    status = columns(_QUALTRICS_STATUS)
    uses = _uses(columns("_recordid|responseid"), columns(_QUALTRICS_OTHER), status, personal)
    # Every question's ImportId has a QID in it. The other columns were set by the survey's flow.
    if questions := _columns(ids, ".*QID.*"):
        for at in set(range(len(ids))) - {*questions, *uses}:
            uses[at] = "background" if asks_background(texts[at]) else "ignore"

    body = cells.iloc[max(ids_at, has_texts) + 1 :]
    is_trial = body[status].map(re.compile(_QUALTRICS_TRIAL).fullmatch).notna().any(axis="columns")
    kept = pd.concat([cells.head(1), body[~is_trial]])
    kept.iloc[0] = _qualtrics_titles(codes, texts)
    notes = left_out("previews, tests or spam", body.index[is_trial])
    zone = re.search(r"timeZone\W+([\w/+-]+)", " ".join(rows[ids_at]))
    return Sheet(kept, "Qualtrics", ROWS, uses, notes, personal, codes, time_zone=zone[1] if zone else "")


def _qualtrics_titles(codes: list[str], texts: list[str]) -> list[str]:
    """Where questions have one text, as when the phrase was a picture, the code has to name the item."""
    # Line breaks stay, since they set a phrase off from the question around it.
    texts = ["\n".join(map(plain, text.splitlines())).strip().removesuffix(" - Selected Choice") for text in texts]
    times = Counter(texts)
    # One question twice among several is a repeat.
    most = 2 if sum("?" in text for text in times) > 3 else 1
    nameless = {text for text in times if not text or times[text] > (most if "?" in text else max(len(texts) / 2, 1))}
    return [code if text in nameless else text for code, text in zip(codes, texts, strict=True)]


def limesurvey(cells: pd.DataFrame) -> Sheet | None:
    """Its id, date submitted, last page, start language and seed, then the questions and any timings."""
    titles = cells.iloc[0].tolist()
    translated, signature = _limesurveys_columns(cells), _columns(titles[:6], _LIMESURVEY_SIGNATURE)
    if not translated + signature:
        return None
    timings = range(min(_columns(titles, r"interviewtime(\..*)?|total time"), default=len(titles)), len(titles))
    personal = _columns(titles, _LIMESURVEY_PERSONAL)
    rater = translated or _columns(titles, r"id(\..*)?|response id")
    uses = _uses(rater, translated, signature, _columns(titles, _LIMESURVEY_OTHER), personal, timings)
    seeds = _columns(titles, r"seed(\..*)?") + [at for at in translated[4:5] if str(cells.iat[1, at]).isdigit()]
    return Sheet(cells, "LimeSurvey", ROWS, uses, personal=personal, seed=next(iter(seeds), None))


def _limesurveys_columns(cells: pd.DataFrame) -> list[int]:
    """In any language they are known by their order and their cells."""
    if cells.shape[1] < 5 or len(cells) < 2 or not str(cells.iat[1, 0])[:1].isdigit():
        return []
    start = Profile(cells.iloc[1:, :9])
    is_language = start.matching(r"(?i)^[a-z]{2,3}(?:-[a-z]+)*$") > 0.5
    is_submitted = start.dated[1] or not start.count[1] or start.highest[4] > _LEAST_SEED
    if not (start.numeric[0] and is_submitted and start.numeric[2] and is_language[3]):
        return []
    return [at for at in range(len(start.count)) if at < 4 or start.dated[at] or start.highest[at] > _LEAST_SEED]


def microsoft_forms(cells: pd.DataFrame) -> Sheet | None:
    """A number, the times of start and completion, an e-mail address and a name, headed in the account's language."""
    titles = cells.iloc[0].tolist()
    if len(titles) < 4 or len(cells) < 2 or titles[0].lower() != "id":
        return None
    start = Profile(cells.iloc[1:, :6])
    if not start.dated[1:3].all():
        return None
    has_person = re.search(r"(?i)^anon|@|mail", f"{cells.iat[1, 3]!s} {titles[3]}")
    later = range(3, len(start.count))
    personal = [at for at in later[:2] if has_person and not start.numeric[at]]
    # The time of the last change follows, and is mostly empty.
    changed = [at for at in later if start.dated[at] or not start.count[at]]
    uses = _uses([0], [1, 2], personal, changed, _columns(titles, _MICROSOFT_QUIZ))
    # A grid's question is left out, and a row that recurs in a second grid gets a number: `thick beard2`.
    in_grids: dict[str, str] = {}
    for title in (known := set(titles)):
        if (again := re.fullmatch(r"(.* .*\S)(?<!\d) ?(\d)", title)) and again[1] in known:
            in_grids |= {again[1]: f"Grid 1 [{again[1]}]", title: f"Grid {again[2]} [{again[1]}]"}
    cells.iloc[0] = [in_grids.get(title, title) for title in titles]
    return Sheet(cells, "Microsoft Forms", ROWS, uses, personal=personal, codes=titles)


def google_forms(cells: pd.DataFrame) -> Sheet | None:
    """The time of each response, headed in the account's language, then a column per question or row of a grid."""
    titles, times = cells.iloc[0].tolist(), cells[0].iloc[1:200]
    if times.empty or re.match(DATE, titles[0]) or times.str.match(rf"(?:{DATE}).*\d[:.]\d\d").mean() < 0.8:
        return None
    # A log of trials can start with the time too, but its headings are names and no questions. Scripts without
    # capitals may do without spaces.
    questions = [title for title in titles[1:] if re.search(r"[ \[]", title) or title.lower() == title.upper()]
    if 2 * len(questions) < len(titles) - 1 or "item" in map(hint, titles):
        return None
    # A quiz has scores such as "3.00 / 5" and "-- / 0", and each question's "[Score]" is followed by "[Feedback]".
    scores = _columns(cells.iloc[1].tolist(), r"(--|[\d.,]+) / \d+")
    feedback = [at + 1 for at in scores if titles[at].endswith("]") and at + 1 < len(titles)]
    return Sheet(cells, "Google Forms", ROWS, _uses([], [0], scores, feedback))
