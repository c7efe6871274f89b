"""The columns of a table with a rater in each row."""

from collections import Counter

from collolab.core.judgements.gold.standard import BACKGROUND
from collolab.core.judgements.importing import headings as heading
from collolab.core.judgements.importing.guessing.evidence import Evidence
from collolab.core.judgements.importing.questions import split_questions

_MOST_LABELS = 11
# A heading of the first form can be an item where most items have the second.
_AKIN = {("phrase", "word"), ("word", "code"), ("code", "word"), ("phrase", "sentence"), ("question", "sentence")}


def read_raters_in_rows(table: Evidence) -> None:
    table.give_by_name("simulated")
    if not table.having("rater"):
        # Two people can share a name, so a personal column serves only if it is an address or has no repeats.
        people = [at for at in table.people() if "mail" in table.names[at] or table.sheet.body[at].is_unique]
        table.give([*table.named_raters(), *people, *_row_labels(table)][:1], "rater")
    table.give([at for at in table.free() if table.names[at].startswith(BACKGROUND)], "background")
    # LimeSurvey's boxes for text, which keep these names when its own columns have been removed.
    table.give([at for at in table.free() if table.titles[at].lower().endswith(("[other]", "comment]"))], "ignore")

    fitting, asked = set(table.cells.sharing_answers(table.free())), split_questions(table.titles)
    in_grids = _in_grids(table, fitting)
    table.give(in_grids, "rating")
    lone = [at for at in table.free() if at in fitting and not asked[at].question and not _is_about_rater(table, at)]
    # Beside grids of phrases, the other questions are about the rater. Codes do not tell.
    if len(lone) <= len(in_grids) and not all(heading.is_code(asked[at].phrase) for at in in_grids):
        table.ask_if_ratings(
            [at for at in lone if _form(asked[at].phrase) == "phrase" and asked[at].phrase.count(" ") < 4]
        )
    else:
        _BareHeadings(table, fitting).give_items()
    table.give_background(heading.sounds_background)


def _row_labels(table: Evidence) -> list[int]:
    """The first column, if it names or numbers the rows."""
    cells = table.cells
    if 0 not in table.free() or cells.filled[0] < 0.9 or cells.dated[0] or table.says(heading.asks_background, 0):
        return []
    if cells.numeric[0]:
        is_corner = table.sheet.has_headings and not table.titles[0]
        return [0] if is_corner or cells.counts_up(0) else []
    return [] if 0 in cells.sharing_answers(table.free()) or cells.repeats(0) else [0]


def _is_about_rater(table: Evidence, at: int) -> bool:
    title = table.titles[at]
    return _form(title) == "question" or heading.addresses_rater(title) or table.says(heading.sounds_background, at)


def _in_grids(table: Evidence, fitting: set[int]) -> list[int]:
    """The columns under the questions that ask for ratings of phrases."""
    asked, free = split_questions(table.titles), table.free()
    rows = Counter(asked[at].question for at in free if table.cells.count[at])
    fits = Counter(asked[at].question for at in fitting)
    rated = [at for at in fitting if asked[at].question and 2 * fits[asked[at].question] >= rows[asked[at].question]]
    # Beside a grid of phrases, a grid of single words or of questions about the rater is about something else.
    of_phrases = [
        at for at in rated if " " in asked[at].phrase and not _is_whole_question(table.titles[at], asked[at].phrase)
    ]
    rated = of_phrases or [at for at in rated if not heading.asks_background(table.titles[at])]
    # The same phrases with other answers are a rival question, which the user must hear of.
    phrases = {asked[at].phrase for at in rated}
    rivals = [at for at in free if asked[at].phrase in phrases and 0 < table.cells.variety[at] <= _MOST_LABELS]
    questions = {asked[at].question for at in rated + rivals} - {""}
    return [at for at in free if asked[at].question in questions]


def _is_whole_question(title: str, phrase: str) -> bool:
    return title.endswith(phrase) and phrase.endswith("?") and heading.asks_background(phrase)


def _form(text: str) -> str:
    if "?" in text or text.endswith(":"):
        return "question"
    if heading.is_code(text) or not text:
        return "code"
    if " " not in text:
        return "word"
    return "sentence" if text.endswith(".") or text.count(" ") > 6 else "phrase"


class _BareHeadings:
    """With no question above them, columns are items if their answers are like the others', and their headings too."""

    def __init__(self, table: Evidence, fitting: set[int]) -> None:
        self.table, self.cells = table, table.cells
        self.texts = [phrase for _, phrase in split_questions(table.titles)]
        self.forms = {at: _form(self.texts[at]) for at in table.free()}
        self.fitting = fitting & self.forms.keys()
        # Questions about the rater tend to come first, so in a tie the later form wins.
        forms = Counter(self.forms[at] for at in sorted(self.fitting, reverse=True))
        self.usual = max(forms, key=forms.__getitem__, default="")
        self.top = self.cells.usual_top(list(self.fitting))
        self.in_words = 2 * sum(self.cells.numeric[at] for at in self.fitting) < len(self.fitting)
        alike = [at for at in self.fitting if self.forms[at] == self.usual]
        lower = [at for at in alike if len(self.texts[at]) > 2 and self.texts[at][0].islower()]
        self.in_lower_case = range(min(lower), max(lower) + 1) if 2 * len(lower) > len(alike) else None
        plain = [at for at in alike if not heading.may_ask_background(self.texts[at])] or alike
        self.among_items = range(min(plain, default=0), max(plain, default=0) + 1)

    def give_items(self) -> None:
        verdicts = {at: self._is_item(at) if at in self.fitting else self._has_stray_answers(at) for at in self.forms}
        self.table.give([at for at, verdict in verdicts.items() if verdict is not False], "rating")
        self.table.ask_if_ratings([at for at, verdict in verdicts.items() if verdict is None])

    def _is_item(self, at: int) -> bool | None:
        """For a column with answers on the scale. None if it could be either."""
        table, form = self.table, self.forms[at]
        if self.cells.counts_up(at, is_likely=form != self.usual and at < max(self.fitting)):
            return False
        if form != "phrase" and (table.says(heading.asks_background, at) or table.keeps_books(at)):
            # Where single words or sentences were rated, `age` or `You are old.` can be among them.
            is_among_them = self.in_lower_case and at in self.in_lower_case[1:-1] and self.texts[at].islower()
            if form == self.usual == "sentence":
                return True
            return None if is_among_them and self.usual == "word" else False
        # Consent or gender as 1 and 2, beside ratings that go higher.
        is_coded = self.cells.highest[at] <= 2 < self.top - 1
        if form == self.usual or (form, self.usual) in _AKIN:
            if self.in_lower_case and at not in self.in_lower_case and self.texts[at][:1].isupper():
                return False if _is_about_rater(table, at) else None
            if form == "phrase" and self._may_be_self_rating(self.texts[at]):
                return None
            # Where all have capitals, only its place before or after the items sets a question about the rater apart.
            if form == "phrase" and not self.in_lower_case and at not in self.among_items:
                return None if heading.may_ask_background(self.texts[at]) else True
            is_doubtful = is_coded and self.cells.variety[at] > 1 and table.says(heading.sounds_background, at)
            return None if is_doubtful and not self.in_lower_case else True
        if _is_about_rater(table, at) or (form == "word" and is_coded) or self.cells.deals_lists(at):
            return False
        return None

    def _may_be_self_rating(self, text: str) -> bool:
        """Wherever it stands: `your level of English`, or `German proficiency` among phrases in lower case."""
        stands_out = heading.addresses_rater(text) or bool(self.in_lower_case and text[:1].isupper())
        return stands_out and heading.may_ask_background(text)

    def _has_stray_answers(self, at: int) -> bool:
        """A column that is empty, or has odd answers. It counts, since those are then asked about."""
        cells, table = self.cells, self.table
        if self.forms[at] != self.usual or cells.dated[at] or table.keeps_books(at):
            return False
        if self.in_lower_case and at in self.in_lower_case and self.usual == "phrase":
            return bool(cells.variety[at] <= _MOST_LABELS and not cells.fractional[at])
        if table.says(heading.sounds_background, at):
            return False
        if cells.numeric[at]:
            return bool(cells.variety[at] <= 2 and cells.highest[at] < 1000 and not cells.fractional[at])
        if self.in_words and not heading.addresses_rater(self.texts[at]):
            return bool(cells.variety[at] <= _MOST_LABELS and min(self.fitting) < at)
        return bool(cells.count[at] < 3 and not cells.spaced[at])
