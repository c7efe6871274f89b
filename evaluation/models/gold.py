"""Ratings brought in from a file, and gold standards as snapshots of ratings."""

from dataclasses import asdict, replace
from functools import cached_property, partial
from hashlib import sha256
from typing import Any

import pandas as pd
from django.db import models
from django.db.models import Q

from collocations.models import Named, Project
from collolab.core.base.errors import InputError
from collolab.core.base.export import jsonable
from collolab.core.base.tables import WIDE
from collolab.core.base.work import Progress
from collolab.core.judgements.gold.reliability import TABLES, rater_groups
from collolab.core.judgements.gold.scores import METHODS
from collolab.core.judgements.gold.screening import Override
from collolab.core.judgements.gold.standard import Gold, build_gold
from collolab.core.judgements.importing.layout import Layout
from collolab.core.judgements.scale import Scale
from collolab.web.fields import FrameField
from evaluation import store
from survey.models import Survey
from survey.ratings import revision


class RatingsImport(Named):
    """A draft holds the file's cells, less the personal ones. Once confirmed it holds the ratings alone."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rating_imports")
    is_draft = models.BooleanField(default=True)
    settings = models.JSONField(help_text="How the file is read.")
    personal = models.JSONField(default=list, help_text="The columns that were dropped as personal, counted from 0.")
    notes = models.JSONField(default=list)
    simulated = models.BooleanField(default=False)
    size = models.PositiveIntegerField(default=0, help_text="The number of ratings.")
    withdrawals = models.PositiveIntegerField(default=0, help_text="Raters who have been erased from it.")
    matched_with = models.TextField(blank=True, help_text="The candidates and expressions at the last matching.")
    draft = FrameField(default=b"")
    ratings = FrameField(default=b"")
    # One row per item: item, role, node, pattern, collocate, status.
    matches = FrameField(default=b"")

    route = "evaluation:ratings_import"

    @property
    def layout(self) -> Layout:
        return Layout(**self.settings)

    @layout.setter
    def layout(self, layout: Layout) -> None:
        self.settings = asdict(layout)

    @cached_property
    def cells(self) -> pd.DataFrame:
        if "cell" not in self.draft:
            return self.draft.set_index("line").rename(columns=int)
        lines = pd.Index(self.draft["line"].unique(), name="line")
        return pd.DataFrame(self.draft["cell"].to_numpy(object).reshape(len(lines), -1), lines, dtype=object)

    def keep_cells(self, cells: pd.DataFrame) -> None:
        """Parquet is slow with thousands of columns, so a wide sheet is kept cell by cell."""
        if cells.shape[1] > WIDE and cells.index.is_unique:
            self.draft = pd.DataFrame({"line": cells.index.repeat(cells.shape[1]), "cell": cells.to_numpy().ravel()})
        else:
            self.draft = cells.rename(columns=str).reset_index()


class GoldStandard(Named):
    """Ratings as they stood at one time, and the settings that score them. Only a rater's withdrawal changes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold_standards")
    version = models.CharField(max_length=40, help_text="The version of Collolab that made it.")
    low = models.IntegerField(help_text="The scale's lower end.")
    high = models.IntegerField(help_text="The scale's upper end.")
    method = models.CharField(max_length=20)
    screen = models.BooleanField(default=True, help_text="Whether raters who fail the controls are left out.")
    overrides = models.JSONField(default=dict, help_text="By rater: whether to exclude them, and the reason.")
    seed = models.PositiveIntegerField(default=0)
    simulated = models.BooleanField(default=False)
    size = models.PositiveIntegerField(help_text="The number of ratings, with controls and excluded raters.")
    withdrawals = models.PositiveIntegerField(default=0, help_text="Raters who have been erased from it since.")
    set_aside = models.BooleanField(default=False, help_text="The project's results use it only if asked to.")
    rows = FrameField()

    route = "evaluation:gold_items"
    group = ""  # of raters, such as "native language: German"

    class Meta:
        # So a project's first gold standard is the one that its results use.
        ordering = ["set_aside", "-pk"]

    @property
    def source(self) -> str:
        if self.group:
            return f"{self.name}, screened and scored within the group of raters “{self.group}”"
        return self.name

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high)

    @property
    def method_label(self) -> str:
        return METHODS[self.method].label

    @property
    def items(self) -> pd.DataFrame:
        return self.table("items")

    @cached_property
    def agreement(self) -> dict[str, Any]:
        """The figures `before` and `after` screening."""
        return {row["screening"]: row for row in jsonable(self.table("agreement"))}

    @cached_property
    def for_study(self) -> pd.DataFrame:
        """Its items with who rated them, which a verdict needs in order to allow for the raters."""
        items = self.items.join(self.table("rated_by"))
        return items.assign(simulated=True) if self.simulated else items

    @cached_property
    def source_list(self) -> list["GoldSource"]:
        unread = ["ratings_import__draft", "ratings_import__ratings", "ratings_import__matches"]
        return list(self.sources.select_related("survey", "ratings_import").defer(*unread))

    @cached_property
    def changes(self) -> int:
        """How often its sources' ratings have changed since. A withdrawal is one change."""
        return sum(int(source.present_revision()) - int(source.revision or 0) for source in self.source_list)

    @property
    def out_of_date(self) -> bool:
        return self.changes > 0

    @property
    def has_newer_ratings(self) -> bool:
        return self.changes > self.withdrawals

    @property
    def in_use(self) -> bool:
        return self.project.gold_standards.values_list("pk", flat=True).first() == self.pk

    @cached_property
    def newer(self) -> "GoldStandard | None":
        """The newest of the later gold standards that share a source with it."""
        sharing = Q(sources__survey__gold_sources__gold=self) | Q(sources__ratings_import__gold_sources__gold=self)
        return GoldStandard.objects.filter(sharing, pk__gt=self.pk).order_by("-pk").first()

    def ratings(self) -> pd.DataFrame:
        if not self.group:
            return self.rows
        if self.group not in self.groups:
            raise InputError(f"{self.name} has no group '{self.group}'. It has: {'; '.join(self.groups) or 'none'}.")
        return self.rows[self.rows["rater"].isin(self.groups[self.group])].reset_index(drop=True)

    @cached_property
    def groups(self) -> dict[str, pd.Series]:
        return rater_groups(self.of_group("").table("raters"))

    def of_group(self, group: str) -> "GoldStandard":
        """The gold standard that the ratings of one of its `groups` give by themselves. It is never saved."""
        if group == self.group:
            return self
        limited = GoldStandard.objects.get(pk=self.pk)
        limited.group = group
        return limited

    @cached_property
    def computed(self) -> Gold:
        ratings, raters = self.ratings(), store.found(self.table_key("raters"))
        build = partial(build_gold, ratings, self.scale, method=self.method, screen=self.screen, seed=self.seed)
        if raters is not None and "exclusion" not in raters:
            # Release 0.2.0 screened by another rule. What it made keeps its raters and scores.
            as_then = {rater: Override(excluded, "") for rater, excluded in raters[["rater", "excluded"]].to_numpy()}
            return replace(build(overrides=as_then), raters=raters)
        # An override is handed on even by a version from before its rater came.
        present = self.overrides.keys() & set(ratings["rater"].unique())
        return build(overrides={rater: Override(**self.overrides[rater]) for rater in present})

    def table(self, name: str) -> pd.DataFrame:
        """One of `reliability.TABLES`. Each is computed once, when it is first wanted."""
        key, label = self.table_key(name), "Measuring agreement and stability"
        return store.kept(self.project, key, {"gold": self}, label, _table, gold=self, group=self.group, name=name)

    def table_key(self, name: str) -> str:
        key = f"gold {self.pk} {self.withdrawals} {name}"
        if self.group:
            return sha256(f"{key} {self.group}".encode()).hexdigest()
        return key


def _table(progress: Progress, gold: GoldStandard, group: str, name: str) -> pd.DataFrame:
    return TABLES[name](gold.of_group(group).computed)


class GoldSource(models.Model):
    gold = models.ForeignKey(GoldStandard, models.CASCADE, related_name="sources")
    survey = models.ForeignKey(Survey, models.RESTRICT, null=True, related_name="gold_sources")
    ratings_import = models.ForeignKey(RatingsImport, models.RESTRICT, null=True, related_name="gold_sources")
    revision = models.TextField(blank=True)
    prefix = models.TextField(blank=True, help_text="What stands before its raters' labels in the gold standard.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(survey=None) ^ Q(ratings_import=None), name="gold_source_is_survey_or_import"
            )
        ]

    def __str__(self) -> str:
        return str(self.origin)

    @property
    def origin(self) -> Any:
        return self.survey or self.ratings_import

    def present_revision(self) -> str:
        return revision(self.survey) if self.survey else str(self.origin.withdrawals)
