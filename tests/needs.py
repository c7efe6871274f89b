"""What a test needs beyond Python and its packages. `make test` passes --quick, which skips such a test everywhere."""

import shutil

import pytest

quick = False
# What each of these fixtures stands for.
FIXTURES = {
    "chromium": "a browser",
    "tab": "a browser",
    "http": "a running server",
    "cluster": "a Dask cluster",
    "postgres": "PostgreSQL",
    "lme4": "R",
    "real_model": "a language model",
    "real_data": "public data",
}


def full_run(need):
    if quick:
        pytest.skip(f"needs {need}, so it runs in `make test-all`")


def program(*names, path=None):
    """Where the first of these is that is installed."""
    full_run(names[0])
    found = (shutil.which(name, path=path) for name in names)
    return next(filter(None, found), None) or pytest.skip(f"{names[0]} is not on PATH")
