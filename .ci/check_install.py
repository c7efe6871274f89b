"""Install the committed project without extras, from a wheel and from a git URL, and run the demo away from it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from re import findall
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parent.parent


def check(requirement: str, folder: Path) -> None:
    programs = folder / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", requirement], check=True, cwd=folder)
    env = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "PYTHONPATH")}
    line = [programs / "collolab", "demo", "--port", "0", "--no-browser"]
    env["COLLOLAB_HOME"] = str(folder / "home")
    with subprocess.Popen(line, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as demo:
        try:
            urls = dict(demo.stdout.readline().strip().split(": ") for _ in range(2))
            visit = build_opener(HTTPCookieProcessor(), ProxyHandler({})).open
            dashboard = visit(urls["Dashboard"]).read().decode()
            assert "Simulated ratings" in dashboard
            assert "data-chart" in dashboard
            for page in (dashboard, visit(urls["Questionnaire"]).read().decode()):
                for path in set(findall(r'"(/static/[^"]+)"', page)):
                    assert visit(urljoin(urls["Dashboard"], path)).read()
        finally:
            demo.terminate()
    print(f"The demo runs when installed from {requirement}")


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, CHECKOUT], check=True)
    check(str(next(Path(scratch).glob("*.whl"))), Path(scratch) / "wheel")
    check(f"git+{CHECKOUT.as_uri()}", Path(scratch) / "git")
