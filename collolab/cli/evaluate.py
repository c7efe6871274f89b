"""Commands that compare, tune and combine measures."""

import typer

app = typer.Typer()
