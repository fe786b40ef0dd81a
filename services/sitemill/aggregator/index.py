"""Decides the sections and order of llms.txt, and words its lines."""

import functools
import re
from collections.abc import Sequence

from sitemill.aggregator.plan import PlannedPage
from sitemill.aggregator.prose import escaped, escaped_block, one_line, shortened

INTRODUCTION = "Each page of the site appears once below, grouped by section."
"""The reference parser loses the summary unless a paragraph follows it."""

_TOP_SECTION = "Pages"
_DIGITS = re.compile(r"\d+")
_UNSAFE_IN_LINK = re.compile(r"[()<>\\\s]")


def arrange(pages: Sequence[PlannedPage]) -> list[PlannedPage]:
    """Gives each page its section, by the first folder in which paths differ, and returns them in reading order."""
    shared = _shared_folder([page.path for page in pages if page.depth or "/" in page.path])
    below = [page.path[len(shared) :] if page.path.startswith(shared) else "" for page in pages]
    folders = {path.partition("/")[0] for path in below if "/" in path}
    top = _section_name(shared.rstrip("/").rpartition("/")[2]) if shared and not folders else _TOP_SECTION

    sections: dict[str, list[PlannedPage]] = {top.casefold(): []}
    names = {top.casefold(): top}
    for folder in sorted(folders, key=_natural):
        name = _section_name(folder)
        sections.setdefault(name.casefold(), [])
        names.setdefault(name.casefold(), name)
    for page, path in zip(pages, below, strict=True):
        folder = path.partition("/")[0].removesuffix(".md")  # guide.md opens the section of guide/
        key = (_section_name(folder) if folder in folders else top).casefold()
        page.section = names[key]
        sections[key].append(page)

    for section in sections.values():
        section.sort(key=_place)
    filled = sorted(filter(None, sections.values()), key=lambda section: section[0].depth > 0)
    return [page for section in filled for page in section]


def _shared_folder(paths: list[str]) -> str:
    """The deepest folder that holds them all, with its closing slash."""
    first, last = min(paths, default=""), max(paths, default="")
    folder = first[: first.rfind("/") + 1]
    while not last.startswith(folder):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder


def _place(page: PlannedPage) -> tuple[bool, str, str]:
    """Start pages first, then as in a file tree, with each folder's own page before what it holds."""
    path = f"/{page.path}".removesuffix(".md").removesuffix("/index")
    return page.depth > 0, _natural(path.replace("/", "\0")), page.path


def _natural(text: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.lower())


@functools.lru_cache(maxsize=1024)
def _section_name(folder: str) -> str:
    if "." in folder:  # a host, a version or a package
        return folder
    words = one_line(re.sub("[-_]", " ", folder)) or _TOP_SECTION
    if words.lower() == "optional":  # in llms.txt that heading means "may be skipped"
        return "Optional pages"
    return words.upper() if words in ("api", "cli", "faq", "sdk") else words[0].upper() + words[1:]


def head(site_name: str, description: str) -> str:
    """What opens both llms.txt and llms-full.txt."""
    return f"# {escaped_block(site_name)}\n\n> {escaped_block(description)}\n\n{INTRODUCTION}\n"


def section_heading(name: str) -> str:
    return f"\n## {escaped(name)}\n\n"


def item(title: str, link: str, description: str) -> str:
    """The reference parser takes no square bracket in a title, even escaped, and ends a link at any `)`."""
    title = escaped(title.replace("[", "(").replace("]", ")"))
    link = _UNSAFE_IN_LINK.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", link)
    return f"- [{title}]({link}): {escaped(shortened(description))}\n" if description else f"- [{title}]({link})\n"
