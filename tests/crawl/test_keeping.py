"""An output whose state is gone still loses no page to a failure."""

import shutil

import pytest

from tests.support.answers import page, redirect, sitemap, sitemap_index

CHAIN = {"/": page("Home", "/a", "/other"), "/a": page("A", "/b"), "/b": page("B", "/"), "/other": page("Other")}


def forget(crawl):
    shutil.rmtree(crawl.output().folder / ".sitemill")


def lines(artifacts):
    """A page that is made from its file has lost its place in the menu."""
    return {path: data if path.endswith(".md") else sorted(data.split(b"\n")) for path, data in artifacts.items()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"links": "local"},
        {"origin": "https://docs.test"},
        {"artifacts": ["llms.txt", "llms-full.txt"]},
        {"artifacts": ["llms.txt"]},
    ],
    ids=str,
)
def test_a_failing_page_and_what_lay_behind_it_are_kept_night_after_night(web, crawl, options):
    site = web.site(CHAIN)
    before = crawl(site, **options).artifacts
    site.routes["/a"] = 503
    for with_state in (False, True, False):
        if not with_state:
            forget(crawl)
        run = crawl(site, retries=0, **options)
        assert lines(run.artifacts) == lines(before)
        assert (run.summary["statuses"], run.summary["changes"]) == ({"saved": 2, "kept": 2}, {"unchanged": 4})
    site.routes["/a"] = page("A")
    assert crawl(site, **options).artifacts == crawl(site, output="fresh", **options).artifacts


@pytest.mark.parametrize("broken", ["/go", "/part.xml", "/sitemap.xml"])
def test_what_lay_behind_a_failing_redirect_or_sitemap_is_kept(web, crawl, broken):
    listing = {"/sitemap.xml": sitemap_index("/part.xml", "/rest.xml"), "/rest.xml": sitemap("/y")}
    pages = {"/": page("Home"), "/go": redirect("/x"), "/x": page("X"), "/y": page("Y")}
    site = web.site(pages | listing | {"/part.xml": sitemap("/go")})
    before = crawl(site).artifacts
    forget(crawl)
    site.routes[broken] = 503
    run = crawl(site, retries=0)
    assert (lines(run.artifacts), run.outcome("/x")) == (lines(before), ("kept", "http-error"))
    assert broken in run.manifest["/x"]["detail"]


def test_a_folders_page_that_has_become_empty_is_kept(crawl, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for name in ("index", "a", "b"):
        (source / f"{name}.html").write_text(page(name))
    before = crawl(source).read("a.md")
    (source / "a.html").write_text("")
    (source / "b.html").unlink()
    run = crawl(source)
    assert (run.outcome("/a.html"), run.read("a.md")) == (("kept", "empty"), before)
    assert run.page_files == {"index.md", "a.md"}


def test_a_link_that_has_always_failed_stops_no_removal(web, crawl):
    site = web.site(CHAIN | {"/other": 500})
    crawl(site, retries=0)
    forget(crawl)
    site.routes["/a"] = page("A")
    assert crawl(site, retries=0).manifest["/b"]["change"] == "removed"


def test_an_edited_file_is_not_taken_for_the_page(web, crawl):
    site = web.site(CHAIN)
    first = crawl(site)
    before = first.text("/other")
    forget(crawl)
    (first.folder / "other.md").write_text(first.read("other.md") + "An edit.\n")
    site.routes["/other"] = 503
    assert crawl(site, retries=0).text("/other") == before


def test_a_page_whose_record_is_lost_is_kept(web, crawl, monkeypatch):
    site = web.site(CHAIN)
    before = crawl(site).read("b.md")
    site.routes["/b"] = page("Lost")
    monkeypatch.setattr("sitemill.aggregator.service.write_segment", lambda *_: "")
    run = crawl(site)
    assert (run.outcome("/b"), run.read("b.md")) == (("kept", "record-lost"), before)


def test_a_kept_page_that_is_a_duplicate_is_still_a_failure(web, crawl):
    site = web.site({"/": page("Home", "/a", "/copy"), "/a": page("A"), "/copy": page("A")})
    crawl(site)
    site.routes["/copy"] = 503
    run = crawl.command(site, "--retries=0")
    assert (run.code, run.outcome("/copy")) == (3, ("failed", "http-error"))
