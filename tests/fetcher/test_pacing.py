"""A host's pace against simulated servers, on a clock that the test holds."""

import heapq

from sitemill.fetcher.pacing import Pace

CEILING = 20


def loads_against(latency_at, seconds):
    """Keeps a host as busy as its pace allows, and returns each request's start and load."""
    pace, running, loads = Pace(), [], []
    for tick in range(seconds * 200):
        now = tick / 200
        while running and running[0][0] <= now:
            _, started, load = heapq.heappop(running)
            pace.succeed(started, load, CEILING, now)
        while pace.has_room(0, CEILING, now):
            load = pace.start(0)
            heapq.heappush(running, (now + latency_at(load, now), now, load))
            loads.append((now, load))
        pace.held_back(now)
    return loads


def test_a_slow_but_steady_host_reaches_the_ceiling_within_three_seconds():
    assert max(load for _, load in loads_against(lambda load, now: 2.5, 3)) == CEILING


def test_latency_that_rises_with_the_load_keeps_the_load_low():
    assert max(load for now, load in loads_against(lambda load, now: 0.1 * load, 20) if now > 10) < CEILING / 2


def test_a_host_that_turns_slow_whatever_the_load_gets_its_ceiling_back():
    loads = loads_against(lambda load, now: 0.01 if now < 1 else 0.4, 20)
    assert max(load for now, load in loads if now > 15) == CEILING


def test_a_burst_of_errors_halves_the_load_once():
    pace = Pace()
    pace.held_back(0)
    while pace.has_room(0, CEILING, 5):
        pace.start(0)
    for _ in range(CEILING):
        pace.fail(5, 6)
    while pace.has_room(0, CEILING, 6):
        pace.start(0)
    assert pace.in_flight == CEILING / 2


def test_the_longer_delay_of_two_jobs_separates_their_requests():
    pace = Pace()
    pace.start(3)
    pace.end(10)
    assert (pace.ready_at(0), pace.ready_at(5)) == (13, 15)
