"""The gold standard: from a table of ratings to a score, an interval and a verdict per item."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collolab.core.base.arrays import stable_order
from collolab.core.base.errors import InputError
from collolab.core.base.tables import numbers
from collolab.core.judgements.checks import ROLES, checked, refuse_repeats, repeats
from collolab.core.judgements.gold import screening
from collolab.core.judgements.gold.agreement import Agreement, Level, agreement
from collolab.core.judgements.gold.labels import label_columns
from collolab.core.judgements.gold.scores import DEFAULT_METHOD, METHODS, Estimate
from collolab.core.judgements.panel import PAIR, Panel, first_cells, item_codes, ratio
from collolab.core.judgements.scale import Scale

BACKGROUND = "background_"
# A longer scale is a slider.
MOST_ORDINAL_POINTS = 11
# A spreadsheet's cell holds 32,767 characters.
_MOST_LISTED = 1000
_SOURCE = re.compile(r"^(?:(?:survey|import) \d+: )*")


@dataclass(frozen=True)
class Gold:
    """`items` has a row per candidate, `raters` one per rater, and `controls` one per anchor and distractor."""

    items: pd.DataFrame
    raters: pd.DataFrame
    controls: pd.DataFrame
    scale: Scale
    method: str
    screen: bool
    seed: int
    # Everyone's ratings of the candidates, numbered as the rows of `items` and `raters`, and the retained raters'.
    panel: Panel
    kept: Panel
    # Adaptive assignment repeats the doubtful items, which would lower alpha, so alpha takes these ratings alone.
    uniform: Panel
    estimate: Estimate

    @property
    def retained(self) -> np.ndarray:
        return ~self.raters["excluded"].to_numpy()

    @property
    def simulated(self) -> bool:
        return "simulated" in self.raters

    @cached_property
    def level(self) -> Level:
        if self.scale.range < MOST_ORDINAL_POINTS and self.scale.step(self.panel.value) == 1:
            return "ordinal"
        return "interval"

    @cached_property
    def alpha(self) -> float | None:
        """Of the retained raters. It is None where it is undefined, or would rest on too few items."""
        return agreement(self.uniform.of_raters(self.retained), self.level).alpha

    @cached_property
    def agreement(self) -> Agreement:
        """The same with its bootstrap interval, raw agreement and what it rests on."""
        return agreement(self.uniform.of_raters(self.retained), self.level, self.seed)

    def estimate_from(self, ratings: Panel, like: Estimate | None = None) -> Estimate:
        return METHODS[self.method].estimate(ratings, self.scale, like)


def camp_sizes(raters: pd.DataFrame) -> list[int]:
    """From a gold standard's table of raters. It is empty where they form no camps."""
    return raters["camp"].value_counts().sort_index().tolist() if "camp" in raters else []


def source_of(rater: str) -> str:
    """What stands before a rater's own label where several surveys or files were combined, as in `survey 2: r7`."""
    return _SOURCE.findall(rater)[0]


def build_gold(
    ratings: pd.DataFrame,
    scale: tuple[int, int] = (1, 5),
    *,
    method: str = DEFAULT_METHOD,
    screen: bool = True,
    overrides: Mapping[str, screening.Override] = {},
    seed: int = 0,
) -> Gold:
    """Screen the raters and score the candidates. `ratings` has rater, item and rating; a blank rating is no answer."""
    scale = Scale.of(scale)
    table = checked(ratings, scale)
    answers, labels, names = _numbered(table)
    roles = names.pop("role")

    # A faulty control loses its role, and so screens nobody.
    faulty = screening.faulty_controls(answers, roles, scale)
    decisions = _screened(table, answers, pd.Categorical(roles.mask(faulty)), scale, screen)
    for label, override in overrides.items():
        if label not in labels:
            raise InputError(f"There is no rater '{label}' in these ratings.")
        decisions.loc[labels.get_loc(label), ["excluded", "reason", "overridden"]] = *override, True
    retained = ~decisions["excluded"].to_numpy()

    counted = answers.rated().of_raters(retained)
    mean = counted.item_means()
    variance = ratio(counted.item_sums((counted.value - mean[counted.item]) ** 2), counted.per_item - 1)
    described = names.pop("item").to_frame().assign(ratings=counted.per_item, mean=mean, sd=np.sqrt(variance))
    controls = described.assign(role=roles, faulty=faulty).join(names)[roles.isin(["anchor", "distractor"])]
    controls = controls.sort_values("role", kind="stable", ignore_index=True)

    is_candidate = table["role"].eq("candidate").to_numpy()
    asked = replace(answers.where(is_candidate), items=roles.eq("candidate").sum())
    panel = uniform = asked.rated()
    if "reason" in table:
        uniform = asked.where(table["reason"].ne("adaptive").to_numpy(bool)[is_candidate]).rated()
    kept = panel.of_raters(retained)
    estimate = METHODS[method].estimate(kept, scale)

    scores = {"score": estimate.score, "low": estimate.low, "high": estimate.high, "verdict": estimate.verdict}
    items = described.head(panel.items).assign(**scores).join(names)
    if scale != Scale():
        # Whoever reads the table from a file needs this to judge the plain mean.
        items["midpoint"] = scale.midpoint
    if unknown := asked.where(np.isnan(asked.value)).of_raters(retained):
        items["unknown"] = unknown.per_item
    items["rated_by"] = _rated_by(kept)

    raters = pd.DataFrame({"rater": labels, "ratings": panel.per_rater})
    raters = raters.assign(leniency=estimate.leniency, weight=estimate.weight)
    if estimate.camp.any():
        raters["camp"] = pd.Series(estimate.camp).where(estimate.camp > 0).rank(method="dense").astype("Int64")
    raters = raters.join(decisions)
    if "simulated" in table and table["simulated"].eq(True).any():
        items["simulated"] = raters["simulated"] = controls["simulated"] = True
    return Gold(items, raters, controls, scale, method, screen, seed, panel, kept, uniform, estimate)


def _numbered(table: pd.DataFrame) -> tuple[Panel, pd.Index, pd.DataFrame]:
    """The answers, the raters' labels, and each item's wording, role, lemmas and labels."""
    rater, labels = pd.factorize(table["rater"])
    wording = item_codes(table)
    refuse_repeats(table, repeats(table, rater, wording))
    # A wording in two roles is two items, and the candidates come first.
    role = pd.Categorical(table["role"], ROLES).codes.astype(int)
    item, _ = pd.factorize(role * len(table) + wording, sort=True)
    names = first_cells(table.filter(["item", "role", *PAIR, *label_columns(table)]), item)
    prefixes = labels.map(source_of)
    sources = [prefixes == prefix for prefix in prefixes.unique() if prefix]
    return Panel(rater, item, table["rating"].to_numpy(), len(labels), len(names), sources), labels, names


def _screened(table: pd.DataFrame, answers: Panel, role: Any, scale: Scale, screen: bool) -> pd.DataFrame:
    """Each rater's results on the controls, what follows from them, and their habits and background."""
    position, expected, seconds = (_numbers(table, name) for name in ("position", "expected", "seconds"))
    background = first_cells(table.filter(regex=f"^{BACKGROUND}"), answers.rater)
    ineligible = background.get(BACKGROUND + screening.SCREENING) == screening.FAILED
    # A blank with a place in the rater's order is "I don't know this word". Any other was never shown.
    shown = ~np.isnan(answers.value) | ~np.isnan(position)
    results = screening.screen_raters(answers.where(shown), role, expected[shown], scale, ineligible)
    failed = results["exclusion"].ne("")
    return results.assign(
        reason=results["exclusion"].replace(screening.REASONS),
        failed=failed,
        excluded=failed & screen,
        overridden=False,
        seconds=pd.Series(seconds).groupby(answers.rater).median(),
        longest_run=screening.longest_runs(answers, position),
    ).join(background)


def _numbers(table: pd.DataFrame, name: str) -> np.ndarray:
    return numbers(table, name, blank=True).to_numpy() if name in table else np.full(len(table), np.nan)


def _rated_by(panel: Panel) -> pd.Series:
    """Each item's raters, numbered from 1, and their ratings, as in "3:4 17:5". A verdict over raters needs them."""
    ordered = panel.where(stable_order([panel.item]))
    value, values = pd.factorize(ordered.value)
    raters = pa.array(np.arange(1, panel.raters + 1)).cast("string").take(ordered.rater)
    answers = pc.binary_join_element_wise(raters, pa.array(values).cast("string").take(value), ":")
    by_item = pa.ListArray.from_arrays(np.append(0, np.cumsum(panel.per_item)), answers)
    if panel.per_item.max(initial=0) > _MOST_LISTED:
        by_item = pc.list_slice(by_item, 0, _MOST_LISTED)
    return pd.Series(pc.binary_join(by_item, " "), dtype="str")
