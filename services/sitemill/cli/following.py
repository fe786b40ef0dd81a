"""Follows a cluster's job to its end, with the display, summary and exit code of a local crawl."""

import argparse
import asyncio
import contextlib
import time
from datetime import datetime
from typing import NamedTuple

from sitemill.cli.client import Client, GatewayError
from sitemill.cli.exits import Exit
from sitemill.cli.reporter import Reporter
from sitemill.cli.terminal import write_error
from sitemill_shared.api import MOST_PER_PAGE, JobStatus, ManifestPage, State
from sitemill_shared.errors import CrawlError

PATIENCE_SECONDS = 600.0
_FIRST_POLL_SECONDS = 0.1
_POLL_SECONDS = 1.0


class FailedUrl(NamedTuple):
    url: str
    error: str


async def follow(client: Client, job: JobStatus, given: argparse.Namespace) -> Exit:
    """Takes the flags of `flags.add_reporting`. However the wait ends, the job is left alone."""
    elapsed = 0 if job.state is State.QUEUED else time.time() - datetime.fromisoformat(job.submitted).timestamp()
    try:
        with Reporter(given, max(elapsed, 0)) as reporter:
            client.be_patient(PATIENCE_SECONDS, reporter.log)
            job = await _wait(client, job, reporter)
    except (asyncio.CancelledError, GatewayError):
        write_error(f"the job goes on; follow it with 'sitemill status {job.id} --wait'")
        write_error(f"or stop it with 'sitemill cancel {job.id}'")
        raise
    if job.summary is None:
        raise CrawlError(job.error or f"The job ended as {job.state}.")
    failures = await failures_of(client, job)
    for failure in failures:
        reporter.log.debug("failed", url=failure.url, error=failure.error)
    if reporter.wants_changes(job.summary):
        await _list_changes(client, job, reporter)
    return reporter.conclude(job.summary, location_of(job), failures)


def location_of(job: JobStatus) -> str:
    return f"sites/{job.name}"


async def failures_of(client: Client, job: JobStatus) -> list[FailedUrl]:
    """The first of a published job's failures; none if a later job has replaced the list."""
    if job.summary is None or job.summary.complete:
        return []
    try:
        page = await client.get(f"/jobs/{job.id}/failures", ManifestPage, limit=MOST_PER_PAGE)
    except GatewayError:
        return []
    return [FailedUrl(line.url, line.detail or str(line.reason)) for line in page.lines]


async def _list_changes(client: Client, job: JobStatus, reporter: Reporter) -> None:
    path, after = f"/sites/{job.name}/manifest", None
    with contextlib.suppress(GatewayError):  # a later job has replaced the list
        while True:
            page = await client.get(path, ManifestPage, change="new,changed,removed", after=after, limit=MOST_PER_PAGE)
            reporter.list_changes(page.lines)
            if not (after := page.next):
                return


async def _wait(client: Client, job: JobStatus, reporter: Reporter) -> JobStatus:
    pause = _FIRST_POLL_SECONDS
    while not job.state.ended:
        reporter.on_progress(job.progress)
        await asyncio.sleep(pause)
        pause = min(pause * 1.2, _POLL_SECONDS)
        earlier, job = job.state, await client.get(f"/jobs/{job.id}", JobStatus)
        if job.state is State.STALLED and earlier is not State.STALLED:
            reporter.log.warning("the job has stalled; check that the cluster's services are running")
    return job
