"""When each of a job's requests is released: a window for each host, retries with backoff, and leases."""

import heapq
import itertools
import math
import random
from collections import deque
from dataclasses import dataclass, field

from msgspec.structs import replace

from sitemill_shared import limits
from sitemill_shared.messages import UNSETTLED, Answered, Kind, Outcome, Result
from sitemill_shared.options import Options
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import site_of

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 60.0
WINDOW_SECONDS = 3.0
STRIKES = 3
"""A host is given up once this many URLs in a row have used all their retries."""
FLAKY_AFTER = 10
"""A host fails at random once retries have mended this many of its URLs."""
USUAL_RETRIES = 5


@dataclass(slots=True, eq=False)
class _Host:
    ready: deque["Request"] = field(default_factory=deque)
    released: int = 0
    delay: float = 0.0
    paused_until: float = 0.0
    completions: deque[float] = field(default_factory=deque)
    strikes: int = 0
    failures: int = 0
    """Failed tries since its last good answer."""
    hanging: bool = False
    """Several tries in a row have failed, the last by a timeout."""
    mended: int = 0
    given_up: bool = False
    """Until it gives a good answer. What is found meanwhile gets one retry: those may have been its only bad URLs."""
    closed: str = ""
    """Set once it has asked for too long a wait."""


@dataclass(slots=True, eq=False)
class Request:
    url: str
    kind: Kind
    host: _Host
    retries: int
    attempt: int = 0
    render: bool = False
    shell: Outcome | None = None
    """What the page came to without a browser."""

    @property
    def delay(self) -> float:
        return self.host.delay


class Schedule:
    """Holds the backlog. Requests go in by `add`, out by `release`, and their final outcomes gather in `finished`."""

    def __init__(self, options: Options, renders: bool = False) -> None:
        """With `renders`, pages go to the browser as `options.driver` says."""
        self._renders = renders
        self.finished: deque[Outcome] = deque()
        self._unread: set[tuple[Kind, str]] = set()
        self._options = options
        self._hosts: dict[str, _Host] = {}
        self._waiting_hosts: dict[_Host, None] = {}
        self._open: dict[Kind, dict[str, Request]] = {kind: {} for kind in Kind}
        self._released: dict[Request, float] = {}
        """Oldest first, each with the time of its release."""
        self._backing_off: list[tuple[float, int, Request]] = []
        self._serial = itertools.count()
        self._newest_answered = -math.inf

    def open_count(self, kind: Kind) -> int:
        return len(self._open[kind])

    def has(self, url: str, kind: Kind) -> bool:
        """Whether the URL is open, or its outcome is waiting to be taken."""
        return url in self._open[kind] or (kind, url) in self._unread

    @property
    def waiting_for_answers(self) -> bool:
        return bool(self._released)

    def calls_for_browser(self, outcome: Outcome) -> bool:
        """Whether an outcome only says that its page has to be asked for again, rendered."""
        return self._renders and outcome.reason is Reason.NEEDS_SCRIPTS

    def conclude(self, outcome: Outcome) -> None:
        """Adds a final outcome to `finished`."""
        self.finished.append(outcome)
        self._unread.add((outcome.kind, outcome.url))

    def take_finished(self) -> Outcome:
        outcome = self.finished.popleft()
        self._unread.discard((outcome.kind, outcome.url))
        return outcome

    def add(self, url: str, kind: Kind, delay: float, *, retry: bool = True) -> None:
        if url in self._open[kind]:
            return
        site = site_of(url)
        host = self._hosts.get(site) or self._hosts.setdefault(site, _Host())
        if host.closed:
            self.conclude(Outcome(url, Result.FAILED, kind, Reason.WAIT_TOO_LONG, host.closed))
            return
        host.delay = max(host.delay, delay)
        request = self._open[kind][url] = Request(url, kind, host, self._options.retries if retry else 0)
        if self._renders and kind is Kind.PAGE:
            request.render = self._options.driver == "playwright" or "#" in url
        host.ready.append(request)
        self._waiting_hosts[host] = None

    def release(self, now: float, most_out: float = math.inf) -> list[Request]:
        """The requests to send now."""
        self._expire_leases(now)
        while self._backing_off and self._backing_off[0][0] <= now:
            request = heapq.heappop(self._backing_off)[2]
            self._sample_backlog(request.host)
            self._requeue(request)
        due = []
        for host in list(self._waiting_hosts):
            room = self._window(host, now) - host.released if host.paused_until <= now else 0
            while host.ready and room > 0 and len(self._released) < most_out:
                request = host.ready.popleft()
                if self._is_open(request):
                    self._released[request] = now
                    host.released += 1
                    room -= 1
                    due.append(request)
            if not host.ready:
                del self._waiting_hosts[host]
        return due

    def next_wake(self, now: float) -> float:
        """When `release` may have something new although no answer came."""
        times = [host.paused_until for host in self._waiting_hosts if host.paused_until > now]
        if self._backing_off:
            times.append(self._backing_off[0][0])
        for request, released in itertools.islice(self._released.items(), 1):
            times.append(released + self._lease(request))
        return min(times, default=math.inf)

    def answer(self, answered: Answered, now: float) -> bool:
        """Takes an answer, and says whether it was news."""
        outcome = answered.outcome
        request = self._open[outcome.kind].get(outcome.url)
        if request is None:
            return False
        host = request.host
        if self.calls_for_browser(outcome):
            if not request.render:
                self._render_instead(request, outcome)
            return False
        if outcome.result not in UNSETTLED:
            self._answered(request)
            if outcome.http_status is not None:
                host.strikes, host.failures, host.given_up, host.hanging = 0, 0, False, False
            host.mended += request.attempt > 0
            host.completions.append(now)
            self._finish(request, outcome)
            return True
        if request not in self._released or answered.attempt != request.attempt:
            return False
        self._answered(request)
        if answered.wait > limits.WAIT_SECONDS:
            host.closed = f"the host asks for a wait of {answered.wait:.0f} s; the limit is {limits.WAIT_SECONDS:g} s"
            self._give_up(host, Reason.WAIT_TOO_LONG, host.closed)
            return True
        host.paused_until = max(host.paused_until, now + answered.wait)
        if outcome.result is Result.DEFERRED:
            self._requeue(request)
        else:
            self._retry(request, outcome, now)
        return True

    def _render_instead(self, shell_request: Request, shell: Outcome) -> None:
        """A new request takes the place of the first, which may still stand in some line."""
        self._answered(shell_request)
        request = Request(shell.url, Kind.PAGE, shell_request.host, shell_request.retries, render=True, shell=shell)
        self._open[Kind.PAGE][shell.url] = request
        self._requeue(request)

    def _window(self, host: _Host, now: float) -> int:
        """A few seconds' work, judged by the host's recent completions."""
        concurrency = self._options.concurrency
        while host.completions and host.completions[0] < now - WINDOW_SECONDS:
            host.completions.popleft()
        window = min(concurrency + len(host.completions), 5 * concurrency)
        if host.hanging:  # each try is slow, so they are spent on the few URLs that decide whether to give up
            window = min(window, 2)
        return min(window, math.ceil(WINDOW_SECONDS / host.delay)) if host.delay else window

    def _sample_backlog(self, host: _Host) -> None:
        """While all tries fail, URLs from elsewhere in the line go first: a broken section is not a dead host."""
        if host.failures >= STRIKES and host.ready:
            place = random.randrange(len(host.ready))
            host.ready.appendleft(host.ready[place])
            del host.ready[place + 1]

    def _retry(self, request: Request, outcome: Outcome, now: float) -> None:
        host = request.host
        host.failures += 1
        host.hanging = host.failures >= STRIKES and outcome.reason is Reason.TIMEOUT
        if request.attempt < self._retries_for(request):
            doublings = min(request.attempt % request.retries, 20)
            backoff = min(FIRST_BACKOFF * 2**doublings, LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
            request.attempt += 1
            heapq.heappush(self._backing_off, (now + backoff, next(self._serial), request))
            return
        self._finish(request, replace(outcome, result=Result.FAILED))
        host.strikes += request.kind is Kind.PAGE
        if host.strikes >= STRIKES:
            host.strikes, host.given_up = 0, True
            self._give_up(host, Reason.HOST_GIVEN_UP, f"{STRIKES} URLs in a row failed, the last with {outcome.detail}")

    def _retries_for(self, request: Request) -> int:
        """Where one answer in five fails by chance, six tries would still lose a page in 16,000, so they are doubled.

        Not if the user asked for fewer than usual, nor while the host fails altogether.
        """
        host = request.host
        if host.given_up:
            return min(request.retries, 1)
        unlucky = host.mended >= FLAKY_AFTER and host.failures < STRIKES * USUAL_RETRIES
        return 2 * request.retries if unlucky and request.retries >= USUAL_RETRIES else request.retries

    def _give_up(self, host: _Host, reason: Reason, detail: str) -> None:
        """Fails all that waits for a host. What is under way may still succeed."""
        for requests in self._open.values():
            for request in [request for request in requests.values() if request.host is host]:
                if request in self._released and not host.closed:
                    request.retries = 0
                else:
                    self._take_back(request)
                    self._finish(request, Outcome(request.url, Result.FAILED, request.kind, reason, detail))

    def _lease(self, request: Request) -> float:
        """Longer than a fetcher and a converter can take between them."""
        patience = limits.timeout_for(self._options.timeout, request.attempt)
        rendering = 60 + 2 * patience + limits.pacing_allowance(request.delay) if request.render else 0
        return 60 + 6 * patience + rendering

    def _expire_leases(self, now: float) -> None:
        while self._released:
            request, released = next(iter(self._released.items()))
            if now < released + self._lease(request):
                return
            self._take_back(request)
            if released < self._newest_answered:  # the services work, so the URL itself may be to blame
                lost = Outcome(request.url, Result.RETRY, request.kind, Reason.UNANSWERED, "no answer within its lease")
                self._retry(request, lost, now)
            else:
                self._requeue(request)

    def _answered(self, request: Request) -> None:
        self._newest_answered = max(self._newest_answered, self._released.get(request, -math.inf))
        self._take_back(request)

    def _take_back(self, request: Request) -> None:
        if self._released.pop(request, None) is not None:
            request.host.released -= 1

    def _requeue(self, request: Request) -> None:
        request.host.ready.appendleft(request)
        self._waiting_hosts[request.host] = None

    def _is_open(self, request: Request) -> bool:
        return self._open[request.kind].get(request.url) is request

    def _finish(self, request: Request, outcome: Outcome) -> None:
        del self._open[request.kind][request.url]
        if request.shell and outcome.result is Result.FAILED and not outcome.links:  # it still leads where it did
            outcome = replace(
                outcome, links=request.shell.links, http_status=outcome.http_status or request.shell.http_status
            )
        self.conclude(outcome)
