"""The page cap is exact, and is spent on the shallowest pages."""

from tests.support.answers import Answer, linked, page, plain, redirect, sitemap

NEWS = [f"/news/{n}" for n in range(50)]
DOCS = [f"/docs/{n}" for n in range(50)]


def test_no_more_pages_are_fetched_than_the_cap(web, crawl):
    site = web.site(linked(*DOCS))
    assert len(crawl(site, max_pages=7).saved) == len(site.page_paths) == 7


def test_urls_outside_the_glob_do_not_use_it_up(web, crawl):
    site = web.site(linked(*NEWS, *DOCS))
    saved = crawl(site.url("/docs/**"), max_pages=5, concurrency=16).saved
    assert len(saved) == 5
    assert saved <= set(DOCS)


def test_excluded_and_forbidden_urls_do_not_use_it_up(web, crawl):
    site = web.site(linked("/a", "/b", "/c", "/d") | {"/robots.txt": plain("User-agent: *\nDisallow: /b")})
    assert crawl(site, max_pages=3, exclude="/a").saved == {"/", "/c", "/d"}


def test_a_redirect_and_its_target_are_one_page(web, crawl):
    site = web.site({"/": redirect("/home"), "/home": page("Home", "/a"), "/a": redirect("/b"), "/b": page("B")})
    assert crawl(site, max_pages=2).saved == {"/home", "/b"}


def test_it_is_spent_by_depth_and_url_whatever_answers_first(web, crawl):
    routes = {"/": page("Home", "/y", "/z"), "/y": page("Y", "/b"), "/z": Answer(page("Z", "/a"), delay=0.2)}
    assert crawl(web.site(linked("/a", "/b") | routes), max_pages=4).saved == {"/", "/y", "/z", "/a"}


def test_it_holds_for_a_sitemap(web, crawl):
    site = web.site(linked(*DOCS) | {"/sitemap.xml": sitemap(*DOCS)})
    assert len(crawl(site, max_pages=4).saved) == 4


def test_what_it_left_behind_is_in_the_manifest(web, crawl):
    run = crawl(web.site(linked("/a", "/b", "/c")), max_pages=2)
    assert run.outcome("/b") == run.outcome("/c") == ("skipped", "max-pages")
