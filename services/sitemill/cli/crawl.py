"""`sitemill crawl`: crawls on this machine, shows progress and closes with the summary."""

import argparse

from sitemill.cli.exits import Exit
from sitemill.cli.flags import add_options, add_reporting, read_options
from sitemill.cli.parser import Parser, UsageError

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
    if not options.starts:
        raise UsageError("a URL is needed. Usage: sitemill crawl URL... [options]; see 'sitemill crawl --help'")

    from sitemill.cli.interrupts import run_until_interrupted
    from sitemill.cli.reporter import Reporter
    from sitemill.library.report import failures_of, manifest_of
    from sitemill.runtime.local import crawl_locally

    try:
        with Reporter(given) as reporter:
            crawl = run_until_interrupted(crawl_locally(options, log=reporter.log, on_progress=reporter.on_progress))
    except KeyboardInterrupt:
        advice = "run the command again" + (" without --fresh" if options.fresh else "")
        raise KeyboardInterrupt("" if options.folder else f"to resume, {advice} within 24 hours") from None
    if reporter.wants_changes(crawl.summary):
        reporter.list_changes(manifest_of(crawl))
    return reporter.conclude(crawl.summary, crawl.site.output.location, failures_of(crawl))
