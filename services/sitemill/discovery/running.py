"""Runs one job's `Crawl` against the clock, the bus and the store."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from sitemill.discovery.crawl import Crawl
from sitemill.discovery.earlier import Earlier
from sitemill.discovery.findings import findings_of, why_nothing_is_saved
from sitemill.discovery.journal import Recall
from sitemill.discovery.screening import Screen
from sitemill_shared import limits
from sitemill_shared.bus import Bus, Delivery, run_together
from sitemill_shared.errors import CrawlError
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.journal import append_to_journal, read_journal
from sitemill_shared.ledger import read_findings, write_ledger
from sitemill_shared.logs import Log
from sitemill_shared.messages import Answered, Fetch, JobSubmitted, Outcome
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.runs import Run, read_run, write_run
from sitemill_shared.spool import spooled_digests
from sitemill_shared.store import Store

_JOURNAL_SECONDS = {False: 0.4, True: 15.0}
"""By whether the bus is durable, and so holds the latest outcomes itself."""
_JOURNAL_OUTCOMES = 2000


class Reader(Protocol):
    """Takes pages and failures as they settle, and so sets the crawl's pace."""

    def attach(self, wake: Callable[[], None]) -> None:
        """Is given what to call when it has made room."""

    def room(self) -> int:
        """How many requests may be out."""

    def take(self, outcome: Outcome, depth: int) -> None: ...


class RunningCrawl:
    """Takes answers from its creation on, and holds each back from the bus until the journal has it."""

    def __init__(
        self,
        submitted: JobSubmitted,
        bus: Bus,
        state: Store,
        log: Log,
        reader: Reader | None,
        caller: HookCaller | None,
    ) -> None:
        self._caller = caller
        self._reader = reader
        self._submitted = submitted
        self._bus = bus
        self._state = state
        self._log = log
        self._crawl: Crawl | None = None
        self._resting = Progress(Phase.QUEUED)
        """The progress before there is a crawl, and after."""
        self._early: list[Answered] = []
        self._unjournaled: list[Callable[[], None]] = []
        self._news = asyncio.Event()
        self._much_news = asyncio.Event()
        self._journaling = asyncio.Lock()
        self._closed = False

    def progress(self) -> Progress:
        return self._crawl.progress(time.monotonic()) if self._crawl else self._resting

    def answer(self, answered: Answered, delivery: Delivery) -> None:
        if self._closed:
            delivery.done()
            return
        if self._crawl:
            self._crawl.answer(answered, time.monotonic())
            self._news.set()
        else:
            self._early.append(answered)
        self._unjournaled.append(delivery.done)
        if len(self._unjournaled) >= _JOURNAL_OUTCOMES:
            self._much_news.set()

    async def finish(self, check: Callable[[JobSubmitted], None]) -> None:
        """Crawls on from the journal's end, and stores the ledger. Raises `CrawlError` if there is nothing to save."""
        job, started = self._submitted.job, time.time()
        if await asyncio.to_thread(read_findings, self._state, job):
            self._resting = Progress(Phase.WRITING)
            return
        self._resting = Progress(Phase.STARTING)
        await asyncio.to_thread(check, self._submitted)
        with contextlib.closing(Earlier()) as earlier, contextlib.closing(Recall()) as known:
            await asyncio.to_thread(self._load, earlier, known)
            await self._bus.caught_up()
            crawl = self._crawl = Crawl(self._submitted, earlier, known, self._early, self._log)
            self._early = []
            if self._caller and self._caller.hooks.on_url:
                following = self._follow_screened(crawl, self._caller)
            else:
                following = self._follow(crawl, self._bus.send)
            await run_together(following, self._journal_regularly(crawl))
        if error := why_nothing_is_saved(crawl.scope, crawl.frontier):
            raise CrawlError(error)
        findings = findings_of(crawl.scope, crawl.frontier, crawl.sitemaps, started)
        await self._bus.confirm()
        await asyncio.to_thread(write_ledger, self._state, job, crawl.frontier.ledger(), findings)

    async def checkpoint(self) -> None:
        async with self._journaling:
            crawl = self._crawl
            if crawl is None or self._closed:
                return
            outcomes, crawl.news = crawl.news, []
            finished, self._unjournaled = self._unjournaled, []
            if outcomes:
                await self._bus.flush()
                await asyncio.to_thread(append_to_journal, self._state, self._submitted.job, outcomes)
            for done in finished:
                done()

    def close(self) -> None:
        """Wants no more answers, and lets go of the crawl's memory."""
        self._resting = replace(self.progress(), stalled=False)
        self._closed, self._crawl, self._early = True, None, []
        while self._unjournaled:
            self._unjournaled.pop()()

    def _load(self, earlier: Earlier, known: Recall) -> None:
        """Reads the published run and this one's journal. What had failed in this one gets another chance."""
        state, run = self._state, Run.of(self._submitted)
        if read_run(state, run.job) is None:
            write_run(state, run)
        earlier.load(state, run, fresh=bool(run.options.get("fresh")))
        # A durable bus still holds the pages that are not spooled. Otherwise they were lost with the disk's cache.
        spooled = None
        for outcome in read_journal(state, run.job):
            if spooled is None and not self._bus.durable:
                spooled = spooled_digests(state)
            if not outcome.failed and (spooled is None or not outcome.digest or outcome.digest in spooled):
                known.add(outcome)

    async def _follow_screened(self, crawl: Crawl, caller: HookCaller) -> None:
        def skip(answered: Answered) -> None:
            crawl.answer(answered, time.monotonic())
            self._news.set()

        async def follow() -> None:
            await self._follow(crawl, screen.offer)
            screen.close()

        screen = Screen(caller, self._bus.send, skip)
        await run_together(follow(), screen.run())

    async def _follow(self, crawl: Crawl, send: Callable[[Fetch], None]) -> None:
        reader = self._reader
        if reader:
            reader.attach(self._news.set)
            crawl.on_page = reader.take
        while True:
            now = time.monotonic()
            for fetch in crawl.release(now, reader.room if reader else None):
                send(fetch)
            if crawl.finished:
                self._much_news.set()
                return
            if crawl.silence(now) >= limits.STALL_SECONDS:
                raise CrawlError("For an hour no fetcher or converter has answered any request.")
            wake = crawl.next_wake(now)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if wake == math.inf else wake - now + 0.001):
                    await self._news.wait()
            self._news.clear()

    async def _journal_regularly(self, crawl: Crawl) -> None:
        while not crawl.finished or crawl.news:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_JOURNAL_SECONDS[self._bus.durable]):
                    await self._much_news.wait()
            if not crawl.finished:
                self._much_news.clear()
            await self.checkpoint()
