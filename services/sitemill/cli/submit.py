"""`sitemill submit`: sends a crawl to a cluster."""

import argparse
from typing import Any

from sitemill.cli.config import REPORTING, add_config, read_config
from sitemill.cli.exits import Exit
from sitemill.cli.flags import CLUSTER_SETTINGS, add_options, add_reporting, add_wait, read_options
from sitemill.cli.parser import Parser, UsageError
from sitemill.cli.terminal import write_data, write_error, write_json
from sitemill_shared.errors import OptionError
from sitemill_shared.options import DECLARED, Options

_EXAMPLES = """\
Examples:
  sitemill submit example.com
  sitemill submit 'example.com/docs/**' --name example-docs --wait
"""
_TAKEN = [name for name, declared in DECLARED.items() if not declared.local or name == "sites"]


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s URL... [--name NAME] [--wait] [options]"
    parser.epilog = f"{CLUSTER_SETTINGS}\n{_EXAMPLES}"
    parser.operand_flag = "--url"
    job = parser.add_argument_group("Job")
    job.add_argument("--name", metavar="NAME", help="What the site is published as. Default: its host.")
    add_wait(job)
    add_options(parser, _TAKEN)
    (urls,) = (action for action in parser.sections()["Sources"] if action.dest == "urls")
    urls.help = "Start URL or glob. No scheme means https. Repeatable."
    add_config(parser)
    add_reporting(parser, json="Print the job as JSON; with --wait, the summary.")


def run(given: argparse.Namespace) -> Exit:
    config = read_config(given, [*_TAKEN, *REPORTING])
    with config.applied(given) as given:
        if config.hooks:
            write_error(f"{config.path}: hooks are not sent; a cluster runs only those that its operator has set")
        return _submit(given)


def _submit(given: argparse.Namespace) -> Exit:
    options = read_options(given)
    if not (options.starts or options.sites):
        raise UsageError("a URL is needed. Usage: sitemill submit URL... [options]; see 'sitemill submit --help'")
    if options.sites and given.name:
        raise OptionError("name", "with --sites, names come from the file")
    if options.folder:
        raise OptionError("urls", "a cluster crawls URLs; for a folder, use 'sitemill crawl'")

    from sitemill.cli.client import Client, with_client
    from sitemill.cli.following import follow
    from sitemill_shared.api import JobStatus

    if options.sites:
        from sitemill.cli.batch import submit_all
        from sitemill_shared.site_list import read_site_list

        bodies = {name: _body(name, site) for name, site in read_site_list(options).items()}
        return with_client(lambda client: submit_all(client, bodies, given))

    async def submit(client: Client) -> Exit:
        job = await client.post("/jobs", JobStatus, _body(given.name, options))
        if not given.json:
            write_data(f"{job.id}\n".encode())
        elif not given.wait:
            write_json(job)
        return await follow(client, job, given) if given.wait else Exit.DONE

    return with_client(submit)


def _body(name: str | None, options: Options) -> dict[str, Any]:
    from sitemill_shared.jobs import job_options

    secrets = (key for key, declared in DECLARED.items() if declared.secret and not declared.local)
    return {
        "name": name,
        **job_options(options),
        **{key: getattr(options, key) for key in secrets if getattr(options, key)},
    }
