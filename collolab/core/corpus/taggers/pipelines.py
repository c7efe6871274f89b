"""Which spaCy pipelines are installed, and installing one."""

import importlib
import os
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path

from collolab.core.base.errors import InputError, require
from collolab.core.base.work import Progress, part, silent
from collolab.core.linguistics.languages import Language, known_languages

# A pipeline works with one minor version of spaCy, and does not say so among its requirements.
_SPACY, _PIPELINES_VERSION = "spacy>=3.8,<3.9", "3.8.0"
_RELEASES = "https://github.com/explosion/spacy-models/releases/download"


def installed_pipelines() -> list[str]:
    """The names of the installed spaCy pipelines. Only these load, so that a name is never taken for a path."""
    return sorted(entry_points(group="spacy_models").names)


def install_pipeline(language: Language, progress: Progress = silent) -> str:
    """Install spaCy and the language's pipeline beside Collolab, whichever Python the shell would find."""
    if not language.pipeline:
        others = ", ".join(code for code, other in known_languages().items() if other.pipeline)
        raise InputError(f"spaCy has no pipeline for {language.name or language.code}. It has one for {others}.")
    with tempfile.TemporaryDirectory(prefix="collolab-") as folder:
        # NumPy is in use, so it must stay as it is.
        wanted = [_SPACY, f"numpy=={version('numpy')}"]
        if language.pipeline not in installed_pipelines():
            wanted.append(str(_download(language.pipeline, Path(folder), part(progress, 0, 0.6))))
        progress(0.6, f"Installing spaCy and {language.pipeline}")
        done = subprocess.run([*_installer(), *wanted], capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise InputError(f"{language.pipeline} could not be installed. The installer said: {done.stderr[-500:]}")
    importlib.invalidate_caches()
    return language.pipeline


def _installer() -> list[str]:
    """Pip knows the user's mirrors and proxies. An environment that uv or pipx made has none."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return [require("uv", "text").find_uv_bin(), "pip", "install", "--python", sys.executable]


def _download(name: str, folder: Path, progress: Progress) -> Path:
    # Every command that reads a corpus would wait for these.
    import ssl
    from http.client import HTTPException
    from urllib.request import urlopen

    import truststore  # the system's certificates, which Python on macOS would not look at

    release = f"{name}-{_PIPELINES_VERSION}"
    wheel = folder / f"{release}-py3-none-any.whl"
    url = f"{os.environ.get('COLLOLAB_PIPELINES_URL', _RELEASES)}/{release}/{wheel.name}"
    certificates = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urlopen(url, timeout=60, context=certificates) as answer, wheel.open("wb") as file:
            size = int(answer.headers.get("Content-Length", 0))
            while chunk := answer.read(2**20):
                file.write(chunk)
                progress(file.tell() / max(size, file.tell()), f"Downloading {name}: {file.tell() // 2**20} MB")
    except (OSError, HTTPException) as error:
        raise InputError(f"{url} could not be downloaded ({error}). Check the connection, and try again.") from error
    return wheel
