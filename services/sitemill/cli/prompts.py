"""Asks a person at a terminal what to crawl, and shows the command that would do the same."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from typing import Any

import questionary
from prompt_toolkit.output import create_output

from sitemill.cli.config import REPORTING, Config
from sitemill.cli.terminal import printable, write_text
from sitemill_shared.errors import OptionError
from sitemill_shared.options import ARTIFACTS, DECLARED, Options, flag_of

_DRIVERS = {
    "http": "runs no scripts; the fastest",
    "auto": "a browser only for the pages that need one",
    "playwright": "a browser for every page",
}
_ARTIFACTS = ("an index of the pages", "all pages in one file", "one file a page")
_STYLE = questionary.Style(
    [("qmark", "fg:ansicyan"), ("answer", "fg:ansicyan nobold"), ("pointer", "fg:ansicyan"), ("selected", "noreverse")]
)
_BETWEEN_URLS = re.compile(r"\s*,?\s+|,(?=https?://|[\w-]+\.[a-z][\w.-]*(?:[/:,]|$))")


def ask(given: argparse.Namespace, config: Config) -> argparse.Namespace:
    """The flags with the answers added. Raises `KeyboardInterrupt` if the person gives up."""
    flags = {name: value for name, value in vars(given).items() if name in DECLARED}
    Options(**flags)  # a bad flag is refused before the first question
    known = Options(**{name: value for name, value in config.beneath(given).items() if name in DECLARED} | flags)
    depth = 0 if known.single_page else known.depth
    before = {"output": known.output, "depth": depth, "driver": known.driver, "artifacts": known.artifacts}
    answers: dict[str, Any] = {}
    if not known.sites:
        answers["urls"] = _text("URL", "URL to crawl", " ".join(known.starts), _read_urls)
    answers["output"] = _text("Output", "Output folder", str(known.output), _read_output)
    answers["depth"] = _text("Depth", "Link hops, or 'unlimited'", str(depth), DECLARED["depth"].read)
    answers["driver"] = _driver(known.driver)
    answers["artifacts"] = _artifacts(known.artifacts)
    changed = {name: value for name, value in answers.items() if value != before.get(name)}
    kept = {name: value for name, value in vars(given).items() if name != "single_page" or "depth" not in changed}
    answered = argparse.Namespace(**kept | changed)
    write_text(sys.stderr, f"\n{equivalent_command(answered)}\n")
    return answered


def equivalent_command(given: argparse.Namespace) -> str:
    """Two lines, and a third that names the secrets left out."""
    options = Options(**{name: value for name, value in vars(given).items() if name in DECLARED})
    words = ["sitemill", "crawl", *options.starts]
    for name, declared in DECLARED.items():
        if name in given and name != "urls" and not declared.secret:
            words += _words(name, getattr(options, name))
    for name in REPORTING:
        words += _words(name, getattr(given, name)) if getattr(given, name) is not None else []
    if given.config is not None:
        words += _words("config", given.config or False)
    line = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    secrets = [flag_of(name) for name, each in DECLARED.items() if each.secret and getattr(options, name)]
    note = f"Add {' and '.join(secrets)} to it; secrets are not shown.\n" if secrets else ""
    return f"The same without questions:\n  {printable(line)}\n{note}"


def _words(name: str, value: object) -> Iterator[str]:
    flag = flag_of(name)
    if isinstance(value, bool):
        yield flag if value else f"--no-{flag[2:]}"
        return
    items = [str(item) for item in (value if isinstance(value, tuple) else [value])]
    for item in items if name in DECLARED and DECLARED[name].repeatable else [",".join(items)]:
        yield from [f"{flag}={item}"] if item.startswith("-") else [flag, item]


def _answer(kind: Callable[..., questionary.Question], *words: Any, **more: Any) -> Any:
    """The question leaves the screen once it is answered, and `_settle` writes what stays."""
    try:
        return kind(*words, style=_STYLE, output=create_output(sys.stderr), erase_when_done=True, **more).unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None


def _settle(subject: str, answer: str) -> None:
    write_text(sys.stderr, f"{subject + ':':<11}{printable(answer)}\n")


def _text(subject: str, question: str, default: str, read: Callable[[str], object]) -> object:
    """Asks until `read` takes the answer. A refusal stands under the question, not at the foot of the screen."""
    typed, hint = "", f" [{printable(default)}]" if default else ""
    message = f"{question}{hint}:"
    while True:
        typed = _answer(questionary.text, message, default=typed).strip()
        try:
            value = read(typed or default)
        except ValueError as error:
            problem = printable(error.problem if isinstance(error, OptionError) else error)
            message = f"{question}{hint}:\n  {problem}\n>"
        else:
            _settle(subject, _shown(value))
            return value


def _shown(value: object) -> str:
    return " ".join(Options(value).starts) if isinstance(value, list) else str(value)


def _driver(default: str) -> str:
    choices = [questionary.Choice(f"{name:<12}{meaning}", name) for name, meaning in _DRIVERS.items()]
    chosen: str = _answer(questionary.select, "Driver:", choices, default=default, instruction="(arrows, enter)")
    _settle("Driver", chosen)
    return chosen


def _artifacts(default: Collection[str]) -> tuple[str, ...]:
    choices = [
        questionary.Choice(f"{name:<15}{meaning}", name, checked=name in default)
        for name, meaning in zip(ARTIFACTS, _ARTIFACTS, strict=True)
    ]
    question, keys = "Artifacts:", "(arrows, space to toggle, enter to start)"
    while not (chosen := _answer(questionary.checkbox, question, choices, instruction=keys)):
        question = "Artifacts, at least one:"
    _settle("Artifacts", ", ".join(chosen))
    return tuple(chosen)


def _read_urls(answer: str) -> list[str]:
    urls = [answer] if os.path.isdir(answer) else [url.strip("'\"") for url in _BETWEEN_URLS.split(answer)]
    if not all(re.search(r"[.:/]|^localhost$", url) for url in urls):
        raise ValueError("expected a URL such as example.com/docs/, or a folder such as ./public")
    Options(urls)
    return urls


def _read_output(answer: str) -> str:
    path = os.path.expanduser(answer)
    if os.path.exists(path) and not os.path.isdir(path):
        raise ValueError("that is a file; expected a folder, or s3://bucket/prefix")
    return answer
