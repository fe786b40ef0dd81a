"""Tells a site's other versions and languages from the one that its start page belongs to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sitemill_shared.urls import split_origin

_CURRENT = ("stable", "latest", "current")
_VERSION = re.compile(
    r"(?:v|version-|release-)\d[\w.-]*|\d+\.[\dx][\w.-]*|\d{1,2}|stable|latest|current"
    r"|next|dev|devel|main|master|nightly|beta|canary|unstable|unreleased"
)
_LANGUAGE = re.compile(r"([a-z]{2})(?:[-_][a-zA-Z]{2,4})?")
_CODES = "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nb nl no pl pt ro ru sk sl sr sv"
_COMMON_LANGUAGES = frozenset([*_CODES.split(), "th", "tr", "uk", "vi", "zh"])
_TWINNED = 0.3
"""The share of a folder's pages that another edition must have too."""
_LEVELS = 8


@dataclass
class Edition:
    name: str
    glob: str
    """For `--exclude`; empty for pages that have no folder of their own."""
    pages: list[int] = field(default_factory=list)


def find_editions(
    urls: list[str], languages: list[str], duplicates: Mapping[str, str], start: str, start_language: str
) -> tuple[list[Edition], dict[int, str]]:
    """All but the start page's edition; and the pages that belong to that one by a duplicate, with its URL."""
    positions = {url: position for position, url in enumerate(urls)} if duplicates else {}
    saved = [positions[url] for url in duplicates.values()]
    del positions
    every = [*urls, *duplicates]
    editions = _by_folder(every, [*languages, *map(languages.__getitem__, saved)], start, start_language)
    others = {position for edition in editions for position in edition.pages}
    moved: dict[int, str] = {}
    for position, winner in enumerate(saved, len(urls)):
        if winner in others and position not in others:
            moved.setdefault(winner, every[position])
    for edition in editions:
        edition.pages = [position for position in edition.pages if position < len(urls) and position not in moved]
    return [edition for edition in editions if edition.pages], moved


def _by_folder(urls: Sequence[str], languages: Sequence[str], start: str, start_language: str) -> list[Edition]:
    """A folder is an edition if it is named like one and its pages have twins beside it."""
    forks: dict[str, dict[str, list[int]]] = {}
    seen: dict[str, list[tuple[str, str]]] = {}
    for position, url in enumerate(urls):
        folder = _folder(url)
        if folder not in seen:
            seen[folder] = list(_candidates(folder))
        for prefix, name in seen[folder]:
            forks.setdefault(prefix, {}).setdefault(name, []).append(position)
    known = set(urls) if forks else set()
    taken: set[int] = set()
    editions = []
    for prefix in sorted(forks, key=lambda prefix: (prefix.count("/"), prefix)):
        for kind in (_LANGUAGE, _VERSION):
            folders = {
                name: [position for position in positions if position not in taken]
                for name, positions in sorted(forks[prefix].items())
                if kind.fullmatch(name)
            }
            fork = _Fork(prefix, {name: each for name, each in folders.items() if each}, urls, known)
            for edition in fork.others(languages, start, _primary(start_language)):
                edition.pages = [position for position in edition.pages if position not in taken]
                taken.update(edition.pages)
                editions.append(edition)
    return editions if len(taken) < len(urls) else []


def _folder(url: str) -> str:
    """Takes `/ja` for `/ja/` too."""
    path = url.partition("?")[0]
    folder, _, name = path.rpartition("/")
    return f"{path}/" if name in _COMMON_LANGUAGES else f"{folder}/"


def _candidates(folder: str) -> Iterator[tuple[str, str]]:
    prefix, path = split_origin(folder)
    prefix += "/"
    for name in path.split("/")[1:-1][:_LEVELS]:
        if _VERSION.fullmatch(name) or _LANGUAGE.fullmatch(name):
            yield prefix, name
        prefix += f"{name}/"


def _primary(language: str) -> str:
    return language[:2].lower()


class _Fork:
    """The folders under one prefix that are named like versions, or those named like languages."""

    def __init__(self, prefix: str, folders: Mapping[str, list[int]], urls: Sequence[str], known: set[str]) -> None:
        self._prefix, self._folders, self._urls, self._known = prefix, folders, urls, known

    def others(self, languages: Sequence[str], start: str, language: str) -> Iterator[Edition]:
        if not self._folders:
            return
        main = self._main(start, language)
        main_folder = f"{self._prefix}{main}/" if main else self._prefix
        for name, positions in self._folders.items():
            code = match[1] if (match := _LANGUAGE.fullmatch(name)) else ""
            declared = code and 2 * sum(_primary(languages[each]) == code for each in positions) > len(positions)
            translated = declared and language and code != language
            plausible = declared or not code or code in _COMMON_LANGUAGES
            if name != main and (translated or (plausible and self._twinned(name, main_folder))):
                yield Edition(name, f"{split_origin(self._prefix)[1]}{name}/*", positions)
        if main and self._twinned(main, self._prefix):
            twins = {self._prefix + rest for rest in self._rests(main)} - {start}
            yield Edition("default", "", [position for position, url in enumerate(self._urls) if url in twins])

    def _main(self, start: str, language: str) -> str:
        """The folder that fills the index; empty if that is the pages beside the folders."""
        own = start.removeprefix(self._prefix).partition("/")[0]
        if start and own in self._folders:
            return own
        if any(self._twinned(name, self._prefix) for name in self._folders):
            return ""
        return max(self._folders, key=lambda name: self._preference(name, language))

    def _preference(self, name: str, language: str) -> tuple[bool, bool, bool, list[int], int]:
        code = name[:2] if _LANGUAGE.fullmatch(name) else None
        numbers = [int(number[:9]) for number in re.findall(r"\d+", name)]
        return code == language, code == "en", name in _CURRENT, numbers, len(self._folders[name])

    def _rests(self, name: str) -> list[str]:
        start = len(self._prefix) + len(name) + 1
        return [self._urls[position][start:] for position in self._folders[name]]

    def _twinned(self, name: str, folder: str) -> bool:
        """Any two folders have a page of their own, as /page/2/ and /page/3/ do, so few of those count."""
        rests = self._rests(name)
        if not _LANGUAGE.fullmatch(name) or self._prefix.count("/") > 4:
            rests = [rest for rest in rests if rest and not rest.startswith("index.")]
        twins = sum(folder + rest in self._known for rest in rests)
        return twins > 0 and twins >= _TWINNED * len(rests)
