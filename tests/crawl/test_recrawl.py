"""A second crawl asks only what has changed, and removes a page only on evidence."""

import shutil
from email.utils import formatdate

import pytest

import sitemill
from tests.support.answers import Answer, Reset, linked, page, redirect, sitemap, sitemap_index

CHAIN = {"/": page("Home", "/a", "/other"), "/a": page("A", "/b"), "/b": page("B"), "/other": page("Other")}


def tagged(routes):
    return {path: Answer(body, etag=f'"{hash(body)}"') for path, body in routes.items()}


def conditional(site):
    return {request.path for request in site.requests if "if-none-match" in request.headers}


def changes(run):
    return {url: line["change"] for url, line in run.manifest.items() if line["change"] != "unchanged"}


def test_an_unchanged_site_sends_no_body_and_no_file_is_rewritten(web, crawl):
    site = web.site(tagged(CHAIN))
    first = crawl(site)
    stamps = {path: (first.folder / path).stat().st_ino for path in first.artifacts}
    for _ in range(2):
        site.requests.clear()
        run = crawl(site)
        assert (conditional(site), changes(run)) == (set(CHAIN), {})
        assert {line["http_status"] for line in run.manifest.values()} == {200}
    assert {path: (run.folder / path).stat().st_ino for path in run.artifacts} == stamps
    assert [result.content for result in run.report.pages if result.title == "B"] == [run.text("/b")]


def test_the_manifest_shows_what_was_edited_added_and_deleted(web, crawl):
    site = web.site(tagged(CHAIN))
    crawl(site)
    site.routes |= tagged({"/b": page("B", "/new"), "/new": page("New")}) | {"/other": 410}
    run = crawl(site)
    assert changes(run) == {"/b": "changed", "/new": "new", "/other": "removed"}
    assert run.artifacts == crawl(site, output="fresh").artifacts


def test_last_modified_is_used_unless_it_is_the_second_of_the_answer(web, crawl):
    then, now = formatdate(1e9, usegmt=True), formatdate(usegmt=True)

    def dated(title, modified):
        whole = Answer(page(title), headers={"Last-Modified": modified, "Date": now})
        return lambda request: Answer("", status=304) if request.headers.get("if-modified-since") == modified else whole

    site = web.site(linked("/old", "/new") | {"/old": dated("Old", then), "/new": dated("New", now)})
    crawl(site)
    assert crawl(site).saved == {"/", "/old", "/new"}
    assert [request.path for request in site.requests if "if-modified-since" in request.headers] == ["/old"]


@pytest.mark.parametrize(
    "options",
    [{"fresh": True}, {"links": "text"}, {"header": ["Accept-Language: de"]}, {"user_agent": "other"}],
    ids=lambda options: next(iter(options)),
)
def test_what_may_change_a_page_has_it_fetched_whole(web, crawl, options):
    site = web.site(tagged(CHAIN))
    crawl(site)
    assert crawl(site, **options).artifacts == crawl(site, output="fresh", **options).artifacts
    assert conditional(site) == set()


def test_a_new_version_converts_again(web, crawl, monkeypatch):
    site = web.site(tagged(CHAIN))
    crawl(site)
    monkeypatch.setattr("sitemill_shared.runs.__version__", "99.0")
    crawl(site)
    assert conditional(site) == set()


@pytest.mark.parametrize("options", [{"depth": 1}, {"site_name": "Other"}, {"artifacts": ["llms.txt"]}], ids=str)
def test_other_options_apply_to_unchanged_pages_too(web, crawl, options):
    site = web.site(tagged(CHAIN))
    crawl(site, auth="ann:secret")
    run = crawl(site, auth="ann:secret", **options)
    assert "/a" in conditional(site)
    assert run.artifacts == crawl(site, output="fresh", **options).artifacts


def test_a_page_kept_across_a_change_of_options_is_converted_again_when_it_is_back(web, crawl):
    site = web.site(tagged(CHAIN))
    crawl(site)
    sound, site.routes["/a"] = site.routes["/a"], 503
    crawl(site, links="text", retries=0)
    site.routes["/a"] = sound
    assert crawl(site, links="text").artifacts == crawl(site, output="fresh", links="text").artifacts


def test_records_that_are_gone_from_the_state_are_fetched_again(web, crawl):
    site = web.site(tagged(CHAIN))
    before = crawl(site).artifacts
    shutil.rmtree(crawl.output().folder / ".sitemill/spool")
    assert crawl(site).artifacts == before


@pytest.mark.parametrize(
    ("route", "reason"),
    [(503, "http-error"), (403, "denied"), (Reset(), "network"), ("", "empty"), (Answer("", status=304), "http-error")],
    ids=["503", "403", "reset", "empty", "304"],
)
def test_a_page_that_fails_is_kept_with_all_behind_it_night_after_night(web, crawl, route, reason):
    site = web.site(CHAIN)
    before = crawl(site).artifacts
    site.routes["/a"] = route
    for _ in range(2):
        run = crawl.command(site, "--retries=0")
        assert (run.code, run.outcome("/a"), run.outcome("/b")) == (3, ("kept", reason), ("saved", None))
        assert run.artifacts == before
    site.routes["/a"] = CHAIN["/a"]
    assert crawl(site).outcome("/a") == ("saved", None)


def test_a_failing_home_page_or_redirect_still_leads_where_it_led(web, crawl):
    site = web.site({"/": redirect("/en/"), "/en/": page("Home", "/go"), "/go": redirect("/a"), "/a": page("A")})
    before = crawl(site).artifacts
    site.routes |= {"/": 500, "/go": 500}
    run = crawl(site, retries=0)
    assert (run.artifacts, run.outcome("/go")) == (before, ("failed", "http-error"))


@pytest.mark.parametrize("broken", ["/sitemap.xml", "/part.xml"])
@pytest.mark.parametrize("route", [503, page("Maintenance")], ids=["503", "html"])
def test_what_lies_behind_a_failing_sitemap_stays(web, crawl, broken, route):
    listing = {"/sitemap.xml": sitemap_index("/part.xml"), "/part.xml": sitemap("/x", "/y")}
    site = web.site({"/": page("Home"), "/x": page("X"), "/y": page("Y")} | listing)
    before = crawl(site).artifacts
    site.routes[broken] = route
    run = crawl.command(site, "--retries=0")
    assert (run.code, run.artifacts) == (3, before)
    assert [failure["url"] for failure in run.summary["sitemap_failures"]] == [site.url(broken)]


@pytest.mark.parametrize(
    ("routes", "options"),
    [({"*": 503}, {"retries": 0}), ({"*": page("Back soon"), "/robots.txt": 404}, {}), (None, {"max_pages": 5})],
    ids=["down", "maintenance", "trial"],
)
def test_a_bad_night_cannot_wipe_a_good_output(web, crawl, routes, options):
    site = web.site(linked(*(f"/{n}" for n in range(20))))
    before = crawl(site).contents()
    site.routes = routes or site.routes
    with pytest.raises(sitemill.SitemillError):
        crawl(site, **options)
    assert crawl.output().contents() == before
