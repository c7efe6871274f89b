import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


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
        line = [sys.executable, "-m", "collolab", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", cwd=tmp_path, env=env)
        assert done.returncode == status, done.stderr
        return done

    return run
