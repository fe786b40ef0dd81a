"""The scope is the start URL's host, narrowed by globs and excludes."""

import pytest

from tests.support.answers import linked, page, redirect, sitemap

DOCS = {
    "/": page("Acme", "/docs/", "/blog/post"),
    "/docs/": page("Docs", "/", "/docs/a", "/docs/deep/b", "/docs-old/c", "/blog/post"),
    "/docs/a": page("A"),
    "/docs/deep/b": page("B"),
    "/docs-old/c": page("C"),
    "/blog/post": page("Post"),
}


@pytest.mark.parametrize("start", ["/docs/intro", "/docs"])
def test_the_siblings_of_a_leaf_page_are_in_scope(web, crawl, start):
    site = web.site({"/docs": redirect("/docs/intro"), "/docs/intro": page("In", "api"), "/docs/api": page("API")})
    assert crawl(site.url(start)).saved == {"/docs/intro", "/docs/api"}


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"], ids=["another host", "another port"])
def test_another_site_is_counted_and_not_fetched(web, crawl, host):
    other = web.site(linked(), host=host)
    run = crawl(web.site({"/": page("Home", other.url())}))
    assert run.summary["reasons"]["other-site"] == 1
    assert set(run.manifest) == {"/"}
    assert not other.requests


def test_a_page_linked_only_at_the_www_twin_is_saved(web, crawl):
    routes = {"/": page("Home", "http://www.site.test/a"), "/a": page("A")}
    web.named("http://www.site.test", routes)
    assert crawl(web.named("https://site.test", routes)).page_files == {"index.md", "a.md"}


def test_a_subdomain_is_counted_and_not_fetched(web, crawl):
    api = web.named("http://api.site.test", linked())
    assert crawl(web.named("http://site.test", {"/": page("Home", api.url())})).summary["reasons"]["subdomain"] == 1
    assert not api.requests


def test_allow_subdomains_takes_the_registrable_domain_and_no_more(web, crawl):
    api = web.named("http://api.site.test", {"/": page("API")})
    lookalike = web.named("http://notsite.test", {"/": page("Other")})
    site = web.named("http://docs.site.test", {"/": page("Home", api.url(), lookalike.url())})
    assert crawl(site, allow_subdomains=True).page_files == {"docs.site.test/index.md", "api.site.test/index.md"}


def test_several_start_hosts_get_a_folder_each(web, crawl):
    one, two = web.named("http://one.test", {"/": page("One")}), web.named("http://two.test", {"/": page("Two")})
    assert crawl(one, two).page_files == {"one.test/index.md", "two.test/index.md"}


def test_one_start_host_that_is_down_does_not_cost_the_other(web, crawl):
    up, down = web.site(linked("/a")), web.site(host="127.0.0.2")
    down.close()
    run = crawl(up, down, retries=0)
    assert run.saved == {"/", "/a"}
    assert run.manifest[down.url()]["status"] == "failed"


@pytest.mark.parametrize("glob", ["/docs/*", "/docs/**"])
def test_a_trailing_star_covers_the_path_and_all_below(web, crawl, glob):
    assert crawl(web.site(DOCS).url(glob)).saved == {"/docs/", "/docs/a", "/docs/deep/b"}


def test_a_star_in_the_middle_matches_one_segment(web, crawl):
    site = web.site(linked("/v1/api/a", "/v2/api/b", "/v1/guide/c"))
    assert crawl(site.url("/*/api/*")).saved == {"/v1/api/a", "/v2/api/b"}


def test_several_globs_add_up(web, crawl):
    site = web.site(DOCS)
    assert crawl(site.url("/docs/deep/*"), site.url("/blog/*"), site.url("/docs/*")).saved == {
        "/docs/",
        "/docs/a",
        "/docs/deep/b",
        "/blog/post",
    }


def test_with_a_glob_the_home_page_names_the_site_and_is_not_saved(web, crawl):
    run = crawl(web.site(DOCS).url("/docs/*"))
    assert run.index.startswith("# Acme\n")
    assert "index.md" not in run.files


def test_a_glob_whose_folder_has_no_page_is_reached_from_the_home_page(web, crawl):
    assert crawl(web.site(linked("/docs/a", "/blog/b")).url("/docs/*")).saved == {"/docs/a"}


def test_a_glob_filters_the_sitemap(web, crawl):
    site = web.site(DOCS | {"/sitemap.xml": sitemap("/docs/a", "/blog/post")})
    assert "/docs/a" in crawl(site.url("/docs/*")).saved
    assert not site.asked("/blog/post")


def test_what_a_glob_leaves_out_is_counted(web, crawl):
    assert crawl(web.site(DOCS).url("/docs/*")).summary["reasons"]["outside-glob"] >= 2


@pytest.mark.parametrize("glob", ["/admin/*", "*/admin/*", "/admin/**", "{origin}/admin/*"])
def test_an_exclude_covers_everything_below(web, crawl, glob):
    site = web.site(linked("/admin/", "/admin/users", "/admin/a/b/.c?x=1", "/administer"))
    crawl(site, exclude=glob.format(origin=site.origin))
    assert site.page_paths == ["/", "/administer"]


def test_an_exclude_that_starts_with_a_star_matches_at_any_level(web, crawl):
    assert crawl(web.site(linked("/a/b/admin/c", "/a/b")), exclude="*/admin/*").saved == {"/", "/a/b"}


def test_an_exclude_by_extension_matches_at_any_level(web, crawl):
    site = web.site(linked("/a.php", "/x/y/b.php", "/c.php?id=1", "/php"))
    assert crawl(site, exclude="*.php").saved == {"/", "/php"}


def test_a_full_url_excludes_only_itself(web, crawl):
    site = web.site(linked("/a", "/ab"))
    assert crawl(site, exclude=site.url("/a")).saved == {"/", "/ab"}


def test_excludes_add_up_and_are_counted(web, crawl):
    run = crawl.command(web.site(linked("/a", "/b", "/c")), "--exclude", "/a", "--exclude=/b")
    assert set(run.manifest) == {"/", "/c"}
    assert run.summary["reasons"]["excluded"] == 2


def test_no_path_is_excluded_unasked(web, crawl):
    paths = ["/api/", "/admin/", "/login", "/assets/guide", "/node.js", "/v1.2"]
    assert crawl(web.site(linked(*paths))).saved == {"/", *paths}


def test_the_summary_shows_the_glob_that_would_have_stayed_inside(web, crawl):
    outside = [f"/blog/{n}" for n in range(12)]
    site = web.site(linked(*outside) | {"/docs/": page("Docs", *outside)})
    assert site.url("/docs/*") in crawl.command(site.url("/docs/")).stderr
