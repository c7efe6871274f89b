"""A plan as a table: every item of a study, controls included, with its number of ratings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.base.files import Source
from collolab.core.base.options import names_in
from collolab.core.base.tables import numbers, open_table, refuse_rows, with_header
from collolab.core.judgements.design.allocation import Allocation
from collolab.core.judgements.options import GOALS, MEASURES
from collolab.core.judgements.panel import ITEM_COLUMNS, PAIR

# The last five are the same in every row: what the items were chosen for, the difference that they can detect, and
# a name by which a follow-up's rows can be told from those above them.
PLAN_COLUMNS = [*ITEM_COLUMNS, "role", "ratings", "goal", "measures", "k", "detectable", "plan"]


@dataclass(frozen=True, eq=False)
class StudyPlan:
    """What an evaluation needs to know of a plan. A follow-up is another look at the answer."""

    items: pd.DataFrame  # node, pattern and collocate of the candidates that were to be rated, up to this look
    goal: str = MEASURES
    measures: Sequence[str] = ()
    k: int | None = None
    look: int = 1
    previous: "StudyPlan | None" = None  # the look before, if its ratings are there too

    @property
    def nodes(self) -> list[str]:
        return self.items["node"].unique().tolist()

    def after(self, previous: "StudyPlan | None") -> "StudyPlan":
        if previous is None:
            return self
        items = pd.concat([previous.items, self.items], ignore_index=True)
        return replace(self, items=items, look=max(self.look, previous.look + 1), previous=previous)

    def table(self) -> pd.DataFrame:
        rows = self.items.assign(goal=self.goal, measures=",".join(self.measures), k=self.k, look=self.look)
        if self.previous is None:
            return rows
        return pd.concat([self.previous.table(), rows.iloc[len(self.previous.items) :]], ignore_index=True)


def plan_table(allocation: Allocation, controls: pd.DataFrame) -> pd.DataFrame:
    """The candidates and then the `controls`, which share the ratings that the raters give to their role."""
    design = allocation.design
    parts = [allocation.items.assign(role="candidate")]
    for role, rows in controls.groupby("role", sort=False):
        total = allocation.raters * min(allocation.each[str(role)], len(rows))
        ratings = total // len(rows) + (np.arange(len(rows)) < total % len(rows))
        parts.append(rows.assign(ratings=ratings)[ratings > 0])
    table = pd.concat(parts, ignore_index=True)[[*ITEM_COLUMNS, "role", "ratings"]]
    table = table.assign(goal=design.goal, measures=",".join(allocation.measures), k=design.depth)
    table["plan"] = f"plan-{crc32(table.to_csv().encode()):08x}"
    detectable = allocation.forecast.detectable
    return table.assign(detectable=round(detectable, 3) if np.isfinite(detectable) else np.nan)[PLAN_COLUMNS]


def read_plan(source: Source) -> StudyPlan:
    """From a table with node and collocate, in which a follow-up's rows stand under those of the plan before it.

    Without the column `goal`, it is a plan to compare measures.
    """
    with open_table(source) as file:
        table = with_header(file.cells, ["node", "collocate"])
        if "role" in table:
            table = table[table["role"].str.lower().isin(["", "candidate"])]
        if len(table) and not table["collocate"].iloc[-1]:
            table = table.iloc[:-1]  # a total or a remark under the table
        if table.empty:
            raise InputError("has no candidates to rate.")
        refuse_rows(table, table["node"].eq("") | table["collocate"].eq(""), "needs a node and a collocate.")
        table = table.reindex(columns=[*PLAN_COLUMNS, "look"], fill_value="").astype("str")
        about = table.loc[:, "goal":]
        # A row that was added by hand belongs to the plan above it.
        table[about.columns] = about.mask(about.eq("").all(axis="columns"), axis="index").ffill().bfill().fillna("")
        plan = None
        for _, rows in table.groupby(list(about), sort=False):
            plan = _one_look(rows).after(plan)
    assert plan
    return plan


def _one_look(rows: pd.DataFrame) -> StudyPlan:
    first = rows.iloc[0]
    goal = first["goal"].lower() or MEASURES
    if goal not in GOALS:
        raise InputError(f"has the goal '{goal}', which is not one of {', '.join(GOALS)}.")
    given = {name: int(numbers(rows, name, whole=True).iloc[0]) for name in ("k", "look") if first[name]}
    items = rows[PAIR].reset_index(drop=True)
    return StudyPlan(items, goal, names_in(first["measures"]), given.get("k"), max(given.get("look", 1), 1))
