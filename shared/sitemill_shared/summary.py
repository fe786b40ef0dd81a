"""What a job came to: the content of summary.json, and the result that carries it."""

from enum import StrEnum

import msgspec

from sitemill_shared.ledger import SitemapFailure
from sitemill_shared.messages import Job
from sitemill_shared.reasons import Ending, Reason, Status

SECTION_INDEXES = "section indexes"
BUNDLE_PARTS = "llms-full.txt parts"
"""With the artifacts' names, the keys of `Summary.sizes`."""


class Change(StrEnum):
    """How a page differs from the earlier output."""

    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    REMOVED = "removed"


class Size(msgspec.Struct, frozen=True):
    files: int
    bytes: int
    tokens: int


class Times(msgspec.Struct, frozen=True):
    started: str
    """In ISO 8601, UTC."""
    finished: str
    seconds: float


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """A published crawl in numbers."""

    format: int = 1
    version: str
    """Of sitemill."""
    urls: tuple[str, ...]
    """The start URLs as given, or the folder's name."""
    site_name: str
    statuses: dict[Status, int]
    reasons: dict[Reason, int]
    """Counts the manifest's lines and the links that were out of scope."""
    sizes: dict[str, Size]
    """By artifact."""
    times: Times
    changes: dict[Change, int] = {}
    files: dict[str, str] = {}
    """The SHA-256 of each file that is neither a page, the manifest nor this summary."""
    start_redirects: dict[str, str] = {}
    sitemaps_read: int = 0
    sitemap_failures: tuple[SitemapFailure, ...] = ()
    traps: dict[str, int] = {}
    narrower_glob: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether no page and no sitemap failed."""
        return not (self.statuses.get(Status.FAILED) or self.statuses.get(Status.KEPT) or self.sitemap_failures)


class JobResult(msgspec.Struct, frozen=True):
    job: Job
    ending: Ending
    error: str = ""
    """One sentence with the cause, unless the job was published."""
    summary: Summary | None = None
    format: int = 1
