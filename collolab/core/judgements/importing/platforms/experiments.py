"""Platforms for experiments, whose logs are put into a row for each trial."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError, Note
from collolab.core.base.files import File
from collolab.core.base.tables import encoding_note, find_header, open_table, with_header
from collolab.core.judgements.importing.answers import Answers
from collolab.core.judgements.importing.headings import hint
from collolab.core.judgements.importing.layout import LONG, ROWS, Sheet, left_out, plain

_PRACTICE = r"(?i)(?:practi[cs]e|prac|train(?:ing)?|warm.?up|example)(?:[\W_\d].*|trials?)?"


def _sheet(platform: str, trials: pd.DataFrame, uses: Mapping[str, str], notes: list[Note], **facts: Any) -> Sheet:
    """The table's column names become its first row. `uses` are by name."""
    by_place = {at: uses[name] for at, name in enumerate(trials.columns) if name in uses}
    cells = pd.DataFrame(np.vstack([trials.columns, trials]), pd.Index([0, *trials.index], name="line"), dtype="str")
    return Sheet(cells.fillna(""), platform, LONG, by_place, notes, is_log=True, **facts)


def _without(trials: pd.DataFrame, chosen: pd.Series, kind: str, notes: list[Note]) -> pd.DataFrame:
    """Leave the chosen rows out, and note that, unless they are all there is."""
    if chosen.all():
        return trials
    notes += left_out(kind, trials.index[chosen])
    return trials[~chosen]


def _without_practice(trials: pd.DataFrame, labels: str, notes: list[Note]) -> pd.DataFrame:
    is_practice = trials.filter(regex=f"^({labels})$").map(re.compile(_PRACTICE).fullmatch).notna()
    return _without(trials, is_practice.any(axis=1), "practice trials", notes)


def _is_number(answers: pd.Series) -> pd.Series:
    return answers.isin(Answers(answers).numbers.index)


# A field's last number, or else its first, as in `Input.field_2_1`.
_NUMBERED_FIELDS = [r"(\w+\..*?)[_.-]?(\d+)(\D*)", r"(\w+\.\D*?)[_.-]?(\d+)(.*)"]
Fields = dict[str, pd.Series]


def mechanical_turk(cells: pd.DataFrame) -> Sheet | None:
    """A row per assignment, with columns `Input.NAME` and `Answer.NAME`."""
    titles, body = cells.iloc[0].tolist(), cells.iloc[1:]
    places = {re.sub("[ _]", "", title.lower()): at for at, title in enumerate(titles)}
    if "workerid" not in places:
        return None
    notes = []
    if "assignmentstatus" in places:
        is_rejected = body[places["assignmentstatus"]].str.lower() == "rejected"
        body, notes = body[~is_rejected], left_out("rejected assignments", body.index[is_rejected])

    def fields(side: str) -> Fields:
        names = (re.fullmatch(f"(?i){side}[. _](.+)", title) for title in titles)
        return {f"{side}.{name[1]}": body[at] for at, name in enumerate(names) if name}

    workers, inputs, answers = body[places["workerid"]], fields("Input"), _crowd_answers(fields("Answer"))
    # A tidy table may have kept some of the platform's names, and has many rows for a worker.
    if not answers or (not inputs and workers.duplicated().mean() >= 0.5):
        return None
    table = pd.concat(pd.DataFrame({"WorkerId": workers} | task) for task in _tasks(inputs, answers))
    codes = [name.partition(".")[2] or name for name in table.columns]
    if not inputs:
        sheet = _sheet("Mechanical Turk", table.set_axis(codes, axis=1), {"WorkerId": "rater"}, notes)
        sheet.shape, sheet.is_log = ROWS, False
        return sheet
    uses = {"WorkerId": "rater"}
    for side, use in [("Input", "item"), ("Answer", "rating")]:
        if len(names := table.filter(regex=f"^{side}").columns) == 1:
            uses[names[0]] = use
    answered = [at for at, name in enumerate(table.columns) if name.startswith("Answer")]
    return _sheet("Mechanical Turk", table.sort_index(kind="stable"), uses, notes, codes=codes, answered=answered)


def _crowd_answers(answers: Fields) -> Fields:
    """Crowd Elements can give all answers as JSON, and give each radio button a column such as `Answer.rating.4`."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        packed = answers["Answer.taskAnswers"]
        table = pd.json_normalize([{"Answer": json.loads(cell)[0]} for cell in packed])
        answers = dict(table.set_axis(packed.index).astype("str").fillna(""))
    merged: Fields = {}
    for name, cells in answers.items():
        question, _, choice = name.removesuffix(".on").rpartition(".")
        ticks = cells.str.lower()
        if "." in question and set(ticks) <= {"true", "false", ""}:
            merged[question] = merged.get(question, cells.str[:0]).mask(ticks == "true", choice)
        else:
            merged[name] = cells.replace("{}", "")  # an empty text box
    return merged


def _tasks(inputs: Fields, answers: Fields) -> list[Fields]:
    """An assignment may show several items: `Input.phrase2` then goes with `Answer.rating2`."""

    def by_number(fields: Fields, pattern: str) -> dict[int, dict[str, str]]:
        found: dict[int, dict[str, str]] = defaultdict(dict)
        for name in filter(None, map(re.compile(pattern).fullmatch, fields)):
            found[int(name[2])][name[0]] = name[1] + name[3]
        return found

    def paired(patterns: tuple[str, ...]) -> list[dict[str, str]]:
        """For each number that both sides have, its fields' names with and without it."""
        shown, answered = map(by_number, (inputs, answers), patterns)
        return [shown[number] | answered[number] for number in sorted(shown.keys() & answered)]

    fields, tasks = inputs | answers, max(map(paired, product(_NUMBERED_FIELDS, repeat=2)), key=len)
    if len(tasks) < 2:
        return [fields]
    numbered = [{short: fields.pop(name) for name, short in task.items()} for task in tasks]
    return [task | fields for task in numbered]


_IBEX_SIGNATURE = rb"(?i)# (Columns below this comment|The lines below this comment are in groups)"
# The events that are answers, from the likeliest to be a rating: a scale, a menu, a selector, a key, a text box.
_IBEX_ANSWERS = ["Choice", "Selected", "Selection", "PressedKey", "Final"]
_SENTENCE, _NUMBER, _ELEMENT = "Sentence (or sentence MD5)", "Item number", "PennElementName"
_IBEX_NAMES = {"Order number of item": _NUMBER, "Type": "Label", "Answer": "Value", "Question (NULL if none)": _ELEMENT}
_IBEX_COLUMNS = (
    r"Controller name|(Inner e|E)lement number|(Latin Square )?Group|PennElementType|Parameter|EventTime|Comments"
    r"|Whether or not answer.*|Time taken to answer"
)


def pcibex(file: File) -> Sheet | None:
    """PCIbex and Ibex have a row per event, under comments that name the columns anew whenever they change."""
    if not re.search(_IBEX_SIGNATURE, file.data[:5000].replace(b"\0", b"")):
        return None
    events = _ibex_events(file.text())
    table = pd.DataFrame(events.values(), list(events), dtype="str")
    if _SENTENCE in table and _NUMBER in table:  # Ibex logs the sentence, and the judgement on the next line
        table[_SENTENCE] = table.groupby(["Participant", _NUMBER])[_SENTENCE].ffill()
    described = table.reindex(columns=["Value", "Parameter"])
    kinds = described["Parameter"].astype("str").fillna("Choice")  # Ibex's own controllers have no parameter
    logged = [table[kinds.eq(kind) & described["Value"].notna()] for kind in _IBEX_ANSWERS]
    # A rating is asked for again and again, and a question about the rater once.
    answers = max(logged, key=lambda rows: (rows.filter(["Participant", _ELEMENT]).duplicated().any(), len(rows) > 0))
    if answers.empty:
        raise InputError("is a PCIbex results file with no answers in it. A scale is saved only if it has .log().")
    notes = [encoding_note(file.encoding)]
    answers = _without_practice(answers.dropna(axis=1, how="all").fillna("").map(plain), "Label", notes)
    # A questionnaire about the rater uses the same scales, with words for answers.
    if _ELEMENT in answers and (numeric := _is_number(answers["Value"])).mean() > 0.5:
        is_other = numeric.groupby(answers[_ELEMENT]).transform("mean") <= 0.5
        answers = _without(answers, is_other, "answers to other questions", notes)
    answers = answers.loc[:, ~answers.columns.str.fullmatch(_IBEX_COLUMNS)]
    uses = {"Participant": "rater", "Value": "rating", _ELEMENT: "question", "Label": "ignore"}
    return _sheet("PCIbex", answers, uses, notes, personal=[0])


def _ibex_events(text: str) -> dict[int, dict[str, str]]:
    """Each row by its line. Rows can come in groups, in which each place has columns of its own."""
    events = {}
    group: deque[list[str]] = deque([[]])
    for number, line in enumerate(text.splitlines(), 1):
        line = line.replace('"', "") if line.startswith('"') else line
        if re.match("# (The lines|Columns) below this comment", line):
            group.clear()
        if re.match(r"# (Columns below this comment|Line \d+:)", line):
            group.append([])
        elif group and (column := re.fullmatch(r"#\s+(?:Col\. )?(\d{1,3})[.:] (.+?)[.,;\t]*", line)):
            group[-1][int(column[1]) - 1 :] = [_IBEX_NAMES.get(column[2], column[2])]
        elif group and (start := re.match(r"\d[\d.eE+]*([,;\t|])", line)):
            # Commas inside values are written as %2C.
            time, address, *values = [unquote(value).strip() for value in line.split(start[1])]
            # People on one network share an address, so the time of submission tells them apart.
            events[number] = {"Participant": f"{address} {time}"} | dict(zip(group[0][2:], values, strict=False))
            group.rotate(-1)
    return events


_JSPSYCH_SIGNATURE = ["trial_type", "trial_index"]
# Version 7 has the first. Version 6 has the others.
_JSPSYCH_RESPONSES = ["response", "responses", "button_pressed", "key_press"]
_JSPSYCH_COLUMNS = (
    "trial_(type|index)|responses?|button_pressed|key_press|rt|time_elapsed|internal_node_id|question_order"
    "|plugin_version|slider_start|success|timeout|view_history|choices"
)


def jspsych(cells: pd.DataFrame) -> Sheet | None:
    """A row per trial."""
    if find_header(cells.head(1), _JSPSYCH_SIGNATURE) is None:
        return None
    return _jspsych_sheet(with_header(cells, _JSPSYCH_SIGNATURE), [])


def jspsych_files(files: list[File]) -> Sheet | None:
    """For what is no single table: JSON, or a file per participant."""
    are_json = [re.match(rb"(\xef\xbb\xbf)?\s*\[\s*\{", file.data[:1000]) for file in files]
    is_one_table = len(files) == 1 and not are_json[0]
    if is_one_table or not all(b"trial_index" in file.data[:100_000] for file in files):
        return None
    tables, notes = zip(*map(_jspsych_trials, files, are_json), strict=True)
    return _jspsych_sheet(pd.concat(tables).fillna(""), list(dict.fromkeys(notes)))


def _jspsych_trials(file: File, is_json: object) -> tuple[pd.DataFrame, Note]:
    if not is_json:
        with open_table(file) as table:
            return with_header(table.cells, _JSPSYCH_SIGNATURE), table.note
    try:
        trials = [{name: _as_cell(value) for name, value in trial.items()} for trial in json.loads(file.text())]
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError("is not a list of jsPsych trials that can be read.", file.name) from error
    return pd.DataFrame(trials, range(1, len(trials) + 1), dtype="str"), encoding_note(file.encoding)


def _as_cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _jspsych_sheet(trials: pd.DataFrame, notes: list[Note]) -> Sheet:
    answers = [
        (row, name, _as_cell(value))
        for row, trial in enumerate(trials.reindex(columns=_JSPSYCH_RESPONSES, fill_value="").to_numpy())
        for name, value in _by_question(*trial).items()
        if value not in ("", "null", None)
    ]
    if not answers or not set(_JSPSYCH_SIGNATURE) <= set(trials):
        raise InputError("is a jsPsych file with no responses.")
    logged = trials.loc[:, ~trials.columns.str.fullmatch(_JSPSYCH_COLUMNS) & trials.ne("").any()]
    rater = next((name for name in logged if hint(name) == "rater"), "participant")
    if rater not in logged:  # each participant's trials are numbered afresh
        starts = pd.to_numeric(trials["trial_index"], errors="coerce").diff().le(0)
        logged[rater] = "participant " + (starts.cumsum() + 1).astype("str")
    rows, names, responses = map(list, zip(*answers, strict=True))
    table = logged.iloc[rows].assign(question_name=names, response=responses).map(plain)

    # The ratings come from the plugin that gave the most numbers, or else the most answers.
    plugins = trials["trial_type"].iloc[rows]
    plugin = str((_is_number(table["response"]) + 0.001).groupby(plugins.array).sum().idxmax())
    table = _without(table, plugins.ne(plugin), f"answers to trials other than {plugin}", notes)
    table = _without_practice(table, "task|phase|block|trial_part|test_part|type|condition", notes)
    if plugin.endswith("button-response") and "stimulus" in table:
        table = _without(table, _is_instruction(table), "screens of instructions", notes)
    # A question's name is its item if nothing else changes from one trial to the next.
    varies = len(table.iloc[:, :-2].drop_duplicates()) > table[rater].nunique()
    uses = {"response": "rating", "question_name": "question" if varies else "item"}
    # These plugins record the position of the chosen answer, and `survey` does in some of its questions.
    from_zero = plugin.endswith(("survey-likert", "button-response")) or (plugin == "survey" and "0" in responses)
    return _sheet("jsPsych", table.loc[:, table.ne("").any()], uses, notes, from_zero=from_zero)


def _by_question(response: str, responses: str, button: str, key: str) -> dict[str, object]:
    """A survey plugin gives a page's answers as one object, such as {"Q0": 4}, and a table's one level further in."""
    # Before version 6.3, a key is saved as its character's code: 53 is the key 5.
    if code := re.fullmatch(r"(3[2-9]|[4-9]\d)(\.0)?", key):
        key = chr(int(code[1])).strip().lower()
    cell = response or responses or button or key
    with suppress(ValueError, RecursionError):
        if cell.startswith("{"):
            answers = json.loads(cell)
            tables = [answers.pop(name) for name in list(answers) if isinstance(answers[name], dict)]
            return answers | {name: value for table in tables for name, value in table.items()}
    return {"": cell}


def _is_instruction(answers: pd.DataFrame) -> pd.Series:
    """A screen with one button: it is always answered 0, and is unlike the items in length, data or stops."""
    always_first = answers["response"].eq("0").groupby(answers["stimulus"].array).transform("all")
    length, logged = answers["stimulus"].str.len(), answers.ne("").sum(axis=1)
    is_prose = answers["stimulus"].str.contains(r"[.!](?: |$)")
    is_unlike = (length > 3 * length.median()) | (logged < logged.median()) | (is_prose & (is_prose.mean() < 0.3))
    return always_first & is_unlike
