"""Lists of names, as options, arguments and cells give them."""

from collections.abc import Iterable

# One name, several in a list, or several between commas.
Names = str | Iterable[str]


def names_in(given: Names | None) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else [] if given is None else map(str, given)
    return [name.strip() for name in parts if name.strip()]
