import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE

import pytest
from hypothesis import HealthCheck, settings

# Idle BLAS threads would spin on the cores that other tests need.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("ci", settings.get_profile("seeded"), max_examples=60)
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


def first_on_path(folder):
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="session")
def start_warm():
    """Gives a folder with an `rtlda` that runs in a fork of a process that has done its imports.

    It serves the commands that have the same `variables` in their environment.
    """
    with ExitStack() as stack:

        def start(**variables):
            folder = stack.enter_context(tempfile.TemporaryDirectory())  # a socket's path must be short
            command, env = [sys.executable, Path(__file__).parent / "warm/server.py", folder], os.environ | variables
            server = stack.enter_context(subprocess.Popen(command, env=env, stdin=PIPE, stdout=PIPE))
            assert server.stdout.readline() == b"ready\n"
            return folder

        yield start


@pytest.fixture(scope="session")
def warm_folder(start_warm):
    return start_warm()


@pytest.fixture
def sh(tmp_path, warm_folder):
    """Run a shell line in a scratch folder, check its exit status, and check that there was no traceback.

    `real=True`, or `sh.real_env` for a process of your own, starts the installed command from nothing. Tests of
    start-up, signals and hash order need that. It also happens by itself under `ulimit`, with another PYTHONPATH,
    and with a standard stream that is closed or is a terminal.
    """

    def run(line, status=0, real=False):
        command, env = ["bash", "-e", "-o", "pipefail", "-c", line], run.real_env if real else run.env
        done = subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert "RuntimeWarning" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    run.env, run.real_env = first_on_path(warm_folder), first_on_path(Path(sys.executable).parent)
    run.env["LOKY_MAX_CPU_COUNT"] = "1"  # the other cores run other tests, so only --jobs should start workers
    return run
