"""What the functions take, and how they pass notes on."""

import warnings
from collections.abc import Iterable
from os import PathLike

import pandas as pd

FilePath = str | PathLike[str]
Table = pd.DataFrame | FilePath


def warn(notes: Iterable[object]) -> None:
    for note in notes:
        warnings.warn(str(note), stacklevel=3)
