"""Which raters to leave out: those whose answers to the controls could be guesses."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from collolab.core.base.arrays import changes
from collolab.core.judgements.panel import Panel, ratio
from collolab.core.judgements.scale import Scale

# Anchors must lead distractors by this many standard errors, which one guesser in 28 reaches. So few controls that a
# careful rater often would not either need only a lead of this many of the rater's standard deviations.
LEAST_Z, ENOUGH_LEAD = 1.8, 1.55
# Who falls short may make it up by agreeing with others on the candidates. Disagreeing never counts against anyone.
LEAST_Z_WITH_CANDIDATES, LEAST_Z_TO_MAKE_UP = 2.3, 0.5
# Of the scale's range. Without it, one stray answer would pass a rater who is otherwise constant.
LEAST_SD = 0.15
CONTROLS_TO_SCREEN = 2
RATINGS_TO_FAULT = 5
MISSES_TO_EXCLUDE = 2
UNKNOWNS_TO_EXCLUDE = 5
# The background of a rater who was let through, to be paid, after an answer that would have screened them out.
SCREENING, FAILED = "screening_result", "failed"


class Exclusion(StrEnum):
    CONTROLS = "controls"
    LOW_ANCHORS = "low_anchors"
    HIGH_DISTRACTORS = "high_distractors"
    MISSED_CHECKS = "missed_checks"
    UNKNOWN_WORDS = "unknown_words"
    INELIGIBLE = "ineligible"


REASONS = {
    Exclusion.INELIGIBLE: "Did not pass the screening questions.",
    Exclusion.MISSED_CHECKS: f"Missed {MISSES_TO_EXCLUDE} attention checks or more.",
    Exclusion.CONTROLS: "Did not rate anchors clearly above distractors.",
    Exclusion.LOW_ANCHORS: "Did not rate anchors above the midpoint.",
    Exclusion.HIGH_DISTRACTORS: "Did not rate distractors below the midpoint.",
    Exclusion.UNKNOWN_WORDS: "Did not know the word in most items.",
}


class Override(NamedTuple):
    """The researcher's decision on one rater, in place of the screening's."""

    exclude: bool
    reason: str


def overrides_of(exclude: Iterable[str], keep: Iterable[str]) -> dict[str, Override]:
    """Overrides without reasons, as commands, Python and study files give them."""
    kept = dict.fromkeys(keep, Override(False, "Kept by hand."))
    return kept | dict.fromkeys(exclude, Override(True, "Left out by hand."))


def faulty_controls(answers: Panel, role: Any, scale: Scale) -> np.ndarray:
    """The anchors and distractors that most raters put on the wrong side. `role` has an element for each item."""
    side = np.select([role == "anchor", role == "distractor"], [1, -1])
    controls = answers.of_items(side != 0).rated()
    return (side * (controls.item_medians() - scale.midpoint) < 0) & (controls.per_item >= RATINGS_TO_FAULT)


def screen_raters(
    answers: Panel, role: Any, expected: np.ndarray, scale: Scale, ineligible: Any = False
) -> pd.DataFrame:
    """Each rater's results on the controls, and their `exclusion`, which is empty for most.

    `answers` has NaN for "I don't know this word". `role` has an element for each item, and `expected` for each answer.
    """
    rated = answers.rated().of_items(role != "attention")
    kinds = [role == "anchor", role == "distractor", role == "candidate"]
    anchors, distractors = map(rated.of_items, kinds[:2])
    controls = anchors.per_rater + distractors.per_rater
    is_check = (role == "attention")[answers.item] & ~np.isnan(expected)
    missed = answers.where(is_check & (expected != answers.value)).per_rater
    unknown = answers.where(np.isnan(answers.value)).per_rater

    has_both = anchors.present & distractors.present
    has_one_kind = ~has_both & (controls >= CONTROLS_TO_SCREEN)
    # In each rater's z-scores, keeping to the middle of the scale does no harm.
    scores = rated.standardised(LEAST_SD * scale.range)
    failures = {
        Exclusion.INELIGIBLE: ineligible,
        Exclusion.MISSED_CHECKS: missed >= MISSES_TO_EXCLUDE,
        Exclusion.CONTROLS: has_both & ~_beyond_guessing(*map(scores.of_items, kinds)),
        Exclusion.LOW_ANCHORS: has_one_kind & (anchors.rater_means() <= scale.midpoint),
        Exclusion.HIGH_DISTRACTORS: has_one_kind & (distractors.rater_means() >= scale.midpoint),
        # Rare words are no fault of a rater's, so whoever rated an anchor is judged by the controls alone.
        Exclusion.UNKNOWN_WORDS: (unknown >= UNKNOWNS_TO_EXCLUDE)
        & (2 * unknown > answers.per_rater)
        & ~anchors.present,
    }
    return pd.DataFrame(
        {
            "controls": controls,
            "anchors": anchors.rater_means(),
            "distractors": distractors.rater_means(),
            "checks": answers.where(is_check).per_rater,
            "missed_checks": missed,
            "exclusion": np.select(list(failures.values()), list(map(str, failures)), ""),
        }
    )


def _beyond_guessing(anchors: Panel, distractors: Panel, candidates: Panel) -> np.ndarray:
    lead = anchors.rater_means() - distractors.rater_means()
    z = lead / np.sqrt(ratio(1, anchors.per_rater) + ratio(1, distractors.per_rater))
    consensus = candidates.centred(candidates.predicted_by(candidates.present))
    # Stouffer's sum, in which a control weighs as much as a candidate that lies one standard deviation from the mean.
    controls = anchors.per_rater + distractors.per_rater
    evidence = z * np.sqrt(controls) + candidates.rater_sums(candidates.value * consensus)
    with_candidates = evidence / np.sqrt(controls + candidates.rater_sums(consensus**2))
    made_up = (with_candidates >= LEAST_Z_WITH_CANDIDATES) & (z >= LEAST_Z_TO_MAKE_UP)
    return (z >= LEAST_Z) | (lead >= ENOUGH_LEAD) | made_up


def longest_runs(panel: Panel, position: np.ndarray) -> np.ndarray:
    """Each rater's longest run of one answer."""
    ordered = panel.where(np.lexsort((position, panel.rater))).rated()
    starts = np.flatnonzero(changes(ordered.rater) | changes(ordered.value))
    longest = np.zeros(panel.raters, int)
    np.maximum.at(longest, ordered.rater[starts], np.diff(starts, append=len(ordered)))
    return longest
