"""The five hooks: when they are called, and what becomes of their errors."""

import asyncio
import sys
import traceback
from collections import Counter

import pytest

import sitemill
from sitemill_shared.hooks import NAMES
from tests.support.answers import Answer, in_turn, linked, page, sitemap
from tests.support.tangled import tangled_routes


def test_hooks_that_do_nothing_change_no_byte(web, crawl):
    site, options = web.site(tangled_routes(3)), {"depth": "unlimited", "links": "local", "max_index_tokens": 600}
    plain = crawl(site, output="plain", **options)
    hooked = crawl(site, **options, **dict.fromkeys(NAMES, lambda event: None))
    assert (hooked.artifacts, hooked.manifest) == (plain.artifacts, plain.manifest)


def test_on_url_skips_a_page_before_it_is_asked_for_and_hears_of_each_once(web, crawl):
    site = web.site(linked("/a", "/b") | {"/a": in_turn(500, page("A")), "/sitemap.xml": sitemap("/a", "/b")})
    heard = []

    def on_url(event):
        heard.append(event.url)
        event.skip = event.url.endswith("/b")

    run = crawl(site, on_url=on_url)
    assert sorted(heard) == [site.url(), site.url("/a"), site.url("/b")]
    assert (run.saved, run.outcome("/b")) == ({"/", "/a"}, ("skipped", "hook"))
    assert "/b" not in {request.path for request in site.requests}


def test_on_html_changes_the_text_and_the_links_that_are_followed(web, crawl):
    home = Answer(page("Café", "/old", "/notes.md").encode("latin-1"), type="text/html; charset=latin1")
    site = web.site({"/": home, "/new": page("New"), "/notes.md": Answer("# Notes\n\nAs is.", type="text/markdown")})
    seen = {}

    def on_html(event):
        seen[event.url] = event.origin
        event.html = event.html.replace("/old", "/new").replace("about Café", "über Café")

    run = crawl(site, on_html=on_html)
    assert (run.saved, "All über Café" in run.text("/")) == ({"/", "/new", "/notes.md"}, True)
    assert seen == dict.fromkeys([site.url(), site.url("/new")], run.origin)


def test_on_page_sets_titles_metadata_and_links(web, crawl):
    site = web.site(linked("/a", "/b", "/c") | {"/unlinked": page("Unlinked")})

    def on_page(event):
        assert f"<h1>{event.title}</h1>" in event.html
        event.title += " | Mine"
        event.metadata.description = "same"
        event.metadata.keywords.append("tides")
        if event.url == site.url():
            event.metadata.links.remove(site.url("/c"))
            event.metadata.links.append("/unlinked")

    run = crawl(site, on_page=on_page)
    assert run.saved == {"/", "/a", "/b", "/unlinked"}
    assert "- [Page 1 | Mine](a.md): same\n" in run.index
    assert run.text("/a").startswith("# Page 1 | Mine\n\nAll about")
    assert {result.metadata.keywords for result in run.report.pages} == {("tides",)}


def test_a_second_run_shows_the_hooks_every_page_again(web, crawl):
    site, seen = web.site({"/": Answer(page("Home"), etag='"1"')}), []
    crawl(site)
    crawl(site, on_html=seen.append, on_content=lambda event: setattr(event, "content", "# Other"))
    assert len(seen) == 1
    assert "All about Home" in crawl(site).text("/")


def test_async_hooks_run_on_the_callers_loop_and_side_by_side(web):
    site, calls = web.site(linked("/a", "/b")), Counter()

    async def main():
        loop, both = asyncio.get_running_loop(), asyncio.Barrier(2)

        async def hook(event):
            assert asyncio.get_running_loop() is loop
            if isinstance(event, sitemill.UrlEvent | sitemill.HtmlEvent) and event.url != site.url():
                await both.wait()
            calls[type(event).__name__] += 1

        await sitemill.acrawl(site.url(), artifacts=[], **dict.fromkeys(NAMES, hook))

    asyncio.run(main())
    assert calls == {"UrlEvent": 3, "HtmlEvent": 3, "PageEvent": 3, "DoneEvent": 1, "ContentEvent": 3}


@pytest.mark.parametrize("name", NAMES)
def test_a_hook_that_raises_stops_the_crawl_and_leaves_the_earlier_output(web, crawl, name):
    site, calls = web.site(linked("/a", "/b")), []
    before = crawl(site).contents()
    site.routes["/a"] = page("Edited")

    def broken(event):
        calls.append(event)
        if len(calls) == 2 or name == "on_done":
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as raised:
        crawl(site, **{name: broken})
    assert traceback.extract_tb(raised.value.__traceback__)[-1].name == "broken"
    assert len(calls) <= 2
    assert crawl.output().contents() == before


async def cancelled(event):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("hooks", "error", "says"),
    [
        ({"on_html": lambda event: setattr(event, "html", None)}, TypeError, "must be a str"),
        ({"on_url": lambda event: setattr(event, "url", "")}, AttributeError, "only skip"),
        ({"on_page": lambda event: event.metadata.links.append(1)}, sitemill.HookError, "on_page"),
        ({"on_done": lambda event: event.results.append("/a")}, sitemill.HookError, "none of the results"),
        ({"on_done": lambda event: event.results.clear()}, sitemill.CrawlError, "on_done left none"),
        ({"on_url": lambda event: setattr(event, "skip", True)}, sitemill.CrawlError, "left out by a hook"),
        ({"on_content": lambda event: sys.exit("enough")}, SystemExit, "enough"),
        ({"on_page": cancelled}, asyncio.CancelledError, None),
    ],
)
def test_a_hooks_mistake_is_named_and_nothing_is_written(web, crawl, hooks, error, says):
    with pytest.raises(error, match=says):
        crawl(web.site(linked()), **hooks)
    assert not crawl.output().contents()


@pytest.mark.parametrize("name", ["on_url", "on_page", "on_content"])
def test_cancelling_acrawl_ends_a_hook_that_waits(web, name):
    async def main():
        reached = asyncio.Event()

        async def wait(event):
            reached.set()
            await asyncio.Future()

        task = asyncio.create_task(sitemill.acrawl(web.site(linked()).url(), artifacts=[], **{name: wait}))
        await reached.wait()
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), len(asyncio.all_tasks())

    assert asyncio.run(main()) == (True, 1)


def shout(event):
    event.title = event.title.upper()


def test_a_stream_yields_what_the_hooks_leave_and_raises_what_they_raise(web):
    url = web.site(linked("/a")).url()
    assert [result.title for result in sitemill.stream(url, artifacts=[], on_page=shout)] == ["HOME", "PAGE 1"]
    with pytest.raises(ZeroDivisionError):
        list(sitemill.stream(url, artifacts=[], on_html=lambda event: 1 / 0))


def test_hooks_hold_for_every_site_of_a_list(web, tmp_path):
    (tmp_path / "sites.txt").write_text("\n".join(web.site({"/": page(title)}).url() for title in ("One", "Two")))
    options = {"sites": tmp_path / "sites.txt", "output": tmp_path / "output"}
    assert [result.title for result in sitemill.crawl(**options, on_page=shout).pages] == ["ONE", "TWO"]
    with pytest.raises(ZeroDivisionError):
        sitemill.crawl(**options, on_content=lambda event: 1 / 0)
