"""Answers a request with the page as a browser shows it. The document itself comes over HTTP, like any other."""

import asyncio

from msgspec.structs import replace
from playwright.async_api import Error

from sitemill.fetcher.browser.launch import NoBrowserError
from sitemill.fetcher.browser.resources import Resources
from sitemill.fetcher.browser.tabs import Tabs
from sitemill.fetcher.browser.visit import Visit
from sitemill.fetcher.http import HttpDriver
from sitemill_shared import limits
from sitemill_shared.messages import Answered, Fetch, Fetched, Media, Result
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import document_of, route_of

_TABS_PER_CORE = 2
_MOST_TABS = 12


class Renderer:
    def __init__(self, http: HttpDriver, cores: int, use_chrome: bool) -> None:
        size = min(_TABS_PER_CORE * max(cores, 2), _MOST_TABS)
        self._places = asyncio.Semaphore(size)
        self._tabs = Tabs(size, use_chrome)
        self._resources = Resources(http)

    async def close(self) -> None:
        await self._tabs.close()

    async def fetch(self, request: Fetch) -> Fetched | Answered:
        try:
            async with asyncio.timeout(limits.TAB_SECONDS):
                await self._places.acquire()
        except TimeoutError:
            return request.answer(Result.DEFERRED)
        try:
            return await self._render(request)
        except NoBrowserError as error:
            return request.answer(Result.FAILED, reason=Reason.NO_BROWSER, detail=str(error))
        except Error:
            return request.answer(Result.RETRY, reason=Reason.BROWSER_CRASH, detail="the browser or its tab crashed")
        except TimeoutError:
            return request.answer(Result.FAILED, reason=Reason.TIMEOUT, detail="its scripts never stopped running")
        finally:
            self._places.release()

    async def _render(self, request: Fetch) -> Fetched | Answered:
        await self._tabs.start()
        cookies: list[str] = []
        document = await self._resources.document(replace(request, url=document_of(request.url)), cookies)
        if isinstance(document, Answered):
            location = document.outcome.location
            if location and "#" not in location:  # RFC 9110, 10.2.2
                location += route_of(request.url)
            return replace(document, outcome=replace(document.outcome, url=request.url, location=location))
        document = replace(document, request=request)
        if document.media is not Media.HTML:
            return document
        async with self._tabs.tab(request) as tab:
            return await Visit(tab, self._resources, document, cookies).render()
