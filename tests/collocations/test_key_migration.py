from importlib import import_module

import pandas as pd
from django.apps import apps

from collocations.models import Expression, Extraction
from survey.models import Item, Survey

MIGRATION = import_module("survey.migrations.0005_word_keys")


def test_stored_keys_are_renewed_and_items_keep_their_expressions(project):
    survey = Survey.objects.create(project=project, redrawn=["strasse\tbreit"])
    older = {
        "strasse\tbreit": ("Straße", "breit"),
        "i\u0307nsan\tiyi": ("İnsan", "iyi"),
        "insan\tiyi": ("insan", "iyi"),
    }
    for key, (node, collocate) in older.items():
        made = project.expressions.create(pattern="adj-noun", key=key, node=node, collocate=collocate)
        Item.objects.create(survey=survey, role="candidate", expression=made, phrase=f"{collocate} {node}")
    links = dict(survey.items.values_list("phrase", "expression"))

    MIGRATION.renew_expressions(apps, None)

    asked = pd.DataFrame(
        {"pattern": "adj-noun", "node": ["Straße", "İnsan"], "collocate": ["breit", "iyi"], "phrase": ""}
    )
    assert Expression.ids_for(project, asked) == [links["breit Straße"], links["iyi insan"]]
    assert dict(survey.items.values_list("phrase", "expression")) == links
    assert Survey.objects.get().redrawn == ["straße\tbreit"]


def test_a_stored_extraction_still_finds_its_nodes(project, monkeypatch):
    monkeypatch.setattr("collocations.models.BLOCK_ROWS", 1)
    table = pd.DataFrame({"node": ["Bart", "Straße"], "pattern": "adj-noun", "collocate": ["dicht", "breit"]})
    made = Extraction(project=project)
    made.table = table
    made.save()
    Extraction.objects.update(directory=made.directory.assign(key=made.directory["node"].str.casefold()))
    assert Extraction.objects.get().rows(["Straße"]).empty

    MIGRATION.renew_directories(apps, None)

    assert Extraction.objects.get().rows(["Straße"])["collocate"].tolist() == ["breit"]
