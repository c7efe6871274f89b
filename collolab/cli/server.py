"""Commands that run and look after the web app."""

import typer

app = typer.Typer()
