import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and expected values, which is not part of the project."""
    folder = Path(os.environ.get("RTLDA_REFERENCE_DIR", "missing"))
    if not (folder / "expected").is_dir():
        pytest.skip("RTLDA_REFERENCE_DIR is not set")
    return folder.resolve()


@pytest.fixture(scope="session")
def expected(shared):
    return lambda name: json.loads((shared / "expected" / f"{name}.json").read_text())


@pytest.fixture
def put(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def sh(tmp_path):
    """Run a shell line in a scratch folder, check its exit status, and check that there was no traceback."""
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(line, status=0):
        command = ["bash", "-e", "-o", "pipefail", "-c", line]
        done = subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert "RuntimeWarning" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    run.env = env
    return run
