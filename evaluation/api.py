"""The app's endpoints, and among them the results for the options of each request."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from django.http import HttpResponseBase
from rest_framework import serializers, viewsets

from collocations.access import ProjectScoped
from collolab.core.metrics.disagreement import groups
from collolab.core.study.tables import TABLES, TUNING_TABLES, meanings
from collolab.web.api import endpoint, table, table_response
from collolab.web.options import one_of
from evaluation.analysis import Analysis
from evaluation.dictionaries import DictionaryViewSet
from evaluation.entries import EntriesViewSet
from evaluation.follow_up import build_follow_up, unrated
from evaluation.options import OptionsSerializer, chosen_analysis
from evaluation.text import AnnotationViewSet
from evaluation.views.reports import EvaluationViewSet


def _served(name: str, description: str | None, make: Callable[..., pd.DataFrame], **asks: serializers.Field) -> Any:
    """An endpoint that answers with `make(analysis, **asks)`."""

    def view(self: "ResultsViewSet", **asked: str) -> HttpResponseBase:
        analysis = self.analysis()
        return table_response(self.request, make(analysis, **asked), analysis.named(name), analysis.simulated)

    view.__name__, view.__doc__ = name.replace("-", "_"), description
    takes = type(name, (serializers.Serializer,), asks) if asks else None
    return table(takes, parameters=[OptionsSerializer], detail=False, url_path=name)(view)


def _registered(name: str, **asks: serializers.Field) -> Any:
    return _served(name, TABLES[name].make.__doc__, partial(Analysis.table, name=name), **asks)


class ResultsViewSet(ProjectScoped, viewsets.GenericViewSet):
    pagination_class = None
    filter_backends = ()

    metrics = _registered("metrics")
    summary = _registered("summary")
    thresholds = _registered("thresholds")
    tests = _registered("tests")
    curves = _registered("curves")
    correlations = _registered("correlations")
    preferences = _registered("preferences")
    top_lists = _registered("top-lists", node=serializers.CharField(required=False))
    tuning = _served(
        "tuning",
        "RRsum's best weights with their held-out score, or the figures behind them.",
        lambda analysis, table: analysis.table(TUNING_TABLES[table]),
        table=one_of(*TUNING_TABLES),
    )
    stability = _served(
        "stability",
        "The best λ in each draw that deletes part of the data.",
        lambda analysis, deleted: analysis.table(f"draws-{deleted}"),
        deleted=one_of("candidates", "documents"),
    )
    model = _served(
        "model",
        "What predicts the ratings: the mixed models' effects, the rank correlations, or every rating with its scores.",
        Analysis.modelled,
        table=one_of("effects", "correlations", "ratings"),
    )
    disagreements = _served(
        "disagreements",
        "Where any two of corpus, speakers and dictionary disagree. `group=lacking` has what the dictionary lacks.",
        lambda analysis: pd.concat(group.rows.assign(group=group.name) for group in groups(analysis.opinions())),
    )
    learned = _served(
        "learned", "The candidates with the column `learned`.", lambda analysis: analysis.learning().results.candidates
    )
    unrated = _served(
        "unrated", "The items of the top lists that nobody rated.", lambda analysis: unrated(analysis.results)
    )
    glossary = _served(
        "glossary",
        "What the columns of the results, and the metrics, mean.",
        lambda _: pd.DataFrame(meanings().items(), columns=["term", "meaning"]),
    )

    @endpoint("get", gives="Answers", parameters=[OptionsSerializer])
    def list(self) -> Any:
        """Which measure is best, by each reference."""
        return self.analysis().table("answers").to_dict("records")

    @endpoint("get", gives={(200, "application/zip"): bytes}, parameters=[OptionsSerializer], detail=False)
    def script(self) -> HttpResponseBase:
        """Every rating with its counts and measures, and an R script that fits the same models."""
        return self.analysis().files_for_r()

    @endpoint("post", gives={201: "FollowUp"}, parameters=[OptionsSerializer], detail=False, url_path="follow-up")
    def follow_up(self) -> dict[str, int]:
        """Build the draft that would best settle the answer: of the leaders on new nodes, or of unrated items."""
        return {"survey": build_follow_up(self.analysis()).pk}

    def analysis(self) -> Analysis:
        return chosen_analysis(self.project, self.request.query_params)


ROUTES = [
    ("corpora", AnnotationViewSet, "corpus"),
    ("dictionaries", DictionaryViewSet, "dictionary"),
    ("entries", EntriesViewSet, "entries"),
    ("results", ResultsViewSet, "results"),
    ("evaluations", EvaluationViewSet, "evaluation"),
]
