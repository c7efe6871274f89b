"""What commands print: tables on standard output, and progress and notes on standard error."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from collolab.core.base.errors import InputError, Note
from collolab.core.base.files import written_whole
from collolab.core.base.options import Option
from collolab.core.base.work import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[Path | None, Option("Write the table to a .csv, .xlsx or .tex file.")]
TERMINAL_ROWS = 200


def with_option(message: Note | InputError) -> str:
    """The message, and the option that it is about."""
    if isinstance(message, InputError) and message.proposal:
        quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return f"{message}\nIf that is right, add: {quoted(message.proposal)}"
    if message.setting:
        return f"{message} (--{message.setting.replace('_', '-')})"
    return str(message)


def note(*messages: object) -> None:
    for message in messages:
        typer.echo(with_option(message) if isinstance(message, Note) else message, err=True)


def emit(table: "pd.DataFrame", out: Path | None = None, more: Iterable["pd.DataFrame"] = ()) -> None:
    """`more` holds the further rows of a table that comes in parts."""
    from collolab.core.base.export import FORMATS, csv_parts, joined

    if out:
        format = FORMATS.get(out.suffix.lower().lstrip("."), FORMATS["csv"])
        # Millions of rows are written as they are spelled, and never held as one text.
        parts = csv_parts(table, more=more) if format is FORMATS["csv"] else [format.write(joined(table, more))]
        try:
            with written_whole(out) as file:
                file.writelines(parts)
        except OSError as error:
            raise InputError(f"cannot be written ({error.strerror}).", str(out)) from error
    elif sys.stdout.isatty():
        shown = table.head(TERMINAL_ROWS).replace(r"[\x00-\x1f\x7f-\x9f]", " ", regex=True)
        typer.echo(shown.to_string(index=False, na_rep="", float_format="{:.3f}".format))
        if (rows := len(table) + sum(map(len, more))) > len(shown):
            note(f"These are the first {len(shown)} of {rows:,} rows. Add --out FILE for all of them.")
    else:
        print_bytes(csv_parts(table, more=more))


def print_bytes(parts: Iterable[bytes]) -> None:
    try:
        for part in parts:
            typer.echo(part, nl=False)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants. Python would try to flush the rest as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress
    from rich.markup import escape

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, stage: bar.update(task, completed=share, description=escape(stage))
