"""A researcher's own phrases, from a plain list or a spreadsheet."""

import re

import pandas as pd

from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import File, Source
from collolab.core.base.tables import HEADER_WITHIN, column_name, open_table, refuse_rows, with_header
from collolab.core.judgements.gold.labels import LABEL
from collolab.core.judgements.importing.headings import is_summary
from collolab.core.judgements.options import MAX_ITEMS
from collolab.core.linguistics.keys import word_keys

MAX_PHRASE, MAX_EXAMPLE, MAX_LABELS = 200, 400, 20
PASTED = "The pasted list"
ROLES = ["candidate", "distractor", "anchor", "practice"]
CONTEXTS = ["context", "example", "sentence"]
COLUMNS = ["role", "node", "pattern", "collocate", "phrase", "example", "set"]


def read_phrases(source: Source) -> pd.DataFrame:
    """A row an item, with COLUMNS and a column `label_NAME` for each further one. `example` is the file's `context`."""
    file = File.open(source)
    with in_file(file.name):
        table = _plain_list(file.text()) if _is_plain_list(file) else _spreadsheet(file)
        # A list copied from a chat or a Markdown file comes between fences.
        table = table[~table.iloc[:, 0].str.startswith("```")]
        if not 0 < len(table) <= MAX_ITEMS:
            raise InputError(f"has {len(table):,} phrases. A survey takes 1 to {MAX_ITEMS:,}.")
        labels = {name: LABEL + name.removeprefix(LABEL) for name in table.columns if name not in COLUMNS}
        if len(labels) > MAX_LABELS:
            raise InputError(f"has {len(labels)} columns of labels, and the limit is {MAX_LABELS}.")
        if len(set(labels.values())) < len(labels):
            raise InputError(f"has one label in two columns, with and without '{LABEL}' before its name.")
        table = table.reindex(columns=[*COLUMNS, *labels], fill_value="").rename(columns=labels)
        table = table.map(lambda cell: " ".join(cell.split()))
        table["role"] = table["role"].str.lower().replace("", "candidate")
        _check(table)
    return table.reset_index(drop=True)


def _is_plain_list(file: File) -> bool:
    """In a plain list a comma is punctuation. A table shows itself by its header, tabs or commas without a space."""
    if file.name != PASTED and not file.name.lower().endswith(".txt"):
        return False
    lines = [line.strip() for line in file.text().splitlines() if line.strip()]
    rows = [re.split("[,;|]", line.replace('"', "")) for line in lines[:HEADER_WITHIN]]
    has_header = any(len(row) > 1 and "phrase" in map(column_name, row) for row in rows)
    is_separated = len(lines) > 1 and all(re.search(r"[,;]\S", line) for line in lines)
    return not (has_header or is_separated or any("\t" in line for line in lines))


def _plain_list(text: str) -> pd.DataFrame:
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    table = pd.DataFrame({"phrase": lines}, dtype="str").rename_axis("line")
    has_header = len(table) > 0 and column_name(table["phrase"].iloc[0]) in ("phrase", "phrases")
    return table.iloc[1:] if has_header else table


def _spreadsheet(file: File) -> pd.DataFrame:
    with open_table(file) as opened:
        table = with_header(opened.cells, ["phrase"])
    last = table.tail(1)
    refuse_rows(last, last["phrase"].map(is_summary), "'{phrase}' looks like a total. Delete that row, or move it up.")
    contexts = [name for name in table.columns if name in CONTEXTS]
    if len(contexts) > 1:
        raise InputError(f"has both {contexts[0]} and {contexts[1]}. Raters see one sentence, so keep one of the two.")
    if not contexts:
        _refuse_unnamed_context(table)
    return table.rename(columns=dict.fromkeys(contexts, "example"))


def _refuse_unnamed_context(table: pd.DataFrame) -> None:
    """Raters never see a label, so a column that mostly has the phrase in a sentence is not taken for one unasked."""
    for name in table.columns.difference(COLUMNS):
        if not name.startswith(LABEL) and 2 * sum(map(_is_context, table[name], table["phrase"])) > len(table):
            raise InputError(
                f"has sentences in '{name}'. Call that column context to show them, or {LABEL}{name} to hide them."
            )


def _is_context(cell: str, phrase: str) -> bool:
    """A sentence may inflect the phrase, so only the start of its longest word is looked for."""
    words = phrase.lower().split()
    return len(cell.split()) > len(words) and max(words, key=len, default="")[:4] in cell.lower()


def _check(table: pd.DataFrame) -> None:
    refuse_rows(table, table["phrase"].eq(""), "has no phrase.")
    refuse_rows(table, ~table["role"].isin(ROLES), f"the role is '{{role}}', not one of {', '.join(ROLES)}.")
    for name in table.columns:
        longest = MAX_EXAMPLE if name == "example" else MAX_PHRASE
        refuse_rows(table, table[name].str.len() > longest, f"a cell has more than {longest} characters.")
    half_a_pair = table["node"].eq("") != table["collocate"].eq("")
    refuse_rows(table, half_a_pair, "has only one of node and collocate. Give both or neither.")
    seen = pd.DataFrame({name: word_keys(table[name]) for name in ("phrase", "example")}, table.index)
    refuse_rows(table, seen.duplicated(), "'{phrase}' is listed twice. To ask about it twice, give it two contexts.")
    in_set = table["set"].ne("")
    refuse_rows(table, in_set & table["role"].eq("practice"), "everyone sees a practice item, so it can have no set.")
    other_role = table["role"] != table.groupby("set")["role"].transform("first")
    refuse_rows(table, in_set & other_role, "the items of the set '{set}' must all have one role.")
