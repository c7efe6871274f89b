import json
import logging
import os
import resource
import socket
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from functools import partial
from unittest.mock import Mock
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import OperationalError

from collolab.site.logs import DiscreetFormatter
from collolab.site.settings import secret_key
from tests import needs
from tests.servers import ROOT, answers, eventually, free_port, post_form


def test_a_new_site_is_private_and_has_its_own_key(new_site, http, tmp_path):
    site = new_site(migrated=False)
    urls = site.start()
    assert urlsplit(urls["Collolab"]).hostname == "127.0.0.1"
    listening = [c.laddr.ip for c in psutil.Process(site.servers[0].pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert "Sign in</h1>" in http.get(urls["Collolab"]).text
    assert "Start your first study" in http.get(urls["Sign in"]).text
    assert "URLconf" not in http.get(urls["Collolab"] + "nowhere/").text
    assert http.get(urls["Collolab"], headers={"Host": "example.org"}).status_code == 400
    assert "default-src 'none'" in http.get(urls["Collolab"]).headers["Content-Security-Policy"]
    assert (site.home / "secret-key").stat().st_mode & 0o077 == 0
    assert (site.home / "secret-key").read_text() != secret_key(tmp_path)


def test_workers_end_with_a_killed_server(new_site):
    site = new_site()
    site.start()
    server = psutil.Process(site.servers[0].pid)
    workers = eventually(lambda: len(server.children()) == 2 and server.children())
    site.kill()
    assert eventually(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers))


def test_a_taken_port_is_named(new_site):
    site = new_site()
    port = urlsplit(site.start("serve", "--no-workers")["Collolab"]).port
    assert f"port {port}" in site.run("serve", "--port", port, "--no-browser", status=2).stderr


def test_only_a_researcher_may_start_a_large_upload(new_site, http):
    site = new_site(COLLOLAB_MAX_UPLOAD_GB=str(2**30))
    port = urlsplit(site.start("serve", "--no-workers")["Collolab"]).port
    token = site.shell("from collolab.site.models import ApiToken; print(ApiToken(user_id=1).issue())")

    def first_answer(path, header, size=50_000_000):
        with socket.create_connection(("127.0.0.1", port), timeout=120) as client:
            client.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: {size}\r\n{header}\r\n\r\n".encode())
            return client.makefile().read()

    def api_error(*request, **size):
        return json.loads(first_answer("/api/projects/1/corpora/", *request, **size).partition("\n\n")[2])["error"]

    assert first_answer("/s/secret/answers/", "Cookie: collolab_session=madeupmadeup").startswith("HTTP/1.1 413")
    assert api_error("Authorization: Bearer made-up")["status"] == 413
    upload = {"files": {"files": bytes(12_000_000)}, "headers": {"Authorization": f"Bearer {token}"}}
    assert http.post(f"http://127.0.0.1:{port}/api/projects/1/corpora/", **upload).status_code == 404, "reaches the app"
    assert "no room" in api_error(f"Authorization: Bearer {token}", size=2**55)["message"]


def test_a_full_disk_is_named_and_nothing_is_acknowledged(signed_in, project, monkeypatch):
    def full(*arguments, **fields):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr("collocations.models.Project.save", full)
    monkeypatch.setattr("collolab.site.guards.connection", Mock())
    page = signed_in.post("/", {"name": "More", "language": "en"})
    assert (page.status_code, "disk is full" in page.text) == (503, True)
    assert (
        "disk is full" in signed_in.post("/api/projects/", {"name": "x", "language": "en"}).json()["error"]["message"]
    )


def test_one_setting_satisfies_the_deployment_check(new_site):
    site = new_site(COLLOLAB_PUBLIC_URL="https://collolab.example.org")
    assert "no issues (0 silenced)" in site.manage("check", "--deploy", "--fail-level=WARNING").stdout
    assert "No changes" in site.manage("makemigrations", "--check", "--dry-run").stdout


def test_the_site_works_over_https_behind_nginx(new_site, nginx, http):
    outer, inner = free_port(), free_port()
    public = f"https://127.0.0.1:{outer}"
    urls = new_site(COLLOLAB_PUBLIC_URL=public).start(port=inner)
    http.verify = nginx(outer, inner)
    assert "max-age" in http.get(urls["Sign in"]).headers["Strict-Transport-Security"]
    project = post_form(http, f"{public}/", {"name": "Hosted", "language": "en"}).url
    assert project == f"{public}/projects/1/"
    assert all(cookie.secure for cookie in http.cookies)
    assert f'value="{public}/join/' in post_form(http, f"{project}members/", {"role": "viewer"}).text
    upload = {"files": ("large.vert", b"word\tNOUN\tword\n.\tPUNCT\t.\n" * 2_000_000)}
    assert post_form(http, f"{project}corpus/", files=upload).url == f"{project}corpus/1/"
    assert http.get(f"http://127.0.0.1:{inner}/", allow_redirects=False).headers["Location"] == f"{public}/"
    assert http.get(f"http://127.0.0.1:{inner}/health/").json()["status"] == "ok"


def test_the_site_works_over_https_behind_caddy(new_site, http, tmp_path):
    needs.program("caddy")
    outer, inner = free_port(), free_port()
    public = f"https://localhost:{outer}"
    site = new_site(COLLOLAB_PUBLIC_URL=public)
    urls = site.start(port=inner)
    # Caddy signs its own certificate, so that no certificate authority is asked.
    offline = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n"
    text = (ROOT / "deploy" / "Caddyfile").read_text().replace("{\n", offline, 1).replace(":8000", f":{inner}")
    (tmp_path / "Caddyfile").write_text(text.replace("collolab.example.org", f"localhost:{outer}"))
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=env, stderr=log) as caddy,
    ):
        try:
            eventually(lambda: "certificate obtained" in (tmp_path / "log").read_text())
            http.verify = str(next(tmp_path.rglob("root.crt")))
            eventually(lambda: answers(http, f"{public}/health/"))
            http.get(urls["Sign in"])
            project = post_form(http, f"{public}/", {"name": "Hosted", "language": "en"}).url
            assert project == f"{public}/projects/1/"
            assert all(cookie.secure for cookie in http.cookies)
            upload = {"files": ("large.vert", b"word\tNOUN\tword\n.\tPUNCT\t.\n" * 500_000)}
            assert post_form(http, f"{project}corpus/", files=upload).url == f"{project}corpus/1/"
            site.kill()
            assert http.get(f"{public}/s/the-secret/").status_code == 502
        finally:
            caddy.terminate()
    assert "the-secret" not in (tmp_path / "log").read_text()


def test_systemd_accepts_the_unit(tmp_path):
    needs.program("systemd-analyze")
    unit = (ROOT / "deploy" / "collolab.service").read_text().replace("/opt/collolab/bin/collolab", sys.executable)
    (tmp_path / "collolab.service").write_text(unit)
    done = subprocess.run(["systemd-analyze", "verify", tmp_path / "collolab.service"], capture_output=True, text=True)
    assert (done.returncode, "collolab" in done.stderr) == (0, False), done.stderr


def test_the_image_gets_what_the_package_is_built_from_and_nothing_else():
    first, *rules = (line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#"))
    packaged = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert first == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == {
        *packaged["only-include"],
        *["LICENSE", "README.md", "pyproject.toml", "requirements.txt"],
    }


@pytest.mark.parametrize("most", [256, 4096])
def test_few_open_files_do_not_hang_the_server(new_site, http, most):
    site = new_site()
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, most))
    root = site.start("serve", "--no-workers", preexec_fn=limit)["Collolab"]
    with ExitStack() as stack:
        for _ in range(260):
            stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(root).port), timeout=30))
        assert http.get(f"{root}health/", timeout=30).ok


def test_an_erased_answer_leaves_the_database_and_its_log(new_site):
    site = new_site("0.1.0")
    site.start("serve", "--no-workers", lines=1)

    def is_stored():
        return any(b"a private remark" in path.read_bytes() for path in site.home.glob("collolab.sqlite3*"))

    rater = "from survey.models import Rater; rater = Rater.objects.filter(pk=4)"
    site.shell(f"{rater}; [rater.update(background={{'remark': f'a private remark {{n}}'}}) for n in range(50)]")
    assert is_stored()
    site.shell(f"{rater}; from survey.runs import withdraw; withdraw(rater.get())")
    eventually(lambda: not is_stored())


def test_servers_share_a_database_and_outlast_its_absence(new_site, postgres, postgres_url, http):
    site, name = new_site(DATABASE_URL=postgres_url), urlsplit(postgres_url).path[1:]
    first, second = site.start(), site.start()
    http.get(first["Sign in"])
    post_form(http, first["Collolab"], {"name": "Saved before", "language": "en"})
    assert "Saved before" in http.get(second["Collolab"]).text

    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    postgres.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
    refused = post_form(http, first["Collolab"], {"name": "Never saved", "language": "en"})
    assert (refused.status_code, "database is not answering" in refused.text) == (503, True)
    assert http.get(first["Collolab"] + "health/").status_code == 503

    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    page = http.get(first["Collolab"]).text
    assert "Saved before" in page
    assert "Never saved" not in page


@pytest.mark.parametrize(
    ("line", "private"),
    [
        ("Internal Server Error: /s/abc/rate/", "abc"),
        ("Internal Server Error: /join/Kx3_fJ9aa-0pQzLmw8TT/", "Kx3_"),
        ("Internal Server Error: /sign-in/1/d4k2ab-0f3c9e1b7a5d4c3b2a19/", "0f3c9e"),
        ("Exception while serving /x/?PROLIFIC_PID=5f1", "5f1"),
        ("refused for someone@example.org", "someone"),
        ("closing channel 192.0.2.7:5000", "192.0"),
        ("closing channel 2001:db8:0:1::7", "db8"),
        ("DETAIL: Key (name)=(private) already exists", "private"),
    ],
)
def test_logs_hold_no_secret_or_personal_data(line, private):
    logged = DiscreetFormatter().format(logging.makeLogRecord({"msg": line}))
    assert private not in logged
    assert line.split()[0] in logged
