"""How hard one host may be asked: the gap between requests, and a concurrency that follows its answers."""

import math

CALM_LOAD = 2
"""Up to this many requests at once are taken not to slow a host."""
RAMP_SECONDS = 2.0
"""An untroubled host reaches the ceiling in this time, however slowly it answers."""
SLACK_SECONDS = 0.05
"""Changes in latency below this are noise."""


class Pace:
    """Free of I/O; every time is passed in."""

    def __init__(self, not_before: float = -math.inf) -> None:
        self.in_flight = 0
        self.paused_until = -math.inf
        self._last_answer = not_before
        self._delay = 0.0
        self._limit = float(CALM_LOAD)
        self._quick_growth_below = math.inf
        self._ramp_start: float | None = None
        self._last_cut = -math.inf
        self._calm_latency: float | None = None
        self._latency = 0.0
        self._refusals = 0

    def ready_at(self, delay: float) -> float:
        """The earliest start of a request. The longer of its own delay and the last request's applies.

        The gap runs from the last answer, because only then is that request known to have arrived.
        """
        return max(self.paused_until, self._last_answer + max(delay, self._delay))

    def has_room(self, delay: float, ceiling: int, now: float) -> bool:
        if delay or self._delay:
            return not self.in_flight
        if self._ramp_start is not None and self._last_cut == -math.inf:
            self._limit = max(self._limit, ceiling * min(1, (now - self._ramp_start) / RAMP_SECONDS))
        return self.in_flight < min(int(self._limit), ceiling)

    def expect(self, delay: float) -> None:
        """Notes the delay that the host has just asked for, which the next request keeps whatever its own."""
        self._delay = max(self._delay, delay)

    def held_back(self, now: float) -> None:
        """Notes that a request is waiting for room."""
        if self._ramp_start is None:
            self._ramp_start = now

    def start(self, delay: float) -> int:
        """Counts a request in, and returns the load that it is part of."""
        self._delay = delay
        self.in_flight += 1
        return self.in_flight

    def succeed(self, started: float, load: int, ceiling: int, now: float, *, typical: bool = True) -> None:
        """Counts a good answer out. Only a `typical` one, a page, says something about latency."""
        self.end(now)
        self._refusals = 0
        if not typical:
            return
        latency = now - started
        if self._calm_latency is None:
            self._calm_latency = self._latency = latency
        elif load <= CALM_LOAD:
            self._calm_latency += (latency - self._calm_latency) / 2
        self._latency += (latency - self._latency) / 5
        if min(latency, self._latency) > 2 * self._calm_latency + SLACK_SECONDS:
            self._cut(started, now, max(self._limit * 0.7, min(self._limit, CALM_LOAD)))
        elif self._latency <= 1.5 * self._calm_latency + SLACK_SECONDS and self._limit < ceiling:
            self._limit += 1 if self._limit < self._quick_growth_below else 1 / self._limit

    def fail(self, started: float, now: float, *, wait: float = 0.0, refused: bool = False) -> None:
        """Counts out a sign of overload. `refused` is a 429, and `wait` its Retry-After."""
        self.end(now)
        if self._cut(started, now, max(min(self._limit, self.in_flight + 1) / 2, 1)):
            self._quick_growth_below = self._limit
            self._refusals += refused
            if refused and not wait and self._refusals > 1:  # fewer at once did not help, so it counts by the second
                wait = min(2.0 ** (self._refusals - 3), 8.0)
        self.paused_until = max(self.paused_until, now + wait)

    def end(self, now: float) -> None:
        """Counts a request out without drawing any conclusion."""
        self.in_flight -= 1
        self._last_answer = now

    def _cut(self, started: float, now: float, limit: float) -> bool:
        """Requests that were sent before the last cut say nothing about it."""
        if started < self._last_cut:
            return False
        self._limit, self._last_cut = limit, now
        return True
