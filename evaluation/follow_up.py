"""The survey that would best settle what an evaluation leaves open."""

from typing import Any, NamedTuple

import pandas as pd

from collolab.core.base.errors import InputError
from collolab.core.judgements.options import ITEMS_PER_RATER, MEASURES, PREDICTORS, Design, refuse_too_many
from collolab.core.judgements.panel import ITEM_COLUMNS
from collolab.core.linguistics.keys import pair_keys
from collolab.core.metrics.conclusion import listing
from collolab.core.metrics.references import GOLD
from collolab.core.study.results import Results
from collolab.core.study.study import LEARNED
from evaluation.analysis import Analysis
from survey import planning
from survey.models import Survey
from survey.services import follow_up_fields, survey_from_items

RATERS = 30


class Offer(NamedTuple):
    """Without `rivals`, it is a survey of the unrated items."""

    text: str
    rivals: list[str]


def unrated(results: Results) -> pd.DataFrame:
    """What the comparison needs and nobody rated, in the lists that were rated at all."""
    outcome = results.outcome(GOLD)
    return results.comparison.table.iloc[outcome.unrated][ITEM_COLUMNS]


def offer(analysis: Analysis) -> Offer | None:
    results, extraction = analysis.results, analysis.extraction
    outcome = results.outcomes[0]
    plan = results.study.plan
    if not outcome.reference.is_gold or extraction is None or (plan and plan.goal == PREDICTORS):
        return None
    conclusion, options = results.conclusions[outcome], results.options
    rivals = [name for name in conclusion.leaders if name in conclusion.measures]
    # A plan is made for top lists as they stand, and a learned one changes with every rating.
    can_be_planned = options.depth and not (options.pooled or options.rated_only or LEARNED in rivals)
    if len(rivals) > 1 and can_be_planned and not conclusion.underrated:
        text = (
            "The answer is open. If the gap that remains is too small to matter to you, use any measure that may be "
            f"the best. Otherwise, a follow-up for {RATERS} raters would rate only where {listing(rivals)} differ"
        )
        if planning.has_more_nodes(extraction, len(results.comparison.nodes)):
            return Offer(f"{text}, on new nodes while there are any.", rivals)
        return Offer(f"{text}. It will add little, since these candidates have no further nodes.", rivals)
    missing = len(outcome.unrated)
    if not missing or (outcome.is_planned and not conclusion.underrated):
        return None
    items = "1 item in the top lists has" if missing == 1 else f"{missing:,} items in the top lists have"
    return Offer(f"{items} not been rated.", [])


def build_follow_up(analysis: Analysis) -> Survey:
    results, offered = analysis.results, offer(analysis)
    if offered is None or analysis.gold is None or analysis.extraction is None:
        raise InputError("Nothing is left open that more ratings would settle.")
    fields: dict[str, Any] = follow_up_fields(analysis.surveys, analysis.gold.scale)
    fields["name"] = f"Follow-up to {analysis.gold}"[:200]
    # What has a score must not turn into a control.
    fields["redrawn"] = sorted(set(pair_keys(results.outcome(GOLD).reference.pairs)))
    if not offered.rivals:
        items = unrated(results)
        refuse_too_many(len(items))
        return survey_from_items(analysis.project, items, extraction=analysis.extraction, **fields)
    outcome, comparison = results.outcomes[0], results.comparison
    rated = comparison.lists.loc[outcome.covered & (comparison.sizes > 0), "node"].unique().tolist()
    budget = RATERS * fields.get("items_per_rater", ITEMS_PER_RATER)
    look, k = results.conclusions[outcome].look + 1, results.options.depth
    design = Design(offered.rivals, k, nodes=rated, goal=MEASURES, budget=budget, new_first=True, look=look)
    return planning.build_survey(analysis.extraction, design, **fields)
