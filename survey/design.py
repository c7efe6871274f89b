"""How a survey's items were chosen."""

from dataclasses import dataclass, field

from collolab.core.judgements.options import Design


@dataclass(frozen=True)
class SurveyDesign(Design):
    """A plan's options, and what came of them. A design from an older release takes the defaults of newer fields."""

    seed: int = 0
    forecast: str = ""  # what the researcher was told that the study would detect
    unfit: dict[str, str] = field(default_factory=dict)  # the phrases that were left out, with the reason for each
    ratings: int = 0  # how many the plan came to, controls included
    raters: int = 0  # how many a comparison of measures was planned for
    added: int = 0  # how many nodes the plan added to the researcher's
    nodes_taken: int = 0  # how many nodes it has
    unpaid: int = 0  # how many nodes were not drawn
