import io
import re
import zipfile

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from lxml import html
from markupsafe import escape

from collocations.services import save_counts
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.metrics.disagreement import groups
from collolab.core.metrics.tuning import tune
from collolab.core.study.files import run_study
from collolab.jobs import running
from evaluation.analysis import Analysis
from evaluation.dictionaries import add_dictionary
from tests.browser import PHONE, assert_accessible, before_its_scripts
from tests.metrics.studies import counts, evaluate, generated, value

PAGES = ["dashboard", "noun", "disagreements", "tuning", "learning", "preference", "dictionaries", "reports"]


def url(project, name, *args):
    return reverse(f"evaluation:{name}", args=[project.pk, *args])


def follow(client, page, text):
    (link,) = html.fromstring(page.content).xpath("//a[. = $text]/@href", text=text)
    return client.get(page.request["PATH_INFO"] + link)


def downloaded(client, address, name, **options):
    return pd.read_csv(io.BytesIO(client.get(address, {"download": f"{name}.csv"} | options).content))


def upload(client, project, text, name="words.txt"):
    preview = client.post(url(project, "dictionaries"), {"file": SimpleUploadedFile(name, text.encode())}).url
    return client.post(preview, {"add": ""}, follow=True)


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_project_says_what_to_do(signed_in, project, name):
    assert 'class="empty"' in signed_in.get(url(project, name)).text


def test_uploading_a_dictionary_leads_straight_to_results(signed_in, project):
    save_counts(project, counts(("слеза", "горький крупный")), "Counts")
    page = upload(signed_in, project, "Горькие слёзы\nкрокодиловы слёзы\nстол\n")
    assert "Which measure is best?" in page.text and "precision in the top 10, 0.50" in page.text
    dictionary = project.dictionaries.get()
    assert ["слеза", "горький", "adj-noun"] in dictionary.pairs[["node", "collocate", "pattern"]].to_numpy().tolist()
    for status, entry in {"matched": "Горькие слёзы", "absent": "крокодиловы слёзы", "unread": "стол"}.items():
        shown = downloaded(signed_in, dictionary.get_absolute_url(), "entries", status=status)
        assert shown[["status", "phrase"]].to_numpy().tolist() == [[status, entry]]
    signed_in.post(url(project, "delete_dictionary", dictionary.pk))
    assert "need something to be judged by" in signed_in.get(url(project, "dashboard")).text


def test_a_faulty_dictionary_names_its_line_and_leaves_nothing(signed_in, project):
    assert "d.csv, line 3" in upload(signed_in, project, "node,collocate\na,b\nc,\n", "d.csv").text
    assert not project.dictionaries.exists()


def test_the_dashboard_has_the_commands_figures_and_says_what_they_rest_on(signed_in, study):
    page = signed_in.get(url(study, "dashboard")).text
    assert "Simulated ratings." in page and "model-labelled" in page and 'data-note="Simulated ratings"' in page
    table = downloaded(signed_in, url(study, "dashboard"), "metrics", k=3, pattern="adj-noun")
    plain = evaluate(study.extractions.get().table, gold=study.gold_standards.get().items, k=3)
    assert value(table, "ap", "mi", reference="gold") == pytest.approx(value(plain, "ap", "mi", pattern="adj-noun"))
    assert table["simulated"].all()


@pytest.mark.parametrize(
    "query",
    [
        "",
        "pooled=1&k=0",
        "rated_only=1&strict=1",
        "reference=dictionary&metric=gold_score",
        "measures=mi",
        "gold=0&fuse=1",
    ],
)
def test_every_page_works_with_every_kind_of_filter(signed_in, study, query):
    for name in PAGES[:6]:
        page = signed_in.get(f"{url(study, name)}?{query}")
        refused = name in ("tuning", "preference") and "pooled" in query
        assert (page.status_code, "notice error" in page.text or "job error" in page.text) == (200, refused), name
        assert "<i>" not in page.text


@pytest.mark.parametrize(
    "query", ["k=-1", "k=x", "metric=nope", "measures=nope", "pattern=nope", "seed=1e99", "gold=0&rated_only=1"]
)
def test_a_faulty_filter_is_explained(signed_in, study, query):
    page = signed_in.get(f"{url(study, 'dashboard')}?{query}")
    assert page.status_code == 400 or "notice error" in page.text


def test_a_noun_shows_its_lists_with_marks_and_links(signed_in, study):
    page = signed_in.get(url(study, "noun"), {"node": "node2"}).text
    assert all(f'aria-label="{mark}"' in page for mark in ("accepted", "not accepted", "unrated", "in the dictionary"))
    assert signed_in.get(re.search(r'class="phrase" href="([^"]+)"', page)[1].replace("&amp;", "&")).status_code == 200


def test_a_follow_up_asks_only_what_is_missing(signed_in, project, add_gold):
    from survey.ratings import items_frame

    save_counts(project, counts(("eye", "blue naked evil big"), ("ear", "deaf left")), "Counts")
    add_gold(pd.DataFrame({"item": ["blue eye", "evil eye"], "score": [1, -1]}))
    page = signed_in.get(url(project, "dashboard"), {"k": 3}).text
    assert "No measure can be named the best yet" in page and "1 item in the top lists has not been rated" in page
    signed_in.post(url(project, "follow_up") + "?k=3")
    assert items_frame(project.surveys.get()).query("role == 'candidate'")["collocate"].tolist() == ["naked"]


def test_a_lexicographer_needs_only_ratings_and_a_word_list(signed_in, project, add_gold):
    add_gold(
        pd.DataFrame(
            {"item": ["горькая слеза", "густая борода", "смотреть в глаза", "круглое ухо"], "score": [1, 1, 1, -1]}
        )
    )
    page = upload(signed_in, project, "Слёзы горькие\nсмотреть в глаза кому-л.\nкруглые уши\n")
    assert "Speakers accept, the dictionary lacks" in page.text
    address = url(project, "disagreements")
    assert downloaded(signed_in, address, "lacking")["phrase"].tolist() == ["густая борода"]
    assert downloaded(signed_in, address, "doubted", group="doubted")["phrase"].tolist() == ["круглое ухо"]


def test_undecided_phrases_can_be_left_out_without_a_corpus(signed_in, project, add_gold):
    add_gold(pd.DataFrame({"item": ["густая борода", "острый глаз", "круглое ухо"], "score": [1, 0.5, -1]}), [5, 2, 1])
    page = upload(signed_in, project, "круглые уши\n")
    assert "острый глаз" in page.text and "badge-undecided" in page.text
    clear = follow(signed_in, page, "Count clear verdicts only").text
    assert "густая борода" in clear and "острый глаз" not in clear


def test_the_results_say_when_lists_are_too_short_to_tell_measures_apart(signed_in, study):
    page = signed_in.get(url(study, "dashboard"), {"k": 14})
    assert "fit whole into the top 14" in page.text
    assert "fit whole" not in follow(signed_in, page, "compare by average precision").text
    assert "fit whole" not in signed_in.get(url(study, "dashboard"), {"k": 13}).text
    api = f"/api/projects/{page.context['project'].pk}/results/"
    assert "fit whole into the top 14" in signed_in.get(api, {"k": 14}).text


def test_with_a_corpus_the_disagreements_include_what_it_misses(project, add_gold):
    project.language = "en"
    save_counts(project, counts(("eye", "blue naked evil big")), "Counts")
    add_gold(pd.DataFrame({"item": ["blue eyes", "evil eye", "big eye", "deaf ear"], "score": [-1, 1, 1, 1]}))
    add_dictionary(project, File("d.csv", b"node,collocate\neye,evil\neye,lazy\n"))
    found = {group.name: set(group.rows["phrase"]) for group in groups(Analysis(project, {"k": 2}).opinions())}
    assert found == {
        "lacking": {"big eye", "deaf ear"},
        "doubted": set(),
        "overrated": {"blue eyes"},
        "unlisted": {"naked eye"},
        "missed": {"evil eye", "big eye", "deaf ear", "lazy eye"},
    }


def test_a_slow_table_shows_its_job_and_is_started_once(signed_in, study, monkeypatch, request):
    signed_in.get(url(study, "dashboard"))
    request.getfixturevalue("no_wait")
    monkeypatch.setattr(running, "_enqueue", lambda job: None)
    for _ in range(2):
        assert "data-job" in signed_in.get(url(study, "learning")).text
    job = study.jobs.get(label__startswith="Learning")
    running.run.call(job.pk, job.attempt)
    assert "What to look at next" in signed_in.get(url(study, "learning")).text


def test_the_number_of_queries_does_not_grow_with_the_nouns(signed_in, project, add_gold):
    def queries(nodes):
        table, gold = generated(nodes, 5)
        save_counts(project, table, "Counts")
        add_gold(gold)
        signed_in.get(url(project, "dashboard"))
        with CaptureQueriesContext(connection) as captured:
            signed_in.get(url(project, "dashboard"))
        return len(captured)

    assert queries(3) == queries(30)


@pytest.fixture
def saved(signed_in, study):
    signed_in.post(url(study, "reports") + "?k=5&seed=7", {"name": "For the paper"})
    return study.evaluations.get()


def test_a_saved_evaluation_records_its_inputs_and_outlives_them(signed_in, study, saved):
    assert (saved.seed, saved.settings["k"], saved.simulated, set(saved.inputs)) == (
        7,
        5,
        True,
        {"extraction", "gold", "dictionary"},
    )
    with pytest.raises(InputError, match="never changes"):
        saved.save()
    before = signed_in.get(saved.get_absolute_url(), {"download": "report.html"}).content
    for inputs in (study.dictionaries, study.extractions):
        inputs.all().delete()
    assert signed_in.get(saved.get_absolute_url(), {"download": "report.html"}).content == before
    assert "by 3 raters" in signed_in.get(saved.get_absolute_url()).text


def test_a_projects_folder_reproduces_its_report(signed_in, study, tmp_path, monkeypatch):
    """All but the model, which needs the single ratings."""
    monkeypatch.setattr("evaluation.reports.Modelling", lambda *given: None)
    signed_in.post(url(study, "reports") + "?k=5&seed=7", {"name": "For the paper"})
    address = study.evaluations.get().get_absolute_url()
    zipfile.ZipFile(io.BytesIO(signed_in.get(address, {"download": "study.zip"}).content)).extractall(tmp_path)
    run_study(tmp_path / "study/study.toml", tmp_path / "out")
    assert (tmp_path / "out/report.html").read_bytes() == signed_in.get(address, {"download": "report.html"}).content


def test_a_shared_link_shows_one_report_until_it_is_revoked(signed_in, study, saved, django_user_model):
    signed_in.post(url(study, "share", saved.pk))
    link, stranger = saved.link.get_absolute_url(), Client()
    page = stranger.get(link).text
    assert "For the paper" in page and "Simulated ratings." in page and "/projects/" not in page
    assert stranger.get(link, {"download": "study.zip"}).status_code == 404
    study.memberships.update(role="editor")
    assert link not in signed_in.get(saved.get_absolute_url()).text
    assert signed_in.post(url(study, "share", saved.pk), {"revoke": ""}).status_code == 403
    study.memberships.update(role="owner")
    signed_in.post(url(study, "share", saved.pk), {"revoke": ""})
    assert stranger.get(link).status_code == 404


def test_in_a_browser_filters_stay_in_the_address_and_pictures_carry_the_warning(page, study, tmp_path):
    page.goto(url(study, "dashboard"))
    assert_accessible(page)
    with page.expect_navigation():
        page.select_option("#pattern", "verb-noun")
    assert "pattern=verb-noun" in page.url and "measures" not in page.url
    page.wait_for_selector("[data-chart][data-drawn]")
    with page.expect_download() as picture:
        page.get_by_role("button", name="SVG").first.click()
    assert "Simulated ratings" in picture.value.path().read_text()
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name="Nodes", exact=True).first.click()
    assert "pattern=verb-noun" in page.url
    assert_accessible(page)
    page.goto(url(study, "tuning"))
    page.wait_for_selector("[data-chart=stability-candidates][data-drawn]")


def test_in_a_browser_the_report_draws_its_charts_offline(new_page, signed_in, saved, tmp_path):
    (tmp_path / "report.html").write_bytes(signed_in.get(saved.get_absolute_url(), {"download": "report.html"}).content)
    page = new_page(offline=True)
    page.goto((tmp_path / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('.fold').forEach((fold) => (fold.open = true))")
    page.wait_for_selector("[data-chart]:not([data-drawn])", state="detached")
    assert page.locator("[data-drawn]").count() > 10


def test_a_latex_table_has_the_columns_on_show(signed_in, study):
    text = signed_in.get(url(study, "dashboard"), {"download": "summary.tex"}).text
    assert "simulated &" not in text and "The ratings are simulated." in text and r"$\pm$: The 95" in text
    assert "Measure & Precision & Recall" in text and re.search(r"MI & \d\.\d\d\$\\pm\$\d\.\d\d &", text)


def test_a_filter_changed_before_the_scripts_arrived_keeps_its_button(page, study):
    with before_its_scripts(page, url(study, "dashboard")):
        page.select_option("#pattern", "verb-noun")
    page.get_by_role("button", name="Show", exact=True).first.click()
    page.wait_for_url("**pattern=verb-noun*")
    page.wait_for_selector("[data-without-script]", state="hidden")


def test_tuning_is_done_once_and_reads_the_same_from_the_store(signed_in, study, monkeypatch):
    sentence = str(escape(tune(Analysis(study).results.outcomes[0]).sentence))
    assert sentence in signed_in.get(url(study, "tuning")).text
    monkeypatch.setattr("collolab.core.metrics.tuning.tune", None)
    monkeypatch.setattr("evaluation.views.findings.tune", None)
    assert sentence in signed_in.get(url(study, "tuning"), {"measures": "mi"}).text
