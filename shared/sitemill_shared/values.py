"""Readers that check one option's value, whether it came as command-line text or already typed."""

import difflib
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")
Reader = Callable[[object], T]

_HEADER = re.compile(r"([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:[ \t]*([^\x00-\x08\x0a-\x1f\x7f]*?)[ \t]*")


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that looks most like `word`."""
    return difflib.get_close_matches(word, list(known), n=1, cutoff=0)[0]


def _shown(value: object) -> str:
    """A list or a table in the wrong place may hold a secret."""
    return "a table" if isinstance(value, Mapping) else "a list" if isinstance(value, list | tuple) else repr(value)


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, got {_shown(value)}")
    return value


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"expected some text, got {_shown(value)}")
    return value.strip()


def path(value: object) -> str:
    return text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def existing_file(value: object) -> str:
    name = os.path.expanduser(path(value))
    if not os.path.isfile(name):
        raise ValueError(f"there is no file {name!r}")
    return name


def file_text(name: str) -> str:
    """A file as any editor or spreadsheet saves it, with its lines ended by line feeds."""
    from bs4 import UnicodeDammit  # not needed for --help

    try:
        with open(os.path.expanduser(name), "rb") as file:
            decoded = UnicodeDammit(file.read(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    except OSError as error:
        raise ValueError(f"cannot read {name!r}: {error.strerror}") from None
    return re.sub(r"\r\n?", "\n", decoded or "")


def whole(least: int) -> Reader[int]:
    def read(value: object) -> int:
        if not re.fullmatch(r"[0-9]{1,15}", str(value).strip()) or int(str(value)) < least:
            raise ValueError(f"expected a whole number, {least} or more, got {_shown(value)}")
        return int(str(value))

    return read


def number(expected: str, fits: Callable[[float], bool]) -> Reader[float]:
    def read(value: object) -> float:
        try:
            parsed = float(str(value))
        except ValueError:
            parsed = math.nan
        if not math.isfinite(parsed) or not fits(parsed):
            raise ValueError(f"expected {expected}, got {_shown(value)}")
        return parsed

    return read


def depth(value: object) -> int | str:
    try:
        return "unlimited" if value == "unlimited" else whole(0)(value)
    except ValueError:
        raise ValueError(f"expected a whole number or 'unlimited', got {_shown(value)}") from None


def choice(*allowed: str) -> Reader[str]:
    def read(value: object) -> str:
        if value not in allowed:
            guess = nearest(str(value), allowed)
            raise ValueError(f"{_shown(value)} is not one of {', '.join(allowed)}; did you mean {guess!r}?")
        return str(value)

    return read


def renderer(value: object) -> str:
    """Reads a renderer's name. That of a `MarkdownConverter` subclass is markdownify."""
    if isinstance(value, str):
        return choice("turbohtml", "markdownify")(value)
    base = getattr(sys.modules.get("markdownify"), "MarkdownConverter", ())
    if not (isinstance(value, type) and issubclass(value, base)):
        expected = "'turbohtml', 'markdownify' or a subclass of MarkdownConverter"
        raise ValueError(f"expected {expected}, got {_shown(value)}")
    return "markdownify"


def each(read_one: Reader[T]) -> Reader[tuple[T, ...]]:
    """Reads a list, or one value as a list of one, dropping repeats."""

    def read(value: object) -> tuple[T, ...]:
        items = value if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else [value]
        return tuple(dict.fromkeys(map(read_one, items)))

    return read


def comma_list(*allowed: str) -> Reader[tuple[str, ...]]:
    def read(value: object) -> tuple[str, ...]:
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else value
        chosen = each(choice(*allowed))(items)
        return tuple(name for name in allowed if name in chosen)

    return read


def header_value(value: object) -> str:
    if not _HEADER.fullmatch(f"name: {text(value)}"):
        raise ValueError("a header cannot hold line breaks or control characters")
    return text(value)


def headers(value: object) -> tuple[str, ...]:
    """Reads `Name: value` lines or a mapping. Errors never quote the value, which may be a secret."""

    def read(line: object) -> str:
        match = _HEADER.fullmatch(line.strip()) if isinstance(line, str) else None
        if not match:
            raise ValueError("expected 'Name: value' on one line")
        return f"{match[1]}: {match[2]}"

    return each(read)([f"{name}: {item}" for name, item in value.items()] if isinstance(value, Mapping) else value)


def user_and_password(value: object) -> str:
    if isinstance(value, tuple | list):
        value = ":".join(map(str, value))
    if not isinstance(value, str) or ":" not in value:
        raise ValueError("expected USER:PASS")
    return value


def web_address(value: object) -> str:
    from sitemill_shared.urls import read_address  # not needed for --help

    try:
        return read_address(text(value))
    except ValueError:
        if isinstance(value, str) and re.search(r"[/?#].*@", value.split("://", 1)[-1]):
            raise ValueError("not a valid URL; in a password, write / as %2F, ? as %3F and # as %23") from None
        raise


def has_password(url: str) -> bool:
    """Whether a URL, with or without its scheme, has `user:pass@`."""
    return "@" in url.split("://", 1)[-1].partition("/")[0]


def origin(value: object) -> str:
    """Reads a public address, which may have a path, without its closing slash."""
    address = web_address(value)
    if "?" in address or "#" in address or "@" in address.split("/")[2]:
        raise ValueError("expected an address such as https://example.com, with no query, fragment or password")
    return address.rstrip("/")


def proxy(value: object) -> str:
    try:
        address = text(value)
        return web_address(address if "://" in address else f"http://{address}")
    except ValueError:
        raise ValueError("expected an http or https proxy, such as http://proxy.example:3128") from None


def sitemap(value: object) -> str:
    """Reads a sitemap's URL, or its path on the start URL's host."""
    return text(value) if text(value).startswith("/") else web_address(value)


def start(value: object) -> str:
    """Reads a start URL or glob, or a folder as its absolute path."""
    given = path(value)
    if isinstance(value, os.PathLike) or given.startswith(".") or os.path.isabs(given):
        if not os.path.isdir(given):
            hint = "; `sitemill convert` takes one file" if os.path.isfile(given) else ""
            raise ValueError(f"there is no folder {given!r}{hint}")
        return os.path.abspath(given)
    return web_address(given)
