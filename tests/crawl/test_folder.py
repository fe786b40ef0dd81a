"""A folder of built HTML is converted without a server."""

import pytest

from sitemill_shared.errors import CrawlError
from tests.support.answers import page

FILES = {
    "index.html": page("Home", "docs/start.html"),
    "docs/start.html": page("Start", "../index.html", "/docs/"),
    "docs/index.html": page("Docs"),
    "a/b/c/d/e/unlinked.htm": page("Unlinked"),
    "style.css": "p {}",
}
PAGES = {"index.md", "docs/start.md", "docs/index.md", "a/b/c/d/e/unlinked.md"}


@pytest.fixture
def build(tmp_path):
    def write(files=FILES):
        for name, text in files.items():
            path = tmp_path / "built" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "built"

    return write


def test_every_html_file_is_a_page_and_no_state_is_kept(build, crawl):
    assert set(crawl(build()).contents()) == PAGES | {"llms.txt", "llms-full.txt", "manifest.jsonl", "summary.json"}


def test_a_path_that_starts_with_a_dot_is_a_folder(build, crawl):
    build()
    assert crawl.command("./built").page_files == PAGES


def test_urls_are_written_from_the_root(build, crawl):
    run = crawl(build())
    assert "(/docs/)" in run.read("docs/start.md")
    assert all(url.startswith("/") for url in run.manifest)


def test_the_output_names_no_stand_in_host_and_no_local_path(build, crawl, tmp_path):
    written = b"".join(crawl(build()).contents().values()).decode()
    assert "folder.invalid" not in written
    assert str(tmp_path) not in written


def test_origin_gives_the_public_address(build, crawl):
    run = crawl(build(), origin="https://site.test")
    assert "(https://site.test/docs/)" in run.read("docs/start.md")
    assert "Source: https://site.test/docs/start" in run.bundle


def test_nothing_is_fetched(build, crawl, web):
    site = web.site()
    crawl(build({"index.html": page("Home", site.url("/a"))}), origin=site.origin)
    assert not site.requests


def test_the_output_may_be_the_folder_itself_again_and_again(build, crawl):
    folder = build()
    first = crawl(folder, output="built").artifacts
    assert crawl(folder, output="built").artifacts == first
    assert {name: first[name].decode() for name in FILES} == FILES
    assert set(first) >= PAGES


def test_a_page_goes_with_its_file(build, crawl):
    folder = build()
    crawl(folder)
    (folder / "docs/start.html").unlink()
    assert crawl(folder).page_files == PAGES - {"docs/start.md"}


def test_excludes_apply(build, crawl):
    assert crawl(build(), exclude="/a/*").page_files == PAGES - {"a/b/c/d/e/unlinked.md"}


def test_the_page_cap_applies(build, crawl):
    assert len(crawl(build(), max_pages=2).saved) == 2


def test_file_names_with_url_punctuation_are_read(build, crawl):
    names = ["a b.html", "50%25.html", "c#.html", "é.html", "UPPER.HTML", "x+y&z.html"]
    assert len(crawl(build({name: page(f"Page {n}") for n, name in enumerate(names)})).saved) == len(names)


def test_a_files_own_encoding_is_used(build, crawl):
    assert "café" in crawl(build({"index.html": b"<meta charset=windows-1252><p>caf\xe9"})).read("index.md")


def test_a_link_to_a_parent_folder_is_no_endless_walk(build, crawl):
    folder = build()
    (folder / "docs/loop").symlink_to(folder, target_is_directory=True)
    assert crawl(folder).page_files == PAGES


def test_a_folder_without_html_is_an_error(build, crawl):
    with pytest.raises(CrawlError, match="HTML"):
        crawl(build({"notes.txt": "x"}))
