"""Sends a list of sites to a cluster, and follows their jobs."""

import argparse
import asyncio
from collections import deque
from collections.abc import Mapping
from typing import Any

from sitemill.cli.client import Client, GatewayError
from sitemill.cli.exits import Exit
from sitemill.cli.following import PATIENCE_SECONDS
from sitemill.cli.many import SitesReporter
from sitemill.cli.terminal import write_data, write_error, write_json
from sitemill_shared.api import JobList, JobStatus

_SITES_A_REQUEST = 200
_POLLED_AT_ONCE = 40


async def submit_all(client: Client, bodies: Mapping[str, dict[str, Any]], given: argparse.Namespace) -> Exit:
    sites = list(bodies.values())
    jobs: list[JobStatus] = []
    for start in range(0, len(sites), _SITES_A_REQUEST):
        accepted = await client.post("/jobs/batch", JobList, {"sites": sites[start : start + _SITES_A_REQUEST]})
        jobs += accepted.jobs
        if not given.json:
            write_data("".join(f"{job.id} {job.name}\n" for job in accepted.jobs).encode())
    if not given.wait:
        if given.json:
            write_json(JobList(jobs))
        return Exit.DONE
    try:
        with SitesReporter(given, bodies) as reporter:
            client.be_patient(PATIENCE_SECONDS, reporter.log)
            await _wait(client, deque(jobs), reporter)
    except (asyncio.CancelledError, GatewayError):
        write_error("the jobs go on; 'sitemill status' lists them, and 'sitemill cancel JOB' stops one")
        raise
    return reporter.conclude_all("sites/")


async def _wait(client: Client, waiting: deque[JobStatus], reporter: SitesReporter) -> None:
    """Asks after the jobs in turns, and at once after more of them while they keep turning out to have ended."""
    while waiting:
        asked = [waiting.popleft() for _ in range(min(_POLLED_AT_ONCE, len(waiting)))]
        answers = await asyncio.gather(*(client.get(f"/jobs/{job.id}", JobStatus) for job in asked))
        for job in answers:
            reporter.tally.note(job.name, job.progress)
            if job.state.ended:
                reporter.on_end(job.name, job.summary or job.error or f"The job ended as {job.state}.")
            else:
                waiting.append(job)
        if not all(job.state.ended for job in answers):
            await asyncio.sleep(0.5)
