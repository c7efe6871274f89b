"""Fixtures for tests in a real Chromium. A console error fails the test that caused it."""

import os
import shutil
from contextlib import contextmanager

import pytest

PHONE = {"width": 360, "height": 700}
DESKTOP = {"width": 1280, "height": 860}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch(playwright):
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    return playwright.chromium.launch(executable_path=path, args=QUIET)


def assert_accessible(page):
    """No axe violation, and nothing that makes the page scroll sideways."""
    from axe_playwright_python.sync_playwright import Axe

    page.wait_for_selector("[data-chart]:not([data-drawn], details:not([open]) *)", state="detached")
    results = Axe().run(page)
    assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} is too wide"


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Open a page for a new visitor. Takes the options of Playwright's `new_context`."""
    contexts, errors = [], []

    def record(message):
        # Chromium logs each 4xx answer and dropped connection, which tests provoke on purpose.
        is_provoked = message.text.startswith("Failed to load resource") and "/static/" not in message.location["url"]
        if message.type == "error" and not is_provoked:
            errors.append(message.text)

    def open_page(**options):
        contexts.append(chromium.new_context(**{"viewport": DESKTOP} | options))
        page = contexts[-1].new_page()
        page.on("console", record)
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(live_server, researcher, new_page):
    """A page signed in as the owner of `project`. Paths are relative to the live server."""
    from collolab.site.accounts import sign_in_path

    page = new_page(base_url=live_server.url)
    page.goto(sign_in_path(researcher))
    return page


@contextmanager
def before_its_scripts(page, url):
    """Open a page as on a slow connection: its scripts arrive only when the block ends."""
    held = []
    page.route("**/static/**/*.js", lambda route: held.append(route))
    page.goto(url, wait_until="commit")
    yield
    assert held
    for route in held:
        route.continue_()
    page.unroute("**/static/**/*.js")
    page.wait_for_load_state()
