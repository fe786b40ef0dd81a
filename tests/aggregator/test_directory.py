"""A link finds its saved page however the address is spelled."""

import pytest

from sitemill.aggregator.directory import Directory
from sitemill.aggregator.plan import PlannedPage

PAGES = [PlannedPage(f"https://site.test{path}", b"", 1) for path in ("/", "/a/", "/a?page=2")]
LOOP = {"https://site.test/x": "https://site.test/y", "https://site.test/y": "https://site.test/x"}


@pytest.mark.parametrize(
    ("address", "position"),
    [
        ("http://www.site.test/a/", 1),
        ("https://site.test/a/index.html", 1),
        ("https://site.test/a?page=2", 2),
        ("https://site.test/a?page=3", None),
        ("https://other.test/a/", None),
        ("https://site.test/x", None),
        ("https://", None),
        ("http://a/", None),
        ("mailto:a@site.test", None),
    ],
)
def test_addresses(address, position):
    assert Directory(PAGES, LOOP, None).find_written(address, PAGES[0].url) == position
