"""What a crawl gives back to a library caller."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from sitemill_shared.errors import SitemillError
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.summary import Summary

if TYPE_CHECKING:  # the services are imported only once the workers have been started
    from sitemill.runtime.engine import LocalCrawl


class _PageText(Protocol):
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
    _page: _PageText | None = field(default=None, repr=False, compare=False)
    _crawl: "LocalCrawl | None" = field(default=None, repr=False, compare=False)
    """Keeps the page's folder, which may be a temporary one, for as long as the result lives."""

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


@dataclass(frozen=True, repr=False)
class Report:
    pages: Sequence[Result]
    """In the order of llms.txt."""
    failures: Sequence[Result]
    """A link that answers 404 or 410 is not a failure."""
    summary: Summary
    sites: Mapping[str, "Report | SitemillError"] = field(default_factory=dict)
    """With `sites=`, each one's own report, or why it has none."""

    def __repr__(self) -> str:
        return f"<Report of {self.summary.site_name!r}: {len(self.pages)} saved, {len(self.failures)} failed>"


def read_report(crawl: "LocalCrawl") -> Report:
    from sitemill.aggregator.published import read_published

    ended = _ended(crawl)
    pages = [
        Result(page.url, page.title, page.path, page.depth, ended, _page=page, _crawl=crawl)
        for page in read_published(crawl.site, crawl.job)
    ]
    return Report(pages, failures_of(crawl), crawl.summary)


def failures_of(crawl: "LocalCrawl") -> list[Result]:
    from sitemill.aggregator.published import read_failures

    ended = _ended(crawl)
    return [
        Result(line.url, line.title or "", line.path, line.depth, ended, line.detail or str(line.reason))
        for line in (() if crawl.summary.complete else read_failures(crawl.site))
    ]


def manifest_of(crawl: "LocalCrawl") -> Iterator[ManifestLine]:
    from sitemill.aggregator.manifest import read_manifest

    return read_manifest(crawl.site.output)


def _ended(crawl: "LocalCrawl") -> float:
    return datetime.fromisoformat(crawl.summary.times.finished).timestamp()
