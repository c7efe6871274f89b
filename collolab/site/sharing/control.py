"""Starting and stopping to share, for the command, the pages and the API."""

import json
import re
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings

from collolab.core.base.errors import InputError
from collolab.site.listening import listen, local_address
from collolab.site.sharing.port import RatersHandler, obstacle, visited_from_outside
from collolab.site.sharing.tunnels import PROGRAMS, Program, Tunnel
from collolab.web import addresses

WAIT_SECONDS = 15
_HOW_TO_GET_ONE = (
    f"No tunnel program is installed. Get Tailscale from {PROGRAMS[0].download} (it needs an account, and its address "
    f"lasts), or cloudflared from {PROGRAMS[1].download} (no account, but a new address at each start)."
)
_SAVED = settings.HOME / "sharing.json"


class Sharing:
    """The raters' port of this server, and the tunnel to it. What is started from a page is resumed after a restart."""

    def __init__(self) -> None:
        self.tunnel: Tunnel | None = None
        self.target = ""  # where a tunnel has to point, once the port is open
        self._host, self._port = "127.0.0.1", 0
        self._lock = threading.RLock()

    def resumes(self) -> bool:
        return _SAVED.exists()

    def set_up(self, host: str, port: int, raters_port: int | None, share: bool) -> None:
        """As the server starts on `host` and `port`."""
        saved = {}
        with suppress(FileNotFoundError, ValueError):
            saved = json.loads(_SAVED.read_text())
        self._host, self._port = host, saved.get("port", port + 1 if 0 < port < 65535 else 0)
        if raters_port is not None:
            self._listen(raters_port)
        try:
            if share:
                self._open()
            elif settings.PUBLIC_URL:
                return
            elif saved.get("program"):
                self._open(saved["program"], saved["address"])
            elif saved:
                self._use(saved["address"])
        except InputError as error:
            print(error, file=sys.stderr)

    def open_port(self) -> None:
        with self._lock:
            if not self.target:
                try:
                    self._listen(self._port)
                except InputError:
                    self._listen(0)

    def start(self) -> None:
        """Open a tunnel, or open it afresh if it is down."""
        with self._lock:
            tunnel = self.tunnel
            if not (tunnel and tunnel.program and tunnel.address):
                self._open()
            elif not tunnel.is_up:
                self._open(tunnel.program.name, tunnel.address)
            self._save()
        self.wait()

    def paste(self, typed: str) -> None:
        """Use the address of a tunnel that the researcher runs, if it leads here."""
        address = typed.strip().lower().rstrip("/")
        if "://" not in address:
            address = f"https://{address}"
        if not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?", address):
            raise InputError("An address looks like https://name.example.org, with nothing after it.")
        with self._lock:
            self.open_port()
            if problem := obstacle(address):
                raise InputError(f"{problem} The tunnel has to point at {self.target}.")
            # Replacing Collolab's own tunnel by its address would close it.
            if not (self.tunnel and self.tunnel.address == address):
                self._use(address)
            self._save()
        self.wait()

    def stop(self) -> None:
        with self._lock:
            self._close()
            _SAVED.unlink(missing_ok=True)

    def wait(self) -> None:
        """Until the tunnel is up or has failed, if that is soon."""
        if tunnel := self.tunnel:
            tunnel.has_news.wait(WAIT_SECONDS)

    def _listen(self, port: int) -> None:
        server = listen(RatersHandler(), self._host, port, for_raters=True)
        self._port = int(server.effective_port)
        self.target = local_address(self._host, self._port)
        threading.Thread(target=server.run, daemon=True).start()

    def _open(self, name: str = "", address: str = "") -> None:
        """With the program of this name, or with any."""
        installed = [program for program in PROGRAMS if name in ("", program.name) and program.find()]
        if not installed:
            raise InputError(_HOW_TO_GET_ONE)
        self._use(address, installed)

    def _use(self, address: str, programs: Sequence[Program] = ()) -> None:
        self.open_port()
        self._close()
        self.tunnel = Tunnel(self._changed, address, programs, self.target)
        addresses.use_tunnel(address)
        self.tunnel.start()

    def _close(self) -> None:
        if self.tunnel:
            self.tunnel.stop()
        self.tunnel = None
        visited_from_outside.clear()
        addresses.use_tunnel("")

    def _changed(self, tunnel: Tunnel) -> None:
        addresses.use_tunnel(tunnel.address)
        if not tunnel.is_up:
            print(f"Raters cannot reach this computer. {tunnel.problem}", file=sys.stderr)
            return
        if self.resumes():
            self._save()
        print(f"The tunnel is up at {tunnel.address}", *tunnel.cautions(), sep="\n  ", file=sys.stderr)

    def _save(self) -> None:
        if tunnel := self.tunnel:
            program = tunnel.program and tunnel.program.name
            _SAVED.write_text(json.dumps({"program": program, "address": tunnel.address, "port": self._port}))


sharing = Sharing()
