"""On loopback only: real ssh and nginx, and stand-ins for the two tunnel programs."""

import getpass
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import psutil
import pytest
import segno
from django.contrib.auth.models import User
from django.test import RequestFactory
from django.urls import reverse

from collolab.site.sharing import port, tunnels
from collolab.site.sharing.control import sharing
from collolab.site.sharing.port import RatersHandler
from collolab.web.addresses import pseudonym
from tests import needs
from tests.releases.stored import FACTS
from tests.servers import eventually, free_port, post_form
from tests.whole.routes import PUBLIC, all_routes

SURVEY_PAGE = "projects/1/surveys/1/"
IS_UP = "Links and QR codes use"


@pytest.fixture
def laptop(new_site, tmp_path):
    """A site with an open survey and a shared report. Both programs on its PATH are stand-ins."""
    (tmp_path / "bin").mkdir()
    stand_in = Path(__file__).with_name("tunnel_stand_in.py")
    for name in ("tailscale", "cloudflared"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" {name} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    return new_site("0.1.0", PATH=str(tmp_path / "bin"), HOME=str(tmp_path), no_proxy="*")


def start(site, http, *options, lines=1):
    urls = site.start("serve", "--no-workers", *options, lines=lines)
    post_form(http, f"{urls['Collolab']}sign-in/", {"username": "researcher", "password": "correct horse"})
    return urls


def link_on(page):
    return re.search(r'id="link" readonly value="([^"]+)"', page.text)[1]


def stand_ins(site):
    children = psutil.Process(site.servers[0].pid).children(recursive=True)
    return [child for child in children if "tunnel_stand_in.py" in " ".join(child.cmdline())]


@contextmanager
def ssh_forwarding(folder, remote_port, local_port):
    """`ssh -R` to an sshd of this test's own, which it talks to through a pipe."""
    sshd = needs.program("sshd", path=os.environ["PATH"] + ":/usr/sbin")
    needs.program("ssh")
    if os.getuid() == 0 and not Path("/run/sshd").is_dir():
        pytest.skip("sshd, when run by root, needs the folder /run/sshd")
    if not (folder / "key").exists():
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
    server = f"{sshd} -i -e -f /dev/null -h {folder}/key -o AuthorizedKeysFile={folder}/key.pub -o StrictModes=no"
    options = [f"ProxyCommand={server}", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes"]
    line = ["ssh", "-N", "-F", "/dev/null", "-i", folder / "key", *(f"-o{option}" for option in options)]
    forward = f"127.0.0.1:{remote_port}:127.0.0.1:{local_port}"
    with subprocess.Popen([*line, "-oIdentitiesOnly=yes", "-R", forward, f"{getpass.getuser()}@127.0.0.1"]) as ssh:
        try:
            yield
        finally:
            ssh.terminate()


def test_a_pasted_address_through_ssh_and_nginx(laptop, http, nginx, tmp_path, new_page):
    outer, middle, inner = free_port(), free_port(), free_port()
    public = f"https://127.0.0.1:{outer}"
    laptop.env["SSL_CERT_FILE"] = http.verify = nginx(outer, middle)
    root = start(laptop, http, "--raters-port", str(inner))["Collolab"]

    def paste(address):
        return post_form(http, f"{root}sharing/", {"do": "paste", "address": address}).text

    def survey_page():
        return http.get(root + SURVEY_PAGE)

    assert "three ways out" in survey_page().text
    assert "this computer only" in http.get(root[:-1] + reverse("evaluation:report", args=[1, 1])).text
    assert "answers with 502" in paste(public)
    # The researcher's own port must never be taken for the raters'.
    assert f"has to point at http://127.0.0.1:{inner}" in paste(root)
    assert link_on(survey_page()).startswith(root)

    with ssh_forwarding(tmp_path, middle, inner):
        eventually(lambda: http.get(public).status_code == 404)
        assert "Keep this computer awake" in paste(f" 127.0.0.1:{outer}/ ")
        link, picture = link_on(survey_page()), BytesIO()
        assert link == public + FACTS["survey"]
        segno.make_qr(link).save(picture, kind="svg", light="white", omitsize=True)
        assert http.get(f"{root}{SURVEY_PAGE}qr.svg").content == picture.getvalue()
        assert "Old report" in http.get(public + FACTS["report"]).text
        assert f'value="{root}join/' in post_form(http, f"{root}projects/1/members/", {"role": "viewer"}).text

        # Even with the researcher's cookie.
        for name in all_routes().keys() - {name for name in PUBLIC if name.startswith(("rating:", "shared:"))}:
            path = reverse(name, kwargs=dict.fromkeys(all_routes()[name], 1))
            assert http.get(public + path, allow_redirects=False).status_code == 404, name

        rater = new_page(ignore_https_errors=True)
        rater.goto(link)
        rater.locator("button[value=consent]").click()
        rater.wait_for_selector("input[type=radio]")
        assert all(cookie["secure"] for cookie in rater.context.cookies())

    eventually(lambda: "The tunnel is down" in survey_page().text)
    laptop.kill()
    with ssh_forwarding(tmp_path, middle, inner):
        root = start(laptop, http)["Collolab"]
        eventually(lambda: IS_UP in survey_page().text)
        assert link_on(survey_page()) == link
    post_form(http, f"{root}sharing/", {"do": "stop"})
    assert link_on(survey_page()).startswith(root)


def test_the_button_falls_back_on_cloudflared_and_tells_of_a_new_address(laptop, http):
    root = start(laptop, http)["Collolab"]
    post_form(http, f"{root}sharing/", {"do": "start"})
    eventually(lambda: IS_UP in http.get(root + SURVEY_PAGE).text)
    page = http.get(root + SURVEY_PAGE)
    assert "will not survive a restart" in page.text
    assert "Cloudflare" in page.text
    assert "The tunnel works on this computer only" in page.text
    assert http.get(link_on(page)).ok

    stand_ins(laptop)[0].kill()
    eventually(lambda: "The address has changed" in http.get(root + SURVEY_PAGE).text)
    assert "cloudflared stopped" in laptop.log.read_text()
    link = link_on(http.get(root + SURVEY_PAGE))
    assert link != link_on(page)
    assert http.get(link).ok

    assert http.delete(f"{root}api/sharing/", headers={"Authorization": f"Bearer {FACTS['token']}"}).ok
    assert not stand_ins(laptop)


def test_share_opens_a_funnel_that_ends_with_the_server(laptop, http):
    laptop.env["FUNNEL_PORT"] = port = str(free_port())
    root = start(laptop, http, "--share")["Collolab"]
    eventually(lambda: http.get(f"{root}api/sharing/").json()["is_up"])
    assert f"at http://127.0.0.1:{port}" in laptop.log.read_text()
    assert "stays the same after a restart" in http.get(root + SURVEY_PAGE).text
    assert http.get(f"http://127.0.0.1:{port}{FACTS['survey']}", headers={"Host": "laptop.example.org"}).ok
    laptop.kill()
    eventually(lambda: not is_taken(int(port)))


def is_taken(port):
    return any(one.laddr.port == port and one.status == "LISTEN" for one in psutil.net_connections())


def test_without_a_program_the_page_says_how_to_get_one(signed_in):
    assert "Get Tailscale from" in signed_in.post("/sharing/", {"do": "start"}, follow=True).text


def test_only_whoever_runs_the_server_shares_it(researcher, client):
    client.force_login(User.objects.create_user("colleague"), "django.contrib.auth.backends.ModelBackend")
    assert client.get("/sharing/").status_code == client.delete("/api/sharing/").status_code == 403


def test_raters_behind_a_tunnel_are_not_one_address(db):
    def seen_as(address):
        request = RequestFactory().get("/s/unknown/", REMOTE_ADDR=address)
        RatersHandler().get_response(request)
        return pseudonym(request)

    assert len({seen_as("127.0.0.1") for _ in range(40)}) > 5
    assert seen_as("192.0.2.1") == seen_as("192.0.2.1") != seen_as("192.0.2.2")


def test_raters_are_said_to_reach_it_only_after_a_request_from_outside(signed_in, monkeypatch):
    """Nothing is visited. Inside a tailnet, requests come from an address such as 100.90.1.2."""
    monkeypatch.setattr(tunnels, "obstacle", lambda address: "")
    port.visited_from_outside.clear()
    tunnel = tunnels.Tunnel(lambda tunnel: None, "https://laptop.example.org")
    monkeypatch.setattr(sharing, "tunnel", tunnel)
    tunnel.start()
    tunnel.has_news.wait()
    tunnel.stop()

    def is_said():
        page = signed_in.get("/sharing/").text
        assert ("Raters can reach" in page) != ("no visitor from the internet" in page)
        return "Raters can reach" in page

    assert not is_said()
    RatersHandler().get_response(RequestFactory().get("/s/unknown/", REMOTE_ADDR="100.90.1.2"))
    assert not is_said()
    RatersHandler().get_response(RequestFactory().get("/s/unknown/", REMOTE_ADDR="104.16.0.2"))
    assert is_said()


def test_a_program_that_was_just_downloaded_is_found_and_run(laptop, http, tmp_path):
    (tmp_path / "Downloads").mkdir()
    root = start(laptop, http)["Collolab"]
    (tmp_path / "bin/cloudflared").rename(tmp_path / "Downloads/cloudflared-linux-amd64").chmod(0o644)
    post_form(http, f"{root}sharing/", {"do": "start"})
    eventually(lambda: IS_UP in http.get(root + SURVEY_PAGE).text)


def test_a_program_that_was_just_installed_is_found(monkeypatch, tmp_path):
    installed = tmp_path / "cloudflared" / "cloudflared.exe"
    installed.parent.mkdir()
    installed.touch()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ProgramFiles(x86)", str(tmp_path))
    assert tunnels.PROGRAMS[1].find() == str(installed)
