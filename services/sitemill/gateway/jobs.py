"""Accepts, reads, lists and cancels jobs. All that is held in memory can be lost, so replicas need not agree."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from http import HTTPStatus

import msgspec
from msgspec.structs import replace

from sitemill.gateway.queries import JobsQuery, SitesQuery
from sitemill.gateway.recent import Recent
from sitemill.gateway.refusal import Refusal
from sitemill.gateway.register import JobRequest, Register
from sitemill.gateway.states import status_of
from sitemill.gateway.threads import blocking, for_each
from sitemill_shared.api import JobList, JobStatus, State
from sitemill_shared.board import Report, StoredBoard
from sitemill_shared.bus import Outbox
from sitemill_shared.errors import OutputError
from sitemill_shared.jobs import JOB_ID
from sitemill_shared.limits import MIB
from sitemill_shared.logs import Log
from sitemill_shared.messages import Job, JobCancelled, JobSubmitted, Message
from sitemill_shared.store import StoreUnreachable, check_writable
from sitemill_shared.summary import JobResult

ACKNOWLEDGE_SECONDS = 8.0
RESEND_SECONDS = 30.0
QUIET_SECONDS = 5.0
"""A running job that has been silent for this long may be unable to write."""
PROBE_SECONDS = 5.0


class Jobs:
    def __init__(self, outbox: Outbox, board: StoredBoard, log: Log) -> None:
        self._outbox = outbox
        self._board = board
        self._log = log
        self._register = Register(board.store)
        self._ended = Recent(32 * MIB)
        self._resent: dict[str, float] = {}
        self._probe: tuple[float, asyncio.Future[str]] | None = None

    async def submit(self, messages: Sequence[JobSubmitted]) -> list[JobStatus]:
        """Accepts all the jobs, or raises and leaves none that could run."""
        now = time.time()
        requests = [JobRequest(job=m.job, submitted=now, options=m.options, sealed=m.credentials) for m in messages]
        await for_each(self._write, requests)  # nobody can learn of a job, and so revive it, until it is listed
        try:
            await for_each(lambda request: blocking(self._register.enlist, request.job), requests)
            await self._deliver(messages)
        except (OutputError, Refusal) as error:
            await self._withdraw(requests, str(error))
            raise
        for message in messages:
            self._log.info("job accepted", job=message.job.id, name=message.job.name)
        return [status_of(request, None, None, now) for request in requests]

    async def status(self, job_id: str) -> JobStatus:
        if JOB_ID.fullmatch(job_id) and (status := await self._find(job_id)):
            return status
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no job with this id.")

    async def newest(self, query: JobsQuery) -> JobList:
        """Looks at no more than `limit` jobs, however few of them are in the states that are wanted."""
        limit = query.limit
        if query.state and not query.name:
            ids = await blocking(self._register.newest_in, query.state, query.after, limit + 1)
        else:
            ids = await blocking(self._register.newest, query.name, query.after, limit + 1)
        found = [status for status in await for_each(self._find, ids[:limit]) if status]
        return JobList([each for each in found if not query.state or each.state in query.state], _next(ids, limit))

    async def of_each_site(self, query: SitesQuery) -> JobList:
        async def newest(name: str) -> JobStatus | None:
            ids = await blocking(self._register.newest, name, None, 1)
            return await self._find(ids[0]) if ids else None

        names = await blocking(self._register.names, query.prefix or "", query.after, query.limit + 1)
        found = await for_each(newest, names[: query.limit])
        return JobList([status for status in found if status], _next(names, query.limit))

    async def cancel(self, job_id: str) -> JobStatus:
        status = await self.status(job_id)
        if status.state in (State.PUBLISHED, State.FAILED):
            raise Refusal(HTTPStatus.CONFLICT, f"The job has already ended as {status.state}.")
        if not status.state.ended:
            await self._deliver([JobCancelled(Job(status.id, status.name))])
            self._log.info("job cancelled", job=status.id, name=status.name)
        return status

    async def _write(self, request: JobRequest) -> None:
        await blocking(self._register.write, request)

    async def _deliver(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self._outbox.send(message)
        try:
            await asyncio.wait_for(self._outbox.flush(), ACKNOWLEDGE_SECONDS)
        except TimeoutError:
            error = f"Kafka did not acknowledge the request within {ACKNOWLEDGE_SECONDS:g} seconds."
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, error) from None

    async def _withdraw(self, requests: Sequence[JobRequest], cause: str) -> None:
        """What has been queued cannot be called back, so its cancellation is queued behind it."""
        for request in requests:
            self._outbox.send(JobCancelled(request.job))
        with contextlib.suppress(OutputError):
            await for_each(self._write, [replace(request, withdrawn=cause) for request in requests])

    async def _find(self, job_id: str) -> JobStatus | None:
        if ended := self._ended.get(job_id):
            return msgspec.json.decode(ended, type=JobStatus)
        if not (stored := await blocking(self._read, job_id)):
            return None
        request, report, result = stored
        now = time.time()
        status = status_of(request, report, result, now)
        if result:
            self._ended.put(job_id, msgspec.json.encode(status))
            return status
        if (request.withdrawn or not report) and now - request.submitted > RESEND_SECONDS:
            self._resend(JobCancelled(request.job) if request.withdrawn else request.message)
        running = status.state in (State.RUNNING, State.STALLED)
        if running and report and now - report.updated > QUIET_SECONDS and (denial := await self._denial()):
            return status_of(request, replace(report, error=denial), None, now)
        return status

    def _read(self, job_id: str) -> tuple[JobRequest, Report | None, JobResult | None] | None:
        if not (request := self._register.read(job_id)):
            return None
        result = self._board.result(job_id)  # first, so that the report that is cached with it is no older
        return request, self._board.report(job_id), result

    def _resend(self, message: Message) -> None:
        """A gateway may have died between storing a request and sending it. Discovery ignores repeats."""
        now = time.monotonic()
        while self._resent and now - self._resent[oldest := next(iter(self._resent))] > RESEND_SECONDS:
            del self._resent[oldest]
        if message.job.id not in self._resent:
            self._resent[message.job.id] = now
            self._outbox.send(message)
            self._log.info("job sent again", job=message.job.id, name=message.job.name)

    async def _denial(self) -> str:
        """Why the store denies writes, if it does. Requests share one probe."""
        now = time.monotonic()
        if self._probe is None or (self._probe[1].done() and now - self._probe[0] > PROBE_SECONDS):
            self._probe = now, asyncio.ensure_future(blocking(self._try_write))
        return await asyncio.shield(self._probe[1])

    def _try_write(self) -> str:
        try:
            check_writable(self._board.store)
        except StoreUnreachable:
            pass  # the services wait for it
        except OutputError as error:
            return str(error)
        return ""


def _next(listed: Sequence[str], limit: int) -> str | None:
    return listed[limit - 1] if len(listed) > limit else None
