"""One job's decisions, free of I/O: answers go in, requests come out, and in the end there is a ledger."""

import functools
from collections import defaultdict

from sitemill.discovery.frontier import Frontier
from sitemill.discovery.robots import RobotsFiles, Rules
from sitemill.discovery.schedule import Request, Schedule
from sitemill.discovery.scope import Scope
from sitemill.discovery.sitemaps import Sitemaps, Source, usual_sources
from sitemill_shared.logs import Log
from sitemill_shared.messages import (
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
from sitemill_shared.urls import FOLDER_ORIGIN, crawl_key, domain_of, host_of, public_url, split_origin

_NO_RULES = Rules()


class Crawl:
    """Every wanted URL passes robots.txt, then the schedule, and its final outcome goes to whoever wanted it."""

    def __init__(self, submitted: JobSubmitted, log: Log) -> None:
        self.job = submitted.job
        self.phase = Phase.STARTING
        self._credentials = submitted.credentials
        self._options = options = Options(**submitted.options)
        self._content = ContentSettings.of(options)
        self._log = log
        self._settings = functools.cache(self._settings_for)
        self._schedule = Schedule(options)
        self._robots = RobotsFiles(options.user_agent)
        self._behind_robots: defaultdict[str, dict[tuple[str, Kind], bool]] = defaultdict(dict)
        self._done = self._failed = 0
        self._latency = Latency()
        self._current_url = ""
        self.scope = Scope(options)
        self.sitemaps = Sitemaps(
            self.scope, options.max_redirects, lambda url, retry: self._want(url, Kind.SITEMAP, retry)
        )
        self.frontier = Frontier(options, self.scope, self._want)

    @property
    def finished(self) -> bool:
        return self.phase is Phase.WRITING

    def answer(self, answered: Answered, now: float) -> None:
        outcome = answered.outcome
        if not self._schedule.answer(answered, now):
            return
        if outcome.result is Result.RETRY:
            self._log.debug("try failed", url=outcome.url, attempt=answered.attempt + 1, cause=outcome.detail)
        if answered.latency and outcome.kind is Kind.PAGE:
            self._latency = self._latency.including(answered.latency)

    def release(self, now: float) -> list[Fetch]:
        """Draws the consequences of the answers so far, and returns the requests to send now."""
        requests: list[Request] = []
        while True:
            while self._schedule.finished:
                self._settle(self._schedule.finished.popleft())
            requests += self._schedule.release(now)
            if not self._schedule.finished:
                return [self._fetch(request) for request in requests]

    def next_wake(self, now: float) -> float:
        return self._schedule.next_wake(now)

    def progress(self) -> Progress:
        total = self._done + self._schedule.open_count(Kind.PAGE)
        current = self._current_url and public_url(self._current_url, None)
        found, kept = self.sitemaps.found, len(self.sitemaps.urls)
        return Progress(self.phase, found, kept, total, self._done, self._failed, current, self._latency)

    def _want(self, url: str, kind: Kind = Kind.PAGE, retry: bool = True) -> None:
        rules = self._rules(split_origin(url)[0])
        if isinstance(rules, str):
            self._behind_robots[rules][url, kind] = retry
            self._schedule.add(rules, Kind.ROBOTS, self._options.crawl_delay or 0)
        elif refusal := rules.refusal(url, kind):
            self._schedule.finished.append(refusal)
        else:
            self._schedule.add(url, kind, max(rules.delay, self._options.crawl_delay or 0), retry=retry)

    def _rules(self, origin: str) -> Rules | str:
        return _NO_RULES if self._options.ignore_robots or origin == FOLDER_ORIGIN else self._robots.rules(origin)

    def _settle(self, outcome: Outcome) -> None:
        if outcome.result is Result.FAILED:
            self._log.debug("failed", url=outcome.url, reason=str(outcome.reason), cause=outcome.detail)
        if outcome.kind is Kind.PAGE:
            if self.frontier.settle(outcome):
                self._done += 1
                self._failed += outcome.result is Result.FAILED
                self._current_url = outcome.url
        elif outcome.kind is Kind.SITEMAP:
            self.sitemaps.settle(outcome)
        else:
            self._robots.settle(outcome)
            for (url, kind), retry in self._behind_robots.pop(outcome.url, {}).items():
                self._want(url, kind, retry)
        self._advance()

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
                    landing.url, rules.sitemaps
                )
        return list(searches.values())

    def _fetch(self, request: Request) -> Fetch:
        settings = self._settings(split_origin(request.url)[0])
        return Fetch(self.job, request.url, request.kind, request.attempt, request.delay, settings, self._content)

    def _settings_for(self, origin: str) -> FetchSettings:
        options = self._options
        return FetchSettings(
            domain=domain_of(host_of(origin)),
            user_agent=options.user_agent,
            timeout=options.timeout,
            concurrency=options.concurrency,
            insecure=options.insecure,
            credentials=self._credentials if self.scope.takes_credentials(origin) else b"",
        )
