"""Sitemaps are found in a fixed order, read in every usual form, and never trusted blindly."""

import gzip

import pytest

from tests.support.answers import Answer, in_turn, page, plain, redirect, sitemap, sitemap_index, urlset

PAGES = {"/": page("Home"), "/a": page("A"), "/b": page("B"), "/c": page("C")}
XML = "application/xml"


@pytest.mark.parametrize("path", ["/sitemap.xml", "/sitemap_index.xml", "/sitemaps.xml", "/sitemap-index.xml"])
def test_a_sitemap_is_found_at_each_usual_path(web, crawl, path):
    assert crawl(web.site(PAGES | {path: sitemap("/a")})).saved == {"/", "/a"}


def test_all_sitemaps_in_robots_are_merged_and_beat_the_usual_path(web, crawl):
    site = web.site(PAGES | {"/one": sitemap("/a"), "/two": sitemap("/b"), "/sitemap.xml": sitemap("/c")})
    site.routes["/robots.txt"] = plain(f"Sitemap: {site.url('/one')}\nsitemap: /two\n")
    assert crawl(site).saved == {"/", "/a", "/b"}


def test_the_sitemap_beside_the_start_url_beats_the_one_at_the_root(web, crawl):
    site = web.site(PAGES | {"/docs/": page("Docs"), "/docs/sitemap.xml": sitemap("/a"), "/sitemap.xml": sitemap("/b")})
    assert crawl(site.url("/docs/")).saved == {"/docs/", "/a"}


def test_a_source_with_nothing_in_scope_gives_way_to_the_next(web, crawl):
    other = web.site(host="127.0.0.2")
    routes = {"/robots.txt": plain("Sitemap: /one"), "/one": sitemap(other.url("/x")), "/sitemap.xml": sitemap("/a")}
    assert crawl(web.site(PAGES | routes)).saved == {"/", "/a"}


def test_given_sitemaps_are_merged_in_place_of_discovery(web, crawl):
    site = web.site(PAGES | {"/one": sitemap("/a"), "/two": sitemap("/b"), "/sitemap.xml": sitemap("/c")})
    assert crawl(site, sitemap=[site.url("/one"), "/two"]).saved == {"/", "/a", "/b"}


def test_skip_sitemap_beats_a_given_sitemap(web, crawl):
    site = web.site(PAGES | {"/": page("Home", "/b"), "/sitemap.xml": sitemap("/a")})
    assert crawl(site, sitemap=site.url("/sitemap.xml"), skip_sitemap=True).saved == {"/", "/b"}
    assert not site.asked("/sitemap.xml")


def test_a_linked_page_that_the_sitemap_omits_is_counted(web, crawl):
    run = crawl(web.site(PAGES | {"/a": page("A", "/b"), "/sitemap.xml": sitemap("/a")}))
    assert run.outcome("/b") == ("skipped", "not-in-sitemap")
    assert run.summary["reasons"]["not-in-sitemap"] == 1


def test_follow_links_adds_what_the_sitemap_omits(web, crawl):
    site = web.site(PAGES | {"/a": page("A", "/b"), "/sitemap.xml": sitemap("/a")})
    assert crawl(site, follow_links=True).saved == {"/", "/a", "/b"}


def test_links_are_followed_if_the_sitemap_lists_only_the_start_page(web, crawl):
    site = web.site({"/": page("Home", "/api/"), "/api/": page("API"), "/sitemap.xml": sitemap("/")})
    assert crawl(site).saved == {"/", "/api/"}


def test_a_sitemap_that_is_really_html_gives_a_warning_and_links_are_followed(web, crawl):
    run = crawl.command(web.site(PAGES | {"/": page("Home", "/a"), "/sitemap.xml": redirect("/")}))
    assert (run.code, run.saved) == (0, {"/", "/a"})
    assert any("sitemap" in warning for warning in run.summary["warnings"])


FORMS = {
    "plain xml": lambda url: Answer(urlset(url), type="application/gzip"),
    "gzip": lambda url: Answer(gzip.compress(urlset(url).encode()), type="application/gzip"),
    "gzip as the encoding": lambda url: Answer(
        gzip.compress(urlset(url).encode()), type=XML, headers={"Content-Encoding": "gzip"}
    ),
    "gzip twice": lambda url: Answer(
        gzip.compress(gzip.compress(urlset(url).encode())), type=XML, headers={"Content-Encoding": "gzip"}
    ),
    "gzip and junk": lambda url: Answer(gzip.compress(urlset(url).encode()) + b"<!-- c -->", type=XML),
    "gzipped text": lambda url: Answer(gzip.compress(f"{url}\n".encode()), type="application/octet-stream"),
    "text": lambda url: plain(f"\ufeff\r\n{url}  \r\n\r\n"),
    "xml sent as html": lambda url: Answer(urlset(url)),
    "utf-16": lambda url: Answer(urlset(url).replace("UTF-8", "UTF-16").encode("utf-16"), type=XML),
    "loose xml": lambda url: Answer(
        f'\ufeff\n<?xml version="1.0"?><urlset xmlns:i="urn:img"><url><loc><![CDATA[ {url} ]]></loc>'
        f"<i:image><i:loc>{url}/p.png</i:loc></i:image></url></urlset>",
        type=XML,
    ),
    "rss": lambda url: Answer(f"<rss><channel><item><link>{url}</link></item></channel></rss>", type=XML),
    "atom": lambda url: Answer(
        f'<feed xmlns="http://www.w3.org/2005/Atom"><link rel="self" href="{url}/feed"/>'
        f'<entry><link href="{url}"/><link rel="edit" href="{url}/edit"/></entry></feed>',
        type=XML,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_sitemap_is_read_by_its_content_and_not_its_name(web, crawl, form):
    site = web.site(PAGES | {"/robots.txt": plain("Sitemap: /s.xml.gz")})
    site.routes["/s.xml.gz"] = FORMS[form](site.url("/a"))
    run = crawl(site)
    assert set(run.manifest) == run.saved == {"/", "/a"}


def test_an_entry_with_the_other_scheme_and_twin_is_mapped_to_the_sites_origin(web, crawl):
    site = web.named("https://www.site.test", PAGES | {"/sitemap.xml": sitemap("http://site.test/a")})
    assert crawl(site, retries=0).saved == {"/", "/a"}


def test_an_entry_on_another_site_is_counted_and_not_fetched(web, crawl):
    staging = web.named("https://staging.test", PAGES)
    site = web.named("https://www.site.test", PAGES | {"/sitemap.xml": sitemap("/a", staging.url("/b"))})
    assert crawl(site).summary["reasons"]["other-site"] == 1
    assert not staging.requests


def test_links_are_followed_if_no_entry_is_in_scope(web, crawl):
    staging = web.site(PAGES, host="127.0.0.2")
    site = web.site(PAGES | {"/": page("Home", "/a"), "/sitemap.xml": sitemap(staging.url("/b"))})
    assert crawl(site).saved == {"/", "/a"}


def test_a_cycle_of_sitemaps_is_read_once(web, crawl):
    index = sitemap_index("/sitemap.xml", "/robots.txt", "/back", "/pages")
    routes = {"/sitemap.xml": index, "/back": redirect("/sitemap.xml"), "/pages": sitemap("/a")}
    site = web.site(PAGES | routes | {"/robots.txt": plain("Sitemap: /sitemap.xml")})
    assert crawl(site).saved == {"/", "/a"}
    assert len(site.paths) == len(set(site.paths))


def nested(levels):
    paths = ["/sitemap.xml", *(f"/level{n}" for n in range(1, levels + 1))]
    return {path: sitemap_index(paths[n + 1]) for n, path in enumerate(paths[:-1])} | {paths[-1]: sitemap("/a")}


def test_five_nested_indexes_are_read(web, crawl):
    assert crawl(web.site(PAGES | nested(5))).saved == {"/", "/a"}


def test_deeper_nesting_is_reported(web, crawl):
    failures = crawl(web.site(PAGES | nested(7))).summary["sitemap_failures"]
    assert [failure["reason"] for failure in failures] == ["sitemap-too-deep"]


def padded(url, mebibytes):
    return urlset(url).replace("<url>", f"<!-- {'x' * 1014} -->\n" * 1024 * mebibytes + "<url>").encode()


def test_a_sitemap_may_be_larger_than_a_page(web, crawl):
    site = web.site(PAGES)
    site.routes["/sitemap.xml"] = Answer(padded(site.url("/a"), 33), type=XML)
    assert crawl(site).saved == {"/", "/a"}


def test_a_sitemap_that_inflates_past_its_limit_is_reported(web, crawl):
    site = web.site(PAGES)
    site.routes["/sitemap.xml"] = Answer(gzip.compress(padded(site.url("/a"), 65), 1), type="application/gzip")
    assert [failure["reason"] for failure in crawl(site).summary["sitemap_failures"]] == ["too-large"]


def test_a_long_sitemap_does_not_swamp_a_small_job(web, crawl):
    listed = sitemap(*(f"/p{n}" for n in range(5000)))
    site = web.site({"/sitemap.xml": listed, "*": lambda request: page(request.path)})
    assert len(crawl(site, max_pages=3).saved) == len(site.page_paths) == 3


def test_a_sitemap_is_retried(web, crawl):
    assert crawl(web.site(PAGES | {"/sitemap.xml": in_turn(503, sitemap("/a"))})).saved == {"/", "/a"}


def test_a_failing_sitemap_is_reported_and_its_siblings_are_used(web, crawl):
    site = web.site(PAGES | {"/sitemap.xml": sitemap_index("/bad", "/good"), "/bad": 500, "/good": sitemap("/a")})
    run = crawl.command(site, "--retries", 0)
    assert (run.code, run.saved) == (3, {"/", "/a"})
    assert site.url("/bad") in run.stderr


@pytest.mark.parametrize("answer", [404, 403])
def test_a_guessed_sitemap_that_is_not_there_is_no_failure(web, crawl, answer):
    assert crawl.command(web.site(PAGES | {"*": answer})).code == 0


def test_a_given_sitemap_that_is_not_there_is_reported(web, crawl):
    site = web.site(PAGES)
    failures = crawl(site, sitemap=site.url("/mistyped.xml")).summary["sitemap_failures"]
    assert [failure["url"] for failure in failures] == [site.url("/mistyped.xml")]


def test_robots_and_excludes_apply_to_entries(web, crawl):
    rules = plain("User-agent: *\nDisallow: /b")
    site = web.site(PAGES | {"/sitemap.xml": sitemap("/a", "/b", "/c"), "/robots.txt": rules})
    crawl(site, exclude="/c")
    assert site.page_paths == ["/", "/a"]
