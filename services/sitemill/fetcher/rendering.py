"""The driver that answers over HTTP, and loads the browser's code only once a page is to be rendered."""

import importlib.util
from typing import TYPE_CHECKING

from sitemill.fetcher.http import HttpDriver
from sitemill_shared.messages import Answered, Fetch, Fetched, Result
from sitemill_shared.reasons import Reason

if TYPE_CHECKING:
    from sitemill.fetcher.browser.renderer import Renderer

_NO_EXTRA = "rendering needs Playwright: pip install 'sitemill[browser]' && playwright install chromium"


class RenderingDriver:
    def __init__(self, http: HttpDriver, cores: int, use_chrome: bool = True) -> None:
        self._http = http
        self._cores = cores
        self._use_chrome = use_chrome
        self._renderer: Renderer | None = None

    def lack(self) -> str:
        """Blocks. What has to be installed before a page can be rendered, if anything."""
        if not importlib.util.find_spec("playwright"):
            return _NO_EXTRA
        from sitemill.fetcher.browser.launch import lack

        return lack(self._use_chrome)

    async def fetch(self, request: Fetch) -> Fetched | Answered:
        if not request.render:
            return await self._http.fetch(request)
        if self._renderer is None:
            if not importlib.util.find_spec("playwright"):
                return request.answer(Result.FAILED, reason=Reason.NO_BROWSER, detail=_NO_EXTRA)
            from sitemill.fetcher.browser.renderer import Renderer

            self._renderer = Renderer(self._http, self._cores, self._use_chrome)
        return await self._renderer.fetch(request)

    async def close(self) -> None:
        try:
            if self._renderer:
                await self._renderer.close()
        finally:
            await self._http.close()
