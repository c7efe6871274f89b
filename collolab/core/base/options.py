"""An option is declared once, and the commands, the notebook, study files, the API and pages all take it from there.

    @dataclass(frozen=True)
    class Query(OptionSet):
        min_freq: Annotated[int, Option("Leave out rarer pairs.", label="Minimum frequency", least=1)] = 3

Every command loads the declarations as it starts, so their modules import no heavy library.
"""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, fields, replace
from functools import cache, wraps
from os import PathLike, fspath
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Annotated, Any, Self, get_args, get_origin

from collolab.core.base.errors import InputError

# One name, several in a list, or several between commas.
Names = str | Iterable[str]
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Sequence: "a list",
    Mapping: "a table of names and values",
}


def names_in(given: Names | None) -> list[str]:
    if isinstance(given, str):
        given = given.split(",")
    names = (str(name).strip() for name in ([] if given is None else given))
    return [name for name in names if name]


def kinds_of(annotation: Any) -> list[Any]:
    """The types that an annotation allows, but for None."""
    kinds = get_args(annotation) if get_origin(annotation) is UnionType else [annotation]
    return [kind for kind in kinds if kind is not NoneType]


@dataclass(frozen=True, eq=False)
class Option:
    """Limits and choices hold for the value, or for each item of a list and each value of a table."""

    help: str
    _: KW_ONLY
    label: str = ""  # on a page
    least: int | None = None
    most: int | None = None
    # A mapping gives each choice its label. "module:NAME", under collolab.core, puts off the import of a heavy module.
    choices: Collection[str] = ()
    length: int | None = None  # how many items a list must have
    longest: int = 100  # how many items a web request may list
    has_commas: bool = False  # an item may hold commas, so they separate nothing
    from_text: str = ""  # "module:function" that reads a list or table from a text or a path
    flags: Sequence[str] = ()  # in a command, where they are not the name
    metavar: str | None = None

    # From the field or parameter that it annotates:
    name: str = ""
    annotation: Any = None
    default: Any = None

    @property
    def shape(self) -> Any:
        """bool, int, float, str, Sequence or Mapping. Of `int | Sequence[int]` it is the last."""
        kind = kinds_of(self.annotation)[-1]
        return get_origin(kind) or kind

    @property
    def item(self) -> Any:
        """The annotation of a list's items or a table's values."""
        return get_args(kinds_of(self.annotation)[-1])[-1]

    @property
    def allowed(self) -> Collection[str]:
        return _imported(self.choices) if isinstance(self.choices, str) else self.choices

    @property
    def description(self) -> str:
        """The help, with the default and with the choices that need no import."""
        sentences = [self.help]
        if self.choices and not isinstance(self.choices, str):
            sentences.append(f"One of {', '.join(self.choices)}.")
        if self.default and self.shape is not bool and "By default" not in self.help:
            default = ",".join(self.default) if isinstance(self.default, tuple) else self.default
            sentences.append(f"By default {default}.")
        return " ".join(sentences)

    def read(self, given: Any) -> Any:
        """The value that a user means. None and an empty text or list are not given, and mean the default."""
        value = given.tolist() if hasattr(given, "tolist") else given
        if value is None or value == "":
            return self.default
        if self.from_text and isinstance(value, str | PathLike):
            value = _imported(self.from_text)(fspath(value))
        elif self.shape is Sequence and self.item is str and isinstance(value, Iterable):
            value = names_in([value] if self.has_commas and isinstance(value, str) else value)
        elif self.shape is Mapping and int in kinds_of(self.item) and isinstance(value, Mapping):
            value = {name: _number_in(text) for name, text in value.items()}
        elif self.choices and isinstance(value, str) and value.lower() in self.allowed:
            value = value.lower()
        if value == []:
            return self.default
        if not _fits(value, self.annotation):
            raise self._fault(value, _in_words(self.annotation))
        self.check(value)
        return value

    def check(self, value: Any) -> None:
        if value == self.default or not (self.choices or self.least is not None):
            return
        items = value if isinstance(value, list | tuple) else [value]
        if isinstance(value, Mapping):
            items = [item for item in value.values() if item is not None]
        if self.length and items is value and len(items) != self.length:
            raise self._fault(value, f"{self.length} numbers")
        for one in items:
            if self.choices and one not in self.allowed:
                raise self._fault(one, f"one of {', '.join(self.allowed)}")
            if self.least is not None and not one >= self.least:  # NaN fails too
                raise self._fault(one, f"at least {self.least:,}")
            if self.most is not None and one > self.most:
                raise self._fault(one, f"at most {self.most:,}")

    def _fault(self, value: Any, wanted: str) -> InputError:
        return InputError(f"{self.name} cannot be {value!r:.200}. It must be {wanted}.", setting=self.name)


def _imported(name: str) -> Any:
    return resolve_name(f"collolab.core.{name}")


def _number_in(text: Any) -> Any:
    """TOML and the command line have no word for None, so an empty text stands for it."""
    if text == "":
        return None
    if isinstance(text, str) and re.fullmatch(r"[+-]?\d{1,9}", text):
        return int(text)
    return text


def _fits(value: Any, annotation: Any) -> bool:
    shape, inner = get_origin(annotation), get_args(annotation)
    if shape is UnionType:
        return any(_fits(value, kind) for kind in inner)
    if shape is Mapping:
        return isinstance(value, Mapping) and all(_fits(one, inner[1]) for one in value.values())
    if shape is Sequence:
        return isinstance(value, list | tuple) and all(_fits(one, inner[0]) for one in value)
    if isinstance(value, bool):
        return annotation is bool
    if annotation is int:
        return hasattr(value, "__index__")
    return isinstance(value, int | float if annotation is float else annotation)


def _in_words(annotation: Any) -> str:
    words = []
    for kind in kinds_of(annotation):
        if shape := get_origin(kind):
            words.append(f"{_KINDS[shape]}, each {_in_words(get_args(kind)[-1])}")
        else:
            words.append(_KINDS[kind])
    return " or ".join(words)


def _declared(name: str, annotation: Any, default: Any) -> Option | None:
    if get_origin(annotation) is Annotated and isinstance(option := annotation.__metadata__[0], Option):
        return replace(option, name=name, annotation=annotation.__origin__, default=default)
    return None


@dataclass(frozen=True)
class OptionSet:
    """A field without an `Option` is for the program alone. One whose default depends on other things is None."""

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            option.check(getattr(self, name))

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        found = {}
        for field in fields(cls):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if option := _declared(field.name, field.type, default):
                found[field.name] = option
        return found

    @classmethod
    def read(cls, given: Mapping[str, Any], **fixed: Any) -> Self:
        """The set from what a user gave. Names of other sets are passed over."""
        names = given.keys() - fixed.keys()
        values = {name: option.read(given[name]) for name, option in cls.options().items() if name in names}
        return cls(**values, **fixed)


class Only(tuple[str, ...]):
    """`Annotated[Options, Only("k", "seed")]` offers just these options of the set."""

    def __new__(cls, *names: str) -> Self:
        return super().__new__(cls, names)


def options_of(annotation: Any) -> dict[str, Option]:
    """Those of a set, or of the part that `Only` names. Any other annotation has none."""
    names = None
    if get_origin(annotation) is Annotated:
        annotation, names = annotation.__origin__, annotation.__metadata__[0]
    if not (inspect.isclass(annotation) and issubclass(annotation, OptionSet)):
        return {}
    options = annotation.options()
    return {name: options[name] for name in names or options}


def spread(function: Callable[..., Any]) -> tuple[Callable[..., Any], list[inspect.Parameter | Option]]:
    """A function that takes its sets option by option, as keywords, and the parameters that it then has.

    An option that two sets share is one parameter, and reaches both.
    """
    parameters: dict[str, inspect.Parameter | Option] = {}
    sets, singles = {}, {}
    for name, parameter in inspect.signature(function).parameters.items():
        if options := options_of(parameter.annotation):
            sets[name] = getattr(parameter.annotation, "__origin__", parameter.annotation), options
            parameters |= {name: option for name, option in options.items() if name not in parameters}
        elif option := _declared(name, parameter.annotation, parameter.default):
            parameters[name] = singles[name] = option
        else:
            parameters[name] = parameter

    @wraps(function)
    def call(**given: Any) -> Any:
        arguments = {name: value for name, value in given.items() if not isinstance(parameters[name], Option)}
        for name, option in singles.items():
            arguments[name] = option.read(given.get(name))
        for name, (kind, offered) in sets.items():
            arguments[name] = kind.read({one: given.get(one) for one in offered})
        return function(**arguments)

    return call, list(parameters.values())


Seed = Annotated[int, Option("For whatever is drawn at random.", least=0, most=2**31 - 1)]
Lang = Annotated[str | None, Option("The language, as a code such as ru or en.", label="Language")]
Encoding = Annotated[
    str | None,
    Option("The text encoding, such as cp1251. Needed only if letters come out wrong.", label="Text encoding"),
]
