from dataclasses import replace

import pandas as pd
import pytest

from collolab.core.base.files import File
from collolab.core.judgements.scale import Scale
from tests.metrics.studies import generated


@pytest.fixture
def add_gold(project):
    """Import three raters' ratings of a table with `score`, and build their gold standard. `third` dissents."""
    from evaluation.gold.imports import confirm_import, start_import
    from evaluation.gold.services import make_gold

    def add(items, third=None, **columns):
        items = items if "item" in items else items.assign(item=items["collocate"] + " " + items["node"])
        rated = items.drop(columns="score").assign(rating=(3 + 2 * items["score"]).round().astype(int), **columns)
        ratings = pd.concat([rated.assign(rater=name) for name in "ABC"])
        if third:
            ratings.loc[ratings["rater"].eq("C").to_numpy(), "rating"] = third
        draft = start_import(project, File("ratings.csv", ratings.to_csv(index=False).encode()))
        draft.layout = replace(draft.layout, scale=Scale(1, 5))
        confirm_import(draft)
        return make_gold(project, imports=[draft])

    return add


@pytest.fixture
def study(project, add_gold, few_draws):
    """A project with candidates, simulated ratings of most of them, and a dictionary."""
    from collocations.services import save_counts
    from evaluation.dictionaries import add_dictionary

    table, gold = generated(4, 14, rated=0.85)
    save_counts(project, table.assign(phrase=table["phrase"] + " <i>"), "Counts")
    add_gold(gold, simulated=True)
    listed = gold.query("score > 0.3").iloc[::2].drop(columns="score")
    add_dictionary(project, File("words.csv", listed.to_csv(index=False).encode()), source="model-labelled")
    return project
