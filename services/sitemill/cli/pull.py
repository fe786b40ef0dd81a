"""`sitemill pull`: copies a site's artifacts from a cluster into a folder."""

import argparse
import sys

from sitemill.cli.exits import Exit
from sitemill.cli.flags import CLUSTER_SETTINGS, add_reporting
from sitemill.cli.parser import Parser
from sitemill.cli.terminal import printable, write_json, write_text
from sitemill.cli.units import count, size
from sitemill_shared.errors import OptionError, OutputError
from sitemill_shared.options import DEFAULTS, Options


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s NAME [-o DIR] [options]"
    parser.epilog = CLUSTER_SETTINGS
    site = parser.add_argument_group("Site")
    site.add_argument("name", metavar="NAME", help="The site's name, as 'sitemill status' lists it.")
    output = DEFAULTS["output"]
    site.add_argument(
        "-o", "--output", dest="folder", metavar="DIR", default=output, help=f"Folder to write to. Default: {output}."
    )
    overwrite = "Allow replacing another site's output, or overwriting other files."
    site.add_argument("--replace", dest="overwrite", action=argparse.BooleanOptionalAction, help=overwrite)
    add_reporting(parser, verbose=False)


def run(given: argparse.Namespace) -> Exit:
    from sitemill.cli.client import with_client
    from sitemill.cli.download import Download
    from sitemill.cli.mirror import Mirror
    from sitemill.cli.operands import site_name
    from sitemill.cli.reporter import Reporter
    from sitemill.runtime.workspace import Workspace
    from sitemill_shared.store import is_bucket

    name = site_name(given.name)
    if is_bucket(given.folder) or "://" in given.folder:
        raise OptionError("output", "'sitemill pull' writes to a folder")
    workspace = Workspace(Options(output=given.folder))
    folder = workspace.site.output.location
    try:
        with workspace.opened(), Mirror(folder, bool(given.overwrite)) as mirror, Reporter(given) as reporter:
            summary = with_client(lambda client: Download(client, name, mirror, reporter).run())
            changes = mirror.commit()
    except OSError as error:
        raise OutputError(f"Cannot write to {error.filename2 or error.filename or folder}: {error.strerror}.") from None
    for path in changes.edited:
        reporter.log.warning("no longer published, but left because it has been edited", path=path)
    if given.json:
        write_json(summary)
    elif not given.silent:
        counts = f"{count(changes.written, 'file')} written ({size(changes.bytes)}), {changes.unchanged:,} unchanged"
        write_text(sys.stderr, printable(f"Pulled {name} to {folder}: {counts}, {changes.removed:,} removed") + "\n")
    return Exit.DONE
