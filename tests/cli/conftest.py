import secrets
import subprocess

import pytest

from benchmarks.harness import FEWMASK


@pytest.fixture
def name():
    return f"project {secrets.token_hex(4)}"


@pytest.fixture(scope="session")
def client(live_server):
    with live_server.client() as opened:
        yield opened


@pytest.fixture
def run(live_server, tmp_path):
    """Runs the real command. With `fails`, returns its last line; else what it wrote to standard output."""

    def run(*arguments, fails=False, environment=live_server.environment):
        command = [FEWMASK, *map(str, arguments)]
        done = subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stderr
        return done.stderr.splitlines()[-1] if fails else done.stdout

    return run
