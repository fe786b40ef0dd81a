"""Every Prometheus metric, by who exports it. Only a cluster's services import this.

Each label takes its values from a fixed list, and all its series exist from the start, so a first event is a rise.
"""

import sys
from collections.abc import Collection, Iterable
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from sitemill_shared import __version__
from sitemill_shared.bus.kafka.broker import DEAD_LETTERS
from sitemill_shared.bus.kafka.offsets import Backlog
from sitemill_shared.messages import UNSETTLED, Answered, Fetch, Fetched, Kind, Outcome, Result, Topic
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending, Reason

M = TypeVar("M", Counter, Gauge, Histogram)

BACKENDS = ("kafka", "store")

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_STATUSES = ("2xx", "3xx", "4xx", "429", "5xx", "none")


class Metrics:
    """What every service exports. Each of sitemill's series has the service's name as its `role`."""

    def __init__(self, role: str) -> None:
        self.registry = CollectorRegistry()
        self._role = role
        ProcessCollector(registry=self.registry)
        self.by(Gauge, "info", "Always 1.", "version", [__version__])[__version__].set(1)
        self.live = self.one(Gauge, "live", "Whether /healthz passes.")
        self.ready = self.one(Gauge, "ready", "Whether /readyz passes.")
        self.backend_up = self.by(Gauge, "backend_up", "Whether the backend answers this replica.", "backend", BACKENDS)
        self._sent = self.by(Counter, "records_sent_total", "Records that Kafka has acknowledged.", "topic", Topic)
        self._sent[DEAD_LETTERS] = self.one(Counter, "dead_letters_total", "Records set aside as dead letters.")

    def sent(self, topic: str) -> None:
        self._sent[topic].inc()

    def one(self, kind: type[M], name: str, meaning: str) -> M:
        return self._family(kind, name, meaning).labels(self._role)

    def by(self, kind: type[M], name: str, meaning: str, label: str, values: Iterable[str]) -> dict[str, M]:
        family = self._family(kind, name, meaning, label)
        return {value: family.labels(self._role, value) for value in values}

    def _family(self, kind: type[M], name: str, meaning: str, *labels: str) -> M:
        more = {"buckets": _SECONDS} if kind is Histogram else {}
        return kind(name, meaning, ("role", *labels), namespace="sitemill", registry=self.registry, **more)  # type: ignore[arg-type]


class ConsumerMetrics:
    """A replica speaks only of its own partitions, so replicas add up."""

    def __init__(self, metrics: Metrics) -> None:
        self._lag = metrics.one(Gauge, "lag_records", "Records that are unread or unfinished.")
        self._unread = metrics.one(Gauge, "unread_records", "Records that have not been taken from Kafka.")
        self._partitions = metrics.one(Gauge, "partitions", "Partitions that this replica owns.")
        self._paused = metrics.one(Gauge, "paused_partitions", "Partitions that wait for a newer sitemill.")

    def show(self, backlog: Backlog) -> None:
        self._lag.set(backlog.unread + backlog.unfinished)
        self._unread.set(backlog.unread)
        self._partitions.set(backlog.partitions)
        self._paused.set(backlog.paused)


class DiscoveryMetrics:
    def __init__(self, metrics: Metrics) -> None:
        outcomes = [result for result in Result if result not in UNSETTLED]
        self.pages = metrics.by(Counter, "pages_total", "Pages by their final outcome.", "outcome", outcomes)
        self.failures = metrics.by(Counter, "page_failures_total", "Failed pages by reason.", "reason", Reason)
        phases = [phase for phase in Phase if phase is not Phase.DONE]
        self._jobs = metrics.by(Gauge, "jobs", "Jobs that have not ended.", "phase", phases)
        self._stalled = metrics.one(Gauge, "stalled_jobs", "Jobs whose requests nobody answers.")
        self._open = metrics.one(Gauge, "open_urls", "Pages that are wanted and have no final outcome yet.")

    def show(self, jobs: Collection[Progress]) -> None:
        for phase, gauge in self._jobs.items():
            gauge.set(sum(job.phase == phase for job in jobs))
        self._stalled.set(sum(job.stalled for job in jobs))
        self._open.set(sum(job.total - job.done for job in jobs))

    def counter(self, resumed: bool) -> "PageCounter":
        return PageCounter(self, resumed)


class PageCounter:
    """Reads one job's pages as they settle. What a `resumed` job replays from its journal was counted before."""

    def __init__(self, metrics: DiscoveryMetrics, resumed: bool) -> None:
        self._metrics = metrics
        self._resumed = resumed
        self._heard: dict[str, Result] = {}

    def hear(self, outcome: Outcome) -> None:
        """Notes an answer as it arrives. By the time it settles, a 304 has become the outcome that it confirms."""
        if outcome.kind is Kind.PAGE and (self._resumed or outcome.result is Result.UNCHANGED):
            self._heard[outcome.url] = outcome.result

    def take(self, outcome: Outcome, depth: int) -> None:
        heard = self._heard.pop(outcome.url, None)
        if outcome.failed:  # failures are never replayed, but tried again
            self._metrics.pages[Result.FAILED].inc()
            self._metrics.failures[(outcome.failure or outcome).reason or Reason.BAD_ANSWER].inc()
        elif heard or not self._resumed:
            self._metrics.pages[heard if heard is Result.UNCHANGED else outcome.result].inc()

    def attach(self, wake: object) -> None:
        """It never holds a crawl back, so it has nobody to wake."""

    def room(self) -> int:
        return sys.maxsize


class FetcherMetrics:
    def __init__(self, metrics: Metrics) -> None:
        self.in_flight = metrics.one(Gauge, "requests_in_flight", "Requests to sites that are under way.")
        self.held = metrics.one(Counter, "politeness_held_seconds_total", "Time that requests waited for their host.")
        self._requests = metrics.by(Counter, "requests_total", "Requests to sites by status.", "status", _STATUSES)
        self._retries = metrics.one(Counter, "retries_total", "Requests that repeat a failed try.")
        self._bytes = metrics.one(Counter, "fetched_bytes_total", "Bodies of pages and sitemaps, decompressed.")
        self._seconds = metrics.by(
            Histogram, "fetch_seconds", "From a request's start to its end.", "driver", ("http", "browser")
        )

    def answered(self, request: Fetch, answer: Fetched | Answered, seconds: float) -> None:
        if isinstance(answer, Fetched):
            self._bytes.inc(len(answer.body))
        status = answer.http_status if isinstance(answer, Fetched) else answer.outcome.http_status
        self._requests[_status_label(status)].inc()
        self._retries.inc(request.attempt > 0)
        self._seconds["browser" if request.render else "http"].observe(seconds)


def _status_label(status: int | None) -> str:
    """A site can send any three digits."""
    if status is None:
        return "none"
    return "429" if status == 429 else f"{min(max(status // 100, 2), 5)}xx"


def conversion_seconds(metrics: Metrics) -> Histogram:
    return metrics.one(Histogram, "conversion_seconds", "From a body's arrival at the workers' queue to its reply.")


def jobs_ended(metrics: Metrics) -> dict[str, Counter]:
    return metrics.by(Counter, "jobs_ended_total", "Jobs by how they ended.", "ending", Ending)
