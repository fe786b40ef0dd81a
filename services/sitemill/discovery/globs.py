"""Globs over a URL's path and query."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from sitemill_shared.urls import normal_escapes

_BRACES = re.compile(r"%7B([^/]*?,[^/]*?)%7D")
_PRINTABLE = "".join(character for character in map(chr, range(0x21, 0x7F)) if character not in '"<>`')


def is_glob(path: str) -> bool:
    """Whether a start URL's path is a pattern. A `*` in its query is only a character."""
    path = path.partition("?")[0]
    return "*" in path or _BRACES.search(path) is not None


def folder_of(glob: str) -> str:
    """The deepest folder that holds all that a glob matches."""
    fixed = re.split(r"[*{]", _BRACES.sub(r"{\1}", glob))[0]
    return fixed[: fixed.rfind("/") + 1]


class PathGlobs:
    """Matches a path, with or without its query, against any of some globs."""

    def __init__(self, globs: Iterable[str]) -> None:
        from wcmatch import glob  # most crawls have no glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX | glob.CASE
        patterns = [pattern for given in globs for pattern in _patterns(given)]
        self._match = re.compile("|".join(glob.translate(patterns, flags=flags)[0])).match

    def __contains__(self, path: str) -> bool:
        return bool(self._match(path) or ("?" in path and self._match(path.partition("?")[0])))


def _patterns(given: str) -> list[str]:
    """One glob as a user means it, in wcmatch's terms."""
    pattern = _BRACES.sub(r"{\1}", normal_escapes(quote(given, safe=_PRINTABLE))).replace("?", r"\?")
    if not pattern.startswith("/"):
        pattern = "/**/" + re.sub(r"^\*+/", "", pattern)
    if not pattern.endswith("*"):
        return [pattern]
    stem = pattern.rstrip("*")
    if stem.endswith("/"):
        return [stem + "**", stem.rstrip("/") or "/"]
    return [stem + "*", stem + "*/**"]
