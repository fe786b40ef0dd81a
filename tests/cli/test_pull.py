import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from tests.support.answers import linked, page
from tests.support.crawler import COMMAND


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".sitemill" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def published(gateway, name="docs"):
    return files(gateway.board.site(name).output.location)


@pytest.fixture
def site(web, gateway):
    site = web.site(linked("/a", "/b", "/c", "/guide/%C3%A9"))
    gateway.publish(site)
    return site


def test_a_second_pull_writes_what_changed_and_removes_only_its_own(sitemill, gateway, site, tmp_path):
    output = tmp_path / "output"
    assert sitemill("pull", "docs").returncode == 0
    assert files(output) == published(gateway)
    untouched = (output / "guide/é.md").stat().st_ino
    mine = {"notes.md": b"mine", "c.md": b"edited"}
    for name, data in mine.items():
        (output / name).write_bytes(data)
    site.routes.update({"/a": page("New"), "/b": 404, "/c": 404})
    gateway.publish(site)
    said = sitemill("pull", "docs").stderr.decode()
    assert files(output) == published(gateway) | mine
    assert ((output / "guide/é.md").stat().st_ino, "1 removed" in said, "c.md" in said) == (untouched, True, True)


@pytest.mark.parametrize("name", ["llms.txt", "a.md", "summary.json", "guide"])
def test_someone_elses_file_needs_replace(sitemill, gateway, site, tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = sitemill("pull", "docs", "-o", ".")
    assert (done.returncode, b"--replace" in done.stderr, files(tmp_path)) == (1, True, {name: b"mine"})
    assert sitemill("pull", "docs", "-o", ".", "--replace").returncode == 0
    assert files(tmp_path) == published(gateway)


def test_another_sites_output_needs_replace(sitemill, gateway, site, web, tmp_path):
    gateway.publish(web.site(linked("/x")), gateway.submit("other"))
    sitemill("pull", "other")
    assert b"holds the output of" in sitemill("pull", "docs").stderr
    assert files(tmp_path / "output") == published(gateway, "other")
    sitemill("pull", "docs", "--replace")
    assert files(tmp_path / "output") == published(gateway)


def test_a_link_is_never_followed_out_of_the_folder(sitemill, gateway, site, tmp_path):
    for name in ("outside", "output"):
        (tmp_path / name).mkdir()
    (tmp_path / "output/guide").symlink_to(tmp_path / "outside")
    assert [sitemill("pull", "docs", *more).returncode for more in ([], ["--replace"])] == [1, 0]
    assert (files(tmp_path / "outside"), files(tmp_path / "output")) == ({}, published(gateway))


@pytest.mark.parametrize("path", ["../out.md", "{folder}/out.md", "a\\..\\..\\out.md", ".git/config", "a.md/x"])
def test_a_path_that_no_output_holds_is_refused(sitemill, gateway, site, tmp_path, path):
    summary = json.loads(gateway.store.read("sites/docs/summary.json"))
    summary["files"][path.format(folder=tmp_path)] = hashlib.sha256(b"").hexdigest()
    gateway.store.write("sites/docs/summary.json", json.dumps(summary).encode())
    done = sitemill("pull", "docs", "--replace")
    assert (done.returncode, b"no output can hold" in done.stderr, files(tmp_path)) == (1, True, {})


def test_a_damaged_file_changes_nothing(sitemill, gateway, site, tmp_path):
    gateway.store.write("sites/docs/a.md", b"damaged")
    done = sitemill("pull", "docs")
    assert (done.returncode, b"a.md does not have the hash" in done.stderr, files(tmp_path)) == (1, True, {})


def test_a_publication_under_way_is_waited_for(gateway, site, tmp_path):
    job = gateway.submit()
    gateway.report(job)
    gateway.store.write("sites/docs/a.md", b"of the next publication")
    with subprocess.Popen([COMMAND, "pull", "docs"], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert any("waiting for a publication" in line for line in process.stderr)
        site.routes["/a"] = page("New")
        gateway.publish(site, job)
        process.communicate()
    assert (process.returncode, files(tmp_path / "output")) == (0, published(gateway))


def test_section_indexes_and_bundle_parts_come_and_go(sitemill, gateway, web, tmp_path):
    site = web.site(linked(*(f"/{section}/{n}" for section in ("guide", "api") for n in range(8))))
    counts = []
    for options in ({"max_index_tokens": 100, "max_bundle_tokens": 200}, {}):
        gateway.publish(site, **options)
        assert sitemill("pull", "docs").returncode == 0
        assert files(tmp_path / "output") == published(gateway)
        counts.append(len(published(gateway)))
    assert counts[0] > counts[1]
