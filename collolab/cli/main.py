"""The `collolab` command. Modules here import heavy libraries inside their commands, so that --help is quick."""

import atexit
import gc
import sys
from typing import Annotated

import typer

import collolab
from collolab.cli import candidates, corpus, evaluate, gold, poster, server
from collolab.core.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (server, corpus, candidates, gold, evaluate, poster):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"collolab {collolab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find collocations in a corpus, have speakers rate them, and see which measure finds them best."""


def main() -> None:
    # Importing pandas makes many objects and no garbage. Walking them, at the start and at exit, took half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="collolab")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
