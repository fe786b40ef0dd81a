"""`sitemill status`: lists a cluster's jobs, or shows one."""

import argparse

from sitemill.cli.exits import Exit
from sitemill.cli.flags import CLUSTER_SETTINGS, add_reporting, add_wait
from sitemill.cli.parser import Parser, UsageError
from sitemill.cli.terminal import write_json
from sitemill_shared import values
from sitemill_shared.errors import OptionError

_LIMIT = 20


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s [JOB] [options]"
    parser.epilog = CLUSTER_SETTINGS
    jobs = parser.add_argument_group("Jobs")
    jobs.add_argument("job", nargs="?", metavar="JOB", help="A job's id. Without it, the newest jobs are listed.")
    jobs.add_argument("--name", metavar="NAME", help="List only this site's jobs.")
    jobs.add_argument("--limit", metavar="N", default=_LIMIT, help=f"List at most this many. Default: {_LIMIT}.")
    add_wait(jobs)
    add_reporting(parser, json="Print the job or the list as JSON; with --wait, the summary.")


def run(given: argparse.Namespace) -> Exit:
    if given.wait and given.job is None:
        raise UsageError("--wait needs a job: sitemill status JOB --wait")
    try:
        limit = values.whole(1)(given.limit)
    except ValueError as error:
        raise OptionError("limit", str(error)) from None

    from sitemill.cli.client import Client, with_client
    from sitemill.cli.following import failures_of, follow
    from sitemill.cli.job_text import show_job, show_jobs
    from sitemill.cli.operands import job_path
    from sitemill_shared.api import MOST_PER_PAGE, JobList, JobStatus
    from sitemill_shared.jobs import read_name

    async def inspect(client: Client) -> Exit:
        job = await client.get(job_path(given.job), JobStatus)
        if given.wait:
            return await follow(client, job, given)
        if given.json:
            write_json(job)
        else:
            show_job(job, await failures_of(client, job))
        return Exit.DONE

    async def list_newest(client: Client) -> Exit:
        name = given.name and read_name(given.name)
        jobs: list[JobStatus] = []
        after = None
        while wanted := min(limit - len(jobs), MOST_PER_PAGE):
            page = await client.get("/jobs", JobList, name=name, after=after, limit=wanted)
            jobs += page.jobs
            if not (after := page.next):
                break
        (write_json if given.json else show_jobs)(JobList(jobs, after))
        return Exit.DONE

    return with_client(list_newest if given.job is None else inspect)
