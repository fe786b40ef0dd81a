import asyncio
import gc
import logging
import tempfile
import time

import psutil
import pytest
import structlog

import sitemill
from tests.support.answers import Answer, in_turn, linked, page


def titles(report):
    return sorted(result.title for result in report.pages)


def test_a_result_holds_the_page_and_its_metadata(web, crawl):
    head = (
        '<meta name=description content="On tides."><meta name=author content=Quay><meta name=keywords content="a, b">'
    )
    site = web.site(linked("/docs/a") | {"/docs/a": page("Tides", "/", head=head)})
    before = time.time()
    run = crawl(site)
    (result,) = (result for result in run.report.pages if result.url == site.url("/docs/a"))
    assert (result.title, result.path, result.depth) == ("Tides", "docs/a.md", 1)
    assert (result.success, result.error) == (True, None)
    assert result.content == run.text("/docs/a")
    assert before - 1 <= result.timestamp <= time.time() + 1
    assert result.metadata == sitemill.Metadata("Tides", "On tides.", ("a", "b"), "Quay", (site.url(),))


def test_a_failed_page_is_reported_and_raises_nothing(web, crawl):
    site = web.site(linked("/a", "/denied", "/gone") | {"/denied": 403, "/gone": 404})
    report = crawl(site).report
    (failure,) = report.failures
    assert (failure.url, failure.success, failure.path, failure.content) == (site.url("/denied"), False, None, "")
    assert "403" in failure.error
    assert (titles(report), report.summary.complete) == (["Home", "Page 1"], False)


def test_pages_are_a_sequence(web, crawl):
    pages = crawl(web.site(linked("/a", "/b"))).report.pages
    assert len(pages) == 3
    assert [result.url for result in pages[1:]] == [pages[1].url, pages[-1].url]


def test_pages_outlive_their_report_and_then_nothing_is_left(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = sitemill.crawl(web.site(linked()).url(), artifacts=[]).pages[0]
    gc.collect()
    assert "All about Home" in result.content
    del result
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_pages_load_after_a_change_of_folder(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = sitemill.crawl(web.site(linked()).url())
    monkeypatch.chdir(tmp_path.parent)
    assert "All about Home" in report.pages[0].content


def test_on_progress_ends_with_the_final_counts(web, crawl):
    seen = []
    crawl(web.site(linked("/a", "/b") | {"/b": 403}), on_progress=seen.append)
    assert (seen[-1].phase, seen[-1].total, seen[-1].done, seen[-1].failed) == (sitemill.Phase.DONE, 3, 3, 1)


def test_a_logger_hears_of_a_retry(web, crawl, caplog):
    site = web.site(linked("/a") | {"/a": in_turn(500, page("A"))})
    with caplog.at_level(logging.DEBUG, "mine"):
        crawl(site, logger=logging.getLogger("mine"))
    assert any(site.url("/a") in record.getMessage() for record in caplog.records if record.name == "mine")


def test_a_structlog_logger_hears_of_a_failure(web, crawl):
    site = web.site(linked("/a") | {"/a": 403})
    with structlog.testing.capture_logs() as events:
        crawl(site, logger=structlog.get_logger())
    assert any(site.url("/a") in event["event"] for event in events)


def test_without_a_logger_nothing_is_printed(web, crawl, capfd):
    crawl(web.site(linked("/a") | {"/a": 403}))
    assert tuple(capfd.readouterr()) == ("", "")


def test_a_site_that_gives_nothing_raises(web, crawl):
    with pytest.raises(sitemill.CrawlError, match="403"):
        crawl(web.site({"/": 403}))


def test_errors_reach_a_caller_inside_a_running_loop(web, crawl):
    async def cell():
        crawl(web.site({"/": 403}))

    with pytest.raises(sitemill.CrawlError):
        asyncio.run(cell())


def test_crawls_run_side_by_side_on_the_callers_loop(web):
    async def both():
        sites = web.site(linked("/a")), web.site({"/": page("Other")})
        return await asyncio.gather(*(sitemill.acrawl(site.url(), artifacts=[]) for site in sites))

    assert list(map(titles, asyncio.run(both()))) == [["Home", "Page 1"], ["Other"]]


def test_cancelling_acrawl_leaves_no_task_or_process(web):
    site = web.site({"/": Answer(page("Slow"), delay=60)})
    before = psutil.Process().children()

    async def cancel():
        task = asyncio.create_task(sitemill.acrawl(site.url(), artifacts=[]))
        await asyncio.to_thread(site.wait_for, "/")
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), len(asyncio.all_tasks())

    assert asyncio.run(cancel()) == (True, 1)
    assert set(psutil.Process().children()) <= set(before)
