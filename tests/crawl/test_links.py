"""Links are resolved as a browser would, and each page is fetched under one spelling."""

import pytest

from tests.support.answers import linked, page, redirect


@pytest.mark.parametrize(("head", "target"), [("", "/docs/b"), ('<base href="/v2/x/">', "/v2/b")])
def test_relative_links_start_from_the_final_url_or_its_base(web, crawl, head, target):
    site = web.site({"/old": redirect("/docs/a/"), "/docs/a/": page("A", "../b", head=head), target: page("B")})
    run = crawl(site.url("/old"))
    assert run.saved == {"/docs/a/", target}
    assert f"({site.url(target)})" in run.text("/docs/a/")


def test_a_bad_link_does_not_cost_the_others(web, crawl):
    site = web.site({"/": page("Home", "http://[host]/", "http://[oops", "http://", "/ok"), "/ok": page("Fine")})
    assert crawl(site).saved == {"/", "/ok"}


def test_links_that_are_not_http_are_not_crawled(web, crawl):
    home = page("Home", "mailto:a@site.test", "javascript:go()", "tel:1", "data:text/html,x", "#top", "")
    assert set(crawl(web.site({"/": home})).manifest) == {"/"}


def test_spellings_of_one_url_are_fetched_once(web, crawl):
    site = web.site({"/": page("Home", "/a", "a#top", "/a?utm_source=x", "/x/../a", " /a\n", "/%61"), "/a": page("A")})
    crawl(site)
    assert site.page_paths == ["/", "/a"]


def test_escapes_reach_the_server_as_written(web, crawl):
    paths = ["/a%2Fb", "/q?x=a%26b&y=1+2", "/100%25", "/c++"]
    assert crawl(web.site(linked(*paths))).saved == {"/", *paths}


def test_links_in_the_navigation_are_followed(web, crawl):
    home = '<nav><a href="/a">A</a></nav><main><h1>Home</h1><p>Text.</p></main><footer><a href="/b">B</a></footer>'
    assert crawl(web.site(linked("/a", "/b") | {"/": home})).saved == {"/", "/a", "/b"}


def test_the_frames_of_a_frameset_are_followed(web, crawl):
    home = '<frameset cols="1,2"><frame src="/a"><frame src="/b"></frameset>'
    assert crawl(web.site(linked("/a", "/b") | {"/": home})).saved == {"/a", "/b"}


def test_a_url_over_the_limit_is_reported_and_not_fetched(web, crawl):
    long = "/" + "x" * 4100
    site = web.site(linked(long))
    assert crawl(site).summary["reasons"]["url-too-long"] == 1
    assert not site.asked(long)


def test_an_endless_path_is_cut_and_reported(web, crawl):
    run = crawl(web.site({"*": lambda request: page(request.path, "more/")}), depth="unlimited", skip_sitemap=True)
    assert len(run.saved) <= 5
    assert run.summary["traps"]


def test_origin_is_written_into_links_and_the_crawl_stays_on_the_real_site(web, crawl):
    run = crawl(web.site(linked("/docs/a")), origin="https://public.test")
    assert "(https://public.test/docs/a)" in run.read("index.md")
    assert "docs/a.md" in run.files
    assert "127.0.0.1" not in run.bundle
