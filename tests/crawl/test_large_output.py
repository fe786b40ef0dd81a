"""An index or a bundle that is over its limit is divided, and the extra files are looked after like pages."""

import hashlib
import random
import re

import pytest

from sitemill_shared.errors import OutputError
from sitemill_shared.store.folder import FolderStore
from sitemill_shared.tokens import estimate_tokens
from tests.support.answers import linked, page
from tests.support.indexes import reached, sections

PATHS = [f"/{folder}/p{n}" for folder in ("guide", "api") for n in range(20)]
SMALL = {"max_index_tokens": 600, "max_bundle_tokens": 700}


def extras(run):
    return {path for path in run.files if path.endswith(".txt")} - {"llms.txt", "llms-full.txt"}


def test_over_the_limit_the_index_links_to_one_for_each_section(web, crawl):
    run = crawl(web.site(linked(*PATHS)), max_index_tokens=750)
    assert run.index_links == ["index.md", "guide/llms.txt", "api/llms.txt"]
    assert len(sections(run, "api/llms.txt")[0][1]) == 20


@pytest.mark.parametrize("seed", range(6))
def test_any_shape_of_site_fits_and_lists_each_page_once_in_the_bundles_order(tmp_path, crawl, seed):
    chance = random.Random(seed)
    names = [
        "a",
        "A",
        "llms",
        "llms.txt",
        "llms-full-1.txt",
        "optional",
        "changelog",
        *map("f{}".format, range(seed**3)),
    ]
    for number in range(250):
        file = tmp_path.joinpath("site", *chance.choices(names, k=chance.randrange(seed % 4 + 1)), f"p{number}.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page(f"Title {number % 200}", text="word " * chance.randrange(30) + str(number)))
    limit = chance.choice([500, 900, 2500])
    run = crawl(tmp_path / "site", max_index_tokens=limit, max_bundle_tokens=400)
    files = reached(run)
    assert sorted(files) == sorted(run.page_files | extras(run))
    assert len({path.lower() for path in files}) == len(files)
    assert all(estimate_tokens(run.read(path)) <= limit for path in run.files if path.endswith("llms.txt"))
    url_of = {line["path"]: line["url"] for line in run.manifest.values()}
    assert re.findall(r"^Source: (.+)", run.bundle, re.MULTILINE) == [url_of[f] for f in files if f in url_of]


def test_a_limit_that_nothing_fits_still_lists_every_page_and_says_so(web, crawl):
    run = crawl(web.site(linked(*PATHS)), max_index_tokens=1)
    assert sorted(reached(run)) == sorted(run.page_files | extras(run))
    assert "--max-index-tokens" in run.summary["warnings"][0]


def test_parts_are_cut_between_pages_and_linked_from_the_index(web, crawl):
    run = crawl(web.site(linked(*PATHS)), max_bundle_tokens=700)
    parts = [run.read(path) for path in run.index_links if path.startswith("llms-full")]
    assert len(parts) == len(extras(run)) == run.summary["sizes"]["llms-full.txt parts"]["files"] > 1
    assert all(estimate_tokens(part) <= 700 for part in parts[1:])  # the first is the long home page
    start = "\n<!-- page -->"
    assert "".join(part[part.index(start) :] for part in parts) == run.bundle[run.bundle.index(start) :]


def test_a_page_over_the_limit_is_a_part_by_itself(web, crawl):
    run = crawl(web.site(linked("/a", "/b") | {"/a": page("Long", text="word " * 2000)}), max_bundle_tokens=500)
    assert run.read("llms-full-2.txt").count("<!-- page -->") == 1
    assert run.summary["warnings"] == [
        "1 part of llms-full.txt is over --max-bundle-tokens, because a page is never cut."
    ]


def test_base_url_makes_every_link_absolute(web, crawl):
    run = crawl(web.site(linked(*PATHS, "/api/caf%C3%A9")), base_url="https://cdn.test/x/", **SMALL)
    links = [
        link
        for path in extras(run) | {"llms.txt"}
        if path.endswith("llms.txt")
        for link in re.findall(r"\]\((.+?)\)", run.read(path))
    ]
    assert all(link.startswith("https://cdn.test/x/") for link in links)
    assert {"https://cdn.test/x/api/caf%C3%A9.md", "https://cdn.test/x/llms-full-1.txt"} < set(links)


def test_extra_files_are_in_the_summary_left_when_unchanged_and_removed_when_stale(web, crawl):
    site = web.site(linked(*PATHS))
    run = crawl(site, **SMALL)
    written = {path: (run.folder / path).stat().st_ino for path in extras(run)}
    for path in written:
        assert run.summary["files"][path] == hashlib.sha256((run.folder / path).read_bytes()).hexdigest()
    crawl(site, **SMALL)
    assert {path: (run.folder / path).stat().st_ino for path in written} == written
    (run.folder / "api/llms.txt").write_text("Mine now.")
    assert extras(crawl(site)) == {"api/llms.txt"}
    assert "edited" in run.summary["warnings"][0]


def test_someone_elses_index_is_not_overwritten(web, crawl):
    theirs = crawl.output().folder / "api/llms.txt"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("Theirs.")
    with pytest.raises(OutputError, match=r"api/llms\.txt"):
        crawl(web.site(linked(*PATHS)), **SMALL)
    assert theirs.read_text() == "Theirs."


def test_a_failure_leaves_no_dead_link_and_the_next_run_completes_the_output(web, crawl, monkeypatch):
    site, move = web.site(linked(*PATHS)), FolderStore._move

    def full_disk(staged, path):
        if path.endswith("api/llms.txt"):
            raise OSError(28, "No space left on device")
        move(staged, path)

    with monkeypatch.context() as patch, pytest.raises(OutputError):
        patch.setattr(FolderStore, "_move", staticmethod(full_disk))
        crawl(site, **SMALL)
    assert "guide/llms.txt" in crawl.output().files
    assert "llms.txt" not in crawl.output().files
    assert crawl(site, **SMALL).artifacts == crawl(site, output="clean", **SMALL).artifacts
