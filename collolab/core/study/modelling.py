"""What predicts the ratings: the measures, an experiment's conditions, and groups of raters."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np
import pandas as pd

from collolab.core.association.measures import label, lower_is_stronger
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.tables import column_name
from collolab.core.base.wording import paragraphs, render, sentence
from collolab.core.base.work import Progress, reported, silent, threads
from collolab.core.charts.evaluation import rating_against_measure
from collolab.core.corpus.search.query import CANDIDATE_COLUMNS
from collolab.core.judgements.gold.labels import LABEL
from collolab.core.judgements.gold.standard import BACKGROUND, Gold
from collolab.core.judgements.options import PREDICTORS
from collolab.core.metrics.conclusion import Conclusion
from collolab.core.metrics.evidence import FEWEST_RATERS
from collolab.core.metrics.mixed import Fit, Formula, fit
from collolab.core.metrics.references import GOLD
from collolab.core.metrics.significance import interval_ends
from collolab.core.study.results import Results, evaluate
from collolab.core.study.sections import Card, Listing, Plot, Section
from collolab.core.study.study import Study

LOG_F = "log_f"
MOST_VALUES = 12
# Columns of predictors, with their names for the reader.
Terms = dict[str, str]


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    kind: str  # alone, beyond, difference or slope
    terms: Terms  # those whose effects are reported
    formula: Formula


class Modelling:
    """Mixed models of the ratings in `gold`, by the measures of `study` and the labels or background answers in `by`.

    If none of the rated items is a candidate, only `by` is compared, unless the candidates are `needed`.
    """

    def __init__(
        self,
        gold: Gold,
        study: Study | None = None,
        by: Sequence[str] = (),
        progress: Progress = silent,
        needed: bool = False,
    ) -> None:
        self.conclusion: Conclusion | None = None
        self.simulated = gold.simulated
        items = gold.items.filter(regex=f"^(item|node|pattern|collocate|simulated|{LABEL}.*)$")
        measures: Sequence[str] = []
        if study:
            results = evaluate(replace(study, options=replace(study.options, metric="spearman", reference=GOLD)))
            if results.by_reference[GOLD].judged.any():
                [self.conclusion] = results.conclusions.values()
                measures = results.comparison.measures
                scores = _scores(gold, results)
                items = items.drop(columns=scores.columns, errors="ignore").join(scores)
            elif needed:
                raise InputError("None of the rated items is among the candidates.")
        if not measures and not by:
            raise InputError(
                "Give candidates, whose measures are to predict the ratings, or a column to compare them by."
            )
        rated = _ratings(gold, items)
        design = _Design(rated, measures, [_grouping(rated, name) for name in by])
        self.table = design.table  # a row for each rating that the models use
        self.left_out = len(rated) - len(self.table)  # ratings that lack a measure, a label or an answer
        # The raters or the items, whichever are fewer. Very few raters are not taken as a sample.
        raters, size = self.table[["rater", "item"]].nunique()
        self.sample = size if raters < FEWEST_RATERS else min(raters, size)
        self.fits = _fitted(design.models(), self.table, progress)

    def __repr__(self) -> str:
        """The findings in words."""
        lines = ["These ratings are simulated."] if self.simulated else []
        if self.conclusion:
            lines.append(str(self.conclusion))
        return "\n".join(chain(lines, *map(self.said, ["measures", "conditions", "slopes", "notes"])))

    @cached_property
    def effects(self) -> pd.DataFrame:
        from scipy.special import stdtr, stdtrit

        rows = []
        for model, found in self.fits.items():
            degrees = max(self.sample - len(found.formula.fixed) - 1, 1)
            for column, term in model.terms.items():
                estimate, se = found.coefficients[column]
                # Maximum likelihood divides by the sample's size, where a t-test divides by its degrees of freedom.
                error = se * np.sqrt(self.sample / degrees)
                half, p = stdtrit(degrees, 0.975) * error, 2 * stdtr(degrees, -abs(estimate) / error)
                rows.append(
                    (model.name, term, estimate, se, estimate - half, estimate + half, p, found.aic, model.kind)
                )
        columns = ["model", "term", "estimate", "se", "low", "high", "p", "aic", "kind"]
        return self._marked(pd.DataFrame(rows, columns=columns))

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Each measure's mean rank correlation with the ratings, with its 95% interval."""
        found = self.conclusion
        if not found or not found.means:
            return pd.DataFrame(columns=["measure", "correlation", "low", "high", "may_be_best"])
        table = pd.DataFrame({"measure": found.measures, "correlation": map(found.means.get, found.measures)})
        table = table.assign(**interval_ends(table["correlation"].to_numpy(), found.margins, "spearman"))
        return self._marked(table.assign(may_be_best=table["measure"].map(found.may_be_best)))

    @property
    def script(self) -> str:
        """R takes a string as JSON writes it, if letters beyond ASCII stay as they are."""
        return render("model.R", model=self, quoted=partial(json.dumps, ensure_ascii=False))

    def files_for_r(self) -> dict[str, bytes]:
        return {"ratings.csv": to_csv(self.table), "model.R": self.script.encode()}

    def said(self, part: str, cite: Callable[[str], str] = str) -> list[str]:
        """The paragraphs of one part of model.txt."""
        has_ranks = any(map(lower_is_stronger, self.effects["term"]))
        return paragraphs(
            "model.txt", part=part, model=self, cite=cite, label=label, has_ranks=has_ranks, fewest_raters=FEWEST_RATERS
        )

    def sections(self, goal: str = "") -> list[Section]:
        """`goal` is the one for which a survey's items were chosen."""
        answer, plots = [], []
        if found := self.conclusion:
            table = self.correlations.sort_values("correlation", ascending=False)
            table["Measure"] = table["measure"].map(label)
            sheet = Listing("model-correlations", "", table, ["Measure", "correlation", "model.low"])
            card = Card("Rank correlation with the ratings", [], [sheet], found.headline, [found.detail, found.scope])
            if goal and goal != PREDICTORS:
                card.notes.append(sentence("plan.txt", "other_goal", goal))
            plots = [self._plot(measure) for measure in table["measure"]]
            answer = [card, *plots[:1]]
        unit = "in points of the scale for one standard deviation"
        across_nodes = (
            "A model compares the items of all nodes, and a rank correlation those of one list, so they may favour "
            "different measures."
        )
        of_measures = self._card(
            "measures", alone=f"Each measure alone, {unit}", beyond=f"Each measure beyond log frequency, {unit}"
        )
        of_conditions = self._card("conditions", difference="Differences, in points of the scale")
        of_slopes = self._card("slopes", slope=f"Each measure's effect within each group, {unit}")
        [*of_measures, *of_conditions][0].notes.extend(self.said("notes"))
        sections = [
            Section("", "", answer),
            Section("How far does each measure move a rating?", across_nodes, of_measures),
            Section("Do conditions or groups differ?", "", of_conditions),
            Section("Does a measure work alike in each?", "", of_slopes),
            Section("The other measures' plots", "", plots[1:], folded=True),
        ]
        return [section for section in sections if section.panels]

    def _plot(self, measure: str) -> Card:
        items = self.table.groupby("item").agg(score=(measure, "first"), rating=("rating", "mean"))
        caption = "Each dot is an item. The line joins the means of ten bands with equally many."
        return Card(label(measure), [Plot(f"rating-{measure}", caption, rating_against_measure(items, measure))])

    def _card(self, part: str, **captions: str) -> list[Card]:
        """With a table for each of these kinds of model. Without any such model there is no card."""
        sheets = []
        for kind, caption in captions.items():
            rows = self.effects[self.effects["kind"] == kind]
            shown = ["term", "estimate", "se", "model.low", "model.p"]
            if part == "measures":
                rows = rows.assign(Measure=rows["term"].replace(LOG_F, "Log frequency").map(label)).sort_values("aic")
                shown = ["Measure", *shown[1:], "aic"]
            if len(rows):
                sheets.append(Listing(f"model-{kind}", caption, rows, shown, digits=3))
        return [Card("", sheets=sheets, text=self.said(part))] if sheets else []

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(simulated=True) if self.simulated else table


def _scores(gold: Gold, results: Results) -> pd.DataFrame:
    """The counts and measures of the rated items that are candidates, under those items' own index."""
    comparison, outcome = results.comparison, results.by_reference[GOLD]
    scores = comparison.table.filter([name for name in CANDIDATE_COLUMNS if name != "phrase"])
    for name in comparison.measures:
        scores[name] = comparison.ranking.values(name)
    if "n" in scores:
        scores[LOG_F] = np.log2(scores["f"].clip(lower=1))
    # An entry counts the items that have a score.
    entries = outcome.reference.pairs["entry"].array[outcome.pair[outcome.judged]]
    scores = scores[outcome.judged].set_axis(gold.items["score"].dropna().index[entries])
    scores = scores.sort_values("f", ascending=False)
    return scores[~scores.index.duplicated()]


def _ratings(gold: Gold, items: pd.DataFrame) -> pd.DataFrame:
    """The retained raters' ratings, with all that is known of the item and the rater."""
    # Two items may be worded alike.
    items.loc[items["item"].duplicated(), "item"] = items["item"] + " #" + items.index.astype("str")
    panel = gold.panel.of_raters(gold.retained)
    raters = gold.raters.filter(regex=f"^(rater$|{BACKGROUND})").iloc[panel.rater].reset_index(drop=True)
    table = raters.join(items.iloc[panel.item].reset_index(drop=True)).assign(rating=panel.value)
    return table[list(dict.fromkeys(["rater", "item", "rating", *items, *raters]))]


def _grouping(table: pd.DataFrame, typed: str) -> str:
    names = {bare(name): name for name in table.filter(regex=f"^({LABEL}|{BACKGROUND}|pattern$)").columns}
    for short, name in names.items():
        if column_name(typed) in (column_name(short), column_name(name)):
            return name
    raise InputError(
        f"The ratings have no label or answer '{typed}'. They have: {', '.join(names) or 'none'}.", setting="by"
    )


def bare(column: str) -> str:
    return column.removeprefix(LABEL).removeprefix(BACKGROUND)


def _fitted(models: list[Model], table: pd.DataFrame, progress: Progress) -> dict[Model, Fit]:
    first = fit(table, models[0].formula)
    with threads() as workers:
        others = workers.map(lambda model: fit(table, model.formula, first), models[1:])
        fits = [first, *reported(others, len(models), progress, "Fitting the models")]
    return dict(zip(models, fits, strict=True))


class _Design:
    """Builds the models, and adds their predictors to the table under names that R takes as they are."""

    def __init__(self, ratings: pd.DataFrame, measures: Sequence[str], groupings: list[str]) -> None:
        table = ratings.replace(dict.fromkeys(groupings, ""), np.nan)
        self.table = table = table.dropna(subset=[*measures, *groupings], ignore_index=True)
        self._measures = [name for name in measures if table[name].nunique() > 1]
        self._groupings = groupings
        self._columns: dict[str, str] = {}
        sizes = table.filter(["rater", "item", "node"]).replace("", np.nan).dropna(axis="columns").nunique()
        if table["item"].nunique() < 3 or table["rating"].nunique() < 2:
            raise InputError(
                "A model needs ratings that differ, of three items or more that have every measure and label."
            )
        # A node with one item is that item, and a factor with a level for each rating is the residual.
        if sizes.get("node") == sizes["item"]:
            del sizes["node"]
        self._factors = sizes[sizes.between(2, len(table) - 1)]
        if self._factors.empty:
            raise InputError("A mixed model needs several raters, or several items for a node.")

    def models(self) -> list[Model]:
        models = [self._model(bare(name), "difference", self._contrasts(name)) for name in self._groupings]
        models += [self._model(name, "alone", self._standardised(name)) for name in self._measures]
        if LOG_F in self.table and self.table[LOG_F].nunique() > 1:
            frequency = self._standardised(LOG_F)
            models.append(self._model(LOG_F, "alone", frequency))
            for name in self._measures:
                if name != "freq":
                    terms = self._standardised(name)
                    models.append(self._model(f"{name} + {LOG_F}", "beyond", terms, fixed=terms | frequency))
        models += [self._slopes(measure, name) for name in self._groupings for measure in self._measures]
        if not models:
            raise InputError("The rated items all have the same scores, so no measure can predict their ratings.")
        return models

    def _slopes(self, measure: str, grouping: str) -> Model:
        [column], contrasts = self._standardised(measure), self._contrasts(grouping)
        terms: Terms = {}
        for value in sorted(self.table[grouping].unique()):
            within = self.table[column] * self.table[grouping].eq(value)
            terms |= self._term(f"{bare(grouping)} = {value}: {measure}", within)
        return self._model(f"{measure} by {bare(grouping)}", "slope", terms, contrasts | terms, [column, *contrasts])

    def _contrasts(self, grouping: str) -> Terms:
        """Each value against the first. Centred, a random slope spreads the two alike."""
        values = sorted(self.table[grouping].unique())
        terms: Terms = {}
        if not 1 < len(values) <= MOST_VALUES:
            text = f"Comparing by {bare(grouping)} takes 2 to {MOST_VALUES} values, and it has {len(values):,}."
            raise InputError(text, setting="by")
        for value in values[1:]:
            centred = self.table[grouping].eq(value) - 1 / len(values)
            terms |= self._term(f"{bare(grouping)}: {value} − {values[0]}", centred)
        return terms

    def _standardised(self, measure: str) -> Terms:
        of_items = self.table.drop_duplicates("item")[measure]
        return self._term(measure, (self.table[measure] - of_items.mean()) / of_items.std())

    def _term(self, name: str, values: pd.Series) -> Terms:
        column = self._columns.setdefault(name, f"x{len(self._columns) + 1}")
        self.table[column] = values
        return {column: name}

    def _model(
        self, name: str, kind: str, terms: Terms, fixed: Iterable[str] = (), varying: Iterable[str] = ()
    ) -> Model:
        """Its `fixed` effects, and those that are `varying`, are by default its terms.

        An effect varies by rater or by item wherever one of them has several ratings at each of its values.
        """
        slopes = []
        for factor in ("rater", "item"):
            groups = self.table.groupby(factor)
            if self._factors.get(factor, 0) >= FEWEST_RATERS and groups.size().median() > 2:
                slopes += [(column, factor) for column in varying or terms if groups[column].nunique().median() > 1]
        return Model(name, kind, terms, Formula(list(fixed or terms), list(self._factors.index), slopes))
