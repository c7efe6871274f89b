from playwright.sync_api import expect

from collocations.models import Corpus
from tests.browser import PHONE, assert_accessible


def test_from_a_folder_to_a_pair_in_context(page, at, vertical, tmp_path):
    for author, text in zip(("Чехов", "Гоголь"), vertical.read_text("utf-8").split("</doc>\n"), strict=False):
        (tmp_path / "prose" / author).mkdir(parents=True)
        (tmp_path / "prose" / author / f"{'рассказ' * 12}.vert").write_text(text + "</doc>\n", "utf-8")
    page.goto(at("corpus/"))
    page.get_by_label("Or a whole folder").set_input_files(tmp_path / "prose")
    page.get_by_role("button", name="Upload").click()
    page.wait_for_selector("#reading")
    assert_accessible(page)
    page.get_by_role("button", name="Import").click()
    page.get_by_label("Nodes", exact=True).fill("бороду")
    assert Corpus.objects.get().summary["fields"]["folder"] == {"Чехов": 63, "Гоголь": 96}
    page.get_by_role("button", name="Find candidates").click()
    page.get_by_role("link", name="Count", exact=True).first.click()
    expect(page.locator("#list1 td").first).to_have_text("седая борода")
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    page.locator("#list1 td:nth-child(4) a").first.click()
    expect(page.get_by_text("log₂(f / E)").first).to_be_visible()
    expect(page.locator("mark").first).to_have_text("седая")
    assert_accessible(page)


def test_a_words_charts_draw_markup_as_text(page, at, corpus):
    page.goto(at("word/?word=борода"))
    page.get_by_label("Rank by").select_option("mi")
    page.wait_for_url("**measure=mi*")
    assert_accessible(page)
    expect(page.locator("[data-chart=collocation-graph] .textpoint", has_text="<b>")).to_have_count(1)


def test_a_very_common_words_neighbours_come_after_the_rest(page, at, corpus, monkeypatch):
    monkeypatch.setattr("collolab.core.association.sketch.VERY_COMMON", 0)
    assert "data-later" in page.goto(at("word/?word=борода")).text()
    expect(page.locator("#nearby")).to_contain_text("густой")


def test_a_part_of_the_corpus_is_chosen_by_field_and_then_by_value(page, at, corpus):
    page.goto(at("word/?word=борода"))
    page.get_by_text("All of it").click()
    expect(page.get_by_label("Gogol", exact=True)).to_be_hidden()
    page.locator("summary", has_text="Author").click()
    assert_accessible(page)
    page.get_by_label("Gogol", exact=True).click()
    expect(page.get_by_text("Only in author: Gogol")).to_be_visible()


def test_a_page_fits_the_smallest_phone(page, corpus):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(corpus.get_absolute_url())
    assert_accessible(page)


def test_downloading_an_entry_leaves_no_moving_bar(page, corpus):
    page.goto(corpus.project.url("collocations:word", word="борода"))
    page.locator("summary", has_text="Download").click()
    with page.expect_download():
        page.get_by_role("link", name="Spreadsheet").first.click()
    page.wait_for_timeout(700)
    expect(page.locator("progress.working")).to_have_count(0)


def test_a_slow_link_shows_a_moving_bar_and_a_download_does_not(page, corpus):
    page.goto(corpus.get_absolute_url())
    with page.expect_download():
        page.get_by_role("link", name="CSV").first.click()
    page.wait_for_timeout(700)
    expect(page.locator("progress.working")).to_have_count(0)
    # An answer without content leaves the page in place, as one that has not come yet does.
    page.route("**/candidates/**", lambda route: route.fulfill(status=204))
    page.get_by_role("link", name="Find candidates").click(no_wait_after=True)
    expect(page.locator("progress.working")).to_be_visible()
