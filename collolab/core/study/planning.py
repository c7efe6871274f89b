"""A plan from candidates, for the command, the notebook and study files."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from collolab.core.association.contingency import require_counts
from collolab.core.association.scoring import default_measures
from collolab.core.base.errors import Note
from collolab.core.base.wording import sentence
from collolab.core.judgements.controls import Material, draw_controls
from collolab.core.judgements.design.allocation import Allocation, allocate
from collolab.core.judgements.design.plans import StudyPlan, plan_table
from collolab.core.judgements.options import Design
from collolab.core.linguistics.guessing import language_code, language_of
from collolab.core.metrics.table import study_nodes

if TYPE_CHECKING:
    from collolab.core.corpus.index.store import Index


@dataclass(frozen=True, eq=False)
class Planning:
    table: pd.DataFrame  # with `plans.PLAN_COLUMNS`, and each row's share of the `cost` if that is known
    allocation: Allocation
    plan: StudyPlan
    notes: list[Note]

    def __str__(self) -> str:
        return sentence("plan.txt", "summary", self.allocation, self.table["ratings"].sum(), self.allocation.cost)


def make_plan(
    candidates: pd.DataFrame, design: Design, seed: int = 0, lang: str | None = None, index: "Index | None" = None
) -> Planning:
    """The corpus's `index` gives better controls than the candidates alone."""
    require_counts(candidates)
    lang = language_code(lang) or (index and index.lang) or language_of(candidates["phrase"]) or "und"
    typed = study_nodes(candidates, design.nodes, lang, index) if design.nodes else ()
    design = replace(design, measures=design.measures or default_measures(candidates), nodes=typed)
    allocation = allocate(candidates, design, seed=seed, lang=lang, index=index)
    material = Material(candidates, lang, index, with_model=design.with_model)
    controls = draw_controls(material, allocation.items, allocation.counts["distractor"], seed)
    notes = list(allocation.notes)
    if lang == "und":
        notes.append(Note("language", "The language was not recognised. Name it for better controls.", "lang"))
    if unfit := list(allocation.unfit):
        notes.append(Note("unfit", f"Left out as unfit to show ({len(unfit):,}): {', '.join(unfit[:20])}."))
    for role in ("anchor", "distractor"):
        found, needed = controls["role"].eq(role).sum(), allocation.each[role]
        if found < needed:
            text = f"Each rater should get {needed} {role}s, and {found} could be drawn. Add more: the budget allows."
            notes.append(Note("controls", text))
    plan = StudyPlan(allocation.items[["node", "pattern", "collocate"]], design.goal, allocation.measures, design.depth)
    table = plan_table(allocation, controls)
    if allocation.cost.money is not None:
        table["cost"] = allocation.cost.money * table["ratings"] / table["ratings"].sum()
    return Planning(table, allocation, plan, notes)
