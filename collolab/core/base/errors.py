"""What the user is told: errors that are theirs to fix, and notes on how a result came about."""

import errno
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

OUT_OF_MEMORY = (
    "The computer ran out of memory. Close other programs, or ask for less at once: fewer nodes, a higher minimum "
    "frequency or a smaller file."
)


@dataclass(eq=False)
class InputError(ValueError):
    """Bad input. Commands exit with status 2, forms show the message, and the API answers 400.

    `setting` names what settles it, such as `encoding`. The cause itself names no option, since pages show it too.
    Where the cause proposes a reading, `proposal` has the options that confirm it, as in `["--label", "99="]`.
    """

    cause: str
    file: str | None = None
    line: int | None = None
    setting: str | None = None
    proposal: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.setting:
            self.add_note(f"The argument `{self.setting}` settles this.")  # only a traceback shows it

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


@contextmanager
def in_file(name: str | None) -> Iterator[None]:
    """Faults that are found inside, and name no file, are this file's."""
    try:
        yield
    except InputError as error:
        error.file = error.file or name
        raise


def require(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras, or say how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs Collolab's '{extra}' extra. In Collolab's folder, run: pip install \".[{extra}]\""
            f", or with uv: uv sync --inexact --extra {extra}"
        ) from error


def is_out_of_memory(error: BaseException) -> bool:
    """A pool of processes breaks when the system kills one of them, which it does when memory runs out."""
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        return True
    return isinstance(error, MemoryError | BrokenExecutor)


@dataclass(frozen=True)
class Note:
    """Pages choose notes by `kind`. The text names no option: a command adds the one for `setting`."""

    kind: str
    text: str
    setting: str | None = None

    def __str__(self) -> str:
        return self.text
