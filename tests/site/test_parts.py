import csv
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from django.contrib.auth.decorators import login_not_required
from django.urls import path

from collocations.models import Dictionary, Expression
from collolab.core.charts.style import figure, plain
from collolab.site import urls
from collolab.web import pages
from collolab.web.tables import Column, Table
from tests.browser import PHONE, assert_accessible

MARKUP = '<img src=x onerror="alert(1)">'
FRAME = pd.DataFrame({"phrase": ["Ёж", MARKUP, "дом"], "f": [1200, 3, 70], "mi": [-1.5, np.nan, 2.0]})


@login_not_required
def sample(request):
    columns = [Column("phrase", "Phrase", kind="phrase"), Column("f", "Count", "How often."), Column("mi", "MI")]
    bars = figure("survey", [{"type": "bar", "x": [plain(text) for text in FRAME["phrase"]], "y": FRAME["mi"]}], y="MI")
    context = {"tables": [Table("words", FRAME, columns, "Words", page_size=2)], "bars": bars, "simulated": True}
    return pages.page(request, "sample.html", context)


urlpatterns = [path("sample/", sample), *urls.urlpatterns]


@pytest.fixture(autouse=True)
def sample_page(settings, tmp_path):
    (tmp_path / "sample.html").write_text(
        '{% extends "base.html" %}{% block title %}Sample{% endblock %}{% block content %}'
        '{% table tables.0 %}{% chart bars "bars" "MI by phrase." %}{% endblock %}'
    )
    settings.ROOT_URLCONF = __name__
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path, *settings.TEMPLATES[0]["DIRS"]]}]


def test_a_table_names_patterns_in_words_and_keeps_their_codes():
    table = Table("items", pd.DataFrame({"pattern": ["amod", "another tool's", ""]}), ["pattern"], "Items")
    assert table.printed("", simulated=False)["Pattern"].tolist() == ["Modifier + noun", "another tool's", "–"]
    assert table.frame["pattern"][0] == "amod"


def test_a_table_sorts_and_pages_and_a_chart_downloads(page):
    page.goto("/sample/")
    assert_accessible(page)
    page.get_by_role("link", name="Count", exact=True).click()
    assert page.locator("tbody td").all_inner_texts() == ["Ёж", "1,200", "−1.50", "дом", "70", "2.00"]
    page.get_by_role("link", name="Next").click()
    assert page.locator("tbody td").all_inner_texts() == [MARKUP, "3", "–"]
    page.set_viewport_size(PHONE)
    page.reload()
    assert_accessible(page)
    assert MARKUP in page.locator(".xtick").all_text_contents()
    with page.expect_download() as svg:
        page.get_by_role("button", name="SVG").click()
    assert "Simulated ratings" in svg.value.path().read_text()
    with page.expect_download() as png:
        page.get_by_role("button", name="PNG").click()
    assert png.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_download_holds_every_row_in_the_order_shown(client):
    lines = client.get("/sample/?words-sort=-f&download=words.csv").text.splitlines()
    assert list(map(",".join, csv.reader(lines[:3]))) == [
        "\ufeffphrase,f,mi,simulated",
        "Ёж,1200,-1.5,True",
        "дом,70,2.0,True",
    ]
    assert len(lines) == 4
    assert client.get("/sample/?download=other.csv").status_code == 404


def test_a_download_is_named_after_what_it_holds():
    answer = pages.download(FRAME, "Борода: adjective + noun", "csv")
    assert unquote(answer["Content-Disposition"]).endswith("борода-adjective-noun.csv")
    assert pages.download(FRAME, "words", "csv", for_program=True).content.startswith(b"phrase,")


def test_a_large_workbook_is_made_outside_the_server(client, monkeypatch):
    whole = client.get("/sample/?download=words.xlsx").content
    monkeypatch.setattr(pages, "LARGE_CELLS", 5)
    monkeypatch.delattr("xlsxwriter.Workbook")
    assert client.get("/sample/?download=words.xlsx").content == whole


def test_a_frame_comes_back_from_its_row(project):
    dictionary = Dictionary.objects.create(project=project, name="x", pairs=FRAME)
    dictionary.save()
    dictionary.refresh_from_db()
    pd.testing.assert_frame_equal(dictionary.pairs, FRAME)
    pd.testing.assert_frame_equal(Dictionary.objects.defer("pairs").get().pairs, FRAME)


def test_spellings_of_a_pair_are_one_expression(project):
    rows = pd.DataFrame({"node": ["слеза", "Слёза"], "collocate": "горький", "pattern": "adj-noun", "phrase": "x"})
    first, second = Expression.ids_for(project, rows)
    assert first == second == Expression.ids_for(project, rows.tail(1))[0]
