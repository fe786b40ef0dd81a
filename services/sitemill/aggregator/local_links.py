"""Points a page's links at the files of the saved pages that they lead to."""

import re
from collections.abc import Sequence

from sitemill.aggregator.directory import Directory
from sitemill.aggregator.names import relative_path
from sitemill.aggregator.plan import Plan, PlannedPage
from sitemill_shared.markdown import LINK, split_code
from sitemill_shared.urls import route_of

_HTML_CODE = re.compile(r"(<pre\b.*?</pre>|<code\b.*?</code>)", re.DOTALL)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


class LocalLinks:
    def __init__(self, plan: Plan, pages: Sequence[PlannedPage]) -> None:
        self._pages = pages
        self._directory = Directory(pages, plan.redirects | plan.duplicates, plan.origin)

    def rewrite(self, markdown: str, page: PlannedPage) -> str:
        """Leaves code, images and links to anything else as they are."""
        paths: dict[str, str | None] = {}

        def path_of(address: str) -> str | None:
            if address not in paths:
                paths[address] = self._path(_ESCAPE.sub(r"\1", address).replace("&amp;", "&"), page)
            return paths[address]

        def rewrite_link(match: re.Match[str]) -> str:
            kind = match.lastgroup
            if kind in (None, "ticks", "src") or match["picture"]:
                return match[0]
            address, mark, fragment = match[kind or 0].partition("#")
            if (route := route_of(mark + fragment)) and (path := path_of(address + route)):
                _, mark, fragment = fragment.partition("#")
            else:
                path = path_of(address)
            if path is None:
                return match[0]
            target = (
                mark + fragment if fragment and path == page.path else relative_path(path, page.path) + mark + fragment
            )
            if kind == "auto":
                return f"[{match[kind]}]({target})"
            start, end = (position - match.start() for position in match.span(kind or 0))
            return match[0][:start] + target + match[0][end:]

        pieces = []
        for is_code, part in split_code(markdown):
            if is_code:
                pieces.append(part)
                continue
            for position, piece in enumerate(_HTML_CODE.split(part) if "<table" in part else [part]):
                pieces.append(piece if position % 2 else LINK.sub(rewrite_link, piece))
        return "".join(pieces)

    def _path(self, address: str, page: PlannedPage) -> str | None:
        position = self._directory.find_written(address, page.url)
        return None if position is None else self._pages[position].path


def local_links(plan: Plan, pages: Sequence[PlannedPage]) -> LocalLinks | None:
    return LocalLinks(plan, pages) if plan.local_links else None
