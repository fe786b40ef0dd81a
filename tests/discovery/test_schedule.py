"""Windows, backoff and leases, on a clock that the test holds."""

from sitemill.discovery.schedule import Schedule
from sitemill_shared import limits
from sitemill_shared.messages import Answered, Job, Kind, Outcome, Result
from sitemill_shared.options import Options
from sitemill_shared.reasons import Reason


def schedule_of(count, delay=0.0, host="site.test", **options):
    schedule = Schedule(Options(**options))
    for n in range(count):
        schedule.add(f"https://{host}/{n}", Kind.PAGE, delay)
    return schedule


def answer(schedule, request, result, now, wait=0.0, attempt=None):
    outcome = Outcome(request.url, result, http_status=200 if result is Result.OK else None)
    attempt = request.attempt if attempt is None else attempt
    return schedule.answer(Answered(Job("1", "site"), outcome, attempt, wait), now)


def test_the_window_grows_with_completions_up_to_five_times_the_concurrency():
    schedule, sizes = schedule_of(1000, concurrency=4), []
    for _ in range(6):
        released = schedule.release(0)
        sizes.append(len(released))
        for request in released:
            answer(schedule, request, Result.OK, 0)
    assert sizes == [4, 8, 16, 20, 20, 20]


def test_a_delayed_host_gets_only_a_few_seconds_of_work():
    assert len(schedule_of(100, delay=2).release(0)) == 2


def test_backoff_doubles_within_its_jitter():
    schedule, now = schedule_of(1), 0.0
    for expected in (0.5, 1, 2, 4, 8):
        answer(schedule, *schedule.release(now), Result.RETRY, now)
        wake = schedule.next_wake(now)
        assert 0.75 * expected <= wake - now <= 1.25 * expected
        now = wake
    answer(schedule, *schedule.release(now), Result.RETRY, now)
    assert [outcome.result for outcome in schedule.finished] == [Result.FAILED]


def test_a_failure_that_is_delivered_again_costs_no_further_retry():
    schedule = schedule_of(1, retries=1)
    (request,) = schedule.release(0)
    answer(schedule, request, Result.RETRY, 0)
    schedule.release(5)
    assert not answer(schedule, request, Result.RETRY, 5, attempt=0)
    assert not schedule.finished


def test_a_deferral_costs_no_retry_and_pauses_the_host():
    schedule = schedule_of(1, retries=0)
    answer(schedule, *schedule.release(0), Result.DEFERRED, 0, wait=30)
    assert schedule.release(29) == []
    assert [request.attempt for request in schedule.release(30)] == [0]


def test_a_lease_that_ends_while_nothing_is_answered_costs_nothing():
    schedule = schedule_of(1, retries=0)
    schedule.release(0)
    assert [request.attempt for request in schedule.release(schedule.next_wake(0))] == [0]


def test_a_lease_counts_against_a_url_once_later_ones_were_answered():
    schedule = schedule_of(1, retries=0)
    schedule.release(0)
    schedule.add("https://site.test/later", Kind.PAGE, 0)
    answer(schedule, *schedule.release(1), Result.OK, 2)
    schedule.release(schedule.next_wake(2))
    assert schedule.finished[-1].reason is Reason.UNANSWERED


def test_a_host_that_fails_at_random_earns_a_second_round_of_retries():
    schedule, now, tries = schedule_of(11), 0.0, 0
    while schedule.open_count(Kind.PAGE):
        for request in schedule.release(now):
            unlucky = request.url.endswith("/0")
            tries += unlucky
            answer(schedule, request, Result.RETRY if unlucky or not request.attempt else Result.OK, now)
        now += 1
    assert tries == 11


def test_a_broken_section_on_a_slow_host_costs_no_sound_page():
    schedule, now = schedule_of(1000, delay=3), 0.0
    while schedule.open_count(Kind.PAGE) > 900:
        for request in schedule.release(now):
            broken = int(request.url.rpartition("/")[2]) < 20
            answer(schedule, request, Result.RETRY if broken else Result.OK, now)
        now += 3
    assert schedule.open_count(Kind.PAGE) == 900


def test_a_host_that_hangs_is_given_up_within_a_quarter_of_an_hour():
    schedule, now, line = Schedule(Options()), 0.0, []
    for n in range(300):
        schedule.add(f"http://site.test/{n}", Kind.PAGE, 0)
    while len(schedule.finished) < 300:
        line += schedule.release(now)
        now += limits.timeout_for(10, line[0].attempt) if line else 1
        for position, request in enumerate(line):  # one is tried at a time, and those behind it come back deferred
            result = Result.DEFERRED if position else Result.RETRY
            outcome = Outcome(request.url, result, reason=None if position else Reason.TIMEOUT)
            schedule.answer(Answered(Job("1", "site"), outcome, request.attempt), now)
        line = []
    assert now < 900, now
