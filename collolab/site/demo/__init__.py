"""The example studies that `collolab demo` loads."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from collolab.site.demo import english, russian


@dataclass(frozen=True)
class Demo:
    dashboard_path: str
    questionnaire_path: str


def load(user: Any) -> Demo:
    """Give `user` the examples that they lack, and leave alone those that they have."""
    project, questionnaire = russian.load(user)
    if english.is_available():
        english.load(user)
    # A visitor's own gold standard would be newer, and too thin to show the results by.
    newest, simulated = project.gold_standards.first(), project.gold_standards.filter(simulated=True).first()
    query = {"gold": simulated.pk} if simulated and simulated != newest else None
    return Demo(reverse("evaluation:dashboard", args=[project.pk], query=query), questionnaire.path)
