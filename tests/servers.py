"""Fixtures that run the real `collolab serve`, with its workers, in processes of their own."""

import os
import shutil
import socket
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlsplit

import pytest
import requests

from tests import needs
from tests.processes import run_python
from tests.releases.stored import unpack_home

ROOT = Path(__file__).parent.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


def answers(session, url):
    try:
        return session.get(url).ok
    except requests.ConnectionError:
        return False


def post_form(session, url, data=None, **options):
    """Send a form as a browser would, with the token of the page at the same address."""
    session.get(url)
    headers = {"X-CSRFToken": session.cookies["csrftoken"], "Referer": url}
    return session.post(url, data, headers=headers, **options)


class Site:
    """A site's folder and settings, and the commands and servers that run on them."""

    def __init__(self, home, **variables):
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.env = inherited | {"PYTHONPATH": str(ROOT), "COLLOLAB_HOME": str(home)} | variables
        self.env["DJANGO_SETTINGS_MODULE"] = "collolab.site.settings"
        self.home, self.log, self.servers = home, home.with_suffix(".log"), []

    def _python(self, *arguments, status=0):
        return run_python(arguments, self.home.parent, self.env, status)

    def run(self, *arguments, status=0):
        return self._python("-m", "collolab", *arguments, status=status)

    def manage(self, *arguments):
        return self._python(ROOT / "manage.py", *arguments)

    def shell(self, code):
        return self.manage("shell", "--verbosity=0", "--command", code).stdout.strip()

    def start(self, command="serve", *options, port=0, lines=2, **popen):
        """Start a server, and return the first lines that it prints, by their labels."""
        needs.full_run("a running server")
        line = [sys.executable, "-m", "collolab", command, "--no-browser", "--port", str(port), *options]
        with self.log.open("a") as log:
            server = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, text=True, env=self.env, **popen)
        self.servers.append(server)
        printed = [server.stdout.readline().strip() for _ in range(lines)]
        assert all(printed), self.log.read_text()
        return dict(line.split(": ") for line in printed)

    def kill(self):
        while self.servers:
            with self.servers.pop() as server:
                server.kill()


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """The folder of an empty site, or of what a release stored. Migrating takes seconds, so it is done once."""

    @cache
    def make(release):
        site = Site(tmp_path_factory.mktemp("migrated") / "home")
        if release:
            unpack_home(site.home, release)
        site.manage("migrate", "--skip-checks")
        # The copy from before an upgrade, and a key that new sites must not share.
        shutil.rmtree(site.home / "backups", ignore_errors=True)
        if not release:
            (site.home / "secret-key").unlink()
        return site.home

    return make


@pytest.fixture
def new_site(tmp_path, migrated_home):
    """Make a site that is empty, or has what `release` stored. Unless it is `migrated`, it has no folder yet."""
    sites = []

    def make(release=None, migrated=True, **variables):
        sites.append(Site(tmp_path / f"site{len(sites)}", **variables))
        if migrated:
            shutil.copytree(migrated_home(release), sites[-1].home)
        return sites[-1]

    yield make
    for site in sites:
        site.kill()


@pytest.fixture
def postgres():
    """A connection to a PostgreSQL server on which tests may make databases."""
    import psycopg

    if not os.environ.get("COLLOLAB_TEST_POSTGRES"):
        pytest.skip("COLLOLAB_TEST_POSTGRES does not name a PostgreSQL server")
    with psycopg.connect(os.environ["COLLOLAB_TEST_POSTGRES"], autocommit=True) as connection:
        yield connection


@pytest.fixture
def postgres_url(postgres):
    """The address of a new, empty database."""
    name = f"collolab_{token_hex(6)}"
    postgres.execute(f"CREATE DATABASE {name}")
    yield urlsplit(os.environ["COLLOLAB_TEST_POSTGRES"])._replace(path=name).geturl()
    postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@pytest.fixture
def nginx(tmp_path):
    """Start nginx on loopback with the configuration that the manual gives, and return its certificate."""
    needs.program("nginx")
    needs.program("openssl")
    started = []

    def start(port, upstream):
        certificate = tmp_path / "fullchain.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        keys = ["-keyout", tmp_path / "privkey.pem", "-out", certificate]
        subprocess.run([*request.split(), *keys], check=True, capture_output=True)
        server = (ROOT / "deploy" / "nginx.conf").read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
        server = server.replace("/etc/ssl/collolab", str(tmp_path)).replace(":8000", f":{upstream}")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
        main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {folders}\n{server} }}"
        (tmp_path / "nginx.conf").write_text(main)
        started.append(subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]))
        eventually((tmp_path / "pid").exists)
        return str(certificate)

    yield start
    for process in started:
        process.terminate()
        process.wait()
