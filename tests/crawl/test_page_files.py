"""Each page's file has valid front matter, and the manifest and summary describe it truly."""

import hashlib
from collections import Counter

from tests.support.answers import linked, page, redirect

MIXED = linked("/a", "/old", "/gone", "/bad") | {"/old": redirect("/a"), "/gone": 404, "/bad": 500}


def test_a_file_has_front_matter_and_then_the_page_from_its_heading(web, crawl):
    site = web.site({"/": page("Home", head='<meta name="description" content="Our tools.">')})
    run = crawl(site)
    assert run.front_matter("/") == {"title": "Home", "url": site.url(), "description": "Our tools."}
    assert run.text("/") == "# Home\n\nAll about Home.\n"


def test_any_title_loads_back_as_the_same_string(web, crawl):
    titles = ['Step 1: "Go"', "null", "#1", "1.10", "yes", "2024-01-01", "a\\b", "- x", "{a}", "it's", "---", "🚀 Go"]
    routes = {f"/{n}": page(title) for n, title in enumerate(titles)}
    run = crawl(web.site(routes | {"/": page("Home", *routes)}))
    assert [run.front_matter(path)["title"] for path in routes] == titles


def test_control_characters_do_not_break_the_front_matter(web, crawl):
    run = crawl(web.site({"/": page("A\x1b[31m\x7f\x9b\ufffe B")}))
    assert run.front_matter("/")["title"].endswith("B")


def test_every_line_of_the_manifest_has_every_field(web, crawl):
    fields = {"url", "status", "reason", "http_status", "depth", "path", "title", "sha256", "tokens", "change"}
    manifest = crawl(web.site(MIXED), retries=0).manifest
    assert set(manifest) == set(MIXED)
    assert all(set(line) >= fields for line in manifest.values())


def test_the_manifest_describes_the_file(web, crawl):
    run = crawl(web.site(linked("/a")))
    line = run.manifest["/a"]
    assert line["sha256"] == hashlib.sha256(run.contents()["a.md"]).hexdigest()
    assert (line["title"], line["http_status"], line["depth"], line["change"]) == ("Page 1", 200, 1, "new")
    assert line["tokens"] > 0


def test_the_summary_counts_the_manifest(web, crawl):
    run = crawl(web.site(MIXED), retries=0)
    counted = {status: count for status, count in run.summary["statuses"].items() if count}
    assert counted == Counter(line["status"] for line in run.manifest.values())
    assert run.summary["format"] == 1


def test_the_summary_gives_the_true_sizes(web, crawl):
    run = crawl(web.site(linked("/a")))
    assert sum(size["bytes"] for size in run.summary["sizes"].values()) == sum(map(len, run.artifacts.values()))


def test_the_state_is_private_and_ignored_by_git(web, crawl):
    run = crawl(web.site(linked()))
    assert (run.folder / ".sitemill").stat().st_mode & 0o077 == 0
    assert "*" in run.read(".sitemill/.gitignore").split()
