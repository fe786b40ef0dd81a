"""Fixtures for tests that crawl real servers: `web` makes the sites, and `crawl` runs sitemill on them."""

import signal

import pytest

from tests.support.backends import bucket, kafka, own_backends  # noqa: F401
from tests.support.cluster import cluster  # noqa: F401
from tests.support.crawler import Crawler
from tests.support.web import Web

# A shell starts background jobs with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def web(tmp_path_factory, monkeypatch):
    """Starts loopback sites, and stops them when the test ends. The machine's own proxy settings are put aside."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("RES_OPTIONS", "attempts:0")  # the fixtures' names are for their proxy, and no DNS server
    sites = Web(tmp_path_factory.mktemp("web"))
    yield sites
    sites.close()


@pytest.fixture
def crawl(tmp_path, web):
    """`crawl(site, depth=1)` runs the library and `crawl.command(site, "-d", 1)` the command, into tmp_path/output."""
    return Crawler(tmp_path, web)
