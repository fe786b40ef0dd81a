"""Fixtures for the real Kafka and the real S3 server that deploy/with-backends runs."""

import contextlib
import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

WITH_BACKENDS = [sys.executable, str(Path(__file__).parents[2] / "deploy/with-backends")]
_VARIABLES = {"kafka": "SITEMILL_KAFKA", "s3": "SITEMILL_STORE"}
_REPORT = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"


def require(name, variables=os.environ):
    """The backend's address. Without one the test is skipped, or fails in CI."""
    if address := variables.get(_VARIABLES[name]):
        return address
    reason = variables.get(f"SITEMILL_TEST_NO_{name.upper()}", "run pytest under deploy/with-backends")
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {name}: {reason}")


@pytest.fixture(scope="session")
def kafka():
    """The address of a broker that other tests use too."""
    return require("kafka")


@pytest.fixture
def bucket():
    """An `s3://bucket/prefix` that holds nothing. The AWS_* variables lead to it."""
    return f"{require('s3').rstrip('/')}/test-{uuid.uuid4().hex[:12]}"


class OwnBackends:
    def __init__(self, variables):
        self.kafka, self.bucket = variables.get("SITEMILL_KAFKA"), variables.get("SITEMILL_STORE")
        self._folder = Path(variables["SITEMILL_TEST_BACKENDS"])

    def pid(self, name):
        return int((self._folder / f"{name}.up").read_text())

    @contextlib.contextmanager
    def lost(self, name, wait=True):
        """Kills "kafka" or "s3" for the length of the block, and then waits until it serves again (15 s for "s3")."""
        hold, up = self._folder / f"{name}.hold", self._folder / f"{name}.up"
        hold.touch()
        try:
            _wait_until(lambda: not up.exists())
            yield
        finally:
            hold.unlink()
        if wait:
            _wait_until(up.exists)


@pytest.fixture
def own_backends(monkeypatch):
    """`own_backends("kafka", "s3")` starts those for this test alone, so it may lose them, and sets their variables."""
    with contextlib.ExitStack() as processes:

        def start(*names):
            environment = dict(os.environ)
            for name, variable in _VARIABLES.items():
                environment[variable] = "" if name in names else environment.get(variable) or "not wanted"
            command = [*WITH_BACKENDS, "--if-possible", sys.executable, "-c", _REPORT]
            process = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            variables = json.loads(processes.enter_context(process).stdout.readline())
            processes.callback(process.terminate)
            for name in names:
                require(name, variables)
            for name in environment.keys() - variables.keys():
                monkeypatch.delenv(name, raising=False)
            for name, value in variables.items() - environment.items():
                monkeypatch.setenv(name, value)
            return OwnBackends(variables)

        yield start


def _wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "the backend did not follow its hold file"
        time.sleep(0.05)
