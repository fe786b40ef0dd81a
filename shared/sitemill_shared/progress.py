"""How far a job has come."""

from enum import StrEnum
from typing import Any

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


class Tally:
    """The progress of many sites. It may be read from another thread."""

    def __init__(self, sites: int) -> None:
        self.sites = sites
        self.ended = 0
        self._under_way: dict[str, Progress] = {}
        self._behind = Progress()

    def note(self, name: str, progress: Progress) -> None:
        self._under_way[name] = progress

    def end(self, name: str) -> None:
        self._behind = _sum([self._behind, self._under_way.pop(name, Progress())], Phase.CRAWLING)
        self.ended += 1

    def under_way(self) -> list[tuple[str, Progress]]:
        return [(name, each) for name, each in self._under_way.copy().items() if each.phase is not Phase.QUEUED]

    def total(self) -> Progress:
        phase = Phase.DONE if self.ended == self.sites else Phase.CRAWLING
        return _sum([self._behind, *self._under_way.copy().values()], phase)


def _sum(parts: list[Progress], phase: Phase) -> Progress:
    counted = ("sitemap_found", "sitemap_kept", "total", "done", "failed")
    counts: dict[str, Any] = {name: sum(getattr(part, name) for part in parts) for name in counted}
    times = [part.latency for part in parts if part.latency.count] or [Latency()]
    least, most = min(each.min for each in times), max(each.max for each in times)
    latency = Latency(sum(each.total for each in times), least, most, sum(each.count for each in times))
    return Progress(phase, **counts, current_url=parts[-1].current_url, latency=latency)
