"""Chooses the command, runs it, and turns every way in which it can end into a sentence and an exit code."""

import gc
import importlib
import re
import signal
import sys
from collections.abc import Sequence

from sitemill.cli.exits import Exit
from sitemill.cli.parser import VERSION, Parser, UsageError, unknown_flag
from sitemill.cli.terminal import can_ask, prepare_streams, printable, write_error, write_text
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.options import flag_of
from sitemill_shared.values import nearest

COMMANDS = {
    "crawl": "Crawl a site, or a folder of built HTML, on this machine.",
    "convert": "Print one HTML page as Markdown.",
    "serve": "Run one service of a cluster.",
    "submit": "Send a crawl to a cluster.",
    "status": "List a cluster's jobs, or show one.",
    "cancel": "Stop a cluster's job.",
    "pull": "Download a site's artifacts from a cluster.",
}
"""Each is a module of this package, with `declare(parser)` and `run(given) -> Exit`."""
_OWN_MODULE = re.compile(r"(sitemill|sitemill_shared|importlib|asyncio|concurrent)\b")


def main() -> int:
    """Runs as a whole process: it takes over the signals, the standard streams and the garbage collector."""
    # Imports and crawls make many objects and few cycles, so the usual collection every 700 objects is wasted.
    gc.set_threshold(50_000, 20, 20)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    prepare_streams()
    try:
        return _dispatch(sys.argv[1:])
    except KeyboardInterrupt as interrupt:
        _ignore_interrupts()
        write_error("; ".join(filter(None, ["interrupted", str(interrupt)])))
        return Exit.INTERRUPTED
    except Exception as error:
        if sys.flags.dev_mode and not isinstance(error, SitemillError):
            raise
        _report(error)
        return Exit.NOTHING_WRITTEN
    finally:
        _ignore_interrupts()
        gc.freeze()  # spares the collections at exit, which would walk all that a crawl left behind


def parser_for(command: str) -> Parser:
    parser = Parser(command, COMMANDS[command])
    importlib.import_module(f"sitemill.cli.{command}").declare(parser)
    return parser


def _dispatch(words: Sequence[str]) -> Exit:
    match words:
        case [] if can_ask():
            from sitemill.cli import crawl

            return crawl.run(parser_for("crawl").read([]), always_ask=True)
        case []:
            write_text(sys.stderr, _overview())
            return Exit.NOTHING_WRITTEN
        case ["help", command] if command in COMMANDS:
            write_text(sys.stdout, parser_for(command).format_help())
        case ["-h" | "--help" | "help", *_]:
            write_text(sys.stdout, _overview())
        case ["--version", *_]:
            write_text(sys.stdout, f"{VERSION}\n")
        case [command, *rest] if command in COMMANDS:
            given = parser_for(command).read(rest)
            return Exit(importlib.import_module(f"sitemill.cli.{command}").run(given))
        case _:
            raise _unknown_command(words)
    return Exit.DONE


def _overview() -> str:
    commands = "".join(f"  {name:<10}{purpose}\n" for name, purpose in COMMANDS.items())
    return (
        "usage: sitemill COMMAND [options]\n\n"
        "Turn websites into llms.txt, llms-full.txt and one Markdown file a page.\n\n"
        f"Commands:\n{commands}\n"
        "For example:\n  sitemill crawl https://example.com/docs/ -o output\n\n"
        "On a terminal, 'sitemill' alone asks what to crawl.\n"
        "'sitemill COMMAND --help' lists a command's options, and 'sitemill --version'\nshows the version.\n"
    )


def _unknown_command(words: Sequence[str]) -> UsageError:
    first = words[0]
    if re.fullmatch(r"\w[\w-]*", first):
        return UsageError(f"unknown command {first!r}; did you mean {nearest(first.lower(), COMMANDS)!r}?")
    if first.startswith("-") and len(words) == 1:
        return unknown_flag(first, ["--help", "--version"])
    command = next((word for word in words if word in COMMANDS), "crawl")
    return UsageError(f"the command comes first; did you mean 'sitemill {command} ...'?")


def _report(error: BaseException) -> None:
    from sitemill_shared.hooks import HookError  # not needed for --help

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, HookError) and error.__cause__:
        _write_traceback(error.__cause__)
    write_error(_explain(error))


def _write_traceback(error: BaseException) -> None:
    """Starts at the user's own code. The message may quote a page, so it is shown as text."""
    import traceback

    step = error.__traceback__
    while step and _OWN_MODULE.match(step.tb_frame.f_globals.get("__name__", "")):
        step = step.tb_next
    lines = "".join(traceback.format_exception(type(error), error, step)).rstrip().split("\n")
    write_text(sys.stderr, "".join(f"{printable(line)}\n" for line in lines))


def _explain(error: BaseException) -> str:
    if isinstance(error, OptionError):
        return f"{flag_of(error.option)}: {error.problem}"
    if isinstance(error, SitemillError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (run with PYTHONDEVMODE=1 to see where)"


def _ignore_interrupts() -> None:
    """The outcome is settled, and a late signal could only add a traceback to it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
