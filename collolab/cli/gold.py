"""Commands that turn ratings into a gold standard."""

import typer

app = typer.Typer()
