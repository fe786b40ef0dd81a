"""Depth counts link hops by the shortest path."""

import pytest

from tests.support.answers import Answer, page, redirect, sitemap

CHAIN = {"/": page("Home", "/1")} | {f"/{n}": page(f"Step {n}", f"/{n + 1}") for n in range(1, 7)}


@pytest.mark.parametrize(
    ("options", "pages"), [({}, 4), ({"depth": 0}, 1), ({"depth": 1}, 2), ({"depth": "unlimited"}, 7)], ids=str
)
def test_the_crawl_goes_as_deep_as_asked(web, crawl, options, pages):
    assert crawl(web.site(CHAIN), **options).saved == set(list(CHAIN)[:pages])


def test_a_page_beyond_the_limit_is_reported_and_not_fetched(web, crawl):
    site = web.site(CHAIN)
    assert crawl(site, depth=1).outcome("/2") == ("skipped", "depth")
    assert not site.asked("/2")


def test_single_page_beats_depth_and_reads_no_sitemap(web, crawl):
    site = web.site(CHAIN | {"/sitemap.xml": sitemap("/3")})
    crawl(site, depth=5, single_page=True)
    assert site.paths == ["/robots.txt", "/"]


def test_every_start_url_has_depth_zero(web, crawl):
    site = web.site(CHAIN)
    assert crawl(site.url("/1"), site.url("/4"), depth=0).saved == {"/1", "/4"}


def test_the_shortest_path_counts_though_a_longer_one_answers_first(web, crawl):
    routes = {"/": page("Home", "/1", "/slow"), "/slow": Answer(page("Slow", "/3"), delay=0.4)}
    manifest = crawl(web.site(CHAIN | routes)).manifest
    assert (manifest["/3"]["depth"], manifest["/4"]["depth"], manifest["/4"]["status"]) == (2, 3, "saved")


def test_redirects_add_no_depth(web, crawl):
    site = web.site({"/": redirect("/home"), "/home": page("Home", "/a"), "/a": redirect("/b"), "/b": page("B")})
    run = crawl(site, depth=1)
    assert {url: run.manifest[url]["depth"] for url in run.saved} == {"/home": 0, "/b": 1}


def test_sitemap_urls_have_depth_one(web, crawl):
    assert crawl(web.site(CHAIN | {"/sitemap.xml": sitemap("/5")}), depth=1).manifest["/5"]["depth"] == 1
