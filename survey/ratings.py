"""A survey's items and ratings as data frames."""

from collections.abc import Collection
from typing import Any

import pandas as pd
from django.db.models import QuerySet, Sum

from collolab.core.judgements.gold.labels import LABEL, label_columns
from collolab.core.judgements.gold.screening import SCREENING
from collolab.core.linguistics.keys import word_keys
from survey.models import GIVEN, Answer, Survey

# The lookups that give an item's words.
WORDS = ["expression__node", "expression__pattern", "expression__collocate", "phrase", "example"]
_RATING_COLUMNS = ["rater", "item", "rating", "role", "node", "pattern", "collocate", "expected"]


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
    for hint in [words.where(items["node"] != "", ""), *map(labels.get, labels), items["id"].astype("str")]:
        # A gold standard takes spellings with one key for one item.
        keys = pd.Series(word_keys(names), dtype="str")
        helps = hint.ne("") & hint.groupby(keys).transform("nunique").gt(1)
        names = names.mask(helps, names + " (" + hint + ")")
    items = items.assign(item=names).join(labels.add_prefix(LABEL))
    return items if items["set"].ne("").any() else items.drop(columns="set")


def ratings_frame(survey: Survey, unknown: bool = False) -> pd.DataFrame:
    """One row a rating, with no platform ID. With `unknown`, "I don't know this word" gives a row with a blank one."""
    given = Answer.objects.filter(GIVEN, rater__survey=survey)
    if not unknown or survey.for_lists:  # to skip a row of a list is only to put it off
        given = given.exclude(rating=None)
    types: dict[str, Any] = {"rater_id": int, "item_id": int, "position": int, "seconds": float, "reason": "str"}
    types["rating"] = "Int64" if unknown else int
    answers = as_frame(given, types).astype(types).sort_values(["rater_id", "position"])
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
