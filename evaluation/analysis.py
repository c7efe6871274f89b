"""The candidates and references that a request's options choose, the study that they make, and its results."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import pandas as pd
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.module_loading import import_string

import collolab
from collocations.models import Dictionary, Extraction, Project
from collolab.core.association.measures import FUSION
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, Recent
from collolab.core.judgements.gold.labels import LABEL
from collolab.core.judgements.gold.standard import BACKGROUND
from collolab.core.matching.entries import listed_in, match_phrases
from collolab.core.metrics.disagreement import opinions
from collolab.core.metrics.references import DICTIONARY, GOLD, rated_items, rows_in
from collolab.core.study.export import zipped
from collolab.core.study.modelling import MOST_VALUES, Modelling, bare
from collolab.core.study.results import Results, evaluate
from collolab.core.study.sections import to_json
from collolab.core.study.study import LEARNED, Facts, Options, Sources, Study
from collolab.core.study.tables import TABLES, result_table
from collolab.jobs import running
from collolab.web.fields import packed, unpacked
from collolab.web.pages import attachment
from evaluation import store
from evaluation.models import GoldStandard
from survey.models import Survey
from survey.planning import compared_measures, newest_planned, plan_of
from survey.ratings import items_frame

# A list of every node with more candidates than this is narrowed to the nodes that a reference covers.
_WHOLE_VOCABULARY = 100_000
# Ranking a large study takes most of a page's time, and its tabs and nodes are looked at one after another.
_results = Recent[Results](most=1, seconds=300)


class Analysis:
    """In a request, whatever takes long raises `running.Pending`."""

    def __init__(self, project: Project, options: dict[str, Any] | None = None):
        self.project, self.given = project, options or {}
        self.gold: GoldStandard | None = self._chosen(GOLD, project.gold_standards.all())
        self.dictionary: Dictionary | None = self._chosen(DICTIONARY, project.dictionaries.all())
        self.planned = newest_planned(self.surveys)
        self.design = self.planned.design if self.planned else None
        self.extraction: Extraction | None = self._chosen("extraction", self._extractions())
        self.raters: str = self.given.get("raters", "") if self.gold else ""
        if self.gold:
            self.gold = self.gold.of_group(self.raters)

    @cached_property
    def surveys(self) -> list[Survey]:
        """Those that the gold standard's ratings answer, here or by way of another platform's export."""
        if not self.gold:
            return []
        answered = [source.survey for source in self.gold.source_list if source.survey]
        imported = [source.ratings_import.created for source in self.gold.source_list if source.ratings_import]
        if not imported:
            return answered
        # Ratings cannot answer a survey that was made after they came in.
        earlier = self.project.surveys.filter(created__lt=max(imported))
        others = [survey for survey in earlier if survey.is_planned and survey not in answered]
        return answered + [survey for survey in others if _was_asked_elsewhere(survey, self.gold.items, answered)]

    @property
    def inputs(self) -> dict[str, Any]:
        return {"extraction": self.extraction, GOLD: self.gold, DICTIONARY: self.dictionary}

    @property
    def pinned(self) -> dict[str, Any]:
        """Options that choose these same inputs whatever is added to the project later."""
        return self.given | {name: chosen.pk if chosen else 0 for name, chosen in self.inputs.items()}

    @property
    def is_complete(self) -> bool:
        return bool(self.extraction and self.extraction.size and (self.gold or self.dictionary))

    def check_complete(self) -> None:
        if not self.is_complete:
            raise InputError("An evaluation takes candidates, and a gold standard or a dictionary.")

    @property
    def simulated(self) -> bool:
        return bool(self.gold and self.gold.simulated)

    @cached_property
    def measures(self) -> list[str]:
        """Those asked for, or else those that the ratings were planned for, or else the candidates' and surveys'."""
        pooled = [name for survey in self.surveys if survey.design for name in survey.design.measures]
        by_default = self.design.measures if self.design else [*compared_measures(self.extraction), *pooled]
        return list(dict.fromkeys(self.given.get("measures") or by_default))

    @cached_property
    def options(self) -> Options:
        measures = self.measures
        if self.given.get("fuse"):
            measures = [*measures, FUSION + "+".join(name for name in measures if not name.startswith(FUSION))]
        planned = {"k": self.design.depth} if self.design else {}
        return Options.read(planned | self.given, measures=measures)

    @cached_property
    def groupings(self) -> dict[str, bool]:
        """The labels and background questions that a model can compare, and whether the study set out to."""
        if not self.gold:
            return {}
        raters = self.gold.table("raters").query("not excluded").filter(regex=f"^{BACKGROUND}")
        asked = [BACKGROUND + one["name"] for survey in self.surveys for one in survey.questions if one.get("groups")]
        groupings = {}
        for name, values in [*self.gold.items.filter(regex=f"^{LABEL}").items(), *raters.items()]:
            known = values.replace("", None).dropna()
            if 1 < known.nunique() <= MOST_VALUES and known.duplicated().any():
                groupings[bare(str(name))] = name in (f"{LABEL}condition", *asked)
        return groupings

    @cached_property
    def by(self) -> list[str]:
        by_default = [name for name, is_intended in self.groupings.items() if is_intended]
        return [name for name in self.given.get("by", by_default) if name != "none"]

    @property
    def goal(self) -> str:
        """For which the rated items were chosen from the candidates, if they were."""
        return next((survey.design.goal for survey in reversed(self.surveys) if survey.design), "")

    @property
    def sources(self) -> Sources:
        extraction, gold, dictionary = self.extraction, self.gold, self.dictionary
        return Sources(
            extraction.source if extraction else "",
            gold.source if gold else "",
            "; ".join(filter(None, [dictionary.name, dictionary.source])) if dictionary else "",
        )

    def named(self, download: str) -> str:
        """A download's name says which subcorpus and which raters it is of."""
        subcorpus = self.extraction.limit if self.extraction else ""
        return f"{download} {subcorpus} {self.raters}".strip()

    def _key(self, name: object, ignores: Sequence[str] = (), only: Sequence[str] = ()) -> str:
        """It differs whenever the result may. Of the inputs, only a rater's withdrawal changes a stored one."""
        rows = [self.inputs[kind] for kind in only or self.inputs]
        states = [row and [row.pk, row.created, getattr(row, "withdrawals", 0)] for row in rows]
        facts = [collolab.__version__, self.project.language, name, states, self.raters]
        if not only:
            options = {option: value for option, value in self.given.items() if option not in (*ignores, *self.inputs)}
            # A survey that was asked on another platform can still be a draft here, whose items may change.
            surveys = [[one.pk, one.is_draft and list(one.items.values_list("pk"))] for one in self.surveys]
            named = [self.project, self.extraction and self.extraction.corpus, *rows]
            facts += [options, surveys, named, self.project.glosses]
        return sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()

    def _extractions(self) -> QuerySet[Extraction]:
        """Those to choose from, the default first."""
        extractions = self.project.extractions.select_related("corpus")
        if self.planned and self.planned.extraction_id and "extraction" not in self.given:
            return extractions.filter(pk=self.planned.extraction_id)
        # A list that only a survey's plan has made counts once that survey is rated.
        return extractions.order_by("widened", "-pk")

    def _chosen(self, name: str, rows: QuerySet[Any]) -> Any:
        pk = self.given.get(name)
        if pk is None:
            return rows.first()
        return get_object_or_404(rows, pk=pk) if pk else None

    @cached_property
    def study(self) -> Study:
        self.check_complete()
        extraction = self.inputs["extraction"]
        matches = {name: self.matches(name) for name in (GOLD, DICTIONARY) if self.inputs[name]}
        nodes, plan = extraction.nodes, plan_of(self.surveys)
        if plan and set(plan.nodes) & set(nodes):
            nodes = plan.nodes
        elif extraction.size > _WHOLE_VOCABULARY and not extraction.asked and not self.options.pooled:
            covered = pd.concat(matches.values()).query("status in ('matched', 'absent')")["node"]
            nodes = covered.unique().tolist() or nodes[:1]
        candidates, corpus = extraction.rows(nodes), extraction.corpus
        return Study(
            candidates if len(candidates) else extraction.table,
            gold=self.gold.for_study if self.gold else None,
            options=self.options,
            nodes=nodes,
            lang=self.project.language,
            scale=self.gold.scale if self.gold else None,
            plan=plan,
            query=extraction.counting if extraction.query else None,
            open_index=corpus.index if corpus else None,
            title=self.project.name,
            sources=self.sources,
            facts=Facts(whole_patterns=bool(corpus)),
            glosses=self.project.glosses,
            gold_matches=matches.get(GOLD),
            dictionary_matches=matches.get(DICTIONARY),
        )

    @cached_property
    def results(self) -> Results:
        return _results.get(self._key("results"), self._evaluate)

    def table(self, name: str, **asked: Any) -> pd.DataFrame:
        """One of the core's tables of results."""
        return self.kept(_result_table, TABLES[name].activity, TABLES[name].ignores, name=name, **asked)

    def kept(
        self,
        make: Callable[..., Any],
        activity: str,
        ignores: Sequence[str] = (),
        only: Sequence[str] = (),
        also: object = None,
        **asked: Any,
    ) -> pd.DataFrame:
        """What `make(analysis, progress, **asked)` gives, from the store.

        It `ignores` some options, or rests `only` on some inputs. It is made again when `also` changes.
        """
        key = self._key([make.__name__, asked, also], ignores, only)
        inputs = {kind: self.inputs[kind] for kind in only or self.inputs}
        given = {"project": self.project, "options": self.pinned, "make": running.path_of(make), "asked": asked}
        return store.kept(self.project, key, inputs, activity, _make, **given)

    def kept_parts(self, *args: Any, **asked: Any) -> dict[str, Any]:
        """The same for a `make` that gives tables and single values by name."""
        return unpacked(self.kept(*args, **asked))

    def matches(self, reference: str) -> pd.DataFrame:
        """The candidates that the gold standard's items, or the dictionary's entries, stand for."""
        return self.kept(_match, "Matching phrases to the candidates", only=["extraction", reference], name=reference)

    def modelled(self, table: str) -> Any:
        """The model's `sections` as JSON, its `files` for R as a zip, or one of its tables."""
        return self.kept_parts(_model, "Modelling the ratings", ("metric", "reference"), by=self.by)[table]

    def files_for_r(self) -> HttpResponse:
        return attachment(self.modelled("files"), "model.zip", "application/zip")

    def learning(self) -> "Analysis":
        """The same with a learned combination, trained on the first reference on show unless one is named."""
        teacher = self.options.learn or self.options.reference or (GOLD if self.gold else DICTIONARY)
        return Analysis(self.project, self.given | {"learn": teacher})

    def opinions(self) -> pd.DataFrame:
        """It takes any two of candidates, gold standard and dictionary."""
        listed = None
        if self.gold and self.dictionary:
            listed = self.kept(_look_up, "Looking up the rated items", only=[GOLD, DICTIONARY])["listed"]
        if self.is_complete:
            return self.results.opinions(listed)
        if listed is None:
            raise InputError("Finding disagreements takes two of these: candidates, a gold standard and a dictionary.")
        return opinions(self.rated, listed, None)

    @cached_property
    def rated(self) -> pd.DataFrame:
        assert self.gold
        return rated_items(self.gold.for_study, self.gold.scale, self.options.strict)

    def _evaluate(self) -> Results:
        study = self.study
        if study.options.learn:
            ignores = ("measures", "fuse", "metric", "k", "reference", "pattern", "rated_only")
            study = replace(study, learned=self.kept(_learn, "Learning a combination of measures", ignores))
        return evaluate(study)


def _make(progress: Progress, project: Project, options: dict, make: str, asked: dict) -> pd.DataFrame:
    made = import_string(make)(Analysis(project, options), progress, **asked)
    return packed(made) if isinstance(made, dict) else made


def _result_table(analysis: Analysis, progress: Progress, name: str, **asked: Any) -> pd.DataFrame:
    return result_table(analysis.results, name, progress, **asked)


def _learn(analysis: Analysis, progress: Progress) -> pd.DataFrame:
    return evaluate(analysis.study, progress).candidates[[LEARNED]]


def _match(analysis: Analysis, progress: Progress, name: str) -> pd.DataFrame:
    inputs = analysis.inputs
    return matched_to(inputs["extraction"], analysis.rated if name == GOLD else inputs[DICTIONARY].entries, progress)


def _look_up(analysis: Analysis, progress: Progress) -> pd.DataFrame:
    entries = analysis.inputs[DICTIONARY].entries
    return listed_in(analysis.rated, entries, analysis.project.language).to_frame("listed")


def _model(analysis: Analysis, progress: Progress, by: list[str]) -> dict[str, Any]:
    """All that one fit gives."""
    if not analysis.gold:
        raise InputError("A model predicts ratings, so it needs a gold standard.")
    study = analysis.results.study if analysis.is_complete else None
    found = Modelling(analysis.gold.computed, study, by, progress)
    return {
        "effects": found.effects,
        "correlations": found.correlations,
        "ratings": found.table,
        "sections": to_json(found.sections(analysis.goal)),
        "files": zipped(found.files_for_r(), "model/"),
    }


def matched_to(extraction: Extraction, entries: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    index = extraction.corpus.index() if extraction.corpus else None
    lang = extraction.project.language
    return match_phrases(entries, extraction.table, nodes=extraction.nodes, index=index, lang=lang, progress=progress)


def _was_asked_elsewhere(survey: Survey, rated: pd.DataFrame, others: list[Survey]) -> bool:
    """An import does not name its survey. It is this one's if nearly all that the `others` did not ask is in it."""
    words = ("node", "collocate")
    rated = rated.reindex(columns=words, fill_value="")
    for other in others:
        rated = rated[rows_in(items_frame(other), rated, words) < 0]
    return len(rated) > 0 and (rows_in(items_frame(survey), rated, words) >= 0).mean() >= 0.9
