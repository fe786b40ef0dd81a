"""The discovery service: feeds each job's answers to its `Crawl`, and sends on what that decides."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable

from sitemill.discovery.crawl import Crawl
from sitemill.discovery.findings import findings_of, why_nothing_is_saved
from sitemill_shared.bus import Bus, Delivery, Service
from sitemill_shared.ledger import write_ledger
from sitemill_shared.logs import Log
from sitemill_shared.messages import Answered, CrawlCancelled, CrawlFinished, Job, JobSubmitted, Topic
from sitemill_shared.progress import Progress
from sitemill_shared.store import Site


class Discovery(Service):
    topic = Topic.FRONTIER

    def __init__(self, bus: Bus, site_of: Callable[[Job], Site], log: Log) -> None:
        self._bus = bus
        self._site_of = site_of
        self._log = log
        self._known: set[Job] = set()
        self._crawls: dict[Job, tuple[Crawl, asyncio.Event]] = {}
        self._submitted: asyncio.Queue[JobSubmitted] = asyncio.Queue()
        self._final_progress: dict[Job, Progress] = {}

    def handle(self, delivery: Delivery) -> None:
        message = delivery.message
        if isinstance(message, Answered) and message.job in self._crawls:
            crawl, news = self._crawls[message.job]
            crawl.answer(message, time.monotonic())
            news.set()
        elif isinstance(message, JobSubmitted) and message.job not in self._known:
            self._known.add(message.job)
            self._submitted.put_nowait(message)
        delivery.done()

    def progress(self, job: Job) -> Progress:
        return self._crawls[job][0].progress() if job in self._crawls else self._final_progress.get(job, Progress())

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                group.create_task(self._run_job(await self._submitted.get()))

    async def _run_job(self, submitted: JobSubmitted) -> None:
        job, started = submitted.job, time.time()
        crawl, news = self._crawls[job] = Crawl(submitted, self._log.bind(job=job.id)), asyncio.Event()
        while True:
            now = time.monotonic()
            for fetch in crawl.release(now):
                self._bus.send(fetch)
            if crawl.finished:
                break
            wake = crawl.next_wake(now)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if wake == math.inf else wake - now + 0.001):
                    await news.wait()
            news.clear()
        self._final_progress[job] = crawl.progress()
        del self._crawls[job]
        if error := why_nothing_is_saved(crawl.scope, crawl.frontier):
            self._bus.send(CrawlCancelled(job, error))
            return
        findings = findings_of(crawl.scope, crawl.frontier, crawl.sitemaps, started)
        await asyncio.to_thread(write_ledger, self._site_of(job).state, job, crawl.frontier.ledger(), findings)
        self._bus.send(CrawlFinished(job, submitted.options))
