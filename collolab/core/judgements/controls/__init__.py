"""Items whose answer is known, by which careless raters are found: distractors and anchors."""

from collolab.core.judgements.controls.implausible import distractors
from collolab.core.judgements.controls.obvious import anchors

__all__ = ["anchors", "distractors"]
