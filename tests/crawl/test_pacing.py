"""A host is never hurried, judged by what the server sees."""

import itertools
import time
from email.utils import formatdate

import pytest

from sitemill_shared.errors import CrawlError
from tests.support.answers import Answer, in_turn, linked, page, plain, status

SLACK = 0.6
"""The share of a gap that must be seen; a busy machine delays the server's clock readings unevenly."""


def mean_gap(requests):
    return (requests[-1].time - requests[0].time) / (len(requests) - 1)


def slow_site(web, pages, answer, **more):
    return web.site({"/": page("Home", *(f"/p{n:03}" for n in range(pages))), "*": answer, "/robots.txt": 404}, **more)


def steady(delay):
    return lambda request: Answer(page(request.path), delay=delay)


@pytest.mark.parametrize(("in_robots", "given"), [(0.2, None), (None, 0.2), (0.2, 0.01), (0.01, 0.2)])
def test_the_longer_crawl_delay_parts_all_requests(web, crawl, in_robots, given):
    rules = plain(f"User-agent: *\nCrawl-delay: {in_robots}") if in_robots else 404
    site = web.site(linked("/a", "/b", "/c") | {"/robots.txt": rules})
    crawl(site, crawl_delay=given, skip_sitemap=True)
    assert all(b.time - a.time >= 0.2 * SLACK for a, b in itertools.pairwise(site.requests[1:]))
    assert mean_gap(site.requests[1:]) >= 0.17


def test_crawl_delay_also_parts_the_search_for_sitemaps(web, crawl):
    site = web.site(linked() | {"/robots.txt": plain("User-agent: *\nCrawl-delay: 0.15")})
    crawl(site)
    assert mean_gap(site.requests[1:]) >= 0.13


@pytest.mark.parametrize("form", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["1", "date"])
def test_retry_after_pauses_the_whole_host(web, crawl, form):
    limited = in_turn(lambda request: status(429, {"Retry-After": form()}), page("A"))
    site = web.site(linked("/a", "/b", "/c") | {"/a": limited})
    assert crawl(site, concurrency=1, skip_sitemap=True).saved == {"/", "/a", "/b", "/c"}
    after = site.requests[site.paths.index("/a") :]
    assert after[1].time - after[0].time >= 0.95


def test_a_retry_after_that_cannot_be_read_is_an_ordinary_retry(web, crawl):
    site = web.site(linked("/a") | {"/a": in_turn(status(503, {"Retry-After": "soon"}), page("A"))})
    assert "/a" in crawl(site).saved


def test_a_retry_after_of_over_ten_minutes_gives_the_host_up(web, crawl):
    site = web.site(linked("/a", "/b") | {"/a": status(429, {"Retry-After": "3600"})})
    run = crawl(site, concurrency=1)
    assert run.outcome("/a") == ("failed", "wait-too-long")
    assert site.paths[-1] == "/a"


def test_a_crawl_delay_of_over_ten_minutes_gives_the_host_up(web, crawl):
    site = web.site(linked() | {"/robots.txt": plain("User-agent: *\nCrawl-delay: 3600")})
    with pytest.raises(CrawlError, match=r"(?i)delay|wait"):
        crawl(site)
    assert site.paths == ["/robots.txt"]


@pytest.mark.parametrize("ceiling", [1, 3])
def test_concurrency_is_a_ceiling(web, crawl, ceiling):
    site = slow_site(web, 12 * ceiling, steady(0.02))
    crawl(site, concurrency=ceiling, skip_sitemap=True)
    assert site.peak == ceiling


def test_a_slow_but_steady_host_reaches_the_ceiling(web, crawl):
    site = slow_site(web, 100, steady(0.25))
    crawl(site, skip_sitemap=True)
    assert site.peak == 20


def test_concurrency_falls_when_the_host_refuses_the_load(web, crawl):
    site = slow_site(web, 80, lambda request: 429 if request.in_flight > 3 else steady(0.03))
    assert len(crawl(site, skip_sitemap=True).saved) == 81
    assert len(site.page_paths) < 81 * 1.5


def test_concurrency_stays_low_when_latency_rises_with_the_load(web, crawl):
    site = slow_site(web, 100, lambda request: steady(0.02 * request.in_flight))
    crawl(site, skip_sitemap=True)
    late = [request.in_flight for request in site.requests[-50:]]
    assert sum(late) / len(late) < 15


def test_connections_are_kept_alive(web, crawl):
    site = slow_site(web, 30, steady(0))
    crawl(site, concurrency=2, skip_sitemap=True)
    assert site.connections <= 4
