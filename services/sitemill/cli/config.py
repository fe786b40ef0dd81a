"""Reads sitemill.toml, and puts its values beneath the flags."""

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sitemill.cli.parser import Parser
from sitemill.cli.terminal import printable, write_error, write_text
from sitemill_shared import values
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.options import DECLARED, Options

if TYPE_CHECKING:
    from sitemill_shared.hooks import Hooks

DEFAULT_FILE = "sitemill.toml"
REPORTING = ("json", "verbose", "silent")

_READERS: dict[str, values.Reader[Any]] = {
    **{name: declared.read for name, declared in DECLARED.items()},
    **dict.fromkeys(REPORTING, values.switch),
    "hooks": values.text,
}
_OTHER_WORDS = {"max_depth": "depth", "quiet": "silent", "strip_boilerplate": "keep_boilerplate"}
"""Keys that people bring with them, whose likeness in spelling would point to the wrong one."""
_DISPLACES = {"urls": "sites", "sites": "urls", "depth": "single_page", "sitemap": "skip_sitemap", "verbose": "silent"}
"""A flag, and the other key of the file that would otherwise beat it."""
_PATHS = ("output", "sites", "ca_bundle")
_CREDENTIALS = ("auth", "header")
_PASTED = re.compile(r"[\xa0\u2000-\u200b\u2018-\u201e\u202f\u3000]")
"""The spaces and quotes that come with text from a web page or a word processor."""
_STRING_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|#.*""")


class ConfigError(SitemillError):
    """The config file cannot be used."""


def add_config(parser: Parser) -> None:
    meaning = f"Take options from this TOML file; flags beat it. Default: {DEFAULT_FILE}, if there is one."
    parser.general.add_argument("--config", metavar="FILE", help=meaning)
    parser.general.add_argument(
        "--no-config", dest="config", action="store_const", const="", help="Read no config file."
    )


@dataclass(frozen=True)
class Config:
    """The checked values that one command takes from a file; empty if there is no file."""

    path: str = ""
    entries: dict[str, Any] = field(default_factory=dict)
    hooks: str = ""
    """The module's name."""
    trusted: tuple[str, ...] | None = None
    """The URLs that the file's credentials are for, or None if it names no site."""

    def load_hooks(self) -> "Hooks":
        from sitemill_shared.hooks import NO_HOOKS, load_hooks  # not needed for --help

        try:
            return load_hooks(self.hooks, os.path.dirname(os.path.abspath(self.path))) if self.hooks else NO_HOOKS
        except OptionError as error:
            raise ConfigError(f"{self.path}: {error}") from None

    def beneath(self, given: argparse.Namespace) -> dict[str, Any]:
        """The values that the flags leave standing."""
        flags = {name: value for name, value in vars(given).items() if value is not None}
        beaten = flags.keys() | {key for flag, key in _DISPLACES.items() if flags.get(flag, False) is not False}
        if any(map(values.has_password, flags.get("urls", ()))):
            beaten.add("auth")
        return {key: value for key, value in self.entries.items() if key not in beaten}

    @contextlib.contextmanager
    def applied(self, given: argparse.Namespace) -> Iterator[argparse.Namespace]:
        """Gives the flags and the file together. Within the block, a fault in a value of the file is told as such."""
        taken = self.beneath(given)
        merged = vars(given) | taken
        if "exclude" in given:
            merged["exclude"] = [*self.entries.get("exclude", ()), *given.exclude]
        if self.path and not merged.get("silent"):
            write_text(sys.stderr, f"Using {printable(self.path)}\n")
        if (withheld := [key for key in _CREDENTIALS if taken.get(key)]) and not self._trusts(given):
            write_error(f"not sending {' and '.join(withheld)} from {self.path}, which is for another site")
            merged = {key: value for key, value in merged.items() if key not in withheld}
        with _blaming(self.path, taken):
            yield argparse.Namespace(**merged)

    def _trusts(self, given: argparse.Namespace) -> bool:
        """Whether every site of the crawl is one for which the file holds its credentials."""
        if self.trusted is None:
            return True
        if "sites" in given:
            return os.path.abspath(str(given.sites)) == os.path.abspath(str(self.entries.get("sites", "")))
        starts = Options(getattr(given, "urls", self.entries.get("urls", ()))).starts
        return all(os.path.isabs(url) or any(_same_site(own, url) for own in self.trusted) for url in starts)


def read_config(given: argparse.Namespace, wanted: Collection[str] = _READERS) -> Config:
    """Every key must be known, but only the values of those that the command wants are looked at."""
    if given.config == "" or (given.config is None and not os.path.lexists(DEFAULT_FILE)):
        return Config()
    path = given.config or DEFAULT_FILE
    table = _parse(path)
    for key in table:
        if key not in _READERS:
            raise ConfigError(f"{path}: unknown key {key!r}; {_advice(key, table[key])}")
    with _blaming(path, table):
        chosen = {key: _read(key, value, path) for key, value in table.items() if key in wanted or key == "hooks"}
        hooks = chosen.pop("hooks", "")
        own = Options(**{key: chosen[key] for key in ("urls", "sites", "sitemap", "auth") if key in chosen})
    sitemaps = [url for url in chosen.get("sitemap", ()) if values.has_password(url)]
    trusted = tuple(url for url in own.starts or sitemaps if not os.path.isabs(url))
    chosen |= {key: getattr(own, key) for key in ("urls", "sitemap", "auth") if getattr(own, key)}
    return Config(path, chosen, hooks, trusted if own.starts or own.sites or sitemaps else None)


def _parse(path: str) -> dict[str, Any]:
    import tomllib

    try:
        text = values.file_text(path)
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        lines = text.rstrip().split("\n")
        number = min(int(found[0]) if (found := re.search(r"\d+", place)) else len(lines), len(lines))
        raise ConfigError(f"{path}, line {number}: not valid TOML: {problem}{_hint(lines[number - 1])}") from None
    except ValueError as error:
        raise ConfigError(f"config: {error}") from None


def _hint(line: str) -> str:
    """The likely cause of a syntax error, where it is hard to see."""
    import unicodedata

    if pasted := _PASTED.search(_STRING_OR_COMMENT.sub("", line)):
        return f"; the line has a {unicodedata.name(pasted[0]).lower()}, so type it again with plain spaces and quotes"
    return "; write a value that has backslashes in 'single quotes'" if "\\" in line else ""


def _advice(key: str, value: object) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.strip("-")).lower()
    guess = _OTHER_WORDS.get(name) or values.nearest(name, _READERS)
    if isinstance(value, dict) and guess != "header":
        return f"keys stand at the top of the file, under no [{key}]"
    return f"did you mean {guess!r}?"


def _read(key: str, value: Any, path: str) -> Any:
    try:
        if key == "header" and isinstance(value, dict) and (strays := sorted(value.keys() & _READERS.keys())):
            raise ValueError(f"{strays[0]!r} would be sent as a header; move it above [header]")
        if key in _PATHS:
            value = _beside(path, values.text(value))
        elif key == "urls":
            starts = values.each(values.text)(value)
            value = [os.path.abspath(_beside(path, url)) if url.startswith(".") else url for url in starts]
        return _READERS[key](value)
    except ValueError as error:
        raise OptionError(key, str(error)) from None


def _beside(path: str, written: str) -> str:
    if re.search(r"[\x00-\x1f]", written):
        raise ValueError("the path has a control character; write one that has backslashes in 'single quotes'")
    return written if "://" in written else os.path.join(os.path.dirname(path), os.path.expanduser(written))


def _same_site(own: str, url: str) -> bool:
    """As in a crawl: the host or its `www.` twin, and no downgrade to http."""
    from sitemill_shared.urls import site_of

    return site_of(own).rpartition("@")[2] == site_of(url) and (url.startswith("https:") or own.startswith("http:"))


@contextlib.contextmanager
def _blaming(path: str, keys: Collection[str]) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        if error.option not in keys:
            raise
        raise ConfigError(f"{path}: {error}") from None
