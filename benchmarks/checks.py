"""Runs a benchmark's checks by name, and lets it import the tests' own sites and clusters."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

Check = Callable[[argparse.Namespace], bool]


def run_checks(parser: argparse.ArgumentParser, checks: Mapping[str, Check]) -> int:
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(checks)}; default: all")
    given = parser.parse_args()
    if unknown := set(given.checks) - checks.keys():
        parser.error(f"unknown check {unknown.pop()!r}")
    failed = []
    for name in given.checks or checks:
        print(f"== {name}", flush=True)
        if not checks[name](given):
            failed.append(name)
    print(f"Fell short: {', '.join(failed)}" if failed else "All hold.")
    return bool(failed)
