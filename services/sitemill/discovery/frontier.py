"""Which pages a crawl takes, and at what depth: a function of their outcomes, never of the order they came in."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse

from msgspec.structs import asdict, replace

from sitemill.discovery.scope import Scope, Seed
from sitemill.discovery.traps import Mirrors, Traps, is_file
from sitemill_shared import limits
from sitemill_shared.ledger import Entry
from sitemill_shared.messages import Outcome, Result
from sitemill_shared.options import Options
from sitemill_shared.packing import unpack_links
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.urls import crawl_key, site_of

_STATUS = {
    Result.OK: Status.SAVED,
    Result.REDIRECT: Status.REDIRECT,
    Result.MISSING: Status.MISSING,
    Result.SKIPPED: Status.SKIPPED,
    Result.FAILED: Status.FAILED,
}
_USES_CAP = (Result.OK, Result.MISSING, Result.FAILED)
_NARROWED = (Reason.EXCLUDED, Reason.OUTSIDE_GLOB)


class Frontier:
    """Goes level by level. A level is admitted in batches: as many URLs as the cap allows, then their redirects.

    The start URLs come first, and then the frontier rests until `begin` brings what the sitemaps gave. Pages of the
    next level are asked for as soon as they are found, and their outcomes wait for their turn. `want` may be called
    again for a URL that is under way.
    """

    def __init__(self, options: Options, scope: Scope, want: Callable[[str], None]) -> None:
        self.entries: dict[str, Entry] = {}
        self.out_of_scope: Counter[Reason] = Counter()
        self.landings: dict[Seed, Entry] = {}
        """Where each seed ended up, whether or not that is in scope."""
        self._mirrors = Mirrors()
        self.traps = Traps(self._mirrors)
        self._options = options
        self._scope = scope
        self._want = want
        self._depth = 0
        self._seen: set[str] = set()
        self._queue = deque(dict.fromkeys(seed.url for seed in scope.seeds))
        self._queued = set(self._queue)
        self._open: set[str] = set()
        self._next_level: set[str] = set()
        self._early: dict[str, Outcome] = {}
        self._redirects: dict[str, int] = {}
        """The targets that this batch has led to, and by how many redirects."""
        self._hops: dict[str, int] = {}
        self._start_outcomes: list[Outcome] | None = []
        self._only_read: set[str] = set()
        self._listed: set[str] = set()
        self._mapped_sites: set[str] = set()
        self._traps_ahead = Traps(self._mirrors)
        self._used = 0
        self._advance()

    @property
    def at_rest(self) -> bool:
        """No URL is open: before `begin` the start URLs have settled, and after it the crawl is over."""
        return not self._open

    def settle(self, outcome: Outcome) -> bool:
        """Takes a URL's final outcome, and says whether it was the first, which alone counts."""
        if outcome.url in self._open:
            self._open.remove(outcome.url)
            self._apply(outcome)
            self._advance()
        elif self._is_settled(outcome.url) or outcome.url in self._early:
            return False
        else:
            self._early[outcome.url] = outcome
        return True

    def begin(self, listed: Iterable[str], listed_outside: Iterable[str] = ()) -> None:
        """Goes on from the start URLs, with the URLs that sitemaps listed, in scope and out of it."""
        start_outcomes, self._start_outcomes = self._start_outcomes or [], None
        self._listed = {url for url in listed if url not in self.entries}
        if not self._options.follow_links:
            starts = {self._scope.place(url)[0] for url in self.entries}
            self._mapped_sites = {site_of(url) for url in self._listed - starts}
        self._find([*sorted(self._listed), *listed_outside])
        for outcome in start_outcomes:
            self._follow(outcome)
        self._advance()

    def depth_of(self, url: str) -> int | None:
        """The depth of a URL that has settled, also ahead of its level; None for a seed that was only read."""
        if url in self.entries:
            return self.entries[url].depth
        if url in self._only_read:
            return None
        return self._depth + (url not in self._redirects and url not in self._queued)

    def ledger(self) -> Iterator[Entry]:
        """The entries in URL order. A link whose redirects lead nowhere is a failure."""
        for url in sorted(self.entries):
            entry = self.entries[url]
            yield self._failed_if_endless(entry) if entry.status is Status.REDIRECT and url not in self._hops else entry

    def _advance(self) -> None:
        while not self._open:
            if self._redirects or self._queue:
                self._admit_batch()
            elif self._start_outcomes is not None:
                self._land()
                break
            elif self._next_level:
                self._depth += 1
                level, self._next_level = sorted(self._next_level), set()
                self._queue.extend(filterfalse(self._turn_away, level))
                self._queued = set(self._queue)
            else:
                break

    def _admit_batch(self) -> None:
        for url in sorted(self._redirects, reverse=True):
            if url not in self._queued:
                self._hops[url] = self._redirects[url]
                self._queued.add(url)
            self._queue.appendleft(url)
            self._next_level.discard(url)
        self._redirects = {}
        cap = self._options.max_pages
        room = len(self._queue) if cap is None else cap - self._used
        batch: list[str] = []
        while self._queue and (len(batch) < room or room <= 0):
            url = self._queue.popleft()
            if url in self._queued:
                self._queued.remove(url)
                batch.append(url)
        if room <= 0:
            self.entries.update({url: Entry(url, Status.SKIPPED, self._depth, Reason.MAX_PAGES) for url in batch})
            return
        self._open.update(batch)
        for url in batch:
            if url in self._early:
                self._open.remove(url)
                self._apply(self._early.pop(url))
            else:
                self._want(url)

    def _apply(self, outcome: Outcome) -> None:
        url = outcome.url
        entry = Entry(
            url,
            _STATUS[outcome.result],
            self._depth,
            outcome.reason,
            outcome.detail,
            outcome.http_status,
            outcome.digest,
        )
        if outcome.result is Result.REDIRECT:
            entry = self._redirect(entry, outcome.location)
        if failure := outcome.failure:
            status = Status.KEPT if entry.digest else Status.FAILED
            entry = replace(entry, status=status, **asdict(failure))
        self.entries[url] = entry
        if self._start_outcomes is None:
            self._used += outcome.result in _USES_CAP
            self._follow(outcome)
        else:
            self._used += outcome.result is Result.OK and self._scope.place(url)[1] not in _NARROWED
            self._start_outcomes.append(outcome)

    def _redirect(self, entry: Entry, location: str) -> Entry:
        target, outside = crawl_key(location, self._scope.renders), None
        if target and (self._start_outcomes is None or self._scope.is_folder):
            placed, outside = self._scope.place(target)
            target = target if placed == entry.url else placed  # the site insists on its twin for this one
        if not target or outside:
            detail = f"to {location}"
            return replace(entry, status=Status.SKIPPED, reason=Reason.REDIRECT_OUT_OF_SCOPE, detail=detail)
        if len(target) > limits.URL_LENGTH:
            return replace(entry, status=Status.FAILED, reason=Reason.URL_TOO_LONG, detail="its redirect's target")
        if is_file(target):
            return replace(entry, status=Status.SKIPPED, reason=Reason.NOT_A_PAGE, detail=f"redirects to {target}")
        hops = self._hops.get(entry.url, 0) + 1
        known = target == entry.url or target in self._open or self._is_settled(target)
        if not known and hops <= self._options.max_redirects:
            self._seen.add(target)
            self._redirects[target] = hops
            self._ask_ahead(target)
        return replace(entry, location=target)

    def _is_settled(self, url: str) -> bool:
        """A link that was only turned away is still taken when a redirect leads to it."""
        entry = self.entries.get(url)
        return entry is not None and entry.reason is not Reason.NOT_IN_SITEMAP

    def _follow(self, outcome: Outcome) -> None:
        if outcome.links and not self._scope.is_folder:
            links = unpack_links(outcome.links)
            self._mirrors.inspect(outcome.url, links)
            self._find(links)

    def _find(self, links: list[str]) -> None:
        seen, depth = self._seen, self._depth + 1
        for link in filterfalse(seen.__contains__, links):
            url, outside = self._scope.place(link)
            if url not in seen:
                if outside:
                    self.out_of_scope[outside] += 1
                else:
                    self._next_level.add(url)
                    if not self._obstacle(url, depth, self._traps_ahead):
                        self._ask_ahead(url)
            seen.update((link, url))

    def _ask_ahead(self, url: str) -> None:
        if self._options.max_pages is None and url not in self._early:
            self._want(url)

    def _turn_away(self, url: str) -> bool:
        obstacle = self._obstacle(url, self._depth, self.traps)
        if obstacle:
            reason, detail = obstacle
            status = Status.FAILED if detail else Status.SKIPPED
            self.entries[url] = Entry(url, status, self._depth, reason, detail)
        return obstacle is not None

    def _obstacle(self, url: str, depth: int, traps: Traps) -> tuple[Reason, str] | None:
        """Why a link is not fetched. A limit comes with its description, and counts as a failure."""
        if is_file(url):
            return Reason.NOT_A_PAGE, ""
        if url not in self._listed:
            if self._mapped_sites and site_of(url) in self._mapped_sites:
                return Reason.NOT_IN_SITEMAP, ""
            if self._options.max_depth is not None and depth > self._options.max_depth:
                return Reason.DEPTH, ""
        if len(url) > limits.URL_LENGTH:
            return Reason.URL_TOO_LONG, f"{len(url):,} characters; the limit is {limits.URL_LENGTH:,}"
        if len(self.entries) + len(self._queue) + len(self._next_level) >= limits.URLS:
            return Reason.TOO_MANY_URLS, f"over {limits.URLS:,} URLs in one crawl"
        return None if url in self._listed else traps.judge(url, depth)

    def _land(self) -> None:
        """Lets the scope follow the start URLs' redirects, then forgets the seeds that were only read."""
        if self.landings:
            return
        chains = {seed: self._chain(self.entries[seed.url]) for seed in self._scope.seeds}
        for seed, chain in reversed(chains.items()):
            self._scope.add_landing(seed, chain[-1].url)
        self.landings = {seed: self._failed_if_endless(chain[-1]) for seed, chain in chains.items()}
        asked_for = {entry.url for seed, chain in chains.items() if not seed.glob for entry in chain}
        for outcome in self._start_outcomes or ():
            entry = self.entries[outcome.url]
            absent = entry.status is Status.MISSING or (entry.reason is Reason.DENIED and not entry.digest)
            unwanted = self._scope.place(entry.url)[1] in _NARROWED and entry.status is not Status.FAILED
            if unwanted or (absent and entry.url not in asked_for):
                del self.entries[entry.url]
                self._seen.discard(entry.url)
                self._only_read.add(entry.url)
                self._early[entry.url] = outcome
        self._seen.update(self.entries)

    def _chain(self, entry: Entry) -> list[Entry]:
        """An entry and those that it redirects to, as far as they go without a loop."""
        chain = {entry.url: entry}
        while entry.location in self.entries and entry.location not in chain:
            entry = self.entries[entry.location]
            chain[entry.url] = entry
        return list(chain.values())

    def _failed_if_endless(self, entry: Entry) -> Entry:
        last = self._chain(entry)[-1]
        if last.status is not Status.REDIRECT or last.location in self._only_read:
            return entry
        loops = last.location in self.entries
        detail = "a redirect loop" if loops else f"over {self._options.max_redirects} redirects"
        return replace(entry, status=Status.FAILED, reason=Reason.TOO_MANY_REDIRECTS, detail=detail, location="")
