"""Resolves a page's links: into crawl keys to follow, and into the addresses that its Markdown shows."""

import functools
import hashlib
import re
from collections.abc import Callable, Iterable

from sitemill_shared.urls import FOLDER_ORIGIN, authority_of, crawl_key, resolve, route_of, split_origin

_WEB = ("http://", "https://")
_NOT_PLACES = ("javascript:", "vbscript:", "data:", "blob:", "about:")
_UNSAFE = re.compile(r"[\x00-\x20\"<>`\\|]")
_LEADING_PATH = re.compile(r"\n(?:https?:)?[./]+")
_PLAIN_NAME = re.compile(r"[\w-][\w.-]*", re.ASCII)
_CACHED_FOLDERS = 16
_CACHED_CHARACTERS = 50_000
"""For each folder."""


class _Memo(dict[str, str | None]):
    """Remembers what a function made of each reference. Looking up a known one runs no Python."""

    def __init__(self, compute: Callable[[str], str | None]) -> None:
        self._compute = compute
        self.characters = 0

    def __missing__(self, reference: str) -> str | None:
        """A plain file name is the same after any function here, so one result serves all the files of a folder."""
        self.characters += len(reference)
        path, slash, name = reference.rpartition("/")
        folder = self[path + slash or "./"] if "?" not in path and _PLAIN_NAME.fullmatch(name) else None
        value = self[reference] = folder + name if folder and folder.startswith(_WEB) else self._compute(reference)
        return value


class _Base:
    """Resolves references without a fragment against one URL."""

    def __init__(self, url: str, moved: tuple[str, ...], public: str) -> None:
        """Addresses that start with one of `moved` are the site's own, and are written under `public`."""
        urls = _Memo(functools.partial(_absolute, url))
        self.keys = _Memo(lambda target: crawl_key(urls[target] or ""))
        self.addresses = _Memo(lambda target: _address(urls[target], moved, public))


_folder = functools.lru_cache(maxsize=_CACHED_FOLDERS)(_Base)


def _absolute(base: str, reference: str) -> str | None:
    url = resolve(base, reference) if base else re.sub(r"[\t\n\r]", "", reference).strip()
    if url and "@" in url and url.startswith(_WEB) and "@" in authority_of(url):
        return f"{url.partition('://')[0]}://{url.partition('@')[2]}"
    return url


def _address(url: str | None, moved: tuple[str, ...], public: str) -> str | None:
    if url is None or url[:11].lower().startswith(_NOT_PLACES):
        return None
    if url.startswith(moved):
        path = split_origin(url)[1]
        url = public + path if public else "/" + path.lstrip("/")
    return _UNSAFE.sub(_escape, url)


def _escape(match: re.Match[str]) -> str:
    return f"%{ord(match[0]):02X}"


def _needs_page(target: str) -> bool:
    """Whether a reference may lead elsewhere from another page of the same folder."""
    return target < "!" or target[0] == "?" or (target[0] in "hH" and target.partition("?")[0].rstrip()[-1] == ":")


class Links:
    """The links of one page. With no URL and no absolute `<base>`, they stay as written."""

    def __init__(self, url: str | None, base: str | None, origin: str | None) -> None:
        declared = resolve(url or "about:blank", base) if base else None
        base = (declared if declared and declared.startswith(_WEB) else url or "").partition("#")[0]
        self._host = authority_of(url).removeprefix("www.") if url else ""
        moved: tuple[str, ...] = ()
        if url and (origin or url.startswith(f"{FOLDER_ORIGIN}/")):
            moved = tuple(f"{scheme}{www}{self._host}/" for scheme in _WEB for www in ("", "www."))
        self._page = _Base(base, moved, origin or "")
        folder = base.partition("?")[0]
        self._folder = _folder(folder[: folder.rfind("/") + 1], moved, origin or "")
        self._written: dict[str, None] = {}
        self._bound_cache()

    def _bound_cache(self) -> None:
        if max(self._folder.keys.characters, self._folder.addresses.characters) > _CACHED_CHARACTERS:
            _folder.cache_clear()

    def key(self, reference: str) -> str | None:
        """The crawl key of an http(s) reference."""
        target = reference.partition("#")[0]
        return (self._page if _needs_page(target) else self._folder).keys[target]

    def keys(self, references: Iterable[str]) -> list[str]:
        """The distinct crawl keys of the http(s) references, in the page's order."""
        shared, own = self._folder.keys, self._page.keys
        targets = {reference.partition("#")[0]: None for reference in references}
        keys = [shared.get(target) or (own if _needs_page(target) else shared)[target] for target in targets]
        self._bound_cache()
        return list(filter(None, dict.fromkeys(keys)))

    def route(self, reference: str) -> str | None:
        """The crawl key of a reference with its hash route, if it has one."""
        key = self.key(reference)
        return crawl_key(resolve(key, route) or key, routes=True) if key and (route := route_of(reference)) else key

    def written(self, reference: str) -> str | None:
        """The address to show for a reference, or None if a reader could not follow it."""
        self._written[reference] = None
        target, mark, fragment = reference.partition("#")
        address = self._folder.addresses.get(target) if target else self._page.addresses[target]
        if address is None:
            address = (self._page if _needs_page(target) else self._folder).addresses[target]
        if not mark or address is None:
            return address
        return f"{address}#{_UNSAFE.sub(_escape, fragment.strip()) if _UNSAFE.search(fragment) else fragment}"

    def fingerprint(self, text: str) -> bytes:
        """Names a content by its text and its links as the source wrote them, so the page's address plays no part."""
        references = "\n" + "\n".join(self._written)
        for prefix in (f"//www.{self._host}/", f"//{self._host}/"):
            references = references.replace(prefix, "/")
        digest = hashlib.sha256(text.encode(errors="replace"))
        digest.update(_LEADING_PATH.sub("\n", references).encode(errors="replace"))
        return digest.digest()[:16]
