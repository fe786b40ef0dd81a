import re
import subprocess
import sys

import pytest

from sitemill import __version__
from sitemill.cli.main import COMMANDS
from tests.support.answers import linked

HEAVY = {
    "aiohttp",
    "asyncio",
    "ssl",
    "socket",
    "uvloop",
    "turbohtml",
    "lxml",
    "ada_url",
    "msgspec",
    "rich",
    "structlog",
}


def imported(done):
    return set(re.findall(r"^import time:.*\| +(\w+)", done.stderr.decode(), re.MULTILINE))


@pytest.mark.parametrize("words", [["--help"], ["--version"], *([command, "-h"] for command in COMMANDS)])
def test_help_imports_no_network_or_parsing_library(sitemill, words):
    done = sitemill(*words, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert imported(done) & (HEAVY | {"sitemill"}) == {"sitemill"}


def test_a_silent_crawl_imports_no_display_library(sitemill, web):
    done = sitemill("crawl", web.site(linked("/a")).url(), "-q", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert imported(done) & {"aiohttp", "rich", "structlog"} == {"aiohttp"}


@pytest.mark.parametrize("words", [["--version"], ["crawl", "--version"]])
def test_version(sitemill, words):
    assert sitemill(*words).stdout.decode() == f"sitemill {__version__}\n"


def test_the_package_runs_as_a_module():
    assert subprocess.check_output([sys.executable, "-m", "sitemill", "--version"]).startswith(b"sitemill ")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ([], "usage: sitemill COMMAND"),
        (["crawl"], "Usage: sitemill crawl URL"),
        (["crwal"], "did you mean 'crawl'?"),
        (["--vresion"], "did you mean --version?"),
        (["https://me:hunter2@site.test"], "did you mean 'sitemill crawl ...'?"),
        (["-v", "convert"], "did you mean 'sitemill convert ...'?"),
    ],
)
def test_bad_usage_exits_1_and_says_what_to_do(sitemill, words, says):
    done = sitemill(*words)
    assert (done.returncode, done.stdout) == (1, b"")
    assert says in done.stderr.decode()
    assert b"hunter2" not in done.stderr


@pytest.mark.parametrize(
    ("flag", "value", "says"),
    [("--max-pages", "0", "--max-pages: expected"), ("--artifacts", "llm.txt", "did you mean 'llms.txt'?")],
)
def test_a_bad_value_is_refused_before_any_request(sitemill, web, tmp_path, flag, value, says):
    site = web.site(linked())
    done = sitemill("crawl", site.url(), flag, value)
    assert says in done.stderr.decode()
    assert (done.returncode, site.requests, list(tmp_path.iterdir())) == (1, [], [])


def test_help_into_a_closed_pipe_is_quiet(sitemill, closed_pipe):
    done = sitemill("crawl", "--help", stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")
