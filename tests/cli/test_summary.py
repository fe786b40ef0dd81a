from types import SimpleNamespace

import pytest

from sitemill.cli.summary import describe
from sitemill.cli.units import duration, size
from sitemill_shared.ledger import SitemapFailure
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.summary import Change, Size, Summary, Times


def summary(**fields):
    usual = {
        "version": "1",
        "urls": ("https://site.test/",),
        "site_name": "Site",
        "statuses": {Status.SAVED: 1200},
        "reasons": {},
        "sizes": {"llms.txt": Size(1, 900, 225), "markdown": Size(1200, 4_500_000, 1_100_000)},
        "times": Times("", "", 1.25),
    }
    return Summary(**usual | fields)


def test_a_clean_crawl_says_only_what_was_saved():
    assert describe(summary(), "out").splitlines() == [
        "Saved 1,200 pages of Site to out in 1.2 s",
        "  llms.txt               900 B        ~225 tokens",
        "  1,200 Markdown files  4.5 MB  ~1,100,000 tokens",
    ]


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_is_counted_with_its_remedy(reason):
    text = describe(summary(statuses={Status.SAVED: 1, Status.FAILED: 7}, reasons={reason: 7}), "out")
    assert f"7 {reason.meaning}" in text
    assert reason.remedy in text


def test_missing_pages_are_not_called_failures():
    text = describe(summary(statuses={Status.SAVED: 1, Status.MISSING: 2}, reasons={Reason.NOT_FOUND: 2}), "out")
    assert "2 answered 404" in text
    assert "failed" not in text


def test_only_the_first_failures_are_listed():
    failures = (SimpleNamespace(url=f"https://site.test/{n}", error="HTTP 500") for n in range(40))
    text = describe(summary(statuses={Status.FAILED: 40}), "out", failures)
    assert text.count("HTTP 500") == 5
    assert "and 35 more" in text


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"start_redirects": {"https://a.test/": "https://a.test/de/"}}, "https://a.test/ led to https://a.test/de/"),
        ({"narrower_glob": "https://a.test/docs/**"}, "crawl 'https://a.test/docs/**'"),
        ({"traps": {"/calendar?*": 12}}, "12 URLs: /calendar?*"),
        ({"warnings": ("The site is thin.",)}, "The site is thin."),
        ({"sitemap_failures": (SitemapFailure("/s.xml", Reason.TIMEOUT, "no answer"),)}, "sitemap /s.xml: no answer"),
        ({"statuses": {Status.KEPT: 2}}, "earlier copy stands for 2 pages"),
        ({"changes": {Change.REMOVED: 1, Change.NEW: 2}}, "2 new, 1 removed"),
    ],
)
def test_findings_are_told(fields, says):
    assert says in describe(summary(**fields), "out")


def test_text_from_a_site_cannot_steer_the_terminal():
    first = describe(summary(site_name="A\x1b]0;x\x07\r\n\x9b2J\u202eB"), "out").splitlines()[0]
    assert first.isprintable()
    assert first.endswith("B to out in 1.2 s")


def test_lines_wrap_without_cutting_a_flag():
    text = describe(summary(reasons={Reason.SUBDOMAIN: 3, Reason.TRAP: 1}), "out", width=36)
    assert max(map(len, text.splitlines())) <= 36
    assert "--allow-subdomains" in text


@pytest.mark.parametrize(
    ("number", "shown"), [(999, "999 B"), (1000, "1.0 kB"), (999_999, "1.0 MB"), (10**13, "10,000.0 GB")]
)
def test_sizes(number, shown):
    assert size(number) == shown


@pytest.mark.parametrize(("seconds", "shown"), [(0.44, "0.4 s"), (59.9, "1 min 0 s"), (7500, "2 h 5 min")])
def test_durations(seconds, shown):
    assert duration(seconds) == shown
