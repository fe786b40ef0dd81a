"""`sitemill cancel`: stops a cluster's job."""

import argparse
import sys
import time

from sitemill.cli.exits import Exit
from sitemill.cli.flags import CLUSTER_SETTINGS, add_reporting
from sitemill.cli.parser import Parser
from sitemill.cli.terminal import printable, write_json, write_text
from sitemill_shared.errors import SitemillError

_CONFIRM_SECONDS = 10.0
_POLL_SECONDS = 0.2


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s JOB [options]"
    parser.epilog = CLUSTER_SETTINGS
    parser.add_argument_group("Job").add_argument("job", metavar="JOB", help="The id that 'sitemill submit' printed.")
    add_reporting(parser, json="Print the job as JSON.", verbose=False)


def run(given: argparse.Namespace) -> Exit:
    import asyncio

    from sitemill.cli.client import Client, with_client
    from sitemill.cli.operands import job_path
    from sitemill_shared.api import JobStatus, State
    from sitemill_shared.logs import Log

    path = job_path(given.job)

    async def cancel(client: Client) -> JobStatus:
        job = await client.post(f"{path}/cancel", JobStatus)
        client.be_patient(_CONFIRM_SECONDS, Log())
        deadline = time.monotonic() + _CONFIRM_SECONDS
        while not job.state.ended and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
            job = await client.get(path, JobStatus)
        return job

    job = with_client(cancel)
    if job.state in (State.PUBLISHED, State.FAILED):
        raise SitemillError(f"The job ended as {job.state} before it could be cancelled.")
    if given.json:
        write_json(job)
    elif not given.silent:
        pending = f"The cluster will cancel {job.id}, which is still {job.state}."
        write_text(sys.stderr, printable(f"Cancelled {job.id} ({job.name})." if job.state.ended else pending) + "\n")
    return Exit.DONE
