"""What is known of languages, patterns, tags and words, apart from any corpus."""

import tomllib
from importlib.resources import files


def read_facts(file: str) -> dict:
    """One of this package's TOML files."""
    return tomllib.loads(files(__name__).joinpath(file).read_text("utf-8"))
