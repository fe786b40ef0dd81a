"""`sitemill submit`: sends a crawl to a cluster."""

import argparse

from sitemill.cli.exits import Exit
from sitemill.cli.flags import CLUSTER_SETTINGS, add_options, add_reporting, add_wait, read_options
from sitemill.cli.parser import Parser, UsageError
from sitemill.cli.terminal import write_data, write_json
from sitemill_shared.errors import OptionError
from sitemill_shared.options import DECLARED

_EXAMPLES = """\
Examples:
  sitemill submit example.com
  sitemill submit 'example.com/docs/**' --name example-docs --wait
"""


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s URL... [--name NAME] [--wait] [options]"
    parser.epilog = f"{CLUSTER_SETTINGS}\n{_EXAMPLES}"
    parser.operand_flag = "--url"
    job = parser.add_argument_group("Job")
    job.add_argument("--name", metavar="NAME", help="What the site is published as. Default: its host.")
    add_wait(job)
    add_options(parser, lambda declared: not declared.local)
    (urls,) = (action for action in parser.sections()["Sources"] if action.dest == "urls")
    urls.help = "Start URL or glob. No scheme means https. Repeatable."
    add_reporting(parser, json="Print the job as JSON; with --wait, the summary.")


def run(given: argparse.Namespace) -> Exit:
    options = read_options(given)
    if not options.starts:
        raise UsageError("a URL is needed. Usage: sitemill submit URL... [options]; see 'sitemill submit --help'")
    if options.folder:
        raise OptionError("urls", "a cluster crawls URLs; for a folder, use 'sitemill crawl'")

    from sitemill.cli.client import Client, with_client
    from sitemill.cli.following import follow
    from sitemill_shared.api import JobStatus
    from sitemill_shared.jobs import job_options

    secrets = {name: getattr(options, name) for name, declared in DECLARED.items() if declared.secret}
    body = {"name": given.name, **job_options(options)}
    body.update((name, value) for name, value in secrets.items() if value and not DECLARED[name].local)

    async def submit(client: Client) -> Exit:
        job = await client.post("/jobs", JobStatus, body)
        if not given.json:
            write_data(f"{job.id}\n".encode())
        elif not given.wait:
            write_json(job)
        return await follow(client, job, given) if given.wait else Exit.DONE

    return with_client(submit)
