"""The app's endpoints, and among them the results for the options of each request."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter
from rest_framework import viewsets
from rest_framework.routers import SimpleRouter

from collolab.core.base.errors import InputError
from collolab.core.metrics.disagreement import groups
from collolab.core.study.tables import TABLES, TUNING_TABLES, meanings
from collolab.web.api import endpoint, table, table_response
from evaluation.analysis import Analysis
from evaluation.dictionaries import DictionaryViewSet
from evaluation.entries import EntriesViewSet
from evaluation.follow_up import build_follow_up, unrated
from evaluation.options import OptionsSerializer, Selecting
from evaluation.text import AnnotationViewSet
from evaluation.views.reports import EvaluationViewSet


def _served(name: str, description: str | None, make: Callable[..., pd.DataFrame], **asks: Iterable[str]) -> Any:
    """An endpoint that answers with `make(analysis, **asks)`. Each of `asks` has its choices, the default first."""

    def view(self: Selecting) -> HttpResponseBase:
        asked, analysis = {}, self.selection()
        for key, choices in asks.items():
            asked[key] = self.request.query_params.get(key, next(iter(choices), ""))
            if choices and asked[key] not in choices:
                raise InputError(f"{key} is one of {', '.join(choices)}.")
        return table_response(self.request, make(analysis, **asked), analysis.named(name), analysis.simulated)

    view.__name__, view.__doc__ = name.replace("-", "_"), description
    parameters = [OpenApiParameter(key, enum=list(choices) or None) for key, choices in asks.items()]
    return table(parameters=[OptionsSerializer, *parameters], detail=False, url_path=name)(view)


def _registered(name: str, **asks: Iterable[str]) -> Any:
    return _served(name, TABLES[name].make.__doc__, lambda analysis, **asked: analysis.table(name, **asked), **asks)


class ResultsViewSet(Selecting, viewsets.GenericViewSet):
    pagination_class = None
    filter_backends = ()

    metrics = _registered("metrics")
    summary = _registered("summary")
    thresholds = _registered("thresholds")
    tests = _registered("tests")
    curves = _registered("curves")
    correlations = _registered("correlations")
    preferences = _registered("preferences")
    top_lists = _registered("top-lists", node=())
    tuning = _served(
        "tuning",
        "RRsum's best weights with their held-out score, or the figures behind them.",
        lambda analysis, table: analysis.table(TUNING_TABLES[table]),
        table=TUNING_TABLES,
    )
    stability = _served(
        "stability",
        "The best λ in each draw that deletes part of the data.",
        lambda analysis, deleted: analysis.table(f"draws-{deleted}"),
        deleted=["candidates", "documents"],
    )
    model = _served(
        "model",
        "What predicts the ratings: the mixed models' effects, the rank correlations, or every rating with its scores.",
        Analysis.modelled,
        table=["effects", "correlations", "ratings"],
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
        return self.selection().table("answers").to_dict("records")

    @endpoint("get", gives={(200, "application/zip"): bytes}, parameters=[OptionsSerializer], detail=False)
    def script(self) -> HttpResponseBase:
        """Every rating with its counts and measures, and an R script that fits the same models."""
        return self.selection().files_for_r()

    @endpoint("post", gives={201: "FollowUp"}, parameters=[OptionsSerializer], detail=False, url_path="follow-up")
    def follow_up(self) -> dict[str, int]:
        """Build the draft that would best settle the answer: of the leaders on new nodes, or of unrated items."""
        return {"survey": build_follow_up(self.selection()).pk}


router = SimpleRouter(use_regex_path=False)
router.register("corpora", AnnotationViewSet, "corpus")
router.register("dictionaries", DictionaryViewSet, "dictionary")
router.register("entries", EntriesViewSet, "entries")
router.register("results", ResultsViewSet, "results")
router.register("evaluations", EvaluationViewSet, "evaluation")
