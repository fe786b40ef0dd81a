"""Puts each page's URL to the `on_url` hook before its first request leaves."""

import asyncio
from collections.abc import Callable

from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.hooks import UrlEvent, hook_url
from sitemill_shared.messages import Answered, Fetch, Kind, Result
from sitemill_shared.reasons import Reason


class Screen:
    """Stands between a crawl and the bus. The hook hears of a URL once, however often it is tried."""

    def __init__(self, caller: HookCaller, send: Callable[[Fetch], None], skip: Callable[[Answered], None]) -> None:
        self._caller, self._send, self._skip = caller, send, skip
        self._skips: dict[str, bool] = {}
        self._undecided: dict[str, Fetch] = {}
        self._waiting: asyncio.Queue[str | None] = asyncio.Queue()

    def offer(self, fetch: Fetch) -> None:
        if fetch.kind is not Kind.PAGE:
            self._send(fetch)
        elif fetch.url in self._skips:
            self._pass_on(fetch)
        else:
            if fetch.url not in self._undecided:
                self._waiting.put_nowait(fetch.url)
            self._undecided[fetch.url] = fetch

    async def run(self) -> None:
        """Asks until it is closed. Raises `HookError`."""
        try:
            async with asyncio.TaskGroup() as group:
                while url := await self._waiting.get():
                    group.create_task(self._ask(url))
        except ExceptionGroup as errors:
            first = errors.exceptions[0]
        else:
            return
        raise first

    def close(self) -> None:
        self._waiting.put_nowait(None)

    async def _ask(self, url: str) -> None:
        event = UrlEvent(hook_url(url, self._undecided[url].content.origin))
        await self._caller.call("on_url", event, event.url)
        self._skips[url] = event.skip
        self._pass_on(self._undecided.pop(url))

    def _pass_on(self, fetch: Fetch) -> None:
        if self._skips[fetch.url]:
            self._skip(fetch.answer(Result.SKIPPED, reason=Reason.HOOK))
        else:
            self._send(fetch)
