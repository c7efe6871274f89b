"""A survey's items, ratings and raters as data frames."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from math import nan
from typing import Any

import pandas as pd
from django.db.models import QuerySet, Sum

from collolab.core.judgements.gold.labels import LABEL, label_columns
from collolab.core.judgements.gold.screening import SCREENING
from collolab.core.judgements.gold.standard import build_gold
from collolab.core.linguistics.keys import word_keys
from survey.models import ERASED, GIVEN, Answer, ItemRole, Stage, Status, Survey

# The lookups that give an item's words.
WORDS = ["expression__node", "expression__pattern", "expression__collocate", "phrase", "example"]
_ANSWER = {
    "rater_id": "int64",
    "item_id": "int64",
    "position": "int64",
    "rating": "Int64",
    "seconds": "float64",
    "reason": "str",
}
_RATING_COLUMNS = ["rater", "item", "rating", "role", "node", "pattern", "collocate", "expected"]
# Grounds for a second look. Only the controls exclude a rater from the gold standard.
HASTY_SECONDS, LONG_RUN, ANSWERS_TO_JUDGE = 1.0, 15, 10
_NO_ANSWERS = {"answers": 0, "unknown": 0, "seconds": nan, "spent": nan}
_NOT_SCREENED = {"failed": False, "reason": "", "missed_checks": 0, "longest_run": 0}
_RATERS = ["id", "rater", "consented", "status", "answers", "unknown", "minutes", "seconds", "longest_run"]
_RATERS += ["missed_checks", "failed_controls", "screening", "suspect"]
_PAID = ["participant", "rater", "status", "answers", "minutes", "missed_checks", "unknown", "route", "response"]


def as_frame(rows: QuerySet, lookups: Collection[str]) -> pd.DataFrame:
    """A column is named after its lookup's last part, so `expression__node` gives `node`."""
    return pd.DataFrame(list(rows.values_list(*lookups)), columns=[name.rpartition("__")[2] for name in lookups])


def items_frame(survey: Survey) -> pd.DataFrame:
    """Every item, with `set` and a column `label_NAME` for each label if the survey has those.

    `item` names it in ratings: its phrase, with whatever tells it from another item of the same phrase.
    """
    items = as_frame(survey.items.all(), ["id", "role", *WORDS, "expected", "labels", "item_set"])
    items = items.rename(columns={"item_set": "set"}).astype({"id": "int64", "expected": "Int64"})
    labels = pd.DataFrame(items.pop("labels").tolist(), dtype="str").fillna("").sort_index(axis="columns")
    text = items.columns.drop(["id", "expected"])
    items[text] = items[text].fillna("").astype("str")
    words = (items["pattern"] + " " + items["collocate"] + " + " + items["node"]).str.strip()
    names = items["phrase"]
    for hint in [
        words.where(items["node"] != "", ""),
        *(labels[name] for name in labels.columns),
        items["id"].astype("str"),
    ]:
        # A gold standard takes spellings with one key for one item.
        keys = pd.Series(word_keys(names), dtype="str")
        helps = hint.ne("") & hint.groupby(keys).transform("nunique").gt(1)
        names = names.mask(helps, names + " (" + hint + ")")
    items = items.assign(item=names).join(labels.add_prefix(LABEL))
    return items if items["set"].ne("").any() else items.drop(columns="set")


def ratings_frame(survey: Survey) -> pd.DataFrame:
    """One row an answer, with no platform ID. The rating is blank for "I don't know this word"."""
    given = Answer.objects.filter(GIVEN, rater__survey=survey)
    if survey.for_lists:  # to skip a row of a list is only to put it off
        given = given.exclude(rating=None)
    answers = as_frame(given, _ANSWER).astype(_ANSWER).sort_values(["rater_id", "position"])
    people = survey.raters.filter(changes__gt=0).only("survey", "name", "background")
    names = [question["name"] for question in survey.questions]
    if any(SCREENING in rater.background for rater in people):
        names.append(SCREENING)
    background = [f"background_{name}" for name in names]
    rows = {rater.pk: [rater.label, *map(rater.background.get, names)] for rater in people}
    raters = pd.DataFrame(list(rows.values()), list(rows), ["rater", *background], dtype="str")
    table = answers.merge(items_frame(survey), left_on="item_id", right_on="id")
    table = table.join(raters, on="rater_id", how="inner").reset_index(drop=True)
    return table.filter([*_RATING_COLUMNS, "set", *label_columns(table), "position", "seconds", "reason", *background])


def revision(survey: Survey) -> str:
    """Changes whenever the ratings do, and never returns to an earlier value."""
    return str(survey.raters.aggregate(changes=Sum("changes", default=0))["changes"])


class Monitor:
    """How a survey is going: who has come how far, which items are covered, and who looks careless."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.ratings = survey, ratings_frame(survey)

    @cached_property
    def _people(self) -> list[dict[str, Any]]:
        by_rater = self.ratings.groupby("rater")
        given: Any = by_rater["seconds"].agg(answers="size", seconds="median", spent="sum")
        given["unknown"] = given["answers"] - by_rater["rating"].count()
        figures, screened = given.to_dict("index"), {}
        if figures:
            gold = build_gold(self.ratings, self.survey.scale, method="mean")
            screened = gold.raters.set_index("rater")[list(_NOT_SCREENED)].to_dict("index")
        raters, people = self.survey.raters.defer("background"), []
        runs = Counter((rater.entry, rater.participant) for rater in raters if rater.participant)
        invited = dict(self.survey.invitations.values_list("code", "name"))
        for rater in raters:
            row = figures.get(rater.label, _NO_ANSWERS) | screened.get(rater.label, _NOT_SCREENED)
            flags = []
            if row["seconds"] < HASTY_SECONDS and row["answers"] >= ANSWERS_TO_JUDGE:
                flags.append("Took under a second for most answers.")
            if row["longest_run"] >= LONG_RUN:
                flags.append(f"Gave one answer {row['longest_run']} times in a row.")
            if runs[rater.entry, rater.participant] > 1:
                flags.append("Took part more than once under one ID.")
            if Stage.FINISHED in (rater.stage, rater.withdrew_from):
                seconds = row["spent"] if self.survey.simulated else (rater.last_seen - rater.consented).total_seconds()
                # No time passes for a rater whose export has no times that can be read.
                row["minutes"] = round(seconds / 60, 2) or nan
            row |= {
                "id": rater.pk,
                "rater": rater.label,
                "participant": invited.get(rater.participant, rater.participant),
                "route": rater.entry,
                "response": rater.response_number,
                "consented": rater.consented,
                "status": rater.status.value,
                "failed_controls": row["failed"],
                "screening": "flagged" if flags else "",
                "suspect": " ".join([row["reason"], *flags]).strip(),
            }
            if row["failed"]:
                row["screening"] = "excluded"
            people.append(row)
        return people

    @cached_property
    def raters(self) -> pd.DataFrame:
        """The status, time and screening of everyone who consented, without platform IDs."""
        return pd.DataFrame(self._people, columns=_RATERS)

    @property
    def participants(self) -> pd.DataFrame:
        """What it takes to pay or credit people. It leaves out the distractors, which are no ground for refusing."""
        paid = pd.DataFrame([row for row in self._people if row["participant"] or row["response"]], columns=_PAID)
        # Whether they missed a check was erased with their answers.
        return paid.assign(missed_checks=paid["missed_checks"].astype("Int64").mask(paid["status"].isin(ERASED)))

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """Each item's ratings from raters who are not excluded, and how many did not know the word."""
        excluded = [row["rater"] for row in self._people if row["failed"]]
        by_item = self.ratings[~self.ratings["rater"].isin(excluded)].groupby("item")["rating"]
        counts = pd.DataFrame({"ratings": by_item.count(), "unknown": by_item.size() - by_item.count()})
        items = items_frame(self.survey)
        return items.join(counts.reindex(items["item"], fill_value=0), on="item")

    @property
    def candidates_ratings(self) -> pd.Series:
        return self.coverage["ratings"][self.coverage["role"] == ItemRole.CANDIDATE]

    def summary(self) -> dict[str, float | None]:
        """The figures that SurveyProgress describes in responses.toml."""
        statuses, screened = Counter(self.raters["status"]), Counter(self.raters["screening"])
        rated, wanted = self.candidates_ratings, self.survey.ratings_per_item
        minutes = self.raters["minutes"].dropna()
        return {
            "finished": statuses[Status.FINISHED],
            "at_work": statuses[Status.AT_WORK],
            "left": statuses[Status.LEFT],
            "screened_out": statuses[Status.SCREENED_OUT],
            "withdrawn": sum(statuses[status] for status in ERASED),
            "excluded": screened["excluded"],
            "flagged": screened["flagged"],
            "suspect": screened["excluded"] + screened["flagged"],
            "ratings": self.ratings["rating"].count(),
            "candidates": len(rated),
            "covered": sum(rated >= wanted),
            "completion": rated.clip(upper=wanted).sum() / max(wanted * len(rated), 1),
            "median_minutes": minutes.median() if len(minutes) else None,
        }
