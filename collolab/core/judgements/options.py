"""The options of planning, of reading ratings and of a gold standard. Commands load them as they start."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import ceil
from typing import Annotated, Any

from collolab.core.association.options import DEFAULT_MEASURES, Compared
from collolab.core.base.errors import InputError
from collolab.core.base.options import Option, OptionSet, Seed

PHRASES, MEASURES, PREDICTORS = "phrases", "measures", "predictors"
GOALS = {
    PHRASES: "Which phrases are collocations?",
    MEASURES: "Which measure is best?",
    PREDICTORS: "What predicts the ratings?",
}
ITEMS_PER_RATER, MAX_ITEMS = 60, 10_000
# With fewer than four of each, screening cannot both stop guessers and spare careful raters. Short shares get fewer.
MOST_ANCHORS, LEAST_ANCHORS, LEAST_DISTRACTORS = 4, 2, 4
_ROLES = ("anchor", "distractor", "omit")


def _each(metavar: str, help: str) -> Option:
    return Option(help, metavar=metavar, has_commas=True)


ScaleEnds = Annotated[
    Sequence[int] | None,
    Option(
        "The ends of the scale, as in 0-5.",
        least=-10_000,
        most=10_000,
        length=2,
        from_text="judgements.scale:Scale.of",
        metavar="A-B",
    ),
]


@dataclass(frozen=True)
class RatingsOptions(OptionSet):
    """How a file of ratings is read. What is not given is the file's own, and its scale is 1 to 5 unless it tells."""

    scale: ScaleEnds = None
    labels: Annotated[
        Mapping[str, int | None],
        Option(
            "The number for an answer in words. Without a number it is no answer.",
            least=-10_000,
            most=10_000,
            flags=["--label", "--labels"],
            metavar="TEXT=N",
        ),
    ] = field(default_factory=dict)
    question: Annotated[
        Sequence[str], _each("TEXT", 'Which of several questions counts, or where the phrase stands: "Is ... natural?"')
    ] = ()
    shape: Annotated[
        str, Option("long, raters-in-rows or raters-in-columns.", choices="judgements.importing.layout:SHAPES")
    ] = ""
    columns: Annotated[
        Mapping[str, str],
        Option(
            "A column's use, such as rater, item, rating or ignore.",
            choices="judgements.importing.layout:USES",
            flags=["--column", "--columns"],
            metavar="NAME=USE",
        ),
    ] = field(default_factory=dict)
    headings: Annotated[bool | None, Option("Whether the first row holds headings.")] = None
    repeats: Annotated[
        str, Option("If a rater answered twice: refuse, first or last.", choices="judgements.importing.layout:REPEATS")
    ] = "refuse"
    controls: Annotated[Mapping[str, str], Option("An item's role.", choices=_ROLES, metavar="ITEM=ROLE")] = field(
        default_factory=dict
    )
    anchor: Annotated[Sequence[str], _each("ITEM", "An item that is surely a collocation.")] = ()
    distractor: Annotated[Sequence[str], _each("ITEM", "An item that is surely none.")] = ()
    omit: Annotated[
        Sequence[str], _each("ITEM", "An item that is no phrase, such as a question about the rater. It is left out.")
    ] = ()

    @property
    def roles(self) -> dict[str, str]:
        """By item, whichever option gave them."""
        return {**self.controls, **{item: role for role in _ROLES for item in getattr(self, role)}}


@dataclass(frozen=True)
class GoldOptions(OptionSet):
    """How ratings become a gold standard."""

    method: Annotated[str, Option("model, weighted, mean, z or median.", choices="judgements.gold.scores:METHODS")] = (
        "model"
    )
    screen: Annotated[bool, Option("Leave out the raters who fail the controls.")] = True
    exclude: Annotated[Sequence[str], _each("RATER", "Leave a rater out.")] = ()
    keep: Annotated[Sequence[str], _each("RATER", "Count a rater who failed the controls.")] = ()
    seed: Seed = 0


Depth = Annotated[
    int,
    Option("Best candidates of each measure, per node and pattern.", label="Top", least=1, most=10**7, flags=["-k"]),
]
Distractors = Annotated[int, Option("Made-up pairs per node and pattern.", label="Distractors", least=0, most=20)]
FirstNodes = Annotated[Sequence[str], Option("The nodes to take first. By default all.", longest=50_000)]
Goal = Annotated[
    str,
    Option(
        "To find collocations (phrases), the best measure (measures), or what predicts ratings (predictors).",
        choices=GOALS,
    ),
]
Budget = Annotated[int | None, Option("Ratings in all, controls included.", least=1, most=10**10)]
HourlyRate = Annotated[
    float | None, Option("What you pay a rater for an hour, to see the cost.", label="Hourly rate", least=0, most=10**9)
]
MoreNodes = Annotated[bool, Option("Add nodes like mine in frequency.")]


@dataclass(frozen=True)
class Design(OptionSet):
    """The paper's design is the default. Without `nodes`, every node of the candidates takes part."""

    measures: Compared = DEFAULT_MEASURES
    depth: Depth = 10
    distractors_per_noun: Distractors = 2
    nodes: FirstNodes = ()
    goal: Goal = PHRASES
    budget: Budget = None
    more_nodes: MoreNodes = True
    hourly_rate: HourlyRate = None
    with_model: bool = True  # whether the language model vetoes controls, where it is installed
    new_first: bool = False  # for a follow-up, whose `nodes` are rated again only if there are no others
    look: int = 1  # at the answer, which is later for a follow-up

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rates_once and self.budget is None:
            raise InputError("This goal takes a budget.", setting="budget")

    @property
    def rates_once(self) -> bool:
        """A study of the measures learns most from many items with about one rating each."""
        return self.goal in (MEASURES, PREDICTORS)

    def distractors(self, lists: int) -> int:
        """For so many lists in the paper's design. A study of one node still has to give each rater enough."""
        each = self.distractors_per_noun
        return each and lists * max(each, ceil(LEAST_DISTRACTORS / max(lists, 1)))

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Design":
        """The design among `options`, which keep the rest."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})


@dataclass(frozen=True)
class PlanOptions(OptionSet):
    """A design as commands, the notebook and study files ask for it: to compare measures, unless they say otherwise."""

    budget: Budget = None
    raters: Annotated[int | None, Option("The budget as raters, who give 60 ratings each.", least=1, most=10**7)] = None
    goal: Goal = MEASURES
    measures: Compared = ()
    k: Depth = Design.depth
    nodes: FirstNodes = ()
    more_nodes: MoreNodes = True
    hourly_rate: HourlyRate = None
    distractors_per_noun: Distractors = Design.distractors_per_noun
    seed: Seed = 0

    def design(self) -> Design:
        return Design.read(vars(self), measures=self.measures, depth=self.k, budget=budget_of(self.budget, self.raters))


def budget_of(ratings: int | None, raters: int | None, items_per_rater: int = ITEMS_PER_RATER) -> int | None:
    """A budget that is given in one way or the other, in ratings."""
    if ratings is not None and raters is not None:
        raise InputError("Give the budget in ratings or in raters, and not both.")
    return ratings if raters is None else raters * items_per_rater


def refuse_too_many(items: int) -> None:
    if items > MAX_ITEMS:
        raise InputError(
            f"That makes {items:,} items, and the limit is {MAX_ITEMS:,}. Choose fewer nodes or shorter top lists."
        )
