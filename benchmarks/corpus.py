"""From a corpus file to ranked adj-noun pairs, as whole processes, beside NLTK, gensim and a bare Counter loop.

    python -m benchmarks.corpus [--tokens 10000000] [--folder DIR]

Inputs are made once and kept in the folder. Above 20 million tokens only the Counter loop runs beside Collolab.
"""

import argparse
import gzip
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SMALL_FILES = 35_000
LARGEST_FOR_PEERS = 20_000_000


class Run(NamedTuple):
    seconds: float
    gibibytes: float
    pairs: int


def arguments(description: str | None, tokens: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--tokens", type=int, default=tokens)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "collolab-benchmarks")
    found = parser.parse_args()
    found.folder.mkdir(parents=True, exist_ok=True)
    return found


def corpus(folder: Path, tokens: int, ending: str = "vert") -> Path:
    # In a process of its own, since a child's peak memory starts from its parent's.
    path = folder / f"corpus-{tokens}.{ending}"
    if not path.exists():
        subprocess.run([sys.executable, "-m", "benchmarks.corpus_data", str(tokens), path], check=True)
    return path


def timed(*command: str | Path) -> Run:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", *command], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{command} failed.")
        output.seek(0)
        first = output.readline()
        return Run(seconds, usage.ru_maxrss / 2**20, int(first) if first.strip().isdigit() else sum(1 for _ in output))


def extract(source: Path, *options: str, times: int = 1) -> Run:
    """The median of some runs."""
    runs = [timed("collolab", "extract", source, "--pattern", "adj-noun", *options) for _ in range(times)]
    return sorted(runs)[times // 2]


def made(path: Path, make: Callable[[Path], None]) -> Path:
    if not path.exists():
        make(partial := path.with_name(path.name + ".partial"))
        partial.rename(path)
    return path


def compressed(source: Path, ending: str, opener: Callable, **level: int) -> Path:
    def make(path: Path) -> None:
        with source.open("rb") as plain, opener(path, "wb", **level) as packed:
            shutil.copyfileobj(plain, packed)

    return made(source.with_name(f"{source.name}.{ending}"), make)


def small_files(source: Path) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        size = source.stat().st_size / SMALL_FILES
        with source.open("rb") as file:
            for number in range(SMALL_FILES):
                lines = [file.read(max(round((number + 1) * size) - file.tell(), 0))]
                while lines[-1] not in (b"</s>\n", b""):
                    lines.append(file.readline())
                (folder / f"{number:05}.vert").write_bytes(b"".join(lines))

    return made(source.with_name(source.name + "-files"), make)


def unpacking(path: Path, opener: Callable) -> str:
    start = time.perf_counter()
    with opener(path) as file:
        while file.read(2**23):
            pass
    return f"unpacking alone takes {time.perf_counter() - start:.1f} s"


def show(name: str, run: Run, remark: str = "") -> None:
    print(f"{name:26}{run.seconds:7.2f} s {run.gibibytes:5.2f} GiB {run.pairs:9,} pairs  {remark}", flush=True)


def main() -> None:
    given = arguments(__doc__, 10_000_000)
    source, small = corpus(given.folder, given.tokens), given.tokens <= LARGEST_FOR_PEERS
    unpacking(source, lambda path: path.open("rb"))  # so that every tool finds the file in the system's cache
    print(f"{given.tokens:,} tokens, {source.stat().st_size / 2**20:,.0f} MiB")
    show("Collolab", ours := extract(source, times=3 if small else 1))
    for peer in ("counter", "gensim", "nltk") if small else ("counter",):
        run = timed("benchmarks.corpus_peers", peer, source)
        show(peer, run, f"{run.seconds / ours.seconds:.1f} times Collolab's time")
    if small:
        conllu = corpus(given.folder, given.tokens, "conllu")
        show("Collolab, CoNLL-U", extract(conllu), f"{conllu.stat().st_size / 2**20:,.0f} MiB")
        show(f"Collolab, {SMALL_FILES:,} files", extract(small_files(source)))
        for ending, opener, level in (("gz", gzip.open, {"compresslevel": 4}), ("xz", lzma.open, {"preset": 1})):
            path = compressed(source, ending, opener, **level)
            show(f"Collolab, {ending}", extract(path), unpacking(path, opener))


if __name__ == "__main__":
    main()
