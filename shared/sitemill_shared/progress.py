"""How far a job has come."""

from enum import StrEnum

import msgspec


class Phase(StrEnum):
    QUEUED = "queued"
    STARTING = "starting"
    SITEMAPS = "sitemaps"
    CRAWLING = "crawling"
    WRITING = "writing"
    DONE = "done"


class Latency(msgspec.Struct, frozen=True):
    """Seconds from a page's request to its answer."""

    total: float = 0.0
    min: float = 0.0
    max: float = 0.0
    count: int = 0

    def including(self, seconds: float) -> "Latency":
        least = min(self.min, seconds) if self.count else seconds
        return Latency(self.total + seconds, least, max(self.max, seconds), self.count + 1)


class Progress(msgspec.Struct, frozen=True):
    """One moment of a job. `total` grows as links are found, and `done` includes `failed`."""

    phase: Phase = Phase.STARTING
    sitemap_found: int = 0
    sitemap_kept: int = 0
    total: int = 0
    done: int = 0
    failed: int = 0
    current_url: str = ""
    latency: Latency = Latency()
    step: str = ""
    """What is being written."""
    stalled: bool = False
    """Requests are out, and for minutes no fetcher or converter has answered any."""
