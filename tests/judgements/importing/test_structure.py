"""Tables that no list of headings would read, and tables that must be asked about."""

import numpy as np
import pandas as pd
import pytest

from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.judgements.importing.headings import split_questions
from collolab.core.judgements.importing.ratings import read_ratings
from tests.judgements.examples import file

GIVEN = {"deep sleep": (5, 4, 5), "tall rain": (1, 2, 1), "hard work": (4, 4, 3), "soft noon": (2, 1, 3)}
GIVEN |= {"old age": (5, 5, 4), "pale fee": (1, 3, 2)}
ITEMS = [(at, phrase, answers) for at, (phrase, answers) in enumerate(GIVEN.items(), 1)]
ANSWERS = [(at, phrase, who, answers[who]) for who in range(3) for at, phrase, answers in ITEMS]


def wide(heading, row):
    return [heading, *(row.format(at, phrase, ",".join(map(str, own)), at % 2 + 1) for at, phrase, own in ITEMS)]


def long(heading, row):
    return [heading, *(row.format(*answer, (answer[0] + 1) // 2, answer[2] % 2) for answer in ANSWERS)]


TABLES = {
    "numbered raters": wide("Verbindung,1,2,3", "{1},{2}"),
    "raters with any numbers": wide("Verbindung,3.0,7.0,12.0", "{1},{2}"),
    "a running number": wide("č.,spojenie,Ana,Ivo,Eva", "{0},{1},{2}"),
    "a list's number": wide("frase,lista,Ana,Ivo,Eva", "{1},{3},{2}"),
    "counts beside the raters": wide("frase,Ana,Ivo,Eva,veces,MI", "{1},{2},{0}00,{0}.5"),
    "an item's number beside its phrase": wide("item,phrase,Ana,Ivo,Eva", "{0},{1},{2}"),
    "long, in Spanish": long("juez,frase,nota", "{2},{1},{3}"),
    "long, with an order and a list": long("vp,liste,folge,urteil,satz", "v{2},{5},{0},{3},{1}"),
    "long, with full names": [
        "juge,locution,note",
        *(f"Ana {'BCD'[who]}oe,{phrase},{own}" for _, phrase, who, own in ANSWERS),
    ],
    "a class beside the phrase": wide("Typ,Ausdrücke,Ana,Ivo,Eva", "Klasse {3} der Liste,{1},{2}"),
    "a word beside its phrase": [
        "word,Kollokation,Ana,Ivo,Eva",
        *(f"{p.split()[1]},{p},{a},{b},{c}" for p, (a, b, c) in GIVEN.items()),
    ],
    "long, a word beside its phrase": [
        "rater,word,Kollokation,rating",
        *(f"{who},{p.split()[1]},{p},{own}" for _, p, who, own in ANSWERS),
    ],
    "a Latin square": long("subject,item,sentence,resp", "{2},{4},{1},{3}"),
    "numbered headings": [
        ",".join(f"{at}. {phrase}" for at, phrase, _ in ITEMS),
        *(",".join(str(own[who]) for own in GIVEN.values()) for who in range(3)),
    ],
    "names beside phrases": [
        "Quién," + ",".join(GIVEN),
        *(f"Name {'ABC'[who]}x," + ",".join(str(own[who]) for own in GIVEN.values()) for who in range(3)),
    ],
}


@pytest.mark.parametrize("lines", TABLES.values(), ids=TABLES)
def test_a_table_is_read_by_its_structure(lines):
    table = read_ratings(file(*lines)).table
    assert table.groupby("item")["rating"].agg(tuple).to_dict() == GIVEN
    assert table["rater"].nunique() == 3


@pytest.mark.parametrize(
    ("lines", "setting", "answer", "items"),
    [
        (["x,ana,ivo", "beard,5,4", "voice,1,2"], "shape", "raters-in-columns", 2),
        (["deep sleep,1,2,3,4", "tall rain,5,1,2,2"], "headings", False, 2),
        (long("rater,phrase,usual rating,liked rating", "{2},{1},{3},{4}"), "columns", {"usual rating": "rating"}, 6),
        (long("rater,item,cond,rating", "{2},{4},c{5}{0},{3}"), "columns", {"item": "item", "cond": "item"}, 12),
        (["rater,deep sleep,tall rain,humour", "a,5,1,3", "b,4,2,5"], "columns", {"humour": "ignore"}, 2),
    ],
)
def test_where_two_readings_are_plausible_the_setting_that_decides_is_named(lines, setting, answer, items):
    with pytest.raises(InputError) as error:
        read_ratings(file(*lines))
    assert error.value.setting == setting
    assert read_ratings(file(*lines), **{setting: answer}).table["item"].nunique() == items


def test_a_phrase_whose_labels_no_other_got_is_still_an_item():
    lines = ["rater,deep sleep,tall rain,hard work", "a,Good,Bad,Good", "b,Fine,Awful,Fine"]
    with pytest.raises(InputError, match="'Bad', 'Fine', 'Awful'"):
        read_ratings(file(*lines))


def test_a_short_table_saved_with_its_row_numbers():
    table = read_ratings(file(",frase,Ana,Ivo", "0,deep sleep,5,4", "1,tall rain,1,2")).table
    assert table["rater"].unique().tolist() == ["Ana", "Ivo"]


def test_two_columns_of_words_name_an_item_together():
    table = read_ratings(file("J1,J2,verbo,objeto", "1,1,dar,paso", "0,1,dar,mesa", "0,0,ver,mesa")).table
    assert table["item"].unique().tolist() == ["dar paso", "dar mesa", "ver mesa"]


def test_letter_case_tells_no_items_apart():
    table = read_ratings(file("J1,J2,verbo,objeto", "1,1,dar,paso", "0,1,Dar,mesa")).table
    assert table["item"].unique().tolist() == ["dar paso", "Dar mesa"]


def test_labels_and_unknown_words_are_kept():
    lines = ["rater,item,rating,position,condition,label_kind", "a,x y,5,1,free,big", "b,x y,,1,free,big"]
    table = read_ratings(file(*lines)).table
    assert table[["label_condition", "label_kind"]].to_numpy().tolist() == [["free", "big"]] * 2


@pytest.mark.parametrize(
    "headings",
    [
        ["thick beard", "long beard"],
        ["make a decision", "make a mistake"],
        ["The man has a thick beard.", "The man has a cold hand."],
    ],
)
def test_words_that_phrases_share_are_no_question(headings):
    assert [asked.phrase for asked in split_questions(tuple(headings))] == headings


def grid(question, answers):
    rows = np.resize(answers, (12, 3)).astype(str)
    return file(",".join(f'"{question} [{phrase}]"' for phrase in list(GIVEN)[:3]), *map(",".join, rows))


@pytest.mark.parametrize(
    ("question", "answers", "scale"),
    [
        ("Rate from 1 to 6", [2, 3, 4, 5], (1, 6)),
        ("Wie üblich? (0 = nie, 6 = immer)", [1, 3, 5], (0, 6)),
        ("Оцените от 1 до 4", [1, 2, 3, 4], (1, 4)),
        ("Rate (-3 to +3)", [-1, 2], (-3, 3)),
        ("Usual?", ["1 - never", 2, 3, "4 - always"], (1, 4)),
        ("Page 1 of 6", [1, 3, 5], (1, 5)),
        ("Usual?", [2, 3, 4, 5], (1, 5)),
        ("Usual?", [0, 1], (0, 1)),
    ],
)
def test_the_scale_is_taken_from_the_file(question, answers, scale):
    assert read_ratings(grid(question, answers)).scale == scale


@pytest.mark.parametrize("answers", [[1, 2, 3, 4], [1, 3, 6], [0, 3, 6], [1, 2]])
def test_a_scale_in_doubt_is_asked_for(answers):
    with pytest.raises(InputError) as error:
        read_ratings(grid("Usual?", answers))
    assert error.value.setting == "scale"
    assert read_ratings(grid("Usual?", answers), (0, 6)).scale == (0, 6)


def test_the_command_names_the_option_that_settles_a_question(command, tmp_path):
    (tmp_path / "r.csv").write_bytes("rater,Α; [κρύα χέρια],Β; [κρύα χέρια]\na,5,1\n".encode("cp1253"))
    assert "add: --question " in command("gold", "r.csv", "--encoding", "cp1253", status=2).stderr
    done = command("gold", "r.csv", "--lang", "el", "--question", "Α;")
    assert "κρύα χέρια,1,5" in done.stdout
    assert "Read as CP1253" in done.stderr


def test_thousands_of_columns_are_read():
    answers = np.random.default_rng(0).integers(1, 6, (5, 2000))
    panel = pd.DataFrame(answers, pd.Index(list("abcde"), name="rater"), [f"phrase no{at}" for at in range(2000)])
    assert read_ratings(File("r.csv", panel.to_csv().encode())).table["rating"].sum() == answers.sum()


def rated(lines):
    return read_ratings(File("r.csv", "\n".join(lines).encode())).table


@pytest.mark.parametrize(
    "heading",
    ["{0}.{1}", "({0}) {1}", "{0} - {1}", "Q{0} {1}", "Frase {0}: {1}", "Rate [{0}. {1}]", "{1} (1 = odd, 5 = usual)"],
)
def test_an_item_is_without_its_number_and_its_scale(heading):
    asked = split_questions(tuple(heading.format(at, phrase) for at, phrase, _ in ITEMS))
    assert [split.phrase for split in asked] == list(GIVEN)


def test_a_last_row_of_means_is_left_out_whatever_it_is_called():
    table = rated(["frase,Ana,Ivo", "deep sleep,5,4", "tall rain,1,2", "hard work,4,4", "Promedio,3.33,3.33"])
    assert table["item"].unique().tolist() == ["deep sleep", "tall rain", "hard work"]


def test_two_columns_of_words_name_the_item_though_no_word_recurs():
    table = rated(["verb,object,J1,J2", "break,news,5,4", "eat,rain,1,2", "pay,heed,4,4"])
    assert table["item"].unique().tolist() == ["break news", "eat rain", "pay heed"]


@pytest.mark.parametrize(
    ("lines", "column"),
    [
        (
            [
                "frase,Ana,Ivo,Eva,mediana",
                *(f"{p},{a},{b},{c},{sorted([a, b, c])[1]}" for p, (a, b, c) in GIVEN.items()),
            ],
            "mediana",
        ),
        (
            [
                "frase,grupo,Ana,Ivo,Eva",
                *(f"{p},{n},{a},{b},{c}" for n, (p, (a, b, c)) in zip("112333", GIVEN.items(), strict=True)),
            ],
            "grupo",
        ),
        (
            ["Richter,Wort,Note", *(f"{'ABC'[who]}da,{p.split()[1].title()},{own}" for _, p, who, own in ANSWERS)],
            "Richter",
        ),
    ],
)
def test_a_column_that_may_be_no_rater_is_asked_about(lines, column):
    with pytest.raises(InputError, match=f"'{column}'") as raised:
        rated(lines)
    assert raised.value.setting == "columns"


def test_a_table_of_means_is_not_taken_for_two_raters():
    with pytest.raises(InputError, match="may be means"):
        rated(["Compound,Modifier judgement,Head judgement", "deep sleep,4.25,3.1", "tall rain,1.43,2.7"])


def test_a_short_welcome_in_jspsych_is_no_item():
    screens = [("Welcome! Go on", (0, 0, 0)), *GIVEN.items()]
    trials = [
        f"html-button-response,{at},{text},{own[who] and own[who] - 1}"
        for who in range(3)
        for at, (text, own) in enumerate(screens)
    ]
    assert rated(["trial_type,trial_index,stimulus,response", *trials])["item"].unique().tolist() == list(GIVEN)


def test_pairs_beside_names_in_lower_case_are_asked_about():
    rows = ["break,news,5,4", "break,rain,1,2", "pay,news,1,1", "pay,heed,4,5", "break,heed,2,1"]
    with pytest.raises(InputError, match="'ana'") as raised:
        rated(["verbo,objeto,ana,ivo", *rows])
    assert raised.value.setting == "shape"


def under(headings):
    return file(",".join(headings), *(",".join(str(own[who]) for own in GIVEN.values()) for who in range(3)))


def test_a_range_that_may_count_a_grids_rows_is_asked_about():
    counted = under(f"Fragen 1-6 [{phrase}]" for phrase in GIVEN)
    with pytest.raises(InputError, match="1 to 6 above 6 items") as raised:
        read_ratings(counted)
    assert raised.value.setting == "scale"
    assert read_ratings(counted, (1, 5)).scale == (1, 5)
    assert read_ratings(under(f"Fragen 1-6 (1 = nie; 7 = oft) [{phrase}]" for phrase in GIVEN)).scale == (1, 7)


@pytest.mark.parametrize(
    ("question", "top"),
    [
        ("Fragen 1-8", 5),
        ("Part A: items 1 to 10", 5),
        ("For questions 1-10 use the scale 1-7", 7),
        ("Rate these items 1-7", 7),
    ],
)
def test_a_range_that_numbers_the_questions_is_no_scale(question, top):
    assert read_ratings(under(f"{question} [{phrase}]" for phrase in GIVEN)).scale == (1, top)


def test_a_range_that_may_count_the_rows_is_asked_about_after_another_range_too():
    with pytest.raises(InputError, match="1 to 6 above 6 items"):
        read_ratings(under(f"Fragen 7-12 (Skala 1-6) [{phrase}]" for phrase in GIVEN))


@pytest.mark.parametrize(
    ("case", "own"),
    [(str.lower, "German proficiency"), (str.lower, "your level of German"), (str.capitalize, "Your level of German")],
)
def test_a_self_rating_amid_bare_phrases_is_asked_about(case, own):
    phrases = [case(phrase) for phrase in ["deep sleep", "sea level", "hard work", "old age", "pale fee"]]
    with pytest.raises(InputError, match=f"under '{own}', which"):
        read_ratings(under([*phrases[:3], own, *phrases[3:]]))


def test_a_level_before_capitalised_phrases_is_asked_about():
    phrases = ["Sueño profundo", "Lluvia alta", "Nivel bajo", "Trabajo duro", "Tasa pálida"]
    source = under(["Nivel de español", *phrases])
    with pytest.raises(InputError, match="under 'Nivel de español', which"):
        read_ratings(source)
    assert read_ratings(source, columns={"1": "background"}).table["item"].unique().tolist() == phrases


@pytest.mark.parametrize(
    ("frame", "phrase"),
    [("Is … usual?", "kind {}"), ("Is ... usual?", "{} beard"), ("Can you say …?", "make a {}"), ("…", "Is it {}?")],
)
def test_questions_that_differ_in_one_word_leave_their_frame_to_be_chosen(frame, phrase):
    phrases = [phrase.format(own.split()[1]) for own in GIVEN]
    source = under(frame.replace("...", "…").replace("…", own) for own in phrases)
    with pytest.raises(InputError, match="differ in one word") as raised:
        read_ratings(source)
    assert raised.value.setting == "question"
    assert read_ratings(source, question=[frame]).table["item"].unique().tolist() == phrases
