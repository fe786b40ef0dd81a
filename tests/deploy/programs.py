"""The outside programs that these tests run; `.ci/run` shows where they come from."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or lacking(f"{name} is not on the PATH")


def attempt(name, *arguments, **variables):
    """Runs a program with no variables but those given, so that no cluster or engine of the user's is in reach."""
    return subprocess.run([program(name), *map(str, arguments)], env=variables, capture_output=True, text=True)


def output(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
