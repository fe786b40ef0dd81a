"""Resolves a page's links: into crawl keys to follow, and into the addresses that its Markdown shows."""

import functools
import hashlib
import re
from collections.abc import Iterable

from sitemill_shared.urls import FOLDER_ORIGIN, authority_of, crawl_key, resolve, split_origin

_WEB = ("http://", "https://")
_DESTINATION = re.compile(r"\]\(<?(?:https?:/)?/[^\s)]*")
_UNSAFE = re.compile(r"[\x00-\x20\"<>`\\|]")
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-\[\]-_a-{}~]*").fullmatch
_CACHED_LENGTH = 512


def _resolve(base: str, reference: str) -> tuple[str | None, str | None]:
    """Where a reference with no fragment leads, without any password, and that URL's crawl key."""
    url = resolve(base, reference)
    if url is None:
        return None, None
    if "@" in url and url.startswith(_WEB) and "@" in authority_of(url):
        url = f"{url.partition('://')[0]}://{url.partition('@')[2]}"
    return url, crawl_key(url)


_resolve_cached = functools.lru_cache(maxsize=8192)(_resolve)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", text)


class Links:
    """The links of one page. With no URL and no absolute `<base>`, they stay as written."""

    def __init__(self, url: str | None, base: str | None, origin: str | None) -> None:
        declared = resolve(url or "about:blank", base) if base else None
        self._base = (declared if declared and declared.startswith(_WEB) else url or "").partition("#")[0]
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._own = split_origin(url)[0] if url else ""
        self._host = authority_of(url).removeprefix("www.") if url else ""
        # Addresses under these prefixes are this site's, and are written at `_public`.
        self._public = origin or ""
        self._moved: tuple[str, ...] = ()
        if self._own == FOLDER_ORIGIN or (origin and url):
            self._moved = tuple(f"{scheme}{www}{self._host}/" for scheme in _WEB for www in ("", "www."))
        self._resolved: dict[str, tuple[str | None, str | None]] = {}
        self._written: dict[str, str | None] = {}

    def _lookup(self, target: str) -> tuple[str | None, str | None]:
        found = self._resolved.get(target)
        if found is None:
            reference = target.strip(" \t\n\r\f")
            if not reference or reference[0] == "?" or len(reference) > _CACHED_LENGTH:
                found = _resolve(self._base, reference)
            elif reference[0] == "/" or reference.startswith(_WEB):
                found = _resolve_cached(split_origin(self._base)[0], reference)
            else:
                found = _resolve_cached(self._folder, reference)
            self._resolved[target] = found
        return found

    def keys(self, references: Iterable[str]) -> list[str]:
        """The distinct crawl keys of the http(s) references, in the page's order."""
        if not self._base:
            return []
        targets = dict.fromkeys([reference.partition("#")[0] for reference in references])
        return list(filter(None, dict.fromkeys([self._lookup(target)[1] for target in targets])))

    def written(self, reference: str) -> str | None:
        """The address to show for a reference, or None if a reader could not follow it."""
        if reference not in self._written:
            self._written[reference] = self._write(reference)
        return self._written[reference]

    def _write(self, reference: str) -> str | None:
        target, mark, fragment = reference.partition("#")
        url = self._lookup(target)[0] if self._base else re.sub(r"[\t\n\r]", "", target).strip()
        if url is None:
            return None
        if not url.startswith(_WEB):
            if url.lower().startswith(("javascript:", "vbscript:", "data:", "blob:", "about:")):
                return None
            url = _escaped(url)
        elif url.startswith(self._moved):
            path = split_origin(url)[1]
            url = self._public + path if self._public else "/" + path.lstrip("/")
        return url + mark + (fragment if _PLAIN_FRAGMENT(fragment) else _escaped(fragment.strip()))

    def fingerprint(self, markdown: str) -> bytes:
        """Names a page's content. Links count as their source wrote them, so the page's own address does not."""
        references = "\n" + "\n".join(self._written)
        for prefix in (f"//www.{self._host}/", f"//{self._host}/"):
            references = references.replace(prefix, "/")
        references = re.sub(r"\n(?:https?:)?[./]+", "\n", references)
        return hashlib.sha256((_DESTINATION.sub("", markdown) + references).encode(errors="replace")).digest()[:16]
