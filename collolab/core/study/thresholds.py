"""The sections that score each measure as a yes or no."""

import pandas as pd

from collolab.core.association.measures import label
from collolab.core.charts.evaluation import leaderboard
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.metrics.thresholds import ACCEPT_ALL, ALL, MODIFIABLE, TOO_FEW_HITS, finding
from collolab.core.study.results import Results
from collolab.core.study.sections import Card, Listing, Plot, Section

_BREAKDOWNS = {"frequency": "Count in the corpus", "pattern": "Pattern", "length": "Length"}
_SHOWN = ["Measure", "threshold.precision", "threshold.recall", "f_measure", "threshold"]
_MODIFIABLE = "Those whose noun has usual adjectives, so that modifiability can score them. Thresholds are chosen anew."


def threshold_sections(results: Results, table: pd.DataFrame) -> list[Section]:
    """`table` is the table `thresholds`."""
    references = [outcome.reference for outcome in results.outcomes]
    every = {one.label: table[table["reference"].eq(one.name)] for one in references}
    modifiable = {title: rows for title, rows in every.items() if _some_are_modifiable(rows)}
    by_kind = "F-measure by kind of candidate"
    sections = [
        Section("", "", [_answer(*part, ALL) for part in every.items()]),
        Section("Modifiable candidates alone", _MODIFIABLE, [_answer(*one, MODIFIABLE) for one in modifiable.items()]),
        Section(by_kind, "", [_breakdowns(title, rows, ALL) for title, rows in every.items() if len(rows)]),
        Section(f"{by_kind}, modifiable alone", "", [_breakdowns(*one, MODIFIABLE) for one in modifiable.items()]),
    ]
    return [section for section in sections if section.panels]


def _some_are_modifiable(table: pd.DataFrame) -> bool:
    """Some but not all, so that their figures differ from those of the whole."""
    return table.groupby("subset")["judged"].max().nunique() > 1


def _named(table: pd.DataFrame, subset: str, breakdown: str) -> pd.DataFrame:
    rows = table[table["subset"].eq(subset) & table["breakdown"].eq(breakdown)]
    rows = rows.replace({"measure": {ACCEPT_ALL: "Accept all"}, "group": {"": "unknown"}})
    return rows.assign(Measure=rows["measure"].map(label))


def _answer(title: str, table: pd.DataFrame, subset: str) -> Card:
    if table.empty:
        return Card(title, text=[TOO_FEW_HITS])
    rows = _named(table, subset, ALL)
    first = rows.iloc[0]
    name = f"{first['reference']}-{subset}"
    caption = "{judged:,} judged candidates of {nodes:,} nodes, with {hits:,} hits. Bars are 95% intervals."
    if rows["measure"].eq("freq").any():
        caption += " The dotted line is plain frequency."
    chart = leaderboard(rows.assign(value=rows["f_measure"]), "F-measure")
    plot = Plot(f"{name}-f-measure", caption.format(**first), chart)
    card = Card(title, [plot], [Listing(name, "", rows, _SHOWN)], text=[finding(table, subset)])
    if table["subset"].eq(MODIFIABLE).any() and not _some_are_modifiable(table):
        card.notes.append("All of these candidates are modifiable: their nouns have usual adjectives.")
    return card


def _breakdowns(title: str, table: pd.DataFrame, subset: str) -> Card:
    card = Card(title)
    for breakdown, heading in _BREAKDOWNS.items():
        rows = _named(table, subset, breakdown)
        if breakdown == "pattern":
            rows["group"] = [pattern_named(name).label for name in rows["group"]]
        if rows["group"].nunique() > 1 or breakdown == "frequency":
            frame = rows.pivot(index="Measure", columns="group", values="f_measure")
            frame = frame.loc[rows["Measure"].unique(), rows["group"].unique()].reset_index()
            sizes = {str(row.group): f"Judged: {row.judged:,}. Hits: {row.hits:,}." for row in rows.itertuples()}
            card.sheets.append(
                Listing(f"{table['reference'].iloc[0]}-{subset}-{breakdown}", heading, frame, help=sizes)
            )
    return card
