"""A reading explains the whole table, or is proposed with the options that confirm it."""

import json
import shlex

import pytest

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.importing.ratings import read_ratings
from tests.judgements.examples import file
from tests.judgements.importing.layouts import by_rater, laid_out
from tests.judgements.importing.test_platforms import MEANS, means, pcibex, qualtrics

GIVEN = {"deep sleep": "545", "tall rain": "121", "deep rain": "443", "soft noon": "213", "pale noon": "132"}
ROWS = [(f"p{who}", phrase, answers[who]) for who in range(3) for phrase, answers in GIVEN.items()]
EXPECTED = {phrase: list(map(int, answers)) for phrase, answers in GIVEN.items()}


def by_item(read):
    return read.table.dropna(subset="rating").groupby("item")["rating"].agg(list).to_dict()


def question(source, **settings):
    with pytest.raises(InputError) as raised:
        read_ratings(source, **settings)
    return raised.value


def settings_of(proposal):
    """The options of a proposal, as arguments."""
    settings = {"columns": {}, "labels": {}, "controls": {}, "question": []}
    for option, value in zip(proposal[::2], proposal[1::2], strict=True):
        name, _, use = value.rpartition("=")
        if option == "--column":
            settings["columns"][name] = use
        elif option == "--label":
            settings["labels"][name] = None
        elif option == "--omit":
            settings["controls"][value] = "omit"
        elif option == "--question":
            settings["question"].append(value)
        else:
            settings[option.removeprefix("--")] = value
    return settings


def test_known_ratings_in_any_layout_are_found_again_or_asked_about():
    asked = 0
    for seed in range(60):
        text, ratings = laid_out(seed)
        source = File("r.csv", text.encode())
        try:
            read = read_ratings(source, (1, 5))
        except InputError as error:
            asked += 1
            read = read_ratings(source, (1, 5), **settings_of(error.proposal))
        assert by_rater(read.table) == ratings, seed
    assert asked < 10


def test_two_columns_of_words_name_the_item_of_a_long_table():
    lines = [f"{who},{phrase.replace(' ', ',')},{answer}" for who, phrase, answer in ROWS]
    assert by_item(read_ratings(file("subject,modifier,word,rating", *lines))) == EXPECTED


@pytest.mark.parametrize("heading", ["condition", "Fassung"])
@pytest.mark.parametrize("levels", ["12", "ab"])
def test_a_factor_that_varies_within_an_item_is_never_pooled(heading, levels):
    lines = [f"p{who},{at},{levels[(who + at) % 2]},{1 + (who + at) % 2 * 4}" for who in range(4) for at in range(6)]
    source = file(f"subject,item,{heading},rating", *lines)
    read = read_ratings(source, **settings_of(question(source).proposal))
    assert sorted(by_item(read).values()) == [[1, 1]] * 6 + [[5, 5]] * 6
    assert ("label_condition" in read.table) == (heading == "condition")


def test_columns_that_the_user_names_win():
    lines = [f"{who},{phrase},{answer},{'ab'[at % 2]}" for at, (who, phrase, answer) in enumerate(ROWS)]
    source = file("rater,phrase,rating,condition", *lines)
    assert question(source).setting == "columns"
    assert by_item(read_ratings(source, columns={"phrase": "item"})) == EXPECTED


def test_questions_about_the_rater_beside_a_grid_are_no_items_in_any_language():
    about = {"QID1": ("Q1", "¿Cuál es tu género?"), "QID2": ("Q2", "¿Cuál es tu último curso?")}
    grid = {f"QID3_{at}": (f"Q3_{at}", f"¿Suena bien? - {phrase}") for at, phrase in enumerate(GIVEN)}
    rows = [",".join(["12"[who % 2], "345"[who], *(own[who] for own in GIVEN.values())]) for who in range(3)]
    source = file(*qualtrics(about | grid, *rows))
    assert by_item(read_ratings(source, **settings_of(question(source).proposal))) == EXPECTED


def in_qualtrics(texts):
    questions = {f"QID{at}": (f"Q{at}", '"{}"'.format(text.replace('"', '""'))) for at, text in enumerate(texts)}
    answers = [*GIVEN.values(), "555"][: len(texts)]
    return file(*qualtrics(questions, *(",".join(own[who] for own in answers) for who in range(3))))


@pytest.mark.parametrize("frame", ["Rate it.\n\nPhrase: {}\n\nIs it usual?", "Rate it. Phrase: {} Is it usual?"])
def test_text_on_both_sides_of_the_phrase_is_the_question(frame):
    assert by_item(read_ratings(in_qualtrics([frame.format(phrase) for phrase in GIVEN]))) == EXPECTED


def test_one_question_twice_is_a_repeat():
    source = in_qualtrics([f'How usual is "{phrase}"?' for phrase in [*GIVEN, "deep sleep"]])
    assert by_item(read_ratings(source, **settings_of(question(source).proposal))) == EXPECTED


def test_a_question_that_is_worded_a_little_otherwise_is_not_dropped():
    texts = [f'How usual do you find "{phrase}"?' for phrase in GIVEN]
    assert "pale noon" in question(in_qualtrics([*texts[:-1], texts[-1].replace("do you", "you")])).cause


def test_numbered_raters_may_give_fractions():
    lines = ["Word 1,Word 2,Human (mean),1,2,3", "deep,sleep,4.58,5,4.75,4", "tall,rain,1.42,1,1.25,2"]
    assert by_item(read_ratings(file(*lines))) == {"deep sleep": [5, 4.75, 4], "tall rain": [1, 1.25, 2]}


@pytest.mark.parametrize("answers", [["4.5", "1", "5", "2.5"], ["87.3", "0", "100", "12.9"]])
def test_half_points_and_sliders_are_read(answers):
    lines = [f"p{at // 2},{[*MEANS][at % 2]},{answer}" for at, answer in enumerate(answers)]
    scale = (0, 100) if "100" in answers else None
    read = read_ratings(file("rater,item,rating", *lines), scale)
    assert read.table["rating"].tolist() == list(map(float, answers))


@pytest.mark.parametrize("code", ["99", "9", "999"])
def test_a_stray_number_is_a_code_for_no_answer_and_no_longer_scale(code):
    source = file("rater,item,rating", *map(",".join, ROWS), f"p9,deep sleep,{code}")
    asked = question(source)
    assert (asked.setting, asked.proposal) == ("labels", ["--label", f"{code}="])
    read = read_ratings(source, **settings_of(asked.proposal))
    assert (by_item(read), read.scale) == (EXPECTED, (1, 5))


@pytest.mark.parametrize("kind", [True, False])
def test_rows_of_other_questions_can_be_left_out(kind):
    about = [(f"p{who}", *pair) for who in range(3) for pair in [("age", f"3{who}"), ("sex", "f")]]
    lines = [",".join(row) + f",{name}" * kind for name, rows in [("test", ROWS), ("meta", about)] for row in rows]
    source = file("participant,item,response" + ",part" * kind, *lines)
    assert by_item(read_ratings(source, **settings_of(question(source).proposal))) == EXPECTED


def test_lists_of_ratings_in_cells_are_named_and_no_other_column_stands_in():
    lines = ["sentence,translated,all", 'deep sleep,1,"5,4,5"', 'tall rain,0,"1,2,1"']
    assert "lists of ratings in its cells" in question(file(*lines)).cause


MTURK = {
    "a header that is wider than the rows": [
        '"WorkerId","Title","Input.p1","Input.p2","Answer.r1","Answer.r2","Approve","Reject"',
        *(f'"A{n}","Read; rate","deep sleep","tall rain",{row}' for n, row in enumerate(['"5","1"', '"4","2"'])),
    ],
    "two numbers in a name": [
        "WorkerId,Input.field_1_1,Input.field_2_1,Answer.Choice1,Answer.Choice2",
        *("A1,deep sleep,tall rain,5,1", "A2,deep sleep,tall rain,4,2"),
    ],
    "a tidy table with some of its names": [
        "workerid,phrase,response,Answer.minutes",
        *("1,deep sleep,5,7.5", "1,tall rain,1,7.5", "2,deep sleep,4,6.2", "2,tall rain,2,6.2"),
    ],
}


@pytest.mark.parametrize("lines", MTURK.values(), ids=MTURK)
def test_a_signature_adds_only_what_its_platform_documents(lines):
    assert means(read_ratings(file(*lines))) == MEANS


def test_a_menu_about_the_rater_does_not_hide_a_selectors_ratings():
    lines = []
    for time, answers in [(1, "51"), (2, "42")]:
        lines += pcibex(f"{time},abc,PennController,1,about,DropDown,sex,Selected,woman,NULL", "# 10. phrase.")
        for phrase, answer in zip(MEANS, answers, strict=True):
            lines.append(f"{time},abc,PennController,2,trial,Selector,pick,Selection,{answer},{phrase}")
    assert means(read_ratings(file(*lines))) == MEANS


def test_a_jspsych_table_of_statements_has_an_item_for_each():
    trials = [
        {"trial_type": "survey", "trial_index": 0, "response": {"P0_Q0": dict(zip(MEANS, answers, strict=True))}}
        for answers in [(4, 0), (3, 1)]
    ]
    read = read_ratings(File("r.json", json.dumps(trials).encode()))
    assert (means(read), read.scale) == ({"deep sleep": 3.5, "tall rain": 0.5}, (0, 4))


def test_the_commands_proposal_can_be_pasted(command, tmp_path):
    rows = [",".join(["345"[who], *(own[who] for own in GIVEN.values())]) for who in range(3)]
    (tmp_path / "r.csv").write_text("\n".join([",".join(["Today's $mood", *GIVEN]), *rows]))
    asked = command("gold", "r.csv", status=2).stderr
    assert "The best reading has 3 raters and 5 items" in asked
    done = command("gold", "r.csv", "--json", *shlex.split(asked.partition("add: ")[2]))
    assert [item["item"] for item in json.loads(done.stdout)["items"]] == list(GIVEN)


@pytest.mark.parametrize("heading", ["condition", "gender"])
def test_a_factor_is_found_though_fillers_leave_it_blank_or_it_sounds_personal(heading):
    lines = [f"p{who},{at},{'mf'[(who + at) % 2] * (at < 4)},3" for who in range(4) for at in range(8)]
    source = file(f"subject,item,{heading},rating", *lines)
    assert len(by_item(read_ratings(source, (1, 5), **settings_of(question(source).proposal)))) == 12


def test_the_labels_in_a_table_of_counts_are_not_proposed_as_raters():
    lines = ["l1,l2,b.TP,b.fvg,f,f1,f2,N", "heavy,rain,1,1,9,50,60,900", "wet,rain,0,0,3,40,60,900"]
    assert "table of counts" in question(file(*lines)).cause


def test_a_raters_group_is_kept_as_a_background_answer():
    lines = [",".join([*row, "learner" if row[0] == "p0" else "native"]) for row in ROWS]
    assert set(read_ratings(file("rater,item,rating,group", *lines)).table["background_group"]) == {"learner", "native"}


def test_phrases_whose_vowels_are_marks_are_not_taken_for_raters():
    given = {"भारी बारिश": "545", "काली चाय": "454", "गीली बोली": "121", "नीला विचार": "212"}
    raters = ["Ann", "Bob", "Cid"]
    wide = [",".join(["वाक्यांश", *raters]), *(",".join([phrase, *row]) for phrase, row in given.items())]
    long = [f"{rater},{phrase},{row[at]}" for at, rater in enumerate(raters) for phrase, row in given.items()]
    for lines in wide, long:
        assert read_ratings(file(*lines)).table["item"].unique().tolist() == list(given)
