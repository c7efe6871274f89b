"""Collocation research, from a corpus to the measure that best finds what speakers accept."""

__version__ = "0.1.0"
