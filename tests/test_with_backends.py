"""deploy/with-backends as a command."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.backends import WITH_BACKENDS

SHOW = [sys.executable, "-c", "import os, sys; print(os.environ[sys.argv[1]]); sys.exit(7)"]


def run(*arguments, **variables):
    return subprocess.run([*WITH_BACKENDS, *arguments], env=variables, capture_output=True, text=True)


def test_backends_that_are_set_are_used_and_the_exit_code_is_the_command_s():
    done = run(*SHOW, "SITEMILL_KAFKA", SITEMILL_KAFKA="given:1", SITEMILL_STORE="s3://given", PATH="")
    assert (done.returncode, done.stdout) == (7, "given:1\n")


def test_a_missing_program_stops_the_command_unless_it_can_do_without(tmp_path):
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = run(*SHOW, "PATH", **bare)
    assert (done.returncode, done.stdout) == (125, "")
    assert "micromamba is not on the PATH" in done.stderr
    done = run("--if-possible", *SHOW, "SITEMILL_TEST_NO_KAFKA", **bare)
    assert (done.returncode, done.stdout) == (7, "java is not on the PATH\n")


@pytest.mark.usefixtures("bucket")
def test_a_signal_reaches_the_command_and_nothing_stays_behind():
    if "SITEMILL_TEST_BACKENDS" not in os.environ:
        pytest.skip("the backends were given, so their programs may not be here")
    command = [*WITH_BACKENDS, "sh", "-c", "echo $SITEMILL_TEST_BACKENDS; exec sleep 100"]
    variables = os.environ | {"SITEMILL_KAFKA": "given:1", "SITEMILL_STORE": ""}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        folder = process.stdout.readline().strip()
        started = psutil.Process(process.pid).children()
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM
    assert len(started) == 2
    assert not any(child.is_running() for child in started)
    assert not os.path.exists(folder)
