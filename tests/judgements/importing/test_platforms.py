"""Each platform's export, in its real layout, with made-up answers."""

import io
import json
import zipfile

import pytest

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.importing.ratings import read_ratings
from tests.judgements.examples import file

MEANS = {"deep sleep": 4.5, "tall rain": 1.5}


def means(read):
    return read.table.groupby("item")["rating"].mean().to_dict()


def qualtrics(questions, *rows):
    """`questions` maps an ImportId to its code and text."""
    own = {"startDate": ("StartDate", "Anfangsdatum"), "status": ("Status", "Antworttyp")}
    columns = own | {"_recordId": ("ResponseId", "Antwort-ID")} | questions
    headings = [",".join(texts) for texts in zip(*columns.values(), strict=True)]
    ids = ",".join(f'"{{""ImportId"":""{id}""}}"' for id in columns)
    return [*headings, ids, *(f"2025-03-01 10:0{at}:00,IP Address,R_{at},{row}" for at, row in enumerate(rows))]


def pcibex(*lines):
    own = ["Results reception time", "MD5 hash of participant's IP address", "Controller name", "Order number of item"]
    names = [*own, "Label", "PennElementType", "PennElementName", "Parameter", "Value", "Comments"]
    comments = [f"# {at}. {name}." for at, name in enumerate(names, 1)]
    return ["#", "# Results on Friday, 1 May", "# Columns below this comment are as follows:", *comments, *lines]


def pcibex_run(time, first, second):
    start = f"{time},abc,PennController"
    return pcibex(
        f"{start},1,about,Scale,schooling,Choice,<p>Higher</p>,NULL",
        *("# 10. item.", "# 11. sentence.", "# 12. Comments."),
        f"{start},2,practice,Scale,judge,Choice,3,1,hot tea%2C please,NULL",
        f"{start},3,target,PennController,3,_Trial_,Start,1,deep sleep,NULL",
        f"{start},3,target,Scale,judge,Choice,{first},1,deep sleep,NULL",
        f"{start},4,target,Scale,judge,Choice,{second},1,<b>tall</b> rain,NULL",
    )


def ibex_run(time, first, second):
    own = ["Time results were received", "MD5 hash of participant's IP address", "Controller name", "Item number"]
    lines = ["# The lines below this comment are in groups of 2."]
    for number, names in enumerate([["Sentence (or sentence MD5)"], ["Question (NULL if none)", "Answer"]], 1):
        lines += [f"# Line {number}:", *(f"#     Col. {at}: {name}." for at, name in enumerate(own + names, 1))]
    for item, (phrase, answer) in enumerate(zip(MEANS, (first, second), strict=True)):
        lines += [f"{time},abc,AcceptabilityJudgment,{item},{rest}" for rest in (phrase, f"NULL,{answer}")]
    return lines


EXPORTS = {
    "Qualtrics, consent and embedded data": qualtrics(
        {"QID1": ("Q1", "Do you agree?"), "QID2": ("Q2", "deep sleep"), "QID3": ("Q3", "2. tall rain")}
        | {"list": ("list", "list number"), "QID4_FIRST_CLICK": ("Q4_First Click", "Timing - First Click")},
        *("1,5,1,2,3", "1,4,2,1,4"),
    ),
    "Qualtrics, a loop": qualtrics(
        {f"{at}_QID1": (f"{at}_Q1", f"{phrase} - How usual is [Field-1]?") for at, phrase in enumerate(MEANS, 1)},
        *("5,1", "4,2"),
    ),
    "Qualtrics, markup in a loop and a consent": qualtrics(
        {"QID1": ("Q1", "I have read this and agree to take part.")}
        | {
            "1_QID2": ("1_Q_do", "<b>deep</b> sleep - Rate [Field-1]"),
            "2_QID2": ("2_Q_do", "tall rain - Rate [Field-1]"),
        },
        *("1,5,1", "1,4,2"),
    ),
    "Google Forms, bare phrases after the rater's details": [
        "Timestamp,Years of study,I agree to take part in this study.,deep sleep,tall rain,Soft noon?",
        *("2025/03/01 10:00:00,3,1,5,1,2", "2025/03/01 11:00:00,4,1,4,2,3"),
    ],
    "MTurk, an input that is called label": [
        "WorkerId,Input.text,Input.label,Answer.usual,Answer.remarks",
        *("A1,deep sleep,1,5,{}", "A1,tall rain,2,1,{}", "A2,deep sleep,1,4,{}", "A2,tall rain,2,2,too long"),
    ],
    "jsPsych, keys in version 6": [
        "trial_type,trial_index,workerId,stimulus,key_press",
        *(f"html-keyboard-response,{at % 2},,{[*MEANS][at % 2]},{ord(key)}.0" for at, key in enumerate("5142")),
    ],
    "Qualtrics, a list for each rater": qualtrics(
        {
            f"QID{at}_{row}": (f"Q{at}_{row}", f"List {at} - {phrase}")
            for at in (1, 2)
            for row, phrase in enumerate(MEANS)
        },
        *("5,1,,", ",,4,2"),
    ),
    "Google Forms, a quiz": [
        "Marca temporal,Puntuación total,deep sleep,deep sleep [Puntuación],deep sleep [Comentarios],tall rain",
        *("1/3/2025 10:00:00,0.00 / 0,5,-- / 0,,1", "1/3/2025 11:00:00,0.00 / 0,4,-- / 0,,2"),
    ],
    "Google Forms, the phrase inside a question": [
        "Horodateur,1. How old are you?,2. Does deep sleep sound right?,3. Does tall rain sound right?,Your English",
        *("01/03/2025 10:00:00,31,5,1,5", "01/03/2025 11:00:00,45,4,2,4"),
    ],
    "Google Forms, a second grid about the rater": [
        "Timestamp,Usual? [deep sleep],Usual? [tall rain],Which do you speak? [French],Which do you speak? [Welsh]",
        *("2025/03/01 10:00:00,5,1,2,1", "2025/03/01 11:00:00,4,2,5,3"),
    ],
    "Microsoft Forms, in German": [
        "Id,Startzeit,Fertigstellungszeit,E-Mail,Name,Zeitpunkt der letzten Änderung,deep sleep,tall rain",
        *(f"{at},1.3.25 10:00,1.3.25 10:05,anonymous,,,{row}" for at, row in [(1, "5,1"), (2, "4,2")]),
    ],
    "LimeSurvey, in Spanish with timings": [
        "ID de respuesta,Fecha de envío,Última página,Lenguaje inicial,Semilla,deep sleep,tall rain,Tiempo total",
        *("7,2025-03-01 10:00:00,2,es,339942976,5,1,8.25", "9,,1,es,743934983,4,2,7.5"),
    ],
    "MTurk, two items in a task": [
        "HITId,WorkerId,AssignmentStatus,Input.p1,Input.p2,Answer.r1,Answer.r2,Answer.remarks",
        *(f"H,{row[:11]},deep sleep,tall rain,{row[12:]},{{}}" for row in ["A1,Approved,5,1", "A2,Approved,4,2"]),
        "H,A3,Rejected,deep sleep,tall rain,1,5,{}",
    ],
    "MTurk, radio buttons": [
        "WorkerId,Input.id,Input.text," + ",".join(f"Answer.usual.{point}" for point in range(1, 6)),
        *(
            f"{worker},{len(phrase)},{phrase}," + ",".join(str(point == answer).lower() for point in range(1, 6))
            for worker, answers in [("A1", (5, 1)), ("A2", (4, 2))]
            for phrase, answer in zip(MEANS, answers, strict=True)
        ),
    ],
    "PCIbex, two people at one address": pcibex_run(1700000000, 5, 1) + pcibex_run(1700000900, 4, 2),
    "PCIbex, Ibex's own controller": ibex_run(1700000000, 5, 1) + ibex_run(1700000900, 4, 2),
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return File("export.zip", data.getvalue())


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_is_recognised_and_read_zipped_or_not(name):
    plain = file(*EXPORTS[name])
    for source in (plain, zipped({"export.csv": plain.data, "__MACOSX/._export.csv": "x"})):
        read = read_ratings(source)
        assert (means(read), read.table["rater"].nunique()) == (MEANS, 2)
        assert name.split(",")[0].replace("MTurk", "Mechanical Turk") in read.notes[0].text


def test_rejected_assignments_are_counted():
    notes = read_ratings(file(*EXPORTS["MTurk, two items in a task"])).notes
    assert "Left out 1 as rejected assignments: line 4." in map(str, notes)


def test_a_zip_of_several_tables_is_refused():
    with pytest.raises(InputError, match="is a zip of 2 files"):
        read_ratings(zipped({"a.csv": "rater,item,rating", "b.csv": "rater,item,rating"}))


def jspsych_run(first, second):
    screen = {"trial_type": "html-button-response", "rt": 900}
    trials = [
        screen | {"stimulus": "<p>Welcome. " + "Please read this with care. " * 5, "response": 0},
        {"trial_type": "survey-text", "response": {"age": "31"}},
        {"trial_type": "html-keyboard-response", "stimulus": "+", "response": None},
        screen | {"stimulus": "<p>deep sleep</p>", "response": first},
        screen | {"stimulus": "<p>tall rain</p>", "response": second},
    ]
    return json.dumps([trial | {"trial_index": at} for at, trial in enumerate(trials)])


def test_jspsych_with_a_file_for_each_participant():
    read = read_ratings(zipped({"a.json": jspsych_run(4, 0), "b.json": jspsych_run(3, 1)}))
    assert (means(read), read.scale, read.table["rater"].nunique()) == (
        {"deep sleep": 3.5, "tall rain": 0.5},
        (0, 4),
        2,
    )


def test_jspsych_positions_are_never_taken_for_one_to_five():
    with pytest.raises(InputError, match="counts answers from 0") as error:
        read_ratings(File("a.json", jspsych_run(5, 1).encode()))
    assert error.value.setting == "scale"


def test_a_page_of_named_jspsych_questions_has_an_item_for_each():
    rows = [f'survey-likert,0,{who},"{{""deep sleep"":{a},""tall rain"":{b}}}"' for who, a, b in ["a60", "b51"]]
    read = read_ratings(file("trial_type,trial_index,subject,responses", *rows))
    assert (means(read), read.scale) == ({"deep sleep": 5.5, "tall rain": 0.5}, (0, 6))


TWO_QUESTIONS = {
    "Google Forms": (
        "usual",
        [
            "Timestamp,Usual? [deep sleep],Usual? [tall rain],Liked? [deep sleep],Liked? [tall rain]",
            *("2025/03/01 10:00:00,5,1,2,2", "2025/03/01 11:00:00,4,2,3,3"),
        ],
    ),
    "LimeSurvey, one grid in words": (
        "usual",
        [
            "id,lastpage,Usual? [deep sleep],Usual? [tall rain],Met? [old friend],Met? [new boss],Met? [no one]",
            *("1,2,5,1,Yes,No,No", "2,2,4,2,No,Yes,No"),
        ],
    ),
    "Microsoft Forms": (
        "Grid 1",
        [
            "ID,Start time,Completion time,Email,Name,deep sleep,tall rain,deep sleep2,tall rain2",
            *(f"{at},3/1/25 10:00,3/1/25 10:05,anonymous,,{row}" for at, row in [(1, "5,1,2,2"), (2, "4,2,3,3")]),
        ],
    ),
    "jsPsych": (
        "Q0",
        [
            "trial_type,trial_index,subject,phrase,response",
            *(
                f'survey-likert,{at},{who},{phrase},"{{""Q0"":{answers[at]},""Q1"":3}}"'
                for who, answers in [("a", (5, 1)), ("b", (4, 2))]
                for at, phrase in enumerate(MEANS)
            ),
        ],
    ),
}


@pytest.mark.parametrize(("question", "lines"), TWO_QUESTIONS.values(), ids=TWO_QUESTIONS)
def test_of_two_questions_about_each_phrase_one_must_be_chosen(question, lines):
    for unclear in ([], ["no such question"]):
        with pytest.raises(InputError, match="several questions") as error:
            read_ratings(file(*lines), (0, 6), question=unclear)
        assert error.value.setting == "question"
    assert means(read_ratings(file(*lines), (0, 6), question=[question])) == MEANS
