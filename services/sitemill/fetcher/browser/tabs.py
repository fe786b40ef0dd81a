"""One browser and its bounded pool of tabs. Each job has a context of its own, so no two share cookies or storage."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, Playwright, async_playwright

from sitemill.fetcher.browser.launch import NoBrowserError, explain, launch
from sitemill_shared.messages import Fetch, Job

IDLE_SECONDS = 60.0
"""After so long without a page the browser ends, and a browser that did not start is tried again."""
_PAGES_PER_TAB = 200
_OPEN_SECONDS = 30.0
_CLOSE_SECONDS = 5.0
_WATCHER = files(__package__).joinpath("watcher.js").read_text()


class Tab:
    """A page whose every request waits for `on_request` to answer it."""

    def __init__(self, job: Job, page: Page, session: CDPSession) -> None:
        self.job = job
        self.page = page
        self.frame = ""
        self.uses = 0
        self.on_request: Callable[[dict[str, Any]], None] | None = None
        self.lost = asyncio.Event()
        self.send = session.send
        session.on("Fetch.requestPaused", lambda event: self.on_request and self.on_request(event))
        page.on("crash", lambda _: self.lost.set())
        page.on("close", lambda _: self.lost.set())

    async def prepare(self) -> None:
        await self.send("Fetch.enable")
        self.frame = (await self.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def evaluate(self, expression: str) -> Any:
        """None if the page's scripts got in its way."""
        asked = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        return (await self.send("Runtime.evaluate", asked))["result"].get("value")


@dataclass
class _Context:
    context: BrowserContext
    tabs: int = 0


class Tabs:
    """The caller takes no more than `size` tabs at once."""

    def __init__(self, size: int, use_chrome: bool) -> None:
        self._size = size
        self._use_chrome = use_chrome
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._refusal: tuple[float, str] = 0.0, ""
        self._contexts: dict[Job, _Context] = {}
        self._idle: list[Tab] = []
        self._busy = 0
        self._changing = asyncio.Lock()
        self._chores: set[asyncio.Task[Any]] = set()
        self._idle_timer: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        """Has a browser running, also after a crash. Raises `NoBrowserError`."""
        if not (self._browser and self._browser.is_connected()):
            await asyncio.shield(self._chore(self._restart()))  # a start that is cut short would leave processes
        self._rest_later()

    @contextlib.asynccontextmanager
    async def tab(self, request: Fetch) -> AsyncIterator[Tab]:
        """A blank tab. One that is left by an error is not used again."""
        self._busy += 1
        tab, blank = None, False
        try:
            await self.start()
            tab = await self._take(request)
            yield tab
            tab.uses += 1
            blank = tab.uses < _PAGES_PER_TAB and await _briefly(tab.page.goto("about:blank", wait_until="commit"))
        except Error:
            await self._doubt()
            raise
        finally:
            self._busy -= 1
            if tab and blank:
                self._idle.append(tab)
            elif tab:
                self._drop(tab)
            self._rest_later()

    async def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        await self._rest()
        await asyncio.gather(*self._chores, return_exceptions=True)

    async def _take(self, request: Fetch) -> Tab:
        for tab in [tab for tab in self._idle if tab.lost.is_set()]:
            self._drop(tab)
        if own := [tab for tab in self._idle if tab.job == request.job]:
            self._idle.remove(own[-1])
            return own[-1]
        if self._idle and len(self._idle) + self._busy > self._size:
            self._drop(self._idle[0])
        try:
            async with asyncio.timeout(_OPEN_SECONDS):
                return await self._open(request)
        except TimeoutError:
            raise Error("the browser does not answer") from None

    async def _doubt(self) -> None:
        """Gives up a browser that hangs, or whose Playwright process has died: both still count as connected."""
        browser = self._browser
        if browser and not await _briefly(_ping(browser)) and browser is self._browser:
            self._browser = None

    async def _open(self, request: Fetch) -> Tab:
        async with self._changing:
            if self._browser is None:
                raise Error("the browser has ended")
            if request.job not in self._contexts:
                context = await self._browser.new_context(
                    user_agent=request.settings.user_agent,
                    viewport={"width": 1280, "height": 1024},
                    accept_downloads=False,
                    service_workers="block",
                    reduced_motion="reduce",
                )
                await context.add_init_script(_WATCHER)
                self._contexts[request.job] = _Context(context)
            own = self._contexts[request.job]
            own.tabs += 1
        page = await own.context.new_page()
        tab = Tab(request.job, page, await own.context.new_cdp_session(page))
        await tab.prepare()
        return tab

    def _drop(self, tab: Tab) -> None:
        """A job's context goes with its last tab."""
        if tab in self._idle:
            self._idle.remove(tab)
        own = self._contexts.get(tab.job)
        if own and own.context is tab.page.context:
            own.tabs -= 1
            self._chore(_briefly(tab.page.close() if own.tabs else self._contexts.pop(tab.job).context.close()))

    async def _restart(self) -> None:
        async with self._changing:
            if self._browser and self._browser.is_connected():
                return
            now, (until, refusal) = asyncio.get_running_loop().time(), self._refusal
            if now < until:
                raise NoBrowserError(refusal)
            await self._stop()
            try:
                self._playwright = await async_playwright().start()
                self._browser = await launch(self._playwright, self._use_chrome)
            except Error as error:
                await self._stop()
                self._refusal = now + IDLE_SECONDS, explain(error, self._use_chrome)
                raise NoBrowserError(self._refusal[1]) from None

    async def _stop(self) -> None:
        """Playwright ends its browser as it stops, by force if need be."""
        playwright, self._playwright, self._browser = self._playwright, None, None
        self._contexts.clear()
        self._idle.clear()
        if playwright:
            await playwright.stop()

    async def _rest(self) -> None:
        async with self._changing:
            await self._stop()

    def _rest_later(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        loop = asyncio.get_running_loop()
        self._idle_timer = loop.call_later(IDLE_SECONDS, lambda: self._busy or self._chore(self._rest()))

    def _chore(self, work: Awaitable[Any]) -> asyncio.Task[Any]:
        task = asyncio.ensure_future(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())  # its waiter may have gone
        return task


async def _ping(browser: Browser) -> None:
    await (await browser.new_browser_cdp_session()).detach()


async def _briefly(work: Awaitable[Any]) -> bool:
    """Whether something succeeded that a dead or hanging page makes fail."""
    try:
        await asyncio.wait_for(work, _CLOSE_SECONDS)
    except (Error, TimeoutError):
        return False
    return True
