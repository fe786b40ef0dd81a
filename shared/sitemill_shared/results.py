"""A page or a failure, as a library caller and the `on_done` hook see it."""

from dataclasses import dataclass, field
from typing import Protocol


class PageText(Protocol):
    @property
    def content(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def keywords(self) -> tuple[str, ...]: ...
    @property
    def author(self) -> str: ...
    @property
    def links(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    author: str = ""
    links: tuple[str, ...] = ()
    """Every http(s) link on the whole page, navigation included."""


@dataclass(frozen=True, slots=True)
class Result:
    """A saved page or a failure. `content` and `metadata` are read from disk on each access, and never held."""

    url: str
    title: str
    path: str | None
    """The page's file within the output, if it has one."""
    depth: int
    timestamp: float
    """When the crawl ended, in seconds since the epoch."""
    error: str | None = None
    _page: PageText | None = field(default=None, repr=False, compare=False)

    @property
    def success(self) -> bool:
        return self.error is None

    @property
    def content(self) -> str:
        """The page's Markdown without front matter; empty for a failure."""
        return self._page.content if self._page else ""

    @property
    def metadata(self) -> Metadata:
        if not (page := self._page):
            return Metadata(self.title)
        return Metadata(self.title, page.description, page.keywords, page.author, page.links)
