"""Making and remaking gold standards, for pages, the API and the demo."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import count
from operator import attrgetter
from typing import Any

from django.db import transaction

import collolab
from collocations.models import Project
from collolab.core.base.errors import InputError
from collolab.core.base.work import Progress, silent
from collolab.core.judgements.gold.combining import combine, with_lemmas
from collolab.core.judgements.gold.reliability import TABLES
from collolab.core.judgements.gold.scores import DEFAULT_METHOD
from collolab.web.fields import encoded
from evaluation.gold.erasing import erase_the_gone
from evaluation.gold.imports import match_import
from evaluation.models import Computed, GoldSource, GoldStandard, RatingsImport
from survey.models import Survey
from survey.ratings import ratings_frame

SETTINGS = ("name", "method", "screen", "seed")
# A gold standard of other ratings takes over the results only with this share of the ratings and items that they use.
SHARE_TO_TAKE_OVER = 0.5
_LONGEST_NAME = 200
_LONGEST_STEM = 180
_PK = attrgetter("pk")


def make_gold(
    project: Project,
    surveys: Iterable[Survey] = (),
    imports: Iterable[RatingsImport] = (),
    progress: Progress = silent,
    **settings: Any,
) -> GoldStandard:
    """A snapshot of the sources' present ratings, with the overrides that stand. `settings` are those of SETTINGS."""
    sources = [GoldSource(survey=survey) for survey in sorted(set(surveys), key=_PK)]
    sources += [GoldSource(ratings_import=imported) for imported in sorted(set(imports), key=_PK)]
    if not sources:
        raise InputError("Choose at least one survey or file of ratings.")
    parts, scales = [], set()
    for source in sources:
        origin = source.origin
        if origin.project_id != project.pk:
            raise InputError("All ratings must belong to this project.")
        # The revision is read before the ratings, so an answer that arrives in between shows as newer.
        source.revision = source.present_revision()
        if source.survey:
            kind, scale = "survey", origin.scale
            ratings = ratings_frame(origin).astype({"rating": float, "expected": float, "rater": "str"})
        elif origin.is_draft:
            raise InputError("Finish importing the file first.")
        else:
            kind, scale = "import", origin.layout.scale
            ratings = with_lemmas(origin.ratings, match_import(origin, progress))
        if len(sources) > 1:
            source.prefix = f"{kind} {origin.pk}: "
        parts.append(ratings.assign(rater=source.prefix + ratings["rater"]))
        scales.add(scale)
    if len({source.origin.simulated for source in sources}) > 1:
        raise InputError("Simulated ratings cannot share a gold standard with people's.")
    if len(scales) > 1:
        raise InputError(f"Ratings on different scales cannot be combined: {' and '.join(map(str, sorted(scales)))}.")
    rows = combine(parts)
    if rows["rating"].isna().all():
        raise InputError("Nobody has given a rating yet.")
    if origin.simulated:
        rows["simulated"] = True
    settings["name"] = settings.get("name") or " + ".join(map(str, sources))
    settings.setdefault("method", DEFAULT_METHOD)
    settings.setdefault("screen", not all(source.survey and source.survey.is_for_members for source in sources))
    gold = GoldStandard(project=project, simulated=origin.simulated, overrides=standing_overrides(sources), **settings)
    gold.rows = rows
    gold.low, gold.high = scale
    return _store(gold, sources)


def refresh_gold(gold: GoldStandard, progress: Progress = silent) -> GoldStandard:
    """A new snapshot of the same sources, with the same settings."""
    surveys = [source.survey for source in gold.source_list if source.survey]
    imports = [source.ratings_import for source in gold.source_list if source.ratings_import]
    return make_gold(gold.project, surveys, imports, progress, **{name: getattr(gold, name) for name in SETTINGS})


def revise_gold(gold: GoldStandard, **changes: Any) -> GoldStandard:
    """A new snapshot of the same ratings, with other SETTINGS or overrides."""
    revised = GoldStandard.objects.defer(None).get(pk=gold.pk)
    for name, value in ({"pk": None, "overrides": standing_overrides(gold.source_list)} | changes).items():
        setattr(revised, name, value)
    return _store(revised, list(map(copy, gold.source_list)))


def override_rater(gold: GoldStandard, rater: str, exclude: bool | None, reason: str) -> GoldStandard:
    """A new snapshot of the same ratings with one more override, or without the rater's if `exclude` is None."""
    if not gold.table("raters")["rater"].eq(rater).any():
        raise InputError(f"There is no rater '{rater}' in these ratings.")
    overrides = standing_overrides(gold.source_list) | {rater: {"exclude": exclude, "reason": reason.strip()}}
    if exclude is None:
        del overrides[rater]
    elif not reason.strip():
        raise InputError("Give a reason. It is kept with the gold standard, for its readers.")
    return revise_gold(gold, overrides=overrides)


def standing_overrides(sources: Sequence[GoldSource]) -> dict[str, Any]:
    """The researcher's decisions on these sources' raters.

    Each new gold standard takes them over, so the newest that holds a source has all the decisions on its raters.
    """
    overrides = {}
    for source in sources:
        newest = source.origin.gold_sources.order_by("-gold_id").values_list("prefix", "gold__overrides").first()
        prefix, decisions = newest or ("", {})
        for rater, decision in decisions.items():
            if rater.startswith(prefix):
                overrides[source.prefix + rater.removeprefix(prefix)] = decision
    return overrides


@transaction.atomic
def use_gold(gold: GoldStandard) -> None:
    """Make it the one that the project's results use."""
    gold.project.gold_standards.filter(pk__gt=gold.pk).update(set_aside=True)
    gold.project.gold_standards.filter(pk=gold.pk).update(set_aside=False)
    gold.set_aside = False


def _store(gold: GoldStandard, sources: list[GoldSource]) -> GoldStandard:
    rows = gold.rows
    gold.size, gold.version = rows["rating"].count(), collolab.__version__
    gold.set_aside = not _takes_over(gold, sources)
    # The slow work comes before the transaction, which holds raters up.
    tables = {name: encoded(TABLES[name](gold.computed)) for name in ("items", "rated_by", "raters", "controls")}
    gold.rows = encoded(rows)
    with transaction.atomic():
        gold.name = _unused_name(gold.project, gold.name)
        gold.save()
        for source in sources:
            source.pk, source.gold = None, gold
            source.save()
        for name, table in tables.items():
            Computed.objects.create(project=gold.project, gold=gold, key=gold.table_key(name), table=table)
    # Whoever withdrew while this was computed was not told of it.
    for source in sources:
        erase_the_gone(source, set(rows["rater"].unique()))
    return GoldStandard.objects.get(pk=gold.pk)


def _takes_over(gold: GoldStandard, sources: list[GoldSource]) -> bool:
    """Whether the project's results move to a new gold standard: if it has their ratings too, or about as many."""
    in_use = gold.project.gold_standards.first()
    if in_use is None or {old.origin for old in in_use.source_list} <= {source.origin for source in sources}:
        return True
    new, old = gold.computed.items["ratings"], in_use.items["ratings"]
    enough_items = new.gt(0).sum() >= SHARE_TO_TAKE_OVER * old.gt(0).sum()
    # A planned study has about one rating an item by design.
    planned = any(source.survey and source.survey.is_planned for source in sources)
    return bool(enough_items and (planned or new.sum() >= SHARE_TO_TAKE_OVER * old.sum()))


def _unused_name(project: Project, wanted: str) -> str:
    """`Pilot`, then `Pilot, version 2`, and so on."""
    taken = set(project.gold_standards.values_list("name", flat=True))
    stem = re.sub(r", version \d+$", "", wanted)[:_LONGEST_STEM]
    name, numbers = wanted[:_LONGEST_NAME], count(2)
    while name in taken:
        name = f"{stem}, version {next(numbers)}"
    return name
