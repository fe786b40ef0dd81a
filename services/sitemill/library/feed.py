"""The buffer between a crawl and a stream's reader, which may be in another thread."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sitemill.library.report import Report
from sitemill_shared.messages import Outcome, PageConverted
from sitemill_shared.packing import unpack_links
from sitemill_shared.pages import Page, decode_page
from sitemill_shared.results import Result
from sitemill_shared.urls import public_links, public_url

BUFFER = 100
"""Pages that are asked for or unread, together."""


@dataclass(frozen=True, slots=True)
class _ArrivedPage:
    page: Page
    origin: str | None

    @property
    def content(self) -> str:
        return self.page.markdown

    @property
    def description(self) -> str:
        return self.page.description or self.page.lead

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.page.keywords

    @property
    def author(self) -> str:
        return self.page.author

    @property
    def links(self) -> tuple[str, ...]:
        return public_links(unpack_links(self.page.links), self.page.url, self.origin)


class Feed:
    """The crawl's `PageReader`. `pop` and `set_paused` are for any thread, and all else for the crawl's loop."""

    def __init__(self, origin: str | None) -> None:
        self.on_result: Callable[[], object] = lambda: None
        self._origin = origin
        self._results: deque[Result] = deque()
        self._records: dict[bytes, bytes] = {}
        self._given: set[str] = set()
        self._paused = False
        self._holding_back = False
        self._wake: Callable[[], object] = lambda: None

    def attach(self, wake: Callable[[], None]) -> None:
        loop = asyncio.get_running_loop()
        self._wake = lambda: loop.call_soon_threadsafe(wake)

    def room(self) -> int:
        self._holding_back = True  # before the count is read, so that no `pop` in between is missed
        unread = len(self._results)
        self._holding_back = unread > BUFFER // 2
        return 0 if self._paused else BUFFER - unread

    def hold(self, page: PageConverted) -> None:
        self._records[page.digest] = page.record

    def take(self, outcome: Outcome, depth: int) -> None:
        url, cause = public_url(outcome.url, self._origin), outcome.failure or outcome
        if outcome.failed:
            self._add(Result(url, "", None, depth, time.time(), cause.detail or str(cause.reason)))
        elif record := self._records.pop(outcome.digest, None):
            page = decode_page(record)
            self._add(Result(url, page.title, None, depth, time.time(), _page=_ArrivedPage(page, self._origin)))

    def complete(self, report: Report) -> None:
        """Adds what only the whole crawl could tell, such as a redirect loop or a cut trap."""
        for result in (*report.failures, *report.pages):
            if result.url not in self._given:
                self._add(result)

    def pop(self) -> Result | None:
        result = self._results.popleft() if self._results else None
        if self._holding_back and len(self._results) <= BUFFER // 2:
            self._holding_back = False
            self._nudge()
        return result

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        self._nudge()

    def _nudge(self) -> None:
        with contextlib.suppress(RuntimeError):  # the crawl has ended, and its loop with it
            self._wake()

    def _add(self, result: Result) -> None:
        self._given.add(result.url)
        self._results.append(result)
        self.on_result()
