"""The aggregator service: spools each job's pages, and publishes them when the crawl has finished."""

import asyncio
import concurrent.futures
import contextvars
import math
import threading
import time
import weakref
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from sitemill.aggregator.hooking import BlockingHooks
from sitemill.aggregator.publishing import End, conclude, discard
from sitemill.aggregator.results import read_result
from sitemill.aggregator.spool import SEGMENT_BYTES
from sitemill_shared.board import Board
from sitemill_shared.bus import Bus, Delivery, Service
from sitemill_shared.errors import OutputError
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.limits import MIB
from sitemill_shared.logs import Log
from sitemill_shared.messages import CrawlCancelled, CrawlFinished, Job, JobEnded, PageConverted, Topic
from sitemill_shared.reasons import Ending
from sitemill_shared.spool import write_segment
from sitemill_shared.summary import JobResult

_SPOOL_SECONDS = {False: 1.0, True: 15.0}
"""By whether the bus is durable, and so holds the latest pages itself."""
_UNSPOOLED_BYTES = 32 * MIB
_PUBLISHERS = 4
_REMEMBERED_JOBS = 10_000


@dataclass
class _OpenJob:
    job: Job
    records: dict[bytes, bytes] = field(default_factory=dict)
    size: int = 0
    unstored: list[Callable[[], None]] = field(default_factory=list)
    """The `done` of each delivery in `records`."""
    waiting_since: float = 0.0
    spooling: asyncio.Lock = field(default_factory=asyncio.Lock)
    checked: bool = False
    """The store has been asked whether the job ended before this process began."""
    end: End | None = None
    awaiting_end: list[Callable[[], None]] = field(default_factory=list)


class _Stopped(Exception):
    """Ends publishing between two batches; the stored plan lets the next process go on."""


class Aggregator(Service):
    """Holds nothing in memory but pages whose delivery is not yet done."""

    topic = Topic.PAGES

    def __init__(
        self,
        bus: Bus,
        board: Board,
        log: Log,
        on_step: Callable[[Job, str], None] = lambda job, step: None,
        on_result: Callable[[JobResult], None] = lambda result: None,
        caller: HookCaller | None = None,
    ) -> None:
        self._caller = caller
        self._bus = bus
        self._board = board
        self._log = log
        self._on_step = on_step
        self._on_result = on_result
        self._open: dict[Job, _OpenJob] = {}
        self._ended: dict[Job, JobEnded] = {}
        self._site_locks: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()
        self._work: asyncio.Queue[Callable[[], Coroutine[None, None, None]]] = asyncio.Queue()
        self._spoolers = ThreadPoolExecutor(thread_name_prefix="sitemill-spool")
        self._publishers = ThreadPoolExecutor(_PUBLISHERS, "sitemill-publish")
        self._stopping = threading.Event()

    def handle(self, delivery: Delivery) -> None:
        message = delivery.message
        if message.job in self._ended:
            if not isinstance(message, PageConverted):
                self._bus.send(self._ended[message.job])
            delivery.done()
            return
        job = self._open.get(message.job) or self._open.setdefault(message.job, _OpenJob(message.job))
        if isinstance(message, CrawlFinished | CrawlCancelled):
            job.awaiting_end.append(delivery.done)
            self._end(job, message)
        elif isinstance(message, PageConverted) and not job.end:
            self._gather(job, message, delivery.done)
        else:
            job.awaiting_end.append(delivery.done)

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._spool_regularly())
                while True:
                    work = await self._work.get()
                    group.create_task(work())
        finally:
            self._stopping.set()
            await asyncio.to_thread(self._join_threads)

    async def checkpoint(self) -> None:
        busy = [job for job in self._open.values() if job.unstored or job.spooling.locked()]
        await asyncio.gather(*map(self._spool, busy))

    def _join_threads(self) -> None:
        self._spoolers.shutdown()
        self._publishers.shutdown()

    def _gather(self, job: _OpenJob, page: PageConverted, done: Callable[[], None]) -> None:
        if not job.unstored:
            job.waiting_since = time.monotonic()
        job.records[page.digest] = page.record
        job.unstored.append(done)
        job.size += len(page.record)
        if job.size >= SEGMENT_BYTES:
            job.size = 0
            self._work.put_nowait(partial(self._spool, job))

    async def _spool_regularly(self) -> None:
        while True:
            await asyncio.sleep(0.25)
            crowded = sum(job.size for job in self._open.values()) > _UNSPOOLED_BYTES
            due = math.inf if crowded else time.monotonic() - _SPOOL_SECONDS[self._bus.durable]
            for job in self._open.values():
                if job.unstored and job.waiting_since <= due and not job.spooling.locked():
                    self._work.put_nowait(partial(self._spool, job))

    async def _spool(self, job: _OpenJob) -> None:
        async with job.spooling:
            records, deliveries = job.records, job.unstored
            if not records:
                return
            job.records, job.unstored, job.size = {}, [], 0
            try:
                loop = asyncio.get_running_loop()
                result = await loop.run_in_executor(self._spoolers, self._store, job, records)
            except OutputError as error:
                result = JobResult(job.job, Ending.of(error), str(error))
            except asyncio.CancelledError:  # the caller of `checkpoint` has gone, and the write may not have begun
                job.records.update(records)
                job.unstored += deliveries
                raise
            if result:
                job.awaiting_end += deliveries
                self._end(job, result)
                job.end = result  # also in place of a "crawl finished" that waits for these pages
            else:
                for done in deliveries:
                    done()

    def _store(self, job: _OpenJob, records: dict[bytes, bytes]) -> JobResult | None:
        """Writes a segment, unless the job turns out to have a result."""
        state = self._board.site_of(job.job).state
        if not job.checked and (result := self._board.result(job.job.id) or read_result(state, job.job)):
            return result
        job.checked = True
        write_segment(state, job.job, records)
        return None

    def _end(self, job: _OpenJob, end: End) -> None:
        if not job.end:
            job.end = end
            self._work.put_nowait(partial(self._conclude, job))

    async def _conclude(self, open_job: _OpenJob) -> None:
        job, loop = open_job.job, asyncio.get_running_loop()
        await self._spool(open_job)
        assert open_job.end
        async with self._site_locks.setdefault(job.name, asyncio.Lock()):
            await self._bus.confirm()
            # An end without publishing is quick, so it does not wait behind other sites' publications.
            threads = self._publishers if isinstance(open_job.end, CrawlFinished) else self._spoolers
            settle = partial(self._settle, open_job.end, self._stepper(job), self._blocking_hooks())
            result, ended = await loop.run_in_executor(threads, settle)
        self._on_result(result)
        del self._open[job]
        self._ended[job] = ended
        if len(self._ended) > _REMEMBERED_JOBS:
            del self._ended[next(iter(self._ended))]
        self._bus.send(ended)
        for done in open_job.awaiting_end:
            done()

    def _settle(
        self, end: End, on_step: Callable[[str], None], hooks: BlockingHooks | None
    ) -> tuple[JobResult, JobEnded]:
        """Gives the job a result, unless it has one, and posts it."""
        job, site, log = end.job, self._board.site_of(end.job), self._log.bind(job=end.job.id, site=end.job.name)
        result, unposted = None, ""
        try:
            if not (result := self._board.result(job.id)):
                result = self._result_of(end, on_step, hooks, log)
                on_step("result")
                self._board.post_result(result)
            resumable = result.ending is Ending.UNWRITABLE and not self._bus.durable
            if result.ending is not Ending.PUBLISHED and not resumable:
                discard(site, job)
        except OutputError as error:
            result = result or JobResult(job, Ending.of(error), str(error))
            unposted = result.error or str(error)
            log.debug("the store did not take the job's end", cause=str(error))
        return result, JobEnded(job, result.ending is Ending.PUBLISHED, unposted)

    def _result_of(self, end: End, on_step: Callable[[str], None], hooks: BlockingHooks | None, log: Log) -> JobResult:
        try:
            return conclude(self._board.site_of(end.job), end, on_step, hooks)
        except _Stopped:
            raise
        except Exception as error:
            log.error("publishing crashed", exc_info=error)
            fault = f"Publishing hit a fault in sitemill: {type(error).__name__}: {error}"
            return JobResult(end.job, Ending.FAILED, fault)

    def _stepper(self, job: Job) -> Callable[[str], None]:
        """What the publishing thread calls between batches. It returns only while this replica owns the job."""
        loop = asyncio.get_running_loop()
        current = ""

        def on_step(step: str) -> None:
            nonlocal current
            self._wait_for(asyncio.run_coroutine_threadsafe(self._bus.confirm(), loop) if self._bus.durable else None)
            if step != current:
                current = step
                loop.call_soon_threadsafe(self._on_step, job, step)

        return on_step

    def _blocking_hooks(self) -> BlockingHooks | None:
        if not (caller := self._caller):
            return None
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()

        def call(name: str, event: object, url: str) -> None:
            calling = context.run(asyncio.run_coroutine_threadsafe, caller.call(name, event, url), loop)
            self._wait_for(calling)
            calling.result()

        return BlockingHooks(caller, call)

    def _wait_for(self, work: concurrent.futures.Future[None] | None) -> None:
        """Blocks the publishing thread for work on the loop, and ends it there if the service stops."""
        while not self._stopping.is_set() and work and not concurrent.futures.wait([work], 0.1).done:
            pass
        if self._stopping.is_set():
            if work:
                work.cancel()
            raise _Stopped
