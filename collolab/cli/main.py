"""The `collolab` command. Modules here import heavy libraries inside their commands, so that --help is quick."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from typing import Annotated

import typer

import collolab
from collolab.cli import corpus, evaluate, server  # noqa: F401 (each adds its commands)
from collolab.cli.options import app
from collolab.cli.output import with_option
from collolab.core.base.errors import OUT_OF_MEMORY, InputError, is_out_of_memory


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Find collocations in a corpus, have speakers rate them, and see which measure finds them best."""
    if version:
        typer.echo(f"collolab {collolab.__version__}")
        raise typer.Exit


def reuse_memory() -> None:
    """One heap for NumPy, Arrow and all threads, which keeps what is freed, since fresh pages are slow to get."""
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        # A huge page is always a fresh one, and a virtual machine has to fetch it from its host.
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
        for option, value in ((trim_threshold, 2**28), (mmap_threshold, 2**25), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(option, value)
    # Importing pandas makes many objects and no garbage. Walking them, at the start and at exit, took half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    reuse_memory()
    try:
        app(prog_name="collolab")
    except InputError as error:
        typer.echo(f"Error: {with_option(error)}", err=True)
        sys.exit(2)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(f"Error: {OUT_OF_MEMORY}")
