"""Declared options as fields of a serializer or a form."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from django import forms
from rest_framework import serializers
from rest_framework.fields import empty

from collolab.core.base.options import Option, kinds_of, options_of

_LONGEST_TEXT = 2000


class OptionSetSerializer(serializers.Serializer):
    """Has a field for each option of `sets`, unless it declares one of that name. `Set.read` takes what it gives."""

    sets: Sequence[Any] = ()

    def get_fields(self) -> dict[str, serializers.Field]:
        options = {name: option for one in self.sets for name, option in options_of(one).items()}
        return {name: api_field(option) for name, option in options.items()} | super().get_fields()


def api_field(option: Option, **overrides: Any) -> serializers.Field:
    settings = {"required": False, "allow_null": option.default is None, "help_text": option.description}
    if option.default == "":
        settings["allow_blank"] = True
    return _api_field(option, option.annotation, **settings | overrides)


def one_of(*choices: str, **settings: Any) -> serializers.Field:
    """The first choice is the default."""
    messages: Any = {"invalid_choice": f"It is one of {', '.join(choices)}."}
    return serializers.ChoiceField(choices, default=choices[0], error_messages=messages, **settings)


class _Flag(serializers.BooleanField):
    default_empty_html = empty  # what an address leaves out is not given, and would else count as false


class _Table(serializers.DictField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        name = serializers.CharField(allow_blank=True, trim_whitespace=False)
        return {name.run_validation(key): value for key, value in super().to_internal_value(data).items()}


def _api_field(option: Option, annotation: Any, **settings: Any) -> serializers.Field:
    kind = kinds_of(annotation)[-1]
    if shape := get_origin(kind):
        item = get_args(kind)[-1]
        child = _api_field(option, item, allow_null=type(None) in get_args(item))
        if shape is Mapping:
            return _Table(child=child, **settings)
        return serializers.ListField(
            child=child, min_length=option.length, max_length=option.length or option.longest, **settings
        )
    if kind is bool:
        return _Flag(**settings)
    if kind is int:
        return serializers.IntegerField(**_limits(option), **settings)
    if kind is float:
        return serializers.FloatField(**_limits(option), **settings)
    if option.choices:
        return serializers.ChoiceField(list(option.allowed), **settings)
    return serializers.CharField(max_length=_LONGEST_TEXT, **settings)


def _limits(option: Option) -> dict[str, Any]:
    return {"min_value": option.least, "max_value": option.most}


def form_field(option: Option, blank: str = "", **overrides: Any) -> forms.Field:
    """For an option with one value, or a list to choose from. `blank` words the choice of none."""
    settings: dict[str, Any] = {"label": option.label or None, "initial": option.default, "required": False}
    if option.shape is bool:
        # A box stands beside its label, which says it all.
        settings["label"] = option.help.rstrip(".")
        return forms.BooleanField(**settings | overrides)
    if option.choices or "choices" in overrides:
        named = overrides.pop("choices", option.allowed)
        choices = {name: getattr(choice, "label", choice) for name, choice in named.items()}
        if blank:
            choices = {"": blank, **choices}
        if option.shape is Sequence:
            settings["widget"] = forms.CheckboxSelectMultiple({"class": "options"})
            return forms.MultipleChoiceField(choices=choices, **settings | overrides)
        return forms.ChoiceField(choices=choices, **settings | overrides)
    settings["help_text"] = option.help
    if option.shape is int:
        return forms.IntegerField(**settings | _limits(option) | overrides)
    if option.shape is float:
        return forms.FloatField(**settings | _limits(option) | overrides)
    return forms.CharField(max_length=_LONGEST_TEXT, **settings | overrides)
