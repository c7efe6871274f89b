"""Commands that run and look after the web app."""

import os
import threading
import webbrowser
from typing import Annotated

import typer

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


def _load_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "collolab.site.settings"
    django.setup()


def _show(url: str, no_browser: bool) -> None:
    typer.echo("Press Ctrl+C to stop.", err=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    no_browser: NoBrowser = False,
    workers: Annotated[bool, typer.Option(help="Run background jobs too.")] = True,
) -> None:
    """Start the web app and its workers."""
    _load_django()
    from collolab.site import server
    from collolab.site.accounts import links

    def announce(address: str) -> None:
        typer.echo(f"Collolab: {address}/")
        user = links.first_user()
        if not user.has_usable_password():
            address += links.sign_in_path(user)
            typer.echo(f"Sign in: {address}")
        _show(address, no_browser)

    server.migrate()
    server.serve(host, port, announce, workers)


@app.command()
def worker(
    queue: Annotated[str, typer.Option(help="'corpus' for imports, 'default' for the rest, '*' for both.")] = "*",
    attached: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run background jobs for a server that shares this database."""
    _load_django()
    from collolab.site import server

    server.work(queue, attached)
