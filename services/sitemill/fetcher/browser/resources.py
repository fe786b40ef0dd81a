"""Fetches what a page asks for, under robots.txt, its host's pace and the address guard, and keeps what is reused."""

import asyncio
import contextlib
import functools
import re
import time
import weakref
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Hashable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from sitemill.fetcher.http import HttpDriver, Relayed
from sitemill_shared.limits import MIB
from sitemill_shared.messages import Answered, Fetch, Fetched, Job, Kind, Result
from sitemill_shared.robots import RobotsFiles, Rules
from sitemill_shared.urls import domain_of, host_of, site_of, split_origin

DOUBTED_TRIES = 2
"""So many times a page is rendered again because a request of its own failed, before it is taken as it is."""
_CACHE_BYTES = 64 * MIB
_JOBS = 256
_NOT_TO_KEEP = re.compile(r"no-store|no-cache|max-age=0\b", re.IGNORECASE)


@dataclass(frozen=True)
class Wish:
    """A request as the browser would have sent it."""

    url: str
    method: str
    headers: Mapping[str, str]
    body: bytes
    is_code: bool
    """A script or a style sheet, which is taken not to change during a crawl."""
    repeated: bool
    """This page has asked for it before, so it expects another answer."""


@dataclass
class Turns:
    """Keeps one page's requests to its own host a delay apart. The fetcher starts no other request meanwhile."""

    delay: float
    on_wait: Callable[[float], None]
    _line: asyncio.Lock = field(default_factory=asyncio.Lock)
    _last_answer: float = field(default_factory=time.monotonic)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._line:
            if (wait := self._last_answer + self.delay - time.monotonic()) > 0:
                self.on_wait(wait)
                await asyncio.sleep(wait + 0.001)
            try:
                yield
            finally:
                self._last_answer = time.monotonic()


@dataclass
class _Memory:
    """What one job has learned."""

    robots: RobotsFiles
    hopeless: set[str] = field(default_factory=set)


class Resources:
    def __init__(self, http: HttpDriver) -> None:
        self._http = http
        self._memory = functools.lru_cache(_JOBS)(lambda job, agent: _Memory(RobotsFiles(agent)))
        self._kept: OrderedDict[Hashable, Relayed] = OrderedDict()
        self._kept_bytes = 0
        self._gates: weakref.WeakValueDictionary[Hashable, asyncio.Semaphore] = weakref.WeakValueDictionary()

    def hopeless(self, page: Fetch) -> set[str]:
        """The addresses, without query, for whose sake no more pages of this job are tried again."""
        return self._memory(page.job, page.settings.user_agent).hopeless

    async def document(self, page: Fetch, cookies: list[str]) -> Fetched | Answered:
        async with self._host_gate(page):
            return await self._http.fetch(page, cookies)

    async def get(self, page: Fetch, wish: Wish, turns: Turns) -> Relayed | Answered:
        """The server's answer, or why there is none."""
        request = _request_for(page, wish.url)
        if not page.settings.ignore_robots:
            rules = await self._rules(page, split_origin(wish.url)[0], turns)
            if isinstance(rules, Answered):
                return rules
            if refusal := rules.refusal(wish.url, Kind.PAGE):
                return Answered(page.job, refusal, page.attempt)
        reusable = wish.method == "GET" and not wish.repeated
        shaping = () if wish.is_code else (pair for pair in wish.headers.items() if pair[0] != "referer")
        key: tuple[Job, str, Hashable] = page.job, wish.url, frozenset(shaping)
        async with self._gate(key, 1) if wish.is_code else contextlib.nullcontext():
            if reusable and key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
            async with self._paced(request, turns):
                answer = await self._http.relay(request, wish.method, wish.headers, wish.body)
            if reusable and isinstance(answer, Relayed) and _may_keep(answer, wish):
                self._keep(key, answer)
            return answer

    async def _rules(self, page: Fetch, origin: str, turns: Turns) -> Rules | Answered:
        """An origin's rules, or the passing failure that keeps them unknown."""
        robots = self._memory(page.job, page.settings.user_agent).robots
        async with self._gate((page.job, origin, Kind.ROBOTS), 1):
            while isinstance(rules := robots.rules(origin), str):
                request = replace(_request_for(page, rules), kind=Kind.ROBOTS)
                async with self._paced(request, turns):
                    answer = await self._http.fetch(request)
                assert isinstance(answer, Answered)
                if answer.outcome.result is Result.RETRY:
                    return answer
                robots.settle(answer.outcome)
        return rules

    @contextlib.asynccontextmanager
    async def _paced(self, request: Fetch, turns: Turns) -> AsyncIterator[None]:
        async with turns.turn() if request.delay else self._host_gate(request):
            yield

    def _host_gate(self, request: Fetch) -> asyncio.Semaphore:
        return self._gate((request.job, site_of(request.url)), request.settings.concurrency)

    def _gate(self, key: Hashable, width: int) -> asyncio.Semaphore:
        return self._gates.setdefault(key, asyncio.Semaphore(width))

    def _keep(self, key: Hashable, answer: Relayed) -> None:
        if key not in self._kept:
            self._kept[key] = answer
            self._kept_bytes += _weight(answer)
        while self._kept_bytes > _CACHE_BYTES:
            self._kept_bytes -= _weight(self._kept.popitem(last=False)[1])


def _request_for(page: Fetch, url: str) -> Fetch:
    """Only the page's own site shares its credentials, its delay and its standing with the address guard."""
    settings, host = page.settings, host_of(url)
    if site_of(url) == site_of(page.url):
        downgraded = url.startswith("http://") and page.url.startswith("https://")
        return replace(page, url=url, settings=replace(settings, credentials=b"") if downgraded else settings)
    named = (host,) if host in settings.named_hosts else ()
    foreign = replace(settings, domain=domain_of(host), credentials=b"", named_by_user=named)
    return replace(page, url=url, settings=foreign, delay=0.0)


def _may_keep(answer: Relayed, wish: Wish) -> bool:
    if wish.is_code:
        return answer.status in (200, 301, 308)
    personal = "Set-Cookie" in answer.headers or "referer" in answer.headers.get("Vary", "").lower()
    return answer.status == 200 and not personal and not _NOT_TO_KEEP.search(answer.headers.get("Cache-Control", ""))


def _weight(answer: Relayed) -> int:
    return len(answer.body) + 4096
