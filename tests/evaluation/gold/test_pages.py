import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from evaluation.gold.results import TABS
from evaluation.gold.services import make_gold
from evaluation.models import GoldStandard, RatingsImport
from survey.runs import withdraw
from tests.browser import PHONE, assert_accessible
from tests.evaluation.gold.studies import imported, rated_survey
from tests.judgements.examples import GOOGLE_FORMS

MARKUP = "<img src=x onerror=alert(1)>"
DEGENERATE = {
    "one rater": (["rater,A,B,C", "a,5,1,4"], "no item has two ratings"),
    "one item": (["rater,item,rating", "a,x,5", "b,x,4", "c,x,2"], "always 0 for a single item"),
    "no overlap": (["rater,item,rating", "a,x,5", "b,y,1"], "A verdict takes three ratings"),
    "every rating the same": (["rater,A,B", "a,5,5", "b,5,5", "c,5,5"], "every rating is 5"),
    "every rater excluded": (
        ["item,role,a,b", "x,,5,4", "y,distractor,5,4", "z,distractor,5,5"],
        "Every rater was excluded",
    ),
    "only controls": (["item,role,a,b", "y,anchor,5,4", "z,distractor,1,1"], "No item is undecided"),
}


def url(name, project, *parts):
    return reverse(f"evaluation:{name}", args=[project.pk, *(part.pk for part in parts)])


def tabs(client, gold):
    addresses = [url("gold", gold.project), *(url(f"gold_{name}", gold.project, gold) for name in TABS)]
    responses = [client.get(address) for address in addresses]
    assert {response.status_code for response in responses} == {200}
    return [response.text for response in responses]


def test_one_click_makes_a_gold_standard_and_one_refreshes_it(signed_in, project, survey):
    assert "Make gold standard" in signed_in.get(url("gold", project)).text
    assert "word11 hand" in signed_in.post(url("gold_make", project), {"surveys": survey.pk}, follow=True).text
    gold = GoldStandard.objects.get()
    withdraw(survey.raters.first())
    assert all("1 rater withdrew" in text for text in tabs(signed_in, gold))
    assert "Out of date" not in signed_in.post(url("gold_refresh", project, gold), follow=True).text


def test_a_large_gold_standard_is_made_by_a_job(signed_in, project, survey, no_wait):
    job = signed_in.post(url("gold_make", project), {"surveys": survey.pk}).url
    assert signed_in.get(job).url == GoldStandard.objects.get().get_absolute_url()


def test_mixing_simulated_ratings_with_peoples_is_refused_on_the_page(signed_in, project, survey):
    both = {"surveys": [survey.pk, rated_survey(project, is_simulated=True).pk]}
    assert "cannot share a gold standard" in signed_in.post(url("gold_make", project), both, follow=True).text


def test_simulated_ratings_say_so_on_every_page_and_download(signed_in, project):
    gold = make_gold(project, [rated_survey(project, is_simulated=True)])
    assert all("Simulated ratings." in text for text in tabs(signed_in, gold))
    for tab, table in [("items", "gold"), ("agreement", "lists"), ("method", "ratings")]:
        download = signed_in.get(url(f"gold_{tab}", project, gold), {"download": f"{table}.csv"})
        assert pd.read_csv(io.BytesIO(download.content))["simulated"].all()


@pytest.mark.parametrize(("lines", "expected"), DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_ratings_give_sensible_pages(signed_in, project, lines, expected):
    shown = " ".join(tabs(signed_in, make_gold(project, imports=[imported(project, *lines)])))
    assert expected in shown
    assert not [word for word in (">nan", " nan ", ">None<") if word in shown]


def test_markup_stays_text(signed_in, project):
    lines = [
        f"rater,item,rating,background_{MARKUP}",
        *(f"{MARKUP}{n},{MARKUP},{n},{MARKUP}{n % 2}" for n in range(1, 5)),
    ]
    source = imported(project, *lines)
    pages = [
        *tabs(signed_in, make_gold(project, imports=[source], name=MARKUP)),
        signed_in.get(source.get_absolute_url()).text,
    ]
    assert not any("<img src=x" in text for text in pages)
    assert all("&lt;img" in text for text in pages[:-1])


def test_items_filter_by_noun(signed_in, project, gold):
    shown = signed_in.get(gold.get_absolute_url(), {"node": "beard"}).context["items"].frame
    assert shown["item"].tolist() == ["word8 beard", "word4 beard", "word0 beard"]


def test_an_override_needs_a_reason_and_shows_what_changed(signed_in, project, gold):
    rater = gold.table("raters").query("not excluded")["rater"].iloc[0]
    address = f"{url('gold_override', project, gold)}?rater={rater}"
    assert "Give a reason" in signed_in.post(address, {"decision": "exclude"}).text
    after = signed_in.post(address, {"decision": "exclude", "reason": "A learner"}, follow=True).text
    assert "Overridden: A learner" in after
    assert f"Leaving out {gold.table('raters')['excluded'].sum() + 1} raters changed" in after


def test_another_method_makes_a_new_version(signed_in, project, gold):
    signed_in.post(url("gold_revise", project, gold), {"name": gold.name, "method": "median", "screen": "on"})
    assert [made.method for made in GoldStandard.objects.all()] == ["median", "model"]
    assert "a later version" in signed_in.get(gold.get_absolute_url()).text


def test_queries_do_not_grow_with_ratings_or_gold_standards(signed_in, project, gold):
    def queries(made):
        tabs(signed_in, made)
        with CaptureQueriesContext(connection) as captured:
            tabs(signed_in, made)
        return len(captured)

    rated_survey(project)
    few = queries(gold)
    assert queries(make_gold(project, [rated_survey(project, raters=30, candidates=40)])) == few


def test_personal_columns_never_reach_the_database(signed_in, project):
    signed_in.post(url("gold", project), {"file": SimpleUploadedFile("form.csv", "\n".join(GOOGLE_FORMS).encode())})
    draft = RatingsImport.objects.get()
    kept = f"{draft.draft.to_csv()} {draft.settings} {draft.notes}"
    assert "North" in kept
    assert "example.org" not in kept
    assert "call me" not in kept


def test_an_unreadable_file_is_named_and_leaves_nothing(signed_in, project):
    response = signed_in.post(url("gold", project), {"file": SimpleUploadedFile("form.csv", b"rater,item,rating\n")})
    assert "form.csv: has headings and no ratings" in response.text
    assert not RatingsImport.objects.exists()


def test_ratings_that_a_gold_standard_rests_on_cannot_be_deleted(signed_in, project):
    source = imported(project, "rater,A,B", "a,5,1")
    gold = make_gold(project, imports=[source])
    assert "rests on these ratings" in signed_in.post(url("ratings_import_delete", project, source), follow=True).text
    signed_in.post(url("gold_delete", project, gold))
    signed_in.post(url("ratings_import_delete", project, source))
    assert not RatingsImport.objects.exists()


def test_a_google_forms_export_becomes_a_gold_standard_with_no_corpus(page, project):
    page.set_viewport_size(PHONE)
    page.goto(url("gold", project))
    form = {"name": "form.csv", "mimeType": "text/csv", "buffer": "\n".join(GOOGLE_FORMS).encode()}
    page.get_by_label("File of ratings").set_input_files(form)
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("“Always”").select_option("5")
    assert_accessible(page)
    page.get_by_label("мокрый голос").select_option("distractor")
    page.get_by_role("button", name="Import").first.click()
    page.get_by_text("What does 'Don't know' mean").wait_for()
    page.get_by_label("“Don't know”").select_option(label="No answer")
    page.get_by_role("button", name="Import").first.click()
    page.get_by_role("button", name="Make gold standard").click()
    page.get_by_role("heading", name="Controls").wait_for()
    assert_accessible(page)
    assert GoldStandard.objects.get().items["ratings"].tolist() == [3, 2, 3]
    assert RatingsImport.objects.get().draft is None
