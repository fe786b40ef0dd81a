"""The fetcher service: lines requests up by domain and host, and starts each when its host can bear it."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from sitemill.fetcher.pacing import Pace
from sitemill_shared import limits
from sitemill_shared.bus import Bus, Delivery, Service
from sitemill_shared.messages import Answered, Fetch, Fetched, Job, Kind, Result, Topic
from sitemill_shared.robots import delay_in, parse_robots, product_token
from sitemill_shared.urls import site_of

PATIENCE_SECONDS = 5.0
"""A request that cannot start within this time goes back to discovery."""
HOSTS_PER_DOMAIN = 2
"""A whole domain gets as many requests at once as this many hosts."""
REQUESTS_AT_ONCE = 1000
_RAMP_TICK = 0.1
_ALONE = 1e-9
"""A delay too short to be felt, which still lets only one request be under way."""
_BACKLOG_SECONDS = 1.0
"""Within this time of a takeover, the requests have arrived that tell each host's delay."""


class Driver(Protocol):
    async def fetch(self, request: Fetch) -> Fetched | Answered:
        """A body for the converter, or the outcome if there is none. The site's failures are never raised."""

    async def close(self) -> None: ...


@dataclass(slots=True)
class _Waiting:
    request: Fetch
    delivery: Delivery
    deadline: float


@dataclass(slots=True)
class _Host:
    pace: Pace
    lines: dict[Job, deque[_Waiting]] = field(default_factory=dict)
    """One line for each job; the first is served next, and then goes last."""
    delay: float = 0.0
    """As its robots.txt or the latest other request had it. A request for robots.txt cannot know it, and keeps this."""


@dataclass(slots=True, eq=False)
class _Domain:
    hosts: dict[str, _Host] = field(default_factory=dict)
    waiting: dict[str, _Host] = field(default_factory=dict)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    in_flight: int = 0
    wake_at: float = math.inf
    last_used: float = 0.0


class Fetcher(Service):
    topic = Topic.FETCH

    def __init__(self, bus: Bus, driver: Driver, on_held: Callable[[float], None] | None = None) -> None:
        """`on_held` is told how long each request has stood in line, when it starts or is deferred."""
        self._on_held = on_held
        self._bus = bus
        self._driver = driver
        self._domains: dict[str, _Domain] = {}
        self._in_flight = 0
        self._draining = False

    def handle(self, delivery: Delivery) -> None:
        request, now = delivery.message, time.monotonic()
        assert isinstance(request, Fetch)
        site = site_of(request.url)
        domain = self._domains.get(request.key) or self._domains.setdefault(request.key, _Domain())
        host = domain.hosts.get(site) or domain.hosts.setdefault(site, _Host(Pace(self._bus.taken_over)))
        if request.kind is not Kind.ROBOTS:
            host.delay = request.delay
        line = host.lines.get(request.job) or host.lines.setdefault(request.job, deque())
        line.append(_Waiting(request, delivery, now + PATIENCE_SECONDS))
        domain.waiting[site] = host
        if len(line) == 1:
            self._serve(domain)

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(60)
                self._forget_idle_domains()
        finally:
            self._draining = True
            tasks = [task for domain in self._domains.values() for task in self._abandon(domain)]
            try:
                await asyncio.gather(*tasks, return_exceptions=True)
            finally:  # a loop that ends cancels every task, and this one's group then cancels it again
                await self._driver.close()

    async def drain(self) -> None:
        self._draining = True
        while self._in_flight:
            await asyncio.sleep(0.02)

    def _serve(self, domain: _Domain) -> None:
        if self._draining:
            return
        now = domain.last_used = time.monotonic()
        wake_at = math.inf
        for site in list(domain.waiting):
            host = domain.waiting.pop(site)
            wake_at = min(wake_at, self._serve_host(domain, host, now))
            if host.lines:
                domain.waiting[site] = host
        if len(domain.waiting) > 1:  # hosts take turns at the domain's cap
            first = next(iter(domain.waiting))
            domain.waiting[first] = domain.waiting.pop(first)
        if wake_at < domain.wake_at:
            domain.wake_at = wake_at
            asyncio.get_running_loop().call_later(wake_at - now + 0.001, self._wake, domain, wake_at)

    def _wake(self, domain: _Domain, wake_at: float) -> None:
        if domain.wake_at == wake_at:
            domain.wake_at = math.inf
            self._serve(domain)

    def _serve_host(self, domain: _Domain, host: _Host, now: float) -> float:
        """Starts or defers what it can, and returns when to look again."""
        pace = host.pace
        while host.lines:
            job, line = next(iter(host.lines.items()))
            request, deadline = line[0].request, line[0].deadline
            ceiling, delay, not_before = request.settings.concurrency, request.delay, now
            if request.kind is Kind.ROBOTS:
                delay, not_before = max(delay, host.delay, _ALONE), self._bus.taken_over + _BACKLOG_SECONDS
            ready_at = max(pace.ready_at(delay), not_before)
            room = (
                pace.has_room(delay, ceiling, now)
                and domain.in_flight < HOSTS_PER_DOMAIN * ceiling
                and self._in_flight < REQUESTS_AT_ONCE
                and self._bus.is_owner()
            )
            if ready_at <= now and room:
                domain.in_flight += 1
                self._in_flight += 1
                task = asyncio.create_task(self._fetch(domain, host, line.popleft(), pace.start(delay)))
                domain.tasks.add(task)
                task.add_done_callback(domain.tasks.discard)
                del host.lines[job]
                if line:
                    host.lines[job] = line
            elif max(now, ready_at) >= deadline:
                # It should be back shortly before the host is ready, unless the host's pause is too long to wait for.
                wait = ready_at - now
                wait = wait if wait > limits.WAIT_SECONDS else max(wait - PATIENCE_SECONDS / 2, 0)
                self._bus.send(request.answer(Result.DEFERRED, wait=wait))
                line.popleft().delivery.done()
                if not line:
                    del host.lines[job]
            elif ready_at > now:
                return ready_at
            else:
                pace.held_back(now)
                return now + _RAMP_TICK
            if self._on_held:
                self._on_held(max(now - deadline + PATIENCE_SECONDS, 0))
        return math.inf

    async def _fetch(self, domain: _Domain, host: _Host, waiting: _Waiting, load: int) -> None:
        started = time.monotonic()
        try:
            answer = await self._driver.fetch(waiting.request)
            self._bus.send(answer)
        except Exception as error:
            host.pace.end(time.monotonic())
            waiting.delivery.crashed(error)
        else:
            self._learn(host, waiting.request, answer, started, load)
            waiting.delivery.done()
        domain.in_flight -= 1
        self._in_flight -= 1
        self._serve(domain)

    def _learn(self, host: _Host, request: Fetch, answer: Fetched | Answered, started: float, load: int) -> None:
        pace, now = host.pace, time.monotonic()
        if isinstance(answer, Answered) and answer.outcome.result is Result.RETRY:
            pace.fail(started, now, wait=answer.wait, refused=answer.outcome.http_status == 429)
        else:
            answered = isinstance(answer, Fetched) or answer.outcome.result is Result.UNCHANGED
            typical = answered and request.kind is Kind.PAGE and not request.render  # which times the browser
            pace.succeed(started, load, request.settings.concurrency, now, typical=typical)
        if isinstance(answer, Answered) and answer.outcome.robots:
            asked = delay_in(parse_robots(answer.outcome.robots), product_token(request.settings.user_agent))
            host.delay = asked if asked <= limits.WAIT_SECONDS else 0.0  # discovery gives such a host up
            pace.expect(host.delay)

    def _abandon(self, domain: _Domain) -> set[asyncio.Task[None]]:
        domain.waiting.clear()
        for task in domain.tasks:
            task.cancel()
        return domain.tasks

    def _forget_idle_domains(self) -> None:
        """A domain is remembered for as long as a delay or a pause can last."""
        long_ago = time.monotonic() - limits.WAIT_SECONDS
        self._domains = {
            name: domain for name, domain in self._domains.items() if domain.tasks or domain.last_used > long_ago
        }
