"""`sitemill.stream`: a crawl that yields each page or failure as it arrives."""

import asyncio
import concurrent.futures.thread
import contextlib
import threading
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Self

from sitemill.library.crawling import crawl_report, hooks_own_error
from sitemill.library.feed import Feed
from sitemill.library.keywords import Keywords, takes
from sitemill.library.report import Report
from sitemill.runtime.loop import run
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.results import Result

_UNFINISHED: set[Callable[[], None]] = set()


def _end_unfinished() -> None:
    for end in list(_UNFINISHED):
        end()


# A crawl cleans up in thread pools, which are already closed when `atexit` runs. This is the hook that closes them,
# and the later registration runs first.
threading._register_atexit(_end_unfinished)  # type: ignore[attr-defined]


class Stream:
    """Read it once, with `for` or `async for`. The crawl starts with the loop, and leaving the loop stops it."""

    def __init__(self, keywords: Keywords) -> None:
        self.report: Report | None = None
        """Set once the crawl has run to its end."""
        self._keywords = keywords
        self._feed = Feed(keywords.origin)
        self._begun = self._stopped = False
        self._cancel: Callable[[], object] = lambda: None
        self._stepping: Generator[Result, None, None] | None = None
        self._astepping: AsyncGenerator[Result, None] | None = None

    def pause(self) -> None:
        """Begins no further request. What is under way or buffered is still yielded."""
        self._feed.set_paused(True)

    def resume(self) -> None:
        self._feed.set_paused(False)

    def stop(self) -> None:
        """Ends the crawl without writing, and the loop with it. Like `pause`, it may be called from any thread."""
        self._stopped = True
        with contextlib.suppress(RuntimeError):  # the crawl has ended, and its loop with it
            self._cancel()

    def __iter__(self) -> Generator[Result, None, None]:
        if self._stepping:
            yield from self._stepping
        else:
            yield from self._from_thread()

    def __next__(self) -> Result:
        self._stepping = self._stepping or self._from_thread()
        return next(self._stepping)

    def __aiter__(self) -> AsyncGenerator[Result, None]:
        return self._astepping or self._from_task()

    async def __anext__(self) -> Result:
        self._astepping = self._astepping or self._from_task()
        return await anext(self._astepping)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        if self._stepping:
            self._stepping.close()

    def _from_thread(self) -> Generator[Result, None, None]:
        news = threading.Event()
        self._begin(news.set)
        crawling: concurrent.futures.Future[None] = concurrent.futures.Future()

        def crawl() -> None:
            try:
                crawling.set_result(run(self._crawl()))
            except BaseException as error:
                crawling.set_exception(error)
            news.set()

        def end() -> None:
            self.stop()
            thread.join()

        thread = threading.Thread(target=crawl, name="sitemill", daemon=True)
        thread.start()
        _UNFINISHED.add(end)
        try:
            while not self._stopped:
                news.clear()
                ended = crawling.done()
                if result := self._feed.pop():
                    yield result
                elif ended:
                    return hooks_own_error(crawling.result)
                else:
                    news.wait()
        finally:
            _UNFINISHED.discard(end)
            end()

    async def _from_task(self) -> AsyncGenerator[Result, None]:
        news = asyncio.Event()
        self._begin(news.set)
        crawling = asyncio.create_task(self._crawl())
        crawling.add_done_callback(lambda _: news.set())
        try:
            while not self._stopped:
                news.clear()
                if result := self._feed.pop():
                    yield result
                elif crawling.done():
                    hooks_own_error(crawling.result)
                    return
                else:
                    await news.wait()
        finally:
            self.stop()
            await asyncio.shield(asyncio.gather(crawling, return_exceptions=True))

    def _begin(self, on_result: Callable[[], object]) -> None:
        if self._begun:
            raise SitemillError("A stream can be read only once; call sitemill.stream() again.")
        self._begun, self._feed.on_result = True, on_result

    async def _crawl(self) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        self._cancel = lambda: loop.call_soon_threadsafe(lambda: task.cancelling() or task.cancel())
        if not self._stopped:
            self.report = await crawl_report(self._keywords, self._feed)
            self._feed.complete(self.report)


@takes(Keywords)
def stream(keywords: Keywords) -> Stream:
    """Like `crawl`, but yields each page or failure as it arrives, and goes no faster than it is read.

    A page comes before repeated blocks and duplicates are removed, and has no `path`. The artifacts are written when
    the last one has arrived, unless `artifacts=[]`. The errors of `crawl` are raised from the loop.
    """
    if keywords.sites:
        raise OptionError("sites", "a stream reads one crawl; open one for each site, or use crawl()")
    return Stream(keywords)
