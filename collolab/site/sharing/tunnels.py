"""A tunnel, watched by a thread that knows whether raters can get through, and the programs that can open one."""

import os
import re
import shutil
import sys
import threading
import time
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import IO, NamedTuple

from django.template.loader import render_to_string

from collolab.site.sharing.port import obstacle, visited_from_outside

_SECONDS_WHILE_UP, _SECONDS_WHILE_DOWN = 10, 2
# The programs reconnect by themselves, and a new start may cost the address. So they get this long first.
_PATIENCE_SECONDS = 300
_LONGEST_PAUSE_SECONDS = 60
_HERE = Path(__file__).parent


class Program(NamedTuple):
    name: str
    command: str
    # Where its installers put it, and its downloads lie. An installer changes a PATH that we no longer see.
    places: list[str]
    # The address to pass requests to comes after these.
    arguments: list[str]
    # What it prints before the public address. Other addresses in its output lead to terms of use and the like.
    announcement: str
    # Sentences: on choosing it, on its address, and on whose servers the answers pass through.
    terms: str
    after_restart: str
    carrier: str
    download: str

    def find(self) -> str | None:
        paths = [Path(os.path.expandvars(place)).expanduser() for place in self.places]
        present = (str(path) for path in paths if path.is_absolute() and path.is_file())
        return shutil.which(self.command) or next(present, None)


PROGRAMS = [Program(**fields) for fields in tomllib.loads((_HERE / "tunnels.toml").read_text("utf-8"))["program"]]


class _Run(Popen[str]):
    """One run of a program, which ends when its standard input is closed."""

    address = ""
    last_words = ""  # such as a link on which the researcher has to allow the tunnel

    def __init__(self, program: Program, target: str) -> None:
        tether = [sys.executable, "-I", str(_HERE / "tether.py")]
        line = [*tether, program.find() or program.command, *program.arguments, target]
        super().__init__(line, stdin=PIPE, stdout=PIPE, stderr=STDOUT, encoding="utf-8", errors="replace")
        self.reader = threading.Thread(target=self._read, args=[self.stdout, program.announcement], daemon=True)
        self.reader.start()

    def _read(self, output: IO[str], announcement: str) -> None:
        said = ""
        with output:
            for line in output:
                # Later lines could hold the addresses that raters ask for.
                if not self.address:
                    said = said[-1500:] + line
                    self.last_words = " ".join(said.split())
                    if found := re.search(r"https?://[\w.:-]+", said.partition(announcement)[2]):
                        self.address = found[0]


class Tunnel(threading.Thread):
    """Without `programs` it is the researcher's own, and can only be watched.

    Otherwise the first of them that works opens it to `target`, and opens it again when it breaks.
    """

    is_up = False
    problem = former_address = ""

    def __init__(
        self, changed: Callable[["Tunnel"], None], address: str, programs: Sequence[Program] = (), target: str = ""
    ) -> None:
        super().__init__(daemon=True)
        # The last address that was seen to reach this site. Links keep it while the tunnel is down.
        self.address = address
        self.program = programs[0] if programs else None
        # Set when there is something to tell: it is up, or why it is not.
        self.has_news = threading.Event()
        self._changed, self._programs, self._to = changed, programs, target
        self._ended = threading.Event()

    def is_public(self) -> bool:
        """Whether the way in from the internet has been seen to work."""
        return visited_from_outside.is_set()

    def cautions(self) -> list[str]:
        """What the researcher must know before handing out the address."""
        return re.findall(".+", render_to_string("site/sharing/cautions.txt", {"tunnel": self}))

    def stop(self) -> None:
        self._ended.set()
        self.join()

    def run(self) -> None:
        failures = 0
        while not self._ended.is_set():
            if self.program:
                failures = 0 if self._open(self.program) else failures + 1
                pause = min(2**failures / 2, _LONGEST_PAUSE_SECONDS)
            else:
                self._check(self.address)
                pause = _SECONDS_WHILE_UP if self.is_up else _SECONDS_WHILE_DOWN
            if failures >= len(self._programs):
                self.has_news.set()
            self._ended.wait(pause)
            # Once raters have been told of one company's servers, their answers never go through another's.
            if not self.address:
                self.program = self._programs[failures % len(self._programs)]

    def _open(self, program: Program) -> bool:
        """Run the program until it ends or is given up. Returns whether it ever worked."""
        run, has_worked, last_up = _Run(program, self._to), False, time.monotonic()
        assert run.stdin
        with run.stdin:
            # A name that is looked up before it exists is remembered as unknown, so the first check waits too.
            while not self._ended.wait(_SECONDS_WHILE_DOWN) and run.reader.is_alive():
                if not run.address:
                    if run.last_words:
                        self._report(f"{program.name} has given no address yet. It says: {run.last_words}")
                elif not self.is_up or time.monotonic() - last_up > _SECONDS_WHILE_UP:
                    self._check(run.address)
                    if self.is_up:
                        has_worked, last_up = True, time.monotonic()
                if time.monotonic() - last_up > _PATIENCE_SECONDS:
                    break
        run.wait()
        self._report(f"{program.name} stopped. {'' if has_worked else run.last_words}".strip())
        return has_worked

    def _check(self, address: str) -> None:
        problem = obstacle(address)
        if not problem and address != self.address:
            self.former_address, self.address = self.address, address
        self._report(problem)

    def _report(self, problem: str) -> None:
        is_change = (self.is_up, self.problem) != (not problem, problem)
        self.is_up, self.problem = not problem, problem
        if is_change and not self._ended.is_set():
            self._changed(self)
        if self.is_up:
            self.has_news.set()
