"""`sitemill crawl`: crawls on this machine, shows progress and closes with the summary."""

import argparse
from typing import TYPE_CHECKING

from sitemill.cli.config import Config, add_config, read_config
from sitemill.cli.exits import Exit
from sitemill.cli.flags import add_options, add_reporting, read_options
from sitemill.cli.parser import Parser, UsageError
from sitemill.cli.terminal import can_ask
from sitemill_shared.options import Options

if TYPE_CHECKING:
    from sitemill_shared.hooks import Hooks

_EXAMPLES = """\
Examples:
  sitemill crawl example.com
  sitemill crawl 'example.com/docs/**' --depth unlimited -o docs-output
  sitemill crawl ./public --origin https://example.com

With no URL here or in sitemill.toml, on a terminal, it asks.
"""


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s URL... [options]"
    parser.epilog = _EXAMPLES
    parser.operand_flag = "--url"
    add_options(parser)
    add_config(parser)
    add_reporting(parser)


def run(given: argparse.Namespace, always_ask: bool = False) -> Exit:
    config = read_config(given)
    has_source = any(name in given or config.entries.get(name) for name in ("urls", "sites"))
    if always_ask or (not has_source and can_ask()):
        from sitemill.cli.prompts import ask

        given = ask(given, config)
    with config.applied(given) as given:
        return _crawl(given, config)


def _crawl(given: argparse.Namespace, config: Config) -> Exit:
    options = read_options(given)
    if not (options.starts or options.sites):
        raise UsageError("a URL is needed. Usage: sitemill crawl URL... [options]; see 'sitemill crawl --help'")
    hooks = config.load_hooks()
    try:
        return (_crawl_many if options.sites else _crawl_one)(options, hooks, given)
    except KeyboardInterrupt:
        advice = "run the command again" + (" without --fresh" if options.fresh else "")
        raise KeyboardInterrupt("" if options.folder else f"to resume, {advice} within 24 hours") from None


def _crawl_one(options: Options, hooks: "Hooks", given: argparse.Namespace) -> Exit:
    from sitemill.cli.interrupts import run_until_interrupted
    from sitemill.cli.reporter import Reporter
    from sitemill.library.report import failures_of, manifest_of
    from sitemill.runtime.local import crawl_locally

    with Reporter(given) as reporter:
        work = crawl_locally(options, log=reporter.log, on_progress=reporter.on_progress, hooks=hooks)
        crawl = run_until_interrupted(work)
    if reporter.wants_changes(crawl.summary):
        reporter.list_changes(manifest_of(crawl))
    return reporter.conclude(crawl.summary, crawl.site.output.location, failures_of(crawl))


def _crawl_many(options: Options, hooks: "Hooks", given: argparse.Namespace) -> Exit:
    from sitemill.cli.interrupts import run_until_interrupted
    from sitemill.cli.many import SitesReporter
    from sitemill.runtime.many import SiteOutcome, crawl_sites
    from sitemill_shared.site_list import read_site_list

    def on_end(name: str, outcome: SiteOutcome) -> None:
        reporter.on_end(name, str(outcome) if isinstance(outcome, Exception) else outcome.summary)

    sites = read_site_list(options)
    with SitesReporter(given, sites) as reporter:
        run_until_interrupted(crawl_sites(options, sites, reporter.log, reporter.tally.note, on_end, hooks=hooks))
    return reporter.conclude_all(str(options.output))
