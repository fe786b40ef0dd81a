"""What a crawl gives back to a library caller."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from sitemill_shared.errors import SitemillError
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.results import Result
from sitemill_shared.summary import Summary

if TYPE_CHECKING:  # the services are imported only once the workers have been started
    from sitemill.runtime.engine import LocalCrawl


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

    pages = read_published(crawl.site, crawl.job, _ended(crawl), owner=crawl)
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
