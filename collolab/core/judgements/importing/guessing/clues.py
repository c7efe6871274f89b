"""A sheet's columns while their uses are being worked out, and which of them name the item."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from collolab.core.base.tables import column_name
from collolab.core.judgements.importing.headings import asks_background, hint, is_code, mentions
from collolab.core.judgements.importing.layout import LONG, Layout, Sheet, listed
from collolab.core.judgements.importing.profile import Profile
from collolab.core.linguistics.keys import key_column

# How columns depend on each other shows only in rows that follow one another.
_ROWS_IN_ORDER = 200_000
# More levels than this make a count or an order, and no factor of a design.
_MOST_CONDITIONS = 8


class SheetColumn(int):
    """A column's place, with its headings, its use so far, and what the `Profile` says of its cells."""

    table: "Clues"
    title: str
    code: str
    name: str
    hint: str
    use: str
    is_personal: bool
    is_unsure = False
    # In a wide table: the kind of its heading, and whether it draws on the same answers as the block of ratings.
    form: Hashable
    on_scale: bool

    count: int
    filled: float
    numbers: np.ndarray
    highest: float
    variety: int
    numeric: bool
    fractional: bool
    dated: bool
    worded: bool
    spaced: bool
    single_words: bool
    like_names: bool
    like_answers: bool

    @property
    def cells(self) -> pd.Series:
        return self.table.body[self]

    @cached_property
    def levels(self) -> np.ndarray:
        """For each row, a number for its value in any letter case."""
        spelt, spellings = self.cells.factorize()
        return key_column(pd.Series(spellings)).factorize()[0][spelt]

    @cached_property
    def distinct(self) -> int:
        return distinct(self)

    @property
    def recurs(self) -> bool:
        return 1 < self.distinct <= 0.7 * self.table.rows

    def varies_within(self, others: "Columns") -> bool:
        return distinct(self, *others) > distinct(*others)

    def follows(self, others: "Columns") -> bool:
        """Whether the others fix its value, as a rater fixes their list. Values that never recur fix none."""
        return distinct(*others) == distinct(self, *others) < self.table.rows

    @property
    def counts_up(self) -> bool:
        """A running number. In a few rows, ratings too can rise by chance."""
        steps = np.diff(self.numbers)
        return all(steps > 0) and (len(steps) > 4 or (all(steps == 1) and self.numbers[0] <= 1))

    @property
    def is_numbering(self) -> bool:
        """A running number, or a list's, which goes round (1, 2, 1, 2) or in equal blocks (1, 1, 2, 2)."""
        values = self.numbers
        if not 2 <= self.highest <= len(values) / 2:
            return self.counts_up
        rounds = (np.arange(len(values)) + values[0] - 1) % self.highest + 1
        return all(values == rounds) or all(values == np.sort(rounds))

    @cached_property
    def is_incidental(self) -> bool:
        """It is headed as a list, an order or a mean, or is a running number."""
        return self.hint in ("design", "condition", "summary") or (self.table.rows > 5 and self.counts_up)

    @property
    def asks_background(self) -> bool:
        return asks_background(self.title) or asks_background(self.code)


Columns = list[SheetColumn]


def levels(*columns: SheetColumn) -> Any:
    """For each row, a number for its values in these columns. Without columns it is 0 for all."""
    combined: Any = 0
    for column in columns:
        combined = pd.factorize(combined * column.table.rows + column.levels)[0]
    return combined


def distinct(*columns: SheetColumn) -> int:
    return np.max(levels(*columns), initial=-1) + 1


def give(columns: Iterable[SheetColumn], use: str) -> None:
    for column in columns:
        column.use = use


class Clues(Profile):
    """The columns start with the uses that the platform and the user give them. Any doubts go into the layout."""

    def __init__(self, sheet: Sheet, layout: Layout, named: Mapping[int, str]) -> None:
        super().__init__(sheet.body, layout.scale, layout.labels)
        self.columns = list(map(SheetColumn, range(len(sheet.titles))))
        for trait in SheetColumn.__annotations__.keys() & vars(self):
            for column, value in zip(self.columns, getattr(self, trait), strict=True):
                setattr(column, trait, value)
        # Naming the raters' column replaces the platform's.
        replaced = set(named.values()) - {"background", "label"}
        uses = {at: "ignore" if use in replaced else use for at, use in sheet.uses.items()} | dict(named)
        for column, title, code in zip(self.columns, sheet.titles, sheet.codes or sheet.titles, strict=True):
            column.table, column.title, column.code = self, title, code
            column.name = column_name(code)
            column.hint = hint(title) or hint(code)
            column.use = uses.get(column, "")
            column.is_personal = column in sheet.personal
        self.sheet, self.layout, self.named = sheet, layout, named
        self.body = sheet.body.head(_ROWS_IN_ORDER)
        self.rows = len(self.body)
        self.names = {column.name for column in self.columns}

    def having(self, *uses: str) -> Columns:
        return [column for column in self.columns if column.use in uses]

    @property
    def raters(self) -> Columns:
        return self.having("rater")

    @property
    def items(self) -> Columns:
        return self.having("item") or self.having("node", "collocate", "pattern")

    def free(self, hint: str = "") -> Columns:
        """The columns that have no use yet and hold nothing personal. With a `hint`, only those so headed."""
        return [column for column in self.having("") if not column.is_personal and hint in ("", column.hint)]

    def full(self) -> Columns:
        """The free columns that could name a rater or an item. More than a hundred are not compared."""
        least = 0.5 if self.sheet.is_log else 0.9
        full = [column for column in self.free() if column.filled > least and not column.dated]
        return [column for column in full if column not in self.sheet.answered][:100]

    def rater_columns(self) -> Columns:
        """Those so headed, then a plain `id`, which may number anything, then names or addresses in every row."""
        unused = self.having("")
        people = [column for column in unused if column.is_personal and column.filled == 1]
        return [
            *(column for column in unused if column.hint == "rater"),
            *(column for column in unused if column.name == "id"),
            *(column for column in people if mentions(column.title, "person")),
        ]

    def give_by_name(self, *uses: str) -> None:
        """Our own column names mean what they say, and so do `background_NAME` and `label_NAME`."""
        for column in self.free():
            use, has_suffix, _ = column.name.partition("_")
            may_repeat = use in ("background", "label")
            if use in uses and bool(has_suffix) == may_repeat and (may_repeat or not self.having(use)):
                column.use = use

    def ask(self, doubt: str, columns: Columns) -> None:
        """`doubt` has {} where the columns are named. Their present uses are the proposal."""
        for column in columns:
            column.is_unsure = True
        if columns:
            doubt = doubt.format(listed([f"'{column.title[:80] or column + 1}'" for column in columns], 8))
            earlier = self.layout.doubts.get("columns")
            self.layout.doubts["columns"] = f"{earlier} It also {doubt}" if earlier else doubt

    def give_items(self, candidates: Columns) -> None:
        """The likeliest of the candidates, with the other words of its phrase."""
        headed = [
            column for column in self.free("item") if self.rows < 3 or column.distinct > 1 or column.name == "item"
        ]
        if self.having("item") or (self.having("node") and self.having("collocate") and not headed):
            return
        words = [column for column in candidates if column.worded]
        # A class of items has few values, and a person's name has capitals.
        words.sort(key=lambda column: -column.distinct * (1 + column.spaced) / (1 + 3 * column.like_names))
        chosen = self._likeliest_items(headed, words)[:1]
        if chosen and chosen[0].name != "item":
            for column in words:
                if self._completes(column, chosen) or (column in headed and column.varies_within(chosen)):
                    chosen.append(column)
        give(chosen, "item")

    def _likeliest_items(self, headed: Columns, words: Columns) -> Columns:
        named = [column for column in headed if column.name == "item" and not column.numeric]
        if named and not all(map(is_code, named[0].cells.head(20))):
            return named
        if headed_words := sorted(set(words) & set(headed), key=lambda column: (not column.spaced, column)):
            return [column for column in words if _holds_word(column, headed_words[0])] + headed_words
        # A remark differs in every row, where an item is rated again and again.
        recurring = [column for column in words if column.distinct < self.rows or self.layout.shape != LONG]
        if not headed:
            return recurring + words
        # In a Latin square one item number covers several phrases, and then the phrase is the item.
        number = headed[0]
        return [
            column
            for column in words
            if column in recurring or number.distinct == self.rows or column.name in ("sentence", "text")
            if number.distinct <= column.distinct > distinct(column, number) / 1.5
        ] + headed

    def _completes(self, column: SheetColumn, chosen: Columns) -> bool:
        """Whether it holds another word of the phrase. A verb and its object do even if no verb recurs."""
        first = chosen[0]
        if column.is_incidental or not (column.single_words and first.single_words):
            return False
        # Where nobody is the rater yet, a column that tells all rows apart may be.
        if self.layout.shape == LONG and not self.raters and distinct(column, *chosen) > 0.9 * self.rows:
            return False
        # A class of items has fewer values.
        is_varied = column.distinct >= max(first.distinct**0.5 - 0.5, min(3, first.distinct / 2))
        is_neighbour = len(chosen) == 1 and abs(column - first) == 1 and column.hint == first.hint
        return is_varied and (is_neighbour or column.varies_within(chosen))

    def check_items(self, others: Columns) -> None:
        """Nothing that is left out may tell items apart, unless it is the rater's or the trial's."""
        raters = self.raters
        if not self.items:
            return
        for column in others:
            items, is_condition = self.items, column.hint == "condition"
            if not column.varies_within(items):
                if is_condition:
                    column.use = "label"
                continue
            is_explained = column.is_incidental or column.follows(raters)
            if "item" in self.named.values() or (is_explained and not is_condition):
                continue
            sizes = np.bincount(column.levels)
            is_text = column.single_words or (column.recurs and not column.numeric and not column.dated)
            is_factor = is_condition or (len(sizes) <= _MOST_CONDITIONS and self._is_counterbalanced(column))
            # A design gives each of its conditions about as often as any other. Times and answers are not like that.
            is_even = len(sizes) <= _MOST_CONDITIONS < sizes.min() >= 0.9 * sizes.max()
            if is_text or is_factor or is_even:
                is_word = column.single_words and len(sizes) >= distinct(*items) / 2
                if is_factor or is_word or column.varies_within(raters + items):
                    give([column, *items], "item")
                self.ask(
                    "has rows that differ under {} and seem to be of one item. Say if that is a part of the item.",
                    [column],
                )

    def _is_counterbalanced(self, column: SheetColumn) -> bool:
        """As in a Latin square: a rater has the same value as the first rater on all items that vary, or on none."""
        rows = pd.DataFrame({"rater": levels(*self.raters), "item": levels(*self.items), "value": column.levels})
        rows = rows[rows.groupby("item").value.transform("nunique") > 1]
        both = rows.merge(rows[rows.rater == rows.rater.min()].drop_duplicates("item"), on="item")
        return (both.value_x == both.value_y).groupby(both.rater_x).nunique().max() == 1


def _holds_word(column: SheetColumn, word: SheetColumn) -> bool:
    """Whether a column has short phrases around the single words of another. A phrase may inflect its word."""
    rows = column.table.body[[word, column]].head(200).map(str.casefold).to_numpy()
    holds = [start[:3] in phrase and phrase.count(" ") < 4 for start, phrase in rows]
    return word.single_words and column.spaced and np.mean(holds) > 0.7
