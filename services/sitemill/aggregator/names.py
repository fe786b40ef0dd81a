"""Gives each page a readable file name that is legal on every system and collides with no other."""

import functools
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import unquote

from sitemill_shared.manifest import MANIFEST, SUMMARY
from sitemill_shared.paths import folder_of
from sitemill_shared.urls import split_origin

INDEX = "llms.txt"
BUNDLE = "llms-full.txt"

_SEGMENT_BYTES = 150
_FOLDER_BYTES = 600  # S3 allows a key 1,024 bytes, the user's prefix included
_PLAIN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,140}(?<!\.)")
_PAGE_SUFFIX = re.compile(r"(?<=.)\.(?:x?html?|md|markdown)$", re.IGNORECASE)
_ARTIFACT = re.compile(r"llms(?:-full(?:-\d+)?)?\.txt")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?=\.|$)", re.IGNORECASE)


def fold(path: str) -> str:
    """Equal for paths that some file system takes for one."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFKC", path.upper()).casefold()


def part_name(number: int) -> str:
    return f"llms-full-{number}.txt"


def is_artifact(path: str) -> bool:
    """Whether a path is named like an index, the bundle or one of its parts."""
    return _ARTIFACT.fullmatch(path.rpartition("/")[2]) is not None


def index_folder(label: str, number: int) -> str:
    """For the index of a section that has no folder of its own."""
    name = "-".join(re.findall(r"[^\W_]+", label.lower()))[:40].rstrip("-") or "section"
    return _folder(f"/llms/{name}-{number}" if number > 1 else f"/llms/{name}")


def relative_path(path: str, start: str) -> str:
    """The way to one file of the output from another."""
    folder, climb = folder_of(start), ""
    while not path.startswith(folder):
        folder, climb = folder_of(folder), climb + "../"
    return climb + path[len(folder) :]


def assign_paths(urls: Sequence[str], host_folders: bool = False) -> list[str]:
    """The path of each of these distinct crawl keys, whatever their order.

    Of URLs that want one name, the plainest gets it, and the others get a hash of their own behind it.
    """
    paths = [_wanted_path(url, host_folders) for url in urls]
    holders: dict[str, int] = {}
    losers = []
    for position, path in enumerate(paths):
        holder = holders.setdefault(fold(path), position)
        if holder != position:
            winner, loser = sorted((holder, position), key=lambda rival: _plainness(urls[rival]))
            holders[fold(path)] = winner
            losers.append(loser)
    for position in sorted(losers, key=urls.__getitem__):
        stem, mark = paths[position].removesuffix(".md"), split_origin(urls[position])[1]
        while True:
            mark = _mark(mark)
            paths[position] = f"{stem}-{mark}.md"
            if holders.setdefault(fold(paths[position]), position) == position:
                break
    return paths


def _plainness(url: str) -> tuple[bool, bool, bool, int, str]:
    return "#" in url, "?" in url, url != url.lower(), len(url), url


def _wanted_path(url: str, host_folders: bool) -> str:
    origin, rest = split_origin(url)
    path, _, query = (_route_as_path(rest) if "#" in rest else rest).partition("?")
    folder, _, name = path.rpartition("/")
    if host_folders:
        folder = f"/{origin.partition('://')[2]}{folder}"
    name = _PAGE_SUFFIX.sub("", name) or "index"
    return f"{_folder(folder)}{_segment(f'{name}_{query}' if query else name)}.md"


def _route_as_path(rest: str) -> str:
    """`/app/index.html#/a/b` and `/app.html#!/a/b` both read as `/app/a/b`."""
    document, _, route = rest.partition("#")
    (path, _, query), (steps, _, route_query) = document.partition("?"), route.removeprefix("!").partition("?")
    folder = _PAGE_SUFFIX.sub("", path).removesuffix("/index").rstrip("/")
    return f"{folder}{steps}?{'&'.join(filter(None, (query, route_query)))}"


@functools.lru_cache(maxsize=4096)
def _folder(path: str) -> str:
    """No folder is named like a page or an artifact, so a name is never needed for both a file and a folder."""
    folder = ""
    for segment in map(_segment, path.split("/")[1:]):
        if fold(segment).endswith(".md") or fold(segment) in (MANIFEST, SUMMARY) or is_artifact(fold(segment)):
            segment += "_"
        if len(f"{folder}{segment}".encode()) > _FOLDER_BYTES:
            return f"{folder}{_mark(path)}/"
        folder += f"{segment}/"
    return folder


def _segment(given: str) -> str:
    """Keeps letters, digits and `_.+-`, so the name needs no escaping in a link or a shell either."""
    name = given
    if not _PLAIN.fullmatch(name):
        name = unicodedata.normalize("NFC", unquote(name))
        name = "".join(c if c in "_.+-" or unicodedata.category(c)[0] in "LMN" else " " for c in name)
        name = re.sub(r"^[.-]|\.$", "_", "-".join(name.split())) or "_"
        if len(name.encode()) > _SEGMENT_BYTES:
            name = f"{name.encode()[: _SEGMENT_BYTES - 9].decode(errors='ignore')}-{_mark(given)}"
    return f"_{name}" if _DEVICE.match(name) else name


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
