"""`sitemill convert`: prints one page's Markdown."""

import argparse
import sys
from pathlib import Path

from sitemill.cli.config import add_config, read_config
from sitemill.cli.exits import Exit
from sitemill.cli.flags import add_options, read_options
from sitemill.cli.parser import Parser, UsageError
from sitemill.cli.terminal import write_data, write_error
from sitemill_shared.options import DECLARED

_TAKEN = [name for name, declared in DECLARED.items() if declared.converts]


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s FILE [--url URL] [options]"
    page = parser.add_argument_group("Page")
    page.add_argument("file", metavar="FILE", help="The HTML file, or '-' for standard input.")
    page.add_argument("-u", "--url", metavar="URL", help="The page's address, which makes its relative links absolute.")
    add_options(parser, _TAKEN)
    add_config(parser)


def run(given: argparse.Namespace) -> Exit:
    from sitemill.library.converting import convert_with

    config = read_config(given, _TAKEN)
    with config.applied(given) as given:
        if config.hooks:
            write_error(f"{config.path}: hooks run in a crawl, and not in convert")
        options = read_options(given)
        write_data(convert_with(_read(given.file), given.url, options).encode())
    return Exit.DONE


def _read(name: str) -> bytes:
    if name.lower().startswith(("http://", "https://")):
        raise UsageError("convert reads a file; to fetch one page, use 'sitemill crawl URL --single-page'")
    if name == "-" and sys.stdin is None:
        raise UsageError("standard input is closed")
    if Path(name).is_dir():
        raise UsageError(f"{name!r} is a folder; 'sitemill crawl ./FOLDER' converts all its pages")
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {name!r}: {error.strerror}") from None
