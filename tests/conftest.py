import gc
import os
from pathlib import Path

import pytest
from django.core.cache import cache
from hypothesis import settings

from tests import needs, processes

pytest_plugins = ["tests.browser", "tests.servers"]

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Skip what needs other programs, and try fewer examples.")
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--fresh-processes", action="store_true", help="Start each command anew, which is slower.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m database` then chooses the tests that are worth a second run on PostgreSQL."""
    for item in items:
        if uses_database(item):
            item.add_marker("database")
        if {"chromium", "tab"} & set(item.fixturenames):
            item.add_marker("browser")
    if needs.quick:
        for test in {item.function for item in items if hasattr(item.function, "hypothesis")}:
            given = test._hypothesis_internal_use_settings
            test._hypothesis_internal_use_settings = settings(given, max_examples=max(given.max_examples // 4, 4))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Before any of its fixtures is built."""
    if item.get_closest_marker("slow"):
        needs.full_run("much time")
    for name in item.fixturenames:
        if name in needs.FIXTURES:
            needs.full_run(needs.FIXTURES[name])


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses Django's test database")
    config.addinivalue_line("markers", "browser: drives a browser")
    config.addinivalue_line("markers", "slow: takes many seconds, so --quick skips it")
    needs.quick = config.getoption("--quick")
    processes.fresh |= config.getoption("--fresh-processes")
    # As in the command: the libraries' many lasting objects make each search for cycles slow.
    gc.set_threshold(50_000)


def uses_database(item):
    has_fixture = {"db", "transactional_db", "live_server"} & set(item.fixturenames)
    return bool(has_fixture or item.get_closest_marker("django_db"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"This run allows no skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    """The folder of public corpora, dictionaries and ratings."""
    folder = os.environ.get("COLLOLAB_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COLLOLAB_TEST_DATA does not name a folder with the public data")
    return Path(folder).resolve()


@pytest.fixture
def command(tmp_path):
    """Run `collolab` as a user would, in `tmp_path`."""

    def run(*arguments, status=0):
        env = os.environ | {"PYTHONPATH": str(ROOT), "COLLOLAB_HOME": str(tmp_path / "home")}
        env.pop("DATABASE_URL", None)
        return processes.run_python(["-m", "collolab", *arguments], tmp_path, env, status)

    return run


@pytest.fixture
def no_wait(monkeypatch):
    """All of a request's work takes too long, and goes to a job."""
    from collolab.jobs import running

    at_once = running.result

    def result(project, function, label, /, **given):
        if running.is_for_request():
            raise running.Pending(running.start(project, function, label, **given))
        return at_once(project, function, label, **given)

    monkeypatch.setattr(running, "result", result)


@pytest.fixture
def few_draws(monkeypatch):
    monkeypatch.setattr("collolab.core.metrics.stability.DRAWS", 3)


@pytest.fixture
def make_index(tmp_path):
    """An index of documents, each a list of sentences such as `hit/VERB the/DET nails/NOUN/nail`."""
    from collolab.core.corpus.indexing import build_index
    from collolab.core.corpus.reading.options import ReadOptions

    def make(documents, lang="en", **options):
        lines = []
        for number, sentences in enumerate(documents):
            lines.append(f'<doc id="{number}">')
            for sentence in sentences:
                tokens = (token.split("/") for token in sentence.split())
                lines += ["<s>", *("\t".join([*parts, parts[0]][:3]) for parts in tokens), "</s>"]
            lines.append("</doc>")
        (tmp_path / "corpus.vert").write_text("\n".join(lines) + "\n", "utf-8")
        reading = ReadOptions(lang=lang, columns=["word", "tag", "lemma"], **options)
        return build_index([tmp_path / "corpus.vert"], tmp_path / "index", reading)

    return make


@pytest.fixture(autouse=True)
def own_files_and_cache(request):
    """Rows are rolled back after a test, so its files and throttles must go too."""
    if uses_database(request.node):
        request.getfixturevalue("settings").MEDIA_ROOT = request.getfixturevalue("tmp_path") / "files"
        cache.clear()


@pytest.fixture(autouse=True)
def no_tunnels(request, monkeypatch):
    """Tests that walk every route must not start a tunnel program that is installed, or visit a made-up address."""
    if uses_database(request.node):
        monkeypatch.setattr("collolab.site.sharing.control.PROGRAMS", [])
        monkeypatch.setattr("collolab.site.sharing.control.obstacle", lambda address: "Tests visit no address.")
        monkeypatch.setattr("collolab.site.sharing.control.sharing.open_port", lambda: None)


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path_factory):
    """Nor may they fetch a pipeline."""
    monkeypatch.setenv("COLLOLAB_PIPELINES_URL", (tmp_path_factory.getbasetemp() / "no-pipelines").as_uri())


@pytest.fixture
def researcher(db, django_user_model):
    return django_user_model.objects.create_user("researcher", password="correct horse")


@pytest.fixture
def project(researcher):
    from collocations.models import Project

    return Project.start(researcher, name="Body parts", language="ru")


@pytest.fixture
def signed_in(client, researcher):
    """Django's test client, as the owner of `project`."""
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def api(researcher):
    """An API client with a token of the owner of `project`."""
    from rest_framework.test import APIClient

    from collolab.site.models import ApiToken

    return APIClient(headers={"Authorization": f"Bearer {ApiToken(user=researcher, name='tests').issue()}"})
