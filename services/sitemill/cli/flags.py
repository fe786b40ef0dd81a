"""Turns the declared options into flags, and parsed flags back into options."""

import argparse
from collections.abc import Collection
from typing import Any

from sitemill.cli.parser import Parser
from sitemill_shared.options import DECLARED, DEFAULTS, Options, flag_of

CLUSTER_SETTINGS = "SITEMILL_GATEWAY holds the gateway's address, and SITEMILL_TOKEN its token.\n"


def add_options(parser: Parser, wanted: Collection[str] = DECLARED) -> None:
    """A flag that is not given leaves no attribute, so that a default never hides a value from elsewhere."""
    chosen = {name: declared for name, declared in DECLARED.items() if name in wanted}
    titles = dict.fromkeys(declared.group for declared in chosen.values())
    groups = {title: parser.add_argument_group(title) for title in titles}
    for name, declared in chosen.items():
        kind: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if declared.metavar:
            kind = {"action": "append" if declared.repeatable else "store", "metavar": declared.metavar}
        flags = filter(None, (declared.short, flag_of(name)))
        groups[declared.group].add_argument(*flags, dest=name, default=argparse.SUPPRESS, help=_help(name), **kind)


def add_reporting(
    parser: Parser, json: str = "Print the summary as JSON, as in summary.json.", verbose: bool = True
) -> None:
    """Adds the flags that choose what a command says while it follows a crawl."""
    parser.set_defaults(verbose=None)
    for flags, meaning in {
        ("--json",): json,
        ("-v", "--verbose"): "Log each retry and failure." if verbose else "",
        ("-q", "--silent", "--quiet"): "Print only errors, and the JSON of --json.",
    }.items():
        if meaning:
            parser.general.add_argument(*flags, action=argparse.BooleanOptionalAction, help=meaning)


def add_wait(group: argparse._ArgumentGroup) -> None:
    meaning = "Show the job's progress until it ends, and exit as 'sitemill crawl' does."
    group.add_argument("--wait", action=argparse.BooleanOptionalAction, help=meaning)


def read_options(given: argparse.Namespace) -> Options:
    return Options(**{name: value for name, value in vars(given).items() if name in DECLARED})


def _help(name: str) -> str:
    declared, default = DECLARED[name], DEFAULTS[name]
    sentences = [declared.help]
    if declared.repeatable:
        sentences.append("Repeatable.")
    if default:
        sentences.append(f"Default: {','.join(default) if isinstance(default, tuple) else default}.")
    return " ".join(sentences).replace("%", "%%")
