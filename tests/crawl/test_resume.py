"""After Ctrl-C, SIGKILL or a full disk, the same command goes on where it stopped."""

import contextlib
import errno
import json
import signal
import threading

import pytest

import sitemill
from sitemill_shared.journal import read_journal
from sitemill_shared.runs import stored_jobs
from sitemill_shared.store.folder import FolderStore
from tests.support.answers import linked, page
from tests.support.cluster import wait_until
from tests.support.kills import kill_and_resume
from tests.support.tangled import tangled_routes


@pytest.fixture
def site(web):
    """Its last page does not answer until `site.go` is set."""
    go = threading.Event()
    made = web.site(linked("/a", "/b", "/held") | {"/held": lambda request: go.wait(60) and page("Held")})
    made.go = go
    yield made
    go.set()


@contextlib.contextmanager
def held_crawl(crawl, site, *arguments):
    """A running crawl whose journal has all but the held page."""
    state = FolderStore(str(crawl.output().folder / ".sitemill"), "")

    def journaled():
        urls = {outcome.url for job in stored_jobs(state, "") for outcome in read_journal(state, job)}
        return urls >= {site.url("/a"), site.url("/b")}

    with crawl.start(site, *arguments) as process:
        try:
            wait_until(journaled, "the journal")
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_only_what_was_open_is_fetched_again(crawl, site, number):
    with held_crawl(crawl, site) as process:
        process.send_signal(number)
        process.wait()
    site.go.set()
    site.requests.clear()
    run = crawl.command(site, "--concurrency=3", "--site-name=Other")
    assert (site.paths, "resuming" in run.stderr) == (["/held"], True)
    assert run.artifacts == crawl(site, output="clean", site_name="Other").artifacts


@pytest.mark.parametrize("flag", ["--fresh", "--depth=2", "--images=none", "--header=X-Key: 1"])
def test_other_scope_or_content_options_start_over_and_say_why(crawl, site, flag):
    with held_crawl(crawl, site):
        pass
    site.go.set()
    run = crawl.command(site, flag)
    assert ("starting over" in run.stderr, flag.partition("=")[0] in run.stderr) == (True, True)
    assert len(site.asked("/a")) == 2
    assert len(list((run.folder / ".sitemill/runs").iterdir())) == 1


def test_a_run_of_over_a_day_ago_starts_over(crawl, site):
    with held_crawl(crawl, site):
        pass
    (record,) = crawl.output().folder.glob(".sitemill/runs/*/run.json")
    run = json.loads(record.read_text())
    record.write_text(json.dumps(run | {"started": run["started"] - 86_400}))
    site.go.set()
    assert "24 hours" in crawl.command(site).stderr
    assert len(site.asked("/a")) == 2


def test_files_that_a_power_cut_left_empty_are_made_good(crawl, site):
    with held_crawl(crawl, site):
        pass
    for segment in crawl.output().folder.glob(".sitemill/spool/*/*"):
        segment.write_bytes(b"")
    site.go.set()
    assert crawl(site).artifacts == crawl(site, output="clean").artifacts


def test_a_second_run_on_an_output_in_use_is_refused(crawl, site):
    with held_crawl(crawl, site) as process:
        second = crawl.command(site)
        assert (second.code, "Another sitemill run" in second.stderr) == (1, True)
        site.go.set()
        assert process.wait() == 0


def test_a_bucket_in_use_is_refused_until_its_run_is_dead(crawl, site, bucket):
    with crawl.start(site, output=bucket) as first:
        site.wait_for("/held")
        assert "Another sitemill run" in crawl.command(site, output=bucket).stderr
        first.kill()
    site.go.set()
    assert crawl.command(site, output=bucket).code == 0


@pytest.mark.parametrize("full_at", ["/ledger", "/plan", "/b.md", "/llms.txt", "/summary.json"])
def test_a_full_disk_is_named_and_costs_no_request(web, crawl, monkeypatch, full_at):
    site, move = web.site(linked("/a", "/b")), FolderStore._move

    def move_unless_full(staged, path):
        if path.endswith(full_at):
            raise OSError(errno.ENOSPC, "No space left on device")
        move(staged, path)

    with monkeypatch.context() as full, pytest.raises(sitemill.OutputError, match=r"No space left.*same command"):
        full.setattr(FolderStore, "_move", staticmethod(move_unless_full))
        crawl(site)
    site.requests.clear()
    run = crawl(site)
    assert site.requests == []
    assert run.artifacts == crawl(site, output="clean").artifacts


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_any_moment_resumes_to_the_same_bytes(web, crawl, seed):
    kill_and_resume(crawl, web.site(tangled_routes(seed, pages=300)), seed)
