"""`sitemill.stream`."""

import asyncio
import subprocess
import sys
import threading
import time

import psutil
import pytest

import sitemill
from sitemill.library.feed import BUFFER
from tests.support.answers import linked, page, redirect
from tests.support.cluster import wait_until
from tests.support.tangled import tangled_routes

WIDE = linked(*(f"/{n}" for n in range(3 * BUFFER)))


def read_all(stream):
    return list(stream)


def read_all_async(stream):
    async def read():
        return [result async for result in stream]

    return asyncio.run(read())


def comes_to_rest(site):
    """The number of requests once there has been none for a while."""
    count = -1
    while count != len(site.requests):
        count = len(site.requests)
        time.sleep(0.5)
    return count


@pytest.mark.parametrize("read", [read_all, read_all_async])
def test_each_page_comes_once_with_its_depth_and_the_artifacts_are_a_crawls(web, crawl, tmp_path, read):
    site = web.site(tangled_routes(3))
    clean = crawl(site, output="clean", depth="unlimited")
    stream = sitemill.stream(site.url(), depth="unlimited", output=tmp_path / "output")
    results = read(stream)
    pages = [line for line in clean.manifest.values() if line["status"] in ("saved", "duplicate")]
    assert sorted((each.url, each.depth) for each in results) == sorted((line["url"], line["depth"]) for line in pages)
    assert all(each.path is None and each.content.startswith(f"# {each.title}\n") for each in results)
    assert (crawl.output().artifacts, len(stream.report.pages)) == (clean.artifacts, len(clean.saved))


def test_a_page_is_yielded_while_others_are_still_open(web):
    go = threading.Event()
    site = web.site(linked("/a", "/held") | {"/held": lambda request: go.wait(60) and page("Held")})
    stream = sitemill.stream(site.url(), artifacts=[])
    assert [next(stream).url, next(stream).url] == [site.url(), site.url("/a")]
    go.set()
    assert [result.title for result in stream] == ["Held"]


def test_failures_are_yielded_and_pages_outside_the_glob_are_not(web):
    docs = {"/docs/": page("Docs", "/docs/bad", "/docs/loop", "/docs/gone"), "/docs/bad": 403}
    site = web.site(linked("/docs/") | docs | {"/docs/loop": redirect("/docs/loop")})
    errors = {result.url: result.error for result in sitemill.stream(site.url("/docs/**"), artifacts=[])}
    assert errors == {
        site.url("/docs/"): None,
        site.url("/docs/bad"): "HTTP 403",
        site.url("/docs/loop"): "a redirect loop",
    }


def test_a_site_that_gives_nothing_raises_from_the_loop(web):
    with pytest.raises(sitemill.CrawlError, match="HTTP 403"):
        list(sitemill.stream(web.site({"*": 403}).url(), artifacts=[]))


def test_a_reader_that_stops_holds_the_crawl_back_and_loses_nothing(web):
    site = web.site(WIDE)
    results = iter(sitemill.stream(site.url(), artifacts=[], skip_sitemap=True))
    read = [next(results), next(results)]
    assert comes_to_rest(site) <= BUFFER + len(read) + 1  # and robots.txt
    assert len({result.url for result in [*read, *results]}) == len(WIDE)


def test_a_paused_stream_asks_for_nothing_until_it_is_resumed(web):
    site, results = web.site(WIDE), []
    stream = sitemill.stream(site.url(), artifacts=[])
    results.append(next(stream))
    stream.pause()
    reader = threading.Thread(target=results.extend, args=[stream])
    reader.start()
    assert comes_to_rest(site) < 2 * BUFFER
    stream.resume()
    reader.join()
    assert len(results) == len(WIDE)


def test_stop_ends_the_loop_and_writes_nothing(web, tmp_path):
    stream, read = sitemill.stream(web.site(WIDE).url(), output=tmp_path / "output"), 0
    for _ in stream:
        read += 1
        stream.stop()
    assert (read, stream.report, list(tmp_path.iterdir())) == (1, None, [])
    with pytest.raises(sitemill.SitemillError, match="only once"):
        list(stream)


def test_breaking_out_of_an_async_loop_ends_the_workers_while_the_program_goes_on(web):
    before = set(psutil.Process().children())

    async def main():
        async for _ in sitemill.stream(web.site(WIDE).url(), artifacts=[]):
            break
        await asyncio.to_thread(wait_until, lambda: set(psutil.Process().children()) <= before, "the workers' end")

    asyncio.run(main())


@pytest.mark.parametrize(
    "script",
    [
        "for page in stream: break\nassert not psutil.Process().children()",
        "next(stream)",
        "async def main():\n    async for page in stream: break\nasyncio.run(main())\n"
        "assert not psutil.Process().children()",
    ],
    ids=["for", "abandoned", "async for"],
)
def test_leaving_early_leaves_no_process_file_or_warning(web, tmp_path, script):
    head = f"import asyncio, psutil, sitemill\nstream = sitemill.stream({web.site(WIDE).url()!r})\n"
    done = subprocess.run([sys.executable, "-W", "error", "-c", head + script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr.decode(), list(tmp_path.iterdir())) == (0, "", [])
