"""Collocation research, from a corpus to the measure that best finds what speakers accept.

    corpus = collolab.index("novels.zip")
    candidates = collolab.extract(corpus, nodes=["beard", "voice"])
    results = collolab.evaluate(candidates, gold=collolab.gold("ratings.csv"))

The functions load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from collolab.core.base.errors import InputError

if TYPE_CHECKING:
    from collolab.notebook.corpus import concordance, extract, index
    from collolab.notebook.steps import Evaluation, annotate, combine, evaluate, gold, model, plan, score

__version__ = "0.3.0"
__all__ = [
    "Evaluation",
    "InputError",
    "annotate",
    "combine",
    "concordance",
    "evaluate",
    "extract",
    "gold",
    "index",
    "model",
    "plan",
    "score",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'collolab' has no attribute '{name}'")
        module = "corpus" if name in ("concordance", "extract", "index") else "steps"
        return getattr(import_module(f"collolab.notebook.{module}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
