"""sitemill deletes and overwrites only what it wrote, and refuses a run that would destroy more."""

import os
import re

import pytest

from sitemill_shared.errors import CrawlError, OutputError
from tests.support.answers import linked, page, redirect

MANY = [f"/p{n}" for n in range(11)]


def put(tmp_path, name):
    path = tmp_path / "output" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


def visible(output):
    return {name: data for name, data in output.contents().items() if name in output.files}


def test_a_second_run_gives_the_same_bytes(web, crawl):
    site = web.site(linked("/a", "/b/c"))
    assert crawl(site).artifacts == crawl(site).artifacts


def test_the_manifest_says_what_changed(web, crawl):
    site = web.site(linked("/same", "/edited", "/gone", "/new") | {"/new": 404})
    crawl(site)
    site.routes |= {"/edited": page("Edited"), "/gone": 410, "/new": page("New")}
    manifest = crawl(site).manifest
    changes = [manifest[url]["change"] for url in ("/same", "/edited", "/gone", "/new")]
    assert changes == ["unchanged", "changed", "removed", "new"]


def test_a_page_that_is_gone_or_no_longer_reached_is_deleted(web, crawl):
    site = web.site(linked("/gone", "/deep/unlinked"))
    crawl(site)
    site.routes |= {"/": page("Home", "/gone"), "/gone": 404}
    run = crawl(site)
    assert run.page_files == {"index.md"}
    assert not (run.folder / "deep").exists()


def test_a_page_that_fails_now_keeps_its_file(web, crawl):
    site = web.site(linked("/a"))
    before = crawl(site).read("a.md")
    site.routes["/a"] = 503
    run = crawl(site, retries=0)
    assert (run.manifest["/a"]["status"], run.read("a.md")) == ("kept", before)


def test_an_artifact_that_is_no_longer_wanted_is_deleted(web, crawl):
    site = web.site(linked("/a"))
    crawl(site)
    assert set(crawl(site, artifacts="llms.txt").artifacts) == {"llms.txt"}


def test_other_peoples_files_stay(web, crawl, tmp_path):
    mine = [put(tmp_path, "README.md"), put(tmp_path, "docs/notes.md")]
    site = web.site(linked("/docs/a"))
    crawl(site)
    site.routes["/docs/a"] = 404
    crawl(site, replace=True)
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["llms.txt", "summary.json", "manifest.jsonl", "docs/a.md", "docs"])
def test_someone_elses_file_in_the_way_stops_the_run(web, crawl, tmp_path, name):
    put(tmp_path, name)
    with pytest.raises(OutputError, match="--replace"):
        crawl(web.site(linked("/docs/a")))
    assert visible(crawl.output()) == {name: b"mine"}


def test_replace_overwrites_it(web, crawl, tmp_path):
    put(tmp_path, "llms.txt")
    assert crawl(web.site(linked()), replace=True).index.startswith("# Home")


def test_another_sites_output_is_refused_before_any_request(web, crawl):
    before = crawl(web.site(linked("/a"))).contents()
    other = web.site(linked("/b"), host="127.0.0.2")
    run = crawl.command(other)
    assert (run.code, run.contents(), other.requests) == (1, before, [])
    assert "-o" in run.stderr
    assert "--replace" in run.stderr


def test_replace_takes_over_another_sites_output(web, crawl):
    crawl(web.site(linked("/a")))
    assert crawl(web.site(linked("/b"), host="127.0.0.2"), replace=True).page_files == {"index.md", "b.md"}


def test_an_output_checked_out_without_its_state_is_still_known(web, crawl, tmp_path):
    site = web.site(linked("/a"))
    crawl(site)
    (tmp_path / "output/.sitemill").rename(tmp_path / "state")
    site.routes["/a"] = 404
    assert crawl(site).page_files == {"index.md"}


def test_removing_over_half_of_the_pages_is_refused(web, crawl):
    site = web.site(linked(*MANY))
    before = visible(crawl(site))
    with pytest.raises(OutputError, match="--replace"):
        crawl(site, max_pages=5)
    assert visible(crawl.output()) == before


@pytest.mark.parametrize(("pages", "replace"), [(6, False), (1, True)], ids=["half", "with replace"])
def test_removing_pages_is_otherwise_allowed(web, crawl, pages, replace):
    site = web.site(linked(*MANY))
    crawl(site)
    assert len(crawl(site, max_pages=pages, replace=replace).page_files) == pages


def test_a_site_that_is_down_leaves_the_output_alone(web, crawl):
    site = web.site(linked("/a"))
    before = visible(crawl(site))
    site.close()
    with pytest.raises(CrawlError):
        crawl(site, retries=0)
    assert visible(crawl.output()) == before


def test_pages_that_move_or_merge_are_reported_once(web, crawl):
    site = web.site(linked("/x.html", "/a", "/copy", "/old"))
    crawl(site)
    site.routes |= linked("/x.html", "/x", "/a", "/copy", "/old")
    site.routes |= {"/copy": site.routes["/a"], "/old": redirect("/a")}
    manifest = crawl(site).manifest
    changes = [manifest[url]["change"] for url in ("/x.html", "/x", "/copy", "/old")]
    assert changes == ["changed", "new", "removed", "removed"]
    assert crawl(site).summary["changes"] == {"unchanged": 4}


def test_verbose_lists_the_changed_urls(web, crawl):
    site = web.site(linked("/same", "/edited", "/gone"))
    assert "] new" not in crawl.command(site, "-v").stderr
    site.routes |= {"/edited": page("Edited"), "/gone": 410}
    listed = re.findall(r"\] (\w+) +url=(\S+)", crawl.command(site, "-v").stderr)
    assert listed == [("changed", site.url("/edited")), ("removed", site.url("/gone"))]


@pytest.mark.parametrize("name", ["a.md", "llms.txt", "llms-full.txt"])
@pytest.mark.parametrize("damage", [bytes.swapcase, lambda data: data[:9], None], ids=["edit", "cut", "delete"])
def test_a_damaged_file_is_made_good(web, crawl, name, damage):
    site = web.site(linked("/a"))
    before = crawl(site).artifacts
    path = crawl.output().folder / name
    times = path.stat()
    if damage:
        path.write_bytes(damage(before[name]))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    else:
        path.unlink()
    assert crawl(site).artifacts == before


def test_an_unchanged_site_is_neither_planned_nor_rendered_again(web, crawl, monkeypatch):
    site = web.site(linked("/a", "/b/c"))
    first = crawl(site)
    manifest, summary = first.read("manifest.jsonl").replace('"new"', '"unchanged"'), first.summary
    monkeypatch.delattr("sitemill.aggregator.publishing.select")
    monkeypatch.delattr("sitemill.aggregator.writing.render")
    for _ in range(2):
        run = crawl(site)
        assert run.read("manifest.jsonl") == manifest
        assert (run.summary["sizes"], run.summary["files"]) == (summary["sizes"], summary["files"])


def test_a_folders_publication_that_stopped_leaves_nothing_behind(crawl, tmp_path, monkeypatch):
    source = tmp_path / "source"
    source.mkdir()
    for name in ("index", "a", "b"):
        (source / f"{name}.html").write_text(page(name))
    with monkeypatch.context() as patch:
        patch.delattr("sitemill.aggregator.writing._write_manifest")
        with pytest.raises(CrawlError):
            crawl(source)
    (source / "a.html").write_text(page("Edited"))
    (source / "b.html").unlink()
    run = crawl(source)
    assert run.artifacts == crawl(source, output="fresh").artifacts
    assert not (run.folder / ".sitemill").exists()
