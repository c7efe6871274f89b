"""The one way from a study to its results."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from collolab.core.association.scoring import (
    LIST_SIZE,
    default_measures,
    label_columns,
    with_fresh_ranks,
    with_list_sizes,
)
from collolab.core.base import work
from collolab.core.base.errors import InputError, Note
from collolab.core.base.wording import sentence
from collolab.core.base.work import Progress, silent
from collolab.core.judgements.options import MEASURES, PREDICTORS
from collolab.core.linguistics.guessing import language_code
from collolab.core.matching.dictionary import SETTING
from collolab.core.matching.entries import NOTHING_MATCHES, listed_in, match_phrases
from collolab.core.metrics.comparison import Comparison
from collolab.core.metrics.conclusion import Conclusion, coverage_notes, deciding_metrics
from collolab.core.metrics.definitions import SPEARMAN
from collolab.core.metrics.disagreement import opinions
from collolab.core.metrics.learning import learn
from collolab.core.metrics.outcome import Outcome
from collolab.core.metrics.planned import PlannedOutcome
from collolab.core.metrics.references import (
    DICTIONARY,
    EXPRESSION,
    GOLD,
    Reference,
    dictionary_reference,
    gold_reference,
    is_signed,
    rated_items,
    rows_in,
    with_twins,
    without_idle_twins,
)
from collolab.core.metrics.table import metrics_table, reported_patterns, study_nodes
from collolab.core.metrics.verdict import TEST_COLUMNS, paired_tests
from collolab.core.study.study import LEARNED, Options, Study

_BOUNDS = ["difference", "low", "high"]


def evaluate(study: Study, progress: Progress = silent) -> "Results":
    """Match the references to the candidates, and set the measures' top lists against them."""
    if study.gold is None and study.dictionary is None and study.dictionary_matches is None:
        raise InputError("Measures need something to be judged by: a gold standard, a dictionary or both.")
    study = _as_planned(study)
    options = study.options
    if options.pattern and not study.candidates["pattern"].eq(options.pattern).any():
        raise InputError(f"There are no candidates of the pattern '{options.pattern}'.")
    rated, has_hits = _rated(study)
    study = _matched(study, rated, progress)

    references = {}
    with work.threads() as workers:
        ranked = workers.executor.submit(_with_true_ranks, study)
        if study.gold is not None and rated is not None and study.gold_matches is not None:
            gold = replace(
                gold_reference(study.gold, rated, study.gold_matches), has_hits=has_hits, tastes=study.facts.tastes
            )
            references[GOLD] = with_twins(gold, study.candidates)
    if _dictionary_is_unmatched(study):
        if not references or DICTIONARY in (options.reference, options.learn):
            how = "".join(f" {note}" for note in study.dictionary_notes)
            raise InputError(NOTHING_MATCHES + how, setting=SETTING)
    elif study.dictionary_matches is not None:
        references[DICTIONARY] = dictionary_reference(study.dictionary_matches)

    candidates = ranked.result()
    measures = list(options.measures or default_measures(candidates))
    if options.learn:
        learned = study.learned
        if learned is None:
            hits = _named(references, options.learn).hits(study.candidates)
            learned = learn(study.candidates, hits, options.seed, options.learn_columns, progress)[[LEARNED]]
        study, candidates = replace(study, learned=learned), candidates.assign(learned=learned[LEARNED].to_numpy())
        measures.append(LEARNED)
    nodes = list(study.nodes)
    comparison = Comparison(
        candidates, references, nodes, measures, options.depth, options.pooled, options.rated_only, options.pattern
    )
    if GOLD in references:
        comparison.references[GOLD] = without_idle_twins(references[GOLD], comparison.table, comparison.top_lists.rows)
    outcomes = {name: _outcome(study, comparison, reference) for name, reference in comparison.references.items()}
    return Results(study, candidates, rated, comparison, outcomes)


@dataclass(frozen=True, eq=False)
class Results:
    """`study` has its nodes spelled as lemmas and its slow steps taken. Metrics are computed when first wanted."""

    study: Study
    candidates: pd.DataFrame  # as they were scored
    rated: pd.DataFrame | None  # the gold standard's scored items, with `hit`
    comparison: Comparison
    by_reference: dict[str, Outcome]

    @property
    def options(self) -> Options:
        return self.study.options

    @property
    def references(self) -> dict[str, Reference]:
        return self.comparison.references

    @property
    def outcomes(self) -> list[Outcome]:
        """By the references on show, the speakers first."""
        if self.options.reference:
            return [self.outcome(self.options.reference)]
        return list(self.by_reference.values())

    @property
    def scored(self) -> list[Outcome]:
        """Those of them that have any figures."""
        return [outcome for outcome in self.outcomes if outcome.covered.any()]

    @property
    def simulated(self) -> bool:
        return self.comparison.simulated

    @cached_property
    def conclusions(self) -> dict[Outcome, Conclusion]:
        return {outcome: self.conclusion(outcome, self.metric(outcome)) for outcome in self.outcomes}

    def conclusion(self, outcome: Outcome, metric: str) -> Conclusion:
        """The answer by any metric, after the earlier looks if the ratings came in several rounds."""
        plan, earlier = self.study.plan, []
        if plan is None or not outcome.reference.is_gold:
            return Conclusion(outcome, metric, self.options.seed)
        if previous := self.previous:
            before = previous.by_reference[GOLD]
            last = previous.conclusion(before, metric if metric in before.metrics else previous.metric(before))
            earlier = [*last.earlier, last]
        return Conclusion(outcome, metric, self.options.seed, earlier, plan.look)

    @cached_property
    def previous(self) -> "Results | None":
        """As they stood at the look before this one."""
        plan = self.study.plan
        if plan is None or plan.previous is None:
            return None
        options = replace(self.options, measures=plan.previous.measures, k=None, learn="")
        return evaluate(replace(self.study, plan=plan.previous, nodes=(), options=options))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return metrics_table(self.comparison, self.by_reference.values())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By reference and measure: each metric's mean, and how the measure stands to the best in the deciding one."""
        parts = {}
        for outcome, conclusion in self.conclusions.items():
            means = {name: outcome.means(name) for name in outcome.metrics}
            table = pd.DataFrame(means, self.comparison.measures).dropna(axis="columns", how="all")
            if table.empty:
                continue
            found = conclusion.standings
            bounds = {name: getattr(found, name, np.nan) for name in _BOUNDS}
            table = table.assign(**bounds).reindex(list(dict.fromkeys([*table.index, *conclusion.may_be_best])))
            parts[outcome.reference.name] = table.assign(may_be_best=pd.Series(conclusion.may_be_best, dtype="boolean"))
        if not parts:
            index = pd.MultiIndex.from_tuples([], names=["reference", "measure"])
            return pd.DataFrame({"may_be_best": []}, index, dtype=bool)
        table = pd.concat(parts, names=["reference", "measure"])
        if table["may_be_best"].notna().all():
            table = table.astype({"may_be_best": bool})
        last = [*_BOUNDS, "may_be_best"]
        return self.marked(table[[*table.columns.drop(last), *last]])

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Each two measures, on the same evidence as the answer. There are none where that allows no test."""
        tables = [pd.DataFrame(columns=["reference", "pattern", "metric", *TEST_COLUMNS])]
        for outcome, found in self.conclusions.items():
            if found.evidence.allows_test:
                about = {"reference": outcome.reference.name, "pattern": reported_patterns(self.comparison)[-1]}
                tests = paired_tests(found.evidence, found.measures, self.options.seed)
                tables.append(tests.assign(**about, metric=found.metric)[tables[0].columns])
        return self.marked(pd.concat(tables[1:] or tables, ignore_index=True))

    def outcome(self, reference: str) -> Outcome:
        return self.by_reference[_named(self.references, reference).name]

    def metric(self, outcome: Outcome) -> str:
        """The metric that decides. A dictionary has no scores, so there precision stands in for the speakers' score."""
        allowed = deciding_metrics(outcome)
        return str(self.options.metric) if self.options.metric in allowed else allowed[0]

    def notes(self, outcome: Outcome) -> list[Note]:
        notes = coverage_notes(outcome)
        if self.metric(outcome) == SPEARMAN:
            notes = [note for note in notes if note.kind != "sampled-ties"]
        if not self.options.measures and (labels := label_columns(self.candidates)):
            text = f"Columns of labels are compared only if you name them as measures: {', '.join(labels)}."
            notes.append(Note("labels", text))
        if self.study.plan and self.study.plan.goal == PREDICTORS and self.options.metric != SPEARMAN:
            notes.append(Note("other goal", sentence("plan.txt", "other_goal", PREDICTORS)))
        if _dictionary_is_unmatched(self.study):
            notes.append(Note("unmatched dictionary", NOTHING_MATCHES, SETTING))
        return notes

    def listed(self) -> pd.Series | None:
        """Which of the rated items the dictionary has, whether or not they are candidates."""
        matches = self.study.dictionary_matches
        if self.rated is None or matches is None:
            return None
        return listed_in(self.rated, matches.drop_duplicates("entry"), self.study.lang)

    def opinions(self, listed: pd.Series | None) -> pd.DataFrame:
        has_hits = GOLD in self.references and self.references[GOLD].has_hits
        return opinions(self.rated if has_hits else None, listed, self.comparison)

    def answers(self) -> list[str]:
        return [f"{outcome.reference.label}: {found}" for outcome, found in self.conclusions.items()]

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that rests on simulated ratings says so."""
        return table.assign(simulated=True) if self.simulated and "simulated" not in table else table


def _rated(study: Study) -> tuple[pd.DataFrame | None, bool]:
    """The gold standard's scored items, and whether it is known which of them are accepted."""
    gold, options = study.gold, study.options
    if gold is None:
        return None, False
    if options.metric == SPEARMAN and not study.scale and not is_signed(gold):
        span = gold["score"].min(), gold["score"].max()
        return rated_items(gold.filter([*EXPRESSION, "item", "score"]), span), False
    return rated_items(gold, study.scale, options.strict), True


def _outcome(study: Study, comparison: Comparison, reference: Reference) -> Outcome:
    correlate = study.options.metric == SPEARMAN
    if study.plan and study.plan.goal == MEASURES and reference.is_gold:
        return PlannedOutcome(comparison, reference, study.plan, correlate)
    return Outcome(comparison, reference, correlate)


def _as_planned(study: Study) -> Study:
    """The study with its plan's nodes and measures, unless it names its own, and with the plan's k."""
    plan, options = study.plan, study.options
    if plan is None:
        return study
    if plan.goal == MEASURES and (options.pooled or options.rated_only):
        raise InputError(
            "A planned study compares each node's top lists as they are, so none can be pooled or thinned."
        )
    if not (rows_in(study.candidates, plan.items, ("node", "collocate")) >= 0).any():
        raise InputError("None of the plan's items is among these candidates.", setting="plan")
    k = (plan.k or None) if options.k is None else options.k
    if plan.goal == MEASURES and plan.k and k != plan.k:
        raise InputError(f"The plan is for the top {plan.k:,}, and tells nothing of other top lists.")
    # A follow-up has rated too little for the measures that it dropped. Their own look speaks for them.
    dropped, earlier = set[str](), plan.previous
    while earlier:
        dropped |= set(earlier.measures) - set(plan.measures)
        earlier = earlier.previous
    measures = [name for name in options.measures if name not in dropped] or plan.measures
    options = replace(options, measures=measures, k=k)
    if plan.goal == PREDICTORS and not options.metric:
        options = replace(options, metric=SPEARMAN)
    return replace(study, options=options, nodes=study.nodes or plan.nodes)


def _dictionary_is_unmatched(study: Study) -> bool:
    """Far more often than a score of 0, that means a misread file."""
    if study.dictionary_matches is None or study.candidates.empty:
        return False
    return not study.dictionary_matches["status"].eq("matched").any()


def _matched(study: Study, rated: pd.DataFrame | None, progress: Progress) -> Study:
    """The study with its nodes as lemmas, and with the lemmas that its rated items and entries stand for."""
    phrases = {}
    if rated is not None and study.gold_matches is None:
        phrases["gold_matches"] = rated
    if study.dictionary is not None and study.dictionary_matches is None:
        phrases["dictionary_matches"] = study.dictionary
    index = study.open_index() if study.open_index and phrases else None
    lang = language_code(study.lang) or (index.lang if index else "")
    nodes = study_nodes(study.candidates, study.nodes, lang, index)
    matches: dict = {
        name: match_phrases(table, study.candidates, nodes=nodes, index=index, lang=lang, progress=progress)
        for name, table in phrases.items()
    }
    return replace(study, nodes=nodes, lang=lang, **matches)


def _with_true_ranks(study: Study) -> pd.DataFrame:
    candidates = study.candidates
    if study.query and study.query.unit == "form" and LIST_SIZE not in candidates:
        return with_list_sizes(candidates)  # stored before the tables of forms had this column
    return with_fresh_ranks(candidates)


def _named(references: dict[str, Reference], name: str) -> Reference:
    if name not in references:
        raise InputError(f"This study has no reference '{name}'. It has: {', '.join(references) or 'none'}.")
    return references[name]
