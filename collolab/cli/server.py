"""Commands that run and look after the web app."""

import os
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from collolab.cli.options import command
from collolab.cli.output import note
from collolab.core.base.errors import InputError
from collolab.core.base.options import Option

Port = Annotated[int, Option("The port to listen on.", least=0, most=65535)]
NoBrowser = Annotated[bool, Option("Do not open a browser.")]
RatersPort = Annotated[
    int | None, Option("A second port with only questionnaires and shared reports.", least=0, most=65535)
]
Share = Annotated[bool, Option("Open a tunnel for raters, with Tailscale Funnel or cloudflared.")]


def _load_django() -> None:
    import django
    from django.db import OperationalError, connection

    os.environ["DJANGO_SETTINGS_MODULE"] = "collolab.site.settings"
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {error}") from error


def _show(url: str, no_browser: bool) -> None:
    from collolab.site.sharing.control import sharing

    if sharing.target:
        typer.echo(f"Raters: {sharing.target}/")
    note("Press Ctrl+C to stop.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


@command
def serve(
    host: Annotated[str, Option("The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    no_browser: NoBrowser = False,
    workers: Annotated[bool, Option("Run background jobs too.")] = True,
    raters_port: RatersPort = None,
    share: Share = False,
) -> None:
    """Start the web app and its workers."""
    _load_django()
    from collolab.site import accounts, server

    server.migrate()
    with server.serving(host, port, workers, raters_port, share) as address:
        typer.echo(f"Collolab: {address}/")
        user = accounts.first_user()
        if not user.has_usable_password():
            address += accounts.sign_in_path(user)
            typer.echo(f"Sign in: {address}")
        _show(address, no_browser)


@command
def demo(
    port: Port = 8000,
    no_browser: NoBrowser = False,
    raters_port: RatersPort = None,
    share: Share = False,
    again: Annotated[bool, Option("Bring back the examples that were deleted.")] = False,
) -> None:
    """Start the web app with the example studies loaded."""
    _load_django()
    from django.conf import settings

    from collolab.site import accounts, demo, server
    from collolab.site.sharing.control import sharing

    server.migrate()
    user = accounts.first_user()
    examples = demo.load(user, again)
    with server.serving("127.0.0.1", port, True, raters_port, share) as address:
        landing = examples[0].url("evaluation:dashboard") if examples else "/"
        # A site that others can reach gets no link that works twice.
        sign_in = accounts.sign_in_path(user, reusable=not settings.PUBLIC_URL)
        dashboard = f"{address}{sign_in}?next={landing}"
        sharing.wait()
        if sharing.tunnel and sharing.tunnel.address:
            address = sharing.tunnel.address
        elif raters_port is not None:
            address = sharing.target
        typer.echo(f"Dashboard: {dashboard}")
        if questionnaire := next(filter(None, map(demo.questionnaire, examples)), None):
            typer.echo(f"Questionnaire: {address}{questionnaire.path}")
        else:
            note("No example has an open questionnaire. --again brings back the examples that were deleted.")
        _show(dashboard, no_browser)


@command
def link(
    name: Annotated[str | None, typer.Argument(help="The username. By default, the site's first.")] = None,
    new: Annotated[bool, Option("Make the account.")] = False,
    port: Port = 8000,
) -> None:
    """Print a one-time link by which a researcher gets in and chooses a password."""
    _load_django()
    from django.conf import settings
    from django.contrib.auth.models import User

    from collolab.site import accounts, server

    server.migrate()
    user = User.objects.filter(username=name).first() if name else accounts.first_user()
    if name and user and new:
        raise InputError(f"There is an account called {name} already.")
    if not user and not new:
        raise InputError(f"There is no account called {name}. To make it, add --new.")
    path = accounts.reset_path(user or User.objects.create_user(str(name)))
    typer.echo((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + path)


@command
def backup(file: Path) -> None:
    """Save everything that the site stores in one file. The server may be running."""
    _load_django()
    from collolab.site.backups import back_up

    back_up(file)
    note(f"Saved {file}. It holds all ratings and accounts, so keep it private.")


@command
def restore(
    file: Path,
    overwrite: Annotated[bool, Option("Replace a site that has data of its own.")] = False,
    incomplete: Annotated[bool, Option("Accept a backup that lacks some files.")] = False,
) -> None:
    """Bring back a site from a backup, into SQLite or PostgreSQL."""
    _load_django()
    from collolab.site import backups, server

    if server.is_running():
        raise InputError("The site's server is running. Stop it, then restore.")
    server.migrate()
    note(*backups.restore(file, overwrite, incomplete))


@command
def worker(
    queue: Annotated[str, Option("'corpus' for imports, 'default' for the rest, '*' for both.")] = "*",
    attached: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run background jobs for a server that shares this database."""
    _load_django()
    from collolab.site import server

    server.work(queue, attached)
