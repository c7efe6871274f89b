"""A study from corpus to results on the real server with its workers: in the browser, and through the API."""

import io
import re
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE
from tests.servers import ROOT, post_form
from tests.survey.helpers import ADJECTIVES, small_corpus

PATIENCE = 120_000
BODY_PARTS = "борода, глаз, голос, кровь, лицо, нога, нос, рука, сердце, слеза, ухо, волосы, зуб"
LISTED = [f"{adjective} {noun}" for noun, adjectives in ADJECTIVES.items() for adjective in adjectives.split()[:2]]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "corpus.vert").write_text(small_corpus())
    (tmp_path / "dictionary.txt").write_text("\n".join(LISTED))
    return tmp_path


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).first.click()


def table_behind(page, link):
    with page.expect_download() as download:
        link.click()
    return pd.read_csv(io.BytesIO(download.value.path().read_bytes()), keep_default_na=False)


def rate(page, link, opinion):
    """Take the questionnaire as a native speaker, and return the phrases in the order shown."""
    # The page ignores an answer that comes too soon for anyone to have read the phrase.
    page.add_init_script("{ let now = 0; performance.now = () => (now += 2000); }")
    page.goto(link)
    page.click("[value=consent]")
    page.get_by_role("radio").first.check()
    page.click("[value=questions]")
    page.click("[value=start]")
    page.wait_for_url(link, wait_until="networkidle")
    shown = []
    for _ in page.evaluate("JSON.parse(document.getElementById('run').textContent).items"):
        shown.append(page.inner_text("#phrase"))
        page.keyboard.press(str(opinion(shown[-1])))
    page.wait_for_selector("#rating", state="detached")
    return shown


def run_study(site, new_page, language, corpus, nouns, dictionary):
    page = new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(site.start()["Sign in"])
    page.get_by_label("Name").fill("A study")
    page.get_by_label("Language").select_option(language)
    press(page, "Create project")

    # From the corpus to an open questionnaire is nine clicks, with the one that chooses the file.
    press(page, "Upload a corpus")
    page.set_input_files("#id_files", corpus)
    press(page, "Upload")
    press(page, "Import")
    page.fill("#id_nodes", nouns)
    press(page, "Find candidates")
    page.wait_for_selector("#list1")
    candidates = pd.read_csv(io.StringIO(page.request.get(page.url + "?download=candidates.csv").text()))
    press(page, "Build a questionnaire")
    press(page, "Build questionnaire")
    press(page, "Open to raters")
    press(page, "Open now")

    link, liked = page.input_value("#link"), set(candidates.query("rsum < 9")["phrase"])
    items = page.request.get(page.url.replace("/projects/", "/api/projects/") + "items/?limit=1000").json()["results"]
    ratings = {item["phrase"]: item["expected"] or {"anchor": 5, "distractor": 1}.get(item["role"]) for item in items}
    careful = [lambda phrase: ratings.get(phrase) or (5 if phrase in liked else 2)] * 3
    orders = [rate(new_page(viewport=PHONE), link, opinion) for opinion in [*careful, lambda phrase: 3]]
    assert len(set(map(tuple, orders))) == 4

    page.reload()
    press(page, "Make the gold standard")
    expect(page.get_by_text("alpha").first).to_be_visible()
    raters = pd.read_csv(io.StringIO(page.request.get(page.url + "raters/?download=raters.csv").text()))
    assert raters.sort_values("rater")["excluded"].tolist() == [False, False, False, True]

    press(page, "Overview")
    page.goto(page.url + "dictionaries/")
    page.set_input_files("input[type=file]", dictionary)
    press(page, "Upload")
    press(page, "Add the dictionary")
    page.locator("nav.steps").get_by_role("link", name="Evaluation").click()
    page.wait_for_selector("[data-chart][data-drawn]")
    return page, candidates


def metrics_of(page):
    address = page.url.replace("/projects/", "/api/projects/").replace("evaluation/", "results/metrics/?download=csv")
    return pd.read_csv(io.StringIO(page.request.get(address).text())).query("node == '(all)'")


def test_five_steps_in_the_browser(new_site, new_page, files):
    page, candidates = run_study(
        new_site(), new_page, "en", files / "corpus.vert", "Beard voice court tax", files / "dictionary.txt"
    )
    assert "thick beard" in set(candidates["phrase"])
    metrics = metrics_of(page).query("pattern == 'adj-noun'").set_index(["reference", "measure", "metric"])["value"]
    assert metrics["dictionary", "freq", "recall"] == metrics["dictionary", "freq", "mrr"] == 1
    assert metrics["dictionary", "freq", "mrr_all"] == 0.75
    assert metrics["gold", "rsum", "mrr"] == metrics["gold", "rsum", "judged"] == 1
    assert len(table_behind(page, page.get_by_role("link", name="CSV").first))


def test_five_steps_on_russian_prose(new_site, new_page, real_data):
    corpus, dictionary = "corpora/russian-prose.vert.xz", "dictionaries/ru-wiktionary-phrases.txt"
    page, candidates = run_study(new_site(), new_page, "ru", real_data / corpus, BODY_PARTS, real_data / dictionary)
    assert candidates["pattern"].value_counts().to_dict() == {"adj-noun": 772, "verb-noun": 774}
    assert set(candidates["n"]) == {4_051_236}
    assert candidates.set_index("phrase")["f"][["махнуть рукой", "черная борода"]].tolist() == [156, 24]
    assert set(metrics_of(page)["reference"]) == {"gold", "dictionary"}


def test_the_manuals_script_runs_a_study_through_the_api(new_site, http, files):
    site = new_site()
    urls = site.start()
    http.get(urls["Sign in"])
    page = post_form(http, urls["Collolab"] + "account/tokens/", {"name": "script"}).text
    variables = {
        "SITE": urls["Collolab"].rstrip("/"),
        "TOKEN": re.search(r'class="copy"><input[^>]* value="(.*?)"', page)[1],
    }
    phrases = [f"{adjective} {noun}" for noun, adjectives in ADJECTIVES.items() for adjective in adjectives.split()]
    rows = [f"{rater},{phrase},{5 if phrase in LISTED else 2}" for rater in "abc" for phrase in phrases]
    (files / "ratings.csv").write_text("\n".join(["rater,item,rating", *rows]))

    script = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)[1]
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=files, env=site.env | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    invitation, *answers = done.stdout.splitlines()
    assert http.get(invitation.split()[-1]).ok
    assert [line.split(":")[0] for line in answers] == ["Speakers", "Dictionary"]
    assert ">beard<" in (files / "report.html").read_text("utf-8")
