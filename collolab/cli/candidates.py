"""Commands that find and score candidates."""

import typer

app = typer.Typer()
