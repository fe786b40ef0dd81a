"""One job's decisions, free of I/O: answers go in, requests come out, and in the end there is a ledger."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from sitemill.discovery.earlier import Earlier
from sitemill.discovery.frontier import Frontier
from sitemill.discovery.journal import Recall
from sitemill.discovery.schedule import Request, Schedule
from sitemill.discovery.scope import Scope
from sitemill.discovery.sitemaps import Sitemaps, Source, usual_sources
from sitemill_shared.logs import Log
from sitemill_shared.messages import (
    UNSETTLED,
    Answered,
    ContentSettings,
    Fetch,
    FetchSettings,
    JobSubmitted,
    Kind,
    Outcome,
    Result,
)
from sitemill_shared.options import Options
from sitemill_shared.progress import Latency, Phase, Progress
from sitemill_shared.reasons import Status
from sitemill_shared.robots import RobotsFiles, Rules
from sitemill_shared.urls import FOLDER_ORIGIN, crawl_key, document_of, domain_of, host_of, public_url, split_origin

_NO_RULES = Rules()
_SETTLED_AT_ONCE = 500
"""A long journal is replayed in turns, between which the event loop does its other work."""


class Crawl:
    """Every wanted URL passes robots.txt, then the schedule, and its final outcome goes to whoever wanted it."""

    def __init__(
        self, submitted: JobSubmitted, earlier: Earlier, known: Recall, answers: Iterable[Answered], log: Log
    ) -> None:
        """A URL that is `known` from the journal, or among the `answers` that came since, is not asked for again."""
        self.job = submitted.job
        self.phase = Phase.STARTING
        self.news: list[Outcome] = []
        """The final outcomes that the journal does not have yet."""
        self.on_page: Callable[[Outcome, int], None] | None = None
        """Is told each in-scope page's final outcome, and its depth."""
        self._untold: list[Outcome] = []
        self._earlier = earlier
        self._known = known
        self._options = options = Options(**submitted.options)
        self.scope = Scope(options)
        self._schedule = Schedule(options, self.scope.renders)
        for outcome in (earlier.confirmed(answered.outcome) for answered in answers):
            final = outcome.result not in UNSETTLED and not self._schedule.calls_for_browser(outcome)
            if final and not known.has(outcome.url, outcome.kind):
                known.add(outcome)
                self.news.append(outcome)
        self._silent_since: float | None = None
        self._credentials = submitted.credentials
        self._content = ContentSettings.of(options, routes=self.scope.renders)
        self._log = log
        self._settings = functools.cache(self._settings_for)
        self._robots = RobotsFiles(options.user_agent)
        self._behind_robots: defaultdict[str, dict[tuple[str, Kind], bool]] = defaultdict(dict)
        self._done = self._failed = 0
        self._latency = Latency()
        self._current_url = ""
        self.sitemaps = Sitemaps(
            self.scope, options.max_redirects, lambda url, retry: self._want(url, Kind.SITEMAP, retry)
        )
        self.frontier = Frontier(options, self.scope, self._want)

    @property
    def finished(self) -> bool:
        return self.phase is Phase.WRITING

    def answer(self, answered: Answered, now: float) -> None:
        outcome, self._silent_since = answered.outcome, None
        if outcome.result is Result.UNCHANGED:
            outcome = self._earlier.confirmed(outcome)
            answered = replace(answered, outcome=outcome)
        if not self._schedule.answer(answered, now):
            return
        if outcome.result not in UNSETTLED:
            self.news.append(self._schedule.finished[-1])
        elif outcome.result is Result.RETRY:
            self._log_failure("try failed", outcome, attempt=answered.attempt + 1)
        if answered.latency and outcome.kind is Kind.PAGE:
            self._latency = self._latency.including(answered.latency)

    def release(self, now: float, room: Callable[[], int] | None = None) -> list[Fetch]:
        """Draws the consequences of the answers so far, and returns the requests to send now, within `room`."""
        for _ in range(_SETTLED_AT_ONCE):
            if not self._schedule.finished:
                break
            self._settle(self._schedule.take_finished())
        requests = self._schedule.release(now, room() if room else math.inf)
        if not self._schedule.waiting_for_answers:
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = now
        return [self._fetch(request) for request in requests]

    def next_wake(self, now: float) -> float:
        return now if self._schedule.finished else self._schedule.next_wake(now)

    def silence(self, now: float) -> float:
        """For how long requests have been out without any answer."""
        return 0.0 if self._silent_since is None else now - self._silent_since

    def progress(self, now: float) -> Progress:
        total = self._done + self._schedule.open_count(Kind.PAGE)
        current = self._current_url and public_url(self._current_url, None)
        found, kept = self.sitemaps.found, len(self.sitemaps.urls)
        stalled = self.silence(now) > 30 + 3 * self._options.timeout
        return Progress(
            self.phase, found, kept, total, self._done, self._failed, current, self._latency, stalled=stalled
        )

    def _want(self, url: str, kind: Kind = Kind.PAGE, retry: bool = True) -> None:
        rules = self._rules(split_origin(url)[0])
        if isinstance(rules, str):
            self._behind_robots[rules][url, kind] = retry
            self._ask(rules, Kind.ROBOTS, 0, True)
        elif refusal := rules.refusal(url, kind):
            self._schedule.conclude(refusal)
        else:
            self._ask(url, kind, rules.delay, retry)

    def _ask(self, url: str, kind: Kind, delay: float, retry: bool) -> None:
        if self._schedule.has(url, kind):
            return
        if outcome := self._known.get(url, kind):
            self._schedule.conclude(outcome)
        else:
            self._schedule.add(url, kind, max(delay, self._options.crawl_delay or 0), retry=retry)

    def _rules(self, origin: str) -> Rules | str:
        return _NO_RULES if self._options.ignore_robots or origin == FOLDER_ORIGIN else self._robots.rules(origin)

    def _settle(self, outcome: Outcome) -> None:
        if outcome.result is Result.FAILED:
            self._log_failure("failed", outcome, reason=str(outcome.reason))
        if stand_in := self._earlier.stand_in(outcome):
            self.news.append(outcome := stand_in)
        if outcome.kind is Kind.PAGE:
            if self.frontier.settle(outcome):
                self._done += 1
                self._failed += outcome.failed
                self._current_url = outcome.url
                if self.on_page:
                    self._untold.append(outcome)
        elif outcome.kind is Kind.SITEMAP:
            self.sitemaps.settle(outcome)
        else:
            self._robots.settle(outcome)
            for (url, kind), retry in self._behind_robots.pop(outcome.url, {}).items():
                self._want(url, kind, retry)
        self._advance()
        if self.on_page and self.phase is not Phase.STARTING:  # until then the scope may change
            for untold in self._untold:
                if (depth := self.frontier.depth_of(untold.url)) is not None:
                    self.on_page(untold, depth)
            self._untold.clear()

    def _log_failure(self, event: str, outcome: Outcome, **more: object) -> None:
        self._log.debug(event, host=host_of(outcome.url), url=outcome.url, **more, cause=outcome.detail)

    def _advance(self) -> None:
        if self.phase is Phase.STARTING and self.frontier.at_rest:
            self.phase = Phase.SITEMAPS
            self.sitemaps.search(self._sitemap_searches())
        if self.phase is Phase.SITEMAPS and self.sitemaps.done:
            self.phase = Phase.CRAWLING
            self.frontier.begin(self.sitemaps.urls, self.sitemaps.outside)
        if self.phase is Phase.CRAWLING and self.frontier.at_rest:
            self.phase = Phase.WRITING

    def _sitemap_searches(self) -> list[list[Source]]:
        options = self._options
        if self.scope.is_folder:
            return [[Source([f"{FOLDER_ORIGIN}/"])]]  # the fetcher answers this with the folder's listing
        if options.skip_sitemap or options.max_depth == 0:
            return []
        landings = list(self.frontier.landings.values())
        if options.sitemap:
            origin = split_origin(landings[0].url)[0]
            given = (crawl_key(origin + url if url.startswith("/") else url) for url in options.sitemap)
            return [[Source(list(filter(None, given)), given=True)]]
        searches = {}
        for seed, landing in self.frontier.landings.items():
            rules = self._rules(split_origin(landing.url)[0])
            down = landing.status is Status.FAILED and landing.http_status is None
            if isinstance(rules, Rules) and not rules.closed and not down:
                # A glob's folder stands for its home page too.
                searches[split_origin(seed.url)[0] + seed.glob if seed.glob else seed.url] = usual_sources(
                    document_of(landing.url), rules.sitemaps
                )
        return list(searches.values())

    def _fetch(self, request: Request) -> Fetch:
        settings = self._settings(split_origin(request.url)[0], self.phase is Phase.STARTING, request.render)
        url, kind = request.url, request.kind
        validators = None if request.render else self._earlier.validators(url, kind)
        return Fetch(
            self.job, url, kind, request.attempt, request.delay, settings, self._content, validators, request.render
        )

    def _settings_for(self, origin: str, starting: bool, render: bool) -> FetchSettings:
        options = self._options
        return FetchSettings(
            domain=domain_of(host_of(origin)),
            user_agent=options.user_agent,
            timeout=options.timeout,
            concurrency=options.concurrency,
            insecure=options.insecure,
            credentials=self._credentials if self.scope.takes_credentials(origin) else b"",
            named_by_user=self.scope.named_for(origin, starting),
            named_hosts=tuple(sorted(self.scope.named_hosts)) if render else (),
            ignore_robots=render and options.ignore_robots,
        )
