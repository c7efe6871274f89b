"""Ratings from anyone's file: a platform's export, or a long or wide table.

A sheet and its layout give one row per rating, or the question that must be answered first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError, Note, in_file
from collolab.core.base.files import File, Source
from collolab.core.base.tables import BLANKS, LABELS, WIDE, column_name, numbers
from collolab.core.judgements.checks import checked, refuse_repeats, repeats
from collolab.core.judgements.importing.answers import Answers, Labels, other_questions
from collolab.core.judgements.importing.guessing import guess_layout
from collolab.core.judgements.importing.headings import hint, split_questions
from collolab.core.judgements.importing.layout import (
    COLUMNS,
    LONG,
    RATED,
    ROWS,
    SHAPES,
    USES,
    Layout,
    Sheet,
    each_option,
    left_out,
    listed,
)
from collolab.core.judgements.importing.reading import read_sheet
from collolab.core.judgements.panel import PAIR, item_codes
from collolab.core.judgements.scale import Scale
from collolab.core.linguistics.keys import word_key

# The uses that become a column of their own name. Columns with one use are joined.
_ONE_PER_ROW = [use for use in USES if use not in (*RATED, "ignore", "background", "label")]


@dataclass(frozen=True)
class Ratings:
    """`table` has `rater`, `item`, `rating` and `role`, the layout's other uses, `background_NAME` and `label_NAME`.

    A row with no rating stands for an item that nobody rated or, if it has a position, for an unknown word.
    """

    table: pd.DataFrame
    scale: Scale
    notes: list[Note]


def read_ratings(
    source: Source,
    scale: tuple[int, int] | None = None,
    labels: Labels | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    headings: bool | None = None,
    by: Sequence[str] = (),
    **chosen: Any,
) -> Ratings:
    """Where no reading explains the whole table, an InputError proposes the best and names the setting that decides.

    The scale is 1 to 5 unless it is given or the file tells. `labels` gives numbers to answers in words.
    `headings`, and `columns`, which maps a heading or a column's number to its use, win over what is guessed.
    So do the layout's fields in `chosen`: `shape`, `controls`, `repeats` and `question`.
    Columns that are headed as in `by` are kept for comparing, as labels of the items or as the raters' background.
    """
    file = File.open(source)
    with in_file(file.name):
        sheet = read_sheet(file, headings)
        named = _by_position(sheet, columns) if columns else {}
        wanted = set(map(column_name, by)) - USES.keys()
        compared = [at for at, title in enumerate(sheet.titles) if column_name(title) in wanted and at not in named]
        if scale:
            chosen |= {"scale": scale, "scale_known": True}
        layout = guess_layout(sheet, dict.fromkeys(compared, "label") | named, labels=labels or {}, **chosen)
        reading = SheetReading(_for_comparing(sheet, layout, compared), layout)
        reading.guess_scale(sheet.from_zero, likeliest=False)
        ratings = reading.ratings(sheet.personal)
    ratings.notes[:0] = sheet.notes
    return ratings


def _for_comparing(sheet: Sheet, layout: Layout, compared: list[int]) -> pd.DataFrame:
    """A column that the item fixes stays a label, and one that the rater fixes is background.

    Any other holds conditions, in each of which a phrase makes an item. The cells get a copy of it as a part of that.
    """
    items = layout.columns("item") or layout.columns("collocate") + layout.columns("node")

    def is_fixed(at: int, by: list[int]) -> bool:
        return bool(by) and sheet.body.groupby(by)[at].nunique().max() == 1

    copied = []
    for at in compared:
        if is_fixed(at, items):
            continue
        if layout.shape == ROWS or is_fixed(at, layout.columns("rater")):
            layout.uses[at] = "background"
        else:
            copied.append(at)
    if copied and "item" not in layout.uses:
        copied = items + copied
    layout.uses += ["item"] * len(copied)
    return pd.concat([sheet.cells, sheet.cells[copied]], axis=1, ignore_index=True)


def _by_position(sheet: Sheet, columns: Mapping[str, str]) -> dict[int, str]:
    """A column is named by its heading, its phrase, its platform's code or its number, in that order."""
    numbers = range(1, len(sheet.titles) + 1)
    phrases = [asked.phrase for asked in split_questions(tuple(sheet.titles))]
    rows = map(str, numbers), map("column {}".format, numbers), sheet.codes, phrases, sheet.titles
    places = {word_key(name): at for row in rows for at, name in enumerate(row)}
    for name in columns:
        if word_key(name) not in places:
            raise InputError(f"has no column '{name}'. It has {listed(sheet.titles)}.", setting="columns")
    return {places[word_key(name)]: use for name, use in columns.items()}


class SheetReading:
    """A sheet's cells as a layout has them. Only `ratings` raises, so a preview can show a reading that has faults."""

    def __init__(self, cells: pd.DataFrame, layout: Layout) -> None:
        self.layout = layout
        self.titles, self.body = layout.titles(cells), cells.iloc[int(layout.has_headings) :]
        self.rated = layout.columns(*RATED)
        self.wanted = [question.strip().replace("...", "…") for question in layout.question]
        self.asked = split_questions(tuple(self.titles), *self.wanted, *layout.frames[:1])
        table = self._unpacked()

        # All the questions under which something was rated, and those that the user named by their text or a part.
        self.questions = table["question"].unique().tolist() if "question" in table else []
        parts = [word_key(part) for part in self.wanted if part not in self.questions]
        self.chosen = [
            text for text in self.questions if text in self.wanted or any(part in word_key(text) for part in parts)
        ]
        if self.chosen:
            table = table[table["question"].isin(self.chosen)]

        # By item, what the user or the project's surveys mark it as.
        self.items = table["item"].unique().tolist()
        marked = {_item_key(name): role for name, role in layout.controls.items()}
        self._roles = {item: marked[key] for item in self.items if (key := _item_key(item)) in marked}
        self._roles |= {item: "omit" if expected is None else "attention" for item, expected in layout.checks.items()}
        omitted = [item for item, role in self._roles.items() if role == "omit"]
        is_omitted = table["item"].isin([*omitted, ""] if layout.is_log else omitted)
        self._omitted_lines = table.index[is_omitted]
        # The answers that count, still as text.
        self.table = table[~is_omitted]

    def _unpacked(self) -> pd.DataFrame:
        """A row for each filled cell of ratings."""
        layout, body, rated = self.layout, self.body, self.rated
        rows = pd.DataFrame("", body.index, ["rater", "item", "rating"], "str")
        rows = rows.assign(**{use: self._joined(use) for use in _ONE_PER_ROW if use in layout.uses})
        if "rater" not in layout.uses:
            rows["rater"] = _numbered(len(body))
        if "item" not in layout.uses:
            rows["item"] = (self._joined("collocate") + " " + self._joined("node")).str.strip()
        for at in layout.columns("background", "label", "item"):
            # A condition that is a part of the item is its label too.
            prefix = layout.uses[at].replace("item", "label") + "_"
            if layout.uses[at] != "item" or hint(self.titles[at]) == "condition":
                rows[prefix + column_name(self.titles[at]).removeprefix(prefix)] = body[at].astype("str")

        if 0 < len(rated) <= WIDE:
            spelt = pd.concat([body[at].astype("str") for at in rated])
        else:
            spelt = pd.Series(body[rated].to_numpy().ravel("F"), dtype="str")
        blanks = BLANKS - set(map(word_key, layout.labels))
        filled = ~spelt.str.lower().isin(blanks).to_numpy().reshape(len(rated), len(body)).T
        # Blanks are left out, but for one that stands for an item without ratings.
        if layout.shape == ROWS:
            filled[filled.any(axis=1).argmax(), ~filled.any(axis=0)] = True
        else:
            filled[rows["rater"].ne("") & rows["item"].ne("") & (filled.sum(axis=1) == 0), :1] = True
        row, column = filled.nonzero()
        table = rows.iloc[row].assign(rating=spelt.array[column * len(body) + row])

        by_column: dict[str, Any] = {}
        if layout.shape == ROWS:
            by_column["item"] = [self.asked[at].phrase for at in rated]
            by_column["question"] = [self.asked[at].question for at in rated]
            # An anchor's or a distractor's column gives its role, and any other leaves it open.
            by_column["role"] = [layout.uses[at].replace("rating", "") for at in rated]
        elif layout.shape == COLUMNS:
            by_column["rater"] = [self.titles[at] for at in rated] if layout.has_headings else _numbered(len(rated))
        return table.assign(**{name: pd.array(values, "str")[column] for name, values in by_column.items()})

    def _joined(self, use: str) -> pd.Series:
        """Single words make a phrase, as in `heavy rain`. Other parts stay apart, as in `body weight / body`."""
        columns = self.layout.columns(use)
        parts = [self.body[at].astype("str") for at in columns] or [pd.Series("", self.body.index, "str")]
        are_words = parts[1:] and all(part.str.fullmatch(r"[\pL\pM'’-]+").mean() > 0.8 for part in parts)
        between = " " if are_words and all(hint(self.titles[at]) != "condition" for at in columns) else " / "
        return reduce(lambda left, right: left + between + right, parts)

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.table["rating"], self.layout.scale, self.layout.labels)

    def guess_scale(self, from_zero: bool = False, likeliest: bool = True) -> None:
        """Without the user's scale, the layout gets the file's own, or else the `likeliest`, or 1 to 5 or 0 to 1."""
        layout = self.layout
        if layout.scale_known:
            return
        questions = [self.asked[at].question for at in self.rated]
        questions = [question for question in questions if question in self.chosen or not self.chosen]
        if layout.shape == LONG:
            questions = [self.titles[at].replace("_", " ") for at in self.rated]
        stated, doubt = self.answers.scale_in_file(questions, from_zero)
        scale = stated or self.answers.likeliest_scale()
        if not (likeliest or stated or (scale.range == 1 and self.answers.settle(scale))):
            scale = Scale()
        if doubt:
            layout.doubts |= {"scale": doubt}
        if scale != layout.scale:
            del self.answers  # yes and no are numbers on a scale of two points only
        layout.scale, layout.scale_known = scale, bool(stated and not doubt)

    def ratings(self, personal: Sequence[int]) -> Ratings:
        """With all that there is to say on how they were read."""
        layout = self.layout
        if layout.doubts:
            cause = " It also ".join(layout.doubts.values())
            cause += f" The best reading has {self.table['rater'].nunique():,} raters and {len(self.items):,} items: "
            cause += f"{_quoted(self.items, 3)}."
            raise InputError(cause, setting=next(iter(layout.doubts)), proposal=layout.proposal(self.titles))
        layout.refuse_missing_uses()
        self._refuse_rival_questions()
        self._refuse_unclear()
        if self.answers.numbers.empty:
            raise InputError("holds no ratings.")
        if unknown := set(map(_item_key, layout.controls)) - set(map(_item_key, self._roles)):
            raise InputError(f"has no item '{min(unknown)}' to mark as a control, or to leave out.")

        notes = self._described(personal)
        notes += left_out("answers to no item, or to one that is left out", self._omitted_lines)
        if dropped := [question for question in self.questions if self.chosen and question not in self.chosen]:
            notes.append(Note("left out", f"Left out the answers to {_quoted(dropped)}."))
        table, repeated = self._once_each(checked(self._typed(), layout.scale))
        if not layout.scale_known:
            notes += self.answers.check_scale(layout.scale)
        return Ratings(table, layout.scale, notes + left_out("repeated answers", repeated))

    def _typed(self) -> pd.DataFrame:
        table = self.table.drop(columns="question", errors="ignore")
        table["rating"] = table["rating"].map(self.answers.number)
        for name in table.columns.intersection(["expected", "position", "seconds"]):
            table[name] = numbers(table, name, blank=True)
        if "simulated" in table:
            table["simulated"] = table["simulated"].str.casefold().map(LABELS).eq(1)
        table["role"] = table["role"].str.lower() if "role" in table else ""
        for name in table.columns.intersection(PAIR):
            _fill_by_item(table, name, table[["item"]])
        _fill_by_item(table, "role", table)
        if self._roles:
            table["role"] = table["item"].map(self._roles).fillna(table["role"])
        if checks := self.layout.checks:
            table["expected"] = table["item"].map(checks).astype(float).fillna(table.get("expected", np.nan))
        return table

    def _described(self, personal: Sequence[int]) -> list[Note]:
        """What was read from which column, so that a wrong guess shows."""
        layout, titles = self.layout, self.titles

        def headings(*uses: str) -> list[str]:
            return [titles[at] for at in layout.columns(*uses) if at not in personal]

        raters = [
            f"{titles[at]} (replaced by numbers)" if at in personal else titles[at] for at in layout.columns("rater")
        ]
        kinds = {"Raters": raters, "Items": headings("item"), "Ratings": headings(*RATED)}
        if layout.shape == ROWS:
            questions = list(filter(None, self.chosen or self.questions))
            kinds = {"Raters": raters or ["one a row"], "Items": self.items, "Asked as": questions}
        elif layout.shape == COLUMNS:
            kinds["Raters"] = kinds.pop("Ratings")
        kinds |= {
            "Nodes": headings("node"),
            "Collocates": headings("collocate"),
            "Labels": headings("label"),
            "Background answers": headings("background"),
            "Dropped as personal": [titles[at] for at in personal if layout.uses[at] != "rater"],
            "Left out": headings("ignore"),
        }
        # Our own column names need no guess, and a notebook can pass over the notes on them.
        names = [column_name(title).partition("_")[0] for title in titles]
        topic = "own columns" if layout.shape == LONG and names == layout.uses else "columns"
        notes = [Note(topic, f"{SHAPES[layout.shape]}, on the scale {layout.scale}.")]
        return notes + [Note(topic, f"{kind}: {listed(names)}") for kind, names in kinds.items() if names]

    def _refuse_rival_questions(self) -> None:
        """Questions are rivals if somebody rated one item under both, or if their answers are of different kinds."""
        table, frames = self.table, self.layout.frames
        if frames and "…" not in "".join(self.wanted):
            cause = f"has questions that differ in one word. The phrase could be the … in {_quoted(frames)}."
            cause += f" The first gives {_quoted(self.items, 2)}."
            raise InputError(cause, setting="question", proposal=["--question", frames[0]])
        if len(self.questions) < 2:
            return
        asked = table[["rater", "item", "question"]].drop_duplicates()
        rivals = set(asked.question[asked.duplicated(["rater", "item"])])
        if not self.chosen:
            rivals.update(other_questions(table["question"], table["rating"]))
        if rivals or (self.wanted and not self.chosen):
            questions = self.chosen or self.questions
            cause = f"has answers to several questions: {_quoted(questions)}. Say which count."
            rest = [question for question in questions if rivals and question not in rivals]
            raise InputError(cause, setting="question", proposal=each_option("--question", rest))

    def _refuse_unclear(self) -> None:
        table, answers, scale = self.table, self.answers, self.layout.scale
        faulty = answers.unclear(scale)
        if faulty.empty:
            return
        words = answers.unknown_words
        line, rater, item, answer, *_ = next(table[table["rating"].isin(words[:1] or faulty.index)].itertuples())
        cause = f"{rater} gave '{item}' {answer}, which is off the scale {scale}."
        if faulty.sum() > 1:
            cause += f" In all, {faulty.sum():,} answers are off it."
        codes = [code for code in answers.missing_codes if code in faulty]
        others = other_questions(table["item"], table["rating"], least=1)
        likeliest = answers.likeliest_scale()
        setting, proposal = "scale", []
        if item in others and answer not in codes and sum(table["item"] == item) > 1:
            cause += f" No answer to {_quoted(others)} is a rating, so these seem to be other questions."
            setting, proposal = "omit", each_option("--omit", others)
        elif words:
            setting = "labels"
            cause = f"{rater} gave '{item}' an answer that is no number."
            cause += f" What does '{answer}' mean on the scale {scale}? Give this label a number."
            if words[1:]:
                cause += f" The same goes for {_quoted(words[1:], 10)}."
        elif codes:
            cause += f" Far from all other answers, {listed(codes)} seems to be a code for no answer."
            setting, proposal = "labels", each_option("--label", [f"{code}=" for code in codes])
        elif self.layout.scale_known:
            raise InputError(cause, line=line)
        elif answers.unclear(likeliest).empty and faulty.sum() > 0.05 * len(table):
            cause += f" Unless that is a code for no answer, the scale seems to be {likeliest}."
            proposal = ["--scale", f"{likeliest.low}-{likeliest.high}"]
        else:
            cause += " Give the scale, or say that this stands for no answer."
        raise InputError(cause, line=line, setting=setting, proposal=proposal)

    def _once_each(self, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index]:
        """The table with one answer by each rater to each item, and the lines of the others."""
        (rater, raters), item = table["rater"].factorize(), item_codes(table)
        if self.layout.number_raters:
            table["rater"] = _numbered(len(raters))[rater]
        answer = repeats(table, rater, item)
        again = answer.duplicated("last" if self.layout.repeats == "last" else "first").to_numpy()
        if self.layout.repeats == "refuse":
            # Dropping repeats would hide a column that was misread, so where they abound that is the advice.
            if again.sum() > 1 and again.mean() > 0.25:
                advice = " Check that the columns of raters and items tell all of them apart."
                refuse_repeats(table, answer, advice, setting="columns")
            advice = " Remove one, or choose to keep the first or the last."
            refuse_repeats(table, answer, advice, setting="repeats", proposal=["--repeats", "first"])
        is_rated = table["rating"].notna().to_numpy()
        stands_for_item = ~np.isin(item, item[is_rated]) & ~pd.Index(item).duplicated()
        is_unknown_word = pd.notna(table.get("position"))
        kept = (is_rated | stands_for_item | is_unknown_word) & ~again
        return table[kept].reset_index(drop=True), table.index[again]


def _numbered(raters: int) -> pd.Index:
    return "rater " + pd.RangeIndex(1, raters + 1).astype("str")


def _fill_by_item(table: pd.DataFrame, name: str, items: pd.DataFrame) -> None:
    """What is written beside some of an item's ratings holds for the rest, unless it differs."""
    blank = table[name].eq("")
    if blank.any() and not blank.all():
        given = table[name].mask(blank).groupby(item_codes(items))
        table[name] = table[name].mask(blank & given.transform("nunique").eq(1), given.transform("first").array)


def _item_key(item: str) -> str:
    return word_key(item).replace(" / ", " ")


def _quoted(texts: Sequence[str], most: int = 8) -> str:
    return listed([f"'{text.removesuffix('[…]').strip()[:120]}'" for text in texts], most)
