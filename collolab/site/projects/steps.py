"""Where a project's study stands, step by step. steps.toml has what is shown in each case."""

import tomllib
from pathlib import Path
from typing import Any

from django.db.models import Count, Q
from django.template import Context, Template

from collocations.models import Project
from survey.models import Answer, Stage, State

_CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Step:
    is_next = False

    def __init__(self, case: str, row: Any = None, **facts: Any) -> None:
        self.row, self.shown = row, _CASES[case]
        self.state = self.shown["state"]
        self.text = Template(self.shown["text"]).render(Context(facts | {"row": row}))


def steps(project: Project) -> dict[str, Step]:
    """The five steps. The next is the first one open after the last one done, since any may be passed over."""
    found = [step(project) for step in (_corpus, _candidates, _survey, _gold, _evaluation)]
    after = max((at + 1 for at, step in enumerate(found) if step.state == "done"), default=0)
    for step in found[:after]:
        if step.state == "to do":
            step.state = "skipped"
    found[min(after, len(found) - 1)].is_next = True
    return dict(zip(["Corpus", "Candidates", "Survey", "Gold standard", "Evaluation"], found, strict=True))


def _corpus(project: Project) -> Step:
    if corpus := project.corpora.order_by("-ready", "-pk").first():
        return Step("corpus" if corpus.ready else "upload", corpus)
    return Step("counts" if project.extractions.exists() else "no-corpus")


def _candidates(project: Project) -> Step:
    extraction = project.extractions.first()
    return Step("candidates" if extraction and extraction.size else "no-candidates", extraction)


def _survey(project: Project) -> Step:
    surveys = project.surveys.annotate(finished=Count("raters", filter=Q(raters__stage=Stage.FINISHED)))
    survey = surveys.order_by("-finished", "-pk").first()
    if not survey:
        return Step("imports" if project.rating_imports.filter(is_draft=False).exists() else "no-survey")
    if survey.is_draft:
        return Step("draft", survey)
    ratings = Answer.objects.filter(rater__survey=survey, position__gt=0, rating__isnull=False).count()
    is_rated = ratings and (survey.finished or survey.state == State.CLOSED)
    return Step("rated" if is_rated else "open", survey, ratings=ratings)


def _gold(project: Project) -> Step:
    if gold := project.gold_standards.first():
        return Step("old-gold" if gold.out_of_date else "gold", gold)
    return Step("no-gold")


def _evaluation(project: Project) -> Step:
    gold = project.gold_standards.first()
    has_dictionary = project.dictionaries.exists()
    if (gold or has_dictionary) and project.extractions.filter(size__gt=0).exists():
        return Step("results", gold, has_dictionary=has_dictionary)
    if gold and has_dictionary:
        return Step("disagreements", gold)
    return Step("no-results")
