"""What each origin's robots.txt allows, per RFC 9309: for discovery, the fetcher's pace and a page's own requests."""

import re
from dataclasses import dataclass

from protego import Protego

from sitemill_shared import limits
from sitemill_shared.messages import Kind, Outcome, Result
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import crawl_key, document_of, resolve

_REDIRECTS = 5  # RFC 9309, 2.3.1.2
_SAYS_IT_ALL = (Reason.NETWORK, Reason.TIMEOUT, Reason.TLS, Reason.WAIT_TOO_LONG, Reason.PRIVATE_ADDRESS)
"""Failures of the host as a whole, which would be no different without robots.txt."""


def parse_robots(body: bytes) -> Protego:
    return Protego.parse(body.decode("utf-8-sig", errors="replace"))


def product_token(user_agent: str) -> str:
    """The name under which robots.txt addresses a crawler (RFC 9309, 2.2.1)."""
    return re.split(r"[/\s]", user_agent)[0]


def delay_in(robots: Protego, agent: str) -> float:
    """The longer of what Crawl-delay and Request-rate ask for."""
    rate = robots.request_rate(agent)
    return max(robots.crawl_delay(agent) or 0.0, rate.seconds / rate.requests if rate else 0.0)


@dataclass(frozen=True)
class Rules:
    """One origin's rules for our user agent. The default allows everything."""

    parsed: Protego | None = None
    agent: str = ""
    delay: float = 0.0
    sitemaps: tuple[str, ...] = ()
    closed: tuple[Reason, str] | None = None
    """Why nothing at all can be fetched."""

    def refusal(self, url: str, kind: Kind) -> Outcome | None:
        """The URL's outcome if it must not be asked for."""
        if self.closed:
            return Outcome(url, Result.FAILED, kind, *self.closed)
        if self.parsed is None or self.parsed.can_fetch(document_of(url), self.agent):
            return None
        invited = kind is Kind.SITEMAP and url in self.sitemaps
        return None if invited else Outcome(url, Result.SKIPPED, kind, Reason.ROBOTS)


class RobotsFiles:
    """Collects the answers for robots.txt files, which may redirect to each other."""

    def __init__(self, user_agent: str) -> None:
        self._agent = product_token(user_agent)
        self._answers: dict[str, Outcome] = {}
        self._rules: dict[str, Rules] = {}

    def settle(self, outcome: Outcome) -> None:
        self._answers.setdefault(outcome.url, outcome)

    def rules(self, origin: str) -> Rules | str:
        """The origin's rules, or the URL that must be fetched before they are known."""
        if origin not in self._rules:
            url: str | None = f"{origin}/robots.txt"
            rules = Rules()
            for _ in range(_REDIRECTS + 1):
                if url is None:
                    break
                if url not in self._answers:
                    return url
                if self._answers[url].result is not Result.REDIRECT:
                    rules = self._read(self._answers[url])
                    break
                url = crawl_key(self._answers[url].location)
            self._rules[origin] = rules
        return self._rules[origin]

    def _read(self, outcome: Outcome) -> Rules:
        if outcome.result is Result.OK:
            return self._parse(outcome)
        status = outcome.http_status or 0
        if 300 <= status < 500 and status not in (408, 429):  # "unavailable", 2.3.1.3
            return Rules()
        if outcome.reason in _SAYS_IT_ALL:
            return Rules(closed=(outcome.reason, f"{outcome.detail}, when robots.txt was asked for"))
        return Rules(closed=(Reason.ROBOTS_UNREACHABLE, f"robots.txt could not be read: {outcome.detail}"))

    def _parse(self, outcome: Outcome) -> Rules:
        parsed = parse_robots(outcome.robots)
        delay = delay_in(parsed, self._agent)
        if delay > limits.WAIT_SECONDS:
            detail = (
                f"robots.txt asks for a delay of {delay:g} s between requests; the limit is {limits.WAIT_SECONDS:g} s"
            )
            return Rules(closed=(Reason.WAIT_TOO_LONG, detail))
        listed = (crawl_key(resolve(outcome.url, sitemap) or "") for sitemap in parsed.sitemaps)
        return Rules(parsed, self._agent, delay, tuple(filter(None, listed)))
