"""The search for a crawl's sitemaps: sources in turn, until one gives URLs that are in scope."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from sitemill.discovery.scope import Scope
from sitemill.discovery.traps import is_file
from sitemill_shared import limits
from sitemill_shared.ledger import SitemapFailure
from sitemill_shared.messages import Outcome, Result
from sitemill_shared.packing import unpack_links
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import crawl_key, split_origin

_USUAL_PATHS = ("/sitemap.xml", "/sitemap_index.xml", "/sitemaps.xml", "/sitemap-index.xml")
_ROUND = 100


@dataclass(frozen=True)
class Source:
    urls: Sequence[str]
    guessed: bool = False
    """Nobody said that it exists, so it is no failure if it does not."""
    given: bool = False
    """The user named it, so it is a failure if it cannot be used."""


def usual_sources(start: str, in_robots: Sequence[str]) -> list[Source]:
    """Where to look for the sitemaps of one start URL, best first."""
    page = start.partition("?")[0]
    folder, _, name = page.rpartition("/")
    beside = [f"{page}/sitemap.xml"] if name and "." not in name else []
    beside.append(f"{folder}/sitemap.xml")
    guesses = dict.fromkeys(beside + [split_origin(start)[0] + path for path in _USUAL_PATHS])
    return [Source(in_robots), *(Source([url], guessed=True) for url in guesses)]


@dataclass
class _Search:
    """One start URL's way through its sources. A round ends before the next begins, so order decides nothing."""

    sources: deque[Source]
    round: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The files being read, each with how deep it is nested and how many redirects led to it."""
    waiting: deque[tuple[str, tuple[int, int]]] = field(default_factory=deque)
    """The files for later rounds, shallowest first."""
    indexes: int = 0
    unanswered: set[str] = field(default_factory=set)
    visited: set[str] = field(default_factory=set)
    source: Source = Source(())
    gave_urls: bool = False
    cut_short: bool = False


class Sitemaps:
    """Runs the searches side by side, reading each file once. `want` may be called again for a URL under way."""

    def __init__(self, scope: Scope, max_redirects: int, want: Callable[[str, bool], None]) -> None:
        self.urls: set[str] = set()
        self.outside: set[str] = set()
        self.read: set[str] = set()
        self.failures: dict[str, SitemapFailure] = {}
        self.warnings: set[str] = set()
        self._scope = scope
        self._max_redirects = max_redirects
        self._want = want
        self._answers: dict[str, Outcome] = {}
        self._searches: list[_Search] = []
        self._site_errs = False

    @property
    def done(self) -> bool:
        return not any(search.round for search in self._searches)

    @property
    def found(self) -> int:
        return len(self.urls) + len(self.outside)

    def search(self, searches: Iterable[list[Source]]) -> None:
        self._searches = [_Search(deque(sources)) for sources in searches]
        for search in self._searches:
            self._advance(search)

    def settle(self, outcome: Outcome) -> None:
        self._answers.setdefault(outcome.url, outcome)
        for search in self._searches:
            if outcome.url in search.unanswered:
                search.unanswered.remove(outcome.url)
                self._advance(search)

    def _advance(self, search: _Search) -> None:
        while not search.unanswered:
            for url, (nesting, hops) in sorted(search.round.items()):
                for next_url, place in self._read(search, self._answers[url], nesting, hops):
                    if next_url not in search.visited and not search.cut_short:
                        search.visited.add(next_url)
                        search.waiting.append((next_url, place))
                if search.waiting and (excess := self._excess(search)):
                    self._fail(url, *excess)
                    search.waiting.clear()
                    search.cut_short = True
            search.round = dict(search.waiting.popleft() for _ in range(min(len(search.waiting), _ROUND)))
            if not search.round:
                if search.gave_urls or not search.sources:
                    return
                search.source = search.sources.popleft()
                urls = (self._scope.place(url)[0] for url in search.source.urls)
                search.round = {url: (0, 0) for url in urls if url not in search.visited}
            search.visited.update(search.round)
            search.unanswered = set(search.round) - self._answers.keys()
            for url in sorted(search.unanswered):
                # A site that errs on every unknown path is not asked again and again for each guess.
                self._want(url, not (search.source.guessed and self._site_errs))

    def _excess(self, search: _Search) -> tuple[Reason, str] | None:
        """Why no more files are read: indexes can fan out without end long before they nest too deep."""
        if search.indexes > limits.SITEMAP_INDEXES:
            return Reason.TOO_MANY_SITEMAPS, f"over {limits.SITEMAP_INDEXES:,} sitemap indexes"
        if len(search.visited) > limits.SITEMAP_FILES:
            return Reason.TOO_MANY_SITEMAPS, f"over {limits.SITEMAP_FILES:,} sitemaps"
        if self.found > limits.URLS:
            return Reason.TOO_MANY_URLS, f"over {limits.URLS:,} URLs in one crawl"
        return None

    def _read(self, search: _Search, outcome: Outcome, nesting: int, hops: int) -> list[tuple[str, tuple[int, int]]]:
        """Takes in one answer, and returns the files that it leads to."""
        guess = search.source.guessed and nesting == 0
        if outcome.failure:
            self._fail(outcome.url, outcome.failure.reason, outcome.failure.detail)
        if outcome.result is Result.REDIRECT:
            target = crawl_key(outcome.location)
            if not target or (guess and self._scope.place(target)[1] is Reason.OTHER_SITE and "sitemap" not in target):
                return []
            if hops < self._max_redirects:
                return [(target, (nesting, hops + 1))]
            self._fail(outcome.url, Reason.TOO_MANY_REDIRECTS, f"over {self._max_redirects} redirects")
        elif outcome.result is Result.OK:
            self.read.add(outcome.url)
            search.gave_urls |= self._take_urls(outcome)
            children = [self._scope.place(url)[0] for url in unpack_links(outcome.sitemaps)]
            search.indexes += bool(children)
            if nesting < limits.SITEMAP_NESTING:
                return [(url, (nesting + 1, 0)) for url in children if not url.endswith("/robots.txt")]
            if not search.visited.issuperset(children):
                self._fail(outcome.url, Reason.SITEMAP_TOO_DEEP, f"over {limits.SITEMAP_NESTING} nested indexes")
        elif outcome.result is Result.FAILED:
            status = outcome.http_status or 0
            if not guess or not 400 <= status < 500 or status in (408, 429):
                self._site_errs |= guess
                self._fail(outcome.url, outcome.reason or Reason.BAD_ANSWER, outcome.detail)
        elif search.source.given and nesting == 0 and outcome.result is Result.MISSING:
            self._fail(outcome.url, Reason.NOT_FOUND, outcome.detail)
        elif not guess or (outcome.reason is Reason.BAD_ANSWER and not self.warnings):  # an app answers every guess
            self.warnings.add(f"The sitemap {outcome.url} was not used: {outcome.detail or 'forbidden by robots.txt'}.")
        return []

    def _take_urls(self, outcome: Outcome) -> bool:
        kept = False
        foreign: Counter[str] = Counter()
        for listed in unpack_links(outcome.links):
            url, outside = self._scope.place(listed)
            if outside:
                self.outside.add(url)
                foreign[split_origin(url)[0]] += outside in (Reason.OTHER_SITE, Reason.SUBDOMAIN)
            elif not is_file(url):
                self.urls.add(url)
                kept = True
        for origin, count in (+foreign).most_common(1):
            self.warnings.add(f"The sitemap {outcome.url} lists {count:,} URL(s) on {origin}, which is out of scope.")
        return kept

    def _fail(self, url: str, reason: Reason, detail: str) -> None:
        self.failures[url] = SitemapFailure(url, reason, detail)
