"""How a survey's items were chosen."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db import models
from pydantic import TypeAdapter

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

    @classmethod
    def of(cls, design: Design, **outcome: Any) -> "SurveyDesign":
        return cls(**vars(design) | outcome)


_JSON = TypeAdapter(SurveyDesign)


class DesignField(models.JSONField):
    """A `SurveyDesign`, or None for a prepared list, which is stored as an empty object."""

    if TYPE_CHECKING:

        def __get__(self, instance: Any, owner: Any) -> SurveyDesign | None: ...  # type: ignore[override]

    def from_db_value(self, *stored: Any) -> SurveyDesign | None:
        return self.to_python(super().from_db_value(*stored))

    def to_python(self, value: Any) -> SurveyDesign | None:
        return _JSON.validate_python(value) if value else None

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return super().get_db_prep_save(as_json(value), connection)

    def value_to_string(self, obj: models.Model) -> Any:
        return as_json(getattr(obj, self.attname))


def as_json(design: SurveyDesign | None) -> dict[str, Any]:
    return _JSON.dump_python(design, mode="json") if design else {}
