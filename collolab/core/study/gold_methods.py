"""The facts that the methods tell of the ratings and the gold standard. `gold_methods.txt` words them."""

from dataclasses import replace

from collolab.core.base.wording import sentence
from collolab.core.judgements.gold.scores import METHODS, RATINGS_FOR_VERDICT
from collolab.core.judgements.gold.screening import Exclusion
from collolab.core.judgements.gold.standard import Gold, camp_sizes
from collolab.core.metrics.references import GOLD
from collolab.core.study.results import Results
from collolab.core.study.study import Facts

# The facts that `gold_facts` takes from the ratings.
COMPUTED_FACTS = {
    "raters",
    "excluded",
    "screening",
    "method",
    "alpha",
    "alpha_low",
    "alpha_high",
    "alpha_level",
    "alpha_items",
}
# Up to release 0.2.0, anchors had to lead distractors by this share of the scale.
_FIXED_LEAD = 0.375


def gold_facts(gold: Gold, facts: Facts) -> Facts:
    """`facts` with what the methods tell of a gold standard that its items do not."""
    found = gold.agreement
    return replace(
        facts,
        raters=int(gold.retained.sum()),
        excluded=int((~gold.retained).sum()),
        screening=sentence("gold.txt", "screening", _screening(gold)),
        method=METHODS[gold.method].label,
        alpha=found.alpha,
        alpha_low=found.low,
        alpha_high=found.high,
        alpha_level=found.level,
        alpha_items=found.items,
    )


def _screening(gold: Gold) -> dict[str, object]:
    raters, roles = gold.raters, gold.controls["role"]
    anchors, distractors = roles.eq("anchor").sum(), roles.eq("distractor").sum()
    applies = {
        Exclusion.CONTROLS: anchors and distractors,
        Exclusion.LOW_ANCHORS: anchors and not distractors,
        Exclusion.HIGH_DISTRACTORS: distractors and not anchors,
        Exclusion.MISSED_CHECKS: raters.get("checks", raters["missed_checks"]).any(),
    }
    causes = set(raters.get("exclusion", ()))
    by_hand = raters.loc[raters["overridden"], "excluded"]
    return {
        "grounds": gold.screen and [ground for ground in Exclusion if applies.get(ground) or ground in causes],
        "fixed_lead": "exclusion" not in raters and _FIXED_LEAD * gold.scale.range,
        "anchors": anchors,
        "distractors": distractors,
        "failed": raters["failed"].sum(),
        "faulty": gold.controls["faulty"].sum(),
        "dropped": by_hand.sum(),
        "kept": (~by_hand).sum(),
        "camps": camp_sizes(raters),
    }


def scored(results: Results) -> dict[str, object] | None:
    if results.rated is None:
        return None
    rated, reference = results.rated.reindex(columns=["ratings", "hit", "verdict", "low"]), results.references[GOLD]
    clear = rated[rated["hit"] & rated["verdict"].eq("collocation")]
    names = {method.label: name for name, method in METHODS.items()}
    method = results.study.facts.method or ""
    return {
        "simulated": reference.simulated,
        "size": len(rated),
        "ratings": rated["ratings"].sum(),
        "method": names.get(method, method),
        "has_means": "mean" in results.rated,
        "hits": rated["hit"].sum(),
        "clear_hits": len(clear),
        # Some verdicts then rest on a few judges, and not on an interval.
        "by_judges": (clear["ratings"].lt(RATINGS_FOR_VERDICT) | clear["low"].le(0)).any(),
        "candidates": (reference.rows_of(results.comparison.table) >= 0).sum(),
    }
