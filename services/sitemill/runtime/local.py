"""Runs all four services in this process, over a bus in memory and a folder."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from sitemill.converter.pool import WorkerPool
from sitemill.runtime.machine import usable_cores
from sitemill.runtime.workspace import Workspace
from sitemill_shared.board import Board
from sitemill_shared.bus.memory import MemoryBus
from sitemill_shared.credentials import pack_credentials, unpack_credentials
from sitemill_shared.errors import CrawlError, OptionError, OutputError, StoreError
from sitemill_shared.jobs import default_name, job_options, new_job
from sitemill_shared.logs import Log
from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.options import Options
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending
from sitemill_shared.store import Site
from sitemill_shared.summary import JobResult, Summary

_MOST_WORKERS = 6  # one event loop cannot feed more
_PROGRESS_SECONDS = 0.1
_SILENT = Log()


@dataclass(frozen=True)
class LocalCrawl:
    summary: Summary
    job: Job
    workspace: Workspace

    @property
    def site(self) -> Site:
        return self.workspace.site


async def crawl_locally(
    options: Options, *, log: Log = _SILENT, on_progress: Callable[[Progress], None] | None = None
) -> LocalCrawl:
    """Crawls one site and publishes it, or raises a `SitemillError` that says why not."""
    if not options.starts:
        raise OptionError("urls", "give at least one URL, glob or folder")
    with contextlib.closing(WorkerPool(_worker_count(options), renderer=options.renderer_class)) as pool:
        pool.start()  # before the imports below, so that the workers load theirs meanwhile
        from sitemill.converter.selectors import check_selectors
        from sitemill.runtime.resuming import job_to_run

        check_selectors(options)
        workspace = Workspace(options, log)
        custom = options.renderer_class is not None
        submitted = JobSubmitted(
            new_job(default_name(options)), job_options(options), pack_credentials(options), custom
        )

        async with workspace.opened_in_thread():
            job = await workspace.in_thread(lambda: job_to_run(workspace.site, submitted, log))
            result = await _run_job(replace(submitted, job=job), options, workspace, pool, log, on_progress)
    if result.summary is None:
        if result.ending is Ending.UNWRITABLE and not options.folder:
            raise StoreError(f"{result.error} Once that is mended, the same command goes on where this one stopped.")
        raise (CrawlError if result.ending is Ending.FAILED else OutputError)(result.error)
    return LocalCrawl(result.summary, job, workspace)


def _worker_count(options: Options) -> int:
    pages = len(options.starts) if options.max_depth == 0 and not options.folder else options.max_pages
    return min(usable_cores(), _MOST_WORKERS, pages or _MOST_WORKERS)


async def _run_job(
    submitted: JobSubmitted,
    options: Options,
    workspace: Workspace,
    pool: WorkerPool,
    log: Log,
    on_progress: Callable[[Progress], None] | None,
) -> JobResult:
    from sitemill.aggregator.service import Aggregator
    from sitemill.converter.service import Converter
    from sitemill.discovery.service import Discovery
    from sitemill.fetcher.service import Driver, Fetcher

    driver: Driver
    if options.folder:
        from sitemill.fetcher.folder import FolderDriver

        driver = FolderDriver(options.folder)
    else:
        from sitemill.fetcher.http import HttpDriver
        from sitemill.fetcher.network import Network

        ca_bundle = os.fspath(options.ca_bundle) if options.ca_bundle else None
        driver = HttpDriver(Network(options.proxy, ca_bundle), unpack_credentials, pool.backlog)

    job, bus = submitted.job, MemoryBus()
    board = Board(lambda _: workspace.site)
    discovery = Discovery(bus, board, log)
    ended: asyncio.Future[JobResult] = asyncio.get_running_loop().create_future()
    step, progress = "", Progress()

    def report(**changes: object) -> None:
        nonlocal progress
        if on_progress:
            now = discovery.progress(job)
            progress = now if now and now.phase is not Phase.QUEUED else progress
            on_progress(replace(progress, step=step, **changes))

    def on_step(_: Job, name: str) -> None:
        nonlocal step
        step = name
        report()

    def on_result(result: JobResult) -> None:
        if not ended.done():
            report()
            ended.set_result(result)

    aggregator = Aggregator(bus, board, log, on_step, on_result)
    serving = asyncio.create_task(bus.serve(discovery, Fetcher(bus, driver), Converter(bus, pool, log), aggregator))
    try:
        bus.send(submitted)
        while not ended.done():
            report()
            workspace.check()
            either: list[asyncio.Future[JobResult] | asyncio.Future[None]] = [ended, serving]
            await asyncio.wait(either, timeout=_PROGRESS_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if serving.done():
                serving.result()
    finally:
        if not ended.done():
            workspace.stop_waiting()
        serving.cancel()
        await asyncio.wait([serving])
    step = ""
    report(phase=Phase.DONE)
    return ended.result()
