"""The discovery service: sees each job through from its submission to its end, one at a time for each site."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sitemill.discovery.running import Reader, RunningCrawl
from sitemill_shared.board import HEARTBEAT_SECONDS, Board, Report
from sitemill_shared.bus import Bus, Delivery, Service, run_together
from sitemill_shared.errors import OutputError, SitemillError
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.journal import journal_prefix
from sitemill_shared.ledger import messages_prefix
from sitemill_shared.logs import Log
from sitemill_shared.messages import (
    Answered,
    CrawlCancelled,
    CrawlFinished,
    Job,
    JobCancelled,
    JobEnded,
    JobSubmitted,
    Topic,
)
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending
from sitemill_shared.store import clear

if TYPE_CHECKING:
    from sitemill_shared.metrics import DiscoveryMetrics, PageCounter

CRAWLS_AT_ONCE = 500

_REPEAT_SECONDS = 30.0
_REPORTS_PER_SECOND = 20


@dataclass(eq=False)
class _OpenJob:
    submitted: JobSubmitted
    partition: int
    crawl: RunningCrawl
    log: Log
    counter: "PageCounter | None"
    unaccepted: list[Delivery] = field(default_factory=list)
    """Its submission, until the board has it."""
    awaiting_end: list[Delivery] = field(default_factory=list)
    turn: asyncio.Event = field(default_factory=asyncio.Event)
    cancelled: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Future[JobEnded] = field(default_factory=asyncio.Future)

    @property
    def job(self) -> Job:
        return self.submitted.job


class Discovery(Service):
    topic = Topic.FRONTIER

    def __init__(
        self,
        bus: Bus,
        board: Board,
        log: Log,
        check_output: Callable[[JobSubmitted], None] = lambda _: None,
        reader: Reader | None = None,
        caller: HookCaller | None = None,
        metrics: "DiscoveryMetrics | None" = None,
    ) -> None:
        """`check_output` blocks, and raises `OutputError` for a job that could never be published."""
        self._bus = bus
        self._board = board
        self._log = log
        self._check_output = check_output
        self._reader = reader
        self._caller = caller
        self._metrics = metrics
        self._jobs: dict[Job, _OpenJob] = {}
        self._lines: dict[str, deque[_OpenJob]] = {}
        self._unstarted: asyncio.Queue[_OpenJob] = asyncio.Queue()
        self._room = asyncio.Semaphore(CRAWLS_AT_ONCE)
        self._crawling: set[_OpenJob] = set()
        self._before_recovery: list[Delivery] | None = []

    def handle(self, delivery: Delivery) -> None:
        if self._before_recovery is not None:
            self._before_recovery.append(delivery)
            return
        message = delivery.message
        match message, self._jobs.get(message.job):
            case Answered() as answered, _OpenJob() as job:
                if job.counter:
                    job.counter.hear(answered.outcome)
                job.crawl.answer(answered, delivery)
            case JobSubmitted() as submitted, None:
                self._open(submitted, delivery.partition).unaccepted.append(delivery)
            case JobCancelled(), _OpenJob() as job:
                job.awaiting_end.append(delivery)
                job.cancelled.set()
            case JobCancelled(), None:
                self._bus.send(CrawlCancelled(message.job))
                delivery.done()
            case JobEnded() as ended, _OpenJob() as job if not job.ended.done():
                job.awaiting_end.append(delivery)
                job.ended.set_result(ended)
            case _:
                delivery.done()

    def progress(self, job: Job) -> Progress | None:
        return self._jobs[job].crawl.progress() if job in self._jobs else None

    def all_progress(self) -> list[Progress]:
        return [job.crawl.progress() for job in self._jobs.values()]

    async def run(self) -> None:
        for partition in self._bus.partitions:
            for submitted in await asyncio.to_thread(self._board.accepted, partition):
                self._open(submitted, partition, resumed=True)
        deliveries, self._before_recovery = self._before_recovery or [], None
        for delivery in deliveries:
            try:
                self.handle(delivery)
            except Exception as error:
                delivery.crashed(error)
        async with asyncio.TaskGroup() as group:
            while True:
                group.create_task(self._see_through(await self._unstarted.get()))

    async def checkpoint(self) -> None:
        await asyncio.gather(*(job.crawl.checkpoint() for job in self._crawling), return_exceptions=True)

    def _open(self, submitted: JobSubmitted, partition: int, resumed: bool = False) -> _OpenJob:
        log = self._log.bind(job=submitted.job.id, site=submitted.job.name)
        if self._caller:  # a gateway knows nothing of the operator's hooks
            submitted = replace(submitted, custom=True)
        state = self._board.site_of(submitted.job).state
        counter = self._metrics.counter(resumed) if self._metrics else None
        crawl = RunningCrawl(submitted, self._bus, state, log, self._reader or counter, self._caller)
        job = self._jobs[submitted.job] = _OpenJob(submitted, partition, crawl, log, counter)
        line = self._lines.setdefault(job.job.name, deque())
        line.append(job)
        line[0].turn.set()
        self._unstarted.put_nowait(job)
        return job

    async def _see_through(self, job: _OpenJob) -> None:
        """Only the aggregator ends a job. The crawl's end is repeated until it has."""
        crawling = asyncio.create_task(self._crawl(job, time.time()))
        cancelled = asyncio.create_task(job.cancelled.wait())
        try:
            await asyncio.wait([crawling, cancelled, job.ended], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
            end = crawling.result() if crawling.done() else CrawlCancelled(job.job)
        finally:
            cancelled.cancel()
            crawling.cancel()
            await asyncio.wait([crawling])
        job.crawl.close()
        while not job.ended.done():
            self._bus.send(end)
            await asyncio.wait([job.ended], timeout=_REPEAT_SECONDS)
        line = self._lines[job.job.name]
        line.remove(job)
        if line:
            line[0].turn.set()
        else:
            del self._lines[job.job.name]
        while self._bus.durable and not await asyncio.to_thread(self._clear, job, job.ended.result()):
            await asyncio.sleep(2)
        del self._jobs[job.job]
        for delivery in (*job.unaccepted, *job.awaiting_end):
            delivery.done()

    async def _crawl(self, job: _OpenJob, arrived: float) -> CrawlFinished | CrawlCancelled:
        try:
            if await asyncio.to_thread(self._board.result, job.job.id):
                return CrawlCancelled(job.job)  # the aggregator answers that it has ended
            if job.unaccepted:
                await asyncio.to_thread(self._board.accept, job.submitted, job.partition, arrived)
                job.unaccepted.pop().done()
            if not job.turn.is_set() or self._room.locked():
                await self._report(job)
            await job.turn.wait()
            async with self._room:
                await self._crawl_in_turn(job)
            return CrawlFinished(job.job, job.submitted.options)
        except SitemillError as error:
            return CrawlCancelled(job.job, str(error), Ending.of(error))
        except Exception as error:
            job.log.error("job crashed", exc_info=error)
            fault = f"The crawl hit a fault in sitemill: {type(error).__name__}: {error}"
            return CrawlCancelled(job.job, fault, Ending.FAILED)

    async def _crawl_in_turn(self, job: _OpenJob) -> None:
        async def crawl() -> None:
            await job.crawl.finish(self._check_output)
            finished.set()

        finished = asyncio.Event()
        self._crawling.add(job)
        try:
            await run_together(crawl(), self._report_until(finished, job))
        finally:
            self._crawling.discard(job)

    async def _report_until(self, finished: asyncio.Event, job: _OpenJob) -> None:
        """The more jobs there are, the less often each reports."""
        reported, due = None, 0.0
        while self._bus.durable and not finished.is_set():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(0.3 + len(self._crawling) / _REPORTS_PER_SECOND, HEARTBEAT_SECONDS / 2)):
                    await finished.wait()
            if (progress := job.crawl.progress()) != reported or time.monotonic() >= due:
                reported, due = progress, time.monotonic() + HEARTBEAT_SECONDS / 2
                await self._report(job)

    async def _report(self, job: _OpenJob) -> None:
        report = Report(progress=job.crawl.progress(), updated=time.time())
        await asyncio.to_thread(self._board.post_report, job.job, report)

    def _clear(self, job: _OpenJob, ended: JobEnded) -> bool:
        """Removes an ended job's working data, and says whether the store allowed that."""
        state = self._board.site_of(job.job).state
        try:
            if ended.error:
                report = Report(progress=Progress(Phase.DONE), updated=time.time(), error=ended.error)
                self._board.post_report(job.job, report)
            self._board.forget(job.job, job.partition)
        except OutputError:
            return False
        with contextlib.suppress(OutputError):  # the site's next publication tidies again
            clear(state, messages_prefix(job.job))
            if not ended.published:
                clear(state, journal_prefix(job.job))
        return True
