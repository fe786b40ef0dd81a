"""Decides a job's state from what the bucket says of it. There is no I/O here."""

import time

from msgspec.structs import replace

from sitemill.gateway.register import JobRequest
from sitemill_shared.api import JobStatus, State
from sitemill_shared.board import HEARTBEAT_SECONDS, Report
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending
from sitemill_shared.summary import JobResult

STALLED_SECONDS = 4 * HEARTBEAT_SECONDS

_CRAWLING = (Phase.STARTING, Phase.SITEMAPS, Phase.CRAWLING)
_ENDINGS = {Ending.PUBLISHED: State.PUBLISHED, Ending.CANCELLED: State.CANCELLED}


def state_after(result: JobResult) -> State:
    return _ENDINGS.get(result.ending, State.FAILED)


def status_of(request: JobRequest, report: Report | None, result: JobResult | None, now: float) -> JobStatus:
    progress = report.progress if report else Progress(Phase.QUEUED)
    state, error = State.RUNNING, ""
    if result:
        state, error = state_after(result), result.error
    elif report and report.error:
        state, error = State.FAILED, report.error
    elif request.withdrawn:
        state = State.CANCELLED
    elif not report or progress.phase is Phase.QUEUED:
        state = State.QUEUED
    elif progress.phase in _CRAWLING and (progress.stalled or now - report.updated > STALLED_SECONDS):
        state = State.STALLED
    if state is State.CANCELLED and request.withdrawn:
        error = f"The job was not accepted. {request.withdrawn}"
    if state.ended:
        progress = replace(progress, phase=Phase.DONE, current_url="", step="")
    return JobStatus(
        id=request.job.id,
        name=request.job.name,
        state=state,
        submitted=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(request.submitted)),
        options=request.options,
        progress=replace(progress, stalled=state is State.STALLED),
        error=error or None,
        summary=result.summary if result else None,
        reported=report.updated if report else None,
    )
