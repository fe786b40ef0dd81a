import os
import subprocess

import pytest

from tests.support.cluster import cluster  # noqa: F401
from tests.support.crawler import COMMAND
from tests.support.gateway import LoneGateway


@pytest.fixture
def sitemill(tmp_path):
    """Runs the installed command in the test's folder. Its output stays bytes."""

    def run(*words, env=None, **more):
        streams = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more
        done = subprocess.run([COMMAND, *map(str, words)], cwd=tmp_path, env=os.environ | (env or {}), **streams)
        assert b"Traceback" not in (done.stderr or b""), done.stderr.decode()
        return done

    return run


@pytest.fixture
def closed_pipe():
    """The writing end of a pipe that nobody reads any more."""
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.fixture
def gateway(tmp_path_factory, monkeypatch, web):
    """A gateway with no services behind it, at which the commands are pointed."""
    with LoneGateway.in_folder(tmp_path_factory.mktemp("gateway")) as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running
