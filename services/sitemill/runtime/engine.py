"""All four services in this process, over a bus in memory, for any number of crawls side by side."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, Self

from msgspec.structs import replace

from sitemill.aggregator.service import Aggregator
from sitemill.converter.pool import WorkerPool
from sitemill.discovery.running import Reader
from sitemill.discovery.service import Discovery
from sitemill.fetcher.service import Fetcher
from sitemill.runtime.drivers import local_driver
from sitemill.runtime.hooked import converter_for
from sitemill.runtime.resuming import forget_run, job_to_run
from sitemill.runtime.workspace import Workspace
from sitemill_shared.board import Board
from sitemill_shared.bus.memory import MemoryBus
from sitemill_shared.credentials import pack_credentials
from sitemill_shared.errors import CrawlError, OutputError, StoreError
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.hooks import Hooks
from sitemill_shared.jobs import job_options, new_job
from sitemill_shared.logs import Log
from sitemill_shared.messages import Job, JobSubmitted, Message, PageConverted
from sitemill_shared.options import Options
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending
from sitemill_shared.store import Site
from sitemill_shared.summary import JobResult, Summary

_PROGRESS_SECONDS = 0.1

OnProgress = Callable[[Progress], object]


class PageReader(Reader, Protocol):
    def hold(self, page: PageConverted) -> None:
        """Is shown each record before the outcome that names it."""


@dataclass(frozen=True)
class LocalCrawl:
    summary: Summary
    job: Job
    workspace: Workspace

    @property
    def site(self) -> Site:
        return self.workspace.site


@dataclass
class _Crawl:
    workspace: Workspace
    on_progress: OnProgress | None
    progress: Progress = field(default_factory=Progress)
    ended: asyncio.Future[JobResult] = field(default_factory=asyncio.Future)


class Engine:
    """Serves within its block. `options` say how to reach the sites; each crawl brings its own for all the rest."""

    def __init__(self, options: Options, pool: WorkerPool, log: Log, hooks: Hooks, reader: PageReader | None) -> None:
        self._log = log
        self._reader = reader
        self._caller = caller = HookCaller(hooks, log, halting=True) if hooks else None
        self._custom = bool(options.renderer_class or reader or caller)
        self._crawls: dict[Job, _Crawl] = {}
        self._sites: dict[Job, Site] = {}
        self._bus = bus = MemoryBus(self._show_reader if reader else None)
        board = Board(self._sites.__getitem__)
        self._discovery = Discovery(bus, board, log, reader=reader, caller=caller)
        self._services = (
            self._discovery,
            Fetcher(bus, local_driver(options, pool.backlog)),
            converter_for(bus, pool, log, caller),
            Aggregator(bus, board, log, self._on_step, self._on_result, caller),
        )

    async def __aenter__(self) -> Self:
        self._serving = asyncio.create_task(self._bus.serve(*self._services))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop()

    @property
    def stopped(self) -> bool:
        return self._serving.done()

    async def crawl(
        self, options: Options, name: str, workspace: Workspace, on_progress: OnProgress | None = None
    ) -> LocalCrawl:
        """Crawls one site and publishes it, or raises a `SitemillError` that says why not.

        Being cancelled, or any other error, stops the whole engine: nothing may write once the lock is let go.
        """
        submitted = JobSubmitted(new_job(name), job_options(options), pack_credentials(options), self._custom)
        async with workspace.opened_in_thread():
            job = await workspace.in_thread(lambda: job_to_run(workspace.site, submitted, self._log))
            self._sites[job], self._crawls[job] = workspace.site, _Crawl(workspace, on_progress)
            try:
                result = await self._follow(replace(submitted, job=job))
            except BaseException:
                await self._stop()
                if self._custom:
                    await self._forget(workspace, job)
                raise
            finally:
                del self._crawls[job]
            if self._custom and result.ending is Ending.UNWRITABLE:
                await self._forget(workspace, job)
        if result.summary is None:
            if result.ending is Ending.UNWRITABLE and not (options.folder or self._custom):
                raise StoreError(f"{result.error} Once that is mended, the same command goes on where it stopped.")
            raise (CrawlError if result.ending is Ending.FAILED else OutputError)(result.error)
        return LocalCrawl(result.summary, job, workspace)

    async def _forget(self, workspace: Workspace, job: Job) -> None:
        """For a run that could never be resumed."""
        with contextlib.suppress(OutputError):
            await workspace.in_thread(lambda: forget_run(workspace.site, job))

    async def _follow(self, submitted: JobSubmitted) -> JobResult:
        crawl = self._crawls[submitted.job]
        self._bus.send(submitted)
        either: list[asyncio.Future[JobResult] | asyncio.Future[None]] = [crawl.ended, self._serving]
        while not crawl.ended.done():
            self._report(submitted.job)
            crawl.workspace.check()
            await asyncio.wait(either, timeout=_PROGRESS_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if self._caller and self._caller.failure:
                raise self._caller.failure
            if self._serving.done():
                self._serving.result()
        self._report(submitted.job, phase=Phase.DONE, step="")
        return crawl.ended.result()

    async def _stop(self) -> None:
        for crawl in self._crawls.values():
            if not crawl.ended.done():
                crawl.workspace.stop_waiting()
        if not self._serving.cancelling():
            self._serving.cancel()
        await asyncio.wait([self._serving])

    def _report(self, job: Job, **changes: object) -> None:
        crawl = self._crawls.get(job)
        if crawl and crawl.on_progress:
            now = self._discovery.progress(job)
            if now and now.phase is not Phase.QUEUED:
                crawl.progress = replace(now, step=crawl.progress.step)
            crawl.progress = replace(crawl.progress, **changes)
            crawl.on_progress(crawl.progress)

    def _on_step(self, job: Job, step: str) -> None:
        self._report(job, step=step)

    def _on_result(self, result: JobResult) -> None:
        if (crawl := self._crawls.get(result.job)) and not crawl.ended.done():
            self._report(result.job)
            crawl.ended.set_result(result)

    def _show_reader(self, message: Message) -> None:
        if self._reader and isinstance(message, PageConverted):
            self._reader.hold(message)
