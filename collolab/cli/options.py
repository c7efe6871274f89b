"""Declared options as a command's flags."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import typer

from collolab.core.base.errors import InputError
from collolab.core.base.options import Option, kinds_of, spread

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def command(function: Callable[..., None]) -> None:
    """Add it to `app`. A parameter that is an `OptionSet` becomes a flag for each of its options."""
    call, parameters = spread(function)
    options = [one for one in parameters if isinstance(one, Option)]

    def run(**given: Any) -> None:
        call(**given | {option.name: _value(option, given[option.name]) for option in options})

    run.__signature__ = inspect.Signature([_parameter(one) for one in parameters])  # type: ignore[attr-defined]
    app.command(function.__name__, help=function.__doc__)(run)


def _flags(option: Option) -> Sequence[str]:
    name = option.name.replace("_", "-")
    if option.shape is bool and option.default is not False:
        return option.flags or [f"--{name}/--no-{name}"]
    return option.flags or [f"--{name}"]


def _is_repeatable(option: Option) -> bool:
    return option.shape in (Sequence, Mapping) and not option.from_text


def _parameter(option: inspect.Parameter | Option) -> inspect.Parameter:
    if not isinstance(option, Option):
        return option.replace(kind=option.KEYWORD_ONLY)
    kind, help, metavar = option.shape, option.description, option.metavar
    if option.from_text:
        kind = str
    elif _is_repeatable(option):
        kind, help, metavar = list[str], f"{help} Repeatable.", metavar or "A,B"
    flag = typer.Option(*_flags(option), help=help, metavar=metavar, show_default=False)
    annotation = Annotated[kind | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _value(option: Option, given: Any) -> Any:
    if not (given and _is_repeatable(option)):
        return given
    if option.shape is Mapping:
        return _table(option, given)
    return given if option.has_commas else ",".join(given)


def _table(option: Option, pairs: list[str]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"{_flags(option)[0]} takes the form {option.metavar}, and '{pair}' has no = in it.")
        if Sequence[str] in kinds_of(option.item):
            name, value = pair.split("=", 1)
            table.setdefault(name.strip(), []).append(value.strip())
        else:
            name, value = pair.rsplit("=", 1)
            table[name.strip()] = value.strip()
    return table
