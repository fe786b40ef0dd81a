"""`sitemill crawl`: crawls on this machine, shows progress and closes with the summary."""

import argparse

from sitemill.cli.exits import Exit
from sitemill.cli.flags import add_options, add_reporting, read_options
from sitemill.cli.parser import Parser, UsageError
from sitemill_shared.options import Options

_EXAMPLES = """\
Examples:
  sitemill crawl example.com
  sitemill crawl 'example.com/docs/**' --depth unlimited -o docs-output
  sitemill crawl ./public --origin https://example.com
"""


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s URL... [options]"
    parser.epilog = _EXAMPLES
    parser.operand_flag = "--url"
    add_options(parser)
    add_reporting(parser)


def run(given: argparse.Namespace) -> Exit:
    options = read_options(given)
    if not (options.starts or options.sites):
        raise UsageError("a URL is needed. Usage: sitemill crawl URL... [options]; see 'sitemill crawl --help'")
    try:
        return (_crawl_many if options.sites else _crawl_one)(options, given)
    except KeyboardInterrupt:
        advice = "run the command again" + (" without --fresh" if options.fresh else "")
        raise KeyboardInterrupt("" if options.folder else f"to resume, {advice} within 24 hours") from None


def _crawl_one(options: Options, given: argparse.Namespace) -> Exit:
    from sitemill.cli.interrupts import run_until_interrupted
    from sitemill.cli.reporter import Reporter
    from sitemill.library.report import failures_of, manifest_of
    from sitemill.runtime.local import crawl_locally

    with Reporter(given) as reporter:
        crawl = run_until_interrupted(crawl_locally(options, log=reporter.log, on_progress=reporter.on_progress))
    if reporter.wants_changes(crawl.summary):
        reporter.list_changes(manifest_of(crawl))
    return reporter.conclude(crawl.summary, crawl.site.output.location, failures_of(crawl))


def _crawl_many(options: Options, given: argparse.Namespace) -> Exit:
    from sitemill.cli.interrupts import run_until_interrupted
    from sitemill.cli.many import SitesReporter
    from sitemill.runtime.many import SiteOutcome, crawl_sites
    from sitemill_shared.site_list import read_site_list

    def on_end(name: str, outcome: SiteOutcome) -> None:
        reporter.on_end(name, str(outcome) if isinstance(outcome, Exception) else outcome.summary)

    sites = read_site_list(options)
    with SitesReporter(given, sites) as reporter:
        run_until_interrupted(crawl_sites(options, sites, reporter.log, reporter.tally.note, on_end))
    return reporter.conclude_all(str(options.output))
