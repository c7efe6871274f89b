"""How long computations report, whether to a terminal or to a background job."""

from collections.abc import Callable

# Called with the share done, from 0 to 1, and a few words on the stage. It raises to cancel the work.
Progress = Callable[[float, str], None]


def silent(share: float, stage: str) -> None:
    """Report to nobody."""
