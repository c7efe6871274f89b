"""The filters of the evaluation's pages, which are also the parameters of its endpoints."""

from typing import Any

from rest_framework import serializers

from collocations.models import Project
from collolab.core.study.options import ModelOptions, Options
from collolab.web.api import read_parameters
from collolab.web.options import OptionSetSerializer, api_field
from evaluation.analysis import Analysis


class OptionsSerializer(OptionSetSerializer):
    sets = [Options]
    extraction, gold, dictionary = (
        serializers.IntegerField(
            required=False, min_value=0, max_value=2**62, help_text=f"By default the newest {what}"
        )
        for what in ("table of candidates.", "gold standard. 0 for none.", "dictionary. 0 for none.")
    )
    raters = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=2000,
        help_text="Count only one group of raters, named as QUESTION: ANSWER by a background question.",
    )
    by = api_field(
        ModelOptions.options()["by"], help_text="What the model compares, or none. By default the study's own."
    )
    fuse = serializers.BooleanField(required=False, help_text="Add the reciprocal rank fusion of the measures.")


def chosen_analysis(project: Project, parameters: Any, **fixed: Any) -> Analysis:
    """With the options that a request sets, but not those left blank or off."""
    given = read_parameters(OptionsSerializer, parameters).items()
    options = {name: value for name, value in given if value is not False and value not in (None, "", [])}
    return Analysis(project, options | fixed)
